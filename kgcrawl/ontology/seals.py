"""A digest inside a file that kgcrawl wrote, which shows whether the file has been edited since."""

import hashlib
import re

_SEAL = "(kgcrawl {} seal {})"
_DIGITS = 16


def blank_seal(kind: str) -> str:
    """A writer puts this wherever its format has room for a comment, and `sealed` fills it in."""
    return _SEAL.format(kind, "0" * _DIGITS)


def sealed(data: bytes, kind: str) -> bytes:
    return data.replace(blank_seal(kind).encode(), _seal_of(data, kind))


def is_sealed(data: bytes, kind: str) -> bool:
    """Git may have changed the line ends."""
    seal = re.search(re.escape(blank_seal(kind)).replace("0", "[0-9a-f]").encode(), data)
    if seal is None:
        return False
    return seal[0] == _seal_of(data.replace(b"\r\n", b"\n").replace(seal[0], blank_seal(kind).encode()), kind)


def _seal_of(data: bytes, kind: str) -> bytes:
    return _SEAL.format(kind, hashlib.sha256(data).hexdigest()[:_DIGITS]).encode()
