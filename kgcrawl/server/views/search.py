"""The list of pages, and the search of their text."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from kgcrawl.server.catalog import Catalog, Entry
from kgcrawl.server.reading import Highlight, Run, runs_of
from kgcrawl.server.rendering import Screen, address, not_found, render, screen_of
from kgcrawl.server.service import service_of
from kgcrawl.server.views.page import find_url
from kgcrawl.store.search import Hit, IndexNotReadyError, Results, search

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
    found = await (_searched(request, words) if words else asyncio.to_thread(_listed, request, crawl.catalog))
    status = 200 if found else 202
    return await asyncio.to_thread(
        render, request, "pages.html", crawl.catalog, status, found=found, may_be_address=may_be_address
    )


def _filtered(request: Request, catalog: Catalog) -> list[Entry]:
    asked, entries = request.query_params, catalog.ranked
    if (kept := _VERDICTS.get(asked.get("verdict", ""))) is not None:
        entries = [entry for entry in entries if entry.kept == kept]
    if language := asked.get("language"):
        entries = [entry for entry in entries if entry.language == language]
    if host := asked.get("host", "").strip().lower():
        entries = [entry for entry in entries if entry.host == host]
    if name := asked.get("concept", "").strip():
        meant = catalog.concepts.called(name)
        if not meant:
            raise not_found(request, "This crawl has no concept {name}.", name=repr(name))
        wanted = set(catalog.concepts.graph.subtrees(meant))
        entries = [entry for entry in entries if not wanted.isdisjoint(entry.named)]
    return entries


def _listed(request: Request, catalog: Catalog) -> Screen:
    entries, order = _filtered(request, catalog), request.query_params.get("order")
    if order in ("oldest", "newest"):
        entries = sorted(entries, key=lambda entry: entry.id, reverse=order == "newest")
    screen = screen_of(entries, request)
    return replace(screen, items=[Found(entry) for entry in screen.items])


async def _searched(request: Request, words: str) -> Screen | None:
    """None while the index is being made."""
    crawl = service_of(request).crawl
    if not any(map(str.isalnum, words)):
        return Screen(1, 0)
    index = await crawl.index()
    if index is None:
        return None
    try:
        results = await asyncio.to_thread(search, crawl.folder, words, limit=None, index=index)
    except IndexNotReadyError:
        return None
    return await asyncio.to_thread(_hits, request, crawl.catalog, results)


def _hits(request: Request, catalog: Catalog, results: Results) -> Screen:
    """The catalog filters them, which is far quicker than the record."""
    entries = {entry.id: entry for entry in _filtered(request, catalog)}
    screen = screen_of([page for page in results.scores if page in entries], request, _HITS_ON_A_SCREEN)
    return replace(screen, items=[Found(entries[hit.page], _snippet(hit)) for hit in results.only(screen.items).hits])


def _snippet(hit: Hit) -> list[Run]:
    return runs_of(hit.snippet, (Highlight(start, end, "found") for start, end in hit.matches))
