"""What a refresh reads to choose its next URLs."""

from kgcrawl.store.record import Record


def last_runs(record: Record) -> dict[int, int]:
    """For each URL, the last run that visited or revisited it."""
    query = "SELECT url, max(run) FROM (SELECT url, run FROM visits UNION ALL SELECT url, run FROM revisits) GROUP BY 1"
    return dict(record.db.execute(query))


def copies_of(record: Record, url_id: int) -> list[int]:
    return [
        copy for (copy,) in record.db.execute("SELECT url FROM pages WHERE current AND duplicate_of = ?", (url_id,))
    ]
