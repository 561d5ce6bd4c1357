import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import as_iri, host, origin, resolve, site, url_key, url_refusal

BASE = "http://example.test/a/b?x=1"
PIECES = [
    *"/?&=;%#@[]|^{}\\ '\"().~aZ09软\x00\n",
    "%2F",
    "%2f",
    "%41",
    "%25",
    "%7c",
    "%2e",
    "%E8",
    "utm_x=1",
    ";jsessionid=A",
]
hrefs = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
urls = hrefs.map(lambda href: resolve("/p" + href, BASE))
words = st.text("abcxyz019", min_size=1, max_size=6)


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("c", "http://example.test/a/c"),
        ("", BASE),
        ("#top", BASE),
        (" \n../d\t#e ", "http://example.test/d"),
        ("//Other.TEST:80", "http://other.test/"),
        ("\\x\\y", "http://example.test/x/y"),
        ("https://me:s@cret@other.test/a@b", "https://other.test/a@b"),
        ("http://例子.test/", "http://xn--fsqu00a.test/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("?/a/=/o/", "http://example.test/a/b?/a/=/o/"),
        ("?a", "http://example.test/a/b?a"),
        ("/AC%252FDC/", "http://example.test/AC%252FDC/"),
        *[
            (bad, None)
            for bad in ("http://[x", "javascript:go()", "mailto:a@b.test", "file:///x", "ftp://a/", "\ud800")
        ],
    ],
)
def test_links_resolve_as_in_a_browser(href, url):
    assert resolve(href, BASE) == url


@pytest.mark.parametrize(
    ("href", "encoding", "rest"),
    [
        ("/搜索?q=软件#片", "gbk", "/%E6%90%9C%E7%B4%A2?q=%C8%ED%BC%FE"),
        ("/?q=軟體", "big5", "/?q=%B3n%C5%E9"),
        ("/?q=é软", "cp1252", "/?q=%E9%26%2336719%3B"),
        ("/#?软", "gbk", "/"),
        *[("/?q=软", name, "/?q=%E8%BD%AF") for name in ("utf-8", "utf-16-le", "no-such-charset")],
    ],
)
def test_the_query_is_in_the_charset_of_the_page(href, encoding, rest):
    assert resolve(href, BASE, encoding) == "http://example.test" + rest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a;jsessionid=1A2B.node1?x=1", "/a?x=1"),
        ("/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"),
        ("/a?PHPSESSID=abc&x=1", "/a?x=1"),
        ("/a?utm_source=x&utm_medium=y", "/a"),
        ("/a?x=1&spm=a2h0.123.5&fbclid=z", "/a?x=1"),
        ("/viewtopic.php?t=5&sid=" + "0f" * 16, "/viewtopic.php?t=5"),
        ("/%7euser/%e8%bd%af%41", "/~user/%E8%BD%AFA"),
        ("/Java_%28island%29", "/Java_(island)"),
        ("/a?x[]=1|2", "/a?x%5b%5d=1%7C2"),
    ],
)
def test_spellings_of_one_url_share_a_key(one, other):
    assert url_key("http://example.test" + one) == url_key("http://example.test" + other)


def test_urls_that_differ_keep_their_own_keys():
    paths = ["/a", "/A", "/a/", "/a?", "/a?x", "/a?x=", "/a/b", "/a%2Fb", "/a%252Fb", "/a?x=1&y=2", "/a?y=2&x=1"]
    paths += ["/a?x=1%26y=2", "/a?x=+", "/a?x=%2B", "/a?sid=7", "/a?sid=" + "0f" * 16, "/a?session_id=12", "/a?spm=2"]
    paths += ["/a;v=2", "/a?ref=b", "/a?x=utm_source=1", "/a?x=;jsessionid=1", "/a?x="[:-1] + "%3D"]
    assert len({url_key("http://example.test" + path) for path in paths}) == len(paths)


def test_a_plain_url_is_its_own_key_and_iri():
    for url in ("https://example.test/a/b.html", "http://example.test/%E8%BD%AF?x=1", "http://[::1]:8/a"):
        assert url_key(url) is url
        assert as_iri(url) == url


@settings(max_examples=400)
@given(urls)
def test_keys_are_stable_and_follow_from_a_valid_iri(url):
    assert resolve(url, BASE) == url
    assert url_key(url_key(url)) == url_key(url)
    assert url_key(as_iri(url)) == url_key(url)  # so URLs with one IRI have one key
    assert pyoxigraph.NamedNode(as_iri(url)).value == as_iri(as_iri(url))


@given(st.text() | hrefs | hrefs.map("http://".__add__) | hrefs.map("//a".__add__), st.sampled_from(["utf-8", "gbk"]))
@settings(max_examples=400)
def test_any_link_gives_a_valid_iri_or_nothing(href, encoding):
    if url := resolve(href, BASE, encoding):
        pyoxigraph.NamedNode(as_iri(url))
        assert "#" not in url
        assert "@" not in origin(url)


@given(st.lists(st.tuples(words, words), max_size=4), st.integers(0, 4))
def test_a_tracking_parameter_never_changes_the_key_and_any_other_does(pairs, place):
    def key(*extra):
        query = [f"{name}={value}" for name, value in [*pairs[:place], *extra, *pairs[place:]]]
        return url_key("http://example.test/" + ("?" + "&".join(query) if query else ""))

    assert key(("utm_campaign", "spring")) == key() != key(("page", "2"))


def test_origin_host_and_site():
    assert origin("https://www.example.test:8443/a/b") == "https://www.example.test:8443"
    assert [host(url) for url in ("http://[::1]/", "http://[::1]:8/", "http://a/b:c")] == ["[::1]", "[::1]", "a"]
    assert site("https://www.example.test:8443/") == site("http://example.test./") == "example.test"
    assert site("http://www.cn/") == "www.cn"


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/?" + "x" * 5000, Reason.URL_TOO_LONG),
        ("".join(f"/d{n}" for n in range(25)), Reason.PATH_TOO_DEEP),
        ("/a/b" * 4, Reason.PATH_REPEATS),
        *[(path, Reason.NOT_TEXT) for path in ("/a.JPG?w=1", "/a.tar.gz", "/app.js", "/a.ps.Z", "/a.css;v=1")],
        *[(path, None) for path in ("/", "/a.pdf", "/a.txt", "/a.xml", "/a.xml.gz", "/sitemap1.gz", "/wiki/Node.js")],
        *[(path, None) for path in ("/show?f=a.jpg", "/three.js/", "/2001/01/01/01/01/", "/a/b" * 3, "/zip")],
    ],
)
def test_refusals(path, reason):
    assert url_refusal("http://example.zip" + path, Limits()) is reason
