"""Which classes there are and how they hang together, as the files say and as the reasoner finds."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from kgcrawl.ontology.graph import (
    EQUIVALENT,
    OBO_IN_OWL,
    OWL,
    RDFS,
    RESERVED,
    SKOS,
    SKOSXL,
    SUBCLASS,
    TYPE,
    Graph,
    Literal,
    Term,
    is_blank,
    named,
)
from kgcrawl.ontology.hierarchy import reachable
from kgcrawl.vocabulary import KG

Edges = dict[str, set[str]]

_BUILT_IN = (
    *(*RESERVED, SKOS, SKOSXL, KG, OBO_IN_OWL, "http://www.w3.org/2003/11/swrlb#", "http://swrl.stanford.edu/"),
    *("http://protege.stanford.edu/plugins/owl/protege#", "http://org.semanticweb.owlapi/error#"),
)
_CLASS_TYPES = (OWL + "Class", RDFS + "Class", OWL + "DeprecatedClass")
_BROADER = (SKOS + "broader", SKOS + "broaderTransitive", SKOS + "broadMatch")
_NARROWER = (SKOS + "narrower", SKOS + "narrowerTransitive", SKOS + "narrowMatch")


@dataclass(frozen=True)
class Taxonomy:
    parents: Edges = field(default_factory=dict)
    equivalents: Edges = field(default_factory=dict)  # symmetric
    members: Edges = field(default_factory=dict)  # the named individuals of each class

    def above(self, iri: str) -> set[str]:
        return self.parents.get(iri, set()) | self.equivalents.get(iri, set())

    def kept_parents(self, iri: str, kept: Collection[str]) -> set[str]:
        """The parents, with each dropped class replaced by what is above it."""
        dropped_twins = (twin for twin in self.equivalents.get(iri, ()) if twin not in kept)
        found = reachable([*self.parents.get(iri, ()), *dropped_twins], lambda c: () if c in kept else self.above(c))
        return {parent for parent in found if parent in kept} - self.kept_equivalents(iri, kept) - {iri}

    def kept_equivalents(self, iri: str, kept: Collection[str]) -> set[str]:
        found = reachable(self.equivalents.get(iri, ()), lambda c: () if c in kept else self.equivalents.get(c, ()))
        return {twin for twin in found if twin in kept} - {iri}


def edges(pairs: Iterable[tuple[str, str]]) -> Edges:
    grouped: Edges = {}
    for start, end in pairs:
        grouped.setdefault(start, set()).add(end)
    return grouped


def declared_classes(graph: Graph) -> set[str]:
    """The classes and SKOS concepts that a graph declares, defines or gives a parent."""
    classes = {*graph.typed(*_CLASS_TYPES), *(child for child, _ in graph.pairs(SUBCLASS, EQUIVALENT))}
    return _without_built_ins(graph, classes | thesaurus_concepts(graph))


def all_classes(graph: Graph) -> set[str]:
    """Those too that are only used in the hierarchy. A match in another thesaurus is not one of ours."""
    used = [term for pair in graph.pairs(SUBCLASS, EQUIVALENT) for term in pair]
    used += [term for pair in _bare_intersections(graph) for term in pair]
    used += [conjunct for term in used if is_blank(term) for conjunct in _conjuncts(graph, term)]
    return declared_classes(graph) | _without_built_ins(graph, used)


def deprecated(graph: Graph) -> set[str]:
    flagged = {
        iri
        for iri, value in graph.pairs(OWL + "deprecated")
        if isinstance(value, Literal) and value.text.strip().lower() in ("true", "1")
    }
    bins = (OWL + "DeprecatedClass", OBO_IN_OWL + "ObsoleteClass")
    return flagged | {iri for iri, parent in graph.pairs(TYPE, SUBCLASS) if parent in bins}


def asserted_taxonomy(graph: Graph) -> Taxonomy:
    same = named_pairs(graph.pairs(EQUIVALENT, SKOS + "exactMatch"))
    definitions = [*graph.pairs(EQUIVALENT), *((value, key) for key, value in graph.pairs(EQUIVALENT))]
    definitions = [(iri, expression) for iri, expression in definitions if is_blank(expression)]
    parents = _conjunct_pairs(graph, [*graph.pairs(SUBCLASS, *_BROADER), *definitions, *_bare_intersections(graph)])
    parents += [(child, parent) for parent, child in named_pairs(graph.pairs(*_NARROWER))]
    members = [(kind, member) for member, kind in _conjunct_pairs(graph, graph.pairs(TYPE))]
    enumerations = [*((iri, iri) for iri, _ in graph.pairs(OWL + "oneOf")), *definitions]
    members += named_pairs((iri, item) for iri, node in enumerations for item in graph.members(node, OWL + "oneOf"))
    return Taxonomy(edges(parents), edges([*same, *((b, a) for a, b in same)]), edges(members))


def thesaurus_concepts(graph: Graph) -> set[str]:
    subclasses = edges((parent, child) for child, parent in named_pairs(graph.pairs(SUBCLASS)))
    concepts = set(graph.typed(*reachable([SKOS + "Concept"], lambda kind: subclasses.get(kind, ()))))
    concepts.update(iri for pair in named_pairs(graph.pairs(*_BROADER[:2], *_NARROWER[:2])) for iri in pair)
    concepts.update(iri for iri, _ in graph.pairs(SKOS + "topConceptOf"))
    return concepts | set(named(top for _, top in graph.pairs(SKOS + "hasTopConcept")))


def _without_built_ins(graph: Graph, terms: Iterable[Term]) -> set[str]:
    def is_own(iri: str) -> bool:
        return not any(kind == RDFS + "Datatype" or kind.startswith(KG) for kind in named(graph.values(iri, TYPE)))

    return {iri for iri in set(named(terms)) if not iri.startswith(_BUILT_IN) and is_own(iri)}


def _operands(graph: Graph, node: Term) -> list[Term]:
    return graph.members(node, OWL + "intersectionOf")


def _bare_intersections(graph: Graph) -> list[tuple[str, Term]]:
    """OWL 1 defines a class by putting owl:intersectionOf right on it."""
    defined = named(iri for iri, _ in graph.pairs(OWL + "intersectionOf"))
    return [(iri, item) for iri in defined for item in _operands(graph, iri)]


def _conjuncts(graph: Graph, expression: Term) -> list[str]:
    """A named class itself, or the named classes in an intersection, however nested."""

    def inside(node: str) -> list[str]:
        return [item for item in _operands(graph, node) if isinstance(item, str)] if is_blank(node) else []

    return named(reachable([expression], inside)) if isinstance(expression, str) else []


def _conjunct_pairs(graph: Graph, pairs: Iterable[tuple[Term, Term]]) -> list[tuple[str, str]]:
    return [(iri, part) for key, value in pairs for iri in named([key]) for part in _conjuncts(graph, value)]


def named_pairs(pairs: Iterable[tuple[Term, Term]]) -> list[tuple[str, str]]:
    return [(both[0], both[1]) for pair in pairs if len(both := named(pair)) == 2]
