"""The multiprocessing context in which workers start.

It is loky's, which starts a new interpreter without running the user's script again, so that no script needs a
`__main__` guard. A worker also leads a process group of its own, which ends when the parent does, however that ends.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from functools import cache
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from loky.backend import resource_tracker
from loky.backend.context import LokyContext
from loky.backend.process import LokyProcess

import kgcrawl

_PIPE_BYTES = 1 << 20  # with room for whole pages, neither side waits for the other


class WorkerProcess(LokyProcess):  # type: ignore[misc]
    """A worker. Stopping it stops the programs that it has started, such as Java."""

    def __init__(self, **options: Any) -> None:
        super().__init__(env=_environment(), **options)
        self._module_path = _module_path()
        self._niceness = 0

    def start(self) -> None:
        self.daemon = True
        # Nothing is ever sent on this pipe: it closes when the parent ends.
        self._lifeline, held_by_parent = Pipe(duplex=False)
        with self._lifeline:
            super().start()
        self._held_by_parent = held_by_parent  # set only now, so that the worker gets no copy

    def run(self) -> None:
        sys.path[:] = self._module_path
        if sys.platform != "win32":
            os.setsid()  # out of reach of the terminal's Ctrl-C
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            os.dup2(nowhere.fileno(), 2)
        _end_with_parent(self._lifeline)
        super().run()

    def terminate(self) -> None:
        """Kill it at once: a worker that is busy in compiled code would not answer a polite signal."""
        if self.pid is None or self.exitcode is not None:
            return
        if sys.platform == "win32":
            super().terminate()
            return
        for kill in (os.killpg, os.kill):  # while it starts, it has no group yet
            with suppress(OSError):
                kill(self.pid, signal.SIGKILL)

    def lower_priority(self, niceness: int) -> None:
        """Run it this many steps below this process. On Linux it also stops interrupting others when it wakes."""
        if self.pid is None or niceness <= self._niceness:
            return
        self._niceness = niceness
        with suppress(OSError):
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PROCESS, self.pid, os.nice(0) + niceness)
            if sys.platform == "linux":
                os.sched_setscheduler(self.pid, os.SCHED_BATCH, os.sched_param(0))


class WorkerContext(LokyContext):  # type: ignore[misc]
    """What pebble makes its processes and pipes with. `processes` are those that may still be running."""

    def __init__(self) -> None:
        self.processes: list[WorkerProcess] = []

    def Process(self, **options: Any) -> WorkerProcess:
        process = WorkerProcess(**options)
        self.processes = [*(known for known in self.processes if known.exitcode is None), process]
        return process

    def Pipe(self, duplex: bool = True) -> tuple[Connection, Connection]:
        reader, writer = Pipe(duplex)
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        return reader, writer


@cache
def start_resource_trackers() -> None:
    """Start the helpers that loky would start by itself, but with the workers' environment.

    Otherwise they import from the current folder, and print warnings after a crawl has been killed.
    """
    from multiprocessing import resource_tracker as standard_tracker

    wanted = {**_environment(), "PYTHONWARNINGS": "ignore"}
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    try:
        resource_tracker.ensure_running()
        if sys.platform != "win32":
            standard_tracker.ensure_running()
    finally:
        for name in wanted:
            del os.environ[name]
        os.environ.update(before)


def _environment() -> dict[str, str]:
    return {"PYTHONPATH": os.pathsep.join(_module_path()), "PYTHONSAFEPATH": "1", "PYTHONINSPECT": ""}


def _module_path() -> list[str]:
    """The parent's, less the user's own folders, where a `random.py` would shadow the real one."""
    main = sys.modules.get("__main__")
    script = None if getattr(main, "__spec__", None) else getattr(main, "__file__", None)  # not one run by -m
    users = {Path.cwd().resolve(), *([Path(script).resolve().parent] if script else [])}
    home = Path(kgcrawl.__file__).resolve().parents[1]
    return [
        str(Path(entry).absolute())
        for entry in sys.path
        if isinstance(entry, str) and (Path(entry).resolve() not in users or Path(entry).resolve() == home)
    ]


def _end_with_parent(lifeline: Connection) -> None:
    if sys.platform == "linux":
        import fcntl

        # The kernel signals the whole group when the pipe closes, which also ends a worker that holds the GIL.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=_wait_for_parent, args=(lifeline,), daemon=True).start()


def _wait_for_parent(lifeline: Connection) -> None:
    with suppress(OSError):
        lifeline.poll(None)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
