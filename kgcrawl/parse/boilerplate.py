"""Ask trafilatura which lines of a page are content and which are boilerplate.

Its time goes with the number of elements, so it is given a skeleton of the page: the containers with their names, and
in each one paragraph for a run of lines. Each paragraph starts with its number, by which the answer is read.
"""

import re
from functools import lru_cache
from html import escape

import trafilatura

from kgcrawl.parse.outline import HEADINGS, Box, Line
from kgcrawl.parse.regions import is_section

_UNNAMED = frozenset({"article", "fieldset", "form", "main"})  # their tag is what tells
_NAMING_ATTRIBUTES = ("class", "id", "role", "itemprop", "aria-hidden")
_NAME_LENGTH = 200
_NUMBER = re.compile("\ue000([0-9]{1,9})\ue000")
_DEEPEST = 60  # trafilatura reads an element again for each that holds it
_MOST_ELEMENTS = 3000


def content_flags(root: Box, lines: list[Line], wanted: list[bool], unclosed: set[Box]) -> list[bool]:
    """For each line, whether it is `wanted` and trafilatura keeps it. The names of `unclosed` boxes would mislead."""
    skeleton = _Skeleton(lines, wanted, unclosed)
    skeleton.add(root, 0)
    skeleton.end_run()
    html = f"<html><body><div>{''.join(skeleton.markup)}</div></body></html>"
    document = trafilatura.bare_extraction(html, fast=True, include_comments=False, output_format="txt")
    kept = [False] * len(lines)
    for number in map(int, _NUMBER.findall(getattr(document, "raw_text", None) or "")):
        for place in skeleton.runs[number] if number < len(skeleton.runs) else ():
            kept[place] = True
    return kept


class _Skeleton:
    def __init__(self, lines: list[Line], wanted: list[bool], unclosed: set[Box]) -> None:
        self.lines, self.wanted, self.unclosed = lines, wanted, unclosed
        self.markup: list[str] = []
        self.runs: list[list[int]] = []
        self.run: list[int] = []

    def add(self, box: Box, depth: int) -> None:
        """The lines of a box, and the boxes in it."""
        done = box.first
        for child in box.children if depth < _DEEPEST and len(self.markup) < _MOST_ELEMENTS else ():
            self.run += [place for place in range(done, child.first) if self.wanted[place]]
            done = child.end
            if not any(self.wanted[child.first : child.end]):
                continue
            tag, opening = self._element(child)
            if tag:
                self.end_run()
                self.markup.append(opening)
            self.add(child, depth + 1)
            if tag:
                self.end_run()
                self.markup.append(f"</{tag}>")
        self.run += [place for place in range(done, box.end) if self.wanted[place]]

    def end_run(self) -> None:
        # trafilatura passes over a container with a single paragraph, so a longer run makes two.
        for run in filter(None, (self.run[:1], self.run[1:])):
            text = " ".join([self.lines[place].text for place in run]).replace("\n", " ")
            self.markup.append(f"<p>\ue000{len(self.runs)}\ue000{escape(text, quote=False)}</p>")
            self.runs.append(run)
        self.run = []

    def _element(self, box: Box) -> tuple[str, str]:
        """The tag and the opening of the element that stands for a box; empty if its lines can join its parent's."""
        tag = box.tag
        if (not box.attributes and tag not in _UNNAMED) or tag in HEADINGS or tag in ("dt", "grid"):
            return "", ""
        is_one_listing = box.end == box.first + 1 and self.lines[box.first].is_code
        if is_one_listing or box in self.unclosed or self._is_subsection(box):
            return "", ""
        return _opening(tag, tuple(map(box.attributes.get, _NAMING_ATTRIBUTES)))

    def _is_subsection(self, box: Box) -> bool:
        """A section of a manual takes its id from its heading, so "related-fields" does not make it a sidebar."""
        parent = box.parent
        if parent is None or self.lines[box.first].box.tag not in HEADINGS or parent.first == box.first:
            return False
        return is_section(box) and is_section(parent) and self.lines[parent.first].box.tag in HEADINGS


@lru_cache(maxsize=1 << 12)
def _opening(tag: str, names: tuple[str | None, ...]) -> tuple[str, str]:
    named = zip(_NAMING_ATTRIBUTES, names, strict=True)
    attributes = "".join(f' {name}="{escape(value[:_NAME_LENGTH])}"' for name, value in named if value)
    if not attributes and tag not in _UNNAMED:
        return "", ""
    # A <span> can be named as boilerplate, but not as the place where the content is.
    tag = tag if tag in _UNNAMED or tag == "section" else "div" if tag in ("div", "td") else "span"
    return tag, f"<{tag}{attributes}>"
