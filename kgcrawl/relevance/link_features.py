"""The features of waiting URLs: the evidence about them, as numbers that a linear model can weigh.

Each is about 0 for a link that says nothing and seldom above 1. link_weights.py names them all.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.relevance.link_evidence import (
    EXPECTED,
    HITS,
    LEADS,
    LINKS,
    NOVELTY,
    RELEVANCE,
    TEMPLATE_PAGES,
    TRIES,
    LinkEvidence,
    LinkOutcomes,
    Peak,
    Site,
    Sum,
)
from kgcrawl.relevance.link_texts import WORDS
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_model import PageModel
from kgcrawl.relevance.url_groups import DIRECTORY, EDITIONS, FOLDER, HOST, PATH_DEPTH, PREFIX, SHAPE, UrlGroups

_PRIOR_TRIES = 2.0  # a rate is drawn towards what is expected, as if by this many more tries
_PRIOR_LINKS = 0.3  # the same for a mean over links, which is drawn towards 0
_USUAL_YIELD = 0.2  # of a place that has not been tried
_USUAL_SIBLINGS = 0.4
_USUAL_TEMPLATE = 0.3
_USUAL_ANCHORS = np.array([2, 100])  # with a term, and in all
_TELLING_ANCHORS = 0.1  # if this share of all anchors has a term, a term tells half as much
_ODDS_SCALE = 15.0  # from a word's affinity back to its odds
_LEAST_ODDS = 0.05
_RARE_IDF, _LONG_ANCHOR_IDF = 10.0, 30.0
_LARGE_FOLDER = 200  # URLs; it is the whole site, and no section of it
_UNMAPPED_SITE = 150  # known URLs; with fewer, a site's table of contents is probably still to be found
_FRONT_PAGE_LINKS = 16
_SHORT_LIST, _LONG_LIST = 0.7, 1.0  # as novelty: 7 new URLs, and 20
_PROBES = 1.5  # tries of a list, after which half of what they can tell is known
_YOUNG = 30  # pages
# The share of a site's relevant pages that opened a new folder: where sections hold the topic, and where items do.
_IN_SECTIONS, _IN_ITEMS = 0.15, 0.45
_FEW_HITS = 4
_HAND_MADE, _GENERATED = 0.1, 0.5  # the share of a page's links that its site repeats

Named = Iterator[tuple[str, Array]]


class _Batch(NamedTuple):
    """What several features need of some URLs. A URL is a column, since numpy reduces rows far more quickly."""

    url_ids: Array
    counts: Array
    means: Array
    peaks: Array
    groups: Array
    parent: Array  # the mean relevance of the pages that link to it
    harvest: float  # the relevant share of the crawl so far
    surprise: float  # that share, against what the links had promised


class LinkFeatures:
    """It reads the evidence and the outcomes, and changes neither."""

    def __init__(
        self, url_groups: UrlGroups, evidence: LinkEvidence, outcomes: LinkOutcomes, matcher: Matcher, pages: PageModel
    ) -> None:
        self._url_groups, self._evidence, self._outcomes = url_groups, evidence, outcomes
        self._matcher, self._pages = matcher, pages

    def of(self, url_ids: Array) -> dict[str, Array]:
        """Each feature by its name, with a value for each URL."""
        evidence, total = self._evidence, self._outcomes.total.tolist()
        counts, sums = _columns(evidence.counts, url_ids), _columns(evidence.sums, url_ids)
        batch = _Batch(
            url_ids,
            counts,
            sums / (sums[Sum.READ] + _PRIOR_LINKS),
            _columns(evidence.peaks, url_ids).astype(np.float32),
            _columns(self._url_groups.groups, url_ids),
            parent=counts[RELEVANCE] / (counts[LINKS] + _PRIOR_LINKS),
            harvest=self._outcomes.harvest,
            surprise=(total[HITS] + 3) / (total[EXPECTED] + 3),
        )
        kinds = [self._crawl, self._links, self._terms, self._words]
        kinds += [self._place, self._site, self._section, self._siblings]
        return {name: values for kind in kinds for name, values in kind(batch)}

    def _crawl(self, batch: _Batch) -> Named:
        ones = np.ones(len(batch.url_ids), np.float32)
        yield "start", ones
        yield "harvest", ones * batch.harvest
        yield "youth", ones * (_YOUNG / (_YOUNG + float(self._outcomes.total[TRIES])))

    def _links(self, batch: _Batch) -> Named:
        counts, means = batch.counts, batch.means
        yield "mean parent", batch.parent
        yield "parent mass", np.log1p(counts[RELEVANCE])
        yield "other parent mass", np.log1p(counts[LINKS] - counts[RELEVANCE])
        yield "parent in prose", batch.parent * (1 - means[Sum.LISTED])
        yield "listed", means[Sum.LISTED]
        yield "same host", means[Sum.SAME_HOST]
        yield "context terms", means[Sum.CONTEXT]
        yield "heading", batch.peaks[Peak.HEADING]

    def _terms(self, batch: _Batch) -> Named:
        # A thesaurus has a name for nearly every anchor, and then a name says little.
        with_terms, anchors = (self._evidence.anchors + _USUAL_ANCHORS).tolist()
        telling, names = _fading(with_terms / anchors, _TELLING_ANCHORS), batch.peaks[Peak.NAMED]
        yield "anchor terms", batch.peaks[Peak.ANCHOR]
        yield "address stems", batch.peaks[Peak.STEMS]
        yield "telling terms", telling * batch.peaks[Peak.TERMS]
        yield "telling names", telling * names
        yield "listed names", batch.means[Sum.LISTED] * names
        yield "names off topic", (1 - batch.parent) * names

    def _words(self, batch: _Batch) -> Named:
        words = _columns(self._evidence.words, batch.url_ids)
        anchors = words[:WORDS]
        idfs = self._matcher.idf.take(anchors)
        weight = idfs.sum(axis=0)
        shares = idfs / (weight + 2)
        log_odds = np.log(np.maximum(self._pages.affinities(anchors) * _ODDS_SCALE + 1, _LEAST_ODDS), dtype=np.float32)
        yield "anchor odds", (log_odds * shares).sum(axis=0) / 3
        # A specific name is promising on a relevant page. On any other it only marks a leaf, where a hub is wanted.
        yield "anchor idf", (idfs.max(axis=0) / _RARE_IDF - 0.5) * (weight > 0) * batch.parent
        yield "anchor length", np.minimum(weight / _LONG_ANCHOR_IDF, 1) * batch.parent
        yield "wordless", (weight == 0) * batch.parent
        in_links = _surplus(self._outcomes.by_word.take(words, axis=0), batch.harvest)
        yield "best word", in_links.max(axis=0)
        yield "worst word", in_links.min(axis=0)
        in_pages = self._outcomes.by_text.take(anchors, axis=0)
        yield "words in pages", 3 * (_surplus(in_pages, batch.harvest) * shares).sum(axis=0)
        everywhere = np.log(3 + self._outcomes.total[HITS])
        yield "common words", (np.log1p(in_pages[..., HITS]) * shares).sum(axis=0) / everywhere

    def _place(self, batch: _Batch) -> Named:
        groups, by_group = batch.groups, self._outcomes.by_group
        folder, shape, prefix, directory = (
            by_group.take(groups[c], axis=0) for c in (FOLDER, SHAPE, PREFIX, DIRECTORY)
        )
        directory_yield = _USUAL_YIELD + _surplus(directory, _USUAL_YIELD)
        yield "host lift", _lift(self._outcomes.by_host.take(groups[HOST], axis=0), batch.surprise)
        yield "directory lift", _lift(directory, batch.surprise)
        yield "shape lift", _lift(shape, batch.surprise)
        yield "prefix yield", _surplus(prefix, directory_yield)
        yield "shape leads", shape[:, LEADS] / (shape[:, TRIES] + _PRIOR_TRIES)
        yield "shape novelty", _novelty(shape)
        yield "new place", 1 / (1 + folder[:, TRIES])
        yield "path depth", np.log1p(groups[PATH_DEPTH], dtype=np.float32) - 1
        yield "other edition", by_group[groups[EDITIONS], TRIES] > 0

    def _site(self, batch: _Batch) -> Named:
        """Features that depend on how the URL's site is built."""
        hosts, hub_word = batch.groups[HOST], batch.peaks[Peak.HUB_WORD]
        site, host = _columns(self._evidence.sites, hosts), self._outcomes.by_host.take(hosts, axis=0)
        folder_size = self._evidence.folder_sizes.take(batch.groups[DIRECTORY]).astype(np.float32)
        # On a hand-made site with the topic in many folders, each folder is one item, such as a course with its
        # handouts, and new items come before more parts of known ones. Elsewhere a folder is a section, to be finished.
        spread = site[Site.TOPIC_FOLDERS] / (host[:, HITS] + _FEW_HITS)
        template = (site[Site.TEMPLATE] + _USUAL_TEMPLATE) / (np.maximum(site[Site.PAGES] - TEMPLATE_PAGES, 0) + 1)
        has_items = _ramp(spread, _IN_SECTIONS, _IN_ITEMS) * _ramp(template, _GENERATED, _HAND_MADE)
        yield "part of an item", batch.means[Sum.PART] * has_items
        yield "part of a section", batch.means[Sum.BELOW] * (1 - has_items) * (folder_size < _LARGE_FOLDER)
        yield "unknown folder", 1 / np.maximum(folder_size, 1)
        yield "new host", 1 / (1 + host[:, TRIES])
        front = np.sqrt(self._evidence.reach.take(batch.url_ids) * _FRONT_PAGE_LINKS)
        unmapped = _fading(site[Site.URLS], _UNMAPPED_SITE)
        yield "hub word at the front", front * hub_word
        yield "front of an unmapped site", unmapped * front
        yield "hub word on an unmapped site", unmapped * hub_word

    def _section(self, batch: _Batch) -> Named:
        """The section that a link stands in, as in a table of contents, and the one that it heads."""
        section, head, own_section = _columns(self._evidence.sections, batch.url_ids)
        members, own_members = (self._outcomes.by_group.take(group, axis=0) for group in (section, own_section))
        yield "section's title", batch.peaks[Peak.SECTION]
        yield "section yield", _surplus(members, _USUAL_YIELD)
        yield "section lift", _lift(members, batch.surprise)
        yield "head hit", self._outcomes.by_url[head, HITS]
        yield "heads a section", batch.peaks[Peak.MEMBERS]
        yield "heads terms", batch.peaks[Peak.MEMBER_TERMS]
        yield "heads hits", np.tanh(own_members[:, HITS])
        yield "heads yield", _surplus(own_members, _USUAL_YIELD)

    def _siblings(self, batch: _Batch) -> Named:
        siblings = self._outcomes.by_parent.take(_columns(self._evidence.parents, batch.url_ids), axis=0)
        surplus, pooled = _surplus(siblings, _USUAL_SIBLINGS), siblings.sum(axis=0)
        yield "best siblings", surplus.max(axis=0)
        yield "all siblings", surplus.sum(axis=0) / 3
        yield "sibling lift", _lift(pooled, batch.surprise)
        yield "sibling novelty", _novelty(pooled)
        finders = self._evidence.finder.take(batch.url_ids)
        length = _ramp(self._outcomes.by_url[finders, NOVELTY], _SHORT_LIST, _LONG_LIST)
        yield "untried list", length * batch.means[Sum.LISTED] * _fading(self._outcomes.probes.take(finders), _PROBES)
        beside = self._outcomes.by_url.take(_columns(self._evidence.neighbours, batch.url_ids), axis=0)
        next_door, near = beside[0] + beside[1], beside[2:].sum(axis=0) / 3
        yield "neighbour hits", next_door[:, HITS]
        yield "neighbour misses", next_door[:, TRIES] - next_door[:, HITS]
        yield "near hits", near[:, HITS]
        yield "near misses", near[:, TRIES] - near[:, HITS]


def _columns(table: Array, rows: Array) -> Array:
    return np.ascontiguousarray(table.take(rows, axis=0).T)


def _surplus(outcomes: Array, expected: Array | float) -> Array:
    """How far the share of hits is above what is expected. It is small while there are few tries."""
    tries = outcomes[..., TRIES]
    surplus: Array = (outcomes[..., HITS] - expected * tries) / (tries + _PRIOR_TRIES)
    return surplus


def _lift(outcomes: Array, surprise: float) -> Array:
    """The logarithm of the hits against what the links had promised, so that poor links do not spoil a place."""
    lift: Array = np.log((outcomes[:, HITS] + 1) / (outcomes[:, EXPECTED] * surprise + 1))
    return lift


def _novelty(outcomes: Array) -> Array:
    novelty: Array = (outcomes[:, NOVELTY] + 1) / (outcomes[:, TRIES] + _PRIOR_TRIES)
    return novelty


def _fading(amount: Any, half: float) -> Any:
    """1 for a small amount, and towards 0 for a large one."""
    return 1 / (1 + (amount / half) ** 2)


def _ramp(values: Array, zero: float, one: float) -> Array:
    ramp: Array = np.minimum(np.maximum((values - zero) / (one - zero), 0), 1)
    return ramp
