"""Ask SPARQL of a crawl."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import NamedNode, Store

from kgcrawl.errors import QueryError
from kgcrawl.rdf import checks, sparql
from kgcrawl.rdf.named import parts_of_named, query_text
from kgcrawl.rdf.parts import ALL, CORE, Part
from kgcrawl.rdf.results import Result
from kgcrawl.rdf.snapshots import Snapshots, pinned
from kgcrawl.rdf.store import update_graph
from kgcrawl.rdf.terms import kg, skos
from kgcrawl.rdf.values import Value, ValueReader
from kgcrawl.vocabulary import PREFIXES

if TYPE_CHECKING:
    import rdflib

    from kgcrawl.rdf.search import SearchFunctions

_SEARCH_FUNCTIONS = frozenset(term.value for term in (kg.search, kg.searchScore, kg.snippet))
_OWN_PREFIXES = f"SELECT ?prefix ?namespace {{ ?declaration {kg.prefix} ?prefix ; {kg.namespace} ?namespace }}"
_IRIS_AT_ONCE = 500
_MANY_IRIS = 20_000  # for more, it is quicker to read all labels
_MOST_WARNINGS = 3


class DamagedGraphError(QueryError):
    """A snapshot cannot be read. It has been disowned, so the next one is built from the record."""


class Queryable(ABC):
    """The graph of a crawl, wherever it is kept."""

    def query(self, text: str, values: Mapping[str, Value] | None = None) -> Result:
        """Answer SPARQL text, with some of its variables set. It can neither make a request nor read a file."""
        text, prefixes = sparql.with_plain_spaces(text), self.prefixes
        named = self.check(text)
        reader = ValueReader(prefixes, self._select)
        if bound := {name: reader.terms(name, value) for name, value in (values or {}).items()}:
            checks.check_syntax(text, prefixes)  # while it is as the user wrote it
            checks.check(text := sparql.with_values(text, bound), prefixes)
        warnings = (*reader.warnings, *self._unknown_names(named))
        result = self._answer(text, prefixes, searches=not _SEARCH_FUNCTIONS.isdisjoint(named))
        return replace(result, warnings=(*warnings, *result.warnings), labels=self.labels)

    def check(self, text: str) -> dict[str, sparql.Token]:
        """Refuse a query that is unsafe, or has an unknown `kg:` term. It gives the IRIs that the query names."""
        checks.check(text, self.prefixes)
        named = sparql.named_iris(text, self.prefixes)
        checks.check_vocabulary(text, named)
        return named

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """The usual ones, `:` and the ontology's own."""
        own = {row["prefix"]: row["namespace"] for row in self._select(_OWN_PREFIXES)}
        return {prefix: namespace for prefix, namespace in own.items() if sparql.is_prefix(prefix)} | PREFIXES

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        """The label of each that is a concept, an individual or a property of the ontology."""
        labels, wanted = {}, set(iris)
        if len(wanted) > _MANY_IRIS:
            rows = self._select(f"SELECT * {{ ?thing {skos.prefLabel} ?label }}")
            return {row["thing"]: row["label"] for row in rows if row["thing"] in wanted}
        nodes = _nodes(wanted)
        while batch := " ".join(islice(nodes, _IRIS_AT_ONCE)):
            rows = self._select(f"SELECT * {{ VALUES ?thing {{ {batch} }} ?thing {skos.prefLabel} ?label }}")
            labels.update({row["thing"]: row["label"] for row in rows})
        return labels

    def _unknown_names(self, named: Mapping[str, sparql.Token]) -> Iterator[str]:
        """A warning for each name in the ontology's namespaces that the ontology lacks."""
        own = tuple(set(self.prefixes.values()) - set(PREFIXES.values()))
        candidates = [iri for iri in named if iri.startswith(own) and iri not in own]
        known = self.labels(candidates)
        unknown = (iri for iri in candidates if iri not in known and not self._is_in_a_triple(iri))
        for iri in islice(unknown, _MOST_WARNINGS):
            namespace = max(filter(iri.startswith, own), key=len)
            things = (row["thing"] for row in self._select(f"SELECT ?thing {{ ?thing {skos.prefLabel} [] }}"))
            names = [thing.removeprefix(namespace) for thing in things if thing.startswith(namespace)]
            near = get_close_matches(iri.removeprefix(namespace), names, n=1)
            advice = f"; did you mean {near[0]}?" if near else ""
            yield f"the ontology has no concept, individual or property {named[iri][0]}{advice}"

    def _is_in_a_triple(self, iri: str) -> bool:
        """A page may lie in a namespace of the ontology, and a relation may use a property that is not declared."""
        patterns = (f"{{ {node} ?p ?o }} UNION {{ ?s {node} ?o }}" for node in _nodes([iri]))
        return any(self._select(f"SELECT ?o {{ {pattern} }} LIMIT 1") for pattern in patterns)

    def _select(self, text: str) -> list[dict[str, Any]]:
        return self._answer(text, {}).rows()

    @abstractmethod
    def _answer(self, text: str, prefixes: dict[str, str], searches: bool = False) -> Result: ...


class Graph(Queryable):
    """One snapshot of the crawl in `folder`. It stays on disk while this object or any of its results lives."""

    def __init__(self, snapshot: Path, folder: Path | None = None) -> None:
        self.snapshot = snapshot
        self._folder = folder or snapshot.parent.parent
        pin = ExitStack()
        weakref.finalize(self, pin.close)
        with self._explaining():
            pin.enter_context(pinned(snapshot))
            self.store = Store.read_only(str(snapshot))

    def _answer(self, text: str, prefixes: dict[str, str], searches: bool = False) -> Result:
        functions = None
        if searches:
            from kgcrawl.rdf.search import SearchFunctions

            functions = SearchFunctions(self._folder)
        explaining = partial(self._explaining, functions)
        try:
            with explaining():
                by_name = functions.by_name() if functions else None
                return Result(self.store.query(text, prefixes=prefixes, custom_functions=by_name), prefixes, explaining)
        except SyntaxError as error:
            checks.check_syntax(text, prefixes)
            raise QueryError(f"SPARQL syntax error: {error}") from error

    @contextmanager
    def _explaining(self, functions: "SearchFunctions | None" = None) -> Iterator[None]:
        """Tell damage to the store from a query's own failure, and both from trouble with the output."""
        try:
            yield
        except (OSError, RuntimeError) as error:
            if str(error).startswith("Corruption") or self.snapshot.name in str(error) or not hasattr(self, "store"):
                Snapshots(self.snapshot.parent.parent).disown()
                raise DamagedGraphError("the graph is damaged; try again, and it will be rebuilt") from error
            if isinstance(error, OSError):
                raise
            raise QueryError(f"the query failed: {error}") from error
        if functions and functions.error:
            raise functions.error

    def parts_read_by(self, text: str) -> frozenset[Part]:
        """The parts that a snapshot must have to answer this query. It refuses one that is faulty."""
        if (parts := parts_of_named(text)) is not None:
            return frozenset(parts)
        from kgcrawl.rdf.query_parts import parts_read_by

        self.check(text := sparql.with_plain_spaces(text))
        checks.check_syntax(text, self.prefixes)  # or a slip would have every part made
        return frozenset(parts_read_by(text, self.prefixes))

    def as_rdflib(self) -> "rdflib.Graph":
        """A read-only rdflib view, whose `query` refuses what ours does."""
        from kgcrawl.rdf.rdflib_view import rdflib_view

        return rdflib_view(self.store, self.prefixes, self.query)


def open_graph(folder: Path | str, parts: Collection[Part] = ALL) -> Graph:
    """The crawl as it is now, in these parts at least."""
    try:
        return _opened(folder, parts)
    except DamagedGraphError:
        return _opened(folder, parts)


def graph_for(folder: Path | str, text: str) -> Graph:
    """The crawl as it is now, as far as this query can tell. No part of the graph is made that it does not read."""
    if (parts := parts_of_named(text)) is None:
        parts = tuple(open_graph(folder, CORE).parts_read_by(text))
    return open_graph(folder, parts)


def query(folder: Path | str, source: str | Path, values: Mapping[str, Value] | None = None) -> Result:
    """Answer a named query, a file or SPARQL text."""
    text = query_text(source)
    return graph_for(folder, text).query(text, values)


def _opened(folder: Path | str, parts: Collection[Part]) -> Graph:
    graph = Graph(update_graph(folder, parts), Path(folder).absolute())
    _ = graph.prefixes  # a first reading, which shows most damage
    return graph


def _nodes(iris: Iterable[str]) -> Iterator[str]:
    """The SPARQL for those that are valid."""
    for iri in iris:
        with suppress(ValueError):
            yield str(NamedNode(iri))
