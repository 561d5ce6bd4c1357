"""How the URLs fetched so far turned out, summed by what they have in common with those still waiting."""

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.link_evidence import LinkEvidence
from kgcrawl.relevance.url_groups import GROUPS, HOST, SECTION, SHAPE, UrlGroups

HITS, TRIES = range(2)


class LinkOutcomes(Checkpointable):
    """Each table has a row of hits and tries."""

    checkpointed = ("total", "by_url", "by_parent", "by_host", "by_group", "by_word")

    def __init__(self, url_groups: UrlGroups, evidence: LinkEvidence) -> None:
        self._url_groups, self._evidence = url_groups, evidence
        self.total: Array = np.zeros(2, np.float32)
        self.by_url: Array = np.zeros((0, 2), np.float32)  # by URL plus 1
        self.by_parent: Array = np.zeros((0, 2), np.float32)  # by visit, over the page's links
        self.by_host: Array = np.zeros((0, 2), np.float32)
        self.by_group: Array = np.zeros((GROUPS, 2), np.float32)
        self.by_word: Array = np.zeros((0, 2), np.float32)

    def make_room(self, visits: int, words: int) -> None:
        self.by_url = with_room(self.by_url, self._url_groups.count + 1)
        self.by_parent = with_room(self.by_parent, visits + 1)
        self.by_host = with_room(self.by_host, len(self._url_groups.hosts))
        self.by_word = with_room(self.by_word, words)

    def add(self, url: int, hits: float, tries: float = 1.0) -> None:
        outcome = np.array([hits, tries], np.float32)
        groups = self._url_groups.groups[url]
        self.total += outcome
        self.by_url[url + 1] += outcome
        self.by_host[groups[HOST]] += outcome
        _add(self.by_group, groups[SECTION : SHAPE + 1], outcome)
        _add(self.by_parent, self._evidence.parents[url], outcome)
        _add(self.by_word, self._evidence.words[url].ravel(), outcome)
        self.by_parent[0] = self.by_word[0] = 0  # these rows stand for none

    def open_parent(self, visit: int, targets: Array) -> None:
        """A page starts with the record of those of its links that were fetched before it."""
        self.by_parent[visit] = self.by_url[targets + 1].sum(axis=0)


def _add(table: Array, rows: Array, outcome: Array) -> None:
    """Once to each row. `take` is several times quicker than indexing."""
    table[rows] = table.take(rows, axis=0) + outcome
