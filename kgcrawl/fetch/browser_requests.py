"""The requests that a page makes while it is rendered. They go through the HTTP fetcher, under the crawl's rules."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.body import BodyLimit
from kgcrawl.fetch.http import HttpFetcher
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response, status_failure
from kgcrawl.fetch.robots import Robots, fetch_robots
from kgcrawl.fetch.scope import Scope
from kgcrawl.fetch.urls import origin

CACHE_BYTES = 64 * 2**20
CACHE_SECONDS = 600.0
_ENTRY_BYTES = 2048  # what an entry costs beside its body
_ROBOTS_ORIGINS = 1024
_ROBOTS_SECONDS = 24 * 3600.0
_ROBOTS_RETRY_SECONDS = 1.0  # for which the requests of one page share a failure to read it
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")  # many a page asks for its text by POST; none needs PUT or DELETE
# The fetcher sets these itself. The browser's would give its own name, or ask for what the fetcher cannot read.
_OUR_HEADERS = ("host", "user-agent", "accept-encoding", "connection", "content-length", "cookie", "sec-", "proxy-")

KnownRobots = Callable[[str], Robots | None]


@dataclass(frozen=True, slots=True)
class Subrequest:
    """A request that a page makes, for a script, a style sheet or data."""

    url: str
    max_scope: AddressScope
    same_origin: bool  # only then may it carry the user's login and the site's cookies
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    data: bytes | None = None

    @property
    def cache_key(self) -> object:
        """Pages of one site ask for the same things, and differ only in the Referer."""
        headers = tuple(header for header in self.headers if header[0].lower() != "referer")
        return self.url, self.max_scope, self.same_origin, headers


@dataclass(slots=True)
class _OriginRobots:
    lock: threading.Lock
    robots: Robots | Failure | None = None
    expires: float = 0.0


class SubrequestFetcher:
    """Answers subrequests, from any number of threads. What a site's pages share is fetched once."""

    def __init__(self, http: HttpFetcher, deny: Iterable[str], known_robots: KnownRobots | None) -> None:
        self._http = http
        self._scope = Scope((), deny=deny)
        self._known_robots = known_robots
        self._robots_of = lru_cache(_ROBOTS_ORIGINS)(lambda origin, max_scope: _OriginRobots(threading.Lock()))
        self._cache: OrderedDict[object, tuple[float, Response]] = OrderedDict()
        self._cached_bytes = 0
        self._lock = threading.Lock()

    def cached(self, request: Subrequest) -> Response | None:
        key = request.cache_key
        with self._lock:
            expires, response = self._cache.get(key, (0.0, None))
            if request.method != "GET" or expires < time.monotonic():
                return None
            self._cache.move_to_end(key)
            return response

    def fetch(self, request: Subrequest) -> Response | Failure:
        """A redirect is returned as it is: the browser follows it, with a request that is checked in its turn."""
        if refusal := self._refusal(request):
            return refusal
        headers = {name: value for name, value in request.headers if not name.lower().startswith(_OUR_HEADERS)}
        limit = BodyLimit(self._http.limits.response_bytes, any_type=True)
        answer = self._http.request(
            request.url, request.max_scope, limit, headers, request.method, request.data, not request.same_origin
        )
        if isinstance(answer, Response):
            self.remember(request, answer)
        return answer

    def remember(self, request: Subrequest, response: Response) -> None:
        failure = status_failure(response)
        forbidden = "no-store" in (response.header("cache-control") or "").lower()
        if request.method != "GET" or forbidden or (failure and failure.retry):
            return
        with self._lock:
            if replaced := self._cache.pop(request.cache_key, None):
                self._cached_bytes -= _cost(replaced[1])
            self._cache[request.cache_key] = time.monotonic() + CACHE_SECONDS, response
            self._cached_bytes += _cost(response)
            while self._cached_bytes > CACHE_BYTES:
                _, (_, oldest) = self._cache.popitem(last=False)
                self._cached_bytes -= _cost(oldest)

    def _refusal(self, request: Subrequest) -> Failure | None:
        url = request.url
        if request.method not in _METHODS or not url.startswith(("http://", "https://")):
            return Failure(url, Reason.UNSUPPORTED_SCHEME)
        if len(url) > self._http.limits.url_length:
            return Failure(url, Reason.URL_TOO_LONG)
        if reason := self._scope.refusal(url, depth=0):
            return Failure(url, reason)
        robots = self._robots(origin(url), request.max_scope)
        if isinstance(robots, Failure):
            return robots
        return None if robots.allows(url) else Failure(url, Reason.ROBOTS)

    def _robots(self, where: str, max_scope: AddressScope) -> Robots | Failure:
        if self._known_robots and (known := self._known_robots(where)):
            return known
        entry = self._robots_of(where, max_scope)
        with entry.lock:
            if entry.robots is None or entry.expires < time.monotonic():
                entry.robots = fetch_robots(self._http, where, max_scope)
                entry.expires = time.monotonic() + _robots_lifetime(entry.robots)
            return entry.robots


def _robots_lifetime(robots: Robots | Failure) -> float:
    if isinstance(robots, Robots):
        return _ROBOTS_SECONDS
    return (robots.retry_after or _ROBOTS_RETRY_SECONDS) if robots.retry else CACHE_SECONDS


def _cost(response: Response) -> int:
    return len(response.body) + _ENTRY_BYTES
