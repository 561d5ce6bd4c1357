"""Admission of queries to worker processes, so that no query can hold up the others."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from kgcrawl.processes.pool import WorkerDied, WorkerPool, WorkersUnavailable
from kgcrawl.server.following import outcome_of
from kgcrawl.server.graph_worker import limit_memory
from kgcrawl.server.limits import Busy, QueryLimits, Stopped

Answer = TypeVar("Answer")
IsDisconnected = Callable[[], Awaitable[bool]]

_CHECK_SECONDS = 0.1
_SLOW_NICENESS = 5  # a third of the usual share; any less, and a busy crawl would starve an honest long query
_CLOSING = "the query was stopped, as its connection is closing"


class QueryPool:
    """The workers that answer queries. Each is a pool of one, so that a query that crashes harms no other."""

    def __init__(self, limits: QueryLimits) -> None:
        self._limits = limits
        self._slots = asyncio.Semaphore(limits.running)
        self._idle = [self._new_worker()]  # never empty, so that a query seldom waits for a process to start
        self._running: list[WorkerPool] = []  # oldest first
        self._spent: set[WorkerPool] = set()  # slowed, stopped or broken, and so not to be used again
        self._waiting = 0
        self._closed = False

    async def run(self, task: Callable[[], Answer], is_disconnected: IsDisconnected) -> Answer:
        async with self._worker(is_disconnected) as worker:
            answer, started = asyncio.wrap_future(worker.submit(task)), time.monotonic()
            try:
                while not (await asyncio.wait([answer], timeout=_CHECK_SECONDS))[0]:
                    await self._check_wanted(is_disconnected)
                    self._enforce_limits(worker, time.monotonic() - started)
                if answer.cancelled():
                    raise Busy(_CLOSING)
                error = answer.exception()
                if isinstance(error, WorkerDied) and error.exit_code == -signal.SIGABRT:
                    raise self._limits.out_of_memory()  # Oxigraph aborts when it is refused memory
                if isinstance(error, WorkersUnavailable):
                    self._spent.add(worker)
                return await outcome_of(answer)
            finally:
                if answer.cancel():
                    self._spent.add(worker)

    def close(self) -> None:
        self._closed = True
        for worker in self._idle + self._running:
            worker.close()

    def _enforce_limits(self, worker: WorkerPool, seconds: float) -> None:
        limits = self._limits
        if seconds > limits.seconds:
            raise Stopped(
                f"the query was stopped at the time limit of {limits.seconds:g} s; narrow it, or raise --timeout"
            )
        is_crowded = self._waiting and len(self._running) == limits.running
        if is_crowded and seconds > limits.seconds_in_a_crowd and worker is self._running[0]:
            raise Busy(f"the query was stopped after {seconds:.0f} s to make room for others; try again later")
        if seconds > limits.seconds_at_full_speed:
            worker.lower_priority(_SLOW_NICENESS)
            self._spent.add(worker)

    @asynccontextmanager
    async def _worker(self, is_disconnected: IsDisconnected) -> AsyncIterator[WorkerPool]:
        await self._take_slot()
        try:
            await self._check_wanted(is_disconnected)
            worker = self._idle.pop()
            self._running.append(worker)
            try:
                self._idle = self._idle or [self._new_worker()]
                yield worker
            finally:
                self._take_back(worker)
        finally:
            self._slots.release()

    async def _take_slot(self) -> None:
        if self._waiting >= self._limits.waiting:
            raise Busy(f"{self._waiting} queries are waiting already; try again later")
        self._waiting += 1
        try:
            await self._slots.acquire()
        finally:
            self._waiting -= 1

    async def _check_wanted(self, is_disconnected: IsDisconnected) -> None:
        if await is_disconnected() or self._closed:
            raise Busy(_CLOSING)

    def _take_back(self, worker: WorkerPool) -> None:
        self._running.remove(worker)
        if worker in self._spent or self._closed:
            self._spent.discard(worker)
            worker.close()
        else:
            self._idle.append(worker)

    def _new_worker(self) -> WorkerPool:
        return WorkerPool(initializer=partial(limit_memory, self._limits.memory_bytes))
