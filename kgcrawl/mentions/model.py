"""A mention, as plain data."""

from typing import NamedTuple


class Mention(NamedTuple):
    """A place where a text names a concept."""

    concept: str
    start: int
    end: int
    individual: str | None = None  # the member of the concept that is named, if one is
