import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcrawl.crawl.frontier import FOLLOW_UP, SEED, Frontier
from kgcrawl.crawl.politeness import Politeness
from kgcrawl.fetch.limits import Limits
from kgcrawl.settings import Settings
from tests.crawl.crawling import table_of

sizes, seeds = st.sampled_from([1, 7, 300, 700]), st.integers(0, 2**32 - 1)


def frontier_of(size, seed, hosts=5):
    """URLs dealt out to hosts, with scores that can be changed in place. A fifth are pruned, and a few pinned."""
    random = np.random.default_rng(seed)
    table = table_of([f"http://host-{url_id % hosts}.example/{url_id}" for url_id in range(size)])
    scores = np.where(random.random(size) < 0.2, -1, random.random(size).round(2))
    pins = random.choice([0, SEED, FOLLOW_UP], size, p=[0.9, 0.07, 0.03])
    politeness = Politeness(table, Settings(delay=0), Limits(), {})
    frontier = Frontier(table, politeness, lambda url_ids: scores[url_ids])
    frontier.politeness = politeness
    for pin in (0, SEED, FOLLOW_UP, SEED):
        frontier.add(np.flatnonzero(pins >= pin).tolist(), pin)
    return frontier, scores, pins


def drain(frontier, busy=(), budget=None):
    """The URLs chosen while the hosts of the `busy` ones wait for a response, and the wait that is left."""
    for url_id in busy:
        frontier.politeness.begin(url_id)
    order, wait = [], math.inf
    while budget is None or len(order) < budget:
        url_id, wait = frontier.choose(budget and budget - len(order))
        if url_id is None:
            break
        frontier.remove(url_id)
        order.append(url_id)
    for url_id in busy:
        frontier.politeness.end(url_id, 0)
    return order, wait


@settings(max_examples=20)
@given(sizes, seeds)
def test_every_url_that_is_not_pruned_comes_once_and_best_first(size, seed):
    frontier, scores, pins = frontier_of(size, seed)
    worth = np.where(pins, pins, scores)
    order, wait = drain(frontier)
    assert sorted(order) == np.flatnonzero(worth >= 0).tolist() and wait == math.inf
    assert (np.diff(worth[order]) <= 0).all()
    assert frontier.size == frontier.is_pruned(frontier.url_ids()).sum() == size - len(order)


@settings(max_examples=20)
@given(sizes, seeds)
def test_new_evidence_about_a_url_counts_at_once(size, seed):
    frontier, scores, pins = frontier_of(size, seed)
    drain(frontier, budget=int(np.count_nonzero(pins)) + 1)
    for url in frontier.url_ids()[-3:].tolist():
        scores[url] = 1.001
        frontier.touch(np.array([url]))
        assert drain(frontier, budget=1)[0] == [url]


def test_with_a_lag_evidence_counts_after_so_many_pages_and_a_pin_at_once():
    frontier, scores, pins = frontier_of(300, 1)
    drain(frontier, budget=int(np.count_nonzero(pins)) + 1)
    late, pinned = frontier.url_ids()[np.argsort(scores[frontier.url_ids()])[:2]].tolist()
    scores[late] = 1.001
    chosen = []
    for _ in range(3):
        frontier.touch(np.array([late]))
        chosen.append(frontier.choose(None, lag=3).url_id == late)
    assert chosen == [False, False, True]
    frontier.add([pinned], FOLLOW_UP)
    assert frontier.choose(None, lag=3).url_id == pinned


@settings(max_examples=20)
@given(sizes, seeds)
def test_a_resting_host_is_not_asked_and_holds_no_other_up(size, seed):
    frontier, scores, pins = frontier_of(size, seed)
    wanted = np.flatnonzero((pins > 0) | (scores >= 0))
    order, wait = drain(frontier, [0])
    assert sorted(order) == wanted[wanted % 5 != 0].tolist()
    assert wait == (1 if (wanted % 5 == 0).any() else math.inf)


@settings(max_examples=20)
@given(sizes, seeds, st.integers(1, 90))
def test_follow_ups_and_then_seeds_keep_their_places_in_the_budget_while_their_host_rests(size, seed, budget):
    frontier, _, pins = frontier_of(size, seed)
    order, _ = drain(frontier, [0], budget)
    order += drain(frontier, budget=budget - len(order))[0]
    assert len(set(order)) == len(order) <= budget
    for pin in (FOLLOW_UP, SEED):
        assert np.count_nonzero(pins[order] >= pin) == min(budget, np.count_nonzero(pins >= pin))


@pytest.mark.parametrize(("hosts", "resting"), [(2, 1), (700, 300), (700, 699)])
def test_hosts_that_come_to_rest_hold_no_other_up_however_many_and_however_good(hosts, resting):
    frontier, scores, pins = frontier_of(1400, 1, hosts)
    rests = np.arange(1400) % hosts < resting
    scores[:] = np.where(rests, 0.9, 0.1)
    first = drain(frontier, budget=int(np.count_nonzero(pins)) + 1)[0]
    order, _ = drain(frontier, range(resting))
    assert sorted(order) == sorted(set(np.flatnonzero(~rests).tolist()) - set(first))


def test_with_a_budget_better_links_are_waited_for_unless_their_host_is_silent():
    frontier, scores, pins = frontier_of(40, 1, hosts=2)
    drain(frontier, budget=int(np.count_nonzero(pins)))
    scores[:] = np.where(np.arange(40) % 2, 0.1, 0.9)
    frontier.touch_all()
    frontier.politeness.begin(0)
    assert frontier.choose(10).url_id is None
    frontier.politeness.stalled(0)
    assert frontier.choose(10).url_id % 2 == 1
