"""The answer to a query, as Python values or in a format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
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
    Triple,
    serialize,
)

from kgcrawl.errors import QueryError
from kgcrawl.rdf.spreadsheet import write_csv
from kgcrawl.rdf.terms import rdf, text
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

_OPAQUE = re.compile(r"[0-9][^/#]*$")  # as in HP_0001250
_XML_LETTERS = "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff"
_ENDS_IN_XML_NAME = re.compile(f"[{_XML_LETTERS}][{_XML_LETTERS}0-9.\xb7-]*$")
# RDF/XML reads these as its own syntax.
_XML_SYNTAX = "RDF Description ID about aboutEach aboutEachPrefix bagID datatype li nodeID parseType resource"
_NOT_ELEMENTS = {PREFIXES["rdf"] + name for name in _XML_SYNTAX.split()}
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
    """The answer to a query. It is worked out as it is read: read it once, and only in the thread that asked."""

    answer: QuerySolutions | QueryBoolean | QueryTriples
    prefixes: dict[str, str]
    explaining: Callable[[], AbstractContextManager[None]] = nullcontext  # turns a failure into a KgcrawlError
    warnings: tuple[str, ...] = ()  # why it may lack what the user expects
    labels: Callable[[Iterable[str]], dict[str, str]] = lambda iris: {}  # of those that are in the ontology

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

    def shown(self, rows: Sequence[tuple[Any, ...]]) -> list[list[str]]:
        """Rows of `terms` as a person reads them. An opaque IRI gets its label, unless the row has that already."""
        iris = {term.value for row in rows for term in row if isinstance(term, NamedNode)}
        labels = self.labels(filter(_OPAQUE.search, iris))
        shown = []
        for row in rows:
            cells = [short_text(term, self.prefixes) for term in row]
            for column, term in enumerate(row):
                label = labels.get(term.value) if isinstance(term, NamedNode) else None
                if label and label not in cells and not term.value.endswith(label):
                    cells[column] += f" ({label})"
            shown.append(cells)
        return shown

    def write(self, stream: IO[bytes], format: str) -> None:
        """Write one of the standard formats, or `spreadsheet`: CSV in which no cell can be taken for a formula."""
        with self.explaining():
            if format == "spreadsheet":
                write_csv(stream, self.columns, (map(plain_value, row) for row in self.terms()))
            elif isinstance(self.answer, QueryTriples) and format in GRAPH_FORMATS:
                prefixes = self.prefixes if format == "turtle" else PREFIXES  # XML may not allow the ontology's own
                triples = map(_fit_for_xml, self.answer) if format == "rdfxml" else self.answer
                serialize(triples, stream, GRAPH_FORMATS[format], prefixes=prefixes)
            elif not isinstance(self.answer, QueryTriples) and format in SOLUTION_FORMATS:
                self.answer.serialize(stream, SOLUTION_FORMATS[format])
            else:
                forms = "SELECT or ASK" if self.is_graph else "CONSTRUCT or DESCRIBE"
                known = format in SOLUTION_FORMATS | GRAPH_FORMATS
                raise QueryError(f"the format {format} needs a {forms} query" if known else f"no format is {format!r}")


def _fit_for_xml(triple: Triple) -> Triple:
    subject, predicate, value = triple.subject, triple.predicate, triple.object
    element = value if predicate == rdf.type and isinstance(value, NamedNode) else predicate  # as Oxigraph writes it
    if not _ENDS_IN_XML_NAME.search(element.value) or element.value in _NOT_ELEMENTS:
        raise QueryError(f"{element} cannot be the name of an element in RDF/XML; ask for Turtle or JSON-LD")
    if isinstance(value, Literal) and (safe := text(value.value, value.language or "")).value != value.value:
        return Triple(subject, predicate, safe)
    return triple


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
    if isinstance(value, bool):
        return str(value).lower()  # some servers say 1
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"
    return term.value if isinstance(term, Literal) else value or ""
