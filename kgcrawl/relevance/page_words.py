"""A page's words as the topic reads them: what every scorer starts from."""

from dataclasses import dataclass

import numpy as np

from kgcrawl.arrays import Array, firsts
from kgcrawl.parse.document import BREADCRUMBS, LINK_FIELDS, PAGE_FIELDS, REST, SUMMARY, TEXT, TITLE
from kgcrawl.relevance.boilerplate import Repeated
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation

LEAD = 60  # the first words of the main text, which say what a page is about
TITLE_EMPHASIS, _BREADCRUMB_EMPHASIS, _SUMMARY_EMPHASIS, _LEAD_EMPHASIS = 7.0, 2.0, 2.0, 2.5


@dataclass(frozen=True, slots=True)
class PageWords:
    """The words of a page and of its links, with phrases merged. Menus and other boilerplate are BREAKs."""

    seen: Observation
    repeated: Repeated
    merged: Array  # the words of the page's own fields, in order
    lead: Array  # the first words of the main text
    words: Array  # the distinct content words
    counts: Array  # how often each occurs
    emphasis: Array  # the same, with the title, the breadcrumbs, the summary and the lead counted several times
    link_words: Array  # the content words of the links' anchors, contexts, addresses and headings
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


def read(seen: Observation, matcher: Matcher, repeated: Repeated) -> PageWords:
    sizes = seen.sizes.astype(np.intp)
    ends = sizes.cumsum()
    text_start, text_end, links_start = ends[SUMMARY], ends[TEXT], ends[REST]
    word_ids, is_own = seen.word_ids.copy(), np.ones(text_end, bool)
    word_ids[text_end:links_start] = 0
    for start, end in repeated.words:
        word_ids[start:end], is_own[start:end] = 0, False
    merged = matcher.merge_phrases(word_ids, ends)
    is_content = matcher.idf[merged] > 0

    lead = text_start + is_own[text_start:].nonzero()[0][:LEAD]
    emphasis = np.ones(text_end)
    emphasis[: ends[TITLE]] = TITLE_EMPHASIS
    emphasis[ends[TITLE] : ends[BREADCRUMBS]] = _BREADCRUMB_EMPHASIS
    emphasis[ends[BREADCRUMBS] : text_start] = _SUMMARY_EMPHASIS
    emphasis[lead] = _LEAD_EMPHASIS
    places = is_content[:text_end].nonzero()[0]
    counted = _counted(merged[places], emphasis[places])

    link_fields = np.arange(len(sizes) - PAGE_FIELDS).repeat(sizes[PAGE_FIELDS:])
    places = is_content[links_start:].nonzero()[0]
    in_links = merged[links_start:][places], link_fields[places]
    return PageWords(seen, repeated, merged[:links_start], merged[lead], *counted, *in_links)


def _counted(word_ids: Array, emphasis: Array) -> tuple[Array, Array, Array]:
    """The distinct words, their counts, and their summed emphasis."""
    order = word_ids.argsort()
    word_ids = word_ids[order]
    is_first = firsts(word_ids)
    which = is_first.cumsum() - 1
    return word_ids[is_first], np.bincount(which), np.bincount(which, emphasis[order])
