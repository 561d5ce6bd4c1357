"""Proxies of our own on loopback. Whatever host is asked for, they connect to 127.0.0.1."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager

import pytest

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.http import HttpFetcher
from kgcrawl.fetch.reasons import Reason
from tests.support.site import Reply, Site

LOGIN = "Basic bWU6c2VjcmV0"


def relay(client, port):
    with socket.create_connection(("127.0.0.1", port)) as server:
        while ready := select.select([client, server], [], [], 5)[0]:
            if not (data := ready[0].recv(65536)):
                return
            (server if ready[0] is client else client).sendall(data)


def tunnel(request):
    request.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
    relay(request.connection, int(request.path.rpartition(":")[2]))


@contextmanager
def socks_proxy(asked):
    def serve(client, *_):
        client.recv(256)
        client.sendall(b"\5\0")
        request = client.recv(256)
        asked.append(request[5:-2].decode() if request[3] == 3 else socket.inet_ntoa(request[4:-2]))
        client.sendall(b"\5\0\0\1" + bytes(6))
        relay(client, int.from_bytes(request[-2:]))

    with socketserver.TCPServer(("127.0.0.1", 0), serve) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield server.server_address[1]


def test_a_proxy_on_loopback_serves_public_pages_and_does_not_make_them_private(monkeypatch):
    with Site(fallback="forwarded") as proxy:
        monkeypatch.setenv("http_proxy", f"me:secret@127.0.0.1:{proxy.port}")
        with HttpFetcher() as fetcher:
            urls = ["http://far.test/a|%7e?b", "http://other.test/"]
            answers = [fetcher.fetch(url, AddressScope.PUBLIC) for url in urls]
    assert {(answer.body, answer.address_scope) for answer in answers} == {(b"forwarded", AddressScope.PUBLIC)}
    assert (proxy.requests, proxy.connections) == (urls, 1)
    assert (proxy.visits[0].headers["Proxy-Authorization"], proxy.visits[0].headers["Host"]) == (LOGIN, "far.test")


@pytest.mark.parametrize("host", ["127.0.0.1", "innocent.test", "app.localhost", "intranet"])
def test_the_address_rule_holds_through_a_proxy(monkeypatch, names, host):
    names["innocent.test"] = ["127.0.0.1"]
    with Site(fallback="forwarded") as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.origin)
        with HttpFetcher() as fetcher:
            url = f"http://{host}:{proxy.port}/"
            assert fetcher.fetch(url, AddressScope.LOOPBACK).address_scope > AddressScope.PUBLIC
            assert fetcher.fetch(url, AddressScope.PUBLIC).reason is Reason.PRIVATE_ADDRESS
    assert proxy.requests == [url]


def test_no_proxy(monkeypatch):
    with Site(fallback="forwarded") as proxy, Site({"/": "direct"}) as site:
        monkeypatch.setenv("http_proxy", f"http://me:secret@127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "example.test,127.0.0.0/8")
        with HttpFetcher() as fetcher:
            assert fetcher.fetch(site.url(), AddressScope.LOOPBACK).body == b"direct"
            assert fetcher.fetch(proxy.url(), AddressScope.PUBLIC).reason is Reason.PRIVATE_ADDRESS
    assert site.visits[0].headers["Proxy-Authorization"] is None


@pytest.mark.parametrize("secure_proxy", [False, True])
def test_https_is_tunnelled_and_verified(monkeypatch, tls, trusted, secure_proxy):
    with Site(fallback=tunnel, tls=tls if secure_proxy else None) as proxy, Site({"/%7e": "ok"}, tls=tls) as site:
        monkeypatch.setenv("https_proxy", proxy.origin.replace("//", "//me:secret@"))
        with HttpFetcher() as fetcher:
            for _ in range(2):
                assert fetcher.fetch(f"https://secure.test:{site.port}/%7e", AddressScope.PUBLIC).body == b"ok"
            assert fetcher.fetch(f"https://other.test:{site.port}/", AddressScope.PUBLIC).reason is Reason.TLS_FAILED
    assert proxy.requests == [f"secure.test:{site.port}", f"other.test:{site.port}"]
    assert [visit.headers["Proxy-Authorization"] for visit in (proxy.visits[0], site.visits[0])] == [LOGIN, None]


def test_a_refusing_proxy_is_named_without_its_password(monkeypatch):
    with Site(fallback=Reply("", 407)) as proxy:
        monkeypatch.setenv("https_proxy", f"http://me:secret@127.0.0.1:{proxy.port}")
        with HttpFetcher() as fetcher:
            failure = fetcher.fetch("https://far.test/", AddressScope.PUBLIC)
    assert (failure.reason, failure.detail, failure.retry) == (Reason.CONNECTION_FAILED, "the proxy: HTTP 407", True)


@pytest.mark.parametrize(("scheme", "sent"), [("socks5h", "secure.test"), ("socks5", "127.0.0.1")])
def test_socks(monkeypatch, names, tls, trusted, scheme, sent):
    names["secure.test"] = ["127.0.0.1"]
    asked = []
    with socks_proxy(asked) as port, Site({"/": "ok"}, tls=tls) as site:
        monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{port}")
        with HttpFetcher() as fetcher:
            url = f"https://secure.test:{site.port}/"
            assert fetcher.fetch(url, AddressScope.LOOPBACK).body == b"ok"
            assert fetcher.fetch(url, AddressScope.PUBLIC).reason is Reason.PRIVATE_ADDRESS
    assert asked == [sent]


@pytest.mark.parametrize("value", ["ftp://me:secret@proxy.test", "http://me:secret@proxy.test:port", "http://"])
def test_an_unusable_proxy_is_refused_at_the_start(monkeypatch, value):
    monkeypatch.setenv("https_proxy", value)
    with pytest.raises(SettingsError, match="https_proxy") as refusal:
        HttpFetcher()
    assert "secret" not in str(refusal.value)
