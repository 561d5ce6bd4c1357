"""Measure and compare the boxes of an outline."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from kgcrawl.parse.outline import Box

Flags = list[bool]  # one for each line of a page

_DIGITS = re.compile(r"[0-9]+")
_SECTION_CLASS = re.compile(r"section|(?:ref)?sect[1-6]|refentry|chapter|appendix")


class Weights:
    """A number for each line, summed over any box in constant time."""

    def __init__(self, numbers: Iterable[int]) -> None:
        self._before = list(accumulate(numbers, initial=0))
        self.total = self._before[-1]

    def of(self, box: Box) -> int:
        return self._before[box.end] - self._before[box.first]

    def between(self, first: int, end: int) -> int:
        return self._before[end] - self._before[first]

    def smallest_box_with(self, share: float, root: Box) -> Box:
        """The innermost box that holds this share of the total, which is more than half."""
        box, least = root, share * self.total
        while inner := next((child for child in box.children if self.of(child) >= least), None):
            box = inner
        return box


def boxes_in(root: Box) -> Iterator[Box]:
    """A box and all those inside it, in the page's order."""
    waiting = [root]
    while waiting:
        yield (box := waiting.pop())
        waiting += box.children[::-1]


def ancestors(box: Box) -> Iterator[Box]:
    """A box and all those around it, innermost first."""
    around: Box | None = box
    while around is not None:
        yield around
        around = around.parent


def keep_only(flags: Flags, first: int, end: int) -> None:
    flags[:first] = [False] * first
    flags[end:] = [False] * (len(flags) - end)


def set_flags(flags: Flags, box: Box, value: bool) -> None:
    flags[box.first : box.end] = [value] * (box.end - box.first)


def is_section(box: Box) -> bool:
    """Whether it is a section of a manual, as Sphinx, DocBook and Asciidoctor write them."""
    classes = box.attributes.get("class")
    return _SECTION_CLASS.fullmatch(classes) is not None if classes else box.tag == "section"


def names_of(box: Box) -> str:
    """Its classes and its id, in lower case."""
    return f"{box.attributes.get('class') or ''} {box.attributes.get('id') or ''}".lower()


def shape_of(box: Box) -> str:
    """What the boxes that one template makes have in common, such as `div.post-text`."""
    return _shape(box.tag, box.attributes.get("class"))


@lru_cache(maxsize=1 << 12)
def _shape(tag: str, classes: str | None) -> str:
    return ".".join([tag, *_DIGITS.sub("", classes or "").split()[:1]])
