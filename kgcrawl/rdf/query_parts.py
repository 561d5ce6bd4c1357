"""Which parts of the graph a query reads. When in doubt, it reads all."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from rdflib import RDF, URIRef
from rdflib.paths import AlternativePath, InvPath, MulPath, SequencePath
from rdflib.plugins.sparql import prepareQuery
from rdflib.plugins.sparql.parserutils import CompValue

from kgcrawl.rdf.parts import ALL, CORE, Part
from kgcrawl.vocabulary import crawl_iri

_LONGEST_QUERY = 20_000  # characters; rdflib's parser takes about a second for so many

Pattern = tuple[Any, Any, Any]


class _ReadsAnythingError(Exception):
    """A pattern can match a triple of any part."""


def parts_read_by(query: str, prefixes: Mapping[str, str]) -> set[Part]:
    """The parts whose triples could change the answer."""
    if len(query) > _LONGEST_QUERY:
        return set(ALL)
    try:
        algebra = prepareQuery(query, dict(prefixes)).algebra
        if algebra.name == "DescribeQuery":
            return set(ALL)
        return set(CORE).union(*map(_parts_matching, _groups(algebra)))
    except Exception:  # rdflib raises bare exceptions for what it cannot read, and Oxigraph reads more than it does
        return set(ALL)


def _groups(node: object) -> Iterator[list[Pattern]]:
    """Each group of triple patterns that must match together."""
    if isinstance(node, CompValue) and node.name in ("BGP", "TriplesBlock"):
        terms = list(chain.from_iterable(node.triples or ()))
        yield list(zip(terms[::3], terms[1::3], terms[2::3], strict=True))
    elif isinstance(node, dict | list | tuple):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _groups(child)


def _parts_matching(group: list[Pattern]) -> set[Part]:
    by_subject: dict[object, set[str]] = {}
    in_paths: set[str] = set()
    for subject, predicate, value in group:
        if isinstance(predicate, URIRef):
            is_class = predicate == RDF.type and isinstance(value, URIRef)
            by_subject.setdefault(subject, set()).add(str(value if is_class else predicate))
            continue
        in_paths.update(_properties_in(predicate))
        if _may_be_empty(predicate) and not _is_anchored(subject, group) and not _is_anchored(value, group):
            raise _ReadsAnythingError  # it matches every node to itself
    if str(RDF.type) in in_paths:
        raise _ReadsAnythingError
    found = {part for part in ALL if in_paths & (part.url_terms | part.node_terms)}
    return found.union(part for part in ALL for star in by_subject.items() if _may_describe(part, *star))


def _may_describe(part: Part, subject: object, terms: set[str]) -> bool:
    """Whether a part has triples for a subject that has all these properties and classes.

    A URL is described by several parts, but a node by one alone: what has a title is no link, whatever its relevance.
    """
    if terms & part.url_terms:
        return True
    may_be_node = not isinstance(subject, URIRef) or subject.startswith(crawl_iri(""))
    return may_be_node and bool(part.node_terms) and terms - {str(RDF.type)} <= part.node_terms


def _properties_in(path: object) -> Iterator[str]:
    if isinstance(path, URIRef):
        yield str(path)
    elif isinstance(path, SequencePath | AlternativePath):
        yield from chain.from_iterable(map(_properties_in, path.args))
    elif isinstance(path, MulPath | InvPath):
        yield from _properties_in(path.path if isinstance(path, MulPath) else path.arg)
    else:
        raise _ReadsAnythingError  # a variable, or a negated set


def _may_be_empty(path: object) -> bool:
    if isinstance(path, MulPath):
        return path.zero or _may_be_empty(path.path)
    if isinstance(path, SequencePath | AlternativePath):
        return (all if isinstance(path, SequencePath) else any)(map(_may_be_empty, path.args))
    return isinstance(path, InvPath) and _may_be_empty(path.arg)


def _is_anchored(term: object, group: list[Pattern]) -> bool:
    """Whether it is a constant, or a pattern of the group ties it to a triple."""
    ends = ((subject, value) for subject, predicate, value in group if not _may_be_empty(predicate))
    return isinstance(term, URIRef) or term in chain.from_iterable(ends)
