"""The deep belief network with its SVM, as a crawl applies it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar, NamedTuple, Self

import numpy as np

from kgcrawl.arrays import Array, logistic
from kgcrawl.classifier.example import Example
from kgcrawl.classifier.recipe import MOST_LAYERS
from kgcrawl.classifier.storage import Contents, damaged
from kgcrawl.text.words import BREAK


class Layer(NamedTuple):
    """A fully connected layer, or the planes of a linear SVM."""

    weights: Array  # a row for each input and a column for each output
    bias: Array

    def sums(self, inputs: Array) -> Array:
        found: Array = inputs @ self.weights + self.bias
        return found


def encode(inputs: Array, layers: Sequence[Layer]) -> Array:
    """The probabilities with which the last layer's units are on."""
    for layer in layers:
        inputs = logistic(layer.sums(inputs))
    return inputs


def words_of(example: Example) -> list[str]:
    """Each word of the page once. The method knows neither the URL nor where a word stands."""
    found = dict.fromkeys(chain(example.title, example.summary, example.text, example.rest))
    found.pop(BREAK, None)
    return list(found)


@dataclass(frozen=True, eq=False)
class BeliefNetwork:
    """A trained deep belief network over a bag of words."""

    kind: ClassVar[str] = "dbn"
    rows: dict[str, int]  # the Chinese vocabulary, then the English
    layers: tuple[Layer, ...]
    svm: Layer  # calibrated, so that its sums are log-odds

    def log_odds(self, example: Example) -> Array:
        _, inputs = self._inputs(example)
        return self._from_first_sums(inputs.sum(axis=0) + self.layers[0].bias)

    def contributions(self, example: Example) -> dict[str, Array]:
        """What the log-odds lose when each word alone is taken away. Words overlap, so these do not add up."""
        words, inputs = self._inputs(example)
        sums = inputs.sum(axis=0) + self.layers[0].bias
        losses = self._from_first_sums(sums) - self._from_first_sums(sums - inputs)
        return {f"word: {word}": loss for word, loss in zip(words, losses, strict=True)}

    def _inputs(self, example: Example) -> tuple[list[str], Array]:
        words = [word for word in words_of(example) if word in self.rows]
        return words, self.layers[0].weights.take(np.array([self.rows[word] for word in words], np.intp), axis=0)

    def _from_first_sums(self, sums: Array) -> Array:
        return self.svm.sums(encode(logistic(sums), self.layers[1:]))

    def contents(self) -> Contents:
        layers = {f"layer {number}": layer for number, layer in enumerate(self.layers, 1)} | {"svm": self.svm}
        arrays = {f"{name} {part}": array for name, layer in layers.items() for part, array in layer._asdict().items()}
        return Contents({"words": list(self.rows)}, arrays)

    @classmethod
    def from_contents(cls, contents: Contents, classes: int) -> Self:
        rows = contents.numbered("words")
        depth = len(contents.arrays) // 2 - 1
        if not 1 <= depth <= MOST_LAYERS:
            raise damaged(f"a network has 1 to {MOST_LAYERS} layers")
        layers, width = [], len(rows)
        for number in range(1, depth + 1):
            layers.append(_layer(contents, f"layer {number}", width, None))
            width = len(layers[-1].bias)
        return cls(rows, tuple(layers), _layer(contents, "svm", width, classes))


def _layer(contents: Contents, name: str, inputs: int, outputs: int | None) -> Layer:
    bias = contents.array(f"{name} bias", outputs)
    return Layer(contents.array(f"{name} weights", inputs, len(bias)), bias)
