"""Writing to the terminal. Results go to standard output and messages to standard error; text stays text."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

# Control characters can drive a terminal, and direction overrides can make a line read as another.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def plain(value: object) -> str:
    return _UNPRINTABLE.sub(" ", str(value))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def show(line: object = "") -> None:
    """Print one line of a result."""
    print(plain(line))


def tell(message: object = "") -> None:
    """Print one line of progress, warning or error."""
    print(plain(message), file=sys.stderr, flush=True)


def show_json(result: Any) -> None:
    """Print dataclasses. JSON escapes the C0 controls itself; the other unprintable characters are escaped here."""
    import json
    from dataclasses import asdict

    for line in json.dumps(result, default=asdict, ensure_ascii=sys.stdout.encoding != "utf-8", indent=2).split("\n"):
        print(_UNPRINTABLE.sub(lambda found: json.dumps(found[0])[1:-1].replace("\x7f", "\\u007f"), line))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Nothing is cut or wrapped, so that a URL can be copied."""
    from rich.cells import cell_len

    lines = [[plain(cell) for cell in row] for row in (header, *rows)]
    widths = [min(60, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("  ".join(c + " " * (w - cell_len(c)) for c, w in zip(line, widths, strict=True)).rstrip())
