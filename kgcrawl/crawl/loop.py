"""Turn a crawler until it has a reason to stop, and leave the record in order."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from kgcrawl.crawl.crawler import Crawler
from kgcrawl.crawl.judging import judge_all
from kgcrawl.crawl.outcome import Outcome, Progress
from kgcrawl.crawl.state import CrawlState
from kgcrawl.errors import CrawlError
from kgcrawl.text.idf import idf
from kgcrawl.text.lemmas import lemma

_TURN = 0.1  # seconds; the longest that a stop or the progress display waits
_GRACE = 0.5  # seconds for the final judgement after Ctrl-C
_JUDGED_IN_GRACE = 1000  # pages; a larger crawl leaves it to the next run without trying


class _OutOfTimeError(Exception):
    pass


class Stop:
    """Ctrl-C and SIGTERM are only noted, so that they never fall in the middle of recording a page."""

    def __init__(self) -> None:
        self.asked_at = math.inf

    @property
    def asked(self) -> bool:
        return self.asked_at < math.inf

    def check_grace(self) -> None:
        if time.monotonic() > self.asked_at + _GRACE:
            raise _OutOfTimeError

    @contextmanager
    def listening(self) -> Iterator[None]:
        signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        before = {number: signal.signal(number, self._ask) for number in signals}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _ask(self, *_: object) -> None:
        self.asked_at = min(self.asked_at, time.monotonic())


def turn(crawler: Crawler, stop: Stop, report: Callable[[Progress], None]) -> Outcome:
    state, settings = crawler.state, crawler.settings
    deadline = time.monotonic() + (math.inf if settings.max_time is None else settings.max_time)
    # A first look-up loads each table of words. There is time for that while the first requests are out.
    chores: list[Callable[[], object]] = [partial(lemma, "pages"), partial(idf, "page")]
    while not stop.asked:
        if time.monotonic() >= deadline:
            return Outcome.TIME
        wait = crawler.dispatch()
        if not crawler.courier.out and wait == math.inf:
            return crawler.why_idle()
        report(crawler.progress(0.0 if crawler.courier.out else wait))
        if chores:
            chores.pop()()
        if answers := crawler.courier.collect(min(wait, _TURN)):
            with state.record.transaction():
                for answer in answers:
                    crawler.receive(answer)
                crawler.save()
                if state.checkpoint_is_due and not crawler.has_spent_budget:
                    state.checkpoint(crawler.writer)
    return Outcome.INTERRUPTED


def crawl(crawler: Crawler, report: Callable[[Progress], None]) -> Outcome:
    stop = Stop()
    with stop.listening():
        try:
            outcome = turn(crawler, stop, report)
        except CrawlError:
            crawler.courier.close()
            _wind_up(crawler, Outcome.FAILED, stop)
            raise
        crawler.courier.close()
        _wind_up(crawler, outcome, stop)
    return Outcome.INTERRUPTED if stop.asked else outcome


def _wind_up(crawler: Crawler, outcome: Outcome, stop: Stop) -> None:
    state, writer = crawler.state, crawler.writer
    with state.record.transaction():
        crawler.close(outcome)
    crawler.backlog.close()
    with suppress(_OutOfTimeError), state.record.transaction():
        if stop.asked and crawler.recorder.pages > _JUDGED_IN_GRACE:
            raise _OutOfTimeError
        if state.outdated:
            state = CrawlState(state.record, state.strategy.criteria, afresh=True)
            state.catch_up(stop.check_grace)
        if state is not crawler.state or state.record.scoring().judged != state.strategy.last_visit:
            judge_all(state, writer, stop.check_grace)
    with state.record.transaction():
        writer.end_run(crawler.run, Outcome.INTERRUPTED if stop.asked else outcome)
