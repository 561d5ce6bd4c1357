"""What the crawl sees of the workers that analyse its pages, wherever they run."""

from abc import ABC, abstractmethod
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Self

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.document import Document

Outcome = Document | Failure


class ParserPool(ABC):
    capacity: int  # how many pages are analysed at once

    @abstractmethod
    def submit(self, response: Response) -> Future[Outcome]:
        """Never blocks, from any thread. The future raises CrawlError when no more pages can be analysed."""

    @abstractmethod
    def close(self) -> None:
        """Stop at once. Futures that are not done, and any asked for later, are cancelled."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def settle(future: Future[Outcome], outcome: Outcome | CrawlError | None) -> None:
    """Finish a future, unless its holder has cancelled it. None cancels it."""
    with suppress(InvalidStateError):
        if outcome is None:
            future.cancel()
        elif isinstance(outcome, CrawlError):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)
    if future.cancelled():
        future.set_running_or_notify_cancel()  # or else `wait` would not see it
