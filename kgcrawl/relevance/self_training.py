"""What the pages of a crawl teach about its topic: which terms tell, and which other words go with them.

Every figure for a page leaves out what that page taught, so a page is judged alike before and after it is learned from.
"""

from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.relevance.checkpoint import Checkpointable

_RELIABILITY_PRIOR = 3.0  # pages, half of them on topic, that every term starts with
_OWN_COMPANY = 0.3  # what a page counts for itself, among the pages that have one of its words
_OWN_AT_FIRST = 20.0  # and how much more while there are no examples
_LEAST_COMPANY = 0.02
_EMPTY_CENTROID = 3.0  # added to the centroid's squared length, so that a few examples make no page typical
_USUAL_LIKENESS, _USUAL_EXAMPLES = 0.2, 3.0  # the likeness of examples to each other that is assumed at first
_MOST_LIKENESS = 0.35  # examples that are more alike come from a template, which says nothing of the topic
_LEAST_LIKENESS = 0.1  # of the typical
_FEW_EXAMPLES = 5.0  # with so many, what they teach counts half
_USUAL_BACKGROUND, _USUAL_OTHERS = 0.1, 20.0  # the strength of terms on pages off topic that is assumed at first


class Pages(NamedTuple):
    """Some rows of the profiles, ready for arithmetic."""

    words: Array
    vectors: Array  # the words' weights, by the crawl's own IDF, each row of length 1
    shares: Array  # their squares, which sum to 1
    others: Array  # how many other pages have each word, with those of general text
    terms: Array
    strengths: Array
    strength: Array  # of all a page's terms
    facts: Array
    is_counted: Array  # whether the page is among those that were learned from
    marks: Array


def look_up(table: Array, words: Array) -> Array:
    """A table by word ends in the value for the words that are newer than it."""
    return table.take(words, mode="clip")


def by_word(words: Array, weights: Array, size: int) -> Array:
    """The sum of the weights for each word, as a table for `look_up`."""
    return np.bincount(words.ravel(), weights.ravel(), size + 1).astype(np.float32)


def row_sums(first: Array, second: Array) -> Array:
    sums: Array = np.einsum("ij,ij->i", first, second)
    return sums


class Lesson(Checkpointable):
    """One round of self-training. Each page is an example as far as the round before thought it relevant."""

    checkpointed = ("reliability", "examples_with", "centroid", "centroid_size", "examples", "typical", "background")

    def __init__(self) -> None:
        self.reliability: Array = np.ones(1, np.float32)  # by term: above 1 if it is mostly on pages about the topic
        self.examples_with: Array = np.zeros(1, np.float32)  # by word
        self.centroid: Array = np.zeros(1, np.float32)  # the examples' vectors, summed
        self.centroid_size = 0.0  # its squared length
        self.examples = 0.0
        self.typical = _USUAL_LIKENESS  # of an example to the others: high for a narrow topic
        self.background = _USUAL_BACKGROUND

    def learn(self, pages: Pages, taught: Array, vocabulary_size: int) -> None:
        """`taught` is how far each page is an example; 0 for those that are not counted."""
        self.reliability = _reliability(pages, taught, vocabulary_size)
        self.examples_with = by_word(pages.words, (pages.vectors > 0) * taught[:, None], vocabulary_size)
        self.centroid = by_word(pages.words, pages.vectors * taught[:, None], vocabulary_size)
        self.centroid_size, self.examples = float(self.centroid @ self.centroid), float(taught.sum())
        likeness = float(self._likeness(pages, taught) @ taught)
        self.typical = (likeness + _USUAL_LIKENESS * _USUAL_EXAMPLES) / (self.examples + _USUAL_EXAMPLES)
        others = pages.is_counted - taught
        strength = float(others @ pages.strength) + _USUAL_BACKGROUND * _USUAL_OTHERS
        self.background = strength / (float(others.sum()) + _USUAL_OTHERS)

    def strength(self, pages: Pages) -> Array:
        return row_sums(pages.strengths, look_up(self.reliability, pages.terms)).clip(0)

    def company(self, pages: Pages, beliefs: Array, taught: Array) -> Array:
        """For each word of each page: the share of the pages with that word that are on topic."""
        on_topic = (look_up(self.examples_with, pages.words) - taught[:, None]).clip(0)
        own = _OWN_COMPANY + _OWN_AT_FIRST / (self.examples + 1)
        company: Array = (on_topic + own * beliefs[:, None]) / (pages.others + own)
        return company

    def features(self, pages: Pages, beliefs: Array, taught: Array) -> dict[str, Array | float]:
        trust = self.examples / (self.examples + _FEW_EXAMPLES)
        return {
            "company": np.log(row_sums(pages.shares, self.company(pages, beliefs, taught)) + _LEAST_COMPANY),
            "likeness": trust * np.log(self._likeness(pages, taught) / self.typical + _LEAST_LIKENESS),
            "few examples": 1 - trust,
            "narrowness": np.log(min(self.typical, _MOST_LIKENESS) / _USUAL_LIKENESS),
            "background": trust * np.log(self.background / _USUAL_BACKGROUND),
        }

    def _likeness(self, pages: Pages, taught: Array) -> Array:
        """The cosine between each page and the examples other than itself."""
        product = (row_sums(pages.vectors, look_up(self.centroid, pages.words)) - taught).clip(0)
        size = (self.centroid_size - 2 * taught * product - taught**2).clip(0)
        likeness: Array = product / np.sqrt(size + _EMPTY_CENTROID)
        return likeness


def _reliability(pages: Pages, taught: Array, vocabulary_size: int) -> Array:
    """In a manual, "process" is on all sorts of pages and "mutex" is not. In a crawl of birds, "bird" is reliable."""
    rows, columns = ((pages.strengths > 0) & pages.is_counted[:, None]).nonzero()
    terms, strengths = pages.terms[rows, columns], pages.strengths[rows, columns]
    page_counts = by_word(terms, np.ones(len(terms)), vocabulary_size)
    on_topic, everywhere = (by_word(terms, part, vocabulary_size) for part in (strengths * taught[rows], strengths))
    share = np.divide(on_topic, everywhere, out=np.zeros_like(on_topic), where=everywhere > 0)
    reliability: Array = np.sqrt((2 * share * page_counts + _RELIABILITY_PRIOR) / (page_counts + _RELIABILITY_PRIOR))
    return reliability
