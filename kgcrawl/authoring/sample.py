"""The main text of a sample of a crawl's pages, as one array of word numbers, without boilerplate."""

import json
import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.fetch.urls import origin
from kgcrawl.parse.document import TEXT
from kgcrawl.store.pages import JUDGED_PAGES, KEPT, passages_of
from kgcrawl.store.record import Record
from kgcrawl.text.words import BREAK, base_form

_MOST_RELEVANT, _MOST_OTHER = 1000, 1000  # pages
_RELEVANT_WORDS, _OTHER_WORDS = 800_000, 600_000
_RUN = 6  # words; as many in a row on several pages are a template or a quotation
_SEVERAL = 3

_CANDIDATE_PAGES = f"""
SELECT p.id, {KEPT} FROM {JUDGED_PAGES}
WHERE {KEPT} OR (p.current AND p.duplicate_of IS NULL AND u.reason IS NULL) ORDER BY p.id
"""
_PAGE = f"""
SELECT u.url, j.relevance, j.boilerplate, a.sizes, a.word_ids, a.blocks
FROM {JUDGED_PAGES} JOIN analyses a ON a.visit = p.id WHERE p.id = ?
"""


@dataclass(frozen=True)
class Sample:
    """The relevant pages come first. Word 0 is BREAK: it ends every page, and stands for whatever was boilerplate."""

    words: list[str]
    # For each place in the text:
    text: Array
    page_of: Array
    in_heading: Array
    # For each page:
    ids: list[int]
    urls: list[str]
    site_of: Array
    relevance: Array

    relevant_pages: int
    relevant_in_crawl: int

    @property
    def relevant_end(self) -> int:
        """The place at which the other pages begin."""
        return int(np.searchsorted(self.page_of, self.relevant_pages))

    def where(self, words: frozenset[str]) -> Array:
        """For each place, whether one of these words is there."""
        found: Array = np.array([word in words for word in self.words])[self.text]
        return found


class _Page(NamedTuple):
    url: str
    relevance: float
    word_ids: Array
    in_heading: Array


def draw_sample(record: Record) -> Sample:
    candidates = record.db.execute(_CANDIDATE_PAGES).fetchall()
    all_relevant = [page for page, is_kept in candidates if is_kept]
    relevant = _some(all_relevant, _MOST_RELEVANT)
    others = _some([page for page, is_kept in candidates if not is_kept], _MOST_OTHER)
    pages = [_read(record, page, _RELEVANT_WORDS // len(relevant)) for page in relevant]
    pages += [_read(record, page, _OTHER_WORDS // len(others)) for page in others]
    word_ids, text = np.unique(np.concatenate([[0], *(page.word_ids for page in pages)]), return_inverse=True)
    words, renumbered = _words(record, word_ids)
    text = renumbered[text[1:]]
    page_of = np.repeat(np.arange(len(pages)), [len(page.word_ids) for page in pages])
    if pages:
        text[_in_repeated_run(text, words, page_of)] = 0
    return Sample(
        words=words,
        text=text,
        page_of=page_of,
        in_heading=np.concatenate([np.zeros(0, bool), *(page.in_heading for page in pages)]),
        ids=relevant + others,
        urls=[page.url for page in pages],
        site_of=np.unique([origin(page.url) for page in pages], return_inverse=True)[1],
        relevance=np.array([page.relevance for page in pages]),
        relevant_pages=len(relevant),
        relevant_in_crawl=len(all_relevant),
    )


def _some(pages: list[int], most: int) -> list[int]:
    return sorted(random.Random(0).sample(pages, min(most, len(pages))))


def _read(record: Record, page: int, most: int) -> _Page:
    url, relevance, *arrays = record.db.execute(_PAGE, (page,)).fetchone()
    boilerplate, sizes, word_ids, blocks = (np.frombuffer(array, "<u4").astype(np.int64) for array in arrays)
    first = sizes[:TEXT].sum()
    word_ids = word_ids[first : first + sizes[TEXT]]
    line_sizes, line_ends = blocks[1::3], blocks[2::3]
    line_starts = np.append(0, line_ends + 1)[:-1]
    # `boilerplate` has a start and an end in turn, so a line in it comes after an odd number of them.
    word_ids[np.repeat(np.searchsorted(boilerplate, line_starts, "right") % 2 == 1, line_sizes)] = 0
    in_heading = np.repeat(np.isin(line_starts, _heading_offsets(record, page)), line_sizes)
    return _Page(url, relevance, np.append(word_ids[:most], 0), np.append(in_heading[:most], False))


def _heading_offsets(record: Record, page: int) -> list[int]:
    """A heading begins the first of the passages below it."""
    firsts = {passage.headings: passage.start for passage in reversed(passages_of(record, page)) if passage.headings}
    return list(firsts.values())


def _words(record: Record, word_ids: Array) -> tuple[list[str], Array]:
    """The distinct base forms, and the number of each stored word's. The record keeps a word in capitals as it is."""
    query = "SELECT word FROM words WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    stored = (word for (word,) in record.db.execute(query, (json.dumps(word_ids[1:].tolist()),)))
    forms = [BREAK, *(base_form(word) if word.isupper() else word for word in stored)]
    numbers = {form: number for number, form in enumerate(dict.fromkeys(forms))}
    return list(numbers), np.array([numbers[form] for form in forms])


def _in_repeated_run(text: Array, words: list[str], page_of: Array) -> Array:
    """For each place, whether it is in a run of words that several pages have, though not as a line of its own."""
    hashes = np.random.default_rng(0).integers(0, 1 << 63, len(words), np.uint64)
    hashes[[word.isdigit() for word in words]] = 1  # a template's dates and counts change
    at_place = hashes[text]
    runs = at_place.copy()
    for shift in range(1, _RUN):
        runs[:-shift] += at_place[shift:] * np.uint64(2 * shift + 1)
    is_repeated = _pages_with(runs, page_of) >= _SEVERAL
    covered: Array = np.convolve(is_repeated, np.ones(_RUN, np.int8))[: len(text)] > 0
    return covered


def _pages_with(keys: Array, pages: Array) -> Array:
    """For each key, on how many pages it occurs. `pages` is in order."""
    order = np.argsort(keys, kind="stable")
    is_new_key = np.append(True, np.diff(keys[order]) != 0)
    is_new_page = np.append(True, np.diff(pages[order]) != 0)
    group = np.cumsum(is_new_key) - 1
    counts = np.empty(len(keys), np.int32)
    counts[order] = np.bincount(group, is_new_key | is_new_page)[group]
    return counts
