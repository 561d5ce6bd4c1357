"""Walks over the concepts, where an inferred edge counts as much as an asserted one."""

import unicodedata
from collections import deque
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from typing import NamedTuple

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.model import Concept, Ontology, local_name, readable_name

_SOURCES_BY_STRENGTH = (("label", "iri"), ("synonym",), ("related", "individual"))


class Step(NamedTuple):
    child: str
    parent: str
    inferred: bool


def reachable(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """The starts and all that they lead to, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


class Hierarchy:
    """Equivalent concepts are each other's parents and children. No concept is its own ancestor."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._up: dict[str, dict[str, bool]] = {iri: {} for iri in ontology.concepts}
        self._down: dict[str, list[str]] = {iri: [] for iri in ontology.concepts}
        for concept in ontology.concepts.values():
            self._link(concept.iri, concept.parents, concept.equivalents, inferred=False)
        for concept in ontology.concepts.values():
            self._link(concept.iri, concept.inferred_parents, concept.inferred_equivalents, inferred=True)

    def _link(self, iri: str, parents: tuple[str, ...], equivalents: tuple[str, ...], inferred: bool) -> None:
        edges = [(iri, other) for other in parents + equivalents] + [(other, iri) for other in equivalents]
        for child, parent in edges:
            if child != parent and child in self._up and parent in self._up and parent not in self._up[child]:
                self._up[child][parent] = inferred
                self._down[parent].append(child)

    def parents(self, iri: str) -> list[str]:
        return list(self._up[iri])

    def children(self, iri: str) -> list[str]:
        return list(self._down[iri])

    def ancestors(self, iri: str) -> list[str]:
        """Nearest first."""
        return reachable([iri], self._up.__getitem__)[1:]

    def subtrees(self, iris: Iterable[str]) -> list[str]:
        """These concepts and all below them."""
        return reachable(iris, self._down.__getitem__)

    def path_up(self, iri: str, targets: Collection[str]) -> list[Step]:
        """The shortest way up to any target: empty if `iri` is one, or is below none."""
        arrivals: dict[str, Step | None] = {iri: None}
        queue = deque([iri])
        while queue and queue[0] not in targets:
            child = queue.popleft()
            for parent, inferred in self._up[child].items():
                if parent not in arrivals:
                    arrivals[parent] = Step(child, parent, inferred)
                    queue.append(parent)
        steps: list[Step] = []
        step = arrivals[queue[0]] if queue else None
        while step:
            steps.append(step)
            step = arrivals[step.child]
        return steps[::-1]

    def find(self, name: str) -> list[str]:
        """The concepts meant by an IRI, a CURIE, a local name or a name. A label outranks a synonym."""
        concepts = self.ontology.concepts
        iri = self._expand(name.strip())
        if iri in concepts:
            return [iri]
        wanted = {_fold(name), _fold(iri)}
        for sources in _SOURCES_BY_STRENGTH:
            found = [c.iri for c in concepts.values() if wanted & set(map(_fold, _spellings(c, sources)))]
            if found:
                return found
        raise OntologyError(f"{self.ontology.source} has no concept {name!r}. {self._advice(name)}")

    def _expand(self, name: str) -> str:
        prefix, colon, rest = name.partition(":")
        if colon and prefix in self.ontology.prefixes:
            return self.ontology.prefixes[prefix] + rest
        return name.removeprefix("<").removesuffix(">")

    def _advice(self, name: str) -> str:
        wanted = {_fold(name), _fold(local_name(name))}
        if any(_fold(readable_name(iri)) in wanted for iri in self.ontology.unsatisfiable):
            return "That class is unsatisfiable; mend its axioms."
        spellings = {_fold(n.text): n.text for concept in self.ontology.concepts.values() for n in concept.names}
        near = get_close_matches(_fold(local_name(name)), spellings, n=3, cutoff=0.6)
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
