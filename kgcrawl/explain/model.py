"""An explanation, as plain data."""

from dataclasses import dataclass
from typing import NamedTuple

from kgcrawl.store.backlinks import Referrer
from kgcrawl.store.rows import Page

Parts = tuple[tuple[str, float], ...]  # names, with what each adds


class Edge(NamedTuple):
    """An edge of the concept graph. Its ends are IRIs, HowNet definitions or sememes."""

    start: str
    relation: str
    end: str


class Span(NamedTuple):
    """A place in a page's text where a term counted."""

    term: str
    start: int
    end: int


@dataclass(frozen=True)
class Ascent:
    """One step up the hierarchy."""

    concept: str
    label: str
    inferred: bool


@dataclass(frozen=True)
class Evidence:
    """A word or phrase that counted, and its way to the topic."""

    term: str
    count: int
    strength: float  # its part of the strength of all the terms; negative for a name of an excluded concept
    quotation: str
    route: str  # "label", "part" or "compound" of a label, "definition" shared with one, or "sememe"
    through: str  # the label or the sememe
    sense: str  # the HowNet definition that was chosen, if any
    concept: str  # the one that has that label, or a sense with that sememe
    label: str
    ascent: tuple[Ascent, ...]  # from the concept to the top of the topic
    path: tuple[Edge, ...]  # the whole way, from the individual, the sense or the sememe if there is one
    places: tuple[tuple[str, int], ...]  # how often it is in the "title", "breadcrumbs", "summary" and "text"


@dataclass(frozen=True)
class Verdict:
    """Why a page has its relevance."""

    page: Page
    threshold: float
    method: str  # how the relevance follows from the evidence, in a few sentences
    components: Parts  # the log-odds of the relevance, if it has such parts
    evidence: tuple[Evidence, ...]
    support_title: str  # what `support` lists: learned words, sememes, or a classifier's features
    support: Parts
    spans: tuple[Span, ...]  # of the terms in `evidence`, in the page's text
    title_spans: tuple[Span, ...]


@dataclass(frozen=True)
class Question:
    """A page whose verdict is in doubt."""

    url: str
    title: str
    quotation: str
    relevance: float
    relevant: bool


@dataclass(frozen=True)
class Hop:
    """One step on the way from a seed."""

    url: str
    how: str  # "seed", "link", "redirect" or "sitemap"
    anchor: str = ""


@dataclass(frozen=True)
class Explanation:
    """All that a crawl can say of one URL."""

    url: str
    reason: str | None  # why it was not fetched or not kept
    fate: str  # what became of it, in a sentence
    verdict: Verdict | None
    priority: float | None  # when it was chosen; or now, if it waits
    grounds: Parts  # the components of that priority
    referrers: tuple[Referrer, ...]  # the most relevant
    referrer_count: int
    chain: tuple[Hop, ...]  # from a seed

    @property
    def stands_for_seed(self) -> bool:
        return all(hop.how in ("seed", "redirect") for hop in self.chain)
