"""Copy a crawl's graph into a named graph of another SPARQL server."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import NamedNode, Quad

from kgcrawl.errors import ExportError
from kgcrawl.rdf.endpoint import LONGEST_FORM, Endpoint, EndpointError
from kgcrawl.rdf.loading import whole_graph
from kgcrawl.rdf.remote import graph_name
from kgcrawl.rdf.terms import kg, rdf
from kgcrawl.store.record import Record
from kgcrawl.vocabulary import crawl_iri

BATCH_SIZE = 1000  # triples; Virtuoso refuses more than about 1,400
_BATCH_BYTES = LONGEST_FORM - 1000  # which leaves room for the words around the triples
_TOO_MUCH_FOR_A_TRANSACTION = "SR325"  # Virtuoso's error


class Published(NamedTuple):
    """Where a crawl was published, and how much of it there is."""

    graph: str
    triples: int


def publish(
    folder: Path | str,
    endpoint: Endpoint | str,
    graph: str | None = None,
    batch_size: int = BATCH_SIZE,
    progress: Callable[[int], None] = lambda triples: None,
) -> Published:
    """Replace the named graph, by default the crawl's own IRI, with the crawl as it is now.

    The triples go to a staging graph, which takes the other's place once it is whole.
    """
    if batch_size < 1:
        raise ExportError(f"--batch-size must be at least 1, not {batch_size}")
    server = Endpoint(endpoint) if isinstance(endpoint, str) else endpoint
    with Record(folder) as record, record.transaction():
        crawl = crawl_iri(record.crawl_id)
        name = graph_name(graph or crawl)
        # It is always the same, so that the next attempt clears away what a killed one has left.
        staging = f"urn:kgcrawl:staging:{sha256(name.encode()).hexdigest()[:32]}"
        # Queries know a crawl by this triple, so the staging graph never has it.
        seal = Quad(NamedNode(crawl), rdf.type, kg.Crawl)
        server.check_takes_updates()
        # A triple makes sure that the graph exists. DROP SILENT would do without, but would hide a failure to empty it.
        server.update(f"{_insertion(staging, [_line(seal)])} ; CLEAR GRAPH <{staging}>")
        sent = 0
        try:
            for batch in _batches((quad for quad in whole_graph(record) if quad != seal), batch_size):
                server.update(_insertion(staging, batch))
                progress(sent := sent + len(batch))
        except BaseException as error:
            with suppress(EndpointError):
                server.update(f"DROP SILENT GRAPH <{staging}>")
            if isinstance(error, EndpointError):
                raise EndpointError(f"{error}; the published graph is as it was{_advice(batch_size)}") from None
            raise
    _replace(server, f"MOVE GRAPH <{staging}> TO GRAPH <{name}> ; {_insertion(name, [_line(seal)])}")
    return Published(name, sent + 1)


def _replace(server: Endpoint, update: str) -> None:
    try:
        server.update(update)
    except EndpointError as error:
        if _TOO_MUCH_FOR_A_TRANSACTION not in str(error):
            raise EndpointError(f"{error}; the new graph was sent but not put in place, so publish again") from None
        server.update(f"DEFINE sql:log-enable 3 {update}")  # commit row by row


def _advice(batch_size: int) -> str:
    return ", so publish again" + (", perhaps with a smaller --batch-size" if batch_size > BATCH_SIZE else "")


def _batches(quads: Iterable[Quad], size: int) -> Iterator[list[str]]:
    """Lines of N-Triples. There are no blank nodes for a batch to cut apart."""
    batch: list[str] = []
    length = 0
    for line in map(_line, quads):
        line_length = len(line.encode())
        if batch and (len(batch) == size or length + line_length > _BATCH_BYTES):
            yield batch
            batch, length = [], 0
        batch.append(line)
        length += line_length
    yield batch


def _line(quad: Quad) -> str:
    # Some servers decode \u before they parse, even after an escaped backslash. This means "u" to both kinds.
    return f"{quad} .\n".replace("\\\\u", "\\\\\\u0075").replace("\\\\U", "\\\\\\u0055")


def _insertion(graph: str, lines: list[str]) -> str:
    return f"INSERT DATA {{ GRAPH <{graph}> {{\n{''.join(lines)}}} }}"
