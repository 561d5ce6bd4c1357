"""Terms that are typical of a crawl's relevant pages and missing from its ontology."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from kgcrawl.authoring.candidates import Candidate, candidates
from kgcrawl.authoring.cues import Cues
from kgcrawl.authoring.pairs import Pair, quotation, unrelated_pairs
from kgcrawl.authoring.parents import Parents
from kgcrawl.authoring.sample import Sample, draw_sample
from kgcrawl.authoring.spelling import Spelling, spell
from kgcrawl.authoring.suggestion_file import Suggestion, settled_terms
from kgcrawl.errors import CrawlError, SettingsError
from kgcrawl.mentions.abbreviations import abbreviations
from kgcrawl.store.pages import text_of
from kgcrawl.store.record import Record
from kgcrawl.text.words import is_chinese, join, words
from kgcrawl.topic.model import Topic
from kgcrawl.topic.names import name_terms

MOST_SUGGESTIONS = 1000
_SHORTLIST = 300  # beyond those asked for
_EXAMPLES = 3
_TEXT_READ = 20_000  # characters of each example, for the spelling
_USES_TRIED = 5  # on each example, for a quotation
_HOWNET_CREDIT = 1.5


@dataclass(frozen=True)
class Suggestions:
    """What `suggest` found."""

    relevant: int
    pages_read: int  # a sample of the relevant pages
    suggestions: tuple[Suggestion, ...]
    pairs: tuple[Pair, ...] = ()


class _Judged(NamedTuple):
    candidate: Candidate
    pages: list[int]  # of the sample; the best example first
    spelling: Spelling
    score: float


def suggest(record: Record, topic: Topic, top: int) -> Suggestions:
    if not 1 <= top <= MOST_SUGGESTIONS:
        raise SettingsError(f"--top must be from 1 to {MOST_SUGGESTIONS}, not {top}")
    sample = draw_sample(record)
    if not sample.relevant_pages:
        raise CrawlError(f"{record.folder} has no relevant page; crawl further, or rescore with a lower threshold")
    suggestions = _Suggester(record, topic, sample).best(top, settled_terms(topic.ontology))
    relevant_pages = list(zip(sample.ids, sample.urls, strict=True))[: sample.relevant_pages]
    pairs = unrelated_pairs(record, topic.ontology, relevant_pages, top)
    return Suggestions(sample.relevant_in_crawl, sample.relevant_pages, suggestions, pairs)


class _Suggester:
    """Ranks a sample's best candidates again by what only their text shows, and gives each a parent."""

    def __init__(self, record: Record, topic: Topic, sample: Sample) -> None:
        self._topic, self._sample = topic, sample
        self._text = cache(lambda page: text_of(record, sample.ids[page])[:_TEXT_READ])
        self._long_forms = cache(lambda page: abbreviations(self._text(page)))
        names = {iri: name_terms(concept) for iri, concept in topic.ontology.concepts.items()}
        self._known = {name.term for row in names.values() for name in row}
        labels = {name.term: iri for iri in topic.weights for name in names[iri] if name.describes}
        numbers = {iri: number for number, iri in enumerate(topic.weights)}
        self._cues = Cues(sample, {term: numbers[iri] for term, iri in labels.items()})
        self._parents = Parents(topic, labels, self._cues.concept_at[: sample.relevant_end])

    def best(self, top: int, settled: Iterable[str]) -> tuple[Suggestion, ...]:
        known = self._known | {join(words(term)) for term in settled}
        shortlist = islice(candidates(self._sample, self._cues, known), top + _SHORTLIST)
        ranked = sorted(map(self._judged, shortlist), key=lambda judged: -judged.score)
        chosen = list(islice(_without_variants(ranked, known), top))
        return tuple(self._suggestion(judged, chosen[0].score) for judged in chosen)

    def _judged(self, candidate: Candidate) -> _Judged:
        pages, uses = np.unique(self._sample.page_of[candidate.places], return_counts=True)
        best_first = pages[np.argsort(-uses * self._sample.relevance[pages], kind="stable")].tolist()
        spelling = spell(candidate, map(self._text, best_first[:_EXAMPLES]))
        added = self._topic.terms.get(candidate.term)
        kinship = math.sqrt(max(0.0, added.weight)) if added and added.definition else 0.0
        return _Judged(candidate, best_first, spelling, candidate.score * spelling.fit * (1 + _HOWNET_CREDIT * kinship))

    def _suggestion(self, judged: _Judged, best_score: float) -> Suggestion:
        term, examples = judged.spelling.text, judged.pages[:_EXAMPLES]
        long_form = next((forms[term] for forms in map(self._long_forms, examples) if term in forms), "")
        parent = self._parents.of(judged.candidate, join(words(long_form)))
        return Suggestion(
            term=term,
            language="zh" if any(map(is_chinese, judged.candidate.words)) else "en",
            score=round(judged.score / best_score, 3),
            pages=len(judged.pages),
            parent=parent.concept,
            parent_label=self._topic.ontology.label(parent.concept),
            parent_by=parent.by,
            examples=tuple(self._sample.urls[page] for page in examples),
            quotation=_first_use(term, map(self._text, examples)),
            is_synonym=parent.by == "abbreviation",
        )


def _without_variants(ranked: list[_Judged], known: set[str]) -> Iterator[_Judged]:
    """The lemmatiser does not know that "superusers" is the plural of "superuser"."""
    terms = known | {judged.candidate.term for judged in ranked}
    for judged in ranked:
        term = judged.candidate.term
        if not (term.endswith("s") and not terms.isdisjoint((term[:-1], term.removesuffix("es")))):
            yield judged


def _first_use(term: str, texts: Iterable[str]) -> str:
    """The first whole sentence with the term, or else the first line."""
    pattern = re.compile(r"(?<![a-z])" + r"[ -]?".join(map(re.escape, term.split())), re.IGNORECASE)
    quotations = [
        quotation(text, *found.span()) for text in texts for found in islice(pattern.finditer(text), _USES_TRIED)
    ]
    return min(quotations, key=lambda text: not text.endswith((".", "。")), default="")
