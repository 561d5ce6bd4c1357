"""The site in a real browser, at the widths of a desktop and of a phone."""

import csv
import io
import subprocess
import threading
from html import escape
from urllib.parse import quote, urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys

from kgcrawl.api import Crawl
from kgcrawl.store.record import is_crawl
from kgcrawl.text.words import words
from tests.parse.processes import eventually
from tests.server.browser import SCREENS, browser_tab
from tests.server.cellar import GRAPES, LONG_NAME, TASTINGS, WINE
from tests.server.serving import COUNT_PAGES, serving
from tests.support.command import command_line, kgcrawl
from tests.support.site import Site, page

SOFTWARE = "urn:kgcrawl:software#"
SCRIPT = "<script>document.title = window.hit = 'hit'</script>"
IMAGE = '"><img src=x onerror="window.hit = 1"> database'
ODD_PATH = "/odd|[1]%?a=1&b='2'"


@pytest.fixture(scope="module")
def browser():
    with browser_tab() as running:
        yield running


@pytest.fixture(params=SCREENS)
def tab(browser, request):
    browser.reset(*SCREENS[request.param])
    yield browser
    assert browser.errors() == []
    assert browser.run("return document.documentElement.scrollWidth") <= browser.width


@pytest.fixture
def desktop(browser):
    browser.reset(*SCREENS["desktop"])
    yield browser
    assert browser.errors() == []


def paths(tab, selector):
    return [urlsplit(url).path for url in tab.texts(selector)]


def test_words_and_phrases_are_found_and_filtered(tab, cellar_server):
    tab.open(cellar_server)
    tab.press("/")
    with tab.leaving():
        tab.press('"rests on the skins"' + Keys.ENTER)
    assert sorted(paths(tab, "#found .url")) == ["/copy", "/guide"]
    assert tab.texts(".snippet mark") == ["rests on the skins"] * 2
    tab.click("#verdict [value=relevant]")
    assert tab.texts("#count") == ["1"]
    tab.enter("#search", "shop")
    assert tab.texts("#found .empty") == ["Nothing matches."]
    tab.open(cellar_server, "/pages", q="tables")
    assert paths(tab, "#found .url")[0] == "/C++"
    tab.open(cellar_server, "/pages", q="wine", verdict="relevant")
    tab.enter("#concept", "malbec")
    assert tab.texts("#found td > a") == ["A guide to wine"]


def test_a_pasted_address_opens_its_page_or_says_what_became_of_it(tab, cellar_server, cellar):
    tab.open(cellar_server)
    for typed, said in [
        (f" {cellar.url('/C++#top')} ", "Wine tables in C++"),
        (cellar.url("/private").removeprefix("http://"), "robots.txt forbids it"),
        (cellar.url("/nowhere"), "never saw"),
    ]:
        tab.enter("#search", typed)
        assert said in tab.texts("main")[0]


def test_a_page_is_read_with_its_structure_and_its_mentions_linked(tab, cellar_server, cellar):
    tab.open(cellar_server, "/concept", iri=WINE + "RedWine")
    assert "Chateau Margaux" in tab.texts("#individuals a")
    tab.open(cellar_server, "/concept", iri=WINE + "gamay")
    tab.follow("A guide to wine", "#passages")
    assert tab.texts("#at + a") == ["gamay"]
    assert tab.is_in_view("#at + a")
    assert {"Red wine", "Varieties"} <= set(tab.texts(".text h3"))
    assert (tab.texts(".text td"), len(tab.texts(".text li, .text pre"))) == (["malbec", "Argentina"], 3)
    assert tab.run("const table = document.querySelector('.text table'); return table.scrollWidth <= table.clientWidth")
    tab.follow("Chateau Margaux", ".text")
    assert tab.texts("h1") == ["red wine"]


def test_hostile_markdown_runs_nothing_and_loads_nothing(desktop, cellar_server, cellar, bait):
    desktop.open(cellar_server, "/page", url=cellar.url("/hostile"))
    assert {"<script>window.hit = 1</script>", "a glass of wine"} <= set(desktop.texts(".text p"))
    tags = desktop.run("return [...document.querySelectorAll('.text *')].map(e => e.localName)")
    assert set(tags) <= {"h3", "p", "a", "mark", "pre", "table", "thead", "tbody", "tr", "th", "td"}
    links = desktop.run(
        "return [...document.querySelectorAll('.text a')].map(a => [a.protocol, a.getAttributeNames()])"
    )
    assert {protocol for protocol, _ in links} == {"http:"}
    assert {name for _, names in links for name in names} <= {"class", "href", "rel", "title"}
    assert (desktop.run("return window.hit"), bait.connections) == (None, 0)


def test_highlights_are_the_words_that_counted(tab, server):
    (url,) = server.column('SELECT ?page { ?page a kg:KeptPage FILTER STRENDS(STR(?page), "/firewalls") }')
    tab.open(server, "/page", url=url)
    styles = "return [...document.querySelectorAll(arguments[0])].map(e => [e.textContent.toLowerCase(), e.className])"
    listed, highlighted = (dict(tab.run(styles, selector)) for selector in ("#evidence mark", ".text mark"))
    assert {(" ".join(words(text)), style) for text, style in highlighted.items()} <= listed.items()
    assert listed["firewall"] == "strong" and len(set(listed.values())) > 1


def test_each_word_says_where_it_was_found(tab, cellar_server, cellar):
    tab.open(cellar_server, "/page", url=cellar.url("/C++"))
    places = dict(zip(tab.texts("#evidence mark"), tab.texts("#evidence .places"), strict=True))
    assert places["wine"].startswith("in the title ×1") and places["grape"] == "in the text ×6"
    assert (tab.texts("h1 mark"), tab.texts(".text mark").count("grape")) == (["Wine"], 6)


def test_all_the_pages_that_link_to_a_page_are_listed(tab, cellar_server, cellar):
    tab.open(cellar_server, "/page", url=cellar.url("/C++"))
    tab.follow("Pages that link to it")
    assert len(set(tab.texts("#found td:first-child > a"))) == TASTINGS


def test_a_duplicate_or_a_page_that_has_gone_has_one_verdict(tab, cellar_server, cellar):
    (copy,) = cellar_server.column('SELECT ?url { ?url kg:reason "duplicate" }')
    for url in (copy, cellar.url("/sold-out")):
        tab.open(cellar_server, "/page", url=url)
        assert tab.texts("#verdict .verdict .tag") == ["not kept"]


def test_the_overview_says_why_the_crawl_stopped_and_lists_each_reason(tab, cellar_server, cellar):
    tab.open(cellar_server)
    assert (
        "sites that cannot be crawled now" in tab.texts("#state p")[0] and "was refreshed" in tab.texts("#state p")[1]
    )
    tab.click("[href$='reason=gone']")
    assert sorted(paths(tab, "#found td:first-child > a")) == ["/missing", "/sold-out"]
    assert tab.texts("#found .status") == ["HTTP 404"]


def test_chinese_has_the_same_facts(tab, cellar_server, cellar):
    tab.open(cellar_server, "/page", url=cellar.url("/old"), lang="zh")
    assert tab.texts("#fate")[0].split() == ["重定向到另一个网址，以后者为准", "→", cellar.url("/guide")]
    tab.enter("#search", cellar.url("/missing"))
    assert tab.texts("#fate")[0].split()[0].startswith("服务器上没有该网页") and tab.texts("#fate .status") == [
        "HTTP 404"
    ]
    tab.follow("概览")
    assert "目前无法爬取的网站" in tab.texts("#state p")[0]
    tab.follow("概念", ".top")
    assert tab.box("#name")["width"] > 150


def test_the_tree_marks_what_is_inferred_and_the_trail_follows_it(tab, server):
    tab.open(server, "/concepts")
    tab.find(".tree > ul > li > details > ul > li summary:has(a[href*='LanguageProcessor'])").send_keys(Keys.ENTER)
    row = ".row:has(a[href*='Compiler&via'][href$='LanguageProcessor'])"
    assert tab.find(f"{row} .inferred").text == "inferred"
    tab.click(f"{row} a")
    assert tab.texts("#trail a") == ["Concepts", "software", "language processor"]


def test_lists_answer_sensibly(tab, cellar_server):
    tab.open(cellar_server, "/concepts")
    tab.enter("#name", "red wine")
    assert tab.texts("#found a")[0] == "red wine"
    tab.follow("Gaps in coverage")
    assert tab.texts(".empty")[0].startswith("There are no gaps")
    tab.open(cellar_server, "/query", query="SELECT * { ?s ?p ?o } LIMIT 150", p=9)
    assert (tab.texts(".pager span"), len(tab.texts("#result tbody tr"))) == (["2 / 2"], 50)


def test_a_picture_is_panned_zoomed_and_opened_outwards(tab, cellar_server):
    tab.open(cellar_server, "/picture", iri=WINE + "Wine")
    assert LONG_NAME in tab.texts(".node a") and "made from" in tab.texts(".edge")
    assert len(tab.texts(".arrow")) == len(tab.texts(".edge")) == 3
    before = tab.box(".centre")
    ActionChains(tab.driver).drag_and_drop_by_offset(tab.find(".centre a"), -30, 20).perform()
    eventually(lambda: tab.box(".centre")["y"] - before["y"] == pytest.approx(20, abs=1))
    tab.find("[name=in]").click()
    eventually(lambda: tab.box(".centre")["width"] == pytest.approx(1.3 * before["width"], abs=1))
    for drawn in (8, len(GRAPES)):
        tab.find(".node:has(a[href$=Grape]) .more").send_keys(Keys.ENTER)
        eventually(lambda drawn=drawn: len(set(GRAPES) & set(tab.texts(".node a"))) == drawn)
    tab.find("[name=fit]").click()
    frame = tab.box(".frame")
    boxes = "return [...document.querySelectorAll('.node')].map(e => e.getBoundingClientRect().toJSON())"
    eventually(lambda: all(frame["left"] <= box["left"] and box["right"] <= frame["right"] for box in tab.run(boxes)))
    assert len({(box["x"], box["y"]) for box in tab.run(boxes)}) == len(GRAPES) + 4
    tab.click(".node a[href$=malbec]")
    assert tab.texts("h1") == ["malbec"]


def test_a_hypernym_in_a_picture_leads_to_its_concepts(tab, server):
    tab.open(server, "/concept", iri=SOFTWARE + "SecuritySoftware")
    before = tab.texts(".sememe.node a:first-child")
    tab.find(".sememe.node:has(a[href*=protect]) .more").send_keys(Keys.ENTER)
    (hypernym,) = eventually(lambda: set(tab.texts(".sememe.node a:first-child")) - set(before))
    tab.follow(hypernym, ".stage")
    assert "security software" in tab.texts("#found td:first-child a")


def test_a_query_is_written_in_a_blank_editor_and_its_address_can_be_kept(tab, server):
    tab.open(server, "/query", name="pages")
    tab.follow("Blank query")
    assert tab.find("#query").get_property("value") == ""
    with tab.leaving():
        tab.find("#query").send_keys("SELECT\n(6 * 7 AS ?answer)\n{}", Keys.CONTROL, Keys.ENTER)
    assert (tab.texts(".token.keyword"), tab.texts(".token.variable")) == (["SELECT", "AS"], ["?answer"])
    assert len(tab.texts(".show-line-numbers .pce-line")) == 3
    tab.driver.get(tab.driver.current_url)
    assert tab.texts("#result td") == ["42"]


def test_a_changed_query_loses_its_name_and_survives_the_language_switch(tab, cellar_server):
    tab.open(cellar_server, "/query", name="pages")
    text = "SELECT ?title { ?page a kg:KeptPage ; dcterms:title ?title }"
    tab.type_over("#query", text)
    tab.follow("中文")
    assert (tab.find("#query").get_property("value"), tab.texts("#editor h2")) == (text, ["自定义查询"])
    tab.click("#editor button")
    assert tab.texts("#editor h2") == ["自定义查询"]
    download = cellar_server.get(tab.link("CSV").get_dom_attribute("href"))
    assert download.headers["Content-Disposition"] == 'attachment; filename="result.csv"'
    assert not any(row[0].startswith("=") for row in csv.reader(io.StringIO(download.content.decode("utf-8-sig"))))


def test_run_brings_the_result_or_the_fault_into_view(tab, cellar_server):
    tab.open(cellar_server, "/query", name="coverage")
    tab.click("#editor button")
    assert tab.is_in_view("#result tbody tr")
    for query, cause in [
        ("SELECT\n?page (COUNT(*) AS ?n)\n{ ?page a ?type }\nGROUP BY ?type", "?page"),
        ('SELECT * {\n?page dcterms:title "wine }\nLIMIT 1', "quot"),
    ]:
        tab.type_over("#query", query)
        tab.click("#editor button")
        assert tab.is_in_view("#problem")
        assert "line 2" in tab.texts("#problem")[0] and cause in tab.texts("#problem")[0]
        assert tab.texts(".faulty") == [query.splitlines()[1]]


def test_a_variable_is_set_to_an_address_as_it_is_pasted(tab, cellar_server, cellar):
    tab.open(cellar_server, "/query", name="evidence")
    tab.enter("[name='set.page']", f" {cellar.url('/C++')}")
    assert set(paths(tab, "#result .url")) == {"/C++"}


def test_questions_are_answered_by_key_and_button_and_any_page_is_marked(tab, marked_server, cellar):
    server, folder = marked_server

    def marks():
        return {page.url: page.mark for page in Crawl(folder).pages() if page.mark is not None}

    def kept():
        return {page.url for page in Crawl(folder).pages() if page.relevant}

    tab.open(server, "/review")
    (first,), kept_before = tab.texts("#question .url.quiet"), kept()
    assert first == Crawl(folder).review(1)[0].url and tab.texts("#question blockquote") != [""]
    with tab.leaving():
        tab.press("n" if first in kept_before else "y")
    eventually(lambda: not tab.texts(".busy"))
    assert marks() == {first: first not in kept_before}
    assert tab.texts("#kept") == [str(len(kept()))]
    changed = [len(kept() - kept_before), len(kept_before - kept())]
    assert (
        tab.texts("#effect .verdict .tag") == [f"{sign}{n}" for sign, n in zip("+−", changed, strict=True) if n] != []
    )

    (second,) = tab.texts("#question .url.quiet")
    tab.follow("Skip")
    (third,) = tab.texts("#question .url.quiet")
    tab.click("#question [value=relevant]")
    assert len({first, second, third}) == 3 and marks()[third] is True
    for _ in range(2):
        with tab.leaving():
            tab.press("u")
    assert marks() == {}

    (copy,) = (page for page in Crawl(folder).pages() if page.duplicate_of)
    tab.open(server, "/page", url=copy.url)
    tab.click("[value=irrelevant]")
    assert (tab.texts("header .url"), tab.texts("#verdict .marked")) == ([copy.url], ["marked not relevant"])
    assert tab.texts("#verdict button") == ["Mark relevant", "Clear"]
    tab.open(server, "/page", url=copy.duplicate_of)
    assert tab.texts("#verdict .verdict .tag") == ["not relevant", "marked not relevant"]
    tab.click("[value=clear]")
    assert tab.texts("#verdict .verdict .tag") == ["relevant"]


@pytest.fixture(scope="module")
def marked_server(cellar, tmp_path_factory):
    folder = cellar.copy(tmp_path_factory.mktemp("marked"))
    with serving(folder) as running:
        yield running, folder


def test_a_page_of_another_site_runs_no_query(desktop, server):
    address = f"{server.origin}/query?query={quote('ASK {}')}"
    html = f'<img src="{server.endpoint}?query={quote("ASK {}")}"><a href="{escape(address)}">Look</a>'
    with Site({"/": html}) as site:
        desktop.open(site)
        desktop.follow("Look")
        desktop.errors()  # Firefox tells of the image that was refused
        assert "has not been run" in desktop.find("#outcome .notice").text
    desktop.click("#editor button")
    assert desktop.texts("#result td") == ["true"]


@pytest.fixture
def held_crawl(tmp_path):
    """A run whose site answers for each of two pages only when it is let, and a server of that crawl."""
    home, last = threading.Event(), threading.Event()
    text = f"{IMAGE} {SCRIPT} " + "A database is software, and so is a compiler. " * 9
    pages = {
        "/": lambda _: home.wait(120) and page("Software", "All about software.", {ODD_PATH: IMAGE}),
        "/robots.txt": "",
    }
    with Site(pages, fallback=lambda _: last.wait(120) and page(SCRIPT, text)) as site:
        folder = tmp_path / "爬 取"
        options = ("--out", folder, "--delay", 0, "--link-threshold", 0, "--workers", 1, "--no-reasoning")
        with subprocess.Popen(command_line("run", "software", site.url(), *options), stdout=subprocess.DEVNULL) as run:
            try:
                eventually(lambda: is_crawl(folder) and "/" in site.requests)
                with serving(folder) as server:
                    yield server, folder, home, last, run
            finally:
                run.kill()


def test_the_site_and_the_endpoint_follow_a_run_and_crawled_markup_stays_text(desktop, held_crawl):
    tab, (server, folder, home, last, run) = desktop, held_crawl
    compiler = "/concept?iri=urn:kgcrawl:software%23Compiler"
    assert server.column(COUNT_PAGES) == ["0"]
    for path in ("/pages", "/pages?q=software", "/concepts", compiler, "/query"):
        assert server.get(path).ok
    tab.open(server)
    assert (tab.texts("#requested"), tab.texts("h1 .tag")) == (["0"], ["running"])
    tab.run("window.neverReloaded = true; getSelection().selectAllChildren(document.querySelector('main'))")
    home.set()
    eventually(lambda: tab.texts("#requested") == ["1"])
    assert "Harvest curve" in tab.run("return String(getSelection())")

    eventually(lambda: server.column(COUNT_PAGES) == ["1"])
    assert kgcrawl("query", folder, COUNT_PAGES, "--format", "csv").stdout.split()[1:] == ["1"]
    (url,) = server.column("SELECT ?page { ?page a kg:Page }")
    assert "software" in server.texts("/page", ".text mark", url=url)
    (waiting,) = server.column("SELECT ?url { ?page kg:linksTo ?url }")
    assert server.texts("/page", "h1", url=waiting) == ["This URL waits to be fetched"]
    assert run.poll() is None

    tab.reset(*SCREENS["phone"])
    tab.open(server)
    tab.run("window.neverReloaded = true; document.querySelector('#figures a').focus({focusVisible: true})")
    last.set()
    eventually(lambda: tab.texts("h1 .tag") == ["stopped"] and SCRIPT in tab.texts("#best a"))
    assert tab.texts("#requested") == ["2"]
    assert tab.run("return window.neverReloaded && document.activeElement.matches('#figures a')")
    assert run.wait(120) == 0
    eventually(lambda: len(server.column("SELECT ?page { ?page kg:pageRank ?rank }")) == 2)

    for path in ("/", f"/pages?q={quote(SCRIPT)}", compiler, "/query?name=pages", f"/page?url={quote(waiting)}"):
        tab.open(server, path)
        assert SCRIPT in tab.texts("main")[0]
        assert (tab.texts("main script, main img"), tab.run("return window.hit")) == ([], None)
    assert tab.driver.title.startswith(SCRIPT)
    assert IMAGE in tab.find("#way").text
