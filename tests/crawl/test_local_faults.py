"""A fault on our side is not the page's, and a silent host holds up no other."""

import errno
import socket
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

import kgcrawl
from kgcrawl.demo.pages import LEXICON
from kgcrawl.fetch import resolver
from tests.crawl.crawling import (
    ONTOLOGY,
    QUICK,
    SHORT_RESTS,
    article,
    asked,
    by_path,
    crawl,
    outcome,
    reasons,
    started,
    tree,
)
from tests.crawl.many_hosts import Host, serving
from tests.support.site import Reply, Site

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="sets the limits of a process")
PAGES = tree(12)
FAULTS = {
    "a name server": socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution"),
    "a name server, on a system that then denies every name": socket.gaierror(
        socket.EAI_NONAME, "Name or service not known"
    ),
    "a network": OSError(errno.ENETUNREACH, "Network is unreachable"),
    "file descriptors": OSError(errno.EMFILE, "Too many open files"),
}


def cut_off_site(monkeypatch, fault, failures):
    """After five pages, the system fails so many calls that would reach it. No connection or name is kept."""
    real_look_up, real_connect, left = socket.getaddrinfo, socket.socket.connect, [failures]

    def fail():
        if len(asked(site)) >= 5 and left[0]:
            left[0] -= 1
            raise fault

    def look_up(host, *more, **named):
        if host == "localhost" and isinstance(fault, socket.gaierror):
            fail()
        return real_look_up(host, *more, **named)

    def connect(connection, address):
        if not isinstance(fault, socket.gaierror):
            fail()
        return real_connect(connection, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setattr(resolver, "_CACHE_SECONDS", 0)
    site = Site({path: Reply(html, headers={"Connection": "close"}) for path, html in PAGES.items()})
    return site


@pytest.mark.parametrize("fault", FAULTS)
def test_urls_wait_and_cost_no_budget_while_we_lack(tmp_path, monkeypatch, fault):
    with cut_off_site(monkeypatch, FAULTS[fault], failures=6) as site:
        seed = f"http://localhost:{site.port}/0"
        result = crawl(tmp_path, seed, max_pages=12, limits=SHORT_RESTS, told=(told := []))
    assert len(list(result.pages())) == len(asked(site)) == 12
    assert "through no fault of the sites" in told[-1]


def test_an_outage_that_lasts_ends_the_run_with_every_url_still_waiting(tmp_path, monkeypatch):
    brief = replace(SHORT_RESTS, first_backoff_seconds=0.002)
    with cut_off_site(monkeypatch, FAULTS["a network"], failures=10**6) as site:
        result = crawl(tmp_path, site.url("/0"), max_pages=12, limits=brief, told=(told := []))
        assert outcome(result) == "sites-set-aside" and set(reasons(result, site).values()) == {"waiting"}
        assert result.status().totals.requested == 5 and "the same command tries again" in told[-1]
        monkeypatch.undo()
        assert len(by_path(crawl(tmp_path, max_pages=12), site)) == 12


def test_a_network_that_swallows_every_request_costs_no_page(tmp_path):
    def answer(request):
        if 3 < len(site.visits) <= 9:
            site.stopped.wait(1)
        return PAGES.get(request.path, "")

    with Site(fallback=answer) as site:
        limits = replace(SHORT_RESTS, response_seconds=0.3)
        result = crawl(tmp_path, site.url("/0"), max_pages=12, limits=limits, told=(told := []))
    assert len(by_path(result, site)) == 12 and "through no fault of the sites" in told[-1]


def test_requests_that_break_off_while_the_machine_sleeps_cost_no_attempt(tmp_path, monkeypatch):
    real_time, naps = time.time, []

    def answer(request):
        if len(naps) == 6:
            return article("home")
        naps.append(3600)
        return None

    monkeypatch.setattr(time, "time", lambda: real_time() + sum(naps))  # the monotonic clock stands still in sleep
    with Site({"/": answer}) as site:
        result = crawl(tmp_path, site.url(), limits=SHORT_RESTS, told=(told := []))
    assert by_path(result, site).keys() == {"/"} and "asleep" in told[-1]


@on_linux
def test_few_file_descriptors_and_a_cache_that_cannot_be_written_cost_no_page(tmp_path, monkeypatch):
    def limit():
        import resource

        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))

    (tmp_path / "file").touch()
    monkeypatch.setenv("KGCRAWL_CACHE", str(tmp_path / "file" / "cache"))
    hosts = [Host() for _ in range(130)]
    options = ("--out", tmp_path / "crawl", *QUICK, "--concurrency", 200, "--max-depth", 0, "--hownet", LEXICON)
    with serving(hosts), started("run", ONTOLOGY, *(host.url for host in hosts), *options, preexec_fn=limit) as process:
        messages = process.communicate(timeout=120)[1]
    assert process.returncode == 0 and "no fault" not in messages, messages
    assert kgcrawl.Crawl(tmp_path / "crawl").status().totals.pages == 130


@pytest.mark.parametrize("silent_from", ["/robots.txt", "/"])
def test_silent_hosts_do_not_keep_the_connections_from_a_healthy_one(tmp_path, silent_from):
    healthy_is_done, timed_out = threading.Event(), []

    def silence(request):
        timed_out.append(not healthy_is_done.wait(30))
        return ""

    def answer(request):
        if len(asked(healthy)) == len(PAGES):
            healthy_is_done.set()
        return PAGES.get(request.path, "")

    with ExitStack() as sites:
        silent = [sites.enter_context(Site({silent_from: silence})) for _ in range(2)]
        healthy = sites.enter_context(Site(fallback=answer))
        crawl(tmp_path, *(site.url() for site in silent), healthy.url("/0"), concurrency=2, max_pages=20)
    assert timed_out == [False, False]
