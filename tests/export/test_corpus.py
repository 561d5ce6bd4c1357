"""The exports that a corpus is built from: Markdown files, passages, and the filters on pages."""

import io
import json
import time
from datetime import UTC, date, datetime

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.crawl.marking import mark
from kgcrawl.errors import ExportError, SettingsError
from kgcrawl.export.files import export
from kgcrawl.export.pages import markdown_name
from kgcrawl.rdf.query import query
from tests.crawl.crawling import article, crawl
from tests.rdf.crawls import CODE, FORMULA, STORES, copy_of, sql
from tests.support.command import kgcrawl, refusal
from tests.support.site import Site, redirect


def lines(folder, format="jsonl", **options):
    export(folder, format, stream := io.BytesIO(), **options)
    return [json.loads(line) for line in stream.getvalue().decode().splitlines()]


def paths(folder, site, **options):
    return {line["url"].removeprefix(site.origin) for line in lines(folder, **options)}


def documents(folder):
    """The front matter and the body of each file, by its URL."""
    split = [path.read_text("utf-8").removeprefix("---\n").split("\n---\n\n", 1) for path in folder.glob("*.md")]
    return {(matter := yaml.safe_load(head))["url"]: (matter, body) for head, body in split}


def test_a_line_has_markdown_and_its_counts_as_a_list(told_crawl):
    folder, site = told_crawl
    views = next(line for line in lines(folder) if line["url"] == site.url("/views"))
    assert "## Engines\n" in views["markdown"]
    assert f"```\n{CODE}\n```" in views["markdown"]
    assert (views["published"], views["modified"]) == ("2021-03-04", None)
    (view,) = (mention for mention in views["mentions"] if mention["concept"] == STORES + "T_0003")
    assert view["terms"] == [{"term": "materialized view", "count": 1}]


def test_a_page_that_has_gone_is_relevant_in_no_export(told_crawl):
    folder, site = told_crawl
    gone = next(line for line in lines(folder) if line["url"] == site.url("/going"))
    assert (gone["reason"], gone["relevant"], gone["concepts"]) == ("gone", False, [])
    assert sql(folder, "SELECT count(*) FROM once_kept JOIN urls u ON u.id = once_kept.url WHERE reason = 'gone'") == [
        (1,)
    ]
    for format, options in (("owl", {}), ("passages", {}), ("warc", {"relevant": True}), ("csv", {"relevant": True})):
        export(folder, format, stream := io.BytesIO(), **options)
        assert site.url("/views").encode() in stream.getvalue()
        assert gone["url"].encode() not in stream.getvalue()


def test_passages_have_offsets_that_hold_their_words_and_are_those_of_the_graph(told_crawl):
    folder, _ = told_crawl
    texts, passages = {line["url"]: line["text"] for line in lines(folder)}, lines(folder, "passages")
    assert all(texts[p["url"]][p["start"] : p["end"]] == p["text"] for p in passages)
    named = {
        (p["text"][m["start"] : m["end"]], m["concept"], m.get("individual")) for p in passages for m in p["mentions"]
    }
    assert {("数据库", STORES + "T_0002", None), ("PostgreSQL", STORES + "T_0002", STORES + "I_0001")} <= named
    assert ["Database views", "Engines"] in [p["headings"] for p in passages]
    in_graph = query(
        folder, "SELECT ?url ?n ?text { [] schema:isPartOf ?url ; schema:position ?n ; schema:text ?text }"
    )
    assert {tuple(row.values()) for row in in_graph.rows()} == {(p["url"], p["position"], p["text"]) for p in passages}


def test_markdown_is_a_file_for_each_page_with_its_fields_in_front(odd_crawl, tmp_path):
    folder, site = odd_crawl
    kgcrawl("export", folder, "--format", "markdown", "--output", tmp_path / "我的 pages")
    written = documents(tmp_path / "我的 pages")
    assert written.keys() == {line["url"] for line in lines(folder)}
    for line in lines(folder):
        matter, body = written[line["url"]]
        assert body == line["markdown"].rstrip() + "\n"
        assert matter == {name: line[name] for name in matter} | {
            "relevance": pytest.approx(line["relevance"], abs=1e-6)
        }
    assert written[site.url("/formula")][0]["title"] == FORMULA


@given(st.lists(st.text("aA./\\%2Ee:?*\x00 é库", max_size=6) | st.text("库", min_size=200), unique=True, max_size=9))
def test_no_url_names_a_file_elsewhere_or_another_pages(endings):
    names = [markdown_name(f"http://con/{ending}") for ending in endings]
    assert len({name.casefold() for name in names}) == len(endings)
    for name in names:
        assert name.removesuffix(".md").replace("-", "").isalnum()
        assert len(name.encode()) < 128


def test_a_folder_of_relevant_pages_is_brought_up_to_date_and_keeps_other_files(told_crawl, tmp_path):
    (folder, site), corpus = told_crawl, tmp_path / "corpus"
    export(folder, "markdown", corpus)
    (corpus / "notes.txt").write_text("mine")
    assert site.url("/going") in documents(corpus)
    export(folder, "markdown", corpus, relevant=True, since="2999-01-01")
    assert documents(corpus).keys() == {line["url"] for line in lines(folder, relevant=True)}
    assert (corpus / "notes.txt").read_text() == "mine"


def test_markdown_of_a_page_that_has_moved_is_taken_out_of_the_folder(tmp_path):
    with Site({"/a": article("moving")}) as site:
        result = crawl(tmp_path / "crawl", site.url("/a"))
        result.export(tmp_path / "pages", "markdown", relevant=True)
        site.pages |= {"/a": redirect("/b", 301), "/b": article("moving")}
        result.refresh()
    result.export(tmp_path / "pages", "markdown", relevant=True)
    assert documents(tmp_path / "pages").keys() == {site.url("/b")}


def test_markdown_needs_a_folder_outside_the_crawl(told_crawl, tmp_path):
    folder, _ = told_crawl
    (tmp_path / "file").touch()
    assert "give --output the name of a folder" in refusal("export", folder, "--format", "markdown")
    for output, message in ((tmp_path / "file", "is a file"), (folder / "graph" / "pages", "is part of a crawl")):
        with pytest.raises(ExportError, match=message):
            export(folder, "markdown", output)


def test_language_keeps_the_pages_in_any_of_those_named(told_crawl):
    folder, site = told_crawl
    assert paths(folder, site, language="zh-CN") == paths(folder, site, language=["de", "ZH"]) == {"/zh"}
    assert paths(folder, site, language="en,zh") == paths(folder, site)
    with pytest.raises(SettingsError, match="such as en"):
        paths(folder, site, language="Chinese")


def test_since_gives_what_is_new_or_gone_or_newly_relevant(told_crawl, tmp_path):
    folder, site = copy_of(told_crawl[0], tmp_path), told_crawl[1]
    assert (
        paths(folder, site, since=date(2000, 1, 1)) == paths(folder, site, since=" 2000-01-01") == paths(folder, site)
    )
    refreshed = sql(folder, "SELECT started FROM runs WHERE command = 'refresh'")[0][0]
    assert paths(folder, site, since=datetime.fromtimestamp(refreshed, UTC).isoformat()) == {"/going"}

    now = datetime.now()
    time.sleep(0.01)  # SQLite's clock counts milliseconds
    mark(folder, [site.url("/soup")], True)
    assert paths(folder, site, since=now, relevant=True) == {"/soup"}
    assert "--since takes a date such as" in refusal("export", folder, "--since", "03/04/2026")
    with pytest.raises(ExportError, match="--since is for exports of pages"):
        lines(folder, "turtle", since=now)
