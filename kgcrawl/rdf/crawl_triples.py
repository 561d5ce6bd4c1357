"""What a crawl did and found, as RDF: one method for each part of the graph."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from heapq import nlargest
from pathlib import PurePath

from pyoxigraph import Literal, NamedNode, Quad

from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import as_iri, host
from kgcrawl.rdf import parts
from kgcrawl.rdf.terms import (
    Namespace,
    Properties,
    day,
    dcterms,
    iri,
    kg,
    moment,
    number,
    optional_text,
    prov,
    rdf,
    schema,
    statements,
    text,
)
from kgcrawl.store.passages import annotated_passages
from kgcrawl.store.rows import Run
from kgcrawl.store.selection import Selection
from kgcrawl.vocabulary import crawl_iri

BEST_LINKS = 20
DESCRIPTION_LENGTH = 300
HEADING_SEPARATOR = " > "

# These tell of the user and the user's machines, and a graph may be published.
_PRIVATE_SETTINGS = ("scheduler", "browser", "hownet", "contact")
_FILE_SETTINGS = ("classifier",)
_REMEMBERED_URLS = 1 << 16
_TRUE = Literal(True)


def url_node(url: str) -> NamedNode:
    return NamedNode(as_iri(url))


class CrawlTriples:
    """The triples for a selection of URLs. None is given twice."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self.crawl = NamedNode(crawl_iri(selection.record.crawl_id))
        self.nodes = Namespace(self.crawl.value + "#")
        self.node_of_url_id = lru_cache(_REMEMBERED_URLS)(lambda url_id: url_node(selection.url(url_id)))

    def of(self, part: parts.Part) -> Iterator[Quad]:
        methods: dict[parts.Part, Callable[[], Iterator[Quad]]] = {
            parts.RUNS: self._runs,
            parts.PAGES: self._pages,
            parts.VERDICTS: self._verdicts,
            parts.SCORES: self._scores,
            parts.SENSES: self._senses,
            parts.PAGERANKS: self._pageranks,
            parts.REASONS: self._reasons,
            parts.ATTEMPTS: self._attempts,
            parts.REVISITS: self._revisits,
            parts.LINK_TARGETS: self._link_targets,
            parts.LINKS: self._links,
            parts.NAMES: self._names,
            parts.MENTIONS: self._mentions,
            parts.PASSAGES: self._passages,
        }
        return methods[part]()

    def _runs(self) -> Iterator[Quad]:
        yield from statements(self.crawl, [(kg.seed, url_node(url)) for url in self._selection.seeds()])
        for run in self._selection.record.runs():
            subject, settings = self.nodes[f"run-{run.id}"], _public_settings(run)
            options = " ".join(f"{name}={value.value}" for name, values in settings.items() for value in values)
            properties: Properties = [
                (rdf.type, kg.Run),
                (rdf.type, prov.Activity),
                (dcterms.isPartOf, self.crawl),
                (schema.position, Literal(run.id)),
                (kg.command, text(run.command)),
                (kg.options, text(options)),
                (schema.softwareVersion, text(run.version)),
                (prov.startedAtTime, moment(run.started)),
                (prov.endedAtTime, moment(run.ended)),
                (kg.outcome, optional_text(run.outcome)),
            ]
            yield from statements(subject, properties)
            for name, values in settings.items():
                setting = self.nodes[f"run-{run.id}-{name}"]
                yield Quad(subject, kg.setting, setting)
                yield from statements(setting, [(schema.name, text(name)), *((schema.value, v) for v in values)])

    def _pages(self) -> Iterator[Quad]:
        for page in self._selection.facts():
            properties: Properties = (
                (rdf.type, kg.Page),
                (rdf.type, schema.WebPage),
                (dcterms.title, text(page.title)),
                (dcterms.description, optional_text(page.description[:DESCRIPTION_LENGTH])),
                (dcterms.language, optional_text(page.language)),
                (dcterms.format, optional_text(page.media_type)),
                (dcterms.issued, day(page.published)),
                (dcterms.modified, day(page.modified)),
                (prov.generatedAtTime, moment(page.fetched_at)),
                (prov.wasGeneratedBy, self.nodes[f"run-{page.run}"]),
                (schema.position, Literal(page.id)),
                (kg.host, text(host(page.url))),
                (kg.size, Literal(page.size)),
                (kg.depth, Literal(page.depth)),
                (kg.duplicateOf, url_node(page.duplicate_of) if page.duplicate_of else None),
            )
            yield from statements(url_node(page.url), properties)

    def _verdicts(self) -> Iterator[Quad]:
        for verdict in self._selection.verdicts():
            properties: Properties = (
                (rdf.type, kg.RelevantPage if verdict.kept else None),
                (rdf.type, kg.KeptPage if verdict.kept else None),
                (kg.mark, None if verdict.mark is None else Literal(verdict.mark)),
                *((kg.about, iri(concept)) for concept in verdict.about),
            )
            yield from statements(url_node(verdict.url), properties)

    def _scores(self) -> Iterator[Quad]:
        for url, relevance, label, probability in self._selection.scores():
            properties: Properties = (
                (kg.relevance, number(relevance)),
                (kg.classifiedAs, optional_text(label)),
                (kg.probability, number(probability)),
            )
            yield from statements(url_node(url), properties)

    def _senses(self) -> Iterator[Quad]:
        from kgcrawl.rdf.topic_triples import sense_triples

        return sense_triples(self._selection.record)

    def _pageranks(self) -> Iterator[Quad]:
        for url, pagerank in self._selection.pageranks():
            yield from statements(url_node(url), [(kg.pageRank, number(pagerank))])

    def _reasons(self) -> Iterator[Quad]:
        for url, reason, is_visited in self._selection.reasons():
            if reason or not is_visited:
                yield Quad(url_node(url), kg.reason, Literal(reason or Reason.WAITING.value))

    def _attempts(self) -> Iterator[Quad]:
        for attempt in self._selection.attempts():
            properties: Properties = (
                (kg.status, None if attempt.status is None else Literal(attempt.status)),
                (kg.detail, optional_text(attempt.detail)),
                (kg.triedAt, moment(attempt.at)),
                (kg.redirectsTo, url_node(attempt.redirects_to) if attempt.redirects_to else None),
            )
            yield from statements(url_node(attempt.url), properties)

    def _revisits(self) -> Iterator[Quad]:
        for serial, url, run, at, outcome in self._selection.revisits():
            properties: Properties = (
                (rdf.type, kg.Revisit),
                (prov.used, url_node(url)),
                (dcterms.isPartOf, self.nodes[f"run-{run}"]),
                (prov.startedAtTime, moment(at)),
                (kg.outcome, text(outcome)),
            )
            yield from statements(self.nodes[f"revisit-{serial}"], properties)

    def _link_targets(self) -> Iterator[Quad]:
        for url, targets in self._selection.link_targets():
            page = url_node(url)
            yield from [Quad(page, kg.linksTo, self.node_of_url_id(target)) for target in dict.fromkeys(targets)]

    def _links(self) -> Iterator[Quad]:
        for page, url, targets, anchors, scores, followed in self._selection.outlinks():
            source = url_node(url)
            described = followed.union(nlargest(BEST_LINKS, filter(scores.__contains__, targets), scores.__getitem__))
            for place, target in enumerate(targets):
                if target in described:
                    properties: Properties = (
                        (rdf.type, kg.Link),
                        (kg.source, source),
                        (kg.target, self.node_of_url_id(target)),
                        (kg.anchor, text(anchors[place])),
                        (kg.relevance, number(scores.get(target))),
                        (kg.followed, _TRUE if target in followed else None),
                    )
                    yield from statements(self.nodes[f"link-{page}-{place}"], properties)

    def _names(self) -> Iterator[Quad]:
        for _, url, concepts in self._selection.named_concepts():
            yield from statements(url_node(url), [(kg.names, iri(concept)) for concept, _, _ in concepts])

    def _mentions(self) -> Iterator[Quad]:
        for page, url, concepts in self._selection.named_concepts():
            subject = url_node(url)
            for rank, (concept, score, terms) in enumerate(concepts, 1):
                mention = self.nodes[f"mention-{page}-{rank}"]
                properties: Properties = (
                    (kg.concept, iri(concept)),
                    (kg.score, number(score)),
                    (kg.count, Literal(sum(count for _, count in terms))),
                    (kg.evidence, text(", ".join([f"{term} ({count})" for term, count in terms]))),
                )
                yield Quad(subject, kg.mention, mention)
                yield from statements(mention, properties)
                for place, (term, count) in enumerate(terms, 1):
                    node = self.nodes[f"term-{page}-{rank}-{place}"]
                    yield Quad(mention, kg.term, node)
                    yield from statements(node, ((kg.spelling, text(term)), (kg.count, Literal(count))))

    def _passages(self) -> Iterator[Quad]:
        for page, url in self._selection.kept_pages():
            subject = url_node(url)
            for passage in annotated_passages(self._selection.record, page):
                named = [thing for mention in passage.mentions for thing in (mention.concept, mention.individual)]
                properties: Properties = (
                    (rdf.type, kg.Passage),
                    (schema.isPartOf, subject),
                    (schema.position, Literal(passage.position)),
                    (schema.text, text(passage.text)),
                    (schema.headline, optional_text(HEADING_SEPARATOR.join(passage.headings))),
                    *((kg.mentions, iri(thing)) for thing in dict.fromkeys(named) if thing),
                )
                yield from statements(self.nodes[f"passage-{page}-{passage.position}"], properties)


def _public_settings(run: Run) -> dict[str, list[Literal]]:
    """The values of each option, by its name on the command line."""
    settings = {}
    for name, value in (json.loads(run.settings) | json.loads(run.scoring)).items():
        if value not in (None, []) and name not in _PRIVATE_SETTINGS:
            values = value if isinstance(value, list) else [PurePath(value).name if name in _FILE_SETTINGS else value]
            settings[name.replace("_", "-")] = list(dict.fromkeys(map(_setting_value, values)))
    return settings


def _setting_value(value: object) -> Literal:
    return Literal(value) if isinstance(value, bool | int | float) else text(str(value))
