"""Show a run as it goes: one live line on a terminal, and a line now and then in a log."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from kgcrawl.cli.output import plain, tell
from kgcrawl.crawl.outcome import Progress, Watcher

_BAR_WIDTH = 20
_LIVE_INTERVAL, _LOG_INTERVAL = 0.1, 10.0  # seconds between lines
_STAGE_INTERVAL = 0.5
_LONG_PAUSE = 1.5
_CLEAR = "\r\x1b[K"


class _Display:
    """The line of progress. A stage gives no news while it lasts, so a thread shows its clock."""

    def __init__(self) -> None:
        self._is_live = sys.stderr.isatty()
        self._interval = _LIVE_INTERVAL if self._is_live else _LOG_INTERVAL
        self._due = time.monotonic() + (0 if self._is_live else self._interval)
        self._stage: tuple[str, float] | None = None  # and when it began
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._clock = threading.Thread(target=self._show_stages, name="kgcrawl-progress", daemon=True)
        self._clock.start()

    def tell(self, message: str) -> None:
        with self._lock:
            self._clear()
            tell(message)

    def begin_stage(self, step: str) -> None:
        self._stage = step, time.monotonic()

    def show(self, progress: Progress) -> None:
        self._stage = None
        if time.monotonic() >= self._due:
            self._write((_bar(progress) if self._is_live else "") + _counts(progress))

    def close(self) -> None:
        self._closed.set()
        self._clock.join()
        self._clear()

    def _show_stages(self) -> None:
        while not self._closed.wait(_STAGE_INTERVAL):
            if (stage := self._stage) and time.monotonic() >= self._due:
                step, began = stage
                self._write(f"{step} ({time.monotonic() - began:.0f} s)")

    def _write(self, line: str) -> None:
        with self._lock:
            self._due = time.monotonic() + self._interval
            if self._is_live:
                width = shutil.get_terminal_size().columns - 1
                print(_CLEAR + plain(line)[:width], end="", file=sys.stderr, flush=True)
            else:
                tell(line)

    def _clear(self) -> None:
        if self._is_live:
            print(_CLEAR, end="", file=sys.stderr, flush=True)


@contextmanager
def watching() -> Iterator[Watcher]:
    display = _Display()
    try:
        yield Watcher(display.tell, display.show, display.begin_stage)
    finally:
        display.close()


def _bar(progress: Progress) -> str:
    if not progress.budget:
        return ""
    done = min(_BAR_WIDTH, _BAR_WIDTH * progress.requested // progress.budget)
    return f"[{'#' * done:<{_BAR_WIDTH}}] "


def _counts(progress: Progress) -> str:
    pages = f"{progress.requested:,}" + (f"/{progress.budget:,}" if progress.budget else "")
    parts = [f"{pages} pages"]
    if progress.relevant is not None:
        harvest = progress.relevant / max(1, progress.requested)
        parts += [f"{progress.relevant:,} relevant", f"harvest {harvest:.0%}", f"frontier {progress.frontier:,}"]
    if progress.pause > _LONG_PAUSE:
        parts.append(f"a host rests for {progress.pause:.0f} s")
    return ", ".join(parts)
