"""All that the pages read so far say about each URL that they link to."""

from enum import IntEnum

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.parse.document import ADDRESS, ANCHOR, CONTEXT
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.link_texts import WORDS, LinkTexts
from kgcrawl.relevance.url_groups import DIRECTORY, GROUPS, HOST, PATH_DEPTH, TWO_ABOVE, UrlGroups

PARENTS = 6  # kept for each URL: the most relevant
_SMALL_FOLDER = 40  # URLs

Sum = IntEnum("Sum", "LINKS RELEVANCE CONTEXT LISTED SAME_HOST PART", start=0)  # over the links to a URL
Peak = IntEnum("Peak", "PARENT PROMISE ANCHOR ADDRESS ANCHOR_NAME ADDRESS_NAME TITLED_LIST", start=0)  # the largest


class LinkEvidence(Checkpointable):
    _BY_URL = ("sums", "peaks", "parents", "parent_worth", "words", "neighbours")
    checkpointed = (*_BY_URL, "folder_sizes")

    def __init__(self, url_groups: UrlGroups) -> None:
        self._url_groups = url_groups
        self.sums: Array = np.zeros((0, len(Sum)), np.float32)
        self.peaks: Array = np.zeros((0, len(Peak)), np.float32)
        self.parents: Array = np.zeros((0, PARENTS), np.int32)  # visits; 0 is none
        self.parent_worth: Array = np.zeros((0, PARENTS), np.float32)
        self.words: Array = np.zeros((0, 2, WORDS), np.int32)  # of its best anchor and its address; 0 is none
        self.neighbours: Array = np.zeros((0, 2), np.int32)  # the URLs before and after it, plus 1, on its best parent
        self.folder_sizes: Array = np.zeros(GROUPS, np.int32)

    def make_room(self) -> None:
        if self._url_groups.count > len(self.sums):
            for name in self._BY_URL:
                setattr(self, name, with_room(getattr(self, name), self._url_groups.count))

    def gather(self, texts: LinkTexts, relevance: float) -> None:
        seen = texts.page.seen
        targets = seen.targets.astype(np.intp)
        sums = self.sums.take(targets, axis=0)
        first, listed = sums[:, Sum.LINKS] == 0, texts.listed()
        self.sums[targets] = sums + self._sums(texts, relevance, first, listed)
        before, found = self.peaks.take(targets, axis=0), self._peaks(texts, relevance, listed)
        self.peaks[targets] = np.maximum(before, found)

        reworded = first | (found[:, Peak.PROMISE] > before[:, Peak.PROMISE])
        if reworded.any():
            self.words[targets[reworded]] = texts.words()[reworded]
        rehomed = (first | (relevance > before[:, Peak.PARENT])).nonzero()[0]
        beside = np.concatenate([[0], targets + 1, [0]])
        self.neighbours[targets[rehomed]] = beside[rehomed[:, None] + (0, 2)]
        self._adopt(targets, seen.visit, relevance + 1 / (2 + len(targets)))  # among equals, a short list says more

    def _sums(self, texts: LinkTexts, relevance: float, first: Array, listed: Array) -> Array:
        seen, count = texts.page.seen, len(first)
        here, there = self._url_groups.groups[seen.url_id], self._url_groups.groups.take(seen.targets, axis=0)
        np.add.at(self.folder_sizes, there[first, DIRECTORY], 1)
        sums = np.empty((count, len(Sum)), np.float32)
        sums[:, : Sum.CONTEXT] = 1, relevance
        sums[:, Sum.CONTEXT] = texts.terms[:, CONTEXT]
        sums[:, Sum.LISTED] = listed
        sums[:, Sum.SAME_HOST] = there[:, HOST] == here[HOST]
        # What lies in a page's own small folder is more of the same thing, such as the slides of one talk.
        smallness = (here[PATH_DEPTH] > 0) / (1 + (self.folder_sizes[here[DIRECTORY]] / _SMALL_FOLDER) ** 2)
        inside = (there[:, DIRECTORY : TWO_ABOVE + 1] == here[DIRECTORY]).any(axis=1)
        sums[:, Sum.PART] = inside * smallness * relevance**0.25
        return sums

    def _peaks(self, texts: LinkTexts, relevance: float, listed: Array) -> Array:
        terms, names = texts.terms, texts.names()
        peaks = np.empty((len(terms), len(Peak)), np.float32)
        peaks[:, Peak.PARENT] = relevance
        peaks[:, Peak.PROMISE] = terms[:, ANCHOR] + np.abs(texts.affinity[:, ANCHOR])
        peaks[:, Peak.ANCHOR : Peak.ADDRESS + 1] = terms[:, (ANCHOR, ADDRESS)]
        peaks[:, Peak.ANCHOR_NAME : Peak.ADDRESS_NAME + 1] = names[:, (ANCHOR, ADDRESS)]
        peaks[:, Peak.TITLED_LIST] = listed * (texts.title_names() * listed.sum() / (len(terms) + 10))
        return peaks

    def _adopt(self, targets: Array, visit: int, worth: float) -> None:
        slots = targets * PARENTS + self.parent_worth.take(targets, axis=0).argmin(axis=1)
        slots = slots[self.parent_worth.take(slots) < worth]
        self.parents.put(slots, visit)
        self.parent_worth.put(slots, worth)
