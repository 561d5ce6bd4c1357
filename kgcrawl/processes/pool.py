"""A pool of worker processes with a timeout for each task. pebble runs it; this replaces it when it breaks."""

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self, TypeVar

from loky import cpu_count
from pebble import ProcessExpired, ProcessPool

from kgcrawl.processes.context import WorkerContext, start_resource_trackers
from kgcrawl.processes.futures import abort, settle

Result = TypeVar("Result")

_MOST_FAILED_STARTS = 3
_TICK_SECONDS = 0.1
_PAUSE_SECONDS = 2.0  # a tick this late means that the program was suspended, or that the machine slept


class WorkerDied(Exception):
    """The worker that ran a task ended before it answered. `exit_code` is negative for a signal."""

    def __init__(self, exit_code: int) -> None:
        super().__init__(exit_code)
        self.exit_code = exit_code

    def __str__(self) -> str:
        code = self.exit_code
        return f"it was ended by signal {-code}" if code < 0 else f"it ended with status {code}"


class WorkersUnavailable(Exception):
    """No worker can be started."""


@dataclass(eq=False, slots=True)
class _Task:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    timeout: float | None
    future: Future[Any] = field(default_factory=Future)
    attempt: Future[Any] | None = None  # pebble's future, in the pool that runs now


class WorkerPool:
    """Worker processes, which start in the background at once and end with this process.

    `initializer` runs in each new worker, also in one that replaces another; its time counts towards no timeout.
    Workers print nothing, and ignore Ctrl-C.
    """

    def __init__(self, workers: int = 1, initializer: Callable[[], object] | None = None, niceness: int = 0) -> None:
        self._workers, self._initializer, self._niceness = workers, initializer, niceness
        self._context = WorkerContext()  # of the pool that runs now
        self._lock = threading.RLock()
        self._tasks: dict[_Task, None] = {}  # the unfinished ones, in order
        self._pool: ProcessPool | None = None
        self._closed = threading.Event()
        self._error: WorkersUnavailable | None = None
        self._failed_starts = 0
        self._last_tick, self._last_pause = time.time(), 0.0
        start_resource_trackers()
        atexit.register(self.close)
        threading.Thread(target=self._supervise, name="kgcrawl-workers", daemon=True).start()

    def submit(self, function: Callable[..., Result], *arguments: Any, timeout: float | None = None) -> Future[Result]:
        """Call an importable function in a worker. It never blocks, from any thread.

        The future raises what the function raised, or TimeoutError, WorkerDied or WorkersUnavailable. The timeout
        counts from when a worker takes the task. A timeout, or cancelling the future, kills and replaces that worker.
        """
        task = _Task(function, arguments, timeout)
        task.future.add_done_callback(partial(self._forget, task))
        with self._lock:
            if not self._closed.is_set():
                self._tasks[task] = None
                self._schedule(task)
                return task.future
        abort(task.future, self._error)
        return task.future

    def lower_priority(self, niceness: int) -> None:
        """Run the workers this many steps below this process from now on. It cannot be undone."""
        self._niceness = niceness
        for process in self._context.processes:
            process.lower_priority(niceness)

    def close(self) -> None:
        """Kill the workers. Futures that are not done, and any asked for later, are cancelled."""
        self._end(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _end(self, error: WorkersUnavailable | None) -> None:
        with self._lock:
            if self._closed.is_set():
                return
            self._error = error
            self._closed.set()
            self._stop_workers()
            tasks = list(self._tasks)
        atexit.unregister(self.close)
        for task in tasks:
            abort(task.future, error)

    def _supervise(self) -> None:
        if sys.platform != "win32":
            # Workers inherit this, so Ctrl-C cannot interrupt one while it starts.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        while not self._closed.is_set():
            try:
                self._run_a_pool()
                cause = "each one ended as it started"
            except (OSError, BrokenProcessPool, RuntimeError, AssertionError) as error:  # no more processes or files
                cause = str(error.__cause__ or error)
            self._failed_starts += 1
            if self._failed_starts >= _MOST_FAILED_STARTS:
                self._end(WorkersUnavailable(cause))

    def _run_a_pool(self) -> None:
        """Returns when it is broken, or no longer wanted."""
        self._context = WorkerContext()
        pool = ProcessPool(self._workers, initializer=self._initializer, context=self._context)
        try:
            pool.schedule(os.getpid).add_done_callback(self._note_start)
            with self._lock:
                self._pool = pool
                for task in list(self._tasks):
                    self._schedule(task)
            while self._pool is pool and pool.active and not self._closed.wait(_TICK_SECONDS):
                self._tick()
                self.lower_priority(self._niceness)  # of the workers that are new
        finally:
            with self._lock:
                self._pool = pool
                self._stop_workers()
            # Its threads may be stuck on the pipes of a killed worker, so nothing waits for them.
            threading.Thread(target=_clean_up, args=(pool, self._context), daemon=True).start()

    def _note_start(self, probe: Future[int]) -> None:
        if probe.exception() is None:
            self._failed_starts = 0

    def _stop_workers(self) -> None:
        if self._pool is not None:
            self._pool.stop()
            self._pool = None
        for process in self._context.processes:
            process.terminate()

    def _schedule(self, task: _Task) -> None:
        """Without a working pool, the task waits for the next one."""
        if self._pool is not None:
            with suppress(RuntimeError):
                task.attempt = self._pool.schedule(task.function, task.arguments, timeout=task.timeout)
                task.attempt.add_done_callback(partial(self._finish, task, self._pool))

    def _finish(self, task: _Task, pool: ProcessPool, attempt: Future[Any]) -> None:
        if attempt.cancelled():
            return
        error = attempt.exception()
        if error is None:
            settle(task.future, attempt.result())
            return
        with self._lock:
            if pool is not self._pool or isinstance(error, BrokenProcessPool):
                return  # the next pool runs it again
            if isinstance(error, TimeoutError) and self._has_just_resumed():
                self._schedule(task)
                return
            if isinstance(error, ProcessExpired):
                # It may have died holding the lock on the pipes that all workers share.
                error = WorkerDied(error.exitcode)
                self._tasks.pop(task, None)
                self._stop_workers()
        abort(task.future, error)

    def _forget(self, task: _Task, future: Future[Any]) -> None:
        with self._lock:
            self._tasks.pop(task, None)
            attempt, task.attempt, task.arguments = task.attempt, None, ()
        if future.cancelled() and attempt is not None:
            attempt.cancel()

    def _tick(self) -> None:
        now = time.time()
        if now - self._last_tick > _PAUSE_SECONDS:
            self._last_pause = now
        self._last_tick = now

    def _has_just_resumed(self) -> bool:
        self._tick()
        return time.time() - self._last_pause < _PAUSE_SECONDS


def cores() -> int:
    """How many this process may use, also in a container."""
    return int(cpu_count())


def _clean_up(pool: ProcessPool, context: WorkerContext) -> None:
    time.sleep(_TICK_SECONDS)
    for process in context.processes:  # pebble may have been replacing a worker while the others were killed
        process.terminate()
    with suppress(OSError, RuntimeError):
        pool.join()
