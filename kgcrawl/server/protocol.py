"""The query operation of the SPARQL 1.1 Protocol, and the service description."""

from urllib.parse import parse_qs

from pyoxigraph import RdfFormat, parse, serialize
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from kgcrawl.rdf.results import GRAPH_FORMATS, SOLUTION_FORMATS
from kgcrawl.rdf.terms import iri
from kgcrawl.server.graph_worker import Query
from kgcrawl.server.limits import MEGABYTE, Forbidden, Refusal, RequestTooLarge, UnsupportedBody
from kgcrawl.server.negotiation import content_type, formats_for, preferences
from kgcrawl.server.service import service_of

_FORM, _QUERY, _UPDATE = "application/x-www-form-urlencoded", "application/sparql-query", "application/sparql-update"
_SD = "http://www.w3.org/ns/sparql-service-description#"
_MOST_PARAMETERS = 100


async def sparql(request: Request) -> Response:
    parameters = await read_parameters(request)
    if "update" in parameters:
        raise Forbidden("this endpoint is read-only; `kgcrawl publish` copies the graph to a store that takes updates")
    if "query" not in parameters and request.method != "POST":
        return _description(request)
    if len(parameters.get("query", ())) != 1:
        raise Refusal("give exactly one query, in the parameter `query` or as the body")
    if any(parameters.get("default-graph-uri", []) + parameters.get("named-graph-uri", [])):
        raise Refusal("a crawl has only its default graph; leave out default-graph-uri and named-graph-uri")
    formats = formats_for(_accepted(request), parameters.get("format", [""])[0])
    return await service_of(request).document(request, Query(parameters["query"][0].lstrip("\ufeff")), formats)


async def read_parameters(request: Request) -> dict[str, list[str]]:
    """Those of the address, and of a posted form or query."""
    try:
        return await _parameters(request)
    except UnicodeDecodeError:
        raise Refusal("the request is not UTF-8; encode the query as UTF-8") from None


async def _parameters(request: Request) -> dict[str, list[str]]:
    encoded, most = request.scope["query_string"], service_of(request).limits.request_bytes
    _check_size(len(encoded), most)
    if request.method != "POST":
        return _decoded(encoded)
    body = await _body(request, most)
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == _FORM:
        return _decoded(encoded + b"&" + body)
    if kind not in (_QUERY, _UPDATE):
        raise UnsupportedBody(f"send a query with the Content-Type {_QUERY} or {_FORM}")
    parameters = _decoded(encoded)
    parameters.setdefault("query" if kind == _QUERY else "update", []).append(body.decode())
    return parameters


async def _body(request: Request, most: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body), most)
    return bytes(body)


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise RequestTooLarge(f"the request is larger than {most / MEGABYTE:g} MB; split the query")


def _decoded(encoded: bytes) -> dict[str, list[str]]:
    if encoded.count(b"&") > _MOST_PARAMETERS:
        raise Refusal(f"the request has more than {_MOST_PARAMETERS} parameters; percent-encode the query")
    return parse_qs(encoded.decode(), keep_blank_values=True, errors="strict")


def _accepted(request: Request) -> str:
    return ",".join(request.headers.getlist("accept"))


def _description(request: Request) -> Response:
    if "text/html" in preferences(_accepted(request)):
        return RedirectResponse("/query", 303, {"Vary": "Accept"})
    format = formats_for(_accepted(request)).graph or "turtle"
    offered = [kind.iri for kind in SOLUTION_FORMATS.values()] + [kind.iri for kind in GRAPH_FORMATS.values()]
    results = ", ".join(str(iri(kind)) for kind in offered)
    turtle = f"""
        @prefix sd: <{_SD}> .
        [] a sd:Service ; sd:endpoint {iri(str(request.url.replace(query="")))} ;
           sd:supportedLanguage sd:SPARQL11Query ; sd:resultFormat {results} ;
           sd:defaultDataset [ a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] ] ."""
    body = serialize(parse(turtle, RdfFormat.TURTLE), format=GRAPH_FORMATS[format], prefixes={"sd": _SD})
    return Response(body, headers={"Content-Type": content_type(format), "Vary": "Accept"})
