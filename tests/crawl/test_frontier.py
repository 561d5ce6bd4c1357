import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.crawl.frontier import FOLLOW_UP, SEED, Frontier
from kgcrawl.relevance.url_groups import UrlGroups

sizes, seeds = st.sampled_from([1, 7, 300, 700]), st.integers(0, 2**32 - 1)


def frontier_of(size, seed):
    """URLs on five hosts, with scores that can be changed in place. A fifth are pruned, and a few pinned."""
    random, places = np.random.default_rng(seed), UrlGroups()
    places.catch_up([f"http://host-{url % 5}.example/{url}" for url in range(size)])
    scores = np.where(random.random(size) < 0.2, -1, random.random(size).round(2))
    pins = random.choice([0, SEED, FOLLOW_UP], size, p=[0.9, 0.07, 0.03])
    frontier = Frontier(places, lambda urls: scores[urls])
    for pin in (0, SEED, FOLLOW_UP, SEED):
        frontier.add(np.flatnonzero(pins >= pin).tolist(), pin)
    return frontier, scores, pins


def drain(frontier, resting=lambda urls: urls < 0, budget=None):
    order = []
    while budget is None or len(order) < budget:
        url, wait = frontier.choose(lambda urls: resting(urls) * 1.0, budget and budget - len(order))
        if url is None:
            return order, wait
        frontier.remove(url)
        order.append(url)
    return order, math.inf


@given(sizes, seeds)
def test_every_url_that_is_not_pruned_comes_once_and_best_first(size, seed):
    frontier, scores, pins = frontier_of(size, seed)
    worth = np.where(pins, pins, scores)
    order, wait = drain(frontier)
    assert sorted(order) == np.flatnonzero(worth >= 0).tolist() and wait == math.inf
    assert (np.diff(worth[order]) <= 0).all()
    assert frontier.size == len(frontier.pruned()) == size - len(order)


@given(sizes, seeds)
def test_new_evidence_about_a_url_counts_at_once(size, seed):
    frontier, scores, pins = frontier_of(size, seed)
    drain(frontier, budget=int(np.count_nonzero(pins)) + 1)
    for url in frontier.urls()[-3:].tolist():
        scores[url] = 1.001
        frontier.touch(np.array([url]))
        assert drain(frontier, budget=1)[0] == [url]


def test_with_a_lag_evidence_counts_after_so_many_pages_and_a_pin_at_once():
    frontier, scores, pins = frontier_of(300, 1)
    drain(frontier, budget=int(np.count_nonzero(pins)) + 1)
    late, pinned = frontier.urls()[np.argsort(scores[frontier.urls()])[:2]].tolist()
    scores[late] = 1.001
    chosen = []
    for _ in range(3):
        frontier.touch(np.array([late]))
        chosen.append(frontier.choose(lambda urls: urls * 0.0, None, lag=3).url == late)
    assert chosen == [False, False, True]
    frontier.add([pinned], FOLLOW_UP)
    assert frontier.choose(lambda urls: urls * 0.0, None, lag=3).url == pinned


@given(sizes, seeds)
def test_a_resting_host_is_not_asked_and_holds_no_other_up(size, seed):
    frontier, scores, pins = frontier_of(size, seed)
    wanted = np.flatnonzero((pins > 0) | (scores >= 0))
    order, wait = drain(frontier, lambda urls: urls % 5 == 0)
    assert sorted(order) == wanted[wanted % 5 != 0].tolist()
    assert wait == (1 if (wanted % 5 == 0).any() else math.inf)


@given(sizes, seeds, st.integers(1, 90))
def test_follow_ups_and_then_seeds_keep_their_places_in_the_budget_while_their_host_rests(size, seed, budget):
    frontier, _, pins = frontier_of(size, seed)
    order, _ = drain(frontier, lambda urls: urls % 5 == 0, budget)
    order += drain(frontier, budget=budget - len(order))[0]
    assert len(set(order)) == len(order) <= budget
    for pin in (FOLLOW_UP, SEED):
        assert np.count_nonzero(pins[order] >= pin) == min(budget, np.count_nonzero(pins >= pin))
