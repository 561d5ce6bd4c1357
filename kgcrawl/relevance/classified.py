"""Judge pages by a model that was trained on examples."""

from collections.abc import Sequence

from kgcrawl.classifier.example import Example, example_from
from kgcrawl.classifier.model import Classifier
from kgcrawl.errors import ClassifierError
from kgcrawl.ontology.model import local_name
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.text.vocabulary import Vocabulary
from kgcrawl.text.words import BREAK, words
from kgcrawl.topic.model import Topic


class ClassifiedPages:
    """A page's relevance is the probability that its class is on topic."""

    threshold = 0.5

    def __init__(self, classifier: Classifier, topic: Topic, named: Sequence[str], vocabulary: Vocabulary) -> None:
        self.classifier, self._vocabulary = classifier, vocabulary
        self.on_topic = _classes_on_topic(classifier.classes, topic, named)
        self._columns = [classifier.classes.index(label) for label in self.on_topic]

    def classify(self, page: PageWords) -> tuple[float, str, float]:
        """The relevance, the likeliest class, and its probability."""
        probabilities = self.classifier.probabilities(self.example(page))
        best = int(probabilities.argmax())
        relevance = min(1.0, float(probabilities[self._columns].sum()))
        return relevance, self.classifier.classes[best], round(float(probabilities[best]), 4)

    def example(self, page: PageWords) -> Example:
        seen = page.seen
        page_words = list(map(self._vocabulary.words.__getitem__, seen.word_ids.tolist()))
        return example_from(seen.url, page_words, seen.sizes.tolist())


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
