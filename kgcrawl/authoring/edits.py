"""Tell whether the user has edited a file that kgcrawl wrote, and keep such work when the file is written again."""

import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from kgcrawl.ontology.seals import is_sealed


def is_untouched(path: Path, *kinds: str) -> bool:
    """Whether the file is as kgcrawl wrote it, with a seal of one of these kinds."""
    data = path.read_bytes() if path.is_file() else b""
    return any(is_sealed(data, kind) for kind in kinds)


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
