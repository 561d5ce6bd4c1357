"""The places in a sentence whose words are those of a name. Whether they have its sense is decided later."""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from kgcrawl.mentions.abbreviations import AFTER_SHORT_FORM, abbreviations
from kgcrawl.mentions.forms import (
    hyphenated_pairs,
    is_derived,
    is_noun_form,
    name_tokens,
    plain,
    separators,
    stem,
    telling_indexes,
)
from kgcrawl.mentions.lexicon import Entry, Lexicon
from kgcrawl.parse.language import language_of
from kgcrawl.text.idf import idf
from kgcrawl.text.words import BREAK, is_chinese, join, token_offsets, tokenise

TECHNICAL_IDF = 7.0  # a word at least this rare has one meaning, and so have its adjective and its verb
_LONGEST_SIDE = 4  # words on each side of "of", and after "and"
_SHOUTING = 4  # words in a row, all in capitals


class Candidate(NamedTuple):
    """A place that reads like a name."""

    start: int
    end: int
    entries: list[Entry]
    before: str  # the tokens on each side of it
    after: str


class Page:
    """What the whole text tells of each of its sentences."""

    def __init__(self, text: str) -> None:
        self._text = text
        # The tokens of each abbreviation that it defines.
        self.long_forms = {
            written: name_tokens(long)
            for short, long in abbreviations(text).items()
            for written in (short, f"{short}s")
        }

    @cached_property
    def is_english(self) -> bool:
        return language_of(self._text) == "en"


class _Sentence:
    """A sentence's tokens as names are compared with them: without articles, and with abbreviations written out."""

    def __init__(self, text: str, page: Page, long_forms: Mapping[str, list[str]]) -> None:
        self.text, self.page, self._long_forms = text, page, long_forms
        written = tokenise(text).split()
        self._sources = telling_indexes(written)
        self.tokens = [written[index] for index in self._sources]
        self.has_abbreviations = not long_forms.keys().isdisjoint(self.tokens)
        if self.has_abbreviations:
            self._write_out_abbreviations()
        self.keys = list(map(stem, self.tokens))

    def _write_out_abbreviations(self) -> None:
        pairs = []
        for token, source in zip(self.tokens, self._sources, strict=True):
            if token not in self._long_forms:
                pairs.append((token, source))
            elif not self._is_definition(source):
                pairs += [(word, source) for word in self._long_forms[token]]
        self.tokens, self._sources = [token for token, _ in pairs], [source for _, source in pairs]

    def _is_definition(self, source: int) -> bool:
        """Alone in brackets, an abbreviation repeats the words before it."""
        start, end = self._offsets[source]
        return self.text.endswith(("(", "（"), 0, start) and self.text.startswith(tuple(AFTER_SHORT_FORM), end)

    @cached_property
    def _offsets(self) -> list[tuple[int, int]]:
        return token_offsets(self.text)

    def span(self, index: int) -> tuple[int, int]:
        return self._offsets[self._sources[index]]

    def token(self, index: int) -> str:
        return self.tokens[index] if 0 <= index < len(self.tokens) else BREAK

    def gap(self, index: int) -> str:
        """What stands between a token and the next."""
        return self.text[self.span(index)[1] : self.span(index + 1)[0]]

    def separators(self, first: int, last: int) -> frozenset[str]:
        """The brackets, dashes and edges of a table's cells between these tokens."""
        gaps = "_".join(map(self.gap, range(first, last)))
        for short in self._long_forms if "(" in gaps else ():
            gaps = gaps.replace(f"({short})", "")
        return separators(gaps)

    def is_inside_abbreviation(self, index: int) -> bool:
        """Whether the token is written out from an abbreviation that goes on after it."""
        return self._sources[index] in self._sources[index + 1 : index + 2]


def candidates(text: str, offset: int, page: Page, lexicon: Lexicon) -> Iterator[Candidate]:
    """`text` is the sentence at `offset` in the page."""
    sentence = _Sentence(text, page, page.long_forms)
    yield from _found_in(sentence, offset, lexicon)
    # An abbreviation also counts as written: inside a longer name, or where the ontology does not spell it out.
    for found in _found_in(_Sentence(text, page, {}), offset, lexicon) if sentence.has_abbreviations else ():
        entries = [
            entry
            for entry in found.entries
            if page.long_forms.keys() & entry.tokens and (len(entry.tokens) > 1 or not lexicon.spells_out(entry))
        ]
        if entries:
            yield found._replace(entries=entries)


def _found_in(sentence: _Sentence, offset: int, lexicon: Lexicon) -> Iterator[Candidate]:
    for key, indexes, tokens in _readings(sentence, lexicon):
        first, last = min(indexes), max(indexes)
        entries = [entry for entry in lexicon.entries[key] if _fits(entry, tokens, sentence, first)]
        if entries and first < last and (between := sentence.separators(first, last)):
            entries = [entry for entry in entries if between <= entry.separators]
        # A mention's place must hold its name: AU, for African Union, is a union but no African.
        if entries and not (sentence.has_abbreviations and sentence.is_inside_abbreviation(last)):
            start, end = sentence.span(first)[0], sentence.span(last)[1]
            if not key.isascii() and is_chinese(key[-1]):  # the name may start or end inside a word
                before, _, after = join([sentence.keys[index] for index in indexes]).partition(key)
                if end - start > len(before) + len(after):
                    start, end = start + len(before), end - len(after)
            yield Candidate(
                offset + start,
                offset + end,
                _best(entries, tokens),
                sentence.token(first - 1),
                sentence.token(last + 1),
            )


def _readings(sentence: _Sentence, lexicon: Lexicon) -> Iterator[tuple[str, list[int], list[str]]]:
    """Each key that the sentence has, with the indexes and the tokens that give it."""
    keys, tokens = sentence.keys, sentence.tokens
    stems, can_begin = lexicon.stems, lexicon.phrases.can_begin
    for index in [index for index, word in enumerate(keys) if word in stems or not word.isascii()]:
        word = keys[index]
        if can_begin(word):
            for key, end in lexicon.phrases.matches(keys, index):
                yield key, list(range(index, end)), tokens[index:end]
        elif word in lexicon.entries:
            yield word, [index], [tokens[index]]
        if not word.isascii() and len(word) > 2 and is_chinese(word):
            yield from ((key, [index], [key]) for key in lexicon.inside(word))
        if index + 2 < len(keys) and (link := keys[index + 1]) in ("of", "and", "or"):
            if not can_begin(keys[index + 2] if link == "of" else word):
                continue
            for indexes in _turned(keys, index + 1) if link == "of" else _coordinated(keys, index + 1, lexicon):
                if (key := " ".join([keys[place] for place in indexes])) in lexicon.entries:
                    yield key, indexes, [tokens[place] for place in indexes]
    if "-" in sentence.text:
        yield from _hyphenated(sentence, lexicon)


def _turned(keys: list[str], of: int) -> Iterator[list[int]]:
    """`a pool of threads` as `thread pool`."""
    for first in range(max(0, of - _LONGEST_SIDE), of):
        for end in range(of + 2, min(len(keys), of + 1 + _LONGEST_SIDE) + 1):
            yield [*range(of + 1, end), *range(first, of)]


def _coordinated(keys: list[str], conjunction: int, lexicon: Lexicon) -> Iterator[list[int]]:
    """`thread and process pools` as `thread pool`, where the second is a name too."""
    for end in range(conjunction + 3, min(len(keys), conjunction + 1 + _LONGEST_SIDE) + 1):
        if " ".join(keys[conjunction + 1 : end]) in lexicon.entries:
            yield [conjunction - 1, *range(conjunction + 2, end)]


def _hyphenated(sentence: _Sentence, lexicon: Lexicon) -> Iterator[tuple[str, list[int], list[str]]]:
    """`sub-process` as `subprocess`, alone or at the start of a name."""
    pairs = hyphenated_pairs(sentence.text)
    for index, (first, second) in enumerate(pairwise(sentence.tokens)):
        if (first, second) in pairs:
            joined, rest = first + second, slice(index + 2, index + 2 + _LONGEST_SIDE)
            for key, end in lexicon.phrases.matches([stem(joined), *sentence.keys[rest]]):
                if sentence.gap(index) == "-":
                    yield key, list(range(index, index + end + 1)), [joined, *sentence.tokens[rest]][:end]


def _fits(entry: Entry, tokens: list[str], sentence: _Sentence, first: int) -> bool:
    if len(entry.tokens) > 1 or len(tokens) > 1 or (not tokens[0].isascii() and is_chinese(tokens[0])):
        return _phrase_fits(entry.tokens, tokens)
    (name,), (token,) = entry.tokens, tokens
    if name.isupper():
        around = sentence.tokens[max(0, first - _SHOUTING + 1) : first + _SHOUTING]
        shouted = len(around) >= _SHOUTING and all(word.isupper() for word in around if word.isalpha())
        return token.removesuffix("s") == name and not (shouted and idf(name.lower()) < TECHNICAL_IDF)
    # The German See is a lake, but the English "see" is none.
    if entry.is_foreign and sentence.page.is_english and not _is_loanword(name, token):
        return False
    return _word_fits(name, entry.is_proper, token)


def _is_loanword(name: str, token: str) -> bool:
    return token.lower().removesuffix("s") == name.lower().removesuffix("s") and _is_rare(token)


@lru_cache(maxsize=1 << 16)
def _is_rare(word: str) -> bool:
    """In both its forms: "physic" is rare, but physics is not."""
    return min(idf(word.lower()), idf(plain(word))) >= TECHNICAL_IDF


@lru_cache(maxsize=1 << 16)
def _word_fits(name: str, is_proper: bool, token: str) -> bool:
    """A stem says enough inside a phrase, but not alone: a compiler is not whatever is compiled."""
    if _is_rare(name):
        return plain(token) == plain(name) or is_derived(token, name)
    if is_proper:
        return token in (name, name.upper(), f"{name}s")
    return token.lower() == name.lower() or (plain(token) == plain(name) and is_noun_form(token) and is_noun_form(name))


def _phrase_fits(name: tuple[str, ...], tokens: list[str]) -> bool:
    """`Absence of speech` is absent speech, but a `pool of threads` is no pool thread, nor `vitamin A` "vitamin a"."""
    has_lost_its_of = name[1:2] == ("of",) and len(tokens) < len(name) and stem(tokens[0]) == stem(name[0])
    if has_lost_its_of and (plain(tokens[0]) == plain(name[0]) or not is_derived(tokens[0], name[0])):
        return False
    return "A" not in name[1:] or "A" in tokens


def _best(entries: list[Entry], tokens: list[str]) -> list[Entry]:
    """Of the names with one key, those nearest to the text; and of those, each concept's best."""
    if len(entries) < 2:
        return entries
    written = list(map(plain, tokens))
    ranks = [(list(map(plain, entry.tokens)) != written, bool(entry.qualifier), entry.source) for entry in entries]
    best = min(ranks)
    return list({entry[:2]: entry for entry, rank in zip(entries, ranks, strict=True) if rank == best}.values())
