"""Count the words and phrases of a sample, and score each by how typical of the relevant pages it is."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.authoring.sample import Sample
from kgcrawl.text.idf import idf
from kgcrawl.text.words import is_chinese, is_content, join

_LONGEST = 3  # words
_WORDS_IN_DOCUMENT = 400  # as `idf` reckons
_GENERAL_TEXT = 60_000  # general word frequencies count as this many words of the other pages
_LEAST_RATIO = 3.0  # how much commoner a term must be in the relevant pages
_INSIDE = 0.65  # a term that is this often part of one longer term is no term of its own
_COHESION = 0.25  # of a phrase that is beyond doubt: its share of the uses of its rarest word
_NOUN_FRAMES = 0.15  # of a sure noun's uses, the share that is like "the X of"
_BEFORE_NOUNS = frozenset({"a", "an", "the", "of", "in", "on", "for", "with", "its", "his", "her", "their", "this"})


@dataclass(frozen=True)
class Candidate:
    term: str  # normalised
    words: tuple[str, ...]
    score: float
    places: Array  # where it starts, in the relevant pages


@dataclass(frozen=True)
class _Grams:
    """The terms of one length. `at` has the number of the one that starts at each place, or -1."""

    length: int
    at: Array
    first: Array  # a place of each
    count: Array  # in the relevant pages
    other: Array  # in the rest
    pages: Array  # relevant ones
    mass: Array


def candidates(sample: Sample, known: Collection[str]) -> Iterator[Candidate]:
    """The best first."""
    grams = _count(sample)
    scores = np.concatenate([_scores(sample, grams, which) for which in grams])
    starts = np.cumsum([0, *(len(which.count) for which in grams)])
    places = [_Places(which.at[: sample.relevant_end]) for which in grams]
    seen = set(known)
    for position in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)].tolist():
        which = grams[int(np.searchsorted(starts, position, "right")) - 1]
        number = position - starts[which.length - 1]
        words = [sample.words[word] for word in sample.text[which.first[number] :][: which.length]]
        if (term := join(words)) not in seen and len(term) > 1:
            seen.add(term)
            yield Candidate(term, tuple(words), float(scores[position]), places[which.length - 1].of(number))


class _Places:
    def __init__(self, at: Array) -> None:
        self._order = np.argsort(at, kind="stable")
        self._sorted = at[self._order]

    def of(self, number: int) -> Array:
        return self._order[slice(*np.searchsorted(self._sorted, [number, number + 1]))]


def _count(sample: Sample) -> list[_Grams]:
    """A term begins and ends with a content word, and has no other between them but "of"."""
    text = sample.text.astype(np.int64)
    content = np.array([is_content(word) and not (word.isascii() and len(word) == 1) for word in sample.words])[text]
    inner = content | np.array([word == "of" for word in sample.words])[text]
    keys, can_start, found = text, content, []
    for length in range(1, _LONGEST + 1):
        found.append(_grams(sample, length, keys, can_start & np.roll(content, 1 - length)))
        keys, can_start = keys * len(sample.words) + np.roll(text, -length), can_start & np.roll(inner, 1 - length)
    return found


def _grams(sample: Sample, length: int, keys: Array, valid: Array) -> _Grams:
    places = np.flatnonzero(valid)
    _, first, numbers = np.unique(keys[places], return_index=True, return_inverse=True)
    at = np.full(len(keys), -1, np.int32)
    at[places] = numbers
    relevant, size = places < sample.relevant_end, len(first)
    pairs, uses = np.unique(numbers[relevant] * len(sample.ids) + sample.page_of[places[relevant]], return_counts=True)
    terms, pages = np.divmod(pairs, len(sample.ids))
    # A page that repeats a term is about it, but one page cannot make it typical.
    mass = np.bincount(terms, sample.relevance[pages] ** 2 * np.log2(1 + uses), size)
    count, other = (np.bincount(numbers[side], minlength=size) for side in (relevant, ~relevant))
    return _Grams(length, at, places[first], count, other, np.bincount(terms, minlength=size), mass)


def _scores(sample: Sample, grams: list[_Grams], which: _Grams) -> Array:
    single = grams[0]
    edges = [single.at[which.first], single.at[which.first + which.length - 1]]  # its first and its last word
    shares = [(which.count + 1) / (single.count[word] + 1) for word in edges]
    in_general = _general_shares(sample)
    # Nothing says how common a phrase is in general, so it is taken to be as telling as its most telling word.
    expected = np.minimum(*(in_general[sample.text[single.first[w]]] * s for w, s in zip(edges, shares, strict=True)))
    nearby = (which.other + _GENERAL_TEXT * expected) / (len(sample.text) - sample.relevant_end + _GENERAL_TEXT)
    # A focused crawl's other pages are few and close to the topic, so general text has as much say as they do.
    elsewhere = np.sqrt(np.maximum(nearby, expected / 2) * expected)
    here = np.minimum(which.count, 4 * which.mass) / sample.relevant_end
    typical = np.log(np.maximum(1, here / (elsewhere * _LEAST_RATIO)))
    cohesion = np.minimum(1, np.maximum(*shares) / _COHESION)
    enough = which.pages >= min(sample.relevant_pages, 2 + (sample.relevant_pages >= 100))
    free = _longest_extension(sample, grams, which) < _INSIDE * which.count
    scores: Array = which.mass * typical * np.sqrt(cohesion) * _nounness(sample, which) * enough * free
    return scores


def _general_shares(sample: Sample) -> Array:
    idfs = np.array([max(idf(word), 0.01) for word in sample.words])
    shares: Array = -np.log1p(-np.exp(-idfs)) / _WORDS_IN_DOCUMENT
    return shares


def _longest_extension(sample: Sample, grams: list[_Grams], which: _Grams) -> Array:
    """How often the commonest longer term around each occurs."""
    most = np.zeros(len(which.count), np.int64)
    for longer in grams[which.length :]:
        repeated = longer.count > 1
        for offset in {0, longer.length - which.length}:
            inside = which.at[longer.first[repeated] + offset]
            np.maximum.at(most, inside[inside >= 0], longer.count[repeated][inside >= 0])
    return most


def _nounness(sample: Sample, which: _Grams) -> Array:
    """An English noun is often the last content word after an article or a preposition. Chinese is tagged later."""
    opens = np.array([word in _BEFORE_NOUNS for word in sample.words])[sample.text]
    closes = np.array([not is_content(word) for word in sample.words])[sample.text]
    framed = (which.at >= 0) & np.roll(opens, 1) & np.roll(closes, -which.length)
    share = (np.bincount(which.at[framed], minlength=len(which.count)) + 0.3) / (which.count + which.other + 4)
    chinese = np.array([is_chinese(word) for word in sample.words])[sample.text[which.first + which.length - 1]]
    return np.where(chinese, 1.0, np.clip(share / _NOUN_FRAMES, 0.2, 1))
