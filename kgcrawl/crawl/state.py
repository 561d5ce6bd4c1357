"""What a crawl holds in memory, as it follows from the record."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property
from itertools import takewhile

import numpy as np

from kgcrawl.crawl.memory import return_free_memory
from kgcrawl.crawl.url_table import UrlTable
from kgcrawl.fetch.reasons import Reason
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.strategy import Criteria, Strategy
from kgcrawl.store import history, judgements
from kgcrawl.store.checkpoints import drop_checkpoint, load_checkpoint, save_checkpoint
from kgcrawl.store.history import AnalysedVisit
from kgcrawl.store.record import Record
from kgcrawl.store.writer import Writer
from kgcrawl.text.vocabulary import Vocabulary

Tick = Callable[[], None]  # called often during long work; it may raise to give up

_SMALL_CRAWL = 2000  # pages; up to here, learning and judging everything again costs only seconds
_CHECKPOINT_PAGES = 2000  # the most that a resume after a crash has to learn again...
_CHECKPOINT_SHARE = 0.02  # ...with this share of the crawl
_OUTDATED_SHARE = 0.2  # of a large crawl's pages: when so many have been replaced, all is learned again
_CACHED_WORDS = 4_000_000
_WORDS_FOR_OVERHEAD = 300  # what a cached page costs besides its words


def no_tick() -> None:
    pass


class CrawlState:
    """The vocabulary, the URLs and the strategy. With `afresh`, nothing that was learned is restored."""

    def __init__(self, record: Record, criteria: Criteria, afresh: bool = False) -> None:
        self.record = record
        self.vocabulary = Vocabulary(words := history.words(record))
        self._saved_words = len(words)
        self._loaded = record.version()[1]  # another process's later visits have words that are not here
        self.strategy = Strategy(criteria, self.vocabulary)
        checkpoint = {} if afresh else load_checkpoint(record)
        if checkpoint:
            self.strategy.restore(checkpoint)
        self.is_restored = bool(checkpoint)
        self.outdated = False  # whether all must be learned again, since pages that taught it have been replaced
        self._checkpointed = self.strategy.last_visit
        self._readings: dict[int, PageWords] = {}  # by visit, to spare the final judging a second reading
        self._cached_words = 0

    @cached_property
    def url_table(self) -> UrlTable:
        """Judging pages does without it, and there may be millions of URLs."""
        with closing(history.url_columns(self.record)) as columns:
            return UrlTable(self.strategy.url_groups, columns)

    def catch_up(self, tick: Tick = no_tick) -> None:
        """Learn from the visits and the marks that came after the checkpoint."""
        self.url_table.index_new()
        for seen in self.observations(self.strategy.last_visit):
            tick()
            self.strategy.observe(seen, self.read(seen))
        self.learn_marks()
        self.strategy.revise_links()

    def study(self, tick: Tick = no_tick) -> bool:
        """The quick part of `catch_up`: enough to judge pages, but not to choose links. False if nothing was new."""
        strategy, studied = self.strategy, self.strategy.last_studied
        for seen in self.observations(studied):
            tick()
            if seen.is_page:
                strategy.enter(seen)
        for seen in self.observations(studied):  # now that all boilerplate is known
            tick()
            if seen.is_page:
                strategy.study(strategy.read_page(seen.without_links()))
            strategy.last_studied = seen.visit
        return strategy.last_studied > studied

    def look_back(self) -> bool:
        """Bring the page scorer to where the last judging left it, or further. True if there were visits to study."""
        has_studied, strategy = self.study(), self.strategy
        if self.is_small and strategy.settled < strategy.table.count:  # its checkpoint is from before the judging
            for seen in self.observations():
                if seen.is_page:
                    strategy.review_boilerplate(seen)
            self.fit()
        elif has_studied:
            self.fit()
        self.learn_marks()
        return has_studied

    @property
    def is_small(self) -> bool:
        return self.strategy.table.count <= _SMALL_CRAWL

    def fit(self) -> None:
        """Judge every page again, by the marks and the standing of the pages as the record has them now."""
        table = self.strategy.table
        table.marks = judgements.marks(self.record)
        table.teaches[: table.count] = np.isin(table.visits[: table.count], history.original_pages(self.record))
        self.strategy.fit()

    def learn_marks(self) -> None:
        if judgements.marks(self.record) != self.strategy.table.marks:
            self.fit()

    def forget(self, url_id: int) -> None:
        """The URL's last visit is about to be superseded. In a large crawl, a few such leave little trace."""
        self.strategy.replaced += 1
        are_many = self.strategy.replaced > _OUTDATED_SHARE * self.strategy.table.count
        if not self.outdated and (self.is_small or are_many):
            drop_checkpoint(self.record)
            self.outdated = True

    def observations(self, after: int = 0) -> Iterator[Observation]:
        last = max(self._loaded, self.strategy.last_studied)
        visits = takewhile(lambda visit: visit.id <= last, history.analysed_visits(self.record, after))
        return map(observation_of, visits)

    def observation(self, visit: int) -> Observation:
        return observation_of(history.analysed_visit(self.record, visit))

    def read(self, seen: Observation) -> PageWords | None:
        page = self.strategy.read(seen)
        if not self.is_small:  # it would spare too little to be worth the memory
            self._readings.clear()
        elif page and self._cached_words < _CACHED_WORDS:
            self._readings[seen.visit] = page
            self._cached_words += len(seen.word_ids) + _WORDS_FOR_OVERHEAD
        return page

    def links_of(self, visit: int) -> PageWords:
        """A reading of a page that has at least its links."""
        return self._readings.get(visit) or self.strategy.read_page(self.observation(visit).only_links())

    def save(self, writer: Writer) -> None:
        """Write the new words and the changed URLs, inside the transaction of the visits that brought them."""
        writer.add_words(self._saved_words, self.vocabulary.words[self._saved_words :])
        self._saved_words = len(self.vocabulary)
        writer.save_urls(self.url_table.take_unsaved())

    @property
    def checkpoint_is_due(self) -> bool:
        since = self.strategy.last_visit - self._checkpointed
        return not self.outdated and since >= _CHECKPOINT_PAGES + _CHECKPOINT_SHARE * self._checkpointed

    def checkpoint(self, writer: Writer) -> None:
        self.save(writer)
        save_checkpoint(self.record, self.strategy.state())
        self._checkpointed = self.strategy.last_visit
        return_free_memory()


def observation_of(visit: AnalysedVisit) -> Observation:
    chosen = visit.url_id if visit.chosen is None else visit.chosen
    analysis = (np.frombuffer(blob, "<u4") for blob in visit.analysis or ())
    return Observation(visit.id, visit.url_id, chosen, visit.url, _kind_of(visit), *analysis)


def _kind_of(visit: AnalysedVisit) -> VisitKind:
    if visit.analysis is None:
        return VisitKind.FAILURE
    if not visit.is_page:
        return VisitKind.NOINDEX if visit.reason in (Reason.NOINDEX, *history.PASSING_JUNK) else VisitKind.LINKS
    if visit.is_junk:
        return VisitKind.JUNK
    return VisitKind.COPY if visit.is_copy else VisitKind.PAGE
