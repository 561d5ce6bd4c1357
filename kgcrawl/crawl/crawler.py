"""Send the best waiting URLs out, and decide what each answer means."""

import math
from collections.abc import Iterable
from functools import partial

from kgcrawl.crawl.admission import Admission
from kgcrawl.crawl.answers import Answer, PageAnswer, Request, RobotsAnswer
from kgcrawl.crawl.backlog import Backlog
from kgcrawl.crawl.courier import Courier
from kgcrawl.crawl.frontier import FOLLOW_UP, Frontier
from kgcrawl.crawl.gatekeeper import Gatekeeper
from kgcrawl.crawl.hosts import Hosts
from kgcrawl.crawl.outcome import Outcome, Progress
from kgcrawl.crawl.recorder import Errand, Recorder
from kgcrawl.crawl.state import CrawlState
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.urls import url_key
from kgcrawl.parse.document import Document
from kgcrawl.relevance.traps import is_calendar
from kgcrawl.settings import Settings
from kgcrawl.store import history
from kgcrawl.store.inbox import Inbox
from kgcrawl.store.totals import failed_urls
from kgcrawl.store.writer import Writer

_ATTEMPTS = 5  # at a URL whose host is busy or unreachable
_ATTEMPTS_AFTER_AN_ANSWER = 2  # at one that gave a server error, or nothing in time
# The stale pages on end that make a trap. Numbered pages from a template may be real, however many: they only go last.
_CALENDAR_OR_COPIES, _WITHOUT_BUDGET, _WITH_BUDGET = 20, 1000, 25_000


class Crawler:
    def __init__(self, state: CrawlState, writer: Writer, courier: Courier, run: int) -> None:
        settings = courier.settings
        self.state, self.writer, self.courier, self.settings, self.run = state, writer, courier, settings, run
        self._limits, self.urls, strategy = courier.limits, state.url_table, state.strategy
        self.frontier = Frontier(strategy.url_groups, partial(strategy.rank, open_ended=settings.max_pages is None))
        self.admission = Admission(self.urls, self.frontier, history.visited_urls(state.record), settings, self._limits)
        self.recorder = Recorder(state, writer, self.admission, run)
        self._hosts = Hosts(strategy.url_groups, settings, self._limits, history.rests(state.record))
        self.gatekeeper = Gatekeeper(self.urls, self.frontier, self.admission, self._hosts)
        self.backlog = Backlog(courier, self.admission.visited)
        self._errands: dict[int, Errand] = {}  # by the URL that is in flight, or waits to carry one on
        self._in_flight: set[int] = set()
        self._open_ended = settings.max_pages is None and strategy.criteria.scoring.link_threshold != 0

    def begin(self, seeds: Iterable[str], before: Settings | None) -> None:
        """`before` has the settings of the last run."""
        self.admission.add_seeds(seeds)
        if before and before.max_depth is None and self.settings.max_depth is not None:
            # While there is no limit, a shorter way to a fetched page is not worth following up.
            self.admission.shortened += sorted(self.admission.visited, reverse=True)
        self.recorder.pass_on_shortcuts()
        if [run.outcome for run in self.state.record.runs()[-2:-1]] == [Outcome.NO_PAGE]:
            self._start_over()
        self.admission.review()
        self.backlog.open(Inbox(self.state.record.folder), self._resume)
        self.save()

    def save(self) -> None:
        self.state.save(self.writer)
        self.writer.save_rests(self._hosts.take_rests())

    def progress(self, pause: float) -> Progress:
        requested, most = len(self.admission.visited), self.settings.max_pages
        return Progress(requested, most, self.recorder.relevant, self.frontier.size, pause)

    def why_idle(self) -> Outcome:
        if not self.frontier.size and not self.recorder.pages:
            return Outcome.NO_PAGE
        if self.has_spent_budget:
            return Outcome.BUDGET
        if not self.frontier.size:
            return Outcome.SET_ASIDE if self.gatekeeper.problems else Outcome.DRY
        strategy = self.state.strategy
        by_itself = self.settings.max_pages is None and strategy.criteria.scoring.link_threshold is None
        return Outcome.EXHAUSTED if by_itself and strategy.exhaustion.spells >= 1 else Outcome.PRUNED

    def close(self, outcome: Outcome) -> None:
        """Give the URLs that are left their reasons."""
        self.admission.close()
        if outcome in (Outcome.EXHAUSTED, Outcome.PRUNED) or (
            self.state.strategy.link_threshold and outcome is not Outcome.INTERRUPTED
        ):
            for url in self.frontier.pruned().tolist():
                self.urls.set_reason(url, Reason.BELOW_LINK_THRESHOLD)
        self.save()

    @property
    def budget(self) -> int | None:
        """The pages that may still be asked for."""
        most = self.settings.max_pages
        return None if most is None else most - len(self.admission.visited) - len(self._in_flight)

    @property
    def has_spent_budget(self) -> bool:
        return self.budget is not None and self.budget <= 0

    def dispatch(self) -> float:
        """Fill the free connections, and return the seconds after which there may be more to send."""
        self.gatekeeper.bring_back()
        wait = math.inf
        while self.backlog.has_room(self._hosts.need_no_delay) and not self.has_spent_budget:
            url, wait = self.frontier.choose(self._hosts.waits, self.budget, self.settings.delay, self.backlog.lag)
            if url is None:
                break
            self._send(url)
        self.courier.flush()
        return wait

    def receive(self, answer: Answer) -> None:
        if isinstance(answer, RobotsAnswer):
            self.gatekeeper.robots_answered(answer)
            return
        url, response, result = answer.request.url, answer.response, answer.result
        self._hosts.end(url, answer.answered_at)
        self._in_flight.discard(url)
        errand = self._errands.pop(url)
        self.backlog.release(answer.request)
        if isinstance(result, Failure):
            self._failed(answer, errand, result)
        elif response:
            self._hosts.succeeded(url)
            if target := response.redirect or (result and result.redirect):
                self._redirect(answer, errand, response, target)
            else:
                self.answered(url, errand, response, result)

    def request_for(self, url: int) -> Request:
        return Request(url, self.urls.addresses[url], AddressScope(self.urls.max_scopes[url]))

    def answered(self, url: int, errand: Errand, response: Response, found: Document | None) -> None:
        if found is None:
            self.give_up(url, errand, Failure(response.url, Reason.HTTP_ERROR, f"HTTP {response.status}"), response)
        else:
            self.frontier.touch(self.recorder.page(url, errand, response, found))

    def give_up(self, url: int, errand: Errand, failure: Failure, response: Response | None) -> None:
        self.recorder.failure(url, errand, failure, response.status if response else None)
        self.frontier.touch()

    def moved(self, url: int, target: int, errand: Errand) -> None:
        self.urls.set_reason(url, Reason.REDIRECTED)
        self.urls.set_redirect(url, target)

    def _resume(self, address: str) -> bool:
        """What the last run fetched and did not record goes first, since it has used the budget."""
        url = self.urls.ids.get(url_key(address))
        if url is None or not self.frontier.has(url):
            return False
        self.frontier.add([url], FOLLOW_UP)
        return True

    def _start_over(self) -> None:
        """A crawl that has no page yet asks again for what failed: the cause may have been put right."""
        self.admission.visited -= failed_urls(self.state.record)
        self.state.outdated = True

    def _send(self, url: int) -> None:
        request, errand = self.request_for(url), self._errands.get(url)
        if errand and errand.address:
            request = request._replace(address=errand.address)
        if self.gatekeeper.keeps_away(url):
            self.admission.refuse(url, Reason.BUSY)
        elif self.admission.rules(request.address) is None:
            self._hosts.begin(url, alone=True)
            self.courier.fetch(request._replace(for_robots=True))
        elif reason := self.admission.refusal_by_site(request.address):
            self.admission.refuse(url, reason)
        elif not errand and self._is_trap(url):
            self.admission.refuse(url, Reason.TRAP)
        else:
            self._errands[url] = errand or Errand(url, *self.state.strategy.links.choose(url))
            self._in_flight.add(url)
            self._hosts.begin(url)
            self.frontier.remove(url)
            self.courier.fetch(self.backlog.prepared(request))

    def _is_trap(self, url: int) -> bool:
        traps, parent = self.state.strategy.traps, self.urls.parents[url]
        staleness = traps.staleness_of(url)
        if staleness < _CALENDAR_OR_COPIES or parent is None or url in self.admission.visited:
            return False
        if is_calendar(self.urls.addresses[url]) and is_calendar(self.urls.addresses[parent]):
            return True
        most = _WITHOUT_BUDGET if self._open_ended else _WITH_BUDGET
        return self.urls.reasons[parent] is Reason.DUPLICATE or (staleness >= most and traps.is_stale(parent))

    def _failed(self, answer: PageAnswer, errand: Errand, failure: Failure) -> None:
        url = answer.request.url
        if failure.reason is Reason.PRIVATE_ADDRESS:  # nothing was sent
            self.admission.refuse(url, failure.reason)
            return
        unanswered = failure.reason in (Reason.BUSY, Reason.CONNECTION_FAILED, Reason.UNKNOWN_HOST)
        again = failure.retry and errand.attempts + 1 < (_ATTEMPTS if unanswered else _ATTEMPTS_AFTER_AN_ANSWER)
        if again:
            self._errands[url] = errand._replace(attempts=errand.attempts + 1)
            self.frontier.add([url], FOLLOW_UP)
        else:
            self.give_up(url, errand, failure, answer.response)
        if answer.response and not unanswered:  # the host is there, whatever ails this page
            self._hosts.succeeded(url)
        if failure.retry and (again or unanswered):
            self.gatekeeper.failed(url, failure)

    def _redirect(self, answer: PageAnswer, errand: Errand, response: Response, address: str) -> None:
        url = answer.request.url
        if errand.redirects >= self._limits.redirects:
            failure = Failure(response.url, Reason.TOO_MANY_REDIRECTS, f"more than {self._limits.redirects} redirects")
            self.give_up(url, errand, failure, response)
            return
        for_good = errand.for_good and response.moved_for_good
        onward = errand._replace(redirects=errand.redirects + 1, attempts=0, for_good=for_good, address=None)
        if self.urls.ids.get(url_key(address)) == url:  # often with a cookie set, or a session in the address
            target, onward = url, onward._replace(address=address)
        else:
            target = self.admission.offer_redirect(address, url, response.address_scope.reach)
            # A URL that sets a cookie and sends each visitor back is asked again, and so is the page it sends back to.
            sends_back = self.urls.redirects.get(target, -1) == self.urls.parents[target]
            if sends_back:
                self.urls.set_way(target, self.urls.depths[target], url)
            if sends_back or url in self.urls.chain(target):
                self.urls.set_redirect(target, None)
                self.urls.set_reason(target, Reason.WAITING)
            self.moved(url, target, onward)
            target = self.urls.destination(target)
            if self.urls.reasons[target] is not Reason.WAITING or target in self._in_flight:
                return
        self._errands[target] = onward
        self.frontier.add([target], FOLLOW_UP)
