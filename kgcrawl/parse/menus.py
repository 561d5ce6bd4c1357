"""Find what a page has only to lead elsewhere: its menus, and its lists of teasers for other pages."""

from collections import defaultdict

from kgcrawl.parse.outline import LINKED_TEXT, Box, Line
from kgcrawl.parse.regions import shape_of

_FEWEST_LINKS = 3
_LONG_LINK = 100  # bytes; links this long are the entries of a catalogue
_SEPARATOR = 4  # bytes beside each link, as in "] [ "
_LINKED_TO_PLAIN = 2  # the least for a line of a menu, its separators aside
_FEWEST_TEASERS = 3
_TEASER_LINES, _TEASER_BYTES = 8, 900  # the most
_HEADLINE_BYTES = 25  # the least; a shorter link is a name or a button
_SENTENCE_ENDS = tuple(".!?。！？")


def menu_flags(lines: list[Line]) -> list[bool]:
    """For each line, whether it is in a run of lines that have links and next to nothing else."""
    flags = [False] * len(lines)
    first = links = 0
    for place, line in enumerate(lines):
        if line.linked and is_links_alone(line):
            links += len(line.anchors)
            if links >= _FEWEST_LINKS:
                flags[first : place + 1] = [True] * (place + 1 - first)
                first = place + 1
        else:
            first, links = place + 1, 0
    return flags


def teasers_in(box: Box, lines: list[Line]) -> list[Box]:
    """Those children of a box that are alike, and each a linked headline with a few words about it."""
    if len(box.children) < _FEWEST_TEASERS:
        return []
    alike: defaultdict[str, list[Box]] = defaultdict(list)
    for child in box.children:
        if 1 < child.end - child.first <= _TEASER_LINES and _is_teaser(lines[child.first : child.end]):
            alike[shape_of(child)].append(child)
    return [teaser for teasers in alike.values() if len(teasers) >= _FEWEST_TEASERS for teaser in teasers]


def _is_teaser(lines: list[Line]) -> bool:
    has_headline = any(
        line.size - _SEPARATOR <= line.linked >= _HEADLINE_BYTES and not line.anchors[0].href.startswith("#")
        for line in lines
    )
    return has_headline and sum([line.size for line in lines]) <= _TEASER_BYTES


def is_links_alone(line: Line) -> bool:
    links, plain = len(line.anchors), line.size - line.linked
    if line.is_code or not _LINKED_TO_PLAIN * (plain - _SEPARATOR * links) < line.linked < _LONG_LINK * links:
        return False
    return not plain or not _is_sentence(line)


def _is_sentence(line: Line) -> bool:
    """The words between its links can be as short as a menu's separators, above all in Chinese."""
    return line.text.endswith(_SENTENCE_ENDS) and any(map(str.isalpha, LINKED_TEXT.sub("", line.marked)))
