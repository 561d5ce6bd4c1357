"""When a page was published and last changed.

trafilatura reads the dates. It is shown only the parts of the page that speak of one, since its search of a whole page
takes longer than all the rest of parsing, and finds the dates of the stories in the sidebar.
"""

import re
from collections.abc import Iterator
from datetime import date
from email.utils import parsedate
from functools import lru_cache
from html import escape
from itertools import chain, islice

import trafilatura

from kgcrawl.parse.dom import Dom
from kgcrawl.parse.head import Head
from kgcrawl.parse.outline import Line

_PUBLISHED_META = (
    "article:published_time", "og:published_time", "og:article:published_time", "datepublished",
    "citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued", "dc.date", "dcterms.date",
    "publishdate", "publish_date", "publish-date", "published_time", "pubdate", "date", "datecreated",
    "dc.date.created", "dcterms.created", "og:release_date", "sailthru.date", "parsely-pub-date", "uploaddate",
)  # fmt: skip
_MODIFIED_META = (
    "article:modified_time", "og:updated_time", "datemodified", "dcterms.modified", "dc.date.modified",
    "last-modified", "lastmod", "revised",
)  # fmt: skip
_PUBLISHED_IN_JSON = re.compile(r'"(?:datePublished|dateCreated|uploadDate)"\s*:\s*"([^"]{8,40})"')
_MODIFIED_IN_JSON = re.compile(r'"dateModified"\s*:\s*"([^"]{8,40})"')
_YEAR = re.compile(r"(?:19|20)[0-9][0-9]")
_WHOLE_DATE = re.compile(
    r"""(?<![0-9.]) (?: (?:19|20)\d\d [-/.年] \s?\d\d? [-/.月] \s?\d\d?
                      | \d\d? [-/.] \d\d? [-/.] (?:19|20)\d\d
                      | \d\d?(?:st|nd|rd|th|\.)? \s (?:of\s)? [^\W\d]{3,9}\.?,? \s (?:19|20)\d\d
                      | [^\W\d]{3,9}\.? \s \d\d?(?:st|nd|rd|th)?,? \s (?:19|20)\d\d )""",
    re.VERBOSE,
)
_YEAR_FIRST = re.compile(r"\s*([0-9]{4})[-/.年] ?([0-9][0-9]?)[-/.月] ?([0-9][0-9]?)")
_IN_URL = re.compile(r"/((?:19|20)[0-9][0-9])[-/]?([01][0-9])[-/]?([0-3][0-9])/")
_OF_A_CHANGE = re.compile(
    r"updat|modif|edited|revised|aktualisiert|geändert|mis à jour|actualiza|更新|修改", re.IGNORECASE
)
_OF_PUBLISHING = re.compile(r"publi|posted|veröffentlicht|发布|发表|發[布佈表]", re.IGNORECASE)
_BYLINE_BYTES = 120  # a longer line is a sentence, and its date is that of an event
_DATE_BYTES = 30
_BYLINE_REACH = 6  # lines on each side of the main text's start
_FOOT_LINES = 15
_MOST_TRIES = 4
_EPOCH_YEAR = 1970


def dates_of(dom: Dom, head: Head, lines: list[Line], main: list[Line], url: str) -> tuple[str, str]:
    """The ISO dates of publication and of the last change; each is empty where the page gives none."""
    first, last = (lines.index(main[0]), lines.index(main[-1])) if main else (0, 0)
    bylines = _dated(lines, [*range(first, first + _BYLINE_REACH), *reversed(range(first - _BYLINE_REACH, first))])
    foot = _dated(lines, [*range(last - 1, last + _BYLINE_REACH), *range(len(lines) - _FOOT_LINES, len(lines))])
    data = " ".join(head.structured_data)
    published = chain(
        _declared(head, _PUBLISHED_META, _PUBLISHED_IN_JSON, data),
        _marked_up(dom, "[itemprop=datePublished],time[pubdate],.published,.dt-published", b"published", b"pubdate"),
        filter(_WHOLE_DATE.search, (_OF_A_CHANGE.split(line)[0] for line in bylines)),
        _marked_up(dom, "article time,main time", b"<time"),
        filter(_OF_PUBLISHING.search, foot),
        map("-".join, _IN_URL.findall(url)),
    )
    changes = (line[change.start() :] for line in bylines + foot if (change := _OF_A_CHANGE.search(line)))
    modified = chain(
        _declared(head, _MODIFIED_META, _MODIFIED_IN_JSON, data),
        _marked_up(dom, "[itemprop=dateModified],time.updated", b"datemodified", b"<time"),
        changes,
    )
    return _first_date(published), _first_date(modified)


def iso_date(year: str | int, month: str | int, day: str | int) -> str:
    """Empty if there is no such day."""
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return ""


def header_date(value: str | None) -> str:
    """The ISO date of an HTTP header, such as Last-Modified. Servers that know none give the start of 1970."""
    parts = parsedate(value) if value else None
    return iso_date(*parts[:3]) if parts and parts[0] > _EPOCH_YEAR else ""


def _declared(head: Head, names: tuple[str, ...], in_json: re.Pattern[str], data: str) -> Iterator[str]:
    yield from (head.meta[name][0] for name in names if name in head.meta)
    yield from in_json.findall(data)


def _marked_up(dom: Dom, selector: str, *clues: bytes) -> Iterator[str]:
    for node in dom.select(selector, *clues)[:1]:
        tag = node.attributes
        yield tag.get("datetime") or tag.get("content") or tag.get("title") or node.text()


def _dated(lines: list[Line], places: list[int]) -> list[str]:
    """Those of these lines that are short and have a date, each after any label on the line before it."""
    dated = []
    for place in places:
        if not 0 <= place < len(lines):
            continue
        line = lines[place]
        is_story = line.is_code or 2 * line.linked > line.size > _DATE_BYTES  # the headline of another page
        if line.size <= _BYLINE_BYTES and not is_story and _YEAR.search(line.text) and _WHOLE_DATE.search(line.text):
            label = lines[place - 1].text if place and lines[place - 1].size <= _DATE_BYTES else ""
            dated.append(f"{label} {line.text}" if label.endswith((":", "：")) else line.text)
    return dated


def _first_date(texts: Iterator[str]) -> str:
    candidates = islice(filter(_YEAR.search, texts), _MOST_TRIES)
    return next(filter(None, (_read(_date_in(text[: 2 * _BYLINE_BYTES])) for text in candidates)), "")


def _date_in(text: str) -> str:
    """Without the time and the words around it, so that the pages of one day share what is remembered."""
    found = _WHOLE_DATE.search(text)
    text = found[0] if found else text
    return "-".join(parts.groups()) if (parts := _YEAR_FIRST.match(text)) else text


@lru_cache(maxsize=1 << 12)
def _read(text: str) -> str:
    page = f'<html><body><p class="date">{escape(text)}</p></body></html>'
    return trafilatura.extract_metadata(page, extensive=False).date or ""
