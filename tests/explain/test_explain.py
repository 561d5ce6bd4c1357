import json
import math
from itertools import pairwise

import pytest

from kgcrawl import Crawl
from kgcrawl.explain.explainer import Explainer
from kgcrawl.store.record import Record
from tests.rdf.crawls import DATABASES, crawl
from tests.support.command import kgcrawl, refusal
from tests.support.site import Reply, Site, page, redirect


@pytest.fixture(scope="module")
def site(example_crawl):
    return next(Crawl(example_crawl).pages()).url.rstrip("/")


def test_the_evidence_adds_up_to_the_stored_relevance(example_crawl, site):
    verdict = Crawl(example_crawl).explain(f"{site}/en/transactions").verdict
    log_odds = sum(value for _, value in verdict.components)
    assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(verdict.page.relevance, abs=0.005)
    assert verdict.evidence[0].term == "database"
    assert "database" in verdict.evidence[0].quotation.lower()


def test_a_word_from_hownet_shows_its_sense_and_sememe(example_crawl, site):
    evidence = Crawl(example_crawl).explain(f"{site}/zh/yue-yong-yue-ka").verdict.evidence
    by_sememe = [item for item in evidence if item.route == "sememe"]
    assert by_sememe
    assert all(item.through in item.sense and item.term in item.quotation for item in by_sememe)


def test_the_chain_runs_from_the_seed_along_real_links(example_crawl, site):
    crawl = Crawl(example_crawl)
    chain = crawl.explain(f"{site}/en/backups").chain
    assert [hop.how for hop in chain] == ["seed", *["link"] * (len(chain) - 1)]
    assert [hop.url for hop in chain[-2:]] == [f"{site}/en/rainy-sunday", f"{site}/en/backups"]
    assert chain[-1].anchor in crawl.text(next(page for page in crawl.pages() if page.url == chain[-2].url))


def test_the_command_prints_words_paths_grounds_and_chain(example_crawl, site):
    printed = kgcrawl("explain", example_crawl, f"{site}/en/firewalls".removeprefix("http://")).stdout
    for expected in ("is relevant", "firewall ×", "< software (asserted)", "Why it was followed", "seed  "):
        assert expected in printed


def test_a_url_that_was_not_fetched_has_its_reason(example_crawl, site):
    found = json.loads(kgcrawl("explain", example_crawl, f"{site}/drafts/releases", "--json").stdout)
    assert (found["reason"], found["verdict"]) == ("robots-disallowed", None)
    assert found["referrers"]


def test_an_unknown_url_is_one_line(example_crawl, site):
    assert "never saw" in refusal("explain", example_crawl, f"{site}/nowhere")


def test_every_step_of_a_path_is_an_edge_of_the_concept_graph(example_crawl):
    graph, routes = Crawl(example_crawl).concept_graph, set()
    with Record(example_crawl) as record:
        explainer = Explainer(record)
        verdicts = [explainer.explain(page.url).verdict for page in Crawl(example_crawl).pages()]
    for evidence in (evidence for verdict in verdicts for evidence in verdict.evidence):
        for start, relation, end in evidence.path:
            assert relation in {edge["relation"] for edge in graph[start][end].values()}
        upwards = [evidence.concept, *(step.concept for step in evidence.ascent)]
        assert [(edge.start, edge.end) for edge in evidence.path[len(evidence.path) - len(evidence.ascent) :]] == list(
            pairwise(upwards)
        )
        if evidence.route == "definition":
            senses = (edge["sense"] for edge in graph[evidence.concept][evidence.sense].values())
            assert evidence.through in {sense.name for sense in senses}
        routes.add((evidence.route, evidence.path[0].relation if evidence.path else None))
    assert {("label", "type"), ("label", "subClassOf"), ("definition", "sense"), ("sememe", "sememe")} <= routes


def test_terms_are_found_as_they_are_written_and_as_often_as_they_counted(tmp_path):
    text = "Operating Systems和資料庫 keep a database. It is operating. Systems differ."
    with Site({"/": page("A database", text)}) as web:
        done = Crawl(crawl(tmp_path / "crawl", web.url("/")))
    verdict = done.explain(web.url("/")).verdict
    written = {(term, done.text(verdict.page)[start:end]) for term, start, end in verdict.spans}
    assert {("operating system", "Operating Systems"), ("数据库", "資料庫"), ("database", "database")} <= written
    assert verdict.title_spans == (("database", 2, 10),)
    for evidence in verdict.evidence:
        assert dict(evidence.places).get("text", 0) == sum(span.term == evidence.term for span in verdict.spans)
        assert sum(count for _, count in evidence.places) == evidence.count


def test_a_term_that_is_only_in_the_breadcrumbs_address_or_keywords_is_quoted_from_there(tmp_path):
    steps = '<a href="/a">Home</a> <a href="/b">Operating systems</a> <a href="/c">数据库教程</a>'
    trail = f'<nav class="breadcrumbs">{steps}</nav>'
    html = page("Notes", "Nothing of the kind is said here.", head='<meta name="keywords" content="free software">')
    with Site({"/compiler/notes": html.replace("<body>", f"<body>{trail}")}) as web:
        folder = crawl(tmp_path / "crawl", url := web.url("/compiler/notes"))
    evidence = {found.term: found for found in Crawl(folder).explain(url).verdict.evidence}
    assert {"operating system", "数据库", "compiler", "free software"} <= evidence.keys()
    assert all(term in found.quotation for term, found in evidence.items())
    assert "数据库教程" in evidence["数据库"].quotation
    assert "compiler ×1: 1 in the breadcrumbs or address" in kgcrawl("explain", folder, url).stdout


def test_a_sitemap_is_named_and_a_redirect_takes_no_other_urls_priority(tmp_path):
    with Site({"/again": redirect("/"), "/old": redirect("/listed")}) as web:
        urls = f"<url><loc>{web.url('/old')}</loc></url>"
        sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'
        web.pages["/"] = page("Database", DATABASES, {"/again": "home", "/map.xml": "map"})
        web.pages["/map.xml"] = Reply(sitemap, headers={"Content-Type": "application/xml"})
        web.pages["/listed"] = page("Compiler", "A compiler is software.")
        done = Crawl(crawl(tmp_path / "crawl", web.url("/")))
    listed = done.explain(web.url("/listed"))
    assert [hop.how for hop in listed.chain] == ["seed", "link", "sitemap", "redirect"]
    assert done.explain(web.url("/old")).priority == listed.priority > 0
    assert done.explain(web.url("/again")).priority is None
    assert "not a candidate" not in kgcrawl("explain", done.folder, web.url("/again")).stdout


def test_a_refresh_keeps_why_a_page_was_followed_and_forgets_old_links(tmp_path):
    pages = {
        "/": page("Software", "All about software and the database.", {"/old": "old", "/moving": "moving"}),
        "/old": redirect("/new"),
        "/new": page("Database", DATABASES, {"/dropped": "dropped", "/kept": "kept"}),
        "/moving": page("Compiler", "A compiler is software. " * 9, {"/kept": "kept"}),
    }
    with Site(pages) as web:
        done = Crawl(crawl(tmp_path / "crawl", web.url("/")))
        before = done.explain(web.url("/new"))
        pages["/new"] = page("Firewall", "A firewall is security software. " * 9, {"/kept": "kept"})
        pages["/moved"], pages["/moving"] = pages["/moving"], redirect("/moved", 301)
        assert {"changed", "moved"} <= done.refresh().keys()
    after = done.explain(web.url("/new"))
    assert after.verdict.page.title == "Firewall"
    assert (after.fate, after.priority, after.grounds) == (before.fate, before.priority, before.grounds)
    assert [referrer.anchor for referrer in after.referrers] == ["old"]
    assert done.explain(web.url("/dropped")).referrers == ()
    assert {link.url for link in done.explain(web.url("/kept")).referrers} == {web.url("/new"), web.url("/moved")}
