"""The pages that link to a URL. The record has links only by the page that they are on, so all are held in memory."""

import json
from array import array
from dataclasses import dataclass

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.store import history, pages
from kgcrawl.store.changes import Revision, revision_of
from kgcrawl.store.record import Record

# Of some visits, those whose page no refresh has found to have changed or moved; the most relevant first.
_RANKED = """
SELECT given.key FROM json_each(?) given CROSS JOIN visits v ON v.id = given.value CROSS JOIN urls u ON u.id = v.url
LEFT JOIN judgements j ON j.page = v.id
WHERE v.id = (SELECT max(id) FROM visits WHERE url = v.url)
      AND (u.redirect IS NULL OR EXISTS (SELECT 1 FROM pages WHERE url = u.id AND current))
ORDER BY coalesce(j.relevance, 0) DESC, v.id
"""


@dataclass(frozen=True)
class Referrer:
    """A page that links to the URL."""

    url: str
    anchor: str
    relevance: float | None  # of the page that the link is on


class Backlinks:
    """A record's links, at four bytes each. They are read once, and later only those of new visits."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._targets = array("I")  # of every visit in turn
        self._visits, self._starts = array("q"), array("q")  # each visit, and where its targets start
        self._last: tuple[int, Revision, Array] | None = None  # the last ranking, for the next screen of its list

    def update(self) -> None:
        query = "SELECT visit, targets FROM analyses WHERE visit > ? ORDER BY visit"
        for visit, targets in self._record.db.execute(query, (self._visits[-1] if self._visits else 0,)):
            self._visits.append(visit)
            self._starts.append(len(self._targets))
            self._targets.frombytes(targets)

    def to(self, url_id: int, rows: range) -> tuple[list[Referrer], int]:
        """Some rows of the list of a URL's referrers, and its length."""
        now = revision_of(self._record)
        if self._last is None or self._last[:2] != (url_id, now):
            self._last = url_id, now, self._ranked(url_id)
        links = self._last[2]
        return [self._referrer(*link) for link in links[rows.start : rows.stop].tolist()], len(links)

    def _ranked(self, url_id: int) -> Array:
        """A row for each referrer: its visit, and its link's place there. Links by way of its redirect count."""
        self.update()
        first = history.first_visit(self._record, url_id)
        wanted = [url_id, first.chosen if first and first.chosen is not None else url_id]
        found = np.isin(self._targets, np.array(wanted, np.uint32), kind="sort").nonzero()[0]
        owners, firsts = np.unique(np.searchsorted(self._starts, found, "right") - 1, return_index=True)
        visits, places = np.asarray(self._visits)[owners], found[firsts] - np.asarray(self._starts)[owners]
        order = [row for (row,) in self._record.db.execute(_RANKED, (json.dumps(visits.tolist()),))]
        return np.column_stack([visits, places])[order]

    def _referrer(self, visit: int, place: int) -> Referrer:
        url, anchor = history.analysed_visit(self._record, visit).url, history.anchors(self._record, visit)[place]
        return Referrer(url, anchor, pages.relevance_of(self._record, visit))
