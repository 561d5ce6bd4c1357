"""What each site allows: its robots.txt, and whether it answers at all."""

import heapq
import time

from kgcrawl.crawl.admission import Admission
from kgcrawl.crawl.answers import RobotsAnswer
from kgcrawl.crawl.frontier import Frontier
from kgcrawl.crawl.hosts import LONGEST_WAIT, Hosts
from kgcrawl.crawl.url_table import UrlTable
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure
from kgcrawl.fetch.robots import Robots
from kgcrawl.fetch.urls import origin

_SITEMAPS = 20  # read from one robots.txt


class Gatekeeper:
    def __init__(self, urls: UrlTable, frontier: Frontier, admission: Admission, hosts: Hosts) -> None:
        self._urls, self._frontier, self._admission, self._hosts = urls, frontier, admission, hosts
        self._returns: list[tuple[float, int, Reason]] = []  # when each host that was set aside is tried again
        self.problems: dict[str, str] = {}  # by origin: why it could not be crawled

    def robots_answered(self, answer: RobotsAnswer) -> None:
        url, result = answer.request.url, answer.result
        if isinstance(result, Robots) and (result.delay or 0) > LONGEST_WAIT:
            detail = f"its Crawl-delay of {result.delay:g} s is more than the {LONGEST_WAIT:g} s that kgcrawl waits"
            result = Failure(answer.request.address, Reason.ROBOTS, detail)
        if isinstance(result, Robots) and result.delay:
            self._hosts.set_delay(url, result.delay)
        self._hosts.end(url, answer.answered_at, alone=True)
        if isinstance(result, Robots):
            self._apply(url, result)
        elif result.reason is Reason.PRIVATE_ADDRESS:  # which depends on the way to each URL
            self._admission.refuse(url, result.reason)
        elif not result.retry:
            self._set_aside(url, result.reason, f"{result.reason}: {result.detail}", 6 * LONGEST_WAIT)
        else:
            self.failed(url, result)

    def failed(self, url: int, failure: Failure) -> None:
        """Rest the URL's host, or set it aside if it is not worth waiting for."""
        rest = self._hosts.failed(url, failure.retry_after)
        if rest > LONGEST_WAIT and not self.keeps_away(url):
            own = failure.reason in (Reason.ROBOTS_UNREACHABLE, Reason.BUSY)
            self._set_aside(
                url, failure.reason if own else Reason.HOST_DOWN, f"{failure.reason}: {failure.detail}", rest
            )

    def keeps_away(self, url: int) -> bool:
        """Set the URL's site aside if its host has asked for a long rest, in this run or an earlier one."""
        if rest := self._hosts.away(url):
            self._set_aside(
                url, Reason.BUSY, f"{Reason.BUSY}: it asked for a rest of {rest / 60:.0f} more minutes", rest
            )
        return rest > 0

    def bring_back(self) -> None:
        while self._returns and self._returns[0][0] <= time.monotonic():
            _, host, reason = heapq.heappop(self._returns)
            away = (url for url in self._urls.on_host(host) if self._urls.reasons[url] is reason)
            self._admission.admit([url for url in away if url not in self._admission.visited])

    def _apply(self, url: int, robots: Robots) -> None:
        address = self._urls.addresses[url]
        self._hosts.succeeded(url)
        self._admission.set_rules(address, robots, None)
        self.problems.pop(origin(address), None)
        if robots.rules is not None:
            self._sift(url)
        self._admission.offer_sitemaps(robots.sitemaps[:_SITEMAPS], url, robots.reach)

    def _set_aside(self, url: int, reason: Reason, problem: str, seconds: float) -> None:
        address = self._urls.addresses[url]
        self.problems[origin(address)] = problem
        self._admission.set_rules(address, None, reason, seconds)
        heapq.heappush(self._returns, (time.monotonic() + seconds, self._urls.host(url), reason))
        self._sift(url)

    def _sift(self, url: int) -> None:
        for other in self._frontier.urls(self._urls.host(url)).tolist():
            if reason := self._admission.refusal_by_site(self._urls.addresses[other]):
                self._admission.refuse(other, reason)
