"""Choose the lines of a page's main text.

trafilatura says where the content is, and what in it is boilerplate. It reads a single container, so its answer is
completed from the page's own structure: the blocks, sections or posts that are like the one it read.
"""

from collections.abc import Iterator
from itertools import compress, islice
from operator import mul

from kgcrawl.parse.boilerplate import content_flags
from kgcrawl.parse.menus import menu_flags, teasers_in
from kgcrawl.parse.outline import HEADINGS, Box, Line, Outline, is_hidden
from kgcrawl.parse.regions import Weights, ancestors, boxes_in, is_section, names_of, set_flags
from kgcrawl.parse.threads import posts_of

_SURROUNDINGS = frozenset(
    {"applet", "aside", "audio", "canvas", "dialog", "footer", "marquee", "menu", "nav", "noscript", "object", "video"}
)
_SURROUNDING_ROLES = frozenset({"banner", "complementary", "contentinfo", "dialog", "navigation", "search"})
_CONTAINERS = frozenset({"article", "body", "div", "main", "section", "td"})
_FRAME_SHARE = 0.8  # of the content, that the box at its heart holds
_MAIN_SHARE = 0.2  # of the prose, that a <main> without the page's heading must hold to be believed
_NEARLY_ALL = 0.9
_MENU_LABEL_BYTES, _MENU_TO_LABEL = 150, 3
_STORY_BYTES, _STORY_TO_TEASER = 500, 3
_TITLE_LENGTH = 15  # the least of a heading with which <title> begins, for it not to be the name of the site
_BLOCK_LEVELS = 4  # how far above its text the blocks of an article repeat
_BLOCK_BYTES = 80  # the least prose of such a block

Flags = list[bool]  # one for each line of the page


def main_lines(outline: Outline, title: str, is_discussion: bool) -> list[Line]:
    """Where a page has no content but links, as an index has, they are its main text."""
    return list(compress(outline.lines, _Page(outline, title).main_text(is_discussion))) or outline.lines


class _Page:
    def __init__(self, outline: Outline, title: str) -> None:
        self.root, self.lines = outline.root, outline.lines
        self.boxes = list(boxes_in(self.root))
        self.sizes = [line.size for line in self.lines]
        self.prose = Weights([line.size - line.linked for line in self.lines])
        self.titles = [
            box.first for box in self.boxes if box.tag in HEADINGS and _is_title(self.lines[box.first], title)
        ]
        self.signs = self.titles + [box.first for box in self.boxes if _is_main(box)]  # of where the content is
        self.unclosed: set[Box] = set()
        self.inside = self._inside()
        self.menus = menu_flags(self.lines)

    def main_text(self, is_discussion: bool) -> Flags:
        unlinked = [inside and not menu for inside, menu in zip(self.inside, self.menus, strict=True)]
        wanted = unlinked.copy()
        for box in self.boxes:
            for teaser in teasers_in(box, self.lines):
                set_flags(wanted, teaser, False)
        self._drop_menu_labels(wanted)
        kept = content_flags(self.root, self.lines, wanted, self.unclosed)
        content = self._weigh(kept)
        if posts := posts_of(self.boxes, self.lines, unlinked, content, is_discussion):
            return self._thread(posts, kept, content)
        if story := self._missed_story(wanted, content):
            kept = content_flags(story, self.lines, wanted, self.unclosed)
            content = self._weigh(kept)
        if all(line.box.tag in HEADINGS for line in compress(self.lines, kept)):
            return self.inside
        return self._article(kept, wanted, content)

    def _weigh(self, flags: Flags) -> Weights:
        return Weights(map(mul, self.sizes, flags))

    def _missed_story(self, wanted: Flags, content: Weights) -> Box | None:
        """The box of the title and a long text, where trafilatura took a small one elsewhere for its name."""
        if not self.titles:
            return None
        offered = self._weigh(wanted)
        least = max(_STORY_BYTES, _STORY_TO_TEASER * content.total)
        story = next((box for box in ancestors(self.lines[self.titles[0]].box) if offered.of(box) >= least), None)
        return story if story is not None and 2 * content.of(story) <= content.total else None

    def _drop_menu_labels(self, wanted: Flags) -> None:
        """What is left of a box that was mostly menus, such as "Most read", goes with them."""
        left, whole = self._weigh(wanted), Weights(self.sizes)
        waiting = list(self.root.children)
        while waiting:
            box = waiting.pop()
            size = left.of(box)
            if not size or size == whole.of(box) or is_section(box):
                continue
            if size < _MENU_LABEL_BYTES and _MENU_TO_LABEL * size < whole.of(box) and 2 * size < left.total:
                set_flags(wanted, box, False)
            else:
                waiting += box.children
        for place in self.titles:
            wanted[place] = self.inside[place]

    def _inside(self) -> Flags:
        """The lines that the page does not itself mark as hidden, or as standing around its content."""
        inside = [True] * len(self.lines)
        mains = []
        for box in self.boxes:
            if _is_main(box):
                mains.append(box)
            elif _is_surrounding(box):
                if self._holds_the_page(box):
                    self.unclosed.add(box)
                elif box.tag != "aside" or "note" not in names_of(box):  # a footnote belongs to the text
                    set_flags(inside, box, False)
        if mains:
            prose = Weights([(line.size - line.linked) * flag for line, flag in zip(self.lines, inside, strict=True)])
            main = max(mains, key=prose.of)
            has_title = any(main.first <= place < main.end for place in self.titles)
            if has_title or prose.of(main) >= _MAIN_SHARE * prose.total:
                _keep_only(inside, main.first, main.end)
        return inside

    def _holds_the_page(self, box: Box) -> bool:
        """As an <aside> does whose end tag was forgotten, or a box that is hidden until a script has run."""
        prose = self.prose.of(box)
        if 2 * prose <= self.prose.total or prose < 3 * _BLOCK_BYTES:
            return False
        if self.signs:
            return any(box.first <= place < box.end for place in self.signs)
        return box.tag == "header" or (box.tag != "footer" and prose > _NEARLY_ALL * self.prose.total)

    def _thread(self, posts: list[Box], kept: Flags, content: Weights) -> Flags:
        """Its title and the body of each post."""
        thread = [False] * len(self.lines)
        start = posts[0].first
        title = self._title_before(start)
        if 2 * sum(map(content.of, posts)) < content.total:  # the opening post has a form of its own
            thread[title or 0 : start] = kept[title or 0 : start]
        for post in posts:
            thread[post.first : post.end] = self.inside[post.first : post.end]
        if title is not None:
            thread[title] = True
        return thread

    def _article(self, kept: Flags, wanted: Flags, content: Weights) -> Flags:
        """From its title to the end of its last block."""
        heart = content.smallest_box_with(_FRAME_SHARE, self.root)
        frame = next(box for box in ancestors(heart) if box.tag in _CONTAINERS)
        first, end = frame.first, frame.end
        for block in self._blocks_like(frame):
            if not content.of(block):
                kept[block.first : block.end] = wanted[block.first : block.end]
            first, end = min(first, block.first), max(end, block.end)
        title = self._title_before(kept.index(True, first))
        if title is not None:
            whole = next(box for box in ancestors(frame) if box.first <= title)
            first, end, kept[title] = title, end if whole is self.root else max(end, whole.end), True
        _keep_only(kept, first, end)
        self._mend_link_sections(kept, first, end)
        return kept

    def _mend_link_sections(self, kept: Flags, first: int, end: int) -> None:
        """A heading over nothing but a menu is a manual's "See also" if sections are boxes, and else goes with it."""
        for place in range(first, end - 1):
            heading = self.lines[place].box
            if heading.tag in HEADINGS and kept[place] and self.menus[place + 1] and place not in self.titles:
                section = heading.parent
                if section is not None and section.first == place and is_section(section):
                    kept[place : section.end] = self.inside[place : section.end]
                elif not any(
                    self.lines[after].box.tag not in HEADINGS for after in islice(_places(kept, place + 1), 1)
                ):
                    kept[place] = False

    def _title_before(self, place: int) -> int | None:
        return max((title for title in self.titles if title <= place), default=None)

    def _blocks_like(self, frame: Box) -> list[Box]:
        """The boxes that stand as the frame does in a sibling of one of its ancestors: an article's other blocks."""
        blocks: list[Box] = []
        path: list[Box] = []
        for box in islice(ancestors(frame), _BLOCK_LEVELS):
            if box.parent is None or (box.tag == "article" and self._title_before(box.end - 1) is not None):
                break  # another <article> beside the page's own is another story
            path.insert(0, box)
            if any(step.tag in ("article", "section") or step.attributes.get("class") for step in path):
                found = [box.parent]
                for step in path:
                    found = [child for parent in found for child in parent.children if _is_twin(child, step)]
                blocks += filter(self._has_something_to_say, found)
        return blocks

    def _has_something_to_say(self, box: Box) -> bool:
        return box.end > box.first and (self.prose.of(box) >= _BLOCK_BYTES or self.lines[box.first].box.tag in HEADINGS)


def _is_title(heading: Line, title: str) -> bool:
    """An <h1> that is not the site's linked name, or a heading that says what <title> does."""
    if heading.box.tag == "h1" and not heading.linked:
        return True
    if len(heading.text) >= _TITLE_LENGTH and title.startswith(heading.text):
        return True
    return 2 * len(heading.text) > len(title) and heading.text in title


def _is_main(box: Box) -> bool:
    return box.tag == "main" or box.attributes.get("role") == "main"


def _is_surrounding(box: Box) -> bool:
    if box.tag == "header":  # the site's, and not an article's own
        return box.parent is not None and box.parent.tag == "body" and all(inner.tag != "h1" for inner in boxes_in(box))
    return box.tag in _SURROUNDINGS or box.attributes.get("role") in _SURROUNDING_ROLES or is_hidden(box.attributes)


def _is_twin(box: Box, model: Box) -> bool:
    return box is not model and box.tag == model.tag and box.attributes.get("class") == model.attributes.get("class")


def _places(flags: Flags, start: int) -> Iterator[int]:
    return (place for place in range(start, len(flags)) if flags[place])


def _keep_only(flags: Flags, first: int, end: int) -> None:
    flags[:first] = [False] * first
    flags[end:] = [False] * (len(flags) - end)
