"""Read pages, with their texts, responses and links."""

import json
from collections.abc import Iterator
from typing import Any

import zstandard

from kgcrawl.mentions.model import Mention, NamedConcept
from kgcrawl.parse.document import Passage
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page

NEVER_KEPT = ("gone", "needs-javascript", "bot-check", "soft-404", "maintenance", "other-language")

# The one rule for a kept page, as a condition on the tables of JUDGED_PAGES.
JUDGED_PAGES = "pages p JOIN urls u ON u.id = p.url JOIN judgements j ON j.page = p.id"
KEPT = f"(p.current AND j.relevant AND p.duplicate_of IS NULL AND coalesce(u.reason, '') NOT IN {NEVER_KEPT})"

_PAGES = f"""
SELECT p.id, u.url, p.title, p.language, p.description, p.published, p.media_type, p.size, v.status, v.at, v.run,
       u.depth, u.reason, original.url, j.relevance, {KEPT}, j.pagerank, m.concepts, j.label, j.probability, m.about,
       (SELECT relevant FROM marks WHERE url = p.url ORDER BY id DESC LIMIT 1), p.modified, p.canonical, p.rendered
FROM {JUDGED_PAGES} JOIN visits v ON v.id = p.id
LEFT JOIN mentions m ON m.page = p.id LEFT JOIN urls original ON original.id = p.duplicate_of
WHERE p.current
"""


def pages(record: Record, after: int = 0) -> Iterator[Page]:
    """The current version of each page, in the order fetched."""
    return map(_page, record.db.execute(f"{_PAGES} AND p.id > ? ORDER BY p.id", (after,)))


def kept_pages(record: Record, after: int = 0) -> Iterator[Page]:
    return map(_page, record.db.execute(f"{_PAGES} AND {KEPT} AND p.id > ? ORDER BY p.id", (after,)))


def best_pages(record: Record, most: int) -> list[Page]:
    best = f"SELECT p.id FROM {JUDGED_PAGES} WHERE {KEPT} ORDER BY j.relevance DESC, p.id LIMIT ?"
    return list(
        map(_page, record.db.execute(f"{_PAGES} AND p.id IN ({best}) ORDER BY j.relevance DESC, p.id", (most,)))
    )


def page_at(record: Record, url_id: int) -> Page | None:
    row = record.db.execute(f"{_PAGES} AND p.url = ?", (url_id,)).fetchone()
    return _page(row) if row else None


def relevance_of(record: Record, visit: int) -> float | None:
    row = record.db.execute("SELECT relevance FROM judgements WHERE page = ?", (visit,)).fetchone()
    return float(row[0]) if row else None


def text_of(record: Record, page: int) -> str:
    (text,) = record.db.execute("SELECT text FROM texts WHERE page = ?", (page,)).fetchone()
    return zstandard.decompress(text).decode()


def markdown_of(record: Record, page: int) -> str:
    (markdown,) = record.db.execute("SELECT coalesce(markdown, text) FROM texts WHERE page = ?", (page,)).fetchone()
    return zstandard.decompress(markdown).decode()


def passages_of(record: Record, page: int) -> list[Passage]:
    (passages,) = record.db.execute("SELECT passages FROM texts WHERE page = ?", (page,)).fetchone()
    return [Passage(start, end, tuple(headings)) for start, end, headings in json.loads(passages)]


def mentions_of(record: Record, page: int) -> list[Mention]:
    """Each place in the page's text that names a concept, in order."""
    row = record.db.execute("SELECT concepts, places FROM mentions WHERE page = ?", (page,)).fetchone()
    concepts, places = map(json.loads, row or ("[]", "[]"))
    return [Mention(concepts[index][0], *place) for index, *place in places]


def response_of(record: Record, page: int) -> tuple[tuple[tuple[str, str], ...], bytes]:
    """The headers as they were sent, and the body without its transfer or content encoding."""
    headers, body = record.db.execute("SELECT headers, body FROM responses WHERE page = ?", (page,)).fetchone()
    return tuple(map(tuple, json.loads(headers))), zstandard.decompress(body)


def _page(row: Any) -> Page:
    *facts, kept, pagerank, concepts, label, probability, about, mark, modified, canonical, rendered = row
    named = (NamedConcept(iri, score, tuple(map(tuple, terms))) for iri, score, terms in json.loads(concepts or "[]"))
    return Page(  # type: ignore[misc]
        *facts,
        relevant=bool(kept),
        pagerank=pagerank,
        concepts=tuple(named),
        label=label,
        probability=probability,
        about=tuple(json.loads(about)) if kept and about else (),
        mark=None if mark is None else bool(mark),
        modified=modified,
        canonical=canonical,
        rendered=bool(rendered),
    )
