"""Read a folder of labelled pages: a subfolder for each class, and in it a file for each page."""

import os
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from kgcrawl.classifier.example import Example, example_of
from kgcrawl.classifier.labelled import FEWEST_PAGES, Labelled, Progress, no_progress
from kgcrawl.errors import ClassifierError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.urls import resolve
from kgcrawl.parse.parser_pool import ParseResult, ParserPool, open_parser_pool
from kgcrawl.text.words import BREAK

MOST_CLASSES = 200
_LAYOUT = "give a folder with one subfolder of pages for each class"
_LIMITS = Limits()
_AHEAD = 8  # files in memory for each worker
_NOWHERE = "http://file.invalid/"  # what the links of a page without a URL are resolved against
_ENCODED_URL = re.compile(r"https?(?:%3A|:)%2F%2F", re.IGNORECASE)
_CLUTTER = frozenset({"__macosx", "desktop.ini", "thumbs.db"})
_TEXT_ENDINGS = (".txt", ".text", ".md", ".markdown")
_HTML_ENDINGS = (".html", ".htm", ".xhtml", ".shtml")


class Skipped(NamedTuple):
    """A file that was left out."""

    path: Path
    cause: str


def read_folder(
    folder: Path | str,
    progress: Progress = no_progress,
    on_skip: Callable[[Skipped], object] = lambda skipped: None,
    workers: int | None = None,
) -> Labelled:
    """Parse every page as a crawl would. A file that is no readable page is left out, and `on_skip` hears why."""
    classes = _classes(Path(folder))
    files = [(label, file) for label, subfolder in enumerate(classes.values()) for file in _files(subfolder)]
    _require_pages(classes, [label for label, _ in files], [])
    examples, labels, skips = [], [], []
    with open_parser_pool(workers, None, _LIMITS) as parsers:
        results = _parsed([file for _, file in files], parsers)
        for done, ((label, file), result) in enumerate(zip(files, results, strict=True)):
            if isinstance(found := _example(file, result), Skipped):
                skips.append(found)
                on_skip(found)
            else:
                examples.append(found)
                labels.append(label)
            progress("Reading pages", done, len(files))
    _require_pages(classes, labels, skips)
    progress("Reading pages", len(files), len(files))
    return Labelled(tuple(classes), examples, np.array(labels))


def url_of(file_name: str) -> str:
    """The URL that a file's name spells in percent-encoding, or ""."""
    return (_ENCODED_URL.match(file_name) and resolve(unquote(file_name), _NOWHERE)) or ""


def _classes(folder: Path) -> dict[str, Path]:
    subfolders = [entry for entry in _entries(folder) if entry.is_dir()]
    if len(subfolders) < 2:
        found = f"only one class, '{subfolders[0].name}'" if subfolders else "no subfolders"
        raise ClassifierError(f"{folder} has {found}; {_LAYOUT}, at least two, such as 'relevant' and 'other'")
    if len(subfolders) > MOST_CLASSES:
        raise ClassifierError(f"{folder} has {len(subfolders)} classes, and the limit is {MOST_CLASSES}; merge some")
    classes: dict[str, Path] = {}
    for subfolder in subfolders:
        name = " ".join(unicodedata.normalize("NFC", subfolder.name).split())  # macOS decomposes accents
        if not name or not name.isprintable() or name in classes:
            fault = "names a class twice" if name in classes else "is not readable text"
            raise ClassifierError(f"the name of the folder {str(subfolder)!a} {fault}; rename it")
        classes[name] = subfolder
    return classes


def _entries(folder: Path) -> list[Path]:
    """Less what file managers leave behind, and the pictures and scripts that a browser saves beside a page."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise ClassifierError(f"cannot read the folder {folder}: {error.strerror}; {_LAYOUT}") from None
    pages = [entry.stem for entry in entries if entry.suffix.lower() in _HTML_ENDINGS]
    unwanted = _CLUTTER | {f"{page}{mark}files".lower() for page in pages for mark in "_."}
    return [entry for entry in entries if not entry.name.startswith(".") and entry.name.lower() not in unwanted]


def _files(subfolder: Path) -> list[Path]:
    """At any depth. A folder that links lead to again is read once."""
    files: list[Path] = []
    waiting, seen = deque([subfolder]), set()
    while waiting:
        if (real := os.path.realpath(folder := waiting.popleft())) not in seen:
            seen.add(real)
            for entry in _entries(folder):
                (waiting if entry.is_dir() else files).append(entry)
    return files


def _require_pages(classes: dict[str, Path], labels: list[int], skips: list[Skipped]) -> None:
    for label, (name, folder) in enumerate(classes.items()):
        if (count := labels.count(label)) < FEWEST_PAGES:
            lost = next((f" ({skip.path.name}: {skip.cause})" for skip in skips if folder in skip.path.parents), "")
            fault = f"has {'only one' if count else 'no'} readable page{lost}" if count or lost else "is empty"
            cure = f"put at least {FEWEST_PAGES} HTML or text files in {folder}, or remove that folder"
            raise ClassifierError(f"the class '{name}' {fault}; {cure}")


def _parsed(files: list[Path], parsers: ParserPool) -> Iterator[ParseResult]:
    waiting: deque[Future[ParseResult]] = deque()
    for file in files:
        waiting.append(_submit(file, parsers))
        if len(waiting) > _AHEAD * parsers.capacity:
            yield waiting.popleft().result()
    yield from (future.result() for future in waiting)


def _submit(file: Path, parsers: ParserPool) -> Future[ParseResult]:
    try:
        return parsers.submit(_response(file))
    except OSError as error:
        failed: Future[ParseResult] = Future()
        failed.set_result(Failure(_NOWHERE, Reason.ANALYSIS_FAILED, error.strerror or str(error)))
        return failed


def _response(file: Path) -> Response:
    if file.stat().st_size > _LIMITS.response_bytes:
        raise OSError(f"it is larger than {_LIMITS.response_bytes >> 20} MB")
    if not file.is_file():
        raise OSError("it is not a regular file")
    body = file.read_bytes()
    return Response(url_of(file.name) or _NOWHERE, 200, _headers(file, body), body, 0.0, AddressScope.PUBLIC)


def _headers(file: Path, body: bytes) -> tuple[tuple[str, str], ...]:
    """Without a type, the parser goes by the first bytes."""
    if file.suffix.lower() in _TEXT_ENDINGS:
        return (("Content-Type", "text/plain"),)
    if file.suffix.lower() in _HTML_ENDINGS or body.lstrip().startswith(b"<"):
        return (("Content-Type", "text/html"),)
    return ()


def _example(file: Path, result: ParseResult) -> Example | Skipped:
    if isinstance(result, Failure):
        unsupported = result.reason is Reason.UNSUPPORTED_TYPE
        return Skipped(file, "it is not HTML, text, PDF or Word" if unsupported else result.detail)
    if result.lists_sources:
        return Skipped(file, "it is a list of URLs or a feed, not a page")
    if not result.words.replace(BREAK, "").strip():
        return Skipped(file, "it has no text")
    return example_of(url_of(file.name), result)
