"""Menus, footers and whatever a site repeats count nothing towards a verdict."""

from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgcrawl
from kgcrawl import Settings
from kgcrawl.relevance import boilerplate
from tests.relevance.bench import Bench
from tests.relevance.prose import BIRD_WORDS, filler
from tests.support.site import Site

NOTICE = f"{BIRD_WORDS} Read all about them in our bird shop."


def html(*paragraphs, title="Notes", head="", outside=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html><head><title>{title}</title>{head}</head><body>{outside}<article>{body}</article></body></html>"


def test_a_sidebar_counts_nothing_even_on_the_first_page(birds):
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Heron", "Falcon", "Sparrow", "Plumage"))
    assert Bench(birds).terms(html(filler(1), filler(2), outside=f"<nav><ul>{menu}</ul></nav>")) == {}


@pytest.mark.parametrize(
    "page",
    [
        lambda n: html(filler(n, 30), NOTICE),
        lambda n: html(filler(n, 30), head=f'<meta name="description" content="{NOTICE}">'),
    ],
    ids=["in the text", "as the description"],
)
def test_what_every_page_repeats_stops_counting_and_hindsight_mends_the_first(birds, page):
    bench = Bench(birds)
    first_sight = [bench.observe(f"/{n}", page(n)).relevant for n in range(8)]
    assert first_sight[0]
    assert not any(first_sight[4:])
    assert not bench.final("/0").relevant


def test_a_line_on_a_few_pages_of_a_site_or_on_other_sites_still_counts(birds):
    bench = Bench(birds)
    for n in range(20):
        bench.observe(f"/{n}", html(filler(n, 30), *[NOTICE] * (n < 5)))
        bench.observe(f"http://127.0.0.{n + 2}/", html(filler(-n, 30), NOTICE))
    assert bench.final("/0").relevant
    assert bench.final("http://127.0.0.2/").relevant


def test_rare_lines_are_forgotten_and_repeated_ones_are_not(birds, monkeypatch):
    monkeypatch.setattr(boilerplate, "_MOST_COUNTED", 30)
    bench = Bench(birds)
    for n in range(40):
        bench.observe(f"/{n}", html(*(filler(10 * n + line, 12) for line in range(5)), NOTICE))
    assert len(bench.strategy.boilerplate.state()["lines"]) <= 30
    assert not bench.final("/0").relevant


@given(st.lists(st.booleans(), min_size=1, max_size=8))
def test_the_stored_offsets_hold_exactly_the_repeated_lines(birds, are_repeated):
    def lines(n):
        return [filler(place if repeated else 100 * n + place, 25) for place, repeated in enumerate(are_repeated)]

    bench = Bench(birds)
    for n in range(1, 6):
        judged = bench.observe(f"/{n}", html(*lines(n)))
    text, edges = "\n".join(lines(5)), array("I", judged.boilerplate)
    found = [line for start, end in zip(edges[::2], edges[1::2], strict=True) for line in text[start:end].split("\n")]
    assert list(filter(None, found)) == [
        line for line, repeated in zip(lines(5), are_repeated, strict=True) if repeated
    ]


def test_a_crawl_takes_neither_verdicts_nor_concepts_from_it_and_junk_is_never_relevant(birds_file, tmp_path):
    pages = {f"/{n}": html(filler(n, 40), NOTICE) for n in range(6)}
    pages["/herons"] = html("The heron is a wading bird. A heron stands still for hours.", NOTICE, title="Herons")
    pages["/missing"] = html("Sorry, that heron, falcon or sparrow page was not found.", title="404 Page not found")
    with Site(pages) as site:
        found = kgcrawl.run(birds_file, map(site.url, pages), tmp_path / "crawl", Settings(delay=0, workers=1))
    stored = {page.url.removeprefix(site.origin): page for page in found.pages()}
    assert [path for path, page in stored.items() if page.relevant] == ["/herons"]
    assert stored["/0"].concepts == ()
    assert (stored["/missing"].reason, stored["/missing"].relevance) == ("soft-404", 0)
    assert "falcon" not in {evidence.term for evidence in found.explain(site.url("/herons")).verdict.evidence}
