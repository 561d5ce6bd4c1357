"""Time and memory with a large ontology: `python -m benchmarks.large_ontology [CLASSES] [--keep FOLDER]`. For Linux.

The ontology is made up: each class has a label and two synonyms, of one to three English words, and one in ten is part
of another. It is crawled with HowNet, from an empty cache of ontologies and topics, on a site of endless pages.
"""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil
from wordfreq import top_n_list

from benchmarks import replay
from kgcrawl.ontology.limits import MAX_CONCEPTS
from tests.support.site import Site, page

MOST_MEGABYTES, RESUME_SECONDS, SILENT_SECONDS, REFUSAL_SECONDS = 1500, 5, 15, 15
COMMONEST, VOCABULARY = 500, 30_000  # the names use English words between these ranks
CHILDREN = 8
HEADER = """\
@prefix : <http://example.org/large#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://example.org/large> a owl:Ontology . :partOf a owl:ObjectProperty .
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: int  # the peak of all its processes together, as resident memory
    first_request: float | None  # seconds
    longest_silence: float  # seconds without a line on standard error, before the first request
    last_message: str

    def __str__(self) -> str:
        request = "" if self.first_request is None else f"first request after {self.first_request:.1f} s, "
        return f"{request}{self.seconds:.1f} s in all ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:,} MB"


def write_ontology(path: Path, classes: int) -> list[str]:
    """Returns the labels."""
    chance = random.Random(0)
    words = [word for word in top_n_list("en", VOCABULARY)[COMMONEST:] if word.isalpha() and word.isascii()]
    labels, lines = [], [HEADER]
    for number in range(classes):
        label, *synonyms = (" ".join(chance.sample(words, chance.choice((1, 2, 2, 3)))) for _ in range(3))
        labels.append(label)
        line = f':C{number:06} a owl:Class ; rdfs:label "{label}"@en'
        line += "".join(f' ; skos:altLabel "{synonym}"@en' for synonym in synonyms)
        if number:
            line += f" ; rdfs:subClassOf :C{(number - 1) // CHILDREN:06}"
        if number % 10 == 9:
            line += (
                f", [ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :C{chance.randrange(number):06} ]"
            )
        lines.append(f"{line} .\n")
    path.write_text("".join(lines), "utf-8")
    return labels


def endless_site(labels: list[str]) -> Site:
    def answer(handler) -> str:
        chance = random.Random(handler.path)
        sentences = (f"The {a} is found with the {b}." for a, b in (chance.sample(labels, 2) for _ in range(30)))
        links = {f"/{chance.randrange(10**6)}": chance.choice(labels) for _ in range(10)}
        return page(chance.choice(labels), " ".join(sentences), links)

    return Site({"/robots.txt": ""}, fallback=answer)


def cost(site: Site, cache: Path, *arguments: object) -> Cost:
    environment = replay.environment() | {"KGCRAWL_CACHE": str(cache)}
    visits, began, cpu_before = len(site.visits), time.monotonic(), sum(os.times()[2:4])
    peak, said, size = 0, [began], 0
    with tempfile.TemporaryFile() as log:
        streams = {"stdout": subprocess.DEVNULL, "stderr": log}
        with psutil.Popen(replay.command_line(*arguments), env=environment, **streams) as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
                if log.tell() > size:
                    size = log.tell()
                    said.append(time.monotonic())
                time.sleep(0.1)
        ended = time.monotonic()
        log.seek(0)
        last_message = "".join(log.read().decode().splitlines()[-1:])
    first = site.visits[visits].time if len(site.visits) > visits else None
    moments = [*(moment for moment in said if moment < (first or ended)), first or ended]
    silence = max(later - earlier for earlier, later in pairwise(moments))
    cpu = sum(os.times()[2:4]) - cpu_before
    return Cost(ended - began, cpu, peak >> 20, first and first - began, silence, last_message)


def measure(classes: int, folder: Path, commands: bool) -> bool:
    ontology, crawl, cache = folder / "large.ttl", folder / "crawl", folder / "cache"
    with endless_site(write_ontology(ontology, classes)) as site:

        def row(name: str, *arguments: object, good: Callable[[Cost], object] = lambda _: True) -> bool:
            found = cost(site, cache, *arguments)
            is_good = bool(good(found)) and found.megabytes < MOST_MEGABYTES
            print(f"| {name} | {found} |{'' if is_good else f' MISSED: {found.last_message}'}", flush=True)
            return is_good

        cost(site, cache, "check", "software")  # HowNet and the word frequencies are compiled once for a machine
        print(f"| With {classes:,} classes | Cost |\n| --- | --- |")
        run = ("run", ontology, site.url("/"), "--out", crawl, "--delay", 0, "--page-threshold", 0, "--max-pages")
        results = [
            row("The first `run`", *run, 20, good=lambda c: c.first_request and c.longest_silence < SILENT_SECONDS),
            row("A resume", *run, 40, good=lambda c: c.first_request and c.first_request < RESUME_SECONDS),
        ]
        if commands:
            results += [row(f"`{name}`", name, ontology) for name in ("check", "align")]
            results.append(row("`suggest`", "suggest", crawl))
        write_ontology(larger := folder / "larger.ttl", 2 * MAX_CONCEPTS)
        refused = row(
            f"The refusal of {2 * MAX_CONCEPTS:,}",
            *("check", larger),
            good=lambda c: "limit" in c.last_message and c.seconds < REFUSAL_SECONDS,
        )
    return all(results) and refused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("classes", nargs="?", type=int, default=40_000)
    parser.add_argument("--commands", action="store_true", help="also time check, align and suggest")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the ontology and the crawl")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        passed = measure(options.classes, Path(scratch), options.commands)
        if options.keep:
            shutil.copytree(scratch, options.keep)
    raise SystemExit(not passed)


if __name__ == "__main__":
    main()
