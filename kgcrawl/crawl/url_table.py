"""Every URL that a crawl knows, numbered, with what the record says of it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from kgcrawl.arrays import with_room
from kgcrawl.fetch.reasons import Reason
from kgcrawl.relevance.url_groups import HOST, UrlGroups
from kgcrawl.store.rows import Url


class UrlTable:
    """Kept as columns, since there may be millions of rows."""

    def __init__(self, url_groups: UrlGroups, stored: Iterable[list[list[Any]]] = ()) -> None:
        self.url_groups = url_groups
        self.ids: dict[str, int] = {}
        self.addresses: list[str] = []
        self.depths: list[int] = []
        self.parents: list[int | None] = []
        self.max_scopes: list[int] = []
        self.reasons: list[Reason | None] = []
        self.redirects: dict[int, int] = {}
        self._keys: dict[int, str] = {}
        self._unsaved: set[int] = set()
        for columns in stored:
            self._load(*columns)
        self._placed = 0
        self.place()

    def __len__(self) -> int:
        return len(self.addresses)

    def add(self, address: str, key: str, depth: int, parent: int | None, max_scope: int) -> int:
        url = self._append(address, key, depth, parent, max_scope)
        self.reasons.append(Reason.WAITING)
        self._unsaved.add(url)
        return url

    def place(self) -> None:
        """Tell the strategy's arrays about the URLs added since the last call."""
        self.url_groups.catch_up(self.addresses)
        self.url_groups.depth = with_room(self.url_groups.depth, len(self))
        self.url_groups.depth[self._placed : len(self)] = self.depths[self._placed :]
        self._placed = len(self)

    def set_reason(self, url: int, reason: Reason | None) -> None:
        if self.reasons[url] is not reason:
            self.reasons[url] = reason
            self._unsaved.add(url)

    def set_way(self, url: int, depth: int, parent: int | None) -> None:
        self.depths[url], self.parents[url] = depth, parent
        if url < self._placed:
            self.url_groups.depth[url] = depth
        self._unsaved.add(url)

    def set_max_scope(self, url: int, max_scope: int) -> None:
        self.max_scopes[url] = int(max_scope)
        self._unsaved.add(url)

    def set_redirect(self, url: int, target: int | None) -> None:
        if target is not None:
            self.redirects[url] = target
        elif self.redirects.pop(url, None) is None:
            return
        self._unsaved.add(url)

    def chain(self, url: int) -> list[int]:
        """A URL and those that it is known to redirect to, until they end or come round again."""
        chain = [url]
        while (url := self.redirects.get(url, url)) not in chain:
            chain.append(url)
        return chain

    def destination(self, url: int) -> int:
        return self.chain(url)[-1]

    def host(self, url: int) -> int:
        return int(self.url_groups.groups[url, HOST])

    def seeds(self) -> list[int]:
        return [url for url, parent in enumerate(self.parents) if parent is None]

    def on_host(self, host: int) -> list[int]:
        found: list[int] = np.flatnonzero(self.url_groups.groups[: len(self), HOST] == host).tolist()
        return found

    def take_unsaved(self) -> list[Url]:
        rows = list(map(self._row, sorted(self._unsaved)))
        self._unsaved.clear()
        return rows

    def _load(self, *columns: list[Any]) -> None:
        numbers, addresses, keys, depths, parents, max_scopes, reasons, redirects = columns
        self.ids.update(
            zip([key or address for key, address in zip(keys, addresses, strict=True)], numbers, strict=True)
        )
        self.addresses += addresses
        self.depths += depths
        self.parents += parents
        self.max_scopes += max_scopes
        self.reasons += map({reason.value: reason for reason in Reason}.get, reasons)
        self._keys.update((url, key) for url, key in zip(numbers, keys, strict=True) if key)
        self.redirects.update((url, to) for url, to in zip(numbers, redirects, strict=True) if to is not None)

    def _append(self, address: str, key: str, depth: int, parent: int | None, max_scope: int) -> int:
        url = len(self.addresses)
        if key == address:
            key = address  # one string, not two
        else:
            self._keys[url] = key
        self.ids[key] = url
        self.addresses.append(address)
        self.depths.append(depth)
        self.parents.append(parent)
        self.max_scopes.append(int(max_scope))
        return url

    def _row(self, url: int) -> Url:
        reason = self.reasons[url]
        way = self.depths[url], self.parents[url], self.max_scopes[url]
        return Url(
            url, self.addresses[url], self._keys.get(url), *way, reason and reason.value, self.redirects.get(url)
        )
