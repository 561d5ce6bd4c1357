"""What a request gives: a response of any status, or a failure with its reason."""

import re
from dataclasses import dataclass

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import resolve

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
_RAW_BYTE = re.compile("[\x80-\xff]")


@dataclass(frozen=True)  # with slots, it would be several times slower to pickle
class Response:
    """A server's answer, of any status."""

    url: str
    status: int
    headers: tuple[tuple[str, str], ...]  # as sent, less cookies; one character for each byte (Latin-1)
    body: bytes  # decompressed
    fetched_at: float  # seconds since the epoch
    address_scope: AddressScope  # of the address that answered
    rendered: bool = False  # the body is the page as a browser left it, after its scripts ran

    def header(self, name: str) -> str | None:
        """The first header of this name, in any case."""
        return next(iter(self.header_values(name)), None)

    def header_values(self, name: str) -> list[str]:
        wanted = name.lower()
        return [value for key, value in self.headers if key.lower() == wanted]

    @property
    def media_type(self) -> str:
        """Such as `text/html`; empty if the server names none."""
        return media_type_of(self.header("content-type"))

    @property
    def redirect(self) -> str | None:
        """Where a redirect leads. None for any other status, and where Location is no http or https URL."""
        return redirect_target(self.url, self.status, self.header("location"), routes=self.rendered)

    @property
    def moved_for_good(self) -> bool:
        return self.status in (301, 308)

    @property
    def retry_after(self) -> float | None:
        """The seconds for which the server asks to be left alone."""
        value = (self.header("retry-after") or "").strip()
        if re.fullmatch(r"[0-9]{1,18}(\.[0-9]*)?", value):
            return float(value)
        until = _epoch(value)
        if until is None:
            return None
        return max(0.0, until - (_epoch(self.header("date")) or self.fetched_at))  # by its clock, which may be wrong


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a URL gave no usable response."""

    url: str
    reason: Reason
    detail: str = ""
    retry: bool = False  # whether a later attempt may go better
    retry_after: float | None = None
    local: bool = False  # the fault is on our side, such as a lost network, and says nothing of the URL or its host


def redirect_target(url: str, status: int, location: str | None, routes: bool = False) -> str | None:
    if status not in REDIRECT_STATUSES or not location:
        return None
    # Escaping byte by byte keeps raw UTF-8, and raw GBK too, as the server meant it.
    return resolve(_RAW_BYTE.sub(lambda byte: f"%{ord(byte[0]):02X}", location), url, routes=routes)


def media_type_of(content_type: str | None) -> str:
    return re.split(r"[;,\s]", (content_type or "").strip(), maxsplit=1)[0].lower()


def status_failure(response: Response) -> Failure | None:
    """The failure that a status stands for; None for a success, a 304 or a redirect that leads somewhere."""
    url, status = response.url, response.status
    detail = f"HTTP {status}"
    if 200 <= status < 300 or status == 304 or response.redirect:
        return None
    if status in REDIRECT_STATUSES:
        return Failure(url, Reason.BAD_REDIRECT, f"{detail} without an http or https Location")
    if status in (404, 410):
        return Failure(url, Reason.GONE, detail)
    reason = Reason.BUSY if status in (429, 503) else Reason.HTTP_ERROR
    retry = status in (408, 425, 429) or (500 <= status < 600 and status not in (501, 505))
    return Failure(url, reason, detail, retry, response.retry_after)


def _epoch(date: str | None) -> float | None:
    if not date:
        return None
    from http.cookiejar import http2time  # type: ignore[attr-defined]  # too heavy an import for workers

    try:
        seconds: float | None = http2time(date)
    except ValueError:
        return None
    return seconds
