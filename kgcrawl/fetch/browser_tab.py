"""A browser tab that renders one page at a time, and hands each of the page's requests to kgcrawl."""

import asyncio
import json
import threading
import time
from base64 import b64decode, b64encode
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from importlib.resources import files
from typing import Any, NamedTuple, Self, TypeVar

from playwright.async_api import Browser, CDPSession, Error, Page, Request

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.browser_requests import Subrequest, SubrequestFetcher
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response, status_failure
from kgcrawl.fetch.urls import origin, resolve, without_route

REQUESTS_AT_ONCE = 4  # for one page; a browser makes six to each host
_PATIENCE_SECONDS = 2.5  # for a page that waits on nothing but its own timers, or shows next to nothing
_PING_SECONDS = 3.0
_THIN_CHARACTERS = 100  # as in "Loading ..."
_FETCHED_TYPES = ("Script", "Stylesheet", "XHR", "Fetch", "Preflight")
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "content-disposition")
_SHELL_HEADERS = (*_FRAMING_HEADERS, "content-type", "etag", "last-modified")  # these say nothing of the rendered page

Result = TypeVar("Result")


@dataclass(slots=True)
class SiteTraits:
    """What the tabs have learnt of one site."""

    can_route: bool | None = None  # whether its application moves between pages faithfully; None until that is known


class _Shown(NamedTuple):
    """The text that a page shows, with its title."""

    length: int = 0
    digest: int = 0

    @property
    def is_thin(self) -> bool:
        return self.length < _THIN_CHARACTERS


@dataclass(slots=True)
class _Load:
    """One page being rendered."""

    shell: Response  # the page as the server sent it
    served: bool = False
    shown: _Shown = field(default_factory=_Shown)
    requests: int = 0
    size: int = 0  # of all answers
    fetching: int = 0  # requests that kgcrawl has yet to answer
    unfinished: set[Request] = field(default_factory=set)  # requests whose end the page has yet to see
    last_answer: float = field(default_factory=time.monotonic)  # from a new path, so that polling does not count
    paths: set[str] = field(default_factory=set)
    failure: Failure | None = None  # of a request that may go better later
    troubled: bool = False  # the site refused or failed one of its requests
    moved_to: str | None = None  # by a script
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(REQUESTS_AT_ONCE))


class Tab:
    """Each tab has a browser context, and so a process, of its own: a script that loops holds up no other page."""

    def __init__(self, page: Page, session: CDPSession, fetcher: SubrequestFetcher, limits: Limits) -> None:
        self._page, self._session, self._fetcher, self._limits = page, session, fetcher, limits
        self._load: _Load | None = None
        self._main_frame = ""
        self._site: tuple[str, AddressScope] | None = None
        self._running: bytes | None = None  # the shell of the application that is loaded
        self._url = ""
        self._shown = _Shown()
        self.pages = 0
        self.last_used = time.monotonic()

    @classmethod
    async def open(cls, browser: Browser, fetcher: SubrequestFetcher, limits: Limits, user_agent: str) -> Self:
        context = await browser.new_context(
            user_agent=user_agent, service_workers="block", reduced_motion="reduce", accept_downloads=False
        )
        context.set_default_timeout(0)  # the caller sets one limit for the whole page
        await context.add_init_script(files(__package__).joinpath("browser_page.js").read_text("utf-8"))
        page = await context.new_page()
        tab = cls(page, await context.new_cdp_session(page), fetcher, limits)
        await tab._intercept()
        return tab

    def suits(self, shell: Response) -> bool:
        """A tab serves one site, so that a page's last request is never taken for that of another site's page."""
        return self._site == (origin(shell.url), shell.address_scope)

    async def responds(self) -> bool:
        with suppress(Error, TimeoutError):
            return bool(
                await asyncio.wait_for(self._session.send("Runtime.evaluate", {"expression": "1"}), _PING_SECONDS)
            )
        return False

    async def render(self, shell: Response, site: SiteTraits) -> Response | Failure:
        """Raises Playwright's Error if the tab or the browser dies."""
        self.pages += 1
        self._site = origin(shell.url), shell.address_scope
        try:
            return await self._answer_for(shell, site)
        finally:
            self._load, self.last_used = None, time.monotonic()

    async def _answer_for(self, shell: Response, site: SiteTraits) -> Response | Failure:
        """Moving within a running application costs a fraction of loading it again, but not every one can do it.

        So the first such move on a site is checked against a fresh load, and so is any that looks doubtful.
        """
        is_same_page, self._url = shell.url == self._url, shell.url
        if is_same_page or shell.body != self._running or site.can_route is False:
            return await self._result(await self._load_afresh(shell))
        routed = await self._route_to(shell)
        has_arrived = routed.shown != self._shown and not (routed.troubled or routed.moved_to or routed.shown.is_thin)
        if has_arrived and site.can_route:
            return await self._result(routed)
        fresh = await self._load_afresh(shell)
        if routed.shown != fresh.shown:
            site.can_route = False
        elif has_arrived and site.can_route is None:
            site.can_route = True
        return await self._result(fresh)

    async def _route_to(self, shell: Response) -> _Load:
        self._load = load = _Load(shell, served=True)
        await self._call(f"go({json.dumps(shell.url)})")
        await self._settle(load, self._shown)
        return load

    async def _load_afresh(self, shell: Response) -> _Load:
        self._load = None
        if without_route(self._page.url) == without_route(shell.url):  # or the browser would only change the route
            await self._page.goto("about:blank", wait_until="commit")
        self._load = load = _Load(shell)
        self._running = shell.body
        await self._page.goto(shell.url, wait_until="commit")
        await self._settle(load, _Shown())
        return load

    async def _result(self, load: _Load) -> Response | Failure:
        shell, self._shown = load.shell, load.shown
        if load.moved_to or load.troubled:
            self._running = None  # the application may be left in any state
        if load.moved_to:
            location = (("Location", load.moved_to),)
            return replace(shell, status=HTTPStatus.FOUND.value, headers=location, body=b"", rendered=True)
        if (failure := load.failure) and (load.shown.is_thin or _is_busy_site(failure, shell)):
            return replace(failure, url=shell.url, detail=f"a request of its scripts failed: {failure.detail}")
        return self._rendered(shell, await self._call(f"html().slice(0, {self._limits.response_bytes + 1})"))

    async def close(self) -> None:
        await self._page.context.close()

    async def _intercept(self) -> None:
        """Playwright's own routing would let a redirect past unseen, and would waive the browser's CORS checks."""
        self._main_frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._answer)
        await self._session.send("Fetch.enable")
        self._page.on("request", self._begun)
        self._page.on("requestfinished", self._ended)
        self._page.on("requestfailed", self._ended)
        self._page.on("popup", _close_page)
        self._page.on("crash", _close_page)  # or a call into it would wait for ever

    def _begun(self, request: Request) -> None:
        if self._load:
            self._load.unfinished.add(request)

    def _ended(self, request: Request) -> None:
        if self._load:
            self._load.unfinished.discard(request)

    async def _call(self, call: str) -> Any:
        """Call a function of browser_page.js."""
        options = {"expression": f"__kgcrawl.{call}", "awaitPromise": True, "returnByValue": True}
        answer = await self._session.send("Runtime.evaluate", options)
        if "exceptionDetails" in answer:
            raise Error("the page's scripts broke the reading of it")
        return answer["result"].get("value")

    async def _settle(self, load: _Load, before: _Shown) -> None:
        """Wait until the page has what it asked for, and shows a text other than `before` that has stopped growing."""
        give_up = time.monotonic() + self._limits.settle_seconds
        longest, last_growth = 0, time.monotonic()
        while True:
            was_fetching, was_receiving, requests = bool(load.fetching), bool(load.unfinished), load.requests
            seen = await self._call("look()")
            now, load.shown = time.monotonic(), _Shown(seen["length"], seen["digest"])
            if load.shown.length > longest:
                longest, last_growth = load.shown.length, now
            is_answered = not was_fetching and load.requests == requests
            is_busy = seen["busy"] or was_receiving or load.unfinished
            is_ready = not (is_busy or load.shown.is_thin or load.shown == before)
            is_overdue = now - max(last_growth, load.last_answer) > _PATIENCE_SECONDS
            if load.moved_to or now > give_up or (is_answered and (is_ready or is_overdue)):
                return

    def _rendered(self, shell: Response, html: str) -> Response | Failure:
        body = html.encode(errors="replace")
        if len(body) > self._limits.response_bytes:
            detail = f"the rendered page is over the limit of {self._limits.response_bytes:,} bytes"
            return Failure(shell.url, Reason.TOO_LARGE, detail)
        headers = (*_without(_SHELL_HEADERS, shell), ("Content-Type", "text/html; charset=utf-8"))
        return replace(shell, headers=headers, body=body, fetched_at=time.time(), rendered=True)

    async def _answer(self, paused: dict[str, Any]) -> None:
        response = None
        if (load := self._load) and paused["resourceType"] == "Document":
            response = self._document(load, paused)
        elif load and _is_needed(paused):
            response = await self._subresource(load, paused["request"])
        request = {"requestId": paused["requestId"]}
        with suppress(Error):  # the page may have gone meanwhile
            if response is None:  # "Aborted" leaves the page in place, where other reasons show an error page
                await self._session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
            else:
                await self._session.send("Fetch.fulfillRequest", request | _fulfilment(response))

    def _document(self, load: _Load, paused: dict[str, Any]) -> Response | None:
        """Only the page itself is loaded. Where a script would take the tab is for the crawl to follow, or not."""
        if paused["frameId"] != self._main_frame:
            return None
        if not load.served:
            load.served = True
            return load.shell
        request = paused["request"]
        target = resolve(request["url"] + request.get("urlFragment", ""), load.shell.url, routes=True)
        if request["method"] == "GET" and target != load.shell.url:
            load.moved_to = target
        return None

    async def _subresource(self, load: _Load, sent: dict[str, Any]) -> Response | None:
        load.requests += 1
        url = resolve(sent["url"], load.shell.url)
        if url is None or load.requests > self._limits.page_requests:
            return None
        data = b"".join(b64decode(part.get("bytes", "")) for part in sent.get("postDataEntries", ())) or None
        same_origin = origin(url) == origin(load.shell.url)
        headers = tuple(sent["headers"].items())
        request = Subrequest(url, load.shell.address_scope.reach, same_origin, sent["method"], headers, data)
        load.fetching += 1
        try:
            answer = self._fetcher.cached(request) or await self._fetch(load, request)
        finally:
            load.fetching -= 1
        if (path := url.partition("?")[0]) not in load.paths:
            load.paths.add(path)
            load.last_answer = time.monotonic()
        failure = status_failure(answer) if isinstance(answer, Response) else answer
        load.troubled |= bool(failure) and same_origin
        if failure and failure.retry and not (load.failure and _is_busy_site(load.failure, load.shell)):
            load.failure = failure
        return answer if isinstance(answer, Response) else None

    async def _fetch(self, load: _Load, request: Subrequest) -> Response | Failure:
        async with load.slots:
            if load is not self._load or load.size > self._limits.page_bytes:
                return Failure(request.url, Reason.TOO_LARGE)
            answer = await _in_daemon_thread(lambda: self._fetcher.fetch(request))
            load.size += len(answer.body) if isinstance(answer, Response) else 0
            return answer


def _is_needed(paused: dict[str, Any]) -> bool:
    """Whether the page's text may depend on a request. An endless stream and a prefetch pass for data."""
    headers = {name.lower(): value for name, value in paused["request"]["headers"].items()}
    is_idle = headers.get("accept") == "text/event-stream" or "sec-purpose" in headers or "purpose" in headers
    return paused["resourceType"] in _FETCHED_TYPES and not is_idle


def _is_busy_site(failure: Failure, shell: Response) -> bool:
    """A site that asks for more time gets it, even if its page shows something."""
    return failure.reason is Reason.BUSY and origin(failure.url) == origin(shell.url)


def _without(names: tuple[str, ...], response: Response) -> list[tuple[str, str]]:
    return [header for header in response.headers if header[0].lower() not in names]


def _fulfilment(response: Response) -> dict[str, Any]:
    headers = "\0".join(f"{name}: {value}" for name, value in _without(_FRAMING_HEADERS, response))
    return {
        "responseCode": response.status,
        "responsePhrase": "-",  # the browser refuses a status that it knows no phrase for
        "binaryResponseHeaders": b64encode(headers.encode("latin-1")).decode(),
        "body": b64encode(response.body).decode(),
    }


async def _close_page(page: Page) -> None:
    with suppress(Error):
        await page.close()


async def _in_daemon_thread(job: Callable[[], Result]) -> Result:
    """Unlike `asyncio.to_thread`, whose threads are joined at exit, and may then be waiting for a connection."""
    result: Future[Result] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(job())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="kgcrawl-subrequest", daemon=True).start()
    return await asyncio.wrap_future(result)
