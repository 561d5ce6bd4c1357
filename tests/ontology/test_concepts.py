import pytest

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.ontology.model import Ontology, local_name
from tests.ontology.zoo import ZOO, names, short


@pytest.fixture
def load(turtle):
    return lambda body: load_ontology(turtle(body), reason=False)


@pytest.mark.parametrize(
    ("local", "expected"),
    [
        ("CheeseTopping", ["cheese topping"]),
        ("XMLDatabase", ["XML database"]),
        ("snow_leopard", ["snow leopard"]),
        ("mad+cow", ["mad cow"]),
        ("C++", ["C++"]),
        ("JavaScript", ["JavaScript"]),
        ("MP3", ["MP3"]),
        ("Windows_2000", ["windows 2000"]),
        ("老虎", ["老虎"]),
        ("%E8%80%81%E8%99%8E", ["老虎"]),
        *((opaque, []) for opaque in ("SYMP_0000462", "data_2044", "Q42", "1234", "Class_7", "R8kq2ZtWx3LmPa9cVd")),
    ],
)
def test_an_iri_names_its_class_unless_it_is_opaque(load, local, expected):
    (concept,) = load(f"<{ZOO}{local}> a owl:Class .").concepts.values()
    assert [name.text for name in concept.names] == expected
    assert concept.label == (expected or [local])[0]


@pytest.mark.parametrize(
    ("local", "kept"),
    [
        *((name, True) for name in ("A320", "RS-232", "x86", "ISO27001", "ISO-27001", "CVE-2021-44228", "802.11ac")),
        *((serial, False) for serial in ("Q42", "SYMP_0000462", "data_2044", "1234", "Class7", "R8kq2ZtWx3LmPa9cVd")),
    ],
)
def test_a_label_that_repeats_the_iri_counts_unless_it_is_a_serial_number(load, local, kept):
    ontology = load(f':{local} a owl:Class ; rdfs:label "{local}" .')
    assert names(ontology, local) == ({(local, "", "label")} if kept else set())


def test_a_code_is_a_name_beside_other_labels_but_is_not_the_one_shown(load):
    ontology = load(':x86 a owl:Class ; rdfs:label "x86", "Intel architecture" .')
    assert ("x86", "", "label") in names(ontology, "x86") and ontology.label(ZOO + "x86") == "Intel architecture"


def test_skos_mappings_join_only_concepts_that_the_files_have(load):
    ontology = load("""
        :cat a skos:Concept ; skos:broadMatch :pet, <urn:far> ; skos:narrowMatch :kitten ; skos:exactMatch <urn:x> ;
            skos:closeMatch :lynx ; skos:relatedMatch :lynx .
        :pet a skos:Concept . :kitten a skos:Concept . :moggy a skos:Concept ; skos:exactMatch <urn:x> .
        :lynx a skos:Concept .""")
    found = {c.label: (short(c.parents), short(c.equivalents)) for c in ontology.concepts.values()}
    expected = {"cat": (["pet"], ["moggy"]), "kitten": (["cat"], []), "moggy": ([], ["cat"])}
    assert (found, ontology.relations) == (expected | dict.fromkeys(["pet", "lynx"], ([], [])), ())


def test_labels_synonyms_and_individuals_name_a_class(load):
    ontology = load("""
        :nickname rdfs:subPropertyOf skos:altLabel .
        :BirdCrane a owl:Class ; rdfs:label "鹤"@zh-CN, " crane\\n"@EN-gb ; skos:hiddenLabel "crain" ;
            :nickname "仙鹤" ; :别名 "白鹤" ; obo:hasBroadSynonym "wader" ; rdfs:comment "Tall."@en, "很高。"@zh .
        :LongLegs a :BirdCrane . :Gone a :BirdCrane ; owl:deprecated true .""")
    assert names(ontology, "BirdCrane") == {
        *[("crane", "en", "label"), ("鹤", "zh", "label"), ("wader", "", "related"), ("Long Legs", "", "individual")],
        *((text, "", "synonym") for text in ("crain", "仙鹤", "白鹤")),
    }
    crane = ontology.concepts[ZOO + "BirdCrane"]
    assert (crane.label, crane.description) == ("crane", "Tall.")


def test_the_iri_helps_out_a_foreign_label_or_an_identifier(load):
    ontology = load(':Cat a owl:Class ; rdfs:label "Gato"@pt . :SeaLion a owl:Class ; rdfs:label "SeaLion"@en .')
    assert ontology.concepts[ZOO + "Cat"].label == "cat"
    assert names(ontology, "SeaLion") == {("SeaLion", "en", "label"), ("sea lion", "", "iri")}


def test_children_of_a_deprecated_class_keep_its_ancestors(load):
    ontology = load("""
        :Animal rdfs:subClassOf owl:Thing . :Beast rdfs:subClassOf :Animal ; owl:deprecated true .
        :Brute rdfs:subClassOf :Beast, owl:DeprecatedClass . :Cat rdfs:subClassOf :Brute .
        skos:Concept a owl:Class .""")
    assert short(ontology.concepts) == ["Animal", "Cat"]
    assert [short(c.parents) for c in ontology.concepts.values()] == [[], ["Animal"]]


def test_named_conjuncts_of_a_definition_are_parents(load):
    ontology = load("""
        :Kitten a owl:Class ; owl:equivalentClass :Kitty, [ owl:intersectionOf (:Cat [ owl:intersectionOf (:Young) ]
            [ owl:unionOf (:Black :White) ]) ] .
        :Puppy a owl:Class ; owl:intersectionOf (:Dog :Young) .""")
    assert short(ontology.concepts[ZOO + "Kitten"].parents) == ["Cat", "Young"]
    assert short(ontology.concepts[ZOO + "Puppy"].parents) == ["Dog", "Young"]
    assert short(ontology.concepts[ZOO + "Kitty"].equivalents) == ["Kitten"]


def test_a_skos_thesaurus_gives_concepts(turtle):
    ontology = load_ontology(
        turtle("""
        @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        :scheme a skos:ConceptScheme . :c1 a skos:Concept ; skos:prefLabel "animal"@en ; skos:narrower :c2 .
        :c2 xl:prefLabel [ xl:literalForm "cat"@en ] ; skos:exactMatch <http://elsewhere.example/cat> .
        :c3 a skos:Concept ; skos:broader :c2 ; skos:prefLabel "kitten"@en ; skos:altLabel "小猫"@zh .""")
    )
    found = [(concept.label, short(concept.parents)) for concept in ontology.concepts.values()]
    assert found == [("animal", []), ("cat", ["c1"]), ("kitten", ["c2"])]
    assert ontology.iri == ZOO + "scheme"


def test_steering_annotations_are_read_as_people_type_them(load):
    ontology = load("""
        <urn:zoo> a owl:Ontology ; kg:seed <http://example.org/a>, " example.org/b "@en .
        :A a owl:Class ; kg:focus "True"@en ; kg:weight " 2.5 " ; kg:sense "s2", <urn:s1> ; kg:notSense 7 .
        :B a owl:Class ; kg:focus false ; kg:exclude "是"@zh ; kg:weight 0 ;
            kg:seed "http://example.org/c"^^xsd:anyURI .
        :C a owl:Class ; kg:wieght 2 .""")
    a, b, c = ontology.concepts.values()
    assert (a.focus, a.exclude, a.weight, a.senses, a.not_senses) == (True, False, 2.5, ("s2", "urn:s1"), ("7",))
    assert (b.focus, b.exclude, b.weight, c.weight) == (False, True, 0, None)
    assert ontology.seeds == ("example.org/b", "http://example.org/a", "http://example.org/c")
    assert ontology.notes == ("kg:wieght has no effect. Did you mean kg:weight?",)
    assert Ontology.from_json(ontology.to_json()) == ontology


@pytest.mark.parametrize(
    "annotation",
    [
        *['kg:focus "maybe"', 'kg:exclude ""', 'kg:weight "heavy"', "kg:weight -1", 'kg:weight "nan"'],
        *["kg:weight 1, 2", 'kg:sense " "', "kg:focus true ; owl:deprecated true"],
    ],
)
def test_a_bad_annotation_is_an_error_that_names_the_class(load, annotation):
    with pytest.raises(OntologyError, match=r"kg:\w+ (is )?on Cat"):
        load(f":Dog a owl:Class . :Cat a owl:Class ; {annotation} .")


@pytest.mark.parametrize("text", ["", "[]", '{"format": 0}', '{"format": 1, "concepts": [{}]}'])
def test_damaged_json_is_an_ontology_error(text):
    with pytest.raises(OntologyError, match="stored ontology"):
        Ontology.from_json(text)


@pytest.mark.parametrize(("iri", "name"), [("urn:net#TCP/IP", "TCP/IP"), ("urn:net#/pets/Cat", "Cat")])
def test_a_slash_ends_the_namespace_unless_it_is_part_of_an_acronym(iri, name):
    assert local_name(iri) == name
