"""Apply another ontology, strategy or threshold to the stored pages, with no request."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kgcrawl.crawl import criteria as rules
from kgcrawl.crawl.judging import judge_anew
from kgcrawl.crawl.outcome import Outcome
from kgcrawl.crawl.state import CrawlState
from kgcrawl.errors import HowNetError, SettingsError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.document import PAGE_FIELDS, Document
from kgcrawl.parse.parser_pool import ParserPool, open_parser_pool
from kgcrawl.relevance.strategy import Criteria
from kgcrawl.settings import Scoring, Settings, run_json
from kgcrawl.store import history, pages
from kgcrawl.store.record import Record, sole_writer
from kgcrawl.store.rows import Page, StoredAnalysis
from kgcrawl.store.totals import relevant_urls
from kgcrawl.store.writer import Writer
from kgcrawl.topic.model import Topic


@dataclass(frozen=True)
class Rescored:
    """What a rescore did."""

    changes: list[str]  # of the criteria, in words
    relevant: int  # how many pages are kept now
    gained: list[Page]  # best first
    lost: list[Page]


@dataclass(frozen=True)
class Revision:
    """What to score by from now on. None keeps what the crawl has."""

    ontology: str | Path | None = None
    scoring: Scoring | None = None
    hownet: str | None = None
    analysis: Settings | None = None  # with these workers, read the stored responses again first


def rescore(folder: Path, revision: Revision, tell: rules.Tell) -> Rescored:
    """One transaction: if it is interrupted, the old scores stay whole."""
    with Record(folder) as record, sole_writer(folder):
        criteria = _revised(record, revision, tell)
        changes, before = rules.changes(record, criteria), relevant_urls(record)
        afresh = bool(revision.analysis) or not rules.teaches_the_same(record, criteria)
        writer, state = Writer(record), CrawlState(record, criteria, afresh)
        with record.transaction():
            run = writer.begin_run("rescore", run_json(None, revision.hownet), criteria.scoring.to_json())
            writer.set_scoring(criteria.scoring.to_json(), criteria.topic.to_json(), criteria.classifier)
            if revision.analysis:
                _analyse_again(state, writer, revision.analysis)
            judge_anew(state, writer)
            writer.end_run(run, Outcome.DONE)
        after = relevant_urls(record)
        return Rescored(changes, len(after), best_first(record, after - before), best_first(record, before - after))


def best_first(record: Record, url_ids: set[int]) -> list[Page]:
    found = (pages.page_at(record, url_id) for url_id in sorted(url_ids))
    return sorted(filter(None, found), key=lambda page: -page.relevance)


def _revised(record: Record, revision: Revision, tell: rules.Tell) -> Criteria:
    topic, old = Topic.from_json(record.scoring().topic), history.last_scoring(record)
    scoring = revision.scoring or old
    if revision.ontology is None and scoring.reasoning != old.reasoning:
        raise SettingsError("to change the reasoning, give the ontology again")
    ontology = rules.read_ontology(revision.ontology, scoring, tell) if revision.ontology else topic.ontology
    hownet = rules.hownet_for_judging(revision.hownet, record)
    if hownet is None and topic.hownet and revision.hownet != "none":
        if ontology.digest != topic.ontology.digest or scoring.focus != old.focus:
            raise HowNetError(
                f"this crawl used HowNet ({topic.hownet}); give --hownet PATH, or --hownet none to drop it"
            )
        return Criteria(topic, scoring, None, rules.classifier_bytes(scoring, record))
    return rules.new_criteria(ontology, hownet, scoring, record)


def _analyse_again(state: CrawlState, writer: Writer, settings: Settings) -> None:
    """A page gets new text and words. Its links are facts, and stay as they were."""
    with open_parser_pool(settings.workers, settings.scheduler, Limits()) as parsers:
        for page, document in _analyses(state.record, parsers):
            links = state.observation(page).only_links()
            own_sizes = np.array(document.sizes[:PAGE_FIELDS], "<u4")
            own = state.vocabulary.encode(document.words)[: int(own_sizes.sum())]
            word_ids = np.concatenate([own, links.word_ids])
            sizes = np.concatenate([own_sizes, links.sizes[PAGE_FIELDS:]])
            stored = StoredAnalysis(word_ids.tobytes(), sizes.tobytes(), links.targets.tobytes(), document.blocks)
            writer.save_analysis(page, stored, history.anchors(state.record, page))
            writer.update_page(page, document)
            if document.junk and state.url_table.reasons[links.url_id] is None:
                state.url_table.set_reason(links.url_id, document.junk)
    state.save(writer)


def _analyses(record: Record, parsers: ParserPool) -> Iterator[tuple[int, Document]]:
    pending: deque[tuple[int, Future[Document | Failure]]] = deque()
    waiting = deque((page.id, page.url, page.status, page.rendered) for page in pages.pages(record))
    while waiting or pending:
        while waiting and len(pending) < 16 * max(1, parsers.capacity):
            page, url, status, rendered = waiting.popleft()
            response = Response(url, status, *pages.response_of(record, page), 0.0, AddressScope.PUBLIC, rendered)
            pending.append((page, parsers.submit(response)))
        page, future = pending.popleft()
        if isinstance(found := future.result(), Document):
            yield page, found
