"""What a run reports, and who hears it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    """Why a run stopped."""

    BUDGET = "budget-spent"
    FRONTIER_EMPTY = "frontier-empty"
    EXHAUSTED = "topic-exhausted"
    PRUNED = "below-link-threshold"
    TIME = "time-up"
    SUSPENDED = "sites-set-aside"
    NO_PAGE = "no-page"
    INTERRUPTED = "interrupted"
    FAILED = "failed"
    CUT_OFF = "cut-off"
    DONE = "done"

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self]


_DESCRIPTIONS = {
    Outcome.BUDGET: "the page budget is spent; raise --max-pages, or give --more-pages, to go on",
    Outcome.FRONTIER_EMPTY: "the frontier is empty: there are no more links to follow",
    Outcome.EXHAUSTED: "the topic is exhausted: no waiting link looks promising; give --max-pages to go on anyway",
    Outcome.PRUNED: "every waiting link is below the link threshold; lower --link-threshold to go on",
    Outcome.TIME: "the time is up; the same command goes on from here",
    Outcome.SUSPENDED: "the only links left are on sites that cannot be crawled now; the same command tries them again",
    Outcome.NO_PAGE: "no seed gave a page; check the addresses and the network, and run it again",
    Outcome.INTERRUPTED: "it was interrupted; the same command goes on from here",
    Outcome.FAILED: "of an error; the same command goes on from here",
    Outcome.CUT_OFF: "it was cut off; the same command goes on from here",
    Outcome.DONE: "it was done",
}


class Progress(NamedTuple):
    """How far a run has come."""

    requested: int
    budget: int | None
    relevant: int | None  # provisional: all pages are judged again at the end; None in a refresh
    frontier: int
    pause: float = 0.0  # seconds until a host is free, when no request is out


@dataclass(frozen=True)
class Watcher:
    """Callbacks that hear of a run as it goes. `stage` hears of each step that is not fetching, as it begins."""

    tell: Callable[[str], None] = lambda message: None
    progress: Callable[[Progress], None] = lambda progress: None
    stage: Callable[[str], None] = lambda step: None
