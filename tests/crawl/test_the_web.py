"""One crawl of a site that has everything odd on it."""

import codecs
import gzip
import json
from collections import Counter
from dataclasses import replace
from urllib.parse import quote

import pytest

from tests.crawl.crawling import SHORT_RESTS, article, by_path, crawl, in_turn, prose, reasons, sitemap, sql, text_file
from tests.parse.test_formats import pdf
from tests.support.command import kgcrawl
from tests.support.site import Reply, Site, page, redirect

NEEDS_OWN_WORKERS = True
LIMITS = replace(SHORT_RESTS, response_seconds=3, response_bytes=1 << 20)
CHINESE = "数据库是按照数据结构来组织、存储和管理数据的仓库，用户可以对其中的资料进行新增、查询、更新和删除。" * 3
TRADITIONAL = "資料庫是依照資料結構來組織、儲存和管理資料的倉庫，使用者可以對其中的資料進行新增、查詢、更新和刪除。" * 3
SEARCH = f"/{quote('搜索')}?q={quote('软件', encoding='gbk')}"
AS_WRITTEN = ("/odd?/a/=/o/", "/odd?a", "/AC%252FDC/")


def charset(name):
    return {"Content-Type": f"text/html; charset={name}"}


CHARSETS = {
    "/gbk": (
        "朱镕基",
        Reply(page("朱镕基", CHINESE, {"/搜索?q=软件": "软件"}).encode("gbk"), headers=charset("gb2312")),
    ),
    "/gb18030": ("𠮷野家", Reply(page("𠮷野家", CHINESE).encode("gb18030"), headers=charset("gb2312"))),
    "/meta": ("元标签", page("元标签", CHINESE, head='<meta charset="gbk">').encode("gbk")),
    "/xml": ("声明", ('<?xml version="1.0" encoding="gbk"?>' + page("声明", CHINESE)).encode("gbk")),
    "/nowhere": ("没有说明", page("没有说明", CHINESE).encode("gbk")),
    "/big5": ("資料庫", Reply(page("資料庫", TRADITIONAL).encode("big5"), headers=charset("big5"))),
    "/bom": ("字节序", Reply(codecs.BOM_UTF8 + page("字节序", CHINESE).encode(), headers=charset("gbk"))),
}


def needs_cookie(name, elsewhere):
    def answer(request):
        has_it = f"{name}=1" in request.headers.get("Cookie", "")
        return article(name) if has_it else elsewhere

    return answer


def streaming(chunk, pause):
    def answer(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while not request.server.site.stopped.wait(pause):
            request.wfile.write(chunk)

    return answer


def growing(request):
    return article("growing", ["more/"]) if request.path.startswith("/grow/") else Reply("not found", 404)


def odd_pages():
    linked = {path: answer for path, (_, answer) in CHARSETS.items()} | {path: article(path) for path in AS_WRITTEN}
    linked |= {
        "/base/page": article("base", ["leaf", "http://[x"], head='<base href="../based/">'),
        "/moved": redirect("/elsewhere/here", 301),
        "/self": needs_cookie("self", redirect("/self", Set_Cookie="self=1")),
        "/round": needs_cookie("round", redirect("/turn")),
        "/home-again": redirect("/"),
        "/raw": redirect("/新址"),
        "/meta-refresh": page("Wait", head='<meta http-equiv="refresh" content="0; url=/refreshed">'),
        "/frames": '<title>Frames</title><frameset><frame src="/left"><frame src="/left"></frameset>',
        "/loop": redirect("/pool"),
        "/to-ftp": redirect("ftp://127.0.0.1/file"),
        "/to-private": redirect("/private/b"),
        "/noindex": article("noindex", ["/under-noindex"], head='<meta name="robots" content="noindex">'),
        "/nofollow": article("nofollow", ["/under-nofollow"], head='<meta name="robots" content="nofollow">'),
        "/header": Reply(article("header", ["/under-header"]), headers={"X-Robots-Tag": "noindex, nofollow"}),
        "/endless": streaming(b"<p>more</p>" * 9000, 0),
        "/dripping": streaming(b"x", 0.1),
        "/bomb": Reply(gzip.compress(b" " * (30 << 20), 1), headers={"Content-Encoding": "gzip"}),
        "/nested": "<div>" * 9999,
        "/error": Reply("", 500),
        "/flaky": in_turn(Reply("", 502), article("flaky")),
        "/not-http": lambda request: request.wfile.write(b"hello\r\n\r\n") and None,
        "/picture": Reply(bytes(99), headers={"Content-Type": "image/png"}),
        "/paper.pdf": Reply(
            pdf("编译原理").replace(b"http://example.org/more", b"/left" + b" " * 18),
            headers={"Content-Type": "application/pdf"},
        ),
        "/app": '<title>App</title><div id="root"></div><script src="/app.js"></script>',
        "/original": page("Mirrored database", prose("mirror"), {"/mirror": "copy", "/dated": "copy"}),
        "/session": article("session", ["/session;jsessionid=A1B2", "/session?utm_source=feed"]),
    }
    unanswered = [
        "/private/a",
        "/missing",
        "/photo.jpg",
        "/grow/",
        "/" + "x" * 5000,
        "/" + "/".join(map(str, range(30))),
    ]
    feed = '<rss version="2.0"><channel><item><title>Database</title><link>/from-feed</link></item></channel></rss>'
    plain = ["/based/leaf", "/elsewhere/sibling", "/新址", "/refreshed", "/left", "/under-noindex", "/under-mirror"]
    return {
        **linked,
        **{path: article(path) for path in [*plain, SEARCH, "/from-sitemap", "/from-feed"]},
        "/": article("home", [*linked, *unanswered], head='<link rel=alternate type="application/rss+xml" href=/feed>'),
        "/robots.txt": text_file("\ufeffUser-agent: *\nDisallow: /private\nSitemap: /index.xml"),
        "/index.xml": sitemap(["/map.xml"], "sitemapindex", "sitemap"),
        "/map.xml": sitemap(["/from-sitemap", "/private/c"]),
        "/feed": Reply(feed, headers={"Content-Type": "application/rss+xml"}),
        "/elsewhere/here": article("here", ["sibling"]),
        "/turn": redirect("/round", Set_Cookie="round=1"),
        "/pool": redirect("/loop"),
        "/mirror": page("Mirrored database", prose("mirror"), {"/under-mirror": "copy", "/dated": "copy"}),
        "/dated": page("Stamped database", prose("stamp") + " Made at 10:01.", {"/dated-too": "copy"}),
        "/dated-too": page("Stamped database", prose("stamp") + " Made at 10:02.", {"/dated": "copy"}),
    }


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with Site(odd_pages(), fallback=growing) as site:
        result = crawl(tmp_path_factory.mktemp("web"), site.url("/"), limits=LIMITS, per_host=4)
    site.result, site.found, site.reasons = result, by_path(result, site), reasons(result, site)
    return site


@pytest.mark.parametrize("path", CHARSETS)
def test_every_charset_gives_the_right_text(web, path):
    assert web.found[path].title == CHARSETS[path][0]
    assert (TRADITIONAL if path == "/big5" else CHINESE) in web.result.text(web.found[path])


@pytest.mark.parametrize(
    "path",
    [
        *(SEARCH, *AS_WRITTEN, "/based/leaf", "/elsewhere/here", "/elsewhere/sibling", "/", f"/{quote('新址')}"),
        *("/refreshed", "/left", "/under-noindex", "/nofollow", "/from-sitemap", "/from-feed", "/under-mirror"),
        "/session",
    ],
)
def test_a_page_is_requested_as_a_browser_would_and_stored_once(web, path):
    assert web.requests.count(path) == 1
    assert web.found[path].reason is None


def test_only_what_needs_another_request_gets_one(web):
    repeated = {path: count for path, count in Counter(web.requests).items() if count > 1}
    assert repeated == {"/self": 2, "/round": 2, "/flaky": 2, "/error": 2, "/loop": 6, "/pool": 5}
    assert {"/self", "/round", "/flaky"} <= web.found.keys()
    assert len(web.found) == len(list(web.result.pages()))
    assert not [path for path in web.requests if "jsessionid" in path or "utm_" in path]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        *((f"/private/{name}", "robots-disallowed") for name in "abc"),
        ("/under-nofollow", "nofollow"),
        ("/under-header", "nofollow"),
        ("/photo.jpg", "not-text"),
        ("/grow/" + "more/" * 4, "path-repeats"),
        ("/" + "/".join(map(str, range(30))), "path-too-deep"),
        pytest.param("/" + "x" * 5000, "url-too-long", id="long"),
    ],
)
def test_what_is_not_requested_has_its_reason(web, path, reason):
    assert path not in web.requests
    assert web.reasons[path] == reason


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        *((path, "redirected") for path in ("/moved", "/home-again", "/raw", "/meta-refresh", "/to-private", "/turn")),
        *((path, "source-list") for path in ("/index.xml", "/map.xml", "/feed")),
        ("/noindex", "noindex"),
        ("/header", "noindex"),
        ("/loop", "too-many-redirects"),
        ("/to-ftp", "bad-redirect"),
        ("/endless", "too-large"),
        ("/bomb", "too-large"),
        ("/dripping", "too-slow"),
        ("/nested", "analysis-failed"),
        ("/error", "http-error"),
        ("/missing", "gone"),
        ("/not-http", "bad-response"),
        ("/picture", "unsupported-type"),
    ],
)
def test_what_is_not_kept_has_its_reason(web, path, reason):
    assert path in web.requests
    assert path not in web.found
    assert web.reasons[path] == reason


def test_no_word_of_a_noindex_page_is_stored(web):
    stored = "SELECT count(*) FROM responses r JOIN visits v ON v.id = r.page WHERE v.reason = 'noindex'"
    assert sql(web.result.folder, stored) == [(0,)]


def test_a_duplicate_is_marked_keeps_its_verdict_and_is_counted_once(web):
    assert web.found["/mirror"].duplicate_of == web.url("/original")
    assert web.found["/dated-too"].duplicate_of == web.url("/dated")
    assert web.found["/mirror"].relevance > 0.5 and not web.found["/mirror"].relevant
    assert web.reasons["/mirror"] == "duplicate"
    originals = [found for found in web.found.values() if not found.duplicate_of]
    totals = web.result.status().totals
    assert (totals.pages, totals.relevant) == (len(originals), sum(found.relevant for found in originals))


def test_a_pdf_is_read_and_a_script_shell_is_named(web):
    assert "Notes on compilers" in web.result.text(web.found["/paper.pdf"])
    assert web.reasons["/app"] == "needs-javascript"


def test_status_counts_every_reason_and_says_why_the_crawl_ended(web):
    counts = Counter(web.reasons.values())
    assert json.loads(kgcrawl("status", web.result.folder, "--json").stdout)["totals"]["reasons"] == counts
    shown = kgcrawl("status", web.result.folder).stdout
    assert "the frontier is empty" in shown
    assert all(
        [reason, str(count)] in [line.split()[:2] for line in shown.splitlines()] for reason, count in counts.items()
    )
