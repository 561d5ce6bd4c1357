"""The program of a worker process: responses in, analyses out, one at a time."""

import faulthandler
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.document import Document
from kgcrawl.parse.extraction import Unreadable, UnsupportedType
from kgcrawl.parse.parser_pool import Outcome
from kgcrawl.parse.strings import one_line
from kgcrawl.processes.messages import pipes_to_parent, receive, send

MEMORY_BYTES = 2 << 30
_PR_SET_PDEATHSIG = 1
_FIRST_PAGE = b"<title>Pages</title><p>Worker processes read <a href=/a>pages</a>."

Analyse = Callable[[Response, Limits], Document]


def serve() -> NoReturn:
    requests, answers = pipes_to_parent()
    with suppress(EOFError, OSError):
        parent, limits = receive(requests)
        tied = _tie_to(parent)
        parse = _start(answers, limits)
        while True:
            response = receive(requests)
            if not tied:  # this timer needs no lock, so it also ends an orphan that hangs in compiled code
                faulthandler.dump_traceback_later(2 * limits.analysis_seconds + 1, exit=True)
            outcome = _outcome(parse, response, limits)
            faulthandler.cancel_dump_traceback_later()
            send(answers, outcome)
    os._exit(0)


def _tie_to(parent: int) -> bool:
    """Have the kernel end this process with its parent, where it can. Elsewhere the closed pipe does."""
    if sys.platform != "linux":
        return False
    import ctypes

    tied = ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0) == 0
    return bool(tied) and os.getppid() == parent


def _start(answers: IO[bytes], limits: Limits) -> Analyse:
    """Load the parsers, then tell the parent that all is well, or what is not."""
    gc.disable()
    try:
        _bound_resources()
        from kgcrawl.parse.parser import parse

        parse(Response("http://localhost/", 200, (), _FIRST_PAGE, 0.0, AddressScope.LOOPBACK), Limits())
    except Exception as error:
        send(answers, _described(error))
        os._exit(1)
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)  # a page makes many objects and next to no cycles
    gc.enable()
    send(answers, None)
    return parse


def _bound_resources() -> None:
    """A page that explodes costs this process, not the machine's memory, and leaves no core file."""
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_DATA, MEMORY_BYTES), (resource.RLIMIT_CORE, 0)):
            soft, hard = resource.getrlimit(kind)
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most if soft == resource.RLIM_INFINITY else min(soft, most), hard))


def _outcome(parse: Analyse, response: Response, limits: Limits) -> Outcome | CrawlError:
    try:
        return parse(response, limits)
    except UnsupportedType as error:
        return Failure(response.url, Reason.UNSUPPORTED_TYPE, one_line(str(error), 200))
    except Unreadable as error:
        return Failure(response.url, error.reason, one_line(str(error), 200))
    except ImportError as error:  # of a parser that is loaded at its first page; no fault of that page
        return CrawlError(f"cannot parse pages ({_described(error)}); reinstall kgcrawl")
    except Exception as error:
        return Failure(response.url, Reason.ANALYSIS_FAILED, _described(error))


def _described(error: Exception) -> str:
    return one_line(f"{type(error).__name__}: {error}", 200).removesuffix(":")
