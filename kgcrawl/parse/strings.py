"""Strings from a page, made fit for UTF-8, SQLite, XML and a terminal."""

import re

_UNFIT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]+")
_OTHER_SPACES = [space for space in map(chr, range(0x3001)) if space.isspace() and space != " "]
_SPACES = re.compile("  +")


def single_spaced(text: str) -> str:
    """What `" ".join(text.split())` gives, without making each word of a long text."""
    for space in _OTHER_SPACES:
        text = text.replace(space, " ")
    return _SPACES.sub(" ", text).strip()


def one_line(text: str, length: int | None = None) -> str:
    """With white space collapsed and control characters removed, cut to a length."""
    line = text.strip()
    if "  " in line or not line.isprintable():
        line = " ".join(line.split())
        if not line.isprintable():
            line = " ".join(_UNFIT.sub("", line).split())
    return line if length is None or len(line) <= length else line[:length].rstrip()


def tidy_lines(text: str) -> str:
    """Each line as `one_line` makes it, and no empty ones."""
    return "\n".join(filter(None, map(one_line, filter(None, text.splitlines()))))
