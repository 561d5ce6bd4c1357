"""Write an OWL file that imports the user's ontology."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pyoxigraph
from pyoxigraph import RdfFormat

from kgcrawl.errors import ExportError
from kgcrawl.export.catalog import CATALOG_FILE
from kgcrawl.export.owl import declarations
from kgcrawl.ontology.graph import OWL, TYPE, Literal, Term, Triple, fit_for_xml, is_blank
from kgcrawl.paths import replacing
from kgcrawl.rdf import turtle
from kgcrawl.vocabulary import KG, PREFIXES

_FORMATS = {".ttl": RdfFormat.TURTLE, ".n3": RdfFormat.TURTLE, ".nt": RdfFormat.N_TRIPLES, ".jsonld": RdfFormat.JSON_LD}


def check_output(path: Path) -> None:
    if path.is_dir() or path.name == CATALOG_FILE:
        raise ExportError(f"{path} is {'a folder' if path.is_dir() else 'a catalog'}; give --out the name of a file")
    if not path.parent.is_dir():
        raise ExportError(f"there is no folder {path.parent}; make it, or give --out another place")


def write_file(path: Path, data: bytes) -> None:
    with replacing(path.resolve()) as scratch:
        scratch.write_bytes(data)


def header(iri: str, imported: str) -> list[Triple]:
    return [(iri, TYPE, OWL + "Ontology"), (iri, OWL + "imports", imported), (iri, KG + "ontology", imported)]


def serialised(triples: Iterable[Triple], terms: Iterable[str], path: Path, prefixes: Mapping[str, str]) -> bytes:
    """RDF/XML, unless the file's ending names another RDF syntax. The kg: `terms` are declared for Protégé."""
    by_subject: dict[str, list[Triple]] = {}
    for triple in dict.fromkeys(triples):
        by_subject.setdefault(triple[0], []).append(triple)
    own = [_triple(triple) for group in by_subject.values() for triple in group]
    syntax = _FORMATS.get(path.suffix.lower(), RdfFormat.RDF_XML)
    known = {name: PREFIXES[name] for name in ("kg", "owl", "rdfs")}
    given = {name: turtle.iri(namespace)[1:-1] for name, namespace in prefixes.items() if syntax == RdfFormat.TURTLE}
    data = pyoxigraph.serialize([*own, *declarations(["ontology", *terms])], format=syntax, prefixes=given | known)
    return (data or b"") + b"\n"


def _triple(triple: Triple) -> pyoxigraph.Triple:
    subject, predicate, value = triple
    return pyoxigraph.Triple(_node(subject), _named(predicate), _value(value))


def _named(iri: str) -> pyoxigraph.NamedNode:
    return pyoxigraph.NamedNode(turtle.iri(iri)[1:-1])


def _node(term: str) -> pyoxigraph.NamedNode | pyoxigraph.BlankNode:
    return pyoxigraph.BlankNode(term[2:]) if is_blank(term) else _named(term)


def _value(term: Term) -> pyoxigraph.NamedNode | pyoxigraph.BlankNode | pyoxigraph.Literal:
    if not isinstance(term, Literal):
        return _node(term)
    text = fit_for_xml(term.text)
    if not term.language:
        return pyoxigraph.Literal(text, datatype=_named(term.datatype) if term.datatype else None)
    try:
        return pyoxigraph.Literal(text, language=term.language)
    except ValueError as error:
        raise ExportError(f"{term.language!r} on {text[:40]!r} is no language tag; write one such as zh") from error
