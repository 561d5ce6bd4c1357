"""The `graph` folder of a crawl: Oxigraph stores that never change once written, and a note of the newest."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from kgcrawl.store.changes import Revision

GRAPH_FOLDER = "graph"
GRACE_SECONDS = 30  # for which a snapshot outlives its last use, so that whoever was given its path can open it
_NOTE = "current.json"
_PREFIX = "snapshot-"
_VITAL = ("CURRENT", "MANIFEST")


class Snapshot(NamedTuple):
    """The note on one store: what it was made from, and which files it must have."""

    name: str
    maker: str  # the version of kgcrawl, and of the graph's format
    topic: int  # a checksum of the stored topic
    revisions: dict[str, Revision]  # of the record, for each part of the graph that it has
    files: dict[str, int]  # with their sizes


class Snapshots:
    """The snapshots of one crawl."""

    def __init__(self, crawl_folder: Path) -> None:
        self.folder = crawl_folder.absolute() / GRAPH_FOLDER

    def or_in_cache(self) -> "Snapshots":
        """These, unless the crawl is read-only: then it has others in the user's cache."""
        if os.access(self.folder if self.folder.exists() else self.folder.parent, os.W_OK):
            return self
        from hashlib import sha256

        from kgcrawl.paths import cache_folder

        stand_in = cache_folder("graphs") / sha256(os.fsencode(self.folder)).hexdigest()[:16]
        stand_in.mkdir(mode=0o700, exist_ok=True)
        return Snapshots(stand_in)

    def newest(self) -> Snapshot | None:
        """None if there is none, or if it has been harmed."""
        try:
            name, maker, topic, revisions, files = json.loads((self.folder / _NOTE).read_bytes())
            revisions = {part: Revision(*revision) for part, revision in revisions.items()}
            return Snapshot(name, maker, topic, revisions, files) if file_sizes(self.folder / name) == files else None
        except (OSError, ValueError, TypeError, AttributeError):
            return None

    def use(self, snapshot: Snapshot) -> Path:
        path = self.folder / snapshot.name
        with suppress(OSError):
            os.utime(path)
        return path

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One process at a time makes a snapshot. The others wait, and most often find that it serves them too."""
        from filelock import FileLock

        self.folder.mkdir(exist_ok=True)
        with FileLock(self.folder / "lock"):
            try:
                self._remove_unfinished()
                yield
            finally:
                self._remove_unfinished()

    def scratch(self) -> Path:
        return self.folder / f".{os.urandom(6).hex()}"

    def publish(self, scratch: Path, maker: str, topic: int, revisions: dict[str, Revision]) -> Snapshot:
        from kgcrawl.paths import replacing

        snapshot = Snapshot(_PREFIX + scratch.name[1:], maker, topic, revisions, file_sizes(scratch))
        os.utime(scratch)
        scratch.rename(self.folder / snapshot.name)
        with replacing(self.folder / _NOTE) as note:
            note.write_text(json.dumps(snapshot))
        return snapshot

    def disown(self) -> None:
        """Have the next snapshot made from nothing."""
        (self.folder / _NOTE).unlink(missing_ok=True)

    def sweep(self, kept: Snapshot) -> None:
        """Remove the other snapshots, if nobody reads them or is about to."""
        for path in self.folder.glob(_PREFIX + "*"):
            with suppress(OSError):
                if path.name != kept.name and time.time() - path.stat().st_mtime > GRACE_SECONDS:
                    self._remove(path)

    def _remove(self, path: Path) -> None:
        import shutil

        with _locked(path, exclusive=True):
            # On Windows, this is what fails while there are readers.
            shutil.rmtree(path.rename(self.scratch()))

    def _remove_unfinished(self) -> None:
        import shutil

        for path in self.folder.glob(".*"):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)


@contextmanager
def pinned(snapshot: Path) -> Iterator[None]:
    """Keep a snapshot from being removed. The system lets go of it however the process ends."""
    with _locked(snapshot, exclusive=False):
        yield


@contextmanager
def _locked(snapshot: Path, exclusive: bool) -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(snapshot, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def file_sizes(store: Path) -> dict[str, int]:
    """RocksDB's own files. Its log, and what a file manager leaves behind, do not count."""
    with os.scandir(store) as entries:
        return {e.name: e.stat().st_size for e in entries if e.name.endswith(".sst") or e.name.startswith(_VITAL)}
