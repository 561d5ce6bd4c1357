"""The abbreviations that a text defines for itself, as in "embryonic stem (ES) cells".

The letters are matched from the right, after Schwartz and Hearst (2003).
"""

import re

AFTER_SHORT_FORM = "),;）"
_IN_BRACKETS = re.compile(f"[(（]([a-z0-9]?[A-Z][A-Za-z0-9]{{1,8}})[{AFTER_SHORT_FORM}]")
_CLAUSE_END = re.compile(r"[.,;:()\n]")
_WORD = re.compile(r"[^\W_]+")
_LOOK_BACK = 150  # characters
_SPARE_WORDS = 2  # that the long form may have, beyond one for each letter


def abbreviations(text: str) -> dict[str, str]:
    """Each short form, in the singular, with the words that it first stands for."""
    found: dict[str, str] = {}
    for bracket in _IN_BRACKETS.finditer(text):
        short = bracket[1].removesuffix("s")
        if short not in found and sum(map(str.isupper, short)) > 1:
            before = _CLAUSE_END.split(text[max(0, bracket.start() - _LOOK_BACK) : bracket.start()])[-1]
            if long := _long_form(short, before.rstrip()):
                found[short] = long
    return found


def _long_form(short: str, before: str) -> str | None:
    """The shortest end of `before` that has the letters of `short` in order, the first at the start of a word."""
    first, rest = short[0].lower(), short[1:].lower()
    starts = [word.start() for word in _WORD.finditer(before)][-(len(short) + _SPARE_WORDS) :]
    candidates = [before[start:] for start in reversed(starts) if before[start].lower() == first]
    by_initials = (long for long in candidates if _has_in_order(rest, "".join(w[0] for w in _WORD.findall(long)[1:])))
    by_letters = (long for long in candidates if _has_in_order(rest, long[1:]))
    long = next(by_initials, None) or next(by_letters, None)
    return long if long and short not in long else None


def _has_in_order(letters: str, text: str) -> bool:
    remaining = iter(text.lower())
    return all(letter in remaining for letter in letters)
