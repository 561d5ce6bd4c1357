"""A page's Markdown as a flat list of tags and text, with its mentions and evidence in place.

Nothing here is HTML yet: the template escapes every piece. Raw HTML in the Markdown stays text, and an image is its
description, so a page can neither run nor load anything.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kgcrawl.fetch.urls import resolve
from kgcrawl.mentions.model import Mention

PART_SIZE = 40_000  # characters of Markdown on one screen, or a little more
_MOST_SKIPPED = 20  # letters of text that may be passed over to find a stretch, for each letter of its own
_LONGEST_NEEDLE = 200
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_FENCE = re.compile(r"`{3,}|~{3,}")
_UNDER_HEADER = re.compile(r"[ >]*\|(?: ?:?-+:? ?\|)+\n")
_LETTER = re.compile(r"\w")
# The page's own title is the first heading of the view, and the card's is the second.
_TAGS = {"h1": "h3", "h2": "h3", "h3": "h4", "h4": "h5", "h5": "h6"}


class Highlight(NamedTuple):
    """A place in a text where a word counted for the page or against it."""

    start: int
    end: int
    style: str  # a class of the style sheet


class Run(NamedTuple):
    text: str
    style: str = ""  # of its highlight, if it has one


class Piece(NamedTuple):
    """A tag that opens or closes, or a stretch of text that is at most one link."""

    opens: str = ""
    closes: str = ""
    first_number: int = 1  # of an ordered list
    runs: tuple[Run, ...] = ()
    concept: str = ""
    url: str = ""
    offset: int | None = None  # in the page's text


@dataclass(frozen=True)
class Reading:
    """One screen of a page."""

    pieces: list[Piece]
    start: int  # the part of the page's text that it shows
    end: int


def split_markdown(markdown: str) -> list[str]:
    """Cut between blocks. A block that is itself too long is cut between lines, or failing that anywhere.

    Code that is cut has its fence again in the next part, and a table its header.
    """
    parts, lines, size, fence, header = [], list[str](), 0, "", list[str]()
    for line in re.findall(rf".{{1,{PART_SIZE}}}\n?|\n", markdown):
        if not line.strip(" >\n"):
            header = []
        if size > 2 * PART_SIZE or (size > PART_SIZE and not fence and line.isspace()):
            parts.append("".join(lines))
            lines, size = [f"{fence}\n"] if fence else [*header], 0
        if not fence and (opening := _FENCE.match(line)):
            fence = opening[0]
        elif fence and line.startswith(fence):
            fence = ""
        elif not fence and not header and lines and _UNDER_HEADER.fullmatch(line):
            header = [lines[-1], line]
        lines.append(line)
        size += len(line)
    return [*parts, "".join(lines)]


def read(
    parts: Sequence[str], number: int, url: str, text: str, mentions: Iterable[Mention], highlights: Iterable[Highlight]
) -> Reading:
    """Part `number`, from 0, of a page at `url`. Mentions and highlights have their offsets in `text`."""
    pieces = list(_pieces(_PARSER.parse(parts[number]), url))
    share_before = sum(map(len, parts[:number])) / max(1, sum(map(len, parts)))
    window = _window(len(text), share_before) if len(parts) > 1 else range(len(text))
    stretches = [piece.runs[0].text if piece.runs else "" for piece in pieces]
    if number and _UNDER_HEADER.match(parts[number].partition("\n")[2]) and Piece(closes="thead") in pieces:
        repeated = pieces.index(Piece(closes="thead"))  # the text has that header only once
        stretches[:repeated] = [""] * repeated
    all_offsets = _align(stretches, text, window, share_before)
    concepts, styles = {}, {}
    for mention in sorted(mentions, key=lambda mention: mention.end - mention.start):  # the longest name wins
        concepts.update(dict.fromkeys(range(mention.start, mention.end), mention.concept))
    for start, end, style in highlights:
        styles.update(dict.fromkeys(range(start, end), style))
    annotated = [
        stretch
        for piece, offsets in zip(pieces, all_offsets, strict=True)
        for stretch in (_annotated(piece, offsets, concepts, styles) if offsets else [piece])
    ]
    found = [offsets for offsets in all_offsets if offsets]
    return Reading(annotated, found[0][0], found[-1][-1] + 1) if found else Reading(annotated, 0, 0)


def runs_of(text: str, highlights: Iterable[Highlight]) -> list[Run]:
    """Plain text, cut where its highlights begin and end."""
    styles = {offset: style for start, end, style in highlights for offset in range(start, end)}
    stretches = groupby(range(len(text)), lambda offset: styles.get(offset, ""))
    return [Run("".join(text[offset] for offset in offsets), style) for style, offsets in stretches]


def _pieces(tokens: Sequence[Token], base_url: str, outer_link: str = "") -> Iterator[Piece]:
    link = outer_link
    for token in tokens:
        tag = _TAGS.get(token.tag, token.tag)
        if token.type == "link_open":
            link = resolve(str(token.attrs["href"]), base_url) or ""
        elif token.type == "link_close":
            link = outer_link
        elif token.hidden:
            continue
        elif token.nesting > 0:
            yield Piece(opens=tag, first_number=int(token.attrs.get("start", 1)))
        elif token.nesting < 0:
            yield Piece(closes=tag)
        elif token.type in ("inline", "image"):
            yield from _pieces(token.children or (), base_url, link)
        elif token.type in ("softbreak", "hardbreak", "hr"):
            yield Piece(opens=tag)
        elif token.tag == "code":
            tag = "pre" if token.block else "code"
            yield from (Piece(opens=tag), Piece(runs=(Run(token.content),), url=link), Piece(closes=tag))
        elif token.content:
            yield Piece(runs=(Run(token.content),), url=link)


def _window(length: int, share_before: float) -> range:
    """Where in a long text one part of its Markdown must lie."""
    reach = 4 * PART_SIZE + length // 10
    return range(max(0, int(share_before * length) - reach), min(length, int(share_before * length) + reach))


def _align(stretches: list[str], text: str, window: range, share_before: float) -> list[list[int]]:
    """For each stretch of rendered Markdown, the offsets of its characters in the text; none if it is not there.

    The two have the same letters and digits in the same order, and may differ in spaces and punctuation.
    """
    offsets = [found.start() for found in _LETTER.finditer(text, window.start, window.stop)]
    letters = "".join(text[offset] for offset in offsets)
    wanted = ["".join(_LETTER.findall(stretch)) for stretch in stretches]
    cursor = _first_letter(wanted, letters, bisect_left(offsets, share_before * len(text))) if share_before else 0
    aligned: list[list[int]] = []
    for stretch, own in zip(stretches, wanted, strict=True):
        found = letters.find(own, cursor, cursor + len(own) * (1 + _MOST_SKIPPED)) if own else -1
        aligned.append(_offsets_of(stretch, offsets[found : found + len(own)]) if found >= 0 else [])
        cursor = found + len(own) if found >= 0 else cursor
    return aligned


def _first_letter(wanted: list[str], letters: str, estimate: int) -> int:
    """Where a later part begins: the place nearest the estimate that has its first letters."""
    needle = "".join(wanted)[:_LONGEST_NEEDLE]
    places = [found.start() for found in re.finditer(re.escape(needle), letters)]
    return min(places, key=lambda place: abs(place - estimate), default=estimate)


def _offsets_of(stretch: str, letter_offsets: list[int]) -> list[int]:
    """Spaces and punctuation are taken to follow the letter before them, or to lead up to the first."""
    letters, offsets = iter(letter_offsets), []
    leading = len(stretch) - len(re.sub(r"^\W+", "", stretch))
    offset = letter_offsets[0] - leading - 1
    for character in stretch:
        offset = next(letters) if _LETTER.match(character) else offset + 1
        offsets.append(offset)
    return offsets


def _annotated(piece: Piece, offsets: list[int], concepts: dict[int, str], styles: dict[int, str]) -> Iterator[Piece]:
    characters = zip(piece.runs[0].text, offsets, strict=True)
    for concept, group in groupby(characters, lambda character: concepts.get(character[1], "")):
        stretch = list(group)
        by_style = groupby(stretch, lambda character: styles.get(character[1], ""))
        runs = tuple(Run("".join(character for character, _ in run), style) for style, run in by_style)
        yield piece._replace(runs=runs, concept=concept, offset=stretch[0][1])
