"""Measure a model on pages that it was not trained on."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.classifier.labelled import FEWEST_PAGES, Labelled, Progress, no_progress, split
from kgcrawl.classifier.model import Classifier
from kgcrawl.classifier.recipe import Recipe, Splits
from kgcrawl.classifier.training import Pages, labelled, train
from kgcrawl.errors import ClassifierError

_BINS = 10


@dataclass(frozen=True, slots=True)
class ClassResult:
    """How well a model does on one class."""

    pages: int  # in the whole folder
    accuracy: float  # the share of its test pages that were given this class, which is its recall
    precision: float
    f1: float
    seconds_per_page: float  # to classify a parsed page


@dataclass(frozen=True, slots=True)
class Evaluation:
    """How well a model does, as means over the splits."""

    model: str
    splits: int
    train_share: float
    training_pages: int
    test_pages: int
    accuracy: float
    accuracy_deviation: float  # the standard deviation between splits
    macro_f1: float
    calibration_error: float  # how far the probability of the chosen class is from how often it is right
    training_seconds: float  # of CPU time
    classes: dict[str, ClassResult]


class Scores(NamedTuple):
    """The scores of one model on one set of pages. The arrays have a number for each class."""

    accuracy: float
    calibration_error: float
    recall: Array
    precision: Array
    f1: Array
    seconds: Array


def evaluate(
    folder: Pages,
    recipe: Recipe = Recipe(),  # noqa: B008
    splits: Splits = Splits(),  # noqa: B008
    progress: Progress = no_progress,
) -> Evaluation:
    """Each split trains a new model, vocabulary and calibration included, that sees nothing of its test part."""
    pages = labelled(folder, progress)
    _require_spare_pages(pages)
    results, seconds = [], 0.0
    for number in range(splits.count):
        training, test = split(pages, splits.train_share, recipe.seed + number)
        started = time.process_time()
        classifier = train(training, recipe, _within(progress, f"Split {number + 1} of {splits.count}"))
        seconds += time.process_time() - started
        results.append(score(classifier, test))
    mean = Scores(*(np.mean(values, axis=0) for values in zip(*results, strict=True)))
    by_class = zip(pages.counts.tolist(), *(array.tolist() for array in mean[2:]), strict=True)
    return Evaluation(
        model=str(recipe.model),
        splits=splits.count,
        train_share=splits.train_share,
        training_pages=len(training.labels),
        test_pages=len(test.labels),
        accuracy=float(mean.accuracy),
        accuracy_deviation=float(np.std([result.accuracy for result in results])),
        macro_f1=float(mean.f1.mean()),
        calibration_error=float(mean.calibration_error),
        training_seconds=seconds / splits.count,
        classes={name: ClassResult(*row) for name, row in zip(pages.classes, by_class, strict=True)},
    )


def score(classifier: Classifier, test: Labelled) -> Scores:
    """`test` has the classifier's classes, in its order."""
    probabilities, seconds = _timed_probabilities(classifier, test)
    chosen, classes = probabilities.argmax(axis=1), len(test.classes)
    right = chosen == test.labels
    hits, given = np.bincount(test.labels, right, classes), np.bincount(chosen, minlength=classes)
    sizes = np.maximum(1, test.counts)
    return Scores(
        accuracy=float(right.mean()),
        calibration_error=_calibration_error(probabilities.max(axis=1), right),
        recall=hits / sizes,
        precision=hits / np.maximum(1, given),
        f1=2 * hits / (sizes + given),
        seconds=seconds / sizes,
    )


def _timed_probabilities(classifier: Classifier, test: Labelled) -> tuple[Array, Array]:
    """For each page, and the CPU time for each class. A class is timed whole, as some clocks are coarse."""
    probabilities, seconds = np.zeros((len(test.labels), len(test.classes))), []
    for label in range(len(test.classes)):
        started = time.thread_time()
        for row in np.flatnonzero(test.labels == label):
            probabilities[row] = classifier.probabilities(test.examples[row])
        seconds.append(time.thread_time() - started)
    return probabilities, np.array(seconds)


def _calibration_error(confidence: Array, right: Array) -> float:
    gaps = np.bincount(np.minimum(confidence * _BINS, _BINS - 1).astype(int), confidence - right)
    return float(np.abs(gaps).sum() / len(right))


def _require_spare_pages(pages: Labelled) -> None:
    for name, count in zip(pages.classes, pages.counts, strict=True):
        if count <= FEWEST_PAGES:
            fault = f"the class '{name}' has {count} pages, which leaves none to test on"
            raise ClassifierError(f"{fault}; give it at least {FEWEST_PAGES + 1}")


def _within(progress: Progress, context: str) -> Progress:
    return lambda stage, done, total: progress(f"{context}: {stage}", done, total)
