"""One visit, as a strategy sees it."""

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.parse.document import PAGE_FIELDS


class VisitKind(Enum):
    PAGE = auto()
    COPY = auto()  # a duplicate: judged, but nothing is learned from it
    LINKS = auto()  # a sitemap, a feed or a noindex page: only its links are kept
    FAILURE = auto()


@dataclass(frozen=True, slots=True)
class Observation:
    visit: int
    url_id: int
    chosen: int  # the URL whose links led here: the same, unless it redirected
    url: str
    kind: VisitKind
    word_ids: Array = field(default_factory=lambda: np.zeros(0, "<u4"))
    sizes: Array = field(default_factory=lambda: np.zeros(PAGE_FIELDS, "<u4"))
    targets: Array = field(default_factory=lambda: np.zeros(0, "<u4"))

    @property
    def is_page(self) -> bool:
        return self.kind in (VisitKind.PAGE, VisitKind.COPY)
