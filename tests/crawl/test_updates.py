"""The weekly job: a refresh loses no page, and finds the links that the next run follows."""

import shutil
import signal
from dataclasses import replace

import pytest

import kgcrawl
from tests.crawl.crawling import ONTOLOGY, SCORING, article, asked, by_path, crawl, prose, reasons, sitemap, text_file
from tests.support.site import Reply, Site, page, redirect

ARTICLES = [f"/news/{n}" for n in range(20)]
MAINTENANCE = page("Down for maintenance", "We are down for scheduled maintenance. Please check back soon.")


def feed(*paths):
    items = "".join(f"<item><title>Database</title><link>{path}</link></item>" for path in paths)
    return Reply(f'<rss version="2.0"><channel>{items}</channel></rss>', headers={"Content-Type": "text/xml"})


def index(*paths):
    return page("Cupboard", prose("index", on_topic=False), dict.fromkeys(paths, "read"))


def healthy():
    return {path: article(path) for path in [*ARTICLES, "/mapped", "/fed"]} | {
        "/robots.txt": text_file("Sitemap: /map.xml"),
        "/": article("home", ["/index", "/feed", "/about"], on_topic=False),
        "/about": article("about", on_topic=False),
        "/index": index(*ARTICLES),
        "/map.xml": sitemap(["/mapped"]),
        "/feed": feed("/fed"),
    }


@pytest.fixture(scope="module")
def first_week(tmp_path_factory):
    with Site(healthy()) as site:
        yield site, crawl(tmp_path_factory.mktemp("week"), site.url(), per_host=4).folder


@pytest.fixture
def next_week(first_week, tmp_path):
    site, folder = first_week
    site.pages, site.fallback, site.visits = healthy(), Reply("", 404), []
    return site, kgcrawl.Crawl(shutil.copytree(folder, tmp_path / "crawl"))


def kept(result):
    return {found.url: result.text(found) for found in result.pages() if found.relevant}


def in_our_own_words(request):
    return page("Hold on", f"Our gnomes are polishing {request.path} until 10:{len(request.path)}. Have some tea.")


OUTAGES = {
    "a maintenance page": ({}, MAINTENANCE),
    "a notice that only its repetition gives away": ({}, in_our_own_words),
    "a permanent redirect to a maintenance page": ({"/sorry": MAINTENANCE}, redirect("/sorry", 301)),
    "a permanent redirect to its front page, which is such a notice": ({"/": in_our_own_words}, redirect("/", 301)),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_no_page_is_lost_while_a_site_answers_everything_with(next_week, outage):
    (site, result), told = next_week, []
    before = kept(result), reasons(result, site)
    assert len(before[0]) == 22
    site.pages, site.fallback = OUTAGES[outage]
    counts = result.refresh(watcher=kgcrawl.Watcher(told.append))
    assert kept(result) == before[0] and counts.keys() <= {"failed", "moved"}
    assert "stay as they were" in told[-1]
    site.pages = healthy()
    assert result.refresh().keys() <= {"unchanged", "changed"}
    assert kept(result) == before[0] and reasons(result, site).items() >= before[1].items()


def test_a_page_that_was_ever_relevant_is_revisited(next_week):
    site, result = next_week
    before = kept(result)
    site.pages |= {"/news/1": article("lapsed", on_topic=False), "/news/2": Reply("", 404)}
    site.pages["/news/3"] = redirect("/", 301)
    result.refresh()
    assert len(kept(result)) == 19
    site.pages = healthy()
    result.refresh()
    assert kept(result) == before


def test_a_refresh_that_is_cut_short_stores_no_notice(next_week):
    site, result = next_week
    before = kept(result)
    site.pages = healthy() | {"/news/0": in_our_own_words}

    def stop_after_it(progress):
        if "/news/5" in site.requests:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        result.refresh(kgcrawl.Settings(per_host=1), watcher=kgcrawl.Watcher(progress=stop_after_it))
    assert "/news/0" in site.requests and kept(result) == before


def test_an_outage_behind_a_redirect_is_no_move(next_week):
    site, result = next_week
    site.pages |= {"/news/1": redirect("/sorry"), "/sorry": Reply("", 501)}
    assert "moved" not in result.refresh()
    assert "/news/1" not in reasons(result, site)


def test_the_next_run_spends_nothing_on_the_walls_that_a_refresh_met(next_week):
    site, result = next_week
    site.pages |= {path: redirect(f"/wall?then={path}") for path in ARTICLES}
    site.fallback = MAINTENANCE
    result.refresh()
    site.visits.clear()
    kgcrawl.run(ONTOLOGY, out=result.folder)
    assert not asked(site)
    site.fallback = lambda request: article(f"behind {request.path}")
    result.refresh()
    assert site.url("/wall?then=/news/0") in kept(result)


def test_a_refresh_revisits_what_a_stricter_run_dropped_but_nothing_that_is_denied(next_week):
    site, result = next_week
    crawl(result.folder, language="de", deny="/news/1$")
    assert not kept(result)
    result.refresh()
    assert "/news/2" in asked(site) and "/news/1" not in asked(site)


@pytest.mark.parametrize("drop", ["mark", "rescore"])
def test_a_refresh_revisits_a_page_that_was_relevant_before_a(next_week, drop):
    site, result = next_week
    if drop == "mark":
        result.mark(site.url("/news/2"), False)
    else:
        result.rescore(scoring=replace(SCORING, page_threshold=1))
    assert site.url("/news/2") not in kept(result)
    result.refresh()
    assert "/news/2" in asked(site)


def test_a_mark_moves_with_its_page(next_week):
    site, result = next_week
    result.mark(site.url("/about"), True)
    site.pages |= {"/about": redirect("/about-us", 301), "/about-us": site.pages["/about"]}
    result.refresh()
    moved = by_path(result, site)["/about-us"]
    assert (moved.mark, moved.relevant) == (True, True)


def test_a_seed_that_redirects_is_asked_again(tmp_path):
    with Site({"/": redirect("/v1"), "/v1": article("old"), "/v2": article("new")}) as site:
        result = crawl(tmp_path, site.url("/"))
        site.pages["/"] = redirect("/v2")
        result.refresh()
        crawl(tmp_path)
    assert by_path(result, site).keys() == {"/v1", "/v2"}


def test_a_refresh_and_a_run_find_what_hubs_sitemaps_and_feeds_have_added(next_week):
    site, result = next_week
    new = ["/news/new", "/mapped-new", "/fed-new"]
    site.pages |= {path: article(path) for path in new}
    site.pages |= {"/index": index(new[0], *ARTICLES), "/map.xml": sitemap([new[1]]), "/feed": feed("/fed", new[2])}
    result.refresh()
    assert {"/", "/index", "/map.xml", "/feed"} <= set(asked(site)) and "/about" not in asked(site)
    site.visits.clear()
    kgcrawl.run(ONTOLOGY, out=result.folder)
    assert sorted(asked(site)) == sorted(new)
    assert all(by_path(result, site)[path].relevant for path in new)


def test_new_links_beside_the_same_text_are_followed_and_make_no_new_version(next_week):
    site, result = next_week
    before = by_path(result, site)["/news/0"]
    site.pages["/news/0"] = article("/news/0").replace("<ul>", '<nav><a href="/latest">Latest</a></nav><ul>')
    assert result.refresh().keys() == {"unchanged"}
    assert by_path(result, site)["/news/0"].id == before.id and reasons(result, site)["/latest"] == "waiting"


def test_twins_that_change_together_are_no_notice(tmp_path):
    with Site({"/": article("monday"), "/index.html": article("monday")}) as site:
        result = crawl(tmp_path, site.url(), site.url("/index.html"))
        site.pages = dict.fromkeys(site.pages, page("Database", "Tuesday brings wholly different database news. " * 9))
        assert result.refresh() == {"changed": 2}
    assert [text.split()[1] for text in kept(result).values()] == ["Tuesday"]
