"""Find the lists with which an article ends, such as a recipe's ingredients and steps.

Their lines are as short as those of the tags and buttons that also follow the last paragraph.
"""

import re
from collections.abc import Iterator

from kgcrawl.parse.outline import HEADINGS, Box, Line
from kgcrawl.parse.regions import Flags, names_of
from kgcrawl.parse.teasers import ELSEWHERE_LABEL

_LISTS = ("ul", "ol", "dl")
_WIDGET_NAME = re.compile(
    r"comment|related|recommend|share|social|sidebar|widget|footer|author|newsletter|subscri|promo|sponsor"
    r"|(?<![a-z])(?:ads?|meta|nav|tags?)(?![a-z])"
)
_RECIPE_NAME = re.compile("recipe|ingredient|instruction|direction")
_ITEM_LINES = 2  # on average; a comment has more
_HEADING_REACH = 3  # lines before a list, over such as "Serves 4"
_LONGEST_GAP = 20  # lines between the text and a list, or between two lists
_LEAST_BYTES, _LEAST_UNHEADED_BYTES = 15, 80


def closing_lists(whole: Box, start: int, lines: list[Line], wanted: Flags) -> Iterator[range]:
    """The lines of each, with its heading. `whole` holds the article, and its paragraphs end before `start`."""
    for box, recipe in _lists_after(whole, start):
        if box.first > start + _LONGEST_GAP:
            return
        own = lines[box.first : box.end]
        size = sum([line.size for line in own])
        if not 1 < len(own) <= _ITEM_LINES * len(box.children) or not all(wanted[box.first : box.end]):
            continue
        if size < _LEAST_BYTES or (recipe is None and 2 * sum([line.linked for line in own]) > size):
            continue
        before = range(max(start, box.first - _HEADING_REACH), box.first)
        heading = next((at for at in before if lines[at].box.tag in HEADINGS and not lines[at].linked), None)
        if heading is not None and ELSEWHERE_LABEL.match(lines[heading].text):
            return
        if recipe is not None:
            yield range(max(start, recipe.first), box.end)
        elif heading is not None:
            yield range(heading, box.end)
        elif box.first <= start + 1 and size >= _LEAST_UNHEADED_BYTES:
            yield range(start, box.end)
        else:
            continue
        start = box.end


def _lists_after(whole: Box, start: int) -> Iterator[tuple[Box, Box | None]]:
    """Each in the page's order, with the outermost box around it that is named as a recipe or a part of one."""
    waiting: list[tuple[Box, Box | None]] = [(whole, None)]
    while waiting:
        box, recipe = waiting.pop()
        if box.first >= start:
            names = names_of(box)
            if _WIDGET_NAME.search(names):
                continue
            if recipe is None and _RECIPE_NAME.search(names):
                recipe = box
            if box.tag in _LISTS:
                yield box, recipe
                continue
        waiting += [(child, recipe) for child in reversed(box.children) if child.end > start and child.children]
