import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from pyoxigraph import Store

from kgcrawl.rdf.query import open_graph
from kgcrawl.rdf.snapshots import Snapshots
from kgcrawl.rdf.store import update_graph
from kgcrawl.store.record import is_crawl
from tests.parse.processes import eventually
from tests.rdf.crawls import DATABASES, QUICK, column, copy_of, sql
from tests.support.command import command_line, kgcrawl, refusal
from tests.support.site import Site, page, redirect

PAGES = "SELECT ?page { ?page a kg:Page }"


def quads(folder):
    return set(Store.read_only(str(update_graph(folder))))


def largest_file(snapshot):
    return max(snapshot.glob("*.sst"), key=lambda path: path.stat().st_size)


def test_a_current_graph_is_found_without_heavy_imports(example_crawl):
    snapshot = update_graph(example_crawl)
    code = (
        "import sys; from kgcrawl.rdf.store import update_graph; print(update_graph(sys.argv[1]));"
        "print(*sys.modules.keys() & {'pyoxigraph', 'rdflib', 'filelock', 'numpy', 'zstandard'})"
    )
    done = subprocess.run([sys.executable, "-c", code, example_crawl], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [str(snapshot), ""]


def test_a_copied_folder_uses_its_own_graph(example_crawl, tmp_path):
    name = update_graph(example_crawl).name
    folder = copy_of(example_crawl, tmp_path)
    assert update_graph(folder) == folder / "graph" / name
    assert quads(folder) == quads(example_crawl)


def test_another_crawls_graph_is_not_taken(example_crawl, odd_crawl, tmp_path):
    folder = copy_of(example_crawl, tmp_path)
    shutil.copytree(odd_crawl[0] / "graph", folder / "graph", dirs_exist_ok=True)
    assert quads(folder) == quads(example_crawl)


@pytest.mark.parametrize(
    "harm",
    [
        lambda snapshot: shutil.rmtree(snapshot.parent),
        lambda snapshot: shutil.rmtree(snapshot),
        lambda snapshot: (snapshot.parent / "current.json").write_text("[1,"),
        lambda snapshot: largest_file(snapshot).unlink(),
        lambda snapshot: os.truncate(largest_file(snapshot), 100),
        lambda snapshot: (snapshot / "CURRENT").write_text("?" * (snapshot / "CURRENT").stat().st_size),
    ],
)
def test_a_harmed_graph_is_rebuilt(example_crawl, tmp_path, harm):
    folder = copy_of(example_crawl, tmp_path)
    harm(update_graph(folder))
    assert set(open_graph(folder).store) == quads(example_crawl)


def test_damage_found_by_a_query_is_mended_by_the_next(example_crawl, tmp_path):
    folder = copy_of(example_crawl, tmp_path)
    snapshot = update_graph(folder)
    for path in snapshot.glob("*.sst"):
        with path.open("r+b") as file:
            file.seek(path.stat().st_size // 3)
            file.write(b"\xff" * 50)
    first = kgcrawl("query", folder, "SELECT * { ?s ?p ?o }", check=False)
    # Damage that shows on opening is mended at once.
    assert first.stderr in ("", "error: the graph is damaged; try again, and it will be rebuilt\n")
    assert update_graph(folder) != snapshot
    assert quads(folder) == quads(example_crawl)


def test_an_interrupted_build_is_cleared_away(example_crawl, tmp_path):
    folder = copy_of(example_crawl, tmp_path)
    half = update_graph(folder).rename(Snapshots(folder).scratch())
    assert quads(folder) == quads(example_crawl)
    assert not half.exists()


def test_an_old_snapshot_stays_until_nobody_reads_it(example_crawl, tmp_path):
    folder = copy_of(example_crawl, tmp_path)
    reader = open_graph(folder)
    old, result = reader.snapshot, reader.query(PAGES)
    del reader
    Snapshots(folder).disown()
    assert update_graph(folder) != old
    os.utime(old, (0, 0))
    update_graph(folder)
    assert old.exists()
    assert len(result.rows()) == len(column(folder, PAGES))
    del result
    update_graph(folder)
    assert not old.exists()


def test_several_processes_share_one_build(example_crawl, tmp_path):
    folder = copy_of(example_crawl, tmp_path)
    shutil.rmtree(folder / "graph")
    askers = [subprocess.Popen(command_line("query", folder, "pages"), stdout=subprocess.PIPE) for _ in range(3)]
    answers = {asker.communicate()[0].decode() for asker in askers}
    assert answers == {kgcrawl("query", example_crawl, "pages").stdout}
    assert len(list(folder.glob("graph/snapshot-*"))) == 1


def test_a_full_disk_is_one_line_and_harms_nothing(example_crawl, tmp_path):
    folder = copy_of(example_crawl, tmp_path)
    shutil.rmtree(folder / "graph")
    done = subprocess.run(
        command_line("query", folder, "pages"),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith("error: cannot write the graph")
    assert [path.name for path in (folder / "graph").iterdir() if path.is_dir()] == []
    assert quads(folder) == quads(example_crawl)


def test_a_folder_that_is_not_a_crawl_is_left_alone(tmp_path):
    assert "is not a crawl" in refusal("query", tmp_path, "pages")
    assert not list(tmp_path.iterdir())


@contextmanager
def running_crawl(folder):
    """A chain of pages, each of which is served only when the gate lets one through. It ends by being killed."""
    gate = threading.Semaphore(0)

    def serve(request):
        n = int(request.path[1:])
        gate.acquire(timeout=200)
        pictures = {f"/database-{n}-{k}.png": "database software" for k in range(25)}
        return page(
            f"Part {n}", f"{n} " * 50 + DATABASES[: 80 * n], pictures | {"/hop" if n == 1 else f"/{n + 1}": "more"}
        )

    hops = {"/hop": redirect("/skip"), "/skip": redirect("/2")}
    with Site({f"/{n}": serve for n in range(1, 9)} | hops) as site:
        command = command_line("run", "software", site.url("/1"), "--out", folder, *QUICK)
        crawler = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
        try:
            eventually(lambda: is_crawl(folder))
            yield site, gate
        finally:
            os.killpg(crawler.pid, signal.SIGKILL)
            crawler.wait()
            gate.release(9)


def test_a_running_crawl_is_followed_and_agrees_with_its_record_once_killed(tmp_path):
    folder = tmp_path / "crawl"
    with running_crawl(folder) as (site, gate):
        for count in (1, 2, 3):
            gate.release()
            eventually(lambda count=count: sql(folder, "SELECT count(*) FROM pages") == [(count,)])
            update_graph(folder)
            assert sorted(column(folder, PAGES)) == [site.url(f"/{n + 1}") for n in range(count)]
            if count > 1:  # until then, the redirects may be at any stage
                assert column(folder, "SELECT ?url { ?url kg:reason 'waiting' }") == [site.url(f"/{count + 1}")]
                assert len(column(folder, "SELECT ?link { ?link kg:followed true ; kg:anchor 'more' }")) == count - 1
        followed = quads(folder)
    shutil.rmtree(folder / "graph")
    assert quads(folder) == followed
    assert update_graph(folder) == update_graph(folder)
