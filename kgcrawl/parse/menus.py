"""Find what a page has only to lead elsewhere: its menus, and its lists of teasers for other pages."""

from collections import defaultdict
from itertools import groupby
from operator import mul

from kgcrawl.parse.outline import LINKED_TEXT, Box, Line
from kgcrawl.parse.regions import Flags, Weights, is_section, set_flags, shape_of

_FEWEST_LINKS = 3
_LONG_LINK = 100  # bytes; links this long on average are the entries of a catalogue
_SEPARATOR = 4  # bytes beside each link, as in "] [ "
_LINKED_TO_PLAIN = 2  # the least for a line of a menu, its separators aside
_FEWEST_TEASERS = 3
_TEASER_LINES, _TEASER_BYTES = 8, 900  # the most
_HEADLINE_BYTES = 25  # the least; a shorter link is a name or a button
_LABEL_BYTES = 150  # the most that a box of menus has besides
_MENU_TO_LABEL = 3  # how many times larger than that the whole box is, at least
_SENTENCE_ENDS = tuple(".!?。！？")


def menu_flags(lines: list[Line]) -> Flags:
    """For each line, whether it is in a run of lines that have links and next to nothing else."""
    flags: Flags = []
    for are_links, group in groupby(lines, key=_is_links_alone):
        run = list(group)
        flags += [are_links and _is_menu(run)] * len(run)
    return flags


def without_signposts(flags: Flags, boxes: list[Box], lines: list[Line]) -> Flags:
    """The flags less the teasers, and less what is left of a box that was mostly menus, such as "Most read"."""
    flags = flags.copy()
    for box in boxes:
        for teaser in _teasers_in(box, lines):
            set_flags(flags, teaser, False)
    sizes = [line.size for line in lines]
    left, whole = Weights(map(mul, sizes, flags)), Weights(sizes)
    waiting = list(boxes[0].children)
    while waiting:
        box = waiting.pop()
        size = left.of(box)
        if not size or size == whole.of(box) or is_section(box):
            continue
        if size < _LABEL_BYTES and _MENU_TO_LABEL * size < whole.of(box) and 2 * size < left.total:
            set_flags(flags, box, False)
        else:
            waiting += box.children
    return flags


def _teasers_in(box: Box, lines: list[Line]) -> list[Box]:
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


def _is_menu(run: list[Line]) -> bool:
    links = sum([len(line.anchors) for line in run])
    return links >= _FEWEST_LINKS and sum([line.linked for line in run]) < _LONG_LINK * links


def _is_links_alone(line: Line) -> bool:
    if not line.linked or line.is_code:
        return False
    plain = line.size - line.linked
    is_mostly_links = _LINKED_TO_PLAIN * (plain - _SEPARATOR * len(line.anchors)) < line.linked
    return is_mostly_links and not (plain and _is_sentence(line))


def _is_sentence(line: Line) -> bool:
    """The words between its links can be as short as a menu's separators, above all in Chinese."""
    return line.text.endswith(_SENTENCE_ENDS) and any(map(str.isalpha, LINKED_TEXT.sub("", line.marked)))
