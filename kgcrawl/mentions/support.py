"""What the other names on a page say for a doubtful one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence

from kgcrawl.mentions.candidates import Candidate

_DOUBTFUL_NAME = 0.35  # what another everyday word adds, where a sure name adds 1
_FAR_NAME = 0.15  # the share of that which a name from another field adds


class Support:
    """Each other concept counts once, by its surest name. `fields` gives the parts of the ontology that one is in."""

    def __init__(
        self, found: Sequence[Candidate], is_doubtful: Sequence[bool], fields: Callable[[str], frozenset[str]]
    ) -> None:
        self._fields = fields
        self._starts = [candidate.start for candidate in found]
        self._names = [
            (candidate.entries[0].concept, _DOUBTFUL_NAME if doubt else 1.0)
            for candidate, doubt in zip(found, is_doubtful, strict=True)
        ]
        self._on_page = _surest(self._names)
        self._total = sum(self._on_page.values())
        self._by_field: dict[str, list[str]] = defaultdict(list)
        for concept in self._on_page:
            for field in fields(concept):
                self._by_field[field].append(concept)

    def on_page(self, concept: str) -> float:
        own_field = set().union(*[self._by_field[field] for field in self._fields(concept)]) - {concept}
        in_full = sum(map(self._on_page.__getitem__, own_field))
        return in_full + _FAR_NAME * (self._total - self._on_page[concept] - in_full)

    def between(self, concept: str, start: int, end: int) -> float:
        near = _surest(self._names[bisect_left(self._starts, start) : bisect_right(self._starts, end)])
        del near[concept]
        is_far, fields = self._fields(concept).isdisjoint, self._fields
        return sum([_FAR_NAME * weight if is_far(fields(other)) else weight for other, weight in near.items()])


def _surest(names: Sequence[tuple[str, float]]) -> dict[str, float]:
    surest = dict(names)
    for concept, weight in names:
        if weight > surest[concept]:
            surest[concept] = weight
    return surest
