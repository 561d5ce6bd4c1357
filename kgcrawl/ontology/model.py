"""An ontology as a crawl sees it: plain, frozen data that is stored as JSON."""

import gc
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import unquote

from kgcrawl.errors import OntologyError

if TYPE_CHECKING:
    from kgcrawl.ontology.concept_graph import ConceptGraph

FORMAT = 1  # a field that is added has a default, so that what was stored without it still opens
# How the IRIs of the files that `align` and `suggest` write begin.
ALIGNMENT = "urn:kgcrawl:alignment:"
SUGGESTIONS = "urn:kgcrawl:suggestions:"
_ACRONYM_WITH_SLASH = re.compile(r"#[A-Z]+/[A-Z0-9]+$")  # TCP/IP is one name, though #/pets/Cat is a path


@contextmanager
def gc_paused() -> Iterator[None]:
    """While millions of objects are made and none is dropped, looking for garbage would take most of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Name(NamedTuple):
    """One way to write a concept or an individual."""

    text: str
    language: str = ""  # a lower-case primary tag, or "" when the file gives none
    source: str = "label"  # "label", "synonym", "related", "iri", or "individual" for the name of a class's member


@dataclass(frozen=True, slots=True)
class Concept:
    """A named class or a skos:Concept, with its steering annotations."""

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


@dataclass(frozen=True, slots=True)
class Individual:
    """A named individual. One that is also a class or a skos:Concept is a `Concept` instead."""

    iri: str
    label: str
    names: tuple[Name, ...] = ()
    types: tuple[str, ...] = ()  # the concepts that the files give it
    inferred_types: tuple[str, ...] = ()  # direct, and not entailed by those and the asserted hierarchy
    description: str = ""


@dataclass(frozen=True, slots=True)
class Property:
    """An object property or a datatype property."""

    iri: str
    label: str
    kind: str = "object"  # or "data"
    parents: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()  # concepts
    ranges: tuple[str, ...] = ()  # concepts, or datatypes
    inverses: tuple[str, ...] = ()
    description: str = ""


class Relation(NamedTuple):
    """A link by an object property. Each end is a concept or an individual."""

    subject: str
    property: str
    object: str
    existential: bool = False  # stated as a restriction: `subject SubClassOf: property some object`, or `value`
    inferred: bool = False


@dataclass(frozen=True)
class Ontology:
    """A file and its imports, after reasoning."""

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
    individuals: dict[str, Individual] = field(default_factory=dict)
    properties: dict[str, Property] = field(default_factory=dict)
    relations: tuple[Relation, ...] = ()
    digest: str = ""  # see `content_digest`; worked out when not given

    def __post_init__(self) -> None:
        if not self.digest:
            object.__setattr__(self, "digest", self.content_digest())

    @cached_property
    def graph(self) -> "ConceptGraph":
        """The concept graph before any sense is chosen. `Topic.graph` has the senses too."""
        from kgcrawl.ontology.concept_graph import ConceptGraph

        return ConceptGraph(self)

    def label(self, iri: str) -> str:
        """What to display for a concept, an individual or a property."""
        entity = self.concepts.get(iri) or self.individuals.get(iri) or self.properties.get(iri)
        return entity.label if entity else readable_name(iri)

    def content_digest(self, location: str = "") -> str:
        """A hash of the entities, without their descriptions, and of the relations.

        `location` is the file's own address, which relative IRIs start with and which must not count.
        """
        entities: list[Concept | Individual | Property] = []
        for by_iri in (self.concepts, self.individuals, self.properties):
            entities += [by_iri[iri] for iri in sorted(by_iri)]
        essentials = [replace(entity, description="") if entity.description else entity for entity in entities]
        return hashlib.sha256(_dump([essentials, self.relations]).replace(location, "").encode()).hexdigest()

    def to_json(self) -> str:
        entities = {name: list(getattr(self, name).values()) for name in _ENTITY_TYPES}
        return _dump({"format": FORMAT, **_stated_fields(self), **entities})

    @classmethod
    @lru_cache(maxsize=2)  # a resumed crawl has the same text in the cache and in its record
    @gc_paused()
    def from_json(cls, text: str) -> "Ontology":
        try:
            values = json.loads(text)
            if values.pop("format") != FORMAT:
                raise OntologyError("The stored ontology is from another version of kgcrawl; load its file again.")
            for name, entity_type in _ENTITY_TYPES.items():
                values[name] = {entity["iri"]: _entity(entity_type, entity) for entity in values.get(name, ())}
            values["relations"] = [Relation(*relation) for relation in values.get("relations", ())]
            return cls(**_frozen(values))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise OntologyError("The stored ontology is damaged; load its file again.") from error


_Entity = TypeVar("_Entity")
_ENTITY_TYPES: dict[str, type] = {"concepts": Concept, "individuals": Individual, "properties": Property}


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


def _dump(value: object) -> str:
    return json.dumps(value, default=_stated_fields, ensure_ascii=False, separators=(",", ":"))


def _stated_fields(instance: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    defaults = _defaults(instance.__class__)
    return {name: value for name, default in defaults.items() if (value := getattr(instance, name)) != default}


@cache
def _defaults(dataclass_type: type) -> dict[str, object]:
    return {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(dataclass_type)}


def _entity(entity_type: type[_Entity], values: dict[str, Any]) -> _Entity:
    if "names" in values:
        # A record of format 1 has each name as an object.
        values["names"] = [Name(**name) if isinstance(name, dict) else Name(*name) for name in values["names"]]
    return entity_type(**_frozen(values))


def _frozen(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
