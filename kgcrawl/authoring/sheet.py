"""Read a subject from a spreadsheet that was saved as CSV, or from a Markdown table."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from kgcrawl.authoring.columns import Role, arranged, role_of
from kgcrawl.authoring.outline import Entry, Outline, entry_named, listing, split_names, tidy
from kgcrawl.errors import OntologyError

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 20  # at most: a title, the date of an export


_OUTLINE_LINE = re.compile(r"^(?: +\w|[ \t]*[-*+] ).*", re.MULTILINE)
# How databases and spreadsheets write an empty cell. The second kind may also be a term, such as `null` or `None`.
_NOTHING = re.compile(r"NULL|\\N|(?i:#?n/a|[(<\[](?:none|null|blank|empty|na)[)>\]])")
_NO_PARENT = re.compile(r"(?i)null|none|nil|nan?|n\.a\.|0|-1|(?:owl:)?Thing|[(<\[](?:root|top)[)>\]]|无|空")
_Row = tuple[int, list[str]]  # with the number of its first line
_Record = dict[Role, list[str]]


def is_sheet(text: str, ending: str) -> bool:
    """A sheet has a row of column names, or else a sheet's ending and no look of an outline."""
    unindented, outline_lines = _OUTLINE_LINE.subn("", text)
    if any(_header_at(_rows(unindented, delimiter), least=2) is not None for delimiter in _DELIMITERS):
        return True
    return ending.lower() in (".csv", ".tsv") and 2 * outline_lines < text.strip().count("\n") + 1


def read_sheet(text: str) -> Outline:
    rows = _rows(text, _delimiter(text))
    at = _header_at(rows, least=1)
    ignored: list[str] = []
    if at is None:
        at = int(_begins_with_title(rows))
        entries = _without_header(rows[at:])
    else:
        headings, body = rows[at][1], rows[at + 1 :]
        table = [[*cells, *[""] * len(headings)] for _, cells in body]
        columns = arranged(headings, table)
        reordered = [
            (number, [cells[column] for column in columns]) for (number, _), cells in zip(body, table, strict=True)
        ]
        entries = _with_header(list(columns.values()), reordered)
        ignored = [repr(heading) for column, heading in enumerate(headings) if heading and column not in columns]
    lines = ", ".join(str(number) for number, _ in rows[:at])
    notes = [f"Left out as a title: line {lines}."] if lines else []
    return Outline(entries, notes + ([f"Left out as unknown: column {listing(ignored)}."] if ignored else []))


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


def _named_columns(cells: list[str]) -> int:
    return sum(role_of(cell) is not None for cell in cells)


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
    first, rest = entry_named("".join(rows[0][1])), _without_header(rows)[1:]
    if not first.names or any(first.reference in entry.parents for entry in rest):
        return False
    roots = {entry.reference for entry in rest} - {entry.reference for entry in rest if entry.parents}
    return rows[1][0] > rows[0][0] + 1 or len(roots) == 1


def _with_header(roles: list[Role | None], rows: list[_Row]) -> list[Entry]:
    if not {Role.TERM, Role.TRANSLATION, Role.LEVEL}.intersection(roles):
        raise OntologyError("no column is called term, name or label. Give the column of the concepts such a name.")
    records = [(number, _by_role(roles, cells)) for number, cells in rows]
    paths = _paths([record[Role.LEVEL] for _, record in records], _has_merged_cells(roles, records))
    entries: list[Entry] = []
    placed: list[tuple[int, Entry, list[str]]] = []  # with the line and the cells that name its parents
    with_ids: list[tuple[str, Entry]] = []
    for (number, record), path in zip(records, paths, strict=True):
        entries += [entry_named(cell) for cell in filter(None, record[Role.LEVEL])]
        entries += [_below(parent, child) for parent, child in pairwise(path)]
        entry = _entry(record, path)
        if entry is None:
            if any(record[Role.PARENT] + record[Role.SYNONYMS] + record[Role.CHILDREN]):
                raise OntologyError(f"line {number} has no term. Fill it in, or delete the row.")
            continue
        top = entry if entry.parents or len(path) < 2 else entry_named(path[0])
        entries += [entry] if top is entry else [entry, top]
        entries += [_below(entry.reference, child) for child in _listed(record[Role.CHILDREN])]
        placed.append((number, top, _listed(record[Role.PARENT])))
        with_ids += [(key, entry) for key in record[Role.ID] if key]
    if roles.count(Role.ID) == 1:
        _part_namesakes(with_ids, {parent for _, _, parents in placed for parent in parents})
    by_id = dict(with_ids)
    labels = {entry.names[0] for entry in entries}
    names = {name for entry in entries for name in entry.names}
    for number, entry, parents in placed:
        for cell in parents:
            parts = split_names(cell)
            are_several = "," in cell and (by_id.keys() >= set(parts) or labels >= set(parts))
            found = (_parent(number, part, by_id, names) for part in (parts if are_several else [cell]))
            entry.parents += filter(None, found)
    return entries


def _by_role(roles: list[Role | None], cells: list[str]) -> _Record:
    """A row's cells, with those emptied that only say that they are empty."""
    record: _Record = {role: [] for role in Role}
    for role, cell in zip(roles, [*cells, *[""] * len(roles)], strict=False):
        if role:
            is_empty = not split_names(cell) or (role is not Role.TERM and _NOTHING.fullmatch(cell))
            record[role].append("" if is_empty else cell)
    return record


def _entry(record: _Record, path: list[str]) -> Entry | None:
    """The concept that a row describes: its term, or else its last level."""
    terms = list(filter(None, [*record[Role.TERM], *record[Role.TRANSLATION]]))
    if terms:
        entry = _below(path[-1], tidy(terms[0])) if path else entry_named(tidy(terms[0]))
    elif any(record[Role.LEVEL]):
        entry = entry_named(path[-1])
    else:
        return None
    entry.names += [name for cell in [*terms[1:], *record[Role.SYNONYMS]] for name in split_names(cell)]
    entry.description = tidy(next(iter(record[Role.DESCRIPTION]), ""))
    return entry if entry.names else None


def _below(parent: str, child: str) -> Entry:
    return replace(entry_named(child), parents=[entry_named(parent).reference])


def _listed(cells: list[str]) -> list[str]:
    return [name for cell in cells for name in map(tidy, re.split(r"[;|、]", cell)) if split_names(name)]


def _parent(number: int, cell: str, by_id: dict[str, Entry], names: set[str]) -> str | None:
    if cell in by_id:
        return by_id[cell].reference
    if cell not in names and _NO_PARENT.fullmatch(cell):
        return None
    if by_id and cell.isdigit() and cell not in names:
        raise OntologyError(f"line {number} has the parent {cell}, which is the id of no row. Correct it.")
    return entry_named(cell).reference


def _part_namesakes(with_ids: list[tuple[str, Entry]], parents: set[str]) -> None:
    """Where parents go by id, one name with two ids is two concepts. Elsewhere an id may only number the rows."""
    if parents.isdisjoint(key for key, _ in with_ids):
        return
    keys: dict[str, set[str]] = {}
    for key, entry in with_ids:
        keys.setdefault(entry.reference.casefold(), set()).add(key)
    for key, entry in with_ids:
        if len(keys[entry.reference.casefold()]) > 1:
            entry.names[0], entry.joined = f"{entry.names[0]} ({key})", ""


def _has_merged_cells(roles: list[Role | None], records: list[tuple[int, _Record]]) -> bool:
    """Whether a term with no level has those of the row above: if they stand to its left, and no row repeats them."""
    if Role.LEVEL not in roles or {Role.TERM, Role.TRANSLATION}.intersection(roles[: roles.index(Role.LEVEL)]):
        return False
    levels = (record[Role.LEVEL] for _, record in records)
    return not any(any(row) and row == following for row, following in pairwise(levels))


def _paths(rows: list[list[str]], has_merged_cells: bool) -> Iterator[list[str]]:
    """An empty cell to the left of a row's first level means the same as above, as merged cells are saved."""
    above: list[str] = []
    for levels in rows:
        if any(levels):
            first = _first_filled(levels)
            above = [*above[:first], *[""] * (first - len(above)), *levels[first:]]
        yield list(filter(None, above)) if any(levels) or has_merged_cells else []


def _without_header(rows: list[_Row]) -> list[Entry]:
    """The layout is told by the cells: a term and its parent, whole paths, or an outline across the columns."""
    margin = min((_first_filled(cells) for _, cells in rows), default=0)
    rows = [(number, [*cells[margin:], ""]) for number, cells in rows]
    firsts = [tidy(cells[0]).casefold() for _, cells in rows]
    seconds = [tidy(cells[1]).casefold() for _, cells in rows if cells[1] and not _NOTHING.fullmatch(cells[1])]
    are_listed = 2 * sum(map(set(firsts).__contains__, seconds)) > len(seconds)
    are_shared = len(set(firsts)) == len(firsts) and 2 * len(set(seconds)) <= len(seconds)  # as synonyms are not
    if all(firsts) and seconds and (are_listed or are_shared):
        synonyms = [Role.SYNONYMS] * max(len(cells) for _, cells in rows)
        return _with_header([Role.TERM, Role.PARENT, *synonyms], rows)
    if all(firsts) and len(set(firsts)) < len(firsts) and seconds:
        return _with_header([Role.LEVEL] * max(len(cells) for _, cells in rows), rows)
    return list(_across_columns(rows))


def _across_columns(rows: list[_Row]) -> Iterator[Entry]:
    """A row's first cell is a term, as deep as its column, and the cells after it are synonyms."""
    above: list[tuple[int, str]] = []
    for _, cells in rows:
        depth = _first_filled(cells)
        entry = entry_named(";".join([cells[depth], *(c for c in cells[depth + 1 :] if not _NOTHING.fullmatch(c))]))
        if entry.names:
            above = [(its_depth, name) for its_depth, name in above if its_depth < depth]
            yield replace(entry, parents=[name for _, name in above[-1:]])
            above.append((depth, entry.reference))


def _first_filled(cells: list[str]) -> int:
    return next(at for at, cell in enumerate(cells) if cell)
