"""Turn what a user gives for a variable into RDF terms. Whatever it holds, it stays a term."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

from pyoxigraph import Literal, NamedNode

from kgcrawl.errors import QueryError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.vocabulary import KG, PREFIXES

Value = str | int | float | bool
Select = Callable[[str], list[dict[str, Any]]]

# Variables with these names take a thing's name as well as its IRI.
_LOOKED_UP = ("concept", "sememe")
_SKOS, _RDFS = PREFIXES["skos"], PREFIXES["rdfs"]
_NAMES = f"""
SELECT ?thing ?name ?rank {{
  VALUES (?naming ?rank) {{
    (<{_SKOS}notation> 1) (<{_SKOS}prefLabel> 2) (<{_RDFS}label> 2) (<{_SKOS}altLabel> 3) (<{_SKOS}hiddenLabel> 4)
  }}
  ?thing a <{KG}%s> ; ?naming ?name
}}"""
_NUMBER_OR_BOOLEAN = re.compile(r"[+-]?(?:[0-9]+|[0-9]*\.[0-9]+)(?:[eE][+-]?[0-9]+)?|true|false")
_QUOTED = re.compile(r'"(.*)"(?:@([A-Za-z]+(?:-[A-Za-z0-9]+)*))?', re.DOTALL)


def terms(variable: str, value: Value, prefixes: Mapping[str, str], select: Select) -> list[str]:
    """The SPARQL for each term that the value may mean."""
    if not isinstance(value, str):
        return [str(Literal(value))]
    try:
        iri = _iri(value, prefixes)
        if variable in _LOOKED_UP:
            return [str(NamedNode(thing)) for thing in _look_up(variable, value, iri, select)]
        if variable == "reason":
            _check_reason(value)
        if value.startswith(("http://", "https://")) and "#" not in value and not _is_described(value, select):
            iri = _page_iri(value, select)
        return [str(NamedNode(iri)) if iri else _literal(value)]
    except ValueError as error:
        raise QueryError(f"cannot set {variable} to {value!r}: {error}") from error


def _iri(value: str, prefixes: Mapping[str, str]) -> str | None:
    prefix, colon, rest = value.partition(":")
    if value.startswith("<") and value.endswith(">"):
        return value[1:-1]
    if value.startswith(("http://", "https://", "urn:")):
        return value
    return prefixes[prefix] + rest if colon and prefix in prefixes else None


def _is_described(iri: str, select: Select) -> bool:
    """The IRI of a class may look like a URL, but is not spelt as a page's would be."""
    try:
        return bool(select(f"ASK {{ {NamedNode(iri)} ?predicate ?object }}")[0]["answer"])
    except ValueError:
        return False


def _page_iri(url: str, select: Select) -> str:
    """A URL as a browser shows it, in the form that the graph has. Sites differ in what they escape."""
    from kgcrawl.fetch.urls import as_iri, resolve, url_key

    shown = resolve(url, url) or url
    escaped = re.sub(r"[!'()*]", lambda found: f"%{ord(found[0]):02X}", shown)
    spellings = dict.fromkeys(map(as_iri, (shown, url_key(shown), escaped)))
    return next((iri for iri in spellings if _is_described(iri, select)), as_iri(shown))


def _check_reason(value: str) -> None:
    """Only a slip is refused, since a user's own query may mean something else by ?reason."""
    near = get_close_matches(value, [reason.value for reason in Reason], n=1, cutoff=0.85)
    if near and near != [value] and not _QUOTED.fullmatch(value):
        raise QueryError(f"there is no reason {value!r}; did you mean {near[0]!r}?")


def _literal(value: str) -> str:
    if _NUMBER_OR_BOOLEAN.fullmatch(value):
        return value
    quoted = _QUOTED.fullmatch(value)
    return str(Literal(quoted[1], language=quoted[2]) if quoted else Literal(value))


def _look_up(kind: str, value: str, iri: str | None, select: Select) -> list[str]:
    """A local name outranks a label, and a label a synonym."""
    rows, wanted = select(_NAMES % kind.title()), value.strip().casefold()
    matches = [row for row in rows if row["thing"] == iri or row["name"].casefold() == wanted]
    if matches:
        best = min(row["rank"] for row in matches)
        return sorted({row["thing"] for row in matches if row["rank"] == best})
    near = get_close_matches(value, {row["name"] for row in rows}, n=3)
    advice = f"did you mean {' or '.join(map(repr, near))}?" if near else "the queries coverage and senses list them"
    raise QueryError(f"this crawl has no {kind} {value!r}; {advice}")
