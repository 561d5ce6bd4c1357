"""Arrays that grow with a crawl, one row for each word, URL or page."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def with_room(array: Array, rows: int, fill: float = 0) -> Array:
    """The array itself, or a longer copy when it has fewer rows. Growth is geometric, so the cost stays linear."""
    if rows <= len(array):
        return array
    longer = np.zeros((rows + rows // 2, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    if fill:
        longer[len(array) :] = fill
    return longer


def distinct(values: Array) -> Array:
    """In order. `np.unique` takes several times as long on a few numbers, and loads `numpy.ma`."""
    ordered = np.sort(values)
    return ordered[firsts(ordered)]


def firsts(ordered: Array) -> Array:
    """For each value, whether it differs from the one before."""
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return is_first


def logistic(log_odds: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
