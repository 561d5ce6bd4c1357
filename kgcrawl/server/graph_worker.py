"""What worker processes do with the graph: bring it up to date, and answer queries on it."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from kgcrawl.rdf.parts import ALL, Part
from kgcrawl.rdf.query import DamagedGraphError, Graph
from kgcrawl.rdf.results import GRAPH_FORMATS, SOLUTION_FORMATS, Result, plain_value
from kgcrawl.rdf.snapshots import pinned
from kgcrawl.rdf.store import update_graph
from kgcrawl.server.limits import MEGABYTE, Busy, NotAcceptable, QueryLimits, Stopped

TABLE_ROWS = 100  # on one screen
_LONGEST_CELL = 2000
_MOST_COUNTED = 10_000  # rows from the first one shown
_PINNED_SNAPSHOTS = 2

_pins: deque[ExitStack] = deque()
_open_graph = lru_cache(maxsize=1)(Graph)


@dataclass(frozen=True)
class Query:
    """SPARQL text, and values for some of its variables."""

    text: str
    values: dict[str, str] = field(default_factory=dict)


class Source(NamedTuple):
    """A snapshot of the graph of the crawl in `folder`, and the parts that are current in it."""

    folder: Path
    snapshot: Path
    parts: frozenset[Part]


class PartsMissing(Busy):
    """The query reads parts of the graph that have not been made yet."""

    def __init__(self, parts: frozenset[Part]) -> None:
        super().__init__(parts)
        self.parts = parts

    def __str__(self) -> str:
        return "the part of the graph that this query reads is still being built; try again later"


class Formats(NamedTuple):
    """The format that a client takes for each kind of result, if any."""

    solutions: str | None
    graph: str | None


class Cell(NamedTuple):
    text: str
    iri: str = ""
    language: str = ""
    is_number: bool = False


@dataclass(frozen=True)
class Table:
    """One screen of a query's result."""

    columns: list[str]
    rows: list[list[Cell]]
    screen: int  # from 1
    total: int
    has_more: bool  # than `total`
    is_graph: bool
    warnings: tuple[str, ...]


def update_and_pin(folder: Path, parts: frozenset[Part]) -> Source:
    """The newest snapshot. The one before stays pinned too, since a query may be about to open it."""
    snapshot, pin = update_graph(folder, parts), ExitStack()
    pin.enter_context(pinned(snapshot))
    _pins.append(pin)
    if len(_pins) > _PINNED_SNAPSHOTS:
        _pins.popleft().close()
    return Source(folder, snapshot, parts)


def limit_memory(most_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))


def answer_as_document(source: Source, query: Query, formats: Formats, limits: QueryLimits) -> tuple[str, bytes]:
    """The format that suits the result, and the result in it."""
    with _result(source, query, limits) as result:
        format = formats.graph if result.is_graph else formats.solutions
        if format is None:
            offered = (GRAPH_FORMATS if result.is_graph else SOLUTION_FORMATS).values()
            types = ", ".join(kind.media_type.partition(";")[0] for kind in offered)
            raise NotAcceptable(f"this result comes only as {types}; accept one of them")
        buffer = _BoundedBuffer(limits.result_bytes)
        result.write(buffer, format)
        return format, buffer.getvalue()


def answer_as_table(source: Source, query: Query, screen: int, limits: QueryLimits) -> Table:
    """That screen of the result, or its last if it has fewer."""
    with _result(source, query, limits) as result:
        terms = result.terms()
        shown, reached = list(islice(terms, TABLE_ROWS)), 1
        while reached < screen and (following := list(islice(terms, TABLE_ROWS))):
            shown, reached = following, reached + 1
        rows = [list(map(_cell, row, texts)) for row, texts in zip(shown, result.shown(shown), strict=True)]
        beyond = sum(1 for _ in islice(terms, _MOST_COUNTED - TABLE_ROWS))
        total = (reached - 1) * TABLE_ROWS + len(rows) + beyond
        has_more = next(terms, None) is not None
        return Table(result.columns, rows, reached, total, has_more, result.is_graph, result.warnings)


@contextmanager
def _result(source: Source, query: Query, limits: QueryLimits) -> Iterator[Result]:
    try:
        graph = _open_graph(source.snapshot, source.folder)
        if not source.parts.issuperset(ALL) and (missing := graph.parts_read_by(query.text) - source.parts):
            raise PartsMissing(missing)
        yield graph.query(query.text, query.values)
    except DamagedGraphError as error:
        raise Busy(str(error)) from None
    except MemoryError:
        raise limits.out_of_memory() from None


class _BoundedBuffer(BytesIO):
    def __init__(self, most_bytes: int) -> None:
        super().__init__()
        self._most_bytes = most_bytes

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._most_bytes:
            size = f"{self._most_bytes / MEGABYTE:g} MB"
            raise Stopped(f"the query was stopped, as its result is over {size}; add a LIMIT, or raise --max-result")
        return super().write(data)


def _cell(term: object, text: str) -> Cell:
    text = text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
    if isinstance(term, Literal):
        return Cell(text, language=term.language or "", is_number=type(plain_value(term)) in (int, float))
    return Cell(text, iri=term.value if isinstance(term, NamedNode) and len(term.value) <= _LONGEST_CELL else "")
