"""Cookies, kept in memory for each host apart. Some sites redirect for ever until theirs comes back."""

import threading
from email.message import Message
from http.cookiejar import CookieJar
from io import BytesIO
from typing import Any
from urllib.request import Request
from urllib.response import addinfourl

from kgcrawl.fetch.recent import Recent
from kgcrawl.fetch.urls import host

COOKIE_HOSTS = 2048
COOKIES_PER_HOST = 50
COOKIE_BYTES = 6000  # for one host; servers refuse a header of over 8 KB


class Cookies:
    def __init__(self) -> None:
        self._jars: Recent[CookieJar] = Recent(COOKIE_HOSTS)
        self._lock = threading.Lock()

    def header_for(self, url: str) -> str | None:
        jar = self._jars.get(host(url))
        if jar is None:
            return None
        request = Request(url)
        with self._lock:
            jar.add_cookie_header(request)
        return request.get_header("Cookie")

    def take(self, url: str, offered: list[str]) -> None:
        """`offered` has the values of a response's Set-Cookie headers."""
        if not offered:
            return
        headers = Message()
        for cookie in offered:
            headers["Set-Cookie"] = cookie
        name, request = host(url), Request(url)
        response: Any = addinfourl(BytesIO(), headers, url)
        with self._lock:
            jar = self._jars.get(name) or self._jars.put(name, CookieJar())
            jar.extract_cookies(response, request)
            if _is_overfull(jar):  # start again with the newest
                jar.clear()
                jar.extract_cookies(response, request)
                while _is_overfull(jar):
                    first = next(iter(jar))
                    jar.clear(first.domain, first.path, first.name)


def _is_overfull(jar: CookieJar) -> bool:
    sizes = [len(cookie.name) + len(cookie.value or "") + len(cookie.path) for cookie in jar]
    return len(sizes) > COOKIES_PER_HOST or sum(sizes) > COOKIE_BYTES
