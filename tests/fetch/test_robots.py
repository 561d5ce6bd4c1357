import codecs

import pytest

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.agent import user_agent_for
from kgcrawl.fetch.http import HttpFetcher
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.robots import ROBOTS_BYTES, fetch_robots, parse_robots
from tests.support.site import Reply, Site, redirect

RULES = (
    "User-agent: *\nDisallow: /private\nAllow: /private/open\nDisallow: /内部\nCrawl-delay: 2.5\nSitemap: /map.xml\n"
)
HOME = "http://example.test"


def allowed(text, paths, user_agent=None):
    robots = parse_robots(text.encode(), HOME + "/robots.txt", user_agent or user_agent_for())
    return [path for path in paths if robots.allows(HOME + path)]


@pytest.mark.parametrize(
    "body",
    [RULES.encode(), codecs.BOM_UTF8 + RULES.encode(), RULES.encode("utf-16"), RULES.replace("\n", "\r").encode()],
    ids=["plain", "bom", "utf-16", "cr"],
)
def test_rules_delay_and_sitemaps(fetcher, body):
    with Site({"/robots.txt": Reply(body, headers={"Content-Type": "application/x-odd"})}) as site:
        robots = fetch_robots(fetcher, site.origin, AddressScope.LOOPBACK)
    paths = ["/", "/private/a", "/private/open", "/%E5%86%85%E9%83%A8/a"]
    assert [robots.allows(site.url(path)) for path in paths] == [True, False, True, False]
    assert (robots.delay, robots.sitemaps) == (2.5, (site.url("/map.xml"),))


@pytest.mark.parametrize("status", [401, 403, 404, 410])
def test_a_missing_file_allows_everything(fetcher, status):
    with Site({"/robots.txt": Reply("User-agent: *\nDisallow: /", status)}) as site:
        assert fetch_robots(fetcher, site.origin, AddressScope.LOOPBACK).allows(site.url("/a"))


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_server_in_trouble_is_asked_again(fetcher, status):
    with Site({"/robots.txt": Reply("", status, {"Retry-After": "7"})}) as site:
        failure = fetch_robots(fetcher, site.origin, AddressScope.LOOPBACK)
    assert (failure.reason, failure.retry, failure.retry_after) == (Reason.ROBOTS_UNREACHABLE, True, 7)


def test_a_timeout_is_retried():
    def stall(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\nUser-agent: *\n")
        site.stopped.wait()

    with Site({"/robots.txt": stall}) as site, HttpFetcher(limits=Limits(response_seconds=0.3)) as fetcher:
        failure = fetch_robots(fetcher, site.origin, AddressScope.LOOPBACK)
    assert (failure.reason, failure.retry) == (Reason.ROBOTS_UNREACHABLE, True)


@pytest.mark.parametrize(("hops", "obeyed"), [(5, True), (6, False)])
def test_five_redirects_are_followed_to_any_host(fetcher, hops, obeyed):
    pages = {f"/{hop}": redirect(f"/{hop + 1}") for hop in range(1, hops)} | {f"/{hops}": RULES}
    with Site(pages, host="127.0.0.2") as other, Site({"/robots.txt": redirect(other.url("/1"))}) as site:
        assert fetch_robots(fetcher, site.origin, AddressScope.LOOPBACK).allows(site.url("/private")) is not obeyed


def test_the_address_rule_holds_for_robots_and_its_redirects(monkeypatch):
    with Site({"/robots.txt": RULES}) as inner, Site(fallback=redirect(inner.url("/robots.txt"))) as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)  # which stands in for a public site
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with HttpFetcher() as fetcher:
            assert fetch_robots(fetcher, inner.origin, AddressScope.PUBLIC).reason is Reason.PRIVATE_ADDRESS
            failure = fetch_robots(fetcher, "http://far.test", AddressScope.LINK_LOCAL)
        assert (failure.reason, failure.retry, inner.connections) == (Reason.ROBOTS_UNREACHABLE, False, 0)


def test_a_long_file_is_obeyed_up_to_the_cap(fetcher):
    start, last = "User-agent: *\nDisallow: /early\n", "\nDisallow: /"
    text = start + "#" * (ROBOTS_BYTES - len(start) - len(last)) + last + "late\n" + "#" * 2**20
    with Site({"/robots.txt": text}) as site:
        robots = fetch_robots(fetcher, site.origin, AddressScope.LOOPBACK)
    assert [robots.allows(site.url(path)) for path in ("/early", "/late", "/other")] == [False, True, True]


@pytest.mark.parametrize(
    ("user_agent", "paths"),
    [
        (None, ["/all", "/mine"]),
        ("MyBot/2.0 (+https://example.test)", ["/all"]),
        ("Mozilla/5.0 (compatible; mybot/2.0)", ["/all"]),
        ("Stranger", ["/all", "/mine"]),
    ],
)
def test_rules_for_kgcrawl_bind_under_any_name(user_agent, paths):
    text = "User-agent: *\nDisallow: /all\n\nUser-agent: KGCrawl/0.1\nUser-agent: x\nDisallow: /kg\n\n"
    text += "User-agent: MyBot\nDisallow: /mine"
    assert allowed(text, ["/all", "/kg", "/mine"], user_agent) == paths


def test_the_groups_of_others_do_not_bind():
    text = "User-agent: kg\nUser-agent: crawler\nDisallow: /a\n\nUser-agent: 蜘蛛\nUser-agent: * # all\nDisallow: /b"
    assert allowed(text, ["/a", "/b"]) == ["/a"]


@pytest.mark.parametrize("between", ["Crawl-delay: 3", "Sitemap: /map.xml", "Host: a.test", "Odd: line", ""])
def test_only_a_rule_ends_a_run_of_user_agent_lines(between):
    text = f"User-agent: kgcrawl\n{between}\nUser-agent: other\nDisallow: /a\nUser-agent: other\nDisallow: /b"
    assert allowed(text, ["/a", "/b"]) == ["/b"]


def test_a_delay_binds_only_the_agents_named_above_it():
    text = b"User-agent: slow\nCrawl-delay: 600\nSitemap: /map.xml\n\nUser-agent: *\nDissallow: /a"
    robots = parse_robots(text, HOME + "/robots.txt", "kgcrawl")
    assert (robots.delay, robots.sitemaps, robots.allows(HOME + "/a")) == (None, (HOME + "/map.xml",), False)


def test_a_page_of_html_allows_everything():
    assert allowed("<html><body>Not found</body></html>", ["/a"]) == ["/a"]
