"""What goes into a record and comes out of it."""

from dataclasses import dataclass
from typing import NamedTuple

from kgcrawl.mentions.model import NamedConcept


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
    """A request that was answered or given up."""

    id: int
    url_id: int
    run: int
    at: float
    status: int | None
    reason: str | None
    detail: str
    priority: float
    components: str  # JSON: what each kind of evidence added to the priority
    chosen: int | None


class Judgement(NamedTuple):
    relevance: float
    relevant: bool
    link_scores: bytes
    label: str | None = None
    probability: float | None = None
    boilerplate: bytes = b""  # uint32: the start and end of each part of the text that the site repeats


class StoredAnalysis(NamedTuple):
    word_ids: bytes
    sizes: bytes
    targets: bytes
    blocks: bytes = b""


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
    reason: str | None  # such as "duplicate", a kind of junk, or "gone" after a refresh
    duplicate_of: str | None
    relevance: float
    relevant: bool  # whether it is kept: on topic, and no duplicate, junk or page that has gone
    pagerank: float | None
    concepts: tuple[NamedConcept, ...]  # all that it names, best first
    label: str | None
    probability: float | None
    about: tuple[str, ...] = ()  # the IRIs of the concepts that a kept page dwells on
    mark: bool | None = None  # the user's own verdict
    modified: str = ""
    canonical: str | None = None
    rendered: bool = False
