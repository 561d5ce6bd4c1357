"""The example site, as a client sees it."""

import socket
from urllib.parse import urlsplit

import pytest
import requests
from protego import Protego
from rdflib import RDFS, SKOS, Graph
from selectolax.lexbor import LexborHTMLParser

from kgcrawl import Crawl
from kgcrawl.demo.pages import LEXICON, ExamplePage, example_pages
from kgcrawl.demo.site import example_site
from kgcrawl.hownet.locating import find_hownet
from kgcrawl.paths import bundled
from kgcrawl.text.words import chinese_share, simplify, words

PAGES = example_pages()


def featuring(feature):
    (page,) = [page for page in PAGES if page.feature == feature]
    return page


@pytest.fixture(scope="module")
def base():
    with example_site() as url:
        yield url


@pytest.fixture(scope="module")
def served(base):
    """Every response that links lead to from the home page."""
    responses, waiting = {}, ["/"]
    while waiting:
        if (path := waiting.pop()) not in responses:
            responses[path] = requests.get(base + path, timeout=10)
            waiting += links(responses[path])
    return responses


def links(response):
    return [anchor.attributes["href"] for anchor in LexborHTMLParser(response.text).css("a")]


def test_every_page_is_reached_and_no_link_is_broken(served):
    assert sorted(served) == sorted(page.path for page in PAGES)
    assert {response.status_code for response in served.values()} == {200}


def test_titles_arrive_intact(served):
    for page in PAGES:
        assert LexborHTMLParser(served[page.path].text).css_first("title").text() == page.title


def test_boilerplate_can_be_told_from_the_text(example_crawl):
    crawl = Crawl(example_crawl)
    texts = {urlsplit(page.url).path: crawl.text(page) for page in crawl.pages()}
    for page in (page for page in PAGES if page.feature != "forbidden"):
        text = texts[page.path]
        assert page.body[:5].partition("[")[0] in text, page.path
        assert "仅供演示" not in text, page.path
        assert "Home 首页" not in text, page.path


def test_both_languages_have_pages_on_and_off_the_topic():
    kinds = [(chinese_share(page.body) > 0.5, page.on_topic) for page in PAGES]
    assert all(kinds.count((chinese, on_topic)) >= 8 for chinese in (True, False) for on_topic in (True, False))


def test_robots_txt_forbids_one_linked_page(base, served):
    robots = Protego.parse(requests.get(f"{base}/robots.txt", timeout=10).text)
    assert [path for path in served if not robots.can_fetch(base + path, "kgcrawl")] == [featuring("forbidden").path]


def test_one_page_is_in_gbk(served):
    page = featuring("gbk")
    assert served[page.path].headers["Content-Type"] == "text/html; charset=gbk"
    assert page.title.encode("gbk") in served[page.path].content


def test_one_software_page_is_in_traditional_chinese():
    page = featuring("traditional")
    assert page.on_topic
    assert "浏览器" in simplify(page.title)
    assert "浏览器" not in page.title


def test_one_software_page_is_reached_only_through_an_off_topic_hub(served):
    hub, hidden = featuring("hub"), featuring("behind-hub")
    assert [path for path, response in served.items() if hidden.path in links(response)] == [hub.path]
    assert hidden.on_topic
    assert not hub.on_topic


def test_one_software_page_has_no_label_but_words_that_the_lexicon_knows(served):
    page = featuring("lexicon-only")
    text = LexborHTMLParser(served[page.path].text).body.text().casefold()
    ontology = Graph().parse(bundled("ontologies") / "software.ttl")
    assert [name for _, name in ontology.subject_objects(RDFS.label | SKOS.altLabel) if name.casefold() in text] == []
    lexicon = find_hownet(str(LEXICON))
    linked = {word for word in words(text) for sense in lexicon.senses(word) if "software|软件" in sense.sememes}
    assert len(linked) >= 10


def test_text_stays_text():
    html = ExamplePage("/", "en", "<b>", "a < b & [c](/d)", on_topic=False).render().decode()
    assert "<h1>&lt;b&gt;</h1>" in html
    assert '<p>a &lt; b &amp; <a href="/d">c</a></p>' in html


@pytest.mark.parametrize("path", ["/missing", "/layout.html"])
def test_other_paths_are_not_found_and_nothing_is_printed(base, path, capfd):
    assert requests.get(base + path, timeout=10).status_code == 404
    assert capfd.readouterr() == ("", "")


def test_the_port_is_released():
    with example_site() as url:
        assert requests.get(url, timeout=10).ok
    socket.create_server(("127.0.0.1", urlsplit(url).port)).close()
