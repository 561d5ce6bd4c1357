import json
import socket
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.loading import bundled_names, load_ontology
from kgcrawl.ontology.syntaxes import parse
from tests.ontology.zoo import ZOO, names

OWL, RDFS = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2000/01/rdf-schema#"
RDF_ROOT = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="{OWL}" xmlns:rdfs="{RDFS}">'
SAME = {
    "turtle": f'# 注释\n<{ZOO}Cat> a <{OWL}Class> ; <{RDFS}subClassOf> <{ZOO}Animal> ; <{RDFS}label> "猫"@zh-Hans .',
    "rdf/xml": f"""<?xml version="1.0"?>\n<!DOCTYPE rdf:RDF [<!ENTITY zoo "{ZOO}">]>\n{RDF_ROOT}
        <owl:Class rdf:about="&zoo;Cat"><rdfs:subClassOf rdf:resource="&zoo;Animal"/>
        <rdfs:label xml:lang="zh_CN">猫</rdfs:label><rdfs:comment>Purrs.</rdfs:comment></owl:Class></rdf:RDF>""",
    "owl/xml": f"""<Ontology xmlns="{OWL}" xml:base="{ZOO[:-1]}" ontologyIRI="{ZOO[:-1]}">
        <Prefix name="" IRI="http://example.org/elsewhere#"/>
        <SubClassOf><Class IRI="#Cat"/><Class IRI="#Animal"/></SubClassOf>
        <AnnotationAssertion><AnnotationProperty IRI="{RDFS}comment"/><IRI>#Cat</IRI><Literal/></AnnotationAssertion>
        <AnnotationAssertion><AnnotationProperty IRI="{RDFS}label"/><IRI>#Cat</IRI>
        <Literal xml:lang="zh">猫</Literal></AnnotationAssertion></Ontology>""",
    "functional": f"""Prefix(:=<{ZOO}>)\nOntology(<{ZOO[:-1]}>\nSubClassOf(:Cat :Animal)
        AnnotationAssertion(rdfs:label :Cat "猫"@zh))""",
    "manchester": f"""Prefix: : <{ZOO}>\nOntology: <{ZOO[:-1]}>\nClass: Animal\nClass: Cat
        Annotations: rdfs:label "猫"@zh\n SubClassOf: Animal\n""",
    "json-ld": json.dumps(
        [
            {
                "@id": ZOO + "Cat",
                RDFS + "subClassOf": {"@id": ZOO + "Animal"},
                RDFS + "label": {"@value": "猫", "@language": "zh"},
            }
        ],
        ensure_ascii=False,
    ),
}
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "bom and crlf": lambda text: ("\n" + text).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.fixture
def load(tmp_path):
    def read(content):
        path = tmp_path / "any.owl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_ontology(path, reason=False)

    return read


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("syntax", SAME)
def test_every_syntax_gives_the_same_concepts_under_any_ending(load, syntax, saved):
    ontology = load(SAVED_AS[saved](SAME[syntax]))
    assert names(ontology, "Cat") == {("猫", "zh", "label"), ("cat", "", "iri")}
    assert ontology.concepts[ZOO + "Cat"].parents == (ZOO + "Animal",)
    assert ontology.prefixes[""] == ZOO
    assert ontology.digest == load(SAME["turtle"]).digest


@pytest.mark.parametrize(("declared", "codec"), [("GBK", "gbk"), ("gb2312", "gbk"), ("UTF-16", "utf-16")])
def test_xml_is_read_in_its_declared_encoding(load, declared, codec):
    text = SAME["rdf/xml"].replace('"1.0"', f'"1.0" encoding="{declared}"').replace("猫", "貓")
    assert ("貓", "zh", "label") in names(load(text.encode(codec)), "Cat")


def test_obo_synonyms_keep_their_scope(load):
    ontology = load(
        'format-version: 1.2\nontology: zoo\n\n[Term]\nid: ZOO:0000001\nname: cat\nsynonym: "house cat" EXACT []\n'
        'synonym: "pet" BROAD []\n\n[Term]\nid: ZOO:0000002\nname: dodo\nis_obsolete: true\n'
    )
    (cat,) = ontology.concepts.values()
    assert [(n.text, n.source) for n in cat.names] == [("cat", "label"), ("house cat", "synonym"), ("pet", "related")]


def test_an_obo_file_needs_no_final_newline(load):
    assert [c.label for c in load("[Term]\nid: ZOO:0000001\nname: cat").concepts.values()] == ["cat"]


def test_rdf_xml_may_have_any_rdf_id_as_in_protege(load):
    ontology = load(
        f"""{RDF_ROOT[:-1]} xml:base="{ZOO[:-1]}"><owl:Class rdf:ID="1.0"/><owl:Class rdf:ID="1.0"/>
        <owl:Class rdf:ID="Web 2.0"><rdfs:subClassOf rdf:ID="7"><owl:Class rdf:ID="3D"/></rdfs:subClassOf>
        <rdfs:seeAlso rdf:nodeID="1"/><rdfs:label xml:lang="en gb">web</rdfs:label></owl:Class></rdf:RDF>"""
    )
    assert {iri.removeprefix(ZOO): c.parents for iri, c in ontology.concepts.items()} == {
        "1.0": (),
        "3D": (),
        "Web%202.0": (ZOO + "3D",),
    }


@pytest.mark.parametrize(
    "text",
    [
        f'<Ontology xmlns="{OWL}"><Prefix name="艺术" IRI="{ZOO}"/><Declaration><Class abbreviatedIRI="艺术:画"/>'
        "</Declaration></Ontology>",
        f"Prefix(艺术:=<{ZOO}>) Ontology(Declaration(Class(艺术:画)))",
        f"Prefix: 艺术: <{ZOO}>\nOntology: <urn:art>\nClass: 艺术:画\n",
        f"@prefix 艺术: <{ZOO}> . <urn:graph> {{ 艺术:画 a owl:Class }}",
        f'{RDF_ROOT[:-1]} xmlns:艺="urn:美术#"><owl:Class about="{ZOO}画"><艺:派>x</艺:派></owl:Class></rdf:RDF>',
    ],
    ids=["owl/xml", "functional", "manchester", "trig", "rdf/xml"],
)
def test_a_prefix_may_be_chinese(load, text):
    assert list(load(text).concepts) == [ZOO + "画"]


def test_quads_and_literals_that_belie_their_datatype_are_read_quietly(load, caplog):
    date = '"May"^^<http://www.w3.org/2001/XMLSchema#date>'
    ontology = load(f"<{ZOO}Cat> <{RDFS}subClassOf> <{ZOO}Pet> <urn:g> .\n<{ZOO}Cat> <urn:at> {date} <urn:g> .\n")
    assert len(ontology.concepts) == 2 and not caplog.records


def test_a_sharp_sign_stays_in_a_name(load):
    ontology = load(f'{RDF_ROOT}<owl:Class rdf:about="{ZOO}C#"/></rdf:RDF>')
    assert names(ontology, "C%23") == {("C#", "", "iri")}


def test_an_iri_with_a_space_is_made_valid(load):
    ontology = load(f'{RDF_ROOT}<owl:Class rdf:about="{ZOO}Snow Leopard"/></rdf:RDF>')
    assert names(ontology, "Snow%20Leopard") == {("snow leopard", "", "iri")}


def test_relative_iris_do_not_tie_the_digest_to_the_path(turtle):
    body = "<#Cat> rdfs:subClassOf <#Animal> ."
    assert load_ontology(turtle(body, "a/x.ttl")).digest == load_ontology(turtle(body, "b/y.ttl")).digest
    assert load_ontology(turtle(body + "<#Dog> a owl:Class .")).digest != load_ontology(turtle(body)).digest


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
REFUSED = {
    "empty": (b" \n", "empty"),
    "empty rule": (SAME["functional"][:-1] + " DLSafeRule(Body() Head(ClassAtom(:Cat :tom))))", "empty side"),
    "html": ("<!DOCTYPE html><html></html>", "web page"),
    "not utf-8": (SAME["turtle"].encode("gbk"), "line 1 is not UTF-8"),
    "cut off": (SAME["rdf/xml"][:-20], "not valid XML"),
    "turtle": (SAME["turtle"] + "\n<a> <b> ; .", "not valid Turtle.*line 3"),
    "functional": (SAME["functional"].replace("SubClassOf", "Below"), "Functional.*line 3"),
    "prefix": (SAME["functional"].replace(":Animal", "x:Animal"), "undefined prefix in 'x:Animal'"),
    "no classes": ("<http://a/> <http://b/> 1 .", "no classes"),
    "bomb": (f'<!DOCTYPE r [<!ENTITY e0 "boom">{BOMB}]>{RDF_ROOT}&e10;</rdf:RDF>', "amplification"),
    "deep xml": (RDF_ROOT + "<owl:Class><rdfs:subClassOf>" * 50_000, "depth"),
    "deep owl/xml": (f'<Ontology xmlns="{OWL}">' + "<a>" * 500 + "</a>" * 500 + "</Ontology>", "levels deep"),
    "deep turtle": ("<a> <b> " + "[ <b> " * 50_000, "levels deep"),
    "deep json": ('{"a":' * 50_000, "levels deep"),
    "deep functional": ("Ontology(" + "ObjectComplementOf(" * 50_000, "levels deep"),
    "deep manchester": (SAME["manchester"] + "SubClassOf: " + "eats some " * 50_000 + "Cat", "levels deep"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_files_get_one_line_with_the_cause(load, case):
    content, cause = REFUSED[case]
    with pytest.raises(OntologyError, match=cause) as refusal:
        load(content)
    assert "any.owl" in str(refusal.value) and "\n" not in str(refusal.value)


def test_brackets_in_text_and_long_flat_expressions_are_not_nesting(load):
    assert load(SAME["turtle"].replace("猫", "(" * 500)).concepts
    assert load(SAME["manchester"] + "SubClassOf: " + " and ".join(["eats some Cat"] * 500)).concepts


def test_an_external_entity_is_not_read(load, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    doctype = f'<!DOCTYPE r [<!ENTITY x SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    with pytest.raises(OntologyError, match="'x' not defined"):
        load(f'{doctype}{RDF_ROOT}<owl:Class rdf:about="{ZOO}A"><rdfs:label>&x;</rdfs:label></owl:Class></rdf:RDF>')


def test_nothing_causes_a_request(load, turtle):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        with pytest.raises(OntologyError, match="fetches nothing"):
            load(json.dumps({"@context": address, "@id": ZOO + "Cat"}))
        assert load(f'<!DOCTYPE r SYSTEM "{address}">{RDF_ROOT}<owl:Class rdf:about="{ZOO}A"/></rdf:RDF>').concepts
        assert load(SAME["functional"].replace("SubClassOf", f"Import(<{address}>) SubClassOf")).missing_imports
        reasoned = load_ontology(turtle(f"<urn:zoo> owl:imports <{address}> . :A owl:disjointWith :B ; a owl:Class ."))
        assert (reasoned.reasoning, reasoned.missing_imports) == ("full", (address,))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@given(
    st.sampled_from(sorted(SAME)), st.integers(0, 600), st.integers(0, 30), st.text('<>()[]{}"\\:#@&\n a猫', max_size=4)
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(syntax, start, length, noise):
    text = SAME[syntax]
    start %= len(text)
    with suppress(OntologyError):
        parsed = parse(text[:start] + noise + text[start + length :], "file:///zoo", "d")
        assert all(" " not in subject for subject in parsed.graph.subjects())


@pytest.mark.parametrize(
    ("source", "cause"),
    [("nowhere.owl", "does not exist.*software"), (".", "not a file"), ("kg", "vocabulary"), ("x" * 5000, "not exist")],
    ids=["missing", "folder", "vocabulary", "long"],
)
def test_a_source_that_is_no_topic_is_refused(source, cause):
    with pytest.raises(OntologyError, match=cause):
        load_ontology(source)


def test_bundled_ontologies_load_by_name():
    assert "software" in bundled_names() and "kg" not in bundled_names()
    assert load_ontology("software", reason=False).source == "software"
