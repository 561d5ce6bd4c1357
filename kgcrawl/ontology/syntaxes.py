"""From a file's bytes, in any of Protégé's syntaxes, to an rdflib graph. No parser here fetches or opens anything."""

import json
import logging
import re
import typing
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum

import pyoxigraph
from lxml import etree
from rdflib import OWL, RDF, SKOS, XSD, BNode, Graph, Literal, URIRef
from rdflib.term import Node
from w3lib.encoding import html_body_declared_encoding, read_bom

from kgcrawl.errors import OntologyError
from kgcrawl.ontology import obo
from kgcrawl.ontology.limits import (
    MAX_CONCEPTS,
    MAX_TRIPLES,
    check_brackets,
    check_declarations,
    check_elements,
    too_large,
)
from kgcrawl.ontology.model import ALIGNMENT, SUGGESTIONS
from kgcrawl.ontology.obo_graphs import obo_graphs_triples
from kgcrawl.ontology.triples import KG, OBO_IN_OWL, STANDARD_PREFIXES, Triple, clean_iri, is_in, new_graph


class Syntax(Enum):
    XML = "XML"  # until its root tells which kind
    RDF_XML = "RDF/XML"
    OWL_XML = "OWL/XML"
    TURTLE = "Turtle"
    N_QUADS = "N-Quads"
    JSON_LD = "JSON-LD"
    FUNCTIONAL = "OWL Functional Syntax"
    MANCHESTER = "Manchester Syntax"
    OBO = "OBO"
    OBO_GRAPHS = "OBO Graphs JSON"


class PlainTextError(OntologyError):
    """A file is in no syntax at all, and may be a list of words."""


@dataclass(frozen=True)
class Parsed:
    """The content of one file."""

    graph: Graph
    prefixes: dict[str, str]
    skipped: list[str] = field(default_factory=list)  # the parts that could not be read, such as "line 7"


_OwlFormat = typing.Literal["owx", "ofn", "omn"]
_OWL_FORMATS: dict[Syntax, _OwlFormat] = {Syntax.OWL_XML: "owx", Syntax.FUNCTIONAL: "ofn", Syntax.MANCHESTER: "omn"}
_RDF_FORMATS = {
    Syntax.RDF_XML: pyoxigraph.RdfFormat.RDF_XML,
    Syntax.TURTLE: pyoxigraph.RdfFormat.TRIG,  # which is Turtle, and named graphs too
    Syntax.N_QUADS: pyoxigraph.RdfFormat.N_QUADS,
    Syntax.JSON_LD: pyoxigraph.RdfFormat.JSON_LD,
}
_PREFIX_DECLARATIONS = {
    Syntax.TURTLE: "@prefix {}: <{}> . ",
    Syntax.FUNCTIONAL: "Prefix({}:=<{}>) ",
    Syntax.MANCHESTER: "Prefix: {}: <{}> ",
}
_LEADING_COMMENTS = re.compile(r"(?:\s++|[#!].*+)*+")
_OPENINGS = (
    (Syntax.XML, re.compile(r"<(?:[?!]|[\w.:-]+\s)")),
    (Syntax.FUNCTIONAL, re.compile(r"(?:Prefix|Ontology)\s*\(")),
    (Syntax.MANCHESTER, re.compile(r"(?:Prefix|Ontology|Class):\s")),
    (Syntax.OBO, re.compile(r"[a-z][\w-]*\s*:(?!\s*<)|\[(?:Term|Typedef|Instance)\]")),
    (Syntax.OBO_GRAPHS, re.compile(r'\{(?=[^\[]*"graphs"\s*:\s*\[)')),
    (Syntax.JSON_LD, re.compile(r"\{|\[\s*\{")),
    (Syntax.N_QUADS, re.compile(r'(?:(?:<[^>]*>|_:\S+|"(?:[^"\\]|\\.)*"\S*)[ \t]+){3}<[^>]*>[ \t]*\.')),
)
_OBO_SIGNS = re.compile(r"^\s?(?:format-version:|\[(?:Term|Typedef|Instance)\])", re.MULTILINE)
_TURTLE_SIGNS = re.compile(r"^\s*(?:@prefix|@base|PREFIX|BASE)\s|<[^<>\s]*>\s+(?:<|a\s)|\w:\w+\s+a\s", re.MULTILINE)
_LANGUAGE_TAG = re.compile(r"[a-zA-Z]+(?:-[a-zA-Z0-9]+)*")
_ABSOLUTE_IRI = re.compile(r"[A-Za-z][\w+.-]*:")
_XSD_STRING = str(XSD.string)
# Bookkeeping that no topic uses. With the annotations on axioms, it is most of a large OBO release.
_UNUSED = {
    OBO_IN_OWL[name]
    for name in ("id", "hasDbXref", "hasOBONamespace", "hasAlternativeId", "inSubset", "created_by", "creation_date")
}


def decode(data: bytes) -> str:
    encoding = read_bom(data)[0] or (data.startswith(b"<?xml") and html_body_declared_encoding(data)) or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        text = data.decode(encoding, "replace")
        if _guess(text) is not Syntax.OBO:  # Protégé opens such OBO files, and many old ones have a stray byte
            line = data.count(b"\n", 0, error.start) + 1
            raise OntologyError(f"line {line} is not {encoding.upper()} text. Save the file as UTF-8.") from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse(text: str, base: str, scope: str) -> Parsed:
    """Read `text`, whatever its syntax. `scope` keeps its blank nodes apart from those of other files."""
    syntax = _guess(text)
    check_declarations(text)
    may_be_words = syntax is Syntax.TURTLE and not _TURTLE_SIGNS.search(text)
    try:
        with _quiet_rdflib():
            if syntax is Syntax.OBO:
                return _read_obo(text, base, scope)
            if syntax is Syntax.XML:
                syntax, text = _plain_xml(parse_xml(text), base)
            else:
                check_brackets(text, turtle=syntax is Syntax.TURTLE, manchester=syntax is Syntax.MANCHESTER)
                text = _with_standard_prefixes(text, syntax)
            if syntax is Syntax.OBO_GRAPHS:
                return _read_obo_graphs(text, scope)
            if syntax in _RDF_FORMATS:
                return _read_rdf(text, _RDF_FORMATS[syntax], base, scope)
            return _read_owl(text, _OWL_FORMATS[syntax], base, scope)
    except (SyntaxError, ValueError) as error:
        if may_be_words:
            raise PlainTextError("it is plain text, not an ontology.") from error
        raise OntologyError(_complaint(error, syntax, text)) from error


def parse_xml(text: str) -> etree._Element:
    """libxml2 expands the file's own entities, within bounds, and refuses external ones.

    Of all that it finds wrong, one thing is let pass: a namespace that is no ASCII URI, as a Chinese one is not.
    """
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities="internal",
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        recover=True,
    )
    root = etree.fromstring(text.lstrip().encode(), parser)
    for error in parser.error_log.filter_from_errors():
        if error.type != etree.ErrorTypes.WAR_NS_URI:
            raise SyntaxError(f"{error.message}, line {error.line}, column {error.column}")
    return root


def is_turtle(text: str) -> bool:
    return _guess(text) is Syntax.TURTLE


def _guess(text: str) -> Syntax:
    comments = _LEADING_COMMENTS.match(text)
    start = comments.end() if comments else 0
    if start == len(text) and text.strip():
        raise PlainTextError("it has only headings or comments.")
    if start == len(text):
        raise OntologyError("it is empty. Save the ontology again.")
    if re.match(r"<(?:!doctype\s+)?html\b", text[start : start + 40], re.IGNORECASE):
        raise OntologyError("it is a web page, not an ontology. Download the raw file.")
    syntax = next((syntax for syntax, opening in _OPENINGS if opening.match(text, start)), Syntax.TURTLE)
    return Syntax.TURTLE if syntax is Syntax.OBO and not _OBO_SIGNS.search(text) else syntax


@contextmanager
def _quiet_rdflib() -> Iterator[None]:
    """rdflib prints a traceback for each literal that its datatype does not allow, such as a date without a day."""
    logger = logging.getLogger("rdflib.term")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _plain_xml(root: etree._Element, base: str) -> tuple[Syntax, str]:
    """The document without entities or a declared encoding, which the later parsers handle badly."""
    is_owl_xml = root.tag == f"{{{OWL}}}Ontology" and f"{{{RDF}}}about" not in root.attrib
    if is_owl_xml:
        _prepare_owl_xml(root, base)
    else:
        _prepare_rdf_xml(root)
    return Syntax.OWL_XML if is_owl_xml else Syntax.RDF_XML, etree.tostring(root, encoding="unicode")


def _prepare_rdf_xml(root: etree._Element) -> None:
    """Protégé takes what the standard forbids: any text as an rdf:ID or rdf:nodeID, and the same rdf:ID twice."""
    for name in ("about", "ID", "resource", "parseType"):  # old files have them without the prefix
        for element in root.xpath(f"//*[@{name}]"):
            element.set(f"{{{RDF}}}{name}", element.attrib.pop(name))
    for element in root.xpath("//*[@rdf:ID]", namespaces={"rdf": str(RDF)}):
        name = element.attrib.pop(f"{{{RDF}}}ID")
        if _is_node_element(element):  # on a property it would name the statement, which is of no use
            element.set(f"{{{RDF}}}about", f"#{name}")
    for element in root.xpath("//*[@rdf:nodeID]", namespaces={"rdf": str(RDF)}):
        element.set(f"{{{RDF}}}nodeID", "n" + element.get(f"{{{RDF}}}nodeID").encode().hex())


def _is_node_element(element: etree._Element) -> bool:
    """Nodes and properties alternate on the way down, except that parseType="Resource" stands for a node."""
    above = [ancestor for ancestor in element.iterancestors() if ancestor.tag != f"{{{RDF}}}RDF"]
    implied = sum(ancestor.get(f"{{{RDF}}}parseType") == "Resource" for ancestor in above)
    return (len(above) + implied) % 2 == 0


def _prepare_owl_xml(root: etree._Element, base: str) -> None:
    """Write every IRI in full.

    Protégé appends a relative one to xml:base, whereas horned-owl would append it to the default prefix. And horned-owl
    crashes on an abbreviation in Chinese.
    """
    check_elements(root)
    base = root.base or root.get("ontologyIRI") or base

    def absolute(iri: str) -> str:
        if _ABSOLUTE_IRI.match(iri):
            return iri
        return (base.removesuffix("#") if iri.startswith("#") else base) + iri

    declared = {prefix.get("name", ""): prefix.get("IRI", "") for prefix in root.iter(f"{{{OWL}}}Prefix")}
    prefixes = STANDARD_PREFIXES | declared

    def expanded(name: str) -> str:
        prefix, _, local = name.strip().partition(":") if ":" in name else ("", "", name.strip())
        if prefix not in prefixes:
            raise ValueError(f"undefined prefix in {name!r}")
        return prefixes[prefix] + local

    for element in root.iter(etree.Element):
        if "abbreviatedIRI" in element.attrib:
            element.set("IRI", expanded(element.attrib.pop("abbreviatedIRI")))
        elif element.tag == f"{{{OWL}}}AbbreviatedIRI":
            element.tag, element.text = f"{{{OWL}}}IRI", expanded(element.text or "")
        if "IRI" in element.attrib:
            element.set("IRI", absolute(element.get("IRI")))
        elif element.tag == f"{{{OWL}}}IRI":
            element.text = absolute((element.text or "").strip())
        elif element.tag == f"{{{OWL}}}Literal":
            element.text = element.text or ""  # horned-owl cannot read <Literal/>


def _with_standard_prefixes(text: str, syntax: Syntax) -> str:
    """Protégé lets a file use them undeclared. They go on the first line, to keep the line numbers."""
    declaration = _PREFIX_DECLARATIONS.get(syntax, "")
    return "".join(declaration.format(*prefix) for prefix in STANDARD_PREFIXES.items()) + text


def _read_obo(text: str, base: str, scope: str) -> Parsed:
    file = obo.OboFile(text, base, scope)
    parsed = Parsed(_graph_of(file.triples), file.prefixes, [f"line {number}" for number in file.skipped_lines])
    if file.owl_axioms:
        try:
            embedded = parse(file.owl_axioms, base, f"{scope}x").graph
        except OntologyError:
            parsed.skipped.insert(0, "the owl-axioms header")
        else:
            parsed.graph.addN((*triple, parsed.graph) for triple in embedded if triple[2] != OWL.Ontology)
    return parsed


def _read_obo_graphs(text: str, scope: str) -> Parsed:
    try:
        return Parsed(_graph_of(obo_graphs_triples(json.loads(text), scope)), obo.PREFIXES)
    except KeyError as error:
        raise ValueError(f"an entry lacks {error}") from error
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError("an entry has a value of the wrong kind") from error


def _read_rdf(text: str, rdf_format: pyoxigraph.RdfFormat, base: str, scope: str) -> Parsed:
    """Oxigraph parses, since rdflib's own parsers are ten times slower, and fetch remote JSON-LD contexts."""
    nodes: dict[object, Node] = {}

    def node(term: object) -> Node:
        if term not in nodes:
            is_iri = isinstance(term, pyoxigraph.NamedNode)
            nodes[term] = URIRef(clean_iri(term.value)) if is_iri else BNode(f"{scope}n{len(nodes)}")  # type: ignore[attr-defined]
        return nodes[term]

    def value(term: object) -> Node:
        if not isinstance(term, pyoxigraph.Literal):
            return node(term)
        if term.language:
            language = term.language.replace("_", "-")
            return Literal(term.value, lang=language if _LANGUAGE_TAG.fullmatch(language) else None)
        is_plain = term.datatype.value == _XSD_STRING
        return Literal(term.value, datatype=None if is_plain else str(node(term.datatype)), normalize=False)

    # The files of `align` and `suggest` are written again, with all that the user has added.
    unused = set() if ALIGNMENT in text or SUGGESTIONS in text else _UNUSED
    quads = pyoxigraph.parse(text, rdf_format, base_iri=base, lenient=True)
    triples = ((node(q.subject), p, value(q.object)) for q in quads if (p := node(q.predicate)) not in unused)
    return Parsed(_graph_of(triples), dict(quads.prefixes))


def _read_owl(text: str, owl_format: _OwlFormat, base: str, scope: str) -> Parsed:
    import pyhornedowl

    try:
        ontology = pyhornedowl.open_ontology_from_string(text, owl_format)
        as_rdf = ontology.save_to_string("rdf")
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which is no Exception and cannot be imported
            raise
        cause = "it has an axiom that is read only from RDF, such as a rule with an empty side"
        raise OntologyError(f"{cause}. Save it from Protégé as RDF/XML.") from error
    return Parsed(
        _read_rdf(as_rdf, pyoxigraph.RdfFormat.RDF_XML, base, scope).graph, dict(iter(ontology.prefix_mapping))
    )


def _graph_of(triples: Iterable[Triple]) -> Graph:
    """The graph, without the annotations on axioms. A file past the limits is refused before it fills memory."""
    concept_types, annotated_source = {OWL.Class, SKOS.Concept}, {OWL.annotatedSource}
    kept: list[Triple] = []
    concepts: set[Node] = set()
    annotated_axioms: set[Node] = set()
    for triple in triples:
        subject, predicate, value = triple
        kept.append(triple)
        if value in concept_types and isinstance(subject, URIRef):
            concepts.add(subject)
        elif predicate in annotated_source:
            annotated_axioms.add(subject)
        if len(concepts) > MAX_CONCEPTS:
            raise too_large("it", MAX_CONCEPTS, "classes")
        if len(kept) > MAX_TRIPLES:
            raise too_large("it", MAX_TRIPLES, "triples")
    # A file with kgcrawl's own terms may be an alignment, which is written again with all that it had.
    if annotated_axioms and not any(is_in(predicate, KG) for predicate in {triple[1] for triple in kept}):
        kept = [triple for triple in kept if triple[0] not in annotated_axioms]
    return new_graph(kept)


def _complaint(error: Exception, syntax: Syntax, text: str) -> str:
    cause = " ".join(str(getattr(error, "msg", error)).split())
    if syntax is Syntax.JSON_LD and "remote context" in cause.lower():
        return "its @context is in another document, and kgcrawl fetches nothing. Put the context into the file."
    if position := re.search(r"line_col: \w+\(\((\d+), ", cause):
        cause = f"unexpected text on line {position[1]}"
    elif reason := re.search(r'ValidityError\("(.*?)", (?:ByteSpan\((\d+)\.\.(\d+))?', cause):
        cause = reason[1] + (f" in {text.encode()[int(reason[2]) : int(reason[3])].decode()!r}" if reason[2] else "")
    if syntax is Syntax.TURTLE:  # the standard prefixes have moved the first line's columns
        cause = re.sub(r"(?<=line 1) (?:between columns \d+ and|column) \d+", "", cause)
    cause = "".join(filter(str.isprintable, cause[:200]))
    return f"it is not valid {syntax.value} ({cause}). Mend it, or save it again from Protégé as RDF/XML."
