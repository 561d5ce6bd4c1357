"""Notice families of URLs that go on for ever and say nothing new, such as a calendar."""

import re

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.fetch.urls import origin
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.url_groups import GROUPS, SHAPE, UrlGroups

_SLOTS = 1 << 22
_SAMPLE = 400  # words of a page
_PATIENCE = 5  # stale pages, after which a family's priority has fallen to about a third
_CALENDAR = re.compile(
    r"""[ck]alend | (?<![a-z])(?:i?cal|agenda|rili|year|month|week|day|date)(?![a-z]) | %E6%97%A5%E5%8E%86  # 日历
      | (?<!\d)[12]\d{3}[-/](?:0?[1-9]|1[0-2])(?!\d) | [?&]y=\d{4}(?!\d)
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Traps(Checkpointable):
    """A page is stale when its family has already said nearly all its pairs of words, numbers aside."""

    checkpointed = ("said", "filled", "staleness", "stale")

    def __init__(self, url_groups: UrlGroups) -> None:
        self._url_groups = url_groups
        self.said: Array = np.zeros(_SLOTS, bool)
        self.filled = 0
        self.staleness: Array = np.zeros(GROUPS, np.float32)  # by family
        self.stale: Array = np.zeros(0, bool)  # by URL

    def observe(self, chosen: int, url: int, content: Array) -> None:
        family = int(self._url_groups.groups[chosen, SHAPE])
        words = content[:: len(content) // _SAMPLE + 1]
        pairs = (words[:-1] * 1_000_003 + words[1:] * 7_919 + family * 31) % _SLOTS
        new = len(pairs) - np.count_nonzero(self.said[pairs])
        if self.filled > _SLOTS // 4:
            self.said[:], self.filled = False, 0
        self.said[pairs] = True
        self.filled += int(new)
        self.stale = with_room(self.stale, self._url_groups.count)
        self.stale[url] = new <= 1 + 0.03 * len(pairs)
        self.staleness[family] = self.staleness[family] + 1 if self.stale[url] else self.staleness[family] / 2

    def damping(self, urls: Array) -> Array:
        """What to multiply priorities by, so that a stale family waits for everything else."""
        staleness = self.staleness[self._url_groups.groups[urls, SHAPE]]
        damping: Array = np.exp(-np.clip(staleness - 2, 0, 40) / _PATIENCE)
        return damping

    def staleness_of(self, url: int) -> float:
        """About the number of stale pages that the URL's family has had on end."""
        return float(self.staleness[self._url_groups.groups[url, SHAPE]])

    def is_stale(self, url: int) -> bool:
        return url < len(self.stale) and bool(self.stale[url])


def is_calendar(address: str) -> bool:
    """Whether a URL's path or query holds a date, or a word for one."""
    return bool(_CALENDAR.search(address, len(origin(address))))
