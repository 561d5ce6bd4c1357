"""Tell when a topic has run out, so that a crawl without a budget ends by itself."""

from kgcrawl.relevance.checkpoint import Checkpointable

_PATIENCE = 50  # pages
_PATIENCE_SHARE = 0.1  # of the crawl so far, if that is more
_FORGIVEN = 30  # pages that each relevant one makes up for
_PROMISING = 0.15  # the relevance that a link needs, for each dry spell
_LAST_SPELL = 4  # after so many, no link is followed
_ABOVE_ALL = 2.0


class Exhaustion(Checkpointable):
    """A count of the crawl's dry spell, which grows with each irrelevant page and shrinks with each relevant one."""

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
        if self.spells >= _LAST_SPELL:
            return _ABOVE_ALL
        return _PROMISING * self.spells if calibrated and self.spells >= 1 else 0.0
