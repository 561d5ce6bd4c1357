"""Recognise pages with the same or nearly the same main text, whatever surrounds it.

A fingerprint is a digest of the text. A sketch is the smallest hashes of its shingles, the runs of three words in it
(bottom-k MinHash), from which the share of shingles that two texts have in common can be estimated. Before them it has
a hash of the page's file name.
"""

import json
import re
import sqlite3
import weakref
from array import array
from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from zlib import crc32

from kgcrawl.text.words import BREAK

NEAR = 0.78  # the Jaccard index from which texts are near-duplicates; one changed word in 24 gives this
NEAR_BY_NAME = 0.65  # for pages with one file name, such as a locale in which only the headings are translated
_NO_NAME = re.compile(r"(?:index|default|home|main|readme)?(?:\.\w+)?|[\W\d]*(?:\.\w+)?", re.IGNORECASE)
_SKETCH_HASHES = 128
_HASH_RANGE = 1 << 32
_FINGERPRINT_BYTES = 8
_LEAST_BYTES = 40  # of a text that can have a duplicate at all
_LEAST_WORDS = 50  # in a shorter text, the title or one number may be the very point: "Slide 3"
_INDEXED_HASHES = 8  # the smallest of a sketch, under each of which its page is filed
_LEAST_SHARED = 3  # of those; texts that are NEAR share fewer in under one case of 500
_MOST_FILED = 32  # pages under one hash; a phrase that a whole site has tells none of its pages apart
_IDS = 1 << 31
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -24000;
CREATE TABLE pages (id INTEGER PRIMARY KEY, fingerprint BLOB, sketch BLOB);
CREATE INDEX pages_by_fingerprint ON pages (fingerprint);
CREATE TABLE filed (entry INTEGER PRIMARY KEY);  -- a hash times _IDS, plus the id of a page that has it
"""


def fingerprints_of(title: str, text: str, words: str, url: str = "") -> tuple[bytes, bytes]:
    """`Document.fingerprint` and `Document.sketch`. `words` are the text's, as `tokenise` gives them."""
    whole = text.encode().translate(None, b" \n\t")
    if len(whole) < _LEAST_BYTES:
        return b"", b""
    tokens = words.replace(BREAK, "").encode().split()
    if len(tokens) < _LEAST_WORDS:
        return _digest(title.encode() + b"\n" + whole), b""
    hashes = list(map(crc32, map(b" ".join, zip(tokens, tokens[1:], tokens[2:], strict=False))))
    # Hashes are spread evenly, so about twice as many as are needed lie under this bound, and only those are sorted.
    bound = 2 * _SKETCH_HASHES * _HASH_RANGE // len(hashes)
    smallest = {value for value in hashes if value < bound}
    smallest = smallest if len(smallest) >= _SKETCH_HASHES else set(hashes)
    return _digest(whole), array("I", [_name_hash(url), *sorted(smallest)[:_SKETCH_HASHES]]).tobytes()


def likeness(sketch: bytes, other: bytes) -> float:
    """An estimate of the share of their shingles that two texts have in common. It is exact for short texts."""
    ours, theirs = array("I", sketch)[1:], array("I", other)[1:]
    # Up to the smaller of the full sketches' last hashes, both are complete.
    limit = min([hashes[-1] for hashes in (ours, theirs) if len(hashes) == _SKETCH_HASHES], default=_HASH_RANGE)
    either = sum(value <= limit for value in {*ours, *theirs})
    return len(set(ours).intersection(theirs)) / either


class Duplicates:
    """An index that finds the earlier page that a page repeats. Add the originals to it.

    It is a temporary database, since dictionaries would take 2 kB of memory for each page.
    """

    def __init__(self, originals: Iterable[tuple[int, bytes, bytes]] = ()) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)  # any thread may collect it
        self._db.executescript(_SCHEMA)
        weakref.finalize(self, self._db.close)
        self._add_all(originals)

    def original(self, fingerprint: bytes, sketch: bytes) -> int | None:
        """The lowest id of a page that has the same main text, or else nearly the same."""
        (same,) = self._db.execute("SELECT min(id) FROM pages WHERE fingerprint = ?", (fingerprint,)).fetchone()
        if same is not None:
            return int(same)
        filed = f"SELECT entry - ?1 FROM filed WHERE entry BETWEEN ?1 AND ?1 + {_IDS - 1} LIMIT {_MOST_FILED}"
        shared = Counter([page for value in _smallest(sketch) for (page,) in self._db.execute(filed, (value * _IDS,))])
        for page in sorted(page for page, count in shared.items() if count >= _LEAST_SHARED):
            stored = self._db.execute("SELECT sketch FROM pages WHERE id = ?", (page,)).fetchone()
            if stored and _are_near(stored[0], sketch):
                return int(page)
        return None

    def add(self, id: int, fingerprint: bytes, sketch: bytes) -> None:
        self._add_all([(id, fingerprint, sketch)])

    def remove(self, id: int) -> None:
        self._db.execute("DELETE FROM pages WHERE id = ?", (id,))

    def _add_all(self, pages: Iterable[tuple[int, bytes, bytes]]) -> None:
        entries = array("Q")
        for id, fingerprint, sketch in pages:
            if fingerprint:
                self._db.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?)", (id, fingerprint, sketch))
                entries.extend([value * _IDS + id for value in _smallest(sketch)])
        query = "INSERT OR IGNORE INTO filed SELECT value FROM json_each(?) ORDER BY value"
        self._db.execute(query, (json.dumps(entries.tolist()),))


def are_alike(fingerprint: bytes, sketch: bytes, other_fingerprint: bytes, other_sketch: bytes) -> bool:
    return bool(fingerprint) and (fingerprint == other_fingerprint or _are_near(sketch, other_sketch))


def _are_near(sketch: bytes, other: bytes) -> bool:
    if not (sketch and other):
        return False
    name, other_name = array("I", sketch)[0], array("I", other)[0]
    return likeness(sketch, other) >= (NEAR_BY_NAME if name and name == other_name else NEAR)


def _name_hash(url: str) -> int:
    """Of the last part of its path, with its query; 0 where that says nothing, as in `index.html`."""
    path, mark, query = url.partition("?")
    name = path.rstrip("/").rpartition("/")[2] + mark + query
    return 0 if _NO_NAME.fullmatch(name) else crc32(name.encode())


def _smallest(sketch: bytes) -> "array[int]":
    return array("I", sketch)[1 : 1 + _INDEXED_HASHES]


def _digest(text: bytes) -> bytes:
    return blake2b(text, digest_size=_FINGERPRINT_BYTES).digest()
