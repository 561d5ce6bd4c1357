"""A topic as plain data: all that a crawl knows of its subject before it has seen a page."""

import json
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from kgcrawl.ontology.model import Ontology

if TYPE_CHECKING:
    from kgcrawl.ontology.concept_graph import ConceptGraph


class ChosenSense(NamedTuple):
    """The HowNet sense that a concept's name has in this ontology."""

    name: str
    word: str  # the name itself, or a part of it when HowNet lacks the whole
    language: str
    definition: str
    sememes: tuple[str, ...]
    confidence: float
    alternatives: tuple[tuple[str, float], ...]  # the other definitions, with their confidence
    whole: bool  # whether the word is the whole name
    pinned: bool  # whether kg:sense chose it


class Term(NamedTuple):
    """A word or phrase that speaks for the topic."""

    weight: float  # from 0 to 1
    concepts: tuple[str, ...]
    route: str  # "label", "part" (of a label), "definition" (it shares one with a label) or "sememe"
    through: str  # the label or the sememe
    definition: str = ""  # the term's own sense
    certainty: float = 1.0  # the share of its senses that are on topic


@dataclass(frozen=True)
class Topic:
    """An ontology with the weights of its concepts, their HowNet senses, and the terms that pages are scored by."""

    ontology: Ontology
    weights: dict[str, float]  # the concepts that make the topic
    senses: dict[str, tuple[ChosenSense, ...]]  # by concept
    hypernyms: dict[str, str]  # the sememe tree above those senses
    terms: dict[str, Term]  # by normalised term
    hownet: str | None  # which data was used; None means labels alone
    digest: str

    @cached_property
    def graph(self) -> "ConceptGraph":
        """The whole concept graph: the ontology's, with the senses and the sememe tree."""
        from kgcrawl.ontology.concept_graph import ConceptGraph

        graph = ConceptGraph(self.ontology, self.weights)
        for concept, senses in self.senses.items():
            for sense in senses:
                graph.add_sense(concept, sense)
        graph.add_sememe_tree(self.hypernyms)
        return graph

    def to_json(self) -> str:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return json.dumps(values | {"ontology": self.ontology.to_json()}, ensure_ascii=False)

    @classmethod
    @lru_cache(maxsize=2)  # a run asks for the stored topic at several stages
    def from_json(cls, text: str) -> "Topic":
        values = json.loads(text)
        values["ontology"] = Ontology.from_json(values["ontology"])
        values["senses"] = {iri: tuple(ChosenSense(*_frozen(s)) for s in row) for iri, row in values["senses"].items()}
        values["terms"] = {term: Term(row[0], tuple(row[1]), *row[2:]) for term, row in values["terms"].items()}
        return cls(**values)


def _frozen(values: list) -> tuple:  # type: ignore[type-arg]
    return tuple(_frozen(value) if isinstance(value, list) else value for value in values)
