"""The user's own verdicts on pages.

A record has one writer. So marks are first left as a request in the crawl's folder, and whoever holds the lock takes
them: a run that is going on, or else the process that left them.
"""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from kgcrawl.crawl.criteria import stored_criteria
from kgcrawl.crawl.judging import save_verdicts
from kgcrawl.crawl.rescoring import best_first
from kgcrawl.crawl.state import CrawlState
from kgcrawl.errors import CrawlError, RecordError, SettingsError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.seeds import parse_seed
from kgcrawl.fetch.urls import resolve, url_key
from kgcrawl.paths import replacing
from kgcrawl.store import history, judgements, pages
from kgcrawl.store.record import InUseError, Record, sole_writer
from kgcrawl.store.rows import Page, Url
from kgcrawl.store.totals import relevant_urls
from kgcrawl.store.writer import Writer

_REQUESTS = "marks-*.json"
_NUMBERS = count()  # these order the requests of one tick of the clock
_PAUSE = 0.05  # seconds between looks at whether a run has taken a request
_MOST_NAMED = 5  # URLs in an error
_HAS_SCHEME = re.compile(r"\W*[a-z]+://", re.IGNORECASE)


@dataclass(frozen=True)
class Marked:
    """What marks did."""

    pages: list[Page]  # that were marked: for a redirect its target, and for a duplicate the copy that stays
    relevant: int  # how many pages are kept now
    gained: list[Page]  # the other pages that became relevant, best first
    lost: list[Page]


def mark(folder: Path, urls: Iterable[str], relevant: bool | None, hownet: str | None = None) -> Marked:
    """Set the verdict on some pages, or clear it with None, and judge all the others again."""
    with Record(folder) as record:
        with record.transaction():
            url_ids, before = _pages_to_mark(record, list(urls), relevant), relevant_urls(record)
            known = record.version()[1]
        with _request(folder, url_ids, relevant) as request:
            _see_taken(request, hownet)
        with record.transaction():
            after = relevant_urls(record)
            changed = (best_first(record, ids.difference(url_ids)) for ids in (after - before, before - after))
            gained, lost = ([page for page in found if page.id <= known] for found in changed)
            marked = [page for url_id in url_ids if (page := pages.page_at(record, url_id))]
            return Marked(marked, len(after), gained, lost)


def mark_in_order(folder: Path, marks: Iterable[tuple[str, bool | None]], hownet: str | None = None) -> list[str]:
    """Set or clear several verdicts, and judge the others again once. It gives why any of the URLs were refused."""
    refusals, requests = [], []
    with Record(folder) as record, ExitStack() as left:
        for url, relevant in marks:
            try:
                requests.append(left.enter_context(_request(folder, _pages_to_mark(record, [url], relevant), relevant)))
            except CrawlError as error:
                refusals.append(str(error))
        for request in requests:  # taking the first takes all
            _see_taken(request, hownet)
    return refusals


def take_marks(state: CrawlState, writer: Writer) -> bool:
    """Record the marks that wait, and judge the pages again. False if there are none. Call it outside a transaction."""
    requests = sorted(state.record.folder.glob(_REQUESTS))
    if not requests:
        return False
    with state.record.transaction():
        writer.note_kept()
        for url_ids, relevant in filter(None, map(_read_request, requests)):
            holding = judgements.marks(state.record)
            for url_id in url_ids:
                if holding.get(url_id) != relevant:
                    writer.add_mark(url_id, relevant)
        state.fit()
        save_verdicts(state, writer)
    for request in requests:
        request.unlink(missing_ok=True)
    return True


def find_urls(record: Record, typed_urls: Iterable[str]) -> list[Url | None]:
    """The crawl's URL for each. A page's IRI, and a URL typed without its scheme, are understood too."""
    keys = list(map(_keys, typed_urls))
    by_key = judgements.urls_with_keys(record, {key for spellings in keys for key in spellings})
    return [next(filter(None, map(by_key.get, spellings)), None) for spellings in keys]


def _keys(typed: str) -> list[str]:
    """A link may lead to what would be refused as a seed, so the text is also read as a link is."""
    typed = typed.strip()
    schemes = [] if _HAS_SCHEME.match(typed) else ["http://", "https://"]
    links = [scheme + typed for scheme in schemes] or [typed]
    urls = [resolve(link, link, routes=True) for link in links]
    with suppress(SettingsError):
        seed = parse_seed(typed).url
        urls = [seed, *(scheme + seed.partition("://")[2] for scheme in schemes), *urls]
    return [url_key(url) for url in urls if url]


def _pages_to_mark(record: Record, urls: list[str], relevant: bool | None) -> list[int]:
    """All the URLs are checked before any is marked."""
    if not urls:
        raise SettingsError("there is no URL to mark")
    url_ids, faults = [], []
    for typed, url in zip(urls, find_urls(record, urls), strict=True):
        if url is None:
            faults.append(f"{parse_seed(typed).url} (never seen)")
            continue
        url_id = _page_behind(record, url)
        reason = None if url_id is None else history.url_row(record, url_id).reason
        if url_id is None:
            faults.append(f"{url.url} ({url.reason or 'no page'})")
        elif relevant and reason in pages.NEVER_KEPT:
            faults.append(f"{url.url} ({reason}, so it is never kept)")
        else:
            url_ids.append(url_id)
    if faults:
        more = f" and {len(faults) - _MOST_NAMED} more" if len(faults) > _MOST_NAMED else ""
        raise CrawlError(f"nothing was marked: there is no page to judge at {', '.join(faults[:_MOST_NAMED])}{more}")
    return list(dict.fromkeys(url_ids))


def _page_behind(record: Record, url: Url) -> int | None:
    """The URL whose page stands for this one: itself, the end of its redirects, or the copy that stays."""
    passed = set()
    while url.reason == Reason.REDIRECTED and url.redirect is not None and url.id not in passed:
        if history.has_page(record, url.id):
            break
        passed.add(url.id)
        url = history.url_row(record, url.redirect)
    return judgements.original_at(record, url.id)


@contextmanager
def _request(folder: Path, url_ids: list[int], relevant: bool | None) -> Iterator[Path]:
    request = folder / _REQUESTS.replace("*", f"{time.time_ns()}-{os.getpid()}-{next(_NUMBERS):09}")
    try:
        with replacing(request) as scratch:
            scratch.write_text(json.dumps([url_ids, relevant]))
    except OSError as error:
        raise RecordError(f"cannot write to {folder} ({error.strerror}); allow writing, or work on a copy") from error
    try:
        yield request
    finally:
        request.unlink(missing_ok=True)


def _read_request(request: Path) -> tuple[list[int], bool | None] | None:
    try:
        url_ids, relevant = json.loads(request.read_text())
    except (OSError, ValueError):  # withdrawn, or cut short by a power failure
        return None
    return url_ids, relevant


def _see_taken(request: Path, hownet: str | None) -> None:
    """Wait for the run that holds the lock to take the request, or take it as soon as none does."""
    folder = request.parent
    while request.exists():
        with ExitStack() as held:
            try:
                held.enter_context(sole_writer(folder))
            except InUseError:
                time.sleep(_PAUSE)
                continue
            record = held.enter_context(Record(folder))
            _take_alone(record, hownet)


def _take_alone(record: Record, hownet: str | None) -> None:
    writer, state = Writer(record), CrawlState(record, stored_criteria(record, hownet))
    has_studied = state.look_back()
    take_marks(state, writer)
    if has_studied and not state.is_small:  # or else the checkpoint and the marks are all that the next command needs
        with record.transaction():
            state.checkpoint(writer)
