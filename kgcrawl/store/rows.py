"""What goes into a record and comes out of it."""

from dataclasses import dataclass
from typing import NamedTuple


class Run(NamedTuple):
    id: int
    command: str
    version: str
    settings: str
    scoring: str
    started: float
    ended: float | None
    outcome: str | None


class StoredScoring(NamedTuple):
    number: int
    settings: str
    topic: str
    classifier: bytes | None
    judged: int


class Url(NamedTuple):
    id: int
    url: str
    key: str | None
    depth: int
    parent: int | None
    max_scope: int
    reason: str | None
    redirect: int | None


class Visit(NamedTuple):
    id: int
    url: int
    run: int
    at: float
    status: int | None
    reason: str | None
    detail: str
    priority: float
    grounds: str
    chosen: int | None


class NamedConcept(NamedTuple):
    """How much a page is about one concept, and the terms that show it, with their counts."""

    concept: str
    score: float
    terms: tuple[tuple[str, int], ...]


class Judgement(NamedTuple):
    relevance: float
    relevant: bool
    concepts: tuple[NamedConcept, ...]
    link_scores: bytes
    label: str | None = None
    probability: float | None = None


class StoredAnalysis(NamedTuple):
    word_ids: bytes
    sizes: bytes
    targets: bytes


@dataclass(frozen=True, slots=True)
class Page:
    """A fetched page and its current judgement."""

    id: int
    url: str
    title: str
    language: str
    description: str
    published: str
    media_type: str
    size: int
    status: int
    fetched_at: float
    run: int
    depth: int
    reason: str | None  # "duplicate", "needs-javascript", or "gone" after a refresh
    duplicate_of: str | None
    relevance: float
    relevant: bool
    pagerank: float | None
    concepts: tuple[NamedConcept, ...]
    label: str | None
    probability: float | None
