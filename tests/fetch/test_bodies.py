"""Responses that are large, slow, broken or of no use."""

import gzip
import socket
import sys
import tracemalloc
import zlib

import brotli
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.http import HttpFetcher
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from tests.support.site import Reply, Site

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
TEXT = "<p>软件 and more</p>".encode() * 200
GZIPPED = gzip.compress(TEXT)


def fetch(answer, path="/", **limits):
    with Site(fallback=answer) as site, HttpFetcher(limits=Limits(**limits)) as fetcher:
        return fetcher.fetch(site.url(path), AddressScope.LOOPBACK)


def raw(start, repeated=b"", pause=0.0):
    def answer(request):
        request.wfile.write(start)
        while repeated and not request.server.site.stopped.wait(pause):
            request.wfile.write(repeated)

    return answer


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", GZIPPED),
        ("gzip", GZIPPED + b"\n<!-- served in 3 ms -->"),
        ("gzip", gzip.compress(TEXT[:9]) + gzip.compress(TEXT[9:])),
        ("br", brotli.compress(TEXT)),
        ("zstd", zstandard.compress(TEXT)),
        ("deflate", zlib.compress(TEXT)),
        ("deflate", zlib.compress(TEXT)[2:-4]),
        ("utf-8", TEXT),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("framing", [{}, {"Content-Length": None}], ids=["length", "close"])
def test_bodies_are_decompressed(coding, body, framing):
    response = fetch(Reply(body, headers={"Content-Encoding": coding, **framing}))
    assert (response.body, response.header("content-encoding")) == (TEXT, coding)


@pytest.mark.parametrize(
    "sent",
    [
        CHUNKED + b"1\r\no\r\n1\r\nk\r\n0\r\n\r\n",
        b"HTTP/1.0 200 OK\n\nok",
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK + b"\r\nok",
        OK + b"no colon\r\nBad Name: 1\r\nContent-Length : 2\r\n\r\nok and more",
        OK + b"Set-Cookie: a=1\r\n" * 150 + b"Content-Length: 2\r\n\r\nok and more",
        b"HTTP/1.x 200\xa0OK\r\n\r\nok",
        OK + b"Content-Type: application/pdf\0\r\n\r\nok",
    ],
    ids=range(7),
)
def test_what_a_browser_accepts_is_accepted(sent):
    response = fetch(raw(sent))
    assert (response.status, response.body) == (200, b"ok")


@pytest.mark.parametrize(
    "sent",
    [
        OK + b"Content-Length: 100\r\n\r\nshort",
        CHUNKED + b"5\r\nhello\r\n",
        CHUNKED + b"50\r\nhel",
        OK + b"Content-Encoding: gzip\r\n\r\n" + GZIPPED[:-20],
        OK + b"Content-Type: text/html\r\n",
    ],
    ids=range(5),
)
def test_a_truncated_response_may_be_retried(sent):
    failure = fetch(raw(sent))
    assert (failure.reason, failure.retry) == (Reason.CONNECTION_FAILED, True)


@pytest.mark.parametrize(
    "sent",
    [
        b"SSH-2.0-\x1b[2J\r\n",
        b"HTTP/1.1 \x1b[2J\r\n\r\n",
        OK + b"Content-Encoding: gzip\r\n\r\n" + GZIPPED[:12] + b"\xff" * 50,
        OK + b"Content-Encoding: br\r\n\r\n" + TEXT,
        OK + b"Content-Encoding: gzip\r\n\r\n" + TEXT,
        OK + b"Content-Length: 2\r\nContent-Length: 3\r\n\r\nabc",
    ],
    ids=range(6),
)
def test_nonsense_is_named_without_being_repeated(sent):
    failure = fetch(raw(sent))
    assert failure.reason is Reason.BAD_RESPONSE
    assert failure.detail.isprintable()


def test_any_bytes_give_a_response_or_a_failure(fetcher):
    pieces = [OK, CHUNKED, b"\r\n", b"Content-Length: ", b"-1", b"3", b"Content-Encoding: deflate\r\n", b"Set-Cookie: "]
    with Site() as site:

        @given(st.lists(st.sampled_from(pieces) | st.binary(max_size=8), max_size=8).map(b"".join))
        def check(sent):
            site.fallback = raw(OK + sent)
            answer = fetcher.fetch(site.url(), AddressScope.LOOPBACK)
            assert getattr(answer, "status", None) == 200 or answer.reason in (
                Reason.BAD_RESPONSE,
                Reason.CONNECTION_FAILED,
            )

        check()


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}, {"Content-Encoding": "gzip"}])
def test_the_size_limit_is_exact(headers):
    reply = Reply(GZIPPED if "Content-Encoding" in headers else TEXT, headers=headers)
    assert fetch(reply, response_bytes=len(TEXT)).body == TEXT
    assert fetch(reply, response_bytes=len(TEXT) - 1).reason is Reason.TOO_LARGE


@pytest.mark.parametrize(
    ("start", "repeated"),
    [(OK + b"\r\n", b"x" * 9999), (OK, b"X: y\r\n" * 999), (OK + b"X: ", b"y" * 9999)],
    ids=range(3),
)
def test_an_endless_response_is_refused(start, repeated):
    failure = fetch(raw(start, repeated), response_bytes=2**20)
    assert (failure.reason, failure.retry) == (Reason.TOO_LARGE, False)


def test_a_stated_length_of_many_digits_is_too_large():
    assert fetch(raw(OK + b"Content-Length: " + b"9" * 25 + b"\r\n\r\n")).reason is Reason.TOO_LARGE


def test_a_negative_chunk_size_does_not_lift_the_limit():
    endless = raw(CHUNKED + b"-1\r\n", b"x" * 99999)
    assert fetch(endless, response_bytes=2**20, response_seconds=3).reason is Reason.BAD_RESPONSE


def test_a_gigabyte_of_gzip_is_refused_in_little_memory():
    packer = zlib.compressobj(wbits=31)
    first, megabyte = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    bomb = Reply(first + megabyte * 1023, headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    try:
        assert fetch(bomb).reason is Reason.TOO_LARGE
        assert tracemalloc.get_traced_memory()[1] < 3 * Limits().response_bytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "start", [OK + b"X-Slow: ", OK + b"\r\n", OK + b"Content-Length: 9999\r\n\r\n", CHUNKED + b"fff\r\n"]
)
def test_a_dripping_response_meets_the_deadline(start):
    failure = fetch(raw(start, b"x", 0.02), response_seconds=0.5)
    assert (failure.reason, failure.retry) == (Reason.TOO_SLOW, False)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_silence_meets_the_deadline_and_may_be_retried(scheme):
    with socket.create_server(("127.0.0.1", 0)) as mute, HttpFetcher(limits=Limits(response_seconds=0.3)) as fetcher:
        failure = fetcher.fetch(f"{scheme}://127.0.0.1:{mute.getsockname()[1]}/", AddressScope.LOOPBACK)
    assert (failure.reason, failure.retry) == (Reason.TOO_SLOW, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a server to ignore connections when its queue is full")
def test_a_host_that_takes_no_connection_meets_the_limit_for_connecting():
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
        HttpFetcher(limits=Limits(connect_seconds=0.2, response_seconds=10)) as fetcher,
    ):
        failure = fetcher.fetch(f"http://127.0.0.1:{full.getsockname()[1]}/", AddressScope.LOOPBACK)
    assert (failure.reason, failure.retry) == (Reason.CONNECTION_FAILED, True)


def test_a_status_stands_whatever_its_body():
    assert fetch(raw(b"HTTP/1.1 404 No\r\nContent-Type: image/png\r\n\r\n", b"x" * 9999)).status == 404
    assert fetch(raw(b"HTTP/1.1 302 Go\r\nLocation: /a\r\nContent-Length: 50\r\n\r\n")).redirect.endswith("/a")


@pytest.mark.parametrize("media_type", ["video/mp4", "text/css", "application/json", "application/octet-stream"])
def test_a_body_without_text_is_not_downloaded(media_type):
    failure = fetch(raw(OK + f"Content-Type: {media_type}\r\n\r\n".encode(), bytes(9999)))  # it would be too large
    assert (failure.reason, failure.detail) == (Reason.UNSUPPORTED_TYPE, media_type)


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        *[(name, b"text") for name in (None, "text/plain", "application/pdf", "application/atom+xml")],
        ("application/octet-stream", b"%PDF-1.7" + bytes(5000)),
        ("application/x-gzip", gzip.compress(b"<?xml version='1.0'?><urlset/>")),
    ],
    ids=range(6),
)
def test_pdfs_text_feeds_and_sitemaps_are_downloaded(media_type, body):
    assert fetch(Reply(body, headers={"Content-Type": media_type})).body == body


@pytest.mark.parametrize(
    ("start", "fits"),
    [(b"<?xml version='1.0'?>\n<urlset xmlns='x'>", True), (b"http://a.test/\n", True), (b"<html>", False)],
)
@pytest.mark.parametrize("framing", [{}, {"Content-Length": None}], ids=["length", "close"])
def test_a_sitemap_may_be_larger_than_a_page(start, fits, framing):
    reply = Reply(start.ljust(5000), headers=framing)
    assert (getattr(fetch(reply, response_bytes=2000, sitemap_bytes=5000), "body", None) == reply.body) is fits
    assert fetch(reply, response_bytes=2000, sitemap_bytes=4999).reason is Reason.TOO_LARGE


@pytest.mark.parametrize("coding", ["br", "zstd"])
def test_other_bombs_are_refused_in_little_memory(coding):
    zeros = bytes(64 * 2**20)
    packed = brotli.compress(zeros, quality=2) if coding == "br" else zstandard.compress(zeros)
    tracemalloc.start()
    try:
        failure = fetch(Reply(packed, headers={"Content-Encoding": coding}), response_bytes=2**20)
        assert (failure.reason, tracemalloc.get_traced_memory()[1] < 8 * 2**20) == (Reason.TOO_LARGE, True)
    finally:
        tracemalloc.stop()


def test_endless_compressed_nothing_is_refused():
    endless = raw(OK + b"Content-Encoding: x-gzip\r\n\r\n", gzip.compress(b"") * 100)
    assert fetch(endless, response_bytes=1000, sitemap_bytes=1000).reason is Reason.TOO_LARGE


def test_a_word_document_is_told_from_other_archives():
    archive = Reply(b"PK\x03\x04" + bytes(50), headers={"Content-Type": "application/octet-stream"})
    assert fetch(archive, "/report.docx").body == archive.body
    assert fetch(archive, "/download").reason is Reason.UNSUPPORTED_TYPE
