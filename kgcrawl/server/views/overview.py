"""The overview with its harvest curve, and the URLs that have one reason."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from kgcrawl.fetch.reasons import Reason
from kgcrawl.server.catalog import Catalog
from kgcrawl.server.rendering import not_found, render, screen_for
from kgcrawl.server.service import service_of
from kgcrawl.store import listing
from kgcrawl.store.record import Record

_ROWS_IN_A_CARD = 8
_MOST_POINTS = 200
_MOST_BARS = 40
_LEAST_IN_BAR = 4
_MOST_TICKS = 6


class Bar(NamedTuple):
    """A stretch of requests."""

    after: int
    until: int
    relevant: int


@dataclass(frozen=True)
class Curve:
    """The share of requests that gave a relevant page, as the crawl went on."""

    requested: int
    points: list[tuple[int, float]]  # the harvest so far, after so many requests
    bars: list[Bar]
    ticks: range


def overview(request: Request) -> Response:
    catalog = service_of(request).crawl.catalog
    return render(
        request,
        "overview.html",
        catalog,
        curve=harvest_curve(catalog),
        best=catalog.kept[:_ROWS_IN_A_CARD],
        leading=catalog.direct.most_common(_ROWS_IN_A_CARD),
        last_crawl=next((run for run in reversed(catalog.runs) if run.command == "run"), None),
    )


def urls(request: Request) -> Response:
    crawl, reason = service_of(request).crawl, request.query_params.get("reason", "")
    if reason not in list(Reason):
        raise not_found(request, "There is no reason called {name}.", name=repr(reason))
    screen = screen_for(crawl.catalog.totals.reasons.get(reason, 0), request)
    with Record(crawl.folder) as record:
        found = replace(screen, items=listing.urls_with_reason(record, reason, screen.rows))
    return render(request, "urls.html", crawl.catalog, reason=reason, found=found)


def harvest_curve(catalog: Catalog) -> Curve:
    visits = catalog.first_visits
    kept = sorted(entry.first_visit for entry in catalog.kept)

    def relevant_after(requests: int) -> int:
        return bisect_right(kept, visits[requests - 1]) if requests else 0

    points = [(until, relevant_after(until) / until) for _, until in _stretches(len(visits), _MOST_POINTS, 1)]
    bars = [
        Bar(after, until, relevant_after(until) - relevant_after(after))
        for after, until in _stretches(len(visits), _MOST_BARS, _LEAST_IN_BAR)
    ]
    return Curve(len(visits), points, bars, range(0, len(visits) + 1, _round_step(len(visits) / _MOST_TICKS)))


def _stretches(total: int, most: int, least_size: int) -> list[tuple[int, int]]:
    size = max(least_size, math.ceil(total / most))
    return [(after, min(after + size, total)) for after in range(0, total, size)]


def _round_step(least: float) -> int:
    unit = 10 ** (len(str(int(least))) - 1)
    return int(next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least))
