"""What the crawl met as Turtle: pages, their links and judgements, and the URLs that gave no page."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date
from functools import cache

from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import as_iri, host
from kgcrawl.rdf.turtle import Properties, iri, moment, number, optional_text, statements, text
from kgcrawl.store.additions import Additions, Miss, is_kept
from kgcrawl.store.pages import PageLinks, links, pages
from kgcrawl.store.rows import NamedConcept, Page
from kgcrawl.vocabulary import crawl_iri

BEST_LINKS = 20
DESCRIPTION_LENGTH = 300


class _Names(dict[int, str]):
    """The IRI of each URL, by its id. Older URLs are looked up only when something new refers to them."""

    def __init__(self, additions: Additions) -> None:
        super().__init__((url_id, f"<{as_iri(url)}>") for url_id, url in additions.urls())
        self._additions = additions

    def __missing__(self, url_id: int) -> str:
        name = self[url_id] = f"<{as_iri(self._additions.url(url_id))}>"
        return name


class WebTriples:
    """The triples for what a record has gained. A page that is already in the graph keeps what it has there."""

    def __init__(self, additions: Additions) -> None:
        self._additions = additions
        self._names = _Names(additions)
        self._concept: Callable[[str], str] = cache(iri)

    def outdated(self) -> list[str]:
        """The IRIs of the URLs that the graph gives a reason for, and that have been tried since."""
        tried = self._additions.newly_tried()
        return [self._names[url][1:-1] for url in tried if self._additions.earlier_page(url) is None]

    def __iter__(self) -> Iterator[str]:
        yield from self._pages()
        yield from self._other_urls()

    def _pages(self) -> Iterator[str]:
        record, after = self._additions.record, self._additions.since.visit
        followed = self._additions.followed()
        for page, outgoing in zip(pages(record, after), links(record, after), strict=True):
            if after and self._additions.earlier_page(outgoing.source):
                continue
            yield self._page(page, self._names[outgoing.source])
            yield self._links(outgoing, followed.pop(outgoing.source, ()))
        if after:
            yield from self._followed_later(followed)

    def _page(self, page: Page, subject: str) -> str:
        mentions = {f"c:mention-{page.id}-{rank}": mention for rank, mention in enumerate(page.concepts, 1)}
        about = [self._concept(mention.concept) for mention in page.concepts] if page.relevant else []
        concepts = [("kg:about", ", ".join(about)), ("kg:mention", ", ".join(mentions))]
        described = statements(subject, [*_facts(page), *_judgement(page), *concepts])
        return described + "".join([self._mention(name, mention) for name, mention in mentions.items()])

    def _mention(self, name: str, mention: NamedConcept) -> str:
        evidence = ", ".join([f"{term} ({count})" for term, count in mention.terms])
        concept = self._concept(mention.concept)
        return f"{name} kg:concept {concept} ; kg:score {number(mention.score)} ; kg:evidence {text(evidence)} .\n"

    def _links(self, outgoing: PageLinks, followed: Collection[int]) -> str:
        if not outgoing.targets:
            return ""
        chosen = set(sorted(range(len(outgoing.targets)), key=outgoing.scores.__getitem__, reverse=True)[:BEST_LINKS])
        chosen.update(_places(outgoing, followed))
        targets = ", ".join(map(self._names.__getitem__, outgoing.targets))
        return f"{self._names[outgoing.source]} kg:linksTo {targets} .\n{self._described(outgoing, chosen, followed)}"

    def _described(self, outgoing: PageLinks, places: Iterable[int], followed: Collection[int]) -> str:
        page, source, targets, anchors, scores = outgoing
        names = self._names
        return "".join(
            [
                f"c:link-{page}-{place} a kg:Link ; kg:source {names[source]} ; kg:target {names[targets[place]]} ; "
                f"kg:anchor {text(anchors[place])} ; kg:relevance {number(scores[place])}"
                f"{' ; kg:followed true' if targets[place] in followed else ''} .\n"
                for place in places
            ]
        )

    def _followed_later(self, followed: dict[int, set[int]]) -> Iterator[str]:
        """The links that have now been followed from pages that were already in the graph."""
        for source, targets in followed.items():
            page = self._additions.earlier_page(source)
            outgoing = next(links(self._additions.record, page - 1), None) if page else None
            if outgoing and outgoing.page == page:
                yield self._described(outgoing, _places(outgoing, targets), targets)

    def _other_urls(self) -> Iterator[str]:
        additions, names = self._additions, self._names
        crawl, waiting = crawl_iri(additions.record.crawl_id), Reason.WAITING.value
        yield from (f"<{crawl}> kg:seed {names[url]} .\n" for url in additions.seeds())
        yield from (f'{names[url]} kg:reason "{reason or waiting}" .\n' for url, reason in additions.unvisited())
        yield from (statements(names[miss.url], _miss(miss)) for miss in additions.misses())
        yield from (f"{names[url]} kg:redirectsTo {names[target]} .\n" for url, target in additions.redirects())
        for serial, url, run, at, outcome in additions.revisits():
            yield (
                f"c:revisit-{serial} a kg:Revisit ; prov:used {names[url]} ; dcterms:isPartOf c:run-{run} ; "
                f"prov:startedAtTime {moment(at)} ; kg:outcome {text(outcome)} .\n"
            )


def _places(outgoing: PageLinks, targets: Collection[int]) -> list[int]:
    return [place for place, target in enumerate(outgoing.targets) if target in targets] if targets else []


def _facts(page: Page) -> Properties:
    return (
        ("a", "kg:Page, schema:WebPage"),
        ("dcterms:title", text(page.title)),
        ("dcterms:description", optional_text(page.description[:DESCRIPTION_LENGTH])),
        ("dcterms:language", optional_text(page.language)),
        ("dcterms:format", optional_text(page.media_type)),
        ("dcterms:issued", _date(page.published)),
        ("prov:generatedAtTime", moment(page.fetched_at)),
        ("prov:wasGeneratedBy", f"c:run-{page.run}"),
        ("schema:position", str(page.id)),
        ("kg:host", text(host(page.url))),
        ("kg:status", str(page.status)),
        ("kg:size", str(page.size)),
        ("kg:depth", str(page.depth)),
    )


def _judgement(page: Page) -> Properties:
    return (
        ("a", "kg:RelevantPage" if page.relevant else None),
        ("a", "kg:KeptPage" if is_kept(page) else None),
        ("kg:relevance", number(page.relevance)),
        ("kg:pageRank", number(page.pagerank)),
        ("kg:classifiedAs", optional_text(page.label)),
        ("kg:probability", number(page.probability)),
        ("kg:duplicateOf", page.duplicate_of and f"<{as_iri(page.duplicate_of)}>"),
        ("kg:reason", optional_text(page.reason)),
    )


def _miss(miss: Miss) -> Properties:
    return (
        ("kg:reason", optional_text(miss.reason)),
        ("kg:status", None if miss.status is None else str(miss.status)),
        ("kg:detail", optional_text(miss.detail)),
        ("kg:triedAt", moment(miss.at)),
    )


def _date(published: str) -> str | None:
    try:
        return f'"{date.fromisoformat(published[:10])}"^^xsd:date'
    except ValueError:
        return None
