"""Take the user's marks, have the other pages judged again, and say what that changed."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from kgcrawl.errors import KgcrawlError
from kgcrawl.explain.model import Question
from kgcrawl.server import explain_worker
from kgcrawl.server.catalog import Catalog, Entry
from kgcrawl.server.following import PATIENCE_SECONDS, FollowedCrawl

_QUESTIONS_AHEAD = 20


@dataclass(frozen=True)
class Effect:
    """How the kept pages have changed since just before the last mark."""

    gained: list[Entry]
    lost: list[Entry]


class Marker:
    """The one way in which a server changes its crawl. On a large crawl marks queue up, and the user goes on."""

    def __init__(self, crawl: FollowedCrawl) -> None:
        self._crawl = crawl
        self._queue: deque[tuple[str, bool | None]] = deque()
        self._judging: asyncio.Task[None] | None = None
        self._before: Catalog | None = None
        self._questions: list[Question] = []
        self._asked_in: int | None = None  # the scoring of those questions; None once a mark has outdated them
        self._left_out = frozenset[int]()  # the pages that had been skipped by then
        self.problem = ""  # why one of the last marks was not taken

    @property
    def is_judging(self) -> bool:
        return bool(self._queue)

    async def mark(self, url: str, relevant: bool | None) -> None:
        if self._judging is None or not self._queue:
            self._before, self.problem = self._crawl.catalog, ""
            self._judging = asyncio.create_task(self._judge())
        self._queue.append((url, relevant))
        await asyncio.wait([self._judging], timeout=PATIENCE_SECONDS)

    def marks(self) -> dict[str, bool]:
        """By URL, the newest first, with those that are still in the queue."""
        marks = dict(reversed(self._crawl.catalog.marks.items()))
        for url, relevant in list(self._queue):
            marks.pop(url, None)
            if relevant is not None:
                marks[url] = relevant
        return dict(reversed(marks.items()))

    async def questions(self, skipped: frozenset[int]) -> list[Question] | None:
        """The open questions, best first; None until there are any. While new ones are slow to come, the old serve."""
        scoring = self._crawl.catalog.scoring
        if self.is_judging:
            return self._open(skipped) or None
        if scoring != self._asked_in or not self._left_out <= skipped or not self._open(skipped):
            fresh = await self._crawl.ask_explainer(explain_worker.questions, _QUESTIONS_AHEAD, skipped)
            if fresh is None:
                return self._open(skipped) or None
            self._questions, self._asked_in, self._left_out = fresh, scoring, skipped
        return self._open(skipped)

    def effect(self, now: Catalog) -> Effect | None:
        """None until a mark is given. Pages that a run has fetched meanwhile do not count."""
        if self._before is None:
            return None
        earlier = self._before.by_url
        changed = [entry for entry in now.ranked if earlier.get(entry.url, entry).kept != entry.kept]
        return Effect([entry for entry in changed if entry.kept], [entry for entry in changed if not entry.kept])

    def _open(self, skipped: frozenset[int]) -> list[Question]:
        entries, marks = self._crawl.catalog.by_url, self.marks()
        unmarked = (question for question in self._questions if question.url in entries and question.url not in marks)
        return [question for question in unmarked if entries[question.url].id not in skipped]

    async def _judge(self) -> None:
        try:
            while taken := list(self._queue):
                await self._save(taken)
                self._asked_in = None
                for _ in taken:
                    self._queue.popleft()
        finally:
            self._queue.clear()  # whatever went wrong, the next mark starts afresh

    async def _save(self, marks: list[tuple[str, bool | None]]) -> None:
        try:
            self.problem = await self._crawl.in_explainer(explain_worker.take_marks, marks) or self.problem
        except KgcrawlError as error:
            self.problem = str(error)
        with suppress(KgcrawlError, OSError):  # the crawl's follower tries again, and tells of it
            await self._crawl.update_catalog()
