"""A part of the graph is made when a query reads it, and updated by difference. No answer may show either."""

import os
import shutil
from itertools import groupby

import pytest
from pyoxigraph import Store

from kgcrawl import Crawl
from kgcrawl.crawl.marking import mark
from kgcrawl.rdf import loading, parts
from kgcrawl.rdf.crawl_triples import CrawlTriples
from kgcrawl.rdf.loading import whole_graph
from kgcrawl.rdf.named import named_queries, parts_of_named, query_text
from kgcrawl.rdf.query import graph_for, open_graph
from kgcrawl.rdf.snapshots import Snapshots
from kgcrawl.rdf.store import update_graph
from kgcrawl.rdf.terms import rdf
from kgcrawl.store.record import Record
from kgcrawl.store.selection import Selection
from kgcrawl.store.writer import Writer
from tests.rdf.crawls import STORES_FILE, article, column, copy_of, crawl, sql, told_pages
from tests.support.command import kgcrawl
from tests.support.site import Site, redirect


def without_graph(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "bare", ignore=shutil.ignore_patterns("graph"))


def parts_made(folder):
    return set(Snapshots(folder).newest().revisions) - {part.name for part in parts.CORE}


def spying(function, spy):
    def call(*arguments):
        spy(*arguments)
        return function(*arguments)

    return call


def assert_agrees_with_its_record(folder):
    with Record(folder) as record:
        expected = set(whole_graph(record))
    assert set(Store.read_only(str(update_graph(folder)))) ^ expected == set()


def test_each_part_declares_every_term_that_it_uses(told_crawl, odd_crawl, example_crawl):
    seen = set()
    for folder in (told_crawl[0], odd_crawl[0], example_crawl):
        with Record(folder) as record:
            triples = CrawlTriples(Selection(record))
            for part in parts.ALL:
                for quad in triples.of(part):
                    term = (quad.object if quad.predicate == rdf.type else quad.predicate).value
                    is_node = quad.subject.value.startswith(triples.nodes.start)
                    assert (is_node and part is parts.RUNS) or term in (part.node_terms if is_node else part.url_terms)
                    seen.add(part)
    assert seen == set(parts.ALL)
    assert sum(len(part.url_terms) for part in parts.ALL) == len(set().union(*(p.url_terms for p in parts.ALL)))


def test_each_named_query_reads_no_part_but_those_said(told_crawl, tmp_path):
    whole, bare = open_graph(told_crawl[0]), without_graph(told_crawl[0], tmp_path)
    for said, group in groupby(sorted(named_queries().values(), key=names_of_parts), names_of_parts):
        Snapshots(bare).disown()
        for named in group:
            in_part = graph_for(bare, named.text).query(named.text).rows()
            assert sorted(map(str, in_part)) == sorted(map(str, whole.query(named.text).rows())), named.name
        assert parts_made(bare) == set(said)


@pytest.mark.parametrize("text", ["senses", "by-sememe", "SELECT * { ?x rdfs:label ?name }"])
def test_the_senses_are_added_for_a_query_that_reads_them(example_crawl, tmp_path, text):
    in_part = Crawl(bare := without_graph(example_crawl, tmp_path)).query(text)
    assert parts_made(bare) == {"senses"}
    assert sorted(map(str, in_part)) == sorted(map(str, open_graph(example_crawl).query(query_text(text)).rows()))


def names_of_parts(named):
    return [part.name for part in parts_of_named(named.unlimited_text)]


@pytest.mark.parametrize(
    ("text", "made"),
    [
        ("SELECT * { ?page a kg:KeptPage ; kg:relevance ?score ; schema:position ?n }", ""),
        ("SELECT * { ?page kg:about/rdfs:subClassOf* :T_0001 . :I_0001 a ?class }", ""),
        ("SELECT * { ?x kg:relevance ?score }", "links"),
        ("SELECT * { ?x schema:position ?n ; a ?class }", "passages"),
        ("SELECT * { ?x prov:startedAtTime ?time }", "revisits"),
        ("SELECT * { ?page kg:depth 1 BIND (EXISTS { ?page kg:pageRank [] } AS ?is) }", "pageranks"),
        ("SELECT * { ?page a kg:Page FILTER NOT EXISTS { ?page kg:reason [] } }", "reasons"),
        ("SELECT * { ?page a kg:Page MINUS { [] kg:linksTo ?page } }", "link-targets"),
        ("SELECT * { ?page ^schema:isPartOf/kg:mentions|kg:names ?x }", "passages names"),
        ("CONSTRUCT WHERE { ?page kg:status ?status ; kg:mention [ kg:score 1 ] }", "attempts mentions"),
        ("SELECT * { ?page <urn:kgcrawl:vocab#\\u006eames> ?x }", "names"),
        ("SELECT * { ?a rdfs:subClassOf* ?b }", None),
        ("SELECT * { ?a !kg:depth ?b }", None),
        ("SELECT * { ?a ?property 200 }", None),
        ("DESCRIBE ?page { ?page a kg:Page }", None),
    ],
)
def test_a_query_has_only_its_parts_made_and_answers_as_on_the_whole(told_crawl, tmp_path, text, made):
    folder = without_graph(told_crawl[0], tmp_path)
    in_part, whole = (graph.query(text).rows() for graph in (graph_for(folder, text), open_graph(told_crawl[0])))
    assert sorted(map(str, in_part)) == sorted(map(str, whole))
    assert parts_made(folder) == (
        {p.name for p in parts.ALL if p not in parts.CORE} if made is None else {*made.split()}
    )


def test_a_graph_updated_by_difference_is_the_one_made_whole(tmp_path, monkeypatch):
    with Site(told_pages()) as site:
        folder = crawl(tmp_path / "crawl", site.url("/"), "--max-pages", 3, ontology=STORES_FILE)
        assert parts_made(folder) == set()
        assert_agrees_with_its_record(folder)
        whole_loads = []
        monkeypatch.setattr(
            loading, "load", spying(loading.load, lambda _, path, base, wanted: whole_loads.append(not base))
        )

        crawl(folder, "--max-pages", 99, ontology=STORES_FILE)
        assert_agrees_with_its_record(folder)

        site.pages["/views"] = article("Database tables", {"New": "<p>A database is software.</p>"}, ["/new"])
        site.pages["/"] = site.pages["/"].replace("</main>", "</main><nav><a href=/later>later</a></nav>")
        site.pages["/missing"] = site.pages["/reads"]
        site.pages["/going"] = redirect("/zh")
        del site.pages["/reads"]
        kgcrawl("refresh", folder)
        assert_agrees_with_its_record(folder)
    assert len(column(folder, "changes")) >= 3

    assert site.url("/") in column(folder, "passages")
    mark(folder, [site.url("/")], False)
    assert site.url("/") not in column(folder, "passages")
    assert_agrees_with_its_record(folder)
    assert set(whole_loads) == {False}


def test_only_the_urls_that_changed_are_read_again(told_crawl, tmp_path, monkeypatch):
    folder, read = copy_of(told_crawl[0], tmp_path), []
    update_graph(folder)
    with Record(folder) as record:
        Writer(record).add_mark(1, True)
    of = CrawlTriples.of
    monkeypatch.setattr(CrawlTriples, "of", spying(of, lambda triples, part: read.extend(of(triples, part))))
    update_graph(folder)
    pages = {quad.subject.value for quad in read if quad.subject.value.startswith("http")}
    assert [(url,) for url in pages] == sql(folder, "SELECT url FROM urls WHERE id = 1")


def test_a_record_restored_from_a_backup_does_not_keep_the_later_graph(told_crawl, tmp_path):
    folder = copy_of(told_crawl[0], tmp_path)
    for url_id in (1, 2):
        shutil.copy(told_crawl[0] / "record.sqlite", folder)
        with Record(folder) as record:
            Writer(record).add_mark(url_id, True)
        assert_agrees_with_its_record(folder)


def test_a_read_only_crawl_is_queried_through_the_cache(told_crawl, tmp_path, monkeypatch):
    folder, access = without_graph(told_crawl[0], tmp_path), os.access
    # Permissions would not stop root, who runs the tests in a container.
    monkeypatch.setattr(os, "access", lambda path, mode: path != folder and access(path, mode))
    assert Crawl(folder).query("passages") == Crawl(told_crawl[0]).query("passages") != []
    assert not (folder / "graph").exists()
