"""Measure the ontology engineer's loop on the public ontologies and recorded webs of ../shared.

python -m benchmarks.ontologies check     every file through `check`, with an empty cache and then again
python -m benchmarks.ontologies crawl     three real ontologies drive a crawl each; read their top pages
python -m benchmarks.ontologies suggest   remove ten concepts, crawl, and count those in the top 50 suggestions
python -m benchmarks.ontologies grow      crawl from five words, apply the suggestions, and crawl again
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from statistics import mean

from rdflib import OWL, RDF, RDFS, SKOS, Graph, URIRef

from benchmarks import replay
from kgcrawl import Crawl
from kgcrawl.text.words import join, words

ONTOLOGIES = replay.SHARED / "ontologies"
MALFORMED = ("primer.omn", "primer.ttl")
COLD_SECONDS, WARM_SECONDS = 60, 3
REAL_CRAWLS = (
    ("wiki", "pizza/pizza.owl", "/wiki/Food"),
    ("wiki", "music/musicontology.rdfs", "/wiki/Music"),
    ("webkb", "lubm/univ-bench.owl", None),
)
SUGGEST_TASKS = ("wiki-music", "wiki-birds", "wiki-computing", "wiki-railways", "sina-cars", "sina-sports")
FIVE_WORDS = {
    "manuals-concurrency": ("concurrency", "thread", "lock", "parallel", "asynchronous"),
    "manuals-security": ("security", "authentication", "encryption", "password", "firewall"),
    "wiki-railways": ("railway", "train", "locomotive", "station", "track"),
}
GROWN_RECALL = 0.6
REMOVED, TOP = 10, 50


def timed(arguments: list[object], cache: Path) -> tuple[subprocess.CompletedProcess[str], float, float]:
    """A command's result, and its seconds on the clock and of CPU, Java's included."""
    environment = replay.environment() | {"KGCRAWL_CACHE": str(cache)}
    began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(replay.command_line(*arguments), env=environment, capture_output=True, encoding="utf-8")
    return done, time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def check_all(_: argparse.Namespace) -> bool:
    print("| File | Concepts | Step | First, s (CPU) | Again, s (CPU) |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch)
        timed(["check", "software"], cache)  # HowNet and the word frequencies are compiled once for a machine
        files = sorted(path for path in ONTOLOGIES.glob("*/**/*.*") if path.suffix != ".xml")
        return all([check_one(path, cache) for path in files])  # noqa: C419 - every file is to be run


def check_one(path: Path, cache: Path) -> bool:
    shutil.rmtree(cache / "ontologies", ignore_errors=True)  # another syntax of the same ontology must not help
    (first, *cold), (again, *warm) = timed(["check", path], cache), timed(["check", path], cache)
    if first.returncode:
        found, right = f"{first.stderr.strip()[-110:]} |", path.name in MALFORMED and first.stderr.count("\n") == 1
    else:
        report = json.loads(timed(["check", path, "--json"], cache)[0].stdout)
        found, right = f"{len(report['concepts']):,} | {report['reasoning']}", again.stdout == first.stdout
    right = right and cold[0] <= COLD_SECONDS and warm[0] <= WARM_SECONDS
    times = " | ".join(f"{wall:.1f} ({cpu:.1f})" for wall, cpu in (cold, warm))
    print(f"| {path.relative_to(ONTOLOGIES)} | {found} | {times} |{'' if right else ' MISSED'}", flush=True)
    return right


def crawl_all(options: argparse.Namespace) -> bool:
    found = []
    for web, crawls in groupby(REAL_CRAWLS, key=lambda crawl: crawl[0]):
        with replay.serving(web) as server:
            for _, name, start in crawls:
                seeds = replay.task("wiki-music" if start else "webkb-courses").seeds.read_text().split()
                seeds = [seeds[0].partition("/wiki/")[0] + start] if start else seeds
                folder = server.new_folder()
                replay.kgcrawl("run", ONTOLOGIES / name, *seeds, "--out", folder, "--max-pages", 200, "--delay", 0)
                found.append(show_top(name, Crawl(folder)))
                keep(folder, options, Path(name).stem)
    return all(found)


def show_top(name: str, crawl: Crawl) -> bool:
    totals = crawl.status().totals
    print(f"\n{name}: {totals.relevant} of {totals.requested} pages are relevant")
    for page in crawl.best_pages(20):
        terms = [term for mention in page.concepts[:4] for term, _ in mention.terms[:1]]
        print(f"  {page.relevance:.2f}  {page.title[:50]:50}  {', '.join(terms)}", flush=True)
    return totals.relevant > 0


def without_concepts(ontology: Path, seed: int, out: Path) -> list[set[str]]:
    """Write the ontology less some concepts, whose children move up. Returns the names of each."""
    graph = Graph().parse(ontology)
    classes = sorted(c for c in graph.subjects(RDF.type, OWL.Class) if isinstance(c, URIRef))
    removed = random.Random(seed).sample([c for c in classes if (c, RDFS.subClassOf, None) in graph], REMOVED)
    names = [{join(words(str(name))) for name in graph.objects(c, RDFS.label | SKOS.altLabel)} for c in removed]
    for concept in removed:
        for child in list(graph.subjects(RDFS.subClassOf, concept)):
            for parent in list(graph.objects(concept, RDFS.subClassOf)):
                graph.add((child, RDFS.subClassOf, parent))
        graph.remove((concept, None, None)).remove((None, None, concept))
    graph.serialize(out, "turtle")
    return names


def recovered(server: replay.Server, task: replay.Task, seed: int, options: argparse.Namespace) -> int:
    reduced = server.new_folder() / "topic.ttl"
    names = without_concepts(task.ontology, seed, reduced)
    _, folder = server.crawl(replace(task, ontology=reduced))
    keep(folder, options, f"{task.name}-{seed}")
    suggested = json.loads(replay.kgcrawl("suggest", folder, "--top", TOP, "--json"))["suggestions"]
    terms = {join(words(suggestion["term"])) for suggestion in suggested}
    return sum(bool(terms & spellings) for spellings in names)


def suggest_all(options: argparse.Namespace) -> bool:
    print(f"| Task | Of {REMOVED} removed, in the top {TOP} | Mean |\n| --- | --- | --- |")
    counts = {}
    for web, tasks in groupby(map(replay.task, options.tasks), key=lambda task: task.web):
        with replay.serving(web) as server:
            for task in tasks:
                counts[task.name] = row = [recovered(server, task, seed, options) for seed in options.seeds]
                print(f"| {task.name} | {', '.join(map(str, row))} | {mean(row):.1f} |", flush=True)
    return all(count >= REMOVED / 2 for count in counts.get("wiki-music", ()))


def grow_all(options: argparse.Namespace) -> bool:
    """Recall at each task's budget. "Midway" spends half of it before the suggestions, and the rest after a rescore."""
    print("| Task | Five words | Grown | Grown midway | Top 30 suggestions |\n| --- | --- | --- | --- | --- |")
    recalls = []
    for name in options.grow:
        task = replay.task(name)
        with replay.serving(task.web) as server:
            first, suggested, folder = grown(server, task, task.budget, options)
            again = server.crawl(replace(task, ontology=folder.with_name("topic.ttl")))[0]
            half, _, folder = grown(server, task, task.budget // 2, options)
            replay.kgcrawl("run", folder.with_name("topic.ttl"), "--out", folder, "--max-pages", task.budget)
            figures = [task.recall(requests) for requests in (first, again, half + server.take_requests())]
        print(f"| {name} | {' | '.join(f'{recall:.2f}' for recall in figures)} | {', '.join(suggested)} |", flush=True)
        recalls.append(figures[1])
    return min(recalls) >= GROWN_RECALL


def grown(
    server: replay.Server, task: replay.Task, budget: int, options: argparse.Namespace
) -> tuple[list[str], list[str], Path]:
    """The requests of a crawl from five words, its best suggestions, and its folder once they are applied."""
    ontology = server.new_folder() / "topic.ttl"
    replay.kgcrawl("new", ontology, *(options.words or FIVE_WORDS[task.name]))
    requests, crawled = server.crawl(replace(task, ontology=ontology), budget=budget)
    folder = crawled.rename(ontology.with_name("crawl"))
    suggested = [suggestion.term for suggestion in Crawl(folder).suggest(30).suggestions]
    replay.kgcrawl("suggest", folder, "--apply")
    replay.kgcrawl("rescore", folder, ontology)
    keep(folder.parent, options, f"{task.name}-{budget}")
    return requests, suggested, folder


def keep(folder: Path, options: argparse.Namespace, name: str) -> None:
    if options.keep:
        shutil.copytree(folder, options.keep / name)


def main() -> None:
    parts = {"check": check_all, "crawl": crawl_all, "suggest": suggest_all, "grow": grow_all}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts, help="default: all")
    parser.add_argument("--tasks", nargs="+", default=SUGGEST_TASKS, help="for suggest")
    parser.add_argument("--grow", nargs="+", default=list(FIVE_WORDS), help="the tasks for grow")
    parser.add_argument("--words", nargs="+", help="for grow, in place of each task's five")
    parser.add_argument("--seeds", nargs="+", type=int, default=range(11, 16), help="of the random removals")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the crawls")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    results = [run(options) for name, run in parts.items() if options.part in (None, name)]
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
