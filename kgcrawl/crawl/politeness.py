"""Politeness: when each host may be asked again."""

import time
from collections import Counter

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.crawl.url_table import UrlTable
from kgcrawl.fetch.limits import Limits
from kgcrawl.settings import Settings

LONGEST_WAIT = 600.0  # seconds; a host that asks for more, or is down, is suspended while the crawl goes on
FIRST_SUSPENSION = 2 * LONGEST_WAIT
_MOST_DOUBLINGS = 5  # of a suspension
_FAILURES_TO_SUSPEND = 6  # in a row, with a backoff that doubles between them
_LONGEST_RETRY_AFTER = 24 * 3600.0
_WORTH_SAVING = 0.2  # seconds; no run starts sooner after another
_WORTH_WAITING = 5.0  # seconds beyond the usual delay, for a host with better links
_UNTIL_ANSWERED = 1.0  # a guess at a wait that ends when a response comes


class Politeness:
    """Each host's delay, open requests and backoff. Methods take the number of any URL on the host."""

    def __init__(self, table: UrlTable, settings: Settings, limits: Limits, rests: dict[str, float]) -> None:
        """`rests` is what `take_rests` gave in earlier runs."""
        self.delay = settings.delay
        self._table, self._per_host, self._concurrency = table, settings.per_host, settings.concurrency
        self._first_backoff, self._earlier_rests = limits.first_backoff_seconds, rests
        self._known_hosts = 0
        self._free_at: Array = np.zeros(0)  # this and the next two are by host
        self._free_slots: Array = np.zeros(0, np.int32)
        self._is_slow: Array = np.zeros(0, bool)
        self._crawl_delays: dict[int, float] = {}
        self._away_until: dict[int, float] = {}  # where Retry-After is too long to wait for
        self._slots_taken: dict[int, int] = {}  # by the URL of each open request
        self._failures: Counter[int] = Counter()
        self._suspects: dict[int, set[int]] = {}  # by host: URLs that failed, and may themselves be at fault
        self._unsaved: dict[str, float] = {}

    def host_waits(self, hosts: Array) -> Array:
        """For each host, the seconds until it may be asked."""
        self._add_new_hosts()
        rests = np.maximum(self._free_at[hosts] - time.monotonic(), 0)
        waits: Array = np.where(self._free_slots[hosts] > 0, rests, np.maximum(rests, _UNTIL_ANSWERED))
        return waits

    def waits(self, url_ids: Array) -> Array:
        """The same for URLs. One that failed lets another go first, which tells a bad page from a host that is down."""
        hosts = self._table.hosts[url_ids]
        waits = self.host_waits(hosts)
        if self._suspects:
            is_suspect = np.isin(url_ids, [url_id for failed in self._suspects.values() for url_id in failed])
            waits[is_suspect & (waits == 0) & np.isin(hosts, hosts[~is_suspect])] = _UNTIL_ANSWERED
        return waits

    def is_worth_waiting_for(self, url_ids: Array, waits: Array) -> Array:
        """For each URL, whether its host will soon be free, and is neither failing nor slow."""
        is_worth: Array = (waits <= self.delay + _WORTH_WAITING) & ~self._is_slow[self._table.hosts[url_ids]]
        return is_worth

    def away(self, url_id: int) -> float:
        """The seconds left of a Retry-After that is too long to wait for."""
        until = self._away_until.get(self._host(url_id))
        return max(0.0, until - time.monotonic()) if until else 0.0

    def begin(self, url_id: int, alone: bool = False) -> None:
        """A request leaves. `alone` takes every slot, as for robots.txt, which all other requests must wait for."""
        host = self._host(url_id)
        self._take_slots(url_id, self._per_host if alone else 1)
        self._rest(host, time.monotonic() + self._delay_of(host))

    def stalled(self, url_id: int) -> None:
        """The request no longer counts against --concurrency. That is for the other hosts' sake, not for this one's."""
        self._is_slow[self._host(url_id)] = True
        self._take_slots(url_id, max(0, self._per_host - self._concurrency))

    def end(self, url_id: int, answered_at: float) -> None:
        host = self._host(url_id)
        self._free_slots[host] += self._slots_taken.pop(url_id)
        self._rest(host, answered_at + self._delay_of(host))

    def set_crawl_delay(self, url_id: int, seconds: float) -> None:
        host = self._host(url_id)
        self._crawl_delays[host] = max(seconds, self._delay_of(host))

    def succeeded(self, url_id: int) -> None:
        host = self._host(url_id)
        self._is_slow[host] = self._delay_of(host) > self.delay + _WORTH_WAITING
        self._failures.pop(host, None)
        self._suspects.pop(host, None)

    def failed(self, url_id: int, retry_after: float | None, answered: bool) -> float:
        """Back off from the host, longer each time, and return the seconds. Above LONGEST_WAIT, suspend it."""
        now, host, asked = time.monotonic(), self._host(url_id), min(retry_after or 0.0, _LONGEST_RETRY_AFTER)
        if self._failures[host] or not answered:
            self._suspects.setdefault(host, set()).add(url_id)
        # Requests that were in flight together fail together, and count once.
        if not self._failures[host] or self._free_at[host] <= now + self._delay_of(host):
            self._failures[host] += 1
        self._obey_retry_after(host, asked)
        suspensions = self._failures[host] - _FAILURES_TO_SUSPEND
        if suspensions >= 0:
            self._suspects.pop(host, None)
            return max(asked, FIRST_SUSPENSION * 2.0 ** min(suspensions, _MOST_DOUBLINGS))
        backoff = self._first_backoff * 2.0 ** (self._failures[host] - 1)
        self.back_off(url_id, backoff)
        return max(asked, backoff)

    def back_off(self, url_id: int, seconds: float) -> None:
        host = self._host(url_id)
        self._is_slow[host] = True
        self._rest(host, time.monotonic() + seconds)

    def take_rests(self) -> dict[str, float]:
        """The hosts that have begun a rest since the last call, with its end in seconds since the epoch."""
        rests, self._unsaved = self._unsaved, {}
        return rests

    def _delay_of(self, host: int) -> float:
        return self._crawl_delays.get(host, self.delay)

    def _take_slots(self, url_id: int, slots: int) -> None:
        self._slots_taken[url_id] = self._slots_taken.get(url_id, 0) + slots
        self._free_slots[self._host(url_id)] -= slots

    def _obey_retry_after(self, host: int, seconds: float) -> None:
        until = time.monotonic() + seconds
        if seconds > max(LONGEST_WAIT, self.delay):
            self._away_until[host] = until
            self._note_for_saving(host, until)
        else:
            self._rest(host, until)

    def _rest(self, host: int, until: float) -> None:
        if until > self._free_at[host]:
            self._free_at[host] = until
            self._note_for_saving(host, max(until, self._away_until.get(host, 0.0)))

    def _note_for_saving(self, host: int, until: float) -> None:
        if (left := until - time.monotonic()) > _WORTH_SAVING:
            self._unsaved[self._table.host_names[host]] = time.time() + left

    def _host(self, url_id: int) -> int:
        self._add_new_hosts()
        return int(self._table.hosts[url_id])

    def _add_new_hosts(self) -> None:
        names = self._table.host_names
        if len(names) == self._known_hosts:
            return
        self._free_at, self._is_slow = with_room(self._free_at, len(names)), with_room(self._is_slow, len(names))
        self._free_slots = with_room(self._free_slots, len(names), fill=self._per_host)
        for host in range(self._known_hosts, len(names)):
            if until := self._earlier_rests.get(names[host]):
                self._obey_retry_after(host, min(until - time.time(), _LONGEST_RETRY_AFTER))
        self._known_hosts = len(names)
