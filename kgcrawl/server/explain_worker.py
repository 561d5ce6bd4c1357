"""What a worker process does with all that a crawl has learned: explain a URL, choose questions, and take marks."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from kgcrawl.crawl.marking import mark
from kgcrawl.errors import KgcrawlError
from kgcrawl.explain.explainer import Explainer
from kgcrawl.explain.model import Explanation, Question
from kgcrawl.store.changes import revision_of
from kgcrawl.store.record import Record
from kgcrawl.text.words import words


class PageExplainer:
    """An `Explainer` that is kept between requests. It is slow to load, so that is done only when it is behind."""

    def __init__(self, folder: Path, hownet: str | None) -> None:
        self.record, self._hownet = Record(folder), hownet
        self._explainer: Explainer | None = None
        self._loaded_at = revision_of(self.record)

    def reaching(self, visit: int = 0, url_id: int = 0) -> Explainer:
        """An explainer of the current scoring that knows this visit and this URL. Call it in a transaction."""
        now, then = revision_of(self.record), self._loaded_at
        if self._explainer is None or now.scoring != then.scoring or visit > then.visit or url_id > then.url:
            self.unload()  # so that two are never in memory
            self._explainer, self._loaded_at = Explainer(self.record, self._hownet), now
        return self._explainer

    def unload(self) -> None:
        self._explainer = None


_page_explainer = cache(PageExplainer)


def prepare(folder: Path, hownet: str | None) -> None:
    words("Dictionaries load when first used. 词典在首次使用时载入。")
    with suppress(KgcrawlError):
        kept = _page_explainer(folder, hownet)
        with kept.record.transaction():
            kept.reaching()


def explain(folder: Path, hownet: str | None, url: str, url_id: int, visit: int, referrers: int | None) -> Explanation:
    kept = _page_explainer(folder, hownet)
    with kept.record.transaction():
        return kept.reaching(visit, url_id).explain(url, referrers)


def questions(folder: Path, hownet: str | None, most: int) -> list[Question]:
    kept = _page_explainer(folder, hownet)
    with kept.record.transaction():
        return kept.reaching(revision_of(kept.record).visit).questions(most)


def take_marks(folder: Path, hownet: str | None, marks: dict[str, bool | None]) -> None:
    _page_explainer(folder, hownet).unload()  # marking loads the same again
    for verdict in dict.fromkeys(marks.values()):
        mark(folder, [url for url in marks if marks[url] == verdict], verdict, hownet)
