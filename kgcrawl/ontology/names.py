"""What a class, an individual or a property is called: by labels, by synonyms, or by its IRI."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from rdflib import DC, DCTERMS, FOAF, RDF, RDFS, SKOS, Graph, Literal, URIRef
from rdflib.term import Node

from kgcrawl.ontology.model import Name, readable_name
from kgcrawl.ontology.triples import DEFINITION, OBO, OBO_IN_OWL, SKOSXL

_PREFERRED = (SKOS.prefLabel, SKOSXL.prefLabel)
_SOURCE_OF: dict[Node, str] = {
    **dict.fromkeys([RDFS.label, *_PREFERRED], "label"),
    **dict.fromkeys([SKOS.altLabel, SKOS.hiddenLabel, SKOSXL.altLabel, SKOSXL.hiddenLabel], "synonym"),
    **{OBO_IN_OWL[f"has{scope}Synonym"]: "synonym" for scope in ("Exact", "Narrow")},
    **{OBO_IN_OWL[f"has{scope}Synonym"]: "related" for scope in ("Broad", "Related", "")},
    **dict.fromkeys([OBO["IAO_0000111"], OBO["IAO_0000118"], DCTERMS.alternative], "synonym"),
}
_HOME_MADE_SYNONYM = re.compile(
    r"(?i)(has_?)?(synonyms?|alias|abbreviation|acronym|alt(ernate|ernative)?_?(name|label|term))|别名|别称|同义词|简称"
)
_TITLES = (URIRef("http://schema.org/name"), URIRef("https://schema.org/name"), FOAF.name)
_DESCRIPTIONS = (
    *(SKOS.definition, DEFINITION, OBO_IN_OWL.hasDefinition),
    *(RDFS.comment, DCTERMS.description, DC.description, SKOS.scopeNote),
)
_SOURCE_ORDER = ("label", "iri", "synonym", "related", "individual")
_LANGUAGE_ORDER = {"en": 0, "": 1, "zh": 2}
_SAME_LANGUAGE = {"eng": "en", "zho": "zh", "chi": "zh", "cmn": "zh", "cn": "zh", "und": ""}

_HAN = re.compile(r"[\u3400-\u9fff]")
_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})|(?<=[a-z]{2})(?=[0-9])|[_\s]+|(?<=\w)\+(?=\w)"
)
_IDENTIFIER = re.compile(r"(?:[A-Z][a-z]++){2,}\d*|[^\s_]++_\S+")
_OPAQUE = re.compile(
    r"""^[\W\d_]*$                                            # no letter
      | ^[A-Za-z][_-]?\d{2,}$ | ^[Qc]\d$                      # Q42
      | [_:-](?!(19|20)\d\d$)[A-Z]?\d{3,}$ | \d{5}            # SYMP_0000462, but not Windows_2000
      | ^[a-z]+_\d{4}$                                        # data_2044
      | ^(?i:(owl)?(class|concept|individual|node|term|id))[_-]?\d+$
      | [0-9a-f]{8}[_-][0-9a-f]{4}[_-]                        # a UUID
      | ^(?=[A-Za-z0-9]{16,}$)(\D*\d+[A-Za-z]){2}             # a random key""",
    re.VERBOSE,
)
# Editors copy such an IRI into the label. Any other that looks opaque, as x86 does, is a name if a label says so.
_SERIAL_NUMBER = re.compile(
    r"Q?\d+|\S*[_:][A-Z]?\d+|(?i:(owl)?(class|concept|individual|node|term|id))-?\d+|\S*[_:]\S*\d{5}\S*|\S{16,}"
)
_ONE_WORD_ZIPF = 2  # a word this common is written as one, whatever its capitals


class Wording(NamedTuple):
    """All that an ontology calls one entity."""

    label: str  # what to display
    names: tuple[Name, ...]
    description: str


class Naming:
    """Reads the labels, synonyms and descriptions in a graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._sources = {p: source for p in set(graph.predicates()) if (source := self._source_of(p))}
        self._read = {*self._sources, *_TITLES, *_DESCRIPTIONS}

    def _source_of(self, predicate: Node) -> str | None:
        if predicate not in _SOURCE_OF and _HOME_MADE_SYNONYM.fullmatch(readable_name(str(predicate))):
            return "synonym"
        lineage = self._graph.transitive_objects(predicate, RDFS.subPropertyOf)
        return next((_SOURCE_OF[known] for known in lineage if known in _SOURCE_OF), None)

    def wording(self, iri: str, proper: bool = False) -> Wording:
        """A `proper` name, such as an individual's, keeps the capitals that it has in the IRI."""
        texts = self._texts(URIRef(iri))
        local = _tidy(readable_name(iri))
        names = self._names(texts, local, proper)
        preferred = [name for predicate in _PREFERRED for name in texts.get(predicate, ())]
        descriptions = next((texts[predicate] for predicate in _DESCRIPTIONS if predicate in texts), [Name("")])
        description = min(descriptions, key=lambda name: (_language_rank(name), name)).text
        return Wording(_label(names, preferred, local) or iri, distinct_names(names), description)

    def _names(self, texts: dict[Node, list[Name]], local: str, proper: bool) -> list[Name]:
        names = [name for predicate, found in texts.items() if predicate in self._sources for name in found]
        if not any(name.source == "label" for name in names):
            names += [name for predicate in _TITLES for name in texts.get(predicate, ())]
        if _is_opaque(local) and _SERIAL_NUMBER.fullmatch(local):
            names = [name for name in names if name.text != local]
        if _needs_iri([name for name in names if name.source == "label"], local):
            names += [Name(text, "", "iri") for text in _words_of(local, proper)]
        return names

    def _texts(self, subject: Node) -> dict[Node, list[Name]]:
        texts: dict[Node, list[Name]] = {}
        for predicate, value in self._graph.predicate_objects(subject):
            if predicate in self._read:
                forms = [value] if isinstance(value, Literal) else self._graph.objects(value, SKOSXL.literalForm)
                for form in forms:
                    if name := _name(form, self._sources.get(predicate, "label")):
                        texts.setdefault(predicate, []).append(name)
        return texts


def distinct_names(names: Iterable[Name]) -> tuple[Name, ...]:
    """Each name once, under its strongest source."""
    distinct: dict[tuple[str, str], Name] = {}
    for name in sorted(names, key=lambda name: (_SOURCE_ORDER.index(name.source), _language_rank(name), name)):
        if name.source != "iri" or not any(name.text == text for text, _ in distinct):
            distinct.setdefault((name.text, name.language), name)
    return tuple(distinct.values())


def _label(names: list[Name], preferred: list[Name], local: str) -> str:
    """English before Chinese, and the IRI's words before a label in a third language."""

    def rank(name: Name) -> tuple[object, ...]:
        readable = name.language in _LANGUAGE_ORDER
        order = (not readable, _SOURCE_ORDER.index(name.source), _language_rank(name))
        is_code = name.text == local and _is_opaque(local)
        return *order, name not in preferred, is_code, _squeezed(name.text) != _squeezed(local), name

    labels = [name for name in names if name.source in ("label", "iri")]
    if len(labels) == 1:
        return labels[0].text
    return min(labels, key=rank).text if labels else local


def _name(value: Node, source: str) -> Name | None:
    if not isinstance(value, Literal):
        return None
    text, language = str(value), value.language or ""
    is_old_style = value.datatype is not None and value.datatype == RDF.PlainLiteral
    if is_old_style and (tagged := re.fullmatch(r"(.*)@([\w-]*)", text, re.DOTALL)):
        text, language = tagged.groups()
    primary = language.partition("-")[0].lower()
    primary = _SAME_LANGUAGE.get(primary, primary) if primary.isascii() and primary.isalpha() else ""
    return Name(text, primary, source) if (text := _tidy(text)) else None


def _needs_iri(labels: list[Name], local: str) -> bool:
    """A label in the IRI's own language says it better, unless it only repeats an identifier like `CheeseTopping`."""
    if any(label.text == local for label in labels) and _IDENTIFIER.fullmatch(local):
        return True
    is_chinese = bool(_HAN.search(local))
    return not any(name.language in _LANGUAGE_ORDER and bool(_HAN.search(name.text)) == is_chinese for name in labels)


def _words_of(local: str, proper: bool) -> list[str]:
    if _is_opaque(local):
        return []
    words = [word for word in _WORD_BREAK.split(local) if word]
    spaced = " ".join(word.lower() if not proper and word.istitle() and word[1:2].isalpha() else word for word in words)
    return [local] if len(words) > 1 and local.isalnum() and _is_one_word(local) else [spaced]


def _is_one_word(local: str) -> bool:
    """`JavaScript` is written so in real text; `CheeseTopping` is not."""
    from wordfreq import zipf_frequency

    return local.isascii() and local.isalpha() and bool(zipf_frequency(local, "en") >= _ONE_WORD_ZIPF)


def _is_opaque(local: str) -> bool:
    return not _HAN.search(local) and bool(_OPAQUE.search(local))


def _language_rank(name: Name) -> int:
    return _LANGUAGE_ORDER.get(name.language, len(_LANGUAGE_ORDER))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]", "", text).casefold()


def _tidy(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ufeff\u200b]", " ", unicodedata.normalize("NFC", text)).split())
