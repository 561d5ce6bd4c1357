"""The kg: annotations that steer a crawl, read as people type them in Protégé."""

import math
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import TypeVar

from rdflib import Graph, URIRef

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.model import Concept, readable_name
from kgcrawl.ontology.triples import KG, is_in, named, text_of, values

TERMS = ("focus", "exclude", "weight", "seed", "sense", "notSense")
_TRUTHS = {
    **dict.fromkeys(["true", "yes", "y", "on", "1", "是"], True),
    **dict.fromkeys(["false", "no", "n", "off", "0", "否"], False),
}
_Value = TypeVar("_Value")


class Steering:
    """The steering annotations of an ontology's files.

    `graphs` has importers first: an importer's focus, exclusion or weight overrides its imports'.
    """

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self._graphs = graphs
        self._annotated = {iri for term in TERMS for iri in self._bearers(term)}

    def apply(self, concept: Concept) -> Concept:
        if concept.iri not in self._annotated:
            return concept
        return replace(
            concept,
            focus=bool(self._single(concept.iri, "focus", _truth)),
            exclude=bool(self._single(concept.iri, "exclude", _truth)),
            weight=self._single(concept.iri, "weight", _weight),
            senses=self._all(concept.iri, "sense"),
            not_senses=self._all(concept.iri, "notSense"),
        )

    def seeds(self) -> tuple[str, ...]:
        seeds = [value for graph in self._graphs for value in graph.objects(None, KG.seed)]
        lines = (line.strip() for value in seeds for line in text_of(value).splitlines())
        return tuple(sorted(set(filter(None, lines))))

    def oversights(self, concepts: Collection[str]) -> list[str]:
        """Notes on annotations that can have no effect. A focus lost that way would widen the crawl to everything."""
        strays = [(iri, term) for term in TERMS if term != "seed" for iri in self._bearers(term)]
        strays = [(iri, term) for iri, term in strays if iri not in concepts]
        lost = [iri for iri, term in strays if term == "focus" and self._single(iri, term, _truth)]
        why = "it is deprecated, unsatisfiable or not a class"
        if lost and not any(self._single(iri, "focus", _truth) for iri in self._bearers("focus") if iri in concepts):
            raise OntologyError(f"The only kg:focus is on {readable_name(lost[0])}, but {why}. Move the annotation.")
        return [
            f"kg:{term} on {readable_name(iri)} has no effect: {why}." for iri, term in strays
        ] + self._misspellings()

    def _misspellings(self) -> list[str]:
        predicates = {predicate for graph in self._graphs for predicate in graph.predicates()}
        used = {str(predicate).removeprefix(KG) for predicate in predicates if is_in(predicate, KG)}
        return [
            f"kg:{term} has no effect. Did you mean kg:{near}?"
            for term in sorted(used.difference(TERMS))
            for near in get_close_matches(term.lower(), TERMS, n=1, cutoff=0.8)
        ]

    def _bearers(self, term: str) -> list[str]:
        return sorted({str(iri) for graph in self._graphs for iri in named(graph.subjects(KG[term]))})

    def _all(self, iri: str, term: str) -> tuple[str, ...]:
        texts = {text_of(value) for graph in self._graphs for value in values(graph, URIRef(iri), KG[term])}
        if "" in texts:
            raise OntologyError(f"kg:{term} on {readable_name(iri)} is empty. Give it a sense, or delete it.")
        return tuple(sorted(texts))

    def _single(self, iri: str, term: str, read: Callable[[str], _Value]) -> _Value | None:
        texts = next((found for graph in self._graphs if (found := values(graph, URIRef(iri), KG[term]))), [])
        readings = set()
        for text in map(text_of, texts):
            try:
                readings.add(read(unicodedata.normalize("NFKC", text).strip("\"'“” ").lower()))
            except ValueError as error:
                raise OntologyError(f"kg:{term} on {readable_name(iri)} is {text[:60]!r}. Write {error}.") from error
        if len(readings) > 1:
            raise OntologyError(f"kg:{term} on {readable_name(iri)} has {len(readings)} different values. Keep one.")
        return next(iter(readings), None)


def _truth(text: str) -> bool:
    if text not in _TRUTHS:
        raise ValueError("true or false")
    return _TRUTHS[text]


def _weight(text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError("a number that is 0 or more, such as 2 or 0.5")
    return weight
