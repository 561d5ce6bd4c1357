"""What the page model keeps of each page: its heaviest words, the topic's terms on it, and a few facts.

That is under a kilobyte, whatever the page's length, so that a whole crawl is judged again in a second or two.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.parse.document import BREADCRUMBS, TITLE
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_words import TITLE_EMPHASIS, PageWords

_WORDS, _TERMS = 96, 64  # kept of each page
_PADDING = 250.0  # weight added to every page, so that one word does not make a short page relevant
_REPETITION = 0.75  # the power of a term's count
_USUAL_SHARE = 0.018  # of a page's weight: the unit of strength, for a topic whose terms general text has...
_USUAL_CHANCE = 0.004  # ...this much by chance
_LEAST_CHANCE = 0.0002
_ADDED_WORDS = 0.6  # what the words that HowNet adds count for, unless they stand for labels of another language
_DOUBT = 5  # the power of its certainty that an unsupported term loses...
_SUPPORTING_LABELS = 10  # ...where the topic has this many other labels to support it
_SUPPORT = 1.5  # other terms support it fully once their strength is the inverse of this
_STRAY = 1.8  # a term that occurs this often, outside the title and with no other, counts half


class Fact(IntEnum):
    TITLE = 0  # how far the title has a term, up to 1
    LEAD = 1  # the terms in the first words of the text
    WEIGHT = 2  # the TF-IDF weight of all its words
    BREADCRUMBS = 3  # how far they have a name that the title lacks, up to 1


class TermStrengths(NamedTuple):
    """The topic's terms on a page, strongest first."""

    terms: Array
    counts: Array
    strengths: Array  # negative for the name of an excluded concept
    values: Array  # of one occurrence: the weight, less the doubt about its sense on this page


class Profiles(Checkpointable):
    """One row for each page. Word 0, with no weight, fills a row that has fewer."""

    checkpointed = ("words", "weights", "terms", "strengths", "facts")

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.words: Array = np.zeros((0, _WORDS), np.int32)
        self.weights: Array = np.zeros((0, _WORDS), np.float16)
        self.terms: Array = np.zeros((0, _TERMS), np.int32)
        self.strengths: Array = np.zeros((0, _TERMS), np.float16)
        self.facts: Array = np.zeros((0, len(Fact)), np.float32)

    def put(self, row: int, page: PageWords) -> None:
        if row >= len(self.words):
            for name in self.checkpointed:
                setattr(self, name, with_room(getattr(self, name), row + 1))
        weights = _word_weights(page, self._matcher)
        heaviest = weights.argpartition(-_WORDS)[-_WORDS:] if len(weights) > _WORDS else slice(None)
        _fill(self.words[row], page.words[heaviest])
        _fill(self.weights[row], weights[heaviest])
        weight = float(weights.sum()) + _PADDING
        terms, _, strengths, values = _term_strengths(page, self._matcher, weight)
        _fill(self.terms[row], terms)
        _fill(self.strengths[row], strengths)
        in_title, in_lead = ((words[:, None] == terms).sum(axis=0) @ values for words in (page.field(TITLE), page.lead))
        beyond_title = set(page.field(BREADCRUMBS).tolist()).difference(page.field(TITLE).tolist())
        filed = max([0, *map(self._matcher.named.item, beyond_title)])
        self.facts[row] = min(1, max(0, in_title)), max(0, in_lead), weight, filed


def term_strengths(page: PageWords, matcher: Matcher) -> TermStrengths:
    return _term_strengths(page, matcher, float(_word_weights(page, matcher).sum()) + _PADDING)


def _word_weights(page: PageWords, matcher: Matcher) -> Array:
    weights: Array = np.sqrt(page.emphasis) * matcher.idf[page.words]
    return weights


def _term_strengths(page: PageWords, matcher: Matcher, page_weight: float) -> TermStrengths:
    """A term's strength is its share of the page's TF-IDF weight, against what general text has by chance."""
    places = matcher.value[page.words].nonzero()[0]
    terms, counts = page.words[places], page.counts[places]
    values = matcher.value[terms] * np.where(matcher.widens[terms], _ADDED_WORDS, 1)
    unit = _USUAL_SHARE * math.sqrt((matcher.chance_share + _LEAST_CHANCE) / _USUAL_CHANCE)
    shares = page.emphasis[places] ** _REPETITION * matcher.idf[terms] / (page_weight * unit)
    # A word with several senses, such as "virus", has the topic's as far as other terms on the page do.
    doubt = _DOUBT * min(1.0, (matcher.label_count - 1) / _SUPPORTING_LABELS)
    sure = values * matcher.certainty[terms] ** doubt
    stems = np.unique(matcher.stem[terms], return_inverse=True)[1]  # its own compounds are no other terms
    support = (_SUPPORT * (values @ shares - np.bincount(stems, values * shares)[stems])).clip(0, 1) ** 2
    occurrences = float(
        np.where(page.emphasis[places] < TITLE_EMPHASIS, counts, page.emphasis[places]) @ np.abs(values)
    )
    values = sure + support * (values - sure)
    strengths = values * shares * (occurrences**2 / (occurrences**2 + _STRAY**2))
    order = (-np.abs(strengths)).argsort(kind="stable")[:_TERMS]
    return TermStrengths(terms[order], counts[order], strengths[order], values[order])


def _fill(row: Array, values: Array) -> None:
    row[: len(values)], row[len(values) :] = values, 0
