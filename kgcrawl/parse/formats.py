"""Tell what a response is, from its Content-Type and, where that says little, from its first bytes."""

import gzip
import io
import re
import zlib
from dataclasses import replace
from enum import Enum, auto

from w3lib.encoding import read_bom

from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Response
from kgcrawl.parse.extraction import Unreadable, UnsupportedType


class Format(Enum):
    """What has a reader of its own."""

    HTML = auto()
    XHTML = auto()
    WORD = auto()
    TEXT = auto()
    PDF = auto()
    SOURCE_LIST = auto()


_HEAD = 2048
_STRAY_CONTROLS, _CONTROL_SHARE = 4, 0.02  # text may have a few control characters, but not more
_HTML_TYPES = ("text/html", "application/xhtml+xml", "application/vnd.wap.xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
_GENERIC_TYPE = re.compile(r"[^/]*|.*(?:octet-stream|unknown|download|gzip|/\*)")
_BINARY = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
# The first element, after any declarations and comments.
_ROOT = re.compile(r"(?:\s|<\?[^>]*>|<!--.*?-->|<![^>]*>|\]>)*+<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL)
_SOURCE_LIST_ROOTS = ("urlset", "sitemapindex", "rss", "feed")
_HTML_TAG = re.compile(r"<(?:!doctype html|html|head|body|title|meta|script|frameset|div|table|p|h1|br|a)[\s>]", re.I)


def unpacked(response: Response, limits: Limits) -> Response:
    """A gzip file, such as sitemap.xml.gz, stands for what it holds."""
    if not response.body.startswith(b"\x1f\x8b\x08"):
        return response
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(response.body)).read(limits.sitemap_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UnsupportedType(f"a broken gzip file: {error}") from None
    if len(body) > limits.sitemap_bytes:
        raise Unreadable(f"it unpacks to more than {limits.sitemap_bytes} bytes", Reason.TOO_LARGE)
    response = replace(response, body=body)
    if len(body) > limits.response_bytes and format_of(response) is not Format.SOURCE_LIST:
        raise Unreadable(f"it unpacks to more than {limits.response_bytes} bytes", Reason.TOO_LARGE)
    return response


def format_of(response: Response) -> Format:
    media_type, head = response.media_type, _head(response.body)
    if head.lstrip().startswith("%PDF-") or (media_type.endswith("pdf") and "%PDF-" in head):
        return Format.PDF
    if head.startswith("PK\x03\x04") and b"word/document" in response.body:
        return Format.WORD
    root = match[1].lower() if (match := _ROOT.match(head)) else ""
    if root in _SOURCE_LIST_ROOTS or (root == "rdf" and "purl.org/rss/1.0" in head):
        return Format.SOURCE_LIST
    if len(_BINARY.findall(head)) > _STRAY_CONTROLS + _CONTROL_SHARE * len(head) and not _is_wide(response):
        raise UnsupportedType(f"binary data, sent as {media_type or 'no type'}")
    if root == "html" and media_type.endswith("xml"):
        return Format.XHTML
    if media_type in _HTML_TYPES or (root == "html" and media_type.endswith(("pdf", "plain"))):
        return Format.HTML
    if media_type in _TEXT_TYPES:
        return Format.TEXT
    if _GENERIC_TYPE.fullmatch(media_type):
        if _HTML_TAG.search(head):
            return Format.HTML
        if not root and not head.startswith(("%!PS", "{\\rtf", '{"')):
            return Format.TEXT
    raise UnsupportedType(media_type or "no type")


def _head(body: bytes) -> str:
    encoding, mark = read_bom(body)
    return body[len(mark or b"") : _HEAD].decode(encoding or "latin-1", "replace")


def _is_wide(response: Response) -> bool:
    return "utf-16" in (response.header("content-type") or "").lower()
