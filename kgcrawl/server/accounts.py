"""Explain a page, and mark the evidence in its text. This runs in a worker process."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kgcrawl.errors import KgcrawlError
from kgcrawl.explain.explainer import Explainer
from kgcrawl.explain.model import Explanation
from kgcrawl.explain.verdicts import occurrences
from kgcrawl.fetch.seeds import parse_seed
from kgcrawl.fetch.urls import url_key
from kgcrawl.server.limits import NotFound
from kgcrawl.store import history, listing, pages
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page
from kgcrawl.text.words import words

TEXT_PART = 30_000  # characters shown at a time

Marked = list[tuple[str, float]]  # stretches of text, each with its strength as evidence, or 0


@dataclass(frozen=True)
class Account:
    explanation: Explanation | None
    problem: str = ""  # why there is no explanation
    page: Page | None = None
    title: Marked | None = None
    text: Marked | None = None
    length: int = 0  # of the whole text


class Reach(NamedTuple):
    """How far into a record an explainer sees: the last visit and the last URL, by number."""

    visit: int = 0
    url: int = 0


class Accountant:
    """What a crawl has learned takes long to load. It is kept until the scoring changes or a newer page is wanted."""

    def __init__(self, folder: Path, hownet: str | None) -> None:
        self._folder, self._hownet = folder, hownet
        self._record: Record | None = None
        self._explainer: Explainer | None = None
        self._scoring, self._reach = 0, Reach()

    def prepare(self) -> None:
        words("Dictionaries load when first used. 词典在首次使用时载入。")
        with suppress(KgcrawlError), self._opened().transaction():
            self._explainer_for(Reach())

    def account(self, url: str, visit: int | None, start: int) -> Account:
        """`visit` is that of the page at the URL, if one is known. `start` is where its text is to begin."""
        record = self._opened()
        with record.transaction():
            explanation, problem = self._explanation(url, Reach(visit) if visit else _reach_for(record, url))
            if explanation and explanation.verdict:
                page: Page | None = explanation.verdict.page
            else:
                page = pages.page_at(record, history.analysed_visit(record, visit).url) if visit else None
            if page is None:
                return Account(explanation, problem)
            text, terms = pages.text_of(record, page.id), self._terms(page)
        title, shown = (list(_marked(part, terms)) for part in (page.title, text[start : start + TEXT_PART]))
        return Account(explanation, problem, page, title, shown, len(text))

    def _explanation(self, url: str, needed: Reach) -> tuple[Explanation | None, str]:
        try:
            explainer = self._explainer_for(needed)
        except KgcrawlError as error:
            return None, str(error)
        try:
            return explainer.explain(url), ""
        except KgcrawlError as error:
            raise NotFound(str(error)) from None

    def _explainer_for(self, needed: Reach) -> Explainer:
        record = self._opened()
        scoring, last_visit = record.version()
        is_behind = needed.visit > self._reach.visit or needed.url > self._reach.url
        if self._explainer is None or scoring != self._scoring or is_behind:
            self._explainer = None  # so that two are never in memory
            self._explainer = Explainer(record, self._hownet)
            self._scoring, self._reach = scoring, Reach(last_visit, listing.last_url(record))
        return self._explainer

    def _terms(self, page: Page) -> dict[str, float]:
        if self._explainer:
            return self._explainer.counted_terms(page)
        return {term: mention.score for mention in page.concepts for term, _ in mention.terms}

    def _opened(self) -> Record:
        self._record = self._record or Record(self._folder)
        return self._record


def _reach_for(record: Record, url: str) -> Reach:
    try:
        row = history.url_with_key(record, url_key(parse_seed(url).url))
    except KgcrawlError as error:
        raise NotFound(str(error)) from None
    visit = history.last_visit(record, row.id) if row else None
    return Reach(visit.id if visit else 0, row.id if row else 0)


def _marked(text: str, terms: dict[str, float]) -> Iterator[tuple[str, float]]:
    done = 0
    for term, start, end in occurrences(text, terms):
        yield text[done:start], 0
        yield text[start:end], terms[term]
        done = end
    yield text[done:], 0
