"""Talk to another SPARQL server. Credentials go to that server alone, and into no message."""

import os
import re
import threading
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import quote, unquote, urlsplit

import requests
from requests.auth import AuthBase, HTTPDigestAuth
from SPARQLWrapper import POST, POSTDIRECTLY, SPARQLWrapper

from kgcrawl.errors import KgcrawlError
from kgcrawl.fetch.addresses import is_loopback
from kgcrawl.fetch.agent import basic_login
from kgcrawl.fetch.trust import TRUST_ADVICE, trusting_session
from kgcrawl.version import __version__

LONGEST_FORM = 340_000  # bytes of SPARQL. Encoding may treble them, and Fuseki takes no form of over 1 MiB

_SECONDS_TO_CONNECT = 30
_SECONDS_OF_SILENCE = 3600  # replacing a large graph takes some servers many minutes
_LONGEST_COMPLAINT = 300  # characters
_NONSENSE = "kgcrawl checks that this is refused"
_CURES = {
    401: "give --user and set KGCRAWL_PASSWORD, or set KGCRAWL_TOKEN",
    403: "check that this user may do that",
    404: "check the address; a server often has one for queries and another for updates",
    413: "give a smaller --batch-size",
}
_INSTALLING = threading.Lock()


class EndpointError(KgcrawlError):
    """A SPARQL server cannot be reached, or refuses."""


class _Authorization(AuthBase):
    """A header that is sent unasked, or none. Either way, requests takes no login from .netrc."""

    def __init__(self, header: str | None = None) -> None:
        self._header = header

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._header:
            request.headers["Authorization"] = self._header
        return request


class _Opener(urllib.request.OpenerDirector):
    """Takes the one request that SPARQLWrapper gives to urllib, which would carry the password through a redirect.

    Installing an opener is the only way that SPARQLWrapper has to be told how to send.
    """

    def __init__(self, send: Callable[[urllib.request.Request], requests.Response]) -> None:
        super().__init__()
        self._send = send
        self._thread = threading.current_thread()

    def open(self, fullurl: Any, *arguments: Any, **options: Any) -> Any:
        if threading.current_thread() is not self._thread:
            return urllib.request.build_opener().open(fullurl, *arguments, **options)
        return self._send(fullurl)

    @contextmanager
    def installed(self) -> Iterator[None]:
        with _INSTALLING:
            urllib.request.install_opener(self)
            try:
                yield
            finally:
                urllib.request.install_opener(urllib.request.build_opener())


class Endpoint:
    """A SPARQL server. The login is in the URL, or is `user` with KGCRAWL_PASSWORD, or is KGCRAWL_TOKEN."""

    def __init__(self, url: str, user: str | None = None, password: str | None = None) -> None:
        self._url, url_user, url_password = _split(url)
        self.name = self._url.partition("?")[0]  # parameters may hold a key
        self._user = user or url_user
        self._password = password or url_password or os.environ.get("KGCRAWL_PASSWORD", "")
        self._token = "" if self._user else os.environ.get("KGCRAWL_TOKEN", "").strip()
        if ":" in self._user:
            raise EndpointError("--user takes a name alone; put the password in KGCRAWL_PASSWORD")
        if not re.fullmatch("[!-~]*", self._token):
            raise EndpointError("KGCRAWL_TOKEN holds a character that no token has; copy it again")
        self._session = trusting_session()
        # A proxy could not reach this machine, and has no business with its password.
        self._session.trust_env = not is_loopback(urlsplit(self._url).hostname or "")

    def query(self, text: str, form: str, accept: str, graph: str | None = None) -> requests.Response:
        client = self._client(text, form, accept)
        if graph:
            client.addParameter("default-graph-uri", graph)
        return self._checked(self._send(client, self._login))

    def update(self, text: str) -> None:
        client = self._client(text, "INSERT", "*/*")
        if len(text.encode()) > LONGEST_FORM and not urlsplit(self._url).query:  # SPARQLWrapper would add a second ?
            client.setRequestMethod(POSTDIRECTLY)
        self._checked(self._send(client, self._login))

    def check_takes_updates(self) -> None:
        """An update has no standard answer, so a login page could pass for success. But it would take nonsense too."""
        try:
            self.update(_NONSENSE)
        except EndpointError:
            return  # if more than the nonsense is wrong, the first real update says so
        raise EndpointError(f"{self.name} does not take SPARQL updates; check the address")

    @cached_property
    def _login(self) -> AuthBase:
        """A server that asks for Digest is never sent the password itself. Any other gets Basic, asking or not."""
        if not self._user:
            return _Authorization(f"Bearer {self._token}" if self._token else None)
        answer = self._send(self._client("ASK {}", "ASK", "*/*"), _Authorization())
        challenge = answer.headers.get("WWW-Authenticate", "").lower()
        if challenge.startswith("digest ") and not re.search(r", *basic ", challenge):
            return HTTPDigestAuth(self._user, self._password)
        return _Authorization(basic_login(self._user, self._password))

    def _client(self, text: str, form: str, accept: str) -> SPARQLWrapper:
        client = SPARQLWrapper(self._url, agent=f"kgcrawl/{__version__}")
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.addCustomHttpHeader("Accept", accept)
        # setQuery would guess the form with patterns that are slow on a large update, and that comments mislead.
        client.queryString, client.queryType = text, form
        return client

    def _send(self, client: SPARQLWrapper, login: AuthBase) -> requests.Response:
        def post(request: urllib.request.Request) -> requests.Response:
            return self._session.post(
                request.full_url,
                cast(bytes, request.data),
                headers=dict(request.header_items()),
                auth=login,
                timeout=(_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE),
                allow_redirects=False,
            )

        try:
            with _Opener(post).installed():
                return cast(requests.Response, client.query().response)
        except (requests.RequestException, UnicodeError) as error:
            cure = (
                TRUST_ADVICE if isinstance(error, requests.exceptions.SSLError) else "check the address and the server"
            )
            raise EndpointError(f"cannot reach {self.name} ({self._discreet(_cause(error))}); {cure}") from None

    def _checked(self, answer: requests.Response) -> requests.Response:
        status = answer.status_code
        if status < HTTPStatus.MULTIPLE_CHOICES:
            return answer
        if status < HTTPStatus.BAD_REQUEST:
            place = self._discreet(re.sub(r"(?<=//).*@|\?.*", "", answer.headers.get("Location", "")))
            refusal = f"it redirects to {place}; give that address if you trust it"
        elif status == HTTPStatus.UNAUTHORIZED and (self._user or self._token):
            refusal = "it does not accept these credentials"
        else:
            refusal = _CURES.get(status) or self._discreet(answer.content.decode(errors="replace"))
        raise EndpointError(f"{self.name} answered {status}: {refusal or 'it gave no reason'}")

    def _discreet(self, words: str) -> str:
        """What a server says, in one short line. It may be quoting the request."""
        basic = basic_login(self._user, self._password).removeprefix("Basic ")
        for secret in filter(None, (basic, self._password, self._token, self._url.partition("?")[2])):
            words = words.replace(secret, "***")
        return " ".join(words.split(maxsplit=_LONGEST_COMPLAINT))[:_LONGEST_COMPLAINT]


def _cause(error: BaseException) -> str:
    """requests and urllib3 each wrap it in words of their own."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)


def _split(url: str) -> tuple[str, str, str]:
    """The URL without its user and password, and those two. No error repeats it."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and "@" not in url.partition("#")[2]
        ):
            bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="")
            if "@" not in bare.path + bare.query:  # or else part of a password could be taken for the host
                safe = "!$%&'()*+,/:;=?"
                bare = bare._replace(path=quote(bare.path, safe), query=quote(bare.query, safe))
                return bare.geturl(), unquote(parts.username or ""), unquote(parts.password or "")
    raise EndpointError("the endpoint must be an http or https URL; put its password in KGCRAWL_PASSWORD")
