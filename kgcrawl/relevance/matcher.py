"""Find a topic's terms among numbered words."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.text.idf import MAX_IDF, idf, idfs, usual_share
from kgcrawl.text.phrases import LONGEST_PHRASE, PhraseIndex
from kgcrawl.text.vocabulary import Vocabulary
from kgcrawl.text.words import base_form, is_chinese
from kgcrawl.topic.model import Term
from kgcrawl.topic.terms import ENOUGH_LABELS

_COMPOUND_WEIGHT = 0.7  # of a Chinese term's weight, for a longer word that contains it
_LEAST_STEM_WEIGHT = 0.2  # of an added word whose compounds count
_LEAST_LABEL_IDF = 3.0
_IDF_PER_EXTRA_WORD = 1.5  # a phrase is rarer than its rarest word
_UNKNOWN_WORD_IDF = 7.0  # above this, the lemma table may lack a word's plural
_BY_WORD = (
    "idf",
    "value",
    "certainty",
    "named",
    "widens",
    "stem",
    "_folded",
    "_is_acronym",
    "_can_begin",
    "_can_follow",
)


class Matcher:
    """What the topic says of each word, in arrays by word number. A phrase gets a number of its own."""

    def __init__(self, terms: dict[str, Term], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.terms: dict[int, Term] = {}  # of the words seen so far
        self.size = 0  # how many words have been looked up
        self.idf: Array = np.zeros(0, np.float32)  # in general text; 0 for a word with no content
        self.value: Array = np.zeros(0, np.float32)  # a term's weight times its certainty
        self.certainty: Array = np.zeros(0, np.float32)  # that a term has the topic's sense, wherever it stands
        self.named: Array = np.zeros(0, np.float32)  # the weight, for the ontology's own words alone
        self.widens: Array = np.zeros(0, bool)  # whether HowNet added it in a language that has labels
        self.stem: Array = np.zeros(0, np.int32)  # for a term: itself, or the one that it is a compound of
        self._folded: Array = np.zeros(0, np.intp)  # the word that an acronym or an unknown plural stands for
        self._is_acronym: Array = np.zeros(0, bool)  # whether the topic has it in capitals
        self._can_begin: Array = np.zeros(0, bool)
        self._can_follow: Array = np.zeros(0, bool)
        self.table = terms  # all of the topic's, by spelling
        chinese_labels = {term for term, entry in terms.items() if entry.route == "label" and _is_chinese_word(term)}
        self._stems = chinese_labels | {term for term, entry in terms.items() if _is_added_stem(term, entry)}
        self._phrases = PhraseIndex(filter(self._is_phrase, terms), open_ended=chinese_labels)
        self._term_words = {word for term in terms for word in term.split()}

    def merge_phrases(self, word_ids: Array, ends: Array) -> Array:
        """The words as the topic reads them, with each phrase as its own number followed by BREAKs.

        `ends` are those of the fields: no phrase is found across one.
        """
        return self.merge(word_ids, ends)[0]

    def merge(self, word_ids: Array, ends: Array) -> tuple[Array, dict[int, int]]:
        """The same as `merge_phrases`, and where the phrase that starts at each place ends."""
        folded = self.fold(word_ids)
        merged = np.where(self._is_acronym[word_ids], word_ids, folded)
        phrase_ends = {}
        for phrase, start, end in self._phrases_in(folded, ends):
            merged[start:end] = 0
            merged[start] = self.vocabulary[phrase]
            phrase_ends[start] = end
        self.catch_up()
        return merged, phrase_ends

    def fold(self, word_ids: Array) -> Array:
        self.catch_up()
        folded: Array = self._folded[word_ids]
        return folded

    def catch_up(self) -> None:
        """Look up the words that the vocabulary has gained."""
        while self.size < len(self.vocabulary):  # looking a word up may add another
            self._look_up(self.vocabulary.words[self.size :])

    def is_label(self, word: int) -> bool:
        term = self.terms.get(word)
        return term is not None and term.route == "label" and term.weight > 0

    @cached_property
    def label_count(self) -> int:
        return sum(entry.route == "label" and entry.weight > 0 for entry in self.table.values())

    @cached_property
    def _has_labels(self) -> tuple[bool, bool]:
        """For English and for Chinese."""
        chinese = sum(
            is_chinese(term) for term, entry in self.table.items() if entry.route == "label" and entry.weight > 0
        )
        enough = ENOUGH_LABELS * self.label_count
        return self.label_count - chinese >= enough, chinese >= enough

    @cached_property
    def chance_share(self) -> float:
        """The share of general text that is the topic's terms. A large ontology has many everyday words."""
        by_language = [0.0, 0.0]
        words = [term for term in self.table if " " not in term and not term.isupper()]  # the others are all rare
        for term, value in zip(words, idfs(words), strict=True):
            if value < MAX_IDF and (entry := self.table[term]).weight > 0:
                by_language[is_chinese(term)] += usual_share(value) * entry.weight * entry.certainty
        return max(by_language)

    def _look_up(self, words: list[str]) -> None:
        rows = slice(self.size, self.size + len(words))
        if rows.stop > len(self.idf):
            for name in _BY_WORD:
                setattr(self, name, with_room(getattr(self, name), rows.stop))
        self.idf[rows] = idfs(words)
        self.stem[rows] = self._folded[rows] = np.arange(rows.start, rows.stop)
        self._can_begin[rows] = list(map(self._phrases.can_begin, words))
        self._can_follow[rows] = list(map(self._phrases.can_follow, words))
        for number, word in enumerate(words, self.size):
            term = self.table.get(word)
            if not word.isascii():
                if term is None and (stem := self._stem_of(word)):
                    term, self.stem[number] = _compound(self.table[stem]), self.vocabulary[stem]
            elif word.isupper():
                self._folded[number] = self.vocabulary[base_form(word)]
                self._is_acronym[number] = term is not None
            elif term is None and self._is_unknown_plural(word):
                self._folded[number] = self.vocabulary[word[:-1]]
            if term:
                self._add_term(number, word, term)
        self.size = rows.stop

    def _add_term(self, number: int, word: str, term: Term) -> None:
        self.terms[number] = term
        self.value[number] = term.weight * term.certainty
        self.certainty[number] = term.certainty
        self.named[number] = term.weight * (term.route not in ("definition", "sememe"))
        self.widens[number] = term.route in ("definition", "sememe") and self._has_labels[is_chinese(word)]
        self.idf[number] = _term_idf(word, term)

    def _is_unknown_plural(self, word: str) -> bool:
        """The lemma table has "threads", but not "coroutines"."""
        singular = word.removesuffix("s")
        return singular in self._term_words and word not in self._term_words and idf(singular) > _UNKNOWN_WORD_IDF

    def _phrases_in(self, word_ids: Array, ends: Array) -> Iterator[tuple[str, int, int]]:
        """The longest phrase at each place, none overlapping, with its start and end."""
        starts = (self._can_begin[word_ids[:-1]] & self._can_follow[word_ids[1:]]).nonzero()[0]
        limits = np.minimum(ends[ends.searchsorted(starts, "right")], starts + LONGEST_PHRASE)
        spelling, done = self.vocabulary.words.__getitem__, 0
        for start, limit in zip(starts.tolist(), limits.tolist(), strict=True):
            found = start >= done and self._phrases.longest(list(map(spelling, word_ids[start:limit].tolist())))
            if found and found[1] > 1:
                done = start + found[1]
                yield found[0], start, done

    def _is_phrase(self, term: str) -> bool:
        """An added phrase must not hide a stronger word, nor be pieced together from unrelated Chinese words."""
        entry = self.table[term]
        if entry.route == "label":
            return " " in term or not term.isascii()
        if is_chinese(term):
            return len(term) > 2
        parts = term.split()
        return len(parts) > 1 and all(self.table[p].weight <= entry.weight for p in parts if p in self.table)

    def _stem_of(self, word: str) -> str | None:
        """汽车厂 is about 汽车. Two characters count only at an end, since they may straddle two inner words."""
        if len(word) < 3 or not self._stems:
            return None
        for size in range(len(word) - 1, 1, -1):
            for start in range(len(word) - size + 1) if size > 2 else (0, len(word) - 2):
                if word[start : start + size] in self._stems:
                    return word[start : start + size]
        return None


def _compound(stem: Term) -> Term:
    weight = stem.weight * _COMPOUND_WEIGHT * stem.certainty**2  # 流感病毒 has another sense of 病毒
    return stem._replace(weight=weight, route="compound" if stem.route == "label" else stem.route)


def _is_chinese_word(term: str) -> bool:
    return len(term) > 1 and is_chinese(term)


def _is_added_stem(term: str, entry: Term) -> bool:
    """Whether an added word is near enough to a label for the words that contain it to count."""
    is_synonym = entry.route == "definition" and entry.certainty == 1
    return is_synonym and entry.weight > _LEAST_STEM_WEIGHT and _is_chinese_word(term)


def _term_idf(word: str, term: Term) -> float:
    parts = word.split()
    value = min(MAX_IDF, max(map(idf, parts)) + _IDF_PER_EXTRA_WORD * (len(parts) - 1))
    return max(value, _LEAST_LABEL_IDF) if term.route == "label" else value
