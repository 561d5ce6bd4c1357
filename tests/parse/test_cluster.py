import socket

import pytest

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.parse.cluster import Cluster
from kgcrawl.parse.parser import parse
from kgcrawl.parse.parser_pool import open_parser_pool
from tests.parse.pages import ARTICLE, response, slow_page
from tests.parse.processes import eventually
from tests.support.cluster import LoopbackCluster

PAGES = [response(f"<title>Page {n}</title>{ARTICLE}<a href=/{n}>Next</a>") for n in range(40)]


@pytest.fixture
def cluster(tmp_path):
    with LoopbackCluster(tmp_path) as cluster:
        yield cluster


def test_a_cluster_survives_a_lost_worker_and_a_hanging_page_but_not_its_scheduler(cluster, caplog):
    doomed, _ = cluster.add_worker(), cluster.add_worker()
    with open_parser_pool(None, cluster.address, Limits(parse_seconds=1)) as parsers:
        eventually(lambda: parsers.capacity == 2)
        futures = list(map(parsers.submit, PAGES))
        doomed.kill()
        assert [future.result(60) for future in futures] == list(map(parse, PAGES))

        assert parsers.submit(slow_page()).result(60).reason == Reason.ANALYSIS_TIMEOUT

        in_flight = parsers.submit(PAGES[0])
        cluster.scheduler.kill()
        for future in (in_flight, parsers.submit(PAGES[1])):
            with pytest.raises(CrawlError, match=r"lost the Dask scheduler .* run again to resume"):
                future.result(60)
    assert caplog.text == ""


def test_a_cluster_without_fit_workers_is_refused(cluster, tmp_path):
    with pytest.raises(CrawlError, match=f"no workers .* `dask worker {cluster.address}`"):
        Cluster(cluster.address, Limits(), patience=1.5)

    for name, complaint in (("empty", "cannot load kgcrawl"), ("older", r"has kgcrawl 0\.0\.1")):
        package = tmp_path / name / "kgcrawl"
        package.mkdir(parents=True)
        (package / "__init__.py").touch()
        if name == "older":
            (package / "version.py").write_text("__version__ = '0.0.1'")
        worker = cluster.add_worker(module_path=package.parent)
        with pytest.raises(CrawlError, match=f"{complaint}.*; install kgcrawl"):
            open_parser_pool(None, cluster.address, Limits())
        worker.kill()
        worker.wait()


def test_a_scheduler_that_does_not_answer_is_named():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for address in (f"tcp://127.0.0.1:{silent.getsockname()[1]}", "nonsense://"):
            with pytest.raises(CrawlError, match=f"no Dask scheduler answers at {address}"):
                Cluster(address, Limits(), patience=0.3)
