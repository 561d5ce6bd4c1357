"""What a Dask worker does with pages. A thread cannot be stopped, so it hands them to a process of our own."""

import pickle
import threading
from functools import cache

from distributed import get_worker

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.limits import Limits
from kgcrawl.parse.pool import Pool

_OPENING = threading.Lock()


def answer(request: bytes) -> bytes | str:
    """The pickled outcomes, or what is wrong with this worker."""
    responses, limits = pickle.loads(request)
    with _OPENING:
        pool = _pool(get_worker().state.nthreads, limits)
    try:
        return pickle.dumps([future.result() for future in list(map(pool.submit, responses))])
    except CrawlError as error:
        _pool.cache_clear()  # the next crawl starts afresh
        return str(error)


@cache
def _pool(workers: int, limits: Limits) -> Pool:
    """It stays warm for later crawls, and ends with the Dask worker."""
    return Pool(workers, limits)
