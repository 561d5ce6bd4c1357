"""The proxy that the usual variables (http_proxy, https_proxy, all_proxy, no_proxy) name for an origin."""

from functools import lru_cache
from urllib.parse import urlsplit

from requests.utils import getproxies, should_bypass_proxies  # type: ignore[attr-defined]

from kgcrawl.errors import SettingsError

_SCHEMES = ("http", "https", "socks", "socks5", "socks5h")
_CACHED_ORIGINS = 1024


class Proxies:
    """The proxies of the environment, or of the system's settings. requests would read them for every request."""

    def __init__(self) -> None:
        named = getproxies()
        self._urls = {key: _checked(key, value) for key, value in named.items() if key in ("http", "https", "all")}
        self._is_bypassed = lru_cache(_CACHED_ORIGINS)(lambda origin: should_bypass_proxies(origin, no_proxy=None))

    def for_origin(self, origin: str) -> str | None:
        """The proxy's URL, which may hold a password."""
        url = self._urls.get(origin.partition(":")[0]) or self._urls.get("all")
        return url if url and not self._is_bypassed(origin) else None


def _checked(key: str, value: str) -> str:
    try:
        parts = urlsplit(value.strip() if "://" in value else f"http://{value.strip()}")
        if parts.scheme in _SCHEMES and parts.hostname and parts.port != 0:
            scheme = "socks5h" if parts.scheme == "socks" else parts.scheme  # as GNOME's settings write it
            return f"{scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise SettingsError(f"{key}_proxy is not the address of an HTTP or SOCKS5 proxy; write it as http://HOST:PORT")
