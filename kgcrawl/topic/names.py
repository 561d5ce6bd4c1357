"""A concept's names as normalised terms."""

import re
from typing import NamedTuple

from kgcrawl.ontology.model import Concept
from kgcrawl.text.idf import idf
from kgcrawl.text.vocabulary import acronym
from kgcrawl.text.words import BREAK, is_content, join, words

_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]\s*$")  # as in "Java (programming language)"
_LONGEST_NAME = 12  # words; anything longer is a sentence
_LONGEST_ACRONYM = 4  # letters, where all of a concept's names are in capitals
_NO_WORD_IDF = 9.0  # above this, an acronym in small letters is no other word
_LEAST_IDF = 0.1  # so that every word of a phrase has a share


class NameTerm(NamedTuple):
    """One name of a concept, as the term that is looked for in pages."""

    text: str  # as the ontology writes it
    source: str
    term: str
    parts: tuple[tuple[str, float], ...]  # the words of a phrase, each with its share of the phrase's idf
    capitals: str | None = None  # the acronym, if in small letters the name is another word: SAD

    @property
    def describes(self) -> bool:
        """Whether it means the concept itself, so that its dictionary sense is the concept's."""
        return self.source in ("label", "synonym", "iri")


def name_terms(concept: Concept) -> list[NameTerm]:
    found: dict[str, NameTerm] = {}
    all_capitals = all(name.text.isupper() for name in concept.names)
    for name in concept.names:
        text = _QUALIFIER.sub("", name.text) or name.text
        parts = words(text)
        while parts and parts[-1] == BREAK:
            parts.pop()
        while parts and parts[0] == BREAK:
            parts.pop(0)
        if _can_name(parts):
            term, capitals = join(parts), _capitals(text, all_capitals)
            found.setdefault(capitals or term, NameTerm(name.text, name.source, term, _shares(parts), capitals))
    return list(found.values())


def _capitals(text: str, all_capitals: bool) -> str | None:
    """Some thesauri write every name in capitals, and there ASTHMA is no acronym."""
    letters = acronym(text)
    if letters is None or (all_capitals and len(letters) > _LONGEST_ACRONYM):
        return None
    return letters if min(idf(letters.lower()), idf(words(letters.lower())[0])) < _NO_WORD_IDF else None


def _can_name(parts: list[str]) -> bool:
    """A lone letter, number or function word would be found on every page."""
    if len(parts) == 1:
        return is_content(parts[0]) and not (len(parts[0]) == 1 and parts[0].isascii())
    return 1 < len(parts) <= _LONGEST_NAME


def _shares(parts: list[str]) -> tuple[tuple[str, float], ...]:
    idfs = {word: idf(word) + _LEAST_IDF for word in parts if is_content(word) and len(word) > 1 + word.isascii()}
    total = sum(idf(word) + _LEAST_IDF for word in set(parts) if is_content(word))
    return tuple((word, value / total) for word, value in idfs.items()) if len(parts) > 1 else ()
