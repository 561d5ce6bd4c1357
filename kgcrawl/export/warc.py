"""The stored responses as a web archive."""

import re
from collections.abc import Iterable
from http.client import responses
from io import BytesIO
from typing import IO, Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from kgcrawl.fetch.urls import as_iri
from kgcrawl.rdf.terms import timestamp
from kgcrawl.store.pages import response_of
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page
from kgcrawl.version import __version__
from kgcrawl.vocabulary import crawl_iri

# The record keeps a body decoded, so these no longer describe it.
_OF_THE_TRANSFER = ("content-encoding", "transfer-encoding", "content-length")


class _Head(StatusAndHeaders):  # type: ignore[misc]
    """warcio would percent-encode a header that is not ASCII. The record has a character for each byte that came."""

    def to_ascii_bytes(self, filter_func: Any = None) -> bytes:
        return bytes(self.to_bytes(filter_func, "latin-1"))


def write_warc(record: Record, pages: Iterable[Page], stream: IO[bytes], compress: bool = False) -> None:
    """With `compress`, each record is a gzip member of its own, as archives' indexes need."""
    writer = WARCWriter(stream, gzip=compress)
    about = {"software": f"kgcrawl/{__version__}", "isPartOf": crawl_iri(record.crawl_id)}
    writer.write_record(writer.create_warcinfo_record("", about))
    for page in pages:
        headers, body = response_of(record, page.id)
        response = writer.create_warc_record(
            as_iri(page.url),
            "response",
            payload=BytesIO(body),
            length=len(body),
            http_headers=_head(page.status, headers, len(body)),
            warc_headers_dict={"WARC-Date": timestamp(page.fetched_at)},
        )
        writer.write_record(response)


def _head(status: int, headers: Iterable[tuple[str, str]], length: int) -> StatusAndHeaders:
    """Cookies are left out: one may be a session that a seed's password opened."""
    kept = [
        (f"X-Archive-Orig-{name}" if name.lower() in _OF_THE_TRANSFER else name, re.sub("[\r\n]+", " ", value))
        for name, value in headers
        if name.lower() != "set-cookie"
    ]
    status_line = f"{status} {responses.get(status, 'Unknown')}"
    return _Head(status_line, [*kept, ("Content-Length", str(length))], protocol="HTTP/1.1")
