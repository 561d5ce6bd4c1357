"""A trained classifier. Applying one needs numpy alone, so that a crawl starts quickly."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.classifier.example import Example, example_of
from kgcrawl.classifier.linear import LinearModel
from kgcrawl.classifier.network import BeliefNetwork
from kgcrawl.classifier.storage import MOST_BYTES, Contents, Malformed, damaged, pack, unpack
from kgcrawl.errors import ClassifierError
from kgcrawl.paths import replacing

__all__ = ["Classifier", "Example", "example_of", "load_classifier", "read_classifier"]

_TINY = 1e-300  # so that a class that is certain still has rivals
Model = LinearModel | BeliefNetwork
_MODELS: tuple[type[Model], ...] = (LinearModel, BeliefNetwork)


@dataclass(frozen=True, eq=False)
class Classifier:
    """A model and the names of its classes."""

    classes: tuple[str, ...]
    model: Model

    @property
    def kind(self) -> str:
        """`linear` or `dbn`."""
        return self.model.kind

    def probabilities(self, example: Example) -> Array:
        """One for each of `classes`; they sum to 1."""
        log_odds = self.model.log_odds(example).astype(np.float64)
        odds: Array = np.exp(log_odds - log_odds.max())
        return odds / float(odds.sum())

    def evidence(self, example: Example, label: str, most: int = 10) -> list[tuple[str, float]]:
        """The features that speak most for a class, each with what it adds to the log-odds against the other classes.

        The other classes count in proportion to their probability, so a feature has to tell it from its rivals.
        """
        if label not in self.classes:
            raise ClassifierError(f"the classifier has no class '{label}'; its classes are {', '.join(self.classes)}")
        index = self.classes.index(label)
        rivals = self.probabilities(example) + _TINY
        rivals[index] = 0
        contrast = -rivals / rivals.sum()
        contrast[index] = 1
        gains = [(name, float(added @ contrast)) for name, added in self.model.contributions(example).items()]
        return sorted([gain for gain in gains if gain[1] > 0], key=lambda gain: -gain[1])[:most]

    def to_bytes(self) -> bytes:
        own = self.model.contents()
        return pack(Contents({"kind": [self.kind], "classes": list(self.classes), **own.lists}, own.arrays))

    def save(self, path: Path | str) -> None:
        """Write a model file. One that is there stays whole if this fails."""
        try:
            with replacing(Path(path)) as scratch:
                scratch.write_bytes(self.to_bytes())
        except OSError as error:
            raise ClassifierError(f"cannot write {path}: {error.strerror}; choose another place") from None


def load_classifier(data: bytes, name: str) -> Classifier:
    """`name` is what an error calls the data."""
    try:
        contents = unpack(data)
        classes = contents.strings("classes")
        model = next((model for model in _MODELS if contents.strings("kind") == [model.kind]), None)
        if model is None or len(classes) < 2:
            raise damaged("it names no known model, or fewer than two classes")
        return Classifier(tuple(classes), model.from_contents(contents, len(classes)))
    except Malformed as error:
        raise ClassifierError(f"{name} {error}") from None


def read_classifier(path: Path | str) -> Classifier:
    """Load a model file, without reading more of it than a model can be."""
    try:
        with Path(path).open("rb") as file:
            return load_classifier(file.read(MOST_BYTES + 1), str(path))
    except OSError as error:
        cure = "give a file that `kgcrawl train` wrote"
        raise ClassifierError(f"cannot read the classifier {path}: {error.strerror}; {cure}") from None
