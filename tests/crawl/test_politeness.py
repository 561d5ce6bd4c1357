import signal
import socket
import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise

import pytest

import kgcrawl
from kgcrawl.crawl.politeness import Politeness
from kgcrawl.fetch.limits import Limits
from tests.crawl.crawling import (
    ONTOLOGY,
    SCORING,
    SETTINGS,
    SHORT_RESTS,
    article,
    asked,
    by_path,
    crawl,
    in_turn,
    outcome,
    reasons,
    table_of,
    text_file,
    tree,
)
from tests.support.site import Reply, Site


def gaps(site):
    return [after.time - before.time for before, after in pairwise(site.visits)]


def busy(status, seconds):
    return Reply("", status, {"Retry-After": seconds})


def test_each_host_gets_its_delay_and_hears_who_calls(tmp_path):
    slower = tree(3) | {"/robots.txt": text_file("User-agent: *\nCrawl-delay: 0.6")}
    with Site(tree(5)) as usual, Site(slower, "127.0.0.2") as slow:
        crawl(tmp_path, usual.url("/0"), slow.url("/0"), delay=0.25)
    assert (len(usual.visits), len(slow.visits)) == (6, 4)
    assert min(gaps(usual)) >= 0.25 and min(gaps(slow)) >= 0.6
    assert usual.requests[0] == slow.requests[0] == "/robots.txt"
    assert {visit.headers["User-Agent"].split("/")[0] for visit in usual.visits} == {"kgcrawl"}


@pytest.mark.parametrize("per_host", [1, 3])
def test_a_host_has_no_more_requests_at_a_time_than_allowed(tmp_path, per_host):
    open_now, seen = set(), []

    def slowly(request):
        open_now.add(request.path)
        seen.append(len(open_now))
        time.sleep(0.15)
        open_now.remove(request.path)
        return article(request.path)

    rules = text_file("User-agent: mybot\nDisallow: /7\n\nUser-agent: *\nDisallow: /")
    with Site({"/robots.txt": rules}, fallback=slowly) as site:
        crawl(tmp_path, *(site.url(f"/{n}") for n in range(8)), per_host=per_host, user_agent="MyBot/2")
    assert (max(seen), len(seen)) == (per_host, 7)
    assert {visit.headers["User-Agent"] for visit in site.visits} == {"MyBot/2"}


def test_every_spelling_of_a_host_shares_one_turn():
    same = ["http://example.org/", "https://example.org/", "http://www.example.org/a", "http://example.org./"]
    table = table_of([*same, "http://example.org:8080/", "http://news.example.org/"])
    politeness = Politeness(table, kgcrawl.Settings(), Limits(), {})
    politeness.begin(0)
    assert (politeness.waits(list(range(6))) > 0).tolist() == [True] * 4 + [False] * 2


@pytest.fixture(scope="module")
def ailing(tmp_path_factory):
    """One crawl of many hosts, each with its own trouble."""
    troubles = {
        "well": {},
        "robots-for-now": {"/robots.txt": in_turn(Reply("", 503), Reply("", 500), text_file(""))},
        "robots-for-good": {"/robots.txt": Reply("", 500)},
        "429": {"/1": in_turn(busy(429, 1), article(1))},
        "503": {"/1": in_turn(busy(503, 1), article(1))},
        "reset": {"/1": in_turn(None, None, None, article(1))},
        "bad-pages": dict.fromkeys(["/1", "/2"], in_turn(None)),
        "away": {"/0": busy(429, 7200)},
        "slothful": {"/robots.txt": text_file("User-agent: *\nCrawl-delay: 9999")},
        "down": {"/0": article("down", ["/a", "/b", "/c"])} | dict.fromkeys(["/a", "/b", "/c"], in_turn(None)),
    }
    with ExitStack() as stack:
        sites = {name: stack.enter_context(Site(tree(6, fan=5) | pages)) for name, pages in troubles.items()}
        seeds, told = [site.url("/0") for site in sites.values()], []
        result = crawl(tmp_path_factory.mktemp("ailing"), *seeds, limits=SHORT_RESTS, told=told, max_pages=500)
        yield sites, result, told


@pytest.mark.parametrize("name", ["well", "robots-for-now", "429", "503", "reset"])
def test_a_passing_trouble_costs_no_page(ailing, name):
    sites, result, _ = ailing
    assert {f"/{n}" for n in range(6)} <= by_path(result, sites[name]).keys()


@pytest.mark.parametrize("name", ["429", "503"])
def test_the_whole_host_rests_for_as_long_as_it_asks(ailing, name):
    site = ailing[0][name]
    assert gaps(site)[site.requests.index("/1")] >= 1


def test_nothing_is_fetched_until_robots_txt_answers(ailing):
    sites, result, _ = ailing
    assert sites["robots-for-now"].requests[:4] == ["/robots.txt"] * 3 + ["/0"]
    assert sites["robots-for-good"].requests == ["/robots.txt"] * 6
    assert reasons(result, sites["robots-for-good"])["/0"] == "robots-unreachable"


def test_pages_that_always_fail_do_not_take_their_host_with_them(ailing):
    sites, result, _ = ailing
    assert {"/3", "/4", "/5"} <= by_path(result, sites["bad-pages"]).keys()


def test_sites_that_cannot_be_crawled_are_set_aside_and_named(ailing):
    sites, result, told = ailing
    assert reasons(result, sites["away"])["/0"] == "busy" and asked(sites["away"]) == ["/0"]
    assert reasons(result, sites["slothful"])["/0"] == "robots-disallowed" and not asked(sites["slothful"])
    assert "host-down" in {reasons(result, sites["down"])[path] for path in ("/a", "/b", "/c")}
    assert outcome(result) == "sites-set-aside"
    assert sum("Could not crawl" in line for line in told) == 3 and "other sites" in told[-1]


def crawl_until_all_hosts_rest(folder, *seeds, delay=0):
    watcher = kgcrawl.Watcher(progress=lambda progress: progress.pause and signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        kgcrawl.run(ONTOLOGY, seeds, folder, replace(SETTINGS, delay=delay), SCORING, watcher=watcher)


def test_a_rest_outlasts_the_run(tmp_path):
    with (
        Site({"/": in_turn(busy(429, 4), article("short"))}) as short,
        Site({"/": busy(503, 7200)}) as long,
        Site(tree(2)) as well,
    ):
        crawl_until_all_hosts_rest(tmp_path, short.url(), long.url(), well.url("/0"))
        told = []
        result = crawl(tmp_path, told=told)
    assert short.requests == ["/robots.txt", "/"] * 2 and gaps(short)[1] >= 4
    assert long.requests == ["/robots.txt", "/"] and reasons(result, long)["/"] == "busy"
    assert "it asked for a rest of" in told[-1]


def test_the_delay_outlasts_the_run(tmp_path):
    with Site(tree(3)) as site:
        crawl_until_all_hosts_rest(tmp_path, site.url("/0"), delay=2)
        crawl(tmp_path, max_pages=1)
    assert gaps(site)[0] >= 2


def test_a_host_that_is_down_is_named_and_the_same_command_works_once_it_is_up(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        site = Site(tree(2), port=closed.getsockname()[1])
        with pytest.raises(kgcrawl.KgcrawlError, match=r"gave no page \(connection-failed: Connection refused"):
            crawl(tmp_path, site.url("/0"), limits=SHORT_RESTS)
    with site:
        assert by_path(crawl(tmp_path, site.url("/0")), site).keys() == {"/0", "/1"}


def test_requests_never_exceed_the_concurrency(tmp_path):
    pages, busy, most = tree(400), set(), []

    def answer(request):
        busy.add(request.path)
        most.append(len(busy))
        time.sleep(0.01)
        busy.remove(request.path)
        return pages.get(request.path, "")

    with Site(fallback=answer) as site:
        crawl(tmp_path, site.url("/0"), concurrency=4, per_host=16)
    assert len(asked(site)) == 400
    assert 1 < max(most) <= 4
