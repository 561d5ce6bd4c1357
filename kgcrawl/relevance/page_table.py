"""The pages that a strategy has judged, as columns."""

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.observation import Observation, VisitKind

_COLUMNS = {
    "visits": np.int64,
    "url_ids": np.int32,
    "teaches": bool,
    "is_junk": bool,
    "boilerplate": np.uint32,
    "scores": np.float64,
    "taught": np.float32,
}


class PageTable(Checkpointable):
    """One row for each page, in the order of their visits, and the user's marks."""

    checkpointed = (*_COLUMNS, "count")
    visits: Array
    url_ids: Array
    teaches: Array  # whether it is current, and no copy or junk
    is_junk: Array
    boilerplate: Array  # the digest of what was left out when it was last read
    scores: Array  # the page scorer's relevance
    taught: Array  # the relevance that the link scorer was last told; NaN if it has yet to see the page

    def __init__(self) -> None:
        for name, kind in _COLUMNS.items():
            setattr(self, name, np.zeros(0, kind))
        self.count = 0
        self.marks: dict[int, bool] = {}  # by URL
        self._url_ids: set[int] = set()

    def add(self, seen: Observation) -> int:
        row, self.count = self.count, self.count + 1
        if row == len(self.visits):
            for name in _COLUMNS:
                setattr(self, name, with_room(getattr(self, name), self.count))
        self.visits[row], self.url_ids[row], self.taught[row] = seen.visit, seen.url_id, np.nan
        self.teaches[row], self.is_junk[row] = seen.kind is VisitKind.PAGE, seen.kind is VisitKind.JUNK
        self._url_ids.add(seen.url_id)
        return row

    def row_of(self, visit: int) -> int:
        return int(self.visits[: self.count].searchsorted(visit))

    def has_url(self, url_id: int) -> bool:
        """Whether some version of its page has a row."""
        return url_id in self._url_ids

    def mark_column(self) -> Array:
        """For each row: 1 if it is marked relevant, 0 if irrelevant, and NaN if neither."""
        url_ids = self.url_ids[: self.count]
        column = np.full(self.count, np.nan)
        for verdict in (True, False):
            column[np.isin(url_ids, [url_id for url_id, mark in self.marks.items() if mark is verdict])] = verdict
        return np.where(self.is_junk[: self.count], np.nan, column)

    def state(self) -> dict[str, Array]:
        return super().state() | {"marks": np.array(list(self.marks.items()), np.int64).reshape(-1, 2)}

    def restore(self, arrays: dict[str, Array]) -> None:
        super().restore(arrays)
        self.marks = {url_id: bool(mark) for url_id, mark in arrays["marks"].tolist()}
        self._url_ids = set(self.url_ids[: self.count].tolist())
