"""Bring a record of an older format up to the current one.

Each step spells out its own SQL, since schema.py moves on. A test holds the result to that schema.
"""

import json
import logging
import sqlite3
from collections.abc import Callable

import numpy as np
import zstandard

from kgcrawl.parse.duplicates import fingerprints_of
from kgcrawl.parse.fields import text_words
from kgcrawl.parse.markdown import markdown_of_text
from kgcrawl.parse.passages import passages_of_text
from kgcrawl.store.schema import FORMAT_VERSION, TRIGGERS

_WORTH_TELLING = 2000  # pages, which take a few seconds

_TO_FORMAT_2 = """
ALTER TABLE urls RENAME COLUMN ceiling TO max_scope;
ALTER TABLE visits RENAME COLUMN grounds TO components;
ALTER TABLE analyses ADD COLUMN blocks BLOB NOT NULL DEFAULT x'';
ALTER TABLE pages ADD COLUMN modified TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN canonical TEXT;
ALTER TABLE pages ADD COLUMN rendered INTEGER NOT NULL DEFAULT 0;
CREATE INDEX pages_by_original ON pages (duplicate_of) WHERE duplicate_of NOT NULL;
ALTER TABLE texts ADD COLUMN markdown BLOB;
ALTER TABLE texts ADD COLUMN passages TEXT NOT NULL DEFAULT '[]';
CREATE TABLE marks (id INTEGER PRIMARY KEY, url INTEGER NOT NULL, relevant INTEGER, at REAL NOT NULL);
CREATE INDEX marks_by_url ON marks (url);

CREATE TABLE once_kept (url INTEGER PRIMARY KEY);
INSERT OR IGNORE INTO once_kept
SELECT p.url FROM pages p JOIN judgements j ON j.page = p.id WHERE j.relevant AND p.duplicate_of IS NULL;

-- A page keeps the concepts that it had, until the next run or rescore finds its mentions.
CREATE TABLE mentions (page INTEGER PRIMARY KEY, about TEXT NOT NULL, concepts TEXT NOT NULL, places TEXT NOT NULL);
INSERT INTO mentions
SELECT page, (SELECT json_group_array(json_extract(value, '$[0]')) FROM json_each(concepts)), concepts, '[]'
FROM judgements;
CREATE TABLE pending_mentions (page INTEGER PRIMARY KEY);
INSERT INTO pending_mentions SELECT id FROM pages WHERE current;

ALTER TABLE judgements RENAME TO old_judgements;
CREATE TABLE judgements (
    page INTEGER PRIMARY KEY, relevance REAL NOT NULL, relevant INTEGER NOT NULL, pagerank REAL,
    link_scores BLOB NOT NULL, label TEXT, probability REAL, boilerplate BLOB NOT NULL DEFAULT x''
);
INSERT INTO judgements SELECT page, relevance, relevant, pagerank, link_scores, label, probability, x''
FROM old_judgements;
DROP TABLE old_judgements;

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, url INTEGER NOT NULL, what TEXT NOT NULL,
    at REAL NOT NULL DEFAULT ((julianday('now') - julianday('1970-01-01')) * 86400), UNIQUE (url, what)
);
UPDATE scoring SET number = number + 1;
"""


def _to_format_2(db: sqlite3.Connection) -> None:
    """Each page keeps its text, and gains all that can be told from the text alone."""
    _execute(db, _TO_FORMAT_2)
    for page, title in db.execute("SELECT id, title FROM pages").fetchall():
        (stored,) = db.execute("SELECT text FROM texts WHERE page = ?", (page,)).fetchone()
        text = zstandard.decompress(stored).decode()
        tokenised = text_words(text)
        markdown, passages = zstandard.compress(markdown_of_text(text).encode()), json.dumps(passages_of_text(text))
        db.execute("UPDATE texts SET markdown = ?, passages = ? WHERE page = ?", (markdown, passages, page))
        db.execute("UPDATE analyses SET blocks = ? WHERE visit = ?", (tokenised.blocks, page))
        fingerprint, sketch = fingerprints_of(title, text, tokenised.words)
        db.execute("UPDATE pages SET fingerprint = ?, sketch = ? WHERE id = ?", (fingerprint, sketch, page))


def _to_format_3(db: sqlite3.Connection) -> None:
    """Two fields of words are new, and empty: a page's second of five, and a link's last of four.

    Format 2 could hold false mentions, such as a comma for a long label, so the next run or rescore finds all again.
    """

    def widened(blob: bytes) -> bytes:
        sizes = np.frombuffer(blob, "<u4")
        return np.insert(sizes, [1, *range(7, len(sizes) + 1, 3)], 0).tobytes()

    db.create_function("widened", 1, widened)
    db.execute("UPDATE analyses SET sizes = widened(sizes)")
    db.execute("INSERT OR IGNORE INTO pending_mentions SELECT id FROM pages WHERE current")


_STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {2: _to_format_2, 3: _to_format_3}  # by the format given


def migrate(db: sqlite3.Connection) -> None:
    """All steps are one transaction, so a record that is not wholly migrated is as it was."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        (pages,) = db.execute("SELECT count(*) FROM pages").fetchone()
        if pages > _WORTH_TELLING:
            logging.getLogger("kgcrawl").warning(f"Upgrading {pages:,} pages to record format {FORMAT_VERSION}.")
        # Triggers hold no data. They go while rows are rewritten, and come back as the current format has them.
        for (trigger,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {trigger}")
        for step in range(version + 1, FORMAT_VERSION + 1):
            _STEPS[step](db)
        for trigger in TRIGGERS:
            db.execute(trigger)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _execute(db: sqlite3.Connection, script: str) -> None:
    """Unlike `executescript`, it leaves the transaction open."""
    for statement in script.split(";"):
        db.execute(statement)
