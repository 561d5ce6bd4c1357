"""Finish a future that its holder may have cancelled meanwhile."""

from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")


def settle(future: Future[Result], result: Result) -> None:
    with suppress(InvalidStateError):
        future.set_result(result)


def abort(future: Future[Any], error: BaseException | None) -> None:
    """Make a future raise an error; without one, cancel it."""
    if error is not None:
        with suppress(InvalidStateError):
            future.set_exception(error)
    elif not future.done() and future.cancel():
        future.set_running_or_notify_cancel()  # or else `wait` would not see it
