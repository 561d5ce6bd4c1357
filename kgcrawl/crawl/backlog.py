"""How far fetching may run ahead of recording and learning.

A connection that waited until its page was recorded would be idle a third of the time in a fast crawl. So it is free
once its response is in the inbox, where a crash does not lose it.
"""

from collections.abc import Callable, Sized

from kgcrawl.crawl.answers import Request
from kgcrawl.crawl.courier import Courier
from kgcrawl.store.inbox import Inbox

_PAGES_FOR_EACH = 20  # visited, for each by which learning may trail: early on, every page changes much


class Backlog:
    """It allows none until it is opened."""

    def __init__(self, courier: Courier, visited: Sized) -> None:
        self._courier, self._visited, self._connections = courier, visited, courier.settings.concurrency
        self._inbox: Inbox | None = None

    def open(self, inbox: Inbox, resume: Callable[[str], bool]) -> None:
        """`resume` is given each address whose response the last run left, and says whether it is still wanted."""
        self._inbox = inbox
        for address in inbox.left_over():
            if not resume(address):
                inbox.discard(address)

    def has_room(self, may_queue: bool) -> bool:
        """With `may_queue`, a few requests wait with the courier, so that a free connection is used at once."""
        most = self._most
        queued = min(most, self._connections // 4) if may_queue else 0
        return self._courier.in_flight < self._connections + queued and self._courier.out < self._connections + most

    @property
    def lag(self) -> int:
        """The pages by which the frontier's scores may trail. A choice knows nothing of those in flight anyway."""
        return min(self._courier.out // 2, len(self._visited) // _PAGES_FOR_EACH)

    def prepared(self, request: Request) -> Request:
        """With its place in the inbox, if connections are getting scarce."""
        if self._inbox is None:
            return request
        if left := self._inbox.take_left_over(request.address):
            file, response = left
            return request._replace(
                file=file, response=response if response.address_scope <= request.max_scope else None
            )
        is_crowded = self._most and 2 * self._courier.out >= self._connections
        return request._replace(file=self._inbox.take_file()) if is_crowded else request

    def release(self, request: Request) -> None:
        """No request may be prepared until this one's answer is committed."""
        if self._inbox and request.file:
            self._inbox.give_back(request.file)

    def close(self) -> None:
        if self._inbox:
            self._inbox.tidy()

    @property
    def _most(self) -> int:
        return min(self._connections - 1, len(self._visited) // _PAGES_FOR_EACH) if self._inbox else 0
