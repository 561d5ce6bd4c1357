"""The words that HowNet adds to a topic.

A definition or a sememe is as good as it is specific: the share of the topic's concepts that have it, against the
number of the dictionary's senses that do. `human|人` says nothing; `MusicTool|乐器` says everything.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.text.words import BREAK, is_content, join, words
from kgcrawl.topic.model import ChosenSense, Term
from kgcrawl.topic.senses import DOUBTFUL, sense_prior

if TYPE_CHECKING:
    from kgcrawl.ontology.concept_graph import ConceptGraph

_TOPIC_SHARE = 0.03  # of the dictionary's senses, assumed to belong to a topic
_SENSES_FOR_CONCEPT = 4  # or this many for each concept, if that is more
_FAINTEST = 0.08  # the least weight of an added word
_STRONGEST = 0.9  # a label always outranks an added word
_LONE_DOUBT = 0.4  # about a definition that only one concept has
_LONE_SENSE = 0.4  # of the weight of a sememe that only one definition has
_PART_STRENGTH = 0.4  # of the sense of one word of a name
_LEAST_SYNONYMS = 40  # a definition with no more words than this is specific, whatever the topic
_FIRST_WORD = 0.7  # taken off the words that share a sememe: one word alone makes no pattern


class _Use(NamedTuple):
    """A sense that a concept of the topic has."""

    concept: str
    sense: ChosenSense
    strength: float


class _Ground(NamedTuple):
    """Why a definition is on topic."""

    weight: float
    concepts: tuple[str, ...]
    route: str
    through: str


class Expansion:
    """The HowNet definitions that are on topic, and their words. A doubtful sense adds none."""

    def __init__(
        self,
        graph: "ConceptGraph",
        senses: dict[str, tuple[ChosenSense, ...]],
        weights: dict[str, float],
        hownet: HowNet,
    ) -> None:
        self._hownet, self._weights, self._ancestors = hownet, weights, cache(graph.ancestors)
        self._all_senses = {iri: [s for s in row if s.confidence >= DOUBTFUL] for iri, row in senses.items()}
        self._uses = [
            _Use(iri, sense, sense.confidence * (1.0 if sense.whole else _PART_STRENGTH) * min(1.0, weight))
            for iri, weight in weights.items()
            for sense in self._all_senses.get(iri, ())
        ]
        self._word_count = max(1.0, _distinct_strength(self._uses))
        self._vocabulary = max(_TOPIC_SHARE * hownet.sense_count, _SENSES_FOR_CONCEPT * self._word_count)
        self._grounds = {sense: ground for sense, ground in self._by_definition() if ground.weight > _FAINTEST}
        for definition, ground in self._by_sememe():
            known = self._grounds.get(definition)
            if known is None or known.weight < ground.weight:
                # A sense that a label has belongs to that label's concept, even if a sememe gives it more weight.
                by_label = known and known.route == "definition"
                self._grounds[definition] = known._replace(weight=ground.weight) if known and by_label else ground

    def terms(self) -> dict[str, Term]:
        found: dict[str, Term] = {}
        for definition, ground in sorted(self._grounds.items(), key=lambda item: (-item[1].weight, item[0])):
            for word in self._hownet.words_of(definition):
                parts = words(word)
                term = join(parts)
                if term not in found and _is_telling(parts):
                    # An inflected entry, such as "arms", must answer for the senses of its base form too.
                    certainty = min(self.certainty(word, ground.weight), self.certainty(term, ground.weight))
                    found[term] = Term(round(ground.weight, 3), *ground[1:], definition, certainty)
        return found

    def certainty(self, word: str, weight: float) -> float:
        """The share of a word's senses that are about as much on topic as `weight`."""
        senses = self._hownet.senses(word)
        if not senses:
            return 1.0
        grounds = ((sense_prior(sense), self._grounds.get(sense.definition)) for sense in senses)
        on_topic = sum(prior * min(1.0, 2 * ground.weight / weight) for prior, ground in grounds if ground)
        return round(on_topic / sum(map(sense_prior, senses)), 3)

    def _by_definition(self) -> Iterator[tuple[str, _Ground]]:
        groups: dict[str, list[_Use]] = defaultdict(list)
        for use in self._uses:
            groups[use.sense.definition].append(use)
        for definition, uses in groups.items():
            best = max(uses, key=lambda use: use.strength)
            synonyms = len(self._hownet.words_of(definition))
            weight = self._specificity(_distinct_strength(uses), synonyms, _LEAST_SYNONYMS)
            weight *= 1 - _LONE_DOUBT / len({use.concept for use in uses})
            yield definition, _Ground(weight * best.strength, self._concepts(uses), "definition", best.sense.name)

    def _by_sememe(self) -> Iterator[tuple[str, _Ground]]:
        groups: dict[str, list[_Use]] = defaultdict(list)
        for use in self._uses:
            for sememe in use.sense.sememes:
                groups[sememe].append(use)
        anywhere: dict[str, set[str]] = defaultdict(set)
        for iri, senses in self._all_senses.items():
            for sememe in (sememe for sense in senses for sememe in sense.sememes):
                anywhere[sememe].add(iri)
        for sememe, uses in groups.items():
            weight = self._specificity(_distinct_strength(uses) - _FIRST_WORD, self._hownet.sememe_counts[sememe])
            if len({use.sense.definition for use in uses}) == 1:
                weight *= _LONE_SENSE  # "feather" and "plumage" are one sense, and say little of all else that is hair
            # A sememe does not mark a focus if the rest of the ontology has it too.
            weight *= len({use.concept for use in uses}) / len(anywhere[sememe])
            if weight > _FAINTEST:
                yield from self._sharing(sememe, uses, weight)

    def _sharing(self, sememe: str, uses: list[_Use], weight: float) -> Iterator[tuple[str, _Ground]]:
        """A definition must also have what the sememe comes with here: a car has LandVehicle, but no rails."""
        company: dict[str, float] = defaultdict(float)
        for use in uses:
            for other in use.sense.sememes:
                company[other] += use.strength * self._idf(other)
        concepts = self._concepts(uses)
        usual = sum(value**2 for value in company.values())
        for definition in self._hownet.definitions_with(sememe):
            sememes = self._hownet.sememes_of(definition)
            covered = sum(company.get(other, 0.0) ** 2 for other in sememes) / usual
            familiar = sum(self._idf(s) for s in sememes if s in company) / sum(map(self._idf, sememes))
            strength = weight * covered * math.sqrt(familiar)
            if strength > _FAINTEST:
                yield definition, _Ground(strength, concepts, "sememe", sememe)

    def _owner(self, concepts: Iterable[str]) -> str:
        """What many concepts share, such as bird|禽, belongs to the lowest concept that is above most of them."""
        members = list(dict.fromkeys(concepts))
        above = Counter(iri for member in members for iri in (member, *self._ancestors(member)))
        most = [iri for iri, count in above.items() if count > len(members) / 2 and iri in self._weights]
        return min(most, key=above.__getitem__) if most else min(members, key=lambda iri: len(self._ancestors(iri)))

    def _concepts(self, uses: list[_Use]) -> tuple[str, ...]:
        concepts = [use.concept for use in uses if use.sense.whole] or [use.concept for use in uses]
        return (self._owner(concepts),)

    def _specificity(self, in_topic: float, in_dictionary: int, least: float = 0) -> float:
        expected = max(least, self._vocabulary * in_topic / self._word_count)
        return _STRONGEST * -math.expm1(-expected / max(1, in_dictionary))

    def _idf(self, sememe: str) -> float:
        return math.log(1 + self._hownet.sense_count / (1 + self._hownet.sememe_counts[sememe]))


def _distinct_strength(uses: list[_Use]) -> float:
    """A word counts once, however many names have it."""
    return sum({use.sense.word: use.strength for use in sorted(uses, key=lambda use: use.strength)}.values())


def _is_telling(parts: list[str]) -> bool:
    if len(parts) == 1:
        return is_content(parts[0]) and len(parts[0]) > 2 * parts[0].isascii()
    return BREAK not in parts and any(map(is_content, parts))
