import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil
import pytest

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.parse.parser import parse
from kgcrawl.parse.parser_pool import open_parser_pool
from tests.parse.pages import ARTICLE, response, slow_page
from tests.parse.processes import eventually, has_ended, workers_of

PAGES = [response(f"<title>Page {n}</title>{ARTICLE}<a href=/{n}>Next</a>") for n in range(12)]
TITLES = [f"Page {n}" for n in range(12)]
SCRIPT = """
import sys
from kgcrawl.parse.parser_pool import open_parser_pool
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.response import Response

print(sorted({"lxml", "trafilatura", "selectolax", "numpy", "distributed"} & set(sys.modules)))
parsers = open_parser_pool(1, None, Limits(parse_seconds=600))
print(parsers.submit(Response("http://a/", 200, (), b"<title>Hello</title>", 0, 0)).result().title, flush=True)
parsers.submit(Response("http://a/", 200, (), b"<p>" + b"<span>" * 19_000 + b"</x>" * 4_000_000, 0, 0)).result()
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends signals")


earlier_workers = set()


@pytest.fixture(autouse=True)
def note_earlier_workers():
    earlier_workers.update(workers_of(psutil.Process()))


def titles(futures):
    return [future.result(60).title for future in futures]


def the_worker():
    """The one that this test has started."""
    (worker,) = eventually(lambda: set(workers_of(psutil.Process())) - earlier_workers)
    return worker


def the_worker_at_a_large_page():
    with suppress(psutil.NoSuchProcess):
        return next((each for each in workers_of(psutil.Process()) if each.memory_info().rss > 300 << 20), None)


@pytest.fixture(scope="module")
def slow():
    return slow_page()


def test_workers_give_what_parse_gives_and_name_what_they_refuse():
    with open_parser_pool(2, None, Limits()) as parsers, ThreadPoolExecutor(4) as threads:
        assert parsers.capacity == 2
        assert [future.result(60) for future in threads.map(parsers.submit, PAGES)] == list(map(parse, PAGES))
        assert parsers.submit(response(bytes(99), "image/png")).result(60).reason == Reason.UNSUPPORTED_TYPE
        assert parsers.submit(response("<div>" * 9999)).result(60).reason == Reason.ANALYSIS_FAILED


def test_a_page_that_hangs_costs_no_other(slow):
    with open_parser_pool(1, None, Limits(parse_seconds=1)) as parsers:
        first, hanging, *others = map(parsers.submit, [PAGES[0], slow, *PAGES[1:]])
        assert (hanging.result(60).url, hanging.result().reason) == (slow.url, Reason.ANALYSIS_TIMEOUT)
        assert titles([first, *others]) == TITLES


@posix_only
def test_a_worker_killed_from_outside_costs_no_page():
    with open_parser_pool(1, None, Limits()) as parsers:
        parsers.submit(PAGES[0]).result(60)
        worker = the_worker()
        worker.suspend()
        futures = list(map(parsers.submit, PAGES))
        assert not wait(futures, 0.2).done
        worker.kill()
        assert titles(futures) == TITLES


@posix_only
def test_a_page_that_keeps_crashing_its_worker_fails_alone(slow):
    with open_parser_pool(1, None, Limits()) as parsers:
        parsers.submit(PAGES[0]).result(60)
        crashing, *others = map(parsers.submit, [slow, *PAGES])
        for _ in range(2):
            worker = eventually(the_worker_at_a_large_page)
            worker.send_signal(signal.SIGSEGV)
            eventually(lambda worker=worker: has_ended(worker))
        assert crashing.result(60).reason == Reason.ANALYSIS_FAILED
        assert titles(others) == TITLES


@posix_only
def test_a_worker_holds_none_of_our_sockets_ignores_ctrl_c_and_ends_on_close(slow):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.set_inheritable(True)
        with open_parser_pool(1, None, Limits()) as parsers:
            parsers.submit(PAGES[0]).result(60)
            worker = the_worker()
            assert worker.net_connections() == []
            worker.send_signal(signal.SIGINT)
            parsers.submit(PAGES[0]).result(60)
            assert not has_ended(worker)
            unfinished = [parsers.submit(slow) for _ in range(9)]
    eventually(lambda: has_ended(worker), seconds=5)
    unfinished.append(parsers.submit(PAGES[0]))
    assert all(future.cancelled() for future in unfinished)
    assert not wait(unfinished, 0).not_done


@pytest.mark.parametrize("parser", ["selectolax", "trafilatura"])
def test_workers_that_cannot_load_a_parser_stop_the_crawl(monkeypatch, tmp_path, parser):
    (tmp_path / f"{parser}.py").write_text("raise ImportError('a broken installation')")
    monkeypatch.syspath_prepend(tmp_path)
    with open_parser_pool(1, None, Limits()) as parsers:
        for page in [response(f"<div>{ARTICLE}</div>")] * 2:
            with pytest.raises(CrawlError, match=r"a broken installation.*reinstall"):
                parsers.submit(page).result(60)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a hanging orphan ends by a timer")
def test_a_bare_script_works_among_shadowing_files_and_takes_its_worker_with_it(tmp_path):
    (tmp_path / "trafilatura.py").write_text("raise SystemExit")
    (tmp_path / "crawl.py").write_text(SCRIPT)
    with subprocess.Popen([sys.executable, "crawl.py"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as script:
        try:
            assert [script.stdout.readline(), script.stdout.readline()] == ["[]\n", "Hello\n"]
            (worker,) = workers_of(psutil.Process(script.pid))
            before = worker.cpu_times().user
            eventually(lambda: worker.cpu_times().user > before + 0.3)
        finally:
            script.kill()
    eventually(lambda: has_ended(worker), seconds=5)
