"""A small index of triples, in the order read, and the names of the vocabularies that ontologies are written in."""

import re
from collections.abc import Iterable
from typing import NamedTuple

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SWRL = "http://www.w3.org/2003/11/swrl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"

STANDARD_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
RESERVED = (RDF, RDFS, OWL, XSD, SWRL)

TYPE = RDF + "type"
SUBCLASS = RDFS + "subClassOf"
SUBPROPERTY = RDFS + "subPropertyOf"
EQUIVALENT = OWL + "equivalentClass"


class Literal(NamedTuple):
    text: str
    language: str = ""
    datatype: str = ""


Term = str | Literal  # a string is an IRI, or a blank node if it starts with "_:"
Triple = tuple[str, str, Term]


def is_blank(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("_:")


def named(terms: Iterable[Term]) -> list[str]:
    return [term for term in terms if isinstance(term, str) and not term.startswith("_:")]


def fit_for_xml(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


class Graph:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self.triples = list(dict.fromkeys(triples))
        self._about: dict[Term, dict[str, list[Term]]] = {}
        self._pairs: dict[str, list[tuple[str, Term]]] = {}
        for subject, predicate, value in self.triples:
            self._about.setdefault(subject, {}).setdefault(predicate, []).append(value)
            self._pairs.setdefault(predicate, []).append((subject, value))

    def predicates(self) -> list[str]:
        return list(self._pairs)

    def about(self, subject: Term) -> dict[str, list[Term]]:
        return self._about.get(subject, {})

    def values(self, subject: Term, *predicates: str) -> list[Term]:
        about = self.about(subject)
        return [value for predicate in predicates for value in about.get(predicate, ())]

    def pairs(self, *predicates: str) -> list[tuple[str, Term]]:
        return [pair for predicate in predicates for pair in self._pairs.get(predicate, ())]

    def typed(self, *types: str) -> list[str]:
        wanted = set(types)
        return [subject for subject, kind in self.pairs(TYPE) if kind in wanted]

    def members(self, subject: Term, *predicates: str) -> list[Term]:
        """The items of the RDF lists at these predicates, even if a list is circular."""
        cells = self.values(subject, *predicates)
        seen = set(cells)
        for cell in cells:
            rest = [following for following in self.values(cell, RDF + "rest") if following not in seen]
            seen.update(rest)
            cells += rest
        return [item for cell in cells for item in self.values(cell, RDF + "first")]
