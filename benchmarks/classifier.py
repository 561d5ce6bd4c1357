"""How well the two page classifiers learn WebKB and Sogou, what training costs, and what a model does for a crawl.

python -m benchmarks.classifier [webkb] [hosts] [sogou] [cost] [crawl] [--model linear|dbn] [--splits N] [--json]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from urllib.parse import quote

import numpy as np
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from benchmarks.replay import WEBS, Server, command_line, kgcrawl, replay_module, serving, task
from kgcrawl.classifier.evaluation import evaluate, score
from kgcrawl.classifier.folder import read_folder
from kgcrawl.classifier.labelled import Labelled, split
from kgcrawl.classifier.recipe import ModelKind, Recipe, Splits
from kgcrawl.classifier.training import train
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Response
from kgcrawl.fetch.urls import resolve, url_key
from kgcrawl.parse.extraction import Unreadable, UnsupportedType
from kgcrawl.parse.parser import parse

UNIVERSITIES = ("cornell", "texas", "washington", "wisconsin")
CRAWLS = 5  # requests run at once, so no two crawls are the same
SOGOU_TOPICS = ("health", "military", "software")


@cache
def web(name: str) -> dict[str, tuple[str, bytes]]:
    """Each URL's content type and body."""
    return replay_module().load(name)


def webkb_rows() -> list[list[str]]:
    """URL, class and university."""
    return [line.split("\t") for line in (WEBS / "webkb-classes.tsv").read_text().splitlines()[1:]]


def write_folder(folder: Path, name: str, classes: dict[str, str]) -> Path:
    """A training folder of the pages of a web whose URLs have a class."""
    for url, label in classes.items():
        (folder / label).mkdir(parents=True, exist_ok=True)
        (folder / label / quote(url, safe="")).write_bytes(web(name)[url][1])
    return folder


def read(name: str, classes: dict[str, str]) -> Labelled:
    with tempfile.TemporaryDirectory() as scratch:
        return read_folder(write_folder(Path(scratch), name, classes))


@cache
def webkb_pages() -> Labelled:
    return read("webkb", {url: label for url, label, _ in webkb_rows()})


@cache
def sogou_pages() -> Labelled:
    topics = {url: topic for topic in SOGOU_TOPICS for url in task(f"sogou-{topic}").relevant}
    return read("sogou", {url: topics.get(url, "other") for url in web("sogou")})


def webkb(recipe: Recipe, splits: Splits) -> dict:
    return asdict(evaluate(webkb_pages(), recipe, splits))


def sogou(recipe: Recipe, splits: Splits) -> dict:
    return asdict(evaluate(sogou_pages(), recipe, splits))


def hosts(recipe: Recipe, splits: Splits) -> dict:
    """Each university in turn is tested on by a model that was trained on a share of all other pages."""
    pages, university = webkb_pages(), {resolve(url, url): name for url, _, name in webkb_rows()}
    owners = np.array([university[example.url] for example in pages.examples])
    results = defaultdict(list)
    for name in UNIVERSITIES:
        test = pages.part(np.flatnonzero(owners == name))
        others = pages.part(np.flatnonzero(owners != name))
        classifier = train(split(others, splits.train_share, recipe.seed)[0], recipe)
        results["with URLs"].append(score(classifier, test).accuracy)
        bare = replace(test, examples=[replace(example, url="") for example in test.examples])
        results["without URLs"].append(score(classifier, bare).accuracy)
        results["commonest class"].append(test.counts.max() / test.counts.sum())
    return {name: float(np.mean(values)) for name, values in results.items()}


def cost(recipe: Recipe, splits: Splits) -> dict:
    """The whole command on one training part of WebKB, analysis included. The peak is that of its largest process."""
    rows = webkb_rows()
    chosen = np.random.default_rng(recipe.seed).permutation(len(rows))[: round(splits.train_share * len(rows))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_folder(Path(scratch) / "pages", "webkb", {rows[row][0]: rows[row][1] for row in chosen})
        out = Path(scratch) / "model"
        usage = _usage(["train", str(folder), "--model", recipe.model, "--out", str(out)])
        return {"pages": len(chosen), **usage, "file_megabytes": out.stat().st_size / 2**20}


def _usage(arguments: list[str]) -> dict:
    """Measured from a small process in between, because a child's peak memory starts at that of its parent."""
    script = """if True:
        import resource, subprocess, sys
        subprocess.run(sys.argv[1:], check=True, capture_output=True)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
    """
    started = time.perf_counter()
    cpu, peak = subprocess.check_output([sys.executable, "-c", script, *command_line(*arguments)]).split()
    return {"seconds": time.perf_counter() - started, "cpu_seconds": float(cpu), "peak_megabytes": int(peak) / 1024}


def reachable(name: str, seeds: list[str]) -> set[str]:
    pages = {url_key(url): url for url in web(name)}
    found, waiting = set(seeds), list(seeds)
    while waiting:
        url = waiting.pop()
        content_type, body = web(name)[url]
        try:
            analysis = parse(Response(url, 200, (("Content-Type", content_type),), body, 0.0, AddressScope.LOOPBACK))
        except (Unreadable, UnsupportedType):
            continue
        keys = [link.key for link in analysis.links] + ([url_key(analysis.redirect)] if analysis.redirect else [])
        new = {pages[key] for key in keys if key in pages} - found
        found |= new
        waiting += new
    return found


@cache
def unreachable_misc_pages() -> Labelled:
    courses = task("webkb-courses")
    within = reachable("webkb", courses.seeds.read_text().split())
    if missed := courses.relevant - within:
        raise RuntimeError(f"the search for reachable pages missed {len(missed)} that the task knows of")
    return read("webkb", {url: label for url, label, owner in webkb_rows() if owner == "misc" and url not in within})


def crawl(recipe: Recipe, splits: Splits) -> dict:
    """The `webkb-courses` task, by the ontology alone and by a model that has seen no page of it."""
    pages = unreachable_misc_pages()
    with serving("webkb") as server:
        model = server.new_folder() / "courses.model"
        train(pages, recipe).save(model)
        return {
            "training_pages": len(pages.labels),
            **_crawls(server, "default"),
            **_crawls(server, "classifier", "--classifier", model),
        }


def _crawls(server: Server, name: str, *options: object) -> dict:
    """Recall at the budget, and the F1 of the verdicts on the pages that were fetched."""
    courses, recalls, f1s = task("webkb-courses"), [], []
    for _ in range(CRAWLS):
        requested, folder = server.crawl(courses, *options)
        pages = [json.loads(line) for line in kgcrawl("export", folder, "--format", "jsonl").split("\n") if line]
        recalls.append(courses.recall(requested))
        f1s.append(f1_score([page["url"] in courses.relevant for page in pages], [page["relevant"] for page in pages]))
    figures = {"recall": np.mean(recalls), "least": min(recalls), "most": max(recalls), "f1": np.mean(f1s)}
    return {f"{name}_{figure}": float(value) for figure, value in figures.items()}


PARTS = {part.__name__: part for part in (webkb, hosts, sogou, cost, crawl)}


def report(result: dict) -> str:
    figures = ", ".join(f"{k} {v:.4g}" for k, v in result.items() if isinstance(v, int | float))
    rows = [
        f"\n  {name:<11}{c['pages']:>5} pages  accuracy {c['accuracy']:>6.1%}  precision {c['precision']:>6.1%}"
        f"  F1 {c['f1']:.3f}  {1000 * c['seconds_per_page']:.2f} ms"
        for name, c in result.get("classes", {}).items()
    ]
    return figures + "".join(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--model", choices=list(map(str, ModelKind)), help="default: both")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    results: dict = defaultdict(dict)
    for model in [options.model] if options.model else ModelKind:
        for part in options.parts or PARTS:
            results[part][model] = PARTS[part](Recipe(model), Splits(options.splits))
            if not options.json:
                print(f"{part}, {model}: {report(results[part][model])}", flush=True)
    if options.json:
        print(json.dumps(results, indent=2))


if __name__ == "__main__":
    with threadpool_limits(1):  # as the command does
        main()
