"""Read a subject from words, an indented outline or a Markdown list."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kgcrawl.authoring.numbering import numbering

_LONGEST_NAME = 8  # words; more is a sentence
_LONGEST_UNSPACED_NAME = 32  # characters
_LONGEST_SYNONYM = 4  # words, after a colon; more is a description
_TAB_WIDTH = 4
_MOST_LISTED = 20
_SCRIPTS = {"ja": r"[\u3040-\u30ff]", "ko": r"[\uac00-\ud7af]", "zh": r"[\u3400-\u9fff]"}
_PLAIN_HEADING = 7  # the level of a line without `#` that stands above a list

_BULLET = re.compile(
    r"""(?: [-*+o]\s | [•◦▪▫‣⁃·●○■□–—§\uf000-\uf0ff] | [├└][─-]+ | [|`]--
          | \d+[.)]\s | \d+、
          | \((?:\d+|[a-z]|[一二三四五六七八九十]+)\) | [一二三四五六七八九十]+、
        )\s*(?:\[[ xX]\]\s)?""",
    re.VERBOSE,
)
_HEADING = re.compile(r"(#{1,6})\s+(.*?)(?:\s+#+)?$")
_NO_CONTENT = re.compile(r"```.*|~~~.*|[-=*_\s]*")
_FRONT_MATTER_OR_COMMENT = re.compile(r"\A---\n\w+:.*?\n---\n|<!--.*?-->", re.DOTALL)
_ESCAPE_CODE = re.compile(r"\x1b\[[\d;]*m")
_TAG = re.compile(r"</?[a-z]+(?:\s[^<>]*)?/?>")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"(?<!\w)(\*{1,3}|_{1,2}|`)(?=\S)(.+?)(?<=\S)\1(?!\w)")
# What narrows the name before it, and is never a name by itself.
_QUALIFIER = (
    r"\s*(?:(?i:(?:sub)?type|stage|grade|class|group|phase|level|version|part)\s(?:\d[\w.]*|[IVX]+[a-c]?|[A-Z])"
    r"|(?i:acute|chronic|congenital|unspecified)|[0-9A-Z甲乙丙丁]+[型期级])\s*(?:$|[,;|、()])"
)
_NAME_SEPARATOR = re.compile(rf"(?:(?:(?<!\d),|,(?!\d))(?!{_QUALIFIER})|[;|、\t\n]|\s[/=]\s)(?:\s*or\s)?")
_BRACKETS = re.compile(rf"\s*\((?!{_QUALIFIER})([^()]+)\)(?=\s*(?:$|[,;|、]))")
_REMARK = re.compile(r":\s|(?<![\x00-\x7f]):|\s[-–—]\s")
_SYNONYM_LEAD = re.compile(
    r"(?i)^(?:(?:a\.?k\.?a\.?|also(?: called| known as)?|syn(?:onyms?|\.))[:\s]|syn:)\s*|^(?:又称|简称)"
)


@dataclass
class Entry:
    """One concept, as a file or a command line gives it."""

    names: list[str]  # the label, then the synonyms
    parents: list[str] = field(default_factory=list)  # each by a name
    description: str = ""
    joined: str = ""  # the first two names as written, if they may be one: `Java (island)`

    @property
    def reference(self) -> str:
        """What its children call it."""
        return self.joined or self.names[0]


@dataclass
class Outline:
    """What a file holds, and what the user should know about how it was read."""

    entries: list[Entry]
    notes: list[str] = field(default_factory=list)


@dataclass
class _Line:
    number: int
    depth: tuple[int, int]  # a line is below the nearest earlier one of less depth
    text: str
    is_item: bool  # whether it has a bullet or a number
    is_heading: bool = False
    stands_apart: bool = False  # whether an empty line, or a rule, follows


def tidy(text: str) -> str:
    """Text without markup, control characters or stray spaces."""
    text = html.unescape(_TAG.sub("", _ESCAPE_CODE.sub("", text)))
    text = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text))
    visible = (" " if unicodedata.category(character) in ("Cc", "Cs") else character for character in text)
    return " ".join(unicodedata.normalize("NFC", "".join(visible).replace("\u200b", "")).split())


def split_names(text: str) -> list[str]:
    """The names in `cross-site scripting (XSS), 跨站脚本`, and in the other ways to list them."""
    listed = _BRACKETS.sub(r";\1", _narrow_punctuation(_LINK.sub(r"\1", text)))
    names = (_SYNONYM_LEAD.sub("", tidy(part)).strip('"“” ') for part in _NAME_SEPARATOR.split(listed))
    return list(dict.fromkeys(name for name in names if any(map(str.isalnum, name))))


def entry_named(text: str) -> Entry:
    """The entry with these names. It has none if the text has no letter or digit."""
    names = split_names(text)
    if len(names) < 2:
        return Entry(names)
    rest = tidy(_narrow_punctuation(text)).removeprefix(names[0]).lstrip()
    if rest.startswith("(" + names[1]) and ")" in rest:
        return Entry(names, joined=f"{names[0]} {rest[: rest.index(')') + 1]}")
    is_after_comma = rest.startswith(",") and rest[1:].lstrip().startswith(names[1])
    return Entry(names, joined=", ".join(names[:2]) if is_after_comma else "")


def script_of(name: str) -> str | None:
    return next((tag for tag, script in _SCRIPTS.items() if re.search(script, name)), None)


def listing(items: Sequence[object]) -> str:
    shown = ", ".join(map(str, items[:_MOST_LISTED]))
    return shown if len(items) <= _MOST_LISTED else f"{shown} and {len(items) - _MOST_LISTED:,} more"


def entry_of(text: str) -> Entry | None:
    """What follows a colon or a dash is more names, or else a description."""
    head, *remark = _REMARK.split(_narrow_punctuation(text).rstrip(": "), maxsplit=1)
    entry, description = entry_named(head), tidy("".join(remark))
    if not entry.names:
        return None
    if description and not _is_prose(description) and len(description.split(",")[0].split()) <= _LONGEST_SYNONYM:
        entry.names += split_names(description)
    else:
        entry.description = description
    return entry


def read_outline(text: str) -> Outline:
    lines, notes = list(_lines(text)), []
    if any(line.is_item or line.is_heading for line in lines):
        prose = {line.number for line in lines if not line.is_item and not line.is_heading and _is_prose(line.text)}
        lines = [line for line in lines if line.number not in prose]
        if prose:
            notes.append(f"Left out as prose: line {listing(sorted(prose))}.")
    if any(line.is_item for line in lines):
        for line in lines:
            if not line.is_item and not line.is_heading and not line.depth[1]:
                line.depth = (_PLAIN_HEADING, 0)
    if _begins_with_title(lines):
        notes.append(f"Left out as a title: line {lines[0].number}, {tidy(lines.pop(0).text)!r}.")
    entries: list[Entry] = []
    above: list[tuple[_Line, Entry]] = []
    for line in lines:
        if entry := entry_of(line.text):
            while above and above[-1][0].depth >= line.depth:
                above.pop()
            entry.parents = [above[-1][1].reference] if above else []
            above.append((line, entry))
            entries.append(entry)
    return Outline(entries, notes)


def _lines(text: str) -> Iterator[_Line]:
    text = _FRONT_MATTER_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), _ESCAPE_CODE.sub("", text))
    rows = [_narrow_punctuation(row).rstrip() for row in text.split("\n")]
    indented = list(map(_indented, rows))
    marks = numbering(indented)
    for number, ((indent, content), following) in enumerate(zip(indented, [*rows[1:], ""], strict=True), 1):
        if _NO_CONTENT.fullmatch(content):
            continue
        stands_apart = bool(_NO_CONTENT.fullmatch(following))
        if heading := _HEADING.match(content):
            yield _Line(number, (len(heading[1]), 0), heading[2], False, True, stands_apart)
            continue
        bullet = _BULLET.match(content)
        length, levels = (bullet.end(), 0) if bullet else marks.get(number - 1, (0, 0))
        # 1.2 is below 1, even where it is not indented.
        yield _Line(number, (_PLAIN_HEADING + 1, indent + levels), content[length:], bool(length), False, stands_apart)


def _indented(row: str) -> tuple[int, str]:
    content = row.lstrip().lstrip("│ \u00a0")
    return len(row[: len(row) - len(content)].replace("\u3000", "  ").expandtabs(_TAB_WIDTH)), content


def _begins_with_title(lines: list[_Line]) -> bool:
    """A title stands above a list that has a root of its own, or stands apart from a plain outline."""
    if len(lines) < 3 or lines[0].is_item:
        return False
    first, second, *rest = lines
    if second.is_heading:
        return False
    has_own_root = all(line.depth > second.depth for line in rest)
    if first.depth[0] <= _PLAIN_HEADING:
        return has_own_root and second.depth[0] > _PLAIN_HEADING
    is_childless = first.depth >= second.depth
    is_alone_apart = first.stands_apart and not any(line.stands_apart for line in lines[1:-1])
    return is_childless and (has_own_root or is_alone_apart)


def _is_prose(text: str) -> bool:
    longest = max(split_names(text), key=len, default="")
    is_long = len(longest.split()) > _LONGEST_NAME or (" " not in longest and len(longest) > _LONGEST_UNSPACED_NAME)
    return is_long or text.endswith("。") or (text.endswith((".", "!", "?")) and len(text.split()) > 2)


def _narrow_punctuation(text: str) -> str:
    """A Chinese keyboard types wide punctuation."""
    return text.translate(str.maketrans("，；：（）｜＝", ",;:()|="))
