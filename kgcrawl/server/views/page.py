"""The view of one URL: its text, its verdict with the evidence, and how the crawl came to it."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

from kgcrawl.errors import KgcrawlError
from kgcrawl.explain.model import Explanation, Verdict
from kgcrawl.explain.verdicts import occurrences
from kgcrawl.fetch.seeds import parse_seed
from kgcrawl.fetch.urls import url_key
from kgcrawl.mentions.model import Mention
from kgcrawl.server import explain_worker
from kgcrawl.server.reading import Highlight, Reading, read, runs_of, split_markdown
from kgcrawl.server.rendering import Screen, not_found, number_in, render, screen_for
from kgcrawl.server.service import service_of
from kgcrawl.store import history, listing, pages
from kgcrawl.store.listing import UrlFate
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page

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
    stored = await asyncio.to_thread(_stored, request)
    explanation, problem = None, ""
    try:
        explanation = await crawl.ask_explainer(
            explain_worker.explain, stored.fate.url, stored.url_id, stored.last_visit
        )
    except KgcrawlError as error:
        problem = str(error)
    return await asyncio.to_thread(_rendered, request, stored, explanation, problem)


def find_url_id(folder: Path, typed: str) -> int | None:
    """The id of the crawl's URL for an address as a user types it. Without a scheme, both are tried."""
    try:
        url = parse_seed(typed).url
    except KgcrawlError:
        return None
    rest = url.partition("://")[2]
    spellings = [url] if "://" in typed else [url, f"http://{rest}", f"https://{rest}"]
    with Record(folder) as record:
        return listing.url_id_with_any_key(record, set(map(url_key, spellings)))


def _stored(request: Request) -> Stored:
    folder, typed = service_of(request).crawl.folder, request.query_params.get("url", "").strip()
    url_id = find_url_id(folder, typed)
    if url_id is None:
        raise not_found(
            request, "The crawl never saw {url}. It is no seed, and no fetched page links to it.", url=typed
        )
    with Record(folder) as record, record.transaction():
        fate, visit, page = (
            listing.fate_of(record, url_id),
            history.last_visit(record, url_id),
            pages.page_at(record, url_id),
        )
        last_visit = visit.id if visit else 0
        if page is None:
            return Stored(fate, url_id, last_visit)
        text, markdown = pages.text_of(record, page.id), pages.markdown_of(record, page.id)
        return Stored(fate, url_id, last_visit, page, text, markdown, tuple(pages.mentions_of(record, page.id)))


def _rendered(request: Request, stored: Stored, explanation: Explanation | None, problem: str) -> Response:
    verdict = explanation.verdict if explanation else None
    styles = _styles(verdict) if verdict else {}
    part, reading = _reading(request, stored, list(_highlights(stored.text, styles)))
    title = stored.page.title if stored.page else ""
    return render(
        request,
        "page.html",
        service_of(request).crawl.catalog,
        200 if explanation or problem else 202,
        fate=stored.fate,
        page=stored.page,
        was_requested=stored.last_visit > 0,
        title=runs_of(title, _highlights(title, styles)),
        explanation=explanation,
        verdict=verdict,
        problem=problem,
        styles=styles,
        part=part,
        pieces=reading.pieces,
        target=_target(reading, number_in(request.query_params.get("at"))),
    )


def _styles(verdict: Verdict) -> dict[str, str]:
    """The class of each word's highlight."""
    strongest = max((found.strength for found in verdict.evidence), default=0)
    return {
        found.term: next((style for style, share in _STYLES if found.strength >= share * strongest >= 0), "against")
        for found in verdict.evidence
    }


def _highlights(text: str, styles: dict[str, str]) -> Iterator[Highlight]:
    return (Highlight(start, end, styles[term]) for term, start, end in occurrences(text, styles))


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
