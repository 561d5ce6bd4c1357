"""An object that lives in a process of its own, so that whatever it is doing can be stopped."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from kgcrawl.processes.child import Child
from kgcrawl.processes.messages import receive, send
from kgcrawl.server.limits import Failed

Resident = TypeVar("Resident")
Answer = TypeVar("Answer")
Arguments = ParamSpec("Arguments")

_NICENESS = 5  # a third of the usual share; any less, and a busy crawl would starve an honest long query


class WorkerEnded(Failed):
    def __init__(self, code: int) -> None:
        super().__init__(f"a worker process ended with status {code}; try again")
        self.code = code


class Worker(Generic[Resident]):
    """`make` is called in the new process. Calls are answered in turn. The process ends when ours does."""

    def __init__(self, make: Callable[[], Resident]) -> None:
        self._process = Child("kgcrawl.server.worker")
        self._courier = ThreadPoolExecutor(1)
        self._courier.submit(self._begin, make)
        self.demoted = False

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive

    def call(
        self,
        method: Callable[Concatenate[Resident, Arguments], Answer],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> "asyncio.Future[Answer]":
        return asyncio.wrap_future(self._courier.submit(self._exchange, (method, arguments, options)))

    def demote(self) -> None:
        """Lower its priority, which cannot be undone."""
        if not self.demoted:
            self._process.demote(_NICENESS)
        self.demoted = True

    def stop(self) -> None:
        self._process.stop()
        with suppress(RuntimeError):  # it was stopped before
            self._courier.submit(self._process.release)
        self._courier.shutdown(wait=False)

    def _begin(self, make: Callable[[], Resident]) -> None:
        send(self._process.requests, make)
        self._process.wait_for_greeting()

    def _exchange(self, request: object) -> Any:
        try:
            send(self._process.requests, request)
            answer = receive(self._process.answers)
        except (OSError, EOFError):
            raise WorkerEnded(self._process.wait()) from None
        if isinstance(answer, Exception):
            raise answer
        return answer
