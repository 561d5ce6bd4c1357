"""Where each URL lives. URLs that live together tend to be alike."""

import re
import zlib
from functools import lru_cache

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.checkpoint import Checkpointable

# Four ever narrower groups: the host, the first folder, the folders with numbers left out, and the shape of the name.
HOST, SECTION, FOLDER, SHAPE = range(4)
DIRECTORY, ABOVE, TWO_ABOVE = 4, 5, 6  # the exact folder, and those that hold it
PATH_DEPTH, IS_INDEX = 7, 8
GROUPS = 1 << 20  # groups below a host are hashed into this many, so that they need no table

_NUMBERED = re.compile(r"(?<![^/.])[^/.0-9]*[0-9][^/.]*")
_VALUES = re.compile(r"=[^&;]*")


class UrlGroups(Checkpointable):
    checkpointed = ("groups", "count")

    def __init__(self) -> None:
        self.groups: Array = np.zeros((0, 9), np.int32)
        self.depth: Array = np.zeros(0, np.int32)  # links from a seed
        self.count = 0
        self.hosts: dict[str, int] = {}

    def catch_up(self, urls: list[str]) -> None:
        if len(urls) > self.count:
            self.groups = with_room(self.groups, len(urls))
            self.groups[self.count : len(urls)] = list(map(self._groups_of, urls[self.count :]))
            self.count = len(urls)

    def state(self) -> dict[str, Array]:
        return super().state() | {"hosts": np.frombuffer(" ".join(self.hosts).encode(), np.uint8)}

    def restore(self, arrays: dict[str, Array]) -> None:
        super().restore(arrays)
        self.hosts = {name: number for number, name in enumerate(arrays["hosts"].tobytes().decode().split())}

    def _groups_of(self, url: str) -> tuple[int, ...]:
        address, _, query = url.partition("?")
        directory, _, name = address.rpartition("/")
        host, section, folder, lineage = _directory(directory)
        name = _NUMBERED.sub("#", name)
        shape = name if "#" in name or query else name.partition(".")[2] or "*" * bool(name)
        shaped = _group(f"{folder}/{shape}?{query and _VALUES.sub('', query)}")
        is_index = not query and (not name or name.startswith("index."))
        return self.hosts.setdefault(host, len(self.hosts)), section, folder, shaped, *lineage, is_index


@lru_cache(maxsize=4096)
def _directory(address: str) -> tuple[str, int, int, tuple[int, ...]]:
    host, _, path = address.partition("://")[2].partition("/")
    section, folder = _group(f"{host}:{path.partition('/')[0]}"), _group(f"{host}#{_NUMBERED.sub('#', path)}")
    names = path.split("/") if path else []
    lineage = (_group("/".join([host, *names[: max(0, len(names) - up)]])) for up in range(3))
    return host, section, folder, (*lineage, len(names))


def _group(name: str) -> int:
    return zlib.crc32(name.encode()) % GROUPS
