"""Refresh: revisit the pages that were ever kept, what led to them, and the URLs that failed."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from kgcrawl.crawl.downloader import Request
from kgcrawl.crawl.engine import Engine
from kgcrawl.crawl.frontier import SEED
from kgcrawl.crawl.outcome import Outcome, Progress
from kgcrawl.crawl.recorder import PendingRequest, reason_of_page
from kgcrawl.fetch.reasons import JUNK, Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.scope import Scope
from kgcrawl.parse.document import Document
from kgcrawl.store import history, judgements, pages, revisits
from kgcrawl.store.rows import Page
from kgcrawl.store.totals import failed_urls, once_kept_urls, source_list_urls

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
# A time, a request's number or a path, which a notice may vary. Only ASCII, since no space ends it in Chinese.
_PARTICULARS = re.compile(r"(?<![!-~])[!-~]*[0-9/][!-~]*")
_LETTER_RUNS = re.compile(r"\w{1,8}")  # words, or pieces of Chinese text
_SHARE_OF_AN_EDIT = 0.5  # of the old version's words; a new version that has fewer may be a notice
_MOST_HELD = 200  # texts
_READ = (Reason.SOURCE_LIST, Reason.NOINDEX)  # of a URL that was read for its links, and is no page
_OUTAGE = (*JUNK, Reason.BUSY, Reason.HTTP_ERROR)  # a redirect to such a URL is no move
_LAPSED = (*JUNK, Reason.GONE)  # such a page comes back as a new version, and is compared with the others afresh


class _Version(NamedTuple):
    """What a URL gives now, in place of what the record has."""

    url_id: int
    pending: PendingRequest
    sources: list[PendingRequest]  # every request that ended here: its own, and those that were redirected
    response: Response
    document: Document


class Refresher(Engine):
    """An engine that follows no links: new ones wait in the frontier for the next run.

    Nothing bad replaces a good version. A page that has gone is marked and stays. Junk counts as a failure, and so
    does a *notice*: one text, such as a maintenance page in words that the parser does not know, that different
    pages of a host now give in place of their own.
    """

    def queue(self) -> int:
        """Queue what is to be revisited, less what an interrupted refresh has done. Returns how many that is."""
        record = self.state.record
        self.filter.is_following = False
        self.filter.add_seeds(())
        self._denied = Scope((), deny=self.settings.deny)
        self._source_lists = source_list_urls(record)
        kept, failed = once_kept_urls(record), failed_urls(record)
        # A site may send every URL to one error page for a while.
        ends = {url_id: self.table.destination(url_id) for url_id in self.table.redirects}
        self._led_to_failure = {
            url_id for url_id, end in ends.items() if end in failed or self.table.reasons[end] in history.PASSING_JUNK
        }
        self._last_runs = revisits.last_runs(record)
        self._met = history.revisited_lately(record)  # no URL is queued twice
        self._due: set[int] = set()
        self._queued = 0
        self._held: dict[tuple[int, str], list[_Version]] = {}  # by host and text: those that may be a notice
        self._notices: set[tuple[int, str]] = set()
        self._redirected_to: dict[int, list[PendingRequest]] = {}  # by the target
        self._gave_junk: set[int] = set()
        self.turned_away = 0  # URLs that gave junk or a notice in place of a good version
        self._revisit(kept | self._source_lists | self._hubs(kept) | failed | self._led_to_failure)
        self.save()
        return self._queued

    def progress(self, pause: float) -> Progress:
        return Progress(self._queued - len(self._due), self._queued, None, self.frontier.size, pause)

    def why_idle(self) -> Outcome:
        return Outcome.DONE

    def close(self, outcome: Outcome) -> None:
        for key in list(self._held):
            # Until the end, a lone text may be the first sight of a notice. Its URL is still due, and is asked again.
            if outcome is Outcome.DONE or self._is_notice(key):
                self._release(key)
        self.save()
        failed = self._gave_junk | failed_urls(self.state.record)
        for target, sources in self._redirected_to.items():  # only now is it known what each of these gave
            if self.table.reasons[target] is Reason.GONE and target not in self._due:
                for source in sources:
                    self._mark_gone(source.chosen)
            elif target in failed or self.table.reasons[target] in _OUTAGE:
                self._turn_away(target, sources)
            elif history.has_page(self.state.record, target):
                self._leave_for(target, sources)
        for url_id in sorted(self._due) if outcome is Outcome.DONE else ():  # as when their site now forbids them
            self._note(url_id, "moved" if url_id in self.table.redirects else "failed")
        self.save()

    def request_for(self, url_id: int) -> Request:
        page = pages.page_at(self.state.record, url_id)
        is_comparable = page and not page.rendered and page.reason not in _LAPSED
        sent = pages.response_of(self.state.record, page.id)[0] if page and is_comparable else ()
        conditions = {_VALIDATORS[name.lower()]: value for name, value in sent if name.lower() in _VALIDATORS}
        return super().request_for(url_id)._replace(headers=conditions)

    def answered(self, url_id: int, pending: PendingRequest, response: Response, document: Document | None) -> None:
        page = pages.page_at(self.state.record, url_id)
        sources = list({each.chosen: each for each in (*self._redirected_to.pop(url_id, ()), pending)}.values())
        if document is None:
            if page and response.status == 304:
                self._leave_for(url_id, sources)
                self._confirm(url_id, page)
            else:
                super().answered(url_id, pending, response, document)
            return
        new = _Version(url_id, pending, sources, response, document)
        if document.junk or (page and page.size and not response.body):
            self._keep_from_frontier(new, document.junk)
            self._turn_away(url_id, sources)
        elif not self._is_unchanged(url_id, page, response, document):
            self._revisit_copies(url_id)
            self._weigh(new)
        elif page:
            self._leave_for(url_id, sources)
            self._confirm(url_id, page)
            self._note_new_links(new)
        else:
            self._note(url_id, "unchanged")

    def give_up(self, url_id: int, pending: PendingRequest, failure: Failure, response: Response | None) -> None:
        has_page, reason = history.has_page(self.state.record, url_id), self.table.reasons[url_id]
        was_of_use = reason in (*_READ, Reason.REDIRECTED)
        if has_page and failure.reason is Reason.GONE:
            self._revisit_copies(url_id)
            self._mark_gone(url_id)
        elif has_page and reason is Reason.WAITING:  # it came back in a loop of redirects
            self.table.set_reason(url_id, None)
        elif not has_page and reason is not failure.reason and (failure.reason is Reason.GONE or not was_of_use):
            super().give_up(url_id, pending, failure, response)
        self._note(url_id, "failed")

    def redirected(self, url_id: int, target: int, pending: PendingRequest) -> None:
        had_moved = self.table.redirects.get(url_id) == target and url_id not in self._led_to_failure
        if had_moved and not history.has_page(self.state.record, url_id):
            self._note(url_id, "unchanged")
        self._revisit_copies(url_id)
        super().redirected(url_id, target, pending)
        # The engine follows a redirect only to a URL that it has not asked before.
        onward = self.table.chain(target)
        self._revisit(each for each in onward if each in self.filter.visited or each in self.table.redirects)
        self._met.update(onward)
        sources = [*self._redirected_to.pop(url_id, ()), pending]
        self._redirected_to.setdefault(self.table.destination(target), []).extend(sources)

    def _revisit(self, url_ids: Iterable[int]) -> None:
        """Those that have waited longest go first, so that refreshes with --max-time reach every page in turn."""
        new = {url_id for url_id in url_ids if url_id not in self._met and not self._is_denied(url_id)}
        self._met |= new
        self._due |= new
        self._queued += len(new)
        by_age = sorted((self._last_runs.get(url_id, 0), url_id) for url_id in new)
        for run, group in groupby(by_age, lambda entry: entry[0]):
            self.frontier.add([url_id for _, url_id in group], SEED + 1 / (run + 2))  # below a follow-up

    def _revisit_copies(self, url_id: int) -> None:
        """A copy takes the place of a kept page that changes, moves or goes, so it must be up to date itself."""
        copies = revisits.copies_of(self.state.record, url_id)
        if copies and (page := pages.page_at(self.state.record, url_id)) and page.relevant:
            self._revisit(copies)

    def _hubs(self, kept: set[int]) -> set[int]:
        """The seeds, and every page on the way from a seed to a kept page."""
        on_the_way: set[int] = set(self.table.seeds())
        for url_id in kept:
            while (parent := self.table.parents[url_id]) is not None and parent not in on_the_way:
                on_the_way.add(url_id := parent)
        # One that has a page is asked itself, since its redirect was only for the time being.
        with_pages = {url_id for url_id in on_the_way if history.has_page(self.state.record, url_id)}
        ends = set(map(self.table.destination, on_the_way - with_pages)) & self.filter.visited
        return with_pages | ends | (self.table.redirects.keys() & self.table.seeds())  # a seed may lead elsewhere now

    def _is_denied(self, url_id: int) -> bool:
        return self.table.parents[url_id] is not None and bool(self._denied.refusal(self.table.urls[url_id], 0))

    def _is_unchanged(self, url_id: int, page: Page | None, response: Response, document: Document) -> bool:
        """For a page, its text decides. Of a sitemap, a feed or a noindex page, only the links were kept."""
        record = self.state.record
        if page is None:
            reason = Reason.SOURCE_LIST if document.lists_sources else Reason.NOINDEX if document.noindex else None
            is_alike = reason is not None and reason is self.table.reasons[url_id]
            return is_alike and not self._has_new_links(document)
        if document.noindex or page.reason in _LAPSED:
            return False
        return (document.title, document.text) == (page.title, pages.text_of(record, page.id)) or (
            response.body == pages.response_of(record, page.id)[1]
        )

    def _confirm(self, url_id: int, page: Page) -> None:
        """The stored version is what is there."""
        if self.table.reasons[url_id] in (Reason.REDIRECTED, Reason.WAITING):
            self._restore(url_id, page)
        self._note(url_id, "unchanged")

    def _mark_gone(self, url_id: int) -> None:
        """Its page stays in the record, and the first copy that has not gone too takes over."""
        if not history.has_page(self.state.record, url_id) or self.table.reasons[url_id] in JUNK:
            self._note(url_id, "failed")
            return
        self.table.set_reason(url_id, Reason.GONE)
        self.table.set_redirect(url_id, None)
        self._note(url_id, "gone")
        if self.recorder.pass_on_copies(url_id):
            self.state.forget(url_id)  # the copy is now learned from

    def _restore(self, url_id: int, page: Page | None) -> None:
        """Give a page, or else a source list, the reason that it had when it was recorded."""
        is_duplicate = page is not None and page.duplicate_of is not None
        reason = reason_of_page(self.settings, page.language, is_duplicate) if page else Reason.SOURCE_LIST
        self.table.set_reason(url_id, reason)
        self.table.set_redirect(url_id, None)

    def _weigh(self, new: _Version) -> None:
        """Record an edit at once. Hold back what is nothing like the old version, until it proves to be no notice."""
        has_only_links = new.document.lists_sources or self.table.reasons[new.url_id] is Reason.NOINDEX
        if has_only_links or any(self._is_edit(source.chosen, new.document) for source in new.sources):
            self._replace(new)
            return
        key = int(self.table.hosts[new.url_id]), _PARTICULARS.sub("", new.document.text)
        self._held.setdefault(key, []).append(new)
        if self._is_notice(key):
            self._release(key)
        elif len(self._held) > _MOST_HELD or len(self._held[key]) > _MOST_HELD:
            self._release(next(iter(self._held)))

    def _is_notice(self, key: tuple[int, str]) -> bool:
        """Whether a held text has come in place of pages that were not copies of one another."""
        versions = self._held[key]
        for version in versions:
            version.sources.extend(self._redirected_to.pop(version.url_id, ()))
        old = (history.fingerprints(self.state.record, source.chosen) for each in versions for source in each.sources)
        if len({page.original for page in old if page}) > 1:
            self._notices.add(key)
        return key in self._notices

    def _release(self, key: tuple[int, str]) -> None:
        is_notice = self._is_notice(key)
        for version in self._held.pop(key):
            if is_notice:
                self._keep_from_frontier(version, Reason.MAINTENANCE)
                self._turn_away(version.url_id, version.sources)
                self._note_new_links(version)  # in case they are two hubs that have come to agree
            else:
                self._replace(version)

    def _has_new_links(self, document: Document) -> bool:
        return any(self.table.urls.find(link.key) is None for link in document.links)

    def _note_new_links(self, new: _Version) -> None:
        """For a page whose stored version stays."""
        if self._has_new_links(new.document) and history.has_page(self.state.record, new.url_id):
            self.recorder.links(new.url_id, new.pending, new.response, new.document)

    def _is_edit(self, url_id: int, document: Document) -> bool:
        page = pages.page_at(self.state.record, url_id)
        if page is None or page.reason in JUNK:
            return False
        old = set(_LETTER_RUNS.findall(pages.text_of(self.state.record, page.id)))
        return len(old.intersection(_LETTER_RUNS.findall(document.text))) >= _SHARE_OF_AN_EDIT * len(old)

    def _replace(self, new: _Version) -> None:
        self._leave_for(new.url_id, new.sources)
        reason = self.table.reasons[new.url_id]
        was_read = reason in _READ or history.has_page(self.state.record, new.url_id)
        was_good = was_read and reason not in _LAPSED
        self._note(new.url_id, "changed" if was_good else "recovered")
        super().answered(new.url_id, new.pending, new.response, new.document)

    def _turn_away(self, url_id: int, sources: list[PendingRequest]) -> None:
        """The URL gave junk, so the record stays as it was. The redirects that led there are forgotten too."""
        self._gave_junk.add(url_id)
        for chosen in {source.chosen for source in sources}:
            page = pages.page_at(self.state.record, chosen)
            if chosen != url_id and (page or chosen in self._source_lists):
                self._restore(chosen, page)
            self.turned_away += page is not None and page.reason not in JUNK
            self._note(chosen, "failed")

    def _keep_from_frontier(self, new: _Version, junk: Reason | None) -> None:
        """A bot check may have a URL of its own for each page that it stands before. No run should fetch those."""
        if junk in history.PASSING_JUNK and new.url_id not in self.filter.visited and new.pending.chosen != new.url_id:
            self.table.set_reason(new.url_id, junk)

    def _leave_for(self, url_id: int, sources: list[PendingRequest]) -> None:
        """A page that has moved for good lives on at its new URL. One that sends us to a login page stays."""
        for source in sources:
            if source.chosen != url_id:
                self._note(source.chosen, "moved")
                if source.is_permanent and history.has_page(self.state.record, source.chosen):
                    self._move_mark(source.chosen, url_id)
                    self.recorder.retire(source.chosen)

    def _move_mark(self, old: int, new: int) -> None:
        """Not to a page that was there before, such as the front page."""
        mark = judgements.marks(self.state.record).get(old)
        if mark is not None and not history.has_page(self.state.record, new):
            self.writer.add_mark(new, mark)

    def _note(self, url_id: int, outcome: str) -> None:
        """The first word on a URL holds."""
        if url_id in self._due:
            self._due.remove(url_id)
            self.writer.add_revisit(url_id, self.run, outcome)
