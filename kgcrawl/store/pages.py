"""Read pages, with their texts, responses and links."""

import json
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

import zstandard

from kgcrawl.store.record import Record
from kgcrawl.store.rows import NamedConcept, Page

_PAGES = """
SELECT p.id, u.url, p.title, p.language, p.description, p.published, p.media_type, p.size, v.status, v.at, v.run,
       u.depth, u.reason, original.url, j.relevance, j.relevant, j.pagerank, j.concepts, j.label, j.probability
FROM pages p JOIN urls u ON u.id = p.url JOIN visits v ON v.id = p.id JOIN judgements j ON j.page = p.id
LEFT JOIN urls original ON original.id = p.duplicate_of
WHERE p.current
"""


class PageLinks(NamedTuple):
    page: int
    source: int
    targets: "array[int]"
    anchors: list[str]
    scores: "array[float]"


def pages(record: Record, after: int = 0) -> Iterator[Page]:
    """The current version of each page, in the order fetched."""
    return map(_page, record.db.execute(f"{_PAGES} AND p.id > ? ORDER BY p.id", (after,)))


def best_pages(record: Record, most: int) -> list[Page]:
    kept = "j.relevant AND p.duplicate_of IS NULL AND u.reason IS NOT 'gone'"
    query = f"{_PAGES} AND {kept} ORDER BY j.relevance DESC, p.id LIMIT ?"
    return list(map(_page, record.db.execute(query, (most,))))


def page_at(record: Record, url_id: int) -> Page | None:
    row = record.db.execute(f"{_PAGES} AND p.url = ?", (url_id,)).fetchone()
    return _page(row) if row else None


def relevance_of(record: Record, visit: int) -> float | None:
    row = record.db.execute("SELECT relevance FROM judgements WHERE page = ?", (visit,)).fetchone()
    return float(row[0]) if row else None


def text_of(record: Record, page: int) -> str:
    (text,) = record.db.execute("SELECT text FROM texts WHERE page = ?", (page,)).fetchone()
    return zstandard.decompress(text).decode()


def response_of(record: Record, page: int) -> tuple[tuple[tuple[str, str], ...], bytes]:
    """The headers as they were sent, and the body without its transfer or content encoding."""
    headers, body = record.db.execute("SELECT headers, body FROM responses WHERE page = ?", (page,)).fetchone()
    return tuple(map(tuple, json.loads(headers))), zstandard.decompress(body)


def links(record: Record, after: int = 0) -> Iterator[PageLinks]:
    """The links of each page that `pages` gives, in the same order. Sources and targets are URL ids."""
    query = """
    SELECT p.id, p.url, a.targets, a.anchors, j.link_scores
    FROM pages p JOIN analyses a ON a.visit = p.id JOIN judgements j ON j.page = p.id
    WHERE p.current AND p.id > ? ORDER BY p.id
    """
    for page, source, targets, anchors, scores in record.db.execute(query, (after,)):
        yield PageLinks(page, source, array("I", targets), json.loads(anchors), array("f", scores))


def _page(row: Any) -> Page:
    *facts, relevance, relevant, pagerank, concepts, label, probability = row
    mentions = tuple(NamedConcept(iri, score, tuple(map(tuple, terms))) for iri, score, terms in json.loads(concepts))
    return Page(*facts, relevance, bool(relevant), pagerank, mentions, label, probability)  # type: ignore[call-arg]
