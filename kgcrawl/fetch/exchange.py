"""One request in flight, and the watchdog that ends it at its deadline.

A socket's timeout starts afresh with every byte, so it cannot stop a server that drips. Shutting the socket down from
another thread can, wherever the request is waiting.
"""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.reasons import Reason

POLL_SECONDS = 0.1  # how soon a wait that no socket can interrupt notices an abort


class FetchError(Exception):
    """Ends a request. The fetcher turns it into a Failure."""

    def __init__(self, reason: Reason, detail: str, retry: bool = False) -> None:
        super().__init__(detail)
        self.reason, self.detail, self.retry = reason, detail, retry


@dataclass(eq=False, slots=True)
class Exchange:
    url: str
    max_scope: AddressScope
    deadline: float  # by time.monotonic()
    address_scope: AddressScope = AddressScope.PUBLIC  # of the address that answers, once that is known
    answered: bool = False  # the first byte of the response has come
    aborted: bool = False
    _socket: socket.socket | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_over(self) -> bool:
        return self.aborted or time.monotonic() >= self.deadline

    def watch(self, sock: socket.socket | None) -> None:
        """Name the socket that an abort must shut down."""
        with self._lock:
            self._socket = sock
        if self.aborted:
            self.abort()

    def abort(self) -> None:
        with self._lock, suppress(OSError):
            self.aborted = True
            if self._socket is not None:
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # beneath TLS, whose state is the reader's

    def check(self) -> None:
        if self.aborted:
            raise TimeoutError


class Watchdog:
    """One thread for all requests. They all have the same time, so the oldest is always the next one due."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._running: dict[Exchange, None] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._patrol, name="kgcrawl-watchdog", daemon=True)

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def begin(self, url: str, max_scope: AddressScope) -> Exchange:
        with self._lock:
            exchange = Exchange(url, max_scope, time.monotonic() + self._seconds, aborted=self.closed)
            self._running[exchange] = None
            if self._thread.ident is None:
                self._thread.start()
        return exchange

    def end(self, exchange: Exchange) -> None:
        with self._lock:
            self._running.pop(exchange, None)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            for exchange in self._running:
                exchange.abort()

    def _patrol(self) -> None:
        while not self._closed.wait(self._abort_overdue()):
            pass

    def _abort_overdue(self) -> float:
        """Returns the seconds until the next deadline."""
        with self._lock:
            for exchange in self._running:
                left = exchange.deadline - time.monotonic()
                if left > 0:
                    return left
                exchange.abort()
        return self._seconds
