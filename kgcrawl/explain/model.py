"""An explanation, as plain data."""

from dataclasses import dataclass

from kgcrawl.store.rows import Page

Parts = tuple[tuple[str, float], ...]  # names, with what each adds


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
    strength: float  # its part of what a relevant page needs; negative for a name of an excluded concept
    quotation: str
    route: str  # "label", "part" or "compound" of a label, "definition" shared with one, or "sememe"
    through: str  # the label or the sememe
    sense: str  # the HowNet definition that was chosen, if any
    concept: str
    label: str
    ascent: tuple[Ascent, ...]  # from the concept to the top of the topic


@dataclass(frozen=True)
class Verdict:
    page: Page
    threshold: float
    method: str  # how the relevance follows from the evidence, in a sentence
    evidence: tuple[Evidence, ...]
    support_title: str  # what `support` lists: learned words, sememes, or a classifier's features
    support: Parts


@dataclass(frozen=True)
class Hop:
    url: str
    how: str  # "seed", "link", "redirect" or "sitemap"
    anchor: str = ""


@dataclass(frozen=True)
class Referrer:
    url: str
    anchor: str
    relevance: float | None  # of the page that the link is on


@dataclass(frozen=True)
class Explanation:
    url: str
    reason: str | None  # why it was not fetched or not kept
    fate: str  # what became of it, in a sentence
    verdict: Verdict | None
    priority: float | None  # when it was chosen; or now, if it waits
    grounds: Parts
    referrers: tuple[Referrer, ...]  # the most relevant
    referrer_count: int
    chain: tuple[Hop, ...]  # from a seed

    @property
    def stands_for_seed(self) -> bool:
        return all(hop.how in ("seed", "redirect") for hop in self.chain)
