"""Which bodies are worth downloading, and reading one within a limit."""

import zlib
from dataclasses import dataclass

from kgcrawl.fetch.exchange import FetchError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.reply import Reply
from kgcrawl.fetch.response import media_type_of

_CHUNK_BYTES = 256 * 1024
_SNIFFED_BYTES = 1024
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_MEMBERS = 64

_READABLE = frozenset(
    f"application/{name}"
    for name in ("pdf", "x-pdf", "xml", "xhtml+xml", "vnd.wap.xhtml+xml", "rss+xml", "x-rss+xml", "atom+xml", "rdf+xml")
) | {"application/vnd.openxmlformats-officedocument.wordprocessingml.document"}
_TEXT_WITHOUT_PROSE = frozenset({"text/css", "text/javascript", "text/ecmascript", "text/event-stream"})
# Servers give these to PDFs and sitemaps as well as to anything else; the first bytes tell.
_VAGUE = ("octet-stream", "download", "/unknown", "gzip", "/x-gunzip")


@dataclass(frozen=True, slots=True)
class Wanted:
    """What a caller wants of a body."""

    size: int  # after decompression
    any_type: bool = False
    cut: bool = False  # take the start of a longer body, rather than refuse it


def read_body(reply: Reply, url: str, wanted: Wanted) -> bytes:
    """The decompressed body. At no time is much more than `wanted.size` held, compressed or not."""
    media_type = media_type_of(next(iter(reply.values("content-type")), None))
    doubtful = not wanted.any_type and not _is_readable(media_type)
    if doubtful and not media_type.endswith(_VAGUE):
        raise _unsupported(media_type)
    if (reply.length or 0) > wanted.size and not wanted.cut:
        raise _too_large(wanted)
    coding = _coding(reply)
    start = _read(reply, _SNIFFED_BYTES) if doubtful else b""
    if doubtful and not _looks_readable(_decoded(start, coding, _SNIFFED_BYTES, whole=False), url):
        raise _unsupported(media_type)
    sent = start + _read(reply, wanted.size + 1 - len(start))
    if len(sent) > wanted.size and not wanted.cut:
        raise _too_large(wanted)
    body = _decoded(sent, coding, wanted.size + 1, whole=len(sent) <= wanted.size)
    if len(body) > wanted.size and not wanted.cut:
        raise _too_large(wanted)
    return body[: wanted.size]


def _is_readable(media_type: str) -> bool:
    if media_type.startswith("text/"):
        return media_type not in _TEXT_WITHOUT_PROSE
    return media_type in _READABLE or "/" not in media_type or media_type == "*/*"


def _looks_readable(start: bytes, url: str) -> bool:
    if start.startswith(_GZIP_MAGIC):  # a sitemap, or any archive
        start = _inflate(start, _SNIFFED_BYTES, whole=False)
    elif url.partition("?")[0].lower().endswith(".txt"):
        return b"\0" not in start
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"%PDF-", b"http://", b"https://"))


def _read(reply: Reply, size: int) -> bytes:
    chunks = []
    while size > 0 and (chunk := reply.take(min(size, _CHUNK_BYTES))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


def _coding(reply: Reply) -> str | None:
    """Like a browser, ignore nonsense such as `Content-Encoding: utf-8`."""
    named = reply.listed("content-encoding")
    codings = [coding for coding in named if coding in ("gzip", "x-gzip", "deflate")]
    if len(codings) > 1 or "br" in named or "zstd" in named:
        raise FetchError(Reason.BAD_RESPONSE, "the body is compressed in a way that was not asked for")
    return codings[0] if codings else None


def _decoded(data: bytes, coding: str | None, size: int, whole: bool) -> bytes:
    # Some servers name gzip and send plain text.
    compressed = data and coding and (coding == "deflate" or data.startswith(_GZIP_MAGIC))
    return _inflate(data, size, whole) if compressed else data


def _inflate(data: bytes, size: int, whole: bool) -> bytes:
    """At most `size` bytes. A stream that stops short is noticed."""
    inflated = b""
    for _ in range(_GZIP_MEMBERS):
        has_header = data.startswith(_GZIP_MAGIC) or (data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0)
        stream = zlib.decompressobj(32 + zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        try:
            inflated += stream.decompress(data, size - len(inflated))
        except zlib.error as error:
            raise FetchError(Reason.BAD_RESPONSE, "the compressed body is corrupt") from error
        if whole and not stream.eof and len(inflated) < size:
            raise FetchError(Reason.CONNECTION_FAILED, "the compressed body broke off", retry=True)
        data = stream.unused_data
        if len(inflated) >= size or not data.startswith(_GZIP_MAGIC):
            return inflated
    raise FetchError(Reason.BAD_RESPONSE, f"the compressed body has over {_GZIP_MEMBERS} parts")


def _too_large(wanted: Wanted) -> FetchError:
    return FetchError(Reason.TOO_LARGE, f"the body is over the limit of {wanted.size:,} bytes")


def _unsupported(media_type: str) -> FetchError:
    return FetchError(Reason.UNSUPPORTED_TYPE, ascii(media_type[:100])[1:-1])
