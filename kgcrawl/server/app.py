"""The addresses that the server answers, and what becomes of an error."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kgcrawl.errors import KgcrawlError
from kgcrawl.server import protocol
from kgcrawl.server.limits import Busy, NotFound, status_of
from kgcrawl.server.rendering import not_found, render
from kgcrawl.server.service import Service, service_of
from kgcrawl.server.views import concepts, editor, overview, page, review, search


def application(service: Service) -> Starlette:
    routes = [
        Route("/", overview.overview),
        Route("/urls", overview.urls),
        Route("/pages", search.pages),
        Route("/page", page.page),
        Route("/referrers", page.referrers),
        Route("/concepts", concepts.concepts),
        Route("/concept", concepts.concept),
        Route("/picture", concepts.picture),
        Route("/review", review.review),
        Route("/mark", review.mark, methods=["POST"]),
        Route("/query", editor.editor),
        Route("/download", editor.download),
        Route("/sparql", protocol.sparql, methods=["GET", "POST"]),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    app = Starlette(routes=routes, exception_handlers={KgcrawlError: _refuse, ClientDisconnect: _refuse, 404: _missing})
    app.state.service = service
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if request.url.path == "/sparql":
        return PlainTextResponse(
            f"{error}\n", status_of(error), {"Retry-After": "5"} if isinstance(error, Busy) else {}
        )
    catalog, is_missing = service_of(request).crawl.catalog, isinstance(error, NotFound)
    return render(request, "error.html", catalog, status_of(error), problem=str(error), is_missing=is_missing)


async def _missing(request: Request, error: Exception) -> Response:
    return await _refuse(
        request, not_found(request, "There is nothing at this address. The SPARQL endpoint is /sparql.")
    )
