"""Where bundled files and caches are, and how a file is replaced safely."""

import atexit
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent
_ROOM_FOR_CACHE = 100_000_000  # bytes


def bundled(folder: str) -> Path:
    """`ontologies` or `queries`: inside the package in a wheel, beside it in a checkout."""
    packed = _PACKAGE / "bundled" / folder
    return packed if packed.is_dir() else _PACKAGE.parent / folder


def cache_folder(name: str) -> Path:
    """A folder of things that can be made again. `KGCRAWL_CACHE` moves them all.

    Where that cannot be written to, or is full, it is a temporary one.
    """
    folder = Path(os.environ.get("KGCRAWL_CACHE") or user_cache_path("kgcrawl")) / name
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK) and shutil.disk_usage(folder).free >= _ROOM_FOR_CACHE:
            return folder
    return process_folder(name)


@cache
def process_folder(name: str) -> Path:
    """A private folder that is deleted when the process ends."""
    from tempfile import mkdtemp

    folder = Path(mkdtemp(prefix=f"kgcrawl-{name}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cache
def code_digest(*packages: str) -> bytes:
    """What a cache depends on. A version number would not tell two installations from a repository apart."""
    import hashlib

    sources = sorted(path for package in packages for path in (_PACKAGE / package).glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds, so no reader sees half a file."""
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
