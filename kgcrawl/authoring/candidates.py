"""Count the words and phrases of a sample, and score each as a missing term of the subject."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.authoring.cues import Cues
from kgcrawl.authoring.sample import Sample
from kgcrawl.text.idf import idfs
from kgcrawl.text.words import is_chinese, is_content, join

_LONGEST = 3  # words
_WORDS_IN_DOCUMENT = 400  # as `idf` reckons
_LEAST_IDF = 0.01
_LEAST_RATIO = 3.0  # how much commoner a term must be in the relevant pages than in general text
_USES_FOR_MASS = 4  # a term's uses count up to this many times its mass, so that one page cannot make it common
_MANY_PAGES = 100  # with as many relevant pages, a term must be on three of them, not two
_INSIDE = 0.65  # a term that is this often part of one longer term is no term of its own
_COHESION = 0.25  # of a phrase that is beyond doubt: its share of the uses of its rarest word
_NOUN_FRAMES = 0.15  # of a sure noun's uses, the share that is like "the X of"
_LEAST_NOUNNESS = 0.2
_PRIOR_USES = 4  # a share of a term's uses is smoothed as if it had this many more, of the usual kind
_USUAL_NOUN_FRAMES = 0.075
_MASS_POWER = 0.5  # below 1, so that the commonest words do not win by that alone
_CUE_CREDIT = 0.5  # for the log of how often a term is defined, and of how often it is listed
_SITE_PRIOR_WORDS = 5000  # a site's other pages are smoothed as if they had this many more words, from other sites
_CHANCE_USES = 1.0  # what the other pages may lack by chance
_FULL_CONTRAST = 30.0  # a term that is this much rarer on the site's other pages is wholly the subject's
_CONTRAST_POWER = 1.5
# These count or pick out things of any kind, so that "multiple threads" is no kind of thread.
_QUANTIFIER = re.compile(
    "multiple|single|several|various|different|separate|many|certain|particular|specific|current|existing"
    "|additional|following|previous|next|new|old|first|second|last|two|three|whole|entire|actual|possible"
)


@dataclass(frozen=True)
class Candidate:
    """A word or phrase that may be a term."""

    term: str  # normalised
    words: tuple[str, ...]
    score: float
    places: Array  # where it starts, in the relevant pages


class _Grams:
    """The phrases of one length, numbered. `at` has the number of the one that starts at each place, or -1."""

    def __init__(self, sample: Sample, length: int, keys: Array, is_valid: Array) -> None:
        places = np.flatnonzero(is_valid)
        _, first, numbers = np.unique(keys[places], return_index=True, return_inverse=True)
        self.length, self.size = length, len(first)
        self.first = places[first]  # a place of each
        self.at = np.full(len(keys), -1, np.int32)
        self.at[places] = numbers
        self._relevant_places = places[places < sample.relevant_end]
        self.count = self.count_where(np.ones(len(keys), bool))  # in the relevant pages

        # One entry for each phrase on each page.
        pairs, self.uses = np.unique(numbers * len(sample.ids) + sample.page_of[places], return_counts=True)
        self.phrase, self.page = np.divmod(pairs, len(sample.ids))
        self.is_relevant = self.page < sample.relevant_pages
        self.pages = np.bincount(self.phrase, self.is_relevant, self.size)
        # A page that repeats a term is about it, but one page cannot make it typical.
        page_mass = self.is_relevant * sample.relevance[self.page] ** 2 * np.log2(1 + self.uses)
        self.mass = np.bincount(self.phrase, page_mass, self.size)

    def count_where(self, mask: Array) -> Array:
        """For each phrase, at how many of its places in the relevant pages a mask holds."""
        return np.bincount(self.at[self._relevant_places[mask[self._relevant_places]]], minlength=self.size)

    def places(self, number: int) -> Array:
        start, end = np.searchsorted(self._sorted_numbers, [number, number + 1])
        return self._places_by_number[start:end]

    @cached_property
    def _places_by_number(self) -> Array:
        return self._relevant_places[np.argsort(self.at[self._relevant_places], kind="stable")]

    @cached_property
    def _sorted_numbers(self) -> Array:
        return self.at[self._places_by_number].astype(np.int64)


def candidates(sample: Sample, cues: Cues, known: Collection[str]) -> Iterator[Candidate]:
    """The best first."""
    all_grams = _count(sample)
    scorer = _Scorer(sample, cues, all_grams)
    scores = [scorer.scores(grams) for grams in all_grams]
    ranked = sorted(
        (-float(of_length[number]), length, number)
        for length, of_length in enumerate(scores, 1)
        for number in np.flatnonzero(of_length > 0).tolist()
    )
    seen = set(known)
    for negated_score, length, number in ranked:
        grams = all_grams[length - 1]
        words = [sample.words[word] for word in sample.text[grams.first[number] :][:length]]
        if (term := join(words)) not in seen and len(term) > 1 and not _QUANTIFIER.fullmatch(words[0]):
            seen.add(term)
            yield Candidate(term, tuple(words), -negated_score, grams.places(number))


def _count(sample: Sample) -> list[_Grams]:
    """A term begins and ends with a content word, and has no other between them but "of"."""
    text = sample.text.astype(np.int64)
    can_end = np.array([is_content(word) and not (word.isascii() and len(word) == 1) for word in sample.words])[text]
    can_continue = can_end | sample.where(frozenset({"of"}))
    keys, can_start, found = text, can_end, []
    for length in range(1, _LONGEST + 1):
        found.append(_Grams(sample, length, keys, can_start & np.roll(can_end, 1 - length)))
        keys = keys * len(sample.words) + np.roll(text, -length)
        can_start = can_start & np.roll(can_continue, 1 - length)
    return found


class _Scorer:
    """Each method gives one factor of the score, for every phrase of one length."""

    def __init__(self, sample: Sample, cues: Cues, all_grams: list[_Grams]) -> None:
        self._sample, self._cues, self._all_grams = sample, cues, all_grams
        self._single = all_grams[0]
        rarities = np.maximum(idfs(sample.words), _LEAST_IDF)
        self._share_in_general = -np.log1p(-np.exp(-rarities)) / _WORDS_IN_DOCUMENT

    def scores(self, grams: _Grams) -> Array:
        least_pages = min(self._sample.relevant_pages, 2 if self._sample.relevant_pages < _MANY_PAGES else 3)
        is_term = (grams.pages >= least_pages) & self._stands_alone(grams)
        looks_like_term = self._cohesion(grams) * self._nounness(grams)
        belongs = self._typicality(grams) * self._site_contrast(grams) * self._nearness(grams) * self._cue_credit(grams)
        scores: Array = is_term * grams.mass**_MASS_POWER * looks_like_term * belongs
        return scores

    def _edge_words(self, grams: _Grams) -> list[tuple[Array, Array]]:
        """For its first and for its last word: which word it is, and the phrase's share of that word's uses."""
        places = (grams.first, grams.first + grams.length - 1)
        return [
            (self._sample.text[at], (grams.count + 1) / (self._single.count[self._single.at[at]] + 1)) for at in places
        ]

    def _typicality(self, grams: _Grams) -> Array:
        """The log of how much commoner it is in the relevant pages than in general text."""
        # Nothing says how common a phrase is in general, so it is taken to be as telling as its most telling word.
        expected = np.minimum(*(self._share_in_general[word] * share for word, share in self._edge_words(grams)))
        here = np.minimum(grams.count, _USES_FOR_MASS * grams.mass) / self._sample.relevant_end
        typicality: Array = np.log(np.maximum(1, here / (expected * _LEAST_RATIO)))
        return typicality

    def _site_contrast(self, grams: _Grams) -> Array:
        """From 0, for a word that its sites use as much on their other pages, to 1. A manual's jargon gets little."""
        sample = self._sample
        sites = sample.site_of.max() + 1
        is_relevant = np.arange(len(sample.ids)) < sample.relevant_pages
        page_words = np.bincount(sample.page_of)
        words_here, words_there = (
            np.bincount(sample.site_of, page_words * side) for side in (is_relevant, ~is_relevant)
        )

        # One entry for each phrase on each site. A page's uses are damped, as in `mass`.
        pairs, entry = np.unique(grams.phrase * sites + sample.site_of[grams.page], return_inverse=True)
        phrase, site = np.divmod(pairs, sites)
        uses = np.sqrt(grams.uses)
        here, there = (np.bincount(entry, uses * side, len(pairs)) for side in (grams.is_relevant, ~grams.is_relevant))
        rate_anywhere = np.bincount(phrase, there, grams.size) / max(1, words_there.sum())
        rate_there = (there + _SITE_PRIOR_WORDS * rate_anywhere[phrase]) / (words_there[site] + _SITE_PRIOR_WORDS)

        observed = np.bincount(phrase, here, grams.size)
        expected = np.bincount(phrase, (here > 0) * rate_there * words_here[site], grams.size)
        ratio = (observed + _CHANCE_USES) / (expected + _CHANCE_USES * (1 + observed / _FULL_CONTRAST))
        contrast: Array = (np.log(np.maximum(1, ratio)) / np.log(_FULL_CONTRAST)) ** _CONTRAST_POWER
        return contrast

    def _nearness(self, grams: _Grams) -> Array:
        """How much oftener than other words of the relevant pages it stands near a known name."""
        near = self._cues.near_name(grams.length)
        usual = max(near[: self._sample.relevant_end].mean(), 1 / self._sample.relevant_end)
        share = (grams.count_where(near) + _PRIOR_USES * usual) / (grams.count + _PRIOR_USES)
        nearness: Array = share / usual
        return nearness

    def _cue_credit(self, grams: _Grams) -> Array:
        defined = grams.count_where(self._cues.defined(grams.length))
        listed = grams.count_where(self._cues.listed(grams.length))
        credit: Array = 1 + _CUE_CREDIT * (np.log1p(defined) + np.log1p(listed))
        return credit

    def _cohesion(self, grams: _Grams) -> Array:
        """1 for a phrase that has a good share of the uses of one of its words."""
        largest_share = np.maximum(*(share for _, share in self._edge_words(grams)))
        cohesion: Array = np.sqrt(np.minimum(1, largest_share / _COHESION))
        return cohesion

    def _nounness(self, grams: _Grams) -> Array:
        """Chinese is tagged later, for the best candidates alone."""
        framed = grams.count_where(self._cues.framed_as_noun(grams.length))
        share = (framed + _PRIOR_USES * _USUAL_NOUN_FRAMES) / (grams.count + _PRIOR_USES)
        last_words = self._sample.text[grams.first + grams.length - 1]
        chinese = np.array([is_chinese(word) for word in self._sample.words])[last_words]
        return np.where(chinese, 1.0, np.clip(share / _NOUN_FRAMES, _LEAST_NOUNNESS, 1))

    def _stands_alone(self, grams: _Grams) -> Array:
        """Whether it is used often enough outside the commonest longer phrase around it."""
        most = np.zeros(grams.size, np.int64)
        for longer in self._all_grams[grams.length :]:
            is_repeated = longer.count > 1
            for offset in (0, longer.length - grams.length):
                inside = grams.at[longer.first[is_repeated] + offset]
                np.maximum.at(most, inside[inside >= 0], longer.count[is_repeated][inside >= 0])
        stands_alone: Array = most < _INSIDE * grams.count
        return stands_alone
