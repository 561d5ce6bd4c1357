"""The words of a crawl, numbered, so that pages can be stored and scored as arrays."""

import re
from collections.abc import Iterable

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.text.words import BREAK, base_form

_MOST_SPELLINGS = 500_000  # kept in memory
_ACRONYM = re.compile("([A-Z]{2,8})s?")


def acronym(token: str) -> str | None:
    """The token without a plural ending, if it is written in capitals."""
    found = _ACRONYM.fullmatch(token)
    return found[1] if found else None


class Vocabulary(dict[str, int]):
    """Word numbers. Looking a word up gives it the next number if it has none. BREAK is always 0.

    A word is a base form, or an acronym as written: only a topic can say whether SAD is the word "sad".
    """

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = list(words) or [BREAK]
        self._spellings = _Spellings(self)
        super().__init__(zip(self.words, range(len(self.words)), strict=True))

    def __missing__(self, word: str) -> int:
        self[word] = number = len(self.words)
        self.words.append(word)
        return number

    def encode(self, tokenised: str) -> Array:
        """The numbers of the words that `tokenise` gave."""
        tokens = tokenised.split()
        return np.fromiter(map(self._spellings.__getitem__, tokens), "<u4", len(tokens))


class _Spellings(dict[str, int]):
    """From a word as it is written straight to its number, so that most words cost one look-up."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def __missing__(self, token: str) -> int:
        if len(self) >= _MOST_SPELLINGS:
            self.clear()
        self[token] = number = self._vocabulary[acronym(token) or base_form(token)]
        return number
