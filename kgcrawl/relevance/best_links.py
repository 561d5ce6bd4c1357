"""The common part of the link scorers that learn nothing: a URL is as good as the best link to it."""

from abc import ABC, abstractmethod

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.observation import Observation
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.url_groups import UrlGroups


class BestLinks(Checkpointable, ABC):
    threshold = 0.0
    checkpointed: tuple[str, ...] = ("best",)

    def __init__(self, url_groups: UrlGroups) -> None:
        self.url_groups = url_groups
        self.best: Array = np.zeros(0)

    @abstractmethod
    def scores(self, page: PageWords, relevance: float) -> Array: ...

    def order(self, urls: Array) -> Array:
        order: Array = self.best[urls]
        return order

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        scores = self.scores(page, relevance) if page else np.zeros(0)
        self.best = with_room(self.best, self.url_groups.count)
        self.best[seen.targets] = np.maximum(self.best[seen.targets], scores)
        return scores

    def priorities(self, urls: Array) -> tuple[Array, Array]:
        self.best = with_room(self.best, self.url_groups.count)
        return self.order(urls), self.best[urls]

    def choose(self, url: int) -> tuple[float, dict[str, float]]:
        priority, best = self.priorities(np.array([url]))
        return float(priority[0]), {"best link": float(best[0])}
