"""The counts that say how a crawl stands."""

from dataclasses import dataclass

from kgcrawl.store.history import PASSING_JUNK
from kgcrawl.store.pages import JUDGED_PAGES, KEPT
from kgcrawl.store.record import Record


@dataclass(frozen=True)
class Totals:
    """How many URLs were requested, kept, and left for each reason."""

    requested: int  # URLs that count against the budget
    pages: int  # without duplicates
    relevant: int
    reasons: dict[str, int]  # for URLs that were not fetched or not kept, commonest first

    @property
    def harvest(self) -> float:
        return self.relevant / max(1, self.requested)

    @property
    def waiting(self) -> int:
        return self.reasons.get("waiting", 0)


def totals(record: Record) -> Totals:
    pages, relevant = page_counts(record)
    reasons = record.db.execute("SELECT reason, count(*) FROM urls WHERE reason NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1")
    return Totals(requested_count(record), pages, relevant, dict(reasons))


def requested_count(record: Record) -> int:
    return int(record.db.execute("SELECT count(DISTINCT url) FROM visits").fetchone()[0])


def page_counts(record: Record) -> tuple[int, int]:
    """How many pages there are without duplicates, and how many of them are kept."""
    query = f"SELECT count(*), coalesce(sum({KEPT}), 0) FROM {JUDGED_PAGES} WHERE p.current AND p.duplicate_of IS NULL"
    pages, kept = record.db.execute(query).fetchone()
    return pages, kept


def relevant_urls(record: Record) -> set[int]:
    return _url_ids(record, f"SELECT p.url FROM {JUDGED_PAGES} WHERE {KEPT}")


def once_kept_urls(record: Record) -> set[int]:
    """The URLs whose pages are kept, or ever were."""
    return _url_ids(record, "SELECT url FROM once_kept") | relevant_urls(record)


def source_list_urls(record: Record) -> set[int]:
    """The URLs that were ever a sitemap or a feed."""
    return _url_ids(record, "SELECT url FROM visits WHERE reason = 'source-list'")


def failed_urls(record: Record) -> set[int]:
    """The URLs that were requested and left nothing to read, or only junk that may have passed since."""
    query = f"""
    SELECT v.url FROM visits v JOIN urls u ON u.id = v.url
    WHERE u.redirect IS NULL AND (
        u.reason IN {tuple(map(str, PASSING_JUNK))}
        OR NOT EXISTS (SELECT 1 FROM visits read JOIN analyses a ON a.visit = read.id WHERE read.url = v.url)
    )
    """
    return _url_ids(record, query)


def revisit_counts(record: Record, run: int) -> dict[str, int]:
    return dict(record.db.execute("SELECT outcome, count(*) FROM revisits WHERE run = ? GROUP BY 1", (run,)))


def _url_ids(record: Record, query: str) -> set[int]:
    return {url_id for (url_id,) in record.db.execute(query)}
