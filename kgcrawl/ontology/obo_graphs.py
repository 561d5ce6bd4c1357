"""OBO Graphs JSON, the .json file of an OBO release, as the OWL triples that it stands for."""

from collections.abc import Iterator
from typing import Any

from rdflib import OWL, RDF, RDFS, Literal, URIRef
from rdflib.term import Node

from kgcrawl.ontology.obo import PREFIXES, Expressions
from kgcrawl.ontology.triples import DEFINITION, OBO, OBO_IN_OWL, Triple, clean_iri

_NODE_TYPES = {"CLASS": OWL.Class, "INDIVIDUAL": OWL.NamedIndividual, "PROPERTY": OWL.ObjectProperty}
_PROPERTY_TYPES = {"ANNOTATION": OWL.AnnotationProperty, "DATA": OWL.DatatypeProperty}
_BUILT_IN_EDGES = {
    "is_a": RDFS.subClassOf,
    "subPropertyOf": RDFS.subPropertyOf,
    "inverseOf": OWL.inverseOf,
    "type": RDF.type,
}


def obo_graphs_triples(document: dict[str, Any], scope: str) -> list[Triple]:
    """The triples of an OBO Graphs document. A malformed one raises KeyError, TypeError or AttributeError."""
    expressions = Expressions(scope)
    triples = [triple for graph in document["graphs"] for triple in _graph_triples(graph, expressions)]
    return triples + expressions.triples


def _graph_triples(graph: dict[str, Any], expressions: Expressions) -> Iterator[Triple]:
    if graph.get("id"):
        yield _node(graph["id"]), RDF.type, OWL.Ontology
    nodes = graph.get("nodes") or ()
    for node in nodes:
        yield from ((_node(node["id"]), *statement) for statement in _node_statements(node))
    individuals = {node["id"] for node in nodes if node.get("type") == "INDIVIDUAL"}
    for edge in graph.get("edges") or ():
        subject, target = _node(edge["sub"]), _node(edge["obj"])
        if edge["pred"] in _BUILT_IN_EDGES:
            yield subject, _BUILT_IN_EDGES[edge["pred"]], target
        elif edge["sub"] in individuals:
            yield subject, _node(edge["pred"]), target
        else:
            yield subject, RDFS.subClassOf, expressions.some(_node(edge["pred"]), target)
    for group in graph.get("equivalentNodesSets") or ():
        yield from ((_node(group["nodeIds"][0]), OWL.equivalentClass, _node(twin)) for twin in group["nodeIds"][1:])
    for axiom in graph.get("logicalDefinitionAxioms") or ():
        restrictions = axiom.get("restrictions") or ()
        operands: list[Node] = [_node(genus) for genus in axiom.get("genusIds") or ()]
        operands += [expressions.some(_node(r["propertyId"]), _node(r["fillerId"])) for r in restrictions if r]
        if len(operands) > 1 and all(restrictions):  # null stands for a part that the format cannot say
            yield (
                _node(axiom["definedClassId"]),
                OWL.equivalentClass,
                expressions.combined(OWL.intersectionOf, operands),
            )
    for axiom in graph.get("domainRangeAxioms") or ():
        for key, predicate in (("domainClassIds", RDFS.domain), ("rangeClassIds", RDFS.range)):
            yield from ((_node(axiom["predicateId"]), predicate, _node(iri)) for iri in axiom.get(key) or ())


def _node_statements(node: dict[str, Any]) -> Iterator[tuple[Node, Node]]:
    meta = node.get("meta") or {}
    if kind := _PROPERTY_TYPES.get(node.get("propertyType", "")) or _NODE_TYPES.get(node.get("type", "")):
        yield RDF.type, kind
    texts = [(RDFS.label, node.get("lbl")), (DEFINITION, (meta.get("definition") or {}).get("val"))]
    texts += [(RDFS.comment, comment) for comment in meta.get("comments") or ()]
    for synonym in meta.get("synonyms") or ():
        scope = (synonym.get("pred") or "hasRelatedSynonym").rpartition("#")[2]
        texts.append((URIRef(clean_iri(OBO_IN_OWL + scope)), synonym.get("val")))
    texts += [(_node(value["pred"]), value.get("val")) for value in meta.get("basicPropertyValues") or ()]
    yield from ((predicate, Literal(str(text))) for predicate, text in texts if text)
    if meta.get("deprecated"):
        yield OWL.deprecated, Literal(True)


def _node(identifier: str) -> URIRef:
    """Most files write whole IRIs, and some write OBO ids."""
    prefix, _, local = identifier.partition(":")
    is_obo_id = local and not local.startswith("//") and prefix != "urn"
    return URIRef(clean_iri(PREFIXES.get(prefix, f"{OBO}{prefix}_") + local if is_obo_id else identifier))
