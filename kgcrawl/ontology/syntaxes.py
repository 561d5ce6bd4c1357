"""From text in any of Protégé's syntaxes to triples. No parser here fetches anything or opens a file."""

import re
import typing
from dataclasses import dataclass
from enum import Enum
from urllib.parse import quote

import pyoxigraph
from lxml import etree
from w3lib.encoding import html_body_declared_encoding, read_bom

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.graph import OWL, RDF, STANDARD_PREFIXES, XSD, Literal, Term, Triple
from kgcrawl.ontology.nesting import check_brackets, check_elements


class Syntax(Enum):
    XML = "XML"  # until its root tells which kind
    RDF_XML = "RDF/XML"
    OWL_XML = "OWL/XML"
    TURTLE = "Turtle"
    JSON_LD = "JSON-LD"
    FUNCTIONAL = "OWL Functional Syntax"
    MANCHESTER = "Manchester Syntax"
    OBO = "OBO"


@dataclass(frozen=True)
class Parsed:
    triples: list[Triple]
    prefixes: dict[str, str]


_OwlFormat = typing.Literal["owx", "ofn", "omn"]
_OWL_FORMATS: dict[Syntax, _OwlFormat] = {
    Syntax.OWL_XML: "owx",
    Syntax.FUNCTIONAL: "ofn",
    Syntax.MANCHESTER: "omn",
}
_RDF_FORMATS = {
    Syntax.RDF_XML: pyoxigraph.RdfFormat.RDF_XML,
    Syntax.TURTLE: pyoxigraph.RdfFormat.TURTLE,
    Syntax.JSON_LD: pyoxigraph.RdfFormat.JSON_LD,
}
_LEADING_COMMENTS = re.compile(r"(?:\s++|[#!].*+)*+")
_OPENINGS = (
    (Syntax.XML, re.compile(r"<(?:[?!]|[\w.:-]+\s)")),
    (Syntax.FUNCTIONAL, re.compile(r"(?:Prefix|Ontology)\s*\(")),
    (Syntax.MANCHESTER, re.compile(r"(?:Prefix|Ontology|Class):\s")),
    (Syntax.OBO, re.compile(r"(?:format-version|data-version|ontology|default-namespace):|\[(?:Term|Typedef)\]")),
    (Syntax.JSON_LD, re.compile(r"\{|\[\s*\{")),
)
_SHARP_NAME = re.compile(r"(?<=#[A-Za-z])#$")  # in ...#C#, it is the first # that ends the namespace
_NOT_IN_IRIS = re.compile(r'[\x00-\x20\x7f-\x9f<>"{}|\\^`\[\]]|%(?![0-9A-Fa-f]{2})|#(?=[^#]*#)')


def decode(data: bytes) -> str:
    encoding = read_bom(data)[0] or (data.startswith(b"<?xml") and html_body_declared_encoding(data)) or "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise OntologyError(f"line {line} is not {encoding.upper()} text. Save the file as UTF-8.") from error


def parse(text: str, base: str, scope: str) -> Parsed:
    """Read `text`, whatever its syntax. `scope` keeps its blank nodes apart from those of other files."""
    syntax = _guess(text)
    try:
        if syntax is Syntax.XML:
            syntax, text = _plain_xml(parse_xml(text), base)
        elif syntax is Syntax.OBO:
            return _read_obo(text, base, scope)
        else:
            check_brackets(text, turtle=syntax is Syntax.TURTLE, manchester=syntax is Syntax.MANCHESTER)
            text = _with_standard_prefixes(text, syntax)
        if syntax in _RDF_FORMATS:
            return _read_rdf(text, _RDF_FORMATS[syntax], base, scope)
        return _read_owl(text, _OWL_FORMATS[syntax], base, scope)
    except (SyntaxError, ValueError) as error:
        raise OntologyError(_complaint(error, syntax, text)) from error


def parse_xml(text: str) -> etree._Element:
    """libxml2 expands the file's own entities, within bounds, and refuses external ones."""
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True
    )
    return etree.fromstring(text.lstrip().encode(), parser)


def clean_iri(iri: str) -> str:
    """Escape what old editors let into an IRI and RDF stores refuse."""
    return _NOT_IN_IRIS.sub(lambda found: quote(found[0]), _SHARP_NAME.sub("%23", iri))


def _guess(text: str) -> Syntax:
    comments = _LEADING_COMMENTS.match(text)
    start = comments.end() if comments else 0
    if start == len(text):
        raise OntologyError("it is empty. Save the ontology again.")
    if re.match(r"<(?:!doctype\s+)?html\b", text[start : start + 40], re.IGNORECASE):
        raise OntologyError("it is a web page, not an ontology. Download the raw file.")
    return next((syntax for syntax, opening in _OPENINGS if opening.match(text, start)), Syntax.TURTLE)


def _plain_xml(root: etree._Element, base: str) -> tuple[Syntax, str]:
    """The document without entities or a declared encoding, which the later parsers handle badly."""
    is_owl_xml = root.tag == f"{{{OWL}}}Ontology" and f"{{{RDF}}}about" not in root.attrib
    if is_owl_xml:
        _prepare_owl_xml(root, base)
    return Syntax.OWL_XML if is_owl_xml else Syntax.RDF_XML, etree.tostring(root, encoding="unicode")


def _prepare_owl_xml(root: etree._Element, base: str) -> None:
    """Protégé appends a relative IRI to xml:base, whereas horned-owl would append it to the default prefix."""
    check_elements(root)
    base = root.base or root.get("ontologyIRI") or base

    def absolute(iri: str) -> str:
        if re.match(r"[A-Za-z][\w+.-]*:", iri):
            return iri
        return (base.removesuffix("#") if iri.startswith("#") else base) + iri

    for element in root.iter(etree.Element):
        if "IRI" in element.attrib:
            element.set("IRI", absolute(element.get("IRI")))
        elif element.tag == f"{{{OWL}}}IRI":
            element.text = absolute((element.text or "").strip())
        elif element.tag == f"{{{OWL}}}Literal":
            element.text = element.text or ""  # horned-owl cannot read <Literal/>


def _read_rdf(text: str, rdf_format: pyoxigraph.RdfFormat, base: str, scope: str) -> Parsed:
    terms: dict[object, str] = {}

    def node(term: object) -> str:
        if term not in terms:
            is_iri = isinstance(term, pyoxigraph.NamedNode)
            terms[term] = clean_iri(term.value) if is_iri else f"_:{scope}n{len(terms)}"  # type: ignore[attr-defined]
        return terms[term]

    def value(term: object) -> Term:
        if not isinstance(term, pyoxigraph.Literal):
            return node(term)
        datatype = "" if term.language or term.datatype.value == XSD + "string" else node(term.datatype)
        return Literal(term.value, (term.language or "").replace("_", "-"), datatype)

    quads = pyoxigraph.parse(text, rdf_format, base_iri=base, lenient=True)
    triples = [(node(quad.subject), node(quad.predicate), value(quad.object)) for quad in quads]
    return Parsed(triples, dict(quads.prefixes))


def _read_obo(text: str, base: str, scope: str) -> Parsed:
    import rdflib

    from kgcrawl.ontology.obo import OboFile

    def plain(term: object) -> typing.Any:
        if isinstance(term, rdflib.Literal):
            return Literal(str(term), term.language or "", str(term.datatype or ""))
        return f"_:{term}" if isinstance(term, rdflib.BNode) else str(term)

    obo = OboFile(text, base, scope)
    return Parsed([(plain(s), plain(p), plain(o)) for s, p, o in obo.triples], obo.prefixes)


def _read_owl(text: str, owl_format: _OwlFormat, base: str, scope: str) -> Parsed:
    import pyhornedowl

    ontology = pyhornedowl.open_ontology_from_string(text, owl_format)
    try:
        as_rdf = ontology.save_to_string("rdf")
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which is no Exception and cannot be imported
            raise
        cause = "it has an axiom that is read only from RDF, such as a rule with an empty side"
        raise OntologyError(f"{cause}. Save it from Protégé as RDF/XML.") from error
    triples = _read_rdf(as_rdf, pyoxigraph.RdfFormat.RDF_XML, base, scope).triples
    return Parsed(triples, dict(iter(ontology.prefix_mapping)))


def _with_standard_prefixes(text: str, syntax: Syntax) -> str:
    """OWL lets a file use them undeclared. They go on the first line, to keep the line numbers."""
    declaration = {Syntax.FUNCTIONAL: "Prefix({}:=<{}>) ", Syntax.MANCHESTER: "Prefix: {}: <{}> "}.get(syntax, "")
    return "".join(declaration.format(*prefix) for prefix in STANDARD_PREFIXES.items()) + text


def _complaint(error: Exception, syntax: Syntax, text: str) -> str:
    cause = " ".join(str(getattr(error, "msg", error)).split())
    if syntax is Syntax.JSON_LD and "remote context" in cause.lower():
        return "its @context is in another document, and kgcrawl fetches nothing. Put the context into the file."
    if position := re.search(r"line_col: \w+\(\((\d+), ", cause):
        cause = f"unexpected text on line {position[1]}"
    elif reason := re.search(r'ValidityError\("(.*?)", (?:ByteSpan\((\d+)\.\.(\d+))?', cause):
        cause = reason[1] + (f" in {text.encode()[int(reason[2]) : int(reason[3])].decode()!r}" if reason[2] else "")
    cause = "".join(filter(str.isprintable, cause[:200]))
    return f"it is not valid {syntax.value} ({cause}). Mend it, or save it again from Protégé as RDF/XML."
