"""Tell when a topic has run out."""

from kgcrawl.relevance.checkpoint import Checkpointable

_PATIENCE = 50  # pages
_PATIENCE_SHARE = 0.1  # of the crawl so far, if that is more
_FORGIVEN = 30  # pages that each relevant one makes up for
_PROMISING = 0.15


class Exhaustion(Checkpointable):
    """A dry spell grows with each irrelevant page, and shrinks with each relevant one."""

    checkpointed = ("dry", "visits")

    def __init__(self) -> None:
        self.dry = self.visits = 0

    def observe(self, relevant: bool, is_seed: bool) -> None:
        """A seed is a fresh start: its links deserve their chance, however many other seeds were off topic."""
        self.visits += 1
        self.dry = 0 if is_seed else max(0, self.dry - _FORGIVEN) if relevant else self.dry + 1

    @property
    def spells(self) -> float:
        """The dry spell, in units of the crawl's patience."""
        return self.dry / max(_PATIENCE, _PATIENCE_SHARE * (self.visits - self.dry))

    def floor(self, calibrated: bool) -> float:
        """The least relevance of a link that is still worth a request: none at first, and in the end more than any."""
        if self.spells >= 4:
            return 2.0
        return _PROMISING * self.spells if calibrated and self.spells >= 1 else 0.0
