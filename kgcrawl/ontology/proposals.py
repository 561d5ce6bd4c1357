"""Tell the user's part of an alignment file from what `kgcrawl align` proposed in it.

A proposal is a kg:proposedSense on a concept, and an individual that records it. The individual's IRI ends in a digest
of the value, so a value with another digest has been edited, and a record whose value is gone has been rejected.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from rdflib import OWL, RDF, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from kgcrawl.ontology.model import ALIGNMENT
from kgcrawl.ontology.seals import is_sealed
from kgcrawl.ontology.triples import KG, Triple, is_in, named, new_graph, text_of, values

RECORD = "urn:kgcrawl:proposal:"
# Lists the concepts that the file declares only so that Protégé saves their annotations.
BORROWED = URIRef(RECORD + "concepts")
UNCORRECTED = "proposals"  # the kind of seal on an alignment that has nothing of the user's
_AXIOM_PARTS = (RDF.type, OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget, KG.proposalNote)
_DIGEST = re.compile(r"(?<=[-\[])[0-9a-f]{8}(?=\]?$)")


def digest(value: str) -> str:
    return hashlib.sha256("".join(value.split()).encode(errors="replace")).hexdigest()[:8]


def without_proposals(data: bytes) -> bytes:
    """Only the header of an alignment that nobody has corrected, as the rest is large and says nothing."""
    iri = re.search(rf'[<"]({ALIGNMENT}[\w%.~-]+)[>"]'.encode(), data) if is_sealed(data, UNCORRECTED) else None
    if iri is None:
        return data
    own = iri[1].decode()
    aligned = unquote(own.removeprefix(ALIGNMENT))
    return f"<{own}> a <{OWL.Ontology}> ; <{OWL.imports}> <{aligned}> ; <{KG.ontology}> <{aligned}> .".encode()


def users_part(graph: Graph, iri: str) -> Graph:
    """The graph without proposals. An edited one has become kg:sense, and a deleted one kg:notSense."""
    is_alignment = iri.startswith(ALIGNMENT)
    if not is_alignment and (None, KG.proposedSense, None) not in graph:
        return graph
    notes = _notes(graph)
    borrowed = values(graph, BORROWED, KG.concept) if is_alignment else []
    ours = {(concept, RDF.type, kind) for concept in borrowed for kind in (OWL.Class, OWL.NamedIndividual)}
    proposing = {KG.proposedSense, KG.proposalNote}
    kept = [
        (subject, predicate, value)
        for subject, predicate, value in graph
        if not (subject in notes or is_in(subject, (RECORD, KG)) or predicate in proposing)
        and (subject, predicate, value) not in ours
    ]
    return new_graph([*kept, *_remarks(graph, notes), *_corrections(graph)])


def has_corrections(graph: Graph, iri: str) -> bool:
    """Whether the user's part says anything beyond the header that `align` writes, with its one import."""
    header = values(graph, URIRef(iri), RDF.type, KG.ontology)
    # Protégé may declare the built-in terms that a file uses.
    idle = [subject for subject in graph.subjects(RDF.type) if is_in(subject, "http://www.w3.org/")]
    return len(graph) > len(header) + len(idle) + 1


def _notes(graph: Graph) -> set[Node]:
    """The nodes that annotate a proposal, even one whose property has been changed to kg:sense."""
    return {*graph.subjects(KG.proposalNote), *graph.subjects(OWL.annotatedProperty, KG.proposedSense)}


def _remarks(graph: Graph, notes: set[Node]) -> Iterator[Triple]:
    """What the user wrote on a proposal moves to its concept, as the proposal may not come again."""
    for node in sorted(node for node in notes if isinstance(node, BNode)):
        for concept in named(graph.objects(node, OWL.annotatedSource)):
            for predicate, value in graph.predicate_objects(node):
                if predicate not in _AXIOM_PARTS:
                    yield concept, predicate, value


def _corrections(graph: Graph) -> Iterator[Triple]:
    shown: dict[Node, set[str]] = defaultdict(set)  # on each concept, as the user left them
    recorded: dict[Node, set[str]] = defaultdict(set)
    digests: dict[Node, set[str]] = defaultdict(set)
    for subject, value in graph.subject_objects(KG.proposedSense):
        if not is_in(subject, RECORD):
            shown[subject].add(text_of(value))
            continue
        for concept in named(graph.objects(subject, KG.concept)):
            recorded[concept].add(text_of(value))
            digests[concept].update(_DIGEST.findall(str(subject)))
    for node, note in graph.subject_objects(KG.proposalNote):  # in case the records were deleted
        for concept in named(graph.objects(node, OWL.annotatedSource)):
            digests[concept].update(_DIGEST.findall(text_of(note)))
    cleared = not shown and len(recorded) > 1  # to clear them all is to tidy up, and says nothing of any one
    for subject in sorted({*shown, *recorded}, key=str):
        now, before = shown[subject] - {""}, recorded[subject] - {""}
        edited = {value for value in now | before if digest(value) not in digests[subject]}
        standing = set(map(digest, [*now, *edited, *map(text_of, graph.objects(subject, KG.sense))]))
        deleted = {value for value in before if digest(value) not in standing}
        yield from ((subject, KG.sense, Literal(value)) for value in sorted(edited))
        if len(deleted) > len(edited) and not cleared:
            yield from ((subject, KG.notSense, Literal(value)) for value in sorted(deleted))
