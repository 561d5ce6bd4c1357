"""Write to a record. The caller holds the writer's lock and opens the transactions."""

import json
import time
from collections.abc import Iterable, Sequence

import zstandard

from kgcrawl.fetch.response import Response
from kgcrawl.mentions.model import PageMentions
from kgcrawl.parse.document import Document
from kgcrawl.store.pages import JUDGED_PAGES, KEPT
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Judgement, StoredAnalysis, Url, Visit
from kgcrawl.version import __version__

_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def _upsert(table: str, key: str, *columns: str) -> str:
    """SQL that adds a row or rewrites it. A row that would stay the same is left alone, and so is no change."""
    names, new = ", ".join(columns), ", ".join(f"excluded.{column}" for column in columns)
    return (
        f"INSERT INTO {table} ({key}, {names}) VALUES (?{', ?' * len(columns)}) "
        f"ON CONFLICT ({key}) DO UPDATE SET ({names}) = ({new}) WHERE ({names}) IS NOT ({new})"
    )


_SAVE_URL = _upsert("urls", *Url._fields)
_SAVE_JUDGEMENT = _upsert(
    "judgements", "page", "relevance", "relevant", "link_scores", "label", "probability", "boilerplate"
)
_SAVE_MENTIONS = _upsert("mentions", "page", "about", "concepts", "places")


class Writer:
    """Every statement that changes a record."""

    def __init__(self, record: Record) -> None:
        record.is_for_writing = True
        self._db = record.db
        self._db.execute("PRAGMA wal_autocheckpoint = 4000")
        self._db.execute("PRAGMA journal_size_limit = 100000000")
        self._compress = zstandard.ZstdCompressor(level=1).compress

    def begin_run(self, command: str, settings: str, scoring: str) -> int:
        self._db.execute("UPDATE runs SET outcome = 'cut-off' WHERE outcome IS NULL")
        self.note_kept()
        query = "INSERT INTO runs (command, version, settings, scoring, started) VALUES (?, ?, ?, ?, ?)"
        run = self._db.execute(query, (command, __version__, settings, scoring, time.time())).lastrowid
        assert run is not None
        self.renumber()
        return run

    def note_kept(self) -> None:
        """Call it before verdicts may change, so that a refresh goes on revisiting the pages that are kept now."""
        self._db.execute(f"INSERT OR IGNORE INTO once_kept SELECT p.url FROM {JUDGED_PAGES} WHERE {KEPT}")

    def end_run(self, run: int, outcome: str) -> None:
        self._db.execute("UPDATE runs SET ended = ?, outcome = ? WHERE id = ?", (time.time(), outcome, run))
        self.renumber()

    def renumber(self) -> None:
        """Say that more has changed than new visits, so that whatever is derived from the record is made again."""
        self._db.execute("UPDATE scoring SET number = number + 1")

    def set_scoring(self, settings: str, topic: str, classifier: bytes | None) -> None:
        (old_topic,) = self._db.execute("SELECT topic FROM scoring").fetchone()
        if topic != old_topic and json.loads(topic)["digest"] != json.loads(old_topic)["digest"]:
            self._db.execute("INSERT OR IGNORE INTO pending_mentions SELECT id FROM pages WHERE current")
        self._db.execute("UPDATE scoring SET settings = ?, topic = ?, classifier = ?", (settings, topic, classifier))

    def add_words(self, first: int, words: Sequence[str]) -> None:
        self._db.executemany("INSERT INTO words VALUES (?, ?)", enumerate(words, first))

    def save_urls(self, urls: Iterable[Url]) -> None:
        self._db.executemany(_SAVE_URL, urls)

    def save_rests(self, rests: dict[str, float]) -> None:
        if rests:
            self._db.executemany("INSERT OR REPLACE INTO rests VALUES (?, ?)", rests.items())

    def add_visit(self, visit: Visit) -> None:
        self._db.execute("INSERT INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", visit)

    def save_analysis(self, visit: int, stored: StoredAnalysis, anchors: list[str]) -> None:
        row = (visit, stored.targets, _json(anchors), stored.sizes, stored.word_ids, stored.blocks)
        self._db.execute("INSERT OR REPLACE INTO analyses VALUES (?, ?, ?, ?, ?, ?)", row)

    def add_page(
        self, visit: Visit, response: Response, document: Document, duplicate_of: int | None, rendered: bool = False
    ) -> None:
        columns = _page_columns(document) | {
            "id": visit.id,
            "url": visit.url_id,
            "media_type": response.media_type,
            "size": len(response.body),
            "duplicate_of": duplicate_of,
            "current": True,
            "rendered": rendered,
        }
        self._db.execute(f"INSERT INTO pages ({', '.join(columns)}) VALUES (:{', :'.join(columns)})", columns)
        self._save_text(visit.id, document)
        sent = (visit.id, json.dumps(response.headers), self._compress(response.body))
        self._db.execute("INSERT INTO responses VALUES (?, ?, ?)", sent)

    def update_page(self, page: int, document: Document) -> None:
        """Its stored response has been parsed again."""
        columns = _page_columns(document)
        assignments = ", ".join(f"{name} = :{name}" for name in columns)
        self._db.execute(f"UPDATE pages SET {assignments} WHERE id = :id", columns | {"id": page})
        self._save_text(page, document)

    def _save_text(self, page: int, document: Document) -> None:
        has_markup = document.markdown not in ("", document.text)
        markdown = self._compress(document.markdown.encode()) if has_markup else None
        row = (page, self._compress(document.text.encode()), markdown, _json(document.passages))
        self._db.execute("INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?)", row)
        self._db.execute("INSERT OR IGNORE INTO pending_mentions VALUES (?)", (page,))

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

    def replace_original(self, old: int, new: int) -> None:
        """Make the page at `old`, and its copies, copies of the page at `new`."""
        query = "UPDATE pages SET duplicate_of = ?2 WHERE current AND url != ?2 AND (url = ?1 OR duplicate_of = ?1)"
        self._db.execute(query, (old, new))
        self.renumber()

    def add_revisit(self, url: int, run: int, outcome: str) -> None:
        query = "INSERT INTO revisits (url, run, at, outcome) VALUES (?, ?, ?, ?)"
        self._db.execute(query, (url, run, time.time(), outcome))

    def save_judgement(self, page: int, judged: Judgement) -> None:
        verdict = (judged.relevance, judged.relevant, judged.link_scores, judged.label, judged.probability)
        self._db.execute(_SAVE_JUDGEMENT, (page, *verdict, judged.boilerplate))

    def save_mentions(self, page: int, found: PageMentions) -> None:
        indexes = {named.concept: index for index, named in enumerate(found.concepts)}
        places = [
            (indexes[concept], start, end, individual) if individual else (indexes[concept], start, end)
            for concept, start, end, individual in found.mentions
        ]
        self._db.execute(_SAVE_MENTIONS, (page, _json(found.about), _json(found.concepts), _json(places)))
        self._db.execute("DELETE FROM pending_mentions WHERE page = ?", (page,))

    def add_mark(self, url_id: int, relevant: bool | None) -> None:
        """None clears the URL's mark."""
        self._db.execute("INSERT INTO marks (url, relevant, at) VALUES (?, ?, ?)", (url_id, relevant, time.time()))
        self.renumber()


def _page_columns(document: Document) -> dict[str, object]:
    names = ("title", "language", "description", "published", "modified", "canonical", "fingerprint", "sketch")
    return {name: getattr(document, name) for name in names}
