"""An ontology as a crawl sees it: plain, frozen data."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from kgcrawl.errors import OntologyError

FORMAT = 1
_ACRONYM_WITH_SLASH = re.compile(r"#[A-Z]+/[A-Z0-9]+$")  # TCP/IP is one name, though #/pets/Cat is a path


@dataclass(frozen=True, order=True)
class Name:
    text: str
    language: str = ""  # a lower-case primary tag, or "" when the file gives none
    source: str = "label"  # "label", "synonym", "related", "iri" or "individual"


@dataclass(frozen=True)
class Concept:
    iri: str
    label: str
    names: tuple[Name, ...] = ()
    parents: tuple[str, ...] = ()
    inferred_parents: tuple[str, ...] = ()  # direct, and not entailed by the asserted hierarchy alone
    equivalents: tuple[str, ...] = ()
    inferred_equivalents: tuple[str, ...] = ()
    description: str = ""
    is_thesaurus_term: bool = False  # a skos:Concept, which to OWL is an individual
    focus: bool = False
    exclude: bool = False
    weight: float | None = None
    senses: tuple[str, ...] = ()
    not_senses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ontology:
    iri: str
    source: str  # the path, or the name of a bundled ontology
    concepts: dict[str, Concept]
    prefixes: dict[str, str] = field(default_factory=dict)  # "" is the main namespace
    seeds: tuple[str, ...] = ()
    reasoning: str = "asserted"  # the step that held: "full", "schema", "relaxed" or "asserted"
    notes: tuple[str, ...] = ()
    inconsistent: bool = False
    unsatisfiable: tuple[str, ...] = ()
    missing_imports: tuple[str, ...] = ()
    imported: tuple[str, ...] = ()  # the concepts that only imports declare
    documents: dict[str, str] = field(default_factory=dict)  # ontology IRI -> absolute path
    digest: str = ""  # of the concepts, without descriptions; worked out when not given

    def __post_init__(self) -> None:
        if not self.digest:
            object.__setattr__(self, "digest", digest_of(self.concepts))

    def to_json(self) -> str:
        return _dump({"format": FORMAT, **vars(self), "concepts": list(self.concepts.values())})

    @classmethod
    def from_json(cls, text: str) -> "Ontology":
        try:
            fields = json.loads(text)
            if fields.pop("format") != FORMAT:
                raise OntologyError("The stored ontology is from another version of kgcrawl; load its file again.")
            concepts = {concept["iri"]: _concept(concept) for concept in fields.pop("concepts")}
            return cls(concepts=concepts, **_frozen(fields))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise OntologyError("The stored ontology is damaged; load its file again.") from error


def local_name(iri: str) -> str:
    """What follows an IRI's namespace."""
    trimmed = iri.rstrip("/#")
    cut = max(trimmed.rfind("#"), trimmed.rfind("/"))
    if _ACRONYM_WITH_SLASH.search(trimmed):
        cut = trimmed.rfind("#")
    return trimmed[(cut if cut >= 0 else trimmed.rfind(":")) + 1 :]


def namespace_of(iri: str) -> str:
    return iri[: iri.rfind(local_name(iri))]


def readable_name(iri: str) -> str:
    """The local name without its percent-escapes."""
    return unquote(local_name(iri))


def digest_of(concepts: dict[str, Concept], location: str = "") -> str:
    """`location` is the file's own address, which relative IRIs start with and which must not count."""
    essentials = [replace(concepts[iri], description="") for iri in sorted(concepts)]
    return hashlib.sha256(_dump(essentials).replace(location, "").encode()).hexdigest()


def _dump(value: object) -> str:
    return json.dumps(value, default=vars, ensure_ascii=False, separators=(",", ":"))


def _concept(fields: dict[str, Any]) -> Concept:
    names = tuple(Name(**name) for name in fields.pop("names"))
    return Concept(names=names, **_frozen(fields))


def _frozen(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
