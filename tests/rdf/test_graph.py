import re
from collections import Counter
from io import BytesIO
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import NamedNode, RdfFormat, Store, parse, parse_query_results
from pyoxigraph import QueryResultsFormat as ResultsFormat

from kgcrawl.export.files import export
from kgcrawl.fetch.urls import as_iri, resolve
from kgcrawl.paths import bundled
from kgcrawl.rdf import terms
from kgcrawl.rdf.query import open_graph, query
from kgcrawl.store.pages import pages
from kgcrawl.store.record import Record
from kgcrawl.store.selection import Selection
from kgcrawl.topic.model import Topic
from kgcrawl.vocabulary import KG, PREFIXES
from tests.rdf.crawls import DATABASES, FORMULA, column, crawl, sql
from tests.support.command import kgcrawl
from tests.support.owl import check_owl
from tests.support.shared import ROOT
from tests.support.site import Site, page

VOCABULARY = bundled("ontologies") / "kg.ttl"
TWINS = """
@prefix : <http://example.org/twins#> . @prefix tw: <http://example.org/twins#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Store a owl:Class ; rdfs:label "repository" .
:Database a owl:Class ; rdfs:label "database" .
:Databank a owl:Class ; rdfs:label "databank" ; owl:equivalentClass :Database ; rdfs:subClassOf :Store .
"""


def declared():
    return {quad.subject.value for quad in parse(path=VOCABULARY) if quad.predicate.value.endswith("#type")}


def pairs(folder, text):
    return {tuple(row.values()) for row in query(folder, text).rows()}


def test_pages_agree_with_the_record(example_crawl):
    with Record(example_crawl) as record:
        stored = {p.url: p for p in pages(record)}
    rows = query(
        example_crawl,
        """SELECT * { ?page a kg:Page ; dcterms:title ?title ; kg:relevance ?relevance ; kg:pageRank ?rank ;
                      kg:depth ?depth BIND (EXISTS { ?page a kg:RelevantPage } AS ?relevant) }""",
    ).rows()
    assert sorted(row["page"] for row in rows) == sorted(stored)
    assert {row["relevant"] for row in rows} == {True, False}
    for row in rows:
        p = stored[row["page"]]
        assert (row["title"], row["depth"], row["relevant"]) == (p.title, p.depth, p.relevant)
        assert (row["relevance"], row["rank"]) == pytest.approx((p.relevance, p.pagerank), rel=1e-5)
    about = {(p.url, concept) for p in stored.values() for concept in p.about}
    assert pairs(example_crawl, "SELECT ?page ?concept { ?page kg:about ?concept }") == about
    assert len(column(example_crawl, "SELECT ?e { ?p kg:mention/kg:evidence ?e }")) == sum(
        len(p.concepts) for p in stored.values()
    )


def test_every_link_is_there_and_the_followed_and_best_are_described(odd_crawl):
    folder, site = odd_crawl
    urls = {number: as_iri(url) for number, url in sql(folder, "SELECT id, url FROM urls")}
    with Record(folder) as record:
        home = min(Selection(record).outlinks())
    scores = {urls[target]: score for target, score in home.scores.items()}
    assert set(column(folder, "SELECT ?to { ?page kg:linksTo ?to }", page=site.url("/"))) == set(scores)

    described = set(column(folder, "SELECT ?to { ?link a kg:Link ; kg:target ?to ; kg:anchor [] ; kg:relevance [] }"))
    followed = set(column(folder, "SELECT ?to { ?link kg:followed true ; kg:target ?to }"))
    assert {site.url("/cooking"), site.url("/missing"), site.url("/old")} <= followed <= described
    assert site.url("/photo.jpg") not in followed
    assert 20 <= len(described) < len(scores)
    assert max(scores[url] for url in scores.keys() - described) <= sorted(scores.values())[-20]


def test_every_url_without_an_ordinary_page_has_its_reason(odd_crawl):
    folder, site = odd_crawl
    reasons = pairs(folder, "SELECT ?url ?reason { ?url kg:reason ?reason }")
    assert reasons == set(sql(folder, "SELECT url, reason FROM urls WHERE reason IS NOT NULL"))
    named = {"/missing": "gone", "/private": "robots-disallowed", "/photo.jpg": "not-text", "/old": "redirected"}
    assert {(site.url(path), reason) for path, reason in named.items()} <= reasons
    assert pairs(folder, "SELECT ?a ?b { ?a kg:redirectsTo ?b }") == {(site.url("/old"), site.url("/new"))}
    assert column(folder, "SELECT ?status { ?url kg:status ?status }", url=site.url("/missing")) == [404]
    assert column(folder, "SELECT ?seed { [] a kg:Crawl ; kg:seed ?seed }") == [site.url("/")]


def test_a_duplicate_keeps_its_score_and_is_not_relevant(odd_crawl):
    folder, _ = odd_crawl
    ((copy, original),) = pairs(folder, "SELECT ?a ?b { ?a kg:duplicateOf ?b ; kg:relevance ?r FILTER (?r > 0) }")
    listed = {row["page"]: row["title"] for row in query(folder, "pages").rows()}
    assert listed[original] == FORMULA
    assert copy not in listed
    assert set(column(folder, "SELECT ?page { ?page a kg:RelevantPage }")) == set(listed)


def test_the_hierarchy_holds_what_was_inferred(example_crawl):
    with Record(example_crawl) as record:
        ontology = Topic.from_json(record.scoring().topic).ontology
    inferred = {(c.iri, parent) for c in ontology.concepts.values() for parent in c.inferred_parents}
    assert inferred
    assert pairs(example_crawl, "SELECT ?a ?b { ?a kg:inferredSubClassOf ?b }") == inferred
    assert not pairs(example_crawl, "SELECT ?a ?b { ?a kg:inferredSubClassOf ?b ; kg:assertedSubClassOf ?b }")
    hierarchy = ontology.graph
    above = {(iri, ancestor) for iri in ontology.concepts for ancestor in hierarchy.ancestors(iri)}
    assert pairs(example_crawl, "SELECT ?a ?b { ?a rdfs:subClassOf+ ?b FILTER (?a != ?b) }") == above


def test_a_path_passes_through_equivalents_and_knows_the_ontologys_prefixes(tmp_path):
    (tmp_path / "twins.ttl").write_text(TWINS)
    with Site({"/": page("Database", DATABASES)}) as site:
        folder = crawl(tmp_path / "crawl", site.url("/"), ontology=tmp_path / "twins.ttl")
    for concept in (":Databank", "tw:Store"):
        assert column(folder, f"SELECT DISTINCT ?p {{ ?p kg:about/rdfs:subClassOf* {concept} }}") == [site.url("/")]
    assert column(folder, "SELECT ?title { [] a kg:Crawl ; dcterms:title ?title }") == ["twins.ttl"]


def test_sememes_have_both_names_and_a_tree(example_crawl):
    names = "SELECT ?name { :Software kg:hasSense/kg:sememe [ rdfs:label 'software'@en, ?name ; skos:broader [] ] }"
    assert set(column(example_crawl, names)) == {"software", "软件"}


def test_runs_say_how_the_topic_was_read(example_crawl, odd_crawl):
    (with_lexicon,), (without,) = query(example_crawl, "runs").rows(), query(odd_crawl[0], "runs").rows()
    assert (with_lexicon["hownet"], without["hownet"], without["reasoning"]) == (True, False, "full")
    assert "strategy=adaptive" in without["settings"].split()
    assert without["started"] <= without["ended"]


def test_a_refresh_replaces_a_page_and_its_links(tmp_path):
    served = {
        "/": page("Database", DATABASES, {"/a": "database", "/old.png": "old"}),
        "/a": page("Compiler", "A compiler is software that translates source code. " * 9),
    }
    with Site(served) as site:
        folder = crawl(tmp_path / "crawl", site.url("/"))
        served["/"] = page("New database", "Software news. " + DATABASES.replace("uses", "needs"), {"/new.png": "new"})
        del served["/a"]
        kgcrawl("refresh", folder)
    assert column(folder, "SELECT ?title { ?page dcterms:title ?title }", page=site.url("/")) == ["New database"]
    assert column(folder, "SELECT ?to { ?page kg:linksTo ?to }") == [site.url("/new.png")]
    changes = {row["url"]: row["outcome"] for row in query(folder, "changes").rows()}
    assert changes == {site.url("/"): "changed", site.url("/a"): "gone"}
    assert column(folder, "SELECT ?page { ?page a kg:KeptPage }") == [site.url("/")]


def test_the_graph_uses_only_declared_terms(example_crawl, odd_crawl):
    for folder in (example_crawl, odd_crawl[0]):
        nodes = {term for quad in open_graph(folder).store for term in quad.triple if isinstance(term, NamedNode)}
        used = {term.value for term in nodes if term.value.startswith(KG)}
        assert len(used) > 25
        assert used <= declared()
        assert not column(folder, "SELECT ?s { ?s ?p ?o FILTER (isBlank(?s) || isBlank(?o)) }")


def test_code_queries_and_docs_use_only_declared_terms():
    files = [*ROOT.glob("kgcrawl/rdf/*.py"), *ROOT.glob("kgcrawl/export/*.py"), *ROOT.glob("queries/*.rq")]
    texts = [path.read_text("utf-8") for path in (*files, ROOT / "docs/sparql.md")]
    assert {KG + name for text in texts for name in re.findall(r"\bkg[:.](?!ttl)(\w+)", text)} <= declared()


def test_the_vocabulary_is_owl_2_dl_labelled_in_both_languages():
    assert check_owl(VOCABULARY).ok
    quads = [quad for quad in parse(path=VOCABULARY) if quad.subject.value.startswith(KG)]
    kinds = Counter(quad.subject for quad in quads if quad.predicate.value == PREFIXES["rdf"] + "type")
    labels = {(quad.subject, quad.object.language) for quad in quads if quad.predicate.value.endswith("#label")}
    assert set(kinds.values()) == {1}
    assert labels == {(term, language) for term in kinds for language in ("en", "zh")}


def loaded(statement):
    """As a parser that checks everything reads it."""
    (quad,) = parse(statement, RdfFormat.N_TRIPLES)
    return quad


@given(st.text(st.characters(), max_size=30), st.sampled_from(["", "en", "zh_CN", "a b", "toolongforatag"]))
def test_any_text_is_one_literal_that_xml_can_hold(text, language):
    value = loaded(f"<urn:a> <urn:b> {terms.text(text, language)} .").object.value
    assert len(value) == len(text)
    assert all(kept == given for kept, given in zip(value, text, strict=True) if given.isprintable())
    assert not re.search("[\x00-\x08\x0b-\x1f\ufffe\uffff]", value)


@settings(max_examples=300)
@given(st.text('ab:/#?%[]|<>"\\ {}^`@.\n中\x00\ufffe0', max_size=14))
def test_any_name_or_link_is_one_valid_iri(name):
    assert loaded(f"{terms.iri(name)} <urn:b> <urn:c> .").predicate.value == "urn:b"
    assert loaded(f"{terms.iri('http://example.org/' + name)} <urn:b> <urn:c> .").predicate.value == "urn:b"
    for href in (name, "//" + name):
        if url := resolve(href, "http://example.org/"):
            assert loaded(f"<{as_iri(url)}> <urn:b> <urn:c> .").subject.value == as_iri(url)


def test_any_bytes_as_a_page_yield_valid_rdf(tmp_path):
    bodies = []
    frames = [b"%s", b"<title>%s</title>", b"<a href='/x%s.png'>a</a>", b"<a href=/y.png>%s</a>", b"<html lang='%s'>"]
    frames += [b"<meta name=description content='%s'>", b"<meta name=date content='%s'>", b"<meta charset=gbk>%s"]
    pieces = st.binary(max_size=12) | st.sampled_from([b'"', b"\\", b"&#1;", b"&#xFFFF;", b"&#xD800;", b"\r", b"> ."])
    part = st.builds(lambda frame, inside: frame % b"".join(inside), st.sampled_from(frames), st.lists(pieces))

    @given(st.lists(part, max_size=8))
    def collect(parts):
        bodies.append(b"<!doctype html>" + b"".join(parts) + b"<p>A database is software.</p>")

    collect()
    with Site({f"/{n}": body for n, body in enumerate(bodies)}) as site:
        folder = crawl(tmp_path / "crawl", *map(site.url, site.pages), "--same-site")
    graph = open_graph(folder)
    assert len(column(folder, "SELECT ?page { ?page a kg:Page }")) > len(bodies) / 2
    for name, syntax in (("turtle", RdfFormat.TURTLE), ("nquads", RdfFormat.N_QUADS), ("jsonld", RdfFormat.JSON_LD)):
        export(folder, name, stream := BytesIO())
        (read := Store()).load(stream.getvalue(), syntax)
        assert set(read) == set(graph.store)
    graph.query("SELECT * { ?s ?p ?o }").write(stream := BytesIO(), "xml")
    as_xml = stream.getvalue()
    assert len(ElementTree.fromstring(as_xml)[1]) == len(list(parse_query_results(as_xml, ResultsFormat.XML)))
