import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

import kgcrawl
from kgcrawl.crawl.state import observation_of
from kgcrawl.parse.document import ANCHOR, BREADCRUMBS, HEADING, LINK_FIELDS, PAGE_FIELDS, TITLE
from kgcrawl.store import history
from kgcrawl.store.record import Record
from kgcrawl.store.schema import FORMAT_VERSION
from tests.crawl.crawling import article, asked, by_path, crawl, reasons, verdicts
from tests.support.command import command_line
from tests.support.site import Site

FROZEN = Path(__file__).with_name("format-1.sql")  # never made again: a later format migrates from it
FROZEN_ORIGIN = "http://frozen.invalid"


def thaw(folder, origin=FROZEN_ORIGIN):
    with closing(sqlite3.connect(folder / "record.sqlite")) as db:
        db.executescript(FROZEN.read_text("utf-8").replace(FROZEN_ORIGIN, origin))
    return folder


def test_a_record_of_format_1_opens_whole_and_resumes(tmp_path):
    with Site({"/waiting": article("waiting", ["/", "/old"])}) as site:
        frozen = kgcrawl.Crawl(thaw(tmp_path, site.origin))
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


def test_the_words_of_a_migrated_record_stay_in_their_fields(tmp_path):
    with Record(thaw(tmp_path)) as record:
        words = history.words(record)
        seen = observation_of(next(history.analysed_visits(record)))
    fields = [[words[word] for word in field] for field in np.split(seen.word_ids, seen.sizes.cumsum()[:-1])]
    assert len(fields) == PAGE_FIELDS + LINK_FIELDS * len(seen.targets) > PAGE_FIELDS
    assert (fields[TITLE], fields[BREADCRUMBS]) == (["database", "home"], [])
    assert all(fields[PAGE_FIELDS + ANCHOR :: LINK_FIELDS]) and not any(fields[PAGE_FIELDS + HEADING :: LINK_FIELDS])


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


@contextmanager
def read_only(folder):
    if os.name != "posix" or (os.geteuid() == 0 and (not shutil.which("unshare") or as_a_user("true").returncode)):
        pytest.skip("needs permissions on folders, which root ignores")
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def test_a_read_only_crawl_can_be_read_and_says_that_it_cannot_be_resumed(example_crawl, tmp_path):
    folder = shutil.copytree(example_crawl, tmp_path / "crawl")
    with closing(sqlite3.connect(folder / "record.sqlite")) as db, db:
        db.execute("UPDATE runs SET ended = NULL, outcome = NULL")  # so that `status` must ask whether it still runs
    pages = len(list(kgcrawl.Crawl(folder).pages()))
    with read_only(folder):
        assert "it was cut off" in as_a_user(*command_line("status", folder)).stdout
        assert as_a_user(*command_line("export", folder, "--format", "jsonl")).stdout.count("\n") == pages
        (line,) = as_a_user(*command_line("run", "software", "--out", folder)).stderr.splitlines()
        assert "cannot write to" in line


def layout(folder):
    """Each table's columns, and the indexes and triggers."""
    with closing(sqlite3.connect(folder / "record.sqlite")) as db:
        things = db.execute("SELECT type, name, tbl_name FROM sqlite_master").fetchall()
        return {thing: db.execute("SELECT * FROM pragma_table_info(?)", thing[1:2]).fetchall() for thing in things}


def dump(folder):
    with closing(sqlite3.connect(folder / "record.sqlite")) as db:
        return [db.execute("PRAGMA user_version").fetchone(), *db.iterdump()]


def test_a_migrated_record_has_the_layout_of_a_new_one(example_crawl, tmp_path):
    assert layout(kgcrawl.Crawl(thaw(tmp_path)).folder) == layout(example_crawl)


KILLED_AT_A_STATEMENT = """
import os, sqlite3, sys
from kgcrawl.store.migrations import migrate

db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("PRAGMA cache_size = 1")  # so that what it has done is already in the file
db.set_trace_callback(lambda statement: sys.argv[2] in statement and os._exit(9))
migrate(db)
"""


@pytest.mark.parametrize("statement", ["ADD COLUMN modified", "DROP TABLE", "UPDATE texts", "COMMIT"])
def test_a_kill_during_the_migration_loses_nothing(tmp_path, statement):
    before = dump(thaw(tmp_path))
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_STATEMENT, tmp_path / "record.sqlite", statement])
    assert killed.returncode == 9
    assert dump(tmp_path) == before
    assert len(list(kgcrawl.Crawl(tmp_path).pages())) == 4


def test_a_record_that_an_older_release_is_writing_is_read_and_left_as_it_is(tmp_path):
    before = dump(thaw(tmp_path))
    with FileLock(tmp_path / "record.lock"):
        assert len(list(kgcrawl.Crawl(tmp_path).pages())) == 4
    assert dump(tmp_path) == before


def test_a_read_only_record_of_format_1_can_be_exported_and_searched(tmp_path):
    before = dump(thaw(tmp_path))
    with read_only(tmp_path):
        assert as_a_user(*command_line("export", tmp_path, "--format", "jsonl")).stdout.count("\n") == 4
        assert f"{FROZEN_ORIGIN}/zh" in as_a_user(*command_line("search", tmp_path, "查询语言")).stdout
    assert dump(tmp_path) == before
