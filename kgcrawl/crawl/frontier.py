"""The URLs that wait to be fetched, and which of them comes next."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array, distinct, with_room
from kgcrawl.relevance.url_groups import HOST, UrlGroups

BESIDE_SEED, SEED, FOLLOW_UP = 1.5, 2.0, 3.0  # pins, which outrank every score; a follow-up is a redirect or a retry
_SHORTLIST = 256
_FROM_EACH_HOST = 4
_RESCORED_FOR_A_PAGE = 300
_CHUNK = 1 << 15
_WORTH_WAITING = 5.0  # seconds, beyond the usual delay
_NEARLY_AS_GOOD = 0.7
_SURE_OF_A_TURN = 100  # a link is fetched anyway if the budget is this many times its place in the queue


class Choice(NamedTuple):
    url: int | None
    wait: float = math.inf  # when there is no URL: the seconds until a host with one is free


class Frontier:
    """Scores change with every page. A shortlist of the best, and the URLs that a page links to, are scored again at
    once; the whole frontier follows at an interval that grows with it, so that the cost for a page stays the same.
    """

    def __init__(self, url_groups: UrlGroups, rank: Callable[[Array], Array]) -> None:
        """`rank` gives priorities of up to 1; a negative one means that the URL is not to be fetched for now."""
        self._url_groups, self._rank = url_groups, rank
        self._waiting: Array = np.zeros(0, bool)
        self._pins: Array = np.zeros(0, np.float32)
        self._shortlist: Array = np.zeros(0, np.intp)
        self._scores: Array = np.zeros(0)
        self._touched: list[Array] = []
        self._changes = self._removals = 0  # since the whole was last scored
        self._unheeded = 0.0  # pages read since any URL was last scored; a pin cannot wait
        self._complete = False  # whether the shortlist has every URL
        self.size = 0
        self._seeds = self._follow_ups = 0

    def add(self, urls: Sequence[int], pin: float = 0.0) -> None:
        self._waiting = with_room(self._waiting, self._url_groups.count)
        self._pins = with_room(self._pins, self._url_groups.count)
        ids = distinct(np.asarray(urls, np.intp))
        self.size += int(np.count_nonzero(~self._waiting[ids]))
        self._waiting[ids] = True
        if pin:
            self._count(self._pins[ids], -1)
            self._pins[ids] = np.maximum(self._pins[ids], pin)
            self._count(self._pins[ids], 1)
            self._unheeded = math.inf
        self._touched.append(ids)

    def has(self, url: int) -> bool:
        return url < len(self._waiting) and bool(self._waiting[url])

    def remove(self, url: int) -> None:
        if self.has(url):
            if self._pins[url]:
                self._count(self._pins[url], -1)
            self._waiting[url], self._pins[url] = False, 0
            self.size -= 1
            self._removals += 1

    def touch(self, urls: Array | None = None) -> None:
        """A page has been read, and brought new evidence about these URLs."""
        urls = self._shortlist if urls is None else urls[urls < len(self._waiting)].astype(np.intp)
        self._touched.append(urls)
        self._changes += 1
        self._unheeded += 1

    def urls(self, host: int | None = None) -> Array:
        ids = np.flatnonzero(self._waiting)
        return ids if host is None else ids[self._url_groups.groups[ids, HOST] == host]

    def pruned(self) -> Array:
        ids = self.urls()
        pruned: Array = ids[self._scored(ids) < 0]
        return pruned

    def choose(self, waits: Callable[[Array], Array], budget: int | None, delay: float = 0.0, lag: int = 0) -> Choice:
        """The best URL whose host is free. `waits` gives each URL's seconds to wait, and `budget` the pages left.

        Up to `lag` pages may have been read since the scores were last brought up to date. The order is then no
        more exact than that, so a few resting links may be passed over.
        """
        if self._unheeded < lag and (choice := self._best(waits, budget, delay, lag)).url is not None:
            return choice
        if self._touched:
            self._update(whole=self._changes * _RESCORED_FOR_A_PAGE >= self.size)
        choice = self._best(waits, budget, delay, lag)
        starved = choice.wait == math.inf or max(self._changes, self._removals) * _RESCORED_FOR_A_PAGE * 10 >= self.size
        if choice.url is None and starved and not self._complete:
            self._update(whole=True)
            choice = self._best(waits, budget, delay, lag)
        return choice

    def _best(self, waits: Callable[[Array], Array], budget: int | None, delay: float, lag: int) -> Choice:
        live = self._waiting[self._shortlist] & (self._scores >= self._least(budget))
        ids, scores = self._shortlist[live], self._scores[live]
        if not len(ids):
            return Choice(None)
        wait = waits(ids)
        best = int((wait == 0).argmax())
        is_near_the_top = budget is None or best <= max(budget // _SURE_OF_A_TURN, lag // 2)
        if wait[best] == 0 and (is_near_the_top or scores[best] > 1):
            return Choice(int(ids[best]))
        # With a budget, a free connection is no reason to fetch a poor link while better ones rest.
        soon = scores[(wait <= delay + _WORTH_WAITING) & (scores <= 1)]
        if wait[best] == 0 and scores[best] >= _NEARLY_AS_GOOD * soon[0] - 1e-6:
            return Choice(int(ids[best]))
        return Choice(None, float(wait[wait > 0].min()))

    def _least(self, budget: int | None) -> float:
        """Redirects and retries, and then seeds, keep their places in the budget while their hosts rest."""
        if budget is None or budget > self._follow_ups + self._seeds:
            return 0.0
        return SEED if budget > self._follow_ups else FOLLOW_UP

    def _count(self, pins: Array, step: int) -> None:
        self._seeds += step * int(np.count_nonzero(pins == SEED))
        self._follow_ups += step * int(np.count_nonzero(pins == FOLLOW_UP))

    def _update(self, whole: bool) -> None:
        if whole:
            ids, self._changes, self._removals = self.urls(), 0, 0
        else:
            ids = distinct(np.concatenate([self._shortlist, *self._touched]))
            ids = ids[self._waiting[ids]]
        self._touched.clear()
        self._unheeded = 0
        scores = self._scored(ids)
        order = np.argsort(-scores, kind="stable")  # among equals, the first found
        if len(order) > (_SHORTLIST if whole else 2 * max(_SHORTLIST, len(self._shortlist) // 2 + 1)):
            order = self._cut(ids, order)
        self._complete = len(order) == self.size
        self._shortlist, self._scores = ids[order], scores[order]

    def _cut(self, ids: Array, order: Array) -> Array:
        """The best of all, and the best few of each host, so that a resting host does not hold the others up."""
        hosts = self._url_groups.groups[ids[order], HOST]
        by_host = np.argsort(hosts, kind="stable")
        in_order = hosts[by_host]
        leaders = np.sort(by_host[np.arange(len(hosts)) - np.searchsorted(in_order, in_order) < _FROM_EACH_HOST])
        kept: Array = order[distinct(np.concatenate([np.arange(_SHORTLIST), leaders[:_SHORTLIST]]))]
        return kept

    def _scored(self, ids: Array) -> Array:
        scores: Array = self._pins[ids].astype(float)
        free = np.flatnonzero(scores == 0)
        for start in range(0, len(free), _CHUNK):
            scores[free[start : start + _CHUNK]] = self._rank(ids[free[start : start + _CHUNK]])
        return scores
