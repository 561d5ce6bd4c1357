"""`kgcrawl query`."""

import signal
import sys
import threading
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.cli.output import show_table, tell
from kgcrawl.errors import QueryError

if TYPE_CHECKING:
    from kgcrawl.rdf.query import Queryable
    from kgcrawl.rdf.results import Result

_PATIENCE_SECONDS = 10

User = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Log in to the endpoint, with the password in KGCRAWL_PASSWORD."),
]


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    TURTLE = "turtle"


def _list_names(asked: bool) -> None:
    if asked:
        from kgcrawl.rdf.named import named_queries

        show_table(("name", "what it shows"), ((named.name, named.description) for named in named_queries().values()))
        raise typer.Exit


def query(
    crawl: Annotated[str, typer.Argument(metavar="DIR|ENDPOINT", help="The folder of a crawl, or a SPARQL endpoint.")],
    source: Annotated[str, typer.Argument(metavar="NAME|FILE|TEXT", help="A named query, a file, or SPARQL.")],
    format: Annotated[Format, typer.Option(help="turtle is for CONSTRUCT and DESCRIBE.")] = Format.TABLE,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="VARIABLE=VALUE", help="Give a variable a value. Repeatable.")
    ] = None,
    graph: Annotated[
        str | None, typer.Option(metavar="IRI", help="The named graph, if the endpoint holds several crawls.")
    ] = None,
    user: User = None,
    names: Annotated[
        bool, typer.Option("--list", callback=_list_names, is_eager=True, help="List the named queries.")
    ] = False,
) -> None:
    """Ask a crawl a SPARQL query.

    \b
    Examples:
      kgcrawl query crawl pages
      kgcrawl query crawl by-inherited-concept --set concept=Database
      kgcrawl query crawl 'SELECT ?page { ?page kg:about :Database }' --format csv
    """
    from kgcrawl.rdf.named import query_text

    text, values = query_text(source), dict(map(_variable_and_value, settings or ()))
    queryable = _open(crawl, text, graph, user)
    # Python's own handler would wait for Oxigraph to return, which a runaway query never does.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    print_result(queryable.query(text, values), format)


def _variable_and_value(setting: str) -> tuple[str, str]:
    variable, equals, value = setting.partition("=")
    if not equals:
        raise QueryError(f"--set takes VARIABLE=VALUE, such as concept=Database, not {setting!r}")
    return variable.strip().lstrip("?$"), value


def _open(crawl: str, text: str, graph: str | None, user: str | None) -> "Queryable":
    if "://" in crawl:
        from kgcrawl.rdf.endpoint import Endpoint
        from kgcrawl.rdf.remote import RemoteGraph

        return RemoteGraph(Endpoint(crawl, user), graph)
    if graph or user:
        raise QueryError(f"--graph and --user are for an endpoint, and {crawl} is not an http or https URL")
    from kgcrawl.rdf.query import graph_for

    notice = threading.Timer(_PATIENCE_SECONDS, tell, ["Adding to the graph what this query reads. That is done once."])
    notice.start()
    try:
        return graph_for(crawl, text)
    finally:
        notice.cancel()


def print_result(result: "Result", format: Format) -> None:
    for warning in result.warnings:
        tell(f"warning: {warning}")
    if format is Format.TABLE:
        rows = result.shown(list(result.terms()))
        show_table(result.columns, rows)
        if not rows:
            tell("No results.")
        return
    names = {Format.CSV: "spreadsheet", Format.JSON: "jsonld" if result.is_graph else "json"}
    result.write(sys.stdout.buffer, names.get(format, format.value))
    if format is Format.JSON:
        sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()
