"""Keep the record's mentions in step with its texts and its topic."""

from array import array
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import NamedTuple

from kgcrawl.mentions.model import PageMentions
from kgcrawl.mentions.pool import FinderPool, PageText
from kgcrawl.store.pages import text_of
from kgcrawl.store.record import Record
from kgcrawl.store.writer import Writer

_PENDING = """
SELECT p.id, p.title, j.boilerplate
FROM pending_mentions pending CROSS JOIN pages p ON p.id = pending.page CROSS JOIN judgements j ON j.page = p.id
WHERE pending.page > ? ORDER BY pending.page LIMIT ?
"""
_BATCH = 8  # pages for a worker at a time
_BATCHES_FOR_A_WORKER = 3
_TICK = 0.1  # seconds


class _Batch(NamedTuple):
    pages: list[int]
    texts: list[PageText]
    found: Future[list[PageMentions]]


class MentionUpdater:
    """Finds the mentions of the pages that are new, or whose text, boilerplate or topic has changed.

    It goes through them once, in order. Call it inside a transaction.
    """

    def __init__(self, record: Record, finders: FinderPool) -> None:
        self._record, self._finders, self._writer = record, finders, Writer(record)
        self._sent: deque[_Batch] = deque()
        self._last_sent = 0

    def update(self, tick: Callable[[], None] = lambda: None) -> None:
        """Return when no page is left. `tick` is called often, and may raise to give up."""
        while self._send(least=1):
            self._save(self._room, tick)
        self._save(0, tick)

    def keep_up(self) -> None:
        """The same, but a few pages may be left with the workers. While they are busy, pages wait to fill a batch."""
        self._save(self._room)
        while self._send(least=self._batch_size if self._sent else 1):
            self._save(self._room)

    @property
    def _batch_size(self) -> int:
        return _BATCH if self._finders.workers else 1

    @property
    def _room(self) -> int:
        return _BATCHES_FOR_A_WORKER * self._finders.workers

    def _send(self, least: int) -> bool:
        rows = self._record.db.execute(_PENDING, (self._last_sent, self._batch_size)).fetchall()
        if len(rows) < least:
            return False
        texts = [PageText(title, text_of(self._record, page), _spans(edges)) for page, title, edges in rows]
        self._sent.append(_Batch([page for page, _, _ in rows], texts, self._finders.submit(texts)))
        self._last_sent = rows[-1][0]
        return True

    def _save(self, most_left: int, tick: Callable[[], None] = lambda: None) -> None:
        """Save the batches that are done, and wait for more if too many are left."""
        while self._sent and (len(self._sent) > most_left or self._sent[0].found.done()):
            tick()
            while wait([self._sent[0].found], _TICK).not_done:
                tick()
            pages, texts, future = self._sent.popleft()
            found = self._finders.read(texts) if future.exception() else future.result()  # a worker may be lost
            for page, mentions in zip(pages, found, strict=True):
                self._writer.save_mentions(page, mentions)


def _spans(boilerplate: bytes) -> list[tuple[int, int]]:
    edges = array("I", boilerplate)
    return list(zip(edges[::2], edges[1::2], strict=True))
