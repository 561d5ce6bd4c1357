"""The words of a page and of its links, field by field."""

from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from kgcrawl.parse.address_words import address_words, path_words
from kgcrawl.parse.extraction import Extraction
from kgcrawl.parse.links import Target
from kgcrawl.text.words import BREAK, tokenise

TEXT_LENGTH = 200_000  # characters whose words are kept
REST_LENGTH = 3000
_SUMMARY_PART_LENGTH = 500
_REPEATED_LENGTH = 100  # of the longest line whose words are remembered

_repeated_words = lru_cache(maxsize=1 << 15)(tokenise)  # a site's menus come on each of its pages


class TextWords(NamedTuple):
    words: str  # the TEXT field
    blocks: bytes  # as in `Document.blocks`


def text_words(text: str) -> TextWords:
    """A break follows each line but the last, and is counted as one of that line's words."""
    if not text:
        return TextWords("", b"")
    lines = text.split("\n")
    words = _words_by_line(lines if len(text) <= TEXT_LENGTH else text[:TEXT_LENGTH].split("\n"))
    counts = [_count(line) + 1 for line in words]
    counts[-1] -= 1
    blocks = array("I", bytes(3 * 4 * len(lines)))
    blocks[0::3] = array("I", map(crc32, text.encode().split(b"\n")))
    blocks[1::3] = array("I", counts + [0] * (len(lines) - len(counts)))
    blocks[2::3] = array("I", [end - 1 for end in accumulate([len(line) + 1 for line in lines])])
    return TextWords(_joined(words), blocks.tobytes())


def fields_of(page: Extraction, url: str, title: str, text: str, targets: list[Target]) -> tuple[str, tuple[int, ...]]:
    """`Document.words` and `Document.sizes`, given the words of the main text."""
    summary = [part[:_SUMMARY_PART_LENGTH] for part in (page.description, page.keywords, page.heading)]
    fields = [
        tokenise(title),
        _joined([*_words_by_line(list(page.breadcrumbs)), path_words(url, page.encoding)]),
        tokenise(BREAK.join(filter(None, summary))),
        text,
        _joined(_words_by_line(_first_lines(page.rest))),
    ]
    heading = ""
    for target in targets:
        fields += (
            _repeated_words(target.anchor),
            _repeated_words(target.context),
            address_words(target.url, page.encoding),
            "" if target.heading == heading else _repeated_words(target.heading) or BREAK,
        )
        heading = target.heading
    return " ".join(filter(None, fields)), tuple(map(_count, fields))


def _first_lines(lines: Iterable[str]) -> list[str]:
    """As many as fit into REST_LENGTH, each once."""
    first, room = [], REST_LENGTH
    for line in dict.fromkeys(lines):
        first.append(line[:room])
        room -= len(line) + 1
        if room <= 0:
            break
    return first


def _words_by_line(lines: list[str]) -> list[str]:
    return [tokenise(line) if len(line) > _REPEATED_LENGTH else _repeated_words(line) for line in lines]


def _joined(lines: list[str]) -> str:
    return f" {BREAK} ".join(lines).replace("  ", " ").strip()


def _count(words: str) -> int:
    return words.count(" ") + 1 if words else 0
