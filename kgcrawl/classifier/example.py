"""A page as a classifier sees it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise

from kgcrawl.parse.document import ANCHOR, LINK_FIELDS, PAGE_FIELDS, Document
from kgcrawl.text.words import base_form

_base_form = lru_cache(maxsize=1 << 18)(base_form)  # training holds every page, and so they share their strings


@dataclass(frozen=True, slots=True)
class Example:
    """The normalised words of each field, in order. It holds only what a record can give back for a page."""

    url: str = ""  # empty when it is not known
    title: list[str] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    rest: list[str] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)  # of all its links, one after another


def example_of(url: str, document: Document) -> Example:
    return example_from(url, list(map(_base_form, document.words.split())), document.sizes)


def example_from(url: str, words: list[str], sizes: Iterable[int]) -> Example:
    fields = [words[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
    title, _, summary, text, rest = fields[:PAGE_FIELDS]
    anchors = [word for anchor in fields[PAGE_FIELDS + ANCHOR :: LINK_FIELDS] for word in anchor]
    return Example(url, title, summary, text, rest, anchors)
