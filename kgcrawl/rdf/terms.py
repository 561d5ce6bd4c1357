"""RDF terms and quads from Python values. Whatever a page or an ontology holds, they are valid in every syntax."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from functools import lru_cache
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Quad

from kgcrawl.vocabulary import PREFIXES

# XML cannot hold these, or a terminal would obey them. Tabs and line feeds stay, for the sake of code.
_UNSAFE_IN_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_IRI = re.compile(r'[\x00-\x20"<>\\^`{|}\[\]\x7f-\x9f]|%(?![0-9A-Fa-f]{2})')

Properties = Iterable[tuple[NamedNode, NamedNode | Literal | None]]


class Namespace:
    """The IRIs that start alike: `kg.about`, or `crawl["run-1"]`."""

    def __init__(self, start: str) -> None:
        self.start = start

    def __getitem__(self, name: str) -> NamedNode:
        return NamedNode(self.start + name)

    def __getattr__(self, name: str) -> NamedNode:
        term = self[name]
        setattr(self, name, term)
        return term


kg, dcterms, owl, prov, rdf, rdfs, schema, skos, xsd = (
    Namespace(PREFIXES[prefix]) for prefix in ("kg", "dcterms", "owl", "prov", "rdf", "rdfs", "schema", "skos", "xsd")
)


def statements(subject: NamedNode, properties: Properties) -> list[Quad]:
    """What is said of one subject. A property without a value is left out."""
    return [Quad(subject, predicate, value) for predicate, value in properties if value is not None]


def text(value: str, language: str = "") -> Literal:
    """A string of the same length, so that offsets into it hold. A language that is no valid tag is left out."""
    value = _UNSAFE_IN_TEXT.sub(" ", value)
    try:
        return Literal(value, language=language) if language else Literal(value)
    except ValueError:
        return Literal(value)


def optional_text(value: str | None) -> Literal | None:
    return text(value) if value else None


@lru_cache(maxsize=1 << 16)
def iri(value: str) -> NamedNode:
    """An ontology may name a class with what is not quite an IRI. Such a name is escaped as little as will do."""
    for attempt in (value, _NOT_IN_IRI.sub(lambda match: quote(match[0]), value)):
        try:
            return NamedNode(attempt)
        except ValueError:
            continue
    return NamedNode(f"urn:kgcrawl:name:{quote(value, safe='', errors='replace')}")


def number(value: float | None) -> Literal | None:
    """An xsd:double, to six digits."""
    return None if value is None else Literal(float(f"{value:.6g}"))


def moment(seconds: float | None) -> Literal | None:
    return None if seconds is None else Literal(timestamp(seconds), datatype=xsd.dateTime)


def day(value: str) -> Literal | None:
    """The xsd:date that the text starts with, if it does."""
    try:
        return Literal(date.fromisoformat(value[:10]).isoformat(), datatype=xsd.date)
    except ValueError:
        return None


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
