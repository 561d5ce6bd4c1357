"""The site in headless Chromium, and a crawl that goes on while it is served."""

import subprocess
import threading
from html import escape
from urllib.parse import quote

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from kgcrawl.store.record import is_crawl
from tests.parse.processes import eventually
from tests.server.browser import chromium, set_screen
from tests.server.serving import COUNT_PAGES, serving
from tests.support.command import command_line, kgcrawl
from tests.support.site import Site, page

SCRIPT = "<script>document.title = window.hit = 'hit'</script>"
IMAGE = '"><img src=x onerror="window.hit = 1"> database'
ODD_PATH = "/odd|[1]%?a=1&b='2'"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def tab(browser):
    set_screen(browser, 1280, 900)
    browser.get_log("browser")
    yield browser
    browser.execute_cdp_cmd("Network.clearBrowserCookies", {})
    browser.get("about:blank")


def texts(tab, selector):
    return tab.execute_script("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)


def find(tab, selector):
    return eventually(lambda: tab.find_elements(By.CSS_SELECTOR, selector))[0]


def follow(tab, text):
    eventually(lambda: tab.find_elements(By.PARTIAL_LINK_TEXT, text))[0].send_keys(Keys.ENTER)


def test_from_the_overview_to_a_page_by_keyboard(tab, server):
    tab.get(server.origin)
    assert find(tab, ".chart polyline").rect["width"] > 400
    find(tab, "body").send_keys(Keys.TAB)
    assert tab.switch_to.active_element.text == "Skip to the content"
    follow(tab, "Concepts")
    find(tab, "summary:has(a[href$='SecuritySoftware'])").send_keys(Keys.ENTER)
    follow(tab, "firewall")
    assert find(tab, ".graph .centre text").text == "firewall"
    follow(tab, "A firewall and a password manager")
    find(tab, ".text mark")
    assert "firewall" in texts(tab, ".text mark")
    assert tab.get_log("browser") == []


def test_the_editor_runs_a_query_and_its_address_can_be_kept(tab, server):
    tab.get(f"{server.origin}/query")
    follow(tab, "by-inherited-concept")
    find(tab, "[name='set.concept']").send_keys("安全软件", Keys.ENTER)
    eventually(lambda: set(texts(tab, "#result td:first-child")) == {":SecuritySoftware"})
    tab.get(f"{server.origin}/query")
    find(tab, "#query").clear()
    find(tab, "#query").send_keys("SELECT (6 * 7 AS ?answer) {", Keys.CONTROL, Keys.ENTER)
    assert "ends too soon" in find(tab, "#problem").text
    find(tab, "#query").send_keys("}", Keys.CONTROL, Keys.ENTER)
    eventually(lambda: texts(tab, "#result td") == ["42"])
    address = tab.current_url
    tab.get("about:blank")
    tab.get(address)
    assert texts(tab, "#result td") == ["42"]


def test_the_language_switch_keeps_the_place_and_is_remembered(tab, server):
    tab.get(f"{server.origin}/pages?q=virus")
    follow(tab, "中文")
    eventually(lambda: texts(tab, "button") == ["搜索"])
    assert find(tab, "[name=q]").get_attribute("value") == "virus"
    follow(tab, "概览")
    eventually(lambda: "收获率曲线" in texts(tab, "h2"))


def test_nothing_overflows_a_narrow_screen(tab, server):
    url = server.column("SELECT ?page { ?page a kg:KeptPage }")[0]
    concept = "/concept?iri=urn:kgcrawl:software%23Database"
    set_screen(tab, 360, 700)
    for path in ("/", "/concepts", "/concepts?view=gaps", concept, "/pages", f"/page?url={url}", "/query"):
        tab.get(server.origin + path)
        assert tab.execute_script("return document.documentElement.scrollWidth") <= 360, path


def test_a_page_of_another_site_runs_no_query(tab, server):
    address = f"{server.origin}/query?query={quote('ASK {}')}"
    html = f'<img src="{server.endpoint}?query={quote("ASK {}")}"><a href="{escape(address)}">Look</a>'
    with Site({"/": html}) as site:
        tab.get(site.url())
        follow(tab, "Look")
        assert "has not been run" in find(tab, "#editor ~ .notice").text
    find(tab, "#editor button").click()
    eventually(lambda: texts(tab, "#result td") == ["true"])


@pytest.fixture
def held_crawl(tmp_path):
    """A run whose site answers for each of two pages only when it is let, and a server of that crawl."""
    home, last = threading.Event(), threading.Event()
    words = f"{IMAGE} {SCRIPT} " + "A database is software, and so is a compiler. " * 9
    pages = {
        "/": lambda _: home.wait(120) and page("Software", "All about software.", {ODD_PATH: IMAGE}),
        "/robots.txt": "",
    }
    with Site(pages, fallback=lambda _: last.wait(120) and page(SCRIPT, words)) as site:
        folder = tmp_path / "爬 取"
        options = ("--out", folder, "--delay", 0, "--link-threshold", 0, "--workers", 1, "--no-reasoning")
        with subprocess.Popen(command_line("run", "software", site.url(), *options), stdout=subprocess.DEVNULL) as run:
            try:
                eventually(lambda: is_crawl(folder) and "/" in site.requests)
                with serving(folder) as server:
                    yield server, folder, home, last, run
            finally:
                run.kill()


def test_the_endpoint_follows_a_run_from_its_start(held_crawl):
    server, folder, home, last, run = held_crawl
    assert server.column(COUNT_PAGES) == ["0"]
    for path in ("/", "/pages", "/concepts", "/concept?iri=urn:kgcrawl:software%23Database", "/query"):
        assert server.get(path).ok
    home.set()
    eventually(lambda: server.column(COUNT_PAGES) == ["1"])
    assert kgcrawl("query", folder, COUNT_PAGES, "--format", "csv").stdout.split()[1:] == ["1"]
    (url,) = server.column("SELECT ?page { ?page a kg:Page }")
    assert "software" in server.texts("/page", ".text mark", url=url)
    (waiting,) = server.column("SELECT ?url { ?page kg:linksTo ?url }")
    assert "Not fetched" in server.texts("/page", "main", url=waiting)[0]
    assert run.poll() is None
    last.set()
    assert run.wait(120) == 0
    eventually(lambda: len(server.column("SELECT ?page { ?page kg:pageRank ?rank }")) == 2)
    for iri in server.column("SELECT ?page { ?page a kg:Page }"):
        assert server.texts("/page", "#verdict", url=iri)


def test_the_overview_is_live_and_crawled_markup_stays_text(tab, held_crawl):
    server, _, home, last, _ = held_crawl
    tab.get(server.origin)
    tab.execute_script("window.neverReloaded = true")
    assert (texts(tab, "#requested"), texts(tab, "h1 .tag")) == (["0"], ["running"])
    home.set()
    eventually(lambda: texts(tab, "#requested") == ["1"])
    last.set()
    eventually(lambda: texts(tab, "h1 .tag") == ["stopped"] and SCRIPT in texts(tab, "#best a"))
    assert tab.execute_script("return window.neverReloaded")
    shown = tab.execute_script("return [...document.links].find(a => a.textContent == arguments[0]).href", SCRIPT)
    concept = "/concept?iri=urn:kgcrawl:software%23Database"
    for path in ("/", f"/pages?q={quote(SCRIPT)}", concept, "/query?name=pages", shown.removeprefix(server.origin)):
        tab.get(server.origin + path)
        eventually(lambda: SCRIPT in "".join(texts(tab, "main")))
        assert not tab.find_elements(By.CSS_SELECTOR, "main script, main img")
        assert tab.execute_script("return window.hit") is None
    assert tab.title.startswith(SCRIPT)
    assert IMAGE in find(tab, "#way").text
    assert tab.get_log("browser") == []
