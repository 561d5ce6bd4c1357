"""Find the teasers for other pages, and tell them from the items of a round-up, which have the same form."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kgcrawl.parse.outline import HEADINGS, Box, Line
from kgcrawl.parse.regions import ancestors, names_of, shape_of
from kgcrawl.parse.surroundings import Landmarks

_FEWEST = 3
_MOST_LINES, _MOST_BYTES = 8, 900
_HEADLINE_BYTES = 25  # the least; a shorter link is a name or a button
_BESIDE_HEADLINE = 4  # bytes, as in "10. "
_REMARK_BYTES = 60  # the least that a round-up says of an item
_ROUND_UP_SHARE = 1 / 3  # of the prose from the title on, that its items hold
_CUT_SHORT = re.compile(r"(?:\.\.\.|…)\W{0,4}(?:read more|continue reading|详细|全文)?\W{0,4}$", re.IGNORECASE)
_ELSEWHERE_NAME = re.compile("related|recommend|teaser|excerpt|popular|more-|-more|latest|recent")
ELSEWHERE_LABEL = re.compile(
    r"\W*(?:related|more |read |you (?:may|might)|see also|latest|recent|相关|推荐阅读)", re.IGNORECASE
)
_ROUND_UP_TITLE = re.compile(r"\b(?:best|top \d+|favou?rite|round-?up)\b|最佳|最好|十大|盘点", re.IGNORECASE)
_NUMBERED = re.compile(r"#?[0-9]{1,2}[.):、 ]")
_HOST = re.compile(r"https?://([^/]+)")


def linked_items(boxes: list[Box], lines: list[Line]) -> Iterator[list[Box]]:
    """Each group of siblings that are alike, and each a linked headline with a few words about it."""
    for box in boxes:
        if len(box.children) < _FEWEST:
            continue
        alike: defaultdict[str, list[Box]] = defaultdict(list)
        for child in box.children:
            if 1 < child.end - child.first <= _MOST_LINES and _is_item(lines[child.first : child.end]):
                alike[shape_of(child)].append(child)
        yield from (items for items in alike.values() if len(items) >= _FEWEST)


def is_round_up(items: list[Box], lines: list[Line], landmarks: Landmarks) -> bool:
    """Whether the items are what an article such as "The ten best editors" has to say."""
    first, holder = items[0].first, items[0].parent
    title = landmarks.title_before(first - 1)
    if title is None or holder is None or not landmarks.inside[first]:
        return False
    if _ELSEWHERE_NAME.search(f"{names_of(items[0])} {names_of(holder)}") or ELSEWHERE_LABEL.match(
        lines[first - 1].text
    ):
        return False
    own = [lines[item.first : item.end] for item in items]
    if not all(map(_has_a_remark, own)):
        return False
    if sum(map(landmarks.prose.of, items)) < _ROUND_UP_SHARE * landmarks.prose.between(title, items[-1].end):
        return False
    headlines = [next(filter(_is_headline, item)) for item in own]
    hosts = {found[1] for line in headlines if (found := _HOST.match(line.anchors[0].href))}
    return (
        len(hosts) >= _FEWEST
        or all(_NUMBERED.match(line.text) for line in headlines)
        or _ROUND_UP_TITLE.search(lines[title].text) is not None
        or str(len(items)) in re.findall("[0-9]+", lines[title].text)
        or any(box.tag == "article" and box.first <= title for box in ancestors(holder))
    )


def _is_item(lines: list[Line]) -> bool:
    return any(map(_is_headline, lines)) and sum([line.size for line in lines]) <= _MOST_BYTES


def _is_headline(line: Line) -> bool:
    is_a_link = line.size - _BESIDE_HEADLINE <= line.linked >= _HEADLINE_BYTES
    return is_a_link and not line.anchors[0].href.startswith("#")


def _has_a_remark(item: list[Line]) -> bool:
    """A teaser's words are the start of another page, and mostly break off."""
    if any(_CUT_SHORT.search(line.text) for line in item):
        return False
    return any(line.size - line.linked >= _REMARK_BYTES and line.box.tag not in HEADINGS for line in item)
