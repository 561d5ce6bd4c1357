"""Redirects and copies that change between a run and a refresh."""

import io
import json
import signal
from contextlib import suppress
from datetime import datetime

import pytest

import kgcrawl
from tests.crawl.crawling import article, asked, by_path, crawl, reasons, sql, tree
from tests.crawl.test_updates import MAINTENANCE
from tests.support.site import Reply, Site, page, redirect


def kept(result, site):
    return {path: found.title for path, found in by_path(result, site).items() if found.relevant}


def revisits(result, site):
    query = "SELECT u.url, outcome FROM revisits r JOIN urls u ON u.id = r.url ORDER BY r.id"
    return {url.removeprefix(site.origin): outcome for url, outcome in sql(result.folder, query)}


def test_urls_that_were_sent_to_junk_or_an_error_are_tried_again(tmp_path):
    pages = {"/": article("home", ["/a", "/b", "/c"]), "/sorry": MAINTENANCE, "/wall": Reply("", 403)}
    with Site(pages | {"/a": redirect("/sorry"), "/b": redirect("/wall"), "/c": redirect("/wall")}) as site:
        result = crawl(tmp_path, site.url())
        site.pages |= {"/a": article("a"), "/b": article("b")}
        result.refresh()
    assert kept(result, site).keys() == {"/", "/a", "/b"}
    assert revisits(result, site).items() >= {"/a": "recovered", "/b": "recovered", "/c": "failed"}.items()


@pytest.mark.parametrize("answer", [MAINTENANCE, Reply("", 403)], ids=["junk", "error"])
def test_a_run_asks_again_for_a_seed_that_was_sent_to(tmp_path, answer):
    with Site({"/": redirect("/sorry"), "/sorry": answer}) as site:
        with suppress(kgcrawl.KgcrawlError):
            crawl(tmp_path, site.url())
        site.pages["/"] = article("home")
        assert kept(crawl(tmp_path), site) == {"/": "Database home"}


def test_a_run_asks_again_for_a_seed_that_gave_a_bot_check_with_noindex(tmp_path):
    with Site({"/": page("Just a moment", head='<meta name="robots" content="noindex">')}) as site:
        with pytest.raises(kgcrawl.KgcrawlError, match="bot-check"):
            crawl(tmp_path, site.url())
        site.pages["/"] = article("home")
        assert kept(crawl(tmp_path), site) == {"/": "Database home"}


def test_a_seed_is_followed_to_a_url_that_gave_a_refresh_junk(tmp_path):
    with Site({"/": redirect("/v1"), "/v1": article(1), "/v2": MAINTENANCE}) as site:
        result = crawl(tmp_path, site.url())
        site.pages["/"] = redirect("/v2")
        result.refresh()
        site.pages["/v2"] = article(2)
        assert kept(crawl(tmp_path), site).keys() == {"/v1", "/v2"}


def test_a_page_that_redirects_to_a_404_is_gone_until_it_comes_back(tmp_path):
    with Site({"/": article("home", ["/a"]), "/a": article("a")}) as site:
        result = crawl(tmp_path, site.url())
        site.pages["/a"] = redirect("/not-found")
        result.refresh()
        assert revisits(result, site)["/a"] == reasons(result, site)["/a"] == "gone"
        result.refresh()
        assert kept(result, site).keys() == {"/"}
        site.pages["/a"] = article("a")
        result.refresh()
    assert "/a" in kept(result, site) and "/a" not in reasons(result, site)


def test_changes_behind_a_temporary_redirect_are_seen(tmp_path):
    with Site({"/a": article("a"), "/home": article("home", ["/a"])}) as site:
        result = crawl(tmp_path, site.url("/home"))
        site.pages |= {"/a": redirect("/en/a"), "/en/a": article("a")}
        result.refresh()
        site.pages["/en/a"] = article("anew")
        result.refresh()
    assert kept(result, site)["/en/a"] == "Database anew"


def test_every_redirect_of_a_seed_is_asked_again(tmp_path):
    with Site({"/": redirect("/latest"), "/latest": redirect("/v1"), "/v1": article(1), "/v2": article(2)}) as site:
        result = crawl(tmp_path, site.url())
        site.pages["/latest"] = redirect("/v2")
        result.refresh()
    assert kept(result, site).keys() == {"/v1", "/v2"}


CHANGES = {
    "all are rewritten": (dict.fromkeys(["/a", "/b", "/c"], article("new")), {"/a": "Database new"}),
    "all move": (dict.fromkeys(["/a", "/b", "/c"], redirect("/d", 301)), {"/d": "Database old"}),
    "all go": ({}, {}),
    "only the last copy is left": ({"/c": article("old")}, {"/c": "Database old"}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_text_with_copies_is_kept_once_and_as_it_is_now_when(tmp_path, change):
    before, (after, expected) = dict.fromkeys(["/a", "/b", "/c"], article("old")), CHANGES[change]
    others = {"/": article("home", before, on_topic=False), "/d": article("old")}
    with Site(before | others) as site:
        result = crawl(tmp_path, site.url(), concurrency=1)
        site.pages, week, news = after | others, datetime.now(), io.BytesIO()
        result.refresh()
        assert kept(result, site) == expected
        result.export(news, "jsonl", relevant=True, since=week)
        assert [json.loads(line)["url"] for line in news.getvalue().splitlines()] == list(map(site.url, expected))
        site.pages = before | others
        result.refresh()
    assert list(kept(result, site).values()) == ["Database old"]


def test_a_page_that_takes_the_text_of_a_gone_one_is_a_duplicate_of_its_copy(tmp_path):
    pages = {"/b": article("old"), "/a": article("old"), "/c": article("other")}
    with Site({"/": article("home", ["/a", "/b", "/c"])} | pages) as site:
        result = crawl(tmp_path, site.url(), concurrency=1)
        site.pages = {"/": article("new home", ["/a", "/b", "/c"]), "/b": article("old"), "/c": article("old")}
        result.refresh()
    assert sorted(kept(result, site).values()) == ["Database new home", "Database old"]


def test_chinese_pages_with_numbers_in_them_are_no_notice(tmp_path):
    def news(text):
        return page("数据库", text * 4)

    pages = {"/a": news("数据库第1版今天发布，支持事务。"), "/b": news("查询语言讲座在2号楼举行，欢迎参加。")}
    with Site(pages) as site:
        result = crawl(tmp_path, *map(site.url, pages))
        site.pages = {"/a": news("索引让3亿行的表也能很快查到结果。"), "/b": news("备份应当每隔4小时做一次以防丢失。")}
        assert result.refresh() == {"changed": 2}


def test_an_empty_answer_replaces_no_page(tmp_path):
    with Site({"/a": article("a"), "/b": article("b")}) as site:
        result = crawl(tmp_path, site.url("/a"), site.url("/b"))
        site.pages["/a"] = Reply("", 202)
        assert result.refresh() == {"failed": 1, "unchanged": 1}
    assert kept(result, site).keys() == {"/a", "/b"}


def test_refreshes_that_are_cut_short_reach_every_page_in_turn(tmp_path):
    def stop_after_five(progress):
        if progress.requested >= 5:
            signal.raise_signal(signal.SIGINT)

    with Site(tree(12)) as site:
        result = crawl(tmp_path, site.url("/0"))
        site.visits.clear()
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                result.refresh(watcher=kgcrawl.Watcher(progress=stop_after_five))
            crawl(tmp_path)
    assert set(asked(site)) >= kept(result, site).keys()
