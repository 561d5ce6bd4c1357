"""Marks that are given faster than they are saved, and the questions that come between them."""

import asyncio

from kgcrawl.api import Crawl
from kgcrawl.server import explain_worker, marking
from kgcrawl.server.catalog import read_catalog
from kgcrawl.server.following import FollowedCrawl
from kgcrawl.server.marking import Marker
from kgcrawl.store.record import Record
from kgcrawl.store.writer import Writer
from tests.server.cellar import NO_SEED


def test_marks_are_saved_in_the_order_given_and_a_refused_one_takes_no_other_with_it(cellar, tmp_path):
    folder, (a, b, c, d) = cellar.copy(tmp_path), map(cellar.url, ["/tasting/0", "/tasting/1", "/C++", NO_SEED])
    given = [(a, False), (b, True), (cellar.url("/sold-out"), True), (c, False), (d, True), (a, True)]
    assert "never kept" in explain_worker.take_marks(folder, None, given)
    assert list(read_catalog(folder).marks.items()) == [(a, True), (d, True), (c, False), (b, True)]


def test_a_mark_is_saved_though_the_explainer_is_replaced_meanwhile(cellar, tmp_path, monkeypatch):
    monkeypatch.setattr(marking, "PATIENCE_SECONDS", 0)
    folder, url = cellar.copy(tmp_path), cellar.url("/guide")

    async def mark_and_replace():
        crawl = FollowedCrawl(folder, None, print)
        crawl.start()
        try:
            marker = Marker(crawl)
            await marker.mark(url, False)
            crawl.replace_explainer()
            async with asyncio.timeout(120):
                while marker.is_judging:
                    await asyncio.sleep(0.05)
            return marker.problem, crawl.catalog.marks
        finally:
            crawl.stop()

    assert asyncio.run(mark_and_replace()) == ("", {url: False})


def test_a_mark_from_before_a_page_became_a_copy_is_shown_and_cleared_at_the_copy_that_stays(cellar, tmp_path):
    folder = cellar.copy(tmp_path)
    (copy,) = (page for page in Crawl(folder).pages() if page.duplicate_of)
    with Record(folder) as record, record.transaction():
        (url_id,) = record.db.execute("SELECT url FROM pages WHERE id = ?", (copy.id,)).fetchone()
        Writer(record).add_mark(url_id, False)
    assert read_catalog(folder).marks == {copy.duplicate_of: False}
    Crawl(folder).mark(copy.duplicate_of, None)
    assert read_catalog(folder).marks == {}


def test_any_number_of_questions_can_be_skipped(cellar_server):
    link, asked = "/review?skip=" + "-".join(map(str, range(1000, 1300))), []
    while skip := (html := cellar_server.html(link)).css_first("[data-key=s]"):
        url = html.css_first("#question .url.quiet").text()
        assert url not in asked
        link, asked = "/review" + skip.attrs["href"], [*asked, url]
    assert len(asked) > 25 and "no page left" in html.css_first("#question").text()
    assert cellar_server.texts("/review", "#question .url.quiet") == asked[:1]
