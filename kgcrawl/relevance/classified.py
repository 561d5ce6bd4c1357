"""Judge pages by a classifier that was trained on examples."""

from collections.abc import Sequence

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.classifier.example import Example, example_from
from kgcrawl.classifier.model import Classifier
from kgcrawl.errors import ClassifierError
from kgcrawl.ontology.model import local_name
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.scorers import Account, FormulaScorer
from kgcrawl.relevance.wording import CLASSIFIED, SPEAKS_FOR
from kgcrawl.text.vocabulary import Vocabulary
from kgcrawl.text.words import BREAK, base_form, words
from kgcrawl.topic.model import Topic

_MOST_FEATURES = 10  # in an account


class _OnTopicProbability:
    """The formula: the probability that a page's class is one of those on topic."""

    threshold = 0.5

    def __init__(self, classifier: Classifier, on_topic: list[str], vocabulary: Vocabulary) -> None:
        self._classifier, self._on_topic, self._vocabulary = classifier, on_topic, vocabulary
        self._columns = [classifier.classes.index(label) for label in on_topic]

    def relevance(self, page: PageWords) -> float:
        return self.classify(page)[0]

    def classify(self, page: PageWords) -> tuple[float, int, float]:
        """The relevance, the likeliest class, and its probability."""
        probabilities = self._classifier.probabilities(self._example(page))
        best = int(probabilities.argmax())
        return min(1.0, float(probabilities[self._columns].sum())), best, round(float(probabilities[best]), 4)

    def account(self, page: PageWords) -> Account:
        _, best, probability = self.classify(page)
        label = self._classifier.classes[best]
        method = CLASSIFIED.format(label=label, probability=f"{probability:.2f}", classes=", ".join(self._on_topic))
        features = self._classifier.evidence(self._example(page), label, _MOST_FEATURES)
        return Account(method, SPEAKS_FOR.format(label=label), tuple(features))

    def _example(self, page: PageWords) -> Example:
        """The page as training read its examples: whole, and with acronyms in their base form."""
        seen = page.seen
        spellings = map(self._vocabulary.words.__getitem__, seen.word_ids.tolist())
        page_words = [base_form(word) if word.isupper() else word for word in spellings]
        return example_from(seen.url, page_words, seen.sizes.tolist())


class ClassifiedPages(FormulaScorer):
    """The page scorer of --classifier. It also gives each page its likeliest class."""

    checkpointed = (*FormulaScorer.checkpointed, "labels", "probabilities")

    def __init__(self, classifier: Classifier, topic: Topic, named: Sequence[str], vocabulary: Vocabulary) -> None:
        self._classes = classifier.classes
        self._probability = _OnTopicProbability(classifier, _classes_on_topic(self._classes, topic, named), vocabulary)
        super().__init__(self._probability)
        self.labels: Array = np.zeros(0, np.int32)
        self.probabilities: Array = np.zeros(0)

    def add(self, row: int, page: PageWords) -> float:
        self.labels, self.probabilities = with_room(self.labels, row + 1), with_room(self.probabilities, row + 1)
        relevance, self.labels[row], self.probabilities[row] = self._probability.classify(page)
        return self._keep(row, relevance)

    def label(self, row: int) -> tuple[str | None, float | None]:
        return self._classes[self.labels[row]], float(self.probabilities[row])


def _classes_on_topic(classes: tuple[str, ...], topic: Topic, named: Sequence[str]) -> list[str]:
    listed = ", ".join(classes)
    for name in named:
        if _folded(name) not in map(_folded, classes):
            raise ClassifierError(f"--on-topic {name!r} is not a class of the model; its classes are {listed}")
    concepts = [topic.ontology.concepts[iri] for iri, weight in topic.weights.items() if weight]
    names = [*named, *(local_name(c.iri) for c in concepts), *(name.text for c in concepts for name in c.names)]
    wanted = set(map(_folded, names))
    if found := [label for label in classes if _folded(label) in wanted]:
        return found
    raise ClassifierError(
        f"no class of the model ({listed}) is named like a concept of the topic; name one with --on-topic"
    )


def _folded(name: str) -> str:
    """A folder called operating_systems is named like the concept OperatingSystem."""
    return "".join(word for word in words(name) if word != BREAK).lower() or name
