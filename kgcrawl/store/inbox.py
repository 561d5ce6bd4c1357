"""Responses that have arrived and are not recorded yet, so that a crash does not make a server send them again.

Each lies in a numbered file, which is written over once its response is in the record.
"""

import json
import os
import zlib
from contextlib import suppress
from itertools import count
from pathlib import Path
from struct import Struct

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Response

INBOX_FOLDER = "inbox"
_FRAME = Struct("<QI")  # the length and the checksum of what follows


class Inbox:
    """Hands out the files. The process that fetches writes them."""

    def __init__(self, crawl_folder: Path) -> None:
        self._folder = crawl_folder.absolute() / INBOX_FOLDER
        self._free: list[str] = []
        self._left: dict[str, tuple[str, Response]] = {}  # by an earlier run
        self._names = count()
        for path in self._folder.glob("[0-9]*"):
            if (response := kept_in(path)) and response.url not in self._left:
                self._left[response.url] = str(path), response
            else:
                self._free.append(str(path))

    def left_over(self) -> list[str]:
        """The addresses whose responses an earlier run left. Some may be recorded already."""
        return list(self._left)

    def discard(self, address: str) -> None:
        self._free.append(self._left.pop(address)[0])

    def take_left_over(self, address: str) -> tuple[str, Response] | None:
        return self._left.pop(address, None)

    def take_file(self) -> str:
        if self._free:
            return self._free.pop()
        with suppress(OSError):  # then `keep` fails too, and says so
            self._folder.mkdir(exist_ok=True)
        return next(str(path) for name in self._names if not (path := self._folder / str(name)).exists())

    def give_back(self, path: str) -> None:
        self._free.append(path)

    def tidy(self) -> None:
        """Only what is still unrecorded stays."""
        with suppress(OSError):
            for path in self._free:
                Path(path).unlink(missing_ok=True)
            self._folder.rmdir()


def keep(response: Response, path: str) -> bool:
    """Whether it could be written. The file is not cut short first, which would make some file systems flush it."""
    about = [response.url, response.status, response.headers, response.fetched_at, response.address_scope]
    data = json.dumps(about).encode() + b"\n" + response.body
    try:
        with open(path, "wb", opener=_without_truncating) as file:
            file.write(_FRAME.pack(len(data), zlib.crc32(data)) + data)
    except OSError:
        return False
    return True


def _without_truncating(path: str, flags: int) -> int:
    return os.open(path, flags & ~os.O_TRUNC, 0o666)


def kept_in(path: Path) -> Response | None:
    """None if it was not written whole."""
    try:
        stored = path.read_bytes()
        length, checksum = _FRAME.unpack(stored[: _FRAME.size].ljust(_FRAME.size))
        data = stored[_FRAME.size :][:length]
        about, _, body = data.partition(b"\n")
        url, status, headers, fetched_at, address_scope = json.loads(about)
        response = Response(url, status, tuple(map(tuple, headers)), body, fetched_at, AddressScope(address_scope))
    except (OSError, ValueError, TypeError):
        return None
    return response if zlib.crc32(data) == checksum else None
