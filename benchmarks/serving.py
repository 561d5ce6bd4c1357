"""How quickly `kgcrawl serve` answers each view of its site and each named query, and what runaway queries cost others.

python -m benchmarks.serving [FOLDER] [--views] [--json]

Without a folder, or with one that does not exist yet, it first crawls all of the recorded web `webkb`.
It exits with status 1 if an answer takes over a second or an ordinary query is harmed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from benchmarks import replay
from kgcrawl.cli.output import show_table
from kgcrawl.rdf.named import named_queries
from kgcrawl.server.catalog import read_catalog
from kgcrawl.server.rendering import address

GOAL_SECONDS = 1.0
LAST_SCREEN = 999_999
REPEATS = 5
REPEATED_WITHIN = 5  # seconds
TIME_LIMIT = 30
RUNAWAYS = (1, 4)
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"

Ask = Callable[[], requests.Response]


@dataclass(frozen=True)
class Timing:
    name: str
    median: float
    worst: float
    size: int
    status: int


def crawl_webkb(folder: Path, scratch: Path) -> None:
    urls, seeds = list(replay.replay_module().load("webkb")), scratch / "seeds.txt"
    seeds.write_text("\n".join(urls))
    with replay.serving("webkb"):
        options = ("--seeds", seeds, "--out", folder, "--max-pages", len(urls), "--delay", 0)
        replay.kgcrawl("run", replay.task("webkb-courses").ontology, *options)


def site_views(folder: Path) -> dict[str, str]:
    """Each kind of view, at its heaviest."""
    catalog = read_catalog(folder)
    concept = max(catalog.concepts.all, key=catalog.inherited.__getitem__)
    entries, best = sorted(catalog.ranked, key=lambda entry: entry.id), catalog.ranked[0]
    word = catalog.concepts.all[catalog.direct.most_common(1)[0][0]].label
    reason = next(iter(catalog.totals.reasons), "waiting")
    chosen = {"best": best, "first": entries[0], "last": entries[-1]}
    return {
        "overview": "/",
        "URLs with a reason, last screen": address("/urls", reason=reason, p=LAST_SCREEN),
        "concept tree": "/concepts",
        "concept list": "/concepts?view=list",
        "concept search": "/concepts?q=e",
        "gaps": "/concepts?view=gaps",
        "largest concept": address("/concept", iri=concept),
        "its picture, opened": address("/picture", iri=concept, open="-".join(map(str, range(20)))),
        "pages": "/pages",
        "pages, last screen": address("/pages", order="newest", p=LAST_SCREEN),
        "pages, filtered": address("/pages", concept=concept, host=best.host, verdict="relevant"),
        "search, a common word": address("/pages", q=word),
        "search, a phrase": address("/pages", q=f'"{best.title}"'),
        "search, filtered": address("/pages", q=word, concept=concept, language=best.language, verdict="relevant"),
        "search, an unknown address": address("/pages", q="unknown.example"),
        **{f"{name} page, explained": address("/page", url=entry.url) for name, entry in chosen.items()},
        "links to the first page": address("/referrers", url=entries[0].url),
        "review": "/review",
        "query editor": "/query",
    }


@contextmanager
def served(folder: Path) -> Iterator[str]:
    command = replay.command_line("serve", folder, "--port", 0, "--timeout", TIME_LIMIT)
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=replay.environment(), encoding="utf-8") as process:
        try:
            assert process.stdout
            yield process.stdout.readline().strip().rstrip("/") or sys.exit("the server did not start")
        finally:
            process.terminate()


def timed(name: str, ask: Ask, repeats: int = REPEATS) -> Timing:
    seconds, answers = [], []
    while len(seconds) < repeats and sum(seconds) < REPEATED_WITHIN:
        started = time.perf_counter()
        answers.append(ask())
        seconds.append(time.perf_counter() - started)
    status = max(answer.status_code for answer in answers)
    return Timing(name, round(statistics.median(seconds), 3), round(max(seconds), 3), len(answers[0].content), status)


def with_runaways(count: int, runaway: Ask, ordinary: Ask) -> Iterator[Timing]:
    with ThreadPoolExecutor(count) as clients:
        asked = [clients.submit(runaway) for _ in range(count)]
        time.sleep(3)
        yield timed(f"query pages, beside {count} runaway", ordinary)
    if not all("was stopped" in answer.result().text for answer in asked):
        sys.exit(f"a runaway was not stopped at a limit: {asked[0].result().text[:200]}")
    yield timed(f"query pages, after {count} runaway", ordinary)


def measure(folder: Path, with_queries: bool) -> tuple[dict[str, float], list[Timing]]:
    views, queries, started = site_views(folder), named_queries(), time.perf_counter()
    with served(folder) as origin:

        def get(path: str) -> requests.Response:
            return requests.get(origin + path, proxies={"http": ""})

        def query(text: str) -> Ask:
            return partial(get, address("/sparql", query=text))

        def wait_for(path: str) -> float:
            while get(path).status_code in (202, 503):
                time.sleep(0.1)
            return round(time.perf_counter() - started, 1)

        firsts = {"page": "/", "search": views["search, a phrase"], "explanation": views["best page, explained"]}
        starts = {name: wait_for(path) for name, path in (firsts | {"query": "/sparql?query=ASK{}"}).items()}
        timings = [timed(name, partial(get, path)) for name, path in views.items()]
        if with_queries:
            for name, named in queries.items():
                query(named.text)()  # the first time, it waits for the parts of the graph that it reads
                timings.append(timed(f"query {name}", query(named.text)))
            for count in RUNAWAYS:
                timings += with_runaways(count, query(RUNAWAY), query(queries["pages"].text))
    return starts, timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--views", action="store_true", help="leave out the queries")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    with TemporaryDirectory(prefix="kgcrawl-benchmark-") as scratch:
        folder = arguments.folder or Path(scratch, "webkb")
        if not folder.exists():
            crawl_webkb(folder, Path(scratch))
        starts, timings = measure(folder, with_queries=not arguments.views)
    if arguments.json:
        print(json.dumps({"seconds_to_first": starts, "timings": list(map(asdict, timings))}, indent=2))
    else:
        print("From the start to the first " + ", ".join(f"{name}: {value} s" for name, value in starts.items()))
        show_table(("request", "median s", "worst s", "bytes", "status"), (asdict(row).values() for row in timings))
    if missed := [timing.name for timing in timings if timing.worst > GOAL_SECONDS or timing.status != 200]:
        sys.exit(f"Not answered within {GOAL_SECONDS:g} s: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
