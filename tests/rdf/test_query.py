import csv
import io
import json
import signal
import subprocess
import time
from datetime import datetime

import psutil
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from kgcrawl.errors import QueryError
from kgcrawl.rdf.named import named_queries, query_text
from kgcrawl.rdf.query import open_graph, query
from kgcrawl.rdf.results import GRAPH_FORMATS, SOLUTION_FORMATS
from kgcrawl.store.pages import kept_pages
from kgcrawl.store.record import Record
from kgcrawl.store.totals import totals
from kgcrawl.topic.model import Topic
from kgcrawl.vocabulary import KG
from tests.rdf.crawls import FORMULA, ODD_PATH, SOFTWARE, column, copy_of, crawl
from tests.support.command import command_line, kgcrawl, refusal
from tests.support.shared import ROOT
from tests.support.site import Site

TITLES = "CONSTRUCT WHERE { ?page dcterms:title ?title }"


@pytest.fixture(scope="module")
def known(example_crawl):
    """The kept pages of each concept, and the topic, straight from the record."""
    with Record(example_crawl) as record:
        topic, kept = Topic.from_json(record.scoring().topic), list(kept_pages(record))
    return {c: {p.url for p in kept if c in p.about} for c in topic.ontology.concepts}, topic


@pytest.fixture(scope="module")
def example_graph(example_crawl):
    return open_graph(example_crawl)


def listed(folder, name, **values):
    found = [row["page"] for row in query(folder, name, values).rows()]
    assert len(found) == len(set(found)) > 0
    return set(found)


@pytest.mark.parametrize("name", named_queries())
def test_each_named_query_has_answers_and_declares_its_prefixes(example_crawl, told_crawl, name):
    folder = example_crawl if name in ("by-sememe", "senses", "inferred") else told_crawl[0]
    assert list(open_graph(folder).store.query(named_queries()[name].text))


def test_the_limit_that_is_for_servers_does_not_bind_a_user():
    limited = [named for named in named_queries().values() if "for servers" in named.text]
    assert limited
    assert not any("LIMIT" in query_text(named.name) for named in limited)


def test_the_names_are_listed_and_documented():
    shown, manual = kgcrawl("query", "--list").stdout, (ROOT / "docs/sparql.md").read_text("utf-8")
    for named in named_queries().values():
        assert named.text.startswith("# ")
        assert named.description in shown
        assert f"| `{named.name}` |" in manual


def test_totals_agree_with_the_records(odd_crawl):
    folder, _ = odd_crawl
    with Record(folder) as record:
        counted = totals(record)
    relevances = column(folder, "pages")
    assert relevances == sorted(relevances, reverse=True)
    assert len(relevances) == counted.relevant
    for name in ("hosts", "languages"):
        rows = query(folder, name).rows()
        assert (sum(r["pages"] for r in rows), sum(r["relevant"] for r in rows)) == (counted.pages, counted.relevant)
    assert {row["reason"]: row["urls"] for row in query(folder, "reasons").rows()} == counted.reasons


def test_coverage_counts_direct_and_inherited_pages_with_zeroes(example_crawl, known):
    _, topic = known
    with Record(example_crawl) as record:
        named = {page.url: {named.concept for named in page.concepts} for page in kept_pages(record)}
    direct = {concept: {url for url in named if concept in named[url]} for concept in topic.ontology.concepts}
    below = topic.graph.subtrees
    expected = {c: (len(direct[c]), len(set().union(*map(direct.get, below([c]))))) for c in topic.weights}
    assert {r["concept"]: (r["direct"], r["inherited"]) for r in query(example_crawl, "coverage").rows()} == expected
    assert (0, 0) in expected.values()


@pytest.mark.parametrize("name", ["Database", "database", "数据库", ":Database", f"<{SOFTWARE}Database>"])
def test_pages_by_concept_and_by_inherited_concept(example_crawl, known, name):
    direct, topic = known
    below = topic.graph.subtrees([SOFTWARE + "Database"])
    assert listed(example_crawl, "by-concept", concept=name) == direct[SOFTWARE + "Database"]
    assert listed(example_crawl, "by-inherited-concept", concept=name) == set().union(*map(direct.get, below))


@pytest.mark.parametrize("name", ["software", "软件", "software|软件"])
def test_pages_by_sememe(example_crawl, known, name):
    direct, topic = known
    concepts = [c for c, senses in topic.senses.items() if any("software|软件" in s.sememes for s in senses)]
    assert listed(example_crawl, "by-sememe", sememe=name) == set().union(*map(direct.get, concepts))


@given(st.text(max_size=20))
def test_any_value_stays_one_term(example_graph, value):
    hostile = f'x" }} {value} \\'
    assert example_graph.query("SELECT ?x {}", {"x": hostile}).rows() == [{"x": hostile}]


@pytest.mark.parametrize(
    ("value", "expected"),
    [("0.5", 0.5), ("-3", -3), ("true", True), ('"12"', "12"), ('"软件"@zh', "软件"), ("kg:Page", KG + "Page"), (2, 2)],
)
def test_a_value_has_its_natural_type(example_crawl, value, expected):
    (found,) = column(example_crawl, "SELECT ?x {}", x=value)
    assert (found, type(found)) == (expected, type(expected))


@pytest.mark.parametrize(
    "text",
    [
        "SELECT ?page (EXISTS { ?page a kg:Page } AS ?is) WHERE { ?page kg:depth [] }  # { ?page",
        "SELECT * { SELECT ?page { ?page kg:depth [] } LIMIT 1 }",
        "CONSTRUCT { ?page a ?page } WHERE { ?page a kg:Page }",
        "CONSTRUCT WHERE { $page kg:depth ?depth }",
        "DESCRIBE ?page",
    ],
)
def test_a_value_reaches_each_shape_of_query(odd_crawl, text):
    folder, site = odd_crawl
    assert set(column(folder, text, page=site.url("/cooking"))) == {site.url("/cooking")}


@pytest.mark.parametrize(
    "text",
    [
        "SELECT ?n { { VALUES ?n { 1 3 } FILTER (?n > ?least) } UNION { FILTER (false) } }",
        "SELECT ?n { { BIND (?least+1 AS ?n) } FILTER BOUND(?least) }",
        "SELECT (COUNT(*) AS ?n) { VALUES ?x { 7 8 9 } } HAVING (COUNT(*) > ?least)",
        "SELECT ?n ?least { VALUES (?n ?least) { (3 2) (4 5) } } GROUP BY ?n (?least)",
        "SELECT ?n { { BIND (3 AS ?n) BIND (2 AS ?least) } UNION { BIND (4 AS ?n) BIND (5 AS ?least) } }",
    ],
)
def test_a_value_reaches_each_expression(example_graph, text):
    assert [row["n"] for row in example_graph.query(text, {"least": "2"}).rows()] == [3]


def test_words_after_a_prefix_are_text_and_a_prefix_alone_is_its_namespace(example_graph):
    found = example_graph.query("SELECT ?title (STR(kg:) AS ?start) {}", {"title": "schema: a guide"})
    assert found.rows() == [{"title": "schema: a guide", "start": KG}]


@pytest.mark.parametrize(
    ("text", "values", "message"),
    [
        ("by-concept", {"concept": "Databse"}, "no concept 'Databse'; did you mean 'Database'"),
        ("by-reason", {"reason": "too-larg"}, "no reason 'too-larg'; did you mean 'too-large'"),
        ("pages", {"colour": "red"}, "no variable ?colour"),
        ("pages", {"page": "<not an iri>"}, "cannot set page"),
        ("pagse", {}, "did you mean pages?"),
        ("absent.rq", {}, "there is no file absent.rq"),
        ("SELECT *\nWHERE { ?s ?p ?o }\nLIMT 3", {}, "line 3, column 1: cannot read `LIMT 3`"),
        ("SELECT * { ?s ?p ?o FILTER (?o >) }\nLIMIT 3", {"s": "x"}, "line 1, column 33"),
        ("ASK {\n?s nope:p ?o }", {}, "line 2, column 4: the prefix nope: is not declared"),
        ("ASK { ?s ?p 'service'", {}, "the query ends too soon"),
        ("SELECT ?o { ?s ?p ?o } GROUP BY ?s", {}, "line 1, column 8: ?o is selected but not grouped"),
        ("SELECT ?s\n?p (COUNT(?o) AS ?n) { ?s ?p ?o }\nGROUP BY ?s", {}, "line 2, column 1: ?p is selected but not"),
        ("ASK {\n  ?s ?p 'open }\nLIMIT 1", {}, "line 2, column 9: this quote is never closed"),
        ("ASK { ?page kg:abuot ?concept }", {}, "line 1, column 13: there is no kg:abuot; did you mean kg:about?"),
        ("PREFIX k: <urn:kgcrawl:vocab#> ASK { [] a k:Pgae }", {}, "there is no kg:Pgae; did you mean kg:Page?"),
        ("SELECT (<urn:f>(1) AS ?x) {}", {}, "the query failed"),
        ("ASK { ?s ?p '\udcca\udcfd' }", {}, "line 1, column 14 is not UTF-8"),
        ("ASK " + "{" * 65 + "}" * 65, {}, "more than 64 deep"),
        ("ASK { FILTER (" + "1+" * 100_000 + "1) }", {}, "more than 1,000 groups and operators"),
        ("ASK {}" + " " * 1_000_000, {}, "longer than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named_in_one_line(example_crawl, text, values, message):
    with pytest.raises(QueryError) as raised:
        query(example_crawl, text, values).rows()
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK{SERVICESILENT<URL>{?s ?p ?o}}",
        "ASK { FILTER EXISTS { sErViCe # why not\n <URL> {} } }",
        "ASK { \\u0053ERVICE <URL> {} }",
        "PREFIX : <URL> ASK { SERVICE:x {} }",
        "PREFIX : <URL> PREFIX trueseraice: <urn:a> ASK { ?s ?p trueservice:x {} }",
        "PREFIX : <URL> ASK { FILTER(1<2)SERVICE:x#>\n{} }",
        "LOAD <URL>",
        "INSERT DATA { <urn:a> <urn:b> <URL> }",
    ],
)
def test_no_query_makes_a_request(example_crawl, text):
    graph = open_graph(example_crawl)
    with Site() as site:
        with pytest.raises(QueryError):
            graph.query(text.replace("URL", site.url("/"))).rows()
        with pytest.raises((QueryError, SyntaxError)):
            list(graph.as_rdflib().query(text.replace("URL", site.url("/"))))
        assert site.connections == 0


def test_from_reads_no_file_and_the_word_service_is_free(example_crawl):
    assert column(example_crawl, f"ASK FROM <{(ROOT / 'ontologies/kg.ttl').as_uri()}> {{ ?s ?p ?o }}") == [False]
    text = "PREFIX service: <urn:service:> SELECT ?service { BIND ('SERVICE <x> {}' AS ?service) } # service"
    assert column(example_crawl, text) == ["SERVICE <x> {}"]


def test_each_format_holds_the_same_answer(odd_crawl):
    folder, _ = odd_crawl
    titles = [row["title"] for row in query(folder, "pages").rows()]
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    as_json = json.loads(kgcrawl("query", folder, "pages", "--format", "json", env=ascii_locale).stdout)
    assert [row["title"]["value"] for row in as_json["results"]["bindings"]] == titles
    as_csv = kgcrawl("query", folder, "pages", "--format", "csv", env=ascii_locale).stdout
    cells = [row["title"] for row in csv.DictReader(io.StringIO(as_csv.removeprefix("\ufeff")))]
    assert cells == ["'" + title if title == FORMULA else title for title in titles]
    table = kgcrawl("query", folder, "pages").stdout
    assert FORMULA in table
    assert "\x1b" not in table
    as_turtle = kgcrawl("query", folder, TITLES, "--format", "turtle").stdout
    assert {quad.object.value for quad in parse(as_turtle, RdfFormat.TURTLE)} > set(titles)
    assert "needs a CONSTRUCT or DESCRIBE" in refusal("query", folder, "pages", "--format", "turtle")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_rdflib_reads_every_standard_format(odd_crawl):
    graph = open_graph(odd_crawl[0])
    for name, syntax in GRAPH_FORMATS.items():
        graph.query(TITLES).write(answer := io.BytesIO(), name)
        read = rdflib.Graph().parse(data=answer.getvalue(), format=syntax.media_type)
        assert rdflib.Literal(FORMULA) in read.objects()
    for name in SOLUTION_FORMATS:
        graph.query("SELECT ?title { [] dcterms:title ?title }").write(answer := io.BytesIO(), name)
        answer.seek(0)
        assert "操作系统" in {str(row[0]) for row in rdflib.query.Result.parse(answer, format=name)}


@pytest.mark.parametrize(
    "odd", ["<urn:a/>", "<urn:a#1>", "rdf:about", "rdf:li", "<urn:a#b%20>", "<urn:a#名>", "<urn:a#1b²>"]
)
def test_rdf_xml_is_well_formed_and_true_or_refused(example_graph, odd):
    for template in (f"<urn:s> {odd} 'a\\u0001'", f"<urn:s> a {odd}"):
        text = f"CONSTRUCT {{ {template} }} WHERE {{}}"
        try:
            example_graph.query(text).write(written := io.BytesIO(), "rdfxml")
        except QueryError as error:
            assert "ask for Turtle" in str(error)
            continue
        ((_, predicate, value),) = rdflib.Graph().parse(data=written.getvalue(), format="xml")
        (row,) = example_graph.query(text).rows()
        assert (str(predicate), str(value)) == (row["predicate"], row["object"].replace("\x01", " "))


def test_rows_are_plain_values(example_crawl):
    text = (
        "SELECT * { ?page kg:depth ?depth ; kg:relevance ?score ; prov:generatedAtTime ?at OPTIONAL { ?page :x ?x } }"
    )
    kinds = {name: type(value) for name, value in query(example_crawl, text).rows()[0].items()}
    assert kinds == {"page": str, "depth": int, "score": float, "at": datetime, "x": type(None)}
    assert query(example_crawl, "ASK { ?page a kg:Page }").rows() == [{"answer": True}]


def test_the_crawl_is_a_read_only_rdflib_graph(example_crawl):
    graph = open_graph(example_crawl).as_rdflib()
    found = set(map(str, graph.subjects(rdflib.RDF.type, rdflib.URIRef(KG + "KeptPage"))))
    assert found == listed(example_crawl, "pages")
    assert graph.query("ASK { ?page kg:about/rdfs:subClassOf* :Software }").askAnswer
    assert set(graph.query(TITLES)) == set(graph.triples((None, rdflib.DCTERMS.title, None)))
    assert len(rdflib.Graph() + graph) == len(graph) > 1000
    with pytest.raises(QueryError, match="read-only"):
        graph.update("CLEAR ALL")


def test_a_file_may_have_a_bom_and_crlf(example_crawl, tmp_path):
    path = tmp_path / "我的 query.rq"
    path.write_bytes("\ufeff# 注释\r\nSELECT ?label\r\n{ :Database rdfs:label ?label }\r\n".encode())
    assert "数据库" in kgcrawl("query", example_crawl, path).stdout
    path.write_text("ASK { :Database rdfs:label '数据库'@zh }", "utf-16")
    assert column(example_crawl, path) == [True]
    path.write_bytes(b"\xef\xbb\xbfASK\r\n{\r\n  ?s ?p ?o ?g }\r\n")
    assert "line 3, column 12" in refusal("query", example_crawl, path)


def test_odd_spaces_part_words_and_stay_in_strings(example_crawl):
    assert column(example_crawl, "SELECT\xa0?x\u3000{ BIND ('a\xa0b' AS ?x) }") == ["a\xa0b"]


def test_a_page_may_be_given_as_it_was_linked(odd_crawl):
    folder, site = odd_crawl
    assert column(folder, "ASK { ?page a kg:Page }", page=site.url(ODD_PATH)) == [True]


def test_a_page_may_be_given_with_other_escapes_and_spaces_around_it(tmp_path):
    typed = {"/A_%28b%29": "/A_(b)", "/B_(b)": "/B_%28b%29", "/C%2B%2B": "/C++", "/D++": "/D%2B%2B"}
    with Site(fallback="<title>A</title>") as site:
        crawl(tmp_path, *map(site.url, typed))
    for linked, path in typed.items():
        assert column(tmp_path, "SELECT ?page { ?page a kg:Page }", page=f" {site.url(path)} ") == [site.url(linked)]


def test_a_class_whose_iri_looks_like_a_url_is_taken_as_it_is(odd_crawl, tmp_path):
    folder, concept = copy_of(odd_crawl[0], tmp_path), "http://example.org/本体/数据库"
    (tmp_path / "own.ttl").write_text(f"<{concept}> a <{rdflib.OWL.Class}> .", "utf-8")
    kgcrawl("rescore", folder, tmp_path / "own.ttl", "--no-reasoning")
    assert column(folder, "ASK { ?class a kg:Concept }", **{"class": concept}) == [True]


def test_ctrl_c_stops_a_runaway_query(example_crawl):
    text = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    with subprocess.Popen(command_line("query", example_crawl, text), stdout=subprocess.DEVNULL) as asker:
        try:
            # Starting takes a fraction of this, so the rest has gone into the query.
            while asker.poll() is None and sum(psutil.Process(asker.pid).cpu_times()[:2]) < 2:
                time.sleep(0.1)
            asker.send_signal(signal.SIGINT)
            assert asker.wait(30) == -signal.SIGINT
        finally:
            asker.kill()
