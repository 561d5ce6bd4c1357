import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import kgcrawl
from kgcrawl.store.schema import FORMAT_VERSION
from tests.crawl.crawling import article, asked, by_path, crawl, reasons, verdicts
from tests.support.command import command_line
from tests.support.site import Site

FROZEN = Path(__file__).with_name("format-1.sql")  # never made again: a later format migrates from it


def thaw(folder, site):
    with closing(sqlite3.connect(folder / "record.sqlite")) as db:
        db.executescript(FROZEN.read_text("utf-8").replace("http://frozen.invalid", site.origin))
    return kgcrawl.Crawl(folder)


def test_a_record_of_format_1_opens_whole_and_resumes(tmp_path):
    with Site({"/waiting": article("waiting", ["/", "/old"])}) as site:
        frozen = thaw(tmp_path, site)
        found = by_path(frozen, site)
        assert {path: (page.title, page.relevant) for path, page in found.items()} == {
            "/": ("Database home", True),
            "/zh": ("数据库", True),
            "/copy": ("数据库", False),
            "/cupboard": ("Cupboard cupboard", False),
        }
        assert "查询语言" in frozen.text(found["/zh"]) and len(verdicts(frozen)) == 4
        assert reasons(frozen, site) == {
            "/old": "redirected",
            "/copy": "duplicate",
            "/missing": "gone",
            "/waiting": "waiting",
        }
        assert (frozen.settings.max_pages, frozen.scoring.strategy, len(frozen.topic.weights)) == (5, "bfs", 2)
        frozen.export(tmp_path / "pages.warc")
        assert "<title>数据库</title>".encode() in (tmp_path / "pages.warc").read_bytes()

        resumed = crawl(tmp_path)
    assert asked(site) == ["/waiting"]
    assert (len(verdicts(resumed)), resumed.status().totals.relevant) == (5, 3)


def test_a_later_format_is_refused(example_crawl, tmp_path):
    folder = shutil.copytree(example_crawl, tmp_path / "crawl")
    with closing(sqlite3.connect(folder / "record.sqlite")) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(kgcrawl.KgcrawlError, match="upgrade kgcrawl"):
        kgcrawl.Crawl(folder)


def as_a_user(*command):
    """Root may write anywhere, except from a user namespace of its own."""
    return subprocess.run(
        ["unshare", "-U", *command] if os.geteuid() == 0 else command, capture_output=True, encoding="utf-8"
    )


@pytest.mark.skipif(os.name != "posix", reason="needs permissions on folders")
def test_a_read_only_crawl_can_be_read_and_says_that_it_cannot_be_resumed(example_crawl, tmp_path):
    if os.geteuid() == 0 and (not shutil.which("unshare") or as_a_user("true").returncode):
        pytest.skip("root ignores permissions")
    folder = shutil.copytree(example_crawl, tmp_path / "crawl")
    with closing(sqlite3.connect(folder / "record.sqlite")) as db, db:
        db.execute("UPDATE runs SET ended = NULL, outcome = NULL")  # so that `status` must ask whether it still runs
    pages = len(list(kgcrawl.Crawl(folder).pages()))
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        assert "it was cut off" in as_a_user(*command_line("status", folder)).stdout
        assert as_a_user(*command_line("export", folder, "--format", "jsonl")).stdout.count("\n") == pages
        (line,) = as_a_user(*command_line("run", "software", "--out", folder)).stderr.splitlines()
        assert "cannot write to" in line
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
