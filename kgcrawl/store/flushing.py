"""Move SQLite's log into the record on a thread, so that the writer seldom waits for the disk."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from kgcrawl.store.record import RECORD_FILE, Record

_SECONDS = 1.0  # and so about the most that a power cut loses


@contextmanager
def flushing(record: Record) -> Iterator[None]:
    path, done = record.folder / RECORD_FILE, threading.Event()

    def flush() -> None:
        # What fails here fails for the writer too, who reports it.
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as db, closing(sqlite3.connect(path)) as reader:
            db.execute("PRAGMA synchronous = NORMAL")
            while not done.wait(_SECONDS):
                move_log(db, reader)

    thread = threading.Thread(target=flush, name="kgcrawl-flush", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def move_log(db: sqlite3.Connection, reader: sqlite3.Connection) -> None:
    """Before 3.51.3, SQLite corrupts a database whose writer restarts the log just as a checkpoint begins.

    An open read prevents that: either the log cannot be restarted, or it is all moved and the checkpoint does nothing.
    """
    reader.execute("BEGIN")
    with reader:
        reader.execute("PRAGMA schema_version").fetchall()
        db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
