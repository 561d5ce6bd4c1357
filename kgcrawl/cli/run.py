"""`kgcrawl run`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import counted, show, show_table, tell

if TYPE_CHECKING:
    from kgcrawl.api import Crawl
    from kgcrawl.store.rows import Page

Pattern = list[str] | None


def run(
    context: typer.Context,
    ontology: options.OntologySource,
    urls: Annotated[list[str] | None, typer.Argument(metavar="[URL]...", help="Where to start.")] = None,
    seeds: options.SeedsFile = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: the ontology's name with -crawl.")] = None,
    max_pages: Annotated[
        int | None, typer.Option(metavar="N", help="The pages of the whole crawl. Default: until the topic runs out.")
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
    same_site: Annotated[bool, typer.Option("--same-site", help="Stay on the sites of the seeds.")] = False,
    allow: Annotated[Pattern, typer.Option(metavar="PATTERN", help="Follow only URLs that match. Repeatable.")] = None,
    deny: Annotated[Pattern, typer.Option(metavar="PATTERN", help="Follow no URL that matches. Repeatable.")] = None,
    max_depth: Annotated[int | None, typer.Option(metavar="N", help="The most links from a seed.")] = None,
    max_time: options.MaxTime = None,
    delay: options.Delay = None,
    per_host: options.PerHost = None,
    concurrency: options.Concurrency = None,
    user_agent: options.UserAgent = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Crawl for the topic of an ontology. The same command on the same folder resumes.

    \b
    Examples:
      kgcrawl run software https://en.wikipedia.org/wiki/Database --max-pages 200
      kgcrawl run pizza.owl --focus PizzaTopping --seeds seeds.txt --same-site --out toppings
    """
    from kgcrawl import api
    from kgcrawl.cli.progress import watching
    from kgcrawl.fetch.seeds import read_seeds
    from kgcrawl.settings import Scoring, Settings

    settings, scoring = options.given(Settings(), context.params), options.given(Scoring(), context.params)
    starts = [*(urls or ()), *(read_seeds(seeds) if seeds else ())]
    with watching() as watcher:
        crawl = api.run(ontology, starts, out, settings, scoring, hownet=hownet, watcher=watcher)
    summarise(crawl)
    suggest_next(crawl)


def summarise(crawl: "Crawl") -> None:
    from kgcrawl.crawl.outcome import Outcome

    status = crawl.status()
    totals, outcome = status.totals, status.last_run and status.last_run.outcome
    tell(f"Stopped because {Outcome(outcome or Outcome.CUT_OFF).description}.")
    show(f"{counted(totals.requested, 'page')} requested, {totals.relevant:,} relevant, harvest {totals.harvest:.0%}.")
    if best := crawl.best_pages():
        show()
        show_pages(best)
    elif totals.reasons:
        show("Not fetched or not kept: " + ", ".join(f"{count:,} {reason}" for reason, count in totals.reasons.items()))
    if shells := totals.reasons.get("needs-javascript"):
        names = f"kgcrawl query {shlex.quote(str(crawl.folder))} by-reason --set reason=needs-javascript"
        tell(f"Pages that need JavaScript: {shells:,}; `{names}` names them.")


def show_pages(pages: "list[Page]") -> None:
    show_table(("relevance", "title", "page"), ((f"{page.relevance:.2f}", page.title[:50], page.url) for page in pages))


def suggest_next(crawl: "Crawl") -> None:
    folder, best = shlex.quote(str(crawl.folder)), crawl.best_pages(1)
    tell()
    tell("Next:")
    tell(f"  kgcrawl query {folder} by-concept" if best else f"  kgcrawl status {folder}")
    for page in best:
        tell(f"  kgcrawl explain {folder} {shlex.quote(page.url)}")
    tell(f"  kgcrawl export {folder} --format jsonl --output pages.jsonl")
    tell(f"  kgcrawl serve {folder}    (then open the address that it prints)")
