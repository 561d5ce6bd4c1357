"""The main loop: turn the engine until it has a reason to stop, and leave the record in order."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from kgcrawl.crawl.engine import Engine
from kgcrawl.crawl.judging import finish
from kgcrawl.crawl.marking import take_marks
from kgcrawl.crawl.outcome import Outcome, Watcher
from kgcrawl.crawl.state import CrawlState
from kgcrawl.errors import CrawlError
from kgcrawl.mentions.pool import FinderPool
from kgcrawl.store.mentions import MentionUpdater
from kgcrawl.text.idf import idf
from kgcrawl.text.lemmas import lemma

_TURN = 0.1  # seconds; the longest that a stop or the progress display waits
_GRACE = 0.5  # seconds for the final judgement after Ctrl-C
_JUDGED_IN_GRACE = 1000  # pages; a larger crawl leaves it to the next run without trying
_CORES_FOR_MENTIONS = 0.5  # the parsers need the rest


class _OutOfTimeError(Exception):
    pass


class _Stop:
    """A request to stop. Ctrl-C and SIGTERM are only noted, so that they never fall in the middle of recording."""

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


def crawl(engine: Engine, watcher: Watcher) -> Outcome:
    """Fetch and record until there is a reason to stop, and then judge the pages with hindsight."""
    stop = _Stop()
    with stop.listening():
        try:
            with _mentions_of(engine.state, stop) as mentions:
                outcome = _fetch_and_record(engine, mentions, watcher, stop)
        except CrawlError:
            _wind_up(engine, Outcome.FAILED, watcher, stop)
            raise
        _wind_up(engine, outcome, watcher, stop)
    return Outcome.INTERRUPTED if stop.asked else outcome


@contextmanager
def _mentions_of(state: CrawlState, stop: _Stop) -> Iterator[MentionUpdater]:
    """At the end, it waits for the pages that are still with its workers."""
    criteria = state.strategy.criteria
    with FinderPool(criteria.topic, criteria.hownet, _CORES_FOR_MENTIONS) as finders:
        yield (mentions := MentionUpdater(state.record, finders))
        with state.record.transaction(), suppress(_OutOfTimeError):
            mentions.update(stop.check_grace)


def _fetch_and_record(engine: Engine, mentions: MentionUpdater, watcher: Watcher, stop: _Stop) -> Outcome:
    state, downloader, max_time = engine.state, engine.downloader, engine.settings.max_time
    deadline = time.monotonic() + (math.inf if max_time is None else max_time)
    watcher.stage("Finding mentions in the stored pages")  # all of them, after an upgrade
    with state.record.transaction(), suppress(_OutOfTimeError):  # what was found by Ctrl-C is kept
        mentions.update(stop.check_grace)
    # A first look-up loads each table of words. There is time for that while the first requests are out.
    chores: list[Callable[[], object]] = [partial(lemma, "pages"), partial(idf, "page")]
    while not stop.asked:
        if time.monotonic() >= deadline:
            return Outcome.TIME
        if take_marks(state, engine.writer):
            engine.verdicts_changed()
        wait = engine.dispatch()
        if engine.is_idle(wait):
            return engine.why_idle()
        watcher.progress(engine.progress(pause=0.0 if downloader.pending else wait))
        if chores:
            chores.pop()()
        if downloads := downloader.collect(min(wait, _TURN)):
            with state.record.transaction():
                for download in downloads:
                    engine.receive(download)
                engine.save()
                mentions.keep_up()
                if state.checkpoint_is_due and not engine.has_spent_budget:
                    state.checkpoint(engine.writer)
    return Outcome.INTERRUPTED


def _wind_up(engine: Engine, outcome: Outcome, watcher: Watcher, stop: _Stop) -> None:
    state, writer = engine.state, engine.writer
    engine.downloader.close()
    watcher.stage("Judging the pages")
    with state.record.transaction():
        engine.close(outcome)
    with suppress(_OutOfTimeError), state.record.transaction():
        if stop.asked and engine.recorder.pages > _JUDGED_IN_GRACE:
            raise _OutOfTimeError
        finish(state, writer, stop.check_grace)
    with state.record.transaction():
        writer.end_run(engine.run, Outcome.INTERRUPTED if stop.asked else outcome)
