"""The user's own verdicts: `review` and `mark`."""

import json
import os
import pty
import random
import shutil
import subprocess
import sys
import termios
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgcrawl
from kgcrawl import Crawl, Scoring, Settings
from kgcrawl.demo.pages import LEXICON
from kgcrawl.errors import CrawlError
from kgcrawl.relevance.scorers import threshold_for
from tests.relevance.prose import BIRD_WORDS, filler
from tests.support.command import kgcrawl as command
from tests.support.command import refusal
from tests.support.site import Site, page, redirect

QUICK = Settings(delay=0, workers=1)
CARS = ("gearbox", "sedan", "carburettor", "horsepower", "chassis", "coupe", "dashboard", "exhaust")


def car(number):
    """A page that has the topic's words in another sense."""
    parts = " ".join(random.Random(number).choices(CARS, k=14))
    return page("Notes", f"The Falcon and the Heron have a {parts}. {filler(number, 60)}")


@pytest.fixture(scope="module")
def site():
    pages = {f"/bird{n}": page("Notes", f"{BIRD_WORDS} They nest and moult. {filler(n, 40)}") for n in range(8)}
    pages |= {f"/car{n}": car(100 + n) for n in range(10)}
    pages |= {f"/other{n}": page("Notes", filler(200 + n)) for n in range(12)}
    pages |= {"/twin": pages["/bird0"], "/old": redirect("/bird1")}
    pages["/"] = page("Home", filler(0), dict.fromkeys([*pages, "/missing"], "More"))
    with Site(pages) as served:
        yield served


@pytest.fixture(scope="module")
def original(birds_file, site, tmp_path_factory):
    return kgcrawl.run(birds_file, site.url("/"), tmp_path_factory.mktemp("marks") / "crawl", QUICK).folder


@pytest.fixture
def crawl(original, tmp_path):
    return Crawl(shutil.copytree(original, tmp_path / "crawl"))


def kept(crawl, kind=""):
    return {name for page in crawl.pages() if page.relevant and (name := page.url.rpartition("/")[2]).startswith(kind)}


def test_marks_bind_their_pages_and_teach_the_pages_like_them(crawl, site):
    assert len(kept(crawl, "car")) == 10
    before = [(page.url, page.relevance) for page in crawl.pages()]
    cars = [site.url(f"/car{n}") for n in range(4)]
    result = crawl.mark(cars, False)
    assert [(page.url, page.mark, page.relevant) for page in result.pages] == [(url, False, False) for url in cars]
    assert kept(crawl, "car") == set()
    assert len(kept(crawl, "bird")) == result.relevant == 8
    assert {page.url for page in result.lost} == {site.url(f"/car{n}") for n in range(4, 10)}
    assert "your marks on other pages" in dict(crawl.explain(site.url("/car9")).verdict.components)
    crawl.mark(cars, None)
    assert [(page.url, page.relevance) for page in crawl.pages()] == before


def test_a_mark_outlasts_rescore_and_refresh_and_is_explained(crawl, site):
    crawl.mark(site.url("/other3"), True)
    crawl.rescore(scoring=Scoring(page_threshold=1, learning=False))
    assert kept(crawl) == {"other3"}
    site.pages["/other3"], old = page("Notes", filler(999)), site.pages["/other3"]
    try:
        assert crawl.refresh(QUICK)["changed"] == 1
    finally:
        site.pages["/other3"] = old
    assert kept(crawl) == {"other3"}
    assert "You marked it relevant" in crawl.explain(site.url("/other3")).verdict.method


def test_a_duplicate_and_a_redirect_stand_for_their_pages(crawl, site):
    marked = crawl.mark([site.url("/twin"), site.url("/old").removeprefix("http://")], False).pages
    assert [page.url for page in marked] == [site.url("/bird0"), site.url("/bird1")]


def test_nothing_is_marked_if_any_url_has_no_page(crawl, site):
    with pytest.raises(CrawlError, match=r"missing \(gone\), .*nowhere \(never seen\)"):
        crawl.mark(map(site.url, ["/car0", "/missing", "/nowhere"]), False)
    assert all(page.mark is None for page in crawl.pages())
    assert "one of --relevant" in refusal("mark", crawl.folder, site.url("/car0"), "--relevant", "--clear")


def test_review_offers_doubtful_pages_and_never_a_marked_one(crawl, site):
    offered = json.loads(command("review", crawl.folder, "--next", 3, "--json").stdout)
    doubts = sorted((abs(page.relevance - 0.5), page.url) for page in crawl.pages())
    assert offered[0]["url"] in [url for _, url in doubts[:10]]
    assert all(question["quotation"] for question in offered)
    assert len(offered) == 3
    assert "relevant pages" in command("mark", crawl.folder, offered[0]["url"], "--irrelevant").stdout
    questions = crawl.review(100)
    assert all("Falcon" in question.quotation for question in questions if "/car" in question.url)
    everything = [question.url for question in questions]
    assert len(set(everything)) == len(everything) == 30
    assert not {offered[0]["url"], site.url("/twin")} & set(everything)


def test_in_a_terminal_one_key_answers_each_question(crawl):
    first, _, third = (question.url for question in crawl.review(3))
    keyboard, terminal = pty.openpty()
    arguments = [sys.executable, "-m", "kgcrawl", "review", crawl.folder]
    with subprocess.Popen(arguments, stdin=terminal, stdout=terminal, stderr=terminal) as review:
        shown = b""
        for number, key in enumerate(b"nsyq", 1):
            while f"({number} of 10)".encode() not in shown:
                shown += os.read(keyboard, 4096)
            while termios.tcgetattr(terminal)[3] & termios.ICANON:  # until it listens for a key
                time.sleep(0.01)
            os.write(keyboard, bytes([key]))
        assert review.wait() == 0
    assert {page.url: page.mark for page in crawl.pages() if page.mark is not None} == {first: False, third: True}


def test_a_running_crawl_takes_a_mark_and_has_judged_again_when_it_returns(birds_file, tmp_path):
    asked, may_answer = threading.Event(), threading.Event()

    def slow(_):
        asked.set()
        may_answer.wait(60)
        return car(50)

    pages = {f"/car{n}": car(n) for n in range(8)} | {"/last": slow}
    pages["/car7"] = page("Notes", filler(7), {"/last": "More"})
    with Site(pages) as site:
        seeds = [site.url(f"/car{n}") for n in range(8)]
        run = threading.Thread(target=kgcrawl.run, args=(birds_file, seeds, tmp_path / "crawl", QUICK))
        run.start()
        try:
            assert asked.wait(120)
            crawl = Crawl(tmp_path / "crawl")
            assert kept(crawl)
            crawl.mark([page.url for page in crawl.pages() if page.relevant][:4], False)
            assert run.is_alive()
            assert kept(crawl) == set()
        finally:
            may_answer.set()
            run.join()
    assert crawl.status().totals.pages == 9
    assert kept(crawl) == set()


def test_marks_move_the_threshold_of_a_formula(crawl, site):
    crawl.rescore(scoring=Scoring("vsm"), hownet=LEXICON)
    assert kept(crawl, "car")
    cars = sorted((page for page in crawl.pages() if "/car" in page.url), key=lambda page: -page.relevance)
    crawl.mark([page.url for page in cars[:3]], False, hownet=LEXICON)
    assert not kept(crawl, "car")
    assert crawl.explain(cars[-1].url, hownet=LEXICON).verdict.threshold > cars[0].relevance


@given(st.lists(st.tuples(st.floats(0.01, 0.99).map(lambda score: round(score, 2)), st.booleans()), max_size=12))
def test_a_moved_threshold_agrees_with_more_marks_than_the_usual_one(marks):
    scores, verdicts = np.array([score for score, _ in marks]), np.array([verdict for _, verdict in marks], bool)
    moved = threshold_for(scores, verdicts, 0.25)
    assert moved == 0.25 or ((scores >= moved) == verdicts).sum() > ((scores >= 0.25) == verdicts).sum()
