"""The statements by which pages are judged again, and the user's marks are read."""

import json
from collections.abc import Iterable, Iterator

from kgcrawl.store.pages import JUDGED_PAGES, NEVER_KEPT
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Url

# A mark on a page that later proves to be a copy holds for the copy that stays. The last mark wins.
_MARKS = """
SELECT coalesce(p.duplicate_of, m.url), m.relevant
FROM marks m LEFT JOIN pages p ON p.url = m.url AND p.current ORDER BY m.id
"""


def marks(record: Record) -> dict[int, bool]:
    """The user's verdicts that hold now, by URL."""
    last = dict(record.db.execute(_MARKS))
    return {url_id: bool(relevant) for url_id, relevant in last.items() if relevant is not None}


def markable_pages(record: Record) -> list[int]:
    """The pages that a verdict can keep: current, and no duplicate, junk or page that has gone."""
    can_be_kept = f"p.current AND p.duplicate_of IS NULL AND coalesce(u.reason, '') NOT IN {NEVER_KEPT}"
    return [page for (page,) in record.db.execute(f"SELECT p.id FROM {JUDGED_PAGES} WHERE {can_be_kept}")]


def provisional_pages(record: Record) -> list[int]:
    """The current pages that have only been judged at first sight."""
    query = "SELECT p.id FROM judgements j JOIN pages p ON p.id = j.page WHERE j.pagerank IS NULL AND p.current"
    return [page for (page,) in record.db.execute(f"{query} ORDER BY j.page")]


def links(record: Record) -> Iterator[tuple[int, int, bool, bytes, bytes]]:
    """For each current page: its id, its URL, whether it is a copy, and its links' targets and scores."""
    query = """
    SELECT p.id, p.url, p.duplicate_of NOT NULL, a.targets, j.link_scores
    FROM pages p JOIN analyses a ON a.visit = p.id JOIN judgements j ON j.page = p.id WHERE p.current ORDER BY p.id
    """
    return record.db.execute(query)


def save_verdicts(record: Record, verdicts: Iterable[tuple[int, float, bool]]) -> None:
    """Each is a page, its relevance and whether it is relevant. Rows that stay the same are left alone."""
    stored = set(record.db.execute("SELECT page, relevance, relevant FROM judgements"))
    changed = [verdict for verdict in verdicts if verdict not in stored]
    record.db.executemany("UPDATE judgements SET relevance = ?2, relevant = ?3 WHERE page = ?1", changed)


def save_pageranks(record: Record, pageranks: Iterable[tuple[int, float]]) -> None:
    record.db.executemany("UPDATE judgements SET pagerank = ?2 WHERE page = ?1 AND pagerank IS NOT ?2", pageranks)


def set_judged(record: Record, last_visit: int) -> None:
    record.db.execute("UPDATE scoring SET judged = ?", (last_visit,))


def is_judged(record: Record) -> bool:
    """Whether every visit has been judged with hindsight."""
    query = "SELECT judged = (SELECT coalesce(max(id), 0) FROM visits) FROM scoring"
    return bool(record.db.execute(query).fetchone()[0])


def original_at(record: Record, url_id: int) -> int | None:
    """The URL of the copy that stays, if there is a page at this one."""
    query = "SELECT coalesce(duplicate_of, url) FROM pages WHERE url = ? AND current"
    row = record.db.execute(query, (url_id,)).fetchone()
    return row[0] if row else None


def urls_with_keys(record: Record, keys: Iterable[str]) -> dict[str, Url]:
    """In one pass over the URLs, which have no index."""
    query = "SELECT * FROM urls WHERE coalesce(key, url) IN (SELECT value FROM json_each(?))"
    found = (Url(*row) for row in record.db.execute(query, (json.dumps(list(keys)),)))
    return {url.key or url.url: url for url in found}
