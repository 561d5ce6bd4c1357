"""What duplicates are recognised by: a page's title and its whole visible text.

Two pages are near-duplicates when they have the same title and the same wording, and a date or a number differs in no
more than a few sentences. Nothing is taken as a share of the page, so a large template cannot hide a distinct article.

A sketch holds a digest of the title and the wording, then 128 bits of which each sentence with a number flips one. The
bits in which two sketches differ count the sentences in which the pages do.
"""

import re
from hashlib import blake2b
from zlib import crc32

DIGEST_BYTES = 8
BITS_BYTES = 16
_LEAST_TEXT = 40  # bytes, without spaces
_LEAST_WORDING = 250  # in a shorter page, the number may be the very point: "Slide 3"
_MOST_CHANGED = 3  # sentences
_DIGITS = b"0123456789"
_DATE_WORDS = re.compile(
    (
        "Mon(?:day)?|Tue(?:sday)?|Wed(?:nesday)?|Thu(?:rsday)?|Fri(?:day)?|Sat(?:urday)?|Sun(?:day)?|Jan(?:uary)?|"
        "Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|"
        "Dec(?:ember)?|AM|PM|1st|2nd|3rd|0th|1th|2th|3th|4th|5th|6th|7th|8th|9th|星期...|周..."
    ).encode()
)


def prints_of(title: str, visible: str) -> tuple[bytes, bytes]:
    """`Document.fingerprint` and `Document.sketch`."""
    text = visible.encode().replace(b". ", b".\n").replace("。".encode(), b".\n").translate(None, b" ")
    whole = text.translate(None, b"\n")
    if len(whole) < _LEAST_TEXT:
        return b"", b""
    return _digest(title, whole), _sketch(title, text)


def are_near(bits: bytes, other: bytes) -> bool:
    """For sketches with one digest. A changed sentence flips two bits: the old one's and the new one's."""
    return (int.from_bytes(bits) ^ int.from_bytes(other)).bit_count() <= 2 * _MOST_CHANGED


def _sketch(title: str, text: bytes) -> bytes:
    plain: list[bytes] = []
    numbered: list[bytes] = []
    for sentence, bare in zip(text.split(b"\n"), text.translate(None, _DIGITS).split(b"\n"), strict=True):
        (plain if len(sentence) == len(bare) else numbered).append(sentence)
    wording = b"".join(plain) + _DATE_WORDS.sub(b"", b"".join(numbered)).translate(None, _DIGITS + b",.")
    if len(wording) < _LEAST_WORDING:
        return b""
    bits = 0
    for place, sentence in enumerate(numbered):
        bits ^= 1 << (crc32(sentence, place) % 127)
    return _digest(title, wording) + bits.to_bytes(BITS_BYTES)


def _digest(title: str, text: bytes) -> bytes:
    return blake2b(title.encode() + b"\n" + text, digest_size=DIGEST_BYTES).digest()
