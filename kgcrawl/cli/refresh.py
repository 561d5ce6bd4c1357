"""`kgcrawl refresh`."""

import shlex

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import show, tell

_OUTCOMES = ("unchanged", "changed", "moved", "gone", "recovered", "failed")


def refresh(
    context: typer.Context,
    folder: options.CrawlFolder,
    seeds: options.SeedsFile = None,
    hownet: options.HowNetSource = None,
    max_time: options.MaxTime = None,
    delay: options.Delay = None,
    per_host: options.PerHost = None,
    concurrency: options.Concurrency = None,
    user_agent: options.UserAgent = None,
    contact: options.Contact = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Revisit the relevant pages and the seeds, sitemaps, feeds and hubs that led to them, and retry what failed.

    It has the options of the last run, and the next run follows the new links. Passwords are never stored, so give
    seeds that have them again, with --seeds.

    \b
    Example:
      kgcrawl refresh software-crawl
    """
    from kgcrawl.api import Crawl
    from kgcrawl.cli.progress import watching
    from kgcrawl.fetch.seeds import read_seeds
    from kgcrawl.settings import Settings

    crawl = Crawl(folder)
    settings = options.given(Settings, context.params)
    with watching() as watcher:
        counts = crawl.refresh(settings, read_seeds(seeds) if seeds else (), hownet=hownet, watcher=watcher)
    show(", ".join(f"{counts.get(outcome, 0):,} {outcome}" for outcome in _OUTCOMES) + ".")
    place = shlex.quote(str(folder))
    tell(f"Next: `kgcrawl query {place} changes` lists them, and `kgcrawl run` with --out {place} follows new links.")
