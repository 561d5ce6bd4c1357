"""A snapshot as an rdflib graph."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import pyoxigraph
from oxrdflib import OxigraphStore
from rdflib import XSD, BNode, Graph, Literal, URIRef, Variable
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
from rdflib.query import Result as RdflibResult

from kgcrawl.errors import QueryError
from kgcrawl.rdf import sparql
from kgcrawl.rdf.results import Result


class _ReadOnlyStore(OxigraphStore):
    """Triples come straight from the snapshot. Queries go through `ask`, with all its checks."""

    def __init__(self, store: pyoxigraph.Store, prefixes: dict[str, str], ask: Callable[[str], Result]) -> None:
        super().__init__(store=store)
        self._known_prefixes = prefixes
        self._ask = ask

    def query(self, query: Any, initNs: Any, initBindings: Any, queryGraph: Any, **options: Any) -> RdflibResult:
        if not isinstance(query, str):  # rdflib would answer it itself, SERVICE and all
            raise QueryError("give the query as text, not prepared")
        other = {name: str(iri) for name, iri in initNs.items() if self._known_prefixes.get(name) != str(iri)}
        declared = "".join(f"PREFIX {name}: <{iri}> " for name, iri in other.items() if sparql.is_prefix(name))
        used = sparql.variables(query)
        bound = {str(name): [term.n3()] for name, term in initBindings.items() if str(name) in used}
        answer = self._ask(declared + sparql.with_values(query, bound))
        for warning in answer.warnings:
            warnings.warn(warning, stacklevel=3)
        return _converted(answer)

    def triples(self, *arguments: Any, **options: Any) -> Iterator[Any]:
        return ((tuple(map(_plain, triple)), graphs) for triple, graphs in super().triples(*arguments, **options))

    def _refuse(self, *arguments: Any, **options: Any) -> None:
        raise QueryError("a crawl's graph is read-only; copy it with `rdflib.Graph() + graph`")

    add = addN = remove = update = _refuse


def rdflib_view(store: pyoxigraph.Store, prefixes: dict[str, str], ask: Callable[[str], Result]) -> Graph:
    graph = Graph(_ReadOnlyStore(store, prefixes, ask), identifier=DATASET_DEFAULT_GRAPH_ID, bind_namespaces="none")
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace)
    return graph


def _converted(answer: Result) -> RdflibResult:
    rows = [tuple(map(_term, row)) for row in answer.terms()]
    if answer.is_graph:
        result = RdflibResult("CONSTRUCT")
        result.graph = Graph()
        result.graph += rows
    elif isinstance(answer.answer, pyoxigraph.QueryBoolean):
        result = RdflibResult("ASK")
        result.askAnswer = bool(answer.answer)
    else:
        result = RdflibResult("SELECT")
        result.vars = columns = list(map(Variable, answer.columns))
        result.bindings = [dict(zip(columns, row, strict=True)) for row in rows]
    return result


def _term(term: Any) -> Any:
    if isinstance(term, pyoxigraph.Literal):
        datatype = None if term.language else term.datatype.value
        return _plain(Literal(term.value, lang=term.language, datatype=datatype))
    if term is None:
        return None
    return BNode(term.value) if isinstance(term, pyoxigraph.BlankNode) else URIRef(term.value)


def _plain(term: Any) -> Any:
    """Oxigraph types every string, and rdflib then finds it unequal to `Literal("text")`."""
    return Literal(str(term)) if isinstance(term, Literal) and term.datatype == XSD.string else term
