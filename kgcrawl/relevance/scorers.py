"""The page side of a strategy: the protocol, and how a formula that learns nothing is fitted to it."""

from typing import NamedTuple, Protocol

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.page_words import PageWords

_USUAL_THRESHOLD_WEIGHT = 1.5  # marks that a threshold must put right before it moves
_TINY = 1e-6


class Account(NamedTuple):
    """How a page scorer came to a page's relevance, for `explain`."""

    method: str  # in a sentence or two
    support_title: str = ""  # what `support` lists
    support: tuple[tuple[str, float], ...] = ()  # names, each with what it adds; `explain` shows the largest
    components: tuple[tuple[str, float], ...] = ()  # that add up to the score


class PageScorer(Protocol):
    """The signal that gives each page a relevance from 0 to 1. Pages are numbered from 0, as rows."""

    threshold: float  # the default of --page-threshold

    def add(self, row: int, page: PageWords) -> float:
        """Take in a page, or a new reading of one, and give its relevance by what has been learned so far."""

    def fit(self, teaches: Array, marks: Array) -> Array:
        """Learn again from the rows that teach, and give every row's relevance. A mark is 1, 0, or NaN for none."""

    def label(self, row: int) -> tuple[str | None, float | None]:
        """The page's class and the probability of that, if the scorer has classes."""

    def account(self, row: int, page: PageWords) -> Account: ...

    def term_weights(self, words: Array) -> Array:
        """For each of the topic's terms, the factor by which this crawl's pages have changed its strength."""

    def questions(self, rows: Array, doubts: Array, count: int) -> list[int]:
        """Those of some rows whose verdicts would teach most, best first. The most doubtful are given first."""

    def state(self) -> dict[str, Array]: ...

    def restore(self, arrays: dict[str, Array]) -> None: ...


class PageFormula(Protocol):
    """A page score that rests on the page alone."""

    threshold: float

    def relevance(self, page: PageWords) -> float: ...

    def account(self, page: PageWords) -> Account: ...


class FormulaScorer(Checkpointable):
    """A formula as a page scorer. Its scores never change, so the user's marks only move its threshold."""

    checkpointed: tuple[str, ...] = ("relevances", "threshold")

    def __init__(self, formula: PageFormula) -> None:
        self._formula = formula
        self.threshold = formula.threshold
        self.relevances: Array = np.zeros(0)

    def add(self, row: int, page: PageWords) -> float:
        return self._keep(row, self._formula.relevance(page))

    def fit(self, teaches: Array, marks: Array) -> Array:
        self.relevances = with_room(self.relevances, len(marks))
        relevances, is_marked = self.relevances[: len(marks)], ~np.isnan(marks)
        self.threshold = threshold_for(relevances[is_marked], marks[is_marked] > 0, self._formula.threshold)
        return relevances

    def label(self, row: int) -> tuple[str | None, float | None]:
        return None, None

    def account(self, row: int, page: PageWords) -> Account:
        return self._formula.account(page)

    def term_weights(self, words: Array) -> Array:
        return np.ones(len(words))

    def questions(self, rows: Array, doubts: Array, count: int) -> list[int]:
        return list(map(int, rows[:count]))

    def _keep(self, row: int, relevance: float) -> float:
        self.relevances = with_room(self.relevances, row + 1)
        self.relevances[row] = relevance
        return relevance


def threshold_for(scores: Array, are_relevant: Array, usual: float) -> float:
    """The threshold that agrees with most marks; of several, the nearest to the usual one."""
    distinct = np.unique([0.0, *scores, 1.0])
    candidates = np.append((distinct[:-1] + distinct[1:]) / 2, usual)
    missed = np.sort(scores[are_relevant]).searchsorted(candidates)
    let_in = (~are_relevant).sum() - np.sort(scores[~are_relevant]).searchsorted(candidates)
    errors = missed + let_in + _USUAL_THRESHOLD_WEIGHT * (candidates != usual)
    return round(float(candidates[np.lexsort((np.abs(candidates - usual), errors))[0]]), 4)


def questions(scorer: PageScorer, relevances: Array, threshold: float, can_ask: Array, count: int) -> list[int]:
    """The rows to ask the user about. A page's doubt is 1 at the threshold, and 0 at either end of the scale."""
    rows = can_ask.nonzero()[0]
    below, above = relevances[rows] / (threshold + _TINY), (1 - relevances[rows]) / (1 - threshold + _TINY)
    doubts = np.minimum(below, above)
    order = np.argsort(-doubts, kind="stable")
    return scorer.questions(rows[order], doubts[order], count) if len(rows) else []
