"""The downloader: threads that fetch each request and hand its response to the parser pool."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple, Self

from kgcrawl.crawl.memory import spare_address_space, start_small_thread
from kgcrawl.errors import CrawlError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.agent import user_agent_for
from kgcrawl.fetch.limits import Limits, connections_allowed
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response, status_failure
from kgcrawl.fetch.urls import has_route, origin
from kgcrawl.parse.document import Document
from kgcrawl.parse.parser_pool import open_parser_pool
from kgcrawl.settings import Settings

if TYPE_CHECKING:
    from kgcrawl.fetch.browser import BrowserFetcher
    from kgcrawl.fetch.robots import Robots

Logins = Mapping[str, tuple[str, str]]  # a user and a password for each origin

_BATCH = 12  # downloads collected at a time: while a longer batch is recorded, the threads and workers run idle
_LATENCY_AT_FIRST, _LATENCY_SMOOTHING = 1.0, 0.1
_STALLED_FOR_EACH = 16  # the stalled requests that may be open, for each of --concurrency
_MOST_STALLED = 256
_REQUESTS_OF_A_RENDERING = 4  # at a time, for a page's scripts and data


class Request(NamedTuple):
    """What to fetch."""

    url_id: int
    url: str
    max_scope: AddressScope
    headers: Mapping[str, str] | None = None
    for_robots: bool = False  # fetch the robots.txt that this URL waits for, and not the URL


class Download(NamedTuple):
    """What came of a request. Times are by `time.monotonic`."""

    request: Request
    sent_at: float
    answered_at: float
    response: Response | None
    content: "Document | Robots | Failure | None"  # None for a redirect or a 304


@dataclass
class _StallRule:
    """When a request has waited so long for its response that it is taken for stalled."""

    least_seconds: float
    times_usual: float
    usual: float = _LATENCY_AT_FIRST  # a moving mean of the seconds that a response takes

    @property
    def seconds(self) -> float:
        return max(self.least_seconds, self.times_usual * self.usual)


class Downloader:
    """Takes requests from the engine, and gives a Download for each. One thread, the engine's, calls it.

    `has_room` bounds its queues. A request to a silent host is *stalled*: it keeps its thread, but gives its share of
    --concurrency to the other hosts. Make the downloader early, so that the workers start while the topic is loaded.
    """

    def __init__(self, settings: Settings, limits: Limits | None = None) -> None:
        self.settings, self.limits = settings, limits or Limits()
        self.pending = 0  # requests whose downloads have not been collected
        self._user_agent = user_agent_for(settings.user_agent, settings.contact)
        most_stalled = min(_STALLED_FOR_EACH * settings.concurrency, _MOST_STALLED)
        self.most_connections = min(settings.concurrency + most_stalled, connections_allowed())
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._done: SimpleQueue[Download | BaseException] = SimpleQueue()
        self._threads = 0
        self._lock = threading.Lock()  # over the next four
        self._busy = 0  # jobs that have not ended
        self._awaited: dict[int, tuple[Request, float]] = {}  # by URL: requests without a response, and when they left
        self._stalled: set[int] = set()
        # By `for_robots`. It is the first thing asked of an unknown host, and is small.
        self._stall_rules = {False: _StallRule(1.0, times_usual=3), True: _StallRule(0.25, times_usual=2)}
        self._browser: BrowserFetcher | None = None
        self._robots: dict[str, Robots] = {}  # by origin, to spare the browser reading them again
        spare_address_space()
        self._resources = ExitStack()
        self._parsers = self._resources.enter_context(
            open_parser_pool(settings.workers, settings.scheduler, self.limits, self._user_agent)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def open(self, logins: Logins) -> None:
        """Make the fetchers. Raises what is wrong with the proxies, the certificates or the browser."""
        from kgcrawl.fetch.http import HttpFetcher  # only now, so that the workers are on their way meanwhile

        settings = self.settings
        per_host = max(settings.per_host, _REQUESTS_OF_A_RENDERING) if settings.render else settings.per_host
        self._http = HttpFetcher(self._user_agent, self.limits, logins, per_host=per_host)
        self._resources.callback(self._http.close)
        if settings.render:
            from kgcrawl.fetch.browser import BrowserFetcher

            self._browser = BrowserFetcher(self._http, deny=settings.deny, known_robots=self._robots.get)
            self._resources.callback(self._browser.close)

    def close(self) -> None:
        """End the requests and the workers. No thread is waited for: one may be stuck in a name look-up."""
        self._resources.close()
        for _ in range(self._threads):
            self._jobs.put(None)
        self._threads = 0

    def has_room(self, ahead: int) -> bool:
        """Whether another request may leave, if `ahead` more responses than --concurrency may wait to be recorded."""
        concurrency = self.settings.concurrency
        with self._lock:
            busy, stalled = self._busy, len(self._stalled)
        within_limits = busy < self.most_connections and busy - stalled < concurrency
        return within_limits and self.pending - stalled < concurrency + min(ahead, concurrency)

    def fetch(self, request: Request) -> None:
        """A URL may have one request at a time."""
        self.pending += 1
        sent_at = time.monotonic()
        if self._browser and has_route(request.url) and not request.for_robots:
            load = partial(self._browser.fetch, request.url, request.max_scope)
            self._start(partial(self._fetch_page, request, sent_at, load))
            return
        with self._lock:
            self._awaited[request.url_id] = request, sent_at
        if request.for_robots:
            self._start(partial(self._fetch_robots, request, sent_at))
        else:
            load = partial(self._http.fetch, request.url, request.max_scope, request.headers)
            self._start(partial(self._fetch_page, request, sent_at, load))

    def newly_stalled(self) -> list[int]:
        """The URLs whose requests have stalled since the last call."""
        now = time.monotonic()
        with self._lock:
            stalled = [
                url_id
                for url_id, (request, sent_at) in self._awaited.items()
                if now - sent_at > self._stall_rules[request.for_robots].seconds and url_id not in self._stalled
            ]
            self._stalled.update(stalled)
        return stalled

    def collect(self, timeout: float) -> list[Download]:
        """The downloads that are ready, after waiting for the first. Raises CrawlError if the workers are lost."""
        downloads: list[Download] = []
        with suppress(Empty):
            while len(downloads) < _BATCH:
                done = self._done.get(timeout=0 if downloads else timeout)
                if isinstance(done, Download):
                    downloads.append(done)
                elif downloads:  # those that came before the error are recorded first
                    self._done.put(done)
                    break
                else:
                    raise done
        self.pending -= len(downloads)
        return downloads

    def _start(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._busy += 1
            self._jobs.put(job)
            if self._busy <= self._threads:
                return
            try:
                start_small_thread(self._work, "kgcrawl-download")
                self._threads += 1
            except RuntimeError as error:  # the system allows no more threads, so those that there are must do
                if not self._threads:
                    raise CrawlError(f"cannot fetch pages ({error}); free some memory, and run this again") from None
                self.most_connections = self._threads

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception as error:
                self._done.put(error)

    def _fetch_robots(self, request: Request, sent_at: float) -> None:
        from kgcrawl.fetch.robots import fetch_robots

        robots = fetch_robots(self._http, origin(request.url), request.max_scope)
        if not isinstance(robots, Failure):
            self._robots[origin(request.url)] = robots
        answered_at = self._end_job(request, sent_at, isinstance(robots, Failure))
        self._done.put(Download(request, sent_at, answered_at, None, robots))

    def _fetch_page(
        self, request: Request, sent_at: float, load: Callable[[], Response | Failure], may_render: bool = True
    ) -> None:
        response = load()
        answered_at = self._end_job(request, sent_at, isinstance(response, Failure))
        if isinstance(response, Failure):
            self._done.put(Download(request, sent_at, answered_at, None, response))
        elif (failure := status_failure(response)) or response.status >= 300:
            self._done.put(Download(request, sent_at, answered_at, response, failure))
        else:
            download = Download(request, sent_at, answered_at, response, None)
            self._parsers.submit(response).add_done_callback(
                partial(self._parsed, download, may_render and not response.rendered)
            )

    def _end_job(self, request: Request, sent_at: float, failed: bool) -> float:
        """Free the request's share of --concurrency, and return the time."""
        now = time.monotonic()
        with self._lock:
            self._busy -= 1
            self._stalled.discard(request.url_id)
            if self._awaited.pop(request.url_id, None) and not failed:
                rule = self._stall_rules[request.for_robots]
                rule.usual += _LATENCY_SMOOTHING * (now - sent_at - rule.usual)
        return now

    def _parsed(self, download: Download, may_render: bool, parsing: Future[Document | Failure]) -> None:
        """Pass a page on; or if it needs its scripts, send it through the browser and the parser once more."""
        if parsing.cancelled():
            return
        if error := parsing.exception():
            self._done.put(error)
            return
        content = parsing.result()
        needs_scripts = isinstance(content, Document) and content.junk is Reason.NEEDS_JAVASCRIPT
        if self._browser and needs_scripts and may_render and download.response:
            render = partial(self._browser.render, download.response)
            self._start(partial(self._fetch_page, download.request, download.sent_at, render, may_render=False))
        else:
            self._done.put(download._replace(content=content))
