"""Worker processes on this machine. A page that hangs or kills its worker costs no other page.

Each worker has a thread that feeds it and one that takes its answers and replaces it; one more watches the time.
"""

import os
import threading
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.parser_pool import Outcome, ParserPool, settle
from kgcrawl.processes.child import Child
from kgcrawl.processes.messages import packed, receive, send

_AHEAD = 4  # pages sent to a worker at once, so that it has the next while the coordinator is busy
_TRIES = 2  # the first worker may have been killed from outside
_STARTS = 3
_TICK = 0.1
_NICENESS = 2  # the process that feeds the workers goes first


@dataclass(eq=False, slots=True)
class _Job:
    url: str
    message: bytes
    future: Future[Outcome]
    deaths: int = 0


@dataclass(eq=False, slots=True)
class _Worker:
    process: Child
    jobs: deque[_Job] = field(default_factory=deque)  # sent to it; it works on the first
    spent: float = 0.0  # on the first, in seconds
    listening: bool = False  # whether an answer would be seen at once
    overdue: _Job | None = None
    ready: bool = False
    being_fed: bool = False  # whether its feeding thread is in the middle of a page
    gone: bool = False

    def takes_at_once(self, job: _Job) -> bool:
        unread = sum(len(each.message) for each in (*self.jobs, job))
        return self.ready and not self.being_fed and len(self.jobs) < _AHEAD and unread < self.process.room // 2

    def write(self, job: _Job) -> None:
        self.process.requests.write(job.message)
        self.process.requests.flush()


class Pool(ParserPool):
    def __init__(self, workers: int, limits: Limits) -> None:
        self.capacity = workers
        self._limits = limits
        self._changed = threading.Condition()
        self._waiting: deque[_Job] = deque()
        self._workers: set[_Worker] = set()
        self._closed = False
        self._error: CrawlError | None = None
        for duty in (*[self._keep_a_worker] * workers, self._watch):
            threading.Thread(target=duty, name="kgcrawl-analysis", daemon=True).start()

    def submit(self, response: Response) -> Future[Outcome]:
        job = _Job(response.url, packed(response), Future())
        if not self._hand_over(job):
            self._enqueue([job])
        return job.future

    def close(self) -> None:
        self._end(None)

    def _end(self, error: CrawlError | None) -> None:
        with self._changed:
            if self._closed:
                return
            self._closed, self._error = True, error
            workers = list(self._workers)
            jobs = [job for queue in (*[worker.jobs for worker in workers], self._waiting) for job in _drain(queue)]
            self._changed.notify_all()
        for worker in workers:
            worker.process.stop()
        for job in jobs:
            settle(job.future, error)

    def _hand_over(self, job: _Job) -> bool:
        """Send it from this thread if that cannot block, which spares waking another."""
        with self._changed:
            worker = min(self._workers, key=lambda worker: (not worker.ready, len(worker.jobs)), default=None)
            if self._closed or self._waiting or worker is None or not worker.takes_at_once(job):
                return False
            worker.jobs.append(job)
            with suppress(OSError, ValueError):  # it died, which `_collect` sees too
                worker.write(job)
            return True

    def _enqueue(self, jobs: list[_Job], first: bool = False) -> None:
        with self._changed:
            if not self._closed:
                if first:
                    self._waiting.extendleft(reversed(jobs))
                else:
                    self._waiting.extend(jobs)
                self._changed.notify_all()
                return
        for job in jobs:
            settle(job.future, self._error)

    def _keep_a_worker(self) -> None:
        failed_starts = 0
        while not self._closed:
            try:
                trouble = self._run_a_worker()
            except (OSError, RuntimeError) as error:  # no more processes, files or threads
                trouble = str(error)
            failed_starts = failed_starts + 1 if trouble else 0
            if failed_starts == _STARTS:
                cure = "free some memory, lower --workers, or reinstall kgcrawl"
                self._end(CrawlError(f"cannot start a process to analyse pages ({trouble}); {cure}"))

    def _run_a_worker(self) -> str | None:
        """Returns when the worker has ended: with the cause, if it never got ready."""
        with self._changed:  # so that `close` cannot miss a process that is just being made
            if self._closed:
                return None
            worker = _Worker(Child("kgcrawl.parse.worker"))  # on Linux it ends with this thread
            self._workers.add(worker)
        try:
            trouble = self._brief(worker.process)
            if trouble is None:
                worker.process.demote(_NICENESS)
                threading.Thread(target=self._feed, args=(worker,), name="kgcrawl-analysis", daemon=True).start()
                self._collect(worker)
            return trouble
        finally:
            self._bury(worker)

    def _brief(self, process: Child) -> str | None:
        """Why it did not start, if it did not."""
        try:
            send(process.requests, (os.getpid(), self._limits))
            process.wait_for_greeting()
            trouble: str | None = receive(process.answers)
        except (OSError, EOFError):
            return process.stop()
        return trouble

    def _feed(self, worker: _Worker) -> None:
        with suppress(OSError, ValueError):  # it died, which `_collect` sees too
            while job := self._next_job(worker):
                worker.write(job)

    def _next_job(self, worker: _Worker) -> _Job | None:
        with self._changed:
            worker.ready, worker.being_fed = True, False
            self._changed.wait_for(lambda: self._closed or worker.gone or (self._waiting and self._is_next(worker)))
            if self._closed or worker.gone:
                return None
            worker.jobs.append(job := self._waiting.popleft())
            worker.being_fed = True
            if self._waiting:
                self._changed.notify_all()
            return job

    def _is_next(self, worker: _Worker) -> bool:
        """No page is queued behind another while a worker is idle."""
        if not worker.jobs:
            return True
        return len(worker.jobs) < _AHEAD and not any(other.listening and not other.jobs for other in self._workers)

    def _collect(self, worker: _Worker) -> None:
        with suppress(EOFError, OSError):
            while True:
                worker.listening = True
                outcome = receive(worker.process.answers)
                with self._changed:
                    if self._closed:
                        return
                    job, worker.spent, worker.listening = worker.jobs.popleft(), 0.0, False
                    if self._waiting:
                        self._changed.notify_all()
                settle(job.future, outcome)

    def _bury(self, worker: _Worker) -> None:
        ending = worker.process.stop()
        with self._changed:
            worker.gone = True
            self._workers.remove(worker)
            jobs = _drain(worker.jobs)
            self._changed.notify_all()
        worker.process.release()
        if jobs and (failure := self._blame(jobs[0], worker, ending)):
            settle(jobs.pop(0).future, failure)
        self._enqueue(jobs, first=True)

    def _blame(self, job: _Job, worker: _Worker, ending: str) -> Failure | None:
        url = job.url
        if worker.overdue is job:
            return Failure(url, Reason.ANALYSIS_TIMEOUT, f"not read within {self._limits.analysis_seconds:g} s")
        job.deaths += 1
        return (
            Failure(url, Reason.ANALYSIS_FAILED, f"its worker died twice: {ending}") if job.deaths == _TRIES else None
        )

    def _watch(self) -> None:
        """Time is counted in ticks, so that a crawl that was suspended does not wake to find its pages overdue."""
        while not self._closed:
            time.sleep(_TICK)
            with self._changed:
                for worker in self._workers:
                    worker.spent += _TICK if worker.jobs and worker.listening else 0.0
                    if worker.jobs and worker.spent > self._limits.analysis_seconds + _TICK and not worker.overdue:
                        worker.overdue = worker.jobs[0]
                        worker.process.stop()


def _drain(queue: deque[_Job]) -> list[_Job]:
    jobs = list(queue)
    queue.clear()
    return jobs
