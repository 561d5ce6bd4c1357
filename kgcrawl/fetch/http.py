"""The fetcher that speaks HTTP, through requests."""

import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Self

import requests
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar, get_cookie_header
from requests.utils import DEFAULT_ACCEPT_ENCODING

from kgcrawl.fetch.adapter import GuardedAdapter, GuardedRequest
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.agent import basic_login, user_agent_for
from kgcrawl.fetch.body import BodyLimit, read_body
from kgcrawl.fetch.connections import HEAD_BYTES
from kgcrawl.fetch.exchange import Exchange, FetchError
from kgcrawl.fetch.failures import explained
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.urls import host, origin, without_route

COOKIE_HOSTS = 2048
COOKIES_PER_HOST = 50
COOKIE_BYTES = 6000  # for one host; servers refuse a header of over 8 KB

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_SENDABLE_URL = re.compile(r'https?://[^/?#@\\\x00-\x20\x7f-\U0010ffff]+(?:/[!"$-~]*)?')
_LINE_BREAK = re.compile("[\0\r\n]")
_SECRET_HEADERS = frozenset({"set-cookie", "set-cookie2"})
_ERROR_BODY = BodyLimit(64 * 1024, any_type=True, cut=True)
_FRAMING_FACTOR = 2  # a body sent in tiny chunks is longer on the wire


class HttpFetcher:
    """A Fetcher for URLs as `resolve` gives them.

    `credentials` maps an origin to the user and password that are sent to it, and to no other. `per_host` is how many
    connections to one host are kept alive.
    """

    def __init__(
        self,
        user_agent: str | None = None,
        limits: Limits | None = None,
        credentials: Mapping[str, tuple[str, str]] | None = None,
        per_host: int = 1,
    ) -> None:
        self.user_agent = user_agent_for(user_agent)
        self.limits = limits or Limits()
        self._usual_headers = {
            "User-Agent": self.user_agent.encode().decode("latin-1"),
            "Accept": _ACCEPT,
            "Accept-Encoding": DEFAULT_ACCEPT_ENCODING,
        }
        self._authorizations = {where: basic_login(*login) for where, login in (credentials or {}).items()}
        self._cookies = _Cookies()
        self._adapter = GuardedAdapter(self.limits.connect_seconds, per_host)
        self._closed = threading.Event()

    def fetch(self, url: str, max_scope: AddressScope, headers: Mapping[str, str] | None = None) -> Response | Failure:
        """Get a page, document, feed or sitemap. A body of another type is not downloaded."""
        return self.request(url, max_scope, BodyLimit(self.limits.response_bytes, self.limits.sitemap_bytes), headers)

    def request(
        self,
        url: str,
        max_scope: AddressScope,
        limit: BodyLimit,
        headers: Mapping[str, str] | None = None,
        method: str = "GET",
        data: bytes | None = None,
        anonymous: bool = False,
    ) -> Response | Failure:
        """Like `fetch`, for any method and any body. An `anonymous` request carries no login and no cookies."""
        size = max(limit.size, limit.sitemap_size)
        try:
            with self.stream(url, max_scope, size, headers, method, data, anonymous) as (reply, exchange):
                body = read_body(reply, limit) if 200 <= reply.status_code < 300 else _error_body(reply)
        except FetchError as error:
            return Failure(url, error.reason, error.detail, error.retry, local=error.local)
        kept = tuple(header for header in reply.raw.headers.iteritems() if header[0].lower() not in _SECRET_HEADERS)
        return Response(url, reply.status_code, kept, body, time.time(), exchange.address_scope)

    @contextmanager
    def stream(
        self,
        url: str,
        max_scope: AddressScope,
        size: int,
        headers: Mapping[str, str] | None = None,
        method: str = "GET",
        data: bytes | None = None,
        anonymous: bool = False,
    ) -> Iterator[tuple[requests.Response, Exchange]]:
        """An answer whose body, of up to `size` bytes, is yet to be read. Whatever goes wrong is a FetchError."""
        sent_url = without_route(url)
        if not _SENDABLE_URL.fullmatch(sent_url):
            raise FetchError(Reason.UNSUPPORTED_SCHEME, "not a valid http or https URL")
        max_bytes = _FRAMING_FACTOR * (size + HEAD_BYTES)
        exchange = Exchange(sent_url, max_scope, self.limits.response_seconds, max_bytes, self._closed)
        try:
            request = GuardedRequest(exchange, method, self._headers(sent_url, headers or {}), data)
            if not anonymous:
                self._identify(request)
            with self._adapter.send(request) as reply:
                self._cookies.take_from(reply, request)
                yield reply, exchange
        except Exception as error:
            raise self._fetch_error(exchange, error) from error

    def close(self) -> None:
        """End the requests in flight. They, and any later ones, give a Failure that may be retried."""
        self._closed.set()
        self._adapter.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _headers(self, url: str, extra: Mapping[str, str]) -> dict[str, str]:
        headers = {"Host": origin(url).partition("://")[2], **self._usual_headers}
        return headers | {name: _LINE_BREAK.sub(" ", value) for name, value in extra.items()}

    def _identify(self, request: GuardedRequest) -> None:
        if authorization := self._authorizations.get(origin(request.exchange.url)):
            request.headers["Authorization"] = authorization
        self._cookies.add_to(request)

    def _fetch_error(self, exchange: Exchange, error: Exception) -> FetchError:
        if self._closed.is_set():
            return FetchError(Reason.CONNECTION_FAILED, "the crawl was stopping", retry=True)
        if exchange.slept:
            return FetchError(Reason.CONNECTION_FAILED, "this machine was asleep", local=True)
        if exchange.is_over:
            # Silence may pass; a server that drips will drip again.
            detail = f"no whole response within the limit of {exchange.seconds:g} seconds"
            return FetchError(Reason.TOO_SLOW, detail, retry=not exchange.received)
        fault = explained(error)
        if fault.local:
            self._adapter.close()  # the kept connections are dead, or hold the file descriptors that are lacking
        return fault


def _error_body(reply: requests.Response) -> bytes:
    try:
        return read_body(reply, _ERROR_BODY)
    except Exception:
        return b""  # the status is the answer, however its body ends


class _Cookies:
    """Cookies, kept in memory for each host apart. Some sites redirect for ever until theirs comes back.

    A session's one jar would grow with every host, and be searched whole for every request.
    """

    def __init__(self) -> None:
        self._jar_of = lru_cache(COOKIE_HOSTS)(lambda name: RequestsCookieJar())
        self._lock = threading.Lock()

    def add_to(self, request: GuardedRequest) -> None:
        jar = self._jar_of(host(request.exchange.url))
        with self._lock:
            if jar and (cookies := get_cookie_header(jar, request)):
                request.headers["Cookie"] = cookies

    def take_from(self, reply: requests.Response, request: GuardedRequest) -> None:
        if "set-cookie" not in reply.headers:
            return
        jar = self._jar_of(host(request.exchange.url))
        with self._lock:
            extract_cookies_to_jar(jar, request, reply.raw)
            if _is_overfull(jar):  # start again with the newest
                jar.clear()
                jar.update(reply.cookies)
            while _is_overfull(jar):
                first = next(iter(jar))
                jar.clear(first.domain, first.path, first.name)


def _is_overfull(jar: RequestsCookieJar) -> bool:
    sizes = [len(cookie.name) + len(cookie.value or "") + len(cookie.path) for cookie in jar]
    return len(sizes) > COOKIES_PER_HOST or sum(sizes) > COOKIE_BYTES
