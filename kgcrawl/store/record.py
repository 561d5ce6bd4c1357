"""Open a crawl's folder. Any number of processes may read it while one writes."""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Self

from kgcrawl.errors import RecordError
from kgcrawl.paths import process_folder, replacing
from kgcrawl.store.rows import Run, StoredScoring
from kgcrawl.store.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

RECORD_FILE = "record.sqlite"
_LOCK_FILE = "record.lock"


class InUseError(RecordError):
    """Another process is writing to the crawl."""


class Record:
    """A connection to a record, closed by `with`."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if not is_crawl(self.folder):
            raise RecordError(f"{folder} is not a crawl; give the folder that `kgcrawl run` wrote")
        self.db = _connect(self.folder / RECORD_FILE)
        if _format_of(self.db) < FORMAT_VERSION:
            self.db.close()
            self.db = _upgraded(self.folder)
        self.is_for_writing = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.db.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise _explained(self.folder, error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Reads inside see one moment of the record; writes inside are kept together or not at all."""
        # A mark may be written at any time, and a transaction that had only read by then could no longer write.
        self.db.execute("BEGIN IMMEDIATE" if self.is_for_writing else "BEGIN")
        with self.db:
            yield

    @property
    def crawl_id(self) -> str:
        return str(self.db.execute("SELECT id FROM crawl").fetchone()[0])

    def version(self) -> tuple[int, int]:
        """The scoring's number and the last visit. Whatever is derived from the record is current if these are."""
        query = "SELECT number, (SELECT coalesce(max(id), 0) FROM visits) FROM scoring"
        number, last_visit = self.db.execute(query).fetchone()
        return number, last_visit

    def scoring(self) -> StoredScoring:
        return StoredScoring(*self.db.execute("SELECT * FROM scoring").fetchone())

    def runs(self) -> list[Run]:
        return [Run(*row) for row in self.db.execute("SELECT * FROM runs ORDER BY id")]


def is_crawl(folder: Path) -> bool:
    return (folder / RECORD_FILE).is_file()


def check_usable(folder: Path) -> None:
    """Refuse a place for a new crawl that holds something else, or cannot be written to."""
    if is_crawl(folder):
        return
    if folder.exists() and not (
        folder.is_dir() and all(p.name.startswith((".", _LOCK_FILE)) for p in folder.iterdir())
    ):
        raise RecordError(f"{folder} exists and is not a crawl; give --out a new or empty folder")
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise RecordError(
            f"cannot make a crawl in {folder}: {nearest} is no folder that you can write to; change --out"
        )


def create(folder: Path, scoring: StoredScoring) -> None:
    """Make an empty record, which appears whole or not at all."""
    try:
        with replacing(folder / RECORD_FILE) as scratch, closing(sqlite3.connect(scratch)) as db:
            db.executescript(
                f"PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION}; BEGIN; {SCHEMA}"
            )
            db.execute("INSERT INTO crawl VALUES (?)", (str(uuid.uuid4()),))
            db.execute("INSERT INTO scoring VALUES (?, ?, ?, ?, ?)", scoring)
            db.commit()
            db.execute("PRAGMA journal_mode = WAL")
    except sqlite3.DatabaseError as error:
        raise _explained(folder, error) from error


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold the right to write, with any record in the current format."""
    with _locked(folder):
        if is_crawl(folder):
            _migrate(folder / RECORD_FILE)
        yield


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system takes the lock back however the process ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK_FILE)
    try:
        lock.acquire(timeout=0.2)  # `is_running` holds it for a moment
    except Timeout:
        raise InUseError(f"{folder} is in use by another run; wait for it to end, or use another folder") from None
    except OSError as error:
        raise RecordError(f"cannot write to {folder} ({error.strerror}); allow writing, or work on a copy") from error
    try:
        yield
    finally:
        lock.release()


def is_running(folder: Path) -> bool:
    try:
        with _locked(folder):
            return False
    except RecordError as error:
        return isinstance(error, InUseError)


def _upgraded(folder: Path) -> sqlite3.Connection:
    """A connection to a record of an older format, once it is migrated; or to a copy, if it cannot be written to."""
    path = folder / RECORD_FILE
    try:
        with sole_writer(folder):
            return _connect(path)
    except RecordError:
        stamp = max(file.stat().st_mtime_ns for file in folder.glob(f"{RECORD_FILE}*") if file.suffix != ".sqlite-shm")
        db = _connect(_migrated_copy(path.absolute(), stamp))
        db.execute("PRAGMA query_only = ON")
        return db


@cache
def _migrated_copy(path: Path, stamp: int) -> Path:
    """Made once for each `stamp`, and deleted when the process ends."""
    copy = process_folder("records") / f"{uuid.uuid4()}.sqlite"
    try:
        with closing(_connect(path)) as original, closing(sqlite3.connect(copy)) as db:
            original.backup(db)
    except sqlite3.DatabaseError as error:
        raise _explained(copy.parent, error) from error
    _migrate(copy)
    return copy


def _migrate(path: Path) -> None:
    with closing(_connect(path)) as db:
        if _format_of(db) < FORMAT_VERSION:
            from kgcrawl.store.migrations import migrate

            try:
                migrate(db)
            except sqlite3.DatabaseError as error:
                raise _explained(path.parent, error) from error


def _format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _connect(path: Path) -> sqlite3.Connection:
    try:
        db = _opened(path)
        application, version = db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        db.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.DatabaseError as error:
        raise _explained(path.parent, error) from error
    if application != APPLICATION_ID or not 1 <= version <= FORMAT_VERSION:
        db.close()
        if application != APPLICATION_ID:
            raise RecordError(f"{path.parent} is not a crawl: another program wrote its {RECORD_FILE}")
        raise RecordError(
            f"{path.parent} has format {version}, and this kgcrawl reads {FORMAT_VERSION}; upgrade kgcrawl"
        )
    return db


def _opened(path: Path) -> sqlite3.Connection:
    """Even a reader makes files beside the record, unless the folder is read-only or the disk full."""
    db = sqlite3.connect(path, isolation_level=None, timeout=30, check_same_thread=False)
    try:
        db.execute("PRAGMA schema_version")
    except sqlite3.OperationalError:
        db.close()
        log = path.with_name(f"{path.name}-wal")
        if log.exists() and log.stat().st_size:  # it holds pages that the record does not have yet
            raise
        return sqlite3.connect(
            f"{path.absolute().as_uri()}?immutable=1", isolation_level=None, uri=True, check_same_thread=False
        )
    return db


def _explained(folder: Path, error: sqlite3.DatabaseError) -> RecordError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
        cure = "free some space or allow writing, and the same command will go on"
        return RecordError(f"cannot write to {folder} ({error}); {cure}")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return RecordError(f"{folder / RECORD_FILE} is damaged ({error}); restore a copy, or crawl into another folder")
    return RecordError(f"cannot use the record in {folder}: {error}")
