import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from kgcrawl.processes.pool import WorkerDied, WorkerPool, WorkersUnavailable
from tests.parse.processes import eventually, has_ended

SLEEPER = [sys.executable, "-c", "import time; time.sleep(600)"]
SCRIPT = f"""
import os, subprocess
from kgcrawl.processes.pool import WorkerPool

pool = WorkerPool()
print(pool.submit(os.getpid).result(), flush=True)
print(pool.submit(subprocess.call, {SLEEPER!r}).result())
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="watches process groups")


def test_a_task_gives_its_result_or_its_error():
    with WorkerPool() as pool:
        assert pool.submit(divmod, 7, 2).result(60) == (3, 1)
        with pytest.raises(ZeroDivisionError):
            pool.submit(divmod, 7, 0).result(60)
        dying, next_one = pool.submit(os._exit, 3), pool.submit(abs, -1)
        with pytest.raises(WorkerDied, match="status 3"):
            dying.result(60)
        assert next_one.result(60) == 1


@linux_only
def test_cancelling_ends_the_worker_and_what_it_started():
    with WorkerPool() as pool:
        worker = psutil.Process(pool.submit(os.getpid).result(60))
        future = pool.submit(subprocess.call, SLEEPER)
        (program,) = eventually(worker.children)
        future.cancel()
        eventually(lambda: has_ended(worker) and has_ended(program))
        assert pool.submit(os.getpid).result(60) != worker.pid


def test_a_task_is_stopped_at_its_timeout():
    with WorkerPool() as pool, pytest.raises(TimeoutError):
        pool.submit(time.sleep, 600, timeout=0.1).result()


def test_workers_that_cannot_start_are_reported():
    with WorkerPool(initializer=sys.exit) as pool, pytest.raises(WorkersUnavailable):
        pool.submit(abs, -1).result(60)


@linux_only
def test_a_killed_script_leaves_no_process_and_no_warning(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, text=True, **pipes) as script:
        try:
            eventually(psutil.Process(int(script.stdout.readline())).children)
            family = psutil.Process(script.pid).children(recursive=True)
        finally:
            script.send_signal(signal.SIGKILL)
        eventually(lambda: all(map(has_ended, family)))
        assert script.stderr.read() == ""
