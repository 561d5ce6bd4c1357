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
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Revisit the relevant pages, and try the failed ones again.

    It is as polite as the last run. Passwords are never stored, so give seeds that have them again, with --seeds.

    \b
    Example:
      kgcrawl refresh software-crawl
    """
    from kgcrawl.api import Crawl, refresh_settings
    from kgcrawl.cli.progress import watching
    from kgcrawl.fetch.seeds import read_seeds

    crawl = Crawl(folder)
    settings = options.given(refresh_settings(crawl), context.params)
    with watching() as watcher:
        counts = crawl.refresh(settings, read_seeds(seeds) if seeds else (), hownet=hownet, watcher=watcher)
    show(", ".join(f"{counts.get(outcome, 0):,} {outcome}" for outcome in _OUTCOMES) + ".")
    tell(f"Next: kgcrawl query {shlex.quote(str(folder))} changes")
