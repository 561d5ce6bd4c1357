"""Read a subject from a spreadsheet that was saved as CSV, or from a Markdown table."""

import csv
import io
import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

from kgcrawl.authoring.outline import Entry, Outline, split_names, tidy
from kgcrawl.errors import OntologyError

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 20  # at most: a title, the date of an export


class _Role(Enum):
    TERM = auto()
    TRANSLATION = auto()  # the term, if no other column is
    PARENT = auto()
    LEVEL = auto()
    SYNONYMS = auto()
    DESCRIPTION = auto()
    ID = auto()


# A column's name, in lower case, without punctuation, and in the singular.
_HEADINGS = {
    _Role.TERM: (
        r"(preferred |pref ?|child |narrower )?(term|concept|class|name|label|word|keyword|topic|subject|item)",
        r"(term|concept|class|topic) (name|label)|child|sub ?(class|topic)",
        r"术语|概念|名称|词|词语|关键词|主题|子类",
    ),
    _Role.TRANSLATION: (
        r"((name|label|term) )?(english|chinese|en|zh|zh cn|translation)( (name|label|term))?",
        r"[中英]文名?称?",
    ),
    _Role.PARENT: (
        r"(parent|broader|super ?class|sub ?class of|is a|under)( (term|concept|class|name|label|topic|id))?",
        r"父类|父概念|父级|上位词|上级|上位概念",
    ),
    _Role.LEVEL: (
        r"(level|tier|l) ?\d|(sub ?)*(category|categorie|group)",
        r"[一二三四五]级(分类|类目|概念)?|类别|分类|大类|小类",
    ),
    _Role.SYNONYMS: (
        r"(synonym|aliase?|abbreviation|acronym|variant|(alt|alternative|other) ?(label|name|term))( ?\d)?",
        r"aka|also known as|also called|同义词|别名|近义词|简称",
    ),
    _Role.DESCRIPTION: (r"definition|description|comment|note|scope note|定义|描述|说明|备注",),
    _Role.ID: (r"id|code|identifier|编号",),
}
_OUTLINE_LINE = re.compile(r"^(?: +\w|\s*[-*+] ).*", re.MULTILINE)
_Row = tuple[int, list[str]]  # with the number of its first line


def is_sheet(text: str, ending: str) -> bool:
    """A sheet has a row of column names, or else a sheet's ending and no look of an outline."""
    unindented, outline_lines = _OUTLINE_LINE.subn("", text)
    if any(_header_at(_rows(unindented, delimiter), least=2) is not None for delimiter in _DELIMITERS):
        return True
    return ending.lower() in (".csv", ".tsv") and 2 * outline_lines < text.strip().count("\n") + 1


def read_sheet(text: str) -> Outline:
    rows = _rows(text, _delimiter(text))
    at = _header_at(rows, least=1)
    if at is None:
        at = int(_begins_with_title(rows))
        entries = _without_header(rows[at:])
    else:
        entries = _with_header(list(map(_role, rows[at][1])), rows[at + 1 :])
    lines = ", ".join(str(number) for number, _ in rows[:at])
    return Outline(entries, [f"Left out as a title: line {lines}."] if lines else [])


def _rows(text: str, delimiter: str) -> list[_Row]:
    """Those with content. Excel's `sep=` line, a code fence and a Markdown table's rule have none."""
    reader = csv.reader(io.StringIO(text.replace("\0", "")), delimiter=delimiter, skipinitialspace=True)
    rows: list[_Row] = []
    number = 1
    try:
        for cells in reader:
            if any(map(str.isalnum, "".join(cells))) and not cells[0].startswith(("sep=", "```")):
                rows.append((number, [cell.strip() for cell in cells]))
            number = reader.line_num + 1
    except csv.Error as error:
        raise OntologyError(f"line {number} opens a quotation that does not end.") from error
    return rows


def _delimiter(text: str) -> str:
    """The one that gives the most column names, or else splits the most rows."""

    def fit(delimiter: str) -> tuple[int, int]:
        rows = _rows(text, delimiter)
        named = max((_named_columns(cells) for _, cells in rows[:_ROWS_ABOVE_HEADER]), default=0)
        return named if named > 1 else 0, sum(len(cells) > 1 for _, cells in rows)

    return max(_DELIMITERS, key=fit)


def _role(heading: str) -> _Role | None:
    words = " ".join(re.sub(r"\(s\)|[\W_]", " ", tidy(heading).lower()).split())
    forms = (words, words.removesuffix("s"))
    return next(
        (role for role, names in _HEADINGS.items() if any(re.fullmatch("|".join(names), f) for f in forms)), None
    )


def _named_columns(cells: list[str]) -> int:
    return sum(_role(cell) is not None for cell in cells)


def _header_at(rows: list[_Row], least: int) -> int | None:
    """The row that names the most columns. One name makes a header only in the first full row."""
    counts = [_named_columns(cells) for _, cells in rows[:_ROWS_ABOVE_HEADER]]
    if max(counts, default=0) > 1:
        return counts.index(max(counts))
    if least > 1 or 1 not in counts:
        return None
    at = counts.index(1)
    width = sum(map(bool, rows[at][1]))
    stands_first = at == 0 or rows[at][0] > rows[at - 1][0] + 1 or all(sum(map(bool, r)) < width for _, r in rows[:at])
    return at if stands_first else None


def _begins_with_title(rows: list[_Row]) -> bool:
    """Whether the first row is one cell that nothing is below, before an empty row or the root of all the rest."""
    if len(rows) < 3 or sum(map(bool, rows[0][1])) > 1:
        return False
    first, *rest = _without_header(rows)
    if any(first.names[0] in entry.parents for entry in rest):
        return False
    roots = {entry.names[0] for entry in rest} - {entry.names[0] for entry in rest if entry.parents}
    return rows[1][0] > rows[0][0] + 1 or len(roots) == 1


def _with_header(roles: list[_Role | None], rows: list[_Row]) -> list[Entry]:
    if not {_Role.TERM, _Role.TRANSLATION, _Role.LEVEL}.intersection(roles):
        raise OntologyError("no column is called term, name or label. Give the column of the concepts such a name.")

    def cells_of(role: _Role, cells: list[str]) -> list[str]:
        return [cell for its_role, cell in zip(roles, [*cells, *[""] * len(roles)], strict=False) if its_role is role]

    entries: list[Entry] = []
    labels: dict[str, str] = {}  # by id
    path: list[str] = []
    for number, cells in rows:
        terms = [*cells_of(_Role.TERM, cells), *cells_of(_Role.TRANSLATION, cells)]
        path = _next_path(path, [next(iter(split_names(cell)), "") for cell in cells_of(_Role.LEVEL, cells)])
        for cell in filter(None, cells_of(_Role.LEVEL, cells)):
            entries.append(Entry(split_names(cell)))
        entries += [Entry([child], [parent]) for parent, child in pairwise(path)]
        names = [name for cell in terms for name in split_names(tidy(cell))]
        if not names and not any(cells_of(_Role.LEVEL, cells)):
            if any(cells_of(_Role.PARENT, cells) + cells_of(_Role.SYNONYMS, cells)):
                raise OntologyError(f"line {number} has no term. Fill it in, or delete the row.")
            continue
        parents = [tidy(name) for cell in cells_of(_Role.PARENT, cells) for name in re.split(r"[;|、]", cell)]
        entry = Entry(names or path[-1:], [*filter(None, parents), *(path[-1:] if names else ())])
        entry.names += [name for cell in cells_of(_Role.SYNONYMS, cells) for name in split_names(cell)]
        entry.description = tidy(next(iter(cells_of(_Role.DESCRIPTION, cells)), ""))
        entries.append(entry)
        labels.update(dict.fromkeys(filter(None, cells_of(_Role.ID, cells)), entry.names[0]))
    for entry in entries:
        resolved = (labels.get(parent) or next(iter(split_names(parent)), "") for parent in entry.parents)
        entry.parents = list(filter(None, resolved))
    return [entry for entry in entries if entry.names]


def _next_path(path: list[str], levels: list[str]) -> list[str]:
    """An empty cell to the left of a row's first level means the same as above, as merged cells are saved."""
    first = next((at for at, name in enumerate(levels) if name), None)
    return path if first is None else [*path[:first], *filter(None, levels[first:])]


def _without_header(rows: list[_Row]) -> list[Entry]:
    """The layout is told by the cells: a term and its parent, whole paths, or an outline across the columns."""
    margin = min((_first_filled(cells) for _, cells in rows), default=0)
    rows = [(number, [*cells[margin:], ""]) for number, cells in rows]
    firsts = [tidy(cells[0]).casefold() for _, cells in rows]
    seconds = [tidy(cells[1]).casefold() for _, cells in rows if cells[1]]
    if all(firsts) and seconds and 2 * sum(map(set(firsts).__contains__, seconds)) > len(seconds):
        synonyms = [_Role.SYNONYMS] * max(len(cells) for _, cells in rows)
        return _with_header([_Role.TERM, _Role.PARENT, *synonyms], rows)
    if all(firsts) and len(set(firsts)) < len(firsts) and seconds:
        return _with_header([_Role.LEVEL] * max(len(cells) for _, cells in rows), rows)
    return list(_across_columns(rows))


def _across_columns(rows: list[_Row]) -> Iterator[Entry]:
    """A row's first cell is a term, as deep as its column, and the cells after it are synonyms."""
    above: list[tuple[int, str]] = []
    for _, cells in rows:
        depth = _first_filled(cells)
        if names := [name for cell in cells for name in split_names(cell)]:
            above = [(its_depth, name) for its_depth, name in above if its_depth < depth]
            yield Entry(names, [name for _, name in above[-1:]])
            above.append((depth, names[0]))


def _first_filled(cells: list[str]) -> int:
    return next(at for at, cell in enumerate(cells) if cell)
