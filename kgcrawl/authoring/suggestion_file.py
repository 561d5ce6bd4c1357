"""Suggestions as classes in an OWL file."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef

from kgcrawl.authoring.owl_files import check_output, header, serialised, write_file
from kgcrawl.authoring.suggest import Suggestion
from kgcrawl.errors import ExportError
from kgcrawl.export.catalog import write_catalog
from kgcrawl.fetch.urls import as_iri
from kgcrawl.ontology.model import SUGGESTIONS, Ontology
from kgcrawl.ontology.triples import Triple

_SEAL = re.compile(rb"(?:<!--|#) kgcrawl suggest (\w+)(?: -->)?\s*\Z")


def _check_replaceable(path: Path, ontology: Ontology) -> None:
    """Only suggestions that the user has neither edited nor adopted."""
    check_output(path)
    if not path.exists():
        return
    if path.resolve() in map(Path, ontology.documents.values()):
        raise ExportError(f"{path} is part of the crawl's ontology; give --out another name")
    data = path.read_bytes() if path.is_file() else b""
    seal = _SEAL.search(data, max(0, len(data) - 200))
    if not seal or seal[1] != _digest(data[: seal.start()]):
        raise ExportError(f"{path} exists, and may hold your own work; give --out another name, or delete it")


def write_suggestions(suggestions: Sequence[Suggestion], ontology: Ontology, path: Path) -> None:
    _check_replaceable(path, ontology)
    names = (f"{path.stem}{f'-{number}' if number > 1 else ''}" for number in count(1))
    iri = next(i for name in names if (i := SUGGESTIONS + quote(name, "", errors="replace")) not in ontology.documents)
    taken = {known.casefold() for known in (*ontology.concepts, *ontology.unsatisfiable)}
    triples = header(iri, next(iter(ontology.documents), ontology.iri))  # the outermost file, with its steering
    for suggestion in suggestions:
        triples += _concept(
            suggestion, _new_iri(suggestion.term, ontology.prefixes.get("", f"{iri}#"), taken), ontology
        )
    data = serialised(triples, ["ontology"], path, ontology.prefixes)
    if path.suffix.lower() != ".jsonld":
        comment = b"<!-- kgcrawl suggest %s -->\n" if data.startswith(b"<?xml") else b"# kgcrawl suggest %s\n"
        data += comment % _digest(data)
    write_catalog(path.parent, {**ontology.documents, iri: path})
    write_file(path, data)


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:16].encode()


def _new_iri(term: str, namespace: str, taken: set[str]) -> str:
    """In the ontology's own namespace, so that a class can move there as it is."""
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"\w+", term)) or "Term"
    numbered = (f"{namespace}{name}{number if number > 1 else ''}" for number in count(1))
    iri = next(iri for iri in numbered if iri.casefold() not in taken)
    taken.add(iri.casefold())
    return iri


def _concept(suggestion: Suggestion, iri: str, ontology: Ontology) -> Iterator[Triple]:
    concept, parent = URIRef(iri), URIRef(suggestion.parent)
    label = Literal(suggestion.term, suggestion.language)
    if ontology.concepts[suggestion.parent].is_thesaurus_term:
        yield from ((concept, RDF.type, OWL.NamedIndividual), (concept, RDF.type, SKOS.Concept))
        yield from ((concept, SKOS.prefLabel, label), (concept, SKOS.broader, parent))
    else:
        yield from ((concept, RDF.type, OWL.Class), (concept, RDFS.label, label), (concept, RDFS.subClassOf, parent))
    remark = f"Suggested from {suggestion.pages:,} relevant pages; the parent is by {suggestion.parent_by}."
    yield concept, RDFS.comment, Literal(remark, "en")
    yield from ((concept, RDFS.seeAlso, URIRef(as_iri(url))) for url in suggestion.examples)
