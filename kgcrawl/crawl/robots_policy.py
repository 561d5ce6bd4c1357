"""The robots policy: what each site allows, and which sites are suspended because they cannot be crawled now."""

import heapq
import time
from collections.abc import Iterator
from typing import NamedTuple

from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.robots import Robots
from kgcrawl.fetch.urls import origin

_ROBOTS_SECONDS = 24 * 3600  # for how long a robots.txt holds


class _Rules(NamedTuple):
    """An origin's robots.txt, or the reason why nothing there can be had."""

    holding: Robots | Reason
    until: float


class RobotsPolicy:
    """The rules of each origin that this run has met. Methods take any URL of the origin."""

    def __init__(self) -> None:
        self.problems: dict[str, str] = {}  # by suspended origin: why, in words
        self._rules: dict[str, _Rules] = {}
        self._suspensions: list[tuple[float, int, Reason]] = []  # a heap: the end, the host, and its URLs' reason

    def knows(self, url: str) -> bool:
        """Whether `refusal` can be relied on. If not, robots.txt must be fetched first."""
        return self._holding(url) is not None

    def refusal(self, url: str) -> Reason | None:
        holding = self._holding(url)
        if isinstance(holding, Robots):
            return None if holding.allows(url) else Reason.ROBOTS
        return holding

    def obey(self, url: str, robots: Robots) -> bool:
        """Returns whether this is the first robots.txt that the origin has given since it was last out of reach."""
        before = self._rules.get(origin(url))
        self._rules[origin(url)] = _Rules(robots, time.monotonic() + _ROBOTS_SECONDS)
        self.problems.pop(origin(url), None)
        return before is None or isinstance(before.holding, Reason)

    def expire(self, url: str) -> None:
        """Have robots.txt fetched again before the next page."""
        rules = self._rules.get(origin(url))
        if rules and isinstance(rules.holding, Robots):
            self._rules[origin(url)] = rules._replace(until=0.0)

    def suspend(self, url: str, host: int, reason: Reason, problem: str, seconds: float) -> None:
        until = time.monotonic() + seconds
        self.problems[origin(url)] = problem
        self._rules[origin(url)] = _Rules(reason, until)
        heapq.heappush(self._suspensions, (until, host, reason))

    def ended_suspensions(self) -> Iterator[tuple[int, Reason]]:
        """Each host that may be tried again, once, with the reason that its URLs were given."""
        while self._suspensions and self._suspensions[0][0] <= time.monotonic():
            yield heapq.heappop(self._suspensions)[1:]

    def _holding(self, url: str) -> Robots | Reason | None:
        rules = self._rules.get(origin(url))
        return rules.holding if rules and time.monotonic() < rules.until else None
