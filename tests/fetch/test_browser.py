"""Pages rendered in a real browser. Every server here is the test's own, on loopback."""

import os
import select
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import psutil
import pytest

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.browser import BrowserFetcher, find_browser
from kgcrawl.fetch.http import HttpFetcher
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from tests.support.site import Reply, Site, redirect

SEED = AddressScope.LOOPBACK
PROSE = "A database keeps its rows in tables, and finds them again by an index. " * 3
OPEN_TO_ALL = {"Access-Control-Allow-Origin": "*"}

try:
    find_browser()
except SettingsError as missing:
    pytestmark = pytest.mark.skip(reason=str(missing))


def shell(script):
    """A page whose script may `await`, and calls `show` with HTML."""
    show = f"const show = (html) => document.body.innerHTML = `<main>${{html}}</main><p>{PROSE}</p>`;"
    return f"<!doctype html><title>App</title><body>Loading ...<script type=module>{show}{script}</script>"


def text(body, **headers):
    return Reply(body, headers={"Content-Type": "text/plain; charset=utf-8", **headers})


@contextmanager
def rendering(credentials=None, **limits):
    http = HttpFetcher("mybot/1.0", Limits(**limits), credentials)
    with http, BrowserFetcher(http, deny=["/denied"]) as browser:
        yield browser


@pytest.fixture(scope="module")
def login_site():
    with Site(fallback=text("for members", **OPEN_TO_ALL), pages={"/robots.txt": text("")}) as site:
        yield site


@pytest.fixture(scope="module")
def browser(login_site):
    with rendering({login_site.origin: ("me", "secret")}, page_requests=40, render_bytes=500 * 2**20) as browser:
        yield browser


def rendered(browser, url):
    response = browser.fetch(url, SEED)
    assert getattr(response, "rendered", False), response
    return response.body.decode()


def test_a_page_gets_its_text_by_any_usual_way(browser):
    script = """
        const { word } = await import("/moved.js");
        const posted = await (await fetch("/api", {method: "POST", body: "问题"})).text();
        await new Promise((resolve) => setTimeout(resolve, 300));
        customElements.define("x-note", class extends HTMLElement {
            constructor() { super(); this.attachShadow({mode: "open"}).innerHTML = "<b>shadow <slot></slot></b>"; }
        });
        alert("hello");
        show(`${word} ${posted} <x-note>slotted</x-note>`);
    """
    scripts = {"Content-Type": "text/javascript"}
    pages = {
        "/": Reply(shell(script), headers={"ETag": '"1"', "X-Robots-Tag": "nofollow"}),
        "/moved.js": redirect("/lib/main.js"),
        "/lib/main.js": Reply("export { word } from './word.js'", headers=scripts),
        "/lib/word.js": Reply("export const word = 'imported'", headers=scripts),
        "/api": lambda request: text(request.rfile.read(int(request.headers["Content-Length"])).decode() + "的答案"),
    }
    with Site(pages) as site:
        response = browser.fetch(site.url(), SEED)
    assert "imported 问题的答案 <x-note><b>shadow <slot>slotted</slot></b>" in response.body.decode()
    assert (response.header("etag"), response.header("x-robots-tag")) == (None, "nofollow")
    assert {visit.headers["User-Agent"] for visit in site.visits} == {"mybot/1.0"}


def test_a_page_that_shows_a_menu_first_is_waited_for(browser):
    script = "show('menu'); setTimeout(async () => show(await (await fetch('/text')).text()), 400)"
    with Site({"/": shell(script), "/text": text("the article")}) as site:
        assert "the article" in rendered(browser, site.url())


def test_a_page_that_polls_for_ever_is_not_waited_for(browser, monkeypatch):
    monkeypatch.setattr("kgcrawl.fetch.browser_tab._PATIENCE_SECONDS", 0.5)
    script = "show('news'); (function poll() { fetch(`/poll?${Date.now()}`).then(() => setTimeout(poll, 500)) })()"
    with Site({"/": shell(script)}, fallback=text("nothing new")) as site:
        assert "news" in rendered(browser, site.url())
    assert len(site.requests) < 12  # there is time for thirty before the limit


def test_routes_share_their_shell_and_files_but_not_their_text(browser):
    script = """
        (onhashchange = async () => {
            const route = location.hash.slice(2);
            const [menu, body] = await Promise.all(["menu", route].map(async (name) => (await fetch(name)).text()));
            show(`${menu}<h2 id=setup><a href="#/${route}?id=setup">${body}</a></h2>`);
        })();
    """
    menu = '<a href="#/b?id=usage">B</a><a href="#/list?page=2">More</a>'
    with Site({"/": shell(script), "/menu": text(menu), "/a": text("first"), "/b": text("second")}) as site:
        first, second = rendered(browser, site.url("/#/a")), rendered(browser, site.url("/#/b"))
    assert '<a href="#/a">first</a>' in first and "first" not in second
    assert '<a href="#/b">B</a><a href="#/list?page=2">' in first  # a heading is no page; a list's next part is
    assert sorted(site.requests) == ["/", "/a", "/b", "/menu", "/robots.txt"]


def test_a_script_that_leaves_the_page_is_a_redirect(browser):
    with Site({"/": shell("location.href = '/app/#/home'")}) as site:
        assert browser.fetch(site.url(), SEED).redirect == site.url("/app/#/home")
    assert site.requests == ["/"]


def test_a_script_cannot_reach_what_is_forbidden_or_of_no_use(browser):
    script = """
        document.head.innerHTML += `<style>@font-face {font-family: f; src: url(/font)} * {font-family: f}</style>`;
        show(`<img src=/image><video src=/video></video><iframe src=/private/frame></iframe>`);
        navigator.sendBeacon("/beacon");
        const tries = ["/private/a", "/hop", "/denied"].map((path) => fetch(path));
        tries.push(fetch("/open", {method: "DELETE"}), import("/private/b.js"), fetch("/open"));
        show((await Promise.allSettled(tries)).map((result) => result.status[0]).join(""));
    """
    pages = {"/robots.txt": text("User-agent: mybot\nDisallow: /private"), "/hop": redirect("/private/c")}
    with Site(pages | {"/": shell(script)}, fallback=text("reached")) as site:
        assert "<main>rrrrrf</main>" in rendered(browser, site.url())
    assert sorted(site.requests) == ["/", "/hop", "/open", "/robots.txt"]


@pytest.mark.parametrize(("scope", "shown"), [(AddressScope.PUBLIC, "refused"), (SEED, "inner text")])
def test_a_script_is_bound_by_the_address_rule(browser, scope, shown):
    with Site(fallback=text("inner text", **OPEN_TO_ALL)) as inner, Site() as outer:
        outer.pages["/"] = shell(f"show(await fetch('{inner.url()}').then((r) => r.text(), () => 'refused'))")
        with HttpFetcher() as http:
            page = replace(http.fetch(outer.url(), SEED), address_scope=scope)  # as if a public host had sent it
        assert f"<main>{shown}</main>" in browser.render(page).body.decode()
        assert (inner.connections > 0) is (scope is SEED)


def test_a_login_serves_its_own_site_and_no_other_sites_scripts(browser, login_site):
    asks = shell(f"show(await (await fetch('{login_site.url('/data')}')).text())")
    login_site.pages["/"] = asks
    with Site({"/": asks}) as stranger:
        for site in (login_site, stranger):
            rendered(browser, site.url())
    logins = [visit.headers["Authorization"] for visit in login_site.visits if visit.path == "/data"]
    assert logins == ["Basic bWU6c2VjcmV0", None]


def test_nothing_leaves_the_browser_by_another_way(browser):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        stream, datagram = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in (tcp, udp))
        script = f"""
            const socket = new WebSocket("ws://{stream}/");
            const closed = new Promise((resolve) => socket.onclose = resolve);
            new Worker(URL.createObjectURL(new Blob([`new WebSocket("ws://{stream}/")`])));
            new SharedWorker(URL.createObjectURL(new Blob([`fetch("http://{stream}/")`])));
            ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, "/worker.js").catch(() => 0);
            new EventSource("/events");
            window.open("http://{stream}/");
            new WebTransport("https://{datagram}/").ready.catch(() => 0);
            document.head.innerHTML += `<link rel=preconnect href="http://{stream}"><link rel=prefetch href=/next>`;
            const iceServers = [
                {{urls: "stun:{datagram}"}},
                {{urls: "turn:{stream}?transport=tcp", username: "a", credential: "b"}},
            ];
            const peer = new RTCPeerConnection({{iceServers}});
            peer.createDataChannel("x");
            await peer.setLocalDescription();
            await Promise.all([closed, new Promise((resolve) => setTimeout(resolve, 700))]);
            show("all tried");
        """
        with Site({"/": shell(script)}) as site:
            assert "all tried" in rendered(browser, site.url())
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert set(site.requests) <= {"/", "/robots.txt"}


def test_a_page_makes_only_so_many_requests(browser):
    script = "await Promise.allSettled([...Array(100).keys()].map((n) => fetch(`/n${n}`))); show('done')"
    with Site({"/": shell(script)}) as site:
        assert "done" in rendered(browser, site.url())
    assert sum(path.startswith("/n") for path in site.requests) == 40


def test_a_site_that_asks_a_script_to_wait_gets_its_time(browser):
    pages = {"/": shell("show((await fetch('/api')).status)"), "/api": Reply("", 429, {"Retry-After": "9"})}
    with Site(pages) as site:
        failure = browser.fetch(site.url(), SEED)
    assert (failure.url, failure.reason, failure.retry_after) == (site.url(), Reason.BUSY, 9)


def browser_processes(pid=None):
    return [child for child in psutil.Process(pid).children(recursive=True) if child.status() != psutil.STATUS_ZOMBIE]


def test_a_script_that_hoards_memory_costs_one_page(browser):
    hoard = "const kept = []; while (kept.length < 40) kept.push(new Uint8Array(2 ** 24).fill(1)); for (;;);"
    with Site({"/hoard": shell(hoard), "/fine": shell("show('fine')")}) as site:
        failure = browser.fetch(site.url("/hoard"), SEED)
        assert failure.reason is Reason.RENDER_FAILED and "memory" in failure.detail
        assert "fine" in rendered(browser, site.url("/fine"))


def test_a_browser_that_dies_is_replaced(browser):
    def kill_once(_):
        if site.requests.count("/trigger") == 1:
            driver = next(child for child in psutil.Process().children() if "run-driver" in child.cmdline())
            driver.children()[0].kill()
        return text("survived")

    with Site(
        {"/": shell("show(await (await fetch('/trigger', {method: 'POST'})).text())"), "/trigger": kill_once}
    ) as site:
        assert "survived" in rendered(browser, site.url())
    assert site.requests.count("/trigger") == 2


def test_a_script_that_loops_costs_one_page_and_closing_leaves_no_process():
    before = set(browser_processes())
    pages = {"/loop": shell("for (;;);"), "/fine": shell("show('fine')")}
    with Site(pages) as site, rendering(render_seconds=4) as browser, ThreadPoolExecutor(2) as threads:
        loop, fine = threads.map(lambda path: browser.fetch(site.url(path), SEED), pages)
        assert (loop.reason, loop.detail) == (Reason.RENDER_FAILED, "its scripts ran for over 4 seconds")
        assert b"fine" in fine.body
        drivers = set(psutil.Process().children()) - before
        started = [process for driver in drivers for process in (driver, *browser_processes(driver.pid))]
    assert started and not running(started)


def running(processes):
    until = time.monotonic() + 20
    while (left := [process for process in processes if not has_ended(process)]) and time.monotonic() < until:
        time.sleep(0.05)
    return left


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_no_browser_outlives_a_killed_run():
    program = """
import sys
from kgcrawl.fetch.browser import AddressScope, BrowserFetcher, HttpFetcher
BrowserFetcher(HttpFetcher()).fetch(sys.argv[1], AddressScope.LOOPBACK)
"""
    asked = threading.Event()
    with Site({"/": shell("await fetch('/up'); for (;;);"), "/up": lambda _: asked.set() or "up"}) as site:
        with subprocess.Popen([sys.executable, "-c", program, site.url()]) as run:
            assert asked.wait(60)
            started = browser_processes(run.pid)
            run.kill()
        assert len(started) > 2 and not running(started)


def test_what_is_no_page_starts_no_browser():
    before = set(browser_processes())
    with Site({"/": text("plain")}) as site, rendering() as browser:
        assert (browser.fetch(site.url(), SEED).body, browser.fetch(site.url("/x"), SEED).status) == (b"plain", 404)
        assert set(psutil.Process().children()) <= before


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a browser is found outside PATH")
def test_a_missing_browser_is_named_with_the_cure(monkeypatch, tmp_path):
    monkeypatch.delenv("KGCRAWL_BROWSER", raising=False)
    monkeypatch.setitem(os.environ, "PATH", str(tmp_path))
    with pytest.raises(SettingsError, match="install Chrome, Edge or Chromium"):
        find_browser()
    with pytest.raises(SettingsError, match="not a program"):
        find_browser(str(tmp_path))


def test_a_program_that_is_no_browser_is_our_fault():
    with Site({"/": shell("")}) as site, HttpFetcher() as http, BrowserFetcher(http, sys.executable) as browser:
        failure = browser.fetch(site.url(), SEED)
    assert failure.local and "did not start as a browser" in failure.detail


@pytest.mark.parametrize(("listener", "loads"), [("show(text)", 2), ("document.body.append(text)", 4)])
def test_an_application_is_loaded_again_only_if_it_cannot_move_between_pages_faithfully(browser, listener, loads):
    script = f"""
        await fetch("/loaded", {{method: "POST"}});
        show(location.pathname);
        onpopstate = () => {{ const text = location.pathname; {listener} }};
    """
    paths = ["/one", "/two", "/three", "/four"]
    with Site(dict.fromkeys(paths, shell(script)) | {"/loaded": "ok"}) as site:
        pages = [rendered(browser, site.url(path)) for path in paths]
    assert [page.partition("<body>")[2] for page in pages] == [
        f"<main>{path}</main><p>{PROSE}</p></body></html>" for path in paths
    ]
    assert site.requests.count("/loaded") == loads
