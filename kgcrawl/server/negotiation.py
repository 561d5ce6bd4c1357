"""Choose a format and a language by what a client says that it takes."""

import re
from collections.abc import Mapping, Sequence

from kgcrawl.server.graph_worker import Formats

# Each format's media types, the standard one first. The first format is the default.
SOLUTION_TYPES = {
    "json": ("application/sparql-results+json", "application/json"),
    "xml": ("application/sparql-results+xml", "application/xml", "text/xml"),
    "csv": ("text/csv",),
    "tsv": ("text/tab-separated-values",),
}
GRAPH_TYPES = {
    "turtle": ("text/turtle", "application/turtle", "application/x-turtle", "text/n3"),
    "rdfxml": ("application/rdf+xml", "application/xml", "text/xml"),
    "jsonld": ("application/ld+json", "application/json"),
    "ntriples": ("application/n-triples", "text/plain"),
}
_GRAPH_HINTS = {"json": "jsonld", "json-ld": "jsonld", "xml": "rdfxml", "rdf": "rdfxml", "rdf+xml": "rdfxml"}
_QUALITY = re.compile(r";\s*q\s*=\s*([01]?\.\d+|[01])")


def preferences(header: str) -> dict[str, float]:
    """The items of an Accept or Accept-Language header, with their qualities, in the order given."""
    items = [item for item in header.lower().split(",") if item.strip()]
    qualities = (float(found[1]) if (found := _QUALITY.search(item)) else 1.0 for item in items)
    return {item.partition(";")[0].strip(): quality for item, quality in zip(items, qualities, strict=True)}


def formats_for(accept: str, hint: str = "") -> Formats:
    """`hint` is the `format` parameter, which decides where Accept leaves a choice or is a browser's."""
    wanted = preferences(accept)
    if not wanted or (hint and "text/html" in wanted):
        wanted = {"*/*": 1.0}
    solutions, graph = _best(SOLUTION_TYPES, wanted, hint), _best(GRAPH_TYPES, wanted, _GRAPH_HINTS.get(hint, hint))
    # Some clients send one header for every form of query, and then read whatever comes.
    return Formats(solutions or (graph and "json"), graph or (solutions and "turtle"))


def content_type(format: str) -> str:
    media_type = (SOLUTION_TYPES | GRAPH_TYPES)["csv" if format == "spreadsheet" else format][0]
    return f"{media_type}; charset=utf-8" if media_type.startswith("text/") else media_type


def language_for(accept: str, offered: Sequence[str]) -> str:
    ranked = sorted(preferences(accept).items(), key=lambda item: -item[1])
    primaries = (tag.partition("-")[0] for tag, quality in ranked if quality)
    return next((tag for tag in primaries if tag in offered), offered[0])


def _best(offered: Mapping[str, Sequence[str]], wanted: dict[str, float], hint: str) -> str | None:
    """The most specific entry gives a format its quality. Among equals, what was named first wins."""
    order, ranks = list(wanted), {}
    for format, (standard, *others) in offered.items():
        entries = (standard, *others, standard.partition("/")[0] + "/*", "*/*")
        entry = next((entry for entry in entries if entry in wanted), None)
        if entry and wanted[entry]:
            ranks[format] = (wanted[entry], "*" not in entry, format == hint, -order.index(entry))
    return max(ranks, key=ranks.__getitem__, default=None)
