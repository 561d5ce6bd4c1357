"""Choose the lines of a page's main text.

Landmarks and menus are taken out first. trafilatura then says where the content is, and what in it is boilerplate. It
reads a single container, so its answer is completed with the blocks, sections or posts that are like that one.
"""

from itertools import compress, islice
from operator import mul

from kgcrawl.parse.boilerplate import content_flags
from kgcrawl.parse.closing_lists import closing_lists
from kgcrawl.parse.comments import start_of_comments
from kgcrawl.parse.outline import HEADINGS, Box, Line, Outline
from kgcrawl.parse.regions import Flags, Weights, ancestors, boxes_in, is_section, keep_only
from kgcrawl.parse.surroundings import Landmarks, menu_flags, without_signposts
from kgcrawl.parse.teasers import is_round_up, linked_items
from kgcrawl.parse.threads import posts_of

_CONTAINERS = frozenset({"article", "body", "div", "main", "section", "td"})
_FRAME_SHARE = 0.8  # of the content, that the container at its heart holds
_PARAGRAPH_BYTES = 100  # a shorter line may be a label
_OPENING_BYTES = 25  # less before the first post is only its author
_STORY_BYTES = 500  # the least of a story that trafilatura may have missed
_STORY_TO_TEASER = 3  # how many times longer it is than what trafilatura took
_BLOCK_LEVELS = 4  # how far above its text the blocks of an article repeat
_BLOCK_BYTES = 80  # the least prose of such a block


def main_lines(outline: Outline, title: str, is_discussion: bool, is_article: bool) -> list[Line]:
    """Where a page has no content but links, as an index has, they are its main text."""
    return list(compress(outline.lines, _MainText(outline, title).flags(is_discussion, is_article)))


class _MainText:
    def __init__(self, outline: Outline, title: str) -> None:
        self.root, self.lines = outline.root, outline.lines
        self.boxes = list(boxes_in(self.root))
        self.sizes = [line.size for line in self.lines]
        self.landmarks = Landmarks(self.boxes, self.lines, title)
        self.inside = self.landmarks.inside
        self.menus = menu_flags(self.lines)

    def flags(self, is_discussion: bool, is_article: bool) -> Flags:
        unlinked = [inside and not menu for inside, menu in zip(self.inside, self.menus, strict=True)]
        wanted = self._without_teasers(unlinked)
        for place in self.landmarks.titles:
            wanted[place] = self.inside[place]
        kept = content_flags(self.root, self.lines, wanted, self.landmarks.misnamed)
        content = self._weigh(kept)
        if posts := posts_of(self.boxes, self.lines, unlinked, content, is_discussion):
            comments = None if is_discussion else start_of_comments(posts, self.lines, self.landmarks, is_article)
            if comments is None:
                return self._thread(posts, kept, content)
            keep_only(wanted, 0, comments)
            if any(kept[comments:]):  # they may have drawn trafilatura away from the article
                kept = content_flags(self.root, self.lines, wanted, self.landmarks.misnamed)
                content = self._weigh(kept)
        if story := self._missed_story(wanted, content):
            kept = content_flags(story, self.lines, wanted, self.landmarks.misnamed)
        if all(line.box.tag in HEADINGS for line in compress(self.lines, kept)):
            return self.inside if any(self.inside) else self.landmarks.unframed
        return self._article(kept, wanted)

    def _without_teasers(self, unlinked: Flags) -> Flags:
        teasers: list[Box] = []
        for items in linked_items(self.boxes, self.lines):
            if not is_round_up(items, self.lines, self.landmarks):
                teasers += items
                continue
            for item in items:  # one's buttons and the next one's headline look like a menu
                for place in range(item.first, item.end):
                    if self.lines[place].box.tag in HEADINGS:
                        unlinked[place], self.menus[place] = self.inside[place], False
        return without_signposts(unlinked, self.root, teasers, self.lines)

    def _weigh(self, flags: Flags) -> Weights:
        return Weights(map(mul, self.sizes, flags))

    def _missed_story(self, wanted: Flags, content: Weights) -> Box | None:
        """The box of the title and a long text, where trafilatura took a small one elsewhere for its name."""
        if not self.landmarks.titles:
            return None
        offered = self._weigh(wanted)
        least = max(_STORY_BYTES, _STORY_TO_TEASER * content.total)
        around_title = ancestors(self.lines[self.landmarks.titles[0]].box)
        story = next((box for box in around_title if offered.of(box) >= least), None)
        return story if story is not None and 2 * content.of(story) <= content.total else None

    def _thread(self, posts: list[Box], kept: Flags, content: Weights) -> Flags:
        """Its title and the body of each post. A page of questions and answers also has its questions."""
        thread = [False] * len(self.lines)
        start = posts[0].first
        title = self.landmarks.title_before(start)
        opening = slice(0 if title is None else title + 1, start)
        has_opening = sum(compress(self.sizes[opening], kept[opening])) >= _OPENING_BYTES
        if has_opening and 2 * sum(map(content.of, posts)) < content.total:  # the first post has a form of its own
            thread[opening] = kept[opening]
        for post in posts:
            thread[post.first : post.end] = self.inside[post.first : post.end]
            if post.first and self.inside[post.first - 1] and _introduces(self.lines[post.first - 1]):
                thread[post.first - 1] = True
        if title is not None:
            thread[title] = True
        return thread

    def _article(self, kept: Flags, wanted: Flags) -> Flags:
        """From its title to the end of its last block."""
        # Labels are all over a page, so they count little in finding its heart.
        weights = Weights([keep * size * min(size, _BLOCK_BYTES) for size, keep in zip(self.sizes, kept, strict=True)])
        frame = _container(weights.smallest_box_with(_FRAME_SHARE, self.root))
        first, end = self._with_loose_lines(frame, kept)
        for block in self._blocks_like(frame):
            if not weights.of(block):
                kept[block.first : block.end] = wanted[block.first : block.end]
            first, end = min(first, block.first), max(end, block.end)
        title = self.landmarks.title_before(kept.index(True, first))
        whole = frame
        if title is not None:
            whole = next(box for box in ancestors(frame) if box.first <= title)
            first, kept[title] = title, True
            if whole.tag in ("article", "main") or is_section(whole) or (whole is frame.parent is not self.root):
                end = max(end, whole.end)
        keep_only(kept, first, end)
        paragraphs = (at for at in reversed(range(first, end)) if kept[at] and _is_paragraph(self.lines[at]))
        if (last := next(paragraphs, None)) is not None:
            self._drop_trailing_widgets(kept, last, end)
            self._add_closing_lists(kept, wanted, last, whole)
        self._mend_link_sections(kept, first, end)
        return kept

    def _with_loose_lines(self, frame: Box, kept: Flags) -> tuple[int, int]:
        """The frame's first line and its end, moved out over the kept lines beside it that have no box of their own."""
        first, end = frame.first, frame.end
        around = set(ancestors(frame))
        while first and kept[first - 1] and _container(self.lines[first - 1].box) in around:
            first -= 1
        while end < len(kept) and kept[end] and _container(self.lines[end].box) in around:
            end += 1
        return first, end

    def _blocks_like(self, frame: Box) -> list[Box]:
        """The boxes that stand as the frame does in a sibling of one of its ancestors: an article's other blocks."""
        blocks: list[Box] = []
        path: list[Box] = []
        for box in islice(ancestors(frame), _BLOCK_LEVELS):
            if box.parent is None or (box.tag == "article" and self.landmarks.title_before(box.end - 1) is not None):
                break  # another <article> beside the page's own is another story
            path.insert(0, box)
            if any(step.tag in ("article", "section") or step.attributes.get("class") for step in path):
                found = [box.parent]
                for step in path:
                    found = [child for parent in found for child in parent.children if _is_twin(child, step)]
                blocks += filter(self._has_something_to_say, found)
        return blocks

    def _has_something_to_say(self, box: Box) -> bool:
        is_headed = box.end > box.first and self.lines[box.first].box.tag in HEADINGS
        return is_headed or self.landmarks.prose.of(box) >= _BLOCK_BYTES

    def _drop_trailing_widgets(self, kept: Flags, last: int, end: int) -> None:
        """After the last paragraph, short lines in boxes of their own are tags, buttons and the like."""
        around = set(ancestors(self.lines[last].box))
        if any(map(is_section, around)):
            return
        home = _container(self.lines[last].box)
        for place in range(home.end, end):
            if kept[place]:
                container = _container(self.lines[place].box)
                kept[place] = container in around or _is_twin(container, home) or not container.attributes

    def _add_closing_lists(self, kept: Flags, wanted: Flags, last: int, whole: Box) -> None:
        """`whole` holds the title and the paragraphs. The lists may stand beside it, in the <article> or <main>."""
        whole = next((box for box in ancestors(whole) if box.tag in ("article", "main")), whole)
        for places in closing_lists(whole, last + 1, self.lines, wanted):
            kept[places.start : places.stop] = wanted[places.start : places.stop]

    def _mend_link_sections(self, kept: Flags, first: int, end: int) -> None:
        """A manual's "See also" keeps its links. Elsewhere a heading over nothing but a menu goes with it."""
        has_text_below = False
        for place in reversed(range(first, end)):
            if not kept[place]:
                continue
            heading = self.lines[place].box
            if heading.tag in HEADINGS and place + 1 < end and self.menus[place + 1]:
                section = heading.parent
                if section is not None and section.first == place and is_section(section):
                    kept[place : section.end] = self.inside[place : section.end]
                elif not has_text_below and place not in self.landmarks.titles:
                    kept[place] = False
            has_text_below = heading.tag not in HEADINGS


def _introduces(line: Line) -> bool:
    return not line.linked and (line.text.endswith(("?", "？")) or line.box.tag in ("dt", "h2", "h3", "summary"))


def _is_paragraph(line: Line) -> bool:
    return line.size - line.linked >= _PARAGRAPH_BYTES or line.is_code or line.cells is not None


def _container(box: Box) -> Box:
    while box.tag not in _CONTAINERS and box.parent is not None:
        box = box.parent
    return box


def _is_twin(box: Box, model: Box) -> bool:
    return box is not model and box.tag == model.tag and box.attributes.get("class") == model.attributes.get("class")
