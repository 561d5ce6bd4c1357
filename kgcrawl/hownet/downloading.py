"""Download one file, with a progress bar and limits on time and size."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import requests
import urllib3
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

from kgcrawl.errors import HowNetError
from kgcrawl.hownet.sources import MAX_BYTES
from kgcrawl.version import __version__

TIMEOUT_SECONDS = 15.0
MIN_BYTES_PER_SECOND = 10_000


def download_file(url: str, target: Path, timeout: float = TIMEOUT_SECONDS) -> None:
    """Raises a HowNetError that holds the cause alone."""
    headers = {"User-Agent": f"kgcrawl/{__version__}"}
    try:
        with requests.get(url, headers=headers, stream=True, timeout=timeout) as response:
            if not response.ok:
                raise HowNetError(f"the server answered {response.status_code}")
            _save(response, target, timeout)
    except (requests.Timeout, urllib3.exceptions.TimeoutError) as error:
        raise HowNetError(f"no answer for {timeout:g} s") from error
    except (requests.exceptions.InvalidURL, requests.exceptions.InvalidSchema) as error:
        raise HowNetError("it is not a valid address") from error  # their messages quote it, password and all
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise HowNetError(_root_cause(error)) from error


def _save(response: requests.Response, target: Path, timeout: float) -> None:
    console = Console(stderr=True)
    columns = ("Downloading HowNet", BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    if not console.is_terminal:
        print("Downloading HowNet; this is done once.", file=sys.stderr, flush=True)
    with progress, target.open("wb") as file:
        task = progress.add_task("", total=response.raw.length_remaining)
        for chunk in _chunks(response, timeout):
            progress.advance(task, file.write(chunk))


def _chunks(response: requests.Response, timeout: float) -> Iterator[bytes]:
    """The body as it arrives. A slow line may take its time, but one that only drips is given up."""
    started, size = time.monotonic(), 0
    while chunk := response.raw.read1(2**16, decode_content=True):
        size += len(chunk)
        if size + (response.raw.length_remaining or 0) > MAX_BYTES:
            raise HowNetError(f"it is over {MAX_BYTES >> 20} MiB")
        if time.monotonic() - started > timeout + size / MIN_BYTES_PER_SECOND:
            raise HowNetError(f"it came at under {MIN_BYTES_PER_SECOND // 1000} kB/s")
        yield chunk


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, urllib3.exceptions.IncompleteRead):
        return "it was cut short"
    return getattr(error, "strerror", None) or str(error)
