"""A page's words, counted: what every scorer starts from."""

from dataclasses import dataclass

import numpy as np

from kgcrawl.arrays import Array, firsts
from kgcrawl.parse.document import LINK_FIELDS, PAGE_FIELDS, REST, TEXT
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.mentions import mentions
from kgcrawl.relevance.observation import Observation
from kgcrawl.relevance.ontology_score import OntologyScore, ontology_score
from kgcrawl.store.rows import NamedConcept

_FIELD_WEIGHTS = np.array([5.0, 2.0, 1.0, 1.0])  # title, summary, main text, the rest
_LEAD, _LEAD_WEIGHT = 60, 2.0  # the first words of the main text
_ENOUGH_TEXT = 50  # words; the more main text there is, the less the rest counts


@dataclass(frozen=True, slots=True)
class PageWords:
    seen: Observation
    merged: Array  # the words of the page's own fields in order, with phrases merged
    words: Array  # the distinct content words
    counts: Array  # how often each occurs
    score: OntologyScore
    concepts: tuple[NamedConcept, ...]
    link_words: Array  # the content words of the links' anchors, contexts and addresses
    link_fields: Array  # for each of those: its link * LINK_FIELDS + its field

    @property
    def link_count(self) -> int:
        return len(self.seen.targets)

    @property
    def link_numbers(self) -> Array:
        """For each of `link_words`, its link."""
        return self.link_fields // LINK_FIELDS

    def field(self, which: int) -> Array:
        start = int(self.seen.sizes[:which].sum())
        return self.merged[start : start + int(self.seen.sizes[which])]

    def by_link(self, values: Array) -> Array:
        """Sum a value for each of `link_words` into a row for each link and a column for each field."""
        sums = np.bincount(self.link_fields, values, self.link_count * LINK_FIELDS)
        return sums.reshape(self.link_count, LINK_FIELDS)


def read(seen: Observation, matcher: Matcher) -> PageWords:
    sizes = seen.sizes.astype(np.intp)
    ends = sizes.cumsum()
    ids = matcher.merge_phrases(seen.word_ids, ends)
    telling = matcher.idf[ids] > 0
    own, in_links = slice(ends[PAGE_FIELDS - 1]), slice(ends[PAGE_FIELDS - 1], None)
    places = telling[own].nonzero()[0]
    words, counts, emphasis = _counted(ids[places], _emphasis(sizes, ends)[places])
    score = ontology_score(words, counts, emphasis, matcher)
    fields = np.arange(len(sizes) - PAGE_FIELDS).repeat(sizes[PAGE_FIELDS:])
    places = telling[in_links].nonzero()[0]
    links = ids[in_links][places], fields[places]
    return PageWords(seen, ids[own], words, counts, score, mentions(score, matcher), *links)


def _emphasis(sizes: Array, ends: Array) -> Array:
    """What each word of the page's own fields counts for."""
    weights = _FIELD_WEIGHTS.repeat(sizes[:PAGE_FIELDS])
    weights[ends[TEXT - 1] : ends[TEXT]][:_LEAD] = _LEAD_WEIGHT
    weights[ends[REST - 1] :] = 0.5 * _ENOUGH_TEXT / (_ENOUGH_TEXT + sizes[TEXT])
    return weights


def _counted(ids: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The distinct words, their counts, and their summed weights."""
    order = ids.argsort()
    ids = ids[order]
    is_first = firsts(ids)
    which = is_first.cumsum() - 1
    return ids[is_first], np.bincount(which), np.bincount(which, weights[order])
