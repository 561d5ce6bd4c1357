"""The answer to a query, as Python values or in a format."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import date, datetime
from typing import IO, Any

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    serialize,
)

from kgcrawl.errors import QueryError
from kgcrawl.rdf.spreadsheet import write_csv
from kgcrawl.vocabulary import PREFIXES

# For SELECT and ASK, and for CONSTRUCT and DESCRIBE. Each has a `media_type`.
SOLUTION_FORMATS = {
    "json": QueryResultsFormat.JSON,
    "xml": QueryResultsFormat.XML,
    "csv": QueryResultsFormat.CSV,
    "tsv": QueryResultsFormat.TSV,
}
GRAPH_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "rdfxml": RdfFormat.RDF_XML,
    "jsonld": RdfFormat.JSON_LD,
    "ntriples": RdfFormat.N_TRIPLES,
}

_CONVERTERS: dict[str, Callable[[str], Any]] = {
    PREFIXES["xsd"] + name: convert
    for names, convert in (
        ("integer int long", int),
        ("double float decimal", float),
        ("boolean", lambda value: value in ("true", "1")),
        ("dateTime", datetime.fromisoformat),
        ("date", date.fromisoformat),
    )
    for name in names.split()
}


@dataclass(frozen=True)
class Result:
    """It is worked out as it is read. Read it once, in the thread that asked for it, and let go of it there."""

    answer: QuerySolutions | QueryBoolean | QueryTriples
    prefixes: dict[str, str]
    explaining: Callable[[], AbstractContextManager[None]] = nullcontext  # turns a failure into a KgcrawlError

    @property
    def is_graph(self) -> bool:
        return isinstance(self.answer, QueryTriples)

    @property
    def columns(self) -> list[str]:
        if isinstance(self.answer, QuerySolutions):
            return [variable.value for variable in self.answer.variables]
        return ["subject", "predicate", "object"] if self.is_graph else ["answer"]

    def terms(self) -> Iterator[tuple[Any, ...]]:
        """Each row as pyoxigraph terms, with None where nothing is bound."""
        with self.explaining():
            if isinstance(self.answer, QueryBoolean):
                yield (Literal(bool(self.answer)),)
            else:
                yield from map(tuple, self.answer)

    def rows(self) -> list[dict[str, Any]]:
        """Each row as plain values. ASK gives one row, and a graph gives a row for each triple."""
        columns = self.columns
        return [dict(zip(columns, map(plain_value, row), strict=True)) for row in self.terms()]

    def write(self, stream: IO[bytes], format: str) -> None:
        """Write one of the standard formats, or `spreadsheet`: CSV in which no cell can be taken for a formula."""
        with self.explaining():
            if format == "spreadsheet":
                write_csv(stream, self.columns, (map(plain_value, row) for row in self.terms()))
            elif isinstance(self.answer, QueryTriples) and format in GRAPH_FORMATS:
                prefixes = self.prefixes if format == "turtle" else PREFIXES  # XML may not allow the ontology's own
                serialize(self.answer, stream, GRAPH_FORMATS[format], prefixes=prefixes)
            elif not isinstance(self.answer, QueryTriples) and format in SOLUTION_FORMATS:
                self.answer.serialize(stream, SOLUTION_FORMATS[format])
            else:
                forms = "SELECT or ASK" if self.is_graph else "CONSTRUCT or DESCRIBE"
                known = format in SOLUTION_FORMATS | GRAPH_FORMATS
                raise QueryError(f"the format {format} needs a {forms} query" if known else f"no format is {format!r}")


def plain_value(term: object) -> Any:
    """An IRI as a string; a literal as a string, a number, a boolean, a date or a time."""
    if isinstance(term, Literal):
        try:
            return _CONVERTERS.get(term.datatype.value, str)(term.value)
        except ValueError:
            return term.value
    if isinstance(term, NamedNode):
        return term.value
    return None if term is None else str(term)


def short_text(term: object, prefixes: dict[str, str]) -> str:
    """A term as a person reads it: an IRI by its prefix, and a fraction to three digits."""
    value = plain_value(term)
    if isinstance(term, NamedNode):
        for prefix, namespace in prefixes.items():
            if value.startswith(namespace) and value[len(namespace) :].replace("-", "_").isidentifier():
                return f"{prefix}:{value[len(namespace) :]}"
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"
    return term.value if isinstance(term, Literal) else value or ""
