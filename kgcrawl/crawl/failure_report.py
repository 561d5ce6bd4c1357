"""The failure report: what a run tells of the seeds and sites that gave nothing, and of faults on our side."""

from collections.abc import Iterator

from kgcrawl.crawl.engine import Engine
from kgcrawl.errors import CrawlError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import origin
from kgcrawl.store import history

_MOST_NAMED = 3
_USEFUL = (
    None,
    Reason.WAITING,
    Reason.DUPLICATE,
    Reason.NEEDS_JAVASCRIPT,
    Reason.OTHER_LANGUAGE,
    Reason.SOURCE_LIST,
    Reason.NOINDEX,
)


def no_page_error(engine: Engine) -> CrawlError:
    seeds = engine.table.seeds()
    others = f", nor did the other {len(seeds) - 1}" if len(seeds) > 1 else ""
    return CrawlError(f"the seed {_fate(engine, seeds[0])}{others}; put that right or give another, and run this again")


def failed_seeds(engine: Engine) -> Iterator[str]:
    """Without those on a suspended site, which `failed_sites` names."""
    table = engine.table
    ends = ((seed, table.destination(seed)) for seed in table.seeds())
    failed = [
        seed
        for seed, end in ends
        if table.reasons[end] not in _USEFUL and origin(table.urls[end]) not in engine.robots.problems
    ]
    for seed in failed[:_MOST_NAMED]:
        yield f"The seed {_fate(engine, seed)}."
    if len(failed) > _MOST_NAMED:
        yield f"Nor did {len(failed) - _MOST_NAMED:,} other seeds; `kgcrawl status` counts the reasons."


def failed_sites(engine: Engine) -> Iterator[str]:
    if causes := engine.local_faults.causes:
        counts = "; ".join(f"{cause}: {count:,}" for cause, count in causes.most_common(_MOST_NAMED))
        yield f"Requests failed through no fault of the sites ({counts}). Their URLs waited, and cost no budget."
    problems = list(engine.robots.problems.items())
    for where, problem in problems[:_MOST_NAMED]:
        yield f"Could not crawl {where} ({problem}); the same command tries again."
    if len(problems) > _MOST_NAMED:
        yield f"Nor {len(problems) - _MOST_NAMED:,} other sites; `kgcrawl status` counts their URLs."


def _fate(engine: Engine, seed: int) -> str:
    table, end = engine.table, engine.table.destination(seed)
    reason, visit = table.reasons[end], history.last_visit(engine.state.record, end)
    cause = engine.robots.problems.get(origin(table.urls[end]))
    if cause is None and reason:
        cause = f"{reason}: {visit.detail if visit and visit.detail else reason.description}"
    way = "" if end == seed else f" redirects to {table.urls[end]}, which"
    return f"{table.urls[seed]}{way} gave no page ({cause})"
