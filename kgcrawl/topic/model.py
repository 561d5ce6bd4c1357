"""A topic as plain data: all that a crawl knows of its subject before it has seen a page."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, starmap
from typing import TYPE_CHECKING, Any, NamedTuple

import zstandard

from kgcrawl.errors import RecordError
from kgcrawl.ontology.model import Ontology, gc_paused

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
    @gc_paused()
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
        """The two large parts are strings within the JSON, so that a part that was read before is not read again."""
        compiled = Compiled(self.weights, self.senses, self.hypernyms, self.terms)
        parts = {"ontology": self.ontology.to_json(), "compiled": compiled.to_text()}
        return json.dumps({"digest": self.digest, "hownet": self.hownet, **parts}, ensure_ascii=False)

    @classmethod
    @lru_cache(maxsize=2)  # a run asks for the stored topic at several stages
    def from_json(cls, text: str) -> "Topic":
        try:
            with gc_paused():
                values = json.loads(text)
                compiled = Compiled.from_text(values["compiled"]) if "compiled" in values else _from_rows(values)
            return cls(Ontology.from_json(values["ontology"]), *compiled, values["hownet"], values["digest"])
        except (ValueError, LookupError, TypeError, zstandard.ZstdError) as error:
            raise RecordError("the crawl's stored topic is damaged; restore its folder from a copy") from error


class Compiled(NamedTuple):
    """What is worked out from an ontology and HowNet."""

    weights: dict[str, float]
    senses: dict[str, tuple[ChosenSense, ...]]
    hypernyms: dict[str, str]
    terms: dict[str, Term]

    def to_text(self) -> str:
        """JSON by columns, each distinct value once, compressed. A large topic would otherwise take tens of MB."""
        senses = [sense for row in self.senses.values() for sense in row]
        values = {
            "weights": self.weights,
            "hypernyms": self.hypernyms,
            "sense_counts": {iri: len(row) for iri, row in self.senses.items()},
            "senses": _packed([sense._replace(alternatives=()) for sense in senses]),
            "alternative_counts": [len(sense.alternatives) for sense in senses],
            "alternatives": _packed([other for sense in senses for other in sense.alternatives]),
            "words": list(self.terms),
            "terms": _packed(self.terms.values()),
        }
        return b64encode(zstandard.compress(json.dumps(values, separators=(",", ":")).encode())).decode()

    @classmethod
    @lru_cache(maxsize=2)
    def from_text(cls, text: str) -> "Compiled":
        with gc_paused():
            values = json.loads(zstandard.decompress(b64decode(text)))
            columns = _unpacked(values["senses"])
            if columns:
                alternatives = zip(*_unpacked(values["alternatives"]), strict=True)
                columns[ChosenSense._fields.index("alternatives")] = _groups(alternatives, values["alternative_counts"])
            counts = values["sense_counts"]
            senses = _groups(starmap(ChosenSense, zip(*columns, strict=True)), counts.values())
            terms = starmap(Term, zip(*_unpacked(values["terms"]), strict=True))
            return cls(
                values["weights"],
                dict(zip(counts, senses, strict=True)),
                values["hypernyms"],
                dict(zip(values["words"], terms, strict=True)),
            )


def _packed(rows: Iterable[tuple[Any, ...]]) -> list[tuple[list[Any], list[int]]]:
    """For each column, its distinct values, and which of them each row has."""
    packed = []
    for column in zip(*rows, strict=True):
        numbers = {value: number for number, value in enumerate(dict.fromkeys(column))}
        packed.append((list(numbers), [numbers[value] for value in column]))
    return packed


def _unpacked(packed: list[tuple[list[Any], list[int]]]) -> list[Iterable[Any]]:
    return [map(_frozen(distinct).__getitem__, numbers) for distinct, numbers in packed]


def _groups(items: Iterator[Any], sizes: Iterable[int]) -> list[tuple[Any, ...]]:
    return [tuple(islice(items, size)) for size in sizes]


def _from_rows(values: dict[str, Any]) -> Compiled:
    """As a record of format 1 has it."""
    senses = {iri: tuple(ChosenSense(*_frozen(sense)) for sense in row) for iri, row in values["senses"].items()}
    terms = {word: Term(*_frozen(row)) for word, row in values["terms"].items()}
    return Compiled(values["weights"], senses, values["hypernyms"], terms)


def _frozen(values: list[Any]) -> tuple[Any, ...]:
    return tuple([_frozen(value) if isinstance(value, list) else value for value in values])
