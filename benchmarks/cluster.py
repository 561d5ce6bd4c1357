"""How many Dask workers one coordinator can feed: `python -m benchmarks.cluster [WEB...]`. For Linux.

It crawls through a real cluster on loopback, and takes the CPU time that each process spends on a page. The
coordinator and the scheduler are one process each, so the busiest of them sets the ceiling.
"""

import subprocess
import sys
import time
from collections import Counter

import psutil

from benchmarks import replay
from benchmarks.speed import LATENCY, RACES
from benchmarks.tables import print_table
from tests.support.cluster import LoopbackCluster

WORKERS = 2
WIDE_OPEN = ("--delay", 0, "--concurrency", 64, "--per-host", 64, "--link-threshold", 0)
SINGLE = ("coordinator", "scheduler")


def cpu_seconds(crawl: psutil.Process, scheduler: psutil.Process, workers: list[psutil.Process]) -> Counter[str]:
    parts = {
        "coordinator": [crawl],
        "scheduler": [scheduler],
        "workers": workers,
    }
    return Counter({name: sum(sum(each.cpu_times()[:2]) for each in processes) for name, processes in parts.items()})


def measure(web: str) -> list[object]:
    """Between the first tenth of the requests and the last, so that starting and ending do not count."""
    task, pages = replay.task(RACES[web][0]), RACES[web][1]
    with replay.serving(web, LATENCY) as server, LoopbackCluster(server.new_folder()) as cluster:
        workers = [psutil.Process(cluster.add_worker().pid) for _ in range(WORKERS)]
        server.crawl(task, "--scheduler", cluster.address, budget=100)  # to warm the workers
        where = ("--seeds", task.seeds, "--out", server.new_folder(), "--max-pages", pages)
        command = replay.command_line("run", task.ontology, *where, *WIDE_OPEN, "--scheduler", cluster.address)
        marks, requested = [], 0
        with psutil.Popen(command, env=replay.environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as crawl:
            for share in (0.1, 0.9):
                while requested < share * pages and crawl.poll() is None:
                    time.sleep(0.1)
                    requested += len(server.take_requests())
                cpu = cpu_seconds(crawl, psutil.Process(cluster.scheduler.pid), workers)
                marks.append((requested, time.monotonic(), cpu))
            if crawl.wait():
                raise RuntimeError(crawl.stderr.read().decode())
    count, seconds, cpu = (end - start for start, end in zip(*marks, strict=True))
    busiest = max(cpu[name] for name in SINGLE)
    costs = [f"{1000 * cpu[name] / count:.1f}" for name in (*SINGLE, "workers")]
    return [web, round(count / seconds), *costs, round(count / busiest), f"{cpu['workers'] / busiest:.1f}"]


def main() -> None:
    header = ["Web", "Pages a second here", *(f"ms, {name}" for name in (*SINGLE, "workers")), "Ceiling", "Workers fed"]
    print_table("A cluster", header, [measure(web) for web in sys.argv[1:] or RACES])


if __name__ == "__main__":
    main()
