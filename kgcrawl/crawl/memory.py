"""Keep the coordinator's memory small, and its hundreds of threads within what `ulimit -v` allows."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress

_STACK_BYTES = 1 << 20
_M_ARENA_MAX = -8  # from glibc's malloc.h


def spare_address_space() -> None:
    """Under `ulimit -v`, have threads share one heap. glibc would reserve 64 MiB for each, up to 8 for a core."""
    if sys.platform != "linux":
        return
    import resource

    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        import ctypes

        with suppress(AttributeError):  # other C libraries have no such heaps
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """glibc keeps the holes that outgrown arrays leave, which are a seventh of a large crawl's memory."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


def start_small_thread(target: Callable[[], None], name: str) -> None:
    """A daemon thread whose stack reserves an eighth of what is usual on Linux."""
    usual = threading.stack_size(_STACK_BYTES)
    try:
        threading.Thread(target=target, name=name, daemon=True).start()
    finally:
        threading.stack_size(usual)
