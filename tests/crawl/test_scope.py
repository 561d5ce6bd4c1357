"""Where a crawl may go, and what it may give away."""

from base64 import b64encode
from ipaddress import ip_network

import pytest

from kgcrawl.fetch import addresses
from tests.crawl.crawling import ONTOLOGY, QUICK, article, asked, crawl, reasons, sitemap, sql, text_file
from tests.support.command import kgcrawl
from tests.support.site import Reply, Site, redirect

PASSWORD = "hunter2-sesame"


def leaves(request):
    return Reply("", 404) if request.path == "/robots.txt" else article(request.path)


def test_scope_binds_links_and_redirects_and_follows_the_settings_of_each_run(tmp_path):
    with Site(fallback=leaves) as site, Site(host="127.0.0.2", fallback=leaves) as other:
        site.pages |= {
            "/": article("home", ["/in/a", "/in/secret", "/out", other.url("/in/x"), "/in/away"]),
            "/in/a": article("a", ["/in/deep"]),
            "/in/away": redirect(other.url("/in/y")),
        }
        result = crawl(tmp_path, site.url(), same_site=True, allow="/in/", deny="secret", max_depth=1)
        assert reasons(result, site) == {
            "/in/secret": "denied",
            "/out": "not-allowed",
            "/in/deep": "too-deep",
            "/in/away": "redirected",
            other.url("/in/x"): "off-site",
            other.url("/in/y"): "off-site",
        }
        assert not other.requests
        result = crawl(tmp_path, deny="/out")
    assert reasons(result, site) == {"/out": "denied", "/in/away": "redirected"}
    assert sorted(asked(site)) == ["/", "/in/a", "/in/away", "/in/deep", "/in/secret"]
    assert sorted(asked(other)) == ["/in/x", "/in/y"]


def test_a_seed_stands_for_where_it_redirects_even_if_that_was_known_before(tmp_path):
    with Site(fallback=leaves) as site, Site(host="127.0.0.2") as first, Site(host="127.0.0.3") as later:
        site.pages |= {"/start": redirect(first.url()), "/door": redirect(later.url())}
        first.pages |= {"/": article("first", [site.url("/door")])}
        later.pages |= {"/": article("later", ["/door/inner"]), "/door/inner": article("inner", ["/door/deep"])}
        scope = {"same_site": True, "max_depth": 1, "allow": "/door"}
        assert reasons(crawl(tmp_path, site.url("/start"), **scope), later)["/"] == "off-site"
        result = crawl(tmp_path, site.url("/door"), **scope)
    assert asked(later) == ["/", "/door/inner"] and asked(site) == ["/start", "/door"]
    assert reasons(result, later)["/door/deep"] == "too-deep"


def test_depth_is_that_of_the_shortest_way_even_if_the_limit_comes_later(tmp_path):
    chain = {f"/{n}": article(n, [f"/{n + 1}"]) for n in range(9)}
    with Site(chain | {"/short": article("short", ["/3"])}) as site:
        crawl(tmp_path, site.url("/0"), max_pages=5)
        crawl(tmp_path, site.url("/short"), max_pages=6)
        result = crawl(tmp_path, max_depth=4)
    assert reasons(result, site) == {"/7": "too-deep"}


@pytest.fixture
def public_host(monkeypatch):
    """A loopback address that counts as public where pages are fetched, since no test may connect to one that is."""
    public = (ip_network("127.0.0.2/32"), addresses.AddressScope.PUBLIC)
    monkeypatch.setattr(addresses, "_RANGES", (public, *addresses._RANGES))
    addresses.scope_of.cache_clear()
    yield "127.0.0.2"
    addresses.scope_of.cache_clear()


def test_a_public_page_leads_to_no_private_address(tmp_path, public_host):
    with Site(fallback=leaves) as inner, Site(host=public_host) as outer, Site(host=public_host) as sly:
        outer.pages |= {
            "/robots.txt": text_file(f"Sitemap: /map.xml\nSitemap: {inner.url('/robots-map.xml')}"),
            "/": article("outer", [inner.url("/link"), "/hop", "/refresh", sly.url()]),
            "/hop": redirect(inner.url("/redirect")),
            "/refresh": Reply(article("refresh"), headers={"Refresh": f"0; url={inner.url('/refreshed')}"}),
            "/map.xml": sitemap([inner.url("/listed")]),
        }
        sly.pages["/robots.txt"] = redirect(inner.url("/robots.txt"))
        result = crawl(tmp_path, outer.url())
        refused = ["/link", "/redirect", "/refreshed", "/listed", "/robots-map.xml"]
        assert {reasons(result, inner)[path] for path in refused} == {"private-address"}
        assert inner.connections == 0 and not asked(sly)

        outer.pages["/again"] = article("again", [inner.url("/later")])
        inner.pages["/link"] = article("link", ["/listed", outer.url("/again")])
        result = crawl(tmp_path, inner.url("/link"))  # a seed may be anywhere, and lead to its like
    assert asked(inner) == ["/link", "/listed"]
    assert reasons(result, inner)["/later"] == "private-address"


def test_a_password_goes_to_its_own_host_and_nowhere_else(tmp_path):
    login = b64encode(f"ann:{PASSWORD}".encode()).decode()

    def guarded(request):
        welcome = request.headers["Authorization"] == f"Basic {login}"
        return article(request.path, [other.url("/link"), "/hop"]) if welcome else Reply("", 401)

    with Site(fallback=leaves) as other, Site(fallback=guarded) as site, Site(fallback=guarded) as second:
        site.pages |= {"/hop": redirect(other.url("/redirect")), "/missing": Reply("", 404)}
        typed, annotated = (where.origin.replace("//", f"//ann:{PASSWORD}@") for where in (site, second))
        ontology, netrc, folder = tmp_path / "seeded.ttl", tmp_path / "netrc", tmp_path / "crawl"
        seed = f'<http://example.org/databases> <urn:kgcrawl:vocab#seed> "{annotated}/" .'
        ontology.write_text(ONTOLOGY.read_text("utf-8") + seed, "utf-8")
        netrc.write_text("default login ann password other")
        done = kgcrawl("run", ontology, typed, f"{typed}/missing", "--out", folder, *QUICK, env={"NETRC": str(netrc)})
    assert {site.url(), second.url()} <= {
        url for (url,) in sql(folder, "SELECT u.url FROM pages p JOIN urls u ON u.id = p.url")
    }
    assert sorted(asked(other)) == ["/link", "/redirect"]
    assert not any("Authorization" in visit.headers for visit in other.visits)
    written = [done.stdout, done.stderr, kgcrawl("export", folder, "--format", "nquads").stdout]
    written.append((folder / "record.sqlite").read_text("latin-1"))
    assert not [text for text in written if PASSWORD in text or login in text]
