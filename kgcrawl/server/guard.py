"""Decide who may ask: a request must name this server, and must not be the doing of another site's page."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgcrawl.fetch.addresses import is_ip_address, is_loopback
from kgcrawl.server.limits import Forbidden

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",  # or merely showing a link would tell its host
    "Cache-Control": "no-cache",
}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
OTHER_SITE = "a page of another site may not ask this; open the address yourself, or use a SPARQL client"


class Guard:
    """Middleware that refuses other sites. Unless `public`, it answers only under loopback's names and `names`."""

    def __init__(self, app: ASGIApp, names: Collection[str], public: bool) -> None:
        self._app, self._public = app, public
        self._names = set(map(_host_name, names)) - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(scope["method"], Headers(scope=scope))
        await (PlainTextResponse(objection + "\n", 403) if objection else self._app)(scope, receive, send_guarded)

    def _objection(self, method: str, headers: Headers) -> str | None:
        name = _host_name(headers.get("host", ""))
        # Another site can point its own name at this machine, but it cannot be called by a bare address.
        if not (is_loopback(name) or name in self._names or (self._public and is_ip_address(name))):
            return "this server does not go by the name in the Host header; use its address, or give --allow-host"
        if _is_marked_foreign(headers) and not _is_followed_link(method, headers):
            return OTHER_SITE
        return None


@dataclass(frozen=True)
class MarkPermit:
    """The right to change a crawl, which only this server's own pages have, and only on this machine."""

    public: bool  # the server listens beyond loopback
    token: str = field(default_factory=secrets.token_urlsafe)  # our forms carry it, and no other site can read them

    def is_open_to(self, headers: Headers) -> bool:
        is_proxied = any(name in headers for name in _PROXY_HEADERS)
        return not (self.public or is_proxied) and is_loopback(_host_name(headers.get("host", "")))

    def check(self, headers: Headers, token: str) -> None:
        if not self.is_open_to(headers):
            raise Forbidden("this server can be reached from other machines, so it takes no marks; use `kgcrawl mark`")
        is_ours = _is_own(headers.get("origin", ""), headers) and secrets.compare_digest(
            token.encode(), self.token.encode()
        )
        if not is_ours:
            raise Forbidden("only this server's own pages can send a mark; load the page again, or use `kgcrawl mark`")


def may_be_foreign(headers: Headers) -> bool:
    """Whether another site may have sent the browser here. Such a request is shown a page, but runs no query."""
    if _is_marked_foreign(headers):
        return True
    # Over plain HTTP, browsers mark requests only to loopback. Elsewhere ours are known by their Referer.
    is_unmarked = "sec-fetch-site" not in headers and not is_loopback(_host_name(headers.get("host", "")))
    is_browser = headers.get("user-agent", "").startswith("Mozilla/")
    return is_unmarked and is_browser and not _is_own(headers.get("referer", ""), headers)


def _is_marked_foreign(headers: Headers) -> bool:
    if "sec-fetch-site" in headers and headers["sec-fetch-site"] not in ("same-origin", "none"):
        return True
    return "origin" in headers and not _is_own(headers["origin"], headers)


def _is_followed_link(method: str, headers: Headers) -> bool:
    """One that the user sees, unlike a frame or a page fetched in advance."""
    return method == "GET" and headers.get("sec-fetch-dest") == "document" and "sec-purpose" not in headers


def _is_own(url: str, headers: Headers) -> bool:
    return url.lower().split("/")[2:3] == [headers.get("host", "").lower()]


def _host_name(host: str) -> str:
    """Without its port; empty if it is malformed."""
    with suppress(ValueError):
        parts = urlsplit(f"//{host}")
        if parts.netloc == host and "@" not in host and parts.port != 0:
            return (parts.hostname or "").rstrip(".")
    return ""
