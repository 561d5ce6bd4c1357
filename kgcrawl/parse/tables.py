"""Tell tables of data from tables that lay a page out, and make a line of each row of data."""

from kgcrawl.parse.outline import HEADINGS, Box, Line, Outline
from kgcrawl.parse.regions import boxes_in

CELL_SEPARATOR = " | "
_MOST_COLUMNS = 100
# A cell that holds more is a part of the page. Under headings, cells can be long.
_MOST_LINES, _MOST_BYTES = 3, 500
_MOST_LINES_HEADED, _MOST_BYTES_HEADED = 40, 4000


def join_rows(outline: Outline) -> Outline:
    """The outline with one line for each row of data. Such a table has no boxes inside, and its own is a "grid"."""
    boxes = list(boxes_in(outline.root))
    grids = [box for box in boxes if box.tag == "table" and _holds_data(box, outline.lines)]
    if not grids:
        return outline
    lines: list[Line] = []
    places: list[int] = []  # where each of the old lines is now
    for table in grids:
        _carry_over(outline.lines[len(places) : table.first], lines, places)
        places += [len(lines)] * (table.end - table.first)
        lines += _grid_lines(table, outline.lines)
    _carry_over(outline.lines[len(places) :], lines, places)
    places.append(len(lines))
    for box in boxes:
        box.first, box.end = places[box.first], places[box.end]
    return Outline(outline.root, lines, outline.anchors)


def _carry_over(old: list[Line], lines: list[Line], places: list[int]) -> None:
    places += range(len(lines), len(lines) + len(old))
    lines += old


def _rows(table: Box) -> list[Box]:
    parts = (child.children if child.tag == "thead" else [child] for child in table.children)
    return [row for part in parts for row in part if row.tag == "tr"]


def _is_header(row: Box) -> bool:
    return all(cell.tag == "th" for cell in row.children) or (row.parent is not None and row.parent.tag == "thead")


def _holds_data(table: Box, lines: list[Line]) -> bool:
    rows = _rows(table)
    if table.attributes.get("role") in ("presentation", "none"):
        return False
    if not any(sum(cell.end > cell.first for cell in row.children) > 1 for row in rows):
        return False
    cells = [cell for row in rows for cell in row.children]
    is_headed = any(cell.tag == "th" for cell in cells) or any(map(_is_header, rows))
    most_lines, most_bytes = (_MOST_LINES_HEADED, _MOST_BYTES_HEADED) if is_headed else (_MOST_LINES, _MOST_BYTES)
    for cell in cells:
        own = lines[cell.first : cell.end]
        if len(own) > most_lines or sum([line.size for line in own]) > most_bytes:
            return False
        if cell.children and any(box.tag in ("table", "pre") or box.tag in HEADINGS for box in boxes_in(cell)):
            return False
    return True


def _grid_lines(table: Box, lines: list[Line]) -> list[Line]:
    """Its caption, then its rows. The box of a row that heads the table is a "thead"."""
    captions = [lines[place] for box in table.children if box.tag == "caption" for place in range(box.first, box.end)]
    rows_to_go: dict[int, int] = {}  # for each column, how many more rows a cell above still covers
    rows = [_row_line(row, lines, rows_to_go) for row in _rows(table)]
    is_labelled = _is_labelled(_rows(table), lines)
    table.tag, table.children = "grid", []
    for line in captions:
        line.box = table
    for line in rows:
        line.is_labelled = is_labelled
        line.box = Box("thead" if _is_header(line.box) else "tr", {}, table, 0)
    return captions + rows


def _is_labelled(rows: list[Box], lines: list[Line]) -> bool:
    """Whether plain words head its columns or each of its rows, as they do not in a bar of "Prev" and "Next"."""

    def is_label(cell: Box) -> bool:
        own = lines[cell.first : cell.end]
        return bool(own) and not any(line.linked for line in own)

    full = [row for row in rows if len(row.children) > 1]
    if len(full) <= 1:
        return False
    top = full[0]
    if _is_header(top):
        return sum(map(is_label, top.children)) > 1
    if all(map(is_label, top.children)) and all(len(row.children) == len(top.children) for row in full):
        return True
    return all(row.children[0].tag == "th" and is_label(row.children[0]) for row in full)


def _row_line(row: Box, lines: list[Line], rows_to_go: dict[int, int]) -> Line:
    covered = {column for column, rows in rows_to_go.items() if rows > 0}
    rows_to_go.update({column: rows_to_go[column] - 1 for column in covered})
    cells: list[str] = []
    texts: list[str] = []
    for cell in row.children:
        while len(cells) in covered:
            cells.append("")
        own = lines[cell.first : cell.end]
        texts.append(" ".join([line.text for line in own]))
        column = len(cells)
        cells.append(" ".join([line.marked for line in own]))
        if cell.attributes and column < _MOST_COLUMNS:
            cells += [""] * (_span(cell, "colspan") - 1)
            rows_to_go.update(dict.fromkeys(range(column, len(cells)), _span(cell, "rowspan") - 1))
    own = lines[row.first : row.end]
    return Line(
        text=CELL_SEPARATOR.join(filter(None, texts)),
        marked=" ".join([line.marked for line in own]),
        box=row,
        size=sum([line.size for line in own]),
        anchors=[anchor for line in own for anchor in line.anchors],
        linked=sum([line.linked for line in own]),
        cells=cells,
    )


def _span(cell: Box, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()[:3]
    return max(1, min(int(value), _MOST_COLUMNS)) if value.isdecimal() else 1
