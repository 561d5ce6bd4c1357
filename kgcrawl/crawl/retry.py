"""The retry policy: whose fault a failure is, and how long to wait before the next attempt."""

import time
from collections import Counter

from kgcrawl.crawl.downloader import Download
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure

HOST_FAULTS = (Reason.BUSY, Reason.CONNECTION_FAILED, Reason.UNKNOWN_HOST)
_ATTEMPTS_FOR_A_HOST_FAULT = 5
_ATTEMPTS_FOR_A_PAGE_FAULT = 2  # a server error, or no response in time

SILENCE = "no host answered"
_TIMEOUTS_TO_SILENCE = 3  # in a row, on hosts that have given pages, with no response from any host in between

# Waiting for a fault on our side to pass, in units of the first backoff, which is a second.
_LONGEST_BACKOFF = 15
_PATIENCE = 300  # when hosts that have given pages are cut off
_PATIENCE_AT_FIRST = 30  # or else it may be only this host's name server or route that is broken


def attempts_allowed(failure: Failure) -> int:
    if not failure.retry:
        return 1
    return _ATTEMPTS_FOR_A_HOST_FAULT if failure.reason in HOST_FAULTS else _ATTEMPTS_FOR_A_PAGE_FAULT


class LocalFaults:
    """Recognises failures that are this machine's fault: sleep, a lost network or name server, a lack of resources.

    They count against neither the page, nor its host, nor the budget. The fetcher names most of them; the others show
    only in how many requests fail.
    """

    def __init__(self, limits: Limits) -> None:
        self.causes: Counter[str] = Counter()  # how many requests failed for each
        self._limits = limits
        self._proven: set[int] = set()  # hosts that have answered for a page in this run
        self._cut_off_since: dict[int, float] = {}  # by host
        self._timeouts_in_a_row = 0

    def answered(self, host: int, for_a_page: bool) -> None:
        self._timeouts_in_a_row = 0
        self._cut_off_since.pop(host, None)
        if for_a_page:
            self._proven.add(host)

    def cause_of(self, host: int, download: Download, failure: Failure) -> str | None:
        """What went wrong on our side, in words; None if it is the site that failed."""
        cause = self._diagnose(host, download, failure)
        if cause:
            self.causes[cause] += 1
        return cause

    def backoff(self, host: int) -> float | None:
        """The seconds until the host is tried again, or None if the fault has lasted too long to wait for."""
        now, unit = time.monotonic(), self._limits.first_backoff_seconds
        lasted = now - self._cut_off_since.setdefault(host, now)
        patience = _PATIENCE_AT_FIRST if self._proven.isdisjoint(self._cut_off_since.keys()) else _PATIENCE
        if lasted > patience * unit:
            del self._cut_off_since[host]
            return None
        return min(unit + lasted, _LONGEST_BACKOFF * unit)

    def _diagnose(self, host: int, download: Download, failure: Failure) -> str | None:
        if failure.local:
            return failure.detail
        if host not in self._proven:
            return None
        if failure.reason is Reason.UNKNOWN_HOST:  # which is how some systems say that they are offline
            return "the name server no longer knew a host that had answered"
        waited = min(self._limits.connect_seconds, self._limits.response_seconds)
        is_unanswered = download.response is None and failure.retry
        if is_unanswered and download.answered_at - download.sent_at >= waited:
            self._timeouts_in_a_row += 1
            return SILENCE if self._timeouts_in_a_row >= _TIMEOUTS_TO_SILENCE else None
        return None
