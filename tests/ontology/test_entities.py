import pytest

from kgcrawl.ontology.loading import load_ontology
from kgcrawl.ontology.model import Ontology, local_name
from tests.ontology.zoo import ZOO, short


def some(property, filler, how="someValuesFrom"):
    return f"[ a owl:Restriction ; owl:onProperty :{property} ; owl:{how} {filler} ]"


def relations(ontology, **wanted):
    chosen = (r for r in ontology.relations if all(getattr(r, key) == value for key, value in wanted.items()))
    return {" ".join(map(local_name, relation[:3])) for relation in chosen}


@pytest.fixture
def stated(turtle):
    counted = "[ a owl:Restriction ; owl:onProperty :eats ; owl:minQualifiedCardinality {} ; owl:onClass :{} ]".format
    body = f"""
        :eats a owl:ObjectProperty ; rdfs:label "吃"@zh, "eats"@en ; rdfs:domain :Animal ; rdfs:subPropertyOf :uses .
        :eatenBy owl:inverseOf :eats . :age a owl:DatatypeProperty ; rdfs:range xsd:integer .
        :note a owl:AnnotationProperty . :Animal a owl:Class . :Fish a owl:Class . :Stone a owl:Class .
        :Cat rdfs:subClassOf :Animal, {some("eats", ":Fish")}, {some("eats", ":Stone", "allValuesFrom")},
            {some("uses", ":Mars", "hasValue")}, {some("eats", "[ owl:unionOf (:Stone :Animal) ]")} ; :note :Stone .
        :Seal owl:equivalentClass [ owl:intersectionOf (:Animal {counted(2, "Fish")} {counted(0, "Stone")}) ] .
        :Moggy rdfs:subClassOf :Cat ; owl:deprecated true .
        :Tom a :Moggy ; skos:altLabel "Thomas" ; rdfs:comment "Grey." ; :eats :Nemo ; :age 3 ; :chases :Jerry .
        :Jerry a owl:NamedIndividual . :Gone a :Cat ; owl:deprecated true ; :eats :Nemo ."""
    return load_ontology(turtle(body), reason=False)


def test_individuals_have_their_own_names_and_types(stated):
    assert short(stated.individuals) == ["Jerry", "Mars", "Nemo", "Tom"]
    tom = stated.individuals[ZOO + "Tom"]
    assert ([name.text for name in tom.names], short(tom.types), tom.description) == (
        ["Tom", "Thomas"],
        ["Cat"],
        "Grey.",
    )


def test_properties_have_labels_ends_parents_and_inverses(stated):
    assert short(stated.properties) == ["age", "chases", "eatenBy", "eats", "uses"]
    eats, age = stated.properties[ZOO + "eats"], stated.properties[ZOO + "age"]
    assert [short(iris) for iris in (eats.domains, eats.parents, eats.inverses)] == [["Animal"], ["uses"], ["eatenBy"]]
    assert (eats.label, eats.kind, age.kind, short(age.ranges)) == ("eats", "object", "data", ["integer"])


def test_only_a_restriction_that_needs_a_filler_is_a_relation(stated):
    assert relations(stated, existential=True) == {"Cat eats Fish", "Cat uses Mars", "Seal eats Fish"}
    assert relations(stated, existential=False) == {"Tom eats Nemo", "Tom chases Jerry"}
    assert Ontology.from_json(stated.to_json()) == stated


def test_related_terms_of_a_thesaurus_are_a_relation(turtle):
    ontology = load_ontology(turtle(":cat skos:broader :pet ; skos:related :milk . :milk a skos:Concept ."))
    assert (relations(ontology), ontology.individuals) == ({"cat related milk"}, {})


def test_the_reasoner_gives_individuals_types_and_relations(turtle):
    ontology = load_ontology(
        turtle(""":in a owl:TransitiveProperty, owl:ObjectProperty ; owl:inverseOf :has ; rdfs:range :Place .
        :has a owl:ObjectProperty . :Place a owl:Class . :Town rdfs:subClassOf :Place .
        :Tom :in :Paris . :Paris a :Town ; :in :France . :Town :in :France .""")
    )
    assert {short([iri])[0]: short(i.inferred_types) for iri, i in ontology.individuals.items()} == {
        "Tom": [],
        "Paris": [],
        "France": ["Place"],
    }
    inverses = {"Paris has Tom", "France has Paris", "France has Tom", "France has Town"}
    assert relations(ontology, inferred=True) == {"Tom in France", *inverses}
    assert relations(ontology, inferred=False) == {"Tom in Paris", "Paris in France", "Town in France"}


def test_a_class_that_is_everything_is_above_all_and_one_that_is_nothing_is_left_out(turtle):
    ontology = load_ontology(
        turtle(""":All owl:equivalentClass owl:Thing . :None owl:equivalentClass owl:Nothing .
        :Kitten rdfs:subClassOf :Cat . :Age owl:equivalentClass [ a rdfs:Datatype ; owl:oneOf (1 2) ] .""")
    )
    parents = {concept.label: short(concept.inferred_parents) for concept in ontology.concepts.values()}
    assert (parents, short(ontology.unsatisfiable)) == ({"all": [], "cat": ["All"], "kitten": []}, ["None"])
