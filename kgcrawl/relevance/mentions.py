"""Which concepts a page is about."""

from collections import defaultdict

from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.ontology_score import OntologyScore
from kgcrawl.store.rows import NamedConcept

_TERMS_WEIGHED = 60
_MOST_CONCEPTS = 10
_MOST_TERMS = 4
_LEAST_BESIDE_BEST = 0.15
_GUESSED = 0.4  # a shared sememe, or one word of a label, shows the topic better than it shows a concept


def mentions(score: OntologyScore, matcher: Matcher) -> tuple[NamedConcept, ...]:
    totals: dict[str, float] = defaultdict(float)
    terms: dict[str, list[tuple[str, int]]] = defaultdict(list)
    columns = (column[:_TERMS_WEIGHED].tolist() for column in (score.terms, score.counts, score.strengths))
    for word, count, strength in zip(*columns, strict=True):
        term = matcher.terms[word]
        for concept in term.concepts if strength > 0 else ():
            totals[concept] += strength * (_GUESSED if term.route in ("sememe", "part") else 1.0)
            terms[concept].append((matcher.vocabulary.words[word], count))
    best = sorted(totals.items(), key=lambda item: -item[1])[:_MOST_CONCEPTS]
    return tuple(
        NamedConcept(concept, round(total / (1 + total), 4), tuple(terms[concept][:_MOST_TERMS]))
        for concept, total in best
        if total >= _LEAST_BESIDE_BEST * best[0][1]
    )
