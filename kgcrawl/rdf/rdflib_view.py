"""A snapshot as an rdflib graph."""

from collections.abc import Iterator
from typing import Any

from oxrdflib import OxigraphStore
from pyoxigraph import Store
from rdflib import XSD, Graph, Literal
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

from kgcrawl.errors import QueryError
from kgcrawl.rdf import sparql


class _ReadOnlyStore(OxigraphStore):
    def __init__(self, store: Store, keep: object) -> None:
        super().__init__(store=store)
        self._keep = keep

    def query(self, query: Any, initNs: Any, *arguments: Any, **options: Any) -> Any:
        if not isinstance(query, str):  # rdflib would answer it itself, SERVICE and all
            raise QueryError("give the query as text, not prepared")
        sparql.check(query, {prefix: str(iri) for prefix, iri in initNs.items()})
        result = super().query(query, initNs, *arguments, **options)
        if result.type == "SELECT":
            result.bindings = [{name: _plain(term) for name, term in row.items()} for row in result.bindings]
        elif result.graph is not None:
            typed, result.graph = result.graph, Graph()
            result.graph += (tuple(map(_plain, triple)) for triple in typed)
        return result

    def triples(self, *arguments: Any, **options: Any) -> Iterator[Any]:
        return ((tuple(map(_plain, triple)), graphs) for triple, graphs in super().triples(*arguments, **options))

    def _refuse(self, *arguments: Any, **options: Any) -> None:
        raise QueryError("a crawl's graph is read-only; copy it with `rdflib.Graph() + graph`")

    add = addN = remove = update = _refuse


def _plain(term: Any) -> Any:
    """oxrdflib types every string, and rdflib then finds it unequal to `Literal("text")`."""
    return Literal(str(term)) if isinstance(term, Literal) and term.datatype == XSD.string else term


def rdflib_view(store: Store, prefixes: dict[str, str], keep: object) -> Graph:
    """`keep` lives for as long as the view."""
    graph = Graph(_ReadOnlyStore(store, keep), identifier=DATASET_DEFAULT_GRAPH_ID, bind_namespaces="none")
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace)
    return graph
