"""How alike two sememes, senses or words are, after Liu and Li (2002)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from kgcrawl.hownet.definition import ITSELF, Node, parse_definition
from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.hownet.sense import Sense, word_key

ALPHA = 1.6
WEIGHTS = (0.5, 0.2, 0.17, 0.13)
UNMATCHED = 0.2  # their delta: how alike something is to nothing

# Liu and Li wrote for HowNet 2000, where what these roles say was a bare sememe or one after a symbol (#, %, &, ?).
_PLAIN_ROLES = frozenset(
    {"", "RelateTo", "modifier", "domain", "belong", "PartPosition", "PlaceSect", "TimeSect", "TimeFeature"}
)
_SYMBOL_ROLES = frozenset({"HostOf", "host", "whole", "MaterialOf", "OfPart", "concerning"})
_REMEMBERED_PAIRS = 1 << 16

T = TypeVar("T")
Feature = tuple[str, str]  # a role and a sememe


class Parts(NamedTuple):
    head: str
    others: tuple[Feature, ...]
    relations: tuple[Feature, ...]
    symbols: tuple[Feature, ...]


class Similarity:
    """Every similarity is symmetric, and lies between 0 and 1."""

    def __init__(self, hownet: HowNet) -> None:
        self._hownet = hownet
        self._ancestors = cache(self._climb)
        self._parts = cache(_parts)
        self._sememes = lru_cache(_REMEMBERED_PAIRS)(self._compare_sememes)
        self._features = lru_cache(_REMEMBERED_PAIRS)(self._compare_features)
        self._definitions = lru_cache(_REMEMBERED_PAIRS)(self._compare_definitions)

    def distance(self, a: str, b: str) -> int | None:
        """The number of steps between two sememes in the tree, if there is a path."""
        above_b = self._ancestors(b)
        return next((steps + above_b[above] for above, steps in self._ancestors(a).items() if above in above_b), None)

    def sememes(self, a: str, b: str) -> float:
        return self._sememes(a, b)

    def senses(self, a: Sense, b: Sense) -> float:
        return self._definitions(a.definition, b.definition)

    def words(self, a: str, b: str) -> float:
        """The largest similarity of their senses. A word that HowNet lacks is like itself alone."""
        if word_key(a) == word_key(b):
            return 1.0
        of_b = self._hownet.senses(b)
        return max((self.senses(x, y) for x in self._hownet.senses(a) for y in of_b), default=0.0)

    def to_nearest(self, senses: Iterable[Sense]) -> Callable[[Sense], float]:
        """A function from a sense to its largest similarity to one of `senses`, quicker than trying them all."""
        by_heads = defaultdict(list)
        for definition in dict.fromkeys(sense.definition for sense in senses):
            by_heads[self._heads(definition)].append(definition)

        @cache
        def max_scopes(heads: tuple[str, ...]) -> list[tuple[float, tuple[str, ...]]]:
            return sorted(((self._max_scope(heads, others), others) for others in by_heads), reverse=True)

        @cache
        def nearest(definition: str) -> float:
            best = 0.0
            for max_scope, heads in max_scopes(self._heads(definition)):
                if max_scope <= best:
                    break
                best = max(best, *(self._compare_definitions(definition, other) for other in by_heads[heads]))
            return best

        return lambda sense: nearest(sense.definition)

    def _heads(self, definition: str) -> tuple[str, ...]:
        return tuple(parts.head for parts in self._parts(definition))

    def _max_scope(self, a: tuple[str, ...], b: tuple[str, ...]) -> float:
        """The heads damp every part, so senses are no more alike than their heads."""
        best = max(self._sememes(x, y) for x in a for y in b)
        return best if len(a) == len(b) else max(best, UNMATCHED)

    def _climb(self, sememe: str) -> dict[str, int]:
        return {above: steps for steps, above in enumerate(self._hownet.lineage(sememe))}

    def _compare_sememes(self, a: str, b: str) -> float:
        distance = self.distance(a, b)
        return 0.0 if distance is None else ALPHA / (distance + ALPHA)

    def _compare_definitions(self, a: str, b: str) -> float:
        # In one order, so that ties in the pairing fall the same way.
        return _paired_mean(self._parts(min(a, b)), self._parts(max(a, b)), self._compare_parts)

    def _compare_parts(self, a: Parts, b: Parts) -> float:
        damped = self._sememes(a.head, b.head)
        if not damped:
            return 0.0
        total = WEIGHTS[0] * damped
        for weight, of_a, of_b in zip(WEIGHTS[1:], a[1:], b[1:], strict=True):
            damped *= self._features(of_a, of_b)
            total += weight * damped
        return total

    def _compare_features(self, a: tuple[Feature, ...], b: tuple[Feature, ...]) -> float:
        return _paired_mean(a, b, lambda x, y: self._sememes(x[1], y[1]) if x[0] == y[0] else None)


def _paired_mean(a: Sequence[T], b: Sequence[T], compare: Callable[[T, T], float | None]) -> float:
    """Pair the two most alike, then the next two; what is left is paired with nothing. None forbids a pair."""
    if not a or not b:
        return UNMATCHED if a or b else 1.0
    if len(a) == len(b) == 1:
        return UNMATCHED if (only := compare(a[0], b[0])) is None else only
    pairs = [(alike, i, j) for i, x in enumerate(a) for j, y in enumerate(b) if (alike := compare(x, y)) is not None]
    free_a, free_b, total = set(range(len(a))), set(range(len(b))), 0.0
    for alike, i, j in sorted(pairs, reverse=True):
        if i in free_a and j in free_b:
            free_a.remove(i)
            free_b.remove(j)
            total += alike
    return (total + UNMATCHED * (len(free_a) + len(free_b))) / (len(a) + len(free_b))


def _parts(definition: str) -> tuple[Parts, ...]:
    return tuple(map(_split, parse_definition(definition)))


def _split(tree: Node) -> Parts:
    others: list[Feature] = []
    relations: list[Feature] = []
    symbols: list[Feature] = []
    for child in tree.children:
        if own_role := next((node.role for node in child.children if node.name == ITSELF), ""):
            symbols += _features(child, own_role)
        elif child.role in _PLAIN_ROLES:
            others += _features(child, "")
        else:
            (symbols if child.role in _SYMBOL_ROLES else relations).extend(_features(child, child.role))
    return Parts(tree.name, *(tuple(dict.fromkeys(part)) for part in (others, relations, symbols)))


def _features(branch: Node, role: str) -> Iterator[Feature]:
    return ((role, node.name) for node in branch.walk() if node.is_sememe)
