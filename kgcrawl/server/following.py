"""Keep up with a crawl in the background, so that no request waits while something is derived from it."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from kgcrawl.errors import KgcrawlError
from kgcrawl.processes.pool import WorkerDied, WorkerPool, WorkersUnavailable
from kgcrawl.rdf.parts import ALL, CORE, Part
from kgcrawl.server import explain_worker
from kgcrawl.server.catalog import read_catalog
from kgcrawl.server.graph_worker import Source, update_and_pin
from kgcrawl.server.limits import Busy, Failed
from kgcrawl.store.search import update_index

Answer = TypeVar("Answer")

PATIENCE_SECONDS = 0.5  # for which a view waits for slow work, before it says that this goes on
_LEAST_PAUSE, _LONGEST_PAUSE = 1.0, 3.0  # between updates; within these, as long as the last one took
_MOST_UNCOLLECTED = 32
_SMALL_CRAWL = 500  # pages. Its whole graph is made at once; of a larger one, each part when a query first reads it


class FollowedCrawl:
    """A crawl's folder, with its catalog, graph, search index and explainer kept current."""

    def __init__(self, folder: Path, hownet: str | None, tell: Callable[[str], None]) -> None:
        self.folder, self.hownet = folder.resolve(), hownet
        self.catalog = read_catalog(folder)
        self._tell, self._told = tell, deque[str](maxlen=4)
        self._source: Source | None = None
        self._wanted_parts = frozenset(ALL if len(self.catalog.ranked) <= _SMALL_CRAWL else CORE)
        self._index: Path | None = None
        self._graph_problem = self._index_problem = ""
        self._graph_tried, self._index_tried = asyncio.Event(), asyncio.Event()
        self._parts_wanted = asyncio.Event()
        self._catalog_lock = asyncio.Lock()
        self._uncollected: dict[Hashable, asyncio.Future[Any]] = {}

    def start(self) -> None:
        self._graph_updater, self._index_updater = WorkerPool(), WorkerPool()
        self._explainer = self._new_explainer()
        self._tasks = [
            asyncio.create_task(self._repeat(self._update_graph, woken_by=self._parts_wanted)),
            asyncio.create_task(self._repeat(self._update_index)),
            asyncio.create_task(self._repeat(self.update_catalog)),
        ]

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        for worker in (self._graph_updater, self._index_updater, self._explainer):
            worker.close()
        self._graph_problem = "the server is stopping"
        self._graph_tried.set()

    async def graph(self, parts: frozenset[Part]) -> Source | None:
        """The newest snapshot with these parts. None while one that has never been made is still being built."""
        if not parts <= self._wanted_parts:
            self._wanted_parts |= parts
            self._parts_wanted.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while self._source is None or not parts <= self._source.parts:
                    await self._graph_tried.wait()
                    if self._graph_problem:
                        raise Busy(self._graph_problem)
                return self._source
        return None

    async def index(self) -> Path | None:
        """The file of the search index. None while it is first brought up to date."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._index_tried.wait(), PATIENCE_SECONDS)
        if self._index_problem:
            raise Busy(self._index_problem)
        return self._index

    async def ask_explainer(self, function: Callable[..., Answer], *arguments: Hashable) -> Answer | None:
        """Call a function of `explain_worker`. None if it is slow: the work goes on, and asking again collects it."""
        key = (function, arguments, self.catalog.scoring, self.catalog.last_mark)
        answer: asyncio.Future[Answer] | None = self._uncollected.get(key)
        if answer is None or answer.cancelled():
            answer = asyncio.wrap_future(self._explainer.submit(function, self.folder, self.hownet, *arguments))
            answer.add_done_callback(lambda done: done.cancelled() or done.exception())  # or asyncio would log it
            self._uncollected = dict([*self._uncollected.items(), (key, answer)][-_MOST_UNCOLLECTED:])
        await asyncio.wait([answer], timeout=PATIENCE_SECONDS)
        if not answer.done() or answer.cancelled():
            return None
        self._uncollected.pop(key, None)
        return await outcome_of(answer)

    async def in_explainer(self, function: Callable[..., Answer], *arguments: object) -> Answer:
        """Call a function of `explain_worker`, however long it takes. If the worker is replaced, it is called again."""
        while True:
            worker = self._explainer
            answer = asyncio.wrap_future(worker.submit(function, self.folder, self.hownet, *arguments))
            await asyncio.wait([answer])
            if not answer.cancelled():
                return await outcome_of(answer)
            if worker is self._explainer:
                raise Busy("the server is stopping")

    def replace_explainer(self) -> None:
        self._explainer.close()
        self._explainer = self._new_explainer()

    async def update_catalog(self) -> None:
        async with self._catalog_lock:
            old, self.catalog = self.catalog, await asyncio.to_thread(read_catalog, self.folder, self.catalog)
        if old.lineage != self.catalog.lineage:  # its connection may be to a record that has been deleted
            self.replace_explainer()
        elif old.scoring != self.catalog.scoring:
            self._explainer.submit(explain_worker.prepare, self.folder, self.hownet)

    async def _update_graph(self) -> None:
        try:
            self._source = await _run_in(self._graph_updater, update_and_pin, self.folder, self._wanted_parts)
            self._graph_problem = ""
        except KgcrawlError as error:
            self._graph_problem = str(error)
            raise
        finally:
            self._graph_tried.set()  # this wakes those who wait now
            self._graph_tried.clear()

    async def _update_index(self) -> None:
        try:
            self._index = await _run_in(self._index_updater, update_index, self.folder)
            self._index_problem = ""
        except KgcrawlError as error:
            self._index_problem = str(error)
            raise
        finally:
            self._index_tried.set()

    def _new_explainer(self) -> WorkerPool:
        worker = WorkerPool()
        worker.submit(explain_worker.prepare, self.folder, self.hownet)
        return worker

    async def _repeat(self, step: Callable[[], Awaitable[None]], woken_by: asyncio.Event | None = None) -> None:
        woken_by = woken_by or asyncio.Event()
        while True:
            started = time.monotonic()
            woken_by.clear()
            try:
                await step()
            except (KgcrawlError, OSError) as error:
                if str(error) not in self._told:
                    self._told.append(str(error))
                    self._tell(f"Cannot follow the crawl for now: {error}")
            pause = min(max(_LEAST_PAUSE, time.monotonic() - started), _LONGEST_PAUSE)
            with suppress(TimeoutError):
                await asyncio.wait_for(woken_by.wait(), pause)


async def _run_in(worker: WorkerPool, function: Callable[..., Answer], *arguments: object) -> Answer:
    return await outcome_of(asyncio.wrap_future(worker.submit(function, *arguments)))


async def outcome_of(answer: Awaitable[Answer]) -> Answer:
    """A worker's answer. Whatever goes wrong there is a KgcrawlError here."""
    try:
        return await answer
    except KgcrawlError:
        raise
    except (WorkerDied, WorkersUnavailable) as error:
        raise Failed(f"a worker process was lost ({error}); try again") from None
    except Exception as error:
        raise Failed(f"a worker process failed with {type(error).__name__}: {error}") from error
