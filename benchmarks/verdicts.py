"""How right the verdicts are, without a network or a record: `python -m benchmarks.verdicts [TASK_PATTERN]`.

The real page model judges pages that were parsed once (see simulation.py). Each topic is judged on its whole web, and
on parts of it as a focused crawl would fetch them. `--marks` also gives the F1 after 20 true answers to `review`,
`--hownet none` leaves HowNet out, and `--fit` prints new weights for kgcrawl/relevance/page_weights.py.
"""

import argparse
import pickle
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import numpy as np
from scipy.optimize import minimize

from benchmarks import replay
from benchmarks.replay import CACHE, Task
from benchmarks.simulation import parsed_web
from benchmarks.tasks import link_graph, own_tasks, reachable, write_ontology
from kgcrawl.arrays import Array, logistic
from kgcrawl.hownet.dictionary import open_hownet
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.parse.duplicates import Duplicates
from kgcrawl.relevance.boilerplate import Boilerplate, Repeated
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.page_model import PageModel
from kgcrawl.relevance.page_weights import WEIGHTS
from kgcrawl.relevance.page_words import read
from kgcrawl.relevance.profiles import Fact, Profiles
from kgcrawl.relevance.scorers import questions
from kgcrawl.text.vocabulary import Vocabulary
from kgcrawl.topic.building import build_topic

TOPICS = Path(__file__).with_name("verdict_topics.toml")
WEBS = ("manuals", "wiki", "sogou", "apache", "linux")  # the others' labels say where a page stands, not its subject
VIEWS = {  # with their weights in the fit
    "whole web": 1.0,
    "long crawl": 0.25,
    "short crawl": 0.2,
    "20 pages": 0.1,
    "5 pages": 0.05,
    "1 page": 0.05,
    "long crawl without the topic": 0.03,
    "5 pages without the topic": 0.03,
}
_SHARED_WEIGHT = 3.0  # of a task whose labels are not ours
_EXTRA_WEIGHTS = {"wiki-stw": 2.0, "sogou-health": 1.5, "sogou-military": 1.5, "sogou-software": 1.5}  # few of a kind
_FOLDER_WEIGHT = 0.3  # of one that is labelled by folder alone
_SOFT_F1_WEIGHT = 8.0  # beside the logistic loss
# The least weights. Left free, the fit would let a stray term and a site's common words make a page relevant.
_SIGNS = {"strength": 0.7, "title": 0.6, "lead": 0, "breadcrumbs": 0, "company": 0, "likeness": 0}
_CEILINGS = {"breadcrumbs": 1.5}  # many labels were made from addresses, so the fit would trust those too much


@dataclass
class Web:
    urls: list[str]
    pages: list[tuple[Observation, Repeated]]
    words: list[str]


@dataclass
class View:
    """Some of a web's pages, as a crawl would have them."""

    task: Task
    kind: str
    urls: list[str]
    model: PageModel
    is_true: Array
    counts: Array  # whether the label counts towards F1
    teaches: Array  # and whether it is fitted to

    def judge(self, marks: Array | None = None) -> Array:
        marks = np.full(len(self.urls), np.nan) if marks is None else marks
        return np.where(np.isnan(marks), self.model.fit(np.ones(len(marks), bool), marks), marks)

    def f1(self, relevances: Array, among: Array | None = None) -> float:
        kept = (relevances >= PageModel.threshold) & (self.counts if among is None else among)
        # On a whole web, as for the judge, a true page that is a duplicate is missed.
        trues = len(self.task.relevant) if self.kind == "whole web" else self.is_true.sum()
        return 2 * (kept & self.is_true).sum() / max(1, kept.sum() + trues)

    def judge_with_answers(self, rounds: int = 4, answers: int = 5) -> Array:
        marks = np.full(len(self.urls), np.nan)
        for _ in range(rounds):
            offered = questions(self.model, self.judge(marks), PageModel.threshold, np.isnan(marks), 50)
            asked = [row for row in offered if self.counts[row]][:answers]
            marks[asked] = self.is_true[asked]
        return self.judge(marks)


@cache
def web_pages(web: str) -> Web:
    """Without junk and duplicates."""
    vocabulary, duplicates, boilerplate, seen = Vocabulary(), Duplicates(), Boilerplate(), []
    for number, url in enumerate(link_graph(web)):
        page = parsed_web(web).document(url)
        if page and not (page.junk or page.redirect) and duplicates.original(page.fingerprint, page.sketch) is None:
            duplicates.add(number, page.fingerprint, page.sketch)
            arrays = vocabulary.encode(page.words), np.array(page.sizes), np.zeros(0), np.frombuffer(page.blocks, "<u4")
            seen.append(Observation(number, number, number, url, VisitKind.PAGE, *arrays).without_links())
            boilerplate.count(seen[-1])
    return Web([page.url for page in seen], [(page, boilerplate.find(page)) for page in seen], vocabulary.words)


def profiled(task: Task, hownet: bool) -> tuple[list[str], SimpleNamespace, dict[str, Array]]:
    """A web's URLs, what the model asks of the matcher, and the profiles. Delete the cache when reading changes."""
    file = CACHE / "profiles" / f"{task.name}{'' if hownet else '-labels'}.pickle"
    if not file.exists():
        web = web_pages(task.web)
        topic = build_topic(load_ontology(task.ontology), open_hownet(replay.HOWNET) if hownet else None, task.focus)
        matcher = Matcher(topic.terms, Vocabulary(web.words))
        profiles = Profiles(matcher)
        for row, (seen, repeated) in enumerate(web.pages):
            profiles.put(row, read(seen, matcher, repeated))
        asked = SimpleNamespace(size=matcher.size, idf=matcher.idf, chance_share=matcher.chance_share)
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(pickle.dumps((web.urls, asked, profiles.state())))
    urls, asked, profiles = pickle.loads(file.read_bytes())
    asked.catch_up = int  # there is nothing to catch up with
    return urls, asked, profiles


def focused_order(task: Task, urls: list[str], profiles: dict[str, Array], count: int) -> Array:
    """The first pages of a simple best-first crawl, which needs no weights. A web without links is sampled."""
    random, graph, rows = np.random.default_rng(0), link_graph(task.web), {url: row for row, url in enumerate(urls)}
    strengths = profiles["strengths"][: len(urls)].astype(float).sum(axis=1).clip(0)
    if not any(graph.values()):
        return np.argsort(-np.log(strengths + 0.1) - random.normal(0, 1.2, len(urls)))[:count]
    promise = 0.5 * profiles["facts"][: len(urls), Fact.TITLE] + random.normal(0, 0.08, len(urls))
    votes, parents, order = np.zeros(len(urls)), np.zeros(len(urls)), []
    for _ in range(min(count, len(urls))):
        order.append(row := int((promise + np.where(parents, votes / (parents + 1), strengths / 100 - 0.5)).argmax()))
        targets = [rows[url] for url in graph[urls[row]] if url in rows]
        promise[row] = -np.inf
        votes[targets] += strengths[row] ** 2 / (strengths[row] ** 2 + 4)
        parents[targets] += 1
    return np.array(order)


def views(task: Task, hownet: bool = True) -> Iterator[View]:
    urls, matcher, profiles = profiled(task, hownet)
    is_true, counts = (np.array([url in group for url in urls]) for group in (task.relevant, task.unsure))
    counts = ~counts
    # A crawl task's labels leave out the pages that no link leads to, whatever they are about.
    labelled = reachable(task.web, task.seeds.read_text().split()) if task.kind == "crawl" else set(urls)
    teaches = counts & np.array([url in labelled for url in urls])
    budget = min(120, len(task.relevant)) or 70
    order = focused_order(task, urls, profiles, 3 * budget)
    few = np.random.default_rng(1).permutation(order[: 2 * budget])[:20]
    others = order[(teaches & ~is_true)[order]]  # the nearest misses first
    parts = [np.arange(len(urls)), order, order[:budget], few, few[1:6], few[:1], others, others[:10:2]]
    for kind, rows in zip(VIEWS, parts, strict=True):
        model = PageModel(matcher)
        model.profiles.restore({name: array[rows] for name, array in profiles.items()})
        yield View(task, kind, [urls[row] for row in rows], model, is_true[rows], counts[rows], teaches[rows])


def topics() -> Iterator[Task]:
    """Those of verdict_topics.toml."""
    for name, facts in tomllib.loads(TOPICS.read_text(encoding="utf-8")).items():
        web, folder = name.partition("-")[0], CACHE / "verdict-topics" / name
        folder.mkdir(parents=True, exist_ok=True)
        bundled = facts.get("bundled")
        ontology = Path(bundled) if bundled else folder / write_ontology(name, facts, folder)
        labelled = [
            frozenset(filter(re.compile(facts.get(key, "$^")).search, link_graph(web))) for key in ("pattern", "unsure")
        ]
        own = Task(name, web, "verdict", 0, ontology, folder, labelled[0], labelled[1] - labelled[0])
        task = replay.task(facts["like"]) if "like" in facts else own
        yield replace(task, name=name, ontology=ontology, focus=tuple(facts.get("focus", ())))


def all_tasks(held_out: bool) -> list[Task]:
    tasks = [*replay.tasks(), *own_tasks(), *topics()]
    chosen = [task for task in tasks if task.held_out == held_out and (held_out or task.name.startswith(WEBS))]
    return sorted(chosen, key=lambda task: task.web)


def task_weight(name: str, shared: set[str]) -> float:
    if name.startswith(("apache", "linux")):
        return _FOLDER_WEIGHT
    return (_SHARED_WEIGHT if name in shared else 1) * _EXTRA_WEIGHTS.get(name, 1)


def fit(all_views: list[View]) -> None:
    """Fit each round's weights in turn, on what the rounds before have estimated."""
    shared = {task.name for task in replay.tasks()}
    importance = [VIEWS[view.kind] * task_weight(view.task.name, shared) for view in all_views]
    pages = [view.model.count(np.ones(len(view.urls), bool), np.full(len(view.urls), np.nan)) for view in all_views]
    before = [None] * len(all_views)
    for column in range(3):
        lessons = [view.model.lessons[column - 1] if column else None for view in all_views]
        for lesson, some, estimate, view in zip(lessons, pages, before, all_views, strict=True):
            if lesson:
                lesson.learn(some, estimate.taught, len(view.model.page_counts) - 1)
        arguments = list(zip((view.model for view in all_views), pages, lessons, before, strict=True))
        features = [PageModel.estimate(*one).features for one in arguments]
        for name, weight in best_weights(features, all_views, np.array(importance)).items():
            component, weights = WEIGHTS[name]
            WEIGHTS[name] = component, (*weights[:column], round(weight, 2), *weights[column + 1 :])
        before = [PageModel.estimate(*one) for one in arguments]


def best_weights(features: list[dict], all_views: list[View], importance: Array) -> dict[str, float]:
    """By the logistic loss, which keeps the relevance a probability, and by a smooth F1 for each view."""
    names = list(features[0])
    tables = [np.stack(np.broadcast_arrays(*found.values()), axis=1) for found in features]
    table = np.vstack([rows[view.teaches] for rows, view in zip(tables, all_views, strict=True)])
    is_true = np.concatenate([view.is_true[view.teaches] for view in all_views])
    view_of = np.repeat(np.arange(len(all_views)), [view.teaches.sum() for view in all_views])
    trues, importance = np.bincount(view_of, is_true, len(all_views)), importance / importance.sum()
    as_if_true = np.minimum(np.bincount(view_of, None, len(trues)) / 3, 50)  # for a view that has none
    row_weights = (importance / np.where(trues, trues, as_if_true).clip(3))[view_of]
    f1_weights = _SOFT_F1_WEIGHT * importance * (trues > 0)

    def cost(weights: Array) -> tuple[float, Array]:
        log_odds = table @ weights
        kept = logistic(3 * log_odds)  # nearly the verdict
        sizes = np.bincount(view_of, kept, len(trues)) + trues + 1
        f1s = 2 * np.bincount(view_of, kept * is_true, len(trues)) / sizes
        f1_slopes = (f1_weights / sizes)[view_of] * (2 * is_true - f1s[view_of]) * 3 * kept * (1 - kept)
        loss = row_weights @ (np.logaddexp(0, log_odds) - log_odds * is_true) - f1_weights @ f1s
        return loss, (row_weights * (logistic(log_odds) - is_true) - f1_slopes) @ table

    bounds = [(_SIGNS.get(name), _CEILINGS.get(name)) for name in names]
    best = minimize(cost, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(names, best.tolist(), strict=True))


def report(all_views: list[View], with_marks: bool) -> None:
    shared, table = {task.name for task in replay.tasks()}, {}
    for view in all_views:
        relevances, row = view.judge(), table.setdefault(view.task.name, {})
        if not view.task.relevant or "without" in view.kind:
            row[f"kept of {view.kind}"] = (relevances >= PageModel.threshold).mean()
        elif view.is_true.sum() > 1:
            row[view.kind] = view.f1(relevances)
            if view.kind == "whole web":
                row["reachable"] = view.f1(relevances, view.teaches)
                row |= {"with marks": view.f1(view.judge_with_answers())} if with_marks else {}
    for group, names in (("shared", table.keys() & shared), ("own", table.keys() - shared)):
        kinds = dict.fromkeys(kind for name in sorted(names) for kind in table[name])
        table[f"mean of {group}"] = {k: mean(table[n][k] for n in names if k in table[n]) for k in kinds}
    for name, row in table.items():
        print(f"{name:24}", ", ".join(f"{kind} {value:.3f}" for kind, value in row.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="Only the tasks whose names match it.")
    parser.add_argument("--hownet", choices=["none"])
    for flag in ("--marks", "--fit", "--held-out"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    tasks = [task for task in all_tasks(options.held_out) if re.search(options.pattern, task.name)]
    all_views = [view for task in tasks for view in views(task, options.hownet is None)]
    if options.fit:
        fit(all_views)
        print(*(f"{name!r}: {weights}" for name, (_, weights) in WEIGHTS.items()), sep="\n")
    report(all_views, options.marks)


if __name__ == "__main__":
    main()
