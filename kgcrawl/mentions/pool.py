"""Find the mentions of many pages: in this process at first, and in worker processes once they are worth starting."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, Self

from kgcrawl.mentions.model import PageMentions
from kgcrawl.topic.model import Topic

if TYPE_CHECKING:
    from kgcrawl.hownet.dictionary import HowNet
    from kgcrawl.mentions.finder import MentionFinder
    from kgcrawl.processes.pool import WorkerPool

WORTH_WORKERS = 5.0  # seconds of finding; a worker takes a second or more to load the topic
WORTH_SHARE = 0.25  # of the time so far; for less, a worker is not worth its memory
_MOST_WORKERS = 4  # each holds the whole topic

_finder_of_worker: "MentionFinder"


class PageText(NamedTuple):
    """The arguments of `MentionFinder.read_page`."""

    title: str
    text: str
    boilerplate: Sequence[tuple[int, int]]


class FinderPool:
    """`hownet` is the data that the topic was aligned to. `share` is that of the machine's cores which it may use."""

    def __init__(self, topic: Topic, hownet: "HowNet | None", share: float = 1.0) -> None:
        self._topic, self._hownet, self._share = topic, hownet, share
        self.workers = 0  # that have been started
        self._pool: WorkerPool | None = None
        self._seconds, self._opened = 0.0, time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.close()

    def submit(self, pages: list[PageText]) -> Future[list[PageMentions]]:
        """The future may raise what `WorkerPool.submit` says."""
        if self._pool:
            return self._pool.submit(_read_in_worker, pages)
        future: Future[list[PageMentions]] = Future()
        future.set_result(self.read(pages))
        if self._seconds >= max(WORTH_WORKERS, WORTH_SHARE * (time.monotonic() - self._opened)):
            from kgcrawl.processes.pool import WorkerPool, cores

            self.workers = min(max(1, int(self._share * cores())), _MOST_WORKERS)
            self._pool = WorkerPool(self.workers, partial(_prepare, self._topic.to_json(), self._hownet))
        return future

    def read(self, pages: list[PageText]) -> list[PageMentions]:
        """In this process."""
        finder, started = self._finder, time.thread_time()
        found = [finder.read_page(*page) for page in pages]
        self._seconds += time.thread_time() - started
        return found

    @cached_property
    def _finder(self) -> "MentionFinder":
        from kgcrawl.mentions.finder import MentionFinder

        return MentionFinder(self._topic, self._hownet)


def _prepare(topic: str, hownet: "HowNet | None") -> None:
    from kgcrawl.mentions.finder import MentionFinder

    global _finder_of_worker
    _finder_of_worker = MentionFinder(Topic.from_json(topic), hownet)


def _read_in_worker(pages: list[PageText]) -> list[PageMentions]:
    return [_finder_of_worker.read_page(*page) for page in pages]
