"""Read back what a crawl did, to resume it or to account for it."""

import json
import time
from array import array
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from kgcrawl.settings import Settings
from kgcrawl.store.record import Record
from kgcrawl.store.rows import StoredAnalysis, Url, Visit

_URLS_AT_ONCE = 20_000
_ANALYSED = """
SELECT v.id, v.url, v.chosen, v.reason, u.url, p.current, p.duplicate_of, a.word_ids, a.sizes, a.targets
FROM visits v JOIN urls u ON u.id = v.url LEFT JOIN pages p ON p.id = v.id LEFT JOIN analyses a ON a.visit = v.id
"""


class AnalysedVisit(NamedTuple):
    id: int
    url: int
    chosen: int | None
    reason: str | None
    address: str
    is_page: bool
    is_copy: bool
    analysis: StoredAnalysis | None


def last_settings(record: Record) -> Settings | None:
    runs = [run for run in record.runs() if run.command == "run"]
    return Settings.from_json(runs[-1].settings) if runs else None


def rests(record: Record) -> dict[str, float]:
    return dict(record.db.execute("SELECT host, until FROM rests WHERE until > ?", (time.time(),)))


def words(record: Record) -> list[str]:
    return [word for (word,) in record.db.execute("SELECT word FROM words ORDER BY id")]


def url_columns(record: Record) -> Generator[list[list[Any]], None, None]:
    """The fields of `Url`, as columns of many URLs at a time. For millions, that is far quicker than rows.

    Close it before the record.
    """
    columns = ", ".join(f"json_group_array({name})" for name in Url._fields)
    query = f"SELECT {columns} FROM (SELECT * FROM urls WHERE id >= ? AND id < ? ORDER BY id)"
    (count,) = record.db.execute("SELECT coalesce(max(id) + 1, 0) FROM urls").fetchone()

    def fetch(first: int) -> tuple[str, ...]:
        texts: tuple[str, ...] = record.db.execute(query, (first, first + _URLS_AT_ONCE)).fetchone()
        return texts

    reader = ThreadPoolExecutor(1)  # SQLite lets go of the interpreter, so it reads on while the caller works
    try:
        for texts in reader.map(fetch, range(0, count, _URLS_AT_ONCE)):
            yield list(map(json.loads, texts))
    finally:
        reader.shutdown(cancel_futures=True)


def has_urls(record: Record) -> bool:
    return record.db.execute("SELECT 1 FROM urls LIMIT 1").fetchone() is not None


def url_row(record: Record, url: int) -> Url:
    return Url(*record.db.execute("SELECT * FROM urls WHERE id = ?", (url,)).fetchone())


def url_with_key(record: Record, key: str) -> Url | None:
    row = record.db.execute("SELECT * FROM urls WHERE coalesce(key, url) = ?", (key,)).fetchone()
    return Url(*row) if row else None


def visited_urls(record: Record) -> set[int]:
    """Without the failures that wait to be tried again."""
    query = """
    SELECT v.url FROM visits v JOIN urls u ON u.id = v.url
    WHERE u.reason IS NOT 'waiting' OR v.url IN (SELECT url FROM pages)
    """
    return {url for (url,) in record.db.execute(query)}


def first_visit(record: Record, url: int) -> Visit | None:
    """The one for which the frontier chose it. A refresh adds others."""
    row = record.db.execute("SELECT * FROM visits WHERE url = ? ORDER BY id LIMIT 1", (url,)).fetchone()
    return Visit(*row) if row else None


def last_visit(record: Record, url: int) -> Visit | None:
    row = record.db.execute("SELECT * FROM visits WHERE url = ? ORDER BY id DESC LIMIT 1", (url,)).fetchone()
    return Visit(*row) if row else None


def analysed_visits(record: Record, after: int = 0) -> Iterator[AnalysedVisit]:
    """In order, without those that a refresh has overtaken."""
    latest = "coalesce(p.current, NOT EXISTS (SELECT 1 FROM visits later WHERE later.url = v.url AND later.id > v.id))"
    return map(_analysed, record.db.execute(f"{_ANALYSED} WHERE v.id > ? AND {latest} ORDER BY v.id", (after,)))


def analysed_visit(record: Record, visit: int) -> AnalysedVisit:
    return _analysed(record.db.execute(f"{_ANALYSED} WHERE v.id = ?", (visit,)).fetchone())


def links_to(record: Record, url: int) -> Iterator[tuple[int, int, int]]:
    """Each link to a URL: its source's visit, that visit's URL, and its place among the links there."""
    wanted = url.to_bytes(4, "little")
    query = "SELECT a.visit, v.url, a.targets FROM analyses a JOIN visits v ON v.id = a.visit WHERE instr(a.targets, ?)"
    for visit, source, blob in record.db.execute(query, (wanted,)):
        if url in (targets := array("I", blob)):
            yield visit, source, targets.index(url)


def anchors(record: Record, visit: int) -> list[str]:
    row = record.db.execute("SELECT anchors FROM analyses WHERE visit = ?", (visit,)).fetchone()
    return list(json.loads(row[0])) if row else []


def originals(record: Record, url: int | None = None) -> Iterator[tuple[int, bytes, bytes]]:
    """The URL, fingerprint and sketch of every page that is no copy and has not gone, or of the one at this URL."""
    query = """
    SELECT p.url, fingerprint, sketch FROM pages p JOIN urls u ON u.id = p.url
    WHERE current AND duplicate_of IS NULL AND u.reason IS NOT 'gone'
    """
    return record.db.execute(query) if url is None else record.db.execute(f"{query} AND p.url = ?", (url,))


def original_pages(record: Record) -> list[int]:
    return [page for (page,) in record.db.execute("SELECT id FROM pages WHERE current AND duplicate_of IS NULL")]


def fingerprint(record: Record, page: int) -> bytes:
    return bytes(record.db.execute("SELECT fingerprint FROM pages WHERE id = ?", (page,)).fetchone()[0])


def revisited_lately(record: Record) -> set[int]:
    """The URLs that unfinished refreshes have revisited since any run last came to its end."""
    query = """
    SELECT url FROM revisits
    WHERE run > (
        SELECT coalesce(max(id), 0) FROM runs WHERE outcome NOT IN ('interrupted', 'cut-off', 'time-up', 'failed')
    )
    """
    return {url for (url,) in record.db.execute(query)}


def _analysed(row: Any) -> AnalysedVisit:
    visit, url, chosen, reason, address, current, duplicate_of, *blobs = row
    analysis = StoredAnalysis(*blobs) if blobs[0] is not None else None
    return AnalysedVisit(visit, url, chosen, reason, address, bool(current), duplicate_of is not None, analysis)
