"""A page's language, by CLD2 from its text, since pages often declare the wrong one."""

import re

import pycld2

from kgcrawl.text.words import chinese_share

_SAMPLE_PARTS, _PART_LENGTH = 3, 500  # from the start, the middle and the end of a long text
_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z0-9])")
_LETTER = re.compile(r"[^\W\d_]")
_KNOWN_TAGS = frozenset(tag for _, tag in pycld2.LANGUAGES)
_CURRENT_TAGS = {"iw": "he", "jw": "jv", "nb": "no"}  # CLD2 has the old codes for the first two
_CHINESE_SHARE = 0.4  # from which a text with Latin names and code in it is Chinese
_HEADER_LENGTH = 300  # as a mail archive puts around a message


def telling_text(text: str, without_code: str | None) -> str:
    """Code looks English in any language. But a preformatted block with next to nothing around it is the text."""
    if without_code is None:
        return text
    is_only_a_header = without_code.isascii() and len(without_code) < min(_HEADER_LENGTH, len(text) // 5)
    return text if is_only_a_header else without_code


def language_of(text: str, declared: str = "") -> str:
    """A primary tag. What the page declares counts only where its text is too short to tell."""
    sample = _sample(text)
    if not _LETTER.search(sample):
        return ""
    if not sample.isprintable():  # CLD2 refuses some of these
        sample = "".join(filter(str.isprintable, sample))
    found = _detect(sample, best_effort=False)
    if found not in ("ja", "ko") and not sample.isascii() and chinese_share(sample) >= _CHINESE_SHARE:
        return "zh"
    if found:
        return found
    match = _TAG.match(declared.lower())
    tag = _CURRENT_TAGS.get(match[1], match[1]) if match else ""
    if sample.isascii():
        return tag if tag in _KNOWN_TAGS and tag not in ("zh", "ja", "ko") else "en"
    return tag if tag in _KNOWN_TAGS and tag != "en" else _detect(sample, best_effort=True) or "und"


def _sample(text: str) -> str:
    if len(text) > _SAMPLE_PARTS * _PART_LENGTH:
        step = len(text) // _SAMPLE_PARTS
        text = " ".join([text[part * step : part * step + _PART_LENGTH] for part in range(_SAMPLE_PARTS)])
    return " ".join(text.split())


def _detect(sample: str, best_effort: bool) -> str:
    """The tag of its main language; empty if CLD2 cannot tell."""
    is_reliable, _, languages = pycld2.detect(sample, isPlainText=True, bestEffort=best_effort)
    tag = languages[0][1].partition("-")[0]
    return "" if tag in ("un", "xx") or not (is_reliable or best_effort) else _CURRENT_TAGS.get(tag, tag)
