import json

from kgcrawl import Crawl
from tests.support.command import kgcrawl

WESTERN = {"PYTHONIOENCODING": "cp1252"}  # as a pipe has it on Windows


def test_a_character_that_the_locale_lacks_is_escaped(example_crawl):
    done = kgcrawl("query", example_crawl, "SELECT ?label { :Database rdfs:label ?label }", env=WESTERN)
    assert "\\u6570\\u636e\\u5e93" in done.stdout


def test_json_is_the_same_in_any_locale(example_crawl):
    url = next(page.url for page in Crawl(example_crawl).pages() if page.language == "zh")
    usual, western = (kgcrawl("explain", example_crawl, url, "--json", env=env).stdout for env in (None, WESTERN))
    assert not usual.isascii()
    assert json.loads(western) == json.loads(usual)
