"""A page's language, decided from its text, since pages often declare the wrong one."""

import re

from kgcrawl.text.words import chinese_share

_SAMPLE = 1500
_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z0-9])")
_WORD = re.compile(r"[^\W\d_]+")
_KANA = re.compile("[\u3041-\u30fa]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff]")  # Greek, Cyrillic, Hebrew, Arabic, Indic, Thai and more
_NEITHER_LATIN_NOR_HAN = re.compile("[\u0370-\u1dff\u3041-\u30fa\uac00-\ud7a3]")
_ENGLISH = frozenset(("the", "of", "and", "to", "for", "with", "that", "this", "are", "from", "you", "by", "is", "on"))
_NOT_IN_LATIN = frozenset("am ar be bg bn el fa he hi hy ja ka kk km ko mk mn my ru ta te th uk ur zh".split())  # noqa: SIM905
_NOT_A_LANGUAGE = frozenset("big chi chs cht cn eng gb gbk hk iso mis mul tw und us utf zho zxx".split())  # noqa: SIM905


def language_of(text: str, declared: str = "") -> str:
    """A primary tag. It is "und" for text in another script that names no language, and empty without any words."""
    sample = text[:_SAMPLE]
    if not _WORD.search(sample):
        return ""
    match = _TAG.match(declared.lower())
    tag = match[1] if match and match[1] not in _NOT_A_LANGUAGE else "en"
    by_script = "" if sample.isascii() else _by_script(sample, tag)
    if by_script:
        return by_script
    return "en" if tag == "en" or tag in _NOT_IN_LATIN or _is_english(sample) else tag


def _by_script(sample: str, tag: str) -> str:
    if _NEITHER_LATIN_NOR_HAN.search(sample):
        letters = sum(map(len, _WORD.findall(sample)))
        if len(_KANA.findall(sample)) > 0.15 * letters:
            return "ja"
        if len(_HANGUL.findall(sample)) > 0.2 * letters:
            return "ko"
        if len(_OTHER_SCRIPT.findall(sample)) > 0.5 * letters:
            return "und" if tag in ("en", "zh") else tag
    return "zh" if chinese_share(sample) >= 0.4 else ""


def _is_english(sample: str) -> bool:
    found = _WORD.findall(sample.lower())
    common = [word for word in found if word in _ENGLISH]
    return len(set(common)) >= 3 and len(common) >= 0.08 * len(found)
