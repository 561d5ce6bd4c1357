"""Kill a crawl of `webkb` at random moments, resume it each time, and compare its record with the server's log.

python -m benchmarks.crashes [SEED]
"""

import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import kgcrawl
from benchmarks import replay
from benchmarks.checks import Checks
from kgcrawl.store.record import Record, is_crawl

KILLS = 20
BUDGET = 3000
CONCURRENCY = 16

# Each counts rows that a whole record does not have.
FLAWS = (
    "SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'",
    "SELECT count(*) - count(DISTINCT url) FROM visits",
    "SELECT count(*) FROM visits WHERE url NOT IN (SELECT id FROM urls WHERE reason IS NOT 'waiting')",
    "SELECT count(*) FROM visits WHERE reason IS NULL AND id NOT IN (SELECT id FROM pages)",
    "SELECT count(*) FROM urls WHERE reason IS NULL AND id NOT IN (SELECT url FROM pages)",
    "SELECT coalesce(max(id) + 1, 0) - count(*) FROM urls",
    "SELECT coalesce(max(id) + 1, 0) - count(*) FROM words",
    *(
        f"SELECT count(*) FROM pages WHERE id NOT IN (SELECT rowid FROM {table})"
        for table in ("analyses", "texts", "responses", "judgements")
    ),
)


def inspect(folder: Path) -> tuple[set[str], int]:
    """The URLs that are recorded as visited, and the number of flaws."""
    if not is_crawl(folder):
        return set(), 0
    with Record(folder) as record:
        visited = {url for (url,) in record.db.execute("SELECT u.url FROM visits v JOIN urls u ON u.id = v.url")}
        return visited, sum(record.db.execute(query).fetchone()[0] for query in FLAWS)


def kill_at_random(command: list[str], server: replay.Server, chance: random.Random) -> tuple[list[str], bool]:
    """Most kills fall a moment after some number of requests, and the rest during start-up."""
    requests: list[str] = []
    wanted, pause = (0, 2.0) if chance.random() < 0.2 else (chance.randrange(1, 3 * BUDGET // KILLS // 2), 0.05)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=replay.environment(), **quiet) as process:
        while len(requests) < wanted and process.poll() is None:
            time.sleep(0.01)
            requests += server.take_requests()
        time.sleep(chance.uniform(0, pause))
        process.kill()
    time.sleep(0.2)  # for the server to log what was on its way
    return requests + server.take_requests(), process.returncode < 0


def graph_agrees(folder: Path) -> bool:
    crawl = kgcrawl.Crawl(folder)

    def subjects(pattern: str) -> int:
        return len(crawl.query(f"SELECT ?url {{ ?url {pattern} }}"))

    rows = crawl.query(
        "SELECT ?position ?relevance { ?url a kg:Page ; schema:position ?position ; kg:relevance ?relevance }"
    )
    in_graph = {row["position"]: float(row["relevance"]) for row in rows}
    recorded, totals = {page.id: page.relevance for page in crawl.pages()}, crawl.status().totals
    with Record(folder) as record:
        (links,) = record.db.execute(
            "SELECT sum(length(targets)) / 4 FROM analyses JOIN pages ON id = visit"
        ).fetchone()
    return (
        in_graph.keys() == recorded.keys()
        and all(abs(in_graph[page] - relevance) < 1e-3 for page, relevance in recorded.items())
        and (subjects("a kg:KeptPage"), subjects("kg:linksTo ?to")) == (totals.relevant, links)
        and Counter(row["reason"] for row in crawl.query("by-reason")) == totals.reasons
    )


def main() -> None:
    check, chance, task = Checks(), random.Random(" ".join(sys.argv[1:])), replay.task("webkb-courses")
    with replay.serving("webkb") as server:
        folder = server.new_folder()
        arguments = ("run", task.ontology, "--seeds", task.seeds, "--out", folder, "--max-pages", BUDGET, "--delay", 0)
        recorded: set[str] = set()
        kills = flaws = lost = again = 0
        asked: set[str] = set()
        repeats = []
        for turn in range(KILLS + 1):
            if turn < KILLS:
                requests, killed = kill_at_random(replay.command_line(*arguments), server, chance)
                kills += killed
            else:
                replay.kgcrawl(*arguments)
                requests = server.take_requests()
            now, new_flaws = inspect(folder)
            flaws, lost = flaws + new_flaws, lost + len(recorded - now)
            again += len(recorded.intersection(requests))
            repeats.append(len(asked.intersection(requests)))
            asked.update(requests)
            recorded = now
        check(kills == KILLS, f"{kills} kills")
        check(flaws == lost == 0, f"{flaws} flaws in the record after any of them, and {lost} recorded pages lost")
        check(again == 0, f"{again} recorded pages fetched again")
        check(max(repeats) <= 2 * CONCURRENCY, f"at most {max(repeats)} requests repeated by a run")
        spent = sum(repeats) + len(asked - recorded)
        check(spent <= KILLS * 2 * CONCURRENCY, f"{spent} requests lost to the kills in all")
        check(len(recorded) == BUDGET, f"{len(recorded)} pages for a budget of {BUDGET}")
        check(graph_agrees(folder), "the graph has the record's pages, scores, links and reasons")
    check.exit()


if __name__ == "__main__":
    main()
