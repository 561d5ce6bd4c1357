"""One visit to a URL, in the form that page and link scorers learn from."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.parse.document import PAGE_FIELDS


class VisitKind(Enum):
    PAGE = auto()
    COPY = auto()  # a duplicate: it is judged, but teaches nothing
    JUNK = auto()  # stored as a page, but never relevant: a bot check, a soft 404, another language
    NOINDEX = auto()  # only its links are kept
    LINKS = auto()  # a sitemap or a feed
    FAILURE = auto()


def _no_numbers() -> Array:
    return np.zeros(0, "<u4")


@dataclass(frozen=True, slots=True)
class Observation:
    """A visit and its analysis. The arrays are those of `Document`, with words and links as numbers."""

    visit: int
    url_id: int
    chosen: int  # the URL that the frontier chose: `url_id`, unless it redirected here
    url: str
    kind: VisitKind
    word_ids: Array = field(default_factory=_no_numbers)
    sizes: Array = field(default_factory=lambda: np.zeros(PAGE_FIELDS, "<u4"))
    targets: Array = field(default_factory=_no_numbers)
    blocks: Array = field(default_factory=_no_numbers)  # flat: a hash, a word count and an end for each line

    @property
    def is_page(self) -> bool:
        """Whether it is stored as a page, and so has a judgement."""
        return self.kind in (VisitKind.PAGE, VisitKind.COPY, VisitKind.JUNK)

    def without_links(self) -> "Observation":
        sizes = self.sizes[:PAGE_FIELDS]
        return replace(self, word_ids=self.word_ids[: int(sizes.sum())], sizes=sizes, targets=_no_numbers())

    def only_links(self) -> "Observation":
        word_ids, sizes = self.word_ids[int(self.sizes[:PAGE_FIELDS].sum()) :], self.sizes.copy()
        sizes[:PAGE_FIELDS] = 0
        return replace(self, word_ids=word_ids, sizes=sizes, blocks=_no_numbers())
