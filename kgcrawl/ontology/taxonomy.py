"""Which classes and properties a graph has, and how the classes hang together."""

from collections.abc import Collection, Iterable

import networkx
from rdflib import OWL, RDF, RDFS, SKOS, XSD, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from kgcrawl.ontology.triples import (
    KG,
    OBO_IN_OWL,
    RESERVED,
    SKOSXL,
    Pair,
    is_in,
    list_items,
    named,
    named_pairs,
    pairs,
    typed,
    values,
)

BUILT_IN = (
    *(*RESERVED, str(SKOS), SKOSXL, KG, OBO_IN_OWL, "http://www.w3.org/2003/11/swrlb#", "http://swrl.stanford.edu/"),
    *("http://protege.stanford.edu/plugins/owl/protege#", "http://org.semanticweb.owlapi/error#"),
)
_BROADER = (SKOS.broader, SKOS.broaderTransitive)
_NARROWER = (SKOS.narrower, SKOS.narrowerTransitive)
_ONLY_OF_OBJECTS = (OWL.TransitiveProperty, OWL.SymmetricProperty, OWL.AsymmetricProperty, OWL.ReflexiveProperty)
_FILLERS = (OWL.someValuesFrom, OWL.allValuesFrom, OWL.hasValue, OWL.onClass, OWL.onDataRange)
_DATATYPES = (RDFS.Literal, RDF.PlainLiteral, RDF.XMLLiteral, RDF.langString, OWL.real)

Edge = tuple[str, str]


class Taxonomy:
    """The hierarchy of every named class, with those that will be no concepts, such as deprecated ones."""

    def __init__(self, parents: Iterable[Edge], equivalents: Iterable[Edge], types: Iterable[Edge]) -> None:
        self._twins: networkx.Graph[str] = networkx.Graph(list(equivalents))
        self._upwards: networkx.DiGraph[str] = networkx.DiGraph(list(parents))
        self._upwards.add_edges_from(self._twins.to_directed(as_view=True).edges)
        self.types: dict[str, set[str]] = {}  # by individual
        for individual, its_class in types:
            self.types.setdefault(individual, set()).add(its_class)

    def extended(self, parents: Iterable[Edge], equivalents: Iterable[Edge], types: Iterable[Edge]) -> "Taxonomy":
        known_types = [(individual, its_class) for individual, classes in self.types.items() for its_class in classes]
        return Taxonomy([*self._upwards.edges, *parents], [*self._twins.edges, *equivalents], [*known_types, *types])

    def ancestors(self, iri: str) -> set[str]:
        return networkx.descendants(self._upwards, iri) if iri in self._upwards else set()

    def parents(self, iri: str, kept: Collection[str]) -> set[str]:
        """The parents among `kept`, with each dropped class replaced by what is above it."""
        return _nearest(self._upwards, iri, kept) - self.equivalents(iri, kept)

    def equivalents(self, iri: str, kept: Collection[str]) -> set[str]:
        return _nearest(self._twins, iri, kept)


def _nearest(graph: "networkx.Graph[str]", start: str, kept: Collection[str]) -> set[str]:
    """The nodes of `kept` that `start` leads to through dropped nodes alone."""
    if start not in graph:
        return set()

    def onwards(node: str) -> Iterable[str]:
        return graph.neighbors(node) if node == start or node not in kept else ()

    return {node for _, node in networkx.generic_bfs_edges(graph, start, lambda n: iter(onwards(n))) if node in kept}


def asserted_taxonomy(graph: Graph) -> Taxonomy:
    defined = definitions(graph)
    parents = _conjunct_pairs(graph, [*pairs(graph, RDFS.subClassOf, *_BROADER, SKOS.broadMatch), *defined])
    parents += [(child, parent) for parent, child in named_pairs(pairs(graph, *_NARROWER, SKOS.narrowMatch))]
    types = _conjunct_pairs(graph, [pair for pair in pairs(graph, RDF.type) if not is_in(pair[1], BUILT_IN)])
    enumerations = [*((iri, iri) for iri in graph.subjects(OWL.oneOf)), *defined]
    types += named_pairs((item, iri) for iri, node in enumerations for item in list_items(graph, node, OWL.oneOf))
    equivalents = named_pairs(pairs(graph, OWL.equivalentClass, SKOS.exactMatch))
    return Taxonomy(_as_text(parents), _as_text(equivalents), _as_text(types))


def definitions(graph: Graph) -> list[Pair]:
    """Each class with the expressions that it is equivalent to, or is made of.

    OWL 1 defines a class by putting owl:intersectionOf right on it.
    """
    stated = pairs(graph, OWL.equivalentClass)
    found = [pair for a, b in stated for pair in ((a, b), (b, a)) if isinstance(pair[1], BNode)]
    bare = named(graph.subjects(OWL.intersectionOf))
    return [*found, *((iri, operand) for iri in bare for operand in list_items(graph, iri, OWL.intersectionOf))]


def conjuncts(graph: Graph, expression: Node) -> list[Node]:
    """A class expression itself and, if it is an intersection, all its operands, however nested."""
    found = [expression]
    for node in found:
        if isinstance(node, BNode):
            found += [operand for operand in list_items(graph, node, OWL.intersectionOf) if operand not in found]
    return found


def declared_classes(graph: Graph) -> set[str]:
    """The classes and SKOS concepts that a graph declares, defines or gives a parent."""
    classes = typed(graph, OWL.Class, RDFS.Class, OWL.DeprecatedClass)
    classes += [child for child, _ in pairs(graph, RDFS.subClassOf, OWL.equivalentClass)]
    return _without_built_ins(graph, [*classes, *thesaurus_concepts(graph)])


def all_classes(graph: Graph) -> set[str]:
    """Those too that are only used in the hierarchy. A match in another thesaurus is not one of ours."""
    axioms = [*pairs(graph, RDFS.subClassOf, OWL.equivalentClass), *definitions(graph)]
    used = [part for term in {term for axiom in axioms for term in axiom} for part in conjuncts(graph, term)]
    return declared_classes(graph) | _without_built_ins(graph, used)


def thesaurus_concepts(graph: Graph) -> set[URIRef]:
    concepts = typed(graph, *filter(None, graph.transitive_subjects(RDFS.subClassOf, SKOS.Concept)))
    concepts += [iri for pair in named_pairs(pairs(graph, *_BROADER, *_NARROWER)) for iri in pair]
    return set(named([*concepts, *graph.subjects(SKOS.topConceptOf), *graph.objects(None, SKOS.hasTopConcept)]))


def deprecated(graph: Graph) -> set[str]:
    flagged = [iri for iri, value in pairs(graph, OWL.deprecated) if str(value).strip().lower() in ("true", "1")]
    for obsolete in (OWL.DeprecatedClass, OWL.DeprecatedProperty, OBO_IN_OWL.ObsoleteClass):
        flagged += [*graph.subjects(RDF.type, obsolete), *graph.subjects(RDFS.subClassOf, obsolete)]
    return set(map(str, flagged))


def datatypes(graph: Graph) -> set[Node]:
    """Those that are declared, and those that are only defined as one."""
    declared = typed(graph, RDFS.Datatype)
    return {*declared, *(iri for node in declared for iri in graph.subjects(OWL.equivalentClass, node))}


def property_kinds(graph: Graph) -> dict[Node, URIRef]:
    """Each object or datatype property with its one OWL type, even where an RDFS file or a lost import gives none."""
    kinds: dict[Node, URIRef] = dict.fromkeys(named(typed(graph, OWL.DatatypeProperty)), OWL.DatatypeProperty)
    kinds.update(dict.fromkeys(named(typed(graph, OWL.ObjectProperty, *_ONLY_OF_OBJECTS)), OWL.ObjectProperty))
    annotations = set(typed(graph, OWL.AnnotationProperty))
    for iri, examples in _property_uses(graph, known={*kinds, *annotations}).items():
        is_data = any(_is_data(graph, example) for example in examples)
        kinds[iri] = OWL.DatatypeProperty if is_data else OWL.ObjectProperty
    kinds = {iri: kind for iri, kind in kinds.items() if not is_in(iri, RESERVED)}
    related = named_pairs(pairs(graph, RDFS.subPropertyOf, OWL.equivalentProperty))
    families: networkx.Graph[Node] = networkx.Graph([pair for pair in related if annotations.isdisjoint(pair)])
    for family in networkx.connected_components(families):
        if known := {kinds[iri] for iri in family if iri in kinds}:
            kind = OWL.ObjectProperty if OWL.ObjectProperty in known else OWL.DatatypeProperty
            kinds.update({iri: kind for iri in family if iri not in kinds and not is_in(iri, RESERVED)})
    return kinds


def _property_uses(graph: Graph, known: Collection[Node]) -> dict[Node, list[Node]]:
    """The other properties that axioms use, each with the ranges, fillers and values that show its kind."""
    uses: dict[Node, list[Node]] = {}
    for restriction, iri in pairs(graph, OWL.onProperty):
        if isinstance(iri, URIRef) and iri not in known:
            uses.setdefault(iri, []).extend(values(graph, restriction, *_FILLERS))
    used = [term for pair in pairs(graph, OWL.inverseOf) for term in pair]
    used += [iri for iri, _ in pairs(graph, RDFS.domain, RDFS.range, OWL.propertyChainAxiom)]
    for iri in set(named(used)).difference(known):
        uses.setdefault(iri, [])
    for iri, examples in uses.items():
        examples += [*graph.objects(iri, RDFS.range), *graph.objects(None, iri)]
    return uses


def _is_data(graph: Graph, term: Node) -> bool:
    is_built_in = isinstance(term, Literal) or is_in(term, str(XSD)) or term in _DATATYPES
    return is_built_in or (term, RDF.type, RDFS.Datatype) in graph


def _without_built_ins(graph: Graph, terms: Iterable[Node]) -> set[str]:
    kg_types = [kind for kind in set(graph.objects(None, RDF.type)) if is_in(kind, KG)]
    no_classes = [*datatypes(graph), *typed(graph, *kg_types)]
    return {str(iri) for iri in set(named(terms)).difference(no_classes) if not is_in(iri, BUILT_IN)}


def _conjunct_pairs(graph: Graph, axioms: Iterable[Pair]) -> list[tuple[URIRef, URIRef]]:
    return named_pairs((subject, part) for subject, expression in axioms for part in conjuncts(graph, expression))


def _as_text(edges: Iterable[tuple[URIRef, URIRef]]) -> list[Edge]:
    return [(str(start), str(end)) for start, end in edges]
