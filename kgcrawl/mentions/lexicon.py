"""Every name of an ontology's concepts and individuals, by the stems under which a text is searched for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.mentions.forms import is_skipped, spellings, stem, trimmed
from kgcrawl.ontology.model import Concept
from kgcrawl.text.function_words import FUNCTION_WORDS
from kgcrawl.text.phrases import LONGEST_PHRASE, PhraseIndex
from kgcrawl.text.words import is_chinese, is_content, join, tokenise
from kgcrawl.topic.model import Topic

CONFIDENT = 0.6  # of a concept's HowNet sense, for its translations to name the concept
_SWAPS_FOR_SYNONYMY = 3  # concepts whose names swap two words, for the words to mean the same in any name
_LEAST_SWAPPED_SHARE = 0.5  # of the concepts whose names have the rarer word
_REMEMBERED_TOKENS = 1 << 17


class Source(IntEnum):
    """Where a name comes from. Of the concepts that share a name, those with the best source have it."""

    LABEL = 0
    SYNONYM = 1
    RELATED = 2
    TRANSLATION = 3


_SOURCES = {"label": Source.LABEL, "iri": Source.LABEL, "synonym": Source.SYNONYM, "related": Source.RELATED}


class Entry(NamedTuple):
    """One way to write a name."""

    concept: str
    individual: str | None
    tokens: tuple[str, ...]  # as the ontology writes them
    source: Source
    is_proper: bool  # whether its capitals are part of it, as in Java


class Lexicon:
    """The entries of a topic. A key is the stems of a name, with words that mean the same made one."""

    def __init__(self, topic: Topic, hownet: HowNet | None) -> None:
        entries = [*_entries(topic), *(_translations(topic, hownet) if hownet else ())]
        stems = [[stem(token) for token in entry.tokens] for entry in entries]
        self._same = _words_that_mean_the_same(entries, stems)
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        self.words: set[str] = set()  # all that the keys have
        self._anchors: set[str] = set()  # a word of each key: the longest, as likely to be the rarest
        for entry, own in zip(entries, stems, strict=True):
            keys = [self._same.get(word, word) for word in own]
            self._anchors.add(max(keys, key=len))
            self.words.update(keys)
            for order in _word_orders(keys):
                self.entries[join(order)].append(entry)
        self.entries = dict(self.entries)
        self.phrases = PhraseIndex(self.entries, {key for key in self.entries if is_chinese(key[-1])})

        self.key = lru_cache(_REMEMBERED_TOKENS)(self._key)
        self.is_anchor = lru_cache(_REMEMBERED_TOKENS)(self._is_anchor)

    def _is_anchor(self, token: str) -> bool:
        """Whether a name may be near. Most lines have no such token, and are read no further."""
        key = self.key(token)
        return key in self._anchors or (is_chinese(key) and (key in self.entries or self.phrases.can_begin(key)))

    def _key(self, token: str) -> str:
        word = stem(token)
        return self._same.get(word, word)


def _entries(topic: Topic) -> Iterator[Entry]:
    concepts = topic.ontology.concepts.values()
    capitals_tell = _capitals_tell(concepts)
    for concept in concepts:
        for name in concept.names:
            if name.source in _SOURCES:
                yield from _spelled(name.text, concept.iri, None, _SOURCES[name.source], capitals_tell)
    for individual in topic.ontology.individuals.values():
        for name in individual.names:
            for concept_iri in (*individual.types, *individual.inferred_types) if name.source != "related" else ():
                yield from _spelled(name.text, concept_iri, individual.iri, _SOURCES[name.source], True)


def _capitals_tell(concepts: Iterable[Concept]) -> bool:
    """Many ontologies start every label with a capital. In the others, a capital marks a proper name."""
    capitalised = [concept.label[0].isupper() for concept in concepts if concept.label[:1].isascii() and concept.label]
    return 2 * sum(capitalised) < len(capitalised)


def _spelled(name: str, concept: str, individual: str | None, source: Source, capitals_tell: bool) -> Iterator[Entry]:
    for spelling in spellings(name):
        tokens = tuple(trimmed([token for token in tokenise(spelling).split() if not is_skipped(token)]))
        if _can_name(tokens):
            yield Entry(concept, individual, tokens, source, capitals_tell and tokens[0][0].isupper())


def _can_name(tokens: tuple[str, ...]) -> bool:
    """A lone letter, number or function word would be found on every page."""
    if len(tokens) != 1:
        return 1 < len(tokens) <= LONGEST_PHRASE and any(is_content(token.lower()) for token in tokens)
    (token,) = tokens
    is_letter = len(token) == 1 and not is_chinese(token)
    return not is_letter and not token.isdigit() and (token.isupper() or token.lower() not in FUNCTION_WORDS)


def _translations(topic: Topic, hownet: HowNet) -> Iterator[Entry]:
    """For a concept that has no name in one of the two languages: the words there that have its sense."""
    for iri, senses in topic.senses.items():
        names = topic.ontology.concepts[iri].names
        scripts = {is_chinese(name.text) or is_chinese(name.text[-1]) for name in names if name.source in _SOURCES}
        for sense in senses if len(scripts) == 1 else ():
            if sense.whole and sense.confidence >= CONFIDENT:
                for word in set(hownet.translations(sense.word)) & set(hownet.words_of(sense.definition)):
                    if len(word) > 1:  # one character is seldom a word by itself
                        yield from _spelled(word, iri, None, Source.TRANSLATION, False)


def _word_orders(keys: list[str]) -> Iterator[list[str]]:
    """`isolation of transactions` is also `transaction isolation`, and `type 2 diabetes` is `diabetes type 2`."""
    yield keys
    if keys[1:-1].count("of") == 1 and "of" not in (keys[0], keys[-1]):
        cut = keys.index("of")
        yield keys[cut + 1 :] + keys[:cut]
    elif len(keys) > 2 and keys[0] == "type":
        yield keys[2:] + keys[:2]


def _words_that_mean_the_same(entries: list[Entry], stems: list[list[str]]) -> dict[str, str]:
    """Pairs such as kidney and renal, which the ontology's synonyms swap again and again. Each gives the commoner."""
    names: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for entry, own in zip(entries, stems, strict=True):
        if len(own) > 1 and entry.individual is None and entry.source <= Source.SYNONYM and own[0].isascii():
            names[entry.concept].update(map(tuple, _word_orders(own)))
    swaps = Counter(pair for own in names.values() for pair in _swaps(own))
    uses = Counter(word for own in names.values() for word in set().union(*own))
    same: dict[str, str] = {}
    for pair, count in sorted(swaps.items(), key=lambda item: (-item[1], item[0])):
        rare, common = sorted(pair, key=lambda word: (uses[word], word))
        if count >= max(_SWAPS_FOR_SYNONYMY, _LEAST_SWAPPED_SHARE * uses[rare]):
            same.setdefault(rare, common)
    return {rare: same.get(common, common) for rare, common in same.items()}


def _swaps(names: set[tuple[str, ...]]) -> set[tuple[str, str]]:
    """The pairs of words by which two of a concept's names differ, where they differ by nothing else."""
    fillers: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in names if len(names) > 1 else ():
        for place, word in enumerate(name):
            if len(word) > 2 and is_content(word):
                fillers[(*name[:place], "", *name[place + 1 :])].append(word)
    return {pair for words in fillers.values() for pair in combinations(sorted(words), 2)}
