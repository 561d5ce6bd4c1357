"""Which bodies are worth downloading, and reading one within a limit."""

from __future__ import annotations

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kgcrawl.fetch.exchange import FetchError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import media_type_of

if TYPE_CHECKING:
    import requests

_CHUNK_BYTES = 64 * 1024
_SNIFFED_BYTES = 1024
_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS

_READABLE = frozenset(
    f"application/{name}"
    for name in (
        *("pdf", "x-pdf", "vnd.openxmlformats-officedocument.wordprocessingml.document"),
        *("xml", "xhtml+xml", "vnd.wap.xhtml+xml", "rss+xml", "x-rss+xml", "atom+xml", "rdf+xml"),
    )
)
_TEXT_WITHOUT_PROSE = frozenset({"text/css", "text/javascript", "text/ecmascript", "text/event-stream"})
# Servers give these to documents and sitemaps as well as to anything else; the first bytes tell.
_VAGUE = ("octet-stream", "download", "/unknown", "gzip", "/x-gunzip", "/zip", "/msword")
_SITEMAP_START = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]|\A(?:\xef\xbb\xbf)?\s*https?://\S+\r?\n")


@dataclass(frozen=True, slots=True)
class BodyLimit:
    """How much of a body a caller takes, counted after decompression."""

    size: int
    sitemap_size: int = 0  # in place of `size`, for a body that begins like a sitemap
    any_type: bool = False
    cut: bool = False  # take the start of a longer body, rather than refuse it


def read_body(reply: requests.Response, limit: BodyLimit) -> bytes:
    """The decompressed body. At no time is much more than the limit held, compressed or not."""
    media_type = media_type_of(reply.headers.get("content-type"))
    doubtful = not limit.any_type and not _is_readable(media_type)
    if doubtful and not media_type.endswith(_VAGUE):
        raise _unsupported(media_type)
    stated = 0 if limit.cut else reply.raw.length_remaining or 0
    if stated > max(limit.size, limit.sitemap_size):
        raise _too_large(limit.size)

    chunks = _chunks(reply)
    body = bytearray()
    _read_beyond(min(_SNIFFED_BYTES, limit.size), body, chunks)
    start = bytes(body[:_SNIFFED_BYTES])
    if doubtful and not _looks_readable(start, reply):
        raise _unsupported(media_type)
    size = limit.sitemap_size if limit.sitemap_size and _SITEMAP_START.search(start) else limit.size
    if stated > size:
        raise _too_large(size)

    _read_beyond(size, body, chunks)
    if len(body) > size and not limit.cut:
        raise _too_large(size)
    del body[size:]
    return bytes(body)


def _read_beyond(size: int, body: bytearray, chunks: Iterator[bytes]) -> None:
    while len(body) <= size and (chunk := next(chunks, None)) is not None:
        body += chunk


def _chunks(reply: requests.Response) -> Iterator[bytes]:
    ends_by_closing = reply.raw.length_remaining is None and not reply.raw.chunked
    if ends_by_closing and reply.headers.get("content-encoding", "").lower() == "gzip":
        return _gzip_to_its_end(reply)
    return reply.iter_content(_CHUNK_BYTES)


def _gzip_to_its_end(reply: requests.Response) -> Iterator[bytes]:
    """Only gzip's own end shows that such a body is whole, and urllib3 does not look for it."""
    with gzip.GzipFile(fileobj=reply.raw) as stream:
        try:
            while chunk := stream.read1(_CHUNK_BYTES):
                yield chunk
        except gzip.BadGzipFile as error:
            if not stream.tell():  # later, it is what some servers append, and browsers ignore
                raise zlib.error from error


def _is_readable(media_type: str) -> bool:
    if media_type.startswith("text/"):
        return media_type not in _TEXT_WITHOUT_PROSE
    return media_type in _READABLE or "/" not in media_type or media_type == "*/*"


def _looks_readable(start: bytes, reply: requests.Response) -> bool:
    """Whether a body of a vague type may be a document. The parser, which sees all of it, has the last word."""
    path = reply.url.partition("?")[0].lower()
    if start.startswith(_ZIP_MAGIC):
        return path.endswith(".docx") or ".docx" in reply.headers.get("content-disposition", "").lower()
    if start.startswith(_GZIP_MAGIC):  # a sitemap, or any archive
        start = zlib.decompressobj(_GZIP_WINDOW).decompress(start, _SNIFFED_BYTES)
    elif path.endswith(".txt"):
        return b"\0" not in start
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"%PDF-", b"http://", b"https://"))


def _too_large(size: int) -> FetchError:
    return FetchError(Reason.TOO_LARGE, f"the body is over the limit of {size:,} bytes")


def _unsupported(media_type: str) -> FetchError:
    return FetchError(Reason.UNSUPPORTED_TYPE, ascii(media_type[:100])[1:-1])
