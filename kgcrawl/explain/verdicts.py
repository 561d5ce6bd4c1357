"""Account for a page's relevance."""

from collections.abc import Collection, Iterator

from kgcrawl.explain.model import Ascent, Evidence, Parts, Verdict
from kgcrawl.ontology.hierarchy import Hierarchy
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.sememe_method import SememePages
from kgcrawl.relevance.strategy import Strategy
from kgcrawl.store.rows import Page
from kgcrawl.text.words import extend, spans
from kgcrawl.topic.model import Term

_MOST_EVIDENCE = 12
_MOST_SUPPORT = 10
_AROUND = 40  # characters on each side of a quoted term
_LONGEST_PHRASE = 12


class Verdicts:
    def __init__(self, strategy: Strategy) -> None:
        self._strategy, self._topic = strategy, strategy.criteria.topic
        self._hierarchy = Hierarchy(self._topic.ontology)
        inside = self._topic.weights
        above = {iri: [p for p in self._hierarchy.parents(iri) if p in inside] for iri in inside}
        # Equivalent concepts are each other's parents.
        self._tops = {iri for iri, parents in above.items() if all(iri in above[parent] for parent in parents)}

    def of(self, page: Page, reading: PageWords, text: str) -> Verdict:
        """`text` is where quotations are looked for."""
        terms = reading.score.terms[:_MOST_EVIDENCE].tolist()
        words = [self._strategy.matcher.vocabulary.words[term] for term in terms]
        quotations: dict[str, str] = {}
        for word, start, end in occurrences(text, words):
            quotations.setdefault(word, _quotation(text, start, end))
        evidence = tuple(self._evidence(word, reading, n, quotations.get(word, "")) for n, word in enumerate(words))
        method, title, support = self._method(page, reading)
        return Verdict(page, self._strategy.page_threshold, method, evidence, title, support)

    def _evidence(self, word: str, reading: PageWords, place: int, quotation: str) -> Evidence:
        term, concepts = self._strategy.matcher.terms[int(reading.score.terms[place])], self._topic.ontology.concepts
        concept = term.concepts[0]
        steps = self._hierarchy.path_up(concept, self._tops)
        return Evidence(
            term=word,
            count=int(reading.score.counts[place]),
            strength=round(float(reading.score.strengths[place]), 3),
            quotation=quotation,
            route=term.route,
            through=term.through,
            sense=term.definition or self._sense_of(word, term),
            concept=concept,
            label=concepts[concept].label,
            ascent=tuple(Ascent(step.parent, concepts[step.parent].label, step.inferred) for step in steps),
        )

    def _sense_of(self, word: str, term: Term) -> str:
        senses = self._topic.senses.get(term.concepts[0], ())
        return next((s.definition for s in senses if s.word == word or (s.whole and s.name == term.through)), "")

    def _method(self, page: Page, reading: PageWords) -> tuple[str, str, Parts]:
        strategy = self._strategy
        if strategy.classes and page.label:
            features = strategy.classes.classifier.evidence(
                strategy.classes.example(reading), page.label, _MOST_SUPPORT
            )
            method = (
                f"The classifier says {page.label}, with probability {page.probability:.2f}. The relevance is the"
                f" probability of the classes on topic: {', '.join(strategy.classes.on_topic)}."
            )
            return method, f"What speaks for {page.label}", tuple(features)
        if isinstance(strategy.pages, SememePages):
            similarities = strategy.pages.similarities(reading)
            method = (
                f"The mean, over the page's {len(similarities)} sememes, of the best similarity to one of the topic."
            )
            return method, "Sememes nearest to the topic", _largest(similarities.items())
        if strategy.pages is not strategy.model:
            return "The cosine between the page's keywords and the ontology's names.", "", ()
        return self._learned(reading)

    def _learned(self, reading: PageWords) -> tuple[str, str, Parts]:
        model, matcher = self._strategy.model, self._strategy.matcher
        score, shares = model.score(reading), reading.score.shares
        method = f"The topic's terms give {score.by_ontology:.2f} times what a relevant page needs."
        if not score.trust:
            return f"{method} The relevance is x²/(1+x²) of that.", "", ()
        method += (
            f" Its likeness to the crawl's clearest pages gives {score.by_learning:.2f}, and counts for"
            f" {score.trust:.0%}. Together that is {score.combined:.2f}, and the relevance is x²/(1+x²) of that."
        )
        affinities = shares * model.affinities_without(reading)
        parts = affinities / max(float(affinities[affinities > 0].sum()), 1e-9)
        named = zip(reading.words.tolist(), parts.tolist(), strict=True)
        learned = [(matcher.vocabulary.words[word], part) for word, part in named if word not in matcher.terms]
        return method, "Words learned from the crawl, with their share of that likeness", _largest(learned)


def occurrences(text: str, terms: Collection[str]) -> Iterator[tuple[str, int, int]]:
    """Where normalised terms stand in a text, the longest first and none overlapping."""
    wanted, found, place = set(terms), list(spans(text)), 0
    beginnings = {term[:size] for term in wanted for size in range(1, len(term) + 1)}
    while place < len(found):
        term, match = "", None
        for last in range(place, min(place + _LONGEST_PHRASE, len(found))):
            term = extend(term, found[last].word) if term else found[last].word
            if term not in beginnings:
                break
            match = (term, last) if term in wanted else match
        if match:
            yield match[0], found[place].start, found[match[1]].end
        place = match[1] + 1 if match else place + 1


def _quotation(text: str, start: int, end: int) -> str:
    around = _AROUND if text[start].isascii() else _AROUND // 2
    before, after = text[max(0, start - around) : start], text[end : end + around]
    opening = before.rpartition("\n")[2] if "\n" in before or start <= around else "…" + before
    closing = after.partition("\n")[0] if "\n" in after or len(after) < around else after + "…"
    return " ".join(f"{opening}{text[start:end]}{closing}".split())


def _largest(parts: Collection[tuple[str, float]]) -> Parts:
    best = sorted(parts, key=lambda part: -part[1])[:_MOST_SUPPORT]
    return tuple((name, round(value, 3)) for name, value in best if value > 0)
