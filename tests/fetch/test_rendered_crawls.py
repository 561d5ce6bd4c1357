"""Whole crawls with `render`, in a real browser."""

import pytest

import kgcrawl
from kgcrawl.errors import SettingsError
from kgcrawl.fetch.browser import find_browser
from tests.crawl.crawling import article, by_path, crawl, prose, reasons, text_file
from tests.support.site import Site

try:
    find_browser()
except SettingsError as missing:
    pytestmark = pytest.mark.skip(reason=str(missing))

LINKS = {"home": ["guide", "private"], "guide": ["guide/deep", ""], "guide/deep": [], "private": []}


def application(route, prefix):
    """A site whose one shell fetches the text of the page that the JavaScript expression `route` names."""
    shell = f"""<!doctype html><title>App</title><div id=app>Loading ...</div><script>
        (onpopstate = async () => {{
            const asked = fetch(`/texts/${{{route} || "home"}}`);
            const text = await asked.then((reply) => reply.text(), () => "Loading ...");
            app.innerHTML = `<article>${{text}}</article>`;
        }})()</script>"""
    pages = {"/robots.txt": text_file("User-agent: *\nDisallow: /texts/private")}
    for name, links in LINKS.items():
        anchors = "".join(f'<a href="{prefix}{link}">more</a> ' for link in links)
        pages[f"/texts/{name}"] = text_file(f"<h1>Database {name}</h1><p>{prose(prefix + name)}</p>{anchors}")
    return Site(pages | {"/plain": article("plain")}, fallback=shell)


def test_sites_with_routes_and_with_fetched_text_are_crawled_whole(tmp_path, monkeypatch):
    with (
        application("location.hash.slice(2)", "/#/") as routed,
        application("location.pathname.slice(1)", "/") as plain,
    ):
        result = crawl(tmp_path, routed.url(), plain.url(), plain.url("/plain"), render=True, per_host=2)
        for site, prefix in ((routed, "/#/"), (plain, "/")):
            pages = by_path(result, site)
            for name, path in {"home": "/", "guide": f"{prefix}guide", "guide/deep": f"{prefix}guide/deep"}.items():
                assert prose(prefix + name) in result.text(pages[path])
                assert pages[path].rendered and pages[path].relevant
            assert reasons(result, site)[f"{prefix}private"] == "needs-javascript"
            assert "/texts/private" not in site.requests
        assert not by_path(result, plain)["/plain"].rendered

    kept = {page.url for page in result.pages() if page.relevant}
    assert {str(row["page"]) for row in result.query("SELECT ?page { ?page a kg:Page }")} >= kept
    monkeypatch.setenv("KGCRAWL_BROWSER", str(tmp_path / "none"))
    result.rescore(scoring=kgcrawl.Scoring(reasoning=False, page_threshold=0.01))
    assert {page.url for page in result.pages() if page.relevant} == kept
    before = [(page.url, page.rendered, page.reason, result.text(page)) for page in result.pages()]
    result.rescore(reanalyse=kgcrawl.Settings(workers=1))
    assert [(page.url, page.rendered, page.reason, result.text(page)) for page in result.pages()] == before


def test_a_missing_browser_stops_the_run_before_any_request(tmp_path, monkeypatch):
    monkeypatch.setenv("KGCRAWL_BROWSER", str(tmp_path / "none"))
    with Site() as site, pytest.raises(SettingsError, match="Chrome, Edge or Chromium"):
        crawl(tmp_path / "crawl", site.url(), render=True)
    assert site.connections == 0
