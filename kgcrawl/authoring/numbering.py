"""Tell the numbering of an outline from the start of a name, such as `V. cholerae` or `802.11 frame`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from string import ascii_lowercase

_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)(\.?)\s+")
_LETTER = re.compile(r"([a-zA-Z]|[ivxIVX]+)([.)])\s+")
_ROMAN = [
    tens + ones
    for tens in ("", "x", "xx", "xxx")
    for ones in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]
# What may stand before each mark; "" is the start of a list.
_STEPS = {(before, mark) for marks in (["", *ascii_lowercase], _ROMAN) for before, mark in pairwise(marks)}

_Number = tuple[int, ...]


def numbering(lines: Sequence[tuple[int, str]]) -> dict[int, tuple[int, int]]:
    """Of lines with their indents, the numbered ones: the length of each mark, and how many levels it goes down.

    A mark counts only as a part of a sequence.
    """
    return {**dict(_numbers([text for _, text in lines])), **dict(_letters(lines))}


def _numbers(lines: Sequence[str]) -> Iterator[tuple[int, tuple[int, int]]]:
    marks = {at: mark for at, line in enumerate(lines) if (mark := _NUMBER.match(line))}
    numbers = {at: tuple(map(int, mark[1].split("."))) for at, mark in marks.items()}
    present = set(numbers.values())
    counted: set[_Number] = set()
    for at, number in numbers.items():
        parent, last = number[:-1], number[-1]
        earlier = range(1 if parent else last - 1, last)  # 1.2 may have been deleted from between 1.1 and 1.3
        follows = any((*parent, sibling) in counted for sibling in earlier)
        if marks[at][2] or follows or not present.isdisjoint(_signs_of_a_list(number)):
            counted.add(number)
            yield at, (marks[at].end(), len(parent))


def _signs_of_a_list(number: _Number) -> Iterator[_Number]:
    """For any number its first child. For 2.1 also 2, 2.2, 1.1 and 3.1."""
    yield (*number, 1)
    if len(number) > 1 and number[-1] == 1:
        *above, parent, _ = number
        yield from ((*above, *rest) for rest in ([parent], [parent, 2], [parent - 1, 1], [parent + 1, 1]))


def _letters(lines: Sequence[tuple[int, str]]) -> Iterator[tuple[int, tuple[int, int]]]:
    marks = {at: mark for at, (_, line) in enumerate(lines) if (mark := _LETTER.match(line))}
    present = {mark[1] for mark in marks.values()}
    counted: set[tuple[int, bool, str]] = set()
    for at, mark in marks.items():
        (indent, line), letters, is_capital = lines[at], mark[1].lower(), mark[1].isupper()
        before = {earlier for earlier, later in _STEPS if later == letters}
        is_in_sequence = "" in before or any((indent, is_capital, earlier) in counted for earlier in before)
        # A. thaliana, B. subtilis and C. elegans are in sequence too.
        is_species = is_capital and len(letters) == 1 and line[mark.end() :][:1].islower()
        is_species &= letters not in "ivx" or (letters == "i" and "II" not in present)
        is_initial = mark[1] == "A" and "B" not in present
        if mark[2] == ")" or (is_in_sequence and not is_species and not is_initial):
            counted.add((indent, is_capital, letters))
            yield at, (mark.end(), 0)
