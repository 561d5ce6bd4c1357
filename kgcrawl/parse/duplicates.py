"""Find the earlier page that a page repeats, in constant time."""

from struct import Struct

from kgcrawl.parse.fingerprints import BITS_BYTES, DIGEST_BYTES, are_near

_ENTRY = Struct(f"q{BITS_BYTES}s")  # a page's id, and the bits of its sketch
_MOST_ENTRIES = 16  # for one digest; a family of pages that differ only in their figures can be endless


class Duplicates:
    """Add the originals, and ask about each new page."""

    def __init__(self) -> None:
        self._same: dict[bytes, int] = {}
        self._similar: dict[bytes, bytes] = {}

    def original(self, fingerprint: bytes, sketch: bytes) -> int | None:
        """The id of the first page added that has the same, or else nearly the same, title and visible text."""
        if fingerprint in self._same:
            return self._same[fingerprint]
        for id, bits in _ENTRY.iter_unpack(self._similar.get(sketch[:DIGEST_BYTES], b"")):
            if are_near(bits, sketch[DIGEST_BYTES:]):
                return int(id)
        return None

    def add(self, id: int, fingerprint: bytes, sketch: bytes) -> None:
        if fingerprint:
            self._same.setdefault(fingerprint, id)
        if sketch:
            entries = self._similar.get(digest := sketch[:DIGEST_BYTES], b"")
            if len(entries) < _MOST_ENTRIES * _ENTRY.size:
                self._similar[digest] = entries + _ENTRY.pack(id, sketch[DIGEST_BYTES:])
