"""The lines that a site repeats on many pages: menus, footers and notices, which say nothing of any one page."""

import zlib
from collections import Counter
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.fetch.urls import origin
from kgcrawl.parse.document import BREADCRUMBS, SUMMARY, TITLE
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.observation import Observation

_MANY_PAGES = 10  # a line on so many pages of a site is boilerplate, and so is one on...
_SITE_SHARE = 0.6  # ...this share of a small site's pages,
_FEW_PAGES = 4  # if they are at least so many
_NEARLY_ALL = 0.9  # the share for a step of the breadcrumbs: "/wiki/" says nothing, but a chapter's name does
_MOST_COUNTED = 500_000  # lines; beyond that, the rarer half is forgotten
_WHOLE_SITE = 0  # in place of a line's hash: it counts the site's pages
_HASH, _WORDS, _END = range(3)  # the columns of `Document.blocks`


class Repeated(NamedTuple):
    """The parts of one page that its site repeats."""

    words: list[tuple[int, int]]  # starts and ends among the page's words
    characters: bytes  # uint32 starts and ends in its text

    @property
    def digest(self) -> int:
        return zlib.crc32(np.array(self.words, np.uint32).tobytes() + self.characters)


class Boilerplate(Checkpointable):
    """Counts the pages of each site that have each line of text, part of a description or step of breadcrumbs."""

    def __init__(self) -> None:
        self._pages: Counter[int] = Counter()  # by the site's hash and the line's, as one number
        self._last: tuple[Observation, _Lines] | None = None  # a new page is searched, and then counted

    def count(self, seen: Observation) -> None:
        """Show it each page once. Copies would make the whole of their original boilerplate."""
        site, lines = self._lines(seen)[:2]
        self._pages.update({site | _WHOLE_SITE, *lines})
        if len(self._pages) > _MOST_COUNTED:
            usual = int(np.median(np.fromiter(self._pages.values(), np.int32)))
            self._pages = Counter({line: pages for line, pages in self._pages.items() if pages > usual})

    def find(self, seen: Observation) -> Repeated:
        site, lines, steps, word_edges, text_edges = self._lines(seen)
        counts = np.fromiter(map(self._pages.get, lines, repeat(0)), np.int64, len(lines))
        site_pages = self._pages[site | _WHOLE_SITE]
        is_repeated = counts >= min(_MANY_PAGES, max(_FEW_PAGES, _SITE_SHARE * site_pages))
        is_repeated[:steps] &= counts[:steps] >= _NEARLY_ALL * site_pages
        if not is_repeated.any():
            return Repeated([], b"")
        # Where a run of repeated lines begins, and where it ends, by turns.
        turns = np.flatnonzero(np.diff(is_repeated, prepend=False, append=False))
        characters = text_edges[turns].reshape(-1, 2)
        in_text = characters[characters[:, 0] < characters[:, 1]]
        words = word_edges[turns].tolist()
        return Repeated(list(zip(words[::2], words[1::2], strict=True)), in_text.astype("<u4").tobytes())

    def _lines(self, seen: Observation) -> "_Lines":
        if self._last is None or self._last[0] is not seen:
            self._last = seen, _Lines.of(seen)
        return self._last[1]

    def state(self) -> dict[str, Array]:
        size = len(self._pages)
        lines, pages = np.fromiter(self._pages, np.uint64, size), np.fromiter(self._pages.values(), np.int32, size)
        return {"lines": lines, "pages": pages}

    def restore(self, arrays: dict[str, Array]) -> None:
        self._pages = Counter(dict(zip(arrays["lines"].tolist(), arrays["pages"].tolist(), strict=True)))


class _Lines(NamedTuple):
    """The steps of a page's breadcrumbs, the parts of its summary, and then the lines of its text."""

    site: int
    keys: list[int]
    steps: int  # how many of them are breadcrumbs
    word_edges: Array  # where each starts among the page's words, and where the last ends
    text_edges: Array  # the same in the text, in which the breadcrumbs and the summary take no room

    @classmethod
    def of(cls, seen: Observation) -> "_Lines":
        site = zlib.crc32(origin(seen.url).encode()) << 32
        start, trail = int(seen.sizes[TITLE]), int(seen.sizes[BREADCRUMBS])
        words = seen.word_ids[start : start + trail + int(seen.sizes[SUMMARY])]
        cuts = sorted({0, trail, len(words), *((words == 0).nonzero()[0] + 1).tolist()})
        hashes = [zlib.crc32(words[first:end].tobytes(), first < trail) for first, end in pairwise(cuts)]
        blocks = seen.blocks.reshape(-1, 3).astype(np.int64)
        hashes += blocks[:, _HASH].tolist()
        word_edges = start + np.concatenate([cuts, len(words) + blocks[:, _WORDS].cumsum()])
        text_edges = np.concatenate([np.zeros(len(cuts), np.int64), blocks[:, _END]])
        return cls(site, [site | line | 1 for line in hashes], cuts.index(trail), word_edges, text_edges)
