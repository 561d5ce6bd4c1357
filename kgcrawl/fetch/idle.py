"""The connections kept alive between requests: one bounded set for all hosts."""

import threading
import time
from typing import NamedTuple

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.connection import Connection

IDLE_CONNECTIONS = 128  # with the requests in flight, within the 256 open files that macOS allows
_IDLE_SECONDS = 30.0  # routers forget a quiet connection without telling either end


class _Entry(NamedTuple):
    destination: str
    connection: Connection
    since: float


class IdleConnections:
    def __init__(self) -> None:
        self._entries: list[_Entry] = []  # oldest first
        self._lock = threading.Lock()
        self._closed = False

    def take(self, destination: str, max_scope: AddressScope) -> Connection | None:
        """A live connection to the destination, if there is one to an address within the max_scope."""
        while entry := self._pop(destination, max_scope):
            if time.monotonic() - entry.since < _IDLE_SECONDS and entry.connection.is_quiet:
                return entry.connection
            entry.connection.close()
        return None

    def keep(self, destination: str, connection: Connection) -> None:
        with self._lock:
            self._entries.append(_Entry(destination, connection, time.monotonic()))
            surplus = self._entries.pop(0) if self._closed or len(self._entries) > IDLE_CONNECTIONS else None
        if surplus:
            surplus.connection.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            entries, self._entries = self._entries, []
        for entry in entries:
            entry.connection.close()

    def _pop(self, destination: str, max_scope: AddressScope) -> _Entry | None:
        with self._lock:
            for index in reversed(range(len(self._entries))):
                entry = self._entries[index]
                if entry.destination == destination and entry.connection.address_scope <= max_scope:
                    return self._entries.pop(index)
        return None
