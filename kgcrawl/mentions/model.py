"""A mention, as plain data."""

from typing import NamedTuple


class Mention(NamedTuple):
    """A place where a text names a concept."""

    concept: str
    start: int
    end: int
    individual: str | None = None  # the member of the concept that is named, if one is


class NamedConcept(NamedTuple):
    """A concept that a page names: how much the page is about it, and the names used, with their counts."""

    concept: str
    score: float
    terms: tuple[tuple[str, int], ...]


class PageMentions(NamedTuple):
    """What a page names."""

    mentions: list[Mention]  # in its text, in order
    concepts: tuple[NamedConcept, ...]  # in its title or its text, best first
    about: tuple[str, ...]  # those of the topic that it dwells on
