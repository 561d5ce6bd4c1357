"""Write a first ontology from a few words, an outline or a sheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import networkx
from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef

from kgcrawl.authoring.merging import merged
from kgcrawl.authoring.outline import Entry, Outline, entry_of, read_outline, script_of
from kgcrawl.authoring.owl_files import IriMinter, check_output, serialised
from kgcrawl.authoring.sheet import is_sheet, read_sheet
from kgcrawl.errors import ExportError, OntologyError, SettingsError
from kgcrawl.ontology.files import read_file
from kgcrawl.ontology.limits import MAX_CONCEPTS, too_large
from kgcrawl.ontology.syntaxes import decode
from kgcrawl.ontology.triples import Triple

_ENDINGS = (".ttl", ".owl", ".rdf", ".xml", ".n3", ".nt", ".jsonld")
_OFFICE_FILES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf")
_MOST_BYTES = 20 * 2**20


@dataclass(frozen=True)
class NewConcept:
    """One class of a new ontology."""

    iri: str
    label: str
    synonyms: tuple[str, ...]
    parents: tuple[str, ...]
    description: str


@dataclass(frozen=True)
class NewOntology:
    """What `new` wrote."""

    file: Path
    iri: str
    concepts: tuple[NewConcept, ...]
    notes: tuple[str, ...]


def new(file: str | Path, words: Sequence[str] = (), outline: str | Path | None = None) -> NewOntology:
    """The first word is the root. The other words go below it, and so do the outline's own roots."""
    path = Path(file).expanduser()
    if path.suffix.lower() not in _ENDINGS:
        example = 'kgcrawl new security.ttl "web security" firewall'
        raise SettingsError(f"{file} is to be the new file, and needs the ending .ttl or .owl, as in: {example}")
    check_output(path, "new")
    if not words and outline is None:
        raise SettingsError("give the words of your subject, the most general first, or --from OUTLINE")
    read = _read(Path(outline).expanduser()) if outline is not None else Outline([])
    given = [_word(word) for word in words]
    for entry in given[1:]:  # so that `anemia, aplastic` is seen to be below `anemia`
        entry.parents = [given[0].reference] if entry.names[0].casefold() == given[0].names[0].casefold() else []
    whole = merged([*given, *read.entries])
    entries = whole.entries
    if len(entries) > MAX_CONCEPTS:
        raise too_large("The outline", MAX_CONCEPTS, "terms")
    for entry in entries[1:] if given else ():
        entry.parents = entry.parents or entries[0].names[:1]
    _refuse_cycles(entries)
    iri = "urn:kgcrawl:topic:" + ("-".join(re.findall(r"\w+", entries[0].names[0].lower())) or "new")
    concepts = _concepts(entries, f"{iri}#")
    triples = [(URIRef(iri), RDF.type, OWL.Ontology), *(triple for c in concepts for triple in _triples(c))]
    _create(path, serialised(triples, (), path, {"": f"{iri}#"}))
    return NewOntology(path, iri, concepts, (*read.notes, *whole.notes))


def _word(text: str) -> Entry:
    entry = entry_of(text)
    if entry is None:
        raise SettingsError(f"{text!r} has no letters, and cannot name a concept")
    if re.match(r"https?://", text):
        raise SettingsError(f"{text} is an address, not a word; give it to `kgcrawl run` as a seed")
    if re.search(r"\.(txt|md|csv|tsv)$", text, re.IGNORECASE) and Path(text).is_file():
        raise SettingsError(f"{text} is a file, not a word; give it as --from {text}")
    return entry


def _read(path: Path) -> Outline:
    data = read_file(path)
    if data is None:
        raise SettingsError(f"there is no file {path} to read an outline from")
    try:
        if data.startswith(_OFFICE_FILES):
            raise OntologyError("it is not plain text. Save a sheet as CSV UTF-8, and an outline as text or Markdown.")
        if len(data) > _MOST_BYTES:
            raise OntologyError(f"it is larger than {_MOST_BYTES >> 20} MB, which is too much for an outline.")
        text = decode(data)
        outline = read_sheet(text) if is_sheet(text, path.suffix) else read_outline(text)
        if not outline.entries:
            raise OntologyError("it has no terms. Write one on each line, indented below the more general one.")
    except OntologyError as error:
        raise OntologyError(f"Cannot read {path}: {error}") from error
    return outline


def _refuse_cycles(entries: list[Entry]) -> None:
    upwards = networkx.DiGraph({entry.names[0]: entry.parents for entry in entries})
    if not networkx.is_directed_acyclic_graph(upwards):
        names = [child for child, _ in networkx.find_cycle(upwards)]
        raise OntologyError(f"{names[0]!r} is below itself: {' < '.join([*names, names[0]])}. Move one of them.")


def _concepts(entries: list[Entry], namespace: str) -> tuple[NewConcept, ...]:
    minter = IriMinter(namespace, ())
    iris = {entry.names[0]: minter.mint(entry.names[0]) for entry in entries}
    return tuple(
        NewConcept(iris[e.names[0]], e.names[0], _synonyms(e), tuple(map(iris.__getitem__, e.parents)), e.description)
        for e in entries
    )


def _synonyms(entry: Entry) -> tuple[str, ...]:
    """An index says `diabetes, type 1`, but pages say `type 1 diabetes`."""
    label, *synonyms = entry.names
    if ", " in label and "(" not in label:
        synonyms.append(("" if script_of(label) else " ").join(reversed(label.split(", "))))
    return tuple(dict.fromkeys(synonyms))


def _triples(concept: NewConcept) -> Iterator[Triple]:
    """The first name in each script is a label, and the others are synonyms."""
    subject = URIRef(concept.iri)
    yield subject, RDF.type, OWL.Class
    labelled: set[str | None] = set()
    for name in (concept.label, *concept.synonyms):
        language = script_of(name)
        yield subject, SKOS.altLabel if language in labelled else RDFS.label, Literal(name, lang=language)
        labelled.add(language)
    yield from ((subject, RDFS.subClassOf, URIRef(parent)) for parent in concept.parents)
    if concept.description:
        yield subject, RDFS.comment, Literal(concept.description)
    if concept.synonyms:
        yield SKOS.altLabel, RDF.type, OWL.AnnotationProperty


def _create(path: Path, data: bytes) -> None:
    try:
        file = path.open("xb")
    except FileExistsError as error:
        raise ExportError(f"{path} exists, and `new` replaces nothing; choose another name") from error
    try:
        with file:
            file.write(data)
    except BaseException:
        path.unlink()
        raise
