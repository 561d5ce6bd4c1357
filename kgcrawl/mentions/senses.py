"""Whether an everyday word, such as "lock" or 病毒, has the ontology's sense where a page uses it.

The evidence is added as log-odds: how rare the word is, the other concepts named near it and on the page, and how well
HowNet's sense for the concept fits the words around.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from kgcrawl.hownet.dictionary import HowNet, Sense
from kgcrawl.hownet.disambiguation import Disambiguator
from kgcrawl.mentions.candidates import TECHNICAL_IDF, Candidate
from kgcrawl.mentions.forms import plain
from kgcrawl.mentions.lexicon import CONFIDENT, Entry, Source
from kgcrawl.mentions.support import Support
from kgcrawl.text.idf import idf
from kgcrawl.text.words import is_chinese, is_content, join, words
from kgcrawl.topic.model import Topic

_ONE_MEANING = 0.8  # the share of a word's use that the concept's sense has, for the word to need no context
_ACRONYM_LETTERS = 3  # a shorter one stands for many things
_LONG_WORD, _LONG_CHINESE_WORD = 8, 3  # characters
_NEAR = 200  # characters on each side
_CHINESE_NEAR = 80
_CONTEXTS = 3  # uses of a word on a page that the disambiguator reads
_CONTEXT_REACH = 60  # characters on each side of each

# Log-odds.
_START = -1.9
_FOR_RARITY = 0.45  # for each step of idf beyond _USUAL_IDF
_USUAL_IDF = 4.5
_FOR_NEAR_NAMES = 1.4
_FOR_NAMES_ON_PAGE = 1.1
_FOR_KIN = 1.0  # the page names the concept, or one below it, beyond doubt
_FOR_CAPITALS = 1.0
_FOR_SENSE = 1.0
_MOST_FROM_SENSE = 2.0
_FIELD_SIZE = 400  # concepts; the largest subtree that is taken for one field

# A noun cannot stand here.
_BEFORE_VERB = frozenset(
    [
        "to",
        "can",
        "could",
        "will",
        "would",
        "shall",
        "should",
        "may",
        "might",
        "must",
        "cannot",
        "not",
        "t",
        "we",
        "you",
        "they",
        "he",
        "she",
        "it",
        "who",
    ]
)
_AFTER_VERB = frozenset(
    [
        "a",
        "an",
        "its",
        "their",
        "his",
        "her",
        "your",
        "our",
        "them",
        "him",
        "it",
        "this",
        "these",
        "those",
        "all",
        "any",
        "each",
        "every",
    ]
)
_ARTICLE = re.compile(r" the\b")


class SenseFilter:
    """Keeps the candidates that name their concepts."""

    def __init__(self, topic: Topic, hownet: HowNet | None) -> None:
        self._topic, self._hownet = topic, hownet
        self.is_everyday = cache(self._is_everyday)
        self._lineage = cache(lambda iri: frozenset(topic.ontology.graph.with_ancestors([iri])))
        self._size = cache(lambda iri: len(topic.ontology.graph.subtrees([iri])))
        self._fields = cache(self._fields_of)
        self._own_senses = cache(self._find_own_senses)

    def mentions(self, text: str, found: Sequence[Candidate]) -> list[Candidate]:
        """`found` is in the order of the text, the longest first where several start together."""
        found = [chosen for candidate in found if (chosen := _by_qualifier(candidate, text))]
        is_doubtful = [self.is_everyday(candidate.entries[0]) for candidate in found]
        if not any(is_doubtful):
            return list(found)
        uses: dict[Entry, list[Candidate]] = defaultdict(list)
        sure: set[str] = set()
        for candidate, doubt in zip(found, is_doubtful, strict=True):
            if doubt:
                uses[candidate.entries[0]].append(candidate)
            else:
                sure.update([entry.concept for entry in candidate.entries])
        kin = frozenset().union(*map(self._lineage, sure))
        support = Support(found, is_doubtful, self._fields)
        by_page = {
            entry: _by_word(entry)
            + _FOR_NAMES_ON_PAGE * math.log1p(support.on_page(entry.concept))
            + _FOR_KIN * (entry.concept in kin)
            for entry in uses
        }
        by_sense = cache(lambda entry: self._by_sense(entry, text, uses[entry]))

        def names_it(candidate: Candidate, longer: list[Candidate]) -> bool:
            entry = candidate.entries[0]
            if longer:
                # A main thread is a thread, but an event loop is no event.
                return any(entry.concept in self._lineage(own.concept) for other in longer for own in other.entries)
            if _is_no_noun(candidate, text):
                return False
            # The rest is slow, so each part is worked out only where it can decide.
            if (log_odds := by_page[entry]) < _MOST_FROM_SENSE:
                reach = _CHINESE_NEAR if is_chinese(entry.tokens[0]) else _NEAR
                near = support.between(entry.concept, candidate.start - reach, candidate.end + reach)
                log_odds += _FOR_NEAR_NAMES * math.log1p(near)
            return log_odds + (by_sense(entry) if abs(log_odds) < _MOST_FROM_SENSE else 0.0) > 0

        places = zip(found, is_doubtful, _enclosing(found), strict=True)
        return [candidate for candidate, doubt, longer in places if not doubt or names_it(candidate, longer)]

    def _fields_of(self, concept: str) -> frozenset[str]:
        """Some names of a large ontology are on every page, so only a small one is all one field."""
        if len(self._topic.ontology.concepts) <= _FIELD_SIZE:
            return frozenset([self._topic.ontology.iri])
        return frozenset(above for above in self._lineage(concept) if self._size(above) <= _FIELD_SIZE)

    def _is_everyday(self, entry: Entry) -> bool:
        word = _word(entry)
        if len(entry.tokens) == 1 and entry.tokens[0].isupper():
            return len(word) < _ACRONYM_LETTERS
        if not is_chinese(word) and len(entry.tokens) > 1:
            return False
        if idf(word) >= TECHNICAL_IDF and entry.source is not Source.TRANSLATION:
            return False
        if not (senses := self._own_senses(entry)):
            if is_chinese(word):
                return len(word) < _LONG_CHINESE_WORD
            # Long words have few meanings. But if HowNet has this one, it is in another sense than the concept's.
            return len(word) < _LONG_WORD or bool(self._hownet and self._hownet.senses(word))
        priors = self._disambiguator.priors(word)
        return sum(priors[sense] for sense in senses) < _ONE_MEANING

    def _find_own_senses(self, entry: Entry) -> list[Sense]:
        """The word's senses that are the concept's, or have its sememes in another part of speech."""
        chosen = [
            sense
            for sense in self._topic.senses.get(entry.concept, ())
            if sense.whole and sense.confidence >= CONFIDENT
        ]
        senses = self._hownet.senses(_word(entry)) if self._hownet and not entry.individual else ()
        return [sense for sense in senses if any(set(own.sememes) <= set(sense.sememes) for own in chosen)]

    def _by_sense(self, entry: Entry, text: str, uses: Sequence[Candidate]) -> float:
        """One page uses a word in one sense, so a few of its uses speak for all."""
        if not (senses := self._own_senses(entry)):
            return 0.0
        around = " ".join(
            text[max(0, use.start - _CONTEXT_REACH) : use.end + _CONTEXT_REACH] for use in uses[:_CONTEXTS]
        )
        scores = self._disambiguator.scores(_word(entry), None, filter(is_content, words(around)))
        chance = min(max(sum(scores[sense] for sense in senses), 0.01), 0.99)
        return max(-_MOST_FROM_SENSE, min(_MOST_FROM_SENSE, _FOR_SENSE * math.log(chance / (1 - chance))))

    @cached_property
    def _disambiguator(self) -> Disambiguator:
        assert self._hownet
        return Disambiguator(self._hownet)


def _by_qualifier(candidate: Candidate, text: str) -> Candidate | None:
    """Of `Java (island)` and `Java (language)`, the one whose brackets have the most words that the page has."""
    if len(candidate.entries) == 1 or len({entry.qualifier for entry in candidate.entries}) == 1:
        return candidate
    page_words = _distinct_words(text)
    shared = [len(page_words & _distinct_words(entry.qualifier)) for entry in candidate.entries]
    best = [entry for entry, count in zip(candidate.entries, shared, strict=True) if count == max(shared)]
    return candidate._replace(entries=best) if len(best) == 1 else None


@lru_cache(maxsize=16)
def _distinct_words(text: str) -> frozenset[str]:
    return frozenset(filter(is_content, words(text)))


def _word(entry: Entry) -> str:
    return join([plain(token).lower() for token in entry.tokens])


@lru_cache(maxsize=1 << 14)
def _by_word(entry: Entry) -> float:
    """The log-odds before the page is read."""
    rarity = 0.0 if entry.tokens[0].isupper() else idf(_word(entry)) - _USUAL_IDF
    return _START + _FOR_RARITY * rarity + _FOR_CAPITALS * entry.is_proper


def _enclosing(found: Sequence[Candidate]) -> Iterator[list[Candidate]]:
    """For each candidate, the longer ones that it lies in."""
    unfinished: list[Candidate] = []
    for inner in found:
        if unfinished and (unfinished := [outer for outer in unfinished if outer.end > inner.start]):
            yield [outer for outer in unfinished if outer.end >= inner.end and outer[:2] != inner[:2]]
        else:
            yield []
        unfinished.append(inner)


def _is_no_noun(candidate: Candidate, text: str) -> bool:
    """Whether it is used as a verb, or is a piece of an identifier."""
    before, after = text[max(0, candidate.start - 1) : candidate.start], text[candidate.end : candidate.end + 5]
    if "_" in (before, after[:1]):
        return True
    if candidate.entries[0].is_proper:
        return False
    follows_article = text[max(0, candidate.start - 4) : candidate.start].lower() == "the "
    if follows_article:
        return False
    is_bare = not text[candidate.start : candidate.end].endswith("s")
    return (
        (is_bare and candidate.before in _BEFORE_VERB) or candidate.after in _AFTER_VERB or bool(_ARTICLE.match(after))
    )
