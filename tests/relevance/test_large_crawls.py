"""In a large crawl, judging costs what has changed. Here 20 pages count as large."""

import pytest

import kgcrawl
from kgcrawl import Settings
from kgcrawl.crawl import state
from kgcrawl.relevance.strategy import Strategy
from tests.relevance.prose import BIRD_WORDS, filler
from tests.support.site import Site, page


def numbered(number, version=0):
    text = BIRD_WORDS * (number % 3 == 0) + filler(1000 * version + number, 60)
    return page("Notes", text, {f"/{number + 1}": "Heron", "/0": "Home"})


@pytest.fixture
def studied(monkeypatch):
    """The URLs of the pages that the page scorer is shown."""
    monkeypatch.setattr(state, "_SMALL_CRAWL", 20)
    urls, study = [], Strategy.study
    monkeypatch.setattr(Strategy, "study", lambda self, page: (urls.append(page.seen.url), study(self, page)))
    return urls


def test_old_pages_are_neither_read_nor_judged_again_for_a_few_changes(birds_file, tmp_path, studied):
    def run(budget):
        studied.clear()
        found = kgcrawl.run(birds_file, site.url("/0"), tmp_path / "a", Settings(delay=0, workers=1, max_pages=budget))
        return found, [(page.url, page.relevance, page.pagerank) for page in found.pages()]

    with Site({f"/{number}": numbered(number) for number in range(80)}) as site:
        _, first = run(60)
        found, second = run(62)
        assert second[:60] == first
        assert all(pagerank for *_, pagerank in second[60:])
        assert studied == [site.url("/60"), site.url("/61")]
        assert "earlier version" not in found.explain(site.url("/60")).verdict.method

        studied.clear()
        site.pages["/3"] = numbered(3, version=1)
        assert found.refresh(Settings(delay=0, workers=1))["changed"] == 1
        assert found.mark(site.url("/6"), False).pages[0].mark is False
        found.rescore(scoring=kgcrawl.Scoring(page_threshold=0.6))
        assert studied == [site.url("/3")]

        _, grown = run(80)
    assert [row[2] for row in grown[:3]] != [row[2] for row in first[:3]]
