import shutil
from urllib.parse import urlsplit

from kgcrawl import Crawl
from kgcrawl.demo.pages import example_pages
from tests.rdf.crawls import DATABASES, crawl
from tests.support.command import kgcrawl, refusal
from tests.support.site import Site
from tests.support.site import page as web_page


def test_the_demo_crawls_queries_and_never_downloads(tmp_path):
    with Site() as mirror:
        env = {"KGCRAWL_HOWNET": "", "KGCRAWL_HOWNET_URL": mirror.url("/resources.zip"), "http_proxy": mirror.origin}
        kgcrawl("demo", cwd=tmp_path, env=env)
        done = kgcrawl("demo", cwd=tmp_path, env=env)
    assert mirror.requests == []
    assert "model-labelled example lexicon" in done.stderr
    assert "kgcrawl serve kgcrawl-demo" in done.stderr
    assert "44 pages requested" in done.stdout
    assert "A firewall and a password manager" in done.stdout


def test_it_keeps_the_software_pages_and_not_those_on_other_viruses(example_crawl):
    kept = {urlsplit(page.url).path for page in Crawl(example_crawl).pages() if page.relevant}
    assert {page.path for page in example_pages() if page.on_topic and page.feature != "forbidden"} <= kept
    assert not {page.path for page in example_pages() if page.feature == "other-sense"} & kept


def test_it_never_replaces_a_crawl_of_the_users(example_crawl, tmp_path):
    folder = shutil.copytree(example_crawl, tmp_path / "mine", ignore=shutil.ignore_patterns(".demo"))
    assert "not the demo's" in refusal("demo", "--out", folder)
    assert Crawl(folder).status().totals.pages == 44


def test_a_mark_that_was_left_behind_does_not_give_away_a_later_crawl(example_crawl, tmp_path):
    """`rm kgcrawl-demo/*` spares it."""
    folder = shutil.copytree(example_crawl, tmp_path / "reused", ignore=shutil.ignore_patterns("[!.]*"))
    with Site({"/": web_page("Database", DATABASES)}) as site:
        crawl(folder, site.url("/"))
    assert "not the demo's" in refusal("demo", "--out", folder)
