"""From a host's name to a connected socket. This is where the address rule is enforced."""

import errno
import os
import selectors
import socket
import threading
import time
from concurrent.futures import Future, wait
from ipaddress import ip_address
from itertools import chain, zip_longest

from kgcrawl.fetch.addresses import AddressScope, privacy_by_name, privacy_of
from kgcrawl.fetch.exchange import POLL_SECONDS, Exchange, FetchError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.recent import Recent

_REMEMBERED_NAMES = 4096
_REMEMBERED_SECONDS = 60.0
_ADDRESSES_TRIED = 4
_STILL_CONNECTING = (0, errno.EINPROGRESS, errno.EWOULDBLOCK)


class Dialer:
    def __init__(self, connect_seconds: float) -> None:
        self.connect_seconds = connect_seconds
        self._names: Recent[tuple[float, Future[list[str]]]] = Recent(_REMEMBERED_NAMES)

    def connect(self, host: str, port: int, exchange: Exchange) -> socket.socket:
        """Connect to an address of the host that the exchange may reach. The address checked is the one dialled."""
        sock, address = self._connect_to_any(self.permitted(host, exchange), port, exchange)
        exchange.address_scope = privacy_of(address)
        return sock

    def connect_to_proxy(self, host: str, port: int, exchange: Exchange) -> socket.socket:
        """The user chose the proxy, so its own address is exempt from the rule."""
        try:
            return self._connect_to_any(self._addresses(host, exchange), port, exchange)[0]
        except FetchError as error:
            raise FetchError(Reason.CONNECTION_FAILED, f"the proxy: {error.detail}", retry=True) from error

    def permitted(self, host: str, exchange: Exchange) -> list[str]:
        """Those addresses of the host that are within the max_scope; at least one."""
        addresses = self._addresses(host, exchange)
        _enforce(host, min(map(privacy_of, addresses)), exchange)
        return [address for address in addresses if privacy_of(address) <= exchange.max_scope]

    def clear_for_proxy(self, host: str, exchange: Exchange) -> None:
        """A proxy may pick any address of the host, so every one that we can see must be within the max_scope.

        Behind some proxies no outside name can be looked up. Such a name is judged by its form.
        """
        try:
            found = [privacy_of(address) for address in self._addresses(host, exchange)]
        except FetchError:
            found = [privacy_by_name(host)]
        _enforce(host, max(found), exchange)
        exchange.address_scope = min(found)

    def _addresses(self, host: str, exchange: Exchange) -> list[str]:
        if _is_address(host):
            return [host]
        lookup = self._lookup(host)
        until = time.monotonic() + self.connect_seconds
        while not wait([lookup], POLL_SECONDS).done:
            exchange.check()
            if time.monotonic() > until:
                raise FetchError(Reason.UNKNOWN_HOST, f"looking up {host} timed out", retry=True)
        try:
            return lookup.result()
        except (OSError, UnicodeError) as error:
            passing = isinstance(error, OSError) and error.errno not in _no_such_name()
            raise FetchError(Reason.UNKNOWN_HOST, f"no address was found for {host}", passing) from error

    def _lookup(self, host: str) -> Future[list[str]]:
        """A look-up cannot be interrupted, so it runs in a thread that nobody has to wait for."""
        known = self._names.get(host)
        if known and time.monotonic() < known[0] and not _failed_for_now(known[1]):
            return known[1]
        lookup: Future[list[str]] = Future()
        threading.Thread(target=_look_up, args=(host, lookup), name="kgcrawl-lookup", daemon=True).start()
        return self._names.put(host, (time.monotonic() + _REMEMBERED_SECONDS, lookup))[1]

    def _connect_to_any(self, addresses: list[str], port: int, exchange: Exchange) -> tuple[socket.socket, str]:
        until = time.monotonic() + self.connect_seconds
        addresses = addresses[:_ADDRESSES_TRIED]
        cause = ""
        for tried, address in enumerate(addresses):
            exchange.check()
            try:
                share = (until - time.monotonic()) / (len(addresses) - tried)
                return _connect(address, port, share, exchange), address
            except OSError as error:
                cause = f"{error.strerror} ({address}, port {port})"
        raise FetchError(Reason.CONNECTION_FAILED, cause, retry=True)


def _enforce(host: str, address_scope: AddressScope, exchange: Exchange) -> None:
    if address_scope > exchange.max_scope:
        raise FetchError(
            Reason.PRIVATE_ADDRESS, f"{host} is a {address_scope.label} address; give it as a seed to crawl it"
        )


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _no_such_name() -> tuple[int, ...]:
    return socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME)


def _failed_for_now(lookup: Future[list[str]]) -> bool:
    error = lookup.exception() if lookup.done() else None
    return isinstance(error, OSError) and error.errno not in _no_such_name()


def _look_up(host: str, lookup: Future[list[str]]) -> None:
    try:
        found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError) as error:
        lookup.set_exception(error.with_traceback(None))
        return
    # The two families take turns, IPv4 first: a broken route to one of them then costs only one attempt.
    turns = zip_longest([ip for ip in found if ":" not in ip], [ip for ip in found if ":" in ip])
    lookup.set_result([ip for ip in dict.fromkeys(chain.from_iterable(turns)) if ip])


def _connect(address: str, port: int, seconds: float, exchange: Exchange) -> socket.socket:
    sock = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    try:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setblocking(False)
        code = sock.connect_ex((address, port))
        if code in _STILL_CONNECTING:
            code = _outcome(sock, seconds, exchange)
        if code:
            raise OSError(code, os.strerror(code))
    except BaseException:
        sock.close()
        raise
    return sock


def _outcome(sock: socket.socket, seconds: float, exchange: Exchange) -> int:
    """Wait for a connection in short steps, since shutting a socket down does not end that wait on every system."""
    until = time.monotonic() + seconds
    with selectors.DefaultSelector() as selector:
        selector.register(sock, selectors.EVENT_WRITE)
        while not selector.select(POLL_SECONDS):
            if exchange.aborted or time.monotonic() > until:
                return errno.ETIMEDOUT
    return sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
