"""What a worker process does with all that a crawl has learned: explain a URL, choose questions, and take marks."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from kgcrawl.crawl.marking import mark_in_order
from kgcrawl.errors import KgcrawlError
from kgcrawl.explain.explainer import Explainer
from kgcrawl.explain.model import Explanation, Question
from kgcrawl.store.backlinks import Backlinks, Referrer
from kgcrawl.store.changes import revision_of
from kgcrawl.store.record import Record
from kgcrawl.text.words import words


class PageExplainer:
    """An `Explainer` that is kept between requests. It is slow to load, so that is done only when it is behind."""

    def __init__(self, folder: Path, hownet: str | None) -> None:
        self.record, self._hownet = Record(folder), hownet
        self.backlinks = Backlinks(self.record)
        self._explainer: Explainer | None = None
        self._loaded_at = revision_of(self.record)

    def reaching(self, visit: int = 0, url_id: int = 0) -> Explainer:
        """An explainer of the current scoring that knows this visit and this URL. Call it in a transaction."""
        now, then = revision_of(self.record), self._loaded_at
        if self._explainer is None or now.scoring != then.scoring or visit > then.visit or url_id > then.url:
            self.unload()  # so that two are never in memory
            self._explainer, self._loaded_at = Explainer(self.record, self._hownet, self.backlinks), now
        return self._explainer

    def unload(self) -> None:
        self._explainer = None


_page_explainer = cache(PageExplainer)


def prepare(folder: Path, hownet: str | None) -> None:
    words("Dictionaries load when first used. 词典在首次使用时载入。")
    with suppress(KgcrawlError):
        kept = _page_explainer(folder, hownet)
        with kept.record.transaction():
            kept.backlinks.update()
            kept.reaching()


def explain(folder: Path, hownet: str | None, url_id: int, visit: int) -> Explanation:
    kept = _page_explainer(folder, hownet)
    with kept.record.transaction():
        return kept.reaching(visit, url_id).explain_url(url_id)


def referrers(folder: Path, hownet: str | None, url_id: int, rows: range) -> tuple[list[Referrer], int]:
    kept = _page_explainer(folder, hownet)
    with kept.record.transaction():
        return kept.backlinks.to(url_id, rows)


def questions(folder: Path, hownet: str | None, most: int, skipped: Collection[int]) -> list[Question]:
    kept = _page_explainer(folder, hownet)
    with kept.record.transaction():
        return kept.reaching(revision_of(kept.record).visit).questions(most, skipped)


def take_marks(folder: Path, hownet: str | None, marks: list[tuple[str, bool | None]]) -> str:
    """Save them in their order, since the newest is the one to undo. It says why any was refused."""
    _page_explainer(folder, hownet).unload()  # marking loads the same again
    return "; ".join(mark_in_order(folder, marks, hownet))
