"""The groups that each URL belongs to by its spelling, from its host down. URLs in one group tend to be alike."""

import re
import zlib
from functools import lru_cache

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.checkpoint import Checkpointable

# The columns of `UrlGroups.groups`, with what they mean for https://example.org/docs/v2/net/auth-ldap.html?page=3
HOST = 0  # example.org
FOLDER = 1  # /docs/#/net, with numbers left out
SHAPE = 2  # /docs/#/net/auth-ldap.html?page, with numbers and the query's values left out
PREFIX = 3  # /docs/v2/net/auth, the first word of the name
DIRECTORY, ABOVE, TWO_ABOVE = 4, 5, 6  # /docs/v2/net, /docs/v2 and /docs
EDITIONS = 7  # /docs/*/net/auth-ldap.html, the same page in any version or language; 0 if the path names neither
ACTION = 8  # ?page: a namespace such as a wiki's Special:, or else the last parameter, or else the last name
# These two are no groups:
PATH_DEPTH = 9  # 3, the number of folders
IS_TOOL = 10  # whether it is spelled like the edit, history or login links of well-known software
_COLUMNS = 11
GROUPS = 1 << 20  # groups below a host are hashed into this many, so that they need no table

_NUMBERED = re.compile(r"(?<![^/.])[^/.0-9]*[0-9][^/.]*")
_VALUES = re.compile(r"=[^&;]*")
_NAME_BREAK = re.compile(r"[-_.]")
_NAMESPACE = re.compile(r"(?:/|\btitle=)([^/:?&=]+):[^_]")
_TOOL = re.compile(
    r"""[?&] (?: (?:action|do) = (?:edit|history|info|raw|diff|revisions|backlink|login|register|print)\b
               | (?:oldid|diff|redlink|printable|returnto|replytocom) = | redirect=no )
      | [/=]Special:""",
    re.VERBOSE,
)
_EDITION = re.compile(
    r"""(?<![^/]) (?: (?:ar|cs|da|de|el|en|es|fa|fi|fr|he|hu|id|it|ja|ko|nl|pl|pt|ro|ru|sv|th|tr|uk|vi|zh)
                      (?:[-_][A-Za-z]{2,4})?
                    | v?\d{1,2}(?:\.(?:\d{1,2}|x))+ | v\d{1,2} | latest | stable | current | devel ) (?![^/])""",
    re.VERBOSE,
)


class UrlGroups(Checkpointable):
    """A row of groups for each URL, by its number."""

    checkpointed = ("groups", "count")

    def __init__(self) -> None:
        self.groups: Array = np.zeros((0, _COLUMNS), np.int32)
        self.depth: Array = np.zeros(0, np.int32)  # links from a seed
        self.count = 0
        self.hosts: dict[str, int] = {}

    def extend(self, urls: list[str]) -> None:
        """Add the rows of the next URLs."""
        if urls:
            self.groups = with_room(self.groups, self.count + len(urls))
            self.groups[self.count : self.count + len(urls)] = list(map(self._groups_of, urls))
            self.count += len(urls)

    def state(self) -> dict[str, Array]:
        return super().state() | {"hosts": np.frombuffer(" ".join(self.hosts).encode(), np.uint8)}

    def restore(self, arrays: dict[str, Array]) -> None:
        super().restore(arrays)
        self.hosts = {name: number for number, name in enumerate(arrays["hosts"].tobytes().decode().split())}

    def _groups_of(self, url: str) -> tuple[int, ...]:
        path, _, query = url.partition("?")
        directory, _, name = path.rpartition("/")
        host, folder, lineage, any_edition, depth = _directory(directory)
        unnumbered = _NUMBERED.sub("#", name)
        kind = unnumbered if "#" in unnumbered or query else name.partition(".")[2] or "*" * bool(name)
        parameters = query and _VALUES.sub("", query)
        return (
            self.hosts.setdefault(host, len(self.hosts)),
            folder,
            _group(f"{folder}/{kind}?{parameters}"),
            _group(f"{lineage[0]}/{_NAME_BREAK.split(name, 1)[0]}"),
            *lineage,
            any_edition and _group(f"{any_edition}/{name}?{query}"),
            _action(host, url, f"?{parameters.rpartition('&')[2]}" if query else name or directory.rpartition("/")[2]),
            depth,
            bool(query or ":" in path[len("https://") + len(host) :]) and bool(_TOOL.search(url)),
        )


@lru_cache(maxsize=4096)
def _directory(url: str) -> tuple[str, int, tuple[int, ...], int, int]:
    """The host, FOLDER, the three exact folders, the folder in any edition, and PATH_DEPTH."""
    host, _, path = url.partition("://")[2].partition("/")
    folder = _group(f"{host}#{_NUMBERED.sub('#', path)}")
    names = path.split("/") if path else []
    lineage = tuple(_group("/".join([host, *names[: max(0, len(names) - up)]])) for up in range(3))
    any_edition, editions = _EDITION.subn("*", path)
    return host, folder, lineage, editions and _group(f"{host}*{any_edition}"), len(names)


def _action(host: str, url: str, ending: str) -> int:
    if url.count(":") > host.count(":") + 1 and (namespace := _NAMESPACE.search(url, url.index(host) + len(host))):
        return _group(f"{host} {namespace[1]}:")
    return 0 if ending.startswith("index.") else _group(f"{host} {ending}")


def _group(name: str) -> int:
    return zlib.crc32(name.encode()) % GROUPS
