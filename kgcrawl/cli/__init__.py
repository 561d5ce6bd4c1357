"""The command line. Commands are thin, and import the library only when they run, so that `--help` is quick."""

import gc
import io
import os
import signal
import sys

from kgcrawl.cli.output import tell
from kgcrawl.errors import KgcrawlError

_RESUMABLE = (["run"], ["refresh"])
_INTERRUPTED = 130


class _Interrupted(KeyboardInterrupt):
    """After a plain one inside `exec`, as while a dataclass is made, Python ends by the signal whatever we return."""


class _Interruption:
    """Raises once, so that a second Ctrl-C does not break into the tidying up."""

    came = False

    def __call__(self, *_: object) -> None:
        if not self.came:
            self.came = True
            raise _Interrupted


def main() -> None:
    # Our arrays are small: a pool of BLAS threads in every process would only cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000, 20, 100)  # a crawl makes millions of lasting objects, and next to no cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as on standard error: a locale may have no Chinese
    resumable, interruption = sys.argv[1:2] in _RESUMABLE, _Interruption()
    try:
        for number in (signal.SIGINT, signal.SIGTERM) if resumable else ():
            signal.signal(number, interruption)
        from kgcrawl.cli.app import app

        app(prog_name="kgcrawl")
    except BaseException as error:
        # A library that is being imported may turn KeyboardInterrupt into any other error; typer makes it an exit.
        if interruption.came or isinstance(error, KeyboardInterrupt) or getattr(error, "code", 0) == _INTERRUPTED:
            if resumable:
                tell("Interrupted. Nothing is lost: the same command goes on from here.")
            sys.exit(_INTERRUPTED)
        if not isinstance(error, KgcrawlError | OSError):
            raise
        tell(f"error: {error}")
        sys.exit(1)
    finally:
        interruption.came = True  # there is nothing left to stop
        gc.freeze()  # nor any point in searching a crawl's objects for cycles on the way out
