"""Tables of words, compiled once from a library's data and then read from the cache."""

import marshal
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from kgcrawl.paths import cache_folder, replacing

Value = TypeVar("Value", str, float)


def compiled(name: str, make: Callable[[], dict[str, Value]]) -> dict[str, Value]:
    path = cache_folder("text") / f"{name}.marshal"
    try:
        table: dict[str, Value] = marshal.loads(path.read_bytes())
    except (OSError, EOFError, ValueError):
        table = make()
        with suppress(OSError), replacing(path) as scratch:
            scratch.write_bytes(marshal.dumps(table))
    return table
