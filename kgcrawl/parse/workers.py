"""Open the workers that analyse pages. Importing this loads no parser."""

import os

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.parse.parser_pool import ParserPool
from kgcrawl.parse.pool import Pool

__all__ = ["ParserPool", "open_parser_pool"]

_MOST_BY_DEFAULT = 8  # one coordinator cannot keep more busy, and each holds its own dictionaries


def open_parser_pool(workers: int | None, scheduler: str | None, limits: Limits) -> ParserPool:
    """Processes on this machine, by default one for each core; or, given a scheduler's address, a Dask cluster."""
    if scheduler is None:
        return Pool(workers or min(_cores(), _MOST_BY_DEFAULT), limits)
    try:
        from kgcrawl.parse.cluster import Cluster
    except ImportError as error:
        raise CrawlError(f"--scheduler needs Dask ({error}); install it with: pip install 'kgcrawl[cluster]'") from None
    return Cluster(scheduler, limits)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
