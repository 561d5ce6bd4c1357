"""Faults on our side, which say nothing of a page or its host."""

import json
import socket
import subprocess
import sys
import time

import pytest

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.http import HttpFetcher
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.robots import fetch_robots
from tests.support.site import Site

SEED = AddressScope.LOOPBACK


def failing(code):
    def look_up():
        raise socket.gaierror(code, "no answer")

    return look_up


@pytest.mark.parametrize("code", [socket.EAI_AGAIN, socket.EAI_NONAME], ids=["linux", "macos"])
@pytest.mark.parametrize("others_too", [False, True])
def test_a_lost_name_server_is_told_from_a_broken_domain(fetcher, names, monkeypatch, code, others_too):
    monkeypatch.setattr("kgcrawl.fetch.resolver._WITNESS_SECONDS", 0)
    names |= {"sound.test": ["127.0.0.1"], "other.test": failing(code)}
    with Site({"/": "ok"}) as site:
        assert fetcher.fetch(f"http://sound.test:{site.port}/", SEED).status == 200
        if others_too:
            names["sound.test"] = failing(code)
        failure = fetcher.fetch(f"http://other.test:{site.port}/", SEED)
        assert (failure.reason, failure.local) == (Reason.UNKNOWN_HOST, others_too)
        names["other.test"] = ["127.0.0.1"]
        assert fetcher.fetch(f"http://other.test:{site.port}/", SEED).status == 200


def test_robots_passes_a_local_fault_on(fetcher, names):
    names["a.test"] = failing(socket.EAI_AGAIN)
    failure = fetch_robots(fetcher, "http://a.test", SEED)
    assert (failure.local, failure.retry, failure.detail) == (True, True, "the name server does not answer")


@pytest.mark.parametrize("scheme", [None, "http", "socks5h"])
def test_a_refusal_is_ours_only_if_the_proxy_refuses(monkeypatch, scheme):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        if scheme:
            monkeypatch.setenv("all_proxy", f"{scheme}://{address}")
        with HttpFetcher() as fetcher:
            failure = fetcher.fetch(f"http://{address}/", SEED)
    assert (failure.local, failure.retry) == (bool(scheme), True)
    assert "Connection refused" in failure.detail


@pytest.mark.parametrize("hours", [0, 8])
def test_a_connection_lost_while_the_machine_slept(fetcher, monkeypatch, hours):
    now = time.time

    def hang_up(_):
        monkeypatch.setattr(time, "time", lambda: now() + hours * 3600)  # the monotonic clock stands still in sleep

    with Site({"/": hang_up}) as site:
        assert fetcher.fetch(site.url(), SEED).local is bool(hours)


PROGRAM = """
import json, os, resource, sys
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.http import HttpFetcher

def outcome():
    answer = fetcher.fetch(sys.argv[1], AddressScope.LOOPBACK)
    return getattr(answer, "status", None) or [answer.local, answer.detail]

fetcher, held = HttpFetcher(), []
"""


def outcomes(program, url, *before):
    command = [*before, sys.executable, "-c", PROGRAM + program, url]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file descriptors")
def test_running_out_of_file_descriptors():
    program = """
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
try:
    while True:
        held.append(os.dup(0))
except OSError:
    starved = outcome()
for descriptor in held:
    os.close(descriptor)
print(json.dumps([starved, outcome()]))
"""
    with Site({"/": "ok"}) as site:
        (local, detail), later = outcomes(program, site.url())
    assert (local, later) == (True, 200) and "ulimit -n" in detail


def test_a_machine_without_a_network():
    isolated = ["unshare", "--map-root-user", "--net"]  # where not even loopback is up
    if sys.platform != "linux" or subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace")
    with Site({"/": "ok"}) as site:
        assert outcomes("print(json.dumps(outcome()))", site.url(), *isolated) == [True, "the network is down"]
