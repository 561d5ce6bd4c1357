"""Messages between a process and its child: a length, then a pickle."""

import os
import pickle
import signal
import sys
from typing import IO, Any

GREETING = b"kgcrawl child\n"
_HEADER = 8


def pipes_to_parent() -> tuple[IO[bytes], IO[bytes]]:
    """A child's first act. Returns its requests and its answers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    answers.write(GREETING)
    answers.flush()
    return sys.stdin.buffer, answers


def packed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(_HEADER) + data


def send(pipe: IO[bytes], message: object) -> None:
    """From any thread: a buffered pipe takes one write at a time."""
    pipe.write(packed(message))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError once the other side is gone."""
    return pickle.loads(_exactly(pipe, int.from_bytes(_exactly(pipe, _HEADER))))


def _exactly(pipe: IO[bytes], size: int) -> bytes:
    data = pipe.read(size)
    if len(data) < size:
        raise EOFError
    return data
