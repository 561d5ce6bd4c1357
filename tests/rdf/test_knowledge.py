"""What the graph says of passages, individuals and relations, and the questions that it answers about them."""

from datetime import date
from itertools import combinations

import pytest
import rdflib

from kgcrawl import Crawl
from kgcrawl.errors import QueryError
from kgcrawl.rdf.query import open_graph, query
from tests.rdf.crawls import CODE, STORES, column
from tests.support.command import kgcrawl

SOFTWARE, DATABASE, VIEW, DIRTY_READ, LANGUAGE = (f"{STORES}T_000{number}" for number in range(1, 6))
POSTGRESQL, DATALOG = f"{STORES}I_0001", f"{STORES}I_0002"


def rows(folder, text, *columns, **values):
    return [tuple(row[name] for name in columns) for row in query(folder, text, values).rows()]


def named_by_passage(folder):
    named = {}
    for passage, thing in rows(folder, "SELECT * { ?passage kg:mentions ?thing }", "passage", "thing"):
        named.setdefault(passage, set()).add(thing)
    return named


def test_kept_pages_alone_have_passages_and_code_stays_as_written(told_crawl):
    folder, site = told_crawl
    text = "SELECT * { [] a kg:Passage ; schema:isPartOf ?page ; schema:position ?n ; schema:text ?text } ORDER BY ?n"
    passages, crawl = rows(folder, text, "page", "n", "text"), Crawl(folder)
    kept = {page.url: crawl.text(page) for page in crawl.pages() if page.relevant}
    assert {page for page, _, _ in passages} == kept.keys()
    assert not kept.keys() & {site.url("/soup"), site.url("/going")}
    for url, whole in kept.items():
        assert " ".join(text for page, _, text in passages if page == url).split() == whole.split()
    assert sum(CODE in text for _, _, text in passages) == 1


def test_a_passage_mentions_an_individual_as_well_as_its_class(told_crawl):
    folder, _ = told_crawl
    (engines,) = rows(folder, "SELECT * { ?p kg:mentions :I_0001 ; schema:headline ?headings }", "p", "headings")
    assert engines[1] == "Database views > Engines"
    assert named_by_passage(folder)[engines[0]] == {POSTGRESQL, DATABASE, DATALOG, LANGUAGE}


def test_individuals_have_their_asserted_and_inferred_types(told_crawl):
    folder, _ = told_crawl
    assert rows(folder, "individuals", "label", "concept_label", "how") == [
        ("PostgreSQL", "database", "asserted"),
        ("Datalog", "query language", "inferred"),
    ]
    assert column(folder, "SELECT ?x { ?x a/rdfs:subClassOf* :T_0001 }") == [POSTGRESQL]


def test_relations_are_edges_and_say_whether_they_are_restrictions(told_crawl):
    folder, _ = told_crawl
    text = """SELECT * { [] a kg:Relation ; kg:subject ?s ; kg:property ?p ; kg:object ?o ; kg:existential ?some .
                         ?s ?p ?o . ?p a owl:ObjectProperty ; rdfs:label ?name }"""
    assert set(rows(folder, text, "s", "name", "o", "some")) == {
        (DATABASE, "stores", VIEW, True),
        (POSTGRESQL, "speaks", DATALOG, False),
    }
    assert column(folder, "SELECT ?domain { :R_0001 rdfs:domain ?domain }") == [DATABASE]


def test_each_relation_is_shown_with_the_passages_that_name_both_its_ends(told_crawl):
    found = rows(told_crawl[0], "relations", "subject_label", "property_label", "object_label", "text")
    assert [row[:3] for row in found] == [
        ("PostgreSQL", "speaks", "Datalog"),
        ("database", "stores", "materialized view"),
    ]
    assert "A database stores a materialized view" in found[1][3]


def test_passages_are_found_by_a_concept_or_any_below_it(told_crawl):
    folder, site = told_crawl
    ((page, text),) = rows(folder, "passages", "page", "text", concept="dirty read")
    assert (page, "sees an uncommitted row" in text) == (site.url("/reads"), True)
    expected = sum(bool(named & {SOFTWARE, DATABASE}) for named in named_by_passage(folder).values())
    assert len(query(folder, "passages", {"concept": "软件"}).rows()) == expected > 3


def test_concepts_named_together_are_counted_once_for_a_passage(told_crawl):
    folder, _ = told_crawl
    concepts = [sorted(named - {POSTGRESQL, DATALOG}) for named in named_by_passage(folder).values()]
    pairs = [pair for named in concepts for pair in combinations(named, 2)]
    found = rows(folder, "together", "first", "second", "passages")
    assert {row[:2]: row[2] for row in found} == {pair: pairs.count(pair) for pair in pairs}
    assert found[0][:2] == (SOFTWARE, DATABASE)
    assert rows(folder, "together", "first", "second", concept="materialized view") == [(DATABASE, VIEW)]


def test_coverage_counts_a_concept_that_a_page_names_once(told_crawl):
    counts = dict(rows(told_crawl[0], "coverage", "label", "direct"))
    assert (counts["dirty read"], counts["embedded software"]) == (1, 0)


def test_pages_by_date_and_marks(told_crawl):
    folder, site = told_crawl
    dated = [(date(2023, 5, 6), site.url("/reads")), (date(2021, 3, 4), site.url("/views"))]
    assert rows(folder, "by-date", "date", "page") == dated
    assert rows(folder, "marks", "page", "mark") == [(site.url("/soup"), False)]


def test_the_counts_of_terms_can_be_queried(told_crawl):
    folder, site = told_crawl
    text = """SELECT * { ?page kg:mention [ kg:concept :T_0002 ; kg:count ?all ;
                                            kg:term [ kg:spelling ?term ; kg:count ?n ] ] }"""
    found = rows(folder, text, "term", "n", "all", page=site.url("/views"))
    assert {term.lower(): n for term, n, _ in found}["dbms"] == 1
    assert {total for _, _, total in found} == {sum(n for _, n, _ in found)}


def test_a_table_shows_a_label_beside_an_opaque_iri_once(told_crawl):
    folder, _ = told_crawl
    assert ":I_0001 (PostgreSQL)" in kgcrawl("query", folder, "SELECT ?x { ?x a :T_0002 }").stdout
    result = query(folder, "coverage", {"concept": "dirty read"})
    assert result.shown(list(result.terms())) == [[":T_0004", "dirty read", "1", "1"]]


def test_a_name_that_the_ontology_lacks_is_pointed_out(told_crawl):
    folder, site = told_crawl
    done = kgcrawl("query", folder, "SELECT ?page { ?page kg:about :T_002 }")
    assert "warning: the ontology has no concept, individual or property :T_002; did you mean T_0002?" in done.stderr
    with pytest.warns(UserWarning, match="no page at"):
        assert Crawl(folder).query("evidence", {"page": site.url("/absent")}) == []
    quiet = "CONSTRUCT { ?page :mine kg:mine } WHERE { ?page kg:about :T_0002 . :I_0001 :R_0002 [] }"
    assert query(folder, quiet).warnings == ()


def test_pages_and_passages_are_searched_from_sparql(told_crawl):
    folder, site = told_crawl
    search = (
        "SELECT ?page ?found { ?page a kg:Page FILTER kg:search(?page, ?words) BIND (%s(?page, ?words) AS ?found) }"
    )
    hits = Crawl(folder).search("database", top=99)
    assert set(rows(folder, search % "kg:searchScore", "page", "found", words="database")) == {
        (hit.url, hit.score) for hit in hits
    }
    ((page, snippet),) = rows(folder, search % "kg:snippet", "page", "found", words="保存记录")
    assert (page, "保存记录" in snippet) == (site.url("/zh"), True)
    passages = (
        """SELECT ?headings { ?p a kg:Passage ; schema:headline ?headings FILTER kg:search(?p, '"far older"') }"""
    )
    assert column(folder, passages) == ["Database views > Engines"]


@pytest.mark.parametrize(("call", "message"), [("?page, '!'", "no word to search for"), ("'row'", "a search takes")])
def test_a_faulty_search_is_an_error_and_not_an_empty_answer(told_crawl, call, message):
    with pytest.raises(QueryError, match=message):
        query(told_crawl[0], f"SELECT ?page {{ ?page a kg:Page FILTER kg:search({call}) }}").rows()


def test_rdflib_binds_a_variable_whether_or_not_it_is_selected(told_crawl):
    folder, site = told_crawl
    graph, bound = open_graph(folder).as_rdflib(), {"concept": rdflib.URIRef(DIRTY_READ), "unused": rdflib.Literal(1)}
    for selected in ("?page", "?page ?concept"):
        text = f"SELECT {selected} {{ ?page my:names ?concept FILTER kg:search(?page, 'row') }}"
        answer = graph.query(text, initBindings=bound, initNs={"my": "urn:kgcrawl:vocab#"})
        assert [str(row.page) for row in answer] == [site.url("/reads")]
