"""The default page score: the ontology's score, corrected by self-training.

Only the ontology's own score decides which pages teach the model, so what is learned cannot lead it away from the
topic. A page is never judged by what it taught itself.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_words import PageWords

_EXAMPLE_MARGIN = 1.6  # an example of the topic has this many times what a relevant page needs
_COUNTER_MARGIN = 0.7
_SHARPNESS = 5.0
_NEGLIGIBLE = 0.005
_GENERAL_PAGES = 60.0  # general word frequencies count as this many counter-examples
_UNSEEN = 0.002  # about one occurrence, so that a word seen once proves little
_ODDS_AGAINST = 15.0  # a word must be this much commoner in examples to be half on topic
_SHORT_PAGE = 600.0  # the weight at which what was learned counts as much as the ontology
_FEW_EXAMPLES = 10.0
_TYPICAL_LIFT = 8.0  # for a page as much like the examples as they are like each other
_MOST_LIFT = 10.0  # times the ontology's own score: a page needs some of the ontology's words
_LOWERING = 0.5  # to be unlike the examples says less than to be like them
_RECENT_EXAMPLES = 0.95


class PageScore(NamedTuple):
    """Each score is a multiple of what a relevant page needs."""

    by_ontology: float
    by_learning: float
    trust: float  # in the learned score, from 0 to 1

    @property
    def combined(self) -> float:
        return self.by_ontology + self.trust * (self.by_learning - self.by_ontology)

    @property
    def relevance(self) -> float:
        return self.combined**2 / (1 + self.combined**2)


class PageModel(Checkpointable):
    threshold = 0.5
    checkpointed = ("on", "off", "examples", "counter_examples", "strength", "likeness", "compared")

    def __init__(self, matcher: Matcher, learning: bool = True) -> None:
        self._matcher, self._learning = matcher, learning
        self.on: Array = np.zeros(0)  # each word's share of the examples, summed
        self.off: Array = np.zeros(0)
        self.examples = self.counter_examples = 0.0
        self.strength = 0.0  # the examples' ontology scores, summed
        self.likeness = self.compared = 0.0  # of examples to the others: a weighted sum, and its weight

    def observe(self, page: PageWords) -> float:
        """Judge a page, and then learn from it."""
        likeness = float(page.score.shares @ self.affinities(page.words)) if self.examples >= 1 else 0.0
        relevance = self._score(page, likeness, self.examples).relevance
        if self.examples >= 1:
            example = self._roles(page)[0]
            fading = _RECENT_EXAMPLES**example
            self.likeness = fading * self.likeness + example * likeness
            self.compared = fading * self.compared + example
        self.learn(page)
        return relevance

    def learn(self, page: PageWords) -> None:
        self._make_room()
        example, counter = self._roles(page)
        if example:
            self.on[page.words] += example * page.score.shares
        if counter:
            self.off[page.words] += counter * page.score.shares
        self.examples += example
        self.counter_examples += counter
        self.strength += example * page.score.total

    def look_back(self, pages: Iterable[PageWords]) -> None:
        """Measure afresh, with all that has been learned, how like each other the examples are."""
        self.likeness = self.compared = 0.0
        for page in pages if self._learning else ():
            if example := self._roles(page)[0]:
                self.likeness += example * float(page.score.shares @ self.affinities_without(page))
                self.compared += example

    def relevance(self, page: PageWords) -> float:
        return self.score(page).relevance

    def score(self, page: PageWords) -> PageScore:
        """For a page that has been learned from, or a copy of one."""
        likeness = float(page.score.shares @ self.affinities_without(page))
        return self._score(page, likeness, self.examples - self._roles(page)[0])

    def affinities(self, words: Array) -> Array:
        """How much each word has been seen to lean to the topic, from a little below 0 to nearly 1."""
        self._make_room()
        return self._affinities(words, self.on[words], self.off[words], self.examples, self.counter_examples)

    def affinities_without(self, page: PageWords) -> Array:
        self._make_room()
        example, counter = self._roles(page)
        on = np.maximum(0, self.on[page.words] - example * page.score.shares)
        off = np.maximum(0, self.off[page.words] - counter * page.score.shares)
        return self._affinities(page.words, on, off, max(0, self.examples - example), self.counter_examples - counter)

    def _affinities(self, words: Array, on: Array, off: Array, examples: float, counter_examples: float) -> Array:
        general = _GENERAL_PAGES * self._matcher.usual_share[words] + _UNSEEN
        elsewhere = (off + general) / (counter_examples + _GENERAL_PAGES)
        ratio = (on / elsewhere + 2) / (examples + 2)
        affinities: Array = ratio / (ratio + _ODDS_AGAINST) - 1 / (1 + _ODDS_AGAINST)
        return affinities

    def _roles(self, page: PageWords) -> tuple[float, float]:
        """How far a page is an example of the topic, and how far a counter-example."""
        level = page.score.total + 0.05
        example, counter = (
            1 / (1 + (_EXAMPLE_MARGIN / level) ** _SHARPNESS),
            1 / (1 + (level / _COUNTER_MARGIN) ** _SHARPNESS),
        )
        return (example * (example > _NEGLIGIBLE), counter * (counter > _NEGLIGIBLE)) if self._learning else (0.0, 0.0)

    def _score(self, page: PageWords, likeness: float, examples: float) -> PageScore:
        by_ontology, weight = page.score.total, page.score.weight
        if examples < 1 or self.likeness <= 0:
            return PageScore(by_ontology, 0.0, 0.0)
        typical = (self.likeness + 0.001) / self.compared
        lift = _TYPICAL_LIFT * math.sqrt(self.strength / self.examples) * max(0.0, likeness) / typical
        by_learning = min(lift, _MOST_LIFT * (by_ontology + 0.03))
        trust = _SHORT_PAGE / (_SHORT_PAGE + weight) * examples / (examples + _FEW_EXAMPLES)
        return PageScore(by_ontology, by_learning, trust * (_LOWERING if by_learning < by_ontology else 1))

    def _make_room(self) -> None:
        self.on, self.off = with_room(self.on, self._matcher.size), with_room(self.off, self._matcher.size)
