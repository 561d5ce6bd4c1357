"""Moving SQLite's log beside a writer."""

import sqlite3
import threading
import time
from contextlib import ExitStack, closing

import pytest

from kgcrawl.store.flushing import move_log


@pytest.fixture
def connect(tmp_path):
    def connect():
        db = sqlite3.connect(tmp_path / "db", isolation_level=None, check_same_thread=False)
        db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (b)")
        return opened.enter_context(closing(db))

    with ExitStack() as opened:
        yield connect


def add(writer, rows):
    for _ in range(rows):
        writer.execute("INSERT INTO t VALUES (zeroblob(3000))")


def test_the_log_is_moved(connect, tmp_path):
    add(connect(), 100)
    move_log(connect(), connect())
    assert (tmp_path / "db").stat().st_size > 300_000


def test_a_writer_that_restarts_the_log_meanwhile_loses_nothing(connect):
    writer, db, reader = connect(), connect(), connect()
    add(writer, 10_000)
    db.execute("PRAGMA mmap_size = 1000000000")  # a checkpoint unmaps the file first, which widens the race
    for turn in range(20):
        db.execute("SELECT sum(length(b)) FROM t").fetchall()
        add(writer, 10)
        writer.execute("PRAGMA wal_checkpoint").fetchall()
        mover = threading.Thread(target=move_log, args=(db, reader))
        mover.start()
        time.sleep(turn * 2e-5)
        add(writer, 1)
        mover.join()
        add(writer, 30)
        writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    assert connect().execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert writer.execute("SELECT count(*) FROM t").fetchone() == (10_000 + 20 * 41,)
