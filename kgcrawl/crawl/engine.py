"""The engine: it sends the frontier's best URLs to the downloader, and decides what each download means."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from kgcrawl.arrays import Array
from kgcrawl.crawl.downloader import Download, Downloader, Request
from kgcrawl.crawl.frontier import FOLLOW_UP, Frontier
from kgcrawl.crawl.outcome import Outcome, Progress
from kgcrawl.crawl.politeness import FIRST_SUSPENSION, LONGEST_WAIT, Politeness
from kgcrawl.crawl.recorder import PendingRequest, Recorder
from kgcrawl.crawl.retry import HOST_FAULTS, SILENCE, LocalFaults, attempts_allowed
from kgcrawl.crawl.robots_policy import RobotsPolicy
from kgcrawl.crawl.state import CrawlState
from kgcrawl.crawl.url_filter import UrlFilter
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.agent import CONTACT_ADVICE, CONTACT_STATUSES
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.robots import Robots
from kgcrawl.fetch.urls import has_route, origin, url_key
from kgcrawl.parse.document import Document
from kgcrawl.relevance.traps import is_calendar
from kgcrawl.store import history
from kgcrawl.store.writer import Writer

_VISITS_FOR_EACH_AHEAD = 20  # learning may trail fetching by one page in this many: early on, each page changes much
_SITEMAPS = 20  # read from one robots.txt
_SIFTED_AT_ONCE = 1000  # of a host's URLs from earlier runs; robots.txt is applied to the rest when their turn comes
_LASTING_SUSPENSION = 6 * LONGEST_WAIT  # for a fault that no retry mends, such as a bad certificate

# How many stale pages in a row mark a URL pattern as a trap. Numbered pages from a template may be real, however many.
_TRAP_IF_CALENDAR_OR_COPIES = 20
_TRAP_WITHOUT_BUDGET = 1000
_TRAP_WITH_BUDGET = 25_000


class Engine:
    """One run of a crawl. `dispatch` and `receive` are its two halves, which `loop` calls in turn."""

    def __init__(
        self, state: CrawlState, writer: Writer, downloader: Downloader, run: int, tell: Callable[[str], None]
    ) -> None:
        settings, limits, record = downloader.settings, downloader.limits, state.record
        self.state, self.writer, self.downloader, self.settings, self.run = state, writer, downloader, settings, run
        self.table = table = state.url_table
        self.politeness = Politeness(table, settings, limits, history.rests(record))
        self.frontier = Frontier(table, self.politeness, self._rank())
        self.robots, self.local_faults = RobotsPolicy(), LocalFaults(limits)
        visited = history.visited_urls(record)
        self.filter = UrlFilter(table, self.frontier, visited, self.robots.refusal, settings, limits)
        self.recorder = Recorder(state, writer, self.filter, settings, run)
        self._tell, self._needs_contact_advice = tell, settings.contact is None
        self._pending: dict[int, PendingRequest] = {}  # by the URL that is in flight, or waits to carry one on
        self._in_flight: set[int] = set()
        self._first_new_url = len(table)

    def save(self) -> None:
        self.state.save(self.writer)
        self.writer.save_rests(self.politeness.take_rests())

    def progress(self, pause: float) -> Progress:
        requested, budget = len(self.filter.visited), self.settings.max_pages
        return Progress(requested, budget, self.recorder.relevant, self.frontier.size, pause)

    @property
    def budget(self) -> int | None:
        """The pages that may still be requested."""
        most = self.settings.max_pages
        return None if most is None else most - len(self.filter.visited) - len(self._in_flight)

    @property
    def has_spent_budget(self) -> bool:
        return self.budget is not None and self.budget <= 0

    def is_idle(self, wait: float) -> bool:
        """Whether the run is over, given what `dispatch` returned. With no budget left, no robots.txt is waited for."""
        return wait == math.inf and not (self._in_flight if self.has_spent_budget else self.downloader.pending)

    def why_idle(self) -> Outcome:
        if not self.frontier.size and not self.recorder.pages:
            return Outcome.NO_PAGE
        if self.has_spent_budget:
            return Outcome.BUDGET
        if not self.frontier.size:
            return Outcome.SUSPENDED if self.robots.problems else Outcome.FRONTIER_EMPTY
        strategy = self.state.strategy
        ends_by_itself = self.settings.max_pages is None and strategy.criteria.scoring.link_threshold is None
        return Outcome.EXHAUSTED if ends_by_itself and strategy.exhaustion.spells >= 1 else Outcome.PRUNED

    def close(self, outcome: Outcome) -> None:
        """Tell the URLs that are left in the frontier apart: waiting, or below the link threshold."""
        if outcome is not Outcome.INTERRUPTED:
            prunes = outcome in (Outcome.EXHAUSTED, Outcome.PRUNED) or self.state.strategy.link_threshold
            unsure = (Reason.BELOW_LINK_THRESHOLD, Reason.WAITING) if prunes else (Reason.BELOW_LINK_THRESHOLD,)
            left = self.frontier.url_ids()
            left = left[self.table.has_reason(unsure)[left]]
            for url_id, is_pruned in zip(left.tolist(), self.frontier.is_pruned(left).tolist(), strict=True):
                self.table.set_reason(url_id, Reason.BELOW_LINK_THRESHOLD if is_pruned else Reason.WAITING)
        self.save()

    def verdicts_changed(self) -> None:
        """The user has marked pages, which bears on every link."""
        self.state.strategy.revise_links()
        self.recorder.recount()
        self.frontier.touch_all()

    def dispatch(self) -> float:
        """Send as many requests as there is room for, and return the seconds after which there may be more to send."""
        for host, reason in self.robots.ended_suspensions():
            self.filter.readmit(host, reason)
        for stalled in self.downloader.newly_stalled():
            self.politeness.stalled(stalled)
        ahead, wait = len(self.filter.visited) // _VISITS_FOR_EACH_AHEAD, math.inf
        while self.downloader.has_room(ahead) and not self.has_spent_budget:
            # A choice knows nothing of the pages in flight, so scores may as well trail by half as many.
            url_id, wait = self.frontier.choose(self.budget, lag=min(self.downloader.pending // 2, ahead))
            if url_id is None:
                break
            self._send(url_id)
        return wait

    def receive(self, download: Download) -> None:
        """Act on one download. Call it inside a transaction."""
        url_id, response, content = download.request.url_id, download.response, download.content
        if isinstance(content, Robots) and content.delay and content.delay <= LONGEST_WAIT:
            self.politeness.set_crawl_delay(url_id, content.delay)
        self.politeness.end(url_id, download.answered_at)
        self._in_flight.discard(url_id)
        if response or isinstance(content, Robots):
            self.local_faults.answered(self._host(url_id), for_a_page=response is not None)
        if isinstance(content, Failure):
            self._failed(download, content)
        elif isinstance(content, Robots):
            self._obey(url_id, content)
        elif response:
            self.politeness.succeeded(url_id)
            pending = self._pending.pop(url_id)
            if target := response.redirect or (content and content.redirect):
                self._follow_redirect(url_id, pending, response, target)
            else:
                self.answered(url_id, pending, response, content)

    # The next four are what a refresh does differently.

    def request_for(self, url_id: int) -> Request:
        return Request(url_id, self.table.urls[url_id], AddressScope(self.table.max_scopes[url_id]))

    def answered(self, url_id: int, pending: PendingRequest, response: Response, document: Document | None) -> None:
        if document is None:
            failure = Failure(response.url, Reason.HTTP_ERROR, f"HTTP {response.status}")
            self.give_up(url_id, pending, failure, response)
        else:
            self.frontier.touch(self.recorder.page(url_id, pending, response, document))

    def give_up(self, url_id: int, pending: PendingRequest, failure: Failure, response: Response | None) -> None:
        self.recorder.failure(url_id, pending, failure, response.status if response else None)
        self.frontier.touch()

    def redirected(self, url_id: int, target: int, pending: PendingRequest) -> None:
        self.recorder.redirect(url_id, target)

    def _rank(self) -> Callable[[Array], Array]:
        return partial(self.state.strategy.rank, open_ended=self.settings.max_pages is None)

    def _host(self, url_id: int) -> int:
        return int(self.table.hosts[url_id])

    def _send(self, url_id: int) -> None:
        request, pending = self.request_for(url_id), self._pending.get(url_id)
        if pending and pending.url:
            request = request._replace(url=pending.url)
        if rest := self.politeness.away(url_id):
            self._suspend(url_id, Reason.BUSY, f"busy: it asked for a rest of {rest / 60:.0f} more minutes", rest)
            self.filter.refuse(url_id, Reason.BUSY)
        elif has_route(request.url) and not self.settings.render:
            self.filter.refuse(url_id, Reason.NEEDS_JAVASCRIPT)
        elif not self.robots.knows(request.url):
            self.politeness.begin(url_id, alone=True)
            self.downloader.fetch(request._replace(for_robots=True))
        elif reason := self.robots.refusal(request.url):
            self.filter.refuse(url_id, reason)
        elif not pending and self._is_trap(url_id):
            self.filter.refuse(url_id, Reason.TRAP)
        else:
            self._pending[url_id] = pending or PendingRequest(url_id, *self.state.strategy.links.choose(url_id))
            self._in_flight.add(url_id)
            self.politeness.begin(url_id)
            self.frontier.remove(url_id)
            self.downloader.fetch(request)

    def _is_trap(self, url_id: int) -> bool:
        strategy, parent = self.state.strategy, self.table.parents[url_id]
        staleness = strategy.traps.staleness_of(url_id)
        if staleness < _TRAP_IF_CALENDAR_OR_COPIES or parent is None or url_id in self.filter.visited:
            return False
        if is_calendar(self.table.urls[url_id]) and is_calendar(self.table.urls[parent]):
            return True
        if self.table.reasons[parent] is Reason.DUPLICATE:
            return True
        is_open_ended = self.settings.max_pages is None and strategy.criteria.scoring.link_threshold != 0
        most = _TRAP_WITHOUT_BUDGET if is_open_ended else _TRAP_WITH_BUDGET
        return staleness >= most and strategy.traps.is_stale(parent)

    def _follow_redirect(self, url_id: int, pending: PendingRequest, response: Response, url: str) -> None:
        table, most = self.table, self.downloader.limits.redirects
        if pending.redirects >= most:
            failure = Failure(response.url, Reason.TOO_MANY_REDIRECTS, f"more than {most} redirects")
            self.give_up(url_id, pending, failure, response)
            return
        is_permanent = pending.is_permanent and response.moved_for_good
        onward = pending._replace(redirects=pending.redirects + 1, attempts=0, is_permanent=is_permanent, url=None)
        if table.urls.find(url_key(url)) == url_id:  # often with a cookie set, or a session in the URL
            target, onward = url_id, onward._replace(url=url)
        else:
            target = self.filter.offer_redirect(url, url_id, response.address_scope.reach)
            # A URL that sets a cookie and sends each visitor back is asked again, and so is the page it sends back to.
            sends_back = table.redirects.get(target, -1) == table.parents[target]
            if sends_back:
                table.set_parent(target, url_id, table.depths[target])
            if sends_back or url_id in table.chain(target):
                table.set_redirect(target, None)
                table.set_reason(target, Reason.WAITING)
            self.redirected(url_id, target, onward)
            target = table.destination(target)
            if table.reasons[target] is not Reason.WAITING or target in self._in_flight:
                self.state.strategy.traps.count_detour(pending.chosen)
                return
        self._pending[target] = onward
        self.frontier.add([target], FOLLOW_UP)

    def _obey(self, url_id: int, robots: Robots) -> None:
        if (robots.delay or 0) > LONGEST_WAIT:
            problem = f"its Crawl-delay of {robots.delay:g} s is more than the {LONGEST_WAIT:g} s that kgcrawl waits"
            self._suspend(url_id, Reason.ROBOTS, f"{Reason.ROBOTS}: {problem}", _LASTING_SUSPENSION)
            return
        if self.robots.obey(self.table.urls[url_id], robots):
            self.politeness.succeeded(url_id)
        waiting = self.frontier.url_ids(self._host(url_id))
        earlier = waiting[waiting < self._first_new_url].tolist()
        self._sift(url_id for url_id in earlier[_SIFTED_AT_ONCE:] if self.table.reasons[url_id] is Reason.ROBOTS)
        self._sift(earlier[:_SIFTED_AT_ONCE] + waiting[len(earlier) :].tolist())
        self.filter.offer_sitemaps(robots.sitemaps[:_SITEMAPS], url_id, robots.reach)

    def _sift(self, url_ids: Iterable[int]) -> None:
        """Apply a site's new rules to URLs in the frontier."""
        for url_id in url_ids:
            url = self.table.urls[url_id]
            if reason := self.robots.refusal(url):
                self.filter.refuse(url_id, reason)
            elif self.table.reasons[url_id] is Reason.ROBOTS and self.robots.knows(url):
                self.table.set_reason(url_id, Reason.WAITING)

    def _suspend(self, url_id: int, reason: Reason, problem: str, seconds: float) -> None:
        self.robots.suspend(self.table.urls[url_id], self._host(url_id), reason, problem, seconds)
        self._sift(self.frontier.url_ids(self._host(url_id)).tolist())

    def _failed(self, download: Download, failure: Failure) -> None:
        url_id, for_robots = download.request.url_id, download.request.for_robots
        self._advise_contact(failure)
        if failure.reason is Reason.PRIVATE_ADDRESS:  # nothing was sent, and another way to the URL may be allowed
            self._pending.pop(url_id, None)
            self.filter.refuse(url_id, failure.reason)
        elif cause := self.local_faults.cause_of(self._host(url_id), download, failure):
            if not for_robots:
                self.frontier.add([url_id], FOLLOW_UP)
            self._wait_out(url_id, cause)
        elif not for_robots:
            self._retry_or_give_up(url_id, failure, download.response)
        elif failure.retry:
            self._back_off(url_id, failure, answered=True)
        else:
            self._suspend(url_id, failure.reason, f"{failure.reason}: {failure.detail}", _LASTING_SUSPENSION)

    def _wait_out(self, url_id: int, cause: str) -> None:
        """The fault is on our side, so the host's URLs wait."""
        if cause == SILENCE:  # robots.txt tells a lost network from pages that hang, and costs no budget
            self.robots.expire(self.table.urls[url_id])
        if backoff := self.local_faults.backoff(self._host(url_id)):
            self.politeness.back_off(url_id, backoff)
        else:
            self._suspend(url_id, Reason.WAITING, cause, FIRST_SUSPENSION)

    def _retry_or_give_up(self, url_id: int, failure: Failure, response: Response | None) -> None:
        pending = self._pending.pop(url_id)
        if will_retry := pending.attempts + 1 < attempts_allowed(failure):
            self._pending[url_id] = pending._replace(attempts=pending.attempts + 1)
            self.frontier.add([url_id], FOLLOW_UP)
        else:
            self.give_up(url_id, pending, failure, response)
        is_host_fault = failure.reason in HOST_FAULTS
        if response and not is_host_fault:  # the host is there, whatever ails this page
            self.politeness.succeeded(url_id)
        if failure.retry and (will_retry or is_host_fault):
            self._back_off(url_id, failure, answered=response is not None)

    def _back_off(self, url_id: int, failure: Failure, answered: bool) -> None:
        rest = self.politeness.failed(url_id, failure.retry_after, answered)
        if rest > LONGEST_WAIT:
            if self.politeness.away(url_id):
                reason = Reason.BUSY
            else:
                reason = (
                    failure.reason if failure.reason in (Reason.ROBOTS_UNREACHABLE, Reason.BUSY) else Reason.HOST_DOWN
                )
            self._suspend(url_id, reason, f"{failure.reason}: {failure.detail}", rest)

    def _advise_contact(self, failure: Failure) -> None:
        if self._needs_contact_advice and failure.detail in {f"HTTP {status}" for status in CONTACT_STATUSES}:
            self._needs_contact_advice = False
            self._tell(f"{origin(failure.url)} answered {failure.detail}; {CONTACT_ADVICE}.")
