"""Runaway queries, and the end of the server."""

import asyncio
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from starlette.datastructures import Headers

from kgcrawl.api import Crawl
from kgcrawl.rdf.parts import ALL, CORE, REASONS
from kgcrawl.server import following
from kgcrawl.server.graph_worker import Formats, PartsMissing, Query, answer_as_table, update_and_pin
from kgcrawl.server.guard import MarkPermit
from kgcrawl.server.limits import Busy, QueryLimits
from kgcrawl.server.marking import Marker
from kgcrawl.server.query_pool import QueryPool
from kgcrawl.server.service import Service
from kgcrawl.store.record import sole_writer
from tests.parse.processes import eventually, has_ended
from tests.server.serving import COUNT_PAGES, RUNAWAY, serving

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="watches priorities and sends signals")
RUNAWAY_GRAPH = f"CONSTRUCT {{ <urn:a> <urn:b> ?n }} {{ {RUNAWAY} }}"


@pytest.fixture(scope="module")
def strict(example_crawl):
    with serving(example_crawl, "--timeout", 2, "--max-result", 1, "--allow-host", "Crawls.example") as running:
        eventually(lambda: running.ask("ASK {}").ok)
        yield running


async def stays():
    return False


@contextmanager
def asking(server, query):
    """Send a query, and hang up at the end of the block."""
    with socket.create_connection(("127.0.0.1", int(server.origin.rpartition(":")[2])), timeout=120) as connection:
        connection.sendall(f"GET /sparql?query={quote(query)} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
        with connection.makefile(encoding="utf-8") as answer:
            yield answer


def test_a_runaway_is_stopped_while_others_go_on(strict):
    with asking(strict, RUNAWAY) as runaway:
        assert strict.column(COUNT_PAGES) != ["0"]
        answer = runaway.read()
    assert answer.startswith("HTTP/1.1 500")
    assert "time limit of 2 s" in answer
    eventually(lambda: not strict.long_queries())
    assert strict.column(COUNT_PAGES) != ["0"]


@pytest.mark.parametrize("form", ["SELECT *", "CONSTRUCT { [] ?b ?f }"])
def test_a_large_result_is_refused_whole(strict, form):
    answer = strict.ask(f"{form} {{ ?a ?b ?c . ?d ?e ?f }}")
    assert answer.status_code == 500
    assert "result is over 1 MB" in answer.text


def test_an_allowed_name_is_answered(strict):
    assert strict.ask("ASK {}", {"Host": "crawls.example"}).ok


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux bounds a process's memory")
def test_a_query_that_fills_memory_is_stopped(server):
    steps = " ".join(f"BIND (CONCAT({', '.join([f'?s{n}'] * 10)}) AS ?s{n + 1})" for n in range(9))
    answer = server.ask(f'SELECT (STRLEN(?s9) AS ?n) {{ BIND ("{"x" * 30}" AS ?s0) {steps} }}')
    assert answer.status_code == 500
    assert "2,000 MB of memory" in answer.text
    assert server.column(COUNT_PAGES) != ["0"]


def test_a_query_ends_when_its_client_hangs_up(server):
    with asking(server, RUNAWAY):
        eventually(server.long_queries)
    eventually(lambda: not server.long_queries(), seconds=QueryLimits().seconds / 2)


def test_the_oldest_runaway_makes_room_and_the_queue_is_bounded(example_crawl):
    source = update_and_pin(example_crawl, frozenset(ALL))

    async def crowd():
        limits = QueryLimits(seconds=600, running=2, waiting=1, seconds_in_a_crowd=0.2)
        pool = QueryPool(limits)
        oldest, younger, waiting, surplus = [
            asyncio.create_task(pool.run(partial(answer_as_table, source, Query(query), 1, limits), stays))
            for query in (RUNAWAY, RUNAWAY, "ASK {}", "ASK {}")
        ]
        await asyncio.wait([waiting])
        pool.close()
        return await asyncio.gather(oldest, younger, waiting, surplus, return_exceptions=True)

    oldest, younger, waiting, surplus = asyncio.run(crowd())
    assert "to make room for others" in str(oldest)
    assert "connection is closing" in str(younger)
    assert waiting.rows[0][0].text == "true"
    assert isinstance(surplus, Busy)
    assert "waiting already" in str(surplus)


def test_a_large_crawls_graph_is_made_as_queries_read_it(cellar, tmp_path, monkeypatch):
    monkeypatch.setattr(following, "_SMALL_CRAWL", 0)
    monkeypatch.setattr(following, "PATIENCE_SECONDS", 0.01)
    request = SimpleNamespace(headers=Headers({"host": "localhost"}), is_disconnected=stays)
    refused = Query('SELECT ?url { ?url kg:reason "robots-disallowed" }')

    async def ask():
        crawl, limits = following.FollowedCrawl(cellar.copy(tmp_path), None, print), QueryLimits()
        service = Service(crawl, QueryPool(limits), limits, MarkPermit(public=False), Marker(crawl))
        crawl.start()
        try:
            with pytest.raises(PartsMissing):
                await service.table(request, refused, 1)
            return await service.document(request, refused, Formats("csv", None)), await crawl.graph(frozenset())
        finally:
            service.pool.close()
            crawl.stop()

    answer, source = asyncio.run(ask())
    assert answer.body.decode().split() == ["url", cellar.url("/private")]
    assert source.parts == {*CORE, REASONS}


def test_killed_workers_are_replaced(server):
    url = server.column("SELECT ?page { ?page a kg:KeptPage }")[0]
    for worker in (workers := server.workers()):
        worker.kill()
    eventually(lambda: all(map(has_ended, workers)))
    assert eventually(lambda: server.ask(COUNT_PAGES).ok)
    assert eventually(lambda: server.texts("/page", "#evidence mark", url=url))


@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_the_server(example_crawl, ending):
    with serving(example_crawl) as server, asking(server, RUNAWAY) as runaway, asking(server, RUNAWAY_GRAPH):
        eventually(lambda: len(server.long_queries()) == 2)
        workers = server.workers()
        server.process.send_signal(getattr(signal, ending))
        code = server.process.wait(60)
        eventually(lambda: all(map(has_ended, workers)))
        if ending == "SIGINT":
            assert code == 0
            assert runaway.read().startswith("HTTP/1.1 503")


def test_a_mark_that_is_still_being_saved_outlasts_ctrl_c(cellar, tmp_path):
    folder, url = cellar.copy(tmp_path), cellar.url("/guide")
    with serving(folder) as server:
        form = {"token": server.html("/review").css_first("[name=token]").attrs["value"], "url": url}
        with sole_writer(folder):
            answer = server.session.post(
                server.origin + "/mark",
                form | {"verdict": "irrelevant"},
                headers={"Origin": server.origin},
                allow_redirects=False,
            )
            assert answer.status_code == 303 and server.texts("/review", "#marks .marked") == ["marked not relevant"]
            server.process.send_signal(signal.SIGINT)
            with pytest.raises(subprocess.TimeoutExpired):
                server.process.wait(0.5)
        assert server.process.wait(60) == 0
    assert [page.url for page in Crawl(folder).pages() if page.mark is False] == [url]
