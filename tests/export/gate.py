"""A proxy on loopback that stands before a SPARQL server, and may ask for credentials, fail or mislead."""

import ssl
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

import requests


@dataclass
class Gate:
    upstream: str
    authorization: str | None = None
    fail_after: int | None = None  # requests
    redirect: str | None = None
    page: str | None = None
    longest_form: int | None = None  # bytes, as Fuseki has a limit
    tls: ssl.SSLContext | None = None
    passed: int = 0

    def __enter__(self):
        self._server = HTTPServer(("127.0.0.1", 0), _Handler)
        self._server.gate = self
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, headers, body):
        if self.authorization and headers["Authorization"] != self.authorization:
            return 401, {"WWW-Authenticate": 'Basic realm="gate"'}, b""
        if self.passed == self.fail_after:
            return 503, {}, f"Cannot serve {path} for\n{headers['Authorization']}".encode()
        if self.longest_form and "form" in headers["Content-Type"] and len(body) > self.longest_form:
            return 400, {}, b"Unable to parse form content"
        if self.redirect:
            return 302, {"Location": self.redirect}, b""
        if self.page:
            return 200, {"Content-Type": "text/html"}, self.page.encode()
        self.passed += 1
        reply = requests.post(self.upstream + path, body, headers={n: headers[n] for n in ("Accept", "Content-Type")})
        return reply.status_code, {"Content-Type": reply.headers.get("Content-Type", "text/plain")}, reply.content


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        status, headers, body = self.server.gate.answer(self.path, self.headers, sent)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
