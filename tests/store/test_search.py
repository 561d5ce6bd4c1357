import json
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl import Crawl
from kgcrawl.errors import QueryError
from kgcrawl.ontology.scope import find_concepts
from kgcrawl.parse.document import Document
from kgcrawl.store.record import Record
from kgcrawl.store.search import Filters, search
from kgcrawl.store.writer import Writer
from tests.crawl.crawling import article, crawl
from tests.support.command import kgcrawl
from tests.support.site import Site


@pytest.fixture(scope="module")
def example(example_crawl, tmp_path_factory):
    return Crawl(shutil.copytree(example_crawl, tmp_path_factory.mktemp("search") / "crawl"))


@pytest.fixture(scope="module")
def texts(example):
    return {page.url: example.text(page) for page in example.pages()}


def marked(hit):
    return {hit.snippet[start:end].lower() for start, end in hit.matches}


@given(st.data())
def test_a_phrase_from_any_text_finds_its_page(example, texts, data):
    url = data.draw(st.sampled_from(sorted(texts)))
    words = list(re.finditer(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+", texts[url]))
    chosen = words[data.draw(st.integers(0, len(words) - 1)) :][: data.draw(st.integers(1, 8))]
    phrase = re.sub('["“”「」]', " ", texts[url][chosen[0].start() : chosen[-1].end()])
    assert url in [hit.url for hit in search(example.folder, f'"{phrase}"', limit=None, snippets=False).hits]


@given(st.text(st.sampled_from('a"*:^(){}-+ \0软') | st.characters(), max_size=12))
def test_nothing_that_is_typed_is_syntax(example, typed):
    hits = example.search(f"database {typed}", top=100)
    assert {hit.url for hit in hits} <= {hit.url for hit in example.search("database", top=100)}


def test_titles_come_first_and_snippets_mark_the_words(example):
    hits = example.search("licences", top=100)
    in_title = ["licence" in hit.title for hit in hits]
    assert in_title[0] and not in_title[-1] and in_title == sorted(in_title, reverse=True)
    assert all(marked(hit) and marked(hit) <= {"licence", "licences"} for hit in hits)


def test_a_phrase_keeps_its_order(example):
    assert example.search('"open source"') and example.search("source open")
    assert example.search('"source open"') == []


def test_traditional_characters_find_simplified_text(example):
    hits = example.search("數據庫")
    assert hits and all(marked(hit) == {"数据库"} for hit in hits)


def test_filters(example):
    pages = {page.url: page for page in example.pages()}

    def found(**filters):
        return {hit.url for hit in search(example.folder, "virus", Filters(**filters), limit=None).hits}

    everything = found()
    assert set() < found(relevant=True) == {url for url in everything if pages[url].relevant} < everything
    assert found(relevant=False) == everything - found(relevant=True)
    by_concept = {hit.url for hit in example.search("the", "Malware", top=100)}
    malware = set(example.topic.ontology.graph.subtrees(find_concepts(example.topic.ontology, "Malware")))
    naming = {url for url, page in pages.items() if malware & {named.concept for named in page.concepts}}
    assert set() < by_concept == naming & {hit.url for hit in example.search("the", top=100)}
    assert example.search("the", "Malware", top=3) == example.search("the", "Malware", top=100)[:3]


def test_a_search_needs_a_word(example):
    with pytest.raises(QueryError, match="no word"):
        example.search(' "" - ')


def test_the_index_follows_new_pages_and_rewritten_texts(tmp_path):
    with Site({"/": article("first", ["/next"]), "/next": article("second")}) as site:
        result = crawl(tmp_path, site.url("/"), max_pages=1)
        assert (len(result.search("first")), result.search("second")) == (1, [])
        crawl(tmp_path, max_pages=2)
    (hit,) = result.search("second")
    with Record(tmp_path) as record, record.transaction():
        Writer(record).update_page(hit.page, Document(title="Database third", text="Re\u00adwritten."))
    assert (result.search("second"), len(result.search("rewritten")), len(result.search("first"))) == ([], 1, 1)


def test_the_index_follows_a_record_that_is_put_back_from_a_copy(tmp_path):
    folder = tmp_path / "crawl"
    with Site({"/": article("first", ["/next"]), "/next": article("second")}) as site:
        crawl(folder, site.url("/"), max_pages=1)
        shutil.copy(folder / "record.sqlite", tmp_path)
        assert crawl(folder, max_pages=2).search("second")
        shutil.copy(tmp_path / "record.sqlite", folder)
        assert Crawl(folder).search("second") == []
        site.pages["/next"] = article("third")
        result = crawl(folder, max_pages=2)
    assert (result.search("second"), len(result.search("third"))) == ([], 1)


def test_the_command_takes_a_phrase_that_the_shell_has_unquoted(example):
    hits = json.loads(kgcrawl("search", example.folder, "permissive licence", "MIT", "--json").stdout)
    assert [hit["title"] for hit in hits] == ["Reading an open-source licence"]
    assert "No page" in kgcrawl("search", example.folder, "licence permissive", "MIT").stderr
