"""What each link stands under: the item above it in a nested list, the label of its list, or its section's heading."""

from typing import NamedTuple

from kgcrawl.parse.outline import HEADINGS, Anchor, Box, Line, Outline

_LISTS = frozenset({"ul", "ol", "dl", "dir", "menu"})
_TEXT_LEVEL = len(HEADINGS) + 1  # of a line outside lists; each list around it adds 1
_LONGEST_HEADING = 120  # bytes
_TITLE_BAR = 3  # lines; a box of a heading with no more, such as a "More" link, is only its frame


class Heading(NamedTuple):
    text: str
    href: str  # empty unless the heading is a link


def link_headings(outline: Outline) -> dict[Anchor, Heading]:
    """The page's main heading is left out, since all its links would have it."""
    found: dict[Anchor, Heading] = {}
    levels = {outline.root: _TEXT_LEVEL}
    above: list[tuple[int, int, Line]] = []  # the lines that may head what follows, each with its level and number
    reaches: dict[Line, int] = {}  # each takes a climb through the boxes, so it is found once
    for number, line in enumerate(outline.lines):
        level = HEADINGS.get(line.box.tag) or _level(line.box, levels)
        while above and (above[-1][0] >= level or _reach(*above[-1], reaches) <= number):
            above.pop()
        if above and line.anchors:
            found.update(dict.fromkeys(line.anchors, _heading(above[-1][2])))
        if level > 1 and line.size <= _LONGEST_HEADING:
            above.append((level, number, line))
    return found


def _level(box: Box, levels: dict[Box, int]) -> int:
    unknown = []
    while box not in levels and box.parent:
        unknown.append(box)
        box = box.parent
    level = levels.get(box, _TEXT_LEVEL)
    for box in reversed(unknown):
        levels[box] = level = level + (box.tag in _LISTS)
    return level


def _reach(level: int, number: int, line: Line, known: dict[Line, int]) -> int:
    """The number of the first line that is outside the box which this one heads."""
    if line in known:
        return known[line]
    box, frame = line.box, _TITLE_BAR if level < _TEXT_LEVEL else 1
    while box.end - number <= frame and box.parent and box.end - box.first <= _TITLE_BAR:
        box = box.parent
    known[line] = box.end
    return box.end


def _heading(line: Line) -> Heading:
    is_link = len(line.anchors) == 1 and 2 * line.linked > line.size
    return Heading(line.text, line.anchors[0].href if is_link else "")
