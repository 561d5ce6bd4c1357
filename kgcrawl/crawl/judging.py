"""Judge every page again, with hindsight."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.crawl.state import CrawlState
from kgcrawl.relevance.observation import VisitKind
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.pagerank import topical_pagerank
from kgcrawl.store import history
from kgcrawl.store.writer import Writer

_SAMPLE = 4000  # pages, to measure how alike the examples are


def judge_all(state: CrawlState, writer: Writer, tick: Callable[[], None] = lambda: None) -> None:
    """Call it inside a transaction, so that all judgements are replaced or none. `tick` may raise to give up."""
    strategy = state.strategy
    look_back(state, tick)
    pages, urls, targets, weights = [], [], [], []
    for seen in state.observations():
        tick()
        if seen.is_page and (page := state.read(seen)):
            judgement = strategy.judge(page)
            writer.save_judgement(seen.visit, judgement)
            pages.append(seen.visit)
            urls.append(seen.url_id)
            targets.append(seen.targets.astype(np.int32))
            # A copy would pass on its original's rank a second time.
            weights.append(np.frombuffer(judgement.link_scores, "<f4") * (seen.kind is VisitKind.PAGE))
    ranks = _pageranks(state, urls, targets, weights).round(6).tolist() if pages else []
    writer.finish_judging(zip(ranks, pages, strict=True), strategy.last_studied)
    state.checkpoint(writer)


def judge_anew(state: CrawlState, writer: Writer) -> None:
    """Apply changed criteria. If nothing had to be learned again, the scores stand and only verdicts can differ."""
    state.strategy.exhaustion.dry = 0  # it was counted by the old verdicts
    if state.strategy.last_studied == state.record.scoring().judged == state.record.version()[1]:
        writer.apply_threshold(state.strategy.page_threshold)
        state.checkpoint(writer)
    else:
        state.study()
        judge_all(state, writer)


def look_back(state: CrawlState, tick: Callable[[], None] = lambda: None) -> None:
    state.strategy.model.look_back(_sample(state, tick))


def _sample(state: CrawlState, tick: Callable[[], None]) -> Iterator[PageWords]:
    pages = history.original_pages(state.record)
    for visit in pages[:: math.ceil(len(pages) / _SAMPLE) or 1]:
        tick()
        if page := state.reading_of(visit):
            yield page


def _pageranks(state: CrawlState, urls: list[int], targets: list[Array], weights: list[Array]) -> Array:
    destinations = np.arange(len(state.url_table), dtype=np.int32)
    for url in state.url_table.redirects:
        destinations[url] = state.url_table.destination(url)
    sources = np.repeat(np.array(urls, np.int32), list(map(len, targets)))
    ranks = topical_pagerank(len(destinations), sources, destinations[np.concatenate(targets)], np.concatenate(weights))
    of_pages: Array = ranks[urls]
    return of_pages
