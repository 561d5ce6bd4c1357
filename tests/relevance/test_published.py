"""Cases worked out on paper.

The tree: entity > tool > (software, computer), and entity > animal > bird. The topic is the word "software".
With alpha = 1.6, computer is 2 steps from software, 1.6 / 3.6 = 4/9; bird is 4 steps away, 1.6 / 5.6 = 2/7.
"""

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.errors import HowNetError
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.relevance.pagerank import topical_pagerank
from kgcrawl.topic.building import build_topic
from tests.relevance.bench import Bench, link_scores
from tests.support.site import page
from tests.support.topics import write_lexicon, write_ontology

SOFTWARE, COMPUTER, BIRD, SONG = "software|软件", "computer|电脑", "bird|禽", "song|歌"
NOUNS = [
    ("software", f"{{{SOFTWARE}}}"),
    ("program", f"{{{SOFTWARE}}}"),
    ("computer", f"{{{COMPUTER}}}"),
    ("sparrow", f"{{{BIRD}}}"),
    ("ballad", f"{{{SONG}}}"),
    ("swift", f"{{{BIRD}}}"),
    ("swift", f"{{{SOFTWARE}}}"),
]
TREE = [(SOFTWARE, "tool|用具"), (COMPUTER, "tool|用具"), (BIRD, "animal|兽")]
TREE += [("tool|用具", "entity|实体"), ("animal|兽", "entity|实体")]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    hownet = write_lexicon(folder / "lexicon", NOUNS, TREE)
    return build_topic(load_ontology(write_ontology(folder / "t.ttl", {"Software": "software"})), hownet), hownet


def links(*items):
    return "".join(f"<p>{before} <a href='{to}'>{anchor}</a></p>" for before, anchor, to in items)


def test_a_page_scores_the_mean_best_similarity_of_its_sememes(world):
    judged = Bench(*world, strategy="sememe").observe("/", page("", "computer sparrow program ballad program"))
    assert judged.relevance == pytest.approx((4 / 9 + 2 / 7 + 1 + 0) / 4, abs=1e-4)


@pytest.mark.parametrize(("text", "expected"), [("swift program", 1), ("swift sparrow", 2 / 7)])
def test_the_words_around_choose_a_sense(world, text, expected):
    assert Bench(*world, strategy="sememe").observe("/", page("", text)).relevance == pytest.approx(expected, abs=1e-4)


def test_rw_is_the_best_word_of_anchor_context_and_url_or_zero_below_c(world):
    html = links(
        ("", "program", "/1"), ("computer", "sparrow", "/2"), ("", "ballad", "/software"), ("", "sparrow", "/4")
    )
    judged = Bench(*world, strategy="sememe", link_threshold=0.4).observe("/", html)
    assert link_scores(judged) == pytest.approx([1, 4 / 9, 1, 0])


def test_the_frontier_is_pruned_by_rw_and_ordered_by_topical_pagerank(world):
    bench = Bench(*world, strategy="sememe", link_threshold=0.4)
    bench.observe("/", links(("", "program", "/1"), ("", "computer", "/2"), ("", "sparrow", "/3")))
    ranks = [0.15 + 0.85 * 0.15 * share for share in (9 / 13, 4 / 13)]
    assert bench.priorities("/1", "/2", "/3") == pytest.approx([*(rank / (1 + rank) for rank in ranks), -1])


def test_a_link_scores_the_mean_over_its_senses(world):
    judged = Bench(*world, strategy="vsm").observe("/", links(("computer", "sparrow", "/1"), ("", "program", "/2")))
    assert link_scores(judged) == pytest.approx([(0.1 / 2.1 + 0.1 / 4.1) / 2, 1])  # for these links, alpha = 0.1


def test_a_page_scores_its_cosine_with_the_concept_set(world, tmp_path):
    # All three words are unknown, so equally rare: (2, 0, 1) . (1, 1, 0) / (sqrt 5 * sqrt 2).
    ontology = load_ontology(write_ontology(tmp_path / "t.ttl", {"A": "zorpix", "B": "blickot"}))
    bench = Bench(build_topic(ontology, world[1]), world[1], strategy="vsm")
    assert bench.observe("/", page("", "zorpix quazzle zorpix")).relevance == pytest.approx(2 / 10**0.5, abs=1e-4)


def test_the_published_methods_need_hownet(world):
    with pytest.raises(HowNetError, match="needs HowNet"):
        Bench(world[0], strategy="vsm")


def test_topical_pagerank_of_three_pages():
    # A links to B (RW 0.25) and C (0.75), and B to A. C's only link has RW 0, so it passes nothing on.
    # A = 0.15 + 0.85 B and B = 0.15 + 0.85 A / 4, so A = 0.2775 / 0.819375.
    ranks = topical_pagerank(3, np.array([0, 0, 1, 2]), np.array([1, 2, 0, 0]), np.array([0.25, 0.75, 0.5, 0]))
    a = 0.2775 / 0.819375
    assert ranks == pytest.approx([a, 0.15 + 0.2125 * a, 0.15 + 0.6375 * a], abs=1e-5)


@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 5)), st.floats(0.1, 1)))
def test_it_is_networkx_pagerank_where_every_page_has_a_link(edges):
    edges = {(page, (page + 1) % 6): 1.0 for page in range(6)} | edges
    graph = networkx.DiGraph([(*edge, {"weight": weight}) for edge, weight in edges.items()])
    expected = networkx.pagerank(graph, tol=1e-9, max_iter=1000)
    ranks = topical_pagerank(6, *np.array(list(edges)).T, np.array(list(edges.values())))
    assert ranks == pytest.approx([6 * expected[page] for page in range(6)], abs=1e-4)


def test_a_long_text_around_a_link_adds_nothing_to_its_rw(world):
    html = links(("program", "sparrow", "/1"), ("program ballad ballad ballad ballad", "sparrow", "/2"))
    assert link_scores(Bench(*world, strategy="sememe").observe("/", html)) == [1, 0]


def test_the_links_of_a_page_that_vsm_gives_up_wait_behind_the_others(world):
    bench = Bench(*world, strategy="vsm")
    bench.observe("/kept", page("Software", "software", {"/1": "sparrow"}))
    bench.observe("/given-up", page("Ballad", "ballad", {"/2": "program", "/3": "sparrow"}))
    poor_but_kept, good, poor = bench.priorities("/1", "/2", "/3")
    assert poor_but_kept > good > poor
