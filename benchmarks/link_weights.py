"""Fit the link model's general weights again: `python -m benchmarks.link_weights [TASK_FOLDER...]`.

Each task is crawled with today's weights. Its record is then replayed, and now and then the frontier is sampled, with
each URL's features, its true label, and the number of unseen relevant pages that it links to. The result is printed
beside kgcrawl/relevance/link_weights.py. Give many topics on several webs, or the weights will fit those few.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks import replay
from benchmarks.replay import Task
from benchmarks.tables import print_table
from kgcrawl.arrays import Array, logistic
from kgcrawl.crawl.criteria import stored_criteria
from kgcrawl.crawl.state import CrawlState
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Response
from kgcrawl.parse.parser import parse
from kgcrawl.relevance.link_weights import WEIGHTS
from kgcrawl.store.record import Record

_MOMENTS = 50  # of a crawl
_BEST, _OTHERS = 80, 120  # URLs at each moment
_MOST_LEADS = 40
# On the recorded webs other features can stand in for these, which on most sites are all that there is.
_FLOORS = {"mean parent": 0.5, "parent mass": 0.25, "anchor terms": 1.0, "any terms": 1.0}


def samples(task: Task, folder: Path, web: dict[str, tuple[str, bytes]]) -> Iterator[tuple[Array, bool, int]]:
    leads: dict[str, frozenset[str]] = {}

    def leads_of(url: str) -> frozenset[str]:
        if url not in leads and url in web:
            response = Response(url, 200, (("Content-Type", web[url][0]),), web[url][1], 0, AddressScope.LOOPBACK)
            leads[url] = task.relevant.intersection(link.url for link in parse(response).links)
        return leads.get(url, frozenset())

    with Record(folder) as record:
        state, chance = CrawlState(record, stored_criteria(record), afresh=True), np.random.default_rng(0)
        known: set[int] = set()
        fetched: set[int] = set()
        for seen in state.observations():
            state.strategy.observe(seen, state.read(seen))
            known.update(seen.targets.tolist())
            fetched.add(seen.url_id)
            if seen.visit % max(1, task.budget // _MOMENTS) == 0 and known - fetched:
                waiting = np.array(sorted(known - fetched))
                ranked = waiting[np.argsort(-state.strategy.rank(waiting))]
                urls = np.concatenate([ranked[:_BEST], chance.permutation(ranked[_BEST:])[:_OTHERS]])
                unseen = task.relevant - {state.url_table.addresses[url] for url in known | fetched}
                for url, features in zip(urls, state.strategy.links.features(urls).T, strict=True):
                    address = state.url_table.addresses[url]
                    yield features, address in task.relevant, min(_MOST_LEADS, len(leads_of(address) & unseen))


def fit(features: Array, targets: Array, today: list[float], counts: bool) -> Array:
    """Logistic or Poisson regression with a ridge. Each weight keeps the sign that it has today."""
    ridge = np.array([0, *[2e-3 if counts else 5e-4] * (len(today) - 1)])

    def loss(weights: Array) -> tuple[float, Array]:
        sums = features @ weights
        cost, expected = (np.exp(sums),) * 2 if counts else (np.logaddexp(0, sums), logistic(sums))
        slope = features.T @ (expected - targets) / len(targets) + ridge * weights
        return np.mean(cost - targets * sums) + ridge @ weights**2 / 2, slope

    floors = [0 if counts else _FLOORS.get(name, 0) for name in WEIGHTS]
    bounds = [(None, 0) if weight < 0 else (floor, None) for weight, floor in zip(today, floors, strict=True)]
    return minimize(loss, np.zeros(len(today)), jac=True, bounds=bounds, method="L-BFGS-B").x


def main() -> None:
    tasks = [task for task in [*replay.tasks(), *map(replay.task, sys.argv[1:])] if task.kind == "crawl"]
    rows = []
    for web in sorted({task.web for task in tasks}):
        with replay.serving(web) as server:
            pages = replay.replay_module().load(web)
            rows += [row for task in tasks if task.web == web for row in samples(task, server.crawl(task)[1], pages)]
    features, labels, leads = (np.array(column, float) for column in zip(*rows, strict=True))
    relevant, leading = [w.relevant for w in WEIGHTS.values()], [w.leads for w in WEIGHTS.values()]
    columns = WEIGHTS, relevant, fit(features, labels, relevant, False), leading, fit(features, leads, leading, True)
    print_table(
        f"{len(rows)} samples", ["Feature", "relevant", "fitted", "leads", "fitted"], zip(*columns, strict=True)
    )


if __name__ == "__main__":
    main()
