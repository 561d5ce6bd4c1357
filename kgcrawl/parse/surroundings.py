"""What only surrounds a page's content: the parts that its markup names so, and its menus."""

import re
from itertools import groupby
from operator import mul

from kgcrawl.parse.insets import is_note, is_panel
from kgcrawl.parse.outline import HEADINGS, LINKED_TEXT, Box, Line, is_hidden
from kgcrawl.parse.regions import Flags, Weights, boxes_in, is_section, keep_only, names_of, set_flags

_SURROUNDINGS = frozenset(
    {"applet", "aside", "audio", "canvas", "dialog", "footer", "marquee", "menu", "nav", "noscript", "object", "video"}
)
_TEMPLATE_PARTS = frozenset({"aside", "footer", "header", "menu", "nav"})
_LANDMARKS = _SURROUNDINGS | {"header", "main"}
_TELLING_ATTRIBUTES = frozenset({"hidden", "role", "style"})
_SURROUNDING_ROLES = frozenset({"banner", "complementary", "contentinfo", "dialog", "navigation", "search"})
_MAIN_SHARE = 0.4  # of the prose, that a <main> without the page's title must hold to be believed
_NEARLY_ALL = 0.9
_PAGE_BYTES = 250  # the least prose of a box that may hold the whole page
_TITLE_LENGTH = 15  # a shorter heading that is only a small part of <title> is a section's name
_TITLE_SEPARATORS = tuple("-–—|·_")
_MOST_TITLES = 100

_FEWEST_LINKS = 3
_LONG_LINK = 100  # bytes; links this long on average are the entries of a catalogue
_SEPARATOR = 4  # bytes beside each link, as in "] [ "
_LINKED_TO_PLAIN = 2  # the least for a line of a menu, its separators aside
_LABEL_BYTES = 150  # the most that a box of menus has besides
_MENU_TO_LABEL = 3  # how many times larger than that the whole box is, at least
_AMOUNT = re.compile(r"[0-9½¼¾][0-9./]* ?(?:[kmc]?[gl]|oz|lbs?|cups?|tb?sp) ")  # before an ingredient that is a link
_SENTENCE_ENDS = tuple(".!?。！？")


class Landmarks:
    """What a page's markup says of its own parts.

    `titles` are the places of the page's main headings, and `inside` flags the lines that may be content.
    `unframed` also flags hidden lines: all but those of the site's header, menus, sidebars and footer.
    `misnamed` are the boxes that say they are not content and yet hold some, as a closed tab does, or an <aside>
    without its end tag.
    """

    def __init__(self, boxes: list[Box], lines: list[Line], title: str) -> None:
        self._prose_sizes = [line.size - line.linked for line in lines]
        self._sizes = Weights([line.size for line in lines])
        self.prose = Weights(self._prose_sizes)
        self.titles = _titles([box.first for box in boxes if box.tag in HEADINGS], lines, title)
        self.inside: Flags = [True] * len(lines)
        self.unframed: Flags = [True] * len(lines)
        self.misnamed: set[Box] = set()
        marked = [box for box in boxes if box.tag in _LANDMARKS or not _TELLING_ATTRIBUTES.isdisjoint(box.attributes)]
        mains = [box for box in marked if box.tag == "main" or box.attributes.get("role") == "main"]
        signs = self.titles + [box.first for box in mains[:_MOST_TITLES]]
        for box in filter(_is_surrounding, marked):
            if self._holds_the_page(box, signs) or self._is_inset(box, lines):
                self.misnamed.add(box)
            else:
                set_flags(self.inside, box, False)
                if box.tag in _TEMPLATE_PARTS:
                    set_flags(self.unframed, box, False)
        # trafilatura goes by these two, which are all that hides some panels.
        self.misnamed.update(box for box in boxes if box.attributes and _is_muted(box) and self._is_inset(box, lines))
        if len(mains) == 1 and self._is_believed(mains[0]):
            keep_only(self.inside, mains[0].first, mains[0].end)

    def title_before(self, place: int) -> int | None:
        return max((title for title in self.titles if title <= place), default=None)

    def _is_inset(self, box: Box, lines: list[Line]) -> bool:
        """A tab or a note of links is a menu all the same."""
        if 2 * self.prose.of(box) <= self._sizes.of(box):
            return False
        if box.tag == "aside":
            return not is_hidden(box.attributes) and is_note(box, lines)
        return box.tag not in _SURROUNDINGS and is_panel(box)

    def _holds_the_page(self, box: Box, signs: list[int]) -> bool:
        prose = self.prose.of(box)
        if 2 * prose <= self.prose.total or prose < _PAGE_BYTES:
            return False
        if any(box.first <= place < box.end for place in signs):
            return True
        if signs and box.tag != "noscript":  # some forums give crawlers all their posts in one
            return False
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


def _is_muted(box: Box) -> bool:
    return "aria-hidden" in box.attributes or "hid" in (box.attributes.get("class") or "")


def menu_flags(lines: list[Line]) -> Flags:
    """For each line, whether it is in a run of lines that have links and next to nothing else."""
    flags: Flags = []
    for are_links, group in groupby(lines, key=_is_links_alone):
        run = list(group)
        flags += [are_links and _is_menu(run)] * len(run)
    return flags


def without_signposts(flags: Flags, root: Box, teasers: list[Box], lines: list[Line]) -> Flags:
    """The flags less the teasers, and less what is left of a box that was mostly menus, such as "Most read"."""
    flags = flags.copy()
    for teaser in teasers:
        set_flags(flags, teaser, False)
    sizes = [line.size for line in lines]
    left, whole = Weights(map(mul, sizes, flags)), Weights(sizes)
    waiting = list(root.children)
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


def _is_menu(run: list[Line]) -> bool:
    links = sum([len(line.anchors) for line in run])
    return links >= _FEWEST_LINKS and sum([line.linked for line in run]) < _LONG_LINK * links


def _is_links_alone(line: Line) -> bool:
    if not line.linked or line.is_code or line.is_labelled:
        return False
    plain = line.size - line.linked
    is_mostly_links = _LINKED_TO_PLAIN * (plain - _SEPARATOR * len(line.anchors)) < line.linked
    return is_mostly_links and not (plain and (_is_sentence(line) or _AMOUNT.match(line.marked)))


def _is_sentence(line: Line) -> bool:
    """The words between its links can be as short as a menu's separators, above all in Chinese."""
    return line.text.endswith(_SENTENCE_ENDS) and any(map(str.isalpha, LINKED_TEXT.sub("", line.marked)))
