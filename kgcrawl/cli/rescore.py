"""`kgcrawl rescore`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import show, tell
from kgcrawl.cli.run import show_pages

if TYPE_CHECKING:
    from kgcrawl.crawl.marking import Marked
    from kgcrawl.crawl.rescoring import Rescored

_MOST_SHOWN = 20


def rescore(
    context: typer.Context,
    folder: options.CrawlFolder,
    ontology: Annotated[
        str | None, typer.Argument(metavar="[ONTOLOGY]", help="Default: the ontology as the crawl last read it.")
    ] = None,
    strategy: options.Strategy = None,
    focus: options.Focus = None,
    page_threshold: options.PageThreshold = None,
    link_threshold: options.LinkThreshold = None,
    classifier: options.ClassifierFile = None,
    on_topic: options.OnTopic = None,
    hownet: options.HowNetSource = None,
    reasoning: options.Reasoning = None,
    learning: options.Learning = None,
    reset: Annotated[bool, typer.Option("--reset", help="Start from the default options, not the crawl's.")] = False,
    reanalyse: Annotated[
        bool, typer.Option("--reanalyse", help="First extract the text from the stored responses again.")
    ] = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Judge the stored pages again, with no request. Options that are not given stay as they were.

    \b
    Examples:
      kgcrawl rescore software-crawl edited.owl
      kgcrawl rescore software-crawl --page-threshold 0.8
    """
    from kgcrawl.api import Crawl
    from kgcrawl.crawl.outcome import Watcher
    from kgcrawl.settings import Scoring, Settings

    crawl = Crawl(folder)
    base = Scoring() if reset else crawl.scoring
    scoring = options.given(Scoring, context.params).over(base)
    analysis = options.given(Settings, context.params) if reanalyse or scheduler else None
    result = crawl.rescore(ontology, scoring, hownet=hownet, reanalyse=analysis, watcher=Watcher(tell))
    if ontology is None:
        tell("Using the ontology as the crawl last read it. To apply your edits, name its file after the folder.")
    tell(f"Applied a change of {'; '.join(result.changes)}." if result.changes else "The criteria are as they were.")
    show_changes(result)


def show_changes(result: "Rescored | Marked") -> None:
    show(f"{result.relevant:,} relevant pages: {len(result.gained):,} gained, {len(result.lost):,} lost.")
    for heading, pages in (("Gained", result.gained), ("Lost", result.lost)):
        if pages:
            show()
            show(heading + (f" (the first {_MOST_SHOWN})" if len(pages) > _MOST_SHOWN else ""))
            show_pages(pages[:_MOST_SHOWN])
