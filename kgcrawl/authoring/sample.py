"""The main text of a sample of a crawl's pages, as one array of word numbers, without boilerplate."""

import json
import random
from dataclasses import dataclass

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.fetch.urls import origin
from kgcrawl.parse.document import TEXT
from kgcrawl.store.record import Record
from kgcrawl.text.words import BREAK

_MOST_RELEVANT, _MOST_OTHER = 1000, 500  # pages
_RELEVANT_WORDS, _OTHER_WORDS = 1_000_000, 400_000
_PASSAGE = 6  # words; as many in a row on several pages are a template or a quotation
_SEVERAL = 3
_SITE_SHARE, _SITE_PAGES = 0.3, 4  # a line on so many of a site's pages is its furniture, however short

_KEPT_PAGES = """
SELECT p.id, j.relevant FROM judgements j JOIN pages p ON p.id = j.page JOIN urls u ON u.id = p.url
WHERE p.current AND p.duplicate_of IS NULL AND u.reason IS NULL ORDER BY j.page
"""
_PAGE = """
SELECT u.url, j.relevance, a.sizes, a.word_ids
FROM pages p JOIN urls u ON u.id = p.url JOIN judgements j ON j.page = p.id JOIN analyses a ON a.visit = p.id
WHERE p.id = ?
"""


@dataclass(frozen=True)
class Sample:
    """The relevant pages come first. Word 0 is BREAK: it ends every page, and stands for whatever was boilerplate."""

    words: list[str]
    text: Array
    page_of: Array  # for each place in the text
    ids: list[int]  # for each page
    urls: list[str]
    relevance: Array
    relevant_pages: int
    relevant_in_crawl: int

    @property
    def relevant_end(self) -> int:
        return int(np.searchsorted(self.page_of, self.relevant_pages))


def draw_sample(record: Record) -> Sample:
    pages = record.db.execute(_KEPT_PAGES).fetchall()
    all_relevant = [page for page, is_relevant in pages if is_relevant]
    relevant = _some(all_relevant, _MOST_RELEVANT)
    others = _some([page for page, is_relevant in pages if not is_relevant], _MOST_OTHER)
    rows = [_read(record, page, _RELEVANT_WORDS // len(relevant)) for page in relevant]
    rows += [_read(record, page, _OTHER_WORDS // len(others)) for page in others]
    urls, texts = [row[0] for row in rows], [row[2] for row in rows]
    numbers, text = np.unique(np.concatenate([*texts, [0]]), return_inverse=True)
    page_of = np.repeat(np.arange(len(rows)), list(map(len, texts)))
    text, words = text[:-1], _words(record, numbers)
    if rows:
        text[_boilerplate(text, words, page_of, np.unique(list(map(origin, urls)), return_inverse=True)[1])] = 0
    relevance = np.array([row[1] for row in rows])
    return Sample(words, text, page_of, relevant + others, urls, relevance, len(relevant), len(all_relevant))


def _some(pages: list[int], most: int) -> list[int]:
    return sorted(random.Random(0).sample(pages, min(most, len(pages))))


def _read(record: Record, page: int, most: int) -> tuple[str, float, Array]:
    url, relevance, sizes, word_ids = record.db.execute(_PAGE, (page,)).fetchone()
    ends = np.frombuffer(sizes, "<u4")[: TEXT + 1].cumsum()
    return url, relevance, np.append(np.frombuffer(word_ids, "<u4")[ends[TEXT - 1] : ends[TEXT]][:most], 0)


def _words(record: Record, numbers: Array) -> list[str]:
    query = "SELECT word FROM words WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    return [BREAK, *(word for (word,) in record.db.execute(query, (json.dumps(numbers[1:].tolist()),)))]


def _boilerplate(text: Array, words: list[str], page_of: Array, site_of: Array) -> Array:
    codes = np.random.default_rng(0).integers(0, 1 << 63, len(words) + len(site_of), np.uint64)
    codes[np.flatnonzero(list(map(str.isdigit, words)))] = 1  # a template's dates and counts change
    return _in_repeated_passage(codes[text], page_of) | _in_site_line(text, codes, page_of, site_of)


def _in_repeated_passage(codes: Array, page_of: Array) -> Array:
    passages = codes.copy()
    for shift in range(1, _PASSAGE):
        passages[:-shift] += codes[shift:] * np.uint64(2 * shift + 1)
    repeated = _pages_with(passages, page_of) >= _SEVERAL
    covered: Array = np.convolve(repeated, np.ones(_PASSAGE, np.int8))[: len(codes)] > 0
    return covered


def _in_site_line(text: Array, codes: Array, page_of: Array, site_of: Array) -> Array:
    starts = np.flatnonzero(np.append(True, text[:-1] == 0))
    sites = site_of[page_of[starts]]
    lines = np.add.reduceat(codes[text], starts) + codes[-1 - sites]
    enough = np.maximum(_SITE_PAGES, _SITE_SHARE * np.bincount(site_of))
    return np.repeat(_pages_with(lines, page_of[starts]) >= enough[sites], np.diff(starts, append=len(text)))


def _pages_with(keys: Array, pages: Array) -> Array:
    """For each key, on how many pages it occurs. `pages` is in order."""
    order = np.argsort(keys, kind="stable")
    new_key = np.append(True, np.diff(keys[order]) != 0)
    group = np.cumsum(new_key) - 1
    counts = np.empty(len(keys), np.int32)
    counts[order] = np.bincount(group, new_key | np.append(True, np.diff(pages[order]) != 0))[group]
    return counts
