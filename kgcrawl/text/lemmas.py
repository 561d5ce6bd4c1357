"""The base form of an English word. simplemma's dictionary takes long to unpack, so only its exceptions are kept."""

import re
from functools import cache

from kgcrawl.text.tables import compiled

# Endings that are safe to take off a word that no dictionary has, such as "glycosylations".
_INFLECTED = re.compile(r"(?:dom|is[mt]|ment|nce|ship|tion|um|erve)s$|ized$|(?<=....)cies$")


def lemma(word: str) -> str:
    """For a word of lower-case letters."""
    return _exceptions().get(word) or _by_ending(word)


def _by_ending(word: str) -> str:
    if word[-1] not in "sd" or not _INFLECTED.search(word):
        return word
    return word[:-3] + "y" if word.endswith("cies") else word[:-1]


@cache
def _exceptions() -> dict[str, str]:
    return compiled("lemmas-1", _compile)


def _compile() -> dict[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    entries = dict(DefaultDictionaryFactory().get_dictionary("en"))

    def listed(word: str) -> str:
        return entries.get(word) or entries.get(word.capitalize()) or _by_ending(word)

    def settled(word: str) -> str:
        base = listed(word).lower()
        if base != word and listed(base) == word:  # the dictionary swaps a few, such as bacteria and bacterium
            return max(base, word)
        return base if base.isalpha() else word

    words = {word.lower() for word in (*entries, *entries.values()) if word.isalpha()}
    return {word: base for word in words if (base := settled(word)) != _by_ending(word)}
