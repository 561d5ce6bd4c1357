"""What a strategy is made of: a page scorer and a link scorer."""

from typing import NamedTuple, Protocol

from kgcrawl.arrays import Array
from kgcrawl.relevance.observation import Observation
from kgcrawl.relevance.page_words import PageWords


class Account(NamedTuple):
    """How a page scorer came to a page's relevance, for `explain`."""

    method: str  # in a sentence or two
    support_title: str = ""  # what `support` lists
    support: tuple[tuple[str, float], ...] = ()  # names, each with what it adds; `explain` shows the largest


class PageScorer(Protocol):
    threshold: float

    def relevance(self, page: PageWords) -> float:
        """From 0 to 1."""


class LinkScorer(Protocol):
    threshold: float

    def scores(self, page: PageWords, relevance: float) -> Array:
        """For each link of a page, its relevance from 0 to 1."""

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        """Learn from a visit, and return the `scores` of its links."""

    def priorities(self, urls: Array) -> tuple[Array, Array]:
        """For each URL, from 0 to 1: its priority, and the relevance that the link threshold applies to."""

    def choose(self, url: int) -> tuple[float, dict[str, float]]:
        """The priority of a URL that is about to be fetched, and what it rests on."""

    def state(self) -> dict[str, Array]: ...

    def restore(self, arrays: dict[str, Array]) -> None: ...
