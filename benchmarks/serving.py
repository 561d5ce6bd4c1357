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
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import requests

from benchmarks import replay
from kgcrawl.cli.output import show_table
from kgcrawl.rdf.named import named_queries
from kgcrawl.server.catalog import read_catalog
from kgcrawl.server.picture import picture_of
from kgcrawl.server.rendering import address
from kgcrawl.store.record import Record

GOAL_SECONDS = 1.0
LAST_SCREEN = 999_999
OPENED_BOXES = 20
SKIPS = 500
REPEATS = 5
REPEATED_WITHIN = 5  # seconds
TIME_LIMIT = 30
RUNAWAYS = (1, 4)
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"

Ask = Callable[[], requests.Response]


@dataclass(frozen=True)
class Timing:
    name: str
    first: float
    median: float
    worst: float
    cpu: float  # the most that the server and its workers spent during one answer
    size: int
    status: int


def crawl_webkb(folder: Path, scratch: Path) -> None:
    urls, seeds = list(replay.replay_module().load("webkb")), scratch / "seeds.txt"
    seeds.write_text("\n".join(urls))
    with replay.serving("webkb"):
        options = ("--seeds", seeds, "--out", folder, "--max-pages", len(urls), "--delay", 0)
        replay.kgcrawl("run", replay.task("webkb-courses").ontology, *options)


def extremes(folder: Path) -> dict[str, str]:
    """The URLs whose views have most to do."""
    with Record(folder) as record:
        targets = b"".join(targets for (targets,) in record.db.execute("SELECT targets FROM analyses"))
        most_linked = int(np.bincount(np.frombuffer(targets, "<u4"), minlength=1).argmax())
        choices = {
            "most linked": f"SELECT {most_linked}",
            "longest": "SELECT url FROM pages ORDER BY size DESC",
            "first": "SELECT url FROM pages ORDER BY id",
            "last": "SELECT url FROM pages ORDER BY id DESC",
            "waiting": "SELECT id FROM urls WHERE reason = 'waiting' ORDER BY id DESC",
        }
        rows = {
            name: record.db.execute(f"SELECT url FROM urls WHERE id = ({sql})").fetchone()
            for name, sql in choices.items()
        }
    return {name: row[0] for name, row in rows.items() if row}


def site_views(folder: Path) -> dict[str, str]:
    """Each kind of view, at its heaviest."""
    catalog, urls = read_catalog(folder), extremes(folder)
    largest = max(catalog.concepts.all, key=catalog.inherited.__getitem__)
    commonest, rarest = (catalog.direct.most_common()[end][0] for end in (0, -1))
    best, word = catalog.ranked[0], catalog.concepts.all[commonest].label
    reason = next(iter(catalog.totals.reasons), "waiting")
    common, phrase = ("的", '"的 一"') if best.language == "zh" else ("the", '"of the"')
    opened: list[str] = []
    for place in range(OPENED_BOXES):
        opened += [node.key for node in picture_of(largest, opened, catalog.concepts, "en", sorted).nodes[place:][:1]]
    filters = {"concept": largest, "host": best.host, "language": best.language, "verdict": "relevant"}
    return {
        "overview": "/",
        "URLs with a reason": address("/urls", reason=reason),
        "URLs with a reason, last screen": address("/urls", reason=reason, p=LAST_SCREEN),
        "URLs with the rarest reason": address("/urls", reason=next(reversed(catalog.totals.reasons), reason)),
        "concept tree": "/concepts",
        "concept list": "/concepts?view=list",
        "concept list, last screen": address("/concepts", view="list", p=LAST_SCREEN),
        "concept search": "/concepts?q=e",
        "gaps": "/concepts?view=gaps",
        "largest concept": address("/concept", iri=largest),
        "largest concept, last screen": address("/concept", iri=largest, p=LAST_SCREEN),
        "most mentioned concept": address("/concept", iri=commonest, only=1, all=1),
        "a picture, opened": address("/picture", iri=largest, open="-".join(opened)),
        "pages": "/pages",
        "pages, last screen": address("/pages", order="newest", p=LAST_SCREEN),
        "pages, filtered": address("/pages", **filters),
        "search, a concept's name": address("/pages", q=word),
        "search, the commonest word": address("/pages", q=common),
        "search, its last screen": address("/pages", q=common, p=LAST_SCREEN),
        "search, common words": address("/pages", q="的 是 在 了" if best.language == "zh" else "the of and to"),
        "search, a common phrase": address("/pages", q=phrase),
        "search, a title": address("/pages", q=f'"{best.title}"'),
        "search, by the largest concept": address("/pages", q=common, concept=largest),
        "search, by the rarest concept": address("/pages", q=common, concept=rarest),
        "search, by every filter": address("/pages", q=common, **filters),
        "search, an address": address("/pages", q=urls["last"].partition("://")[2]),
        "search, an unknown address": address("/pages", q="unknown.example/page"),
        **{f"{name} page": address("/page", url=url) for name, url in ({"best": best.url} | urls).items()},
        "links to the most linked": address("/referrers", url=urls["most linked"]),
        "links, last screen": address("/referrers", url=urls["most linked"], p=LAST_SCREEN),
        "review": "/review",
        "review, after many skips": address("/review", skip="-".join(str(e.id) for e in catalog.ranked[:SKIPS])),
        "query editor": "/query",
    }


@contextmanager
def served(folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = replay.command_line("serve", folder, "--port", 0, "--timeout", TIME_LIMIT)
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=replay.environment(), encoding="utf-8") as process:
        try:
            assert process.stdout
            origin = process.stdout.readline().strip().rstrip("/") or sys.exit("the server did not start")
            yield origin, psutil.Process(process.pid)
        finally:
            process.terminate()


def cpu_seconds(server: psutil.Process) -> float:
    spent = 0.0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):
            spent += sum(process.cpu_times()[:4])
    return spent


def timed(server: psutil.Process, name: str, ask: Ask) -> Timing:
    seconds, cpu, answers = [], [], []
    while len(seconds) < REPEATS and sum(seconds) < REPEATED_WITHIN:
        spent, started = cpu_seconds(server), time.perf_counter()
        answers.append(ask())
        seconds.append(time.perf_counter() - started)
        cpu.append(cpu_seconds(server) - spent)
    figures = (round(figure, 2) for figure in (seconds[0], statistics.median(seconds), max(seconds), max(cpu)))
    return Timing(name, *figures, len(answers[0].content), max(answer.status_code for answer in answers))


def with_runaways(server: psutil.Process, count: int, runaway: Ask, ordinary: Ask) -> Iterator[Timing]:
    with ThreadPoolExecutor(count) as clients:
        asked = [clients.submit(runaway) for _ in range(count)]
        time.sleep(3)
        yield timed(server, f"query pages, beside {count} runaway", ordinary)
    if not all("was stopped" in answer.result().text for answer in asked):
        sys.exit(f"a runaway was not stopped at a limit: {asked[0].result().text[:200]}")
    yield timed(server, f"query pages, after {count} runaway", ordinary)


def measure(folder: Path, with_queries: bool) -> tuple[dict[str, float], float, list[Timing]]:
    views, queries, started = site_views(folder), named_queries(), time.perf_counter()
    meanwhile: list[float] = []  # how long each answer took while something was waited for
    with served(folder) as (origin, server):

        def get(path: str) -> requests.Response:
            return requests.get(origin + path, proxies={"http": ""})

        def query(text: str) -> Ask:
            return partial(get, address("/sparql", query=text))

        def wait_for(path: str) -> float:
            while (answer := get(path)).status_code in (202, 503):
                meanwhile.append(answer.elapsed.total_seconds())
                time.sleep(0.1)
            meanwhile.append(answer.elapsed.total_seconds())
            return round(time.perf_counter() - started, 1)

        firsts = {"page": "/", "search": "/pages?q=nothing", "explanation": views["best page"]}
        firsts["explanation of a waiting URL"] = views.get("waiting page", "/")
        starts = {name: wait_for(path) for name, path in firsts.items()}
        slowest_at_start = round(max(meanwhile), 2)
        starts["query"] = wait_for("/sparql?query=ASK{}")
        timings = [timed(server, name, partial(get, path)) for name, path in views.items()]
        if with_queries:
            for name, named in queries.items():
                query(named.text)()  # the first time, it waits for the parts of the graph that it reads
                timings.append(timed(server, f"query {name}", query(named.text)))
            for count in RUNAWAYS:
                timings += with_runaways(server, count, query(RUNAWAY), query(queries["pages"].text))
    return starts, slowest_at_start, timings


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
        starts, slowest_at_start, timings = measure(folder, with_queries=not arguments.views)
    if arguments.json:
        figures = {"seconds_to_first": starts, "slowest_at_start": slowest_at_start}
        print(json.dumps(figures | {"timings": list(map(asdict, timings))}, indent=2))
    else:
        print("From the start to the first " + ", ".join(f"{name}: {value} s" for name, value in starts.items()))
        print(f"The slowest answer of a view meanwhile: {slowest_at_start} s")
        show_table(
            ("request", "first s", "median s", "worst s", "CPU s", "bytes", "status"),
            (asdict(row).values() for row in timings),
        )
    missed = [timing.name for timing in timings if timing.worst > GOAL_SECONDS or timing.status != 200]
    if slowest_at_start > GOAL_SECONDS:
        missed.append("a view while the server started")
    if missed:
        sys.exit(f"Not answered within {GOAL_SECONDS:g} s: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
