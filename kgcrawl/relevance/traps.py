"""Patterns of URL that are not worth their requests: traps, such as a calendar, and machinery, such as edit links."""

import re

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.fetch.urls import origin
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.url_groups import ACTION, GROUPS, IS_TOOL, SHAPE, UrlGroups

_SLOTS = 1 << 22  # for the pairs of words that have been said; it is emptied when a quarter are taken
_PAIR_HASH = 1_000_003, 7_919, 31  # for the first word, the second, and the family
_SAMPLE = 400  # words of a page
_LEAST_NEWS = 0.03  # the share of new pairs that a page needs not to be stale
_A_DATE = 6  # new pairs, as the names of a day and a month bring: too few to show that a family has news
_GRACE = 2  # stale pages that cost a family nothing
_PATIENCE = 5  # more stale pages, after which its priority has fallen to about a third
_MOST_STALENESS = 40
_UNREAD, _FRESH, _STALE = range(3)

_WASTED = frozenset({VisitKind.COPY, VisitKind.JUNK, VisitKind.NOINDEX})
_FORGIVEN = 3  # wasted requests, for each page that a pattern gives
_SHAPE_GRACE = 1  # wasted request; an action gets none
_TOOL_DEBT = 2  # that a URL starts with if it looks like a tool; a real page from its pattern cancels it
_FOR_A_WASTE = 1.5  # the natural logarithm of what each further one divides the priority by
_MOST_DEBT = 8
_LINKED_ELSEWHERE = -1

_CALENDAR = re.compile(
    r"""[ck]alend | (?<![a-z])(?:i?cal|agenda|rili|year|month|week|day|date)(?![a-z]) | %E6%97%A5%E5%8E%86  # 日历
      | (?<!\d)[12]\d{3}[-/](?:0?[1-9]|1[0-2])(?!\d) | [?&]y=\d{4}(?!\d)
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Traps(Checkpointable):
    """It lowers the priority of two kinds of URL, so that they wait for all others.

    A *family* of URLs with one shape is stale when its pages say nothing new: the family has already said nearly all
    their pairs of words, numbers aside. A shape or an action is in *debt* when its URLs give noindex pages, copies and
    junk, and hardly a real page.
    """

    checkpointed = ("said", "filled", "staleness", "news", "debt", "finder")

    def __init__(self, url_groups: UrlGroups) -> None:
        self._url_groups = url_groups
        self.said: Array = np.zeros(_SLOTS, bool)
        self.filled = 0
        self.staleness: Array = np.zeros(GROUPS, np.float32)  # by family: about its stale pages in a row
        self.news: Array = np.zeros(0, np.uint8)  # by URL: whether its page was stale
        self.debt: Array = np.zeros(GROUPS, np.int32)  # by shape and by action
        self.finder: Array = np.zeros(0, np.int32)  # by URL: the noindex page that first linked to it, plus 1

    def observe(self, chosen: int, url_id: int, content: Array) -> None:
        """Learn whether the words of a page, in order, are news in the family of the URL that was chosen for it."""
        self.news = with_room(self.news, self._url_groups.count)
        if self.news[url_id] != _UNREAD:  # a refresh finds the same words, which says nothing of the family
            return
        family = int(self._url_groups.groups[chosen, SHAPE])
        words = content[:: len(content) // _SAMPLE + 1]
        pairs = (words[:-1] * _PAIR_HASH[0] + words[1:] * _PAIR_HASH[1] + family * _PAIR_HASH[2]) % _SLOTS
        new = len(pairs) - int(np.count_nonzero(self.said[pairs]))
        if self.filled > _SLOTS // 4:
            self.said[:], self.filled = False, 0
        self.said[pairs] = True
        self.filled += new
        is_stale = new <= 1 + _LEAST_NEWS * len(pairs)
        self.news[url_id] = _STALE if is_stale else _FRESH
        if is_stale:
            self.staleness[family] += 1
        elif new > _A_DATE:
            self.staleness[family] /= 2

    def count_waste(self, seen: Observation) -> None:
        """Charge a visit that gave no page of its own to its URL's shape and action, or credit one that did."""
        groups = self._url_groups.groups
        self.finder = with_room(self.finder, self._url_groups.count)
        if seen.kind is VisitKind.PAGE:
            self.debt[groups[seen.chosen, (SHAPE, ACTION)]] -= _FORGIVEN
            # A list that asks not to be indexed, such as a blog's second page, pays its way by what only it leads to.
            if (finder := int(self.finder[seen.chosen]) - 1) >= 0:
                self.debt[groups[finder, (SHAPE, ACTION)]] -= 1
        elif seen.kind in _WASTED:
            self.debt[groups[seen.chosen, (SHAPE, ACTION)]] += 1
        elif seen.kind is VisitKind.FAILURE:  # a few dead links say little of their folder
            self.debt[groups[seen.chosen, ACTION]] += 1
        self.debt[0] = 0  # it stands for no action
        if seen.kind is VisitKind.NOINDEX:
            self.finder[seen.targets[self.finder[seen.targets] == 0]] = seen.chosen + 1
        else:
            self.finder[seen.targets] = _LINKED_ELSEWHERE

    def count_detour(self, url_id: int) -> None:
        """Charge a URL that only redirected to one that the crawl already had."""
        if action := self._url_groups.groups[url_id, ACTION]:
            self.debt[action] += 1

    def damping(self, url_ids: Array) -> Array:
        """What to multiply the URLs' priorities by."""
        groups = self._url_groups.groups.take(url_ids, axis=0)
        shapes, actions = groups[:, SHAPE], groups[:, ACTION]
        staleness = np.minimum(np.maximum(self.staleness.take(shapes) - _GRACE, 0), _MOST_STALENESS)
        debt = np.maximum(self.debt.take(shapes) - _SHAPE_GRACE, self.debt.take(actions))
        debt += _TOOL_DEBT * groups[:, IS_TOOL]
        damping: Array = np.exp(-staleness / _PATIENCE - _FOR_A_WASTE * np.minimum(np.maximum(debt, 0), _MOST_DEBT))
        return damping

    def staleness_of(self, url_id: int) -> float:
        """About the number of stale pages that the URL's family has had in a row."""
        return float(self.staleness[self._url_groups.groups[url_id, SHAPE]])

    def is_stale(self, url_id: int) -> bool:
        return url_id < len(self.news) and bool(self.news[url_id] == _STALE)


def is_calendar(url: str) -> bool:
    """Whether a URL's path or query holds a date, or a word for one."""
    return bool(_CALENDAR.search(url, len(origin(url))))
