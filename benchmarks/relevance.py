"""How well a crawl finds its topic: `python -m benchmarks.relevance [TASK_PATTERN]`.

It runs kgcrawl against the recorded webs, to each task's budget and then on to twice that. With `--compare` it
simulates the other strategies instead, and the default with each part left out, and draws docs/images/harvest.png.
"""

import argparse
import re
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path
from statistics import mean

from benchmarks import replay
from benchmarks.replay import Server, Task
from benchmarks.simulation import Simulation, criteria_of
from benchmarks.tables import print_table
from benchmarks.tasks import crawl_tasks
from kgcrawl import Crawl
from kgcrawl.crawl.criteria import new_criteria
from kgcrawl.relevance.strategy import Criteria

STRATEGIES = ("adaptive", "sememe", "vsm", "bfs")
VARIANTS = ("adaptive", "no HowNet", "no learning", *STRATEGIES[1:])
CHECKPOINTS = (100, 200, 500, 1000, 1500)
PUBLISHED_TASK = "wiki-computing"
PLOT = Path(__file__).resolve().parents[1] / "docs" / "images" / "harvest.png"
_PANELS = 3, 4


def kept(folder: Path) -> set[str]:
    return {page.url for page in Crawl(folder).pages() if page.relevant}


def best_peers() -> dict[str, float]:
    """The best recall of another crawler on each task, as ../shared/peers/README.md gives it."""
    text = (replay.SHARED / "peers" / "README.md").read_text(encoding="utf-8")
    return {name: float(best) for name, best in re.findall(r"^\| (\w+-\w+) \|.*\*\*([\d.]+)\*\*", text, re.MULTILINE)}


def measure(server: Server, task: Task) -> list[float]:
    """Recall at the budget and at twice that, and then the share of the kept pages that are relevant or unsure."""
    requested, folder = server.crawl(task)
    requested += server.crawl(task, budget=2 * task.budget, folder=folder)[0]
    return [task.recall(requested), task.recall(requested, 2 * task.budget), task.precision(kept(folder))]


def run(tasks: list[Task]) -> None:
    figures, peers = {}, best_peers()
    for web, group in groupby(sorted(tasks, key=lambda task: task.web), lambda task: task.web):
        with replay.serving(web) as server:
            figures |= {task: measure(server, task) for task in group}
    rows = [[task.name, task.budget, peers.get(task.name, ""), *row] for task, row in figures.items()]
    means = ["mean", "", "", *map(mean, zip(*figures.values(), strict=True))]
    print_table("Real runs", ["Task", "Budget", "Best peer", "Recall", "At twice", "Rightly kept"], [*rows, means])


def criteria_for(task: Task, variant: str) -> Criteria:
    if variant in STRATEGIES:
        return criteria_of(task, variant)
    usual = criteria_of(task)
    if variant == "no HowNet":
        return new_criteria(usual.topic.ontology, None, usual.scoring)
    return replace(usual, scoring=replace(usual.scoring, learning=False))


def compare(tasks: list[Task]) -> None:
    requests = {
        task: {variant: Simulation(task, criteria_for(task, variant)).run().requested for variant in VARIANTS}
        for task in tasks
    }
    recalls = {task.name: list(map(task.recall, crawls.values())) for task, crawls in requests.items()}
    recalls["mean"] = list(map(mean, zip(*recalls.values(), strict=True)))
    print_table("Simulated recall", ["Task", *VARIANTS], ([name, *row] for name, row in recalls.items()))
    draw(requests)


def published_experiment() -> None:
    task, rows = replay.task(PUBLISHED_TASK), []
    for strategy in STRATEGIES:
        requested = Simulation(task, criteria_of(task, strategy), CHECKPOINTS[-1]).run().requested
        recalls = [(min(after, len(requested)), task.recall(requested, after)) for after in CHECKPOINTS]
        cells = [f"{recall * len(task.relevant) / made:.2f} / {recall:.2f}" for made, recall in recalls]
        rows.append([strategy, *cells, len(requested)])
    print_table(f"Harvest / recall on {task.name}", ["Strategy", *map(str, CHECKPOINTS), "Requests made"], rows)


def draw(requests: dict[Task, dict[str, list[str]]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 8), layout="constrained")
    *panels, legend = figure.subplots(*_PANELS, sharey=True).ravel()
    for panel, (task, crawls) in zip(panels, requests.items(), strict=False):
        for name in STRATEGIES:
            hits = accumulate(url in task.relevant for url in crawls[name])
            harvest = [found / made for made, found in enumerate(hits, 1)]
            panel.plot(range(1, len(harvest) + 1), harvest, label=name, linewidth=2.2 if name == "adaptive" else 1.1)
        panel.set(title=task.name, xlabel="requests", ylim=(0, 1.02))
        panel.spines[["top", "right"]].set_visible(False)
    figure.supylabel("harvest: relevant pages / requests")
    legend.axis("off")
    legend.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False, fontsize="large")
    figure.savefig(PLOT, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", help="Any tasks whose names match it, in place of those of ../shared.")
    parser.add_argument("--held-out", action="store_true", help="The tasks that nothing is tuned to.")
    parser.add_argument("--compare", action="store_true")
    options = parser.parse_args()
    tasks = [task for task in replay.tasks() if task.kind == "crawl"]
    if options.compare:
        compare(tasks)
        published_experiment()
    elif options.held_out:
        run([task for task in crawl_tasks() if task.held_out])
    else:
        run([task for task in crawl_tasks() if re.search(options.pattern, task.name)] if options.pattern else tasks)


if __name__ == "__main__":
    main()
