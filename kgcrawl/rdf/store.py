"""Keep a crawl's graph up to date with its record. Each snapshot is the one before it, with what has changed."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from kgcrawl.errors import RecordError
from kgcrawl.rdf.parts import ALL, CORE, Part
from kgcrawl.rdf.snapshots import Snapshot, Snapshots
from kgcrawl.store.changes import Revision, descends_from, revision_of
from kgcrawl.store.record import Record
from kgcrawl.version import __version__

GRAPH_FORMAT = 4
_MAKER = f"{__version__} {GRAPH_FORMAT}"


def update_graph(folder: Path | str, parts: Collection[Part] = ALL) -> Path:
    """An Oxigraph store that will never change, in which these parts and the core are as the crawl is now.

    Its other parts may be missing or out of date. Open it read-only. It stays for at least `snapshots.GRACE_SECONDS`,
    and for as long as it is pinned, as `query.Graph` does.
    """
    wanted = [part for part in ALL if part in CORE or part in parts]
    with Record(folder) as record:
        snapshots, revision = Snapshots(record.folder), revision_of(record)
        snapshot = snapshots.newest()
        if snapshot is None or _outdated(snapshot, wanted, revision):
            snapshots = snapshots.or_in_cache()
            snapshot = _catch_up(record, snapshots, wanted)
    path = snapshots.use(snapshot)
    snapshots.sweep(snapshot)
    return path


def _outdated(snapshot: Snapshot, wanted: list[Part], revision: Revision) -> list[Part]:
    return [part for part in wanted if snapshot.maker != _MAKER or snapshot.revisions.get(part.name) != revision]


def _catch_up(record: Record, snapshots: Snapshots, wanted: list[Part]) -> Snapshot:
    try:
        with snapshots.writing(), record.transaction():
            return _next_snapshot(record, snapshots, wanted)
    except OSError as error:
        cause = (error.strerror or str(error)).rpartition(": ")[2]
        cure = "make room there or allow writing, and try again: the crawl itself is safe"
        raise RecordError(f"cannot write the graph in {snapshots.folder} ({cause}); {cure}") from error


def _next_snapshot(record: Record, snapshots: Snapshots, wanted: list[Part]) -> Snapshot:
    revision, old = revision_of(record), snapshots.newest()
    if old and not _outdated(old, wanted, revision):
        return old  # another process has just made it
    from kgcrawl.rdf.loading import load

    topic = crc32(record.scoring().topic.encode(errors="surrogatepass"))
    fresh = {part.name: revision for part in wanted}
    if old and _can_be_updated(old, record, topic):
        since = {part: old.revisions.get(part.name) for part in _outdated(old, wanted, revision)}
        with suppress(OSError, RuntimeError):  # the old one is damaged; if the disk is at fault, the next load says so
            load(record, scratch := snapshots.scratch(), snapshots.use(old), since)
            return snapshots.publish(scratch, _MAKER, topic, old.revisions | fresh)
    load(record, scratch := snapshots.scratch(), None, dict.fromkeys(wanted))
    return snapshots.publish(scratch, _MAKER, topic, fresh)


def _can_be_updated(snapshot: Snapshot, record: Record, topic: int) -> bool:
    is_alike = (snapshot.maker, snapshot.topic) == (_MAKER, topic)
    return is_alike and all(descends_from(record, revision) for revision in snapshot.revisions.values())
