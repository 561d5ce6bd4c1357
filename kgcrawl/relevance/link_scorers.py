"""The link side of a strategy: the protocol, and the link scorers that learn nothing."""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.link_texts import LinkTexts
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.url_groups import UrlGroups


class LinkScorer(Protocol):
    """The signal that orders the frontier. A page's `relevance` runs from 0 to 1."""

    threshold: float  # the default of --link-threshold
    calibrated: bool  # whether a URL's relevance can be read as a probability

    def scores(self, page: PageWords, relevance: float) -> Array:
        """For each link of a page, its relevance from 0 to 1."""

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        """Learn from a visit, and return the `scores` of its links."""

    def revise(self, url_ids: Array, relevances: Array) -> None:
        """Learn that pages which were observed are now judged otherwise, by the user or with hindsight."""

    def priorities(self, url_ids: Array) -> tuple[Array, Array]:
        """For each URL, from 0 to 1: its priority, and the relevance that the link threshold applies to."""

    def choose(self, url_id: int) -> tuple[float, dict[str, float]]:
        """The priority of a URL that is about to be fetched, and its score components by name."""

    def state(self) -> dict[str, Array]: ...

    def restore(self, arrays: dict[str, Array]) -> None: ...


class BestLinks(Checkpointable, ABC):
    """A link scorer for which a URL is as good as the best link to it."""

    threshold = 0.0
    calibrated = False
    checkpointed: tuple[str, ...] = ("best",)

    def __init__(self, url_groups: UrlGroups) -> None:
        self.url_groups = url_groups
        self.best: Array = np.zeros(0)

    @abstractmethod
    def scores(self, page: PageWords, relevance: float) -> Array: ...

    def order(self, url_ids: Array) -> Array:
        """The URLs' priorities."""
        order: Array = self.best[url_ids]
        return order

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        scores = self.scores(page, relevance) if page else np.zeros(0)
        self.best = with_room(self.best, self.url_groups.count)
        self.best[seen.targets] = np.maximum(self.best[seen.targets], scores)
        return scores

    def revise(self, url_ids: Array, relevances: Array) -> None:
        """Verdicts do not decide the order here, so there is nothing to revise."""

    def priorities(self, url_ids: Array) -> tuple[Array, Array]:
        self.best = with_room(self.best, self.url_groups.count)
        return self.order(url_ids), self.best[url_ids]

    def choose(self, url_id: int) -> tuple[float, dict[str, float]]:
        priority, best = self.priorities(np.array([url_id]))
        return float(priority[0]), {"best link": float(best[0])}


class BreadthFirst(BestLinks):
    """A general crawler's order: nearest to a seed first. Links are still scored, for the graph and a threshold."""

    def __init__(self, url_groups: UrlGroups, matcher: Matcher) -> None:
        super().__init__(url_groups)
        self._matcher = matcher

    def scores(self, page: PageWords, relevance: float) -> Array:
        return LinkTexts(page, self._matcher, np.zeros(len(page.link_words))).scores(relevance)

    def order(self, url_ids: Array) -> Array:
        order: Array = 1 / (1 + self.url_groups.depth[url_ids])
        return order
