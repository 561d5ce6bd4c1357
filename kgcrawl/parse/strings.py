"""Strings from a page, made fit for UTF-8, SQLite, XML and a terminal."""

import re
import unicodedata

_LIGATURE = re.compile("[\ufb00-\ufb06]")  # such as the ﬁ of a typeset PDF, which no search would find
_UNFIT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]+")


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


def as_written(code: str) -> str:
    """Preformatted text with its indentation and blank lines, but none at its ends, and no control characters."""
    lines = _UNFIT.sub("", code.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
    return "\n".join([line.rstrip() for line in lines]).strip("\n")


def composed(text: str) -> str:
    """With each accent joined to its letter (NFC), as a Mac does not always save them, and without ligatures."""
    if text.isascii():
        return text
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), unicodedata.normalize("NFC", text))


def size_of(text: str) -> int:
    """Its bytes in UTF-8. A Chinese character takes three, and says about as much as three letters."""
    return len(text) if text.isascii() else len(text.encode())
