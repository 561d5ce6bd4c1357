"""Parsing on a Dask cluster, through Dask's own executor."""

import logging
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import dask
import pebble
from distributed import Client, KilledWorker

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.parser_pool import ParserPool
from kgcrawl.parse.strings import one_line
from kgcrawl.parse.worker import ParseResult, parse_or_fail, timed_out
from kgcrawl.processes.futures import abort, settle
from kgcrawl.version import __version__

PATIENCE = 30.0  # seconds for which the scheduler may be silent or without workers
_CONNECT_SECONDS = 5.0
_POLL_SECONDS = 0.25
_BATCH = 8  # pages in a task, since a task costs Dask more than most pages cost to parse
_LINGER_SECONDS = 0.02  # for which a busy cluster's next task waits to be filled
_LOGGERS = (logging.getLogger("distributed"), logging.getLogger("distributed.client"))  # each has a level of its own

_Job = tuple[Response, Future[ParseResult]]


class Cluster(ParserPool):
    """A Dask cluster. Making one waits until the scheduler has answered and a worker has been found fit."""

    def __init__(self, address: str, limits: Limits, user_agent: str | None = None, patience: float = PATIENCE) -> None:
        self.capacity = 0
        self._address, self._limits, self._patience = address, limits, patience
        self._user_agent = user_agent
        self._task = _make_task()
        self._lock = threading.Lock()
        self._pending: set[Future[ParseResult]] = set()
        self._waiting: SimpleQueue[_Job] = SimpleQueue()
        self._closed = threading.Event()
        self._error: CrawlError | None = None
        self._log_levels = [logger.level for logger in _LOGGERS]
        for logger in _LOGGERS:
            logger.setLevel(logging.CRITICAL + 1)  # it logs tracebacks for what we report in a line
        self._client = self._connect()
        self._executor = self._client.get_executor(pure=False)
        try:
            self._wait_for_workers()
            _unpack(self._call([]).result())
        except BaseException as error:
            explained = self._explained(error) if isinstance(error, Exception) else error
            self.close()
            raise explained from None
        for duty in (self._watch, self._dispatch):
            threading.Thread(target=self._run, args=(duty,), name="kgcrawl-cluster", daemon=True).start()

    def submit(self, response: Response) -> Future[ParseResult]:
        future: Future[ParseResult] = Future()
        with self._lock:
            if not self._closed.is_set():
                self._pending.add(future)
                self._waiting.put((response, future))
                return future
        abort(future, self._error)
        return future

    def close(self) -> None:
        self._end(None)
        with suppress(Exception):
            self._client.close(timeout=1)
        if self._error is None:  # after a failure, Dask goes on logging while it gives up
            for logger, level in zip(_LOGGERS, self._log_levels, strict=True):
                logger.setLevel(level)

    def _end(self, error: CrawlError | None) -> None:
        with self._lock:
            if self._closed.is_set():
                return
            self._error = error
            self._closed.set()
            pending, self._pending = self._pending, set()
        for future in pending:
            abort(future, error)

    def _connect(self) -> Client:
        seconds = min(self._patience, _CONNECT_SECONDS)
        try:  # Dask's own timeout does not cover a server that accepts and then says nothing
            client: Client = _on_a_thread(Client, self._address, set_as_default=False, timeout=seconds).result(
                2 * seconds
            )
        except Exception as error:
            raise CrawlError(
                f"no Dask scheduler answers at {self._address} ({_brief(error)}); "
                "start one with `dask scheduler`, or correct --scheduler"
            ) from None
        return client

    def _run(self, duty: Callable[[], None]) -> None:
        try:
            while not self._closed.is_set():
                duty()
        except Exception as error:
            self._end(self._explained(error))

    def _watch(self) -> None:
        self._wait_for_workers()
        self._closed.wait(_POLL_SECONDS)

    def _wait_for_workers(self) -> None:
        deadline = time.monotonic() + self._patience
        while not (threads := self._client.nthreads(callback_timeout=self._patience)):
            if time.monotonic() > deadline:
                raise CrawlError(
                    f"the Dask cluster has had no workers for {self._patience:g} s; "
                    f"start some with `dask worker {self._address}` and run again"
                )
            time.sleep(_POLL_SECONDS)
        self.capacity = sum(threads.values())

    def _dispatch(self) -> None:
        try:
            jobs = [self._waiting.get(timeout=_POLL_SECONDS)]
        except Empty:
            return
        is_busy = len(self._pending) > 1 + self._waiting.qsize()
        if is_busy and self._waiting.qsize() < _BATCH:
            time.sleep(_LINGER_SECONDS)
        self._send(jobs + [self._waiting.get() for _ in range(min(self._waiting.qsize(), _BATCH - 1))])

    def _send(self, jobs: list[_Job]) -> None:
        self._call([response for response, _ in jobs]).add_done_callback(partial(self._finish, jobs))

    def _call(self, responses: list[Response]) -> Future[bytes | str]:
        """Only bytes travel, so the scheduler needs no kgcrawl. Without responses, this tries a worker's fitness."""
        request = pickle.dumps((responses, self._limits, self._user_agent))
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):  # a page may be large
            task: Future[bytes | str] = self._executor.submit(self._task, __version__, request)
        return task

    def _finish(self, jobs: list[_Job], task: Future[bytes | str]) -> None:
        try:
            results = self._results(jobs, task)
        except Exception as error:
            self._end(self._explained(error))
            return
        for (_, future), result in zip(jobs, results, strict=False):
            with self._lock:
                self._pending.discard(future)
            settle(future, result)

    def _results(self, jobs: list[_Job], task: Future[bytes | str]) -> list[ParseResult]:
        """There are none yet when the pages have been sent again."""
        try:
            return _unpack(task.result())
        except KilledWorker:  # Dask gives a task up once it has lost several workers to it
            if len(jobs) == 1:
                detail = "every Dask worker that was given it was lost"
                return [Failure(jobs[0][0].url, Reason.ANALYSIS_FAILED, detail, retry=True)]
        for job in jobs:  # one at a time, so that a page that kills workers costs no other
            self._send([job])
        return []

    def _explained(self, error: BaseException) -> CrawlError:
        if isinstance(error, CrawlError):
            return error
        if self._client.status != "running" or isinstance(error, OSError | CancelledError):
            return CrawlError(f"lost the Dask scheduler at {self._address}; start it again, and run again to resume")
        return CrawlError(
            f"the Dask cluster cannot parse pages ({_brief(error)}); "
            "give it the same versions of Python, Dask and kgcrawl as here"
        )


def parse_batch(request: bytes) -> bytes | str:
    """What a Dask worker runs: the pickled results, or what is wrong with this worker."""
    responses, limits, user_agent = pickle.loads(request)
    try:
        return pickle.dumps([_parse_in_time(response, limits, user_agent) for response in responses])
    except CrawlError as error:
        return str(error)


def _parse_in_time(response: Response, limits: Limits, user_agent: str | None) -> ParseResult:
    """Dask cannot stop a task, so a page that is overdue is left to finish on a thread, and its result is dropped."""
    try:
        result: ParseResult = _on_a_thread(parse_or_fail, response, limits, user_agent).result(limits.parse_seconds)
    except TimeoutError:
        return timed_out(response, limits)
    return result


def _on_a_thread(function: Callable[..., Any], *arguments: Any, **options: Any) -> Future[Any]:
    future: Future[Any] = pebble.concurrent.thread(function)(*arguments, **options)
    return future


def _make_task() -> Callable[[str, bytes], bytes | str]:
    """A nested function is sent whole, so it can run on a worker that lacks kgcrawl, and say so."""

    def parse_pages(version: str, request: bytes) -> bytes | str:
        cure = f"install kgcrawl {version} on every worker, restart them and run again"
        try:
            from kgcrawl.version import __version__ as found

            if found != version:
                return f"has kgcrawl {found}; {cure}"
            import kgcrawl.parse.parser  # noqa: F401
            from kgcrawl.parse.cluster import parse_batch
        except ImportError as error:
            return f"cannot load kgcrawl ({error}); {cure}"
        return parse_batch(request)

    return parse_pages


def _unpack(answer: bytes | str) -> list[ParseResult]:
    if isinstance(answer, str):
        raise CrawlError(f"a Dask worker {one_line(answer)}")
    results: list[ParseResult] = pickle.loads(answer)
    return results


def _brief(error: BaseException) -> str:
    return one_line(str(error), 120) or type(error).__name__
