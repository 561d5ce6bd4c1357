"""The review screen, and the marks that it and any page's view send."""

import asyncio
from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from kgcrawl.errors import KgcrawlError
from kgcrawl.server.catalog import Entry
from kgcrawl.server.limits import Refusal
from kgcrawl.server.protocol import read_parameters
from kgcrawl.server.rendering import address, number_in, render, screen_of
from kgcrawl.server.service import service_of
from kgcrawl.store.pages import text_of
from kgcrawl.store.record import Record

_MARKS_ON_A_SCREEN = 10
_OPENING_SIZE = 600  # characters
_VERDICTS = {"relevant": True, "irrelevant": False, "clear": None}


async def review(request: Request) -> Response:
    service = service_of(request)
    skipped = frozenset(filter(None, map(number_in, request.query_params.get("skip", "").split("-"))))
    questions, problem = None, ""
    try:
        questions = await service.marker.questions(skipped)
    except KgcrawlError as error:
        problem = str(error)
    catalog, is_judging = service.crawl.catalog, service.marker.is_judging
    opening = (
        await asyncio.to_thread(_opening, service.crawl.folder, catalog.by_url[questions[0].url]) if questions else ""
    )
    return await asyncio.to_thread(
        render,
        request,
        "review.html",
        catalog,
        202 if questions is None and not problem else 200,
        questions=questions,
        opening=opening,
        problem=problem,
        is_judging=is_judging,
        marking_problem=service.marker.problem,
        effect=service.marker.effect(catalog),
        marked=screen_of(list(service.marker.marks()), request, _MARKS_ON_A_SCREEN),
    )


async def mark(request: Request) -> Response:
    service = service_of(request)
    form = {name: values[-1] for name, values in (await read_parameters(request)).items()}
    service.permit.check(request.headers, form.get("token", ""))
    if form.get("verdict") not in _VERDICTS:
        raise Refusal(f"a mark's verdict is one of {', '.join(_VERDICTS)}")
    url = form.get("url", "")
    if url not in service.crawl.catalog.by_url:
        raise Refusal(f"the crawl has no page to mark at {url}")
    await service.marker.mark(url, _VERDICTS[form["verdict"]])
    if form.get("view") == "review":
        return RedirectResponse(address("/review", skip=form.get("skip")), 303)
    return RedirectResponse(address("/page", url=form.get("shown", url)), 303)


def _opening(folder: Path, entry: Entry) -> str:
    with Record(folder) as record:
        text = text_of(record, entry.id).removeprefix(f"{entry.title}\n")
    return text if len(text) <= _OPENING_SIZE else text[:_OPENING_SIZE] + "…"
