"""An alignment as SSSOM/TSV, with its metadata embedded."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import count
from urllib.parse import quote

from kgcrawl.ontology.model import Concept, namespace_of
from kgcrawl.ontology.seals import blank_seal, sealed
from kgcrawl.rdf.spreadsheet import safe_cell
from kgcrawl.topic.model import ChosenSense, Topic
from kgcrawl.version import __version__
from kgcrawl.vocabulary import sememe_iri

_COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label"),
    *("mapping_justification", "confidence", "match_string", "comment"),
)
_OURS = {"sememe": sememe_iri(""), "sense": "urn:kgcrawl:sense:"}
_BUILT_IN = ("owl", "rdf", "rdfs", "semapv", "skos", "sssom", "xsd", "linkml")
_BY_USER = "semapv:ManualMappingCuration"

_Row = dict[str, object]


def mapping_table(topic: Topic, iri: str) -> bytes:
    concepts = topic.ontology.concepts.values()
    namespaces = _namespaces(topic)
    rows: list[_Row] = []
    for concept in concepts:
        namespace = _namespace(concept.iri)
        subject = {"subject_id": f"{namespaces[namespace]}:{concept.iri.removeprefix(namespace)}"}
        rows += [subject | {"subject_label": concept.label} | row for row in _mappings(concept, topic)]
    columns = [column for column in _COLUMNS if not rows or any(column in row for row in rows)]
    text = io.StringIO()
    text.writelines(f"#{line}\n" for line in _metadata(iri, _OURS | {name: ns for ns, name in namespaces.items()}))
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([columns, *([safe_cell(row.get(column, "")) for column in columns] for row in rows)])
    return sealed(text.getvalue().encode(errors="replace"), "align")


def _metadata(iri: str, prefixes: dict[str, str]) -> list[str]:
    """A JSON string is a YAML string too."""
    slots = {
        "mapping_set_id": iri,
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": "kgcrawl",
        "mapping_tool_version": __version__,
        "comment": f"An edited copy of this table is neither read nor replaced {blank_seal('align')}.",
    }
    return [
        "curie_map:",
        *(f"  {json.dumps(name)}: {json.dumps(prefixes[name], ensure_ascii=False)}" for name in sorted(prefixes)),
        *(f"{slot}: {json.dumps(value)}" for slot, value in slots.items()),
    ]


def _namespace(iri: str) -> str:
    return namespace_of(iri) or iri


def _namespaces(topic: Topic) -> dict[str, str]:
    """A prefix for each namespace of the concepts: the ontology's own, where SSSOM allows it."""
    usable = ((name, namespace) for name, namespace in topic.ontology.prefixes.items() if name and name.isascii())
    known = {namespace: name for name, namespace in usable if name not in (*_OURS, *_BUILT_IN)}
    free = (f"topic{number or ''}" for number in count() if f"topic{number or ''}" not in known.values())
    used = dict.fromkeys(map(_namespace, topic.ontology.concepts))
    return {namespace: known.get(namespace) or next(free) for namespace in used}


def _mappings(concept: Concept, topic: Topic) -> Iterator[_Row]:
    yield from map(_chosen, topic.senses.get(concept.iri, ()))
    for value in concept.not_senses:
        yield _object(value) | {
            "predicate_id": "skos:closeMatch",
            "predicate_modifier": "Not",
            "mapping_justification": _BY_USER,
        }


def _chosen(sense: ChosenSense) -> _Row:
    remarks = [f"Sememes: {', '.join(sense.sememes)}."]
    remarks += [f"Or {definition} ({confidence:.2f})." for definition, confidence in sense.alternatives]
    return _object(sense.definition) | {
        "predicate_id": "skos:closeMatch" if sense.whole else "skos:relatedMatch",
        "mapping_justification": _BY_USER if sense.pinned else "semapv:CompositeMatching",
        "confidence": min(1.0, sense.confidence),
        "match_string": sense.word.replace("|", " "),  # which would part two values
        "comment": " ".join(remarks),
    }


def _object(value: str) -> _Row:
    kind = "sense" if value.startswith("{") else "sememe"
    return {"object_id": f"{kind}:{quote(value, safe='', errors='replace')}", "object_label": value}
