"""Full-text search of a crawl's pages, by SQLite's FTS5.

The index is a file beside the record. It is derived from the record, and catches up with it before each search.
"""

import json
import os
import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import zstandard

from kgcrawl.errors import QueryError, RecordError
from kgcrawl.paths import process_folder
from kgcrawl.store.pages import JUDGED_PAGES, KEPT, text_of
from kgcrawl.store.record import Record
from kgcrawl.text.words import is_chinese, simplified_character

INDEX_FILE = "search.sqlite"
MOST_TERMS = 64
_INDEX_FORMAT = 2
_TOKENIZER = "porter unicode61 remove_diacritics 2"
_TABLES = (
    f"CREATE VIRTUAL TABLE fulltext USING fts5(title, text, content = '', tokenize = '{_TOKENIZER}')",
    "CREATE TABLE entries (page INTEGER PRIMARY KEY, checksum INTEGER NOT NULL)",
    "CREATE TABLE state (basis TEXT NOT NULL, change INTEGER NOT NULL)",
)
_TEXTS = "SELECT p.id, p.title, t.text FROM pages p JOIN texts t ON t.page = p.id"
_WAIT_SECONDS = 600  # for another process that is building the index
_COMMIT_SECONDS = 0.3  # a search that does not wait for that still waits for a few new pages
_TITLE_WEIGHT = 5.0
_SCORE_UNITS = 10**12  # whole numbers are far quicker to write and to read
# Long lists come as one row of JSON. For each row, a server's thread would wait its turn at the interpreter.
# The LIMIT keeps the subquery apart, as bm25 cannot stand inside an aggregate.
_SCORED = f"""
SELECT json_group_array(page), json_group_array(CAST(score * {_SCORE_UNITS} AS INTEGER)),
       (SELECT json_group_array(rowid) FROM fulltext(:in_title))
FROM (SELECT rowid AS page, -bm25(fulltext, {_TITLE_WEIGHT}, 1) AS score FROM fulltext(:anywhere) LIMIT -1)
"""
_NAMES_A_CONCEPT = """
EXISTS (SELECT 1 FROM mentions m, json_each(m.concepts) named
        WHERE m.page = p.id AND json_extract(named.value, '$[0]') IN (SELECT value FROM json_each(:concepts)))
"""
_CHECKED_AT_FIRST = 20  # pages, against the filters; then ten times as many each time

_APART, _MATCH_START, _MATCH_END = "\x1f", "\x02", "\x03"
_MATCH = re.compile(f"{_MATCH_START}[^{_MATCH_END}]*{_MATCH_END}")
_TERM = re.compile(r'["“”「]([^"“”」]*)(?:["“”」]|$)|([^\s"“”「]+)')
_SNIPPET_LENGTH = 200  # characters
_SNIPPET_LEAD = 50  # before the first match


class IndexNotReadyError(RecordError):
    """The index is being made, or has to be."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A page that has the words."""

    page: int
    url: str
    title: str
    score: float  # BM25
    relevant: bool
    snippet: str
    matches: tuple[tuple[int, int], ...]  # the start and end of each of the words in the snippet


@dataclass(frozen=True)
class Results:
    """The pages that a search has found. Nothing more is read of them until `hits` is asked for."""

    folder: Path
    scores: dict[int, float]  # by page, the best first
    expression: str | None  # for the snippets, if any are wanted

    @cached_property
    def hits(self) -> list[Hit]:
        with Record(self.folder) as record, record.transaction():
            return [_hit(record, page, score, self.expression) for page, score in self.scores.items()]

    def only(self, pages: Iterable[int]) -> "Results":
        return replace(self, scores={page: self.scores[page] for page in pages})


@dataclass(frozen=True)
class Filters:
    """What a page must be, besides having the words. None allows any."""

    concepts: Collection[str] | None = None  # it names one of these
    relevant: bool | None = None


def search(
    folder: Path,
    words: str,
    filters: Filters | None = None,
    limit: int | None = 10,
    snippets: bool = True,
    index: Path | None = None,
) -> Results:
    """The pages that have all the words, and each phrase in quotes. Those that have them in the title come first.

    An `index`, as `update_index` gave it, is read as it is: if it would have to be waited for, that is an error.
    """
    expression = _expression(words)
    with Record(folder) as record, _reading(record, index):
        row = record.db.execute(_SCORED, {"anywhere": expression, "in_title": f"title : ({expression})"}).fetchone()
        pages, units, in_title = map(json.loads, row)
        score_of = dict(zip(pages, units, strict=True))
        pages.sort(key=score_of.__getitem__, reverse=True)
        pages.sort(key=set(in_title).__contains__, reverse=True)
        found = islice(_passing(record, pages, filters or Filters()), limit)
        scores = {page: score_of[page] / _SCORE_UNITS for page in found}
    return Results(folder, scores, expression if snippets else None)


def has_words(text: str, words: str) -> bool:
    """Whether one text, such as a passage, has all the words and phrases."""
    return bool(_matches(text, _expression(words)))


def snippet_of(text: str, words: str) -> str:
    return _snippet(text, _expression(words))[0]


def update_index(folder: Path) -> Path:
    with Record(folder) as record:
        return _updated(record)


@contextmanager
def _reading(record: Record, index: Path | None) -> Iterator[None]:
    """A transaction of the record, with the index attached to it."""
    if index:
        record.db.execute(f"PRAGMA busy_timeout = {1000 * _COMMIT_SECONDS:.0f}")
    try:
        record.db.execute("ATTACH ? AS search", (str(index or _updated(record)),))
        with record.transaction():
            if index and not _can_extend(record, record.db):
                raise IndexNotReadyError(f"{index} has to be made again")
            yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise IndexNotReadyError("another process is making the search index; try again") from error
        raise


def _expression(words: str) -> str:
    """Every term is quoted, so that nothing that a user types is read as FTS5's syntax."""
    terms = [phrase or word for phrase, word in _TERM.findall(words)]
    terms = [prepared for term in terms if any(map(str.isalnum, prepared := _prepared(term)))]
    if not terms:
        raise QueryError('there is no word to search for; give some words, or a "phrase in quotes"')
    if len(terms) > MOST_TERMS:
        raise QueryError(f"a search may have {MOST_TERMS} words or phrases, and this has {len(terms):,}")
    return " ".join('"{}"'.format(term.replace('"', " ")) for term in terms)


def _passing(record: Record, pages: list[int], filters: Filters) -> Iterator[int]:
    """In their order, and a few at a time: a common word is on every page, and mostly only the first are wanted."""
    conditions = ["p.id = given.value", "p.current"]
    if filters.relevant is not None:
        conditions.append(KEPT if filters.relevant else f"NOT {KEPT}")
    if filters.concepts is not None:
        conditions.append(_NAMES_A_CONCEPT)
    tables = "pages p" if filters.relevant is None else JUDGED_PAGES
    where = " AND ".join(conditions)
    query = f"SELECT json_group_array(p.id) FROM json_each(:pages) given CROSS JOIN {tables} WHERE {where}"
    concepts = json.dumps(list(filters.concepts or ()))
    start, size = 0, _CHECKED_AT_FIRST
    while some := pages[start : start + size]:
        (passed,) = record.db.execute(query, {"pages": json.dumps(sorted(some)), "concepts": concepts}).fetchone()
        yield from filter(set(json.loads(passed)).__contains__, some)
        start, size = start + size, 10 * size


def _hit(record: Record, page: int, score: float, expression: str | None) -> Hit:
    query = f"SELECT u.url, p.title, {KEPT} FROM {JUDGED_PAGES} WHERE p.id = ?"
    url, title, kept = record.db.execute(query, (page,)).fetchone()
    snippet, matches = _snippet(text_of(record, page), expression) if expression else ("", ())
    return Hit(page, url, title, round(score, 4), bool(kept), snippet, matches)


def _snippet(text: str, expression: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The stretch of the text that has the most of the different words."""
    matches = _matches(text, expression.replace('" "', '" OR "'))  # some may be in the title alone

    def variety(first: int) -> int:
        near = matches[first : first + MOST_TERMS]
        reach = near[0][0] + _SNIPPET_LENGTH - _SNIPPET_LEAD
        return len({text[start:end].lower() for start, end in near if end <= reach})

    first_start, first_end = matches[max(range(len(matches)), key=variety)] if matches else (0, 0)
    start = max(0, first_start - _SNIPPET_LEAD, text.rfind("\n", 0, first_start) + 1)
    if start and not text[start - 1].isspace():
        start = text.find(" ", start, first_start) + 1 or start
    end = min(len(text), max(start + _SNIPPET_LENGTH, first_end))
    if end < len(text):
        end = max(text.rfind(" ", max(first_end, end - _SNIPPET_LEAD), end), 0) or end
    inside = tuple((a - start, b - start) for a, b in matches if start <= a and b <= end)
    return re.sub(r"\s", " ", text[start:end]), inside


def _matches(text: str, expression: str) -> list[tuple[int, int]]:
    """The index has no texts, so FTS5 is asked again about this one alone."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE page USING fts5(text, tokenize = '{_TOKENIZER}')")
        db.execute("INSERT INTO page VALUES (?)", (_prepared(text),))
        row = db.execute(
            "SELECT highlight(page, 0, ?, ?) FROM page(?)", (_MATCH_START, _MATCH_END, expression)
        ).fetchone()
    marked = _MATCH.finditer(row[0].replace(_APART, "") if row else "")
    return [(match.start() - 2 * count, match.end() - 2 * count - 2) for count, match in enumerate(marked)]


class _Characters(dict[int, str]):
    """What each character is indexed as. A Chinese one is a word, so that any run of them is found as a phrase."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character) in ("Cc", "Cs"):
            character = " "
        elif character == "\u00ad":  # a soft hyphen, as a mark that FTS5 drops without ending the word
            character = "\u0301"
        elif len(usual := unicodedata.normalize("NFKC", character)) == 1:
            character = usual
        if is_chinese(character) or "\u3040" <= character <= "\u30ff":
            character = f"{_APART}{simplified_character(character)}{_APART}"
        self[code] = character
        return character


_CHARACTERS = _Characters()
_NOT_PLAIN = re.compile("[^ -~]+")  # translating a whole English text would take as long as indexing it


def _prepared(text: str) -> str:
    """Without _APART, it has a character for each of the text's."""
    return _NOT_PLAIN.sub(lambda found: found[0].translate(_CHARACTERS), text.replace("\n", " "))


def _updated(record: Record) -> Path:
    """The index's file, once it has every page of the record."""
    path = record.folder / INDEX_FILE
    with record.transaction():
        if path.is_file():
            with _connected(path) as db:
                if _state(db) == _wanted_state(record) and _last_page(db, "entries", "page") == _last_page(record.db):
                    return path
        if not os.access(record.folder, os.W_OK):
            path = process_folder("search") / f"{record.crawl_id}.sqlite"
        with _connected(path) as db, db:
            db.execute("BEGIN IMMEDIATE")
            _catch_up(record, db)
    return path


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, isolation_level=None, timeout=_WAIT_SECONDS)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        raise RecordError(f"cannot use {path} ({error}); free some space, or delete it: it is made again") from error


def _catch_up(record: Record, db: sqlite3.Connection) -> None:
    if not _can_extend(record, db):
        for table in ("fulltext", "entries", "state"):
            db.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in _TABLES:
            db.execute(statement)
    new_pages = record.db.execute(f"{_TEXTS} WHERE p.id > ? ORDER BY p.id", (_last_page(db, "entries", "page"),))
    for page, title, stored in new_pages:
        text = zstandard.decompress(stored).decode()
        db.execute(
            "INSERT INTO fulltext (rowid, title, text) VALUES (?, ?, ?)", (page, _prepared(title), _prepared(text))
        )
        db.execute("INSERT INTO entries VALUES (?, ?)", (page, _checksum(title, stored)))
    db.execute("DELETE FROM state")
    db.execute("INSERT INTO state VALUES (?, ?)", _wanted_state(record))


def _can_extend(record: Record, db: sqlite3.Connection) -> bool:
    """FTS5 cannot forget a text that it has not kept, so after one is rewritten the index is made anew."""
    state = _state(db)
    if state is None or state[0] != _wanted_state(record)[0]:
        return False
    # The last page tells of a record that was put back from a copy and went another way.
    changed = "p.url IN (SELECT url FROM changes WHERE id > ? AND what = 'page')"
    last = _last_page(db, "entries", "page")
    if last and not record.db.execute("SELECT 1 FROM pages WHERE id = ?", (last,)).fetchone():
        return False
    for page, title, stored in record.db.execute(f"{_TEXTS} WHERE {changed} OR p.id = ?", (state[1], last)):
        known = db.execute("SELECT checksum FROM entries WHERE page = ?", (page,)).fetchone()
        if known and known[0] != _checksum(title, stored):
            return False
    return True


def _state(db: sqlite3.Connection) -> tuple[str, int] | None:
    is_made = db.execute("PRAGMA table_info(state)").fetchone()
    return db.execute("SELECT * FROM state").fetchone() if is_made else None


def _wanted_state(record: Record) -> tuple[str, int]:
    (change,) = record.db.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()
    return f"{_INDEX_FORMAT} {record.crawl_id}", change


def _last_page(db: sqlite3.Connection, table: str = "pages", column: str = "id") -> int:
    return int(db.execute(f"SELECT coalesce(max({column}), 0) FROM {table}").fetchone()[0])


def _checksum(title: str, stored_text: bytes) -> int:
    return zlib.crc32(stored_text, zlib.crc32(title.encode()))
