"""The main text of a bare page: one with no boxes and no class names, as people write by hand.

trafilatura's rules find nothing to go by there. It searches the page several times over, and then keeps the paragraphs
and tables, losing headings, lists and loose text. The landmarks and the links say all that can be known.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser

from kgcrawl.parse.strings import tidy_lines
from kgcrawl.parse.visible import SUBHEADINGS, Stretch, Visible

_OF_A_TEMPLATE = (
    "div,section,form,button,label,dialog,noscript,applet,audio,canvas,object,video,article~article,"
    "[class],[role],[style],[hidden],[aria-hidden],[id]:not(a,h1,h2,h3,h4,h5,h6)"
)
_FURNITURE = ("aside", "footer", "nav")
_ENOUGH = 250  # characters; with fewer, the menus may be all that the page has to say
_FEWEST_LINKS = 3  # of a menu
_LONG_LINK = 100  # characters; links this long are the entries of a catalogue
_SEPARATOR = 4  # characters beside each link of a menu, as in "] [ "
_LINKED_TO_PLAIN = 4  # the least for a line of a menu, its separators aside
_LINK = "\0"
_SENTENCE_ENDS = tuple(".!?。！？")


def is_bare(tree: LexborHTMLParser) -> bool:
    return tree.css_first(_OF_A_TEMPLATE) is None


def bare_text(visible: Visible) -> str:
    """In tidy lines; empty where nothing better than the visible text is to be had."""
    lines = visible.text.split("\n")
    starts = list(accumulate([len(line) + 1 for line in lines], initial=0))
    _leave_furniture_out(lines, starts, visible)
    headings = {bisect_left(starts, start) for node, start, _ in visible.landmarks if node.tag in SUBHEADINGS}
    for first, last in _menus(lines, _unlinked(visible).split("\n")):
        before = next((place for place in reversed(range(first)) if lines[place].strip()), first)
        first = before if before in headings else first  # a menu takes its heading with it
        lines[first : last + 1] = [""] * (last + 1 - first)
    text = tidy_lines("\n".join(lines))
    return unicodedata.normalize("NFC", text) if len(text) >= _ENOUGH else ""


def _leave_furniture_out(lines: list[str], starts: list[int], visible: Visible) -> None:
    """And all that is outside the page's frame."""
    frame = _frame(visible)
    furniture = (part for part in visible.landmarks if _is_furniture(part, frame, len(visible.text)))
    unwanted = [part[1:] for part in _outermost(furniture)]
    if frame:
        unwanted += [(0, frame.start - 1), (frame.end + 1, len(visible.text))]
    for start, end in unwanted:
        first, after = bisect_left(starts, start), bisect_right(starts, end)
        lines[first:after] = [""] * (after - first)


def _frame(visible: Visible) -> Stretch | None:
    """The page's only <article>, or else its <main>, if that has enough to say."""
    for tag in ("article", "main"):
        found = [landmark for landmark in visible.landmarks if landmark.node.tag == tag]
        if len(found) == 1 and found[0].end - found[0].start >= _ENOUGH:
            return found[0]
    return None


def _is_furniture(part: Stretch, frame: Stretch | None, page_length: int) -> bool:
    """A <header> inside the frame is the article's own. An unclosed <nav> may hold the whole frame."""
    if frame is None:
        return part.node.tag in _FURNITURE or _is_masthead(part, page_length)
    return part.node.tag in _FURNITURE and part.start > frame.start


def _is_masthead(part: Stretch, page_length: int) -> bool:
    """Not the <header> of an article, nor one that was left open and so holds most of the page."""
    if part.node.tag != "header" or 2 * (part.end - part.start) > page_length:
        return False
    return part.node.parent is None or part.node.parent.tag != "article"


def _unlinked(visible: Visible) -> str:
    """The text with _LINK for each link, on each of its lines."""
    text, pieces, done = visible.text, [], 0
    for _, start, end in _outermost(visible.links):
        pieces += [text[done:start], _LINK + f"\n{_LINK}" * text.count("\n", start, end)]
        done = end
    return "".join(pieces) + text[done:]


def _outermost(stretches: Iterable[Stretch]) -> Iterator[Stretch]:
    done = 0
    for stretch in stretches:
        if stretch.start >= done:
            done = stretch.end
            yield stretch


def _menus(lines: list[str], unlinked: list[str]) -> Iterator[tuple[int, int]]:
    """The first and last of each run of lines that have links and next to nothing else."""
    first = last = total = 0
    for place, (line, rest) in enumerate(zip(lines, unlinked, strict=True)):
        if not line or line.isspace():
            continue
        if _LINK in rest and _is_links_alone(line, rest):
            first, last, total = first if total else place, place, total + rest.count(_LINK)
        elif total:
            if total >= _FEWEST_LINKS:
                yield first, last
            total = 0
    if total >= _FEWEST_LINKS:
        yield first, last


def _is_links_alone(line: str, unlinked: str) -> bool:
    links = unlinked.count(_LINK)
    plain = len(unlinked) - links
    is_mostly_links = _LINKED_TO_PLAIN * (plain - _SEPARATOR * links) < len(line) - plain < _LONG_LINK * links
    return is_mostly_links and not _is_sentence(unlinked)


def _is_sentence(unlinked: str) -> bool:
    """The words between its links can be as short as a menu's separators, above all in Chinese."""
    return unlinked.rstrip().endswith(_SENTENCE_ENDS) and any(map(str.isalpha, unlinked))
