"""Lists for the site: the little that each row needs, read quickly."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from kgcrawl.store.changes import Change, Revision, changed_urls
from kgcrawl.store.pages import JUDGED_PAGES, KEPT
from kgcrawl.store.record import Record

_SHOWN_CHANGES = (Change.VISITED, Change.URL, Change.PAGE, Change.SCORE, Change.VERDICT, Change.MENTIONS)
_LISTED_PAGES = f"""
SELECT p.id, (SELECT min(id) FROM visits WHERE url = p.url), u.url, p.title, p.language, u.reason, j.relevance, {KEPT},
       (SELECT group_concat(value, char(10)) FROM json_each(m.about)),
       (SELECT group_concat(json_extract(value, '$[0]'), char(10)) FROM json_each(m.concepts))
FROM {JUDGED_PAGES} LEFT JOIN mentions m ON m.page = p.id
WHERE p.current
"""
_URL_FATES = """
SELECT u.url, u.reason, v.status, coalesce(v.detail, ''), coalesce(target.url, original.url), parent.url
FROM ({chosen}) u
LEFT JOIN visits v ON v.id = (SELECT max(id) FROM visits WHERE url = u.id)
LEFT JOIN urls target ON target.id = u.redirect
LEFT JOIN urls original ON original.id = (SELECT duplicate_of FROM pages WHERE url = u.id AND current)
LEFT JOIN urls parent ON parent.id = u.parent
ORDER BY u.id
"""


class UrlFate(NamedTuple):
    """What became of a URL."""

    url: str
    reason: str | None
    status: int | None  # of the last response
    detail: str
    stand_in: str | None  # the URL that it redirects to, or whose page it duplicates
    found_on: str | None


def listed_pages(record: Record, since: Revision | None) -> tuple[Iterator[Any], set[str]]:
    """The pages that are new or have changed, and the URLs whose earlier rows no longer hold.

    A row is the visit, the first visit to its URL, the URL, title, language, reason, relevance, whether it is kept, and
    the IRIs that it is about and that it names, one to a line.
    """
    if since is None:
        return record.db.execute(_LISTED_PAGES), set()
    url_ids, among = [json.dumps(changed_urls(record, since, _SHOWN_CHANGES))], "IN (SELECT value FROM json_each(?))"
    outdated = {url for (url,) in record.db.execute(f"SELECT url FROM urls WHERE id {among}", url_ids)}
    return record.db.execute(f"{_LISTED_PAGES} AND p.url {among}", url_ids), outdated


def first_visits(record: Record, after: int) -> list[int]:
    """The visits that counted against the budget."""
    query = "SELECT id FROM visits v WHERE id > ? AND id = (SELECT min(id) FROM visits WHERE url = v.url) ORDER BY id"
    return [visit for (visit,) in record.db.execute(query, (after,))]


def marks(record: Record) -> dict[str, bool]:
    """The marks that hold, by URL, the newest first."""
    query = """
    SELECT u.url, m.relevant FROM marks m JOIN urls u ON u.id = m.url
    WHERE m.relevant NOT NULL AND m.id = (SELECT max(id) FROM marks WHERE url = m.url) ORDER BY m.id DESC
    """
    return {url: bool(relevant) for url, relevant in record.db.execute(query)}


def fate_of(record: Record, url_id: int) -> UrlFate:
    query = _URL_FATES.format(chosen="SELECT * FROM urls WHERE id = ?")
    return UrlFate(*record.db.execute(query, (url_id,)).fetchone())


def urls_with_reason(record: Record, reason: str, rows: range) -> list[UrlFate]:
    query = _URL_FATES.format(chosen="SELECT * FROM urls WHERE reason = ? ORDER BY id LIMIT ? OFFSET ?")
    return [UrlFate(*row) for row in record.db.execute(query, (reason, len(rows), rows.start))]
