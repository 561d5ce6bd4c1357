"""The fetcher that runs a page's scripts, in the Chrome, Edge or Chromium that the machine has."""

import asyncio
import os
import shutil
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.browser_requests import KnownRobots, Subrequest, SubrequestFetcher
from kgcrawl.fetch.http import HttpFetcher
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.urls import has_route, without_route

if TYPE_CHECKING:
    from kgcrawl.fetch.browser_process import BrowserProcess

_COMMANDS = ("google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "microsoft-edge", "chrome")
_MACOS_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_HTML_TYPES = ("text/html", "application/xhtml+xml", "")
_CLOSE_SECONDS = 15.0


class BrowserFetcher:
    """A Fetcher whose pages are as a browser shows them. Every request, the page's own too, is made by `http`.

    Nothing is started until a page is rendered. A page's requests obey robots.txt, and `deny` patterns as in Scope.
    `known_robots` gives the rules of an origin, if the caller has read them already.
    """

    def __init__(
        self,
        http: HttpFetcher,
        executable: str | None = None,
        deny: Iterable[str] = (),
        known_robots: KnownRobots | None = None,
    ) -> None:
        self._executable = find_browser(executable)
        self._http = http
        self._subrequests = SubrequestFetcher(http, deny, known_robots)
        self._lock = threading.Lock()
        self._started: tuple[asyncio.AbstractEventLoop, BrowserProcess] | None = None
        self._rendering: set[Future[Response | Failure]] = set()
        self._closed = False

    def fetch(self, url: str, max_scope: AddressScope, headers: Mapping[str, str] | None = None) -> Response | Failure:
        """Get a URL and render it. `headers` are not sent: that a shell is unchanged says nothing of its page."""
        shell = Subrequest(without_route(url), max_scope, same_origin=True)
        answer = (has_route(url) and self._subrequests.cached(shell)) or self._http.fetch(url, max_scope)
        if isinstance(answer, Failure):
            return answer
        if has_route(url) and answer.url == url:  # the other routes of the site have the same shell
            self._subrequests.remember(shell, replace(answer, url=shell.url))
        return self.render(replace(answer, url=url))

    def render(self, shell: Response) -> Response | Failure:
        """Run the scripts of a response. One that is not an HTML page is returned as it is."""
        if shell.status != HTTPStatus.OK or shell.media_type not in _HTML_TYPES:
            return shell
        stopping = Failure(shell.url, Reason.CONNECTION_FAILED, "the crawl was stopping", retry=True)
        with self._lock:
            if self._closed:
                return stopping
            loop, browser = self._started = self._started or self._start()
            rendering = asyncio.run_coroutine_threadsafe(browser.render(shell), loop)
            self._rendering.add(rendering)
        try:
            return rendering.result()
        except CancelledError:
            return stopping
        finally:
            with self._lock:
                self._rendering.discard(rendering)

    def close(self) -> None:
        """End the browser, and the pages in it. The HTTP fetcher stays open."""
        with self._lock:
            self._closed = True
            started, self._started = self._started, None
            for rendering in self._rendering:
                rendering.cancel()
        if started:
            loop, browser = started
            with suppress(TimeoutError):
                asyncio.run_coroutine_threadsafe(browser.close(), loop).result(_CLOSE_SECONDS)
            loop.call_soon_threadsafe(loop.stop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> "tuple[asyncio.AbstractEventLoop, BrowserProcess]":
        """Playwright belongs to one thread, so it gets one of its own."""
        from kgcrawl.fetch.browser_process import BrowserProcess

        loop = asyncio.new_event_loop()
        threading.Thread(target=_run_until_stopped, args=(loop,), name="kgcrawl-browser", daemon=True).start()
        return loop, BrowserProcess(self._executable, self._subrequests, self._http.limits, self._http.user_agent)


def find_browser(named: str | None = None) -> str:
    """The path of the browser that is named here or by KGCRAWL_BROWSER, or else of the first that is installed."""
    if not (find_spec("playwright") and find_spec("psutil")):
        raise SettingsError("--render needs Playwright; install it with: pip install 'kgcrawl[browser]'")
    if named := named or os.environ.get("KGCRAWL_BROWSER"):
        if found := shutil.which(Path(named).expanduser()):
            return str(found)
        raise SettingsError(f"the browser {named} is not a program; give the path of Chrome, Edge or Chromium")
    if found := next(filter(None, map(shutil.which, _usual_places())), None):
        return found
    raise SettingsError(
        "--render needs a browser; install Chrome, Edge or Chromium, or give its path in KGCRAWL_BROWSER"
    )


def _usual_places() -> list[str]:
    macos = [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MACOS_APPLICATIONS]
    folders = filter(None, map(os.environ.get, _WINDOWS_FOLDERS))
    return [*_COMMANDS, *macos, *(f"{folder}/{program}" for folder in folders for program in _WINDOWS_PROGRAMS)]


def _run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):  # which cancels what is left, and closes the loop
        loop.run_forever()
