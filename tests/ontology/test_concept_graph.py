from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.model import Concept, Individual, Name, Ontology, Relation
from kgcrawl.ontology.scope import find_concepts, topic_concepts
from tests.ontology.zoo import ZOO


def ontology(**concepts):
    return Ontology("urn:zoo", "zoo.ttl", {iri: Concept(iri, iri, **fields) for iri, fields in concepts.items()})


def zoo(**changes):
    concepts = {
        "animal": {},
        "hunter": {"parents": ("animal",)},
        "predator": {"inferred_equivalents": ("hunter",)},
        "cat": {"parents": ("animal",), "inferred_parents": ("hunter",)},
        "kitten": {"parents": ("cat",)},
        "plant": {},
    }
    return ontology(**{iri: fields | changes.get(iri, {}) for iri, fields in concepts.items()})


@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcdefg")), max_size=12))
def test_walks_agree_with_networkx_on_any_graph(edges):
    graph = nx.DiGraph(edges)
    hierarchy = ontology(**{node: {"parents": tuple(graph[node])} for node in graph}).graph
    for node in graph:
        assert set(hierarchy.ancestors(node)) == nx.descendants(graph, node)
        assert set(hierarchy.subtrees([node])[1:]) == nx.ancestors(graph, node)
        assert len(hierarchy.path_up(node, {"a"})) == nx.shortest_path_length(graph, node).get("a", 0)


def test_a_long_chain_meets_no_recursion_limit():
    chain = ontology(**{f"c{n}": {"parents": (f"c{(n + 1) % 5000}",)} for n in range(5000)})
    hierarchy = chain.graph
    assert len(topic_concepts(chain, ["c0"])) == 5000
    assert len(hierarchy.path_up("c0", {"c4999"})) == 4999


def test_the_way_up_says_which_steps_were_inferred():
    steps = zoo().graph.path_up("kitten", {"predator"})
    assert steps == [("kitten", "cat", False), ("cat", "hunter", True), ("hunter", "predator", True)]


def test_a_tree_has_equivalents_side_by_side_and_each_concept_under_its_nearest_parents():
    tree = zoo().graph.tree_children
    assert sorted(tree(None)) == ["animal", "plant"]
    assert (tree("animal"), tree("hunter"), tree("predator")) == (["hunter", "predator"], ["cat"], ["cat"])


def test_individuals_and_relations_are_edges_but_no_part_of_the_hierarchy():
    eats, owns = Relation("cat", "eats", "plant", existential=True), Relation("tom", "owns", "cat", inferred=True)
    tom = Individual("tom", "Tom", types=("cat",), inferred_types=("hunter",))
    graph = replace(zoo(), individuals={"tom": tom}, relations=(eats, owns)).graph
    assert (graph.types("tom"), graph.instances("cat"), graph.nodes("individual")) == (
        ["cat", "hunter"],
        ["tom"],
        ["tom"],
    )
    assert [graph.is_inferred("tom", concept) for concept in graph.types("tom")] == [False, True]
    assert (graph.relations("cat"), graph.relations("plant")) == ([eats, owns], [eats])
    assert (graph.subtrees(["plant"]), graph.children("cat")) == (["plant"], ["kitten"])


@pytest.fixture
def named():
    lion = Concept(ZOO + "SeaLion", "sea lion", (Name("sea lion"), Name("海狮", "zh"), Name("seal", "", "synonym")))
    seal = Concept(ZOO + "ZOO_0001", "seal", (Name("seal"),))
    concepts = {lion.iri: lion, seal.iri: seal}
    return Ontology("urn:zoo", "zoo.ttl", concepts, {"": ZOO, "z": ZOO}, unsatisfiable=(ZOO + "Chimera",))


@pytest.mark.parametrize("name", [f"<{ZOO}SeaLion>", ":SeaLion", "z:sealion", "SEALION", " Sea  Lion ", "海狮"])
def test_a_concept_is_found_however_it_is_named(named, name):
    assert find_concepts(named, name) == [ZOO + "SeaLion"]


def test_a_label_outranks_a_synonym_and_obo_ids_work(named):
    assert find_concepts(named, "seal") == find_concepts(named, "ZOO:0001") == [ZOO + "ZOO_0001"]


@pytest.mark.parametrize(("name", "advice"), [("sea lino", "'sea lion'"), ("chimera", "unsatisfiable"), ("x", "check")])
def test_an_unknown_name_gets_advice(named, name, advice):
    with pytest.raises(OntologyError, match=advice):
        find_concepts(named, name)


def test_the_topic_is_everything_unless_focused():
    assert topic_concepts(zoo(), []) == dict.fromkeys(zoo().concepts, 1.0)
    annotated = zoo(predator={"focus": True})
    assert list(topic_concepts(annotated, [])) == ["hunter", "predator", "cat", "kitten"]
    assert list(topic_concepts(annotated, ["plant", "kitten"])) == ["kitten", "plant"]


def test_exclusion_removes_all_below():
    assert list(topic_concepts(zoo(predator={"exclude": True}), [])) == ["animal", "plant"]
    with pytest.raises(OntologyError, match="kg:exclude"):
        topic_concepts(zoo(hunter={"exclude": True}), ["cat"])


def test_weights_are_inherited_from_the_most_specific_ancestor():
    weighted = zoo(animal={"weight": 3.0}, hunter={"weight": 0.5})
    expected = {"animal": 3, "hunter": 0.5, "predator": 0.5, "cat": 0.5, "kitten": 0.5, "plant": 1}
    assert topic_concepts(weighted, []) == expected
    assert topic_concepts(weighted, ["kitten"]) == {"kitten": 0.5}
    with pytest.raises(OntologyError, match="kg:weight 0"):
        topic_concepts(zoo(cat={"weight": 0.0}), ["cat"])


@given(
    st.sets(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcdefg")), max_size=16),
    st.dictionaries(st.sampled_from("abcdefg"), st.integers(2, 9)),
)
def test_a_weight_does_not_depend_on_how_deep_each_parent_is(edges, own):
    upwards = nx.DiGraph([(child, parent) for child, parent in edges if parent < child])
    upwards.add_nodes_from("abcdefg")
    found = topic_concepts(ontology(**{n: {"parents": tuple(upwards[n]), "weight": own.get(n)} for n in upwards}))
    for node in upwards:
        givers = {node, *nx.descendants(upwards, node)} & set(own)
        nearest = givers.difference(*(nx.descendants(upwards, giver) for giver in givers))
        assert found[node] == max(map(own.get, nearest), default=1)
