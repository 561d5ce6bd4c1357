"""A crawl remembers its options, and keeps to the languages that it is given."""

from dataclasses import replace

import pytest

import kgcrawl
from kgcrawl.demo.pages import LEXICON
from kgcrawl.fetch.browser import find_browser
from tests.crawl.crawling import ONTOLOGY, QUICK, SCORING, article, asked, by_path, crawl, prose, reasons, tree
from tests.support.command import kgcrawl as command
from tests.support.site import Reply, Site, page

GERMAN = (
    "Eine Datenbank, auf Englisch database, ist ein System zur Verwaltung von Daten. Die wesentliche Aufgabe einer "
    "solchen database ist es, große Datenmengen dauerhaft zu speichern und sie mit einer query language für Benutzer "
    "und Programme in unterschiedlichen Formen bereitzustellen. "
)


def test_a_resume_keeps_the_scope_the_budget_and_the_politeness_until_they_are_changed_or_reset(tmp_path):
    with Site(tree(20)) as site, Site({"/": article("other")}, "127.0.0.2") as other:
        site.pages |= {"/": article("home", ["/admin/users", other.url(), "/0"]), "/admin/users": article("users")}
        run = ("run", ONTOLOGY, "--out", tmp_path)
        scope = ("--same-site", "--deny", "/admin/", "--contact", "me@example.org", "--max-pages", 3)
        command(*run, site.url(), *QUICK, *scope, "--hownet", LEXICON)
        done = command(*run, "--more-pages", 4)
        assert "Changed since the last run: --max-pages from 3 to 7." in done.stderr and "Judging" not in done.stderr
        assert len(asked(site)) == 7 and "/admin/users" not in site.requests and not other.requests
        assert all("me@example.org" in visit.headers["User-Agent"] for visit in site.visits)
        assert "--max-pages 7 --same-site --deny /admin/" in command("status", tmp_path).stdout
        command(*run, "--reset", *QUICK)
    assert "/admin/users" in site.requests and asked(other) == ["/"]
    assert kgcrawl.Crawl(tmp_path).settings == kgcrawl.Settings(delay=0, workers=1)


def test_python_changes_only_the_options_that_it_names_and_keeps_what_rescore_set(tmp_path):
    with Site(tree(9)) as site:
        first = crawl(tmp_path, site.url("/0"), deny="/3", max_pages=2, max_time=60)
        first.rescore(scoring=replace(SCORING, page_threshold=0.01))
        result = kgcrawl.run(ONTOLOGY, out=tmp_path, settings=kgcrawl.Settings(max_pages=None))
    assert result.settings == kgcrawl.Settings(deny="/3", delay=0, workers=1)
    assert result.scoring == replace(SCORING, page_threshold=0.01)
    assert len(asked(site)) == 8 and "/3" not in site.requests


def test_an_option_that_is_named_holds_even_at_its_default():
    stored = kgcrawl.Settings(delay=0, same_site=True, max_pages=9)
    assert kgcrawl.Settings(delay=1.0, same_site=False).over(stored) == kgcrawl.Settings(max_pages=9)
    assert kgcrawl.Settings(5).over(stored) == replace(stored, max_pages=5)


def test_thresholds_do_not_outlast_their_strategy_and_classes_need_a_model():
    stored = kgcrawl.Scoring(page_threshold=0.9, focus="Database")
    assert kgcrawl.Scoring(strategy="bfs").over(stored) == kgcrawl.Scoring("bfs", "Database")
    assert kgcrawl.Scoring(strategy="adaptive").over(stored) == stored
    assert kgcrawl.Scoring(on_topic="news").over(replace(stored, classifier="m.kgm")).on_topic == ("news",)
    with pytest.raises(kgcrawl.KgcrawlError, match="--classifier"):
        kgcrawl.Scoring(on_topic="news").over(stored)


def test_language_tags_are_taken_as_people_write_them():
    assert kgcrawl.Settings(language=["zh-Hans-CN", "DE, pt_BR", "de"]).language == ("zh", "de", "pt")
    with pytest.raises(kgcrawl.KgcrawlError, match="a tag such as en, de or zh, not 'German'"):
        kgcrawl.Settings(language="German")


def test_pages_in_other_languages_are_hubs_but_never_relevant_until_the_languages_change(tmp_path):
    german = page("Database", GERMAN * 2, {"/behind": "database"}).replace("<html>", '<html lang="de">')
    with Site({"/": article("home", ["/de"]), "/de": german, "/behind": article("behind")}) as site:
        result = crawl(tmp_path, site.url(), language="en")
        assert reasons(result, site) == {"/de": "other-language"}
        assert [path for path, found in by_path(result, site).items() if found.relevant] == ["/", "/behind"]
        result = crawl(tmp_path, language="de")
    assert reasons(result, site) == {"/": "other-language", "/behind": "other-language"}
    assert [path for path, found in by_path(result, site).items() if found.relevant] == ["/de"]
    assert asked(site) == ["/", "/de", "/behind"]


@pytest.mark.parametrize(("contact", "advice"), [(None, 1), ("me@example.org", 0)])
def test_a_site_that_turns_us_away_brings_advice_to_give_a_contact(tmp_path, contact, advice):
    with Site({"/": article("home", ["/a", "/b"])}, fallback=Reply("", 403)) as site:
        crawl(tmp_path, site.url(), contact=contact, told=(told := []))
    assert sum("HTTP 403" in line and "--contact" in line for line in told) == advice


def test_a_page_that_needs_javascript_names_render_and_is_fetched_again_when_that_is_added(tmp_path):
    try:
        find_browser()
    except kgcrawl.KgcrawlError as error:
        pytest.skip(str(error))
    script = f"document.getElementById('root').innerHTML = '<h1>Database</h1><p>{prose('app')}</p>'"
    shell = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
    with Site({"/": shell, "/app.js": Reply(script, headers={"Content-Type": "text/javascript"})}) as site:
        done = command("run", ONTOLOGY, site.url(), "--out", tmp_path, *QUICK, "--max-pages", 1)
        assert "Add --render" in done.stderr and asked(site) == ["/"]
        result = kgcrawl.run(ONTOLOGY, out=tmp_path, settings=kgcrawl.Settings(render=True))
        (found,) = result.pages()
        assert found.relevant and found.rendered and result.status().totals.requested == 1
        assert result.refresh() == {"unchanged": 1}
