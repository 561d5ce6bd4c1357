"""Find known phrases in a run of normalised words."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from kgcrawl.text.words import extend

LONGEST_PHRASE = 16  # words


class PhraseIndex:
    """Phrases as `words.join` writes them, so that a Chinese one is found however the text was segmented.

    Those in `open_ended` may also end inside a word, as 新能源汽车 does in 新能源 汽车销量.
    """

    def __init__(self, phrases: Iterable[str], open_ended: Collection[str] = ()) -> None:
        self._phrases, self._open_ended = set(phrases), open_ended
        self._prefixes = {prefix for phrase in self._phrases for prefix in _prefixes(phrase)}

    def matches(self, words: Sequence[str], start: int = 0) -> Iterator[tuple[str, int]]:
        """Each phrase that begins with `words[start]`, shortest first, with the index after its last word."""
        term = words[start]
        if term in self._phrases:
            yield term, start + 1
        if term not in self._prefixes:
            return
        for last in range(start + 1, min(len(words), start + LONGEST_PHRASE)):
            known, term = len(term), extend(term, words[last])
            if term in self._phrases:
                yield term, last + 1
            elif term not in self._prefixes and not term.isascii():
                # One character of the last word is too likely to be chance.
                cut_short = (term[:size] for size in range(known + 2, len(term)))
                yield from ((phrase, last + 1) for phrase in cut_short if phrase in self._open_ended)
            if term not in self._prefixes:
                return

    def longest(self, words: Sequence[str], start: int = 0) -> tuple[str, int] | None:
        found = list(self.matches(words, start))
        return found[-1] if found else None

    def can_begin(self, word: str) -> bool:
        """Whether it is the first of several words in some phrase. With `can_follow`, a quick test of a place."""
        return word in self._prefixes

    def can_follow(self, word: str) -> bool:
        """Whether it can be the second word of some phrase."""
        return word in self._second_words or (not word.isascii() and word[:2] in self._second_words)

    @cached_property
    def _second_words(self) -> set[str]:
        """Chinese may be cut anywhere, so every part of such a phrase is one."""
        found: set[str] = set()
        for phrase in self._phrases:
            if phrase.isascii():
                found.update(phrase.split()[1:2])
            else:
                found.update(phrase[a:b] for a in range(1, len(phrase)) for b in range(a + 1, len(phrase) + 1))
        return found


def _prefixes(phrase: str) -> Iterator[str]:
    if phrase.isascii():
        words = phrase.split()
        return (" ".join(words[:count]) for count in range(1, len(words)))
    return (phrase[:size] for size in range(1, len(phrase)))
