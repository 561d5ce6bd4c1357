"""Seeds, as people type them or save them in a file."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ada_url import URL, HostType
from w3lib.encoding import read_bom

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.urls import resolve

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:[/\\]|(?:https?|mailto|javascript|data|tel|urn|about):", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))  # these come along when an address is copied
_MORE_THAN_ONE = re.compile(r"[\t\r\n]|\shttps?://|^[^?]*[,;，；]https?://", re.IGNORECASE)
_DOUBLED_SCHEME = re.compile(r"(?:https?://){2}", re.IGNORECASE)  # pasted after a typed one
_FILE_NAME = re.compile(r"[^/:?]+\.(?:txt|csv|tsv)", re.IGNORECASE)  # no host ends so
_HOST = re.compile(r"[\w.-]+|\[.+\]")
_EXAMPLE = "write it as https://example.org/page"

_SHEET_ENDINGS = (".csv", ".tsv")
_SEPARATORS = "\t;,|；，"
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FAULTS_NAMED = 50
_COMMENT_LINE = re.compile(r"\s*#(?![,;\t]\w)")  # `#,url` heads a column of numbers
_HEADING = re.compile(
    r"(?:\w+[ _-]?)?(?:urls?|uri|links?|address(?:es)?|seeds?|(?:web ?)?sites?|homepage|网址|链接|地址|种子):?",
    re.IGNORECASE,
)
_WEB_ADDRESS = re.compile(r"https?[:：]//", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"(?:[\w-]+(?:\.[\w-]+)*\.[^\W\d]{2,}|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:/\S*)?")
_ATTEMPT = re.compile(r"^\S*[/.:]\S+$|//")
_CELL_OF_ITS_OWN = re.compile(r"^$|\s|^https?://")  # what no address goes on with after a separator
_MARKDOWN_LINK = re.compile(r"\]\((https?://(?:[^\s()]|\([^\s()]*\))+)[)\s]")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)、])(?:\s+|(?=https?://))")
_PUNCTUATION = ",;，；。"  # after an address among words; a full stop may be its own, as in /wiki/Apple_Inc.
_FILE_ENDING = re.compile(r"\.(?:html?|pdf|docx|txt|xml|php|aspx?)$", re.IGNORECASE)
_PATH_END = re.compile(rf"/$|{_FILE_ENDING.pattern}", re.IGNORECASE)


class _Row(NamedTuple):
    number: int  # of its line in the file
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class Seed:
    """An address to start from, and the login that was written into it."""

    url: str  # without the credentials
    credentials: tuple[str, str] | None = field(default=None, repr=False)


def parse_seed(text: str) -> Seed:
    """Without a scheme, a name gets https; an IP address, localhost and any port but 443 get http."""
    typed = _unwrapped(text).replace("：//", "://", 1)  # as a Chinese keyboard types it
    if "\ufffd" in typed or "\0" in typed:
        raise SettingsError("a seed is not UTF-8 text; save the file as UTF-8")
    if _MORE_THAN_ONE.search(typed):
        raise _unusable(typed, "holds more than an address; give each one alone")
    if _FILE_NAME.fullmatch(typed):
        raise _unusable(typed, "is the name of a file; give a file of addresses with --seeds")
    try:
        parsed = URL(typed) if _SCHEME.match(typed) else _with_scheme(typed)
    except ValueError:
        raise _unusable(typed, f"is not a web address; {_EXAMPLE}") from None
    url = resolve(parsed.href, parsed.href, routes=True)
    if url is None:
        raise _unusable(typed, "is not an http or https address, and no other kind can be crawled")
    if not _HOST.fullmatch(parsed.hostname):  # the URL standard lets `example.org,news` pass
        raise _unusable(typed, f"is not a web address; {_EXAMPLE}")
    if _DOUBLED_SCHEME.match(typed):
        raise _unusable(typed, f"has two schemes; {_EXAMPLE}")
    has_login = parsed.username or parsed.password
    return Seed(url, (unquote(parsed.username), unquote(parsed.password)) if has_login else None)


def read_seeds(path: Path | str) -> list[Seed]:
    """The seeds in a list or in a sheet saved as CSV, in order and without repeats. One error names every bad line."""
    path = Path(path)
    rows = _rows(_lines(path), is_sheet=path.suffix.lower() in _SHEET_ENDINGS)
    seeds, faults = [], []
    for number, typed in _addresses(rows):
        try:
            seeds.append(parse_seed(typed))
        except SettingsError as error:
            faults.append(f"line {number}: {error}")
    if faults:
        raise SettingsError(f"{path}, {_listed(faults)}")
    return list(dict.fromkeys(seeds))


def _lines(path: Path) -> list[str]:
    """The file's lines, with those that are comments left blank."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SettingsError(f"cannot read the seeds in {path}: {error.strerror}") from error
    if data.startswith(_WORKBOOK_MAGIC):
        raise SettingsError(f"{path} is a workbook or an archive; save the sheet of seeds as CSV")
    encoding, bom = read_bom(data)
    # A title or a comment may be in any charset; bytes that are not UTF-8 matter only in an address.
    text = data[len(bom or b"") :].decode(encoding or "utf-8", "replace").rstrip("\x1a").translate(_INVISIBLE)
    return ["" if _COMMENT_LINE.match(line) else line for line in re.split(r"\r\n?|\n", text)]


def _rows(lines: list[str], is_sheet: bool) -> list[_Row]:
    """The rows that are not blank, split at the separator that most of them have, if any."""
    uncommented = lines if is_sheet else [_COMMENT.sub("", line) for line in lines]
    tables = [
        rows
        for separator in _SEPARATORS
        if any(separator in line for line in uncommented)
        if _has_columns(rows := _split(uncommented, separator), separator, is_sheet)
    ]
    if tables:
        return max(tables, key=lambda rows: sum(len(row.cells) > 1 and _is_telling(row) for row in rows))
    typed = (_unwrapped(_COMMENT.sub("", line)) for line in lines)
    return [_Row(number, _addresses_among_words(text)) for number, text in enumerate(typed, 1) if text]


def _split(lines: list[str], separator: str) -> list[_Row]:
    # A quoted cell may span lines. But if the quotes do not pair up, one of them would swallow the lines after it.
    paired = sum(line.count('"') for line in lines) % 2 == 0
    reader = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_MINIMAL if paired else csv.QUOTE_NONE)
    try:
        rows = [_Row(reader.line_num, [_unwrapped(cell) for cell in cells]) for cells in reader]
    except csv.Error:
        return []
    return [row for row in rows if any(row.cells)]


def _has_columns(rows: list[_Row], separator: str, is_sheet: bool) -> bool:
    """Whether the separator parts cells. It may as well be part of an address, as in `/map/48.2,16.4`."""
    filled = [row.cells for row in rows if _is_telling(row)]
    split = [cells for cells in filled if len(cells) > 1]
    if not split or separator == "\t":  # which is never in an address, but may only indent it
        return any(sum(map(bool, cells)) > 1 for cells in split)
    if any(" " in cells[0] and _WEB_ADDRESS.search(cells[0]) for cells in split):  # it stands in a title
        return False
    plain = [_are_two_cells(*cells[:2]) for cells in split]
    wordy = all(is_plain or cells[1].isalpha() for is_plain, cells in zip(plain, split, strict=True))
    if len(split) == len(filled):
        return is_sheet or any(plain) or (wordy and len(split) > 1)
    return wordy and (is_sheet or any(plain))


def _are_two_cells(first: str, second: str) -> bool:
    """Whether they cannot well be the two ends of one address."""
    is_titled = second.isalpha() and _PATH_END.search(first)
    return not _is_address(first) or bool(is_titled or _CELL_OF_ITS_OWN.search(second))


def _is_telling(row: _Row) -> bool:
    return any(_HEADING.fullmatch(cell) or _is_address(cell) for cell in row.cells)


def _addresses_among_words(text: str) -> list[str]:
    """The addresses in a line such as `1. News https://example.org/` or `- [News](https://example.org/)`."""
    if linked := _MARKDOWN_LINK.findall(text):
        return linked
    text = _BULLET.sub("", text)
    words = text.split()
    found = list(filter(_WEB_ADDRESS.match, (_unwrapped(word.rstrip(_PUNCTUATION)) for word in words)))
    if len(words) == 1 or not found:
        return [text]
    has_space_in_path = found == words[:1] and _FILE_ENDING.search(words[-1]) and not _PATH_END.search(words[0])
    return [text] if has_space_in_path else found


def _addresses(rows: list[_Row]) -> Iterator[tuple[int, str]]:
    """What should be addresses, with their lines: a column under its heading, or else the column that has most."""
    start = next((index for index, row in enumerate(rows) if any(map(_is_address, row.cells))), len(rows))
    for index, row in enumerate(rows[:start]):
        if named := [column for column, cell in enumerate(row.cells) if _HEADING.fullmatch(cell)]:
            body = rows[index + 1 :]
            column = _fullest_column(body, named)
            if any(_is_address(below.cell(column)) for below in body):
                taken = slice(column, column + 1) if len(row.cells) > 1 else slice(None)
                yield from ((below.number, cell) for below in body for cell in below.cells[taken] if cell)
                return
    column = _fullest_column(rows, range(max((len(row.cells) for row in rows), default=1)))
    for row in list(dropwhile(lambda row: _is_title(row.cell(column)), rows)) or rows:
        for index, cell in enumerate(row.cells):
            if cell and (index == column or _WEB_ADDRESS.match(cell)):
                yield row.number, cell


def _fullest_column(rows: list[_Row], columns: Iterable[int]) -> int:
    """Addresses with a scheme count first, since a title such as Node.js also passes for a host."""

    def counts(column: int) -> tuple[int, int]:
        cells = [row.cell(column) for row in rows]
        return sum(bool(_WEB_ADDRESS.match(cell)) for cell in cells), sum(map(_is_address, cells))

    return max(columns, key=counts)


def _is_title(cell: str) -> bool:
    """Whether a cell above the first address is plainly no attempt at one."""
    return not _is_address(cell) and not _ATTEMPT.search(cell)


def _is_address(cell: str) -> bool:
    return bool(_WEB_ADDRESS.match(cell) or _BARE_ADDRESS.fullmatch(cell))


def _listed(faults: list[str]) -> str:
    named = "; ".join(fault.removesuffix(f"; {_EXAMPLE}") for fault in faults[:_FAULTS_NAMED])
    more = f"; and {len(faults) - _FAULTS_NAMED:,} more lines" if len(faults) > _FAULTS_NAMED else ""
    return f"{named}{more}. Write each address in full, as https://example.org/page, or put # before its line"


def _unwrapped(text: str) -> str:
    """Without the quotes that a spreadsheet adds, or the angle brackets of an e-mail."""
    text = text.translate(_INVISIBLE).strip()
    return text[1:-1].strip() if text[:1] + text[-1:] in ('""', "''", "<>", "“”") else text


def _with_scheme(typed: str) -> URL:
    address = typed.removeprefix("//")
    if address.startswith(("/", "\\", ".", "~")):
        raise ValueError(typed)
    parsed = URL(f"https://{address}")
    local = parsed.hostname == "localhost" or parsed.hostname.endswith(".localhost")
    if parsed.host_type == HostType.IPV4 and parsed.hostname not in address:  # "12" would become 0.0.0.12
        raise ValueError(typed)
    if not (local or parsed.port or parsed.host_type == HostType.IPV6 or "." in parsed.hostname.strip(".")):
        raise ValueError(typed)  # a bare word, such as a column's heading
    if parsed.username and not parsed.password:
        raise ValueError(typed)  # an e-mail address
    plain = URL(f"http://{address}")
    if plain.port == "443":
        return parsed
    return plain if local or parsed.port or parsed.host_type != HostType.DEFAULT else parsed


def _unusable(typed: str, why: str) -> SettingsError:
    shown = re.sub(r"(?s)^([a-zA-Z]+://)?.*@", r"\1***@", typed)
    return SettingsError(f"the seed {shown[:200]!r} {why}")
