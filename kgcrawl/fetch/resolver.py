"""From a host's name to the addresses that the address rule lets a request reach."""

import socket
import threading
import time
from collections import deque
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, zip_longest

from kgcrawl.fetch.addresses import AddressScope, is_ip_address, is_loopback, scope_by_name, scope_of
from kgcrawl.fetch.exchange import POLL_SECONDS, Exchange, FetchError
from kgcrawl.fetch.failures import check_resources
from kgcrawl.fetch.reasons import Reason

_CACHED_NAMES = 4096
_CACHE_SECONDS = 60.0
_WITNESSES = 3  # names that were found lately; if none is found any more, the fault is not one host's
_WITNESS_SECONDS = 1.0  # for which requests that fail together share one look at them
_NO_SUCH_NAME = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))


@dataclass(slots=True)
class _CachedName:
    lookup: Future[list[str]] = field(default_factory=Future)
    started: float = float("-inf")

    @property
    def has_failed(self) -> bool:
        return self.lookup.done() and self.lookup.exception() is not None


class Resolver:
    """A cache of name look-ups, each of which ends within `seconds`."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._cached = lru_cache(_CACHED_NAMES)(lambda host: _CachedName())
        self._witnesses: deque[str] = deque(maxlen=_WITNESSES)

    def permitted(self, host: str, exchange: Exchange) -> list[str]:
        """Those addresses of the host that the exchange may reach; at least one."""
        try:
            addresses = self._addresses(host, exchange, retry_failed=True)
        except (OSError, UnicodeError) as error:
            raise self._not_found(host, error, exchange) from error
        _enforce(host, min(map(scope_of, addresses)), exchange)
        return [address for address in addresses if scope_of(address) <= exchange.max_scope]

    def scope_behind_proxy(self, host: str, exchange: Exchange) -> AddressScope:
        """A proxy may pick any address of the host, so every one that we can see must be permitted.

        Behind some proxies no outside name can be looked up. Such a name is judged by its form.
        """
        try:
            scopes = [scope_of(address) for address in self._addresses(host, exchange, retry_failed=False)]
        except (OSError, UnicodeError) as error:
            check_resources(error)
            scopes = [scope_by_name(host)]
        _enforce(host, max(scopes), exchange)
        return min(scopes)

    def prefer(self, host: str, address: str) -> None:
        """Put first the address that answered, so that the next requests do not wait for a dead one again."""
        lookup: Future[list[str]] = Future()
        cached = self._cached(host)
        if cached.lookup.done() and not cached.has_failed:
            lookup.set_result(sorted(cached.lookup.result(), key=lambda other: other != address))
            cached.lookup = lookup

    def is_down(self, exchange: Exchange) -> bool:
        """Whether names that were found earlier can no longer be looked up, as when the network is lost."""
        lookups = [self._lookup(name, _WITNESS_SECONDS) for name in tuple(self._witnesses)]
        self._wait(lookups, exchange)
        return bool(lookups) and not any(lookup.done() and not lookup.exception() for lookup in lookups)

    def _addresses(self, host: str, exchange: Exchange, retry_failed: bool) -> list[str]:
        if is_ip_address(host):
            return [host]
        max_age = 0.0 if retry_failed and self._cached(host).has_failed else _CACHE_SECONDS
        lookup = self._lookup(host, max_age)
        self._wait([lookup], exchange)
        addresses = lookup.result(timeout=0)
        if host not in tuple(self._witnesses) and not is_loopback(host):
            self._witnesses.append(host)
        return addresses

    def _lookup(self, host: str, max_age: float) -> Future[list[str]]:
        """A look-up cannot be interrupted, so it runs in a thread that nobody has to wait for."""
        cached = self._cached(host)
        if time.monotonic() - cached.started >= max_age:
            lookup: Future[list[str]] = Future()
            threading.Thread(target=_look_up, args=(host, lookup), name="kgcrawl-lookup", daemon=True).start()
            cached.lookup, cached.started = lookup, time.monotonic()
        return cached.lookup

    def _wait(self, lookups: list[Future[list[str]]], exchange: Exchange) -> None:
        until = time.monotonic() + self._seconds
        while not all(lookup.done() for lookup in lookups) and time.monotonic() < until:
            exchange.check()
            wait(lookups, POLL_SECONDS)

    def _not_found(self, host: str, error: OSError | UnicodeError, exchange: Exchange) -> FetchError:
        """Systems give the same errors for a broken domain as for a lost network. Other names tell the two apart."""
        check_resources(error)
        passing = isinstance(error, OSError) and error.errno not in _NO_SUCH_NAME
        if self.is_down(exchange) or (passing and not self._witnesses):
            return FetchError(Reason.UNKNOWN_HOST, "the name server does not answer", local=True)
        return FetchError(Reason.UNKNOWN_HOST, f"no address was found for {host}", retry=passing)


def _enforce(host: str, scope: AddressScope, exchange: Exchange) -> None:
    if scope > exchange.max_scope:
        raise FetchError(Reason.PRIVATE_ADDRESS, f"{host} is a {scope.label} address; give it as a seed to crawl it")


def _look_up(host: str, lookup: Future[list[str]]) -> None:
    try:
        found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError) as error:
        lookup.set_exception(error.with_traceback(None))
        return
    # The two families take turns, IPv4 first: a broken route to one of them then costs only one attempt.
    turns = zip_longest([ip for ip in found if ":" not in ip], [ip for ip in found if ":" in ip])
    lookup.set_result([ip for ip in dict.fromkeys(chain.from_iterable(turns)) if ip])
