"""One request: it never raises, never follows a redirect, and ends within the limits."""

import re
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import Self

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.agent import basic_login, user_agent_for
from kgcrawl.fetch.body import Wanted, read_body
from kgcrawl.fetch.cookies import Cookies
from kgcrawl.fetch.exchange import Exchange, FetchError, Watchdog
from kgcrawl.fetch.failures import failure_for
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.reply import Reply
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.transport import Transport
from kgcrawl.fetch.urls import origin

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_SENDABLE = re.compile(r'https?://[^/?#@\\\x00-\x20\x7f-\U0010ffff]+(?:/[!"$-~]*)?')
_ERROR_BODY = Wanted(64 * 1024, any_type=True, cut=True)
# Cookies are secrets, and the others describe the body as it was sent, not as it is kept.
_HEADERS_LEFT_OUT = frozenset({"set-cookie", "set-cookie2", "content-encoding", "content-length", "transfer-encoding"})


class HttpFetcher:
    """Fetches URLs as `resolve` gives them, from any number of threads.

    `credentials` maps an origin to the user and password that are sent to it, and to no other.
    """

    def __init__(
        self,
        user_agent: str | None = None,
        limits: Limits | None = None,
        credentials: Mapping[str, tuple[str, str]] | None = None,
        per_host: int = 1,
    ) -> None:
        self.user_agent = user_agent_for(user_agent)
        self.limits = limits or Limits()
        self._usual_headers = {
            "User-Agent": self.user_agent.encode().decode("latin-1"),
            "Accept": _ACCEPT,
            "Accept-Encoding": "gzip, deflate",
        }
        self._authorizations = {where: basic_login(*login) for where, login in (credentials or {}).items()}
        self._cookies = Cookies()
        self._transport = Transport(self.limits)
        self._watchdog = Watchdog(self.limits.response_seconds)

    def fetch(
        self, url: str, max_scope: AddressScope, headers: Mapping[str, str] | None = None, any_type: bool = False
    ) -> Response | Failure:
        """`max_scope` is the most private address allowed. A response of any status is a Response."""
        return self._fetch(url, max_scope, headers or {}, Wanted(self.limits.response_bytes, any_type))

    def fetch_start(self, url: str, max_scope: AddressScope, size: int) -> Response | Failure:
        """Like `fetch`, for the first `size` bytes of a body of any type and length."""
        return self._fetch(url, max_scope, {}, Wanted(size, any_type=True, cut=True))

    def close(self) -> None:
        """End the requests in flight at once. They, and any later ones, give a Failure that may be retried."""
        self._watchdog.close()
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _fetch(
        self, url: str, max_scope: AddressScope, headers: Mapping[str, str], wanted: Wanted
    ) -> Response | Failure:
        if not _SENDABLE.fullmatch(url):
            return Failure(url, Reason.UNSUPPORTED_SCHEME, "not a valid http or https URL")
        exchange = self._watchdog.begin(url, max_scope)
        try:
            with self._transport.request(exchange, self._headers(url, headers)) as reply:
                self._cookies.take(url, reply.values("set-cookie"))
                body = _body(reply, exchange, wanted)
            kept = tuple([header for header in reply.fields if header[0].lower() not in _HEADERS_LEFT_OUT])
            return Response(url, reply.status, kept, body, time.time(), exchange.address_scope)
        except Exception as error:
            return self._failure(exchange, error)
        finally:
            self._watchdog.end(exchange)

    def _headers(self, url: str, extra: Mapping[str, str]) -> dict[str, str]:
        where = origin(url)
        headers = {"Host": where.partition("://")[2], **self._usual_headers, **extra}
        if authorization := self._authorizations.get(where):
            headers["Authorization"] = authorization
        if cookies := self._cookies.header_for(url):
            headers["Cookie"] = cookies
        return headers

    def _failure(self, exchange: Exchange, error: Exception) -> Failure:
        if self._watchdog.closed:
            return Failure(exchange.url, Reason.CONNECTION_FAILED, "the crawl was stopping", retry=True)
        if exchange.is_over:
            # Silence may pass; a server that drips will drip again.
            detail = f"no whole response within the limit of {self.limits.response_seconds:g} seconds"
            return Failure(exchange.url, Reason.TOO_SLOW, detail, retry=not exchange.answered)
        return failure_for(exchange.url, error)


def _body(reply: Reply, exchange: Exchange, wanted: Wanted) -> bytes:
    if 200 <= reply.status < 300:
        body = read_body(reply, exchange.url, wanted)
        exchange.check()  # an abort looks like the end of a body that has no stated length
        return body
    try:
        return read_body(reply, exchange.url, _ERROR_BODY)
    except (FetchError, HTTPException, OSError):
        reply.will_close = True
        return b""  # the status is the answer
