"""Fit the link model's general weights: `python -m benchmarks.link_weights [--rounds N] [--write]`.

Each round simulates every crawl task that is not held out, with the weights so far, and samples the frontier now and
then. The weights are then fitted to the samples of all rounds, so they suit the frontiers that they themselves bring
about. `--without WEB` leaves a web out of the fit, to see how the weights carry over to it.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from benchmarks.replay import Task, web_name
from benchmarks.simulation import Simulation, chosen_tasks, criteria_of
from benchmarks.tables import print_table
from benchmarks.tasks import link_graph
from kgcrawl.arrays import Array, logistic
from kgcrawl.relevance import link_weights
from kgcrawl.relevance.link_weights import WEIGHTS

_MOMENTS = np.linspace(0, 1, 32)[1:] ** 1.4  # shares of the budget; more are early, where choices count most
_BEST, _OTHERS, _NEAR_SEEDS = 60, 70, 30  # URLs at each moment
_MOST_LEADS = 20
_FOUND_ANYWAY = 0.2  # what a lead is worth if other pages of the crawl link to it too
_RIDGES = {"relevant": 1.5e-3, "leads": 5e-3}
_USUAL_VARIANCE = 0.1  # a rare feature gets less of the ridge, or it could have no effect
_WEB_BALANCE = 0.4  # a task counts for the number of its web's tasks to the power of minus this
_NEWTON_STEPS = (0.5, 0.5, 1, 1, 1, 1, 1)

# Samples come from the top of the frontier, where a good sign is often the only one, and that can turn its weight
# round. So a weight keeps the sign that its feature should have: positive, unless it is named here.
_NEGATIVE = {"other parent mass", "neighbour misses", "near misses", "part of an item"}
_EITHER = {"start", "harvest", "youth", "listed", "anchor length", "wordless", "common words", "path depth"}
_EITHER |= {"new host", "new place", "unknown folder", "heads a section"}
_EITHER_FOR_LEADS = _EITHER | {"parent mass", "other parent mass", "anchor idf", "best word"}
# The least sizes of some weights. On the recorded webs others can stand in for them; on many sites none can.
_FLOORS = {
    "relevant": {"mean parent": 0.5, "parent mass": 0.2, "anchor terms": 0.7, "directory lift": 0.3, "same host": 0.1}
    | {"neighbour misses": 0.1, "near misses": 0.2},
    "leads": {"shape leads": 1.5},
}


class Samples(NamedTuple):
    """Waiting URLs of one crawl, with the truth about them."""

    task: Task
    features: Array  # a row for each
    relevant: Array
    leads: Array


def sample(crawl: Simulation, chance: np.random.Generator) -> Samples:
    """Run a simulation to its end."""
    task, graph, urls = crawl.task, link_graph(crawl.task.web), crawl.table.urls
    moments = {1, *((_MOMENTS * task.budget).astype(int) + chance.integers(0, 2, len(_MOMENTS)))}
    features, sampled = [], []
    for step, _ in enumerate(crawl.steps(), 1):
        if step in moments and len(url_ids := _some_waiting(crawl, chance)):
            features.append(crawl.strategy.links.features(url_ids).T)
            unseen = task.relevant.difference(urls)
            sampled += [(urls[url_id], unseen.intersection(graph.get(urls[url_id], ()))) for url_id in url_ids]
    referrers = {url: set() for url in task.relevant}
    for page in crawl.requested:
        for url in task.relevant.intersection(graph.get(page, ())):
            referrers[url].add(page)
    leads = [sum(1 if referrers[to] <= new | {url} else _FOUND_ANYWAY for to in new) for url, new in sampled]
    relevant = [url in task.relevant for url, _ in sampled]
    return Samples(task, np.concatenate(features), np.array(relevant), np.minimum(leads, _MOST_LEADS))


def _some_waiting(crawl: Simulation, chance: np.random.Generator) -> Array:
    """The best URLs, others the likelier the better they are, and some of those nearest to the seeds."""
    waiting = crawl.frontier.url_ids()
    waiting = waiting[crawl.strategy.url_groups.depth[waiting] > 0]
    if len(waiting) <= _BEST + _OTHERS:
        return waiting
    best, rest = np.split(waiting[np.argsort(-crawl.strategy.rank(waiting), kind="stable")], [_BEST])
    odds = 1 / (np.arange(len(rest)) + _BEST)
    picked = np.concatenate([best, chance.choice(rest, _OTHERS, replace=False, p=odds / odds.sum())])
    nearest = waiting[np.argsort(-crawl.strategy.links.evidence.reach[waiting], kind="stable")[: 3 * _NEAR_SEEDS]]
    return np.concatenate([picked, chance.permutation(np.setdiff1d(nearest, picked))[:_NEAR_SEEDS]])


def fit(crawls: list[Samples], target: str) -> Array:
    """Logistic regression for "relevant", or Poisson regression for "leads", with a ridge and within bounds."""
    per_web = Counter(task.web for task in {crawl.task for crawl in crawls})
    shares = [np.full(len(c.features), per_web[c.task.web] ** -_WEB_BALANCE / len(c.features)) for c in crawls]
    share = (np.concatenate(shares) / sum(map(np.sum, shares))).astype(np.float32)
    features, truth = (np.concatenate([getattr(crawl, column) for crawl in crawls]) for column in ("features", target))
    means = share @ features * (np.arange(len(WEIGHTS)) > 0)  # the first feature is the constant
    features = features - means
    ridge = _RIDGES[target] * (share @ features**2 / _USUAL_VARIANCE + _USUAL_VARIANCE) * (means != 0) + 1e-6
    lowest, highest = np.array([_bounds(name, target) for name in WEIGHTS]).T
    weights = np.clip(-1.0 * (np.arange(len(WEIGHTS)) == 0), lowest, highest)
    for size in _NEWTON_STEPS:
        sums = features @ weights.astype(np.float32)
        expected = np.exp(np.minimum(sums, np.log(_MOST_LEADS))) if target == "leads" else logistic(sums)
        variance = expected if target == "leads" else expected * (1 - expected)
        slope = features.T @ (share * (expected - truth)).astype(np.float32) + ridge * weights
        curvature = (features.T * (share * (variance + 0.003)).astype(np.float32)) @ features + np.diag(ridge)
        root = np.linalg.cholesky(curvature)
        bounds = lowest - weights, highest - weights
        weights += size * lsq_linear(root.T, -np.linalg.solve(root, slope), bounds, method="bvls").x
    weights[0] -= weights @ means
    return weights.round(2) + 0.0


def _bounds(name: str, target: str) -> tuple[float, float]:
    if name in (_EITHER_FOR_LEADS if target == "leads" else _EITHER):
        return -np.inf, np.inf
    floor = _FLOORS[target].get(name, 0)
    return (-np.inf, -floor) if name in _NEGATIVE else (floor, np.inf)


def adopt(crawls: list[Samples]) -> None:
    """Make the fitted weights those that the next simulations start from."""
    for name, relevant, leads in zip(WEIGHTS, fit(crawls, "relevant"), fit(crawls, "leads"), strict=True):
        WEIGHTS[name] = WEIGHTS[name]._replace(relevant=float(relevant), leads=float(leads))


def write() -> None:
    def with_numbers(line: re.Match[str]) -> str:
        return f"{line[1]}, {WEIGHTS[line[2]].relevant}, {WEIGHTS[line[2]].leads})"

    file = Path(link_weights.__file__)
    file.write_text(re.sub(r'("(.+)": Weight\(\w+), .+\)', with_numbers, file.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--without", metavar="WEB")
    parser.add_argument("--write", action="store_true", help="Put the result into kgcrawl/relevance/link_weights.py.")
    options = parser.parse_args()
    tasks, chance, crawls = chosen_tasks(""), np.random.default_rng(0), []
    for _ in range(options.rounds):
        simulations = (Simulation(task, criteria_of(task)) for task in tasks if web_name(task.web) != options.without)
        crawls += [sample(simulation, chance) for simulation in simulations]
        adopt(crawls)
    print_table("Weights", ["Feature", "relevant", "leads"], ([name, *weight[1:]] for name, weight in WEIGHTS.items()))
    recalls = {task.name: task.recall(Simulation(task, criteria_of(task)).run().requested) for task in tasks}
    print_table("Simulated with them", ["Task", "Recall"], [*recalls.items(), ("mean", mean(recalls.values()))])
    if options.write:
        write()


if __name__ == "__main__":
    main()
