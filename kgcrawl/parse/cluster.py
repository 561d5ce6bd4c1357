"""Analysis on a Dask cluster. Its client runs in an event loop on a thread of its own."""

import asyncio
import logging
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

import dask
from distributed import Client, KilledWorker

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.parser_pool import Outcome, ParserPool, settle
from kgcrawl.parse.strings import one_line
from kgcrawl.version import __version__

PATIENCE = 30.0  # seconds for which the scheduler may be silent or without workers
_CONNECT_SECONDS = 5.0
_TRIES = 3  # Dask gives a task up after it has lost several workers, which is never the page's doing
_BATCH = 8  # pages in a task, since a task costs Dask more than most pages cost to analyse
_LINGER = 0.02  # seconds for which a busy cluster's next task waits to be filled
_LOGGER = logging.getLogger("distributed")

_Job = tuple[Response, Future[Outcome]]


class Cluster(ParserPool):
    """Made once the scheduler has answered and a worker has been found fit."""

    def __init__(self, address: str, limits: Limits, patience: float = PATIENCE) -> None:
        self.capacity = 0
        self._address, self._limits, self._patience = address, limits, patience
        self._task = _make_task()
        self._lock = threading.Lock()
        self._pending: set[Future[Outcome]] = set()
        self._waiting: asyncio.Queue[_Job] = asyncio.Queue()
        self._closed = False
        self._error: CrawlError | None = None
        self._opened = threading.Event()
        self._loop = asyncio.new_event_loop()
        self._main = self._loop.create_task(self._serve())
        threading.Thread(target=self._run, name="kgcrawl-cluster", daemon=True).start()
        try:
            self._opened.wait()
        except KeyboardInterrupt:
            self.close()
            raise
        if self._error:
            raise self._error

    def submit(self, response: Response) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        with self._lock:
            if not self._closed:
                self._pending.add(future)
                self._loop.call_soon_threadsafe(self._waiting.put_nowait, (response, future))
                return future
        settle(future, self._error)
        return future

    def close(self) -> None:
        self._end(None)

    def _end(self, error: CrawlError | None) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed, self._error = True, error
            pending, self._pending = self._pending, set()
            self._loop.call_soon_threadsafe(self._main.cancel)
        self._opened.set()
        for future in pending:
            settle(future, error)

    def _run(self) -> None:
        level = _LOGGER.level
        _LOGGER.setLevel(logging.CRITICAL + 1)  # it logs tracebacks for what we report in a line
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner, suppress(asyncio.CancelledError):
            runner.get_loop().run_until_complete(self._main)
        _LOGGER.setLevel(level)

    async def _serve(self) -> None:
        try:
            await self._connect()
            await asyncio.gather(self._try_a_worker(), self._watch(), self._dispatch())
        except Exception as error:
            self._end(self._explained(error))
        finally:
            with suppress(Exception):
                await asyncio.wait_for(self._client.close(), 1)

    async def _connect(self) -> None:
        seconds = min(self._patience, _CONNECT_SECONDS)
        try:
            self._client = Client(self._address, asynchronous=True, set_as_default=False, timeout=seconds)
            await asyncio.wait_for(self._client, 2 * seconds)
        except Exception as error:
            raise CrawlError(
                f"no Dask scheduler answers at {self._address} ({_brief(error)}); "
                "start one with `dask scheduler`, or correct --scheduler"
            ) from None

    async def _try_a_worker(self) -> None:
        await self._call([])
        await self._count_workers()
        self._opened.set()

    async def _watch(self) -> None:
        while True:
            await self._count_workers()
            await asyncio.sleep(min(1.0, self._patience / 4))

    async def _count_workers(self) -> None:
        """Returns once there are some."""
        deadline = time.monotonic() + self._patience
        while not (threads := await asyncio.wait_for(self._client.nthreads(), self._patience)):
            if time.monotonic() > deadline:
                raise CrawlError(
                    f"the Dask cluster has had no workers for {self._patience:g} s; "
                    f"start some with `dask worker {self._address}` and run again"
                )
            await asyncio.sleep(0.2)
        self.capacity = sum(threads.values())

    async def _dispatch(self) -> None:
        running: set[asyncio.Task[None]] = set()
        while True:
            jobs = [await self._waiting.get()]
            if running and self._waiting.qsize() < _BATCH:
                await asyncio.sleep(_LINGER)
            jobs += [self._waiting.get_nowait() for _ in range(min(self._waiting.qsize(), _BATCH - 1))]
            running.add(task := asyncio.create_task(self._answer(jobs)))
            task.add_done_callback(running.discard)

    async def _answer(self, jobs: list[_Job]) -> None:
        try:
            outcomes = await self._analyse([response for response, _ in jobs])
        except (Exception, asyncio.CancelledError) as error:
            self._end(self._explained(error))
            return
        with self._lock:
            if self._closed:
                return
            self._pending.difference_update(future for _, future in jobs)
        for (_, future), outcome in zip(jobs, outcomes, strict=True):
            settle(future, outcome)

    async def _analyse(self, responses: list[Response]) -> list[Outcome]:
        for _ in range(_TRIES):
            with suppress(KilledWorker):
                outcomes: list[Outcome] = await self._call(responses)
                return outcomes
        detail = "every Dask worker that was given it was lost"
        return [Failure(response.url, Reason.ANALYSIS_FAILED, detail, retry=True) for response in responses]

    async def _call(self, responses: list[Response]) -> Any:
        """Only bytes travel, so the scheduler needs no kgcrawl. Without responses, this tries the worker's fitness."""
        request = pickle.dumps((responses, self._limits))
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):  # a page may be large
            task = self._client.submit(self._task, __version__, request, pure=False)
        answer = await task
        if isinstance(answer, str):
            raise CrawlError(f"a Dask worker {one_line(answer)}")
        return pickle.loads(answer)

    def _explained(self, error: BaseException) -> CrawlError:
        if isinstance(error, CrawlError):
            return error
        if self._client.status != "running" or isinstance(error, OSError | CancelledError | asyncio.CancelledError):
            return CrawlError(f"lost the Dask scheduler at {self._address}; start it again, and run again to resume")
        return CrawlError(
            f"the Dask cluster cannot analyse pages ({_brief(error)}); "
            "give it the same versions of Python, Dask and kgcrawl as here"
        )


def _make_task() -> Callable[[str, bytes], bytes | str]:
    """A nested function is sent whole, so it can run on a worker that lacks kgcrawl, and say so."""

    def analyse_pages(version: str, request: bytes) -> bytes | str:
        cure = f"install kgcrawl {version} on every worker, restart them and run again"
        try:
            from kgcrawl.version import __version__ as found

            if found != version:
                return f"has kgcrawl {found}; {cure}"
            from kgcrawl.parse.cluster_worker import answer
        except ImportError as error:
            return f"cannot load kgcrawl ({error}); {cure}"
        return answer(request)

    return analyse_pages


def _brief(error: BaseException) -> str:
    return one_line(str(error), 120) or type(error).__name__
