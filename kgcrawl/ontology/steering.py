"""The kg: annotations that steer a crawl, read as people type them in Protégé."""

import math
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import TypeVar

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.graph import Graph, Literal, Term, is_blank
from kgcrawl.ontology.model import Concept, readable_name
from kgcrawl.vocabulary import KG

TERMS = ("focus", "exclude", "weight", "seed", "sense", "notSense")
_TRUTHS = {
    **dict.fromkeys(["true", "yes", "y", "on", "1", "是"], True),
    **dict.fromkeys(["false", "no", "n", "off", "0", "否"], False),
}
_Value = TypeVar("_Value")


class Steering:
    """`graphs` are the files, importers first: an importer's focus, exclusion or weight overrides its imports'."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self._graphs = graphs

    def apply(self, concept: Concept) -> Concept:
        return replace(
            concept,
            focus=bool(self._single(concept.iri, "focus", _truth)),
            exclude=bool(self._single(concept.iri, "exclude", _truth)),
            weight=self._single(concept.iri, "weight", _weight),
            senses=self._all(concept.iri, "sense"),
            not_senses=self._all(concept.iri, "notSense"),
        )

    def seeds(self) -> tuple[str, ...]:
        values = [value for graph in self._graphs for _, value in graph.pairs(KG + "seed")]
        lines = (line.strip() for value in values for line in text_of(value).splitlines())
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
        used = {p.removeprefix(KG) for graph in self._graphs for p in graph.predicates() if p.startswith(KG)}
        return [
            f"kg:{term} has no effect. Did you mean kg:{near}?"
            for term in sorted(used.difference(TERMS))
            for near in get_close_matches(term.lower(), TERMS, n=1, cutoff=0.8)
        ]

    def _bearers(self, term: str) -> list[str]:
        return sorted({iri for graph in self._graphs for iri, _ in graph.pairs(KG + term) if not is_blank(iri)})

    def _all(self, iri: str, term: str) -> tuple[str, ...]:
        texts = {text_of(value) for graph in self._graphs for value in graph.values(iri, KG + term)}
        if "" in texts:
            raise OntologyError(f"kg:{term} on {readable_name(iri)} is empty. Give it a sense, or delete it.")
        return tuple(sorted(texts))

    def _single(self, iri: str, term: str, read: Callable[[str], _Value]) -> _Value | None:
        texts = next((found for graph in self._graphs if (found := graph.values(iri, KG + term))), [])
        values = set()
        for text in map(text_of, texts):
            try:
                values.add(read(unicodedata.normalize("NFKC", text).strip("\"'“” ").lower()))
            except ValueError as error:
                raise OntologyError(f"kg:{term} on {readable_name(iri)} is {text[:60]!r}. Write {error}.") from error
        if len(values) > 1:
            raise OntologyError(f"kg:{term} on {readable_name(iri)} has {len(values)} different values. Keep one.")
        return next(iter(values), None)


def text_of(value: Term) -> str:
    if isinstance(value, Literal):
        return (value.text.removesuffix("@") if value.datatype.endswith("#PlainLiteral") else value.text).strip()
    return "" if is_blank(value) else value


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
