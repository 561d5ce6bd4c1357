"""A crawl's URLs by number, and their numbers by key, in a third of the memory of a list and a dictionary."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

import numpy as np

_MOST_RECENT = 100_000


class UrlIndex:
    """The keys in recent use are in a dictionary, and all others in a sorted array of their hashes."""

    def __init__(self) -> None:
        self._text, self._ends = bytearray(), array("q", [0])
        self._keys: dict[int, str] = {}  # where the key is not the URL itself
        self._recent: dict[str, int] = {}
        self._hashes = array("q")  # sorted, up to those of the URLs that have no entry in `_numbers` yet
        self._numbers = array("i")

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, url_id: int) -> str:
        return self._text[self._ends[url_id] : self._ends[url_id + 1]].decode()

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def own_key(self, url_id: int) -> str | None:
        """None if the URL is its own key."""
        return self._keys.get(url_id)

    def find(self, key: str) -> int | None:
        """The number of the URL with this `url_key`, which all its spellings share."""
        if (url_id := self._recent.get(key)) is not None or not self._numbers:
            return url_id
        count, wanted = len(self._numbers), hash(key)
        place = bisect_left(self._hashes, wanted, 0, count)
        while place < count and self._hashes[place] == wanted:
            url_id = self._numbers[place]
            if (self._keys.get(url_id) or self[url_id]) == key:
                self._remember(key, url_id)
                return url_id
            place += 1
        return None

    def add(self, url: str, key: str) -> int:
        url_id = len(self._hashes)
        self._text += url.encode()
        self._ends.append(len(self._text))
        self._hashes.append(hash(key))
        if key != url:
            self._keys[url_id] = key
        self._remember(key, url_id)
        return url_id

    def extend(self, urls: Sequence[str], own_keys: Sequence[str | None]) -> None:
        """Add many at once. They are found after `sort`."""
        self._keys.update((url_id, key) for url_id, key in enumerate(own_keys, len(self)) if key)
        encoded = list(map(str.encode, urls))
        self._ends.extend(islice(accumulate(map(len, encoded), initial=len(self._text)), 1, None))
        self._text += b"".join(encoded)
        self._hashes.extend([hash(key or url) for key, url in zip(own_keys, urls, strict=True)])

    def sort(self) -> None:
        self._numbers.extend(range(len(self._numbers), len(self)))
        hashes, numbers = np.frombuffer(self._hashes, np.int64), np.frombuffer(self._numbers, np.int32)
        order = hashes.argsort(kind="stable")  # quick where most are in order
        hashes[:], numbers[:] = hashes[order], numbers[order]
        self._recent.clear()

    def _remember(self, key: str, url_id: int) -> None:
        if len(self._recent) >= _MOST_RECENT:
            self.sort()
        self._recent[key] = url_id
