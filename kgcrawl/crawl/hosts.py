"""Politeness: when each host may be asked again."""

import time
from collections import Counter
from itertools import islice

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.urls import server
from kgcrawl.relevance.url_groups import HOST, UrlGroups
from kgcrawl.settings import Settings

FAILURES_TO_DOWN = 6  # in a row, with a rest that doubles between them
LONGEST_WAIT = 600.0  # a host that asks for more, or is down, is set aside while the crawl goes on
_LONGEST_REST = 24 * 3600.0
_WORTH_SAVING = 0.2  # seconds; no run starts sooner after another
_BUSY = 1.0  # a guess at a wait that ends when an answer comes


class Hosts:
    """Its methods take the number of a URL. Every spelling of a host shares one turn."""

    def __init__(self, url_groups: UrlGroups, settings: Settings, limits: Limits, rests: dict[str, float]) -> None:
        """`rests` is what `take_rests` gave in earlier runs."""
        self._url_groups, self._delay, self._per_host = url_groups, settings.delay, settings.per_host
        self._first_rest, self._earlier = limits.first_rest_seconds, rests
        self._numbers: dict[str, int] = {}
        self._names: list[str] = []
        self._by_spelling: Array = np.zeros(0, np.intp)
        self._spellings = 0
        self._free_at: Array = np.zeros(0)
        self._open: Array = np.zeros(0, np.int32)
        self._away_until: dict[int, float] = {}  # for rests that are too long to wait for
        self._delays: dict[int, float] = {}
        self._failures: Counter[int] = Counter()
        self._suspects: dict[int, set[int]] = {}  # by host: the URLs that failed again, and may themselves be at fault
        self._unsaved: dict[str, float] = {}

    def waits(self, urls: Array) -> Array:
        """For each URL, the seconds until its host may be asked."""
        self._catch_up()
        hosts = self._by_spelling[self._url_groups.groups[urls, HOST]]
        rests = np.maximum(self._free_at[hosts] - time.monotonic(), 0)
        waits: Array = np.where(self._open[hosts] >= self._per_host, np.maximum(rests, _BUSY), rests)
        if self._suspects:  # another URL goes first, to tell a bad page from a host that is down
            suspect = np.isin(urls, [url for failed in self._suspects.values() for url in failed])
            waits[suspect & (waits == 0) & np.isin(hosts, hosts[~suspect])] = _BUSY
        return waits

    @property
    def need_no_delay(self) -> bool:
        """Otherwise a request must leave when it is chosen, or it could fall too close to the next."""
        return not self._delay and not self._delays

    def away(self, url: int) -> float:
        """The seconds left of a rest that the host asked for, and that is too long to wait for."""
        host = self._of(url)
        return max(0.0, self._away_until[host] - time.monotonic()) if host in self._away_until else 0.0

    def begin(self, url: int, alone: bool = False) -> None:
        """`alone` takes every slot, as for robots.txt, which all other requests must wait for."""
        host = self._of(url)
        self._open[host] += self._per_host if alone else 1
        self._rest(host, time.monotonic() + self._delays.get(host, self._delay))

    def end(self, url: int, answered_at: float, alone: bool = False) -> None:
        host = self._of(url)
        self._open[host] -= self._per_host if alone else 1
        self._rest(host, answered_at + self._delays.get(host, self._delay))

    def set_delay(self, url: int, seconds: float) -> None:
        host = self._of(url)
        self._delays[host] = max(seconds, self._delays.get(host, self._delay))

    def succeeded(self, url: int) -> None:
        if self._failures:
            self._failures.pop(host := self._of(url), None)
            self._suspects.pop(host, None)

    def failed(self, url: int, retry_after: float | None) -> float:
        """Rest the host, longer each time, and return the seconds of that rest."""
        now, host, asked = time.monotonic(), self._of(url), min(retry_after or 0.0, _LONGEST_REST)
        if self._failures[host]:
            self._suspects.setdefault(host, set()).add(url)
        # Requests that were in flight together fail together, and count once.
        if not self._failures[host] or self._free_at[host] <= now + self._delays.get(host, self._delay):
            self._failures[host] += 1
        beyond = self._failures[host] - FAILURES_TO_DOWN
        self._ask_rest(host, asked)
        if beyond >= 0:
            self._suspects.pop(host, None)
            return max(asked, 2 * LONGEST_WAIT * 2.0 ** min(beyond, 5))
        self._rest(host, now + (rest := self._first_rest * 2.0 ** (self._failures[host] - 1)))
        return max(asked, rest)

    def take_rests(self) -> dict[str, float]:
        """The hosts that have begun a rest since the last call, with its end in seconds since the epoch."""
        rests, self._unsaved = self._unsaved, {}
        return rests

    def _ask_rest(self, host: int, seconds: float) -> None:
        until = time.monotonic() + seconds
        if seconds > max(LONGEST_WAIT, self._delay):
            self._away_until[host] = until
            self._note(host, until)
        else:
            self._rest(host, until)

    def _rest(self, host: int, until: float) -> None:
        if until > self._free_at[host]:
            self._free_at[host] = until
            self._note(host, max(until, self._away_until.get(host, 0.0)))

    def _note(self, host: int, until: float) -> None:
        if (left := until - time.monotonic()) > _WORTH_SAVING:
            self._unsaved[self._names[host]] = time.time() + left

    def _of(self, url: int) -> int:
        self._catch_up()
        return int(self._by_spelling[self._url_groups.groups[url, HOST]])

    def _catch_up(self) -> None:
        spellings = self._url_groups.hosts
        if len(spellings) > self._spellings:
            self._by_spelling = with_room(self._by_spelling, len(spellings))
            self._free_at, self._open = with_room(self._free_at, len(spellings)), with_room(self._open, len(spellings))
            for spelling, place in islice(reversed(spellings.items()), len(spellings) - self._spellings):
                self._by_spelling[place] = self._number(server(f"http://{spelling}/"))
            self._spellings = len(spellings)

    def _number(self, name: str) -> int:
        if name not in self._numbers:
            host = self._numbers[name] = len(self._names)
            self._names.append(name)
            if name in self._earlier:
                self._ask_rest(host, min(self._earlier[name] - time.time(), _LONGEST_REST))
        return self._numbers[name]
