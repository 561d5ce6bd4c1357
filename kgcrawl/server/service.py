"""What every handler works with: the crawl, and the means to query it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response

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
        format, body = await self._run(request, answer)
        return Response(body, headers={"Content-Type": content_type(format), "Vary": "Accept"})

    async def table(self, request: Request, query: Query, screen: int) -> Table:
        return await self._run(request, partial(answer_as_table, query=query, screen=screen, limits=self.limits))

    async def _run(self, request: Request, answer: Callable[[Source], Answer]) -> Answer:
        """Only a worker parses a query, so only a worker can tell that the graph lacks a part that it reads."""
        if may_be_foreign(request.headers):
            raise Forbidden(OTHER_SITE)
        source = await self.crawl.graph(frozenset(), self.limits.seconds)
        try:
            return await self.pool.run(partial(answer, source), request.is_disconnected)
        except PartsMissing as missing:
            source = await self.crawl.graph(missing.parts, self.limits.seconds)
            return await self.pool.run(partial(answer, source), request.is_disconnected)


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
