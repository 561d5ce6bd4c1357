"""Refresh: revisit the pages that were ever kept, what led to them, and the URLs that failed."""

import re
from typing import NamedTuple

from kgcrawl.crawl.downloader import Request
from kgcrawl.crawl.engine import Engine
from kgcrawl.crawl.frontier import SEED
from kgcrawl.crawl.outcome import Outcome, Progress
from kgcrawl.crawl.recorder import PendingRequest, junk_of, reason_of_page
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.document import Document
from kgcrawl.store import history, pages
from kgcrawl.store.rows import Page
from kgcrawl.store.totals import failed_urls, once_kept_urls, source_list_urls

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_PARTICULARS = re.compile(r"\S*[\d/]\S*")  # a time, a request's number or a path, which a notice may vary
_LETTER_RUNS = re.compile(r"\w{1,8}")  # words, or pieces of Chinese text
_SHARE_OF_AN_EDIT = 0.5  # of the old version's words; a new version that has fewer may be a notice
_MOST_HELD = 200  # pages


class _Held(NamedTuple):
    """A new version that is nothing like the old one, and waits to be recorded."""

    url_id: int
    pending: PendingRequest
    response: Response
    document: Document


class Refresher(Engine):
    """An engine that follows no links: new ones wait in the frontier for the next run.

    Nothing bad replaces a good version. A page that has gone is marked and stays. Junk counts as a failure, and so
    does a *notice*: one text, such as a maintenance page in words that the parser does not know, that several URLs
    of a host now give in place of their own.
    """

    def queue(self) -> int:
        """Queue what is to be revisited, less what an interrupted refresh has done. Returns how many that is."""
        record = self.state.record
        self.filter.is_following = False
        self.filter.add_seeds(())
        self._source_lists = source_list_urls(record)
        kept = once_kept_urls(record)
        due = kept | self._source_lists | self._hubs(kept) | failed_urls(record)
        self._due = due - history.revisited_lately(record)
        self._queued = len(self._due)
        self._held: dict[tuple[int, str], _Held] = {}  # by host and text
        self._notices: set[tuple[int, str]] = set()
        self.turned_away = 0  # URLs that gave junk or a notice in place of a good version
        self.frontier.add(sorted(self._due), SEED)
        self.save()
        return self._queued

    def progress(self, pause: float) -> Progress:
        return Progress(self._queued - len(self._due), self._queued, None, self.frontier.size, pause)

    def why_idle(self) -> Outcome:
        return Outcome.DONE

    def close(self, outcome: Outcome) -> None:
        while self._held:
            self._replace(*self._held.pop(next(iter(self._held))))
        for url_id in sorted(self._due) if outcome is Outcome.DONE else ():  # as when their site now forbids them
            self._note(url_id, "moved" if url_id in self.table.redirects else "failed")
        self.save()

    def request_for(self, url_id: int) -> Request:
        page = pages.page_at(self.state.record, url_id)
        is_comparable = page and not page.rendered and page.reason not in history.JUNK_REASONS
        sent = pages.response_of(self.state.record, page.id)[0] if page and is_comparable else ()
        conditions = {_VALIDATORS[name.lower()]: value for name, value in sent if name.lower() in _VALIDATORS}
        return super().request_for(url_id)._replace(headers=conditions)

    def answered(self, url_id: int, pending: PendingRequest, response: Response, document: Document | None) -> None:
        page = pages.page_at(self.state.record, url_id)
        if document is None:
            if page and response.status == 304:
                self._confirm(url_id, page)
            else:
                super().answered(url_id, pending, response, document)
        elif junk_of(document):
            self._turn_away(url_id, pending)
        elif not self._is_unchanged(url_id, page, response, document):
            self._weigh(_Held(url_id, pending, response, document), page)
        elif page:
            self._confirm(url_id, page)
            if any(link.key not in self.table.ids for link in document.links):
                self.recorder.links(url_id, pending, response, document)
        else:
            self._note(url_id, "unchanged")

    def give_up(self, url_id: int, pending: PendingRequest, failure: Failure, response: Response | None) -> None:
        has_page, reason = history.has_page(self.state.record, url_id), self.table.reasons[url_id]
        if has_page and failure.reason is Reason.GONE and reason not in history.JUNK_REASONS:
            self.table.set_reason(url_id, Reason.GONE)
            self._note(url_id, "gone")
        elif has_page and reason is Reason.WAITING:  # it came back in a loop of redirects
            self.table.set_reason(url_id, None)
        elif not has_page and reason is not failure.reason:
            super().give_up(url_id, pending, failure, response)
        self._note(url_id, "failed")

    def redirected(self, url_id: int, target: int, pending: PendingRequest) -> None:
        super().redirected(url_id, target, pending)
        end = self.table.destination(target)
        if self.table.reasons[end] in history.JUNK_REASONS:
            self._turn_away(end, pending)
        elif end != pending.chosen and history.has_page(self.state.record, end):
            self._leave(pending)

    def _hubs(self, kept: set[int]) -> set[int]:
        """The seeds, and every page on the way from a seed to a kept page."""
        on_the_way: set[int] = set(self.table.seeds())
        for url_id in kept:
            while (parent := self.table.parents[url_id]) is not None and parent not in on_the_way:
                on_the_way.add(url_id := parent)
        # One that has a page is asked itself, since its redirect was only for the time being.
        with_pages = {url_id for url_id in on_the_way if history.has_page(self.state.record, url_id)}
        return with_pages | (set(map(self.table.destination, on_the_way - with_pages)) & self.filter.visited)

    def _is_unchanged(self, url_id: int, page: Page | None, response: Response, document: Document) -> bool:
        """For a page, its text decides. Of a sitemap, a feed or a noindex page, only the links were kept."""
        record = self.state.record
        if page is None:
            reason = Reason.SOURCE_LIST if document.lists_sources else Reason.NOINDEX if document.noindex else None
            is_alike = reason is not None and reason is self.table.reasons[url_id]
            return is_alike and all(link.key in self.table.ids for link in document.links)
        if document.noindex or page.reason in history.JUNK_REASONS:
            return False
        return (document.title, document.text) == (page.title, pages.text_of(record, page.id)) or (
            response.body == pages.response_of(record, page.id)[1]
        )

    def _confirm(self, url_id: int, page: Page) -> None:
        """The stored version is what is there."""
        if page.reason == Reason.GONE:
            self._note(url_id, "recovered")
        if self.table.reasons[url_id] in (Reason.GONE, Reason.REDIRECTED, Reason.WAITING):
            self.table.set_reason(url_id, reason_of_page(self.settings, page.language, page.duplicate_of is not None))
            self.table.set_redirect(url_id, None)
        self._note(url_id, "unchanged")

    def _weigh(self, new: _Held, page: Page | None) -> None:
        """Record an edit at once. Hold back what is nothing like the old version, until it proves to be no notice."""
        key = int(self.table.hosts[new.url_id]), _PARTICULARS.sub("", new.document.text)
        if new.document.lists_sources or self._is_edit(new, page):
            self._replace(*new)
        elif key in self._held or key in self._notices:
            self._notices.add(key)
            for held in filter(None, (self._held.pop(key, None), new)):
                self._turn_away(held.url_id, held.pending)
        else:
            self._held[key] = new
            if len(self._held) > _MOST_HELD:
                self._replace(*self._held.pop(next(iter(self._held))))

    def _is_edit(self, new: _Held, page: Page | None) -> bool:
        page = page or pages.page_at(self.state.record, new.pending.chosen)
        if page is None:
            return False
        old = set(_LETTER_RUNS.findall(pages.text_of(self.state.record, page.id)))
        return len(old.intersection(_LETTER_RUNS.findall(new.document.text))) >= _SHARE_OF_AN_EDIT * len(old)

    def _replace(self, url_id: int, pending: PendingRequest, response: Response, document: Document) -> None:
        if url_id != pending.chosen:
            self._leave(pending)
        was_good = self.table.reasons[url_id] not in (Reason.GONE, *history.JUNK_REASONS) and (
            self.table.reasons[url_id] in (Reason.SOURCE_LIST, Reason.NOINDEX)
            or history.has_page(self.state.record, url_id)
        )
        self._note(url_id, "changed" if was_good else "recovered")
        super().answered(url_id, pending, response, document)

    def _turn_away(self, url_id: int, pending: PendingRequest) -> None:
        """Leave the record as it was. A redirect that led to junk is forgotten too."""
        page = pages.page_at(self.state.record, pending.chosen)
        if url_id != pending.chosen and (page or pending.chosen in self._source_lists):
            reason = page and reason_of_page(self.settings, page.language, page.duplicate_of is not None)
            self.table.set_reason(pending.chosen, reason if page else Reason.SOURCE_LIST)
            self.table.set_redirect(pending.chosen, None)
        self.turned_away += page is not None and page.reason not in history.JUNK_REASONS
        self._note(pending.chosen, "failed")

    def _leave(self, pending: PendingRequest) -> None:
        """A page that has moved for good lives on at its new URL. One that sends us to a login page stays."""
        self._note(pending.chosen, "moved")
        if pending.is_permanent:
            self.recorder.retire(pending.chosen)

    def _note(self, url_id: int, outcome: str) -> None:
        """The first word on a URL holds."""
        if url_id in self._due:
            self._due.remove(url_id)
            self.writer.add_revisit(url_id, self.run, outcome)
