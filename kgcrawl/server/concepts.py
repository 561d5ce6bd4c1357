"""A topic's concept graph, as a reader browses it: by name, and as a tree."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.concept_graph import EQUIVALENT, HYPERNYM, SEMEME, SENSE
from kgcrawl.ontology.model import Name, readable_name
from kgcrawl.ontology.scope import find_concepts
from kgcrawl.topic.model import Topic

_NAME_SEPARATOR = "\n"


class Placement(NamedTuple):
    """Why a concept stands where it does in the tree."""

    inferred: bool = False  # only the reasoner puts it under this parent
    equivalents: tuple[tuple[str, bool], ...] = ()  # each with whether only the reasoner says so


class Concepts:
    """The concepts of a topic, with what the views ask of its graph."""

    def __init__(self, topic: Topic) -> None:
        self.topic, self.graph = topic, topic.graph
        self.all, self.individuals = topic.ontology.concepts, topic.ontology.individuals
        self.children = cache(self.graph.tree_children)  # in the tree; those of None are its roots
        self._ancestry = cache(lambda iri: frozenset(self.graph.with_ancestors([iri] if iri in self.all else [])))
        self._names = {iri: _folded(_NAME_SEPARATOR.join(["", *self._spellings(iri), ""])) for iri in self.all}
        self._sememes = {
            iri: _folded(" ".join(sememe for sense in senses for sememe in sense.sememes))
            for iri, senses in topic.senses.items()
        }

    def with_ancestors(self, iris: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*map(self._ancestry, iris))

    def name(self, iri: str, language: str) -> Name:
        """The label of a concept, individual or property, in this language if it has one."""
        entity = self.all.get(iri) or self.individuals.get(iri)
        if entity is None:
            return Name(self.topic.ontology.label(iri))
        labels = [name for name in entity.names if name.source == "label"] or [Name(entity.label)]
        return min(labels, key=lambda name: (name.language != language, name.text != entity.label))

    def called(self, name: str) -> list[str]:
        """The concepts meant by an IRI, a CURIE or a name."""
        # `find_concepts` reads every name, and then compares them all for its advice. So it gets only the candidates.
        ontology, (prefix, _, rest) = self.topic.ontology, name.partition(":")
        spellings = (name, name.strip("<>"), ontology.prefixes.get(prefix, f"{prefix}:") + rest)
        candidates = {iri: self.all[iri] for text in spellings for iri in self._by_spelling.get(_spaced(text), ())}
        try:
            return find_concepts(replace(ontology, concepts=candidates), name)
        except OntologyError:
            return []

    def other_names(self, iri: str, language: str) -> list[str]:
        names = dict.fromkeys(name.text for name in self.all[iri].names if name.source != "individual")
        names.pop(self.name(iri, language).text, None)
        return list(names)

    def placement(self, iri: str, parent: str | None) -> Placement:
        twins = tuple((twin, edge["inferred"]) for _, twin, edge in self.graph.edges(EQUIVALENT, iri))
        if parent is None:
            return Placement(False, twins)
        if parent in self.graph.parents(iri):
            return Placement(self.graph.is_inferred(iri, parent), twins)
        # It stands here because it, or the parent, is equivalent to another.
        return Placement(any(step.inferred for step in self.graph.path_up(iri, [parent])), twins)

    def trail(self, iri: str, parent: str | None = None) -> list[str]:
        """The concepts above one in the tree, from a root down. It goes through `parent`, if that is one."""
        parents = self.tree_parents(iri)
        paths = deque([above] for above in ([parent] if parent in parents else parents))
        seen = {iri}
        while paths:
            path = paths.popleft()
            higher = self.tree_parents(path[0])
            if not higher:
                return path
            paths += [[above, *path] for above in higher if above not in seen]
            seen.update(higher)
        return []

    def tree_parents(self, iri: str) -> list[str]:
        """The concepts under which the tree shows this one."""
        return [above for above in self.graph.ancestors(iri) if iri in self.children(above)]

    def with_meaning(self, node: str) -> list[str]:
        """The concepts that have this sense, or a sense with this sememe or one below it."""
        network, reached = self.graph.network, [node]
        seen = {node}
        for target in reached:
            edges = network.in_edges([target], data="relation")
            sources = {source for source, _, relation in edges if relation in (SENSE, SEMEME, HYPERNYM)}
            reached += sources - seen
            seen |= sources
        return [iri for iri in reached if iri in self.all]

    def matching(self, iris: Iterable[str], search: str) -> list[str]:
        """Those whose names or sememes have all the words. Closer matches come first; equal ones keep their order."""
        words = _folded(search).split()
        phrase = " ".join(words)
        whole_words, word_start = (re.compile(rf"(?<!\w){re.escape(phrase)}{end}") for end in (r"(?!\w)", ""))

        def distance(iri: str) -> list[bool]:
            names = self._names[iri]
            return [
                _NAME_SEPARATOR + phrase + _NAME_SEPARATOR not in names,
                not whole_words.search(names),
                not word_start.search(names),
                phrase not in names,
            ]

        found = [i for i in iris if all(word in self._names[i] or word in self._sememes.get(i, "") for word in words)]
        return sorted(found, key=distance) if words else found

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        concepts: dict[str, list[str]] = {}
        for iri in self.all:
            for spelling in (iri, *self._spellings(iri)):
                concepts.setdefault(_spaced(spelling), []).append(iri)
        return concepts

    def _spellings(self, iri: str) -> list[str]:
        concept, local = self.all[iri], readable_name(iri)
        obo_id = local.replace("_", ":")
        return [concept.label, *(name.text for name in concept.names), local, obo_id]


def _folded(text: str) -> str:
    """The form in which searches compare."""
    return unicodedata.normalize("NFKC", text).casefold()


def _spaced(text: str) -> str:
    return " ".join(_folded(text).split())
