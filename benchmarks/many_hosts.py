"""Whether resting and silent hosts hold the others up: `python -m benchmarks.many_hosts [--seconds N]`. For Linux.

Of 800 hosts on loopback, 20% ask for a Crawl-delay of 45 s and 10% accept and never answer. The pages that the healthy
ones give are counted beside them and alone, with default settings.
"""

import argparse
import random
import resource
import tempfile
from pathlib import Path

from benchmarks import replay
from benchmarks.checks import Checks
from benchmarks.tables import print_table
from tests.crawl.crawling import ONTOLOGY
from tests.crawl.many_hosts import Host, serving

HEALTHY, RESTING, SILENT = 560, 160, 80
CRAWL_DELAY = 45
LEAST_SHARE = 0.8

# What the silent hosts never answer, the seconds that the others take, and kgcrawl's options.
CASES = {
    "Silent from the start": ("/", 0.0, ()),
    "The same, with 100 ms of latency": ("/", 0.1, ()),
    "Silent after robots.txt, with that latency and a budget": ("/page", 0.1, ("--max-pages", 20_000)),
}


def healthy_pages(others: list[Host], latency: float, *options: object) -> int:
    healthy = [Host() for _ in range(HEALTHY)]
    hosts = random.Random(0).sample([*healthy, *others], HEALTHY + len(others))
    with serving(hosts, latency), tempfile.TemporaryDirectory() as scratch:
        seeds = Path(scratch, "seeds.txt")
        seeds.write_text("\n".join(host.url for host in hosts))
        replay.kgcrawl("run", ONTOLOGY, "--seeds", seeds, "--out", Path(scratch, "crawl"), *options)
    return sum(len(host.page_times) for host in healthy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=40)
    seconds = parser.parse_args().seconds
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # the server has a socket for each host
    check, rows = Checks(), []
    for name, (silent_for, latency, options) in CASES.items():
        others = [Host(crawl_delay=CRAWL_DELAY) for _ in range(RESTING)]
        others += [Host(silent_for=silent_for) for _ in range(SILENT)]
        alone, beside = (healthy_pages(hosts, latency, "--max-time", seconds, *options) for hosts in ([], others))
        check(beside >= LEAST_SHARE * alone, f"{name}: {beside:,} pages against {alone:,}")
        rows.append((name, f"{alone:,}", f"{beside:,}", f"{beside / alone:.0%}"))
    print_table(f"Pages of the healthy hosts in {seconds:g} s", ("", "Alone", "Beside the others", "Share"), rows)
    check.exit()


if __name__ == "__main__":
    main()
