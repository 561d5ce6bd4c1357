"""Pairs of concepts that passages often name together, and that the ontology does not relate."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

from kgcrawl.mentions.model import Mention
from kgcrawl.ontology.model import Ontology
from kgcrawl.store.passages import annotated_passages
from kgcrawl.store.record import Record

_LEAST_PASSAGES, _LEAST_PAGES = 3, 2  # either makes "often"
_MOST_NAMED = 25  # a passage that names more is an index
_CLOSE = 120  # characters between two names that are likely to be in one statement
_MEETINGS_TRIED = 30  # the closest, for a quotation
_LONGEST_QUOTATION = 300  # characters
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？\n]")

_Ends = tuple[str, str]


@dataclass(frozen=True)
class Pair:
    """Two concepts or individuals that may lack a relation."""

    first: str
    first_label: str
    second: str
    second_label: str
    passages: int  # that name both
    pages: int
    quotation: str
    url: str  # of the quotation


class _Meeting(NamedTuple):
    """Where one passage names two things closest together."""

    url: str
    text: str  # of the passage
    earlier: Mention
    later: Mention

    @property
    def gap(self) -> int:
        return self.later.start - self.earlier.end

    @property
    def quotation(self) -> str:
        return quotation(self.text, self.earlier.start, self.later.end)


def unrelated_pairs(record: Record, ontology: Ontology, pages: Iterable[tuple[int, str]], top: int) -> tuple[Pair, ...]:
    """The strongest first. `pages` are given by id and URL."""
    passages_naming: Counter[str] = Counter()
    meetings: dict[_Ends, list[_Meeting]] = defaultdict(list)
    seen: set[str] = set()
    for page, url in pages:
        for passage in annotated_passages(record, page):
            mentions = list(_outermost(passage.mentions))
            named = set(map(_entity, mentions))
            if passage.text not in seen and len(named) <= _MOST_NAMED:
                seen.add(passage.text)
                passages_naming.update(named)
                for ends, meeting in _meetings(url, passage.text, mentions).items():
                    meetings[ends].append(meeting)

    def strength(ends: _Ends) -> float:
        """How much of their use is together, times on how many pages they stand close."""
        share = len(meetings[ends]) / math.sqrt(passages_naming[ends[0]] * passages_naming[ends[1]])
        close_pages = {meeting.url for meeting in meetings[ends] if meeting.gap <= _CLOSE}
        return math.sqrt(share) * (1 + len(close_pages))

    often = [ends for ends, found in meetings.items() if len(found) >= _LEAST_PASSAGES or _pages(found) >= _LEAST_PAGES]
    relatedness = _Relatedness(ontology)
    unrelated = (ends for ends in sorted(often, key=strength, reverse=True) if not relatedness.holds(*ends))
    return tuple(_pair(ontology, meetings[ends]) for ends in islice(unrelated, top))


class _Relatedness:
    """Two things are related if one is below the other, or if a relation links them or what is above them."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._lineage = cache(self._find_lineage)

    def holds(self, first: str, second: str) -> bool:
        return self._leads_to(first, second) or self._leads_to(second, first)

    def _leads_to(self, subject: str, other: str) -> bool:
        lineage = self._lineage(subject)
        objects = {r.object for iri in lineage for r in self._ontology.graph.relations(iri) if r.subject == iri}
        return other in lineage or not objects.isdisjoint(self._lineage(other))

    def _find_lineage(self, iri: str) -> set[str]:
        graph = self._ontology.graph
        if iri not in graph.network:
            return {iri}
        return {iri, *graph.with_ancestors([iri] if iri in self._ontology.concepts else graph.types(iri))}


def _entity(mention: Mention) -> str:
    return mention.individual or mention.concept


def _outermost(mentions: list[Mention]) -> Iterator[Mention]:
    """A name inside a longer one is no second thing that the passage speaks of."""
    end = 0
    for mention in mentions:
        if mention.start >= end:
            end = mention.end
            yield mention


def _meetings(url: str, text: str, mentions: list[Mention]) -> dict[_Ends, _Meeting]:
    closest: dict[_Ends, _Meeting] = {}
    latest: dict[str, Mention] = {}
    for mention in mentions:
        entity = _entity(mention)
        for other, earlier in latest.items():
            ends, meeting = (min(entity, other), max(entity, other)), _Meeting(url, text, earlier, mention)
            if other != entity and (ends not in closest or meeting.gap < closest[ends].gap):
                closest[ends] = meeting
        latest[entity] = mention
    return closest


def _pages(meetings: list[_Meeting]) -> int:
    return len({meeting.url for meeting in meetings})


def _pair(ontology: Ontology, meetings: list[_Meeting]) -> Pair:
    best = min(sorted(meetings, key=lambda meeting: meeting.gap)[:_MEETINGS_TRIED], key=_awkwardness)
    first, second = _entity(best.earlier), _entity(best.later)
    labels = ontology.label(first), ontology.label(second)
    return Pair(first, labels[0], second, labels[1], len(meetings), _pages(meetings), best.quotation, best.url)


def _awkwardness(meeting: _Meeting) -> tuple[bool, bool, bool, int]:
    """The best quotation is one whole sentence, with a few words between the names to say how they are related."""
    between = meeting.text[meeting.earlier.end : meeting.later.start]
    says_little = len(between.split()) < 2 and between.isascii()
    quoted = meeting.quotation
    is_sentence = quoted.endswith((".", "。")) and not quoted.startswith("…")
    return bool(_SENTENCE_END.search(between)), not is_sentence, says_little, len(quoted)


def quotation(text: str, start: int, end: int) -> str:
    """The sentences that hold a part of a text, cut short around it if they are long."""
    opening = max((found.end() for found in _SENTENCE_END.finditer(text, 0, start)), default=0)
    closing = found.end() if (found := _SENTENCE_END.search(text, end)) else len(text)
    margin = _LONGEST_QUOTATION // 3
    before, between, after = text[opening:start], text[start:end], text[end:closing]
    if closing - opening > _LONGEST_QUOTATION:
        before = before if len(before) <= margin else f"…{before[-margin:]}"
        between = between if len(between) <= 2 * margin else f"{between[:margin]} … {between[-margin:]}"
        after = after if len(after) <= margin else f"{after[:margin]}…"
    return " ".join((before + between + after).split())
