"""`kgcrawl run`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import counted, show, show_table, tell
from kgcrawl.errors import SettingsError

if TYPE_CHECKING:
    from kgcrawl.api import Crawl
    from kgcrawl.fetch.seeds import Seed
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
    more_pages: Annotated[
        int | None, typer.Option(metavar="N", help="Set --max-pages to N more than the crawl has requested.")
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
    same_site: Annotated[bool | None, typer.Option(help="Stay on the sites of the seeds. Default: off.")] = None,
    allow: Annotated[Pattern, typer.Option(metavar="PATTERN", help="Follow only URLs that match. Repeatable.")] = None,
    deny: Annotated[Pattern, typer.Option(metavar="PATTERN", help="Follow no URL that matches. Repeatable.")] = None,
    max_depth: Annotated[int | None, typer.Option(metavar="N", help="The most links from a seed.")] = None,
    language: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Keep only pages in this language, such as de. Repeatable.")
    ] = None,
    render: options.Render = None,
    max_time: options.MaxTime = None,
    delay: options.Delay = None,
    per_host: options.PerHost = None,
    concurrency: options.Concurrency = None,
    user_agent: options.UserAgent = None,
    contact: options.Contact = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    reset: Annotated[bool, typer.Option("--reset", help="Start from the default options, not the crawl's.")] = False,
) -> None:
    """Crawl for the topic of an ontology. Running it again on the same folder resumes, with the same options.

    \b
    Examples:
      kgcrawl run software https://en.wikipedia.org/wiki/Database --max-pages 200 --contact you@example.org
      kgcrawl run software --more-pages 100
      kgcrawl run pizza.owl --focus PizzaTopping --seeds seeds.txt --same-site --out toppings
    """
    from kgcrawl import api
    from kgcrawl.cli.progress import watching
    from kgcrawl.settings import Scoring, Settings

    given = dict(context.params)
    if more_pages is not None:
        given["max_pages"] = _raised_budget(out or api.default_folder(ontology), more_pages, max_pages)
    settings, scoring = options.given(Settings, given), options.given(Scoring, given)
    starts = _seeds(ontology, urls or [], seeds)
    with watching() as watcher:
        crawl = api.run(ontology, starts, out, settings, scoring, hownet=hownet, reset=reset, watcher=watcher)
    summarise(crawl)
    suggest_next(crawl)


def _seeds(ontology: str, urls: list[str], file: Path | None) -> "list[Seed]":
    from kgcrawl.fetch.seeds import parse_seed, read_seeds

    try:
        typed = list(map(parse_seed, urls))
    except SettingsError:
        from kgcrawl.ontology.loading import ontology_path

        ontology_path(ontology)  # in `kgcrawl run web security`, the first word is the mistake to explain
        raise
    return typed + (read_seeds(file) if file else [])


def _raised_budget(folder: Path, more_pages: int, max_pages: int | None) -> int:
    from kgcrawl.store.record import Record, is_crawl
    from kgcrawl.store.totals import requested_count

    if max_pages is not None:
        raise SettingsError("--more-pages and --max-pages both set the budget; give one of them")
    if more_pages < 1:
        raise SettingsError(f"--more-pages must be at least 1, not {more_pages}")
    if not is_crawl(folder):
        return more_pages
    with Record(folder) as record:
        return requested_count(record) + more_pages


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
        cure = "" if crawl.settings.render else " Add --render to fetch them again, in a browser."
        tell(f"Pages that need JavaScript: {shells:,}; `{names}` names them.{cure}")
    if others := totals.reasons.get("other-language"):
        tell(f"Pages left out by --language: {others:,}.")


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
