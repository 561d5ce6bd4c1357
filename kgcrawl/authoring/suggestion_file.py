"""Suggestions as OWL: all of them in a file to edit, or the accepted ones in a file that counts by itself."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef

from kgcrawl.authoring.edits import back_up, is_untouched, numbered
from kgcrawl.authoring.owl_files import IriMinter, appended, check_output, header, serialised, with_seal, write_file
from kgcrawl.errors import ExportError, OntologyError
from kgcrawl.export.catalog import write_catalog
from kgcrawl.fetch.urls import as_iri
from kgcrawl.ontology.files import read_file
from kgcrawl.ontology.imports import Document, not_its_own, read_document, terms_path
from kgcrawl.ontology.model import SUGGESTIONS, Ontology
from kgcrawl.ontology.triples import KG, Triple, is_in, named, pairs, text_of
from kgcrawl.paths import bundled

_ACCEPTED = SUGGESTIONS + "accepted:"  # how the IRI of a file of accepted terms begins
_NAMING = (RDFS.label, SKOS.prefLabel, SKOS.altLabel)


@dataclass(frozen=True)
class Suggestion:
    """A term to add to the ontology."""

    term: str  # as the pages spell it
    language: str
    score: float  # 1 for the best
    pages: int  # of those read
    parent: str
    parent_label: str
    parent_by: str  # "abbreviation", "head word", "sense" or "context"
    examples: tuple[str, ...]  # URLs
    quotation: str = ""  # from the first example that spells it so
    is_synonym: bool = False  # whether it is another name of `parent`, and no concept below it


@dataclass(frozen=True)
class Accepted:
    """What `accept` wrote."""

    file: Path
    added: int
    ontology: Path  # the file to give `rescore` and `run`, so that the terms count
    backup: Path | None = None  # the previous version of a file that had to be written afresh


def write_suggestions(suggestions: Sequence[Suggestion], ontology: Ontology, path: Path) -> None:
    _check_replaceable(path, ontology)
    iris = (SUGGESTIONS + quote(name, "", errors="replace") for name in numbered(path.stem, "-"))
    iri = next(iri for iri in iris if iri not in ontology.documents)
    triples = [*header(iri, _outermost(ontology)), *_term_triples(suggestions, ontology, taken=())]
    data = with_seal(serialised(triples, ["ontology"], path, ontology.prefixes), path, "suggest")
    write_catalog(path.parent, {**ontology.documents, iri: path})
    write_file(path, data)


def accept(
    ontology: Ontology, accepted: Iterable[Suggestion], rejected: Iterable[Suggestion] = (), out: Path | None = None
) -> Accepted:
    """Add terms to the ontology's file of accepted terms, keeping all that the file has."""
    path = place_for_accepted(ontology, out)
    own = _own_file(ontology)
    counts_by_itself = own is not None and path.resolve() == terms_path(own)
    earlier = _accepted_file(path)
    iri = earlier.iri if earlier else _ACCEPTED + quote(ontology.iri, safe="")
    triples = [] if earlier else header(iri, ontology.iri if counts_by_itself else _outermost(ontology))
    known = set(map(str.casefold, _terms(earlier, *_NAMING)))
    new = list({s.term.casefold(): s for s in accepted if s.term.casefold() not in known}.values())
    triples += _term_triples(new, ontology, taken=map(str, earlier.graph.all_nodes()) if earlier else ())
    triples += [(URIRef(iri), KG.rejectedTerm, Literal(suggestion.term)) for suggestion in rejected]
    write_catalog(path.parent, {**ontology.documents, iri: path})
    backup = _add(triples, earlier, path, ontology)
    # The source is as the user typed it, perhaps in another folder.
    source = Path(ontology.source) if _is_part_of(Path(ontology.source), ontology) else own
    to_name = source if source and (counts_by_itself or _is_part_of(path, ontology)) else path
    return Accepted(path, len(new), to_name, backup)


def _add(triples: list[Triple], earlier: Document | None, path: Path, ontology: Ontology) -> Path | None:
    """Turtle is only added to. Another syntax is written afresh, without its comments, so a backup is made."""
    terms = ["ontology", "rejectedTerm"]
    if earlier is None:
        write_file(path, serialised(triples, terms, path, ontology.prefixes))
        return None
    new = [triple for triple in triples if triple not in earlier.graph]
    if not new:
        return None
    longer = appended(path.read_bytes(), new, path, earlier.prefixes)
    data = longer or serialised([*earlier.graph, *new], terms, path, ontology.prefixes)
    backup = None if longer else back_up(path)
    write_file(path, data)
    return backup


def place_for_accepted(ontology: Ontology, out: Path | None) -> Path:
    """The file that `accept` would write. It raises if that cannot be done, so ask before a long review."""
    path = out or _usual_place(ontology)
    check_output(path)
    earlier = _accepted_file(path)
    if path.exists() and earlier is None:
        raise ExportError(f"{path} exists, and is no file of accepted terms; give --out another name")
    if earlier and not _fits(earlier, ontology):
        raise ExportError(not_its_own(earlier, ontology.iri))
    if not os.access(path.parent, os.W_OK):
        raise ExportError(f"{path.parent} cannot be written to; give --out a file in another folder")
    return path


def settled_terms(ontology: Ontology) -> set[str]:
    """Those that have been accepted or rejected, even since the crawl last read its ontology."""
    return _terms(_accepted_file(_usual_place(ontology)), *_NAMING, KG.rejectedTerm)


def _terms(file: Document | None, *predicates: URIRef) -> set[str]:
    found = pairs(file.graph, *predicates) if file else []
    return {text_of(term) for subject, term in found if not is_in(subject, KG)}


def _outermost(ontology: Ontology) -> str:
    """The IRI of the file that imports the others, and so has all the steering."""
    return next(iter(ontology.documents), ontology.iri)


def _is_part_of(path: Path, ontology: Ontology) -> bool:
    return path.resolve() in map(Path, ontology.documents.values())


def _fits(terms: Document, ontology: Ontology) -> bool:
    """Terms that are added to the file of another ontology would never count."""
    borrowed = terms.borrowed()
    return terms.written_for in ontology.documents or not borrowed or not borrowed.isdisjoint(ontology.concepts)


def _own_file(ontology: Ontology) -> Path | None:
    """None for a bundled ontology, and for a crawl that has been moved away from its ontology."""
    path = Path(ontology.documents.get(ontology.iri, ""))
    return path if path.is_file() and path.parent != bundled("ontologies") else None


def _usual_place(ontology: Ontology) -> Path:
    in_use = (Path(path) for iri, path in ontology.documents.items() if iri.startswith(_ACCEPTED))
    elsewhere = Path(Path(ontology.documents.get(ontology.iri, ontology.source)).name)
    return next((path for path in in_use if path.is_file()), None) or terms_path(_own_file(ontology) or elsewhere)


def _accepted_file(path: Path) -> Document | None:
    """Other files of that name need not even be readable."""
    data = read_file(path)
    if data is None or _ACCEPTED.encode() not in data.replace(b"\0", b""):  # UTF-16 too
        return None
    document = read_document(path.resolve(), data, "d")
    return document if document.iri.startswith(_ACCEPTED) else None


def _check_replaceable(path: Path, ontology: Ontology) -> None:
    """Only suggestions that the user has neither edited nor adopted."""
    check_output(path)
    if not path.exists():
        return
    if _is_part_of(path, ontology):
        raise ExportError(f"{path} is part of the crawl's ontology; give --out another name")
    if not is_untouched(path, "suggest"):
        raise ExportError(f"{path} exists, and may hold your own work; give --out another name, or delete it")


def _iris_in_use(ontology: Ontology) -> set[str]:
    """The files have more than the crawl knows of: deprecated classes, and whatever was added since it read them."""
    iris = {*ontology.concepts, *ontology.unsatisfiable, *ontology.individuals, *ontology.properties}
    for path in set(map(Path, ontology.documents.values())):
        with suppress(OntologyError):  # a file that is broken just now must not cost the answers of a review
            if data := read_file(path):
                iris.update(map(str, named(read_document(path, data, "d").graph.subjects())))
    return iris


def _term_triples(suggestions: Iterable[Suggestion], ontology: Ontology, taken: Iterable[str]) -> Iterator[Triple]:
    """A new class is in the ontology's own namespace, so that it can move there as it is."""
    minter = IriMinter(ontology.prefixes.get("", SUGGESTIONS), [*_iris_in_use(ontology), *taken])
    for suggestion in suggestions:
        parent, label = URIRef(suggestion.parent), Literal(suggestion.term, suggestion.language)
        if suggestion.is_synonym:
            yield from ((parent, SKOS.altLabel, label), (SKOS.altLabel, RDF.type, OWL.AnnotationProperty))
            continue
        concept = URIRef(minter.mint(suggestion.term))
        if ontology.concepts[suggestion.parent].is_thesaurus_term:
            yield from ((concept, RDF.type, OWL.NamedIndividual), (concept, RDF.type, SKOS.Concept))
            yield from ((concept, SKOS.prefLabel, label), (concept, SKOS.broader, parent))
        else:
            yield from (
                (concept, RDF.type, OWL.Class),
                (concept, RDFS.label, label),
                (concept, RDFS.subClassOf, parent),
            )
        remark = f"Suggested from {suggestion.pages:,} relevant pages; the parent is by {suggestion.parent_by}."
        yield concept, SKOS.editorialNote, Literal(remark, "en")
        yield SKOS.editorialNote, RDF.type, OWL.AnnotationProperty
        yield from ((concept, RDFS.seeAlso, URIRef(as_iri(url))) for url in suggestion.examples)
