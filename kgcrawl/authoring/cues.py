"""Where a sample's text names known concepts, and where it defines a term or lists it beside one of them."""

from collections.abc import Mapping

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.authoring.sample import Sample
from kgcrawl.text.phrases import PhraseIndex
from kgcrawl.text.words import BREAK, is_content

NO_CONCEPT = -1
_NEARBY = 15  # words on each side

# Words are in their base forms.
_ARTICLES = frozenset({"a", "an", "the", "一种", "一个", "指"})
_NAMING = frozenset({"call", "term", "称为", "称作", "叫做", "所谓", "简称", "俗称"})  # before a term
_DEFINING = frozenset({"refer", "means", "denote", "就是", "即", "指"})  # after one
_COPULAS = frozenset({"is", "are", "是"})
_CONJUNCTIONS = frozenset({"and", "or", "和", "与", "及", "以及", "或", "或者"})
_BEFORE_NOUNS = frozenset({"a", "an", "the", "of", "in", "on", "for", "with", "its", "his", "her", "their", "this"})


class Cues:
    """Arrays with a value for each place in a sample. `names` numbers the known concepts, by their normalised names."""

    def __init__(self, sample: Sample, names: Mapping[str, int]) -> None:
        self.concept_at, is_name = _find_names(sample, names)
        self._has_name_behind = np.convolve(is_name, np.ones(_NEARBY, np.int8))[: len(is_name)] > 0
        self._in_heading = sample.in_heading
        is_article, is_conjunction = sample.where(_ARTICLES), sample.where(_CONJUNCTIONS)
        is_separator = is_conjunction | sample.where(frozenset({BREAK}))
        self._is_boundary = ~np.array([is_content(word) for word in sample.words])[sample.text]

        def before(mask: Array) -> Array:
            """Whether it holds just before each place, or before an article there."""
            found: Array = np.roll(mask, 1) | (np.roll(is_article, 1) & np.roll(mask, 2))
            return found

        def at(mask: Array) -> Array:
            found: Array = mask | (is_article & np.roll(mask, -1))
            return found

        known_as = sample.where(frozenset({"as"})) & np.roll(sample.where(frozenset({"know", "to"})), 1)
        self._starts_clause = before(is_separator)
        self._follows_naming = before(sample.where(_NAMING) | known_as)
        self._is_defining = sample.where(_DEFINING) | (sample.where(_COPULAS) & np.roll(is_article, -1))
        # A separator after a name, or the "and" in "name, and"; then the same towards a name that follows.
        after_name = is_separator & np.roll(is_name, 1)
        self._follows_name_in_list = before(after_name | (is_conjunction & np.roll(after_name, 1)))
        before_name = is_separator & np.roll(at(is_name), -1)
        self._leads_to_name_in_list = before_name | (is_separator & np.roll(before_name & is_conjunction, -1))
        self._is_separator = is_separator
        self._follows_noun_marker = np.roll(sample.where(_BEFORE_NOUNS), 1)

    def near_name(self, length: int) -> Array:
        """Whether a term of this length that starts at each place has a known name near it, outside itself."""
        found: Array = np.roll(self._has_name_behind, 1) | np.roll(self._has_name_behind, 1 - length - _NEARBY)
        return found

    def defined(self, length: int) -> Array:
        """Whether it is being defined, or ends a heading."""
        ends_phrase = np.roll(self._is_boundary, -length)
        is_subject = self._starts_clause & np.roll(self._is_defining, -length)
        is_heading = self._in_heading & np.roll(self._is_boundary, 1) & ends_phrase
        found: Array = is_subject | (self._follows_naming & ends_phrase) | is_heading
        return found

    def listed(self, length: int) -> Array:
        """Whether it is a whole item of a list, next to a known name."""
        is_last = self._follows_name_in_list & np.roll(self._is_separator, -length)
        found: Array = is_last | (self._starts_clause & np.roll(self._leads_to_name_in_list, -length))
        return found

    def framed_as_noun(self, length: int) -> Array:
        """Whether it is the last content word after an article or a preposition, as an English noun often is."""
        found: Array = self._follows_noun_marker & np.roll(self._is_boundary, -length)
        return found


def _find_names(sample: Sample, names: Mapping[str, int]) -> tuple[Array, Array]:
    """The concept whose name begins at each place, and whether each place is within a name."""
    index = PhraseIndex(names)
    concept_at = np.array([names.get(word, NO_CONCEPT) for word in sample.words])[sample.text]
    is_name = concept_at != NO_CONCEPT
    can_begin = np.array([index.can_begin(word) for word in sample.words])[sample.text]
    can_follow = np.array([index.can_follow(word) for word in sample.words])[sample.text]
    words = [sample.words[number] for number in sample.text.tolist()]
    for start in np.flatnonzero(can_begin & np.roll(can_follow, -1)).tolist():
        if found := index.longest(words, start):
            name, end = found
            concept_at[start + 1 : end] = NO_CONCEPT
            concept_at[start], is_name[start:end] = names[name], True
    return concept_at, is_name
