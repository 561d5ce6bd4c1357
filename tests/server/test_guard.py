"""Who may ask, and how the command starts."""

from types import SimpleNamespace

import psutil
import pytest
import requests
from starlette.datastructures import Headers

from kgcrawl.api import Crawl
from kgcrawl.server.guard import MarkPermit, may_be_foreign
from kgcrawl.server.limits import Forbidden
from kgcrawl.server.running import Listener
from tests.server.serving import serving
from tests.support.command import refusal

FOLLOWED_LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}


def test_it_listens_on_loopback_alone(server):
    connections = psutil.Process(server.process.pid).net_connections()
    assert [found.laddr.ip for found in connections if found.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


@pytest.mark.parametrize("path", ["/", "/sparql", "/static/site.js"])
def test_the_host_header_must_name_this_server(server, path):
    for host in ("localhost:9", "LOCALHOST.", "127.0.0.1", "[::1]:8000"):
        assert server.get(path, {"Host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "other.example@localhost", "0.0.0.0", "[", "localhost:x"):
        assert server.get(path, {"Host": host}).status_code == 403


def test_an_allowed_host_may_be_given_with_its_port(example_crawl):
    with serving(example_crawl, "--allow-host", "Crawls.example:8443", "--allow-host", "[") as server:
        for host, status in (("crawls.example:8443", 200), ("other.example:8443", 403), ("[", 403)):
            assert server.get("/", {"Host": host}).status_code == status
        assert "takes no marks" in server.get("/review", {"Host": "crawls.example:8443"}).text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe", "Sec-Fetch-Mode": "navigate"},
        FOLLOWED_LINK | {"Sec-Purpose": "prefetch"},
    ],
)
def test_another_site_gets_nothing(server, headers):
    answers = [
        server.ask("ASK {}", headers),
        server.get("/pages", headers),
        requests.post(server.endpoint, {"query": "ASK {}"}, headers=headers),
        requests.options(server.endpoint, headers=headers | {"Access-Control-Request-Method": "POST"}),
    ]
    assert {answer.status_code for answer in answers} == {403}
    assert not any("Access-Control-Allow-Origin" in answer.headers for answer in answers)


def test_a_link_from_another_site_shows_a_page_and_runs_no_query(server):
    assert server.get("/", FOLLOWED_LINK).status_code == 200
    assert "has not been run" in server.get("/query", FOLLOWED_LINK, name="pages").text
    assert server.ask("ASK {}", FOLLOWED_LINK).status_code == 403
    assert server.get("/download", FOLLOWED_LINK, name="pages", **{"as": "csv"}).status_code == 403
    assert server.ask("ASK {}", {"Origin": server.origin, "Sec-Fetch-Site": "same-origin"}).status_code == 200


def test_a_browser_that_marks_nothing_is_known_by_its_referer():
    browser = {"host": "crawls.example:8000", "user-agent": "Mozilla/5.0"}
    assert may_be_foreign(Headers(browser))
    assert may_be_foreign(Headers(browser | {"referer": "http://other.example/crawls.example:8000"}))
    assert not may_be_foreign(Headers(browser | {"referer": "http://crawls.example:8000/query"}))
    assert not may_be_foreign(Headers(browser | {"user-agent": "curl/8"}))


def test_every_answer_has_a_strict_policy(server):
    for path in ("/", "/nowhere", "/sparql", "/static/icon.svg"):
        policy = server.get(path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_only_our_own_pages_can_send_a_mark(cellar_server, cellar):
    url, own = cellar.url("/guide"), {"Origin": cellar_server.origin}
    token = cellar_server.html("/page", url=url).css_first("[name=token]").attrs["value"]

    def status(headers, **changes):
        form = {"token": token, "url": url, "verdict": "irrelevant"} | changes
        return requests.post(cellar_server.origin + "/mark", form, headers=headers, allow_redirects=False).status_code

    assert status(own, verdict="perhaps") == status(own, url=cellar.url("/nowhere")) == 400
    assert {status(own, token=other) for other in ("", "酒", token[:-1])} == {403}
    assert {status(headers) for headers in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"})} == {403}
    assert status(own | FOLLOWED_LINK) == status(own | {"X-Forwarded-For": "192.0.2.1"}) == 403
    assert cellar_server.get("/mark", own, token=token, url=url, verdict="irrelevant").status_code == 405
    assert all(page.mark is None for page in Crawl(cellar.folder).pages())


def test_a_server_that_other_machines_can_reach_takes_no_mark():
    assert Listener(SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8000)), ()).is_public
    local, proxied = (Headers({"host": host, "origin": f"http://{host}"}) for host in ("localhost:1", "crawls.example"))
    MarkPermit(public=False, token="secret").check(local, "secret")
    for public, headers in ((True, local), (False, proxied)):
        with pytest.raises(Forbidden, match="takes no marks"):
            MarkPermit(public, token="secret").check(headers, "secret")


def test_a_busy_port_or_a_wrong_folder_is_one_line(server, example_crawl, tmp_path):
    port = server.origin.rpartition(":")[2]
    assert f"port {port} is in use" in refusal("serve", example_crawl, "--port", port)
    assert "is not a crawl" in refusal("serve", tmp_path, "--port", 0)
