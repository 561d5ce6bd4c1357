"""Time and memory as a crawl grows: `python -m benchmarks.growth [PAGES...] [--keep FOLDER]`. For Linux."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import replay
from benchmarks.tables import print_table
from kgcrawl import Crawl

ADDED_PAGES = 100


class Cost(NamedTuple):
    """What one command took."""

    started: float
    seconds: float
    megabytes: int  # the peak of all its processes together, as resident memory
    coordinator_seconds: float  # of CPU in the first process, with its download threads, until the last request

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes} MB"


def cost(*arguments: object, log: Path | None = None, stop_at_first_request: bool = False) -> Cost:
    """`log` is the server's, which grows with each request."""
    size, started, peak, cpu = log.stat().st_size if log else 0, time.monotonic(), 0, 0.0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(replay.command_line(*arguments), env=replay.environment(), **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
                if log and log.stat().st_size > size:
                    size, cpu = log.stat().st_size, sum(process.cpu_times()[:2])
            if cpu and stop_at_first_request:
                process.kill()
            time.sleep(min(0.5, 0.02 + (time.monotonic() - started) / 100))
    if process.returncode and not stop_at_first_request:
        raise RuntimeError(f"kgcrawl {arguments[0]} failed")
    return Cost(started, time.monotonic() - started, peak >> 20, cpu)


def measure(pages: int, seed: str, folder: Path, log: Path) -> dict[str, object]:
    run = ("run", "software", seed, "--out", folder, "--delay", 0, "--concurrency", 32, "--per-host", 32, "--max-pages")
    whole = cost(*run, pages, log=log)
    fetching = float(log.read_text().split()[-1]) - whole.started
    crawl = Crawl(folder)
    figures: dict[str, object] = {
        "URLs in the frontier": f"{crawl.status().totals.waiting:,}",
        "`run`": whole,
        "ms for a page, in all": 1000 * whole.seconds / pages,
        "ms for a page, until the last request": 1000 * fetching / pages,
        "ms of the coordinator's CPU for a page, until then": 1000 * whole.coordinator_seconds / pages,
        "`query pages`": cost("query", folder, "pages"),
        "`query by-concept`": cost("query", folder, "by-concept"),
        "`status`": cost("status", folder),
        "`explain`": cost("explain", folder, crawl.best_pages(1)[0].url),
        "`export` as jsonl": cost("export", folder, "--format", "jsonl"),
        "`suggest`": cost("suggest", folder),
        "`search`": cost("search", folder, "database compiler"),
        "`search` again": cost("search", folder, "operating system"),
        "`review`": cost("review", folder, "--json"),
    }
    more, query = cost(*run, pages + ADDED_PAGES), cost("query", folder, "pages")
    figures[f"A run that adds {ADDED_PAGES} pages, and `query pages`"] = more._replace(
        seconds=more.seconds + query.seconds, megabytes=max(more.megabytes, query.megabytes)
    )
    copy = shutil.copytree(folder, log.with_name(f"copy-{pages}"), ignore=shutil.ignore_patterns("graph"))
    figures["`mark`"] = cost("mark", folder, crawl.best_pages(1)[0].url, "--irrelevant")
    figures["`query pages` after that"] = cost("query", folder, "pages")
    figures["A resume's first request"] = cost(
        *(copy if part == folder else part for part in run), 2 * pages, log=log, stop_at_first_request=True
    )
    print(figures, file=sys.stderr, flush=True)
    return figures | {"`rescore` with another focus": cost("rescore", copy, "--focus", "Database")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--keep", type=Path, help="Keep the crawls here, as for benchmarks.serving.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        log, home = Path(scratch, "log"), arguments.keep or Path(scratch)
        command = [sys.executable, "-m", "benchmarks.endless_web", log]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                seed = server.stdout.readline().strip()
                replay.kgcrawl("run", "software", seed, "--out", Path(scratch, "warm"), "--max-pages", 1, "--delay", 0)
                columns = [measure(pages, seed, home / str(pages), log) for pages in arguments.sizes]
            finally:
                server.terminate()
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_table("Growth", ["", *(f"{pages:,} pages" for pages in arguments.sizes)], rows)


if __name__ == "__main__":
    main()
