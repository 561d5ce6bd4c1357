"""Write the lines of a main text as Markdown: CommonMark, with GitHub's tables."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, islice

from kgcrawl.parse.outline import (
    CODE,
    CODE_END,
    EMPHASIS,
    EMPHASIS_END,
    FORMULA,
    HEADINGS,
    LINK,
    LINK_END,
    MARKS,
    STRONG,
    STRONG_END,
    Anchor,
    Box,
    Line,
)
from kgcrawl.parse.regions import ancestors
from kgcrawl.parse.strings import one_line

# An underscore inside a word, and a `<` or `&` that starts no tag or entity, mean nothing as they are.
_SPECIAL = re.compile(r"[\\`*\[\]~_<&](?:(?<![_<&])|(?<=_)(?:(?<![^\W_]_)|(?![^\W_]))|(?<=<)(?=\S)|(?<=&)(?=#?\w+;))")
_STARTS_A_BLOCK = re.compile(r"(?=[#>|]|[-+=](?:[-=:| ]|$)|:-)|[0-9]{1,9}(?=[.)](?: |$))")
_CODE_SPAN = re.compile("\x03([^\x03\x04]*)\x04")
_FORMULA = re.compile("\x07([^\x07\x08]*)\x08")
_MARKUP_IN_TEX = re.compile(r"(?<=<)(?=\S)|(?<=\])(?=[(:])")
_STRESS = re.compile(
    f"{STRONG}([^{STRONG}{STRONG_END}]*){STRONG_END}|{EMPHASIS}([^{EMPHASIS}{EMPHASIS_END}]*){EMPHASIS_END}"
)
_STRESS_MARKS = re.compile(f"[{STRONG}{STRONG_END}{EMPHASIS}{EMPHASIS_END}]")
_BETWEEN_CODE = re.compile(f"{CODE_END}[{STRONG}{STRONG_END}{EMPHASIS}{EMPHASIS_END}]*{CODE}")
_BANG = re.compile("!(?=[\x00-\x0f])")  # before a link, it would make it a picture
_BACKTICKS = re.compile("`+")
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s?)([\w+#-]{1,20})")
_NO_LANGUAGES = ("default", "none", "text", "plaintext")
_LANGUAGE_BOXES = 3  # the <pre>, and the two around it
_UNSAFE_IN_URL = re.compile(r"[\x00-\x20\x7f()<>\\|`]")
_BLANK = f" {STRONG}{STRONG_END}{EMPHASIS}{EMPHASIS_END}"
_DEEPEST = 12  # lists and quotations inside one another; any more are written at this depth
_SHORTEST_FENCE = 3

Resolver = Callable[[str], str]  # from an href to the URL to write; empty for none


def markdown_of(lines: list[Line], resolver: Resolver) -> str:
    return _Writer(resolver).write(lines)


def markdown_of_text(text: str) -> str:
    """Plain text, such as a PDF's, escaped so that it shows as it is."""
    return "\n".join([_as_paragraph(_escaped(line.lstrip())) for line in text.split("\n")])


class _Writer:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.nests: dict[Box, tuple[Box, ...]] = {}
        self.indents: dict[Box, str] = {}  # of each item or quotation that has begun
        self.numbers: dict[Box | None, int] = {}  # the next of each numbered list

    def write(self, lines: list[Line]) -> str:
        parts: list[str] = []
        last_nest: tuple[Box, ...] = ()
        last_box, was_text = None, False
        for box, block, is_text in self._blocks(lines):
            nest = self._nest(box)
            if box is last_box and is_text and was_text:  # the lines of one paragraph
                parts.append("  \n")
            elif nest and last_nest and nest[-1].tag == "li" and nest[-1] not in self.indents and was_text:
                parts.append("\n")
            elif parts:
                shared = [self.indents[box] for box, last in zip(nest, last_nest, strict=False) if box is last]
                parts.append(f"\n{''.join(shared).rstrip()}\n")
            parts.append(self._indented(block, nest) if nest else block)
            last_box, last_nest, was_text = box, nest, is_text
        return "".join(parts)

    def _blocks(self, lines: list[Line]) -> Iterator[tuple[Box, str, bool]]:
        """Each block's box and Markdown, and whether it is running text."""
        for table, group in groupby(lines, key=lambda line: None if line.cells is None else line.box.parent):
            if table is not None:
                yield table, self._table(list(group)), False
                continue
            for line in group:
                tag = line.box.tag
                if line.is_code:
                    yield line.box, _fenced(line), False
                elif tag in HEADINGS:
                    title = self._inline(_STRESS_MARKS.sub("", line.marked), iter(line.anchors))
                    title = f"{title[:-1]}\\#" if title.endswith(" #") or not title.strip("#") else title
                    yield line.box, f"{'#' * HEADINGS[tag]} {title}", False
                elif tag == "dt":
                    yield line.box, f"**{self._inline(_STRESS_MARKS.sub('', line.marked), iter(line.anchors))}**", False
                else:
                    yield line.box, _as_paragraph(self._inline(line.marked, iter(line.anchors))), True

    def _table(self, rows: list[Line]) -> str:
        cells = []
        for row in rows:
            anchors = iter(row.anchors)
            cells.append([self._inline(cell, anchors).replace("|", "\\|") for cell in row.cells or ()])
        width = max(map(len, cells))
        header = cells.pop(0) if rows[0].box.tag == "thead" else []
        header += [""] * (width - len(header))
        return "\n".join([f"| {' | '.join(row)} |" for row in (header, ["---"] * width, *cells)])

    def _inline(self, marked: str, anchors: Iterator[Anchor]) -> str:
        if marked.isprintable():
            return _escaped(marked.strip())
        parts = _CODE_SPAN.split(_BETWEEN_CODE.sub("", marked)) if CODE in marked else [marked]
        parts[::2] = [_escaped_but_for_tex(part).replace(CODE, "").replace(CODE_END, "") for part in parts[::2]]
        parts[1::2] = map(_code_span, parts[1::2])
        text = "".join(parts)
        if LINK in text:
            text = self._with_links(_BANG.sub(r"\\!", text), anchors)
        if STRONG in text or EMPHASIS in text:
            text = _STRESS_MARKS.sub("", _STRESS.sub(_stressed, text))
        if CODE in text:  # two spans side by side would read as one with backticks in it
            text = text.replace(CODE_END + CODE, " ").replace(CODE, "").replace(CODE_END, "")
        return text.strip() if text.isprintable() else one_line(text)

    def _with_links(self, text: str, anchors: Iterator[Anchor]) -> str:
        first, *pieces = text.split(LINK)
        parts = [first]
        for piece, anchor in zip(pieces, anchors, strict=False):
            label, _, after = piece.partition(LINK_END)
            if label.startswith("\0"):  # see `_code_span`
                parts.append(after)
            elif (words := label.strip()).strip(_BLANK) and (url := self.resolver(anchor.href)):
                url = _UNSAFE_IN_URL.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", url)
                parts.append(label.replace(words, f"[{words}]({url})", 1) + after)
            else:
                parts.append(label + after)
        return "".join(parts)

    def _nest(self, box: Box) -> tuple[Box, ...]:
        """The list items and quotations around a box, outermost first."""
        unknown = []
        around: Box | None = box
        while around is not None and around not in self.nests:
            unknown.append(around)
            around = around.parent
        nest = () if around is None else self.nests[around]
        for inner in reversed(unknown):
            if inner.tag in ("li", "blockquote") and len(nest) < _DEEPEST:
                nest = (*nest, inner)
            self.nests[inner] = nest
        return nest

    def _indented(self, block: str, nest: tuple[Box, ...]) -> str:
        opening = "".join([self.indents.get(box) or self._begin(box) for box in nest])
        if "\n" not in block:
            return opening + block
        return opening + block.replace("\n", "\n" + "".join([self.indents[box] for box in nest]))

    def _begin(self, box: Box) -> str:
        """The marker of an item or a quotation."""
        marker = "> " if box.tag == "blockquote" else "- "
        if box.tag == "li" and box.parent is not None and box.parent.tag == "ol":
            start = (box.parent.attributes.get("start") or "")[:6]
            number = self.numbers.get(box.parent, int(start) if start.isdecimal() else 1)
            marker, self.numbers[box.parent] = f"{number}. ", number + 1
        self.indents[box] = marker if box.tag == "blockquote" else " " * len(marker)
        return marker


def _escaped(text: str) -> str:
    return _SPECIAL.sub(_with_backslash, text)


def _escaped_but_for_tex(marked: str) -> str:
    """A backslash would change a formula. A space does not, and keeps it from being read as a tag or a link."""
    if FORMULA not in marked:
        return _escaped(marked)
    parts = _FORMULA.split(marked)
    parts[::2] = map(_escaped, parts[::2])
    parts[1::2] = [_MARKUP_IN_TEX.sub(" ", tex).replace("`", "‘") for tex in parts[1::2]]
    return "".join(parts)


def _with_backslash(special: re.Match[str]) -> str:
    return "\\" + special[0]


def _as_paragraph(text: str) -> str:
    """With a backslash where its start would read as a heading, an item or a rule."""
    start = _STARTS_A_BLOCK.match(text)
    return text if start is None else f"{start[0]}\\{text[start.end() :]}"


def _code_span(marked: str) -> str:
    """Markdown has no links inside code. One that is the whole span goes around it; others leave an empty place."""
    code = marked if marked.isprintable() else MARKS.sub("", marked)
    words = code.strip()
    if "`" in words:
        fence = _fence_for(words, 1)
        code = code.replace(words, f"{CODE}{fence} {words} {fence}{CODE_END}", 1)
    elif words:
        code = code.replace(words, f"{CODE}`{words}`{CODE_END}", 1)
    if LINK not in marked:
        return code
    if marked.rfind(LINK) == 0 and marked.endswith(LINK_END):
        return LINK + code + LINK_END
    return f"{LINK}\0{LINK_END}" * marked.count(LINK) + code


def _stressed(match: re.Match[str]) -> str:
    """Asterisks count only next to a letter on their inside or a space on their outside, so some stress is lost."""
    inner = _STRESS_MARKS.sub("", match[1] or match[2] or "")
    words = inner.strip()
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    if not words or words.count("[") != words.count("]"):
        return inner
    opens = before in ("", " ", "[") or (words[0].isalnum() and before.isprintable())
    closes = after in ("", " ", "]", ".", ",", ":", ";", ")") or (words[-1].isalnum() and after.isprintable())
    stars = "**" if match[1] else "*"
    return inner.replace(words, stars + words + stars, 1) if opens and closes else inner


def _fenced(line: Line) -> str:
    boxes = islice(ancestors(line.box), _LANGUAGE_BOXES)
    named = _LANGUAGE.search(" ".join([box.attributes.get("class") or "" for box in boxes]))
    language = named[1] if named and named[1] not in _NO_LANGUAGES else ""
    fence = _fence_for(line.text, _SHORTEST_FENCE)
    return f"{fence}{language}\n{line.text}\n{fence}"


def _fence_for(code: str, shortest: int) -> str:
    """More backticks than any run of them in the code."""
    return "`" * max([shortest, *[len(run) + 1 for run in _BACKTICKS.findall(code)]])
