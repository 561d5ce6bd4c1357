"""What has changed in a record since an earlier moment, so that what derives from it need not be made anew."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from kgcrawl.store.record import Record


class Revision(NamedTuple):
    """A moment in a record's history: the scoring's number, and the last id of each table that only grows."""

    scoring: int
    run: int
    visit: int
    url: int
    change: int
    mark: int
    revisit: int
    stamp: str = ""  # when some of those rows were written, which tells a restored backup that went on differently


_REVISION = """
SELECT number, (SELECT coalesce(max(id), 0) FROM runs), (SELECT coalesce(max(id), 0) FROM visits),
       (SELECT coalesce(max(id), -1) FROM urls), (SELECT coalesce(max(id), 0) FROM changes),
       (SELECT coalesce(max(id), 0) FROM marks), (SELECT coalesce(max(id), 0) FROM revisits)
FROM scoring
"""
_STAMP = """
SELECT (SELECT id FROM crawl), (SELECT started FROM runs WHERE id = :run), (SELECT at FROM visits WHERE id = :visit),
       (SELECT at FROM marks WHERE id = :mark), (SELECT at FROM revisits WHERE id = :revisit)
"""


def _logged(what: str) -> str:
    return f"SELECT url FROM changes WHERE id > :change AND what = '{what}'"


class Change(Enum):
    """What can happen to a URL. Each value is the SQL for the URLs to which it has happened since a revision."""

    FOUND = "SELECT id FROM urls WHERE id > :url"
    VISITED = "SELECT url FROM visits WHERE id > :visit"
    REVISITED = "SELECT url FROM revisits WHERE id > :revisit"
    MARKED = "SELECT url FROM marks WHERE id > :mark"
    LINK_FOLLOWED = """
        SELECT parent FROM urls WHERE id IN (SELECT url FROM visits WHERE id > :visit)
        UNION SELECT parent FROM urls WHERE id > :url AND redirect NOT NULL"""
    URL = _logged("url")
    PAGE = _logged("page")
    SCORE = _logged("score")
    VERDICT = _logged("verdict")
    PAGERANK = _logged("pagerank")
    LINKS = _logged("links")
    MENTIONS = _logged("mentions")


def revision_of(record: Record) -> Revision:
    revision = Revision(*record.db.execute(_REVISION).fetchone())
    return revision._replace(stamp=_stamp(record, revision))


def descends_from(record: Record, earlier: Revision) -> bool:
    """Whether the record was once at this revision."""
    now = revision_of(record)
    has_grown = now.scoring >= earlier.scoring and now.url >= earlier.url and now.change >= earlier.change
    return has_grown and _stamp(record, earlier) == earlier.stamp


def changed_urls(record: Record, since: Revision, changes: Iterable[Change]) -> list[int]:
    """The ids of the URLs to which any of these has happened, in order."""
    found = {url_id for change in changes for (url_id,) in record.db.execute(change.value, since._asdict())}
    return sorted(found - {None})


def pages_changed_since(record: Record, time: float) -> set[int]:
    """The pages that are new since then, or have a new version or verdict, or have gone or come back."""
    query = """
    SELECT p.id FROM pages p JOIN visits v ON v.id = p.id WHERE p.current AND (v.at >= :time OR p.url IN (
        SELECT url FROM revisits WHERE at >= :time AND outcome IN ('gone', 'moved', 'recovered')
        UNION SELECT url FROM changes WHERE at >= :time AND what = 'verdict'
    ))
    """
    return {page for (page,) in record.db.execute(query, {"time": time})}


def _stamp(record: Record, revision: Revision) -> str:
    return repr(record.db.execute(_STAMP, revision._asdict()).fetchone())
