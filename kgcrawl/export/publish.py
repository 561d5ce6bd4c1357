"""Copy a crawl's graph into a named graph of another SPARQL server."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import NamedNode, Quad, RdfFormat, serialize

from kgcrawl.errors import ExportError
from kgcrawl.rdf.endpoint import Endpoint, EndpointError
from kgcrawl.rdf.loading import whole_graph
from kgcrawl.rdf.remote import graph_name
from kgcrawl.store.record import Record
from kgcrawl.vocabulary import KG, PREFIXES, crawl_iri

BATCH_SIZE = 5000


class Published(NamedTuple):
    graph: str
    triples: int


def publish(
    folder: Path | str,
    endpoint: Endpoint | str,
    graph: str | None = None,
    batch_size: int = BATCH_SIZE,
    progress: Callable[[int], None] = lambda triples: None,
) -> Published:
    """Replace the named graph, by default the crawl's own IRI, with the crawl as it is now."""
    if batch_size < 1:
        raise ExportError(f"--batch-size must be at least 1, not {batch_size}")
    server = Endpoint(endpoint) if isinstance(endpoint, str) else endpoint
    with Record(folder) as record, record.transaction():
        crawl = crawl_iri(record.crawl_id)
        name, sent = graph_name(graph or crawl), 0
        seal = Quad(NamedNode(crawl), NamedNode(PREFIXES["rdf"] + "type"), NamedNode(KG + "Crawl"))
        server.check_takes_updates()
        # A triple makes sure that the graph exists. DROP SILENT would do without, but would hide a failure to empty it.
        server.update(f"{_insertion(name, [seal])} ; CLEAR GRAPH <{name}>")
        try:
            for batch in _batches(record, seal, batch_size):
                server.update(_insertion(name, batch))
                progress(sent := sent + len(batch))
        except EndpointError as error:
            raise EndpointError(f"{error}; only part of the graph is there, so publish again") from None
    return Published(name, sent)


def _batches(record: Record, seal: Quad, size: int) -> Iterator[list[Quad]]:
    """`a kg:Crawl` goes last, to mark the graph as whole. There are no blank nodes for a batch to cut apart."""
    others = (quad for quad in whole_graph(record) if quad != seal)
    while batch := list(islice(others, size)):
        yield batch
    yield [seal]


def _insertion(graph: str, batch: list[Quad]) -> str:
    triples = (serialize(batch, format=RdfFormat.N_TRIPLES) or b"").decode()
    # Some servers decode \u before they parse, even after an escaped backslash. This means "u" to both kinds.
    triples = triples.replace("\\\\u", "\\\\\\u0075").replace("\\\\U", "\\\\\\u0055")
    return f"INSERT DATA {{ GRAPH <{graph}> {{\n{triples}}} }}"
