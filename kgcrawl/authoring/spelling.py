"""How pages write a normalised term, and whether it looks like the name of a class."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from kgcrawl.authoring.candidates import Candidate
from kgcrawl.text.words import is_chinese, join, words

_USUAL = 0.15  # a plain form that has this share of the uses is preferred to a capitalised or inflected one
_MOST_USES = 30  # on one page
_PROPER_NAME = 0.4  # an individual, more likely than a class
_NO_NOUN = 0.2
# By jieba's tags. It takes many technical words for verbs or names, so those keep some credit.
_TAG_FITS = {"n": 1.0, "nz": 1.0, "ng": 1.0, "vn": 0.8, "l": 0.6, "j": 0.6, "eng": 0.6, "v": 0.45, "x": 0.6}


class Spelling(NamedTuple):
    """A term as pages write it."""

    text: str
    fit: float  # as the name of a class, from 0 to 1


def spell(candidate: Candidate, texts: Iterable[str]) -> Spelling:
    if all(map(is_chinese, candidate.words)):
        return Spelling(candidate.term, _chinese_fit(candidate))
    forms = _forms(candidate, texts)
    if not forms:
        return Spelling(candidate.term, _PROPER_NAME)
    lower = Counter({form: count for form, count in forms.items() if form.islower()})
    is_common = lower.total() >= _USUAL * forms.total()
    plain = Counter({form: count for form, count in forms.items() if form.lower() == candidate.term})
    if plain.total() >= _USUAL * forms.total():
        text = candidate.term if is_common else plain.most_common(1)[0][0]
    else:
        text = (lower if is_common else forms).most_common(1)[0][0]
    if is_chinese(candidate.words[-1]):
        return Spelling(text, _chinese_fit(candidate))
    if text.endswith("ed") and not candidate.term.endswith("ed"):  # as in "locks acquired"
        return Spelling(text, _NO_NOUN)
    return Spelling(text, 1.0 if is_common and not text[0].isdigit() else _PROPER_NAME)


def _forms(candidate: Candidate, texts: Iterable[str]) -> Counter[str]:
    """A loose pattern finds the inflections, and normalising confirms them."""
    stems = (re.escape(w if is_chinese(w) else w[: max(2, len(w) - 3)]) + "[a-z+#]*" for w in candidate.words)
    pattern = re.compile(r"(?<![a-z])" + r"[ \-]?".join(stems), re.IGNORECASE)
    found = Counter(form for text in texts for form in pattern.findall(text)[:_MOST_USES])
    return Counter({form: count for form, count in found.items() if join(words(form)) == candidate.term})


def _chinese_fit(candidate: Candidate) -> float:
    import rjieba

    tags = [rjieba.tag(word)[-1][1] for word in candidate.words]
    head = _TAG_FITS.get(tags[-1], _PROPER_NAME if tags[-1].startswith("n") else _NO_NOUN)
    # A pronoun, number, adverb or preposition begins a stretch of a sentence, not a term.
    return head * (_NO_NOUN if len(tags) > 1 and tags[0][0] in "rmqdpcut" else 1.0)
