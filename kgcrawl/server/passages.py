"""The passages that say most about a concept, and the concepts named in them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kgcrawl.mentions.model import Mention
from kgcrawl.parse.document import Passage
from kgcrawl.server.catalog import Entry
from kgcrawl.server.reading import Highlight, Run, runs_of
from kgcrawl.store import pages
from kgcrawl.store.record import Record

_PAGES_READ = 100
_BEST = 5
_MOST_COMPANIONS = 15
_MENTIONS_THAT_COUNT = 4  # more than this is a list or a table, and says no more
_HEADING_BONUS = 2  # for a passage under a heading that names the concept, in mentions
_EXCERPT_SIZE = 420
_LEAD_IN = 100  # characters of an excerpt before the first mention


class Excerpt(NamedTuple):
    """The part of a passage where it names the concept."""

    url: str
    language: str
    headings: tuple[str, ...]
    start: int
    runs: list[Run]


@dataclass(frozen=True)
class ConceptPassages:
    best: list[Excerpt]  # at most one from each page
    companions: list[tuple[str, int]]  # other concepts, with the number of passages that name both
    pages_read: int


class _Naming(NamedTuple):
    passage: Passage
    own: list[Mention]
    others: set[str]


def concept_passages(record: Record, entries: Sequence[Entry], concept: str, below: Collection[str]) -> ConceptPassages:
    """Read the first of `entries`, which name the concept or one `below` it."""
    wanted, companions, candidates = {concept, *below}, Counter[str](), []
    for entry in entries[:_PAGES_READ]:
        if namings := list(_namings(record, entry.id, wanted)):
            companions.update(other for naming in namings for other in naming.others)
            best = max(namings, key=lambda naming: _merit(naming, concept))
            candidates.append((_merit(best, concept) * entry.relevance, entry, best))
    candidates.sort(key=lambda candidate: -candidate[0])
    excerpts = [_excerpt(pages.text_of(record, entry.id), entry, naming) for _, entry, naming in candidates[:_BEST]]
    commonest = sorted(companions.items(), key=lambda item: (-item[1], item[0]))[:_MOST_COMPANIONS]
    return ConceptPassages(excerpts, commonest, min(len(entries), _PAGES_READ))


def _namings(record: Record, page: int, wanted: set[str]) -> Iterator[_Naming]:
    """The passages of a page that name any of the wanted concepts."""
    passages = pages.passages_of(record, page)
    starts = [passage.start for passage in passages]
    by_passage: dict[int, list[Mention]] = {}
    for mention in pages.mentions_of(record, page):
        place = bisect_right(starts, mention.start) - 1
        if place >= 0 and mention.start < passages[place].end:
            by_passage.setdefault(place, []).append(mention)
    for place, mentions in by_passage.items():
        if own := [mention for mention in mentions if mention.concept in wanted]:
            yield _Naming(passages[place], own, {mention.concept for mention in mentions} - wanted)


def _merit(naming: _Naming, concept: str) -> float:
    """The concept's own names count twice as much as those of its individuals and of the concepts below it."""
    direct = [mention for mention in naming.own if mention.concept == concept and not mention.individual]
    headings = naming.passage.headings
    is_in_heading = bool(headings and direct) and direct[0].end <= naming.passage.start + len(headings[-1])
    counts = min(len(direct), _MENTIONS_THAT_COUNT) + min(len(naming.own), _MENTIONS_THAT_COUNT)
    return counts + _HEADING_BONUS * is_in_heading


def _excerpt(text: str, entry: Entry, naming: _Naming) -> Excerpt:
    passage = naming.passage
    heading = f"{passage.headings[-1]}\n" if passage.headings else ""
    if text.startswith(heading, passage.start, passage.end):  # it is shown above the excerpt
        passage = passage._replace(start=passage.start + len(heading))
    first = next((mention for mention in naming.own if mention.start >= passage.start), naming.own[0])
    start = max(passage.start, first.start - _LEAD_IN)
    if start > passage.start:
        start = max(start, text.find(" ", start, first.start) + 1)
    end = min(passage.end, start + _EXCERPT_SIZE)
    if end < passage.end:
        end = max(end - _LEAD_IN, text.rfind(" ", start, end))
    highlights = [Highlight(mention.start - start, mention.end - start, "name") for mention in naming.own]
    before, after = ([Run("…")] if is_cut else [] for is_cut in (start > passage.start, end < passage.end))
    runs = [*before, *runs_of(text[start:end], highlights), *after]
    return Excerpt(entry.url, entry.language, passage.headings, first.start, runs)
