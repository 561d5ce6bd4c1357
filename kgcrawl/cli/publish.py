"""`kgcrawl publish`."""

from typing import Annotated

import typer

from kgcrawl.cli.export import tidy_up_when_terminated
from kgcrawl.cli.options import CrawlFolder
from kgcrawl.cli.output import show
from kgcrawl.cli.query import User


def publish(
    folder: CrawlFolder,
    endpoint: Annotated[str, typer.Argument(metavar="ENDPOINT", help="The URL that takes SPARQL updates.")],
    graph: Annotated[
        str | None, typer.Option(metavar="IRI", help="The named graph to replace. Default: the crawl's own IRI.")
    ] = None,
    user: User = None,
    batch_size: Annotated[int, typer.Option(metavar="N", help="Triples in each request.")] = 1000,
) -> None:
    """Copy a crawl's graph into a named graph of a SPARQL 1.1 server.

    \b
    Example:
      kgcrawl publish crawl http://localhost:7878/update
    """
    tidy_up_when_terminated()
    from rich.console import Console

    from kgcrawl.export.publish import publish as send
    from kgcrawl.rdf.endpoint import Endpoint

    server = Endpoint(endpoint, user)
    with Console(stderr=True).status("Publishing") as status:
        done = send(folder, server, graph, batch_size, lambda triples: status.update(f"Sent {triples:,} triples"))
    show(f"Published {done.triples:,} triples to the graph {done.graph} at {server.name}")
