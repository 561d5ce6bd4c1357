"""The model file: a line that names the format, a line of JSON, arrays of numbers and a checksum. No code."""

import json
import math
import re
import zlib
from dataclasses import dataclass

import numpy as np

from kgcrawl.arrays import Array

VERSION = 1
MOST_BYTES = 256 * 2**20
_MOST_HEADER_BYTES = 32 * 2**20
_LARGEST_NUMBER = 1e6  # far above any weight, and too small for a sum of them to overflow
_NUMBER = np.dtype("<f4")
_FIRST_LINE = re.compile(rb"kgcrawl classifier (\d{1,6})\r?\n")
_CHECKSUM_BYTES = 4


class Malformed(ValueError):
    """Why some bytes are no usable model, in words that can follow the file's name."""


def damaged(detail: str) -> Malformed:
    return Malformed(f"is damaged ({detail}); copy it again, or make a new one with `kgcrawl train`")


@dataclass(frozen=True, slots=True)
class Contents:
    """What a model file holds: named lists of strings and named arrays."""

    lists: dict[str, list[str]]
    arrays: dict[str, Array]

    def strings(self, name: str) -> list[str]:
        """A list in which nothing repeats."""
        found = self.lists.get(name)
        if found is None or len(set(found)) != len(found):
            raise damaged(f"its list '{name}' is missing or has repeats")
        return found

    def numbered(self, name: str) -> dict[str, int]:
        return {string: place for place, string in enumerate(self.strings(name))}

    def array(self, name: str, *shape: int | None) -> Array:
        """An array of this shape, where None stands for any length."""
        found = self.arrays.get(name)
        if found is None or found.ndim != len(shape):
            raise damaged(f"it lacks the array '{name}'")
        if any(wanted not in (None, length) for wanted, length in zip(shape, found.shape, strict=True)):
            raise damaged(f"its array '{name}' has the wrong shape")
        return found


def pack(contents: Contents) -> bytes:
    header = {"lists": contents.lists, "arrays": {name: array.shape for name, array in contents.arrays.items()}}
    text = f"kgcrawl classifier {VERSION}\n{json.dumps(header, ensure_ascii=False, separators=(',', ':'))}\n"
    data = b"".join([text.encode(), *(array.astype(_NUMBER).tobytes() for array in contents.arrays.values())])
    return data + _checksum(data)


def unpack(data: bytes) -> Contents:
    """Raises Malformed. Nothing is compressed, so a file takes memory in proportion to its size."""
    start = _after_first_line(data)
    body = memoryview(data)[:-_CHECKSUM_BYTES]
    if _checksum(body) != data[-_CHECKSUM_BYTES:]:
        raise damaged("it was cut short or changed")
    end = data.find(b"\n", start, start + _MOST_HEADER_BYTES)
    if end < 0:
        raise damaged("its header does not end")
    lists, shapes = _header(data[start:end])
    return Contents(lists, _arrays(body[end + 1 :], shapes))


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES, "little")


def _after_first_line(data: bytes) -> int:
    line = _FIRST_LINE.match(data)
    if line is None:
        raise Malformed("is not a kgcrawl classifier; make one with `kgcrawl train FOLDER`")
    if (version := int(line[1])) != VERSION:
        cure = "upgrade kgcrawl, or train the model again" if version > VERSION else "train the model again"
        raise Malformed(f"has format {version}, and this kgcrawl reads format {VERSION}; {cure}")
    if len(data) > MOST_BYTES:
        raise Malformed(f"is larger than the limit of {MOST_BYTES >> 20} MB; train a smaller model")
    return line.end()


def _header(line: bytes) -> tuple[dict[str, list[str]], dict[str, list[int]]]:
    try:
        header = json.loads(line)
        lists, shapes = header["lists"], header["arrays"]
        if all(map(_is_strings, lists.values())) and all(map(_is_shape, shapes.values())):
            return lists, shapes
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise damaged("its header cannot be read")


def _is_strings(value: object) -> bool:
    """Raises TypeError or ValueError for an item that is not text."""
    return isinstance(value, list) and "".join(value).encode() is not None


def _is_shape(value: object) -> bool:
    return isinstance(value, list) and len(value) <= 2 and all(type(n) is int and 0 <= n < MOST_BYTES for n in value)


def _arrays(data: memoryview, shapes: dict[str, list[int]]) -> dict[str, Array]:
    if sum(map(math.prod, shapes.values())) * _NUMBER.itemsize != len(data):
        raise damaged("its arrays are not as long as its header says")
    numbers = np.frombuffer(data, _NUMBER).astype(np.float32)  # the copy is aligned
    if not np.all(np.abs(numbers) <= _LARGEST_NUMBER):
        raise damaged("it holds a number that is out of range")
    arrays, start = {}, 0
    for name, shape in shapes.items():
        arrays[name] = numbers[start : start + math.prod(shape)].reshape(shape)
        start += arrays[name].size
    return arrays
