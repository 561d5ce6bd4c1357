"""Account for a page's relevance: the terms that counted, where they stand, and how each leads to the topic."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from kgcrawl.explain.model import Ascent, Edge, Evidence, Parts, Span, Verdict
from kgcrawl.ontology.concept_graph import EQUIVALENT, SEMEME, SENSE, SUBCLASS, TYPE, ConceptGraph
from kgcrawl.parse.document import BREADCRUMBS, SUMMARY, TEXT, TITLE
from kgcrawl.relevance import wording
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.profiles import term_strengths
from kgcrawl.relevance.strategy import Strategy
from kgcrawl.store.rows import Page
from kgcrawl.text.vocabulary import acronym
from kgcrawl.text.words import BREAK, spans
from kgcrawl.topic.model import Term
from kgcrawl.topic.senses import DOUBTFUL

_MOST_EVIDENCE = 12
_MOST_SUPPORT = 10
_AROUND, _AROUND_IN_EXCERPT = 40, 100  # characters on each side of a quoted term; half as many in Chinese
_EXCERPT_TERMS, _EXCERPT_WITHIN = 3, 20_000  # an excerpt has one of the strongest terms, in so many characters
_SAME_RELEVANCE = 0.005
_BETWEEN_CHINESE = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_FIELDS = {"title": TITLE, "breadcrumbs": BREADCRUMBS, "summary": SUMMARY, "text": TEXT}


class VerdictExplainer:
    """Explains the verdicts of one strategy. `is_final` says whether the record's pages were judged with hindsight."""

    def __init__(self, strategy: Strategy, is_final: bool) -> None:
        self._strategy, self._is_final = strategy, is_final
        self._topic, self._matcher = strategy.criteria.topic, strategy.matcher

    def of(self, page: Page, reading: PageWords, text: str) -> Verdict:
        counted = self._counted(reading)[:_MOST_EVIDENCE]
        terms = {term for term, _, _ in counted}
        in_text = tuple(self._spans(_without_boilerplate(text, reading), terms))
        heading = f"{page.title}\n{page.description}"
        in_heading = list(self._spans(heading, terms))
        quotations = {span.term: _quotation(heading, span, _AROUND) for span in in_heading}
        quotations |= {span.term: _quotation(text, span, _AROUND) for span in reversed(in_text)}
        row = self._strategy.table.row_of(page.id)
        account = self._strategy.pages.account(row, reading)
        return Verdict(
            page=page,
            threshold=self._strategy.page_threshold,
            method=" ".join([account.method, *self._remarks(page, row)]),
            components=tuple((name, round(value, 2)) for name, value in account.components),
            evidence=tuple(self._evidence(*found, reading, quotations) for found in counted),
            support_title=account.support_title,
            support=_largest(account.support),
            spans=in_text,
            title_spans=tuple(span for span in in_heading if span.end <= len(page.title)),
        )

    def _counted(self, reading: PageWords) -> list[tuple[int, int, float]]:
        """Each term that counted, with its count and its strength; the strongest first."""
        terms, counts, strengths, _ = term_strengths(reading, self._matcher)
        strengths = strengths * self._strategy.pages.term_weights(terms)
        found = zip(terms.tolist(), counts.tolist(), strengths.tolist(), strict=True)
        return sorted((term for term in found if term[2]), key=lambda term: -abs(term[2]))

    def excerpt(self, reading: PageWords, text: str) -> str:
        """A quotation by which to judge the page: around one of its strongest terms, or else its first words."""
        text = _without_boilerplate(text, reading)[:_EXCERPT_WITHIN]
        terms = {term for term, _, _ in self._counted(reading)[:_EXCERPT_TERMS]}
        quotations = [_quotation(text, span, _AROUND_IN_EXCERPT) for span in self._spans(text, terms)]
        # A heading would only repeat the title.
        in_prose = (quotation for quotation in quotations if len(quotation.encode()) >= _AROUND_IN_EXCERPT)
        opening = " ".join(text.split())[: 2 * _AROUND_IN_EXCERPT]
        return next(in_prose, max(quotations, key=len, default=opening))

    def _remarks(self, page: Page, row: int) -> Iterator[str]:
        table = self._strategy.table
        relevance = float(table.scores[row])
        if table.is_junk[row]:
            yield wording.JUNK
        elif page.mark is not None:
            yield (wording.MARKED_RELEVANT if page.mark else wording.MARKED_IRRELEVANT).format(
                relevance=f"{relevance:.2f}"
            )
        elif not self._is_final:
            yield wording.PROVISIONAL
        elif abs(relevance - page.relevance) > _SAME_RELEVANCE:
            yield wording.OUTDATED.format(relevance=f"{relevance:.2f}")

    def _spans(self, text: str, terms: Collection[int]) -> Iterator[Span]:
        """Where the matcher finds these terms in a text. No phrase runs on from one line to the next."""
        vocabulary, found = self._matcher.vocabulary, list(spans(text))
        word_ids = np.array([vocabulary[acronym(text[start:end]) or word] for word, start, end in found], np.intp)
        line_ends = [place for place in range(1, len(found)) if "\n" in text[found[place - 1].end : found[place].start]]
        merged, phrase_ends = self._matcher.merge(word_ids, np.array([*line_ends, len(found)]))
        for place in np.isin(merged, list(terms)).nonzero()[0].tolist():
            last = found[phrase_ends.get(place, place + 1) - 1]
            yield Span(vocabulary.words[merged[place]], found[place].start, last.end)

    def _evidence(self, word: int, count: int, strength: float, reading: PageWords, quoted: dict[str, str]) -> Evidence:
        term, spelling = self._matcher.terms[word], self._matcher.vocabulary.words[word]
        concept, through, entrance = self._entrance(term)
        steps, label = self._graph.path_up(concept, self._tops), self._topic.ontology.label
        ways_up = (SUBCLASS if self._graph.network.has_edge(*step[:2], SUBCLASS) else EQUIVALENT for step in steps)
        places = ((name, int((reading.field(field) == word).sum())) for name, field in _FIELDS.items())
        return Evidence(
            term=spelling,
            count=count,
            strength=round(strength, 3),
            quotation=quoted.get(spelling) or self._among_words(word, reading),
            route=term.route,
            through=through,
            sense=term.definition or self._sense_of(spelling, term),
            concept=concept,
            label=label(concept),
            ascent=tuple(Ascent(step.parent, label(step.parent), step.inferred) for step in steps),
            path=(*entrance, *(Edge(step.child, way, step.parent) for step, way in zip(steps, ways_up, strict=True))),
            places=tuple(place for place in places if place[1]),
        )

    def _among_words(self, term: int, reading: PageWords) -> str:
        """The record has breadcrumbs, keywords and headlines only as base forms, so those are quoted."""
        spellings = self._matcher.vocabulary.words
        for field in (BREADCRUMBS, SUMMARY):
            if term in reading.field(field):
                start, merged = int(reading.seen.sizes[:field].sum()), reading.field(field).tolist()
                said = [spellings[word] for word in reading.seen.word_ids[start : start + len(merged)].tolist()]
                text, offset = " ".join(said), sum(len(word) + 1 for word in said[: merged.index(term)])
                quotation = _quotation(text, Span("", offset, offset + len(spellings[term])), _AROUND)
                return _BETWEEN_CHINESE.sub("", quotation.strip(f" {BREAK}"))
        return ""

    def _entrance(self, term: Term) -> tuple[str, str, list[Edge]]:
        """The concept at which a term enters the hierarchy, the name or sememe through which, and the edges to it.

        An added word is credited to the concept above most of those that have its sense. The graph leads there only
        through one of them.
        """
        owner = term.concepts[0]
        if term.route not in ("definition", "sememe"):
            individuals = self._topic.ontology.individuals
            named = (
                iri for iri in self._graph.instances(owner) if term.through in (n.text for n in individuals[iri].names)
            )
            return owner, term.through, [Edge(iri, TYPE, owner) for iri in named][:1]
        by_sememe = term.route == "sememe"
        definitions = [start for start, _ in self._edges_into(term.through, SEMEME)] if by_sememe else [term.definition]
        holders = [(iri, edge["sense"]) for node in definitions for iri, edge in self._edges_into(node, SENSE)]
        below = set(self._graph.subtrees([owner]))
        concept, sense = max(
            holders,
            key=lambda held: (held[0] in self._topic.weights, held[0] in below, held[1].whole, held[1].confidence),
        )
        to_sense = Edge(concept, SENSE, sense.definition)
        if by_sememe:
            return concept, term.through, [Edge(sense.definition, SEMEME, term.through), to_sense]
        return concept, sense.name, [to_sense]

    def _edges_into(self, node: str, relation: str) -> list[tuple[str, dict[str, Any]]]:
        edges = self._graph.network.in_edges([node], data=True)
        return [(start, edge) for start, _, edge in edges if edge["relation"] == relation]

    def _sense_of(self, word: str, term: Term) -> str:
        senses = (edge["sense"] for _, _, edge in self._graph.edges(SENSE, term.concepts[0]))
        own = (sense for sense in senses if sense.word == word or (sense.whole and sense.name == term.through))
        return next((sense.definition for sense in own if sense.confidence >= DOUBTFUL), "")

    @property
    def _graph(self) -> ConceptGraph:
        return self._topic.graph

    @cached_property
    def _tops(self) -> set[str]:
        inside = self._topic.weights
        above = {iri: [parent for parent in self._graph.parents(iri) if parent in inside] for iri in inside}
        # Equivalent concepts are each other's parents.
        return {iri for iri, parents in above.items() if all(iri in above[parent] for parent in parents)}


def _without_boilerplate(text: str, reading: PageWords) -> str:
    """With line breaks in its place, so that offsets hold."""
    pieces: list[str] = []
    done = 0
    for start, end in np.frombuffer(reading.repeated.characters, "<u4").reshape(-1, 2).tolist():
        pieces += text[done:start], "\n" * (end - start)
        done = end
    return "".join([*pieces, text[done:]])


def _quotation(text: str, span: Span, around: int) -> str:
    _, start, end = span
    around = around if text[start].isascii() else around // 2
    before, after = text[max(0, start - around) : start], text[end : end + around]
    opening = before.rpartition("\n")[2] if "\n" in before or start <= around else "…" + before
    closing = after.partition("\n")[0] if "\n" in after or len(after) < around else after + "…"
    return " ".join(f"{opening}{text[start:end]}{closing}".split())


def _largest(parts: Collection[tuple[str, float]]) -> Parts:
    best = sorted(parts, key=lambda part: -part[1])[:_MOST_SUPPORT]
    return tuple((name, round(value, 3)) for name, value in best if value > 0)
