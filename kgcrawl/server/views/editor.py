"""The query editor, and its downloads."""

import re
import time
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from kgcrawl.errors import KgcrawlError
from kgcrawl.rdf.named import NamedQuery, named_queries
from kgcrawl.server.graph_worker import TABLE_ROWS, Formats, PartsMissing, Query
from kgcrawl.server.guard import may_be_foreign
from kgcrawl.server.limits import status_of
from kgcrawl.server.rendering import Screen, not_found, render, screen_number
from kgcrawl.server.service import service_of

_SETTING = "set."
_HINT = re.compile(r" \(--set .*")
_PLACE = re.compile(r"line (\d+), column (\d+)")
# By the ending of the file.
_SOLUTION_FILES = {"csv": "spreadsheet", "tsv": "tsv", "json": "json", "xml": "xml"}
_GRAPH_FILES = {"ttl": "turtle", "rdf": "rdfxml", "jsonld": "jsonld", "nt": "ntriples"}


class Draft(NamedTuple):
    """What the editor holds."""

    query: Query
    origin: NamedQuery | None  # the named query that it began as
    variables: list[str]  # those that have a field

    @property
    def name(self) -> str:
        """That of the named query, as long as the text is still its own."""
        return self.origin.name if self.origin and self.origin.text.split() == self.query.text.split() else ""


async def editor(request: Request) -> Response:
    queries = named_queries()
    draft = _draft(request, queries)
    is_blank = not draft.query.text.strip()
    held_back = not is_blank and may_be_foreign(request.headers)
    outcome = {} if is_blank or held_back else await _outcome(request, draft.query)
    return render(
        request,
        "query.html",
        service_of(request).crawl.catalog,
        outcome.pop("status", 200),
        queries={name: _HINT.sub("", query.description) for name, query in queries.items()},
        draft=draft,
        held_back=held_back,
        endpoint=request.url_for("sparql"),
        **outcome,
    )


async def download(request: Request) -> Response:
    draft, ending = _draft(request, named_queries()), request.query_params.get("as", "")
    endings = _SOLUTION_FILES | _GRAPH_FILES
    if ending not in endings:
        raise not_found(request, "A result is downloaded as one of {endings}.", endings=", ".join(endings))
    formats = Formats(_SOLUTION_FILES.get(ending), _GRAPH_FILES.get(ending))
    response = await service_of(request).document(request, draft.query, formats)
    response.headers["Content-Disposition"] = f'attachment; filename="{draft.name or "result"}.{ending}"'
    return response


def _draft(request: Request, queries: dict[str, NamedQuery]) -> Draft:
    asked = request.query_params
    name = asked.get("name", "")
    if name and name not in queries:
        raise not_found(request, "There is no named query {name}.", name=repr(name))
    origin = queries.get(name)
    text = asked.get("query", origin.text if origin else "").replace("\r\n", "\n")
    values = {key.removeprefix(_SETTING): value.strip() for key, value in asked.items() if key.startswith(_SETTING)}
    offered = re.findall(r"--set (\w+)=", origin.description) if origin else []
    # A field that is left from a named query does not outlive its variable.
    lost = set(offered) - set(re.findall(r"[?$](\w+)", text))
    values = {variable: value for variable, value in values.items() if value and variable not in lost}
    variables = [variable for variable in dict.fromkeys([*offered, *values]) if variable not in lost]
    return Draft(Query(text, values), origin, variables)


async def _outcome(request: Request, query: Query) -> dict[str, Any]:
    started = time.monotonic()
    try:
        table = await service_of(request).table(request, query, screen_number(request))
    except PartsMissing:
        return {"status": 202, "is_pending": True}
    except KgcrawlError as error:
        place = _PLACE.search(str(error))
        return {"status": status_of(error), "problem": str(error), "place": place.groups() if place else None}
    return {
        "table": table,
        "found": Screen(table.screen, table.total, TABLE_ROWS),
        "seconds": time.monotonic() - started,
        "endings": list(_GRAPH_FILES if table.is_graph else _SOLUTION_FILES),
    }
