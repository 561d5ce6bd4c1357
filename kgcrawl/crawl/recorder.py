"""The recorder: it puts each visit into the record, and shows it to the strategy."""

import json
import time
from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.crawl.state import CrawlState, observation_of
from kgcrawl.crawl.url_filter import UrlFilter
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.urls import server, url_key
from kgcrawl.parse.document import PAGE_FIELDS, Document
from kgcrawl.parse.duplicates import Duplicates, are_alike
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.settings import Settings
from kgcrawl.store import history
from kgcrawl.store.pages import NEVER_KEPT
from kgcrawl.store.rows import StoredAnalysis, Visit
from kgcrawl.store.totals import page_counts
from kgcrawl.store.writer import Writer

# The canonical URLs that are fetched ahead of all links, on one host: a few, and then one for so many pages. A site
# may give every page a canonical twin, and fetching them all would halve the budget.
_CANONICALS_AT_FIRST = 5
_PAGES_FOR_A_CANONICAL = 10
_KINDS_OF_PAGE = {None: VisitKind.PAGE, Reason.DUPLICATE: VisitKind.COPY, Reason.OTHER_LANGUAGE: VisitKind.JUNK}


class PendingRequest(NamedTuple):
    """One page of the budget, followed through its redirects and retries."""

    chosen: int  # the URL that the frontier gave
    priority: float
    components: dict[str, float]  # of that priority
    redirects: int = 0
    attempts: int = 0
    is_permanent: bool = True  # whether every redirect so far was
    url: str | None = None  # where to ask, when a redirect only spelled the URL another way


class _Standing(NamedTuple):
    """What a document is to the crawl."""

    kind: VisitKind
    reason: Reason | None = None
    duplicate_of: int | None = None
    replaces: int | None = None  # the earlier copy that becomes a duplicate of this one


class Recorder:
    """Writes visits, pages and their provisional judgements. Call it inside a transaction."""

    def __init__(self, state: CrawlState, writer: Writer, url_filter: UrlFilter, settings: Settings, run: int) -> None:
        self._state, self._writer, self._filter, self._settings, self._run = state, writer, url_filter, settings, run
        self._record, self._table = state.record, state.url_table
        self._last_visit = self._record.version()[1]
        self._pages_by_host: Counter[int] = Counter()
        self._canonicals_by_host: Counter[int] = Counter()
        self.recount()

    def recount(self) -> None:
        """The counts are kept up as pages come, for the progress line; marks and judging change them otherwise."""
        self.pages, self.relevant = page_counts(self._record)

    def failure(self, url_id: int, pending: PendingRequest, failure: Failure, status: int | None) -> None:
        """Record a URL that is given up. If it gave a page before, the page stays as it is."""
        if history.has_page(self._record, url_id):
            self._filter.visited.add(url_id)
            return
        self.retire(url_id)
        visit = self._visit(url_id, pending, status, failure.reason, failure.detail)
        self._state.strategy.observe(self._observation(visit, pending, VisitKind.FAILURE), None)

    def redirect(self, url_id: int, target: int) -> None:
        if self._table.reasons[url_id] in NEVER_KEPT:  # without that reason, its page would be kept
            self.retire(url_id)
        self._table.set_reason(url_id, Reason.REDIRECTED)
        self._table.set_redirect(url_id, target)

    def page(self, url_id: int, pending: PendingRequest, response: Response, document: Document) -> Array:
        """Record a document, in place of any earlier version, and return the URLs that it links to."""
        self.retire(url_id, successor=None if document.noindex else document)
        standing = self._standing(url_id, document)
        visit = self._visit(url_id, pending, response.status, standing.reason, at=response.fetched_at)
        seen = self._analysis(visit, pending, response, document, standing.kind)
        if judgement := self._state.strategy.observe(seen, self._state.read(seen)):
            self._writer.add_page(visit, response, document, standing.duplicate_of, response.rendered)
            self._writer.save_judgement(visit.id, judgement)
            if standing.replaces is not None:
                self._writer.replace_original(standing.replaces, url_id)
                self._table.set_reason(standing.replaces, standing.reason or Reason.DUPLICATE)
            elif standing.duplicate_of is None:
                self.pages += 1
                self._pages_by_host[self._table.hosts[url_id]] += 1
                if standing.kind is VisitKind.PAGE and judgement.relevant:
                    self.relevant += 1
                    self._follow_canonical(url_id, response, document)
        self.pass_on_shortcuts()
        return seen.targets

    def links(self, url_id: int, pending: PendingRequest, response: Response, document: Document) -> None:
        """Record the links of a page whose text is in the record already."""
        visit = self._visit(url_id, pending, response.status, self._table.reasons[url_id], at=response.fetched_at)
        seen = self._analysis(visit, pending, response, document, VisitKind.LINKS)
        self._state.strategy.observe(seen, self._state.read(seen))
        self.pass_on_shortcuts()

    def pass_on_shortcuts(self) -> None:
        """Best first can find a shorter way to a page after fetching it, which may bring its links into depth."""
        while self._filter.shortened:
            url_id = self._filter.shortened.pop()
            if url_id in self._table.redirects:
                self._filter.shorten(url_id, [self._table.redirects[url_id]], 0)
            elif visit := history.last_visit(self._record, url_id):
                seen = observation_of(history.analysed_visit(self._record, visit.id))
                self._filter.shorten(url_id, seen.targets.tolist(), 1)

    def retire(self, url_id: int, successor: Document | None = None) -> None:
        """Put any earlier visit behind us. A copy of its page takes over, unless it copies the `successor` too."""
        if history.last_visit(self._record, url_id) is None:
            return
        old = history.fingerprints(self._record, url_id)
        self._state.forget(url_id)
        self._writer.supersede(url_id)
        if successor and old:
            copies_defer = all(self._named(url) == url_id for url in history.canonicals(self._record, url_id))
            if copies_defer or _is_alike(old, successor):
                self._duplicates.remove(url_id)
                return
        self.pass_on_copies(url_id)

    def pass_on_copies(self, url_id: int) -> bool:
        """Let the first copy of a page that has not gone take its place. False if there is none."""
        self._duplicates.remove(url_id)
        heir = self._writer.pass_on_copies(url_id)
        while heir is not None and self._table.reasons[heir] is Reason.GONE:
            heir = self._writer.pass_on_copies(heir)
        if heir is None:
            return False
        if self._table.reasons[heir] is Reason.DUPLICATE:
            self._table.set_reason(heir, None)
        if inherited := history.fingerprints(self._record, heir):
            self._duplicates.add(heir, inherited.fingerprint, inherited.sketch)
        return True

    @cached_property
    def _duplicates(self) -> Duplicates:
        """Loaded for the first page, while other requests are out: it takes a second in a large crawl."""
        return Duplicates(history.originals(self._record))

    def _standing(self, url_id: int, document: Document) -> _Standing:
        if document.lists_sources:
            return _Standing(VisitKind.LINKS, Reason.SOURCE_LIST)
        junk = document.junk
        if document.noindex:  # as most bot checks are
            return _Standing(VisitKind.NOINDEX, junk if junk in history.PASSING_JUNK else Reason.NOINDEX)
        if junk:  # never a duplicate: the shells of one application are all alike
            return _Standing(VisitKind.JUNK, junk)
        original, replaces = self._original_of(url_id, document), None
        if original is not None and self._is_canonical(url_id, document, original):
            original, replaces = None, original
        if original is None:
            self._duplicates.add(url_id, document.fingerprint, document.sketch)
        reason = reason_of_page(self._settings, document.language, is_duplicate=original is not None)
        return _Standing(_KINDS_OF_PAGE[reason], reason, original, replaces)

    def _original_of(self, url_id: int, document: Document) -> int | None:
        """The page that this one repeats. Only the text decides that, so a wrong rel=canonical can lose no page."""
        match = self._duplicates.original(document.fingerprint, document.sketch)
        stored = None if match is None else history.fingerprints(self._record, match)
        if stored is None or stored.original == url_id:
            return None
        return stored.original if _is_alike(stored, document) else None  # a refresh may have changed it since

    def _is_canonical(self, url_id: int, document: Document, original: int) -> bool:
        """Whether rel=canonical, in any of the copies, names the new copy, and in none the one that stays so far."""
        named = set(map(self._named, [document.canonical, *history.canonicals(self._record, original)]))
        return url_id in named and original not in named

    def _named(self, canonical: str | None) -> int | None:
        url_id = self._table.urls.find(url_key(canonical)) if canonical else None
        return None if url_id is None else self._table.destination(url_id)

    def _follow_canonical(self, url_id: int, response: Response, document: Document) -> None:
        """Have the copy that a relevant page prefers fetched soon, so that an alias does not stay in its place."""
        canonical, host = document.canonical, self._table.hosts[url_id]
        if not canonical or self._named(canonical) == url_id or server(canonical) != self._table.host_names[host]:
            return
        allowance = _CANONICALS_AT_FIRST + self._pages_by_host[host] // _PAGES_FOR_A_CANONICAL
        if self._canonicals_by_host[host] < allowance:
            self._canonicals_by_host[host] += self._filter.offer_canonical(
                canonical, url_id, response.address_scope.reach
            )

    def _visit(
        self,
        url_id: int,
        pending: PendingRequest,
        status: int | None,
        reason: Reason | None,
        detail: str = "",
        at: float | None = None,
    ) -> Visit:
        self._last_visit += 1
        visit = Visit(
            id=self._last_visit,
            url_id=url_id,
            run=self._run,
            at=at or time.time(),
            status=status,
            reason=reason and reason.value,
            detail=detail,
            priority=pending.priority,
            components=json.dumps({name: round(value, 3) for name, value in pending.components.items()}),
            chosen=None if pending.chosen == url_id else pending.chosen,
        )
        self._writer.add_visit(visit)
        self._filter.visited.add(url_id)
        self._table.set_reason(url_id, reason)
        self._table.set_redirect(url_id, None)
        return visit

    def _analysis(
        self, visit: Visit, pending: PendingRequest, response: Response, document: Document, kind: VisitKind
    ) -> Observation:
        """Offer the links to the frontier, and store them with the words as numbers. Only a page keeps its text."""
        targets = np.array(self._filter.offer_links(document.links, visit.url_id, response.address_scope.reach), "<u4")
        sizes, words, blocks = np.array(document.sizes, "<u4"), document.words, document.blocks
        if kind in (VisitKind.LINKS, VisitKind.NOINDEX):
            words, blocks = " ".join(words.split()[int(sizes[:PAGE_FIELDS].sum()) :]), b""
            sizes[:PAGE_FIELDS] = 0
        word_ids = self._state.vocabulary.encode(words)
        stored = StoredAnalysis(word_ids.tobytes(), sizes.tobytes(), targets.tobytes(), blocks)
        self._writer.save_analysis(visit.id, stored, [link.anchor for link in document.links])
        return self._observation(visit, pending, kind, word_ids, sizes, targets, np.frombuffer(blocks, "<u4"))

    def _observation(self, visit: Visit, pending: PendingRequest, kind: VisitKind, *analysis: Array) -> Observation:
        return Observation(visit.id, visit.url_id, pending.chosen, self._table.urls[visit.url_id], kind, *analysis)


def reason_of_page(settings: Settings, language: str, is_duplicate: bool) -> Reason | None:
    """The reason of a page that is there, and is no junk."""
    if not settings.keeps_language(language):
        return Reason.OTHER_LANGUAGE
    return Reason.DUPLICATE if is_duplicate else None


def _is_alike(stored: history.Fingerprints, document: Document) -> bool:
    return are_alike(stored.fingerprint, stored.sketch, document.fingerprint, document.sketch)
