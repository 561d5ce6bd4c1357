"""Turn the evidence about waiting URLs into numbers that a linear model can weigh."""

from collections.abc import Iterator

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.relevance.link_evidence import LinkEvidence, Peak, Sum
from kgcrawl.relevance.link_outcomes import HITS, TRIES, LinkOutcomes
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_model import PageModel
from kgcrawl.relevance.url_groups import FOLDER, HOST, IS_INDEX, PATH_DEPTH, SECTION, SHAPE, UrlGroups

_USUAL_YIELD = 0.2  # of a place that has not been tried
_USUAL_SIBLINGS = 0.4
_SPECIFICITY = ("anchor idf", "anchor length", "wordless")

Named = Iterator[tuple[str, Array]]


class LinkFeatures:
    """In what follows, each array has a URL in each column, since numpy reduces rows far more quickly."""

    def __init__(
        self, url_groups: UrlGroups, evidence: LinkEvidence, outcomes: LinkOutcomes, matcher: Matcher, pages: PageModel
    ) -> None:
        self._url_groups, self._evidence, self._outcomes = url_groups, evidence, outcomes
        self._matcher, self._pages = matcher, pages

    def of(self, urls: Array) -> dict[str, Array]:
        parts = (self._links, self._words, self._place, self._siblings)
        features = {name: values for part in parts for name, values in part(urls)}
        # A specific name is promising on a relevant page. On any other it only marks a leaf, where a hub is wanted.
        return features | {name: features[name] * features["mean parent"] for name in _SPECIFICITY}

    def _links(self, urls: Array) -> Named:
        sums, peaks = _columns(self._evidence.sums, urls), _columns(self._evidence.peaks, urls)
        means = sums / (sums[Sum.LINKS] + 0.3)
        yield "start", np.ones(len(urls), np.float32)
        yield "mean parent", means[Sum.RELEVANCE]
        yield "parent mass", np.log1p(sums[Sum.RELEVANCE])
        yield "other parent mass", np.log1p(sums[Sum.LINKS] - sums[Sum.RELEVANCE])
        yield "parent in prose", means[Sum.RELEVANCE] * (1 - means[Sum.LISTED])
        yield "part of a page", sums[Sum.PART] / np.maximum(sums[Sum.LINKS], 1)
        yield "anchor terms", peaks[Peak.ANCHOR]
        yield "address terms", peaks[Peak.ADDRESS]
        yield "address names", peaks[Peak.ADDRESS_NAME]
        yield "any terms", np.maximum(peaks[Peak.ANCHOR], peaks[Peak.ADDRESS])
        yield "any names", np.maximum(peaks[Peak.ANCHOR_NAME], peaks[Peak.ADDRESS_NAME])
        yield "mean context", means[Sum.CONTEXT]
        yield "list's title", peaks[Peak.TITLED_LIST]
        yield "same host", means[Sum.SAME_HOST]

    def _words(self, urls: Array) -> Named:
        words = _columns(self._evidence.words.reshape(len(self._evidence.words), -1), urls)
        anchors = words[: len(words) // 2]
        idfs = self._matcher.idf.take(anchors)
        weight = idfs.sum(axis=0)
        odds = np.log(self._pages.affinities(anchors) * 15 + 1)  # about 0 for a word that leans neither way
        yield "anchor odds", (odds * idfs).sum(axis=0) / (3 * weight + 6)
        yield "anchor idf", (idfs.max(axis=0) / 10 - 0.5) * (weight > 0)
        yield "anchor length", np.minimum(weight / 30, 1)
        yield "wordless", weight == 0
        hits, tries = self._outcomes.total
        yield "best word", _surplus(self._outcomes.by_word.take(words, axis=0), (hits + 1) / (tries + 3)).max(axis=0)

    def _place(self, urls: Array) -> Named:
        groups = _columns(self._url_groups.groups, urls)
        host = self._outcomes.by_host.take(groups[HOST], axis=0)
        within = self._outcomes.by_group.take(groups[SECTION : SHAPE + 1], axis=0)
        rate = _rate(host, _USUAL_YIELD)
        yield "host yield", np.log(rate / _USUAL_YIELD + 0.02)
        for group in within:
            rate = _rate(group, rate)
        yield "place yield", np.log(rate / _USUAL_YIELD + 0.02)
        yield "new host", 1 / (1 + host[:, TRIES])
        yield "new place", 1 / (1 + within[FOLDER - SECTION, :, TRIES])
        yield "path depth", np.log1p(groups[PATH_DEPTH], dtype=np.float32) - 1
        yield "index page", groups[IS_INDEX]
        yield "nearness", 1 / np.maximum(self._url_groups.depth.take(urls), 1)

    def _siblings(self, urls: Array) -> Named:
        parents = _columns(self._evidence.parents, urls)
        surplus = _surplus(self._outcomes.by_parent.take(parents, axis=0), _USUAL_SIBLINGS)
        yield "best siblings", surplus.max(axis=0)
        yield "worst siblings", surplus.min(axis=0)
        yield "all siblings", surplus.sum(axis=0) / 3
        beside = self._outcomes.by_url.take(_columns(self._evidence.neighbours, urls), axis=0).sum(axis=0)
        yield "neighbours", beside[:, HITS] - _USUAL_SIBLINGS * beside[:, TRIES]


def _columns(table: Array, urls: Array) -> Array:
    return np.ascontiguousarray(table.take(urls, axis=0).T)


def _rate(outcomes: Array, expected: Array | float) -> Array:
    """The share of hits, drawn towards what is expected while there are few tries."""
    rate: Array = (outcomes[..., HITS] + 2 * expected) / (outcomes[..., TRIES] + 2)
    return rate


def _surplus(outcomes: Array, expected: float) -> Array:
    return _rate(outcomes, expected) - expected
