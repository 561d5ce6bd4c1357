"""Turn what a user gives for a variable into RDF terms. Whatever it holds, it stays a term."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from pyoxigraph import Literal, NamedNode

from kgcrawl.errors import QueryError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.rdf.terms import kg, rdfs, skos

Value = str | int | float | bool
Select = Callable[[str], list[dict[str, Any]]]

# Variables with these names take a thing's name as well as its IRI. Each has the query that lists such things.
_LOOKED_UP = {"concept": "coverage", "sememe": "senses", "individual": "individuals", "property": "relations"}
_ONLY_OF_THE_TOPIC = ("concept", "sememe")  # a user's own ?property may be any IRI
_NAMINGS = {skos.notation: 1, skos.prefLabel: 2, rdfs.label: 2, skos.altLabel: 3, skos.hiddenLabel: 4}  # best first
_NUMBER_OR_BOOLEAN = re.compile(r"[+-]?(?:[0-9]+|[0-9]*\.[0-9]+)(?:[eE][+-]?[0-9]+)?|true|false")
_QUOTED = re.compile(r'"(.*)"(?:@([A-Za-z]+(?:-[A-Za-z0-9]+)*))?', re.DOTALL)
# What sites leave unescaped in a path: all that is allowed, what MediaWiki does, what encodeURIComponent does, nothing.
_UNESCAPED = ("/!$&'()*+,;=:@", "/!$()*,;:@", "/!'()*", "/")
_SLIP = 0.85  # how alike a word and a reason must be for the one to be a misspelling of the other


class ValueReader:
    """Reads the values for one query, and collects `warnings` about them."""

    def __init__(self, prefixes: Mapping[str, str], select: Select) -> None:
        self._prefixes = prefixes
        self._select = select
        self.warnings: list[str] = []

    def terms(self, variable: str, value: Value) -> list[str]:
        """The SPARQL for each term that the value may mean."""
        if not isinstance(value, str):
            return [str(Literal(value))]
        try:
            return self._terms_of_text(variable, value)
        except ValueError as error:
            raise QueryError(f"cannot set {variable} to {value!r}: {error}") from error

    def _terms_of_text(self, variable: str, value: str) -> list[str]:
        word = value.strip()
        iri = self._iri(word)
        if variable in _ONLY_OF_THE_TOPIC or (variable in _LOOKED_UP and not iri):
            return [str(NamedNode(thing)) for thing in self._look_up(variable, word, iri)]
        if variable == "reason":
            _check_reason(value)
        if word.startswith(("http://", "https://")) and not self._is_known(word):
            iri = self._page_iri(word)
        return [str(NamedNode(iri)) if iri else _literal(value)]

    def _iri(self, value: str) -> str | None:
        prefix, colon, rest = value.partition(":")
        if value.startswith("<") and value.endswith(">"):
            return value[1:-1]
        if value.startswith(("http://", "https://", "urn:")):
            return value
        is_name = colon and prefix in self._prefixes and " " not in rest  # "schema: a guide" is a title
        return self._prefixes[prefix] + rest if is_name else None

    def _is_known(self, iri: str) -> bool:
        """The IRI of a class may look like a URL, but is not spelt as a page's would be."""
        try:
            node = NamedNode(iri)
        except ValueError:
            return False
        places = f"{{ {node} ?p ?o }} UNION {{ ?s ?p {node} }} UNION {{ ?s {node} ?o }}"
        return bool(self._select(f"SELECT ?s ?p {{ {places} }} LIMIT 1"))

    def _page_iri(self, url: str) -> str:
        """A URL as a browser shows it, in the form that the graph has. Sites differ in what they escape."""
        from kgcrawl.fetch.urls import as_iri, resolve, url_key

        shown = resolve(url, url) or url
        split = urlsplit(shown)
        escaped = [split._replace(path=quote(unquote(split.path), safe)).geturl() for safe in _UNESCAPED]
        for iri in dict.fromkeys(map(as_iri, (shown, url_key(shown), *escaped))):
            if self._is_known(iri):
                return iri
        self.warnings.append(f"this crawl has no page at {shown}")
        return as_iri(shown)

    def _look_up(self, kind: str, name: str, iri: str | None) -> list[str]:
        """A local name outranks a label, and a label a synonym."""
        namings = " ".join(map(str, _NAMINGS))
        named = f"?thing a {kg[kind.title()]} . VALUES ?naming {{ {namings} }} ?thing ?naming ?name"
        condition = f"LCASE(STR(?name)) = LCASE({Literal(name)})"
        if iri:
            condition += f" || STR(?thing) = {Literal(iri)}"
        matches = self._select(f"SELECT ?thing ?naming {{ {named} FILTER ({condition}) }}")
        if matches:
            ranks = [(_NAMINGS[NamedNode(row["naming"])], row["thing"]) for row in matches]
            return sorted({thing for rank, thing in ranks if rank == min(ranks)[0]})
        names = {row["name"] for row in self._select(f"SELECT ?name {{ {named} }}")}
        near = " or ".join(map(repr, get_close_matches(name, names, n=3)))
        advice = f"did you mean {near}?" if near else f"the query {_LOOKED_UP[kind]} lists them"
        raise QueryError(f"this crawl has no {kind} {name!r}; {advice}")


def _check_reason(value: str) -> None:
    """Only a slip is refused, since a user's own query may mean something else by ?reason."""
    near = get_close_matches(value, [reason.value for reason in Reason], n=1, cutoff=_SLIP)
    if near and near != [value] and not _QUOTED.fullmatch(value):
        raise QueryError(f"there is no reason {value!r}; did you mean {near[0]!r}?")


def _literal(value: str) -> str:
    if _NUMBER_OR_BOOLEAN.fullmatch(value):
        return value
    quoted = _QUOTED.fullmatch(value)
    return str(Literal(quoted[1], language=quoted[2]) if quoted else Literal(value))
