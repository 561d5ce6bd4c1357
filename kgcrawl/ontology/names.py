"""What a class or an individual is called: by labels, by synonyms, or by its IRI."""

import re
import unicodedata
from collections.abc import Iterable

from kgcrawl.ontology.graph import (
    DC,
    DCTERMS,
    OBO,
    OBO_IN_OWL,
    RDF,
    RDFS,
    SKOS,
    SKOSXL,
    SUBPROPERTY,
    Graph,
    Literal,
    Term,
    named,
)
from kgcrawl.ontology.hierarchy import reachable
from kgcrawl.ontology.model import Name, readable_name

_PREFERRED = (SKOS + "prefLabel", SKOSXL + "prefLabel")
_SOURCE_OF = {
    **dict.fromkeys([RDFS + "label", *_PREFERRED], "label"),
    **{skos + kind: "synonym" for skos in (SKOS, SKOSXL) for kind in ("altLabel", "hiddenLabel")},
    **{OBO_IN_OWL + f"has{scope}Synonym": "synonym" for scope in ("Exact", "Narrow")},
    **{OBO_IN_OWL + f"has{scope}Synonym": "related" for scope in ("Broad", "Related", "")},
    **dict.fromkeys([OBO + "IAO_0000111", OBO + "IAO_0000118", DCTERMS + "alternative"], "synonym"),
}
_HOME_MADE_SYNONYM = re.compile(
    r"(?i)(has_?)?(synonyms?|alias|abbreviation|acronym|alt(ernate|ernative)?_?(name|label|term))|别名|别称|同义词|简称"
)
_TITLES = ("http://schema.org/name", "https://schema.org/name", "http://xmlns.com/foaf/0.1/name")
_DESCRIPTIONS = (
    *(SKOS + "definition", OBO + "IAO_0000115", OBO_IN_OWL + "hasDefinition"),
    *(RDFS + "comment", DCTERMS + "description", DC + "description", SKOS + "scopeNote"),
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
_DESIGNATION = re.compile(r"(?!Q\d)[A-Z]{1,4}-?\d{2,4}")  # A320 or RS-232: a name, if a label says so


class Naming:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._sources = {p: source for p in graph.predicates() if (source := self._source_of(p))}

    def _source_of(self, predicate: str) -> str | None:
        lineage = reachable([predicate], lambda child: named(self._graph.values(child, SUBPROPERTY)))
        if predicate not in _SOURCE_OF and _HOME_MADE_SYNONYM.fullmatch(readable_name(predicate)):
            return "synonym"
        return next((_SOURCE_OF[known] for known in lineage if known in _SOURCE_OF), None)

    def of_class(self, iri: str, individuals: Iterable[str] = ()) -> tuple[Name, ...]:
        """Each name once, under its strongest source."""
        names = self._names(iri, proper=False)
        for individual in individuals:
            own = self._names(individual, proper=True)
            names += [Name(name.text, name.language, "individual") for name in own if name.source != "related"]
        unique: dict[tuple[str, str], Name] = {}
        for name in sorted(names, key=lambda name: (_SOURCE_ORDER.index(name.source), _language_rank(name), name)):
            if name.source != "iri" or not any(name.text == text for text, _ in unique):
                unique.setdefault((name.text, name.language), name)
        return tuple(unique.values())

    def label(self, iri: str) -> str:
        """What to display: English before Chinese, and the IRI's words before a label in a third language."""
        preferred = self._texts(iri, _PREFERRED, "label")
        local = _squeezed(readable_name(iri))

        def rank(name: Name) -> tuple[object, ...]:
            readable = name.language in _LANGUAGE_ORDER
            order = (not readable, _SOURCE_ORDER.index(name.source), _language_rank(name))
            return *order, name not in preferred, _squeezed(name.text) != local, name

        names = [name for name in self._names(iri, proper=False) if name.source in ("label", "iri")]
        return min(names, key=rank).text if names else _tidy(readable_name(iri)) or iri

    def description(self, iri: str) -> str:
        for predicate in _DESCRIPTIONS:
            if texts := self._texts(iri, [predicate], ""):
                return min(texts, key=lambda name: (_language_rank(name), name)).text
        return ""

    def _names(self, iri: str, proper: bool) -> list[Name]:
        predicates = [predicate for predicate in self._graph.about(iri) if predicate in self._sources]
        names = [name for p in predicates for name in self._texts(iri, [p], self._sources[p])]
        if not any(name.source == "label" for name in names):
            names += self._texts(iri, _TITLES, "label")
        local = _tidy(readable_name(iri))
        if _is_opaque(local) and not _DESIGNATION.fullmatch(local):
            names = [name for name in names if name.text != local]
        if _needs_iri([name for name in names if name.source == "label"], local):
            names += [Name(text, "", "iri") for text in _words_of(local, proper)]
        return names

    def _texts(self, iri: str, predicates: Iterable[str], source: str) -> list[Name]:
        values = self._graph.values(iri, *predicates)
        values += [form for value in values for form in self._graph.values(value, SKOSXL + "literalForm")]
        return [name for value in values if (name := _name(value, source))]


def _name(value: Term, source: str) -> Name | None:
    if not isinstance(value, Literal):
        return None
    text, language = value.text, value.language
    if value.datatype == RDF + "PlainLiteral" and (tagged := re.fullmatch(r"(.*)@([\w-]*)", text, re.DOTALL)):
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

    return local.isascii() and local.isalpha() and bool(zipf_frequency(local, "en") >= 2)


def _is_opaque(local: str) -> bool:
    return not _HAN.search(local) and bool(_OPAQUE.search(local))


def _language_rank(name: Name) -> int:
    return _LANGUAGE_ORDER.get(name.language, len(_LANGUAGE_ORDER))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]", "", text).casefold()


def _tidy(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ufeff\u200b]", " ", unicodedata.normalize("NFC", text)).split())
