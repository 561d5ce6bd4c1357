"""A server's answer. Its head is read as forgivingly as a browser does, and its body by http.client.

Left alone, http.client takes `103 Early Hints` for the answer, drops every header after a malformed one, takes a head
that broke off for a whole one, and spends more on its e-mail parser than the rest of a request costs.
"""

import http.client
import io
import re

from kgcrawl.fetch.exchange import Exchange, FetchError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import values_in

HEAD_BYTES = 256 * 1024
_HEADERS_KEPT = 99
_STATUS = re.compile(r"HTTP/(1\.\S*|0\.9)\s+([1-9]\d\d)(?![!-~])", re.ASCII)
_HEADER = re.compile(r"([!-9;-~]+)[ \t]*:([^\r\n]*)")
_INTERIM = re.compile(rb"HTTP/\S+ +1(?!01)\d\d")
_LENGTH = re.compile(r"[0-9]{1,100}")

Header = tuple[str, str]


class Reply(http.client.HTTPResponse):
    fields: list[Header]  # one character for each byte sent

    def read_head(self, exchange: Exchange) -> None:
        if not self.fp.peek(1):
            raise FetchError(Reason.CONNECTION_FAILED, "the server closed the connection without an answer", True)
        exchange.answered = True
        first, *lines = [line.decode("latin-1").replace("\0", " ") for line in _head_lines(self.fp)]
        if not (start := _STATUS.match(first)):
            raise _invalid()
        self.status, self.fields = int(start[2]), _well_formed(lines)
        self.chunked, self.chunk_left = "chunked" in self.listed("transfer-encoding"), None
        self.length = None if self.chunked else self._stated_length()
        if self.status in (101, 204, 304):
            self.chunked, self.length = False, 0
        wishes = self.listed("connection")
        stays = "keep-alive" in wishes or start[1] not in ("0.9", "1.0")
        self.will_close = "close" in wishes or not stays or self.status == 101
        self.will_close |= self.length is None and not self.chunked

    def values(self, name: str) -> list[str]:
        return values_in(self.fields, name)

    def listed(self, name: str) -> list[str]:
        """The values of a header that is a list, as lower-case items."""
        return [item.strip().lower() for value in self.values(name) for item in value.split(",")]

    def take(self, size: int) -> bytes:
        """The next part of the body, or nothing at its end."""
        part = self.read(size)
        if self.length and not part:
            raise http.client.IncompleteRead(b"")
        return part

    @property
    def leaves_connection_ready(self) -> bool:
        return self.isclosed() and not self.will_close and not self.length

    def _stated_length(self) -> int | None:
        lengths = {int(length) for length in self.listed("content-length") if _LENGTH.fullmatch(length)}
        if len(lengths) > 1:
            raise _invalid()
        return next(iter(lengths), None)

    def _read_next_chunk_size(self) -> int:
        size: int = super()._read_next_chunk_size()  # type: ignore[misc]
        if size < 0:  # which http.client would take as leave to read without end
            raise _invalid()
        return size


def _invalid() -> FetchError:
    return FetchError(Reason.BAD_RESPONSE, "the answer is not valid HTTP")


def _head_lines(stream: io.BufferedReader) -> list[bytes]:
    lines: list[bytes] = []
    room = HEAD_BYTES
    while room > 0:
        line = stream.readline(room)
        room -= len(line)
        if not lines and line.strip() and not line.startswith(b"HTTP/"):
            raise FetchError(Reason.BAD_RESPONSE, "the answer is not HTTP")
        if room and not line.endswith(b"\n"):
            raise FetchError(Reason.CONNECTION_FAILED, "the response broke off in its headers", retry=True)
        if line not in (b"\r\n", b"\n"):
            lines.append(line)
        elif lines and not _INTERIM.match(lines[0]):
            return lines
        else:
            lines.clear()
    raise FetchError(Reason.TOO_LARGE, f"the headers are over the limit of {HEAD_BYTES:,} bytes")


def _well_formed(lines: list[str]) -> list[Header]:
    headers: list[Header] = []
    for line in lines:
        if header := _HEADER.match(line):
            headers.append((header[1], header[2].strip(" \t")))
        elif headers and line.startswith((" ", "\t")):
            folded = line.strip(" \t\r\n").replace("\r", " ")
            headers[-1] = headers[-1][0], f"{headers[-1][1]} {folded}".strip(" ")
    if len(headers) > _HEADERS_KEPT:  # a flood of one kind, such as Set-Cookie, must not push out the others
        return list({header[0].lower(): header for header in headers}.values())[:_HEADERS_KEPT]
    return headers
