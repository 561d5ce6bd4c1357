"""What a crawl holds in memory, as it follows from the record."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import takewhile

import numpy as np

from kgcrawl.crawl.url_table import UrlTable
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.strategy import Criteria, Strategy
from kgcrawl.store import history
from kgcrawl.store.checkpoints import load_checkpoint, save_checkpoint
from kgcrawl.store.history import AnalysedVisit
from kgcrawl.store.record import Record
from kgcrawl.store.writer import Writer
from kgcrawl.text.vocabulary import Vocabulary

_CHECKPOINT_PAGES = 2000  # the most that a resume after a crash has to learn again
_WORDS_AT_HAND = 12_000_000


class CrawlState:
    """With `afresh`, nothing that was learned is restored, and `catch_up` learns it all again."""

    def __init__(self, record: Record, criteria: Criteria, afresh: bool = False) -> None:
        self.record = record
        self.vocabulary = Vocabulary(words := history.words(record))
        self._saved_words = len(words)
        self._loaded = record.version()[1]  # another process's later visits have words and URLs that are not here
        self.strategy = Strategy(criteria, self.vocabulary)
        if checkpoint := {} if afresh else load_checkpoint(record):
            self.strategy.restore(checkpoint)
        self._checkpointed = self.strategy.last_visit
        with closing(history.url_columns(record)) as columns:
            self.url_table = UrlTable(self.strategy.url_groups, columns)
        self._at_hand: dict[int, PageWords] = {}  # to spare reading them again for the final judgement
        self._words_at_hand = 0
        self.outdated = False  # whether it has learned from pages that have since been replaced

    def catch_up(self, tick: Callable[[], None] = lambda: None) -> None:
        """Learn from the visits that came after the checkpoint."""
        for seen in takewhile(lambda seen: seen.visit <= self._loaded, self.observations(self.strategy.last_visit)):
            tick()
            self.strategy.observe(seen, self.read(seen))

    def study(self, tick: Callable[[], None] = lambda: None) -> None:
        """The quick part of `catch_up`: enough to judge pages, but not to choose links."""
        for seen in self.observations(self.strategy.last_studied):
            tick()
            self.strategy.study(seen, self.read(seen))

    def observations(self, after: int = 0) -> Iterator[Observation]:
        return map(observation_of, history.analysed_visits(self.record, after))

    def read(self, seen: Observation) -> PageWords | None:
        page = self._at_hand.get(seen.visit) or self.strategy.read(seen)
        if page and seen.visit not in self._at_hand and self._words_at_hand < _WORDS_AT_HAND:
            self._at_hand[seen.visit] = page
            self._words_at_hand += len(seen.word_ids) + 300
        return page

    def reading_of(self, visit: int) -> PageWords | None:
        return self._at_hand.get(visit) or self.read(observation_of(history.analysed_visit(self.record, visit)))

    def save(self, writer: Writer) -> None:
        """Write the new words and the changed URLs, inside the transaction of the visits that brought them."""
        writer.add_words(self._saved_words, self.vocabulary.words[self._saved_words :])
        self._saved_words = len(self.vocabulary)
        writer.save_urls(self.url_table.take_unsaved())

    @property
    def checkpoint_is_due(self) -> bool:
        since = self.strategy.last_visit - self._checkpointed
        return not self.outdated and since >= _CHECKPOINT_PAGES + self._checkpointed // 50

    def checkpoint(self, writer: Writer) -> None:
        self.save(writer)
        save_checkpoint(self.record, self.strategy.state())
        self._checkpointed = self.strategy.last_visit


def observation_of(visit: AnalysedVisit) -> Observation:
    who = visit.id, visit.url, visit.url if visit.chosen is None else visit.chosen, visit.address
    if visit.analysis is None:
        return Observation(*who, VisitKind.FAILURE)
    kind = VisitKind.COPY if visit.is_copy else VisitKind.PAGE if visit.is_page else VisitKind.LINKS
    return Observation(*who, kind, *(np.frombuffer(blob, "<u4") for blob in visit.analysis))
