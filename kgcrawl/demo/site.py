"""Serve the example magazine on the loopback interface."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from kgcrawl.demo.pages import CONTENT, example_pages

_HOST = "127.0.0.1"


@dataclass(frozen=True)
class _Document:
    content_type: str
    body: bytes


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # the default of 5 stalls a concurrent crawl

    def __init__(self) -> None:
        super().__init__((_HOST, 0), _Handler)
        self.documents = _documents()


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # a crawl that stops hangs up
            super().handle()

    def do_GET(self) -> None:
        document = self.server.documents.get(self.path.partition("?")[0])
        if document is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", document.content_type)
        self.send_header("Content-Length", str(len(document.body)))
        self.end_headers()
        self.wfile.write(document.body)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: the terminal belongs to the crawl."""


@contextmanager
def example_site() -> Iterator[str]:
    """Yield the site's base URL, on a free port."""
    with _Server() as server:
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield f"http://{_HOST}:{server.server_port}"
        finally:
            server.shutdown()


def _documents() -> dict[str, _Document]:
    pages = {page.path: _Document(f"text/html; charset={page.charset}", page.render()) for page in example_pages()}
    return pages | {"/robots.txt": _Document("text/plain", (CONTENT / "robots.txt").read_bytes())}
