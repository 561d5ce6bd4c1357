"""What a page's markup says of its own parts: which heading is its title, and what only stands around its content."""

from operator import mul

from kgcrawl.parse.outline import HEADINGS, Box, Line, is_hidden
from kgcrawl.parse.regions import Flags, Weights, boxes_in, keep_only, names_of, set_flags

_SURROUNDINGS = frozenset(
    {"applet", "aside", "audio", "canvas", "dialog", "footer", "marquee", "menu", "nav", "noscript", "object", "video"}
)
_SURROUNDING_ROLES = frozenset({"banner", "complementary", "contentinfo", "dialog", "navigation", "search"})
_MAIN_SHARE = 0.4  # of the prose, that a <main> without the page's title must hold to be believed
_NEARLY_ALL = 0.9
_PAGE_BYTES = 250  # the least prose of a box that may hold the whole page
_TITLE_LENGTH = 15  # a shorter heading that is only a small part of <title> is a section's name
_TITLE_SEPARATORS = tuple("-–—|·_")
_MOST_TITLES = 100


class Landmarks:
    """`titles` are the places of the page's main headings, and `inside` flags the lines that may be content.

    `unclosed` are the boxes that say they are not content and yet hold it, as an <aside> does without its end tag.
    """

    def __init__(self, boxes: list[Box], lines: list[Line], title: str) -> None:
        self._prose_sizes = [line.size - line.linked for line in lines]
        self.prose = Weights(self._prose_sizes)
        self.titles = _titles([box.first for box in boxes if box.tag in HEADINGS], lines, title)
        self.inside: Flags = [True] * len(lines)
        self.unclosed: set[Box] = set()
        mains = [box for box in boxes if box.tag == "main" or box.attributes.get("role") == "main"]
        signs = self.titles + [box.first for box in mains[:_MOST_TITLES]]
        for box in filter(_is_surrounding, boxes):
            if self._holds_the_page(box, signs):
                self.unclosed.add(box)
            else:
                set_flags(self.inside, box, False)
        if len(mains) == 1 and self._is_believed(mains[0]):
            keep_only(self.inside, mains[0].first, mains[0].end)

    def title_before(self, place: int) -> int | None:
        return max((title for title in self.titles if title <= place), default=None)

    def _holds_the_page(self, box: Box, signs: list[int]) -> bool:
        prose = self.prose.of(box)
        if 2 * prose <= self.prose.total or prose < _PAGE_BYTES:
            return False
        if signs:
            return any(box.first <= place < box.end for place in signs)
        return box.tag == "header" or (box.tag != "footer" and prose > _NEARLY_ALL * self.prose.total)

    def _is_believed(self, main: Box) -> bool:
        prose = Weights(map(mul, self._prose_sizes, self.inside))
        return (
            any(main.first <= place < main.end for place in self.titles) or prose.of(main) >= _MAIN_SHARE * prose.total
        )


def _titles(headings: list[int], lines: list[Line], title: str) -> list[int]:
    """Each <h1> that says what <title> does; failing those, any heading that does, and any <h1> that is no link."""
    headings = [place for place in headings if not _is_site_name(lines[place].text, title)]
    least = min(_TITLE_LENGTH, len(title) // 2 + 1)
    named = {place for place in headings if len(lines[place].text) >= least and lines[place].text in title}
    main = {place for place in headings if lines[place].box.tag == "h1" and not lines[place].linked}
    return sorted(named & main or named | main)[:_MOST_TITLES]


def _is_site_name(heading: str, title: str) -> bool:
    """As in "Installation - The Rust Book"."""
    return title.endswith(heading) and title.removesuffix(heading).rstrip().endswith(_TITLE_SEPARATORS)


def _is_surrounding(box: Box) -> bool:
    if box.tag == "header":  # the site's, and not an article's own
        return box.parent is not None and box.parent.tag == "body" and all(inner.tag != "h1" for inner in boxes_in(box))
    if box.tag == "aside" and "note" in names_of(box):  # a footnote belongs to the text
        return False
    return box.tag in _SURROUNDINGS or box.attributes.get("role") in _SURROUNDING_ROLES or is_hidden(box.attributes)
