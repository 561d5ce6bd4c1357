"""Tell the user of the seeds and sites that gave nothing."""

from collections.abc import Callable, Iterator

from kgcrawl.crawl.crawler import Crawler
from kgcrawl.errors import CrawlError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import origin
from kgcrawl.store import history

_TOLD = 3
_USEFUL = (None, Reason.WAITING, Reason.DUPLICATE, Reason.NEEDS_JAVASCRIPT, Reason.SOURCE_LIST, Reason.NOINDEX)


def no_page_error(crawler: Crawler) -> CrawlError:
    seeds = crawler.urls.seeds()
    others = f", nor did the other {len(seeds) - 1}" if len(seeds) > 1 else ""
    return CrawlError(
        f"the seed {_fate(crawler, seeds[0])}{others}; put that right or give another, and run this again"
    )


def tell_of_seeds(crawler: Crawler, tell: Callable[[str], None]) -> None:
    failed = list(_failed_seeds(crawler))
    for seed in failed[:_TOLD]:
        tell(f"The seed {_fate(crawler, seed)}.")
    if len(failed) > _TOLD:
        tell(f"Nor did {len(failed) - _TOLD:,} other seeds; `kgcrawl status` counts the reasons.")


def tell_of_sites(crawler: Crawler, tell: Callable[[str], None]) -> None:
    problems = list(crawler.gatekeeper.problems.items())
    for where, problem in problems[:_TOLD]:
        tell(f"Could not crawl {where} ({problem}); the same command tries again.")
    if len(problems) > _TOLD:
        tell(f"Nor {len(problems) - _TOLD:,} other sites; `kgcrawl status` counts their URLs.")


def _failed_seeds(crawler: Crawler) -> Iterator[int]:
    """Without those on a site that is set aside, which are told of once."""
    urls = crawler.urls
    for seed in urls.seeds():
        end = urls.destination(seed)
        if urls.reasons[end] not in _USEFUL and origin(urls.addresses[end]) not in crawler.gatekeeper.problems:
            yield seed


def _fate(crawler: Crawler, seed: int) -> str:
    urls, end = crawler.urls, crawler.urls.destination(seed)
    reason, visit = urls.reasons[end], history.last_visit(crawler.state.record, end)
    cause = crawler.gatekeeper.problems.get(origin(urls.addresses[end]))
    if cause is None and reason:
        cause = f"{reason}: {visit.detail if visit and visit.detail else reason.description}"
    way = "" if end == seed else f" redirects to {urls.addresses[end]}, which"
    return f"{urls.addresses[seed]}{way} gave no page ({cause})"
