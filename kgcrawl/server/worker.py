"""The program of a server's worker process: it makes one object, and calls its methods as it is asked."""

import os
import threading
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from kgcrawl.errors import KgcrawlError
from kgcrawl.processes.messages import pipes_to_parent, receive, send
from kgcrawl.server.limits import Failed


def serve() -> NoReturn:
    pipe, answers = pipes_to_parent()
    requests: SimpleQueue[Any] = SimpleQueue()
    try:
        make = receive(pipe)
        threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
        resident = make()
        while True:
            send(answers, _outcome(resident, *requests.get()))
    finally:
        os._exit(1)


def _listen(pipe: IO[bytes], requests: "SimpleQueue[Any]") -> NoReturn:
    """The pipe closes however the server ends. Oxigraph lets go of the interpreter, so a query cannot hide that."""
    try:
        while True:
            requests.put(receive(pipe))
    finally:
        os._exit(0)


def _outcome(resident: object, method: Any, arguments: tuple[object, ...], options: dict[str, object]) -> object:
    try:
        return method(resident, *arguments, **options)
    except KgcrawlError as error:
        return error.with_traceback(None)
    except Exception as error:
        return Failed(f"a worker process failed with {type(error).__name__}: {error}")
