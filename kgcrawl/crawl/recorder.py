"""Put a visit into the record, and show it to the strategy."""

import json
import time
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.crawl.admission import Admission
from kgcrawl.crawl.state import CrawlState, observation_of
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.document import PAGE_FIELDS, Document
from kgcrawl.parse.duplicates import Duplicates
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.store import history
from kgcrawl.store.rows import StoredAnalysis, Visit
from kgcrawl.store.totals import page_counts
from kgcrawl.store.writer import Writer


class Errand(NamedTuple):
    """One page of the budget, followed through its redirects and retries."""

    chosen: int  # the URL that the frontier gave
    priority: float
    grounds: dict[str, float]
    redirects: int = 0
    attempts: int = 0
    for_good: bool = True  # whether every redirect so far was permanent
    address: str | None = None  # where to ask, when a redirect only spelled the URL another way


class Recorder:
    def __init__(self, state: CrawlState, writer: Writer, admission: Admission, run: int) -> None:
        self._state, self._writer, self._admission, self._run = state, writer, admission, run
        self._duplicates = Duplicates()
        for original in history.originals(state.record):
            self._duplicates.add(*original)
        self._last_visit = state.record.version()[1]
        self.pages, self.relevant = page_counts(state.record)

    def failure(self, url: int, errand: Errand, failure: Failure, status: int | None) -> None:
        visit = self._visit(url, errand, status, failure.reason, failure.detail)
        self._state.strategy.observe(self._observation(visit, errand, VisitKind.FAILURE), None)

    def page(self, url: int, errand: Errand, response: Response, found: Document) -> Array:
        """Returns the URLs that it links to."""
        kind, reason, original = self._standing(url, found)
        visit = self._visit(url, errand, response.status, reason, at=response.fetched_at)
        targets = np.array(self._admission.offer(found.links, url, response.address_scope.reach), "<u4")
        word_ids, sizes = encoded(self._state, found, kind)
        seen = self._observation(visit, errand, kind, word_ids, sizes, targets)
        stored = StoredAnalysis(word_ids.tobytes(), sizes.tobytes(), targets.tobytes())
        self._writer.save_analysis(visit.id, stored, [link.anchor for link in found.links])
        if judgement := self._state.strategy.observe(seen, self._state.read(seen)):
            self._writer.add_page(visit, response, found, original)
            self._writer.save_judgement(visit.id, judgement)
            self.pages += kind is VisitKind.PAGE
            self.relevant += kind is VisitKind.PAGE and judgement.relevant
        self.pass_on_shortcuts()
        return targets

    def pass_on_shortcuts(self) -> None:
        """Best first can find a shorter way to a page after fetching it, which may bring its links into depth."""
        while self._admission.shortened:
            url = self._admission.shortened.pop()
            if url in self._state.url_table.redirects:
                self._admission.shorten(url, [self._state.url_table.redirects[url]], 0)
            elif visit := history.last_visit(self._state.record, url):
                seen = observation_of(history.analysed_visit(self._state.record, visit.id))
                self._admission.shorten(url, seen.targets.tolist(), 1)

    def _standing(self, url: int, found: Document) -> tuple[VisitKind, Reason | None, int | None]:
        if found.lists_sources or found.noindex:
            return VisitKind.LINKS, Reason.SOURCE_LIST if found.lists_sources else Reason.NOINDEX, None
        if found.needs_javascript:  # the shells of one application are all alike, though its pages are not
            return VisitKind.PAGE, Reason.NEEDS_JAVASCRIPT, None
        original = self._duplicates.original(found.fingerprint, found.sketch)
        if original is not None and original != url and self._is_still(original, found):
            return VisitKind.COPY, Reason.DUPLICATE, original
        self._duplicates.add(url, found.fingerprint, found.sketch)
        return VisitKind.PAGE, None, None

    def _is_still(self, original: int, found: Document) -> bool:
        """A refresh may have found since that the original has changed."""
        current = Duplicates()
        for row in history.originals(self._state.record, original):
            current.add(*row)
        return current.original(found.fingerprint, found.sketch) is not None

    def _visit(
        self, url: int, errand: Errand, status: int | None, reason: Reason | None, detail: str = "", at: float = 0
    ) -> Visit:
        self._last_visit += 1
        grounds = json.dumps({name: round(value, 3) for name, value in errand.grounds.items()})
        outcome = status, reason and reason.value, detail
        chosen = None if errand.chosen == url else errand.chosen
        visit = Visit(self._last_visit, url, self._run, at or time.time(), *outcome, errand.priority, grounds, chosen)
        self._writer.add_visit(visit)
        self._admission.visited.add(url)
        self._state.url_table.set_reason(url, reason)
        self._state.url_table.set_redirect(url, None)
        return visit

    def _observation(self, visit: Visit, errand: Errand, kind: VisitKind, *analysis: Array) -> Observation:
        return Observation(
            visit.id, visit.url, errand.chosen, self._state.url_table.addresses[visit.url], kind, *analysis
        )


def encoded(state: CrawlState, found: Document, kind: VisitKind) -> tuple[Array, Array]:
    """An analysis's words as numbers, and the sizes of its fields. What is not kept as a page leaves no words."""
    sizes, words = np.array(found.sizes, "<u4"), found.words
    if kind is VisitKind.LINKS:
        words = " ".join(words.split()[int(sizes[:PAGE_FIELDS].sum()) :])
        sizes[:PAGE_FIELDS] = 0
    return state.vocabulary.encode(words), sizes
