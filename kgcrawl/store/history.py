"""Read back what a crawl did, to resume it or to account for it."""

import json
import time
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from kgcrawl.fetch.reasons import JUNK, Reason
from kgcrawl.settings import Scoring, Settings
from kgcrawl.store.pages import NEVER_KEPT
from kgcrawl.store.record import Record
from kgcrawl.store.rows import StoredAnalysis, Url, Visit

PASSING_JUNK = JUNK - {Reason.NEEDS_JAVASCRIPT}  # a later request may give the page
_URLS_AT_ONCE = 20_000
_COPIES_CONSULTED = 50  # for their rel=canonical
_ANALYSED = """
SELECT v.id, v.url, v.chosen, v.reason, u.url, u.reason, p.current, p.duplicate_of,
       a.word_ids, a.sizes, a.targets, a.blocks
FROM visits v JOIN urls u ON u.id = v.url LEFT JOIN pages p ON p.id = v.id LEFT JOIN analyses a ON a.visit = v.id
"""
_COMPARABLE = f"""
pages p JOIN urls u ON u.id = p.url
WHERE current AND (coalesce(u.reason, '') NOT IN {NEVER_KEPT} OR u.reason = '{Reason.OTHER_LANGUAGE}')
"""


class AnalysedVisit(NamedTuple):
    """A visit, with what the scorers learn from."""

    id: int
    url_id: int
    chosen: int | None
    reason: str | None
    url: str
    is_page: bool
    is_copy: bool
    is_junk: bool  # or in a language that the crawl does not keep
    analysis: StoredAnalysis | None


class Fingerprints(NamedTuple):
    """What a stored page is compared by."""

    fingerprint: bytes
    sketch: bytes
    original: int  # the URL of the copy that stays, which may be its own


def last_settings(record: Record) -> Settings | None:
    runs = [run for run in record.runs() if run.command == "run"]
    return Settings.from_json(runs[-1].settings) if runs else None


def last_scoring(record: Record) -> Scoring:
    """As the last `run` or `rescore` left it."""
    return Scoring.from_json(record.db.execute("SELECT settings FROM scoring").fetchone()[0])


def last_hownet(record: Record) -> str | None:
    """The --hownet that the crawl remembers."""
    given = (json.loads(run.settings) for run in reversed(record.runs()) if run.command != "refresh")
    return next((options["hownet"] for options in given if "hownet" in options), None)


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


def url_row(record: Record, url_id: int) -> Url:
    return Url(*record.db.execute("SELECT * FROM urls WHERE id = ?", (url_id,)).fetchone())


def visited_urls(record: Record) -> set[int]:
    """Without the failures that wait to be tried again."""
    query = """
    SELECT v.url FROM visits v JOIN urls u ON u.id = v.url
    WHERE u.reason IS NOT 'waiting' OR v.url IN (SELECT url FROM pages)
    """
    return {url_id for (url_id,) in record.db.execute(query)}


def first_visit(record: Record, url_id: int) -> Visit | None:
    """The one for which the frontier chose it. A refresh adds others."""
    row = record.db.execute("SELECT * FROM visits WHERE url = ? ORDER BY id LIMIT 1", (url_id,)).fetchone()
    return Visit(*row) if row else None


def last_visit(record: Record, url_id: int) -> Visit | None:
    row = record.db.execute("SELECT * FROM visits WHERE url = ? ORDER BY id DESC LIMIT 1", (url_id,)).fetchone()
    return Visit(*row) if row else None


def analysed_visits(record: Record, after: int = 0) -> Iterator[AnalysedVisit]:
    """In order, without those that a refresh has overtaken."""
    latest = "coalesce(p.current, NOT EXISTS (SELECT 1 FROM visits later WHERE later.url = v.url AND later.id > v.id))"
    return map(_analysed, record.db.execute(f"{_ANALYSED} WHERE v.id > ? AND {latest} ORDER BY v.id", (after,)))


def analysed_visit(record: Record, visit: int) -> AnalysedVisit:
    return _analysed(record.db.execute(f"{_ANALYSED} WHERE v.id = ?", (visit,)).fetchone())


def anchors(record: Record, visit: int) -> list[str]:
    row = record.db.execute("SELECT anchors FROM analyses WHERE visit = ?", (visit,)).fetchone()
    return list(json.loads(row[0])) if row else []


def has_page(record: Record, url_id: int) -> bool:
    return record.db.execute("SELECT 1 FROM pages WHERE url = ? AND current", (url_id,)).fetchone() is not None


def originals(record: Record) -> Iterator[tuple[int, bytes, bytes]]:
    """The URL, fingerprint and sketch of every page that another may be a duplicate of."""
    return record.db.execute(f"SELECT p.url, fingerprint, sketch FROM {_COMPARABLE} AND duplicate_of IS NULL")


def fingerprints(record: Record, url_id: int) -> Fingerprints | None:
    query = f"SELECT fingerprint, sketch, coalesce(duplicate_of, p.url) FROM {_COMPARABLE} AND p.url = ?"
    row = record.db.execute(query, (url_id,)).fetchone()
    return Fingerprints(*row) if row else None


def canonicals(record: Record, url_id: int) -> list[str | None]:
    """What the page at a URL, and each of its first copies, names by rel=canonical."""
    query = "SELECT canonical FROM pages WHERE current AND (url = ?1 OR duplicate_of = ?1) LIMIT ?2"
    return [canonical for (canonical,) in record.db.execute(query, (url_id, _COPIES_CONSULTED))]


def page_languages(record: Record) -> list[tuple[int, str, bool]]:
    """The URL and language of every page that is there and is no junk, and whether it is a duplicate."""
    return record.db.execute(f"SELECT p.url, language, duplicate_of NOT NULL FROM {_COMPARABLE}").fetchall()


def unrendered_shells(record: Record) -> list[int]:
    """The URLs of the pages that need JavaScript, and have not been in a browser."""
    query = "SELECT p.url FROM pages p JOIN urls u ON u.id = p.url WHERE current AND NOT rendered AND u.reason = ?"
    return [url_id for (url_id,) in record.db.execute(query, (Reason.NEEDS_JAVASCRIPT,))]


def original_pages(record: Record) -> list[int]:
    """The pages that are learned from: no duplicates, and no junk."""
    query = f"""
    SELECT p.id FROM pages p JOIN urls u ON u.id = p.url
    WHERE current AND duplicate_of IS NULL AND (coalesce(u.reason, '') NOT IN {NEVER_KEPT} OR u.reason = 'gone')
    ORDER BY p.id
    """
    return [page for (page,) in record.db.execute(query)]


def revisited_lately(record: Record) -> set[int]:
    """The URLs that unfinished refreshes have revisited since any run last came to its end."""
    query = """
    SELECT url FROM revisits
    WHERE run > (
        SELECT coalesce(max(id), 0) FROM runs WHERE outcome NOT IN ('interrupted', 'cut-off', 'time-up', 'failed')
    )
    """
    return {url_id for (url_id,) in record.db.execute(query)}


def _analysed(row: Any) -> AnalysedVisit:
    visit, url_id, chosen, reason, url, reason_now, current, duplicate_of, *blobs = row
    analysis = StoredAnalysis(*blobs) if blobs[0] is not None else None
    is_junk = bool(current) and (reason in JUNK or reason_now == Reason.OTHER_LANGUAGE)
    return AnalysedVisit(visit, url_id, chosen, reason, url, bool(current), duplicate_of is not None, is_junk, analysis)
