"""From a file and its imports to an Ontology: the path taken when nothing is cached."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.graph import OWL, Graph
from kgcrawl.ontology.hierarchy import reachable
from kgcrawl.ontology.imports import CATALOG, VOCABULARY, Closure, Document
from kgcrawl.ontology.model import Concept, Ontology, namespace_of, readable_name
from kgcrawl.ontology.names import Naming
from kgcrawl.ontology.proposals import ALIGNMENT, SUGGESTIONS
from kgcrawl.ontology.reasoning import Outcome, classify
from kgcrawl.ontology.steering import Steering
from kgcrawl.ontology.syntaxes import clean_iri
from kgcrawl.ontology.taxonomy import all_classes, asserted_taxonomy, declared_classes, deprecated, thesaurus_concepts
from kgcrawl.vocabulary import KG

_PREFIX_NAME = re.compile(r"[^\W\d_]([\w.-]*[\w-])?")


def build(closure: Closure, source: str, seconds: float) -> tuple[Ontology, float | None]:
    """The ontology, reasoned over for at most `seconds`, and the time at which to try reasoning again, if any."""
    documents = [document for document in closure.documents if document.iri.rstrip("#") != VOCABULARY]
    if closure.documents[0] not in documents:
        raise OntologyError(f"{source} is kgcrawl's own vocabulary, not a topic. Name an ontology of your subject.")
    graph = documents[0].graph if len(documents) == 1 else Graph(t for d in documents for t in d.graph.triples)
    steering = Steering([document.graph for document in documents])
    outcome = classify(graph, seconds)
    concepts = {concept.iri: steering.apply(concept) for concept in _concepts(graph, outcome)}
    if not concepts:
        raise OntologyError(f"{source} {_why_empty(closure, outcome)}")
    layers = layers_of(closure)
    accepted = [document for document in documents if document.iri.startswith(SUGGESTIONS)]
    own = set().union(*(declared_classes(document.graph) for document in [*layers, *accepted]))
    ontology = Ontology(
        iri=layers[-1].iri,
        source=source,
        concepts=concepts,
        prefixes=_prefixes(layers[-1], documents, own.intersection(concepts) or concepts),
        seeds=steering.seeds(),
        reasoning=outcome.step,
        notes=tuple(" ".join(note.split()) for note in [*_notes(closure, outcome), *steering.oversights(concepts)]),
        inconsistent=outcome.inconsistent,
        unsatisfiable=outcome.unsatisfiable,
        missing_imports=tuple(closure.missing),
        imported=tuple(iri for iri in concepts if iri not in own),
        documents={
            iri: str(d.path) for iri, d in [*((d.iri, d) for d in closure.documents), *closure.resolved.items()]
        },
        digest="pending",
    )
    return replace(ontology, digest=ontology.content_digest(layers[-1].path.as_uri())), outcome.retry_at


def _concepts(graph: Graph, outcome: Outcome) -> list[Concept]:
    asserted, inferred, naming = asserted_taxonomy(graph), outcome.taxonomy, Naming(graph)
    classes, retired = all_classes(graph), deprecated(graph)
    thesaurus = thesaurus_concepts(graph).difference(graph.typed(OWL + "Class"))
    kept = classes - retired - set(outcome.unsatisfiable)

    def concept(iri: str) -> Concept:
        parents, equivalents = asserted.kept_parents(iri, kept), asserted.kept_equivalents(iri, kept)
        new_parents = inferred.kept_parents(iri, kept) - parents
        new_equivalents = inferred.kept_equivalents(iri, kept) - equivalents
        entailed = set(reachable([iri], asserted.above)) if new_parents or new_equivalents else set()
        mutual = {twin for twin in new_equivalents & entailed if iri in reachable([twin], asserted.above)}
        individuals = asserted.members.get(iri, set()) | inferred.members.get(iri, set())
        return Concept(
            iri=iri,
            label=naming.label(iri),
            names=naming.of_class(iri, individuals - classes - retired),
            parents=tuple(sorted(parents)),
            inferred_parents=tuple(sorted(new_parents - entailed)),
            equivalents=tuple(sorted(equivalents)),
            inferred_equivalents=tuple(sorted(new_equivalents - mutual)),
            description=naming.description(iri),
            is_thesaurus_term=iri in thesaurus,
        )

    return [concept(iri) for iri in sorted(kept)]


def layers_of(closure: Closure) -> list[Document]:
    """The file and, while it only annotates its one import as an alignment does, that import. The topic is last."""
    layers = [closure.documents[0]]
    while True:
        ours = layers[-1].iri.startswith((ALIGNMENT, SUGGESTIONS))
        imports = {closure.resolved[iri] for iri in layers[-1].imports if iri in closure.resolved}
        imports = {document for document in imports if document.iri.rstrip("#") != VOCABULARY}
        if not ours:
            imports = {document for document in imports if not document.iri.startswith((ALIGNMENT, SUGGESTIONS))}
        elif len(imports) > 1:  # the user has added imports
            subjects = layers[-1].graph.values(layers[-1].iri, KG + "ontology")
            imports = {document for document in imports if document.iri in subjects}
        if len(imports) != 1 or not imports.isdisjoint(layers) or not (ours or _only_annotates(layers, closure)):
            return layers
        layers.append(imports.pop())


def _only_annotates(layers: list[Document], closure: Closure) -> bool:
    """A class or two added while correcting an alignment does not make it the topic."""
    document, others = layers[-1], [other.graph for other in closure.documents if other not in layers]
    elsewhere = set().union(*(all_classes(graph) for graph in others))
    aligned = {iri for iri, _ in document.graph.pairs(KG + "sense", KG + "notSense")} & elsewhere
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


def _notes(closure: Closure, outcome: Outcome) -> list[str]:
    cure = f"Put its file beside the ontology, or list it in {CATALOG}."
    notes = [*(f"The import {iri} is missing. {cure}" for iri in closure.missing), *closure.notes, *outcome.notes]
    if outcome.unsatisfiable:
        notes.append(f"Unsatisfiable, and left out of the topic: {_listing(outcome.unsatisfiable)}.")
    return notes


def _why_empty(closure: Closure, outcome: Outcome) -> str:
    if outcome.unsatisfiable:
        return f"has only unsatisfiable classes: {_listing(outcome.unsatisfiable)}. Mend their axioms."
    if closure.missing:
        return f"has no classes, and its import {closure.missing[0]} is missing. Put that file beside it."
    return "has no classes or SKOS concepts to make a topic of. Add some, or name another file."


def _listing(iris: tuple[str, ...], most: int = 20) -> str:
    names = ", ".join(map(readable_name, iris[:most]))
    return names if len(iris) <= most else f"{names} and {len(iris) - most} more"
