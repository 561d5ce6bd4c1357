"""One request in flight: what it may reach, and when it must end."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.reasons import Reason

POLL_SECONDS = 0.2  # how soon a wait notices the deadline, or that the fetcher was closed
_SLEEP_SECONDS = 10.0  # time lost beyond this was not lost to a busy machine

Result = TypeVar("Result")


class FetchError(Exception):
    """The end of a request. The fetcher turns it into the Failure with the same fields."""

    def __init__(self, reason: Reason, detail: str, retry: bool = False, local: bool = False) -> None:
        super().__init__(detail)
        self.reason, self.detail, self.retry, self.local = reason, detail, retry or local, local


@dataclass(eq=False, slots=True)
class Exchange:
    """The terms of one request, and what is known of it so far."""

    url: str
    max_scope: AddressScope
    seconds: float  # for the whole response
    max_bytes: int  # as sent, with headers and framing
    closed: threading.Event  # set when the fetcher is closed
    started: float = field(default_factory=time.monotonic)
    started_at: float = field(default_factory=time.time)
    address_scope: AddressScope = AddressScope.PUBLIC  # of the address that answers, once that is known
    reused: bool = False  # it went out on a connection that was kept alive
    received: int = 0  # bytes of the response

    @property
    def seconds_left(self) -> float:
        return self.started + self.seconds - time.monotonic()

    @property
    def is_over(self) -> bool:
        return self.closed.is_set() or self.seconds_left <= 0

    @property
    def slept(self) -> bool:
        """Whether the machine slept, or the process was stopped: time passed that the request never saw."""
        seen = min(time.monotonic() - self.started, self.seconds)
        return time.time() - self.started_at - seen > _SLEEP_SECONDS

    def check(self) -> None:
        if self.is_over:
            raise FetchError(Reason.TOO_SLOW, "the deadline has passed")

    def keep_trying(self, step: Callable[[], Result]) -> Result:
        """Repeat a step that gives up after POLL_SECONDS, until it succeeds or the request is over."""
        while True:
            self.check()
            try:
                return step()
            except TimeoutError as error:
                if error.errno:  # the system has given up on the connection; our own short waits have no number
                    raise
