"""Find the likely parent of a new term: by its head word, its HowNet sense, or the concepts mentioned near it."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.authoring.candidates import Candidate
from kgcrawl.text.words import is_chinese
from kgcrawl.topic.model import Topic

_WINDOW = 6  # words on each side
_LEAST_STRENGTH = 0.15  # of a word that HowNet adds, for its sense to give a parent


class Parent(NamedTuple):
    """The concept that a term belongs under, or is the abbreviation of."""

    concept: str
    by: str  # "abbreviation", "head word", "sense" or "context"


class Parents:
    """Finds parents among the concepts of a topic.

    `labels` has them by their normalised names. `concept_at` has, for each place in the relevant pages, the number of
    the one whose name begins there, or -1.
    """

    def __init__(self, topic: Topic, labels: dict[str, str], concept_at: Array) -> None:
        self._topic, self._graph, self._labels = topic, topic.ontology.graph, labels
        self._by_ending: dict[str, list[str]] = {}
        for label, iri in self._labels.items():
            for ending in _endings(label):
                self._by_ending.setdefault(ending, []).append(iri)
        self._by_definition: dict[str, list[str]] = {}
        for iri in topic.weights:
            for definition in {sense.definition for sense in topic.senses.get(iri, ()) if sense.whole}:
                self._by_definition.setdefault(definition, []).append(iri)
        self._iris = list(topic.weights)
        self._mentions = concept_at
        self._shares = np.bincount(self._mentions + 1, minlength=len(self._iris) + 1)[1:] / len(self._mentions)

    def of(self, candidate: Candidate, long_form: str) -> Parent:
        """`long_form` is what the pages say that the term stands for, if they do."""
        if concept := self._labels.get(long_form):
            return Parent(concept, "abbreviation")
        if concept := self._by_head(candidate.term):
            return Parent(concept, "head word")
        if concept := self._by_sense(candidate.term):
            return Parent(concept, "sense")
        return Parent(self._by_context(candidate), "context")

    def _by_head(self, term: str) -> str | None:
        """Country music goes where folk music and rock music are, and electric guitar under guitar."""
        for ending in _endings(term):
            head = self._labels.get(ending)
            alike = list(dict.fromkeys(self._by_ending.get(ending, ())))
            family, size = self._commonest_parent(alike)
            if size >= 2 and 2 * size >= len(alike) and (not head or head in self._graph.ancestors(family)):
                return family
            if head:
                return head
        return None

    def _by_sense(self, term: str) -> str | None:
        """A word with the definition of "violin" and "flute" is their sibling."""
        added = self._topic.terms.get(term)
        if added is None or not added.definition or added.weight * added.certainty < _LEAST_STRENGTH:
            return None
        alike = self._by_definition.get(added.definition) or added.concepts
        return Counter(map(self._category, alike)).most_common(1)[0][0]

    def _by_context(self, candidate: Candidate) -> str:
        offsets = [*range(-_WINDOW, 0), *range(len(candidate.words), len(candidate.words) + _WINDOW)]
        near = self._mentions[np.clip(candidate.places[:, None] + offsets, 0, len(self._mentions) - 1)].ravel()
        seen = np.bincount(near + 1, minlength=len(self._iris) + 1)[1:]
        surprise = seen * np.log((seen + 1) / (self._shares * len(near) + 1))
        votes: Counter[str] = Counter()
        for number in np.flatnonzero(surprise > 0).tolist():
            votes[self._category(self._iris[number])] += surprise[number]
        return votes.most_common(1)[0][0] if votes else self._category(self._iris[int(self._shares.argmax())])

    def _category(self, iri: str) -> str:
        """A leaf is more likely a sibling than a parent."""
        return iri if self._graph.children(iri) else self._commonest_parent([iri])[0] or iri

    def _commonest_parent(self, iris: list[str]) -> tuple[str, int]:
        parents = Counter(p for iri in iris for p in self._graph.parents(iri) if p in self._topic.weights)
        return parents.most_common(1)[0] if parents else ("", 0)


def _endings(term: str) -> list[str]:
    """The longest first, without the term itself."""
    return [term[at:] for at in range(1, len(term)) if term[at - 1] == " " or is_chinese(term[at])]
