"""Signals, kills, full disks and lost workers."""

import os
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import kgcrawl
from kgcrawl.store.record import is_crawl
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
    sql,
    started,
    tree,
    verdicts,
)
from tests.parse.processes import eventually, has_ended, workers_of
from tests.support.cluster import LoopbackCluster
from tests.support.site import Site

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sends signals, and watches processes")
NEEDS_OWN_WORKERS = True
SIZE = 60
PAGES = tree(SIZE)


def stalling(after):
    """A site that answers so many requests, and then none until its gate is opened."""

    def answer(request):
        if len(site.visits) > after:
            site.gate.wait(60)
        return PAGES.get(request.path, "")

    site = Site(fallback=answer)
    site.gate = threading.Event()
    return site


def command(site, folder, *more):
    return "run", ONTOLOGY, site.url("/0"), "--out", folder, *QUICK, "--per-host", 4, *more


def stop(process, number):
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(number)
    messages = process.communicate(timeout=60)[1]
    eventually(lambda: all(map(has_ended, children)), 5)
    return messages


def assert_stopped_cleanly(process, number):
    messages = stop(process, number)
    assert process.returncode == 130 and "Traceback" not in messages, messages
    assert messages.splitlines()[-1].endswith("the same command goes on from here.")


def assert_resumes(site, folder, in_flight):
    recorded = by_path(kgcrawl.Crawl(folder), site).keys() if is_crawl(folder) else set()
    before = len(asked(site))
    site.gate.set()
    result = crawl(folder, site.url("/0"), per_host=4)
    assert len(verdicts(result)) == SIZE and recorded.isdisjoint(asked(site)[before:])
    assert len(asked(site)) <= SIZE + in_flight
    assert sql(folder, "PRAGMA integrity_check") == [("ok",)]
    return result


def loaded(name):
    return lambda process, folder: name in Path(f"/proc/{process.pid}/maps").read_text()


PHASES = {
    "importing": loaded("_multiarray"),
    "starting": lambda process, folder: workers_of(psutil.Process(process.pid)),
    "judging": lambda process, folder: is_crawl(folder) and sql(folder, "SELECT count(*) FROM pages") == [(SIZE,)],
    "building the graph": loaded("pyoxigraph"),
}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_crawling_stops_cleanly(tmp_path, number):
    with stalling(20) as site, started(*command(site, tmp_path)) as process:
        eventually(lambda: len(site.visits) >= 24)
        assert kgcrawl.Crawl(tmp_path).status().running
        assert_stopped_cleanly(process, number)
        assert outcome(kgcrawl.Crawl(tmp_path)) == "interrupted"
        assert_resumes(site, tmp_path, in_flight=4)


@pytest.mark.parametrize(("phase", "number"), list(zip(PHASES, [signal.SIGINT, signal.SIGTERM] * 2, strict=True)))
def test_a_signal_in_any_other_phase_stops_cleanly(tmp_path, phase, number):
    with stalling(999) as site, started(*command(site, tmp_path)) as process:
        watched = psutil.Process(process.pid)

        def is_there():  # it stands still while we look, so that no phase passes unseen
            watched.resume()
            time.sleep(0.01)
            watched.suspend()
            return PHASES[phase](process, tmp_path)

        while not is_there():
            assert process.poll() is None
        threading.Timer(0.1, watched.resume).start()
        assert_stopped_cleanly(process, number)
        if is_crawl(tmp_path):
            assert_resumes(site, tmp_path, in_flight=4)


def runs_java(process):
    with suppress(psutil.NoSuchProcess):  # a child may end while we look
        return "java" in [child.name() for child in psutil.Process(process.pid).children(recursive=True)]
    return False


def test_a_signal_while_reasoning_leaves_no_java(tmp_path):
    fresh = os.environ | {"KGCRAWL_CACHE": str(tmp_path / "cache")}
    with Site() as site, started("run", "software", site.url(), "--out", tmp_path / "crawl", env=fresh) as process:
        eventually(lambda: runs_java(process))
        assert_stopped_cleanly(process, signal.SIGTERM)
    assert not (tmp_path / "crawl").exists()


def test_after_kill_9_nothing_is_lost_and_the_scores_follow_from_the_record(tmp_path):
    with stalling(30) as site, started(*command(site, tmp_path)) as process:
        eventually(lambda: len(site.visits) >= 34)
        stop(process, signal.SIGKILL)
        status = kgcrawl.Crawl(tmp_path).status()
        assert not status.running and status.totals.pages == 29
        result = assert_resumes(site, tmp_path, in_flight=4)
    resumed = verdicts(result)
    result.rescore()
    assert verdicts(result) == resumed


@pytest.mark.parametrize("room", [100_000, 2_000_000])
def test_a_full_disk_is_one_line_and_the_crawl_goes_on_afterwards(tmp_path, room):
    def limit():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with stalling(999) as site:
        with started(*command(site, tmp_path), preexec_fn=limit) as process:
            (line,) = process.communicate(timeout=120)[1].splitlines()
        assert process.returncode == 1 and "cannot write to" in line and "free some space" in line
        assert len(asked(site)) < SIZE
        assert_resumes(site, tmp_path, in_flight=4)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_fetching_runs_ahead_of_recording_by_no_more_than_the_concurrency(tmp_path, number):
    pages = tree(150)

    def answer(request):
        if len(site.visits) == 100:
            workers_of(psutil.Process(process.pid))[0].suspend()
        return pages.get(request.path, "")

    def unrecorded():
        return len(asked(site)) - sql(tmp_path, "SELECT count(*) FROM pages")[0][0]

    wide = ("--concurrency", 4, "--per-host", 16, "--max-pages", 120)
    with Site(fallback=answer) as site:
        with started("run", ONTOLOGY, site.url("/0"), "--out", tmp_path, *QUICK, *wide) as process:
            eventually(lambda: len(site.visits) >= 100 and unrecorded() >= 8)
            time.sleep(0.3)
            assert unrecorded() == 8
            stop(process, number)
        result = crawl(tmp_path, concurrency=4, per_host=16, max_pages=120)
    assert len(by_path(result, site)) == 120
    assert len(asked(site)) <= 128


def test_a_page_that_hangs_or_kills_its_worker_fails_alone(tmp_path):
    def kill_workers():
        while not site.stopped.wait(0.02):
            for worker in workers_of(psutil.Process()) if asked(site)[-1:] == ["/deadly"] else ():
                if not has_ended(worker) and worker.cpu_times().user > 1.5:  # it is past its start-up
                    worker.kill()

    heavy = "<p>" + "<span>" * 19_000 + "</x>" * 4_000_000  # within every limit, and takes minutes
    with Site({"/hanging": heavy, "/deadly": heavy, "/after": article("after"), "/later": article("later")}) as site:
        crawl(tmp_path, site.url("/hanging"), site.url("/after"), limits=replace(SHORT_RESTS, parse_seconds=0.7))
        threading.Thread(target=kill_workers, daemon=True).start()
        result = crawl(tmp_path, site.url("/deadly"), site.url("/later"))
    assert reasons(result, site) == {"/hanging": "analysis-timeout", "/deadly": "analysis-failed"}
    assert by_path(result, site).keys() == {"/after", "/later"}


def test_a_cluster_that_loses_a_worker_gives_the_same_pages_and_one_that_loses_its_scheduler_stops(tmp_path):
    def kills(process):
        return lambda request: process.kill() or PAGES[request.path]

    def contents(result):
        return {found.url: (found.title, result.text(found)) for found in result.pages()}

    with LoopbackCluster(tmp_path) as cluster, Site(dict(PAGES)) as site:
        doomed, _ = cluster.add_worker(), cluster.add_worker()
        local = contents(crawl(tmp_path / "pool", site.url("/0"), per_host=4))
        site.pages["/9"] = kills(doomed)
        assert contents(crawl(tmp_path / "dask", site.url("/0"), per_host=4, scheduler=cluster.address)) == local
        assert doomed.poll() is not None

        site.pages["/9"] = kills(cluster.scheduler)
        site.visits.clear()
        with pytest.raises(kgcrawl.KgcrawlError, match="lost the Dask scheduler"):
            crawl(tmp_path / "lost", site.url("/0"), scheduler=cluster.address)
        assert outcome(kgcrawl.Crawl(tmp_path / "lost")) == "failed"
        assert contents(crawl(tmp_path / "lost")) == local
    assert [path for path, count in Counter(asked(site)).items() if count > 1] == ["/9"]
