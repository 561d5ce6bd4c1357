"""Every name of an ontology's concepts and individuals, by the stems under which a text is searched for it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.mentions.forms import hyphenated_pairs, name_tokens, separators, spellings, stem, without_qualifier
from kgcrawl.ontology.model import Concept, Individual, Name
from kgcrawl.text.function_words import FUNCTION_WORDS
from kgcrawl.text.phrases import LONGEST_PHRASE, PhraseIndex
from kgcrawl.text.words import BREAK, is_chinese, is_content, join, normalised, tokenise, without_chinese, written_forms
from kgcrawl.topic.model import Topic

CONFIDENT = 0.6  # of a concept's HowNet sense, for its translations to name the concept
_REMEMBERED_TOKENS = 300_000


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
    qualifier: str = ""  # what the label has in brackets, and this leaves out
    separators: frozenset[str] = frozenset()  # that it has itself, as poly(A) tail has brackets
    is_foreign: bool = False  # in a third language, where the ontology gives an English name too


class Lexicon:
    """The entries of a topic. A key is the stems of a name, joined as a term."""

    def __init__(self, topic: Topic, hownet: HowNet | None) -> None:
        self.entries: dict[str, list[Entry]] = {}
        self._spelt_out: set[str] = set()  # the concepts and individuals that have an English name in words
        names: set[tuple[str, ...]] = set()
        for entry in chain(_entries(topic), _translations(topic, hownet) if hownet else ()):
            stems = list(map(stem, entry.tokens))
            names.add(tuple(word for word in stems if word not in ("of", BREAK)))
            if stems[0].isascii() and (len(stems) > 1 or entry.tokens[0][1:].islower()):
                self._spelt_out.add(entry.individual or entry.concept)
            for order in _word_orders(stems):
                self.entries.setdefault(join(order), []).append(entry)
        self.phrases = PhraseIndex(self.entries, {key for key in self.entries if is_chinese(key[-1])})
        self.stems = Counter(word for name in names for word in name)  # with the number of names that have each
        self._names_by_anchor: dict[str, list[tuple[str, ...]]] = {}  # each under the stem that the fewest share
        self._chinese_starts: set[str] = set()
        self._in_no_name: set[str] = set()  # tokens that have been met, and need no second look
        for name in names:
            if chinese := next(filter(is_chinese, name), None):
                self._chinese_starts.update(form[:2] for form in written_forms(chinese))
            else:
                anchor = min(name, key=lambda word: (self.stems[word], -len(word)))
                self._names_by_anchor.setdefault(anchor, []).append(name)
        first_characters = "".join(sorted({start[0] for start in self._chinese_starts}))
        self._chinese_cue = re.compile(f"(?=([{first_characters}].?))") if first_characters else None

    def cues(self, text: str) -> set[str]:
        """Pieces of a text, one of which is in every sentence that has a name. The others need not be read.

        They are as `words.normalised` gives them. Chinese is not segmented, which would take longer than all the rest.
        """
        unknown = normalised(" ".join(set(text.split()) - self._in_no_name))
        latin = without_chinese(unknown)
        stems = {token: stem(token) for token in set(tokenise(latin).split()) - self._in_no_name}
        if len(self._in_no_name) > _REMEMBERED_TOKENS:
            self._in_no_name.clear()
        self._in_no_name.update(token for token, word in stems.items() if word not in self.stems)
        stems |= {f"{first}-{second}": stem(first + second) for first, second in hyphenated_pairs(latin)}
        present = set(stems.values())
        anchors = {
            anchor
            for anchor in present & self._names_by_anchor.keys()
            if any(map(present.issuperset, self._names_by_anchor[anchor]))
        }
        cues = {token for token, word in stems.items() if word in anchors}
        if self._chinese_cue and latin != unknown:
            found = set(self._chinese_cue.findall(unknown))
            cues |= self._chinese_starts.intersection([*found, *(pair[0] for pair in found)])
        return cues

    def spells_out(self, entry: Entry) -> bool:
        """Whether the ontology says what this abbreviation stands for, so that a page can be seen to differ."""
        return (entry.individual or entry.concept) in self._spelt_out

    def inside(self, word: str) -> list[str]:
        """The names at either end of a Chinese compound, as 导弹 is in 弹道导弹 and in 导弹基地.

        A word of three characters that starts with a name of two, as 马克思 does with 马克, seldom has to do with it.
        """
        heads = [word[start:] for start in range(1, len(word) - 1)]
        modifiers = [word[:end] for end in range(2, len(word))] if len(word) > 3 else []
        return [part for part in heads + modifiers if part in self.entries]


def _entries(topic: Topic) -> Iterator[Entry]:
    concepts = topic.ontology.concepts.values()
    capitals_tell = _capitals_tell(concepts)
    for concept in concepts:
        for name in concept.names:
            if name.source in _SOURCES:
                yield from _named(name, concept, concept.iri, capitals_tell)
    for individual in topic.ontology.individuals.values():
        # What is inferred is seldom what a name brings to mind: Linux is copyleft software, but names a system.
        classes = individual.types or individual.inferred_types
        for name in individual.names:
            for concept_iri in classes if name.source != "related" else ():
                yield from _named(name, individual, concept_iri, True)


def _capitals_tell(concepts: Iterable[Concept]) -> bool:
    """Many ontologies start every label with a capital. In the others, a capital marks a proper name."""
    capitalised = [concept.label[0].isupper() for concept in concepts if concept.label[:1].isascii() and concept.label]
    return 2 * sum(capitalised) < len(capitalised)


def _named(name: Name, owner: Concept | Individual, concept: str, capitals_tell: bool) -> Iterator[Entry]:
    individual = owner.iri if isinstance(owner, Individual) else None
    is_foreign = name.language not in ("", "en", "zh") and any(other.language == "en" for other in owner.names)
    for entry in _spelled(name.text, concept, individual, _SOURCES[name.source], capitals_tell):
        yield entry._replace(is_foreign=True) if is_foreign else entry


def _spelled(name: str, concept: str, individual: str | None, source: Source, capitals_tell: bool) -> Iterator[Entry]:
    for spelling, qualifier in spellings(name):
        tokens = tuple(name_tokens(spelling))
        if _can_name(tokens):
            is_proper, own = capitals_tell and tokens[0][0].isupper(), separators(without_qualifier(spelling))
            yield Entry(concept, individual, tokens, source, is_proper, qualifier, own)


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
        if cut == 1:
            yield keys[:cut] + keys[cut + 1 :]  # with its first word as an adjective
    elif len(keys) > 2 and keys[0] == "type":
        yield keys[2:] + keys[:2]
