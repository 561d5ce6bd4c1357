"""Find a topic's terms among numbered words."""

from functools import cached_property

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.text.idf import MAX_IDF, idf, idfs, usual_share
from kgcrawl.text.vocabulary import Vocabulary
from kgcrawl.text.words import extend, is_chinese
from kgcrawl.topic.model import Term

_COMPOUND = 0.7  # of a Chinese term's weight, for a longer word that contains it
_LONGEST = 16  # words of a phrase
_LABEL_IDF = 3.0  # the least that a label counts as having


class Matcher:
    """What the topic says of each word, in arrays by word number. A phrase gets a number of its own."""

    def __init__(self, terms: dict[str, Term], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.idf: Array = np.zeros(0, np.float32)
        self.usual_share: Array = np.zeros(0, np.float32)  # of the weight of a page of general text
        self.value: Array = np.zeros(0, np.float32)  # a term's weight, less the doubt about its sense
        self.sure: Array = np.zeros(0, np.float32)  # what it is worth when nothing around it is on topic
        self.named: Array = np.zeros(0, np.float32)  # the same, for the ontology's own words alone
        self.terms: dict[int, Term] = {}
        self.size = 0
        self._table = terms
        self._chinese_labels = {t for t, e in terms.items() if e.route == "label" and len(t) > 1 and is_chinese(t)}
        self._stems = self._chinese_labels | {t for t, e in terms.items() if _is_stem(t, e)}
        self._phrases = {term for term, entry in terms.items() if self._is_phrase(term, entry)}
        self._beginnings, self._sequels = _pieces(self._phrases)
        self._begins: Array = np.zeros(0, bool)
        self._follows: Array = np.zeros(0, bool)

    def merge_phrases(self, word_ids: Array, ends: Array) -> Array:
        """Replace each longest phrase by its number and then BREAKs. None is found across the end of a field."""
        self.catch_up()
        merged = word_ids.astype(np.intp)
        likely = self._begins[merged[:-1]] & self._follows[merged[1:]]
        starts, done = likely.nonzero()[0], 0
        for start, limit in zip(starts.tolist(), ends[ends.searchsorted(starts, "right")].tolist(), strict=True):
            if start >= done and (found := self._longest(word_ids[start:limit][:_LONGEST].tolist())):
                phrase, done = found[0], start + found[1]
                merged[start:done] = 0
                merged[start] = self.vocabulary[phrase]
        self.catch_up()
        return merged

    def catch_up(self) -> None:
        """Look up the words that the vocabulary has gained."""
        if self.size == len(self.vocabulary):
            return
        new, rows = self.vocabulary.words[self.size :], slice(self.size, len(self.vocabulary))
        if rows.stop > len(self.idf):
            for name in ("idf", "usual_share", "value", "sure", "named", "_begins", "_follows"):
                setattr(self, name, with_room(getattr(self, name), rows.stop))
        self.idf[rows] = idfs(new)
        self._begins[rows] = list(map(self._beginnings.__contains__, new))
        self._follows[rows] = [
            word in self._sequels or (word[:2] in self._sequels and not word.isascii()) for word in new
        ]
        for number, word in enumerate(new, self.size):
            if term := self._table.get(word) or (self._compound(word) if self._stems and not word.isascii() else None):
                self.terms[number] = term
                self.value[number] = term.weight * term.certainty
                self.sure[number] = term.weight * term.certainty**6
                self.named[number] = term.weight * (term.route not in ("definition", "sememe"))
                self.idf[number] = _term_idf(word, term)
        self.usual_share[rows] = usual_share(self.idf[rows])
        self.size = rows.stop

    def is_label(self, word: int) -> bool:
        term = self.terms.get(word)
        return term is not None and term.route == "label" and term.weight > 0

    @cached_property
    def chance_share(self) -> float:
        """The share of general text that is the topic's terms. A large ontology has many everyday words."""
        by_language = [0.0, 0.0]
        for term, entry in self._table.items():
            if entry.weight > 0 and (value := idf(term)) < MAX_IDF:
                by_language[is_chinese(term)] += usual_share(value) * entry.weight * entry.certainty
        return max(by_language)

    def _longest(self, word_ids: list[int]) -> tuple[str, int] | None:
        words, found = self.vocabulary.words, None
        term = words[word_ids[0]]
        for place in range(1, len(word_ids)):
            known, term = len(term), extend(term, words[word_ids[place]])
            if term in self._phrases:
                found = term, place + 1
            elif term not in self._beginnings:
                if term.isascii():
                    break
                # A label may end inside a word, as 新能源汽车 does in 新能源 汽车销量
                inside = (term[:size] for size in range(len(term) - 1, known + 1, -1))
                return next(((label, place + 1) for label in inside if label in self._chinese_labels), found)
        return found

    def _is_phrase(self, term: str, entry: Term) -> bool:
        """An added phrase must not hide a stronger word, nor be pieced together from unrelated Chinese words."""
        if entry.route == "label":
            return " " in term or not term.isascii()
        if is_chinese(term):
            return len(term) > 2
        parts = term.split()
        return len(parts) > 1 and all(self._table[p].weight <= entry.weight for p in parts if p in self._table)

    def _compound(self, word: str) -> Term | None:
        """汽车厂 is about 汽车. Two characters count only at an end, since they may straddle two inner words."""
        if len(word) < 3:
            return None
        for size in range(len(word) - 1, 1, -1):
            for start in range(len(word) - size + 1) if size > 2 else (0, len(word) - 2):
                if word[start : start + size] in self._stems:
                    stem = self._table[word[start : start + size]]
                    weight = stem.weight * _COMPOUND * stem.certainty**2  # 流感病毒 has another sense of 病毒
                    return stem._replace(weight=weight, route="compound" if stem.route == "label" else stem.route)
        return None


def _is_stem(term: str, entry: Term) -> bool:
    """Whether an added word is near enough to a label for the words that contain it to count."""
    return (
        entry.route == "definition"
        and entry.weight > 0.2
        and entry.certainty == 1
        and len(term) > 1
        and is_chinese(term)
    )


def _pieces(phrases: set[str]) -> tuple[set[str], set[str]]:
    """Every way in which a phrase can begin, and every word that can come second or later."""
    beginnings: set[str] = set()
    sequels: set[str] = set()
    for phrase in phrases:
        if phrase.isascii():
            parts = phrase.split()
            beginnings.update(" ".join(parts[:size]) for size in range(1, len(parts)))
            sequels.add(parts[1])
        else:
            beginnings.update(phrase[:size] for size in range(1, len(phrase)))
            sequels.update(phrase[a:b] for a in range(1, len(phrase)) for b in range(a + 1, len(phrase) + 1))
    return beginnings, sequels


def _term_idf(word: str, term: Term) -> float:
    parts = word.split()
    value = min(MAX_IDF, max(map(idf, parts)) + 1.5 * (len(parts) - 1))
    return max(value, _LABEL_IDF) if term.route == "label" else value
