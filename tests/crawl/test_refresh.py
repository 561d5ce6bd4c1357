import io
import json
import os
import shutil
import signal

import pytest

import kgcrawl
from tests.crawl.crawling import article, asked, by_path, crawl, outcome, reasons, sql, text_file, tree, verdicts
from tests.support.command import kgcrawl as command
from tests.support.site import Reply, Site, page, redirect

OUTCOMES = {
    "unchanged": ["/", "/tagged", "/dated", "/same", "/cookie", "/copy"],
    "changed": ["/changed", "/withdrawn"],
    "moved": ["/moved", "/merged", "/members"],
    "gone": ["/gone"],
    "recovered": ["/recovered"],
    "failed": ["/missing", "/broken", "/forbidden"],
}


def conditional(name, validator, condition):
    value = "Sat, 01 Jan 2000 00:00:00 GMT" if validator == "Last-Modified" else '"one"'
    return lambda request: (
        Reply("", 304) if request.headers[condition] == value else Reply(article(name), headers={validator: value})
    )


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    paths = [path for group in OUTCOMES.values() for path in group if path != "/copy"]
    pages = {path: article(path) for path in paths if path not in ("/missing", "/recovered")} | {
        "/": article("home", [*paths, "/cupboard", "/private", "/deep"]),
        "/robots.txt": text_file("User-agent: *\nDisallow: /private"),
        "/tagged": conditional("tagged", "ETag", "If-None-Match"),
        "/dated": conditional("dated", "Last-Modified", "If-Modified-Since"),
        "/cupboard": article("cupboard", on_topic=False),
        "/changed": article("/changed", ["/copy"]),
        "/copy": article("/changed", ["/copy"]),
        "/deep": article("deep", ["/left-over"], on_topic=False),
    }
    with Site(pages) as site:
        result = crawl(tmp_path_factory.mktemp("refreshed"), site.url(), deny="left-over")
        site.pages |= {
            "/robots.txt": text_file("User-agent: *\nDisallow: /private\nDisallow: /forbidden"),
            "/changed": article("anew", ["/fresh"], on_topic=False),
            "/withdrawn": article("/withdrawn", head='<meta name="robots" content="noindex">'),
            "/cookie": lambda request: article("/cookie") if request.headers["Cookie"] else redirect("/baker", 301),
            "/baker": redirect("/cookie", 301, Set_Cookie="a=1"),
            "/moved": redirect("/new-home", 301),
            "/new-home": article("/moved"),
            "/merged": redirect("/same", 301),
            "/members": redirect("/login"),
            "/login": page("Log in", "Give your name and password."),
            "/gone": Reply("", 410),
            "/recovered": article("/recovered"),
            "/broken": Reply("", 403),
        }
        site.visits.clear()
        site.done, site.result = command("refresh", result.folder), result
        yield site


def test_each_url_has_one_outcome(refreshed):
    assert refreshed.done.stdout == ", ".join(f"{len(paths)} {name}" for name, paths in OUTCOMES.items()) + ".\n"
    changes = sorted((row["outcome"], str(row["url"])) for row in refreshed.result.query("changes"))
    assert changes == sorted(
        (name, refreshed.url(path)) for name, paths in OUTCOMES.items() for path in paths if name != "unchanged"
    )
    assert outcome(refreshed.result) == "done"


def test_it_asks_conditionally_and_only_for_what_is_due(refreshed):
    sent = {visit.path: visit.headers for visit in refreshed.visits}
    assert sent["/tagged"]["If-None-Match"] and sent["/dated"]["If-Modified-Since"]
    assert sent.keys().isdisjoint(["/cupboard", "/fresh", "/private", "/forbidden"])


def test_the_record_the_graph_and_an_export_agree_on_what_is_there_now(refreshed):
    result, exported = refreshed.result, io.BytesIO()
    found = by_path(result, refreshed)
    assert (found["/changed"].title, found["/changed"].relevant) == ("Cupboard anew", False)
    assert found.keys().isdisjoint(["/moved", "/merged", "/withdrawn"])
    assert all(found[path].relevant for path in ("/new-home", "/recovered", "/broken", "/members"))
    assert not found["/gone"].relevant and found["/gone"].relevance > 0.5
    assert found["/copy"].duplicate_of is found["/new-home"].duplicate_of is None
    expected = {"/gone": "gone", "/fresh": "waiting", "/private": "robots-disallowed", "/left-over": "denied"}
    assert reasons(result, refreshed).items() >= expected.items() and "/cookie" not in reasons(result, refreshed)
    result.export(exported, "jsonl")
    lines = list(map(json.loads, exported.getvalue().splitlines()))
    assert {line["url"]: round(line["relevance"], 3) for line in lines} == verdicts(result)
    assert len(result.query("SELECT ?page { ?page a kg:KeptPage }")) == result.status().totals.relevant


def test_the_scores_follow_from_the_record_and_a_page_may_come_back(refreshed, tmp_path):
    result = kgcrawl.Crawl(shutil.copytree(refreshed.result.folder, tmp_path / "crawl"))
    before = verdicts(result)
    result.rescore()
    assert verdicts(result) == before
    visits = sql(result.folder, "SELECT count(*) FROM visits")[0][0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refreshed, "visits", [])
        patch.setitem(refreshed.pages, "/gone", article("/gone"))
        assert result.refresh()["recovered"] == 1
        assert sql(result.folder, "SELECT count(*) FROM visits") == [(visits + 1,)]
        assert "/gone" not in reasons(result, refreshed)
        refreshed.visits.clear()
        crawl(result.folder, deny="left-over")
        assert asked(refreshed) == ["/fresh"]


def test_an_interrupted_refresh_goes_on_and_the_frontier_outlives_it(tmp_path):
    def interrupts(request):
        if request.path == "/robots.txt":
            return ""
        if len(asked(site)) == 4:
            os.kill(os.getpid(), signal.SIGINT)
        return article(f"new {request.path}")

    with Site(tree(30)) as site:
        result = crawl(tmp_path, site.url("/0"), max_pages=10)
        due, waiting = result.status().totals.relevant, reasons(result, site)
        site.pages, site.fallback, site.visits = {}, interrupts, []
        with pytest.raises(KeyboardInterrupt):
            result.refresh()
        assert outcome(result) == "interrupted" and len(verdicts(result)) == 10
        result.refresh()
    assert len(set(asked(site))) == due and len(asked(site)) <= due + 1
    assert sum(found.title.startswith("Database new") for found in result.pages()) == due
    assert reasons(result, site) == waiting and set(waiting.values()) == {"waiting"}
