"""The view of one URL: its text, its verdict with the evidence, and how the crawl came to it."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace

from starlette.requests import Request
from starlette.responses import Response

from kgcrawl.crawl.marking import find_urls
from kgcrawl.errors import KgcrawlError
from kgcrawl.explain.model import Explanation, Span, Verdict
from kgcrawl.mentions.model import Mention
from kgcrawl.server import explain_worker
from kgcrawl.server.following import FollowedCrawl
from kgcrawl.server.reading import Highlight, Reading, read, runs_of, split_markdown
from kgcrawl.server.rendering import Screen, not_found, number_in, render, screen_for, screen_number
from kgcrawl.server.service import service_of
from kgcrawl.store import history, listing, pages
from kgcrawl.store.listing import UrlFate
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page, Url

# A word's highlight, by its least share of the strongest word's strength.
_STYLES = (("strong", 0.5), ("medium", 0.2), ("faint", 0.0))


@dataclass(frozen=True)
class Stored:
    """What the record has of a URL."""

    fate: UrlFate
    url_id: int
    last_visit: int  # 0 if it was never requested
    page: Page | None = None
    text: str = ""
    markdown: str = ""
    mentions: tuple[Mention, ...] = ()


async def page(request: Request) -> Response:
    crawl = service_of(request).crawl
    is_judging = service_of(request).marker.is_judging  # asked first, so that a view that says no has the outcome
    stored = await asyncio.to_thread(_stored, request)
    explanation, problem = None, ""
    try:
        explanation = await crawl.ask_explainer(explain_worker.explain, stored.url_id, stored.last_visit)
    except KgcrawlError as error:
        problem = str(error)
    return await asyncio.to_thread(_rendered, request, stored, explanation, problem, is_judging)


async def referrers(request: Request) -> Response:
    crawl, url = service_of(request).crawl, await asyncio.to_thread(_asked_url, request)
    found = await _referrers(crawl, url, Screen(screen_number(request), 0))
    if found and found.number > found.count:
        found = await _referrers(crawl, url, replace(found, number=found.count))
    return render(request, "referrers.html", crawl.catalog, 200 if found else 202, url=url.url, found=found)


def find_url(crawl: FollowedCrawl, typed: str) -> Url | None:
    """The crawl's URL for an address as a user types it. Only one that is no page's needs a pass over all URLs."""
    with Record(crawl.folder) as record:
        if entry := crawl.catalog.by_url.get(typed):
            return history.url_row(record, history.analysed_visit(record, entry.id).url_id)
        return find_urls(record, [typed])[0]


async def _referrers(crawl: FollowedCrawl, url: Url, screen: Screen) -> Screen | None:
    answer = await crawl.ask_explainer(explain_worker.referrers, url.id, screen.rows)
    return replace(screen, items=answer[0], total=answer[1]) if answer else None


def _asked_url(request: Request) -> Url:
    typed = request.query_params.get("url", "").strip()
    url = find_url(service_of(request).crawl, typed)
    if url is None:
        raise not_found(
            request, "The crawl never saw {url}. It is no seed, and no fetched page links to it.", url=typed
        )
    return url


def _stored(request: Request) -> Stored:
    folder, url_id = service_of(request).crawl.folder, _asked_url(request).id
    with Record(folder) as record, record.transaction():
        fate, page = listing.fate_of(record, url_id), pages.page_at(record, url_id)
        visit = history.last_visit(record, url_id)
        last_visit = visit.id if visit else 0
        if page is None:
            return Stored(fate, url_id, last_visit)
        text, markdown = pages.text_of(record, page.id), pages.markdown_of(record, page.id)
        return Stored(fate, url_id, last_visit, page, text, markdown, tuple(pages.mentions_of(record, page.id)))


def _rendered(
    request: Request, stored: Stored, explanation: Explanation | None, problem: str, is_judging: bool
) -> Response:
    verdict = explanation.verdict if explanation else None
    styles = _styles(verdict) if verdict else {}
    part, reading = _reading(request, stored, _highlights(verdict.spans if verdict else (), styles))
    title = stored.page.title if stored.page else ""
    return render(
        request,
        "page.html",
        service_of(request).crawl.catalog,
        200 if explanation or problem else 202,
        fate=stored.fate,
        page=stored.page,
        was_requested=stored.last_visit > 0,
        title=runs_of(title, _highlights(verdict.title_spans if verdict else (), styles)),
        explanation=explanation,
        verdict=verdict,
        problem=problem,
        is_judging=is_judging,
        marking_problem=service_of(request).marker.problem,
        never_kept=pages.NEVER_KEPT,
        styles=styles,
        part=part,
        pieces=reading.pieces,
        target=_target(reading, number_in(request.query_params.get("at"))),
    )


def _styles(verdict: Verdict) -> dict[str, str]:
    """The class of each word's highlight."""
    strongest = max((found.strength for found in verdict.evidence), default=0)

    def style(strength: float) -> str:
        return "against" if strength < 0 else next(name for name, share in _STYLES if strength >= share * strongest)

    return {found.term: style(found.strength) for found in verdict.evidence}


def _highlights(spans: Iterable[Span], styles: dict[str, str]) -> list[Highlight]:
    return [Highlight(start, end, styles[term]) for term, start, end in spans]


def _reading(request: Request, stored: Stored, highlights: list[Highlight]) -> tuple[Screen, Reading]:
    """The part that `p` asks for, or else the one that has the offset `at`."""
    parts = split_markdown(stored.markdown)

    def part(number: int) -> Reading:
        return read(parts, number, stored.fate.url, stored.text, stored.mentions, highlights)

    offset = number_in(request.query_params.get("at"))
    if offset is None or "p" in request.query_params:
        screen = screen_for(len(parts), request, size=1)
        return screen, part(screen.number - 1)
    low, high = 0, len(parts) - 1
    number = min(high, offset * len(parts) // max(1, len(stored.text)))
    while True:
        reading = part(number)
        step = -1 if offset < reading.start else 1 if offset >= reading.end else 0
        if not step or not low <= number + step <= high:
            return Screen(number + 1, len(parts), size=1), reading
        number += step
        low, high = (number, high) if step > 0 else (low, number)


def _target(reading: Reading, offset: int | None) -> int | None:
    """The place among the pieces of the last that begins at the offset or before."""
    if offset is None:
        return None
    begun = (place for place, piece in enumerate(reading.pieces) if piece.offset is not None and piece.offset <= offset)
    return max(begun, default=None)
