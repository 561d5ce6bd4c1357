"""Hand requests to the process that fetches and analyses, and take its answers.

Its many threads would otherwise fight the coordinator for the interpreter, at every row that is written.
"""

import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple, Self

from kgcrawl.crawl.answers import Answer, Logins, PageAnswer, Request, RobotsAnswer
from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure
from kgcrawl.processes.child import Child
from kgcrawl.processes.messages import packed, receive, send
from kgcrawl.settings import Settings
from kgcrawl.store.inbox import kept_in

_BATCH = 12  # answers at a time: while a longer batch is recorded, the connections and workers run idle
_NICENESS = 3  # the one coordinator goes first, or everything waits for it
_FAREWELL = 1.0  # seconds in which it may stop its workers


class _Ended(NamedTuple):
    how: str


class Courier:
    """Make it early: its process and the workers get ready while the topic is loaded."""

    def __init__(self, settings: Settings, limits: Limits = Limits()) -> None:  # noqa: B008
        self.settings, self.limits = settings, limits
        self._logins: Logins = {}
        self._tickets = count()
        self._out: dict[int, Request] = {}
        self._in_inbox: set[int] = set()
        self._holding = 0  # collected answers whose connections are not yet freed
        self._news: SimpleQueue[tuple[int, Answer] | Exception | _Ended | None] = SimpleQueue()
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def out(self) -> int:
        """The requests whose answers have not been collected."""
        return len(self._out)

    @property
    def in_flight(self) -> int:
        """Those of them that have a connection, or wait for one."""
        return len(self._out) - len(self._in_inbox)

    def open(self, logins: Logins) -> None:
        """Wait until it is ready. Raises what is wrong with the proxies, the certificates or the cluster."""
        self._logins = logins
        self._send(logins)
        if isinstance(error := self._news.get(), Exception):
            raise error

    def fetch(self, request: Request) -> None:
        """It leaves with the next `flush`."""
        self._out[ticket := next(self._tickets)] = request
        with suppress(OSError):  # it has ended, which `collect` will learn
            self._child.requests.write(packed((ticket, request, self.out)))

    def flush(self) -> None:
        """Call it only when every answer that was collected is recorded: that frees their connections."""
        holding, self._holding = self._holding, 0
        with suppress(OSError):
            if holding:
                self._child.requests.write(packed(holding))
            self._child.requests.flush()

    def collect(self, timeout: float) -> list[Answer]:
        """The answers that are in, after waiting for the first."""
        answers: list[Answer] = []
        with suppress(Empty):
            while len(answers) < _BATCH:
                match self._news.get(timeout=0 if answers else timeout):
                    case _Ended(how):
                        answers += self._start_again(how)
                    case (ticket, answer):
                        del self._out[ticket]
                        self._holding += ticket not in self._in_inbox
                        self._in_inbox.discard(ticket)
                        answers.append(answer)
                    case Exception() as error if answers:  # the pages that came before it are recorded first
                        self._news.put(error)
                        break
                    case Exception() as error:
                        raise error
        return answers

    def close(self) -> None:
        """End the requests in flight and the workers."""
        self._child.stop(_FAREWELL)

    def _start(self) -> None:
        try:
            self._child = Child("kgcrawl.crawl.courier_program")
        except OSError as error:
            raise _no_start(str(error)) from None
        self._child.demote(_NICENESS)
        self._send((self.settings, self.limits))
        threading.Thread(target=self._listen, args=(self._child,), name="kgcrawl-courier", daemon=True).start()

    def _send(self, message: object) -> None:
        with suppress(OSError):
            send(self._child.requests, message)

    def _listen(self, child: Child) -> None:
        ready = False
        with suppress(EOFError, OSError):
            child.wait_for_greeting()
            while True:
                news, ready = receive(child.answers), True
                if isinstance(news, int):
                    self._in_inbox.add(news)
                else:
                    self._news.put(news)
        how = child.stop()
        child.answers.close()
        self._news.put(_Ended(how) if ready else _no_start(how))

    def _start_again(self, how: str) -> list[Answer]:
        """What was in flight has failed, and is tried again like any broken request. What is in the inbox goes on."""
        self._child.release()
        lost, safe = self._out, self._in_inbox
        self._out, self._in_inbox, self._holding = {}, set(), 0
        self._start()
        self._send(self._logins)
        for ticket in sorted(safe):
            request = lost[ticket]
            # Only once, since the response itself may be what ends the process.
            if request.file and not request.response and (response := kept_in(Path(request.file))):
                self.fetch(lost.pop(ticket)._replace(response=response))
        return [_broken_off(request, f"the process that fetches was lost: {how}") for request in lost.values()]


def _broken_off(request: Request, detail: str) -> Answer:
    failure, now = Failure(request.address, Reason.CONNECTION_FAILED, detail, retry=True), time.monotonic()
    return RobotsAnswer(request, now, failure) if request.for_robots else PageAnswer(request, now, None, failure)


def _no_start(cause: str) -> CrawlError:
    return CrawlError(f"cannot start a process to fetch pages ({cause}); free some memory, or reinstall kgcrawl")
