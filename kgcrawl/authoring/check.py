"""What a crawl would make of an ontology."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kgcrawl.hownet.locating import find_hownet
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.ontology.model import Concept, Property
from kgcrawl.ontology.scope import excluded_concepts
from kgcrawl.text.idf import MAX_IDF, idf
from kgcrawl.topic.building import build_topic
from kgcrawl.topic.model import ChosenSense, Topic
from kgcrawl.topic.names import name_terms
from kgcrawl.topic.senses import DOUBTFUL
from kgcrawl.topic.steering import NO_SENSE


@dataclass(frozen=True)
class Alternative:
    """A sense that was not chosen."""

    definition: str
    confidence: float


@dataclass(frozen=True)
class CheckedSense:
    """The sense chosen for a name, or for one of its words."""

    word: str
    whole: bool  # whether the word is a whole name, and not a part of one
    definition: str
    sememes: tuple[str, ...]
    confidence: float
    pinned: bool
    alternatives: tuple[Alternative, ...]


@dataclass(frozen=True)
class CheckedConcept:
    """A concept, with its place in the topic."""

    iri: str
    label: str
    weight: float | None  # None outside the topic
    excluded: bool
    names: tuple[str, ...]
    parents: tuple[str, ...]
    inferred_parents: tuple[str, ...]
    equivalents: tuple[str, ...]
    inferred_equivalents: tuple[str, ...]
    senses: tuple[CheckedSense, ...]

    @property
    def best_sense(self) -> CheckedSense | None:
        return max(self.senses, key=lambda sense: (sense.confidence, sense.whole), default=None)


@dataclass(frozen=True)
class CheckedIndividual:
    """An individual, with the concepts that it is in."""

    iri: str
    label: str
    types: tuple[str, ...]
    inferred_types: tuple[str, ...]


@dataclass(frozen=True)
class CheckedRelation:
    """A `Relation`, in a form that keeps its field names in JSON."""

    subject: str
    property: str
    object: str
    existential: bool
    inferred: bool


@dataclass(frozen=True)
class AddedWord:
    """A word that HowNet adds to the topic."""

    word: str
    strength: float  # its weight, times the share of its senses that are on topic
    common: bool  # whether general text has it at all
    concept: str
    definition: str


@dataclass(frozen=True)
class Checkup:
    """What `check` found. The lists of IRIs name concepts of the topic."""

    source: str
    iri: str
    reasoning: str
    notes: tuple[str, ...]
    hownet: str | None
    missing_imports: tuple[str, ...]
    inconsistent: bool
    unsatisfiable: tuple[str, ...]
    seeds: tuple[str, ...]
    concepts: tuple[CheckedConcept, ...]
    individuals: tuple[CheckedIndividual, ...]
    properties: tuple[Property, ...]
    relations: tuple[CheckedRelation, ...]
    unnamed: tuple[str, ...]  # no name can be looked for
    senseless: tuple[str, ...]
    doubtful: tuple[str, ...]  # no name has a sense that is sure; the least sure first
    added_words: tuple[AddedWord, ...]  # the strongest first, and obscure words after all the others


def check(ontology: str | Path, focus: Sequence[str] = (), hownet: str | None = None) -> Checkup:
    """Read an ontology and build its topic. It raises only what `run` would, and never downloads HowNet."""
    dictionary = find_hownet(hownet)
    read = load_ontology(ontology)
    topic = build_topic(read, dictionary, focus)
    excluded = excluded_concepts(read)
    concepts = tuple(_checked(concept, topic, iri in excluded) for iri, concept in read.concepts.items())
    counted = [concept for concept in concepts if concept.weight]
    unnamed = _unnamed(topic)
    alignable = [c for c in counted if dictionary and c.iri not in unnamed and not _is_silenced(read.concepts[c.iri])]
    sureness = {concept.iri: sense.confidence for concept in alignable if (sense := concept.best_sense)}
    return Checkup(
        source=read.source,
        iri=read.iri,
        reasoning=read.reasoning,
        notes=read.notes,
        hownet=topic.hownet,
        missing_imports=read.missing_imports,
        inconsistent=read.inconsistent,
        unsatisfiable=read.unsatisfiable,
        seeds=read.seeds,
        concepts=concepts,
        individuals=tuple(
            CheckedIndividual(i.iri, i.label, i.types, i.inferred_types) for i in read.individuals.values()
        ),
        properties=tuple(read.properties.values()),
        relations=tuple(CheckedRelation(*relation) for relation in read.relations),
        unnamed=tuple(concept.iri for concept in counted if concept.iri in unnamed),
        senseless=tuple(concept.iri for concept in alignable if not concept.senses),
        doubtful=tuple(sorted((iri for iri in sureness if sureness[iri] < DOUBTFUL), key=sureness.__getitem__)),
        added_words=_added_words(topic),
    )


def _unnamed(topic: Topic) -> set[str]:
    """The term table vouches for most concepts, which spares loading the lemmatiser."""
    labelled = {iri for term in topic.terms.values() if term.route == "label" and term.weight for iri in term.concepts}
    return {iri for iri in topic.weights if iri not in labelled and not name_terms(topic.ontology.concepts[iri])}


def _is_silenced(concept: Concept) -> bool:
    return NO_SENSE in map(str.lower, concept.senses)


def _checked(concept: Concept, topic: Topic, excluded: bool) -> CheckedConcept:
    return CheckedConcept(
        iri=concept.iri,
        label=concept.label,
        weight=topic.weights.get(concept.iri),
        excluded=excluded,
        names=tuple(dict.fromkeys(name.text for name in concept.names)),
        parents=concept.parents,
        inferred_parents=concept.inferred_parents,
        equivalents=concept.equivalents,
        inferred_equivalents=concept.inferred_equivalents,
        senses=tuple(map(_sense, topic.senses.get(concept.iri, ()))),
    )


def _sense(sense: ChosenSense) -> CheckedSense:
    others = tuple(Alternative(*alternative) for alternative in sense.alternatives)
    return CheckedSense(
        sense.word, sense.whole, sense.definition, sense.sememes, sense.confidence, sense.pinned, others
    )


def _added_words(topic: Topic) -> tuple[AddedWord, ...]:
    """Of equally strong words, the one that pages use most comes first."""
    added = [
        AddedWord(word, round(term.weight * term.certainty, 2), idf(word) < MAX_IDF, term.concepts[0], term.definition)
        for word, term in topic.terms.items()
        if term.route in ("definition", "sememe") and term.weight > 0
    ]
    return tuple(sorted(added, key=lambda added: (not added.common, -added.strength, idf(added.word), added.word)))
