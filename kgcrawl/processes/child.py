"""A child process, as its parent sees it.

It is a new interpreter and not a `multiprocessing` child, which would run the user's script again or inherit the
parent's locks and sockets.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import kgcrawl
from kgcrawl.processes.messages import GREETING

_PIPE_BYTES = 1 << 20
# The arguments are the program, this very package, whichever other may be installed, and the module path.
_START = """
import sys
sys.path[:] = dict.fromkeys(sys.argv[3:] + sys.path)
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
spec = spec_from_file_location("kgcrawl", sys.argv[2])
sys.modules["kgcrawl"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["kgcrawl"])
import_module(sys.argv[1]).serve()
"""


class Child:
    """`program` names a module, whose `serve` it runs."""

    def __init__(self, program: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, program, kgcrawl.__file__, *_module_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=_PIPE_BYTES,
            env={name: value for name, value in os.environ.items() if name != "PYTHONINSPECT"},
            # In a group of its own, the terminal's Ctrl-C does not reach it even while it starts.
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.requests = cast(IO[bytes], self._process.stdin)
        self.answers = cast(IO[bytes], self._process.stdout)
        self.room = _widen(self.requests)  # the bytes that can be sent to it without waiting
        _widen(self.answers)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def demote(self, steps: int) -> None:
        """Lower its priority, which cannot be undone. On Linux it also stops interrupting others when it wakes."""
        with suppress(OSError):
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PROCESS, self._process.pid, os.nice(0) + steps)
            if sys.platform == "linux":
                os.sched_setscheduler(self._process.pid, os.SCHED_BATCH, os.sched_param(0))

    def wait_for_greeting(self) -> None:
        """A site's start-up code may print before the child can stop it."""
        if not any(line.endswith(GREETING) for line in self.answers):
            raise EOFError

    def wait(self) -> int:
        return self._process.wait()

    def stop(self, grace: float = 0.0) -> str:
        """Kill it if it still runs, and say how it ended. With `grace`, it may first end by itself in these seconds."""
        if grace:
            with suppress(OSError):
                self.requests.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace)
        self._process.kill()
        code = self._process.wait()
        return f"it was ended by signal {-code}" if code < 0 else f"it ended with status {code}"

    def release(self) -> None:
        for pipe in (self.requests, self.answers):
            with suppress(OSError):
                pipe.close()


def _module_path() -> list[str]:
    """Ours, less the user's own folders, where a `random.py` would shadow the real one."""
    main = sys.modules.get("__main__")
    script = None if getattr(main, "__spec__", None) else getattr(main, "__file__", None)  # not one run by -m
    users = {Path.cwd().resolve(), *([Path(script).resolve().parent] if script else [])}
    path = [entry for entry in sys.path if isinstance(entry, str) and Path(entry).resolve() not in users]
    home = Path(kgcrawl.__file__).resolve().parents[1]  # what we need may be installed beside us
    return [*path, str(home)] if home in users else path


def _widen(pipe: IO[bytes]) -> int:
    """With room for whole pages in its pipes, neither side waits for the other."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            return fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return 0
