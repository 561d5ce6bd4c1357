"""From a file and its imports to an Ontology: the path taken when nothing is cached."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import networkx
from rdflib import Graph, URIRef

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.entities import Entities
from kgcrawl.ontology.files import CATALOG
from kgcrawl.ontology.imports import Closure, Document
from kgcrawl.ontology.limits import MAX_CONCEPTS, too_large
from kgcrawl.ontology.model import ALIGNMENT, SUGGESTIONS, Ontology, namespace_of, readable_name
from kgcrawl.ontology.reasoning import Inferences, classify
from kgcrawl.ontology.steering import Steering
from kgcrawl.ontology.taxonomy import all_classes, declared_classes
from kgcrawl.ontology.triples import KG, clean_iri, new_graph, pairs

_PREFIX_NAME = re.compile(r"[^\W\d_]([\w.-]*[\w-])?")
_MOST_LISTED = 20


def build(closure: Closure, source: str, seconds: float) -> tuple[Ontology, float | None]:
    """The ontology, reasoned over for at most `seconds`, and the time at which to try reasoning again, if any."""
    documents = [document for document in closure.documents if not document.is_vocabulary]
    if closure.documents[0] not in documents:
        raise OntologyError(f"{source} is kgcrawl's own vocabulary, not a topic. Name an ontology of your subject.")
    declared = {document: declared_classes(document.graph) for document in closure.documents}
    if len(set().union(*declared.values())) > MAX_CONCEPTS:
        raise too_large(source, MAX_CONCEPTS, "classes")
    graph = _merged(documents)
    steering = Steering([document.graph for document in _importers_first(documents, closure)])
    inferences = classify(graph, seconds)
    entities = Entities(graph, inferences)
    concepts = {iri: steering.apply(concept) for iri, concept in entities.concepts.items()}
    if not concepts:
        raise OntologyError(f"{source} {_why_empty(closure, inferences)}")
    layers = layers_of(closure)
    accepted = [document for document in documents if document.iri.startswith(SUGGESTIONS)]
    own = set().union(*(declared[document] for document in [*layers, *accepted]))
    files = [*((document.iri, document) for document in closure.documents), *closure.resolved.items()]
    notes = [*_notes(closure, inferences), *_orphans(accepted, declared), *steering.oversights(concepts)]
    ontology = Ontology(
        iri=layers[-1].iri,
        source=source,
        concepts=concepts,
        prefixes=_prefixes(layers[-1], documents, own.intersection(concepts) or concepts),
        seeds=steering.seeds(),
        reasoning=inferences.step,
        notes=tuple(" ".join(note.split()) for note in notes),
        inconsistent=inferences.inconsistent,
        unsatisfiable=tuple(inferences.unsatisfiable),
        missing_imports=tuple(closure.missing),
        imported=tuple(iri for iri in concepts if iri not in own),
        documents={iri: str(document.path) for iri, document in files},
        individuals=entities.individuals,
        properties=entities.properties,
        relations=entities.relations,
        digest="not yet",
    )
    return replace(ontology, digest=ontology.content_digest(layers[-1].path.as_uri())), inferences.retry_at


def _importers_first(documents: list[Document], closure: Closure) -> list[Document]:
    """Each file before all that it imports, by whatever way. Otherwise, and in a cycle, the nearest comes first."""
    imports = networkx.DiGraph(
        {d: [closure.resolved[iri] for iri in d.imports if iri in closure.resolved] for d in closure.documents}
    )
    groups = networkx.condensation(imports)
    members = {group: sorted(found, key=closure.documents.index) for group, found in groups.nodes(data="members")}
    order = networkx.lexicographical_topological_sort(groups, lambda group: closure.documents.index(members[group][0]))
    return [document for group in order for document in members[group] if document in documents]


def _merged(documents: list[Document]) -> Graph:
    if len(documents) == 1:
        return documents[0].graph
    return new_graph(triple for document in documents for triple in document.graph)


def layers_of(closure: Closure) -> list[Document]:
    """The file and, while it only annotates its one import as an alignment does, that import. The topic is last."""
    layers = [closure.documents[0]]
    while True:
        ours = layers[-1].iri.startswith((ALIGNMENT, SUGGESTIONS))
        imports = {closure.resolved[iri] for iri in layers[-1].imports if iri in closure.resolved}
        imports = {document for document in imports if not document.is_vocabulary}
        if not ours:
            imports = {document for document in imports if not document.iri.startswith((ALIGNMENT, SUGGESTIONS))}
        elif len(imports) > 1:  # the user has added imports
            subjects = set(map(str, layers[-1].graph.objects(URIRef(layers[-1].iri), KG.ontology)))
            imports = {document for document in imports if document.iri in subjects}
        if len(imports) != 1 or not imports.isdisjoint(layers) or not (ours or _only_annotates(layers, closure)):
            return layers
        layers.append(imports.pop())


def _only_annotates(layers: list[Document], closure: Closure) -> bool:
    """A class or two added while correcting an alignment does not make it the topic."""
    document, others = layers[-1], [other.graph for other in closure.documents if other not in layers]
    elsewhere = set().union(*(all_classes(graph) for graph in others))
    aligned = {str(iri) for iri, _ in pairs(document.graph, KG.sense, KG.notSense)} & elsewhere
    return len(declared_classes(document.graph) - elsewhere) <= len(aligned)


def _prefixes(main: Document, documents: list[Document], own: Collection[str]) -> dict[str, str]:
    prefixes: dict[str, str] = {}
    for document in [main, *documents]:
        for name, namespace in document.prefixes.items():
            if _PREFIX_NAME.fullmatch(name) and ":" in namespace:
                prefixes.setdefault(name, clean_iri(namespace))
    counts = Counter(map(namespace_of, sorted(own)))
    default = main.prefixes.get("", "")
    return {"": default if default in counts else counts.most_common(1)[0][0], **dict(sorted(prefixes.items()))}


def _notes(closure: Closure, inferences: Inferences) -> list[str]:
    cure = f"Put its file beside the ontology, or list it in {CATALOG}."
    notes = [f"The import {iri} is missing. {cure}" for iri in closure.missing]
    notes += [
        f"Skipped in {d.path.name}, as unreadable: {_listing(d.skipped)}." for d in closure.documents if d.skipped
    ]
    notes += [*closure.notes, *inferences.notes]
    if inferences.unsatisfiable:
        notes.append(f"Unsatisfiable, and left out of the topic: {_names(inferences.unsatisfiable)}.")
    return notes


def _orphans(accepted: list[Document], declared: dict[Document, set[str]]) -> Iterator[str]:
    """A term whose parent has been renamed or deleted would leave the focus unseen."""
    for document in accepted:
        others = [other for other in declared if other is not document]
        undeclared = document.borrowed().difference(*(declared[other] for other in others))
        if undeclared and (lost := undeclared.difference(*(all_classes(other.graph) for other in others))):
            cure = "Give its terms another parent there."
            yield f"{document.path.name} builds on {_names(sorted(lost))}, which the ontology does not have. {cure}"


def _why_empty(closure: Closure, inferences: Inferences) -> str:
    if inferences.unsatisfiable:
        return f"has only unsatisfiable classes: {_names(inferences.unsatisfiable)}. Mend their axioms."
    if closure.missing:
        return f"has no classes, and its import {closure.missing[0]} is missing. Put that file beside it."
    return "has no classes or SKOS concepts to make a topic of. Add some, or name another file."


def _names(iris: Sequence[str]) -> str:
    return _listing([readable_name(iri) for iri in iris])


def _listing(items: Sequence[str]) -> str:
    shown = ", ".join(items[:_MOST_LISTED])
    return shown if len(items) <= _MOST_LISTED else f"{shown} and {len(items) - _MOST_LISTED:,} more"
