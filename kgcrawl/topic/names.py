"""A concept's names as normalised terms."""

import re
from typing import NamedTuple

from kgcrawl.ontology.model import Concept
from kgcrawl.text.idf import idf
from kgcrawl.text.words import BREAK, is_content, join, words

_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]\s*$")  # as in "Java (programming language)"
_LONGEST_NAME = 12  # words; anything longer is a sentence


class NameTerm(NamedTuple):
    text: str  # as the ontology writes it
    source: str
    term: str
    parts: tuple[tuple[str, float], ...]  # the words of a phrase, each with its share of the phrase's idf

    @property
    def describes(self) -> bool:
        """Whether it means the concept itself, so that its dictionary sense is the concept's."""
        return self.source in ("label", "synonym", "iri")


def name_terms(concept: Concept) -> list[NameTerm]:
    found: dict[str, NameTerm] = {}
    for name in concept.names:
        parts = words(_QUALIFIER.sub("", name.text) or name.text)
        while parts and parts[-1] == BREAK:
            parts.pop()
        while parts and parts[0] == BREAK:
            parts.pop(0)
        if _can_name(parts):
            found.setdefault(join(parts), NameTerm(name.text, name.source, join(parts), _shares(parts)))
    return list(found.values())


def _can_name(parts: list[str]) -> bool:
    """A lone letter, number or function word would be found on every page."""
    if len(parts) == 1:
        return is_content(parts[0]) and not (len(parts[0]) == 1 and parts[0].isascii())
    return 1 < len(parts) <= _LONGEST_NAME


def _shares(parts: list[str]) -> tuple[tuple[str, float], ...]:
    idfs = {word: idf(word) + 0.1 for word in parts if is_content(word) and len(word) > 1 + word.isascii()}
    total = sum(idf(word) + 0.1 for word in set(parts) if is_content(word))
    return tuple((word, value / total) for word, value in idfs.items()) if len(parts) > 1 else ()
