"""Which concepts make the topic, how much each counts, and which one a user means by a name."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.model import Concept, Ontology, local_name, readable_name

_SOURCES_BY_STRENGTH = (("label", "iri"), ("synonym",), ("related", "individual"))
_LEAST_LIKENESS = 0.6  # of a misspelt name to one that is offered instead


def topic_concepts(ontology: Ontology, focus: Sequence[str] = ()) -> dict[str, float]:
    """Each concept of the topic with its weight, in the ontology's order."""
    concepts = ontology.concepts.values()
    focused = [iri for name in focus for iri in find_concepts(ontology, name)] or [c.iri for c in concepts if c.focus]
    chosen = set(ontology.graph.subtrees(focused) if focused else ontology.concepts) - excluded_concepts(ontology)
    if not chosen:
        cause = "kg:exclude removes every concept in focus; take one such annotation away"
        raise OntologyError(f"{ontology.source} gives no topic: {cause if concepts else 'it has no concepts'}.")
    weights = _inherited_weights(ontology)
    topic = {iri: weights.get(iri, 1.0) for iri in ontology.concepts if iri in chosen}
    if not any(topic.values()):
        raise OntologyError(f"{ontology.source} gives no topic: every concept in focus has kg:weight 0; raise one.")
    return topic


def excluded_concepts(ontology: Ontology) -> set[str]:
    """The concepts with kg:exclude, and all below them."""
    marked = [iri for iri, concept in ontology.concepts.items() if concept.exclude]
    return set(ontology.graph.subtrees(marked)) if marked else set()


def _inherited_weights(ontology: Ontology) -> dict[str, float]:
    """A concept takes the weight of its most specific weighted ancestor; of several such, the largest."""
    own = {iri: concept.weight for iri, concept in ontology.concepts.items() if concept.weight is not None}
    givers: dict[str, list[str]] = {}
    for giver in own:
        for heir in ontology.graph.subtrees([giver], without=own):
            givers.setdefault(heir, []).append(giver)
    rivals = {giver for several in givers.values() if len(several) > 1 for giver in several}
    above = {giver: set(ontology.graph.ancestors(giver)) for giver in rivals}

    def overridden(giver: str, among: list[str]) -> bool:
        return any(other != giver and giver in above[other] and other not in above[giver] for other in among)

    return {heir: max(own[g] for g in among if not overridden(g, among)) for heir, among in givers.items()}


def find_concepts(ontology: Ontology, name: str) -> list[str]:
    """The concepts meant by an IRI, a CURIE, a local name or a name. A label outranks a synonym."""
    iri = _expanded(name.strip(), ontology.prefixes)
    if iri in ontology.concepts:
        return [iri]
    wanted = {_fold(name), _fold(iri)}
    for sources in _SOURCES_BY_STRENGTH:
        found = [c.iri for c in ontology.concepts.values() if wanted.intersection(map(_fold, _spellings(c, sources)))]
        if found:
            return found
    raise OntologyError(f"{ontology.source} has no concept {name!r}. {_advice(ontology, name)}")


def _expanded(name: str, prefixes: dict[str, str]) -> str:
    prefix, colon, rest = name.partition(":")
    if colon and prefix in prefixes:
        return prefixes[prefix] + rest
    return name.removeprefix("<").removesuffix(">")


def _advice(ontology: Ontology, name: str) -> str:
    wanted = {_fold(name), _fold(local_name(name))}
    if any(_fold(readable_name(iri)) in wanted for iri in ontology.unsatisfiable):
        return "That class is unsatisfiable; mend its axioms."
    spellings = {_fold(n.text): n.text for concept in ontology.concepts.values() for n in concept.names}
    near = get_close_matches(_fold(local_name(name)), spellings, n=3, cutoff=_LEAST_LIKENESS)
    if not near:
        return "`kgcrawl check` lists the concepts."
    return f"Did you mean {' or '.join(repr(spellings[key]) for key in near)}?"


def _spellings(concept: Concept, sources: tuple[str, ...]) -> list[str]:
    texts = [name.text for name in concept.names if name.source in sources]
    if "iri" in sources:
        local = readable_name(concept.iri)
        texts += [concept.iri, concept.label, local, local.replace("_", ":")]  # the last is how OBO writes an id
    return texts


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
