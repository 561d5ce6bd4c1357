"""Keep the record's mentions in step with its texts and its topic."""

from array import array
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from kgcrawl.store.pages import text_of
from kgcrawl.store.record import Record
from kgcrawl.store.writer import Writer
from kgcrawl.topic.model import Topic

if TYPE_CHECKING:
    from kgcrawl.hownet.dictionary import HowNet
    from kgcrawl.mentions.finder import MentionFinder

_PENDING = """
SELECT p.id, p.title, j.boilerplate
FROM pending_mentions pending CROSS JOIN pages p ON p.id = pending.page CROSS JOIN judgements j ON j.page = p.id
"""


class MentionUpdater:
    """Finds the mentions of the pages that are new, or whose text, boilerplate or topic has changed.

    `hownet` is the data that the topic was aligned to.
    """

    def __init__(self, record: Record, topic: Topic, hownet: "HowNet | None" = None) -> None:
        self._record, self._topic, self._hownet = record, topic, hownet
        self._writer = Writer(record)

    def update(self, tick: Callable[[], None] = lambda: None) -> None:
        """Call it inside a transaction. `tick` is called for each page, and may raise to give up."""
        for page, title, boilerplate in self._record.db.execute(_PENDING).fetchall():
            tick()
            edges = array("I", boilerplate)
            spans = list(zip(edges[::2], edges[1::2], strict=True))
            self._writer.save_mentions(page, self._finder.read_page(title, text_of(self._record, page), spans))

    @cached_property
    def _finder(self) -> "MentionFinder":
        from kgcrawl.mentions.finder import MentionFinder

        return MentionFinder(self._topic, self._hownet)
