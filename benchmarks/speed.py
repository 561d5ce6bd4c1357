"""Pages a second, beside Scrapy with trafilatura: `python -m benchmarks.speed PEER_PYTHON`.

PEER_PYTHON is the interpreter of an environment with the scrapy and trafilatura of ../shared/peers/requirements.txt.
Whole processes are timed in turn, with warm caches. kgcrawl's time runs until a first SPARQL query has answered.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from statistics import median

from benchmarks import replay
from benchmarks.replay import Server, Task
from benchmarks.tables import print_table
from kgcrawl import Crawl
from tests.support.site import Site

RACES = {
    "sina": ("sina-sports", 1000),
    "manuals": ("manuals-security", 1000),
    "wiki": ("wiki-computing", 2000),
    "webkb": ("webkb-courses", 2000),
}
LATENCY = 0.05
IN_FLIGHT = 32
WIDE_OPEN = ("--concurrency", IN_FLIGHT, "--per-host", IN_FLIGHT, "--link-threshold", 0)


def seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def our_rate(server: Server, task: Task, pages: int) -> float:
    started = time.perf_counter()
    requested, folder = server.crawl(task, *WIDE_OPEN, budget=pages)
    replay.kgcrawl("query", folder, "pages")
    return len(requested) / (time.perf_counter() - started)


def peer_rate(server: Server, task: Task, pages: int, python: str) -> float:
    """The peer overshoots its budget, and is credited with every request that it makes."""
    command = [python, replay.SHARED / "peers" / "peers.py", "scrapy", task.ontology.parent, str(pages)]
    command += ["--concurrency", str(IN_FLIGHT), "--out", server.new_folder() / "pages.jsonl"]
    taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True, env=replay.environment()))
    return len(server.take_requests()) / taken


def race(web: str, python: str, rounds: int) -> list[object]:
    task, pages = replay.task(RACES[web][0]), RACES[web][1]
    with replay.serving(web, LATENCY) as server:
        our_rate(server, task, 20), peer_rate(server, task, 20, python)  # to warm the caches
        pairs = [(our_rate(server, task, pages), peer_rate(server, task, pages, python)) for _ in range(rounds)]
    ours, theirs = (round(median(rates)) for rates in zip(*pairs, strict=True))
    ratios = sorted(our / their for our, their in pairs)
    return [web, pages, ours, theirs, median(ratios), f"{ratios[0]:.2f} to {ratios[-1]:.2f}"]


def rescoring() -> None:
    with replay.serving("wiki", LATENCY) as server:
        task, other = replay.task("wiki-computing"), replay.task("wiki-music")
        server.crawl(other, budget=1)
        started = time.perf_counter()
        folder = server.crawl(task, *WIDE_OPEN, budget=2000)[1]
        crawling = time.perf_counter() - started
        judging = seconds(lambda: replay.kgcrawl("rescore", folder, other.ontology))
        graph = seconds(lambda: replay.kgcrawl("query", folder, "pages"))
        assert "music" in Crawl(folder).topic.terms
    print(f"\nCrawling 2,000 wiki pages {crawling:.1f} s; rescoring {judging:.1f} s; the next query {graph:.1f} s")


def start_up(rounds: int) -> None:
    waits = []
    with tempfile.TemporaryDirectory() as scratch, Site({"/": "Hello"}) as site:
        for attempt in range(1 + rounds):
            site.visits.clear()
            started = time.monotonic()
            replay.kgcrawl("run", "software", site.url("/"), "--out", f"{scratch}/{attempt}", "--delay", 0)
            waits.append(site.visits[0].time - started)
    answering = median(seconds(lambda: replay.kgcrawl("--help")) for _ in range(9))
    print(f"\nFirst request after {median(waits[1:]):.2f} s; --help answers in {answering:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--web", choices=RACES, action="append", help="Only the race on this web.")
    arguments = parser.parse_args()
    rows = (race(web, arguments.peer_python, arguments.rounds) for web in arguments.web or RACES)
    print_table("Pages a second", ["Web", "Pages", "kgcrawl", "Scrapy", "Median ratio", "Range"], list(rows))
    if not arguments.web:
        rescoring()
        start_up(arguments.rounds)


if __name__ == "__main__":
    main()
