"""The linear model, as a crawl applies it: three experts that read different features, and a blend of their scores."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple, Self

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.classifier.example import Example
from kgcrawl.classifier.features import Group, features_of
from kgcrawl.classifier.storage import Contents, damaged
from kgcrawl.fetch.urls import site

_LEAST_SCALE = 1e-6


class Expert(IntEnum):
    """One SVM of the ensemble. The names here and in `Situation` are part of the model file."""

    SUBJECT = 0  # what the text is about
    LAYOUT = 1  # which words stand where, which tells the kind of page
    ADDRESS = 2


class Situation(IntEnum):
    """What is known of a page's URL. Each case has its own blend, since a URL says less on an unknown host."""

    NO_URL = 0
    NEW_HOST = 1
    KNOWN_HOST = 2


class Block(NamedTuple):
    """A group of features as one expert reads it: a vector of a fixed length, however many the page has."""

    expert: Expert
    group: Group
    length: float


BLOCKS = (
    Block(Expert.SUBJECT, Group.TEXT, 1.0),
    Block(Expert.LAYOUT, Group.TEXT, 1.0),
    Block(Expert.LAYOUT, Group.HEADING, 0.6),
    Block(Expert.LAYOUT, Group.TITLE_PIECES, 0.2),
    Block(Expert.LAYOUT, Group.OPENING, 0.4),
    Block(Expert.LAYOUT, Group.MARGIN, 0.2),
    Block(Expert.LAYOUT, Group.ANCHORS, 0.3),
    Block(Expert.ADDRESS, Group.HOST, 0.3),
    Block(Expert.ADDRESS, Group.URL_WORDS, 0.3),
    Block(Expert.ADDRESS, Group.URL_END, 0.3),
    Block(Expert.ADDRESS, Group.URL_PIECES, 0.3),
    Block(Expert.ADDRESS, Group.URL_SHAPE, 0.5),
)


class Table(NamedTuple):
    """What was learned for a block: a row for each feature of its group."""

    scales: Array  # how much of the block's length a feature takes; positive
    weights: Array  # a column for each class


class Blend(NamedTuple):
    """The calibrated combination of the experts (stacking)."""

    matrix: Array  # from the experts' scores, side by side, to log-odds
    bias: Array


def situation_of(url: str, hosts: Container[str]) -> Situation:
    if not url:
        return Situation.NO_URL
    return Situation.KNOWN_HOST if site(url) in hosts else Situation.NEW_HOST


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A trained ensemble of linear SVMs."""

    kind: ClassVar[str] = "linear"
    rows: dict[Group, dict[str, int]]
    tables: dict[Block, Table]
    blends: dict[Situation, Blend]

    def log_odds(self, example: Example) -> Array:
        blend = self._blend(example)
        scores = np.zeros((len(Expert), len(blend.bias)), np.float32)
        for block, rows, values in self._vectors(example):
            scores[block.expert] += values @ self.tables[block].weights.take(rows, axis=0)
        found: Array = scores.ravel() @ blend.matrix + blend.bias
        return found

    def contributions(self, example: Example) -> dict[str, Array]:
        """What each feature adds to the log-odds. With the bias they sum to it exactly."""
        matrices = np.split(self._blend(example).matrix, len(Expert))
        found: dict[str, Array] = defaultdict(lambda: np.zeros(len(matrices[0])))
        for block, rows, values in self._vectors(example):
            names = list(self.rows[block.group])
            added = values[:, None] * self.tables[block].weights[rows] @ matrices[block.expert]
            for row, amounts in zip(rows, added, strict=True):
                found[f"{block.group}: {names[row]}"] += amounts
        return dict(found)

    def _blend(self, example: Example) -> Blend:
        return self.blends[situation_of(example.url, self.rows[Group.HOST])]

    def _vectors(self, example: Example) -> list[tuple[Block, Array, Array]]:
        """For each block in which the page has known features: their rows and their values."""
        known = {
            group: np.array([row for row in map(self.rows[group].get, features) if row is not None], np.intp)
            for group, features in features_of(example).items()
        }
        vectors = []
        for block in BLOCKS:
            if (rows := known.get(block.group)) is not None and len(rows):
                scales = self.tables[block].scales[rows]
                vectors.append((block, rows, scales * (block.length / float(scales @ scales) ** 0.5)))
        return vectors

    def contents(self) -> Contents:
        arrays: dict[str, Array] = {}
        for block, table in self.tables.items():
            arrays |= {f"{_name(block)} scales": table.scales, f"{_name(block)} weights": table.weights}
        for situation, blend in self.blends.items():
            arrays |= {f"{situation.name} matrix": blend.matrix, f"{situation.name} bias": blend.bias}
        return Contents({group.name: list(self.rows[group]) for group in Group}, arrays)

    @classmethod
    def from_contents(cls, contents: Contents, classes: int) -> Self:
        rows = {group: contents.numbered(group.name) for group in Group}
        tables = {block: _table(contents, _name(block), len(rows[block.group]), classes) for block in BLOCKS}
        blends = {
            situation: Blend(
                contents.array(f"{situation.name} matrix", len(Expert) * classes, classes),
                contents.array(f"{situation.name} bias", classes),
            )
            for situation in Situation
        }
        return cls(rows, tables, blends)


def _name(block: Block) -> str:
    return f"{block.expert.name} {block.group.name}"


def _table(contents: Contents, name: str, features: int, classes: int) -> Table:
    scales = contents.array(f"{name} scales", features)
    if np.any(scales < _LEAST_SCALE):
        raise damaged(f"its array '{name} scales' is not positive")
    return Table(scales, contents.array(f"{name} weights", features, classes))
