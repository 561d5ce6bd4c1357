"""The program of the courier's process: it carries requests to servers, and responses to the parsers, on threads."""

import gc
import os
import signal
import threading
import time
import traceback
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import IO, NoReturn

from kgcrawl.crawl.answers import Logins, PageAnswer, Request, RobotsAnswer
from kgcrawl.errors import KgcrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.response import Failure, status_failure
from kgcrawl.fetch.robots import fetch_robots
from kgcrawl.fetch.urls import origin
from kgcrawl.parse.parser_pool import Outcome, ParserPool
from kgcrawl.parse.workers import open_parser_pool
from kgcrawl.processes.messages import pipes_to_parent, receive, send
from kgcrawl.settings import Settings
from kgcrawl.store.inbox import keep


def serve() -> NoReturn:
    """The pipe closes however the coordinator ends. No thread is waited for: one may be stuck in a name look-up."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager sends it to all; the coordinator decides
    requests, answers = pipes_to_parent()
    gc.set_threshold(50_000, 20, 100)  # a request makes many objects and next to no cycles
    settings, limits = receive(requests)
    errands = _Errands(settings, limits, answers)
    try:
        errands.logins.set_result(receive(requests))
        while True:
            match receive(requests):
                case int(recorded):
                    errands.recorded.release(recorded)
                case (ticket, request, out):
                    errands.begin(ticket, request, out)
    except EOFError:
        errands.close()
    finally:
        os._exit(0)


class _Errands:
    """Its first message is None, or the reason why it cannot work.

    Then it sends each ticket with its answer. A ticket alone says that the response is safe in the inbox. There is a
    thread for each connection, which takes no other request until its last is in the inbox or in the record.
    """

    def __init__(self, settings: Settings, limits: Limits, answers: IO[bytes]) -> None:
        self.logins: Future[Logins] = Future()
        self._answers = answers
        self.recorded = threading.Semaphore(0)  # answers that were not in the inbox
        self._waiting: SimpleQueue[tuple[int, Request]] = SimpleQueue()
        self._threads, self._most_threads = 0, settings.concurrency
        self._opened = threading.Event()
        threading.Thread(target=self._open, args=(settings, limits)).start()  # a cluster can take long to answer

    def begin(self, ticket: int, request: Request, out: int) -> None:
        self._waiting.put((ticket, request))
        if self._threads < min(out, self._most_threads):
            self._threads += 1
            threading.Thread(target=self._work).start()

    def close(self) -> None:
        if hasattr(self, "_parsers"):
            self._parsers.close()

    def _open(self, settings: Settings, limits: Limits) -> None:
        try:
            self._parsers: ParserPool = open_parser_pool(settings.workers, settings.scheduler, limits)
            from kgcrawl.fetch.fetcher import Fetcher  # only now, so that the workers are on their way meanwhile

            self._fetcher = Fetcher(settings.user_agent, limits, self.logins.result())
        except Exception as error:
            self._report(error)
        else:
            self._send(None)
            self._opened.set()

    def _work(self) -> None:
        self._opened.wait()
        while True:
            ticket, request = self._waiting.get()
            try:
                is_safe = (self._robots if request.for_robots else self._page)(ticket, request)
            except Exception as error:
                self._report(error)
                return
            if not is_safe:
                self.recorded.acquire()

    def _robots(self, ticket: int, request: Request) -> bool:
        robots = fetch_robots(self._fetcher, origin(request.address), request.max_scope)
        self._send((ticket, RobotsAnswer(request, time.monotonic(), robots)))
        return False

    def _page(self, ticket: int, request: Request) -> bool:
        """Whether its response is in the inbox."""
        response = request.response or self._fetcher.fetch(request.address, request.max_scope, request.headers)
        now = time.monotonic()
        if isinstance(response, Failure):
            self._send((ticket, PageAnswer(request, now, None, response)))
            return False
        if (failure := status_failure(response)) or response.status >= 300:
            self._send((ticket, PageAnswer(request, now, response, failure)))
            return False
        if is_safe := bool(request.file and (request.response or keep(response, request.file))):
            self._send(ticket)
        answer = PageAnswer(request, now, response, None)
        self._parsers.submit(response).add_done_callback(partial(self._analysed, ticket, answer))
        return is_safe

    def _analysed(self, ticket: int, answer: PageAnswer, analysis: Future[Outcome]) -> None:
        if analysis.cancelled():
            return
        if error := analysis.exception():
            self._report(error)
        else:
            self._send((ticket, answer._replace(result=analysis.result())))

    def _report(self, error: BaseException) -> None:
        """Not every error can be pickled, and none keeps its traceback."""
        self._send(
            error if isinstance(error, KgcrawlError) else RuntimeError("".join(traceback.format_exception(error)))
        )

    def _send(self, message: object) -> None:
        with suppress(OSError):
            send(self._answers, message)
