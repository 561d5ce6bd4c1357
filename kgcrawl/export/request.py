"""What a user asks of an export: its format, and which pages go into it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from kgcrawl.errors import ExportError
from kgcrawl.settings import primary_tags

if TYPE_CHECKING:
    from kgcrawl.store.record import Record
    from kgcrawl.store.rows import Page


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    MARKDOWN = "markdown"
    PASSAGES = "passages"
    TURTLE = "turtle"
    NQUADS = "nquads"
    JSONLD = "jsonld"
    OWL = "owl"
    WARC = "warc"


_ENDINGS = {"ttl": "turtle", "nq": "nquads", "nt": "nquads", "ndjson": "jsonl"}


def chosen_format(name: str | None, output: Path | None) -> Format:
    """The one named, or else the one that the file's ending means; jsonl when there is neither."""
    ending = output and Path(output.name.lower().removesuffix(".gz")).suffix[1:]
    try:
        return Format(name or (_ENDINGS.get(ending, ending) if ending else "jsonl"))
    except ValueError:
        fault = f"there is no format {name!r}" if name else f"the name {output} does not tell the format"
        raise ExportError(f"{fault}; give --format one of {', '.join(Format)}") from None


@dataclass(frozen=True)
class PageFilter:
    """Which pages an export holds. By default, all."""

    only_kept: bool = False
    since: float | None = None  # in seconds since 1970
    languages: tuple[str, ...] = ()

    @classmethod
    def of(cls, relevant: bool, since: str | date | None, language: str | Iterable[str]) -> "PageFilter":
        languages = primary_tags((language,) if isinstance(language, str) else tuple(language))
        return cls(relevant, None if since is None else _seconds(since), languages)

    def pages(self, record: "Record") -> "Iterator[Page]":
        from kgcrawl.store.changes import pages_changed_since
        from kgcrawl.store.pages import kept_pages, pages

        found = (kept_pages if self.only_kept else pages)(record)
        if self.since is not None:
            changed = pages_changed_since(record, self.since)
            found = (page for page in found if page.id in changed)
        return (page for page in found if not self.languages or page.language in self.languages)


def _seconds(since: str | date) -> float:
    """A day begins at midnight. A time with no zone is the machine's own, as `date` prints it."""
    try:
        start = datetime.fromisoformat(since.strip()) if isinstance(since, str) else since
        return (start if isinstance(start, datetime) else datetime.combine(start, time())).timestamp()
    except (ValueError, OverflowError, OSError):
        raise ExportError(f"--since takes a date such as 2026-03-01 or 2026-03-01T18:30Z, not {since!r}") from None
