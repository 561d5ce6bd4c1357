"""What a record holds on some of its URLs, or on all, read one aspect at a time."""

import json
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from kgcrawl.store.pages import JUDGED_PAGES, KEPT
from kgcrawl.store.record import Record

_CURRENT_PAGES = f"{JUDGED_PAGES} WHERE p.current"
_HAS_PAGE = "EXISTS (SELECT 1 FROM pages WHERE url = u.id AND current)"
_LAST_VISIT = "(SELECT max(id) FROM visits WHERE url = u.id)"
# A refresh that finds the same text with other links adds a visit and an analysis, but no page.
_LATEST_ANALYSIS = """coalesce((
    SELECT max(visit) FROM visits v JOIN analyses ON visit = v.id
    WHERE v.url = p.url AND v.id > p.id AND v.reason IS NULL
), p.id)"""


class PageFacts(NamedTuple):
    """What is known of a page without judging it."""

    id: int
    url: str
    title: str
    description: str
    language: str
    media_type: str
    published: str
    modified: str
    size: int
    depth: int
    fetched_at: float
    run: int
    duplicate_of: str | None


class Verdict(NamedTuple):
    """How a page was judged."""

    url: str
    kept: bool
    mark: bool | None
    about: list[str]


class Attempt(NamedTuple):
    """What came of requesting a URL. `at` and `detail` are only for one that gave no page."""

    url: str
    status: int | None
    detail: str | None
    at: float | None
    redirects_to: str | None


class Outlinks(NamedTuple):
    """The links of a page as it was last seen. Targets are URL ids."""

    page: int
    url: str
    targets: Sequence[int]
    anchors: list[str]
    scores: dict[int, float]  # by target; a link that a refresh has added has none
    followed: set[int]


class Selection:
    """The URLs with these ids, or all. Use it inside one transaction."""

    def __init__(self, record: Record, url_ids: Sequence[int] | None = None) -> None:
        self.record = record
        self._url_ids = None if url_ids is None else json.dumps(url_ids)

    def url(self, url_id: int) -> str:
        return str(self.record.db.execute("SELECT url FROM urls WHERE id = ?", (url_id,)).fetchone()[0])

    def seeds(self) -> list[str]:
        return [url for (url,) in self._rows("SELECT u.url FROM urls u WHERE u.parent IS NULL")]

    def facts(self) -> Iterator[PageFacts]:
        query = """
        SELECT p.id, u.url, p.title, p.description, p.language, p.media_type, p.published, p.modified, p.size, u.depth,
               v.at, v.run, (SELECT url FROM urls WHERE id = p.duplicate_of)
        FROM pages p JOIN urls u ON u.id = p.url JOIN visits v ON v.id = p.id WHERE p.current"""
        return map(PageFacts._make, self._rows(query))

    def verdicts(self) -> Iterator[Verdict]:
        query = f"""
        SELECT u.url, {KEPT},
               (SELECT relevant FROM marks WHERE url = u.id ORDER BY id DESC LIMIT 1),
               CASE WHEN {KEPT} THEN (SELECT about FROM mentions WHERE page = p.id) END
        FROM {_CURRENT_PAGES}"""
        for url, kept, mark, about in self._rows(query):
            mark = None if mark is None else bool(mark)
            yield Verdict(url, bool(kept), mark, json.loads(about) if about else [])

    def scores(self) -> Iterator[tuple[str, float, str | None, float | None]]:
        """Each page's URL and relevance, and a classifier's label with its probability."""
        return self._rows(f"SELECT u.url, j.relevance, j.label, j.probability FROM {_CURRENT_PAGES}")

    def pageranks(self) -> Iterator[tuple[str, float]]:
        return self._rows(f"SELECT u.url, j.pagerank FROM {_CURRENT_PAGES} AND j.pagerank NOT NULL")

    def kept_pages(self) -> Iterator[tuple[int, str]]:
        """The id and the URL of each."""
        return self._rows(f"SELECT p.id, u.url FROM {JUDGED_PAGES} WHERE {KEPT}")

    def page_urls(self) -> set[str]:
        """Those that have a page, or once had one."""
        return {url for (url,) in self._rows("SELECT u.url FROM urls u WHERE u.id IN (SELECT url FROM pages)")}

    def named_concepts(self) -> Iterator[tuple[int, str, list[Any]]]:
        """The id and the URL of each page, and `[concept, score, [[term, count], ...]]` for each concept it names."""
        query = """
        SELECT p.id, u.url, m.concepts FROM pages p JOIN urls u ON u.id = p.url JOIN mentions m ON m.page = p.id
        WHERE p.current"""
        return ((page, url, json.loads(concepts)) for page, url, concepts in self._rows(query))

    def reasons(self) -> Iterator[tuple[str, str | None, bool]]:
        """Each URL, why it has no ordinary page, and whether it has had a visit."""
        query = f"""
        SELECT u.url, coalesce(u.reason, CASE WHEN NOT {_HAS_PAGE} THEN v.reason END), v.id NOT NULL
        FROM urls u LEFT JOIN visits v ON v.id = {_LAST_VISIT} WHERE true"""
        return self._rows(query)

    def attempts(self) -> Iterator[Attempt]:
        query = f"""
        SELECT u.url, v.status, CASE WHEN p.id IS NULL THEN v.detail END, CASE WHEN p.id IS NULL THEN v.at END,
               (SELECT url FROM urls WHERE id = u.redirect)
        FROM urls u LEFT JOIN pages p ON p.url = u.id AND p.current
        LEFT JOIN visits v ON v.id = coalesce(p.id, {_LAST_VISIT}) WHERE (v.id NOT NULL OR u.redirect NOT NULL)"""
        return map(Attempt._make, self._rows(query))

    def revisits(self) -> Iterator[tuple[int, str, int, float, str]]:
        """The id, URL, run, time and outcome of each."""
        return self._rows("SELECT r.id, u.url, run, at, outcome FROM revisits r JOIN urls u ON u.id = r.url WHERE true")

    def link_targets(self) -> Iterator[tuple[str, Sequence[int]]]:
        query = f"""
        SELECT u.url, a.targets FROM pages p JOIN urls u ON u.id = p.url JOIN analyses a ON a.visit = {_LATEST_ANALYSIS}
        WHERE p.current"""
        return ((url, array("I", targets)) for url, targets in self._rows(query))

    def outlinks(self) -> Iterator[Outlinks]:
        query = f"""
        SELECT p.id, u.id, u.url, latest.targets, latest.anchors, scored.targets, j.link_scores FROM {JUDGED_PAGES}
        JOIN analyses latest ON latest.visit = {_LATEST_ANALYSIS} JOIN analyses scored ON scored.visit = p.id
        WHERE p.current"""
        for page, url_id, url, targets, anchors, scored, scores in self._rows(query):
            by_target = dict(zip(array("I", scored), array("f", scores), strict=False))
            followed = self._followed.get(url_id, set())
            yield Outlinks(page, url, array("I", targets), json.loads(anchors), by_target, followed)

    @cached_property
    def _followed(self) -> dict[int, set[int]]:
        """The URLs that were requested, by the URL that led to them. One that redirects may have had no visit."""
        query = "SELECT parent, id FROM urls WHERE (redirect NOT NULL OR id IN (SELECT url FROM visits))"
        children: dict[int, set[int]] = {}
        for parent, url_id in self._rows(query, "parent"):
            children.setdefault(parent, set()).add(url_id)
        return children

    def _rows(self, query: str, column: str = "u.id") -> Iterator[Any]:
        """The query must end in a condition."""
        if self._url_ids is None:
            return self.record.db.execute(query)
        return self.record.db.execute(f"{query} AND {column} IN (SELECT value FROM json_each(?))", (self._url_ids,))
