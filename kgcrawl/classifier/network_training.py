"""Train the published model: stacked restricted Boltzmann machines, back-propagation, and an SVM on the last layer."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import softmax

from kgcrawl.arrays import Array, logistic
from kgcrawl.classifier.fitting import boolean_matrix, calibrate, commonest, fit_svm
from kgcrawl.classifier.labelled import FOLDS, Labelled, Progress, random_folds
from kgcrawl.classifier.network import BeliefNetwork, Layer, encode, words_of
from kgcrawl.text.words import is_chinese

VOCABULARY = 15_000  # words of each language
_RBM_ROUNDS = 14
_TUNING_ROUNDS = 20
_FEWEST_STEPS = 200  # a few pages are gone through more often
_COST = 0.03
_COPIES = 4  # of each page that the SVM sees, each with other words missing

BATCH = 100
_RBM_RATE = 0.06
_MOMENTUM = 0.9
_RBM_START_SPREAD = 0.01
_RAREST = 1e-3  # no input starts as never or always on

Shape = tuple[int, ...]

_TUNING_RATE = 0.04
_WORD_DROPOUT = 0.6
_UNIT_DROPOUT = 0.1
_RMSPROP_DECAY = 0.99  # of the squared gradients by which RMSProp divides
_DAMPING = 4e-3  # large, so that a rare word does not move as fast as a common one
_WARM_UP_STEPS = 20
_SOFTMAX_START_SPREAD = 0.1


def train_network(labelled: Labelled, sizes: Sequence[int], seed: int, progress: Progress) -> BeliefNetwork:
    pages = [words_of(example) for example in labelled.examples]
    rows = {word: row for row, word in enumerate(_vocabulary(pages))}
    vectors, labels = boolean_matrix(pages, rows), labelled.labels
    trainer = _Trainer(np.random.default_rng(seed), progress)
    pretrained = trainer.pretrained(vectors, sizes)
    matrix, bias = calibrate(trainer.held_out_scores(pretrained, vectors, labels)[:, None], labels)
    layers, svm = trainer.supervised(pretrained, vectors, labels, "Fine-tuning")
    calibrated = Layer((svm.weights @ matrix).astype(np.float32), (svm.bias @ matrix + bias).astype(np.float32))
    return BeliefNetwork(rows, tuple(layers), calibrated)


def _vocabulary(pages: list[list[str]]) -> list[str]:
    """Each language has its own, so that the one with fewer pages is not crowded out."""
    chinese = [[word for word in page if is_chinese(word)] for page in pages]
    english = [[word for word in page if not is_chinese(word)] for page in pages]
    return commonest(chinese, VOCABULARY) + commonest(english, VOCABULARY)


@dataclass(frozen=True)
class _Trainer:
    random: np.random.Generator
    progress: Progress

    def pretrained(self, vectors: csr_matrix, sizes: Sequence[int]) -> list[Layer]:
        """Greedily, from the bottom up: each machine models what the one below makes of the pages."""
        layers, inputs = [], vectors
        for number, units in enumerate(sizes, 1):
            machine = BoltzmannMachine(inputs, units, self.random)
            for rows, _ in self._steps(inputs.shape[0], _RBM_ROUNDS, f"Boltzmann machine {number} of {len(sizes)}"):
                machine.learn(inputs[rows])
            layers.append(machine.layer)
            inputs = encode(inputs, [machine.layer])
        return layers

    def supervised(
        self, start: list[Layer], vectors: csr_matrix, labels: Array, stage: str
    ) -> tuple[list[Layer], Layer]:
        """The fine-tuned layers, and the SVM on the last of them."""
        tuner = FineTuner(start, labels.max() + 1, self.random)
        for rows, share in self._steps(len(labels), _TUNING_ROUNDS, stage):
            tuner.learn(vectors[rows], labels[rows], share)
        # The network knows its own pages by heart. With words missing they are as hard as new ones, and place a margin.
        features = [encode(with_dropout(vectors, self.random), tuner.layers) for _ in range(_COPIES)]
        return tuner.layers, fit_svm(np.vstack(features), np.tile(labels, _COPIES), _COST)

    def held_out_scores(self, start: list[Layer], vectors: csr_matrix, labels: Array) -> Array:
        """Each page's SVM scores, from a network that was fine-tuned without its fold."""
        folds = random_folds(labels, self.random)
        scores = np.zeros((len(labels), labels.max() + 1))
        for fold in np.unique(folds):
            held = folds == fold
            layers, svm = self.supervised(start, vectors[~held], labels[~held], f"Validating, {fold + 1} of {FOLDS}")
            scores[held] = svm.sums(encode(vectors[held], layers))
        return scores

    def _steps(self, pages: int, rounds: int, stage: str) -> Iterator[tuple[Array, float]]:
        steps = max(_FEWEST_STEPS, rounds * pages // BATCH)
        for step, rows in enumerate(batches(pages, steps, self.random)):
            yield rows, rate_share(step, steps)
            self.progress(stage, step + 1, steps)


def batches(pages: int, steps: int, random: np.random.Generator) -> Iterator[Array]:
    """The rows for each step, going through all pages in a new order each time round."""
    each_round = math.ceil(pages / BATCH)
    for done in range(0, steps, each_round):
        yield from np.array_split(random.permutation(pages), each_round)[: steps - done]


class BoltzmannMachine:
    """A restricted Boltzmann machine with binary units, over booleans or the probabilities from the one below."""

    def __init__(self, inputs: Array | csr_matrix, units: int, random: np.random.Generator) -> None:
        self._random = random
        weights = _RBM_START_SPREAD * random.standard_normal((inputs.shape[1], units), np.float32)
        self.layer = Layer(weights, np.zeros(units, np.float32))
        # Starting from each input's frequency leaves the hidden units only what goes together to explain.
        frequency = np.asarray(inputs.mean(axis=0), np.float32).ravel().clip(_RAREST, 1 - _RAREST)
        self._visible_bias = np.log(frequency / (1 - frequency))
        self._velocity = np.zeros_like(weights)

    def reconstruct(self, hidden: Array) -> Array:
        found: Array = logistic(hidden @ self.layer.weights.T + self._visible_bias)
        return found

    def learn(self, batch: Array | csr_matrix) -> None:
        """One step of CD-1: towards the data, and away from what one round of Gibbs sampling makes of it."""
        weights, bias = self.layer
        hidden = logistic(self.layer.sums(batch))
        rebuilt = self.reconstruct((self._random.random(hidden.shape, np.float32) < hidden).astype(np.float32))
        rebuilt_hidden = logistic(self.layer.sums(rebuilt))
        rate = _RBM_RATE / len(hidden)
        self._velocity *= _MOMENTUM
        self._velocity += batch.T @ (rate * hidden)
        self._velocity -= rebuilt.T @ (rate * rebuilt_hidden)
        weights += self._velocity
        bias += rate * (hidden - rebuilt_hidden).sum(axis=0)
        self._visible_bias += rate * (np.asarray(batch.sum(axis=0)).ravel() - rebuilt.sum(axis=0))


def with_dropout(vectors: csr_matrix, random: np.random.Generator) -> csr_matrix:
    """Pages that have lost a random part of their words, the rest counting for them."""
    thinned = vectors.copy()
    thinned.data *= _mask(thinned.data.shape, _WORD_DROPOUT, random)
    thinned.eliminate_zeros()
    return thinned


def _mask(shape: Shape, dropout: float, random: np.random.Generator) -> Array:
    return (random.random(shape, np.float32) >= dropout) / np.float32(1 - dropout)


def rate_share(step: int, steps: int) -> float:
    """The share of the full learning rate: it rises quickly, and falls to nothing at the end."""
    return min(1, (step + 1) / _WARM_UP_STEPS) * (1 - step / steps)


class FineTuner:
    """Fine-tunes a copy of the layers by back-propagation, from a softmax that is put on top for the purpose."""

    def __init__(self, layers: list[Layer], classes: int, random: np.random.Generator) -> None:
        self._random = random
        self.layers = [Layer(layer.weights.copy(), layer.bias.copy()) for layer in layers]
        top = _SOFTMAX_START_SPREAD * random.standard_normal((len(layers[-1].bias), classes), np.float32)
        self._stack = [*self.layers, Layer(top, np.zeros(classes, np.float32))]
        self._squares = [Layer(*map(np.zeros_like, layer)) for layer in self._stack]

    def learn(self, batch: csr_matrix, labels: Array, rate_share: float) -> None:
        inputs = with_dropout(batch, self._random)
        # Only the rows of the words in this batch change, which is a small part of the first layer.
        words, columns = np.unique(inputs.indices, return_inverse=True)
        inputs = csr_matrix((inputs.data, columns, inputs.indptr), shape=(len(labels), len(words)))
        first, squares = (Layer(layer.weights[words], layer.bias) for layer in (self._stack[0], self._squares[0]))
        stack = [first, *self._stack[1:]]
        found = gradients(stack, inputs, labels, lambda shape: _mask(shape, _UNIT_DROPOUT, self._random))
        for layer, gradient, square in zip(stack, found, [squares, *self._squares[1:]], strict=True):
            for numbers in zip(layer, gradient, square, strict=True):
                _descend(*numbers, _TUNING_RATE * rate_share)
        self._stack[0].weights[words] = first.weights
        self._squares[0].weights[words] = squares.weights


def gradients(stack: list[Layer], inputs: csr_matrix, labels: Array, mask: Callable[[Shape], Array]) -> list[Layer]:
    """Of the mean cross-entropy, for each layer; the last is the softmax. `mask` drops hidden units."""
    outputs, slopes = [inputs], []
    for layer in stack[:-1]:
        units = logistic(layer.sums(outputs[-1]))
        kept = mask(units.shape)
        outputs.append(units * kept)
        slopes.append(units * (1 - units) * kept)
    errors = softmax(stack[-1].sums(outputs[-1]), axis=1)
    errors[np.arange(len(labels)), labels] -= 1
    errors /= len(labels)
    found = []
    for layer in reversed(stack):
        found.append(Layer(outputs.pop().T @ errors, errors.sum(axis=0)))
        if slopes:
            errors = errors @ layer.weights.T * slopes.pop()
    return found[::-1]


def _descend(numbers: Array, gradient: Array, square: Array, rate: float) -> None:
    square *= _RMSPROP_DECAY
    square += (1 - _RMSPROP_DECAY) * gradient * gradient
    numbers -= rate * gradient / (np.sqrt(square) + _DAMPING)
