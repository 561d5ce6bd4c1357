"""The workers that parse a crawl's pages, on this machine or on Dask. Importing this loads no parser."""

from abc import ABC, abstractmethod
from concurrent.futures import Future
from functools import partial
from typing import Self

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.worker import ParseResult, parse_or_fail, prepare, timed_out
from kgcrawl.processes.futures import abort, settle

__all__ = ["ParseResult", "ParserPool", "open_parser_pool"]

_MOST_BY_DEFAULT = 8  # one coordinator cannot keep more busy, and each holds its own dictionaries
_TRIES = 2  # the first worker may have been killed from outside
_NICENESS = 3  # the process that feeds the workers goes first


class ParserPool(ABC):
    """Workers that turn responses into documents."""

    capacity: int  # how many pages are parsed at once

    @abstractmethod
    def submit(self, response: Response) -> Future[ParseResult]:
        """Never blocks, from any thread. The future raises CrawlError when no more pages can be parsed."""

    @abstractmethod
    def close(self) -> None:
        """Stop at once. Futures that are not done, and any asked for later, are cancelled."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_parser_pool(
    workers: int | None, scheduler: str | None, limits: Limits, user_agent: str | None = None
) -> ParserPool:
    """Processes on this machine, by default one for each core; or, given a scheduler's address, a Dask cluster.

    `user_agent` gives the name by which a page's robots tags can address the crawler.
    """
    if scheduler is None:
        return LocalParserPool(workers, limits, user_agent)
    try:
        from kgcrawl.parse.cluster import Cluster
    except ImportError as error:
        raise CrawlError(f"--scheduler needs Dask ({error}); install it with: pip install 'kgcrawl[cluster]'") from None
    return Cluster(scheduler, limits, user_agent)


class LocalParserPool(ParserPool):
    """Worker processes on this machine. A page that hangs or kills its worker costs no other page."""

    def __init__(self, workers: int | None, limits: Limits, user_agent: str | None) -> None:
        from kgcrawl.processes.pool import WorkerPool, cores

        self.capacity = workers or min(cores(), _MOST_BY_DEFAULT)
        self._limits, self._user_agent = limits, user_agent
        self._workers = WorkerPool(self.capacity, prepare, _NICENESS)

    def submit(self, response: Response) -> Future[ParseResult]:
        future: Future[ParseResult] = Future()
        self._try(response, future, _TRIES)
        return future

    def close(self) -> None:
        self._workers.close()

    def _try(self, response: Response, future: Future[ParseResult], tries: int) -> None:
        attempt = self._workers.submit(
            parse_or_fail, response, self._limits, self._user_agent, timeout=self._limits.parse_seconds
        )
        attempt.add_done_callback(partial(self._finish, response, future, tries - 1))

    def _finish(
        self, response: Response, future: Future[ParseResult], tries_left: int, attempt: Future[ParseResult]
    ) -> None:
        from kgcrawl.processes.pool import WorkerDied, WorkersUnavailable

        if attempt.cancelled():
            abort(future, None)
            return
        match error := attempt.exception():
            case None:
                settle(future, attempt.result())
            case TimeoutError():
                settle(future, timed_out(response, self._limits))
            case WorkerDied() if tries_left:
                self._try(response, future, tries_left)
            case WorkerDied():
                settle(future, Failure(response.url, Reason.ANALYSIS_FAILED, f"its worker died twice: {error}"))
            case WorkersUnavailable():
                cure = "free some memory, lower --workers, or reinstall kgcrawl"
                abort(future, CrawlError(f"cannot start a process to parse pages ({error}); {cure}"))
            case _:
                abort(future, error)
