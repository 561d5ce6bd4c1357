"""Ask SPARQL of a crawl that another server holds."""

from collections.abc import Iterator, Mapping
from typing import cast

from pyoxigraph import (
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
    parse_query_results,
)

from kgcrawl.errors import QueryError
from kgcrawl.rdf import checks, sparql
from kgcrawl.rdf.endpoint import Endpoint, EndpointError
from kgcrawl.rdf.query import Queryable
from kgcrawl.rdf.results import Result
from kgcrawl.vocabulary import KG

_SOLUTIONS = "application/sparql-results+json, application/sparql-results+xml;q=0.8"
_TRIPLES = "text/turtle, application/n-triples;q=0.9, application/rdf+xml;q=0.8"
_CRAWLS = f"SELECT DISTINCT ?graph {{ GRAPH ?graph {{ ?crawl a <{KG}Crawl> }} }} ORDER BY ?graph"
_PARTS = f"SELECT ?graph {{ GRAPH ?graph {{ ?crawl <{KG}reasoning> ?step }} }} LIMIT 1"


class RemoteGraph(Queryable):
    """Without `graph`: the one crawl that was published there, or else the server's default graph."""

    def __init__(self, endpoint: Endpoint, graph: str | None = None) -> None:
        self._endpoint = endpoint
        self._graph: str | None = None
        self._graph = self._chosen(graph and graph_name(graph))

    def _chosen(self, wanted: str | None) -> str | None:
        crawls = [row["graph"] for row in self._select(_CRAWLS)]
        if wanted and wanted not in crawls:
            raise QueryError(f"{self._endpoint.name} has no whole crawl in the graph {wanted}; publish it there")
        if not wanted and len(crawls) > 1:
            raise QueryError(f"{self._endpoint.name} holds several crawls; choose with --graph: {', '.join(crawls)}")
        if not crawls and self._select(_PARTS):
            raise QueryError(f"{self._endpoint.name} holds only part of a crawl; let `kgcrawl publish` finish")
        return wanted or next(iter(crawls), None)

    def _answer(self, text: str, prefixes: dict[str, str], searches: bool = False) -> Result:
        if searches:
            raise QueryError("full-text search needs the crawl's own index; give its folder, not an endpoint")
        checks.check_syntax(text, prefixes)  # an update never leaves this machine
        used = sparql.undeclared_prefixes(text)
        declared = "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in prefixes.items() if prefix in used)
        form = sparql.form(text) or "SELECT"
        is_graph = form in ("CONSTRUCT", "DESCRIBE")
        answer = self._endpoint.query(declared + text, form, _TRIPLES if is_graph else _SOLUTIONS, self._graph)
        media_type, body = answer.headers.get("Content-Type", "text/plain").partition(";")[0], answer.content
        try:
            parsed = _triples(media_type, body) if is_graph else _solutions(media_type, body)
            return Result(parsed, prefixes, warnings=tuple(self._shortfalls(answer.headers)))
        except (SyntaxError, ValueError) as error:
            raise EndpointError(
                f"{self._endpoint.name} answered with {media_type} that is not a whole SPARQL result; check the address"
            ) from error

    def _shortfalls(self, headers: Mapping[str, str]) -> Iterator[str]:
        """Virtuoso gives part of an answer as a success, and says so only in a header."""
        if rows := headers.get("X-SPARQL-MaxRows"):
            yield f"{self._endpoint.name} gives at most {rows} rows; narrow the query, or raise its ResultSetMaxRows"
        if headers.get("X-SQL-State") == "S1TAT":
            yield f"{self._endpoint.name} ran out of time, and gave only what it had found by then"


def graph_name(text: str) -> str:
    try:
        return NamedNode(text.removeprefix("<").removesuffix(">")).value
    except ValueError as error:
        raise QueryError(f"--graph takes an IRI, such as urn:example:crawl, not {text!r}") from error


def _solutions(media_type: str, body: bytes) -> QuerySolutions | QueryBoolean:
    format = QueryResultsFormat.XML if "xml" in media_type else QueryResultsFormat.JSON
    parse_query_results(body, format).serialize(format=QueryResultsFormat.TSV)  # a fault shows now, not part way
    return parse_query_results(body, format)


def _triples(media_type: str, body: bytes) -> QueryTriples:
    store = Store()
    store.load(body, RdfFormat.RDF_XML if "xml" in media_type else RdfFormat.TURTLE)
    return cast(QueryTriples, store.query("CONSTRUCT WHERE { ?subject ?predicate ?object }"))
