"""The list of pages, and the search of their text."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from kgcrawl.server.catalog import Catalog, Entry
from kgcrawl.server.reading import Highlight, Run, runs_of
from kgcrawl.server.rendering import Screen, address, not_found, render, screen_for, screen_number, screen_of
from kgcrawl.server.service import service_of
from kgcrawl.server.views.page import find_url
from kgcrawl.store.search import Filters, Hit, IndexNotReadyError, search

_HITS_ON_A_SCREEN = 20
_VERDICTS = {"relevant": True, "other": False}
_HOST = r"(?:[\w-]+(?:\.[\w-]+)+|localhost|\[[\w:]+\])(?::\d+)?"
# Node.js/Express is words, unless the crawl has such an address. So is any text in quotes or with a space.
_MAYBE_AN_ADDRESS = re.compile(rf"[<\"'“]?(?:https?[:：]//.+|{_HOST}(?:[/?#].*|[>\"'”])?)", re.IGNORECASE)
_SURELY_AN_ADDRESS = re.compile(r"<?(?:https?[:：]//|www\.)\S+", re.IGNORECASE)


class Found(NamedTuple):
    """A page in a list, with the place that has the words if any were searched for."""

    entry: Entry
    snippet: Sequence[Run] = ()


async def pages(request: Request) -> Response:
    crawl, words = service_of(request).crawl, request.query_params.get("q", "").strip()
    if _SURELY_AN_ADDRESS.fullmatch(words):
        return RedirectResponse(address("/page", url=words), 303)
    may_be_address = _MAYBE_AN_ADDRESS.fullmatch(words) is not None
    if may_be_address and (url := await asyncio.to_thread(find_url, crawl, words)):
        return RedirectResponse(address("/page", url=url.url), 303)
    filters, found = await asyncio.to_thread(_filters, request, crawl.catalog), None
    if not words:
        found = await asyncio.to_thread(_listed, request, crawl.catalog, filters)
    elif index := await crawl.index():
        with suppress(IndexNotReadyError):
            found = await _searched(request, words, filters, index)
    status = 200 if found else 202
    return await asyncio.to_thread(
        render, request, "pages.html", crawl.catalog, status, found=found, may_be_address=may_be_address
    )


def _filters(request: Request, catalog: Catalog) -> Filters:
    asked, concepts = request.query_params, None
    if name := asked.get("concept", "").strip():
        meant = catalog.concepts.called(name)
        if not meant:
            raise not_found(request, "This crawl has no concept {name}.", name=repr(name))
        concepts = set(catalog.concepts.graph.subtrees(meant))
    return Filters(
        concepts=concepts,
        host=asked.get("host", "").strip().lower() or None,
        language=asked.get("language") or None,
        relevant=_VERDICTS.get(asked.get("verdict", "")),
    )


def _listed(request: Request, catalog: Catalog, filters: Filters) -> Screen:
    entries, order = catalog.ranked, request.query_params.get("order")
    if filters.relevant is not None:
        entries = [entry for entry in entries if entry.kept == filters.relevant]
    if filters.language:
        entries = [entry for entry in entries if entry.language == filters.language]
    if filters.host:
        entries = [entry for entry in entries if entry.host == filters.host]
    if filters.concepts:
        wanted = set(filters.concepts)
        entries = [entry for entry in entries if not wanted.isdisjoint(entry.named)]
    if order in ("oldest", "newest"):
        entries = sorted(entries, key=lambda entry: entry.id, reverse=order == "newest")
    screen = screen_of(entries, request)
    return replace(screen, items=[Found(entry) for entry in screen.items])


async def _searched(request: Request, words: str, filters: Filters, index: Path) -> Screen:
    crawl = service_of(request).crawl

    def hits_on(screen: Screen) -> tuple[list[Hit], int]:
        return search(crawl.folder, words, filters, screen.size, screen.rows.start, index=index)

    screen = Screen(screen_number(request), 0, _HITS_ON_A_SCREEN)
    if not any(map(str.isalnum, words)):
        return replace(screen, number=1)
    hits, total = await asyncio.to_thread(hits_on, screen)
    screen = screen_for(total, request, _HITS_ON_A_SCREEN)
    if total and not hits:  # past the last screen
        hits, _ = await asyncio.to_thread(hits_on, screen)
    if any(hit.url not in crawl.catalog.by_url for hit in hits):  # fetched a moment ago
        await crawl.update_catalog()
    entries = crawl.catalog.by_url
    return replace(screen, items=[Found(entries[hit.url], _snippet(hit)) for hit in hits if hit.url in entries])


def _snippet(hit: Hit) -> list[Run]:
    return runs_of(hit.snippet, (Highlight(start, end, "found") for start, end in hit.matches))
