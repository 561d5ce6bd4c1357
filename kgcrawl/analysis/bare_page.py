"""The main text of a bare page: one with no boxes and no class names, as people write by hand.

trafilatura's rules find nothing to go by there. It searches the page several times over, and then keeps the paragraphs
and tables, losing headings, lists and loose text. The landmarks and the links say all that can be known.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from kgcrawl.analysis.strings import tidy_lines
from kgcrawl.analysis.visible import SUBHEADINGS, Stretch, Visible

_OF_A_TEMPLATE = (
    "div,section,form,button,dialog,noscript,article~article,"
    "[class],[role],[style],[hidden],[aria-hidden],[id]:not(a,h1,h2,h3,h4,h5,h6)"
)
_FURNITURE = ("aside", "footer", "nav")
_ENOUGH = 250  # characters; with fewer, the menus may be all that the page has to say
_FEWEST_LINKS = 3  # of a menu
_LONG_LINK = 100  # characters; links this long are the entries of a catalogue
_SEPARATOR = 4  # characters beside each link of a menu, as in "] [ "
_LINKED_TO_PLAIN = 4  # the least for a line of a menu, its separators aside
_LINK = "\0"


class _Line(NamedTuple):
    text: str
    unlinked: str  # the same, with _LINK for each link
    is_heading: bool

    def is_links_alone(self) -> bool:
        links = self.unlinked.count(_LINK)
        plain = len(self.unlinked) - links
        return _LINKED_TO_PLAIN * (plain - _SEPARATOR * links) < len(self.text) - plain < _LONG_LINK * links


def is_bare(tree: LexborHTMLParser) -> bool:
    return tree.css_first(_OF_A_TEMPLATE) is None


def bare_text(visible: Visible) -> str:
    """In tidy lines; empty where nothing better than the visible text is to be had."""
    text = tidy_lines("\n".join([line.text for line in _without_menus(_content(visible))]))
    return text if len(text) >= _ENOUGH else ""


def _content(visible: Visible) -> list[_Line]:
    """The lines inside the page's frame and outside its furniture."""
    texts, frame = visible.text.split("\n"), _frame(visible)
    starts = list(accumulate([len(text) + 1 for text in texts], initial=0))
    wanted = [frame.start <= start <= frame.end for start in starts] if frame else [True] * len(starts)
    for _, start, end in _outermost(part for part in visible.landmarks if _is_furniture(part, frame)):
        first, last = bisect_left(starts, start), bisect_right(starts, end)
        wanted[first:last] = [False] * (last - first)
    headings = {start for node, start, _ in visible.landmarks if node.tag in SUBHEADINGS}
    lines = zip(texts, _unlinked(visible).split("\n"), starts, wanted, strict=False)
    return [_Line(text, bare, start in headings) for text, bare, start, kept in lines if kept and text.strip()]


def _frame(visible: Visible) -> Stretch | None:
    """The page's only <article>, or else its <main>, if that has enough to say."""
    for tag in ("article", "main"):
        found = [landmark for landmark in visible.landmarks if landmark.node.tag == tag]
        if len(found) == 1 and found[0].end - found[0].start >= _ENOUGH:
            return found[0]
    return None


def _is_furniture(part: Stretch, frame: Stretch | None) -> bool:
    """A <header> inside the frame is the article's own. An unclosed <nav> may hold the whole frame."""
    if frame is None:
        return part.node.tag in (*_FURNITURE, "header")
    return part.node.tag in _FURNITURE and part.start > frame.start


def _unlinked(visible: Visible) -> str:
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


def _without_menus(lines: list[_Line]) -> list[_Line]:
    """A menu takes its heading with it."""
    kept: list[_Line] = []
    for are_links, group in groupby(lines, _Line.is_links_alone):
        run = list(group)
        if not are_links or sum(line.unlinked.count(_LINK) for line in run) < _FEWEST_LINKS:
            kept += run
        elif kept and kept[-1].is_heading:
            kept.pop()
    return kept
