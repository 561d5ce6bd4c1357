"""The endpoint, through plain HTTP, SPARQLWrapper and rdflib."""

import csv
import io

import pytest
import rdflib
import requests
import SPARQLWrapper as wrapper
from hypothesis import given
from hypothesis import strategies as st
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from kgcrawl.api import Crawl
from kgcrawl.rdf.named import named_queries
from kgcrawl.server.negotiation import GRAPH_TYPES, SOLUTION_TYPES, formats_for, language_for
from tests.support.site import Site

TITLES = "SELECT ?title { ?page a kg:Page ; dcterms:title ?title }"
TITLE_TRIPLES = "CONSTRUCT { ?page dcterms:title ?title } { ?page a kg:Page ; dcterms:title ?title }"
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")


@pytest.fixture(scope="module")
def titles(example_crawl):
    found = {page.title for page in Crawl(example_crawl).pages()}
    assert any(not title.isascii() for title in found)
    return found


def objects(graph):
    return {str(title) for title in graph.objects()}


def parsed(data, format):
    return rdflib.Graph().parse(data=data, format=format)


def post(server, body, kind, **parameters):
    return requests.post(server.endpoint, body, params=parameters, headers={"Content-Type": kind})


@pytest.mark.parametrize(
    ("query", "format", "read"),
    [
        (TITLES, wrapper.JSON, lambda result: {row["title"]["value"] for row in result["results"]["bindings"]}),
        (TITLES, wrapper.XML, lambda dom: {node.firstChild.data for node in dom.getElementsByTagName("literal")}),
        (TITLES, wrapper.CSV, lambda data: {row["title"] for row in csv.DictReader(io.StringIO(data.decode()))}),
        (TITLES, wrapper.TSV, lambda data: {line.split('"')[1] for line in data.decode().splitlines()[1:]}),
        (TITLE_TRIPLES, wrapper.TURTLE, lambda data: objects(parsed(data, "turtle"))),
        (TITLE_TRIPLES, wrapper.N3, lambda data: objects(parsed(data, "n3"))),
        (TITLE_TRIPLES, wrapper.XML, objects),
        (TITLE_TRIPLES, wrapper.RDF, objects),
        (TITLE_TRIPLES, wrapper.RDFXML, objects),
        (TITLE_TRIPLES, wrapper.JSONLD, objects),
    ],
)
@pytest.mark.parametrize("method", [wrapper.GET, wrapper.POST])
@pytest.mark.filterwarnings("ignore:Sending Accept header", "ignore::DeprecationWarning")
def test_sparqlwrapper_reads_each_format(server, titles, query, format, read, method):
    client = wrapper.SPARQLWrapper(server.endpoint, returnFormat=format)
    client.setMethod(method)
    client.setQuery(query)
    assert read(client.queryAndConvert()) == titles


@pytest.mark.parametrize(("method", "format"), [("GET", "xml"), ("POST", "json"), ("POST_FORM", "xml")])
def test_rdflib_asks_all_four_forms(server, titles, method, format):
    store = SPARQLStore(server.endpoint, method=method, returnFormat=format)
    assert {str(row.title) for row in store.query(TITLES)} == titles
    assert store.query("ASK { ?page a kg:Page }").askAnswer is True
    assert store.query("ASK { ?page kg:status 999 }").askAnswer is False
    assert objects(store.query(TITLE_TRIPLES).graph) == titles
    assert "数据库" in objects(store.query("DESCRIBE :Database").graph)


def test_rdflib_walks_the_graph(server, titles):
    graph = rdflib.Graph(SPARQLStore(server.endpoint), identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    page = next(graph.subjects(rdflib.RDF.type, rdflib.URIRef("urn:kgcrawl:vocab#Page")))
    assert str(graph.value(page, rdflib.DCTERMS.title)) in titles


def test_get_and_both_kinds_of_post_agree(server):
    query = 'SELECT ?concept { ?concept rdfs:label "数据库"@zh }'
    answers = [
        server.ask(query),
        requests.post(server.endpoint, {"query": query}),
        post(server, query.encode(), "application/sparql-query; charset=UTF-8"),
        post(server, query.encode("utf-8-sig"), "application/sparql-query"),
    ]
    assert len({answer.text for answer in answers}) == 1
    assert "software#Database" in answers[0].text


def test_named_queries_answer_as_they_do_from_python(server, example_crawl):
    for name, query in named_queries().items():
        rows = server.ask(query.text).json()["results"]["bindings"]
        assert len(rows) == len(Crawl(example_crawl).query(name)), name


@pytest.mark.parametrize(
    ("query", "accept", "hint", "expected"),
    [
        (TITLES, "*/*", None, "application/sparql-results+json"),
        (TITLES, "text/csv;q=0.2, application/sparql-results+xml", None, "application/sparql-results+xml"),
        (TITLES, "text/csv;q=0, text/*", None, "text/tab-separated-values; charset=utf-8"),
        (TITLES, "*/*", "csv", "text/csv; charset=utf-8"),
        (TITLES, "application/json", "csv", "application/sparql-results+json"),
        (TITLES, "text/html,application/xml;q=0.9,*/*;q=0.8", "csv", "text/csv; charset=utf-8"),
        (TITLE_TRIPLES, "*/*", None, "text/turtle; charset=utf-8"),
        (TITLE_TRIPLES, "application/n-triples, text/turtle", None, "application/n-triples"),
        (TITLE_TRIPLES, "application/sparql-results+xml, application/rdf+xml", None, "application/rdf+xml"),
    ],
)
def test_content_negotiation(server, query, accept, hint, expected):
    assert server.ask(query, {"Accept": accept}, format=hint).headers["Content-Type"] == expected


@given(st.text("ajsonxml/*;q=.019, zh-+"), st.text(max_size=6))
def test_any_accept_header_gives_offered_formats_or_none(header, hint):
    solutions, graph = formats_for(header, hint)
    assert (solutions, graph) == (None, None) or (solutions in SOLUTION_TYPES and graph in GRAPH_TYPES)
    assert language_for(header, ("en", "zh")) in ("en", "zh")


@pytest.mark.parametrize("kind", ["text/turtle", "application/rdf+xml", "application/ld+json"])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_service_description(server, kind):
    graph = parsed(server.get("/sparql", {"Accept": kind}).text, kind)
    (service,) = graph.subjects(SD.endpoint, rdflib.URIRef(server.endpoint))
    assert graph.value(service, SD.supportedLanguage) == SD.SPARQL11Query
    assert len(list(graph.objects(service, SD.resultFormat))) == 8


def test_a_browser_at_the_endpoint_is_sent_to_the_editor(server):
    assert server.get("/sparql", {"Accept": "text/html,*/*;q=0.8"}).headers["Location"] == "/query"


@pytest.mark.parametrize(
    ("send", "status", "reason"),
    [
        (lambda s: s.ask("SELECT ?x {\n ?x a nope:Thing }"), 400, "line 2, column 7: the prefix nope:"),
        (lambda s: s.ask(""), 400, "syntax error"),
        (lambda s: s.ask([TITLES, TITLES]), 400, "exactly one query"),
        (lambda s: s.ask(TITLES, **{"default-graph-uri": "urn:other"}), 400, "only its default graph"),
        (lambda s: s.ask(TITLES, {"Accept": "image/png"}), 406, "text/csv"),
        (lambda s: s.ask("DELETE WHERE { ?s ?p ?o }"), 400, "read-only"),
        (lambda s: requests.post(s.endpoint, {"update": "CLEAR ALL"}), 403, "read-only"),
        (lambda s: post(s, "CLEAR ALL", "application/sparql-update"), 403, "read-only"),
        (lambda s: post(s, TITLES, "text/plain"), 415, "application/sparql-query"),
        (lambda s: post(s, "ASK { ?s ?p '软件' }".encode("gbk"), "application/sparql-query"), 400, "UTF-8"),
        (lambda s: post(s, "ASK {}" + " " * 1_000_000, "application/sparql-query"), 413, "1 MB"),
        (lambda s: requests.put(s.endpoint, TITLES), 405, ""),
    ],
)
def test_a_refusal_has_its_status_and_reason(server, send, status, reason):
    answer = send(server)
    assert (answer.status_code, answer.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")
    assert reason in answer.text


def test_no_query_makes_a_request_or_reads_a_file(server, tmp_path):
    (data := tmp_path / "data.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
    (query := tmp_path / "query.rq").write_text(TITLES)
    with Site() as site:
        for text in (
            f"SELECT * {{ SERVICE <{site.url()}> {{ ?s ?p ?o }} }}",
            f"SELECT * {{ SERVICESILENT<{site.url()}>{{ ?s ?p ?o }} }}",
            f"LOAD <{site.url()}>",
            str(query),
        ):
            assert server.ask(text).status_code == server.get("/query", query=text).status_code == 400
        for source in (site.url(), data.as_uri()):
            assert server.column(f"SELECT ?s FROM <{source}> {{ ?s ?p ?o }}") == []
        assert server.get("/query", name=str(query)).status_code == 404
        assert site.connections == 0
