"""Write the OWL files of `new`, `align` and `suggest`, through rdflib."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, URIRef
from rdflib.plugins.stores.memory import SimpleMemory
from rdflib.term import Node

from kgcrawl.authoring.edits import numbered
from kgcrawl.errors import ExportError
from kgcrawl.ontology.files import CATALOG
from kgcrawl.ontology.seals import blank_seal, sealed
from kgcrawl.ontology.syntaxes import decode, is_turtle
from kgcrawl.ontology.triples import KG, Pair, Triple, fit_for_xml, new_graph
from kgcrawl.paths import replacing
from kgcrawl.vocabulary import declarations

_FORMATS = {".ttl": "turtle", ".n3": "turtle", ".nt": "nt", ".jsonld": "json-ld"}  # otherwise RDF/XML
_PREFIXES = {"kg": KG, "owl": OWL, "rdf": RDF, "rdfs": RDFS, "skos": SKOS}


class _BySubject(SimpleMemory):
    """RDF/XML is written subject by subject. Other indexes would be most of the memory of a large alignment."""

    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[Node, dict[Pair, None]] = {}

    def add(self, triple: Triple, context: Graph, quoted: bool = False) -> None:
        self._rows.setdefault(triple[0], {})[triple[1:]] = None

    def triples(self, triple_pattern: Any, context: Graph | None = None) -> Iterator[Any]:
        wanted = triple_pattern[0]
        for subject in self._rows if wanted is None else [wanted]:
            yield from (((subject, *pair), ()) for pair in self._rows.get(subject, ()))


def check_output(path: Path, option: str = "--out") -> None:
    if path.is_dir() or path.name == CATALOG:
        raise ExportError(f"{path} is {'a folder' if path.is_dir() else 'a catalog'}; give {option} the name of a file")
    if not path.parent.is_dir():
        raise ExportError(f"there is no folder {path.parent}; make it, or give {option} another place")


def write_file(path: Path, data: bytes) -> None:
    with replacing(path.resolve()) as scratch:
        scratch.write_bytes(data)


def header(iri: str, imported: str) -> list[Triple]:
    """What makes a file the ontology `iri`, which adds to the ontology `imported`."""
    ontology, other = URIRef(iri), URIRef(imported)
    return [(ontology, RDF.type, OWL.Ontology), (ontology, OWL.imports, other), (ontology, KG.ontology, other)]


def serialised(triples: Iterable[Triple], terms: Iterable[str], path: Path, prefixes: Mapping[str, str]) -> bytes:
    """RDF/XML, unless the file's ending names another RDF syntax. The same triples give the same bytes.

    The kg: `terms` are declared, so that Protégé needs no import of the vocabulary.
    """
    syntax = _FORMATS.get(path.suffix.lower(), "xml")
    graph = Graph(_BySubject(), bind_namespaces="none") if syntax == "xml" else new_graph()
    graph += ((subject, predicate, _writable(value)) for subject, predicate, value in triples)
    graph += sorted(declarations(terms), key=str)
    for prefix, namespace in {**(prefixes if syntax == "turtle" else {}), **_PREFIXES}.items():
        graph.bind(prefix, str(namespace))
    if syntax == "xml":
        for predicate in dict.fromkeys(graph.predicates()):
            _give_prefix(graph, predicate, path)
    return graph.serialize(format=syntax, encoding="utf-8").rstrip() + b"\n"


def with_seal(data: bytes, path: Path, kind: str) -> bytes:
    """The serialised file with a last comment, by which an edit shows. JSON-LD has no comments."""
    if path.suffix.lower() == ".jsonld":
        return data
    comment = "<!-- {} -->\n" if data.startswith(b"<?xml") else "# {}\n"
    return sealed(data + comment.format(blank_seal(kind)).encode(), kind)


def appended(text: bytes, triples: Iterable[Triple], path: Path, prefixes: Mapping[str, str]) -> bytes | None:
    """A Turtle file with more triples at its end, and every byte that it had. None for another syntax."""
    if _FORMATS.get(path.suffix.lower()) not in ("turtle", "nt") or b"\0" in text or not is_turtle(decode(text)):
        return None
    declared = {line for line in text.splitlines() if line.startswith(b"@prefix")}
    lines = [line for line in serialised(triples, (), path, prefixes).splitlines() if line not in declared]
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    return text + newline + newline.join(lines).strip() + newline


def _give_prefix(graph: Graph, predicate: Node, path: Path) -> None:
    """Left to itself, rdflib would number the prefixes differently on each run."""
    try:
        graph.namespace_manager.compute_qname_strict(str(predicate))
    except ValueError as error:
        raise ExportError(f"RDF/XML cannot hold the property {predicate}; write {path.stem}.ttl instead") from error


def _writable(value: Node) -> Node:
    if isinstance(value, Literal) and (text := fit_for_xml(str(value))) != str(value):
        return Literal(text, lang=value.language, datatype=value.datatype, normalize=False)
    return value


class IriMinter:
    """Makes IRIs such as `...#ElectricGuitar` that are not `taken`, nor made before, in any case."""

    def __init__(self, namespace: str, taken: Iterable[str]) -> None:
        self._namespace, self._taken = namespace, {iri.casefold() for iri in taken}

    def mint(self, term: str) -> str:
        name = "".join(word[0].upper() + word[1:] for word in re.findall(r"\w+", term)) or "Term"
        iri = next(iri for iri in numbered(self._namespace + name) if iri.casefold() not in self._taken)
        self._taken.add(iri.casefold())
        return iri
