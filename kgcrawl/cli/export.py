"""`kgcrawl export`."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from kgcrawl.cli.options import CrawlFolder
from kgcrawl.cli.output import tell
from kgcrawl.errors import ExportError
from kgcrawl.export.request import Format

_KILLED_BY = 128  # a shell adds the signal's number to this


def export(
    folder: CrawlFolder,
    format: Annotated[Format | None, typer.Option(help="Default: by the file's ending, or else jsonl.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Default: standard output. A .gz file is compressed. For markdown, a folder.",
        ),
    ] = None,
    relevant: Annotated[
        bool, typer.Option("--relevant", help="Only relevant pages: no duplicates, junk or pages that have gone.")
    ] = False,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only pages that are new or changed since then, as 2026-03-01.")
    ] = None,
    language: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Only pages in this language, such as de. Repeatable.")
    ] = None,
) -> None:
    """Write a crawl's pages, passages, graph or responses in a standard format.

    \b
    Examples:
      kgcrawl export crawl --format jsonl --relevant > corpus.jsonl
      kgcrawl export crawl --format markdown --relevant --output corpus
      kgcrawl export crawl --format passages --since 2026-03-01 > passages.jsonl
      kgcrawl export crawl --format owl --output results.owl
    """
    tidy_up_when_terminated()
    from kgcrawl.export.files import export as write

    path = None if output == Path("-") else output
    if format is Format.WARC and not path and sys.stdout.isatty():
        raise ExportError("a WARC holds raw bytes, which are not for a terminal; give --output a file")
    warnings = write(folder, format, path or sys.stdout.buffer, relevant=relevant, since=since, language=language or ())
    sys.stdout.buffer.flush()
    for warning in warnings:
        tell(f"warning: {warning}")
    if path:
        tell(f"Wrote {path}.")
    elif format is Format.OWL:
        tell("Protégé will ask where the imported ontology is. With --output, a catalog is written that tells it.")


def tidy_up_when_terminated() -> None:
    """Left to itself, SIGTERM would end the process with its unfinished work still there."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, frame: sys.exit(_KILLED_BY + number))
