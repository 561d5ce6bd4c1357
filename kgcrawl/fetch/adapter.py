"""The requests adapter through which every request goes. It enforces the address rule and the deadline.

The adapter looks a name up itself, and asks urllib3 for a connection to the address. So the address that was checked
is the one dialled, and a connection that was kept alive is never lent to a request that may not go there.
"""

import ssl
import threading
import time
from functools import cached_property
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
from urllib3 import PoolManager

from kgcrawl.fetch.addresses import scope_of
from kgcrawl.fetch.agent import basic_login
from kgcrawl.fetch.connections import GuardedTlsSocket, current_exchange, guarded
from kgcrawl.fetch.exchange import Exchange, FetchError
from kgcrawl.fetch.failures import (
    causes,
    check_resources,
    is_connect_error,
    lacks_route,
    proxy_unreachable,
    system_message,
)
from kgcrawl.fetch.limits import connections_allowed
from kgcrawl.fetch.proxies import Proxies
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.resolver import Resolver
from kgcrawl.fetch.trust import TrustingAdapter, bundle_variable, tls_context
from kgcrawl.fetch.urls import host, origin

IDLE_CONNECTIONS = 128
_ADDRESSES_TRIED = 4
_SHORTEST_TIMEOUT = 0.001  # urllib3 takes none of zero


class GuardedRequest(requests.PreparedRequest):
    """A request with its exchange. Its URL is set as written, since `prepare` would change the escapes."""

    def __init__(self, exchange: Exchange, method: str, headers: dict[str, str], body: bytes | None = None) -> None:
        super().__init__()
        self.exchange = exchange
        self.address: str | None = None  # to connect to; None where a proxy looks the name up
        self.method, self.url, self.body = method, exchange.url, body
        self.headers = requests.structures.CaseInsensitiveDict(headers)
        self.prepare_content_length(body)


class GuardedAdapter(TrustingAdapter):
    """Sends a GuardedRequest, and returns once the head of the answer is read. No pool ever makes a request wait."""

    def __init__(self, connect_seconds: float, per_host: int) -> None:
        idle = min(IDLE_CONNECTIONS, connections_allowed())
        per_host = min(per_host, idle)
        super().__init__(pool_connections=idle // per_host, pool_maxsize=per_host)
        self._connect_seconds = connect_seconds
        self._resolver = Resolver(connect_seconds)
        self._proxies = Proxies()
        self._lock = threading.Lock()
        if bundle_variable():
            _ = self.context  # a wrong setting is named before the first request

    @cached_property
    def context(self) -> ssl.SSLContext:
        context = tls_context()
        context.sslsocket_class = GuardedTlsSocket
        return context

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        """The exchange decides the timeouts, and the environment the proxy and whom to trust."""
        assert isinstance(request, GuardedRequest)
        exchange = request.exchange
        current_exchange.set(exchange)
        name = host(exchange.url).strip("[]")
        proxy = self._proxies.for_origin(origin(exchange.url))
        if proxy is None:
            return self._send_directly(request, self._resolver.permitted(name, exchange))
        exchange.address_scope = self._resolver.scope_behind_proxy(name, exchange)
        if proxy.startswith("socks5:"):  # which, unlike socks5h, leaves the look-up to us
            request.address = self._resolver.permitted(name, exchange)[0]
        return self._send_by_proxy(request, proxy)

    def close(self) -> None:
        """Close the kept connections. New ones can still be made."""
        with self._lock:
            super().close()

    def _send_directly(self, request: GuardedRequest, addresses: list[str]) -> requests.Response:
        """Try the addresses in turn, each with a share of the time for connecting."""
        exchange, addresses = request.exchange, addresses[:_ADDRESSES_TRIED]
        until = time.monotonic() + self._connect_seconds
        errors: dict[str, Exception] = {}
        for address in addresses:
            request.address, exchange.address_scope = address, scope_of(address)
            share = (until - time.monotonic()) / (len(addresses) - len(errors))
            try:
                response = self._send_on_live_connection(request, share, None)
            except requests.ConnectionError as error:
                check_resources(error)
                if not is_connect_error(error):
                    raise
                errors[address] = error
            else:
                if errors:
                    self._resolver.prefer(host(exchange.url), address)
                return response
        raise self._unreachable(exchange, errors)

    def _unreachable(self, exchange: Exchange, errors: dict[str, Exception]) -> FetchError:
        parts = urlsplit(exchange.url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        has_ipv4 = any(":" not in address for address in errors)  # many a working network has no IPv6
        no_route = has_ipv4 and all(lacks_route(address, port, error) for address, error in errors.items())
        refused = any(isinstance(cause, ConnectionError) for error in errors.values() for cause in causes(error))
        if no_route or (not refused and self._resolver.is_down(exchange)):
            return FetchError(Reason.CONNECTION_FAILED, "the network is down", local=True)
        address, error = next(iter(errors.items()))
        return FetchError(Reason.CONNECTION_FAILED, f"{system_message(error)} ({address}, port {port})", retry=True)

    def _send_by_proxy(self, request: GuardedRequest, proxy: str) -> requests.Response:
        try:
            return self._send_on_live_connection(request, self._connect_seconds, {"all": proxy})
        except requests.ConnectionError as error:
            if not (proxy.startswith("socks") and is_connect_error(error)):
                raise
            import socks

            check_resources(error)
            if any(isinstance(cause, socks.ProxyConnectionError) for cause in causes(error)):
                raise proxy_unreachable(error) from error
            raise FetchError(Reason.CONNECTION_FAILED, "the proxy could not connect", retry=True) from error

    def _send_on_live_connection(
        self, request: GuardedRequest, connect_seconds: float, proxies: dict[str, str] | None
    ) -> requests.Response:
        """A server may close a kept connection just as we use it again. That deserves a new one, not a failure."""
        exchange = request.exchange
        while True:
            exchange.check()
            exchange.reused, exchange.received = False, 0
            timeout = max(min(connect_seconds, exchange.seconds_left), _SHORTEST_TIMEOUT)
            try:
                response = super().send(request, stream=True, timeout=timeout, proxies=proxies)
            except requests.ConnectionError:
                if not exchange.reused or exchange.received:
                    raise
                continue
            if not exchange.reused or response.status_code != HTTPStatus.REQUEST_TIMEOUT:
                return response
            response.close()

    # What follows are the places where requests lets an adapter choose the connection.

    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> tuple[Any, Any]:
        assert isinstance(request, GuardedRequest)
        destination, options = super().build_connection_pool_key_attributes(request, verify, cert)
        if request.address:
            options["server_hostname"], destination["host"] = destination["host"], request.address
        return destination, options

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, **options)
        _guard(self.poolmanager)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        with self._lock:  # no thread may see a manager before it is guarded
            return _guard(super().proxy_manager_for(proxy, **options))

    def proxy_headers(self, proxy: str) -> dict[str, str]:
        """requests would fail on a password that is not Latin-1."""
        parts = urlsplit(proxy)
        if not parts.username:
            return {}
        return {"Proxy-Authorization": basic_login(unquote(parts.username), unquote(parts.password or ""))}


def _guard(manager: PoolManager) -> PoolManager:
    manager.pool_classes_by_scheme = {scheme: guarded(pool) for scheme, pool in manager.pool_classes_by_scheme.items()}
    return manager
