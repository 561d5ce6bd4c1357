"""Hooks in the connections beneath requests, which hold each of them to the exchange that is using it.

A socket's timeout starts afresh with every byte, so it cannot stop a server that drips. Here every wait is cut into
short steps, with a look at the deadline between them.
"""

import http.client
import io
import re
import ssl
import time
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

from kgcrawl.fetch.exchange import POLL_SECONDS, Exchange, FetchError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import origin

HEAD_BYTES = 256 * 1024
_IDLE_SECONDS = 30.0  # routers forget a quiet connection without telling either end
_MOST_HEADERS = 98  # http.client refuses a response with more
_MOST_OF_ONE_NAME = 30  # a flood of one header, such as Set-Cookie, must not push out the others
_HEADER_LINE = re.compile(rb"([!-9;-~]+)[ \t]*:")
_READ_BUFFER_BYTES = 64 * 1024

# The adapter sets this for the thread in which it sends: urllib3 passes nothing of ours down to a connection.
current_exchange: ContextVar[Exchange] = ContextVar("current_exchange")


@cache
def guarded(pool: type[HTTPConnectionPool]) -> type[HTTPConnectionPool]:
    """The same kind of pool, whether plain, TLS or SOCKS, with the hooks in its connections."""
    if issubclass(pool.ConnectionCls, _GuardedConnection):
        return pool
    connection = type(pool.ConnectionCls.__name__, (_GuardedConnection, pool.ConnectionCls), {})
    return type(pool.__name__, (pool,), {"ConnectionCls": connection})


class GuardedTlsSocket(ssl.SSLSocket):
    """A TLS socket whose handshake ends with the exchange."""

    def do_handshake(self, block: bool = False) -> None:
        timeout = self.gettimeout()
        self.settimeout(POLL_SECONDS)
        current_exchange.get().keep_trying(super().do_handshake)
        self.settimeout(timeout)


class _GuardedReader(io.RawIOBase):
    """The bytes of one response, for as long as its exchange allows. Closing it closes `keeper`."""

    def __init__(self, sock: Any, keeper: io.BufferedReader, exchange: Exchange) -> None:
        self._sock, self._keeper, self._exchange = sock, keeper, exchange
        sock.settimeout(POLL_SECONDS)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        exchange = self._exchange
        size: int = exchange.keep_trying(partial(self._sock.recv_into, buffer, len(buffer)))
        exchange.received += size
        if exchange.received > exchange.max_bytes:
            raise FetchError(Reason.TOO_LARGE, f"over {exchange.max_bytes:,} bytes were sent")
        return size

    def close(self) -> None:
        self._keeper.close()
        super().close()


class _ForgivingHead:
    """The lines of a response's head, less those that a browser would skip and http.client would stumble over."""

    def __init__(self, stream: io.BufferedReader, exchange: Exchange) -> None:
        self._stream, self._exchange = stream, exchange
        self._names: list[bytes] | None = None  # of the headers so far; None before the status line
        self.close = stream.close

    def readline(self, limit: int) -> bytes:
        while True:
            line = self._next_line(limit)
            if self._names is None:
                self._names = []
                return line
            if line in (b"\r\n", b"\n"):
                self._names = None
                return line
            if header := _HEADER_LINE.match(line):
                name = header[1].lower()
                if len(self._names) < _MOST_HEADERS and self._names.count(name) < _MOST_OF_ONE_NAME:
                    self._names.append(name)
                    return header[1] + b":" + line[header.end() :]
            elif line.startswith((b" ", b"\t")) and 0 < len(self._names) < _MOST_HEADERS:  # the last one goes on
                self._names.append(b"")
                return line

    def _next_line(self, limit: int) -> bytes:
        line = self._stream.readline(limit)
        if len(line) == limit or self._exchange.received > HEAD_BYTES + _READ_BUFFER_BYTES:
            raise FetchError(Reason.TOO_LARGE, "the headers are over the limit")
        if self._names is not None and not line.endswith(b"\n"):  # http.client would take the head for whole
            raise FetchError(Reason.CONNECTION_FAILED, "the response broke off in its headers", retry=True)
        return line


class _GuardedResponse(http.client.HTTPResponse):
    def __init__(self, sock: Any, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        # The file that http.client made keeps the socket open after the connection has let go of it.
        self.fp = io.BufferedReader(_GuardedReader(sock, self.fp, current_exchange.get()), _READ_BUFFER_BYTES)

    def begin(self) -> None:
        stream = self.fp
        self.fp = _ForgivingHead(stream, current_exchange.get())  # type: ignore[assignment]
        try:
            super().begin()
            while http.HTTPStatus.PROCESSING <= self.status < http.HTTPStatus.OK:  # such as 103 Early Hints
                self.headers = None  # type: ignore[assignment]
                super().begin()
        finally:
            self.fp = stream


class _GuardedConnection(HTTPConnection):
    response_class = _GuardedResponse
    _last_used = 0.0

    def connect(self) -> None:
        super().connect()
        current_exchange.get().received = 0  # a proxy's answer to CONNECT is not the server's

    @property
    def is_connected(self) -> bool:
        """The pool asks this before it lends a kept connection."""
        is_live = time.monotonic() - self._last_used < _IDLE_SECONDS and super().is_connected
        current_exchange.get().reused = is_live
        return is_live

    def putrequest(self, method: str, url: str, skip_host: bool = False, skip_accept_encoding: bool = False) -> None:
        """Send the URL as written. urllib3 has changed its escapes, and some servers tell the difference."""
        self._last_used = time.monotonic()
        written = current_exchange.get().url
        target = (written.removeprefix(origin(written)) or "/") if url.startswith("/") else written
        super().putrequest(method, target, skip_host, skip_accept_encoding)
