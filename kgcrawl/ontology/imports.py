"""An ontology's file with all that it imports, found on disk and never fetched."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from shlex import quote
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

from rdflib import OWL, RDFS, SKOS, Graph, URIRef

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.cache import Inputs
from kgcrawl.ontology.files import CATALOG, ENDINGS, read_file, stem_of, unpack
from kgcrawl.ontology.model import ALIGNMENT, SUGGESTIONS, local_name
from kgcrawl.ontology.proposals import has_corrections, users_part, without_proposals
from kgcrawl.ontology.steering import TERMS
from kgcrawl.ontology.syntaxes import PlainTextError, decode, parse, parse_xml
from kgcrawl.ontology.taxonomy import BUILT_IN, all_classes
from kgcrawl.ontology.triples import KG, RESERVED, SKOSXL, clean_iri, is_in, named, pairs, typed, values
from kgcrawl.paths import bundled
from kgcrawl.vocabulary import KG_ONTOLOGY

_MAX_NEIGHBOUR_BYTES = 20 * 2**20  # an export of a crawl may lie beside the ontology
_BUILT_IN = {str(namespace).rstrip("#") for namespace in (*RESERVED, SKOS, SKOSXL, KG)}


@dataclass(frozen=True, eq=False)
class Document:
    """One file of an ontology."""

    path: Path
    iri: str  # the file's own address if it names no ontology
    aliases: frozenset[str]  # what an import may call it
    imports: tuple[str, ...]
    graph: Graph
    prefixes: dict[str, str]
    skipped: tuple[str, ...]  # the parts that could not be read

    @property
    def is_vocabulary(self) -> bool:
        return self.iri.rstrip("#") == KG_ONTOLOGY

    @property
    def is_alignment(self) -> bool:
        return self.iri.startswith(ALIGNMENT)

    @property
    def is_corrected(self) -> bool:
        return self.is_alignment and has_corrections(self.graph, self.iri)

    @property
    def written_for(self) -> str | None:
        """The IRI that the ontology had when `align` or `suggest` wrote this file for it."""
        stated = map(str, values(self.graph, URIRef(self.iri), KG.ontology))
        return next((iri for iri in stated if iri in self.imports), next(iter(self.imports), None))

    def borrowed(self) -> set[str]:
        """The concepts that it builds on or annotates. Protégé declares those too, but does not define them."""
        graph = self.graph
        used = [parent for _, parent in pairs(graph, RDFS.subClassOf, SKOS.broader)]
        used += [concept for concept, _ in pairs(graph, SKOS.altLabel, *(KG[term] for term in TERMS))]
        defining = pairs(graph, RDFS.label, SKOS.prefLabel, RDFS.subClassOf, SKOS.broader)
        own = {URIRef(self.iri), *(concept for concept, _ in defining)}
        return {str(iri) for iri in named(used) if iri not in own and not is_in(iri, BUILT_IN)}


@dataclass
class Closure:
    """The imports closure: a file and all that it imports, nearest to that file first."""

    documents: list[Document] = field(default_factory=list)
    resolved: dict[str, Document] = field(default_factory=dict)  # by the IRI in owl:imports
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    alignment: Document | None = None  # of the user's file; it is among the documents only if it has corrections
    inputs: Inputs = field(default_factory=Inputs)


def read_closure(path: Path, alignment: Path | None = None) -> Closure:
    """The corrections in an alignment of the file apply to it: those in `alignment`, or else in the one beside it."""
    return _Reader(path).read_all(alignment)


def alignment_paths(ontology: Path) -> list[Path]:
    """Where an alignment applies without being named. The first is where `align` writes a new one."""
    return [ontology.with_name(f"{stem_of(ontology)}-alignment{ending}") for ending in ENDINGS]


def terms_path(ontology: Path) -> Path:
    """Where `suggest` puts the terms that are accepted for an ontology. They count as a part of it."""
    return ontology.with_name(f"{stem_of(ontology)}-terms.ttl")


def not_its_own(addition: Document, iri: str) -> str:
    """What to say of a file of terms or corrections that lies beside the ontology `iri` and does not fit it."""
    old = addition.written_for or "another ontology"
    return (
        f"{addition.path.name} is not used: it was written for {old}, and names no concept of {iri}."
        " If the ontology's IRI has changed, replace the old one with the new all through that file. If not, rename it."
    )


def _key(iri: str) -> str:
    return unquote(iri).rstrip("#/").replace("https://", "http://", 1)


def _is_nameless(iri: str, document: Document) -> bool:
    return iri.startswith("file:") and document.iri == document.path.as_uri()


def _local_path(address: str) -> Path | None:
    """None for an address on another machine, a network share included."""
    with suppress(ValueError, OSError, RuntimeError):
        parts = urlsplit(address)
        path = url2pathname(parts.path)
        if parts.scheme == "file" and parts.netloc in ("", "localhost") and not path.startswith(("//", "\\\\")):
            return Path(path).resolve()
    return None


def read_document(path: Path, data: bytes, scope: str) -> Document:
    try:
        parsed = parse(decode(without_proposals(unpack(data, path))), path.as_uri(), scope)
    except PlainTextError as error:
        cure = (
            f"To make one from a list of words, an outline or a sheet: kgcrawl new topic.ttl --from {quote(str(path))}"
        )
        raise OntologyError(f"Cannot read {path}: {error} {cure}") from error
    except OntologyError as error:
        raise OntologyError(f"Cannot read {path}: {error}") from error
    graph = parsed.graph
    mentioned = {value for _, value in pairs(graph, OWL.imports, OWL.priorVersion, OWL.versionIRI)}
    headers = sorted(named(typed(graph, OWL.Ontology)), key=lambda header: header in mentioned)
    iri = str(next(iter(headers or named(typed(graph, SKOS.ConceptScheme))), path.as_uri()))
    aliases = frozenset(map(_key, [iri, *map(str, named(values(graph, URIRef(iri), OWL.versionIRI)))]))
    imports = sorted(set(map(str, named(graph.objects(None, OWL.imports)))))
    return Document(path, iri, aliases, tuple(imports), users_part(graph, iri), parsed.prefixes, tuple(parsed.skipped))


class _Reader:
    """Finds and reads the files of one closure."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._closure = Closure()
        self._opened: dict[Path, Document] = {}
        self._catalogs: dict[Path, dict[str, str]] = {}

    def read_all(self, alignment: Path | None) -> Closure:
        closure = self._closure
        root = self._open(self._root)
        if root is None:
            raise OntologyError(f"There is no file {self._root}.")
        closure.documents.append(root)
        closure.alignment = root if root.is_alignment else self._alignment_of(root, alignment)
        if closure.alignment and closure.alignment is not root and closure.alignment.is_corrected:
            closure.documents.insert(0, closure.alignment)
            closure.notes.append(f"The corrections in {closure.alignment.path.name} apply. To do without, rename it.")
        for importer in closure.documents:
            for iri in importer.imports:
                if iri not in closure.resolved and (found := self._resolve(iri)):
                    closure.resolved[iri] = found
                    closure.documents += [] if found in closure.documents else [found]
            self._add_terms_of(importer)
        wanted = {iri for document in closure.documents for iri in document.imports}
        closure.missing = sorted(iri for iri in wanted - set(closure.resolved) if _key(iri) not in _BUILT_IN)
        closure.notes = list(dict.fromkeys(closure.notes))
        return closure

    def _add_terms_of(self, document: Document) -> None:
        closure, path = self._closure, terms_path(document.path)
        terms = self._open(path) if self._mentions(path, SUGGESTIONS) else None
        if terms is None or terms in closure.documents or not terms.iri.startswith(SUGGESTIONS):
            return
        # An ontology without an IRI goes by its address, which changes when its folder is moved.
        own = [iri for iri in terms.imports if _key(iri) in document.aliases or _is_nameless(iri, document)]
        if own or self._adopt(terms, document):
            closure.documents.append(terms)
            closure.resolved.update(dict.fromkeys(own, document))
            closure.notes.append(f"The terms in {path.name} count too. To do without them, rename it.")

    def _alignment_of(self, root: Document, given: Path | None) -> Document | None:
        """Of several, as "Save as" leaves them, the one that was saved last."""
        paths = [given] if given else alignment_paths(root.path)
        found = [document for path in paths if self._mentions(path, ALIGNMENT) and (document := self._open(path))]
        found = sorted((d for d in found if d.is_alignment), key=lambda document: -document.path.stat().st_mtime)
        own = (d for d in found if root in map(self._resolve, d.imports))
        adopted = (d for d in found if d.path in alignment_paths(root.path) and self._adopt(d, root))
        return next(own, None) or next(adopted, None)

    def _adopt(self, addition: Document, document: Document) -> bool:
        """A file that was written for another IRI is still this ontology's, if it speaks of its concepts."""
        closure, old, borrowed = self._closure, addition.written_for, addition.borrowed()
        if borrowed and all(borrowed.isdisjoint(all_classes(d.graph)) for d in closure.documents):
            closure.notes.append(not_its_own(addition, document.iri))
            return False
        if old:
            closure.resolved.setdefault(old, document)
        return True

    def _mentions(self, path: Path, iri: str) -> bool:
        """Other tools write files of such a name too, and those need not even be readable."""
        with suppress(OntologyError):
            return iri.encode() in (self._closure.inputs.read(path) or b"").replace(b"\0", b"")
        return False

    def _open(self, path: Path | None) -> Document | None:
        if path and path not in self._opened and (data := self._closure.inputs.read(path)) is not None:
            self._opened[path] = read_document(path, data, scope=f"d{len(self._opened)}")
        return self._opened.get(path) if path else None

    def _resolve(self, iri: str) -> Document | None:
        if _key(iri) == KG_ONTOLOGY:
            return self._open(bundled("ontologies") / "kg.ttl")
        folders = list(dict.fromkeys(document.path.parent for document in self._closure.documents))
        read_already = (document for document in self._closure.documents if _key(iri) in document.aliases)
        if found := next(read_already, None):
            return found
        listed = self._by_address(iri, folders)
        if found := self._aligned_file(iri, listed) or listed:
            return found
        if _key(iri) in _BUILT_IN:
            return None
        return (
            self._by_declared_iri(iri, folders)
            or self._by_file_name(iri, folders)
            or self._by_declared_iri(iri, [bundled("ontologies")])
        )

    def _aligned_file(self, iri: str, listed: Document | None) -> Document | None:
        """NAME-alignment is of NAME, even if a copy of NAME has since taken its entry in the catalog."""
        root = self._opened[self._root]
        stem = root.path.stem.removesuffix("-alignment")
        if not root.is_alignment or stem == root.path.stem or iri not in root.imports:
            return None
        if listed and stem_of(listed.path) == stem:
            return listed
        for ending in ENDINGS:
            with suppress(OntologyError):
                if (found := self._open(root.path.with_name(stem + ending))) and _key(iri) in found.aliases:
                    return found
        return None

    def _by_address(self, iri: str, folders: list[Path]) -> Document | None:
        """A catalog may point anywhere on this machine; an ontology only into its own folder."""
        paths = [_local_path(self._catalog(folder).get(_key(iri), "")) for folder in folders]
        direct = _local_path(iri)
        if direct and any(direct.is_relative_to(folder) for folder in folders):
            paths.append(direct)
        return next(filter(None, map(self._open, paths)), None)

    def _catalog(self, folder: Path) -> dict[str, str]:
        if folder not in self._catalogs:
            data = self._closure.inputs.read(folder / CATALOG)
            self._catalogs[folder] = _catalog_entries(folder / CATALOG, data) if data else {}
        return self._catalogs[folder]

    def _by_declared_iri(self, iri: str, folders: list[Path]) -> Document | None:
        stem = local_name(_key(iri)).partition(".")[0]
        paths = [path for folder in folders for path in self._closure.inputs.neighbours(folder)]
        paths.sort(key=lambda path: (stem_of(path) != stem, len(path.name)))
        found = [d for path in paths if (d := self._neighbour(path, stem)) and _key(iri) in d.aliases]
        if len(found) > 1:
            names = ", ".join(document.path.name for document in found)
            self._closure.notes.append(f"Several files are {iri} ({names}); the first is used. Choose in {CATALOG}.")
        return found[0] if found else None

    def _neighbour(self, path: Path, stem: str) -> Document | None:
        """Only a file that mentions the name is worth parsing, and a broken neighbour is not our concern."""
        with suppress(OntologyError, OSError):
            if stem_of(path) != stem and path.stat().st_size > _MAX_NEIGHBOUR_BYTES:
                return None
            text = decode(unpack(read_file(path) or b"", path))
            if stem in text or stem in unquote(text):
                return self._open(path.resolve())
        return None

    def _by_file_name(self, iri: str, folders: list[Path]) -> Document | None:
        paths = (path for folder in folders for path in self._closure.inputs.neighbours(folder))
        namesakes = (path.resolve() for path in paths if path.name == local_name(_key(iri)))
        taken = {document.path for document in self._closure.documents}
        return self._open(next((path for path in namesakes if path not in taken), None))


def _catalog_entries(path: Path, data: bytes) -> dict[str, str]:
    entries: dict[str, str] = {}
    try:
        for entry in parse_xml(decode(data)).iter("{*}uri"):
            address = path.as_uri()
            for element in [*reversed(list(entry.iterancestors())), entry]:
                address = urljoin(address, element.get("{http://www.w3.org/XML/1998/namespace}base", ""))
            if name := entry.get("name"):
                target = urljoin(address, entry.get("uri", "").replace("\\", "/"))
                entries.setdefault(_key(clean_iri(name.removeprefix("duplicate:"))), target)
    except (SyntaxError, ValueError, OntologyError) as error:
        raise OntologyError(f"The catalog {path} is not valid XML. Mend it, or delete it.") from error
    return entries
