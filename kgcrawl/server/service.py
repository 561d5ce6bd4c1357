"""What every handler works with: the crawl, and the means to query it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response

from kgcrawl.rdf.parts import Part
from kgcrawl.server.following import FollowedCrawl
from kgcrawl.server.graph_worker import Formats, PartsMissing, Query, Source, Table, answer_as_document, answer_as_table
from kgcrawl.server.guard import OTHER_SITE, MarkPermit, may_be_foreign
from kgcrawl.server.limits import Forbidden, QueryLimits
from kgcrawl.server.marking import Marker
from kgcrawl.server.negotiation import content_type
from kgcrawl.server.query_pool import QueryPool

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Service:
    """The state of one server."""

    crawl: FollowedCrawl
    pool: QueryPool
    limits: QueryLimits
    permit: MarkPermit
    marker: Marker

    async def document(self, request: Request, query: Query, formats: Formats) -> Response:
        answer = partial(answer_as_document, query=query, formats=formats, limits=self.limits)
        format, body = await self._run(request, answer, is_patient=True)
        return Response(body, headers={"Content-Type": content_type(format), "Vary": "Accept"})

    async def table(self, request: Request, query: Query, screen: int) -> Table:
        """It raises PartsMissing sooner than wait long for the graph."""
        answer = partial(answer_as_table, query=query, screen=screen, limits=self.limits)
        return await self._run(request, answer, is_patient=False)

    async def _run(self, request: Request, answer: Callable[[Source], Answer], is_patient: bool) -> Answer:
        """Only a worker parses a query, so only a worker can tell that the graph lacks a part that it reads."""
        if may_be_foreign(request.headers):
            raise Forbidden(OTHER_SITE)
        parts = frozenset[Part]()
        while True:
            source = await self.crawl.graph(parts)
            if source is None:
                if not is_patient or await request.is_disconnected():
                    raise PartsMissing(parts)
                continue
            try:
                return await self.pool.run(partial(answer, source), request.is_disconnected)
            except PartsMissing as missing:
                parts |= missing.parts


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
