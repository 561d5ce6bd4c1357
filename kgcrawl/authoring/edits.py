"""Tell whether the user has edited a file that kgcrawl wrote, and keep such work when the file is written again."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path

_SEAL = "(kgcrawl {} seal {})"
_DIGITS = 16


def blank_seal(command: str) -> str:
    """A writer puts this wherever its format has room for a comment, and `sealed` fills it in."""
    return _SEAL.format(command, "0" * _DIGITS)


def sealed(data: bytes, command: str) -> bytes:
    digest = hashlib.sha256(data).hexdigest()[:_DIGITS]
    return data.replace(blank_seal(command).encode(), _SEAL.format(command, digest).encode())


def is_untouched(path: Path, command: str) -> bool:
    """Whether the file is as `command` wrote it. Git may have changed its line ends."""
    data = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""
    seal = re.search(re.escape(blank_seal(command)).replace("0", "[0-9a-f]").encode(), data)
    return bool(seal and sealed(data.replace(seal[0], blank_seal(command).encode()), command) == data)


def back_up(path: Path) -> Path:
    """Copy it to FILE.bak, FILE.2.bak and so on, as an older backup may be all that is left of some work."""
    data = path.read_bytes()
    copies = (path.with_name(name) for name in numbered(path.name, ".", ".bak"))
    copy = next(copy for copy in copies if not copy.exists() or (copy.is_file() and copy.read_bytes() == data))
    shutil.copyfile(path, copy)
    return copy


def numbered(stem: str, joint: str = "", ending: str = "") -> Iterator[str]:
    """A name, and then the same with 2, 3 and so on."""
    yield stem + ending
    yield from (f"{stem}{joint}{number}{ending}" for number in count(2))
