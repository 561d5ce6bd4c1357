"""The logical part of an ontology, cleaned for the reasoner, and the weaker parts to fall back on."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import networkx
from rdflib import OWL, RDF, RDFS, XSD, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from kgcrawl.ontology.taxonomy import datatypes, property_kinds
from kgcrawl.ontology.triples import (
    KG,
    RESERVED,
    SWRL,
    Triple,
    fit_for_xml,
    is_in,
    list_cells,
    named,
    new_graph,
    pairs,
    typed,
    values,
)

ALIAS = "urn:kgcrawl:reasoner#e"
PUNNED = "i"  # ends the alias of a class where it is used as an individual, since owlready2 would mix the two up

_TYPE = RDF.type
_SET_OPERATORS = {OWL.intersectionOf, OWL.unionOf, OWL.complementOf, OWL.oneOf}
_UPPER_CARDINALITIES = (OWL.cardinality, OWL.maxCardinality, OWL.qualifiedCardinality, OWL.maxQualifiedCardinality)
_HIERARCHY = {RDFS.subClassOf, OWL.equivalentClass}
_CLASS_AXIOMS = {*_HIERARCHY, OWL.disjointWith, OWL.disjointUnionOf, OWL.hasKey}
_DOMAIN_AND_RANGE = {RDFS.domain, RDFS.range}
_PROPERTY_AXIOMS = {
    *(RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf, OWL.propertyChainAxiom, OWL.propertyDisjointWith),
    *_DOMAIN_AND_RANGE,
}
_IDENTITIES = {OWL.sameAs, OWL.differentFrom}
_TO_INDIVIDUALS = {OWL.hasValue, OWL.sourceIndividual, OWL.targetIndividual, SWRL.argument1, SWRL.argument2}
_AXIOMS = _CLASS_AXIOMS | _PROPERTY_AXIOMS | _IDENTITIES
_CHARACTERISTICS = {
    OWL[f"{kind}Property"]
    for kind in ("Functional", "InverseFunctional", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")
}
_FACT_GROUPS = {OWL.AllDifferent, OWL.NegativePropertyAssertion, SWRL.Imp}
_SCHEMA_GROUPS = {OWL.AllDisjointClasses, OWL.AllDisjointProperties}
_EXTREMES = {OWL.Thing, OWL.Nothing}
_LOGICAL_TYPES = _FACT_GROUPS | _SCHEMA_GROUPS | _EXTREMES
_ANNOTATIONS = {RDFS.label, RDFS.comment, RDFS.seeAlso, RDFS.isDefinedBy, OWL.deprecated, OWL.versionInfo, OWL.imports}
_RELAXED = {
    *(*_HIERARCHY, RDFS.subPropertyOf, OWL.equivalentProperty, OWL.disjointUnionOf),
    *(OWL.intersectionOf, OWL.unionOf, OWL.complementOf),
}


class Axioms:
    """The logical axioms of a graph.

    An axiom is held as its head triple; the blank nodes that hang from the head are added on writing. The reasoner
    sees no annotation, no import and none of the file's IRIs, only numbered aliases. So it has nothing to fetch, run or
    misread, and editing a label leaves its input, and the cached result, as they were.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._kinds, self._datatypes = property_kinds(graph), datatypes(graph)
        rule_types = [kind for kind in set(graph.objects(None, _TYPE)) if is_in(kind, SWRL)]
        self._rule_parts = set(typed(graph, *rule_types))
        heads = [triple for triple in graph if self._is_head(*triple)]
        computing = self._containing(graph.subjects(SWRL.builtin))
        self.rules_left_out = len(computing.intersection(typed(graph, SWRL.Imp)))
        self.full = [head for head in heads if head[0] not in computing]

    @cached_property
    def aliases(self) -> dict[Node, URIRef]:
        iris = {iri for triple in self.expanded(self.full) for iri in named(triple) if not is_in(iri, RESERVED)}
        return {iri: URIRef(f"{ALIAS}{number}") for number, iri in enumerate(sorted(iris, key=str))}

    def _is_head(self, subject: Node, predicate: Node, value: Node) -> bool:
        if predicate in self._kinds:
            fits = isinstance(value, Literal) == (self._kinds[predicate] == OWL.DatatypeProperty)
            return fits and subject not in self._kinds
        if isinstance(value, Literal) or (is_in(subject, RESERVED) and subject not in _EXTREMES):
            return False
        if predicate in _CLASS_AXIOMS:
            return value in _EXTREMES or not is_in(value, RESERVED) or subject in self._datatypes
        if predicate == _TYPE:
            if subject in self._kinds:  # owlready2 cannot load a property that is also an individual
                return value in _CHARACTERISTICS
            return value in _LOGICAL_TYPES or not is_in(value, (*RESERVED, KG))
        if predicate in _PROPERTY_AXIOMS:
            return self._is_property_axiom(subject, predicate, value)
        return predicate in _IDENTITIES or (predicate in _SET_OPERATORS and not isinstance(subject, BNode))

    def _is_property_axiom(self, subject: Node, predicate: Node, value: Node) -> bool:
        if isinstance(subject, BNode):
            return predicate != OWL.inverseOf
        if subject not in self._kinds:
            return False
        if predicate in _DOMAIN_AND_RANGE:
            is_data_range = predicate == RDFS.range and self._kinds[subject] == OWL.DatatypeProperty
            return is_data_range or value in _EXTREMES or not is_in(value, RESERVED)
        return isinstance(value, BNode) or self._kinds.get(value) == self._kinds[subject]

    def is_fact(self, head: Triple) -> bool:
        """Whether an axiom is about individuals, or is a rule, which applies only to them."""
        _, predicate, value = head
        if predicate == _TYPE:
            return value not in _CHARACTERISTICS and value not in _SCHEMA_GROUPS
        return predicate in self._kinds or predicate in _IDENTITIES

    def schema(self) -> list[Triple]:
        return [head for head in self.full if not self.is_fact(head)]

    def relaxed(self) -> list[Triple]:
        """Class definitions and the property hierarchy, without what makes reasoning slow or a datatype unreadable."""
        hard = [node for node, _ in pairs(self._graph, OWL.oneOf, OWL.withRestrictions, *_UPPER_CARDINALITIES)]
        hard += [node for node, value in pairs(self._graph, OWL.hasValue) if isinstance(value, Literal)]
        holders = self._containing(node for node in hard if isinstance(node, BNode))
        avoided = {OWL.Nothing, *(node for node in holders if isinstance(node, BNode))}
        return [head for head in self.full if head[1] in _RELAXED and avoided.isdisjoint(head)]

    def can_relate_individuals(self, heads: list[Triple]) -> bool:
        """Whether it is worth asking for inferred relations, which takes the reasoner a good deal longer."""
        linking = {iri for iri, kind in self._kinds.items() if kind == OWL.ObjectProperty}
        if any(predicate in linking or value == SWRL.Imp for _, predicate, value in heads):
            return True
        return any(map(self.is_fact, heads)) and bool(named(self._graph.objects(None, OWL.hasValue)))

    def is_plain_hierarchy(self) -> bool:
        """Whether there is surely nothing to infer, as in a thesaurus or most OBO files.

        That is so with only named classes under each other and named members of them. Superclasses such as `part_of
        some heart` change nothing either, unless some property has a domain or a range.
        """
        has_domains = any(predicate in _DOMAIN_AND_RANGE for _, predicate, _ in self.full)
        return all(self._is_inert(*head, has_domains) for head in self.full)

    def _is_inert(self, subject: Node, predicate: Node, value: Node, has_domains: bool) -> bool:
        if isinstance(subject, BNode) or subject in _EXTREMES or value == OWL.Nothing:
            return False
        if predicate in _HIERARCHY:
            if isinstance(value, BNode):
                return predicate == RDFS.subClassOf and not has_domains and self._is_simple_existential(value)
            return value not in _EXTREMES or predicate == RDFS.subClassOf
        if predicate == _TYPE and value in _CHARACTERISTICS:
            return value in (OWL.TransitiveProperty, OWL.SymmetricProperty)
        if predicate == OWL.propertyChainAxiom:
            return True
        is_harmless = predicate == _TYPE or (predicate in _PROPERTY_AXIOMS and predicate != OWL.propertyDisjointWith)
        return is_harmless and not isinstance(value, BNode) and value != SWRL.Imp

    def _is_simple_existential(self, node: Node) -> bool:
        fillers = values(self._graph, node, OWL.someValuesFrom)
        return len(fillers) == 1 and isinstance(fillers[0], URIRef) and fillers[0] != OWL.Nothing

    def _containing(self, nodes: Iterable[Node]) -> set[Node]:
        """These nodes, and the expressions and rules that contain one."""
        starts = list(set(nodes))
        if not starts:
            return set()
        containers: networkx.DiGraph[Node] = networkx.DiGraph()
        containers.add_nodes_from(starts)
        containers.add_edges_from((o, s) for s, p, o in self._graph if self._has_parts(s) and self._is_part(p, o))
        return {node for layer in networkx.bfs_layers(containers, starts) for node in layer}

    def _has_parts(self, node: Node) -> bool:
        return isinstance(node, BNode) or node in self._rule_parts

    def _is_part(self, predicate: Node, value: Node) -> bool:
        if predicate == _TYPE:
            return is_in(value, RESERVED) and value not in _EXTREMES
        if predicate in _AXIOMS:
            return predicate == OWL.inverseOf
        return is_in(predicate, RESERVED) and predicate not in _ANNOTATIONS

    def expanded(self, heads: list[Triple]) -> list[Triple]:
        """The heads and their parts."""
        triples, seen = list(heads), set()
        for subject, _, value in triples:
            for node in (subject, value):
                if self._has_parts(node) and node not in seen:
                    seen.add(node)
                    triples += [(node, p, o) for p, o in self._graph.predicate_objects(node) if self._is_part(p, o)]
        return list(dict.fromkeys(triples))

    def _declarations(self, triples: list[Triple]) -> Iterator[Triple]:
        """The OWL API guesses wrongly at what is undeclared."""
        classes = set(typed(self._graph, OWL.Class, RDFS.Class))
        classes.update(value for _, predicate, value in triples if predicate == _TYPE)
        classes.update(term for s, predicate, value in triples if predicate in _HIERARCHY for term in (s, value))
        for iri in {iri for triple in triples for iri in named(triple)}.intersection(self.aliases):
            if iri in self._kinds:
                yield iri, _TYPE, self._kinds[iri]
            if iri in self._datatypes:
                yield iri, _TYPE, RDFS.Datatype
            elif iri in classes:
                yield iri, _TYPE, OWL.Class

    def _individual_ends(self, triple: Triple) -> tuple[bool, bool]:
        """Whether its subject, and whether its object, stands for an individual."""
        subject, predicate, _ = triple
        if predicate in self._kinds or predicate in _IDENTITIES:
            return True, True
        return predicate == _TYPE, predicate in _TO_INDIVIDUALS or subject in self._individual_cells

    @cached_property
    def _individual_cells(self) -> set[Node]:
        """The cells of the RDF lists whose items are individuals."""
        graph = self._graph
        lists = [(node, OWL.oneOf) for node in graph.subjects(OWL.oneOf)]
        lists += [(node, key) for node in typed(graph, OWL.AllDifferent) for key in (OWL.members, OWL.distinctMembers)]
        return {cell for node, predicate in lists for cell in list_cells(graph, node, predicate)}

    def ntriples(self, heads: list[Triple]) -> bytes:
        """The cleaned copy of these axioms, the same whatever the order of the named ones in the file."""
        triples = self.expanded(heads)
        blanks = dict.fromkeys(term for triple in triples for term in triple if isinstance(term, BNode))
        renamed: dict[Node, Node] = {**self.aliases, **{node: BNode(f"b{n}") for n, node in enumerate(blanks)}}

        declarations = list(self._declarations(triples))
        classes = {iri for iri, _, kind in declarations if kind == OWL.Class}

        def cleaned(term: Node, is_individual: bool = False) -> Node:
            if isinstance(term, Literal):
                return _cleaned_literal(term)
            if is_individual and term in classes:
                return URIRef(f"{renamed[term]}{PUNNED}")
            return renamed.get(term, term)

        copy = new_graph((cleaned(iri), predicate, kind) for iri, predicate, kind in declarations)
        for triple in triples:
            subject, predicate, value = triple
            first, last = self._individual_ends(triple)
            copy.add((cleaned(subject, first), cleaned(predicate), cleaned(value, last)))
        return b"".join(sorted(copy.serialize(format="nt", encoding="utf-8").splitlines(keepends=True)))


def _cleaned_literal(value: Literal) -> Literal:
    """Without control characters, and without the white space that editors leave around a number."""
    text = fit_for_xml(str(value)).replace("\r", " ")
    if value.language:
        return Literal(text, lang=value.language)
    if value.datatype in (None, RDF.PlainLiteral, RDF.XMLLiteral):
        return Literal(text, datatype=XSD.string)
    return value if text == str(value).strip() else Literal(text.strip(), datatype=value.datatype, normalize=False)
