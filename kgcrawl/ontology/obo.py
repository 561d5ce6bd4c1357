"""OBO flat files, as the OWL triples that they stand for.

Released files bend the format, and strict parsers refuse a whole ontology over one `xref`. So only the tags that a
topic can use are read, a line at a time, and one that makes no sense is skipped and named.
"""

import re
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple
from urllib.parse import urljoin

from rdflib import DC, DCTERMS, OWL, RDF, RDFS, SKOS, BNode, Literal, URIRef
from rdflib.term import Node

from kgcrawl.ontology.triples import DEFINITION, KG, OBO, OBO_IN_OWL, STANDARD_PREFIXES, Triple, clean_iri, list_triples

PREFIXES = STANDARD_PREFIXES | {
    "obo": str(OBO),
    "oboInOwl": str(OBO_IN_OWL),
    "skos": str(SKOS),
    "dc": str(DC),
    "dcterms": str(DCTERMS),
    "kg": str(KG),
}
_STANZA_TYPES = {"Term": OWL.Class, "Typedef": OWL.ObjectProperty, "Instance": OWL.NamedIndividual}
_TEXT_TAGS = {"name": RDFS.label, "comment": RDFS.comment}
_SYNONYM_SCOPES = {scope.upper(): OBO_IN_OWL[f"has{scope}Synonym"] for scope in ("Exact", "Narrow", "Broad", "Related")}
_LINK_TAGS = {
    "Term": {"is_a": RDFS.subClassOf, "equivalent_to": OWL.equivalentClass, "disjoint_from": OWL.disjointWith},
    "Typedef": {"is_a": RDFS.subPropertyOf, "inverse_of": OWL.inverseOf, "domain": RDFS.domain, "range": RDFS.range},
    "Instance": {"instance_of": RDF.type},
}
_FLAG_TAGS = {
    "is_obsolete": (OWL.deprecated, Literal(True)),
    "is_transitive": (RDF.type, OWL.TransitiveProperty),
    "is_symmetric": (RDF.type, OWL.SymmetricProperty),
    "is_functional": (RDF.type, OWL.FunctionalProperty),
    "is_inverse_functional": (RDF.type, OWL.InverseFunctionalProperty),
}
_SET_TAGS = {"intersection_of": OWL.intersectionOf, "union_of": OWL.unionOf}

_STANZA = re.compile(r"\[\s*(\w+)\s*\]")
_CLAUSE = re.compile(r"([\w-]+)\s*:\s*(.*)")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\S*)')  # and the word that follows
_TRAILER = re.compile(r'(?:^|\s)(?:!.*|\{[\w:/#.-]+\s*=(?:"(?:[^"\\]|\\.)*+"|[^"}])*+\}\s*(?:!.*)?)$')
_LANGUAGE = re.compile(r"@([A-Za-z]{2,3}(?:-[A-Za-z0-9]+)*)")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}
# With one of these qualifiers, a line says something else than that every member has this parent or relation.
_CONDITIONAL = re.compile(r'\{.*\b(?:gci_relation|all_only|(?:maxC|c)ardinality\s*=\s*"?0)\b')


class _UnreadableError(Exception):
    """A clause's value is not what its tag needs."""


class _Clause(NamedTuple):
    line: int
    tag: str
    value: str


@dataclass
class _Stanza:
    kind: str  # "" for the header
    line: int
    clauses: list[_Clause] = field(default_factory=list)

    def words(self, tag: str) -> list[str]:
        """The first word of each value of a tag."""
        return [words[0] for clause in self.clauses if clause.tag == tag and (words := _words(clause.value))]


class Expressions:
    """Makes OWL class expressions, whose triples collect in `triples`."""

    def __init__(self, scope: str) -> None:
        self.triples: list[Triple] = []
        self._blank_nodes = (BNode(f"{scope}o{number}") for number in count())

    def some(self, relation: Node, filler: Node) -> Node:
        node = next(self._blank_nodes)
        self.triples += [(node, RDF.type, OWL.Restriction), (node, OWL.onProperty, relation)]
        self.triples.append((node, OWL.someValuesFrom, filler))
        return node

    def combined(self, operator: Node, operands: list[Node]) -> Node:
        node = next(self._blank_nodes)
        self.triples += [(node, RDF.type, OWL.Class), (node, operator, self.listed(operands))]
        return node

    def listed(self, items: list[Node]) -> Node:
        cells: list[Node] = [next(self._blank_nodes) for _ in items]
        self.triples += list_triples(cells, items)
        return cells[0]


class OboFile:
    """An OBO flat file, of format 1.0 to 1.4. `scope` keeps its blank nodes apart from those of other files."""

    def __init__(self, text: str, base: str, scope: str) -> None:
        self.skipped_lines: list[int] = []
        self._expressions = Expressions(scope)
        self.triples = self._expressions.triples
        header, *stanzas = self._stanzas(text)
        idspaces = (_words(clause.value) for clause in header.clauses if clause.tag == "idspace")
        self.prefixes = PREFIXES | {words[0]: words[1] for words in idspaces if len(words) > 1}
        # Whatever the format cannot say, the OWL API keeps in this tag, in Functional Syntax.
        self.owl_axioms = "".join(_unescaped(clause.value) for clause in header.clauses if clause.tag == "owl-axioms")
        self._name = next(iter(header.words("ontology")), "")
        self._iris: dict[str, URIRef] = {}
        self._annotations: set[URIRef] = set()
        for stanza in stanzas:
            if stanza.kind == "Typedef":
                self._learn_relation(stanza)
        self._add_header(header, base)
        for stanza in stanzas:
            self._add_stanza(stanza)
        self.skipped_lines.sort()

    def _stanzas(self, text: str) -> list[_Stanza]:
        stanzas = [_Stanza("", 0)]
        for number, line in enumerate(map(str.strip, text.split("\n")), 1):
            if clause := _CLAUSE.match(line):
                stanzas[-1].clauses.append(_Clause(number, clause[1], clause[2]))
            elif opening := _STANZA.match(line):
                stanzas.append(_Stanza(opening[1].title(), number))
            elif line and not line.startswith(("!", "#")):
                self.skipped_lines.append(number)
        return stanzas

    def _iri(self, identifier: str) -> URIRef:
        if identifier not in self._iris:
            prefix, colon, local = identifier.partition(":")
            if not colon:
                iri = f"{OBO}{self._name or 'TEMP'}#{identifier}"
            elif local.startswith("//") or prefix == "urn":
                iri = identifier
            else:
                iri = self.prefixes.get(prefix, f"{OBO}{prefix}_") + local
            self._iris[identifier] = URIRef(clean_iri(iri))
        return self._iris[identifier]

    def _learn_relation(self, stanza: _Stanza) -> None:
        """A shorthand such as `part_of` stands for its xref, such as BFO:0000050."""
        for identifier in stanza.words("id")[:1]:
            xrefs = [xref for xref in stanza.words("xref") if ":" in xref]
            if xrefs and ":" not in identifier:
                self._iris[identifier] = self._iri(min(xrefs, key=lambda xref: not xref.startswith(("BFO:", "RO:"))))
            if "true" in stanza.words("is_metadata_tag"):
                self._annotations.add(self._iri(identifier))

    def _add_header(self, header: _Stanza, base: str) -> None:
        def ontology_iri(name: str) -> URIRef:
            return URIRef(clean_iri(name if ":" in name else f"{OBO}{name}.owl"))

        ontology = ontology_iri(self._name) if self._name else URIRef(base)
        self.triples.append((ontology, RDF.type, OWL.Ontology))
        for name in header.words("import"):
            is_file = "." in name and ":" not in name
            imported = URIRef(clean_iri(urljoin(base, name))) if is_file else ontology_iri(name)
            self.triples.append((ontology, OWL.imports, imported))
        self._add_clauses(ontology, "", [clause for clause in header.clauses if clause.tag == "property_value"])

    def _add_stanza(self, stanza: _Stanza) -> None:
        identifiers = stanza.words("id")
        if not identifiers or stanza.kind not in _STANZA_TYPES:
            self.skipped_lines.append(stanza.line)
            return
        subject = self._iri(identifiers[0])
        is_annotation = subject in self._annotations
        self.triples.append(
            (subject, RDF.type, OWL.AnnotationProperty if is_annotation else _STANZA_TYPES[stanza.kind])
        )
        self._add_clauses(subject, stanza.kind, stanza.clauses)
        for tag, operator in _SET_TAGS.items() if stanza.kind == "Term" else ():
            self._add_definition(subject, operator, [clause for clause in stanza.clauses if clause.tag == tag])

    def _add_clauses(self, subject: URIRef, kind: str, clauses: list[_Clause]) -> None:
        for clause in clauses:
            try:
                if statement := self._statement(subject, kind, clause.tag, clause.value):
                    self.triples.append((subject, *statement))
            except _UnreadableError:
                self.skipped_lines.append(clause.line)

    def _statement(self, subject: URIRef, kind: str, tag: str, value: str) -> tuple[Node, Node] | None:
        """The predicate and the object that a clause stands for, or None if a topic has no use for it."""
        if tag in _TEXT_TAGS:
            return _TEXT_TAGS[tag], Literal(_unescaped(_TRAILER.sub("", value).strip()))
        if tag == "def":
            return DEFINITION, _quoted(value)[0]
        if tag.endswith("synonym"):  # format 1.0 has the scope in the tag, as in exact_synonym
            text, scope = _quoted(value)
            scope = scope if tag == "synonym" else tag.removesuffix("_synonym")
            return _SYNONYM_SCOPES.get(scope.upper(), _SYNONYM_SCOPES["RELATED"]), text
        if tag in _FLAG_TAGS:
            return _FLAG_TAGS[tag] if value.lower().startswith("true") else None
        if tag == "property_value":
            return self._property_value(kind, value)
        if tag in _LINK_TAGS.get(kind, ()) and not _CONDITIONAL.search(value):
            return _LINK_TAGS[kind][tag], self._identifiers(value, 1)[0]
        if tag == "relationship" and kind != "Typedef" and not _CONDITIONAL.search(value):
            relation, target = self._identifiers(value, 2)
            if kind == "Instance" or relation in self._annotations:
                return relation, target
            return RDFS.subClassOf, self._expressions.some(relation, target)
        if tag == "transitive_over":
            return OWL.propertyChainAxiom, self._expressions.listed([subject, *self._identifiers(value, 1)])
        if tag in ("holds_over_chain", "equivalent_to_chain"):
            return OWL.propertyChainAxiom, self._expressions.listed(self._identifiers(value, 2))
        return None

    def _property_value(self, kind: str, value: str) -> tuple[Node, Node] | None:
        words = value.split(None, 1)
        if len(words) < 2:
            raise _UnreadableError
        predicate = self._iri(words[0].strip('"'))
        if words[1].startswith('"'):
            return predicate, _quoted(words[1])[0]
        # On anything but an instance, a link is an annotation, and only kgcrawl's own are of use.
        return (predicate, self._identifiers(words[1], 1)[0]) if kind == "Instance" or predicate in KG else None

    def _add_definition(self, subject: URIRef, operator: Node, clauses: list[_Clause]) -> None:
        """A definition that lacked one of its parts would take in too much, so it is whole or left out."""
        parts = [[self._iri(word) for word in _words(clause.value)] for clause in clauses]
        if any(len(part) not in (1, 2) for part in parts) or any(_CONDITIONAL.search(c.value) for c in clauses):
            self.skipped_lines += [clause.line for clause in clauses]
        elif parts:
            operands = [self._expressions.some(*part) if len(part) == 2 else part[0] for part in parts]
            if len(operands) > 1:
                self.triples.append((subject, OWL.equivalentClass, self._expressions.combined(operator, operands)))
            elif operator == OWL.intersectionOf:
                self.triples.append((subject, RDFS.subClassOf, operands[0]))

    def _identifiers(self, value: str, needed: int) -> list[Node]:
        words = _words(value)
        if len(words) < needed:
            raise _UnreadableError
        return [self._iri(word) for word in words[:needed]]


def _words(value: str) -> list[str]:
    """The words of a value, up to its qualifiers or its comment."""
    return [_unescaped(word) for word in re.split(r"(?<!\\)[!{]", value, maxsplit=1)[0].split()]


def _quoted(value: str) -> tuple[Literal, str]:
    """The quoted text that a value begins with, and the word after it."""
    found = _QUOTED.match(value)
    if not found:
        raise _UnreadableError
    if language := _LANGUAGE.fullmatch(found[2]):
        return Literal(_unescaped(found[1]), lang=language[1]), next(iter(value[found.end() :].split()), "")
    return Literal(_unescaped(found[1])), found[2].partition("[")[0]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text) if "\\" in text else text
