"""The frontier: the URLs that wait to be fetched, and which of them comes next."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array, distinct, with_room
from kgcrawl.crawl.politeness import Politeness
from kgcrawl.crawl.url_table import UrlTable

# Pins outrank every score. A follow-up is a redirect or a retry: its request has begun to use the budget.
BESIDE_SEED, SEED, FOLLOW_UP = 1.5, 2.0, 3.0
_PRUNED = -1.0
_BEST, _SOONEST = 96, 128  # the shortlist has so many of the best URLs, and of those that can be fetched soonest
_MOST_LISTED = 256  # before it is cut back to those
_RESCORED_FOR_A_PAGE = 100  # URLs, on average
_CHUNK = 1 << 15  # URLs scored at a time
_SHORTEST_TURN = 0.01  # seconds between two requests to a host that needs no delay
_NEARLY_AS_GOOD = 0.7
_SURE_OF_A_TURN = 100  # a link is fetched anyway if the budget is this many times its place in the queue


class Choice(NamedTuple):
    """The next URL; or if none can be fetched now, the seconds until one may be."""

    url_id: int | None
    wait: float = math.inf


class Frontier:
    """A priority queue whose priorities change with every page, and whose hosts come and go with their delays.

    URLs are chosen from a shortlist. It, and the URLs that a new page links to, are scored again at once. The whole
    frontier follows at an interval that grows with it, so that the cost for a page stays the same.
    """

    def __init__(self, table: UrlTable, politeness: Politeness, rank: Callable[[Array], Array]) -> None:
        """`rank` gives priorities of up to 1; a negative one means that the URL is not to be fetched for now."""
        self.size = 0
        self._table, self._politeness, self._rank = table, politeness, rank
        self._waiting: Array = np.zeros(0, bool)  # this and the next two are by URL
        self._pins: Array = np.zeros(0, np.float32)
        self._scores: Array = np.zeros(0)  # as they were last computed
        self._shortlist: Array = np.zeros(0, np.intp)  # best first
        self._best_unlisted: Array = np.zeros(0)  # by host: no URL off the shortlist scored more
        self._touched: list[Array] = []
        self._pages_since_whole = 0.0  # read since the whole was last scored
        self._removed_since_whole = 0
        self._pages_unheeded = 0.0  # read since any URL was last scored
        self._is_settled = False  # whether nothing at all has changed since the whole was last scored
        self._seeds = self._follow_ups = 0

    def add(self, url_ids: Sequence[int] | Array, pin: float = 0.0) -> None:
        count = len(self._table)
        self._waiting, self._pins = with_room(self._waiting, count), with_room(self._pins, count)
        self._scores = with_room(self._scores, count)
        self._best_unlisted = with_room(self._best_unlisted, len(self._table.host_names), fill=_PRUNED)
        added = distinct(np.asarray(url_ids, np.intp))
        self.size += int(np.count_nonzero(~self._waiting[added]))
        self._waiting[added] = True
        if pin:
            self._count_pins(self._pins[added], -1)
            self._pins[added] = np.maximum(self._pins[added], pin)
            self._count_pins(self._pins[added], 1)
            self._pages_unheeded = math.inf
        self._touched.append(added)
        self._is_settled = False

    def has(self, url_id: int) -> bool:
        return url_id < len(self._waiting) and bool(self._waiting[url_id])

    def remove(self, url_id: int) -> None:
        if self.has(url_id):
            if self._pins[url_id]:
                self._count_pins(self._pins[url_id], -1)
            self._waiting[url_id], self._pins[url_id] = False, 0
            self.size -= 1
            self._removed_since_whole += 1
            self._is_settled = False

    def touch(self, url_ids: Array | None = None) -> None:
        """A page has been read, and brought new evidence about these URLs."""
        self._touched.append(
            self._shortlist if url_ids is None else url_ids[url_ids < len(self._waiting)].astype(np.intp)
        )
        self._pages_since_whole += 1
        self._pages_unheeded += 1
        self._is_settled = False

    def touch_all(self) -> None:
        """The evidence about every URL has changed."""
        self.touch()
        self._pages_since_whole = self._pages_unheeded = math.inf

    def url_ids(self, host: int | None = None) -> Array:
        if host is None:
            return np.flatnonzero(self._waiting)
        count = min(len(self._waiting), len(self._table))
        return np.flatnonzero(self._waiting[:count] & (self._table.hosts[:count] == host))

    def is_pruned(self, url_ids: Array) -> Array:
        is_pruned: Array = self._score(url_ids) < 0
        return is_pruned

    def choose(self, budget: int | None, lag: int = 0) -> Choice:
        """The best URL whose host is free, given the pages left in the `budget`.

        Up to `lag` pages may have been read since the scores were last brought up to date. The order is then no
        more exact than that, so a few resting links may be passed over.
        """
        if self._pages_unheeded < lag and (choice := self._best(budget, lag)).url_id is not None:
            return choice
        if self._removed_since_whole >= max(_BEST, self.size // _RESCORED_FOR_A_PAGE):  # the best may be used up
            self._update(whole=True)
        elif self._touched:
            self._update(whole=self._pages_since_whole * _RESCORED_FOR_A_PAGE >= self.size)
        choice = self._best(budget, lag)
        if choice.url_id is None and self._recall_free_hosts(budget):
            self._update(whole=False)
            choice = self._best(budget, lag)
        if choice == Choice(None, math.inf) and not self._is_settled:
            self._update(whole=True)
            choice = self._best(budget, lag)
        return choice

    def _best(self, budget: int | None, lag: int) -> Choice:
        url_ids = self._eligible(self._shortlist, budget)
        if not len(url_ids):
            return Choice(None)
        waits, scores = self._politeness.waits(url_ids), self._scores[url_ids]
        best = int((waits == 0).argmax())
        if waits[best] > 0:
            return Choice(None, float(waits.min()))
        if budget is None or scores[best] > 1 or best <= max(budget // _SURE_OF_A_TURN, lag // 2):
            return Choice(int(url_ids[best]))
        # With a budget, a free connection is no reason to fetch a poor link while better ones rest for a moment.
        rivals = scores[self._politeness.is_worth_waiting_for(url_ids, waits) & (scores <= 1)]
        if not len(rivals) or scores[best] >= _NEARLY_AS_GOOD * rivals[0]:
            return Choice(int(url_ids[best]))
        return Choice(None, float(waits[:best].min()))

    def _eligible(self, url_ids: Array, budget: int | None) -> Array:
        eligible: Array = url_ids[self._waiting[url_ids] & (self._scores[url_ids] >= self._least_score(budget))]
        return eligible

    def _least_score(self, budget: int | None) -> float:
        """Follow-ups, and then seeds, keep their places in the budget while their hosts rest."""
        if budget is None or budget > self._follow_ups + self._seeds:
            return 0.0
        return SEED if budget > self._follow_ups else FOLLOW_UP

    def _count_pins(self, pins: Array, step: int) -> None:
        self._seeds += step * int(np.count_nonzero(pins == SEED))
        self._follow_ups += step * int(np.count_nonzero(pins == FOLLOW_UP))

    def _recall_free_hosts(self, budget: int | None) -> bool:
        """If a free host has URLs and none is on the shortlist, touch the best of the hosts that are missing there."""
        hosts = self._table.hosts
        is_missing = self._best_unlisted >= self._least_score(budget)
        is_missing[hosts[self._eligible(self._shortlist, budget)]] = False
        missing = np.flatnonzero(is_missing)
        waits = self._politeness.host_waits(missing)
        if not (waits == 0).any():
            return False
        is_missing[missing[np.lexsort((-self._best_unlisted[missing], waits))[_SOONEST:]]] = False
        url_ids = self.url_ids()
        url_ids = url_ids[is_missing[hosts[url_ids]]]
        scores = self._scores[url_ids]
        self._best_unlisted[is_missing] = _PRUNED
        self._note_unlisted(url_ids)
        at_the_top = url_ids[scores == self._best_unlisted[hosts[url_ids]]]
        self._touched.append(at_the_top[np.unique(hosts[at_the_top], return_index=True)[1]])  # one for each host
        self._touched.append(url_ids[np.argpartition(-scores, _BEST)[:_BEST]] if len(url_ids) > _BEST else url_ids)
        return True

    def _update(self, whole: bool) -> None:
        """Score the shortlist and the touched URLs, or every URL, and draw up the shortlist again."""
        if whole:
            url_ids, self._is_settled = self.url_ids(), True
            self._pages_since_whole = self._removed_since_whole = 0
            self._best_unlisted[:] = _PRUNED
        else:
            url_ids = distinct(np.concatenate([self._shortlist, *self._touched]))
            url_ids = url_ids[self._waiting[url_ids]]
        self._touched.clear()
        self._pages_unheeded = 0
        self._scores[url_ids] = scores = self._score(url_ids)
        self._shortlist = url_ids[np.argsort(-scores, kind="stable")]  # among equals, the first found
        if len(url_ids) > (_BEST if whole else _MOST_LISTED):
            self._cut()

    def _cut(self) -> None:
        """Keep the best URLs and those that can be fetched soonest, so that resting hosts do not fill the shortlist."""
        hosts = self._table.hosts[self._shortlist]
        by_host = np.argsort(hosts, kind="stable")
        sorted_hosts = hosts[by_host]
        turns = np.empty(len(hosts))  # how many better URLs each one's host has
        turns[by_host] = np.arange(len(hosts)) - np.searchsorted(sorted_hosts, sorted_hosts)
        near = np.flatnonzero((turns < _SOONEST) & (self._scores[self._shortlist] >= 0))
        due = self._politeness.host_waits(hosts[near]) + turns[near] * max(self._politeness.delay, _SHORTEST_TURN)
        is_kept = np.arange(len(hosts)) < _BEST
        is_kept[near[np.argsort(due, kind="stable")[:_SOONEST]]] = True
        self._note_unlisted(self._shortlist[~is_kept])
        self._shortlist = self._shortlist[is_kept]

    def _note_unlisted(self, url_ids: Array) -> None:
        np.maximum.at(self._best_unlisted, self._table.hosts[url_ids], self._scores[url_ids])

    def _score(self, url_ids: Array) -> Array:
        scores: Array = self._pins[url_ids].astype(float)
        unpinned = np.flatnonzero(scores == 0)
        for start in range(0, len(unpinned), _CHUNK):
            chunk = unpinned[start : start + _CHUNK]
            scores[chunk] = self._rank(url_ids[chunk])
        return scores
