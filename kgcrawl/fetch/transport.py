"""Get a request to its server: on an idle connection or a new one, directly or through a proxy.

requests and urllib3's pools would rewrite the URL, and know neither the address rule nor a deadline for the whole.
"""

import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.connection import Connection
from kgcrawl.fetch.dialer import Dialer
from kgcrawl.fetch.exchange import Exchange, FetchError
from kgcrawl.fetch.idle import IdleConnections
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.proxies import Proxies, Proxy
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.reply import Reply
from kgcrawl.fetch.tls import Tls
from kgcrawl.fetch.urls import host, origin


class _Route(NamedTuple):
    origin: str
    proxy: Proxy | None

    @property
    def is_secure(self) -> bool:
        return self.origin.startswith("https:")

    @property
    def forwarder(self) -> Proxy | None:
        """The proxy, if it is given the request itself and not a tunnel."""
        return self.proxy if self.proxy and not self.proxy.is_socks and not self.is_secure else None

    @property
    def destination(self) -> str:
        """What its connections are good for."""
        return f"proxy {self.forwarder.url}" if self.forwarder else self.origin


class Transport:
    def __init__(self, limits: Limits) -> None:
        # The watchdog ends every wait. A timeout as well would double the system calls, but Windows needs it.
        self._timeout = limits.response_seconds if sys.platform == "win32" else None
        self._tls = Tls()
        self._proxies = Proxies()
        self._dialer = Dialer(limits.connect_seconds)
        self._idle = IdleConnections()

    @contextmanager
    def request(self, exchange: Exchange, headers: Mapping[str, str]) -> Iterator[Reply]:
        """Yields once the head of the answer is read. The connection is kept if the body is then read to its end."""
        route = _Route(where := origin(exchange.url), self._proxies.for_origin(where))
        if route.proxy:
            self._dialer.clear_for_proxy(host(where).strip("[]"), exchange)
        connection, reply = self._ask_idle(route, exchange, headers) or self._ask_new(route, exchange, headers)
        reusable = False
        try:
            yield reply
            reusable = reply.leaves_connection_ready
        finally:
            exchange.watch(None)
            reply.close()
            if reusable and not exchange.aborted:
                self._idle.keep(route.destination, connection)
            else:
                connection.close()

    def close(self) -> None:
        self._idle.close()

    def _ask_idle(
        self, route: _Route, exchange: Exchange, headers: Mapping[str, str]
    ) -> tuple[Connection, Reply] | None:
        """A server may close an idle connection just as we use it again. That deserves a new one, not a failure."""
        exchange.check()
        connection = self._idle.take(route.destination, exchange.max_scope)
        if connection is None:
            return None
        if route.proxy is None:
            exchange.address_scope = connection.address_scope
        try:
            reply = _ask(connection, route, exchange, headers)
        except (OSError, FetchError):
            if exchange.answered or exchange.is_over:
                raise
            return None
        if reply.status != 408:
            return connection, reply
        exchange.watch(None)
        reply.close()
        connection.close()
        exchange.answered = False
        return None

    def _ask_new(self, route: _Route, exchange: Exchange, headers: Mapping[str, str]) -> tuple[Connection, Reply]:
        sock = self._dial(route, exchange)
        try:
            sock.settimeout(self._timeout)
            stream = self._secured(sock, route, exchange) if route.is_secure or route.proxy else sock
        except BaseException:
            sock.close()
            raise
        connection = Connection(stream, AddressScope.PUBLIC if route.proxy else exchange.address_scope)
        return connection, _ask(connection, route, exchange, headers)

    def _dial(self, route: _Route, exchange: Exchange) -> socket.socket:
        if route.proxy is None:
            return self._dialer.connect(*_host_and_port(route.origin), exchange)
        if route.proxy.is_socks:
            return route.proxy.connect_by_socks(*_host_and_port(route.origin), exchange, self._dialer)
        return self._dialer.connect_to_proxy(*_host_and_port(route.proxy.url), exchange)

    def _secured(self, sock: socket.socket, route: _Route, exchange: Exchange) -> socket.socket:
        proxy = route.proxy
        with ExitStack() as unfinished, sock.dup() as twin:
            exchange.watch(twin)  # TLS takes the socket over; its twin can still cut a handshake short
            try:
                if proxy and proxy.is_secure:
                    sock = unfinished.enter_context(self._tls.secure(sock, _host_and_port(proxy.url)[0]))
                if route.is_secure:
                    if proxy and not proxy.is_socks:
                        _open_tunnel(Connection(sock, AddressScope.PUBLIC), route.origin, proxy, exchange)
                    sock = self._tls.secure(sock, host(route.origin), within_tls=bool(proxy and proxy.is_secure))
            finally:
                exchange.watch(None)
            unfinished.pop_all()
        return sock


def _ask(connection: Connection, route: _Route, exchange: Exchange, headers: Mapping[str, str]) -> Reply:
    """The URL goes out as written. A connection that fails is closed."""
    exchange.watch(connection.raw_socket)
    try:
        if proxy := route.forwarder:
            return connection.ask(f"GET {exchange.url}", {**headers, **proxy.headers}, exchange)
        return connection.ask(f"GET {exchange.url[len(route.origin) :] or '/'}", headers, exchange)
    except BaseException:
        exchange.watch(None)
        connection.close()
        raise


def _open_tunnel(connection: Connection, where: str, proxy: Proxy, exchange: Exchange) -> None:
    target = f"{host(where)}:{_host_and_port(where)[1]}"
    with closing(connection.ask(f"CONNECT {target}", {"Host": target, **proxy.headers}, exchange)) as reply:
        exchange.answered = False
        if not 200 <= reply.status < 300:
            raise FetchError(Reason.CONNECTION_FAILED, f"the proxy: HTTP {reply.status}", retry=True)


def _host_and_port(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    usual = 443 if parts.scheme == "https" else 80
    return parts.hostname or "", usual if parts.port is None else parts.port
