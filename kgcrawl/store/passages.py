"""A page's passages, each with its text and its mentions."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from kgcrawl.mentions.model import Mention
from kgcrawl.store.pages import mentions_of, passages_of, text_of
from kgcrawl.store.record import Record


class AnnotatedPassage(NamedTuple):
    """A passage with the mentions that lie wholly in it."""

    position: int  # in its page, from 1
    start: int  # in the page's text
    headings: tuple[str, ...]
    text: str
    mentions: list[Mention]  # by offsets in the passage's own text


def annotated_passages(record: Record, page: int) -> Iterator[AnnotatedPassage]:
    text, mentions = text_of(record, page), mentions_of(record, page)
    for position, (start, end, headings) in enumerate(passages_of(record, page), 1):
        first, last = (bisect_left(mentions, offset, key=attrgetter("start")) for offset in (start, end))
        inside = [
            Mention(mention.concept, mention.start - start, mention.end - start, mention.individual)
            for mention in mentions[first:last]
            if mention.end <= end
        ]
        if end > start:
            yield AnnotatedPassage(position, start, headings, text[start:end], inside)
