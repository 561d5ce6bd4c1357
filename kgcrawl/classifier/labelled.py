"""Examples with their classes, and the ways in which they are split."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.classifier.example import Example

Progress = Callable[[str, int, int], None]  # the stage, how many of its steps are done, and how many it has

FOLDS = 5
FEWEST_PAGES = 2  # in a class: one to learn from while the other is held out


def no_progress(stage: str, done: int, total: int) -> None:
    """Show nothing."""


@dataclass(frozen=True, eq=False)
class Labelled:
    """A set of examples, each with its class."""

    classes: tuple[str, ...]
    examples: list[Example]
    labels: Array  # for each example, the index of its class

    def part(self, rows: Iterable[int]) -> "Labelled":
        chosen = list(rows)
        return Labelled(self.classes, [self.examples[row] for row in chosen], self.labels[chosen])

    @property
    def counts(self) -> Array:
        return np.bincount(self.labels, minlength=len(self.classes))


def split(pages: Labelled, share: float, seed: int) -> tuple[Labelled, Labelled]:
    """A random training part and the rest. Each class is split by the share, and keeps pages in both parts."""
    random = np.random.default_rng(seed)
    chosen = np.zeros(len(pages.labels), bool)
    for label, count in enumerate(pages.counts):
        rows = random.permutation(np.flatnonzero(pages.labels == label))
        chosen[rows[: min(max(FEWEST_PAGES, round(share * count)), count - 1)]] = True
    return pages.part(np.flatnonzero(chosen)), pages.part(np.flatnonzero(~chosen))


def random_folds(labels: Array, random: np.random.Generator) -> Array:
    """A fold for each page. A class is dealt out in turn, so one of two pages or more is never held out whole."""
    order = np.lexsort((random.random(len(labels)), labels))
    folds = np.empty(len(labels), np.intp)
    folds[order] = np.arange(len(labels)) % FOLDS
    return folds


def folds_by_host(labels: Array, hosts: list[str]) -> Array:
    """A fold for each page that keeps each host whole. The largest go first, each to where its classes are scarcest."""
    _, host_of = np.unique(hosts, return_inverse=True)
    shares = np.zeros((host_of.max() + 1, labels.max() + 1))
    np.add.at(shares, (host_of, labels), 1 / np.bincount(labels)[labels])
    filled = np.zeros((FOLDS, shares.shape[1]))
    folds = np.empty(len(shares), np.intp)
    for host in np.argsort(-shares.sum(axis=1), kind="stable"):
        folds[host] = np.argmin(filled @ shares[host])
        filled[folds[host]] += shares[host]
    found: Array = folds[host_of]
    return found
