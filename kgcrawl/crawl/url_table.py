"""Every URL that a crawl knows, numbered, with what the record says of it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.crawl.url_index import UrlIndex
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import origin, server
from kgcrawl.relevance.url_groups import UrlGroups
from kgcrawl.store.rows import Url


class UrlTable:
    """The record's `urls` table in memory. It is kept as columns, by `url_id`, since there may be millions of rows."""

    def __init__(self, url_groups: UrlGroups, stored: Iterable[list[list[Any]]] = ()) -> None:
        self.urls = UrlIndex()
        self.depths: list[int] = []
        self.parents: list[int | None] = []
        self.max_scopes: list[int] = []
        self.reasons: list[Reason | None] = []
        self.redirects: dict[int, int] = {}
        self.hosts: Array = np.zeros(0, np.int32)  # places in `host_names`
        self.host_names: list[str] = []  # as politeness counts hosts
        self._host_numbers = _HostNumbers(self.host_names)
        self._url_groups = url_groups
        self._new: list[str] = []  # the URLs that are not in the arrays yet
        self._unsaved: set[int] = set()
        self._indexed = 0
        for columns in stored:
            self._load(*columns)
        self.urls.sort()

    def __len__(self) -> int:
        return len(self.depths)

    def add(self, url: str, key: str, depth: int, parent: int | None, max_scope: int) -> int:
        """Number a new URL. Call `index_new` after a batch of these."""
        url_id = self.urls.add(url, key)
        self._new.append(url)
        self.depths.append(depth)
        self.parents.append(parent)
        self.max_scopes.append(int(max_scope))
        self.reasons.append(Reason.WAITING)
        self._unsaved.add(url_id)
        return url_id

    def index_new(self) -> None:
        """Enter the URLs added since the last call in the arrays: `hosts`, and those of the link scorer."""
        new, groups = slice(self._indexed, len(self)), self._url_groups
        if new.start < new.stop:
            groups.extend(self._new[groups.count - new.start :])  # a checkpoint may have some already
            groups.depth, self.hosts = with_room(groups.depth, new.stop), with_room(self.hosts, new.stop)
            groups.depth[new] = self.depths[new]
            self.hosts[new] = list(map(self._host_numbers.__getitem__, map(origin, self._new)))
            self._indexed, self._new = new.stop, []

    def set_reason(self, url_id: int, reason: Reason | None) -> None:
        if self.reasons[url_id] is not reason:
            self.reasons[url_id] = reason
            self._unsaved.add(url_id)

    def set_parent(self, url_id: int, parent: int | None, depth: int) -> None:
        self.depths[url_id], self.parents[url_id] = depth, parent
        if url_id < self._indexed:
            self._url_groups.depth[url_id] = depth
        self._unsaved.add(url_id)

    def set_max_scope(self, url_id: int, max_scope: int) -> None:
        self.max_scopes[url_id] = int(max_scope)
        self._unsaved.add(url_id)

    def set_redirect(self, url_id: int, target: int | None) -> None:
        if target is not None:
            self.redirects[url_id] = target
        elif self.redirects.pop(url_id, None) is None:
            return
        self._unsaved.add(url_id)

    def chain(self, url_id: int) -> list[int]:
        """A URL and those that it is known to redirect to, until they end or come round again."""
        chain = [url_id]
        while (url_id := self.redirects.get(url_id, url_id)) not in chain:
            chain.append(url_id)
        return chain

    def destination(self, url_id: int) -> int:
        return self.chain(url_id)[-1]

    def at_depth_zero(self) -> list[int]:
        """The seeds, and what stands for them: their redirects' targets and their sites' first sitemaps."""
        url_ids: list[int] = np.flatnonzero(self._url_groups.depth[: len(self)] == 0).tolist()
        return url_ids

    def seeds(self) -> list[int]:
        return [url_id for url_id in self.at_depth_zero() if self.parents[url_id] is None]

    def on_host(self, host: int) -> list[int]:
        url_ids: list[int] = np.flatnonzero(self.hosts[: len(self)] == host).tolist()
        return url_ids

    def has_reason(self, reasons: Iterable[Reason | None]) -> Array:
        """For every URL, whether it has one of these reasons."""
        return np.fromiter(map(set(reasons).__contains__, self.reasons), bool, len(self))

    def take_unsaved(self) -> list[Url]:
        rows = list(map(self._row, sorted(self._unsaved)))
        self._unsaved.clear()
        return rows

    def _load(self, *columns: list[Any]) -> None:
        url_ids, urls, keys, depths, parents, max_scopes, reasons, redirects = columns
        self.urls.extend(urls, keys)
        self._new += urls
        self.depths += depths
        self.parents += map({parent: parent for parent in parents}.get, parents)  # siblings share one object
        self.max_scopes += max_scopes
        self.reasons += map({reason.value: reason for reason in Reason}.get, reasons)
        self.redirects.update((url_id, to) for url_id, to in zip(url_ids, redirects, strict=True) if to is not None)
        self.index_new()

    def _row(self, url_id: int) -> Url:
        reason = self.reasons[url_id]
        return Url(
            url_id,
            self.urls[url_id],
            self.urls.own_key(url_id),
            self.depths[url_id],
            self.parents[url_id],
            self.max_scopes[url_id],
            reason and reason.value,
            self.redirects.get(url_id),
        )


class _HostNumbers(dict[str, int]):
    """The number of each origin's host. `http` and `https`, with and without `www.`, share one."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._by_name: dict[str, int] = {}

    def __missing__(self, where: str) -> int:
        name = server(where)
        if name not in self._by_name:
            self._by_name[name] = len(self._names)
            self._names.append(name)
        self[where] = self._by_name[name]
        return self[where]
