"""The logical part of an ontology, cleaned for the reasoner, and the weaker parts to fall back on."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape, quoteattr

from kgcrawl.ontology.graph import (
    EQUIVALENT,
    OWL,
    RDF,
    RDFS,
    RESERVED,
    SUBCLASS,
    SUBPROPERTY,
    SWRL,
    TYPE,
    XSD,
    Graph,
    Literal,
    Term,
    Triple,
    fit_for_xml,
    is_blank,
    named,
)
from kgcrawl.ontology.hierarchy import reachable
from kgcrawl.ontology.properties import property_kinds
from kgcrawl.ontology.taxonomy import edges
from kgcrawl.vocabulary import KG


def _in(namespace: str, names: str) -> frozenset[str]:
    return frozenset(namespace + name for name in names.split())


_SET_OPERATORS = _in(OWL, "intersectionOf unionOf complementOf oneOf")
_CARDINALITIES = _in(OWL, "cardinality maxCardinality qualifiedCardinality maxQualifiedCardinality")
_CLASS_AXIOMS = {SUBCLASS, EQUIVALENT} | _in(OWL, "disjointWith disjointUnionOf hasKey")
_PROPERTY_AXIOMS = _in(RDFS, "subPropertyOf domain range") | _in(
    OWL, "equivalentProperty inverseOf propertyChainAxiom propertyDisjointWith"
)
_IDENTITIES = _in(OWL, "sameAs differentFrom")
_CHARACTERISTICS = frozenset(
    f"{OWL}{kind}Property"
    for kind in ("Functional", "InverseFunctional", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")
)
_FACT_GROUPS = _in(OWL, "AllDifferent NegativePropertyAssertion") | {SWRL + "Imp"}
_SCHEMA_GROUPS = _in(OWL, "AllDisjointClasses AllDisjointProperties")
_EXTREMES = _in(OWL, "Thing Nothing")
_ANNOTATIONS = _in(RDFS, "label comment seeAlso isDefinedBy") | _in(OWL, "deprecated versionInfo imports")
_RELAXED = {SUBCLASS, EQUIVALENT, SUBPROPERTY, OWL + "equivalentProperty", OWL + "disjointUnionOf", *_SET_OPERATORS}
ALIAS = "urn:kgcrawl:reasoner#e"


class Axioms:
    """An axiom is held as its head triple; the blank nodes that hang from the head are added on writing.

    The reasoner sees no annotation, no import and none of the file's IRIs, only numbered aliases. So it has nothing to
    fetch or to misread, and editing a label leaves its input, and the cached result, as they were.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._kinds = property_kinds(graph)
        heads = [triple for triple in graph.triples if self._is_head(*triple)]
        computing = self._holding(subject for subject, _ in graph.pairs(SWRL + "builtin"))
        self.rules_left_out = sum(head[2] == SWRL + "Imp" and head[0] in computing for head in heads)
        self.full = [head for head in heads if head[0] not in computing]
        iris = {iri for triple in self.expanded(self.full) for iri in named(triple) if not iri.startswith(RESERVED)}
        self.aliases = {iri: f"{ALIAS}{number}" for number, iri in enumerate(sorted(iris))}
        self.iris = {alias: iri for iri, alias in self.aliases.items()}

    def _is_head(self, subject: str, predicate: str, value: Term) -> bool:
        if predicate in self._kinds:
            return isinstance(value, Literal) == (self._kinds[predicate] == OWL + "DatatypeProperty")
        if isinstance(value, Literal) or (subject.startswith(RESERVED) and subject not in _EXTREMES):
            return False
        if predicate == TYPE:
            if value in _CHARACTERISTICS:
                return subject in self._kinds
            return value in _FACT_GROUPS | _SCHEMA_GROUPS | _EXTREMES or not value.startswith((*RESERVED, KG))
        if predicate in _PROPERTY_AXIOMS:
            return self._is_property_axiom(subject, predicate, value)
        if predicate in _CLASS_AXIOMS:
            return value in _EXTREMES or not value.startswith(RESERVED) or RDFS + "Datatype" in self._types(subject)
        return predicate in _IDENTITIES or (predicate in _SET_OPERATORS and not is_blank(subject))

    def _is_property_axiom(self, subject: str, predicate: str, value: str) -> bool:
        if is_blank(subject):
            return predicate != OWL + "inverseOf"
        if predicate in (RDFS + "domain", RDFS + "range"):
            is_data_range = predicate == RDFS + "range" and self._kinds.get(subject) == OWL + "DatatypeProperty"
            return subject in self._kinds and (is_data_range or value in _EXTREMES or not value.startswith(RESERVED))
        return subject in self._kinds and (is_blank(value) or self._kinds.get(value) == self._kinds[subject])

    def _types(self, subject: str) -> list[str]:
        return named(self._graph.values(subject, TYPE))

    def is_fact(self, head: Triple) -> bool:
        """About individuals, or a rule, which applies only to them."""
        _, predicate, value = head
        if predicate == TYPE:
            return value not in _CHARACTERISTICS and value not in _SCHEMA_GROUPS
        return predicate in self._kinds or predicate in _IDENTITIES

    def schema(self) -> list[Triple]:
        return [head for head in self.full if not self.is_fact(head)]

    def relaxed(self) -> list[Triple]:
        """Class definitions and the property hierarchy, without what makes reasoning slow or a datatype unreadable."""
        graph = self._graph
        hard = [s for s, _ in graph.pairs(OWL + "oneOf", OWL + "withRestrictions", *_CARDINALITIES) if is_blank(s)]
        hard += [subject for subject, value in graph.pairs(OWL + "hasValue") if isinstance(value, Literal)]
        avoided = {*filter(is_blank, self._holding(hard)), OWL + "Nothing"}
        kept = _RELAXED - {OWL + "oneOf"}
        return [head for head in self.full if head[1] in kept and avoided.isdisjoint(head)]

    def is_plain_hierarchy(self) -> bool:
        """With only named classes under each other, and named members of them, there is nothing to infer."""
        inert = {SUBCLASS, EQUIVALENT, TYPE, SUBPROPERTY, RDFS + "domain", RDFS + "range", OWL + "inverseOf"}
        loaded = {OWL + "Nothing", *_CHARACTERISTICS}
        return not any(
            predicate not in inert
            or is_blank(subject)
            or is_blank(value)
            or subject in _EXTREMES
            or value in loaded
            or value == SWRL + "Imp"
            or (predicate, value) == (EQUIVALENT, OWL + "Thing")
            for subject, predicate, value in self.full
        )

    def _holding(self, nodes: Iterable[str]) -> set[str]:
        """These nodes, and the expressions and rules that contain one."""
        containers = edges(
            (value, subject)
            for subject, predicate, value in self._graph.triples
            if isinstance(value, str) and self._is_part(predicate, value) and self._has_parts(subject)
        )
        return set(reachable(nodes, lambda node: containers.get(node, ())))

    def _has_parts(self, node: str) -> bool:
        return is_blank(node) or any(kind.startswith(SWRL) for kind in self._types(node))

    def _is_part(self, predicate: str, value: Term) -> bool:
        if predicate == TYPE:
            return isinstance(value, str) and value.startswith(RESERVED) and value not in _EXTREMES
        is_axiom = predicate in _CLASS_AXIOMS or predicate in _IDENTITIES or predicate in _PROPERTY_AXIOMS
        is_structure = predicate.startswith(RESERVED) and predicate not in _ANNOTATIONS
        return predicate == OWL + "inverseOf" or (is_structure and not is_axiom)

    def expanded(self, heads: list[Triple]) -> list[Triple]:
        """The heads and their parts."""
        triples, seen = list(heads), set()
        for triple in triples:
            for node in (triple[0], triple[2]):
                if isinstance(node, str) and node not in seen:
                    seen.add(node)
                    about = self._graph.about(node) if self._has_parts(node) else {}
                    triples += [(node, p, value) for p in about for value in about[p] if self._is_part(p, value)]
        return list(dict.fromkeys(triples))

    def _declarations(self, triples: list[Triple]) -> Iterator[Triple]:
        """The OWL API guesses wrongly at what is undeclared."""
        classes = {value for _, predicate, value in triples if predicate == TYPE}
        classes.update(term for s, p, value in triples if p in (SUBCLASS, EQUIVALENT) for term in (s, value))
        for iri in {iri for triple in triples for iri in named(triple)}.intersection(self.aliases):
            types = self._types(iri)
            if iri in self._kinds:
                yield iri, TYPE, self._kinds[iri]
            if RDFS + "Datatype" in types:
                yield iri, TYPE, RDFS + "Datatype"
            elif iri in classes or OWL + "Class" in types or RDFS + "Class" in types:
                yield iri, TYPE, OWL + "Class"

    def statements(self, heads: list[Triple]) -> str:
        """RDF/XML descriptions, the same whatever the order of the named axioms in the file."""
        triples = self.expanded(heads)
        nodes = dict.fromkeys(term for triple in triples for term in triple if is_blank(term))
        blanks = {node: f"b{number}" for number, node in enumerate(nodes)}

        def reference(attribute: str, node: str) -> str:
            if node in blanks:
                return f'rdf:nodeID="{blanks[node]}"'
            return f"rdf:{attribute}={quoteattr(self.aliases.get(node, node))}"

        def line(subject: str, predicate: str, value: Term) -> str:
            namespace, _, name = self.aliases.get(predicate, predicate).partition("#")
            opening = f'<rdf:Description {reference("about", subject)}><{name} xmlns="{namespace}#"'
            if isinstance(value, str):
                return f"{opening} {reference('resource', value)}/></rdf:Description>"
            return f"{opening} {_literal(value)}</{name}></rdf:Description>"

        return "\n".join(sorted(line(*triple) for triple in {*triples, *self._declarations(triples)}))


def _literal(value: Literal) -> str:
    datatype = value.datatype or XSD + "string"
    kind = f"xml:lang={quoteattr(value.language)}" if value.language else f"rdf:datatype={quoteattr(datatype)}"
    text = value.text if datatype in (XSD + "string", RDF + "PlainLiteral") else value.text.strip()
    return f"{kind}>{escape(fit_for_xml(text))}"
