"""Choose the HowNet sense of each name by the rest of the ontology.

A sense fits when the other names use its sememes more than the dictionary does, above all the names near it in the
hierarchy. The choices support each other, so they are refined together for a few rounds.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kgcrawl.hownet.dictionary import HowNet, Sense
from kgcrawl.ontology.model import Concept, Ontology
from kgcrawl.topic.model import ChosenSense
from kgcrawl.topic.names import name_terms
from kgcrawl.topic.steering import Steering

DOUBTFUL = 0.5  # the confidence below which a sense adds no words to the topic
_ROUNDS = 3
_NEIGHBOURS = 12  # of each kind
_NO_FIT = 1.0  # what a sense must beat: HowNet may lack the one that is meant
_SHARPNESS = 1.5
_CHANCE = 0.25  # keeps one coincidence from counting as proof
_BEST_SEMEME_SHARE = 0.7  # of a sense's fit; the rest is the mean of all its sememes
_NEARBY_WEIGHT = 0.5  # of the fit to a concept's neighbours, beside that to the whole ontology
_TINY_ONTOLOGY = 20  # words
_LARGE_ONTOLOGY = 10_000  # concepts
_SMALL_DICTIONARY = 1000  # senses; a smaller one is of one field, whose sememes are rarer than it has them
_LARGEST_PART = 0.9  # a word of a name is never the whole of it
_USUAL_COVERAGE = 0.7  # the share of an ontology's words whose sense HowNet has, in a field that it knows
_COVERAGE_POWER = 3


def sense_prior(sense: Sense) -> float:
    """Concepts are named by nouns, though Chinese often uses a verb as one."""
    return 1.0 if sense.pos == "noun" else 0.5 if sense.language == "zh" else 0.25


@dataclass
class _Choice:
    """The senses that one word of a concept's names may have, and the belief in each."""

    concept: str
    name: str
    word: str
    share: float  # of the name; 1 for the whole
    senses: list[Sense]
    pinned: bool
    beliefs: list[float]

    def sememes(self) -> dict[str, float]:
        found: dict[str, float] = defaultdict(float)
        for sense, belief in zip(self.senses, self.beliefs, strict=True):
            for sememe in sense.sememes:
                found[sememe] += self.share * belief
        return found


class _Usage:
    """How many distinct words of an ontology, or of a part of it, have each sememe."""

    def __init__(self, words: Iterable[tuple[str, dict[str, float]]], hownet: HowNet) -> None:
        self._hownet, self._dictionary_size = hownet, max(hownet.sense_count, _SMALL_DICTIONARY)
        self._by_word = dict(words)
        self._totals: dict[str, float] = defaultdict(float)
        for sememes in self._by_word.values():
            for sememe, share in sememes.items():
                self._totals[sememe] += share
        self._fits: dict[tuple[str, str], float] = {}

    def __len__(self) -> int:
        return len(self._by_word)

    def fit(self, word: str, sense: Sense) -> float:
        """How much more than the dictionary the other words use this sense's sememes, as a logarithm."""
        if not self._by_word:
            return 0.0
        if (fit := self._fits.get((word, sense.definition))) is None:
            own = self._by_word.get(word, {})
            gains = [self._gain(sememe, self._totals.get(sememe, 0) - own.get(sememe, 0)) for sememe in sense.sememes]
            fit = _BEST_SEMEME_SHARE * max(gains) + (1 - _BEST_SEMEME_SHARE) * sum(gains) / len(gains)
            self._fits[word, sense.definition] = fit
        return fit

    def _gain(self, sememe: str, others: float) -> float:
        expected = len(self._by_word) * self._hownet.sememe_counts[sememe] / self._dictionary_size
        return math.log((others + _CHANCE) / (expected + _CHANCE)) if others > expected else 0.0


def choose_senses(ontology: Ontology, hownet: HowNet) -> dict[str, tuple[ChosenSense, ...]]:
    """The best sense of every name that HowNet knows, or of its words when it knows only those."""
    choices = {iri: _choices(concept, hownet) for iri, concept in ontology.concepts.items()}
    near = _neighbourhoods(ontology)
    for rounds_left in reversed(range(_ROUNDS)):
        used = {iri: [(choice.word, choice.sememes()) for choice in row] for iri, row in choices.items()}
        everywhere = _Usage((pair for row in used.values() for pair in row), hownet)
        # Asking the neighbours is the costly part, so a large ontology does it only once.
        asks_neighbours = not rounds_left or len(choices) < _LARGE_ONTOLOGY
        for iri, row in choices.items():
            if row:
                neighbours = near[iri] if asks_neighbours else ()
                nearby = _Usage((pair for other in neighbours for pair in used[other]), hownet)
                for choice in row:
                    _weigh(choice, everywhere, nearby)
    _discount_coincidences([choice for row in choices.values() for choice in row])
    return {iri: tuple(map(_chosen, row)) for iri, row in choices.items() if row}


def _weigh(choice: _Choice, everywhere: _Usage, nearby: _Usage) -> None:
    fits = [everywhere.fit(choice.word, s) + _NEARBY_WEIGHT * nearby.fit(choice.word, s) for s in choice.senses]
    odds = [sense_prior(s) * math.exp(_SHARPNESS * fit) for s, fit in zip(choice.senses, fits, strict=True)]
    # In a tiny ontology, a lack of support says little.
    no_fit = 0.0 if choice.pinned else math.exp(_SHARPNESS * _NO_FIT) * min(1.0, len(everywhere) / _TINY_ONTOLOGY)
    choice.beliefs = [value / (sum(odds) + no_fit) for value in odds]


def _discount_coincidences(choices: list[_Choice]) -> None:
    """Where few words find a fitting sense, HowNet does not know the field, and those few fit by chance.

    It has no sense of "thread" or "lock" from programming, but "safe" and "safety" agree on contraception.
    """
    found = {choice.word: sum(choice.beliefs) for choice in choices if not choice.pinned}
    coverage = sum(found.values()) / max(1, len(found))
    discount = min(1.0, coverage / _USUAL_COVERAGE) ** _COVERAGE_POWER
    for choice in choices:
        if not choice.pinned:
            fitting = sum(choice.beliefs)
            scale = discount / (1 - fitting + fitting * discount)  # it multiplies the odds of a fit
            choice.beliefs = [belief * scale for belief in choice.beliefs]


def _choices(concept: Concept, hownet: HowNet) -> list[_Choice]:
    steering = Steering(concept, hownet)
    found: dict[str, _Choice] = {}
    for name, word, share, offered in _known_words(concept, hownet):
        senses = steering.allowed(offered)
        if senses and (word not in found or share > found[word].share):
            beliefs = [sense_prior(sense) / sum(map(sense_prior, senses)) for sense in senses]
            found[word] = _Choice(concept.iri, name, word, share, senses, steering.pins(senses[0]), beliefs)
    extra = steering.extra([sense for choice in found.values() for sense in choice.senses])
    return [*found.values(), *(_Choice(concept.iri, s.word, s.word, 1.0, [s], True, [1.0]) for s in extra)]


def _known_words(concept: Concept, hownet: HowNet) -> Iterator[tuple[str, str, float, list[Sense]]]:
    for name in name_terms(concept):
        if not name.describes:
            continue
        whole = hownet.senses(name.term) or (() if name.term.isupper() else hownet.senses(name.text))
        if whole and not name.term.isupper():
            yield name.text, name.term, 1.0, _distinct(whole)
        else:
            for word, share in name.parts:
                yield name.text, word, min(share, _LARGEST_PART), _distinct(hownet.senses(word))


def _distinct(senses: Sequence[Sense]) -> list[Sense]:
    """One sense for each definition, under its likeliest part of speech."""
    return list({sense.definition: sense for sense in sorted(senses, key=sense_prior) if sense.sememes}.values())


def _neighbourhoods(ontology: Ontology) -> dict[str, list[str]]:
    graph = ontology.graph
    children = {iri: graph.children(iri)[:_NEIGHBOURS] for iri in ontology.concepts}
    near = {}
    for iri in ontology.concepts:
        parents = graph.parents(iri)[:_NEIGHBOURS]
        siblings = [sibling for parent in parents for sibling in children[parent]][:_NEIGHBOURS]
        near[iri] = [*parents, *children[iri], *siblings, iri]
    return near


def _chosen(choice: _Choice) -> ChosenSense:
    ranked = sorted(zip(choice.beliefs, choice.senses, strict=True), key=lambda pair: (-pair[0], pair[1].definition))
    (belief, best), others = ranked[0], ranked[1:]
    # Senses of one kind, such as a noun and its verb, are not rivals.
    belief += sum(other for other, sense in others if set(sense.sememes) & set(best.sememes[:1]))
    return ChosenSense(
        name=choice.name,
        word=choice.word,
        language=best.language,
        definition=best.definition,
        sememes=best.sememes,
        confidence=1.0 if choice.pinned else round(belief, 3),
        alternatives=tuple((sense.definition, round(other, 3)) for other, sense in others),
        whole=choice.share == 1,
        pinned=choice.pinned,
    )
