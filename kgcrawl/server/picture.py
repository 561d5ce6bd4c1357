"""The part of the concept graph that a picture shows. The browser lays it out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from hashlib import blake2b
from itertools import chain, zip_longest
from typing import NamedTuple

from kgcrawl.ontology.concept_graph import EQUIVALENT, RELATED, SEMEME, SENSE
from kgcrawl.server.concepts import Concepts

MOST_NODES = 300
_AT_FIRST = 12  # neighbours of the centre
_IN_ONE_STEP = 8  # neighbours that opening a node adds
_KEY_BYTES = 5

Rank = Callable[[Iterable[str]], list[str]]


class Node(NamedTuple):
    id: str
    key: str  # stands for it in an address
    kind: str
    label: str
    hidden: int  # how many of its neighbours it is not yet joined to


class Edge(NamedTuple):
    start: int  # places in the list of nodes
    end: int
    relation: str
    label: str  # of the property, for a relation that the ontology defines
    inferred: bool


@dataclass(frozen=True)
class Picture:
    nodes: list[Node]  # the centre first
    edges: list[Edge]
    opened: list[str]

    @property
    def is_full(self) -> bool:
        return len(self.nodes) >= MOST_NODES


def picture_of(centre: str, opened: Sequence[str], concepts: Concepts, language: str, rank: Rank) -> Picture:
    """The centre with its neighbours and sememes. Each of `opened` is the key of a node whose neighbours are added.

    `rank` puts first the concepts that matter most.
    """
    network = concepts.graph.network
    shown, key_of, neighbours_of = [centre], cache(_key), cache(partial(_neighbours, concepts=concepts, rank=rank))
    joined: dict[str, set[str]] = defaultdict(set)  # the neighbours to which a line is drawn from each node

    def open_outwards(node: str, neighbours: Iterable[str], most: int | None) -> None:
        for other in [other for other in neighbours if other not in joined[node]][:most]:
            if other not in joined:
                shown.append(other)
            joined[node].add(other)
            joined[other].add(node)

    open_outwards(centre, neighbours_of(centre), _AT_FIRST)
    for sense in [node for node in shown if network.nodes[node]["kind"] == SENSE]:
        open_outwards(sense, network.successors(sense), None)

    def reach(key: str) -> str | None:
        """A node that was opened stays, though others have come to outrank it as the crawl went on."""
        if drawn := next((node for node in shown if key_of(node) == key), None):
            return drawn
        for node in shown:
            if outranked := [other for other in neighbours_of(node) if key_of(other) == key]:
                open_outwards(node, outranked, None)
                return outranked[0]
        return None

    for key in opened:
        if len(shown) < MOST_NODES and (node := reach(key)):
            open_outwards(node, neighbours_of(node), _IN_ONE_STEP)
    places = {node: place for place, node in enumerate(shown)}
    nodes = [
        Node(
            id=node,
            key=key_of(node),
            kind=network.nodes[node]["kind"],
            label=_label(node, centre, concepts, language),
            hidden=len({*network.succ[node], *network.pred[node]} - {node, *joined[node]}),
        )
        for node in shown
    ]
    return Picture(nodes, _edges(places, joined, concepts), list(opened))


def _key(node: str) -> str:
    return blake2b(node.encode(), digest_size=_KEY_BYTES).hexdigest()


def _neighbours(node: str, concepts: Concepts, rank: Rank) -> list[str]:
    """What is above it comes first. The other kinds of neighbour take turns, so that a few of each are drawn."""
    network = concepts.graph.network
    upwards = [
        other for _, other, relation in network.out_edges([node], data="relation") if relation not in (RELATED, SENSE)
    ]
    others: dict[str, list[str]] = {}
    for start, end, relation in chain(
        *(edges([node], data="relation") for edges in (network.in_edges, network.out_edges))
    ):
        others.setdefault(relation, []).append(end if start == node else start)
    in_turn = chain.from_iterable(zip_longest(*map(rank, others.values())))
    return [other for other in dict.fromkeys(chain(upwards, in_turn)) if other not in (None, node)]


def _edges(places: dict[str, int], joined: dict[str, set[str]], concepts: Concepts) -> list[Edge]:
    edges = []
    for start, end, edge in concepts.graph.network.out_edges(places, data=True):
        relation = edge["relation"]
        if end not in joined[start] or (relation == EQUIVALENT and places[start] > places[end]):
            continue  # the graph has an equivalence in both directions, and one line shows it
        label = concepts.topic.ontology.label(edge["property"]) if relation == RELATED else ""
        edges.append(Edge(places[start], places[end], relation, label, edge.get("inferred", False)))
    return list(dict.fromkeys(edges))


def _label(node: str, centre: str, concepts: Concepts, language: str) -> str:
    attributes = concepts.graph.network.nodes[node]
    if attributes["kind"] not in (SENSE, SEMEME):
        return concepts.name(node, language).text
    senses = [sense for sense in concepts.topic.senses.get(centre, ()) if sense.definition == node]
    return min(senses, key=lambda sense: sense.language != language).word if senses else str(attributes["label"])
