"""Bad input gets one line and changes nothing."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from kgcrawl.cli.app import app
from kgcrawl.demo.pages import LEXICON
from kgcrawl.errors import KgcrawlError
from kgcrawl.store.record import sole_writer
from tests.crawl.crawling import ONTOLOGY, QUICK, tree
from tests.support.command import kgcrawl, refusal
from tests.support.site import Site


@pytest.fixture(scope="module")
def served():
    with Site(tree(2)) as site:
        yield site


@pytest.fixture
def site(served, monkeypatch):
    """It is also where HowNet would be downloaded from, and has none."""
    served.visits.clear()
    monkeypatch.setenv("KGCRAWL_HOWNET", "")
    monkeypatch.setenv("KGCRAWL_HOWNET_URL", served.url("/resources.zip"))
    return served


def files(folder):
    """Without locks and SQLite's side files, which come and go with any reader."""
    paths = (path for path in folder.rglob("*") if not path.name.endswith((".lock", "-shm", "-wal")))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.ttl SEED", "does not exist"),
        ("firewall SEED", "kgcrawl new"),
        ("web security firewall SEED", "kgcrawl new"),
        ("notes.txt SEED", "notes.txt"),
        ("ONTOLOGY", "no seed"),
        ("ONTOLOGY ftp://127.0.0.1/", "not an http or https"),
        ("ONTOLOGY --seeds notes.txt", "line 1"),
        ("ONTOLOGY SEED --max-pages 0", "--max-pages must be at least 1"),
        ("ONTOLOGY SEED --deny (", "not a valid pattern"),
        ("ONTOLOGY SEED --user-agent=", "user agent is empty"),
        ("ONTOLOGY SEED --contact me", "neither an e-mail address"),
        ("ONTOLOGY SEED --language German", "a tag such as"),
        ("ONTOLOGY SEED --more-pages 5 --max-pages 9", "give one of them"),
        ("ONTOLOGY SEED --focus Pizza", "Pizza"),
        ("ONTOLOGY SEED --classifier notes.txt", "notes.txt"),
        ("ONTOLOGY SEED --hownet absent.zip", "absent.zip"),
        ("ONTOLOGY SEED --hownet none --strategy vsm", "needs HowNet"),
        ("ONTOLOGY SEED --out .", "is not a crawl"),
        ("ONTOLOGY SEED --out notes.txt/crawl", "no folder that you can write to"),
    ],
)
def test_run_refuses_before_it_makes_or_downloads_anything(site, tmp_path, monkeypatch, arguments, cause):
    (tmp_path / "notes.txt").write_text("not { anything useful")
    before, known = files(tmp_path), {"ONTOLOGY": ONTOLOGY, "SEED": site.url("/0")}
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KgcrawlError) as refused:  # the tests below see such an error as one line and an exit status
        app([str(known.get(word, word)) for word in ("run", *arguments.split(), *QUICK)], standalone_mode=False)
    assert cause in str(refused.value)
    assert files(tmp_path) == before and not site.requests


def test_a_folder_in_use_is_refused(site, example_crawl, tmp_path):
    folder = shutil.copytree(example_crawl, tmp_path / "crawl")
    before = files(folder)
    with sole_writer(folder):
        assert "in use by another run" in refusal("run", "software", "--out", folder)
        assert "in use by another run" in refusal("refresh", folder)
    assert files(folder) == before and not site.requests


def test_a_folder_that_is_no_crawl_is_refused(site, tmp_path):
    assert "is not a crawl" in refusal("status", tmp_path)
    assert "is not a crawl" in refusal("refresh", tmp_path / "absent")
    with closing(sqlite3.connect(tmp_path / "record.sqlite")) as db:
        db.execute("CREATE TABLE mine (x)")
    assert "another program" in refusal("run", ONTOLOGY, site.url("/0"), "--out", tmp_path, *QUICK)
    (tmp_path / "record.sqlite").write_text("not a database" * 99)
    assert "is damaged" in refusal("status", tmp_path)
    assert not site.requests


def test_a_failed_download_means_labels_alone_but_never_takes_hownet_from_a_crawl(site, tmp_path):
    command = ("run", ONTOLOGY, site.url("/0"), "--out", tmp_path, *QUICK)
    done = kgcrawl(*command)
    assert done.stderr.count("Crawling on labels alone") == 1 and "kgcrawl hownet install" in done.stderr
    assert "2 pages requested, 2 relevant" in done.stdout
    assert "none: labels alone" in kgcrawl("status", tmp_path).stdout
    assert "for a change of HowNet from none to" in kgcrawl(*command, "--hownet", LEXICON).stderr
    assert "unless you give --hownet none" in refusal(*command, "--reset")
