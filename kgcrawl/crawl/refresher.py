"""Revisit the relevant pages, and try the failed URLs again."""

from kgcrawl.crawl.answers import Request
from kgcrawl.crawl.crawler import Crawler
from kgcrawl.crawl.frontier import SEED
from kgcrawl.crawl.outcome import Outcome, Progress
from kgcrawl.crawl.recorder import Errand
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.document import Document
from kgcrawl.store import history, pages
from kgcrawl.store.checkpoints import drop_checkpoint
from kgcrawl.store.totals import failed_urls, relevant_urls

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Refresher(Crawler):
    """It follows no links: new ones join the frontier of the next run. A page that has gone is marked, and kept."""

    def queue(self) -> int:
        """Queue what is to be revisited, less what an interrupted refresh has done. Returns how many that is."""
        record = self.state.record
        self.admission.following = False
        self.admission.add_seeds(())
        self._due = (relevant_urls(record) | failed_urls(record)) - history.revisited_lately(record)
        self._queued = len(self._due)
        self.frontier.add(sorted(self._due), SEED)
        self.save()
        return self._queued

    def progress(self, pause: float) -> Progress:
        return (
            super()
            .progress(pause)
            ._replace(requested=self._queued - len(self._due), budget=self._queued, relevant=None)
        )

    def why_idle(self) -> Outcome:
        return Outcome.DONE

    def close(self, outcome: Outcome) -> None:
        for url in sorted(self._due) if outcome is Outcome.DONE else ():  # such as those whose site now forbids them
            self._note(url, "moved" if url in self.urls.redirects else "failed")
        super().close(outcome)

    def request_for(self, url: int) -> Request:
        page = pages.page_at(self.state.record, url)
        sent = pages.response_of(self.state.record, page.id)[0] if page else ()
        conditions = {_VALIDATORS[name.lower()]: value for name, value in sent if name.lower() in _VALIDATORS}
        return super().request_for(url)._replace(headers=conditions)

    def answered(self, url: int, errand: Errand, response: Response, found: Document | None) -> None:
        page = pages.page_at(self.state.record, url)
        if page and (response.status == 304 or (found and self._is_same(page.id, response, found))):
            if page.reason == Reason.GONE:
                self._note(url, "recovered")
            if self.urls.reasons[url] in (Reason.GONE, Reason.REDIRECTED, Reason.WAITING):
                self.urls.set_reason(url, Reason.DUPLICATE if page.duplicate_of else None)
                self.urls.set_redirect(url, None)
            self._note(url, "unchanged")
        elif found is None:
            super().answered(url, errand, response, found)
        else:
            if url != errand.chosen:
                self._leave(errand)
            if url in self.admission.visited:
                self._retire(url)
            self._note(url, "changed" if page and page.reason != Reason.GONE else "recovered")
            super().answered(url, errand, response, found)

    def give_up(self, url: int, errand: Errand, failure: Failure, response: Response | None) -> None:
        known = pages.page_at(self.state.record, url) is not None
        if known and failure.reason is Reason.GONE:
            self.urls.set_reason(url, Reason.GONE)
            self._note(url, "gone")
        elif known and self.urls.reasons[url] is Reason.WAITING:  # it came back in a loop of redirects
            self.urls.set_reason(url, None)
        elif not known and self.urls.reasons[url] is not failure.reason:
            if url in self.admission.visited:
                self._retire(url)
            super().give_up(url, errand, failure, response)
        self._note(url, "failed")

    def moved(self, url: int, target: int, errand: Errand) -> None:
        super().moved(url, target, errand)
        end = self.urls.destination(target)
        if end != errand.chosen and pages.page_at(self.state.record, end):
            self._leave(errand)

    def _leave(self, errand: Errand) -> None:
        """A page that has moved for good lives on at its new address. One that sends us to a login page stays."""
        self._note(errand.chosen, "moved")
        if errand.for_good:
            self._retire(errand.chosen)

    def _is_same(self, page: int, response: Response, found: Document) -> bool:
        if found.noindex:
            return False
        if found.fingerprint:
            return found.fingerprint == history.fingerprint(self.state.record, page)
        return response.body == pages.response_of(self.state.record, page)[1]

    def _retire(self, url: int) -> None:
        """What the old version taught cannot be taken back, so all is learned again when the refresh ends."""
        self.writer.supersede(url)
        if (heir := self.writer.pass_on_copies(url)) is not None:
            self.urls.set_reason(heir, None)
        drop_checkpoint(self.state.record)
        self.state.outdated = True

    def _note(self, url: int, outcome: str) -> None:
        """The first word on a URL holds."""
        if url in self._due:
            self._due.remove(url)
            self.writer.add_revisit(url, self.run, outcome)
