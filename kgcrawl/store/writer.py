"""Write to a record. The caller holds the writer's lock and opens the transactions."""

import json
import time
from collections.abc import Iterable, Sequence

import zstandard

from kgcrawl.fetch.response import Response
from kgcrawl.parse.document import Document
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Judgement, StoredAnalysis, Url, Visit
from kgcrawl.version import __version__

_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Writer:
    def __init__(self, record: Record) -> None:
        self._db = record.db
        self._db.execute("PRAGMA wal_autocheckpoint = 4000")
        self._db.execute("PRAGMA journal_size_limit = 100000000")
        self._compress = zstandard.ZstdCompressor(level=1).compress

    def begin_run(self, command: str, settings: str, scoring: str) -> int:
        self._db.execute("UPDATE runs SET outcome = 'cut-off' WHERE outcome IS NULL")
        query = "INSERT INTO runs (command, version, settings, scoring, started) VALUES (?, ?, ?, ?, ?)"
        run = self._db.execute(query, (command, __version__, settings, scoring, time.time())).lastrowid
        assert run is not None
        self.renumber()
        return run

    def end_run(self, run: int, outcome: str) -> None:
        self._db.execute("UPDATE runs SET ended = ?, outcome = ? WHERE id = ?", (time.time(), outcome, run))
        self.renumber()

    def renumber(self) -> None:
        """Say that more has changed than new visits, so that whatever is derived from the record is made again."""
        self._db.execute("UPDATE scoring SET number = number + 1")

    def set_scoring(self, settings: str, topic: str, classifier: bytes | None) -> None:
        self._db.execute("UPDATE scoring SET settings = ?, topic = ?, classifier = ?", (settings, topic, classifier))

    def add_words(self, first: int, words: Sequence[str]) -> None:
        self._db.executemany("INSERT INTO words VALUES (?, ?)", enumerate(words, first))

    def save_urls(self, urls: Iterable[Url]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO urls VALUES (?, ?, ?, ?, ?, ?, ?, ?)", urls)

    def save_rests(self, rests: dict[str, float]) -> None:
        if rests:
            self._db.executemany("INSERT OR REPLACE INTO rests VALUES (?, ?)", rests.items())

    def add_visit(self, visit: Visit) -> None:
        self._db.execute("INSERT INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", visit)

    def save_analysis(self, visit: int, stored: StoredAnalysis, anchors: list[str]) -> None:
        row = (visit, stored.targets, _json(anchors), stored.sizes, stored.word_ids)
        self._db.execute("INSERT OR REPLACE INTO analyses VALUES (?, ?, ?, ?, ?)", row)

    def add_page(self, visit: Visit, response: Response, found: Document, duplicate_of: int | None) -> None:
        about = (found.title, found.language, found.description, found.published, response.media_type)
        row = (visit.id, visit.url, *about, len(response.body), found.fingerprint, found.sketch, duplicate_of)
        self._db.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)", row)
        self._db.execute("INSERT INTO texts VALUES (?, ?)", (visit.id, self._compress(found.text.encode())))
        sent = (visit.id, json.dumps(response.headers), self._compress(response.body))
        self._db.execute("INSERT INTO responses VALUES (?, ?, ?)", sent)

    def update_page(self, page: int, found: Document) -> None:
        query = "UPDATE pages SET title = ?, language = ?, description = ?, published = ? WHERE id = ?"
        self._db.execute(query, (found.title, found.language, found.description, found.published, page))
        self._db.execute("UPDATE texts SET text = ? WHERE page = ?", (self._compress(found.text.encode()), page))

    def supersede(self, url: int) -> None:
        """The URL's page is no longer what is there."""
        self._db.execute("UPDATE pages SET current = 0 WHERE url = ?", (url,))
        self._db.execute("UPDATE scoring SET judged = 0, number = number + 1")

    def pass_on_copies(self, url: int) -> int | None:
        """Make the first copy of a page the original of the others, and return its URL."""
        query = "SELECT url FROM pages WHERE current AND duplicate_of = ? ORDER BY id LIMIT 1"
        heir: int | None = (self._db.execute(query, (url,)).fetchone() or (None,))[0]
        if heir is not None:
            self._db.execute("UPDATE pages SET duplicate_of = nullif(?, url) WHERE duplicate_of = ?", (heir, url))
        return heir

    def add_revisit(self, url: int, run: int, outcome: str) -> None:
        query = "INSERT INTO revisits (url, run, at, outcome) VALUES (?, ?, ?, ?)"
        self._db.execute(query, (url, run, time.time(), outcome))

    def save_judgement(self, page: int, judged: Judgement) -> None:
        concepts = _json(judged.concepts)
        row = (page, judged.relevance, judged.relevant, concepts, judged.link_scores, judged.label, judged.probability)
        self._db.execute("INSERT OR REPLACE INTO judgements VALUES (?, ?, ?, NULL, ?, ?, ?, ?)", row)

    def apply_threshold(self, threshold: float) -> None:
        self._db.execute("UPDATE judgements SET relevant = relevance >= ?", (threshold,))
        self.renumber()

    def finish_judging(self, pageranks: Iterable[tuple[float, int]], last_visit: int) -> None:
        self._db.executemany("UPDATE judgements SET pagerank = ? WHERE page = ?", pageranks)
        self._db.execute("UPDATE scoring SET judged = ?, number = number + 1", (last_visit,))
