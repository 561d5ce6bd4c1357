"""Crawl the tasks without a network or a record: `python -m benchmarks.simulation [TASK_PATTERN] [--strategy NAME]`.

The real strategy and frontier choose among pages that were parsed once, so a task takes about a second. It is for
tuning: benchmarks/relevance.py gives the figures of real runs. Delete the cache's `parsed` folder when parsing changes.
"""

import argparse
import pickle
import re
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from statistics import mean

import numpy as np

from benchmarks import replay
from benchmarks.replay import CACHE, Task
from benchmarks.tasks import crawl_tasks
from kgcrawl.crawl.criteria import new_criteria
from kgcrawl.crawl.frontier import FOLLOW_UP, SEED, Frontier
from kgcrawl.crawl.politeness import Politeness
from kgcrawl.crawl.url_table import UrlTable
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.response import Response
from kgcrawl.fetch.urls import url_key
from kgcrawl.hownet.dictionary import open_hownet
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.parse.document import PAGE_FIELDS, Document
from kgcrawl.parse.duplicates import Duplicates
from kgcrawl.parse.extraction import Unreadable, UnsupportedType
from kgcrawl.parse.parser import parse
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.strategy import Criteria, Strategy
from kgcrawl.settings import Scoring, Settings
from kgcrawl.text.vocabulary import Vocabulary


class ParsedWeb:
    """A recorded web whose pages are parsed when they are first asked for, and then kept on disk."""

    def __init__(self, web: str) -> None:
        self._web = web
        (CACHE / "parsed").mkdir(exist_ok=True)
        self._cache = sqlite3.connect(CACHE / "parsed" / f"{replay.web_name(web)}.sqlite", isolation_level=None)
        self._cache.executescript("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS pages (key PRIMARY KEY, page)")

    def document(self, url: str) -> Document | None:
        """None stands for a page that is missing or unreadable."""
        key = url_key(url)
        if row := self._cache.execute("SELECT page FROM pages WHERE key = ?", (key,)).fetchone():
            return pickle.loads(row[0])
        found = self._parsed(url, key)
        self._cache.execute("INSERT OR REPLACE INTO pages VALUES (?, ?)", (key, pickle.dumps(found)))
        return found

    @cached_property
    def _pages(self) -> dict[str, tuple[str, bytes]]:
        return {url_key(url): page for url, page in replay.replay_module().load(self._web).items()}

    def _parsed(self, url: str, key: str) -> Document | None:
        if key not in self._pages:
            return None
        content_type, body = self._pages[key]
        try:
            found = parse(Response(url, 200, (("Content-Type", content_type),), body, 0, AddressScope.LOOPBACK))
        except (Unreadable, UnsupportedType):
            return None
        return replace(found, text="", markdown="", passages=())


parsed_web = cache(ParsedWeb)


@cache
def criteria_of(task: Task, strategy: str = "adaptive") -> Criteria:
    scoring = Scoring(strategy=strategy, focus=task.focus)
    return new_criteria(load_ontology(task.ontology), open_hownet(replay.HOWNET), scoring)


class Simulation:
    """One crawl. Each host has one request out at a time, and answers come in the order of their requests."""

    def __init__(self, task: Task, criteria: Criteria, budget: int | None = None) -> None:
        self.task, self.budget, self.web = task, budget or task.budget, parsed_web(task.web)
        self.vocabulary = Vocabulary()
        self.strategy = Strategy(criteria, self.vocabulary)
        self.table = UrlTable(self.strategy.url_groups)
        self._politeness = Politeness(self.table, Settings(delay=0), Limits(), {})
        self.frontier = Frontier(self.table, self._politeness, self.strategy.rank)
        self.requested: list[str] = []
        self.kept: set[str] = set()  # at first sight
        self._duplicates = Duplicates()
        self._out: deque[tuple[int, int]] = deque()  # each URL in flight, and the one that the frontier gave for it
        self._redirected: dict[int, int] = {}
        self._visits = 0

    def run(self) -> "Simulation":
        deque(self.steps(), maxlen=0)
        return self

    def steps(self) -> Iterator[None]:
        """Yields after each answer."""
        seeds = self.task.seeds.read_text().split()
        self._offer(((seed, url_key(seed), False) for seed in seeds), None, SEED)
        while True:
            self._dispatch()
            if not self._out:
                return
            self._receive(*self._out.popleft())
            yield

    def _dispatch(self) -> None:
        while len(self._out) < Settings.concurrency and (left := self.budget - len(self.requested)):
            url_id = self.frontier.choose(left).url_id
            if url_id is None:
                return
            chosen = self._redirected.pop(url_id, url_id)
            if chosen == url_id:
                self.strategy.links.choose(url_id)
            self.frontier.remove(url_id)
            self._politeness.begin(url_id)
            self._out.append((url_id, chosen))
            self.requested.append(self.table.urls[url_id])

    def _receive(self, url_id: int, chosen: int) -> None:
        url = self.table.urls[url_id]
        self._politeness.end(url_id, 0)
        found = self.web.document(url)
        if found and found.redirect:
            known = len(self.table)
            [target] = self._offer([(found.redirect, url_key(found.redirect), False)], url_id, FOLLOW_UP)
            if target >= known:
                self._redirected[target] = chosen
            return
        self._visits += 1
        who = self._visits, url_id, chosen, url
        seen = self._observation(who, found) if found else Observation(*who, VisitKind.FAILURE)
        judgement = self.strategy.observe(seen, self.strategy.read(seen))
        if judgement and judgement.relevant and seen.kind is VisitKind.PAGE:
            self.kept.add(url)
        self.frontier.touch(seen.targets)

    def _observation(self, who: tuple[int, int, int, str], found: Document) -> Observation:
        kind, sizes, words = self._kind(who[1], found), np.array(found.sizes, "<u4"), found.words
        if kind in (VisitKind.LINKS, VisitKind.NOINDEX):
            words = " ".join(words.split()[int(sizes[:PAGE_FIELDS].sum()) :])
            sizes[:PAGE_FIELDS] = 0
        targets = self._offer(((link.url, link.key, link.nofollow) for link in found.links), who[1])
        blocks = np.frombuffer(found.blocks, "<u4")
        return Observation(*who, kind, self.vocabulary.encode(words), sizes, np.array(targets, "<u4"), blocks)

    def _kind(self, url_id: int, found: Document) -> VisitKind:
        if found.lists_sources or found.noindex:
            return VisitKind.LINKS if found.lists_sources else VisitKind.NOINDEX
        if found.junk:
            return VisitKind.JUNK
        if self._duplicates.original(found.fingerprint, found.sketch) is not None:
            return VisitKind.COPY
        self._duplicates.add(url_id, found.fingerprint, found.sketch)
        return VisitKind.PAGE

    def _offer(self, links: Iterable[tuple[str, str, bool]], parent: int | None, pin: float = 0.0) -> list[int]:
        """Number some links, each a URL, its key and whether it is nofollow, and let the new ones wait."""
        table, url_ids, new = self.table, [], []
        depth = 0 if parent is None else table.depths[parent] + (not pin)
        for url, key, nofollow in links:
            if (url_id := table.urls.find(key)) is None:
                url_id = table.add(url, key, depth, parent, AddressScope.LOOPBACK)
                if not nofollow:
                    new.append(url_id)
            elif depth < table.depths[url_id] and self.frontier.has(url_id):
                table.set_parent(url_id, parent, depth)
            url_ids.append(url_id)
        table.index_new()
        self.frontier.add(new, pin)
        return url_ids


def chosen_tasks(pattern: str, held_out: bool = False) -> list[Task]:
    return [task for task in crawl_tasks() if re.search(pattern, task.name) and task.held_out == held_out]


def report(tasks: list[Task], simulate: Callable[[Task], Simulation]) -> None:
    recalls = []
    for task in tasks:
        started = time.process_time()
        crawl = simulate(task)
        recalls.append(task.recall(crawl.requested))
        figures = f"recall {recalls[-1]:.2f}, {len(crawl.kept)} kept, {task.precision(crawl.kept):.0%} rightly"
        print(f"{task.name:22} {figures}, {time.process_time() - started:.1f} s", flush=True)
    print(f"{'mean':22} recall {mean(recalls):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="Only the tasks whose names match it.")
    parser.add_argument("--strategy", default="adaptive")
    parser.add_argument("--held-out", action="store_true", help="The tasks that nothing is tuned to.")
    options = parser.parse_args()
    tasks = chosen_tasks(options.pattern, options.held_out)
    report(tasks, lambda task: Simulation(task, criteria_of(task, options.strategy)).run())


if __name__ == "__main__":
    main()
