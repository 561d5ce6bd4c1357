"""The concept graph: classes, individuals, their relations, senses and sememes, in one networkx graph."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import networkx

from kgcrawl.ontology.model import Concept, Ontology, Relation, gc_paused

# The `kind` of a node.
CONCEPT, INDIVIDUAL, SENSE, SEMEME = "concept", "individual", "sense", "sememe"
# The `relation` of an edge. SENSE and SEMEME also name the edges that lead to such nodes.
SUBCLASS, EQUIVALENT, TYPE, RELATED, HYPERNYM = "subClassOf", "equivalentClass", "type", "related", "hypernym"


class Step(NamedTuple):
    """One edge on the way up the hierarchy."""

    child: str
    parent: str
    inferred: bool


class Sense(Protocol):
    """What the graph needs to know of a HowNet sense that was chosen for a concept."""

    @property
    def word(self) -> str: ...
    @property
    def definition(self) -> str: ...
    @property
    def sememes(self) -> tuple[str, ...]: ...
    @property
    def confidence(self) -> float: ...


class ConceptGraph:
    """The graph, as `network`, and the walks over it. Get it from `Topic.graph` or `Ontology.graph`.

    A node is an IRI, a HowNet definition or a sememe, and has a `kind` and a `label`. An edge has a `relation`:

        concept    -subClassOf->       concept                 with `inferred`
        concept    -equivalentClass->  concept, both ways      with `inferred`
        individual -type->             concept                 with `inferred`
        either     -related->          concept or individual   with `property`, `existential` and `inferred`
        concept    -sense->            definition              with `word`, `confidence` and the whole `sense`
        definition -sememe->           sememe
        sememe     -hypernym->         sememe

    In the walks an inferred edge counts as much as an asserted one, and equivalent concepts are each other's parents
    and children. No concept is its own ancestor.
    """

    @gc_paused()
    def __init__(self, ontology: Ontology, topic: Collection[str] | None = None) -> None:
        self.ontology = ontology
        self.network: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        # Walks ask for the same neighbours again and again, and picking them out of the edges is slow.
        self._parents: dict[str, list[str]] = {}
        self._children: dict[str, list[str]] = {}
        for iri, concept in ontology.concepts.items():
            self.network.add_node(iri, kind=CONCEPT, label=concept.label, in_topic=topic is None or iri in topic)
        for concept in ontology.concepts.values():
            self._link(concept, concept.parents, concept.equivalents, inferred=False)
        for concept in ontology.concepts.values():
            self._link(concept, concept.inferred_parents, concept.inferred_equivalents, inferred=True)
        for iri, individual in ontology.individuals.items():
            self.network.add_node(iri, kind=INDIVIDUAL, label=individual.label)
            for concept_iri in (*individual.types, *individual.inferred_types):
                self._add_edge(iri, concept_iri, TYPE, inferred=concept_iri not in individual.types)
        for subject, property_iri, value, existential, inferred in ontology.relations:
            self.network.add_edge(
                subject, value, relation=RELATED, property=property_iri, existential=existential, inferred=inferred
            )

    def _link(self, concept: Concept, parents: Iterable[str], equivalents: Iterable[str], inferred: bool) -> None:
        for parent in parents:
            self._add_edge(concept.iri, parent, SUBCLASS, inferred=inferred)
        for twin in equivalents:
            self._add_edge(concept.iri, twin, EQUIVALENT, inferred=inferred)
            self._add_edge(twin, concept.iri, EQUIVALENT, inferred=inferred)

    def _add_edge(self, start: str, end: str, relation: str, **attributes: Any) -> None:
        """Two nodes have at most one edge of this relation, which is its key. The first stays."""
        network = self.network
        if start != end and start in network and end in network and not network.has_edge(start, end, relation):
            network.add_edge(start, end, relation, relation=relation, **attributes)

    def add_sense(self, concept: str, sense: Sense) -> None:
        if sense.definition not in self.network:
            self.network.add_node(sense.definition, kind=SENSE, label=sense.word)
            for sememe in sense.sememes:
                self.network.add_node(sememe, kind=SEMEME, label=sememe)
                self._add_edge(sense.definition, sememe, SEMEME)
        self.network.add_edge(
            concept, sense.definition, relation=SENSE, word=sense.word, confidence=sense.confidence, sense=sense
        )

    def add_sememe_tree(self, hypernyms: Mapping[str, str]) -> None:
        for sememe, hypernym in hypernyms.items():
            for node in (sememe, hypernym):
                self.network.add_node(node, kind=SEMEME, label=node)
            self._add_edge(sememe, hypernym, HYPERNYM)

    def nodes(self, kind: str) -> list[str]:
        return [node for node, its_kind in self.network.nodes(data="kind") if its_kind == kind]

    def edges(self, relation: str, start: str | None = None) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The edges of one relation with their attributes: all of them, or those that leave `start`."""
        edges = self.network.out_edges(None if start is None else [start], data=True)
        return (edge for edge in edges if edge[2]["relation"] == relation)

    def parents(self, iri: str) -> list[str]:
        if iri not in self._parents:
            self._parents[iri] = _in_hierarchy(self.network.succ[iri])
        return self._parents[iri]

    def children(self, iri: str) -> list[str]:
        if iri not in self._children:
            self._children[iri] = _in_hierarchy(self.network.pred[iri])
        return self._children[iri]

    def ancestors(self, iri: str) -> list[str]:
        """Nearest first."""
        return [ancestor for _, ancestor in self._walk(iri, self.parents)]

    def subtrees(self, iris: Iterable[str], without: Collection[str] = ()) -> list[str]:
        """These concepts and all below them. The walk does not enter those in `without`."""
        return self._closure(iris, lambda iri: (child for child in self.children(iri) if child not in without))

    def with_ancestors(self, iris: Iterable[str]) -> list[str]:
        """These concepts and all above them."""
        return self._closure(iris, self.parents)

    def path_up(self, iri: str, targets: Collection[str]) -> list[Step]:
        """The shortest way up to any target: empty if `iri` is one, or is below none."""
        if iri in targets:
            return []
        reached_from: dict[str, str] = {}
        for child, parent in self._walk(iri, self.parents):
            reached_from[parent] = child
            if parent in targets:
                path = [parent]
                while path[-1] != iri:
                    path.append(reached_from[path[-1]])
                return [Step(low, high, self.is_inferred(low, high)) for low, high in pairwise(reversed(path))]
        return []

    def is_inferred(self, child: str, parent: str) -> bool:
        """Whether only the reasoner puts a concept, or an individual, directly under this parent."""
        edges = self.network[child][parent]
        return all(edges[relation]["inferred"] for relation in (SUBCLASS, EQUIVALENT, TYPE) if relation in edges)

    def types(self, individual: str) -> list[str]:
        """The concepts that an individual is directly in, the asserted ones first."""
        return [concept for concept, edges in self.network.succ[individual].items() if TYPE in edges]

    def instances(self, concept: str) -> list[str]:
        """The individuals that are directly in a concept."""
        return [individual for individual, edges in self.network.pred[concept].items() if TYPE in edges]

    def relations(self, iri: str) -> list[Relation]:
        """The relations that have this concept or individual at either end."""
        edges = [*self.network.out_edges([iri], data=True), *self.network.in_edges([iri], data=True)]
        relations = (
            Relation(start, edge["property"], end, edge["existential"], edge["inferred"])
            for start, end, edge in edges
            if edge["relation"] == RELATED
        )
        return list(dict.fromkeys(relations))

    def tree_children(self, iri: str | None) -> list[str]:
        """The children to show in a tree, which has no cycle; those of None are its roots.

        Equivalent concepts stand side by side and share their children. A child is left out where it also stands lower
        down, as it does when the reasoner has found it a nearer parent.
        """
        groups = self._groups
        if iri is None:
            shown = [group for group, parents in groups.in_degree if not parents]
        else:
            here = groups.graph["mapping"][iri]
            shown = [group for group in groups.successors(here) if not self._also_stands_below(group, here)]
        return [member for group in shown for member in sorted(groups.nodes[group]["members"])]

    @cached_property
    def _groups(self) -> "networkx.DiGraph[int]":
        """The hierarchy, downwards, with each set of equivalent concepts as one node."""
        return networkx.condensation(networkx.DiGraph({iri: self.children(iri) for iri in self.ontology.concepts}))

    def _also_stands_below(self, group: int, parent: int) -> bool:
        others = (other for other in self._groups.predecessors(group) if other != parent)
        return any(parent in networkx.ancestors(self._groups, other) for other in others)

    def _walk(self, start: str, neighbours: Callable[[str], Iterable[str]]) -> Iterator[tuple[str, str]]:
        yield from networkx.generic_bfs_edges(self.network, start, lambda node: iter(neighbours(node)))

    def _closure(self, starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> list[str]:
        found = dict.fromkeys(starts)
        for start in list(found):
            walk = self._walk(start, lambda node: [other for other in neighbours(node) if other not in found])
            found.update(dict.fromkeys([node for _, node in walk]))
        return list(found)


def _in_hierarchy(neighbours: Mapping[str, Mapping[Any, Any]]) -> list[str]:
    return [iri for iri, edges in neighbours.items() if SUBCLASS in edges or EQUIVALENT in edges]
