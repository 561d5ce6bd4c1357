"""How well the words of a page's links fit the topic."""

from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array, logistic, with_room
from kgcrawl.parse.document import ADDRESS, ANCHOR, CONTEXT, HEADING, LINK_FIELDS, PAGE_FIELDS
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_words import PageWords

WORDS = 5  # kept of an anchor, and of an address
_SLOTS = np.arange(WORDS)
_PADDING = 2.0  # IDF that is added to a field's own, so that one common word does not fill it
_AFFINITY_PADDING = 4.0
_PRIME = 1_000_003  # for a hash of some words
_RUNNING_TEXT = 12.0  # a link with this much IDF around it stands in a sentence, and not in a list

# The log-odds of a single link, from what is known at the page that it is on.
_ANY_LINK, _FOR_TERMS, _FOR_CONTEXT, _FOR_AFFINITY, _FOR_RELEVANCE = -4.0, 4.5, 2.25, 3.0, 2.0

_STEM = 5  # letters
_ABBREVIATION = 4  # letters, as "auth" has
_PART_OF_A_NAME = 0.3  # "control" says little of access control
_FEW_STEMS = 150  # among many more, most words would find one by chance
_HUB_WORDS = frozenset({
    "archive", "browse", "catalog", "catalogue", "category", "content", "contents", "directory", "documentation",
    "guide", "index", "list", "manual", "overview", "reference", "sitemap", "toc", "topic",
    "目录", "索引", "导航", "地图", "分类", "列表", "频道", "专题", "栏目", "汇总", "大全",
})  # fmt: skip


class Sections(NamedTuple):
    """For each link of a page, the section that it stands in."""

    written: Array  # the link whose HEADING field has the section's words
    names: Array  # a hash of those words; 0 for none
    heads: Array  # the link that heads it; -1 for none


class LinkTexts:
    """The texts of one page's links. Its tables have a row for each link, and a column for each field."""

    def __init__(self, page: PageWords, matcher: Matcher, affinities: Array) -> None:
        self.page = page
        self._idfs = matcher.idf.take(page.link_words)
        self.weights = page.by_link(self._idfs)
        self.terms = self.fit(matcher.value)
        self.affinity: Array = page.by_link(affinities * self._idfs) / (self.weights + _AFFINITY_PADDING)

    def scores(self, relevance: float) -> Array:
        """The relevance of each link by itself, from its words and the page that it is on."""
        terms = _FOR_TERMS * np.maximum(self.terms[:, ANCHOR], self.terms[:, ADDRESS])
        others = _FOR_CONTEXT * self.terms[:, CONTEXT] + _FOR_AFFINITY * self.affinity[:, ANCHOR]
        scores: Array = logistic(terms + others + (_ANY_LINK + _FOR_RELEVANCE * relevance))
        return scores

    def mass(self, values: Array) -> Array:
        """The IDF of each field that is on topic, given a value for each word of the vocabulary."""
        mass: Array = np.maximum(self.page.by_link(values.take(self.page.link_words) * self._idfs), 0)
        return mass

    def fit(self, values: Array) -> Array:
        """The root of the share of each field's IDF that is on topic."""
        fit: Array = np.sqrt(self.mass(values) / (self.weights + _PADDING))
        return fit

    def listed(self) -> Array:
        """Whether each link stands by itself, as in a list, and not in running text."""
        listed: Array = self.weights[:, CONTEXT] < _RUNNING_TEXT
        return listed

    def sections(self) -> Sections:
        """A link heads a section if its anchor has the words of that section's heading."""
        page = self.page
        is_written = page.seen.sizes[PAGE_FIELDS + HEADING :: LINK_FIELDS] > 0
        written = np.maximum.accumulate(np.arange(page.link_count) * is_written)
        hashes = page.by_link(page.link_words.astype(np.int64) ** 3 % _PRIME).astype(np.int64)
        names, anchors = hashes[written, HEADING], hashes[:, ANCHOR]
        order = anchors.argsort(kind="stable")
        heads = order.take(anchors[order].searchsorted(names), mode="clip")
        return Sections(written, names, np.where((anchors[heads] == names) & (names > 0), heads, -1))

    def words(self, rows: Array) -> Array:
        """For some of the links, the first words of the anchor and then the last of the address. 0 fills the rest."""
        starts = self.page.link_fields.searchsorted(rows[:, None] * LINK_FIELDS + np.arange(LINK_FIELDS + 1))
        in_anchor, in_address = starts[:, ANCHOR, None] + _SLOTS, starts[:, ADDRESS + 1, None] - 1 - _SLOTS
        is_word = np.hstack([in_anchor < starts[:, ANCHOR + 1, None], in_address >= starts[:, ADDRESS, None]])
        places = np.hstack([in_anchor, in_address])
        words: Array = np.append(self.page.link_words, 0).take(places, mode="clip") * is_word
        return words


class Hints:
    """Words that are no terms of the topic, but tell where a link leads: two tables by word number.

    `stems` has those that begin like a word of the ontology's names, as "secure" and "auth" do. An anchor is too
    short to be sure of naming a concept exactly, and a wrong guess costs only a request. `hubs` has those that
    promise a list of links.
    """

    def __init__(self, matcher: Matcher) -> None:
        self.stems: Array = np.zeros(0, np.float32)
        self.hubs: Array = np.zeros(0, np.float32)
        self._matcher, self._size = matcher, 0
        names = [name for name, term in matcher.table.items() if term.route == "label" and term.weight > 0]
        worth: dict[str, float] = {}
        for parts in (name.lower().split() for name in names if name.isascii()):
            for word in (word for word in parts if len(word) >= _ABBREVIATION):
                worth[word] = max(worth.get(word, 0), 1 if len(parts) == 1 else _PART_OF_A_NAME)
        scale = _FEW_STEMS / (_FEW_STEMS + len(worth))
        best_last = sorted(worth.items(), key=lambda item: item[1])
        self._beginnings = {word[:size]: scale * value for word, value in best_last for size in (_ABBREVIATION, _STEM)}
        self._short_words = {word: scale * value for word, value in best_last if len(word) == _ABBREVIATION}

    def catch_up(self) -> None:
        """Look up the words that the vocabulary has gained."""
        if self._size < self._matcher.size:
            rows = slice(self._size, self._matcher.size)
            new, self._size = self._matcher.vocabulary.words[rows], rows.stop
            self.stems, self.hubs = with_room(self.stems, rows.stop), with_room(self.hubs, rows.stop)
            begins, is_in = self._beginnings.get, self._short_words.get
            self.stems[rows] = [begins(word[:_STEM]) or is_in(word[:_ABBREVIATION], 0) for word in new]
            self.hubs[rows] = list(map(_HUB_WORDS.__contains__, new))
