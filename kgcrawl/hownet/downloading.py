"""Download one file, with a progress bar and limits on time and size. A download that breaks off is resumed."""

import sys
import time
from http import HTTPStatus
from pathlib import Path

import requests
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

from kgcrawl.errors import HowNetError, SettingsError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.exchange import Exchange, FetchError
from kgcrawl.fetch.http import HttpFetcher
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import redirect_target
from kgcrawl.fetch.seeds import parse_seed
from kgcrawl.fetch.urls import origin
from kgcrawl.hownet.sources import MAX_BYTES

TIMEOUT_SECONDS = 15.0
MIN_BYTES_PER_SECOND = 10_000
MOST_ATTEMPTS = 10  # in one call, while each of them gets further

_CHUNK_BYTES = 64 * 1024
_NEVER = float("-inf")


def download_file(url: str, target: Path, timeout: float = TIMEOUT_SECONDS) -> None:
    """Raises a HowNetError that holds the cause alone. What has come stays beside `target`, for the next call."""
    try:
        source = parse_seed(url)
    except SettingsError as error:
        raise HowNetError("it is not a valid address") from error
    logins = {origin(source.url): source.credentials} if source.credentials else None
    limits = Limits(response_seconds=timeout, connect_seconds=timeout)
    part = _PartFile(target)
    with HttpFetcher(limits=limits, credentials=logins) as fetcher, _progress() as progress:
        download = _Download(fetcher, part, progress)
        for attempts_left in reversed(range(MOST_ATTEMPTS)):
            had = part.resumable_size
            try:
                download.follow(source.url)
                break
            except FetchError as error:
                if not part.resumable_size:
                    part.discard()
                if part.resumable_size <= had or error.reason is not Reason.CONNECTION_FAILED or not attempts_left:
                    raise HowNetError(download.cause_of(error)) from error
    part.finish()


class _PartFile:
    """The start of a file, and the server's name for that version of it (an ETag or a date)."""

    def __init__(self, target: Path) -> None:
        self._target = target
        self.path = target.with_name(f"{target.name}.part")
        self._version = target.with_name(f"{target.name}.version")

    @property
    def resumable_size(self) -> int:
        return self.path.stat().st_size if self.path.exists() and self._version.exists() else 0

    def resume_headers(self) -> dict[str, str]:
        """With If-Range, a server whose file has changed sends the new one whole."""
        if not self.resumable_size:
            return {}
        return {"Range": f"bytes={self.resumable_size}-", "If-Range": self._version.read_text("latin-1")}

    def restart(self, reply: requests.Response) -> None:
        self.discard()
        tag = reply.headers.get("etag", "")
        version = tag if tag.startswith('"') else reply.headers.get("last-modified")  # If-Range takes no weak tag
        if version and "content-encoding" not in reply.headers:
            self._version.write_text(version, "latin-1")

    def finish(self) -> None:
        self.path.replace(self._target)
        self.discard()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._version.unlink(missing_ok=True)


class _Download:
    def __init__(self, fetcher: HttpFetcher, part: _PartFile, progress: Progress) -> None:
        self._fetcher, self._part, self._progress = fetcher, part, progress
        self._task = progress.add_task("", total=None)
        self._timeout = fetcher.limits.response_seconds
        self._last_arrival = _NEVER

    def follow(self, url: str) -> None:
        """One attempt, through any redirects."""
        max_scope = AddressScope.LINK_LOCAL  # the user named the first address
        for _ in range(1 + self._fetcher.limits.redirects):
            headers = {"Accept": "*/*", "Accept-Encoding": "identity", **self._part.resume_headers()}
            with self._fetcher.stream(url, max_scope, MAX_BYTES, headers) as (reply, exchange):
                if target := redirect_target(url, reply.status_code, reply.headers.get("location")):
                    url, max_scope = target, exchange.address_scope.reach
                elif self._is_wrong_range(reply):
                    self._part.discard()
                else:
                    self._save(reply, exchange)
                    return
        raise FetchError(Reason.TOO_MANY_REDIRECTS, "it redirects too often")

    def cause_of(self, error: FetchError) -> str:
        cause = error.detail
        if error.reason is Reason.TOO_SLOW:
            drips = time.monotonic() - self._last_arrival < self._timeout
            slow, silent = f"it came at under {MIN_BYTES_PER_SECOND // 1000} kB/s", f"no answer for {self._timeout:g} s"
            cause = slow if drips else silent
        if kept := self._part.resumable_size:
            cause += f"; the next try goes on from {kept / 1e6:.1f} MB"
        return cause

    def _is_wrong_range(self, reply: requests.Response) -> bool:
        start = self._part.resumable_size
        if reply.status_code == HTTPStatus.PARTIAL_CONTENT:
            return not reply.headers.get("content-range", "").startswith(f"bytes {start}-")
        return bool(start) and reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE

    def _save(self, reply: requests.Response, exchange: Exchange) -> None:
        if reply.status_code == HTTPStatus.OK:
            self._part.restart(reply)
        elif reply.status_code != HTTPStatus.PARTIAL_CONTENT:
            raise FetchError(Reason.HTTP_ERROR, f"the server answered {reply.status_code}")
        if self._progress.disable and self._last_arrival == _NEVER:
            print("Downloading HowNet; this is done once.", file=sys.stderr, flush=True)
        with self._part.path.open("ab") as file:
            while True:
                size, to_come = file.tell(), reply.raw.length_remaining
                if size + (to_come or 0) > MAX_BYTES:
                    raise FetchError(Reason.TOO_LARGE, f"it is over {MAX_BYTES >> 20} MiB")
                self._progress.update(self._task, completed=size, total=size + to_come if to_come else None)
                if not (chunk := reply.raw.read1(_CHUNK_BYTES, decode_content=True)):
                    return
                file.write(chunk)
                self._extend_deadline(exchange)

    def _extend_deadline(self, exchange: Exchange) -> None:
        """A slow line may take its time, but one that falls silent or only drips is given up."""
        self._last_arrival = time.monotonic()
        earned = exchange.received / MIN_BYTES_PER_SECOND
        exchange.seconds = self._timeout + min(earned, self._last_arrival - exchange.started)


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = ("Downloading HowNet", BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
