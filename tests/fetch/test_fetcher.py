"""Requests, connections, cookies, credentials and TLS."""

import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import requests
import trustme

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.adapter import IDLE_CONNECTIONS
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.agent import robot_names, user_agent_for
from kgcrawl.fetch.http import COOKIE_BYTES, HttpFetcher
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.trust import trusting_session
from kgcrawl.version import __version__
from tests.support.site import Reply, Site, redirect

SEED = AddressScope.LOOPBACK


def test_urls_go_out_as_written(fetcher):
    paths = ["/?/a/=/o/", "/x?a", "/AC%252FDC/", "/%7e%e8%41", "/a|b[1]?c={d}&e=100%", "//a//b", "/a?", "/a;b"]
    with Site(fallback="ok") as site:
        assert [fetcher.fetch(site.url(path), SEED).body for path in paths] == [b"ok"] * len(paths)
        assert site.requests == paths
        assert site.visits[0].headers["Host"] == f"127.0.0.1:{site.port}"


@pytest.mark.parametrize("status", [204, 301, 304, 404, 429, 500])
def test_any_status_is_a_response_and_keeps_the_connection(fetcher, status):
    with Site({"/": Reply("", status, {"Location": "/next"})}) as site:
        assert [fetcher.fetch(site.url(), SEED).status for _ in range(2)] == [status] * 2
        assert (site.requests, site.connections) == (["/", "/"], 1)


def test_raw_utf8_in_location(fetcher):
    with Site({"/": redirect("/公共/你")}) as site:  # its bytes include Latin-1's line break and space
        assert fetcher.fetch(site.url(), SEED).redirect == site.url("/%E5%85%AC%E5%85%B1/%E4%BD%A0")


@pytest.mark.parametrize(
    "url", ["", "ftp://localhost/", "http://", "http://localhost/a\r\nX: y", "http://a@localhost/"]
)
def test_what_is_no_url_is_a_failure(fetcher, url):
    assert fetcher.fetch(url, SEED).reason is Reason.UNSUPPORTED_SCHEME


def test_headers_of_the_request(fetcher):
    with Site({"/": "ok"}) as site, HttpFetcher("爬虫/1.0") as custom:
        fetcher.fetch(site.url(), SEED, {"If-None-Match": '"v1"'})
        custom.fetch(site.url(), SEED)
    usual, other = (visit.headers for visit in site.visits)
    assert usual["User-Agent"].startswith(f"kgcrawl/{__version__}")
    assert usual["If-None-Match"] == '"v1"'
    assert other["User-Agent"].encode("latin-1").decode() == "爬虫/1.0"


@pytest.mark.parametrize("user_agent", ["bot\r\nX-Other: 1", "bot\x1b[0m", " "])
def test_a_user_agent_that_cannot_be_sent_is_refused(user_agent):
    with pytest.raises(SettingsError, match="user agent"):
        HttpFetcher(user_agent)


def test_a_refused_connection_may_be_retried_and_an_unknown_name_not(fetcher):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        refused = fetcher.fetch(f"http://127.0.0.1:{deaf.getsockname()[1]}/", SEED)
    unknown = fetcher.fetch("http://nowhere.test/", SEED)
    assert (refused.reason, refused.retry) == (Reason.CONNECTION_FAILED, True)
    assert (unknown.reason, unknown.retry) == (Reason.UNKNOWN_HOST, False)


def test_a_passing_failure_of_the_name_service_is_not_remembered(fetcher, names):
    def unavailable():
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    with Site({"/": "ok"}) as site:
        names["a.test"] = unavailable
        assert fetcher.fetch(f"http://a.test:{site.port}/", SEED).retry
        names["a.test"] = ["127.0.0.1"]
        assert fetcher.fetch(f"http://a.test:{site.port}/", SEED).status == 200


def test_the_next_address_is_tried_when_one_is_down(fetcher, names):
    names["two.test"] = ["127.0.0.2", "127.0.0.1"]
    with Site({"/": "ok"}) as site, socket.socket() as deaf:
        deaf.bind(("127.0.0.2", site.port))
        assert fetcher.fetch(f"http://two.test:{site.port}/", SEED).body == b"ok"


@pytest.mark.parametrize("farewell", [None, Reply("", 408, {"Connection": "close"})])
def test_a_stale_connection_is_no_failure(fetcher, farewell):
    answers = iter(["one", "two", farewell, "three"])
    with Site({"/": lambda _: next(answers)}) as site:
        assert fetcher.fetch(site.url(), SEED).body == b"one"
        site.drop_connections()
        assert fetcher.fetch(site.url(), SEED).body == b"two"
        assert fetcher.fetch(site.url(), SEED).body == b"three"  # closed just as the request arrived


def test_a_new_connection_that_is_dropped_is_tried_only_once(fetcher):
    with Site({"/": lambda _: None}) as site:
        failure = fetcher.fetch(site.url(), SEED)
        assert (failure.reason, failure.retry, site.requests) == (Reason.CONNECTION_FAILED, True, ["/"])


def test_threads_get_their_own_answers_over_few_connections():
    site = Site(fallback=lambda request: request.path)
    with site, HttpFetcher(per_host=16) as fetcher, ThreadPoolExecutor(16) as threads:
        paths = [f"/{number}" for number in range(400)]
        assert list(threads.map(lambda path: fetcher.fetch(site.url(path), SEED).body.decode(), paths)) == paths
        assert site.connections <= 16


def test_open_sockets_are_bounded_over_many_hosts(fetcher, names):
    with Site({"/": "ok"}) as site:
        for number in range(IDLE_CONNECTIONS + 100):
            names[f"host{number}.test"] = ["127.0.0.1"]
            assert fetcher.fetch(f"http://host{number}.test:{site.port}/", SEED).status == 200
        assert site.open_connections < IDLE_CONNECTIONS + 20  # the server may not have seen the last closings


def test_cookies_return_to_their_host_only_and_stay_out_of_the_response(fetcher):
    def gate(request):
        return "inside" if request.headers["Cookie"] == "pass=1" else redirect("/", Set_Cookie="pass=1")

    with Site({"/": gate}) as site, Site({"/": "ok"}, host="127.0.0.2") as other:
        first = fetcher.fetch(site.url(), SEED)
        assert "pass=1" not in repr(first)
        assert fetcher.fetch(first.redirect, SEED).body == b"inside"
        fetcher.fetch(other.url(), SEED)
        assert other.visits[0].headers["Cookie"] is None


def test_a_host_cannot_pile_up_cookies(fetcher):
    with Site(fallback=lambda request: Reply("", 200, {"Set-Cookie": f"c{request.path[1:]}={'x' * 500}"})) as site:
        for number in range(40):
            fetcher.fetch(site.url(f"/{number}"), SEED)
    assert "c38=" in site.visits[-1].headers["Cookie"]
    assert max(len(visit.headers.get("Cookie", "")) for visit in site.visits) < COOKIE_BYTES + 200


def test_credentials_go_to_their_origin_only_and_netrc_nowhere(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login netrc password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with (
        Site({"/": "a"}) as site,
        Site({"/": "b"}) as other,
        HttpFetcher(credentials={site.origin: ("me", "密")}) as fetcher,
    ):
        for url in (site.url(), other.url(), f"http://localhost:{site.port}/"):
            fetcher.fetch(url, SEED)
    assert [visit.headers["Authorization"] for visit in site.visits + other.visits] == ["Basic bWU65a+G", None, None]


def test_an_untrusted_certificate_is_refused(fetcher, tls):
    with Site({"/": "ok"}, tls=tls) as site:
        failure = fetcher.fetch(site.url(), SEED)
        assert (failure.reason, failure.retry, site.requests) == (Reason.TLS_FAILED, False, [])


def test_a_trusted_certificate_must_name_the_host(tls, trusted, names):
    names["secure.test"] = names["other.test"] = ["127.0.0.1"]
    with Site({"/": "ok"}, tls=tls) as site, HttpFetcher() as fetcher:
        assert [fetcher.fetch(site.url(), SEED).body for _ in range(2)] == [b"ok"] * 2
        assert site.connections == 1
        assert fetcher.fetch(f"https://secure.test:{site.port}/", SEED).body == b"ok"
        assert fetcher.fetch(f"https://other.test:{site.port}/", SEED).reason is Reason.TLS_FAILED
        assert fetcher.fetch(site.url(), AddressScope.PUBLIC).reason is Reason.PRIVATE_ADDRESS


def test_a_missing_bundle_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "gone.pem"))
    with pytest.raises(SettingsError, match=r"REQUESTS_CA_BUNDLE.*gone\.pem"):
        HttpFetcher()


def test_close_ends_requests_wherever_they_wait(tls, trusted, names):
    """The limits here are far longer than the wait for the results."""
    waiting = threading.Barrier(5)

    def stall(request=None, sent=b""):
        if request:
            request.wfile.write(sent)
        waiting.wait(20)
        site.stopped.wait()
        return None if request else ["127.0.0.1"]

    pages = {"/head": stall, "/body": lambda request: stall(request, b"HTTP/1.1 200 OK\r\n\r\nhalf")}
    names["slow.test"] = stall
    with ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(5))
        site, secure = stack.enter_context(Site(pages)), stack.enter_context(Site(pages, tls=tls))
        mute = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        fetcher = HttpFetcher()
        urls = [site.url("/head"), site.url("/body"), secure.url("/body"), f"http://slow.test:{site.port}/"]
        running = [
            threads.submit(fetcher.fetch, url, SEED) for url in [*urls, f"https://127.0.0.1:{mute.getsockname()[1]}/"]
        ]
        assert stack.enter_context(mute.accept()[0]).recv(1)  # the handshake has begun
        waiting.wait(20)
        fetcher.close()
        failures = [future.result(5) for future in running] + [fetcher.fetch(site.url("/later"), SEED)]
        assert {(failure.reason, failure.retry) for failure in failures} == {(Reason.CONNECTION_FAILED, True)}
        assert "/later" not in site.requests


@pytest.mark.parametrize("cipher", ["ECDHE-RSA-AES128-SHA", "AES256-GCM-SHA384", "AES128-SHA"])
def test_the_older_ciphers_that_browsers_accept(authority, trusted, cipher):
    old = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    old.set_ciphers(cipher)
    authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA).configure_cert(old)
    with Site({"/": "ok"}, tls=old) as site, HttpFetcher() as fetcher:
        assert fetcher.fetch(site.url(), SEED).body == b"ok"


def test_one_setting_says_whom_a_plain_session_trusts_too(tls, request):
    with Site({"/": "ok"}, tls=tls) as site:
        with trusting_session() as session, pytest.raises(requests.exceptions.SSLError):
            session.get(site.url())
        request.getfixturevalue("trusted")
        with trusting_session() as session:
            assert session.get(site.url()).text == "ok"


@pytest.mark.parametrize(
    ("user_agent", "contact", "sent"),
    [
        (None, " <me@example.org>", f"kgcrawl/{__version__} (focused crawler; me@example.org)"),
        ("mybot/1.0", "https://example.org/Bot_(x)", "mybot/1.0 (https://example.org/Bot_%28x%29)"),
        ("mybot/1.0 (me@example.org)", "me@example.org", "mybot/1.0 (me@example.org)"),
    ],
)
def test_the_contact_stands_in_the_user_agent(user_agent, contact, sent):
    assert user_agent_for(user_agent, contact) == sent
    assert robot_names(sent) == robot_names(user_agent)


@pytest.mark.parametrize("contact", ["", "me", "me@example.org\r\nX: 1", "me@example.org\x1b"])
def test_a_contact_that_reaches_nobody_is_refused(contact):
    with pytest.raises(SettingsError, match="--contact"):
        user_agent_for(None, contact)
