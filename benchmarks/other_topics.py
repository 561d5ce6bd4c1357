"""Webs that lack the topic, where next to nothing should be kept: `python -m benchmarks.other_topics`."""

from dataclasses import replace
from pathlib import Path

from benchmarks import replay
from benchmarks.checks import Checks
from benchmarks.relevance import kept

_PIZZA = replay.SHARED / "ontologies" / "pizza" / "pizza.owl"
_MOST_KEPT = 0.02


def software_from_birds(check: Checks) -> None:
    task = replace(replay.task("wiki-birds"), ontology=Path("software"), budget=500)
    with replay.serving("wiki") as server:
        requested, folder = server.crawl(task)
        pages = kept(folder)
    fetched, wrong = task.relevant.intersection(requested), task.relevant & pages
    check(not wrong, f"software from Bird: {len(fetched)} birds fetched, {len(wrong)} kept; {len(pages)} pages kept")


def pizza(web: str, check: Checks) -> None:
    """Every page of the web is a seed."""
    with replay.serving(web) as server:
        seeds, urls = server.new_folder() / "seeds.txt", replay.replay_module().load(web)
        seeds.write_text("\n".join(urls))
        task = replay.Task("pizza", web, "verdict", len(urls), _PIZZA, seeds, frozenset())
        share = len(kept(server.crawl(task, "--max-depth", 0, "--per-host", 8)[1])) / len(urls)
    check(share < _MOST_KEPT, f"pizza on {web}: {share:.1%} of {len(urls)} pages kept")


def main() -> None:
    check = Checks()
    software_from_birds(check)
    pizza("sogou", check)
    pizza("manuals", check)
    check.exit()


if __name__ == "__main__":
    main()
