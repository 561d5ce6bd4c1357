"""The proxy that the usual variables (http_proxy, https_proxy, all_proxy, no_proxy) name for an origin."""

import socket
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.agent import basic_login
from kgcrawl.fetch.dialer import Dialer
from kgcrawl.fetch.exchange import Exchange, FetchError
from kgcrawl.fetch.reasons import Reason

_SCHEMES = ("http", "https", "socks", "socks5", "socks5h")
_REMEMBERED_ORIGINS = 1024


@dataclass(frozen=True, slots=True)
class Proxy:
    url: str = field(repr=False)  # may hold a password

    @property
    def is_socks(self) -> bool:
        return self.url.startswith("socks")

    @property
    def is_secure(self) -> bool:
        return self.url.startswith("https:")

    @property
    def headers(self) -> dict[str, str]:
        """What an HTTP proxy is told with each request to it."""
        parts = urlsplit(self.url)
        login = unquote(parts.username or ""), unquote(parts.password or "")
        return {"Proxy-Authorization": basic_login(*login)} if parts.username else {}

    def connect_by_socks(self, host: str, port: int, exchange: Exchange, dialer: Dialer) -> socket.socket:
        """With `socks5://` we look the name up and hand over a checked address; otherwise the proxy looks it up."""
        import socks

        parts = urlsplit(self.url)
        target = dialer.permitted(host, exchange)[0] if parts.scheme == "socks5" else host
        user, password = (unquote(part) if part else None for part in (parts.username, parts.password))
        sock = socks.socksocket(socket.AF_INET6 if ":" in str(parts.hostname) else socket.AF_INET)
        sock.set_proxy(socks.SOCKS5, parts.hostname, parts.port, username=user, password=password)
        sock.settimeout(dialer.connect_seconds)
        exchange.watch(sock)
        try:
            sock.connect((target, port))
        except OSError as error:
            sock.close()
            raise FetchError(Reason.CONNECTION_FAILED, f"the proxy: {error}", retry=True) from error
        return socket.socket(fileno=sock.detach())


class Proxies:
    """Read once from the environment, or from the system's settings on Windows and macOS."""

    def __init__(self) -> None:
        named = getproxies()
        self._urls = {key: _checked(key, value) for key, value in named.items() if key in ("http", "https", "all")}
        self._is_bypassed = lru_cache(_REMEMBERED_ORIGINS)(_is_bypassed)

    def for_origin(self, origin: str) -> Proxy | None:
        url = self._urls.get(origin.partition(":")[0]) or self._urls.get("all")
        return Proxy(url) if url and not self._is_bypassed(origin) else None


def _is_bypassed(origin: str) -> bool:
    from requests.utils import should_bypass_proxies

    return bool(should_bypass_proxies(origin, no_proxy=None))


def _checked(key: str, value: str) -> str:
    try:
        parts = urlsplit(value.strip() if "://" in value else f"http://{value.strip()}")
        if parts.scheme in _SCHEMES and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise SettingsError(f"{key}_proxy is not the address of an HTTP or SOCKS5 proxy; write it as http://HOST:PORT")
