"""How rare a word is in general text, as an inverse document frequency."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any

from kgcrawl.text.tables import compiled
from kgcrawl.text.words import is_chinese, is_content

MAX_IDF = 10.0  # a word in fewer than one document in e^10 is treated like one never seen
_WORDS_IN_DOCUMENT = 400
_WEIGHT_OF_DOCUMENT = 800


def idf(word: str) -> float:
    """From 0, for punctuation, numbers and function words, to MAX_IDF."""
    return idfs([word])[0]


def idfs(words: Iterable[str]) -> list[float]:
    known = _table().get
    return [known(word.lower(), MAX_IDF) if is_content(word) else 0.0 for word in words]


def usual_share(idf: Any) -> Any:
    """The share of a general page's TF-IDF weight that a word of this idf has, on average."""
    return idf * math.e**-idf / _WEIGHT_OF_DOCUMENT


@cache
def _table() -> dict[str, float]:
    return compiled("idf-1", _compile)


def _compile() -> dict[str, float]:
    """From wordfreq, which puts both languages on one scale. Each of its lists has stray words of the other."""
    from wordfreq import get_frequency_dict

    shares = {
        word: share
        for language in ("en", "zh")
        for word, share in get_frequency_dict(language, "large").items()
        if is_chinese(word) == (language == "zh")
    }
    idfs = {word: -math.log(-math.expm1(-share * _WORDS_IN_DOCUMENT)) for word, share in shares.items()}
    return {word: round(value, 2) for word, value in idfs.items() if value < MAX_IDF}
