"""A page's score by the ontology alone: the share of its TF-IDF weight that is on topic."""

from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.relevance.matcher import Matcher

_PADDING = 250.0  # weight added to every page, so that one word does not make a short page relevant
_LEAST_SHARE = 0.009  # what a relevant page needs beyond...
_CHANCE_FACTOR = 2.0  # ...this many times the share that general text has by chance
_STRAY = 1.0  # a term that occurs this often, and no other, counts half
_SUPPORT = 1.5


class OntologyScore(NamedTuple):
    shares: Array  # of each of the page's words in its weight
    weight: float
    terms: Array  # the words that the topic has, strongest first
    counts: Array  # of those
    strengths: Array  # what each adds to the total; negative for the name of an excluded concept
    total: float  # as a multiple of what a relevant page needs


def ontology_score(words: Array, counts: Array, emphasis: Array, matcher: Matcher) -> OntologyScore:
    weights = np.sqrt(emphasis) * matcher.idf[words]
    weight = float(weights.sum()) + _PADDING
    shares, places = weights / weight, matcher.value[words].nonzero()[0]
    terms, counts = words[places], counts[places]
    if not len(terms):
        return OntologyScore(shares, weight, terms, counts, shares[places], 0.0)
    values, parts = matcher.value[terms], shares[places] / (_LEAST_SHARE + _CHANCE_FACTOR * matcher.chance_share)
    possible, sure = parts * values, parts * matcher.sure[terms]
    # A word with several senses, such as "virus", has the topic's as far as other words on the page do.
    support = np.minimum(1, np.maximum(0, _SUPPORT * (possible.sum() - possible))) ** 2
    occurrences = float(counts @ np.abs(values))
    strengths = (sure + support * (possible - sure)) * (occurrences / (occurrences + _STRAY))
    order = (-np.abs(strengths)).argsort(kind="stable")
    return OntologyScore(
        shares, weight, terms[order], counts[order], strengths[order], max(0.0, float(strengths.sum()))
    )
