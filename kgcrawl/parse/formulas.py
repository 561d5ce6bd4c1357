"""Write formulas as TeX, and raised or lowered text so that it does not join the number before it."""

import re

from selectolax.lexbor import LexborNode

_STYLE = re.compile(r"\{\\(?:display|text)style\b(.*)\}", re.DOTALL)  # Wikipedia puts one around each formula
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$", re.DOTALL)
_NOTE_MARK = re.compile(r"[0-9]{1,3}(?:[,–-] ?[0-9]{1,3})*")
_EXPONENT = re.compile(r"[-+−–]?(?:[0-9]+(?:\.[0-9]+)?|[^\W\d])")
_EXPRESSION = re.compile(r"[\w.]*(?: ?[-+−–/*×] ?[\w.]+)+|[0-9]+[a-z]")
_ENDS_A_CLAUSE = frozenset('.,;:!?"”’。，；：！？')
_ORDINAL_ENDINGS = ("e", "o")  # as in French and Spanish


def tex_of_mathml(math: LexborNode) -> str:
    """Empty where the page does not give it."""
    source = math.css_first("annotation[encoding='application/x-tex']")
    return bare_tex((math.attributes.get("alttext") if source is None else source.text()) or "")


def bare_tex(tex: str) -> str:
    styled = _STYLE.fullmatch(tex.strip())
    return (styled[1] if styled else tex).strip()


def delimited_tex(text: str) -> str:
    r"""What stands between `\(` and `\)` or the like, for a script to typeset; empty for any other text."""
    found = _DELIMITED.fullmatch(text.strip())
    return "".join(found.groups("")).strip() if found else ""


def around_raised(before: str, text: str, is_link: bool) -> tuple[str, str]:
    """What goes on each side of a `<sup>`, given the character before it: `10^6` for a power, `[1]` for a footnote."""
    if (is_link or before in _ENDS_A_CLAUSE) and _NOTE_MARK.fullmatch(text):
        return "[", "]"
    if is_link and before.strip() and text[:1].isalnum():
        return "[", "]"
    if not (before.isalnum() or before in (")", "]")) or text in _ORDINAL_ENDINGS:
        return "", ""
    if _EXPONENT.fullmatch(text):
        return "^", ""
    if _EXPRESSION.fullmatch(text):
        return "^(", ")"
    if _NOTE_MARK.fullmatch(text):
        return "[", "]"
    return "^" if before.isdigit() and text[:1].isdigit() else "", ""


def around_lowered(before: str, text: str) -> tuple[str, str]:
    """The same for a `<sub>`. H2O is best left as it is, but a number's base is not one of its digits."""
    return "_" if before.isdigit() and text[:1].isdigit() else "", ""
