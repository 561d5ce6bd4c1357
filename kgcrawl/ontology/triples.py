"""Helpers for the rdflib graphs that hold an ontology's triples.

An rdflib term never equals a plain string, and its `startswith` takes no tuple: use `is_in` for namespaces.
"""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, XSD, BNode, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from kgcrawl import vocabulary

KG = Namespace(vocabulary.KG)
OBO = Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")
SKOSXL = Namespace("http://www.w3.org/2008/05/skos-xl#")
SWRL = Namespace("http://www.w3.org/2003/11/swrl#")
DEFINITION = OBO["IAO_0000115"]

STANDARD_PREFIXES = {"rdf": str(RDF), "rdfs": str(RDFS), "owl": str(OWL), "xsd": str(XSD)}
RESERVED = (*STANDARD_PREFIXES.values(), str(SWRL))

Triple = tuple[Node, Node, Node]
Pair = tuple[Node, Node]

_SHARP_NAME = re.compile(r"(?<=#[A-Za-z])#$")  # in ...#C#, it is the first # that ends the namespace
_NOT_IN_IRIS = re.compile(r'[\x00-\x20\x7f-\x9f<>"{}|\\^`\[\]]|%(?![0-9A-Fa-f]{2})|#(?=[^#]*#)')


def new_graph(triples: Iterable[Triple] = ()) -> Graph:
    """A graph on rdflib's lightest store, which gives triples back in the same order on every run."""
    graph = Graph(store="SimpleMemory", bind_namespaces="none")
    for triple in triples:
        graph.add(triple)
    return graph


def clean_iri(iri: str) -> str:
    """Escape what old editors let into an IRI and RDF stores refuse."""
    return _NOT_IN_IRIS.sub(lambda found: quote(found[0]), _SHARP_NAME.sub("%23", iri))


def is_in(term: Node, namespaces: str | tuple[str, ...]) -> bool:
    return isinstance(term, URIRef) and str.startswith(term, namespaces)


def named(terms: Iterable[Node]) -> list[URIRef]:
    """The IRIs among some terms."""
    return [term for term in terms if isinstance(term, URIRef)]


def named_pairs(pairs: Iterable[Pair]) -> list[tuple[URIRef, URIRef]]:
    return [(first, second) for first, second in pairs if isinstance(first, URIRef) and isinstance(second, URIRef)]


def values(graph: Graph, subject: Node, *predicates: Node) -> list[Node]:
    return [value for predicate in predicates for value in graph.objects(subject, predicate)]


def pairs(graph: Graph, *predicates: Node) -> list[Pair]:
    """The subject and the object of every triple with one of these predicates."""
    return [pair for predicate in predicates for pair in graph.subject_objects(predicate)]


def typed(graph: Graph, *types: Node) -> list[Node]:
    return [subject for kind in types for subject in graph.subjects(RDF.type, kind)]


def list_items(graph: Graph, subject: Node, predicate: Node) -> list[Node]:
    """The items of the RDF lists at a predicate. Unlike `Graph.items`, it accepts a circular list."""
    return [item for cell in list_cells(graph, subject, predicate) for item in graph.objects(cell, RDF.first)]


def list_cells(graph: Graph, subject: Node, predicate: Node) -> list[Node]:
    cells = values(graph, subject, predicate)
    seen = set(cells)
    for cell in cells:
        rest = [following for following in graph.objects(cell, RDF.rest) if following not in seen]
        seen.update(rest)
        cells += rest
    return cells


def list_triples(cells: list[Node], items: list[Node]) -> Iterator[Triple]:
    """An RDF list of `items` on the blank nodes `cells`."""
    for cell, item, rest in zip(cells, items, [*cells[1:], RDF.nil], strict=True):
        yield from ((cell, RDF.first, item), (cell, RDF.rest, rest))


def text_of(value: Node) -> str:
    """The value of an annotation, whether it was entered as a literal or as an IRI."""
    if isinstance(value, Literal):
        return (value.removesuffix("@") if value.datatype == RDF.PlainLiteral else str(value)).strip()
    return "" if isinstance(value, BNode) else str(value)


def fit_for_xml(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)
