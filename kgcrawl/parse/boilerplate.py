"""Ask trafilatura which lines of a page are content and which are boilerplate.

Its time goes with the number of elements, so it is given a skeleton of the page: the containers with their names, and
in each a paragraph for each run of lines. A paragraph starts with its number, by which the answer is read.
"""

import re
from copy import deepcopy
from functools import cache, lru_cache
from html import escape
from itertools import compress

import trafilatura
from trafilatura.settings import Extractor, use_config

from kgcrawl.parse.outline import HEADINGS, Box, Line
from kgcrawl.parse.regions import Flags, Weights, is_section

_TELLING_TAGS = frozenset({"article", "fieldset", "form", "main"})  # they matter even without a name
_NAMING_ATTRIBUTES = ("class", "id", "role", "itemprop", "aria-hidden")
_NAME_LENGTH = 200
_NUMBER = re.compile("\ue000([0-9]{1,9})\ue000")
_DEEPEST = 60  # trafilatura reads an element again for each that holds it
_MOST_RUNS = 2000  # the rest of a larger page is judged with the container that it is in
_LABEL_BYTES = 100  # a box with less is judged as a whole, by its own name
# trafilatura's thresholds are a few hundred characters. Past them only proportions count, so long runs are shortened.
_WHOLE_LENGTH, _SHORTENING = 400, 8
_LEAST_CONTENT = 80  # characters; with less, it searches the page again. Its default of 250 is a whole story in Chinese
_REACH = 3  # lines; a label farther from any paragraph is outside the article, whatever its name

Element = tuple[str, str]  # its start tag and its end tag


def content_flags(root: Box, lines: list[Line], wanted: Flags, misnamed: set[Box]) -> Flags:
    """For each line, whether it is `wanted` and trafilatura keeps it. It is not told the names of `misnamed` boxes."""
    skeleton = _Skeleton(lines, wanted, misnamed)
    skeleton.add_inside(root, 0)
    skeleton.end_run()
    html = f"<html><body><div>{''.join(skeleton.markup)}</div></body></html>"
    document = trafilatura.bare_extraction(html, options=_options())
    kept = [False] * len(lines)
    for number in map(int, _NUMBER.findall(getattr(document, "raw_text", None) or "")):
        for place in skeleton.runs[number] if number < len(skeleton.runs) else ():
            kept[place] = True
    return kept


@cache
def _options() -> Extractor:
    config = deepcopy(use_config())
    config["DEFAULT"]["MIN_EXTRACTED_SIZE"] = str(_LEAST_CONTENT)
    return Extractor(config=config, fast=True, recall=True, comments=False)


class _Skeleton:
    def __init__(self, lines: list[Line], wanted: Flags, misnamed: set[Box]) -> None:
        self.lines, self.wanted, self.misnamed = lines, wanted, misnamed
        self.sizes = Weights([line.size * want for line, want in zip(lines, wanted, strict=True)])
        self.is_paragraph = [want and line.size >= _LABEL_BYTES for line, want in zip(lines, wanted, strict=True)]
        self.has_paragraphs = any(self.is_paragraph)
        self.markup: list[str] = []
        self.runs: list[list[int]] = []
        self.run: list[int] = []

    def add_inside(self, box: Box, depth: int) -> None:
        """The lines of a box, and the boxes in it. Neighbours with the same names share one element."""
        done, current = box.first, None
        for child in box.children if self._is_worth_entering(box, depth) else ():
            if not self.sizes.of(child):
                continue
            if done < child.first and any(self.wanted[done : child.first]):
                current = self._switch(current, None)
                self._add_lines(done, child.first)
            current = self._switch(current, self._element(child))
            self.add_inside(child, depth + 1)
            done = child.end
        self._switch(current, None)
        self._add_lines(done, box.end)

    def end_run(self) -> None:
        run, self.run = self.run, []
        if not run:
            return
        text = " ".join([self.lines[place].text for place in run]).replace("\n", " ")
        text = text[: _WHOLE_LENGTH + len(text) // _SHORTENING]
        # trafilatura passes over a container with a single paragraph, so a run with something to say makes two.
        middle = len(text) // 2
        for part in (text[:middle], text[middle:]) if len(run) > 1 and len(text) > _LABEL_BYTES else (text,):
            self.markup.append(f"<p>\ue000{len(self.runs)}\ue000{escape(part, quote=False)}</p>")
        self.runs.append(run)

    def _add_lines(self, first: int, end: int) -> None:
        self.run += compress(range(first, end), self.wanted[first:end])

    def _switch(self, current: Element | None, following: Element | None) -> Element | None:
        if following != current:
            self.end_run()
            self.markup += (current[1] if current else "", following[0] if following else "")
        return following

    def _is_worth_entering(self, box: Box, depth: int) -> bool:
        if not box.children or depth > _DEEPEST:
            return False
        is_label = self.sizes.of(box) < min(_LABEL_BYTES, self.sizes.total / 2)
        return not is_label and not self._is_a_manuals_section(box)

    def _is_a_stray_label(self, box: Box) -> bool:
        if self.sizes.of(box) >= _LABEL_BYTES or not self.has_paragraphs:
            return False
        return not any(self.is_paragraph[max(0, box.first - _REACH) : box.end + _REACH])

    def _is_a_manuals_section(self, box: Box) -> bool:
        """All in it is the author's, even a part named "sidebar", or "related-fields" after its heading."""
        if not self._is_headed_section(box):
            return False
        return bool(box.attributes.get("class")) or any(map(self._is_headed_section, box.children))

    def _is_headed_section(self, box: Box) -> bool:
        return box.end > box.first and self.lines[box.first].box.tag in HEADINGS and is_section(box)

    def _element(self, box: Box) -> Element | None:
        """The element that stands for a box; None if its lines can join its parent's."""
        tag = box.tag
        if (not box.attributes and tag not in _TELLING_TAGS) or tag in HEADINGS or tag in ("dt", "grid"):
            return None
        is_one_listing = box.end == box.first + 1 and self.lines[box.first].is_code
        if is_one_listing or box in self.misnamed or len(self.runs) > _MOST_RUNS or self._is_a_stray_label(box):
            return None
        return _named_element(tag, tuple(map(box.attributes.get, _NAMING_ATTRIBUTES)))


@lru_cache(maxsize=1 << 12)
def _named_element(tag: str, names: tuple[str | None, ...]) -> Element | None:
    named = zip(_NAMING_ATTRIBUTES, names, strict=True)
    attributes = "".join(f' {name}="{escape(value[:_NAME_LENGTH])}"' for name, value in named if value)
    if not attributes and tag not in _TELLING_TAGS:
        return None
    if tag not in _TELLING_TAGS and tag != "section":
        # A <span> can be named as boilerplate, but not as the place where the content is.
        tag = "div" if tag in ("div", "td") else "span"
    return f"<{tag}{attributes}>", f"</{tag}>"
