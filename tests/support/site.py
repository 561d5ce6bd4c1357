"""A small web site on loopback.

with Site({"/": page("Home", "Hello", {"/a": "A"}), "/old": redirect("/")}) as site:
    crawl(site.url("/"))
    assert site.requests == ["/robots.txt", "/", "/a"]
"""

import contextlib
import socket
import socketserver
import ssl
import sys
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

HTML = "text/html; charset=utf-8"


@dataclass(frozen=True)
class Reply:
    """Text is sent as UTF-8 HTML, and bytes as HTML of no stated charset, unless `headers` has a Content-Type.

    `headers` is a dict or a list of pairs. A value of None leaves out a header that would be sent by default.
    """

    body: str | bytes = ""
    status: int = 200
    headers: dict | list = field(default_factory=dict)


@dataclass(frozen=True)
class Visit:
    path: str
    time: float  # time.monotonic()
    headers: Message


def redirect(location, status=302, **headers):
    return Reply("", status, {"Location": location} | {name.replace("_", "-"): v for name, v in headers.items()})


def page(title, text="", links=None, head=""):
    """HTML with a title, a paragraph, and links given as {href: anchor}. `head` is raw HTML."""
    items = "".join(f'<li><a href="{escape(to)}">{escape(anchor)}</a></li>' for to, anchor in (links or {}).items())
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title>{head}</head>"
        f"<body><article><h1>{escape(title)}</h1><p>{escape(text)}</p></article><ul>{items}</ul></body></html>"
    )


class Site:
    """Serves `pages`, which maps a path with its query to HTML, bytes, a Reply or a callable.

    A callable gets the request's handler (`path`, `headers`, `wfile`) and returns one of the others; or it writes the
    raw response itself and returns None, and the connection is then closed. `fallback` answers for any other path.
    `tls` is a server's SSLContext.
    """

    def __init__(self, pages=None, host="127.0.0.1", fallback=None, port=0, tls=None):
        self.pages = {} if pages is None else pages
        self.fallback = fallback or Reply("not found", 404)
        self.visits = []
        self.connections = 0
        self.stopped = threading.Event()  # a slow page waits on this, and so ends with the site
        self.host, self.port, self.tls = host, port, tls

    @property
    def requests(self):
        """The paths requested, in order and as sent. `visits` has their times and headers."""
        return [visit.path for visit in self.visits]

    @property
    def origin(self):
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}"

    def url(self, path="/"):
        return self.origin + path

    @property
    def open_connections(self):
        return len(self._server.clients)

    def drop_connections(self):
        for client in list(self._server.clients):
            _shut(client)

    def __enter__(self):
        self.stopped.clear()
        self._server = _Server(self)
        self.port = self._server.server_address[1]
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()
        self.drop_connections()
        self._thread.join()


def _shut(client):
    with contextlib.suppress(OSError):
        socket.socket.shutdown(client, socket.SHUT_RDWR)


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, site):
        self.site = site
        self.clients = set()
        self.address_family = socket.AF_INET6 if ":" in site.host else socket.AF_INET
        super().__init__((site.host, site.port), _Handler)

    def get_request(self):
        client, address = super().get_request()
        if self.site.tls:
            client = self.site.tls.wrap_socket(client, server_side=True, do_handshake_on_connect=False)
        self.site.connections += 1
        self.clients.add(client)
        return client, address

    def close_request(self, request):
        self.clients.discard(request)
        super().close_request(request)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):  # clients may hang up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        self.path = self.requestline.split(" ")[1]  # the base class tidies a leading "//"
        site.visits.append(Visit(self.path, time.monotonic(), self.headers))
        answer = site.pages.get(self.path, site.pages.get(unquote(self.path), site.fallback))
        if callable(answer):
            answer = answer(self)
        if answer is None:
            self.close_connection = True
        else:
            self.send(answer if isinstance(answer, Reply) else Reply(answer))

    do_CONNECT = do_POST = do_OPTIONS = do_DELETE = do_GET

    def send(self, reply):
        is_text = isinstance(reply.body, str)
        body = reply.body.encode() if is_text else reply.body
        given = list(reply.headers.items() if isinstance(reply.headers, dict) else reply.headers)
        named = {name.lower() for name, _ in given}
        usual = {"Content-Type": HTML if is_text else "text/html", "Content-Length": len(body)}
        headers = [(name, value) for name, value in usual.items() if name.lower() not in named] + given
        lines = [f"HTTP/1.1 {reply.status} {self.responses.get(reply.status, ('Other',))[0]}"]
        lines += [f"{name}: {value}" for name, value in headers if value is not None]
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + body)
        if ("Content-Length", None) in given or ("Connection", "close") in given:
            self.close_connection = True

    def log_message(self, *_):
        pass
