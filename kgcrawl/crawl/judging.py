"""Judge the stored pages again, with hindsight. Call these inside a transaction, so that all is replaced or nothing."""

from collections.abc import Iterable

import numpy as np

from kgcrawl.crawl.state import CrawlState, Tick, no_tick
from kgcrawl.mentions.pool import FinderPool
from kgcrawl.relevance.observation import Observation
from kgcrawl.relevance.pagerank import topical_pagerank
from kgcrawl.store import judgements
from kgcrawl.store.mentions import MentionUpdater
from kgcrawl.store.writer import Writer

_GROWTH = 0.05  # a large crawl keeps its old pages' judgements until it has grown by this share


def finish(state: CrawlState, writer: Writer, tick: Tick = no_tick) -> None:
    """Judge what a run has added. A small crawl, or one that has grown much, is judged whole."""
    if state.outdated:
        state = CrawlState(state.record, state.strategy.criteria, afresh=True)
        state.catch_up(tick)
    elif judgements.is_judged(state.record) and state.is_restored:
        return
    if state.is_small:  # without the hindsight, so that a resume goes on exactly as this run would have
        state.checkpoint(writer)
    _judge(state, writer, tick)
    if not state.is_small:
        state.checkpoint(writer)


def judge_anew(state: CrawlState, writer: Writer) -> None:
    """Apply changed criteria. If nothing had to be learned again, the scores stand and only verdicts can differ."""
    state.strategy.exhaustion.dry = 0  # it was counted by the old verdicts
    if state.study() or not judgements.is_judged(state.record):
        _judge(state, writer, no_tick)
    else:
        state.look_back()
        save_verdicts(state, writer)
        _find_mentions(state, no_tick)  # an upgrade leaves them to be found
    state.checkpoint(writer)


def save_verdicts(state: CrawlState, writer: Writer) -> None:
    """Store each page's relevance and verdict as the strategy now has them."""
    table = state.strategy.table
    columns = (table.visits[: table.count], *state.strategy.verdicts())
    judgements.save_verdicts(state.record, zip(*(column.tolist() for column in columns), strict=True))
    writer.renumber()


def _judge(state: CrawlState, writer: Writer, tick: Tick) -> None:
    strategy, record = state.strategy, state.record
    is_cheap = state.is_small or not state.is_restored
    is_whole = is_cheap or strategy.table.count > (1 + _GROWTH) * strategy.settled
    provisional = judgements.provisional_pages(record)
    pages = state.observations() if is_whole else map(state.observation, provisional)
    # Old pages' links keep their scores: rewriting them would make the graph rewrite a hundred triples for each page.
    boilerplates = _apply_boilerplate(state, pages, None if is_cheap else set(provisional), tick)
    if is_whole:
        state.fit()
        strategy.settled = strategy.table.count
    for visit, boilerplate in boilerplates.items():
        tick()
        writer.save_judgement(visit, strategy.judge(state.links_of(visit), boilerplate))
    save_verdicts(state, writer)
    ranks = _pageranks(state)
    judgements.save_pageranks(record, ranks.items() if is_whole else ((page, ranks[page]) for page in provisional))
    judgements.set_judged(record, strategy.last_studied)
    _find_mentions(state, tick)


def _find_mentions(state: CrawlState, tick: Tick) -> None:
    criteria = state.strategy.criteria
    with FinderPool(criteria.topic, criteria.hownet) as finders:
        MentionUpdater(state.record, finders).update(tick)


def _apply_boilerplate(
    state: CrawlState, pages: Iterable[Observation], wanted: set[int] | None, tick: Tick
) -> dict[int, bytes]:
    """Read again the pages whose boilerplate has changed. Give theirs, and that of those `wanted` (None is all)."""
    found = {}
    for seen in pages:
        tick()
        if seen.is_page:
            repeated, has_changed = state.strategy.review_boilerplate(seen)
            if has_changed or wanted is None or seen.visit in wanted:
                found[seen.visit] = repeated.characters
    return found


def _pageranks(state: CrawlState) -> dict[int, float]:
    rows = list(judgements.links(state.record))
    if not rows:
        return {}
    pages, url_ids, are_copies, targets, scores = zip(*rows, strict=True)
    link_counts = np.array(list(map(len, targets))) // np.dtype("<u4").itemsize
    destinations = np.arange(len(state.url_table), dtype=np.int32)
    for url_id in state.url_table.redirects:
        destinations[url_id] = state.url_table.destination(url_id)
    # A copy would pass on its original's rank a second time.
    weights = np.frombuffer(b"".join(scores), "<f4") * ~np.array(are_copies, bool).repeat(link_counts)
    sources = np.array(url_ids, np.int32).repeat(link_counts)
    ranks = topical_pagerank(len(destinations), sources, destinations[np.frombuffer(b"".join(targets), "<u4")], weights)
    return dict(zip(pages, ranks[list(url_ids)].round(6).tolist(), strict=True))
