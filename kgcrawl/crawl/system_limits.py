"""Keep the downloader's hundreds of threads and sockets within what the system allows a process."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress

_FILES_FOR_THE_REST = 64  # descriptors for the record, the workers and imports
_STACK_BYTES = 1 << 20
_M_ARENA_MAX = -8  # from glibc's malloc.h


def connections_allowed() -> int:
    """Half of the file descriptors that the process can spare. The fetcher keeps the others for idle connections."""
    most_files = _soft_limit("RLIMIT_NOFILE")
    return sys.maxsize if most_files is None else max(1, (most_files - _FILES_FOR_THE_REST) // 2)


def spare_address_space() -> None:
    """Under `ulimit -v`, have threads share one heap. glibc would reserve 64 MiB for each, up to 8 for a core."""
    if sys.platform == "linux" and _soft_limit("RLIMIT_AS") is not None:
        import ctypes

        with suppress(AttributeError):  # other C libraries have no such heaps
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def start_small_thread(target: Callable[[], None], name: str) -> None:
    """A daemon thread whose stack reserves an eighth of what is usual on Linux."""
    usual = threading.stack_size(_STACK_BYTES)
    try:
        threading.Thread(target=target, name=name, daemon=True).start()
    finally:
        threading.stack_size(usual)


def _soft_limit(name: str) -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(getattr(resource, name))[0]
    return None if limit == resource.RLIM_INFINITY else limit
