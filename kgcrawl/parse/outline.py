"""An HTML page as lines of text in a tree of boxes, made in one walk of its DOM.

Everything else reads this outline: the main text, the Markdown, the links and their contexts.
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from kgcrawl.parse.class_names import Meaning, meaning_of
from kgcrawl.parse.formulas import around_lowered, around_raised, bare_tex, delimited_tex, tex_of_mathml
from kgcrawl.parse.strings import as_written, composed, one_line, size_of

# Marks that stand for inline markup in `Line.marked`. The page's own control characters were removed.
LINK, LINK_END, CODE, CODE_END, STRONG, STRONG_END, EMPHASIS, EMPHASIS_END = "\x01\x02\x03\x04\x05\x06\x0e\x0f"
FORMULA, FORMULA_END = "\x07\x08"
MARKS = re.compile("[\x01-\x08\x0e\x0f]")
LINKED_TEXT = re.compile("\x01([^\x02]*)\x02")
HEADINGS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
PREFORMATTED = frozenset({"pre", "listing", "plaintext", "xmp"})

_BOXES = """
address applet article aside audio blockquote canvas caption center dd details dialog dir div dl dt fieldset figcaption
figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li listing main marquee menu nav noscript object ol p
plaintext pre section summary table td th thead tr ul video xmp
"""
_UNSEEN = "datalist iframe noembed noframes rp rt select style svg template textarea title"
_INLINE_MARKS = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), (CODE, CODE_END)),
    **dict.fromkeys(("b", "strong"), (STRONG, STRONG_END)),
    **dict.fromkeys(("em", "i"), (EMPHASIS, EMPHASIS_END)),
}
_TEXT, _BOX, _ANCHOR, _MARKED, _SPAN, _BREAK, _IMAGE, _BUTTON, _MATH, _SCRIPT, _SHIFTED, _SKIPPED = range(12)
_HIDDEN, _GUTTER, _TEX = range(12, 15)  # kinds that an element has by its attributes
_KINDS = {
    **dict.fromkeys(_BOXES.split(), _BOX),
    **dict.fromkeys(_UNSEEN.split(), _SKIPPED),
    **dict.fromkeys(_INLINE_MARKS, _MARKED),
    "a": _ANCHOR,
    "span": _SPAN,
    "br": _BREAK,
    "hr": _BREAK,
    "img": _IMAGE,
    "button": _BUTTON,
    "math": _MATH,
    "script": _SCRIPT,
    "sub": _SHIFTED,
    "sup": _SHIFTED,
}
_OTHER = (None, "")  # any other element only holds text
_KINDS_BY_MEANING = {None: None, Meaning.UNSEEN: _HIDDEN, Meaning.GUTTER: _GUTTER, Meaning.TEX: _TEX}
_ICON_TAGS = ("mat-icon", "md-icon")
_NUMBERS = re.compile(r"[\s\x01\x02]*+(?:[0-9]++[.:|]?+[\s\x01\x02]*+)++")
_FOLD_NAME = re.compile("accordion|faq|collapsible", re.IGNORECASE)
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_PERMALINK_SIGNS = " \n\t¶§#🔗⚓↩↑^\u200b\ufe0e\ufe0f"
_CODE_WITH_STRUCTURE = "a,br,div,p,li,tr,button,script,style,svg,sup"
_ANCHOR_PIECES = 100  # so that links that nest cost no more than the page is long
_QUESTION_BYTES = 20
_MARK_PIECES = 20  # the same for raised text and the like

Attributes = dict[str, str | None]


@dataclass(eq=False, slots=True)
class Anchor:
    """One `<a href>`."""

    href: str
    rel: str | None
    text: str = ""
    label: str = ""  # what stands in for missing text: its picture's alt, or its own title


@dataclass(eq=False, slots=True)
class Box:
    """A block element. Its lines are `Outline.lines[first:end]`; `children` leaves out the boxes without any."""

    tag: str
    attributes: Attributes
    parent: "Box | None"
    first: int
    end: int = 0
    children: list["Box"] = field(default_factory=list)
    is_folded: bool = False  # a button before it opens and closes it


@dataclass(eq=False, slots=True)
class Line:
    """A paragraph, a heading, a table's row or a whole block of code. Sizes are in bytes, which is fair to Chinese."""

    text: str
    marked: str
    box: Box
    size: int
    anchors: list[Anchor]  # one for each LINK in `marked`
    linked: int = 0  # how much of its size is in links
    is_code: bool = False
    cells: list[str] | None = None  # of a row: each one's marked text
    is_labelled: bool = False  # a row of a table whose headers say what its cells are


@dataclass(frozen=True, slots=True)
class Outline:
    root: Box
    lines: list[Line]
    anchors: list[Anchor]  # all of the page's, in order


def read_outline(body: LexborNode | None, with_noscript: bool = True) -> Outline:
    walker = _Walker(_kinds_by_id(with_noscript))
    if body is not None:
        walker.walk(body)
    walker.box.end = len(walker.lines)
    return Outline(walker.box, walker.lines, walker.anchors)


def is_hidden(attributes: Attributes) -> bool:
    style = attributes.get("style")
    if style is None or _NOT_DISPLAYED.search(style) is None:
        return "hidden" in attributes
    return "mathml" not in (attributes.get("class") or "")  # Wikipedia shows a picture in its place


class _Walker:
    """It collects `pieces` of text and marks, and makes a line of those since `start` at each edge of a box."""

    def __init__(self, kinds: dict[int, tuple[int | None, str]]) -> None:
        self.kinds = kinds
        self.box = Box("body", {}, None, 0)
        self.lines: list[Line] = []
        self.anchors: list[Anchor] = []
        self.pieces: list[str] = []
        self.start = 0
        self.line_anchors: list[Anchor] = []
        self.open_anchors: list[Anchor] = []
        self.code_box: Box | None = None  # the <pre> that is being read
        self.folded: set[str] = set()  # the ids of the boxes that buttons open
        self.has_mathml = False

    def walk(self, body: LexborNode) -> None:
        """Without recursion, since old pages leave thousands of tags open. This loop runs for every node of a crawl."""
        kind_of, pieces = self.kinds.get, self.pieces
        entered: list[tuple[LexborNode, int | None, int]] = []  # each with its kind, and where its pieces begin
        node = body.first_child
        while node is not None or entered:
            if node is None:
                node, kind, since = entered.pop()
                if kind == _BOX:
                    self._close_box(since)
                elif kind is not None:
                    self._close_inline(node, kind, since)
                node = node.next
                continue
            kind, tag = kind_of(node.tag_id, _OTHER)
            if kind == _TEXT:
                text = node.text_content or ""
                if len(pieces) > self.start or not text.isspace() or self.code_box:  # most only indent the source
                    pieces.append(text)
                node = node.next
                continue
            since = len(pieces)
            if kind == _BOX:
                self._open_box(node, tag)
                if self.code_box is self.box and (code := _plain_code(node)) is not None:
                    pieces.append(code)  # highlighted code is most of a manual's nodes
                    entered.append((node, kind, since))
                    node = None
                    continue
            elif kind is not None:
                kind = self._open_inline(node, tag, kind)
                if kind == _SKIPPED:
                    node = node.next
                    continue
            elif node.tag in _ICON_TAGS:
                kind = _HIDDEN
            entered.append((node, kind, since))
            node = node.first_child
        self._end_line()

    def _open_inline(self, node: LexborNode, tag: str, kind: int) -> int | None:
        """The kind to close it as; None if closing it takes nothing, and _SKIPPED if it is not to be entered."""
        if kind == _SPAN:
            attributes = node.attributes
            if len(attributes) == 1 and "class" in attributes:  # as most are
                return _kind_by_class(attributes["class"])
            return _kind_by_attributes(attributes) if attributes else None
        if kind == _ANCHOR:
            return self._open_anchor(node.attributes)
        if kind == _MARKED:
            if tag == "i" and _kind_by_attributes(node.attributes) == _HIDDEN:
                return _HIDDEN
            self.pieces.append(_INLINE_MARKS[tag][0])
            return _MARKED
        if kind == _BUTTON:
            return self._open_button(node)
        if kind == _SHIFTED:
            return _SHIFTED
        if kind == _BREAK:
            self._break_line()
        elif kind == _IMAGE and self.open_anchors:
            anchor, attributes = self.open_anchors[-1], node.attributes
            anchor.label = attributes.get("alt") or attributes.get("title") or anchor.label
        elif kind == _IMAGE and not self.has_mathml and "mwe-math" in (node.attrs.get("class") or ""):
            self.pieces.append(_formula(bare_tex(node.attrs.get("alt") or "")))
        elif kind == _MATH:
            self.has_mathml = True
            self.pieces.append(_formula(tex_of_mathml(node)) or node.text())
        elif kind == _SCRIPT and (node.attrs.get("type") or "").startswith("math/tex"):
            self.pieces.append(_formula(node.text().strip()))
        return _SKIPPED

    def _open_button(self, node: LexborNode) -> int | None:
        """One that folds a part of the text is that part's heading. The words of any other are left out."""
        attributes, box = node.attributes, self.box
        names = f"{attributes.get('class')} {box.attributes.get('class')}"
        controlled = attributes.get("aria-controls")
        folds = box.tag in HEADINGS or box.tag == "dt" or _FOLD_NAME.search(names) is not None
        if controlled and not folds and "aria-haspopup" not in attributes:
            folds = _is_a_question(node)
        if controlled and folds:
            self.folded.add(controlled)
        return None if folds else _HIDDEN

    def _close_inline(self, node: LexborNode, kind: int, since: int) -> None:
        if kind == _MARKED:
            self.pieces.append(_INLINE_MARKS[node.tag or ""][1])
        elif kind == _ANCHOR:
            self._close_anchor(since)
        elif kind == _SHIFTED:
            self._close_shifted(node, since)
        elif kind == _TEX:
            self._close_tex(since)
        elif kind == _HIDDEN or self._are_numbers(since):
            self._unwrite(since)

    def _close_tex(self, since: int) -> None:
        if len(self.pieces) == since + 1 and (tex := delimited_tex(self.pieces[since])):
            self.pieces[since] = _formula(tex)

    def _close_shifted(self, node: LexborNode, since: int) -> None:
        pieces = self.pieces
        if since < self.start or not 0 < len(pieces) - since <= _MARK_PIECES:
            return
        marked = "".join(pieces[since:])
        text = MARKS.sub("", marked).strip()
        before = MARKS.sub("", "".join(pieces[max(self.start, since - _MARK_PIECES) : since]))[-1:]
        if node.tag == "sub":
            opening, closing = around_lowered(before, text)
        elif before.isdigit() and node.next is not None and (node.next.text_content or "").startswith(("/", "⁄")):
            opening, closing = " ", ""  # a fraction after its whole number
        else:
            in_note_link = bool(self.open_anchors) and pieces[since - 1] == LINK and "#" in self.open_anchors[0].href
            opening, closing = around_raised(before, text, LINK in marked or in_note_link)
        pieces.insert(since, opening)
        pieces.append(closing)

    def _are_numbers(self, since: int) -> bool:
        """Whether the pieces from here on are only numbers, by those at each end."""
        pieces = self.pieces
        ends = pieces[since : since + _MARK_PIECES] + pieces[max(since, len(pieces) - _MARK_PIECES) :]
        return _NUMBERS.fullmatch("".join(ends)) is not None

    def _open_anchor(self, attributes: Attributes) -> int | None:
        if "href" not in attributes:
            return None
        label = attributes.get("title") or attributes.get("aria-label") or ""
        anchor = Anchor(attributes["href"] or "", attributes.get("rel"), "", label)
        self.anchors.append(anchor)
        if not self.open_anchors:  # of links that nest, through a table, only the outer one is marked
            self.pieces.append(LINK)
            self.line_anchors.append(anchor)
        self.open_anchors.append(anchor)
        return _ANCHOR

    def _close_anchor(self, since: int) -> None:
        anchor = self.open_anchors.pop()
        text = "".join(self.pieces[since : since + _ANCHOR_PIECES]).removeprefix(LINK)
        anchor.text = (text if text.isprintable() else MARKS.sub("", text)).strip()
        if not self.open_anchors:
            self.pieces.append(LINK_END)
        if anchor.href.startswith("#") and not anchor.text.strip(_PERMALINK_SIGNS):
            self._unwrite(since)

    def _unwrite(self, since: int) -> None:
        """Take back an inline element's text, unless it has turned out to hold whole lines."""
        if since >= self.start:
            marked_links = self.pieces[since:].count(LINK)
            del self.line_anchors[len(self.line_anchors) - marked_links :]
            del self.pieces[since:]

    def _open_box(self, node: LexborNode, tag: str) -> None:
        if self.code_box is None and len(self.pieces) > self.start:
            self._end_line()
        self.box = Box(tag, node.attributes, self.box, len(self.lines))
        if self.folded:
            self.box.is_folded = self.box.attributes.get("id") in self.folded
        if self.code_box is None and tag in PREFORMATTED:
            self.code_box = self.box
            if (code := node.first_child) is not None and code.tag == "code":  # its class may name the language
                self.box.attributes["class"] = (
                    f"{code.attrs.get('class') or ''} {self.box.attributes.get('class') or ''}"
                )

    def _close_box(self, since: int) -> None:
        box = self.box
        if "class" in box.attributes and (kind := _kind_by_class(box.attributes["class"])) is not None:
            self._rewrite_box(kind, since)
        if self.code_box is None or self.code_box is box:
            if len(self.pieces) > self.start:
                self._end_line()
            self.code_box = None
        elif self.pieces and not self.pieces[-1].endswith("\n"):  # some sites give each line of code a <div>
            self.pieces.append("\n")
        box.end = len(self.lines)
        assert box.parent is not None
        self.box = box.parent
        if box.end > box.first or box.tag in ("td", "th"):  # an empty cell keeps its column's place
            self.box.children.append(box)

    def _rewrite_box(self, kind: int, since: int) -> None:
        """A box of TeX is a formula, and one of line numbers is nothing."""
        box = self.box
        if kind == _TEX and len(self.pieces) > self.start:
            self._close_tex(len(self.pieces) - 1)
        elif kind == _GUTTER and self._are_numbers(since):
            self._unwrite(max(since, self.start))
            del self.lines[box.first :], box.children[:]

    def _break_line(self) -> None:
        if self.code_box is not None:
            self.pieces.append("\n")
        elif self.box.tag in HEADINGS:
            self.pieces.append(" ")
        else:
            self._end_line()

    def _end_line(self) -> None:
        pieces = self.pieces
        if len(pieces) == self.start:
            return
        marked = "".join(pieces[self.start :])
        if not marked.isspace():
            self._add_line(marked + LINK_END if self.open_anchors else marked)
            self.line_anchors = self.open_anchors[:1]
        pieces.append(" ")  # between the lines of a link's text
        self.start = len(pieces)
        if self.open_anchors:
            pieces.append(LINK)

    def _add_line(self, marked: str) -> None:
        is_code = self.code_box is not None
        marked = composed(marked)
        if len(self.line_anchors) == 1 and not is_code and (text := _lone_link(marked)):
            size = size_of(text)
            self.lines.append(Line(text, f"{LINK}{text}{LINK_END}", self.box, size, self.line_anchors, size))
            return
        if is_code:
            text = as_written(MARKS.sub("", marked))
        else:
            text = marked = " ".join(marked.split())
            if not marked.isprintable():
                text = one_line(MARKS.sub("", marked))
        if text:
            line = Line(text, marked, self.box, size_of(text), self.line_anchors, 0, is_code)
            if line.anchors:
                line.linked = min(line.size, size_of("".join(LINKED_TEXT.findall(marked))))
            self.lines.append(line)


@cache
def _kinds_by_id(with_noscript: bool) -> dict[int, tuple[int | None, str]]:
    """A node's tag is quicker to read as the parser's number than as a name."""
    sample = LexborHTMLParser("<body>text<!-- comment -->")
    assert sample.body is not None
    text, comment = sample.body.first_child, sample.body.last_child
    assert text is not None and comment is not None
    kinds = _KINDS if with_noscript else _KINDS | {"noscript": _SKIPPED}
    by_id: dict[int, tuple[int | None, str]] = {
        sample.create_node(tag).tag_id: (kind, tag) for tag, kind in kinds.items()
    }
    return by_id | {text.tag_id: (_TEXT, ""), comment.tag_id: (_SKIPPED, "")}


@lru_cache(maxsize=1 << 12)
def _kind_by_class(classes: str | None) -> int | None:
    return _KINDS_BY_MEANING[meaning_of(classes or "")]


def _kind_by_attributes(attributes: Attributes) -> int | None:
    classes = attributes.get("class")
    is_icon = attributes.get("aria-hidden") == "true" and "icon" in (classes or "").lower()
    return _HIDDEN if is_icon or is_hidden(attributes) else _kind_by_class(classes)


def _is_a_question(button: LexborNode) -> bool:
    """A button that opens a menu or a search box has a word or two, and one that opens an answer has more."""
    words = " ".join([child.text(deep=child.tag == "span") for child in islice(button.iter(True), _MARK_PIECES)])
    return size_of(words.strip()) >= _QUESTION_BYTES or "?" in words or "？" in words


def _lone_link(marked: str) -> str:
    """The text of a line that is one plain link, as most lines of a page are; empty for any other."""
    marked = marked.strip()
    text = marked[1:-1]
    is_plain = text.isprintable() and "  " not in text and text == text.strip()
    return text if is_plain and marked[0] == LINK and marked[-1] == LINK_END else ""


def _plain_code(pre: LexborNode) -> str | None:
    """Its text, unless that has to be read node by node, as one that starts with a line's number has."""
    if pre.css_first(_CODE_WITH_STRUCTURE) is not None:
        return None
    code = pre.text()
    return None if code.lstrip()[:1].isdigit() else code


def _formula(tex: str) -> str:
    return f"{FORMULA}${tex}${FORMULA_END}" if tex else ""
