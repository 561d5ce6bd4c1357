"""The browser's life: starting it cut off from the network, lending its tabs, and ending it."""

import asyncio
import os
import re
import time
from contextlib import suppress
from functools import lru_cache

import psutil
from playwright.async_api import Browser, Error, Playwright, async_playwright

from kgcrawl.fetch.browser_requests import SubrequestFetcher
from kgcrawl.fetch.browser_tab import SiteTraits, Tab
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.urls import origin

TABS = 4
_PAGES_PER_TAB = 100  # then it is replaced, which frees what its sites have stored
_KNOWN_SITES = 1024
_START_SECONDS = 60.0
_CLOSE_SECONDS = 5.0
_CLEAN_END_SECONDS = 1.0
_WATCH_SECONDS = 0.5
_IDLE_SECONDS = 10.0  # after which a tab is closed, since its last page goes on running in it

# kgcrawl answers the requests that it intercepts. Whatever else the browser tries finds no way out.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # no name resolves, and no address either
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",  # which would otherwise be reached without the proxy
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the same, for the headless shell
    "--disable-quic",
)
_NO_PICTURES = ("--blink-settings=imagesEnabled=false", "--disable-remote-fonts", "--disable-gpu")
# Chromium heeds only the last such list, so this one also has what matters of Playwright's own.
_UNWANTED_FEATURES = (
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),  # would ask for another URL than the page's
    *("MediaRouter", "OptimizationHints", "LensOverlay", "AimEnabled", "PaintHolding"),
    # The window's own controls, which take a process for each tab although nobody sees them.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIReloadButton", "InitialWebUI"),
    *("PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
)


class _CannotStart(Exception):
    """The browser is there, but does not run."""


class BrowserProcess:
    """One browser, started when it is first needed and again whenever it has died. It lives on one event loop."""

    def __init__(self, executable: str, fetcher: SubrequestFetcher, limits: Limits, user_agent: str) -> None:
        self._executable, self._fetcher, self._limits, self._user_agent = executable, fetcher, limits, user_agent
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._process: psutil.Process | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._traits_of = lru_cache(_KNOWN_SITES)(lambda origin: SiteTraits())
        self._busy_tabs = 0
        self._idle: list[Tab] = []
        self._slots = asyncio.Semaphore(TABS)
        self._starting = asyncio.Lock()

    async def render(self, shell: Response) -> Response | Failure:
        """If the browser dies, each page that was in it gets a second try: at most one of them was the cause."""
        async with self._slots:
            for _ in range(2):
                try:
                    browser = await self._running()
                except _CannotStart as error:
                    return Failure(shell.url, Reason.RENDER_FAILED, str(error), retry=True, local=True)
                answer = await self._render_in(browser, shell)
                if browser.is_connected() or isinstance(answer, Response):
                    break
            return answer

    async def close(self) -> None:
        async with self._starting:
            await self._stop()

    async def _render_in(self, browser: Browser, shell: Response) -> Response | Failure:
        tab = answer = None
        self._busy_tabs += 1
        try:
            tab = await asyncio.wait_for(self._tab_for(browser, shell), _START_SECONDS)
            async with asyncio.timeout(self._limits.render_seconds):
                answer = await tab.render(shell, self._traits_of(origin(shell.url)))
                if tab.pages < _PAGES_PER_TAB:
                    self._idle.append(tab)
                    return answer
                detail = ""
        except TimeoutError:
            detail = f"its scripts ran for over {self._limits.render_seconds:g} seconds"
        except (Error, LookupError, TypeError, AttributeError):  # a page can make its own report nonsense
            detail = "its scripts broke the page or the browser, or went over the limit of memory"
        finally:
            self._busy_tabs -= 1
        await self._discard(browser, tab)
        return answer or Failure(shell.url, Reason.RENDER_FAILED, detail)

    async def _tab_for(self, browser: Browser, shell: Response) -> Tab:
        if tab := next((tab for tab in self._idle if tab.suits(shell)), None):
            self._idle.remove(tab)
            if await tab.responds():  # or its last page has begun to loop, which is not this page's fault
                return tab
            await tab.close()
        if self._idle and len(self._idle) + self._busy_tabs > TABS:
            await self._idle.pop(0).close()
        return await Tab.open(browser, self._fetcher, self._limits, self._user_agent)

    async def _discard(self, browser: Browser, tab: Tab | None) -> None:
        """A browser that cannot open a tab, or close one, is of no more use."""
        with suppress(Error, TimeoutError):
            if tab:
                await asyncio.wait_for(tab.close(), _CLOSE_SECONDS)
                return
        async with self._starting:
            if browser is self._browser:
                await self._stop()

    async def _running(self) -> Browser:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self._stop()
                try:
                    self._browser = await self._start()
                except (Error, OSError) as error:
                    raise _CannotStart(_why_not_started(self._executable, error)) from error
            return self._browser

    async def _start(self) -> Browser:
        self._playwright = await async_playwright().start()
        browser = await self._playwright.chromium.launch(
            executable_path=self._executable,
            args=[*_NO_NETWORK, *_NO_PICTURES, f"--disable-features={','.join(_UNWANTED_FEATURES)}"],
            chromium_sandbox=not _is_root(),  # it refuses to start with one as root
            handle_sigint=False,  # the crawl decides when to stop
            handle_sigterm=False,
            timeout=_START_SECONDS * 1000,
        )
        session = await browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        with suppress(psutil.Error):  # a confined browser's processes are hidden from us
            self._process = psutil.Process(next(found["id"] for found in processes if found["type"] == "browser"))
        self._watcher = asyncio.create_task(self._watch())
        return browser

    async def _stop(self) -> None:
        if self._watcher:
            self._watcher.cancel()
        processes = self._processes()
        if self._browser:  # a clean end removes its temporary files
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._browser.close(), _CLEAN_END_SECONDS)
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        if self._playwright:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._playwright.stop(), _CLOSE_SECONDS)
        self._playwright = self._browser = self._process = self._watcher = None
        self._idle.clear()

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._process:
                return [self._process, *self._process.children(recursive=True)]
        return []

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if self._busy_tabs or self._idle:
                self._limit_memory()
            if self._idle and time.monotonic() - self._idle[0].last_used > _IDLE_SECONDS:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(self._idle.pop(0).close(), _CLOSE_SECONDS)

    def _limit_memory(self) -> None:
        """The browser's own limit binds only a script's objects, and not its buffers or its document."""
        for process in self._processes():
            with suppress(psutil.Error):
                if process.memory_info().rss > self._limits.render_bytes:
                    process.kill()


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _why_not_started(executable: str, error: Exception) -> str:
    if re.search(r"sandboxing failed|No usable sandbox", str(error), re.IGNORECASE):
        return f"{executable} cannot set up its sandbox here; allow user namespaces, or name another in KGCRAWL_BROWSER"
    return f"{executable} did not start as a browser; name Chrome, Edge or Chromium in KGCRAWL_BROWSER"
