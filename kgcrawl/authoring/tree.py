"""The concepts of a topic as lines of a tree."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx

from kgcrawl.authoring.check import CheckedConcept

_WHOLE_TREE = 130  # lines; a longer tree is cut to about _CUT_TREE
_CUT_TREE = 60
_MOST_CHILDREN = 12
_DEEPEST_INDENT = 30
_TOP = ""


class _Edge(NamedTuple):
    child: str
    inferred: bool = False
    equivalent: bool = False


class Tree:
    """A concept stands under each of its parents, and is opened under the one that is nearest the top."""

    def __init__(self, concepts: Sequence[CheckedConcept]) -> None:
        in_topic = {concept.iri for concept in concepts if concept.weight is not None}
        self._concepts = {
            concept.iri: concept
            for concept in sorted(concepts, key=lambda concept: (concept.label.casefold(), concept.iri))
            if concept.iri in in_topic or in_topic.intersection(concept.parents + concept.inferred_parents)
        }
        self._edges: dict[str, list[_Edge]] = {iri: [] for iri in [_TOP, *self._concepts]}
        for concept in self._concepts.values():
            self._link(concept)
        self._downwards = networkx.DiGraph({iri: [edge.child for edge in self._edges[iri]] for iri in self._concepts})
        self._add_roots()

    def _link(self, concept: CheckedConcept) -> None:
        for others, inferred, equivalent in (
            (concept.parents, False, False),
            (concept.inferred_parents, True, False),
            (concept.equivalents, False, True),
            (concept.inferred_equivalents, True, True),
        ):
            for other in others:
                if other in self._concepts and not self._concepts[other].excluded:
                    self._edges[other].append(_Edge(concept.iri, inferred, equivalent))

    def _add_roots(self) -> None:
        """Those without a parent and then, for equivalents or a cycle at the top, whatever is still out of reach."""
        below = {edge.child for edges in self._edges.values() for edge in edges}
        strictly_below = {edge.child for edges in self._edges.values() for edge in edges if not edge.equivalent}
        reached: set[str] = set()
        for iri in sorted(self._concepts, key=lambda iri: (iri in below, iri in strictly_below)):
            if iri not in reached:
                self._edges[_TOP].append(_Edge(iri))
                reached.update([iri], networkx.descendants(self._downwards, iri))

    def lines(self, everything: bool) -> Iterator[str]:
        shown = self._shown(everything or sum(map(len, self._edges.values())) <= _WHOLE_TREE)
        stack: list[tuple[int, str, _Edge | int]] = [(-1, _TOP, _Edge(_TOP))]
        while stack:
            depth, parent, edge = stack.pop()
            indent = "  " * min(depth, _DEEPEST_INDENT)
            if isinstance(edge, int):
                yield f"{indent}... {edge:,} more"
                continue
            home, edges, left_out = shown.get(edge.child, (None, [], 0))
            if edge.child != _TOP:
                yield indent + self._describe(edge, is_open=home == parent)
            if home == parent:
                del shown[edge.child]  # it may stand here twice, as a child and as an equivalent
                stack += [(depth + 1, edge.child, left_out)] if left_out else []
                stack += [(depth + 1, edge.child, below) for below in reversed(edges)]

    def _shown(self, everything: bool) -> dict[str, tuple[str, list[_Edge], int]]:
        """For each open concept: the parent under which it is open, the edges shown, and how many are not."""
        shown: dict[str, tuple[str, list[_Edge], int]] = {}
        queue, room = deque([(_TOP, _TOP)]), _CUT_TREE
        while queue and (everything or room > 0):
            parent, iri = queue.popleft()
            if iri in shown:
                continue
            edges = [edge for edge in self._edges[iri] if not (edge.equivalent and edge.child in shown)]
            kept = edges if everything or len(edges) <= _MOST_CHILDREN + 1 else self._fullest(edges)
            shown[iri], room = (parent, kept, len(edges) - len(kept)), room - len(kept)
            queue += [(iri, edge.child) for edge in kept]
        return shown

    def _fullest(self, edges: list[_Edge]) -> list[_Edge]:
        fullest = set(sorted(edges, key=lambda edge: -len(self._edges[edge.child]))[:_MOST_CHILDREN])
        return [edge for edge in edges if edge in fullest]

    def _describe(self, edge: _Edge, is_open: bool) -> str:
        concept = self._concepts[edge.child]
        marks = ["[inferred]"] if edge.inferred else []
        if concept.excluded:
            marks.append("[excluded]")
        elif concept.weight != 1:
            marks.append(f"[weight {concept.weight:g}]")
        if not is_open and (below := len(networkx.descendants(self._downwards, edge.child))):
            marks.append(f"(+{below:,})")
        return " ".join([*(["="] if edge.equivalent else []), concept.label, *marks])
