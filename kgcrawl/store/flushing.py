"""Move SQLite's log into the record on a thread, so that the writer seldom waits for the disk."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from kgcrawl.store.record import RECORD_FILE, Record

_SECONDS = 1.0  # and so about the most that a power cut loses


@contextmanager
def flushing(record: Record) -> Iterator[None]:
    done = threading.Event()

    def flush() -> None:
        # What fails here fails for the writer too, who reports it.
        with suppress(sqlite3.Error), closing(sqlite3.connect(record.folder / RECORD_FILE)) as db:
            db.execute("PRAGMA synchronous = NORMAL")
            while not done.wait(_SECONDS):
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    thread = threading.Thread(target=flush, name="kgcrawl-flush", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
