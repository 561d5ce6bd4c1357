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
from urllib.parse import urlsplit

import trafilatura
from selectolax.lexbor import LexborNode

from kgcrawl.parse.dom import Dom
from kgcrawl.parse.head import Head
from kgcrawl.parse.outline import HEADINGS, Line
from kgcrawl.parse.structured_data import values_of

_PUBLISHED_META = (
    "article:published_time", "og:published_time", "og:article:published_time", "datepublished",
    "citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued", "dc.date", "dcterms.date",
    "publishdate", "publish_date", "publish-date", "published_time", "pubdate",
)  # fmt: skip
_CREATED_META = (
    "date", "datecreated", "dc.date.created", "dcterms.created", "og:release_date", "sailthru.date",
    "parsely-pub-date", "uploaddate",
)  # fmt: skip
_MODIFIED_META = (
    "article:modified_time", "og:updated_time", "datemodified", "dcterms.modified", "dc.date.modified",
    "last-modified", "lastmod", "revised",
)  # fmt: skip
_YEAR = re.compile(r"(?:19|20)[0-9][0-9]")
_WHOLE_DATE = re.compile(
    r"""(?<![0-9.]) (?: (?:19|20)\d\d [-/.年] \s?\d\d? [-/.月] \s?\d\d?
                      | \d\d? [-/.] \d\d? [-/.] (?:19|20)\d\d
                      | \d\d?(?:st|nd|rd|th|\.)? \s (?:of\s)? [^\W\d]{3,9}\.?,? \s (?:19|20)\d\d
                      | [^\W\d]{3,9}\.? \s \d\d?(?:st|nd|rd|th)?,? \s (?:19|20)\d\d )""",
    re.VERBOSE,
)
_YEAR_FIRST = re.compile(r"\s*([0-9]{4})[-/.年] ?([0-9][0-9]?)[-/.月] ?([0-9][0-9]?)")
_YEAR_LAST = re.compile(r"([0-9][0-9]?)[-/]([0-9][0-9]?)[-/]([0-9]{4})")
_SHORT_MONTH = re.compile(r"\b(?:(sep)t\b\.?|([a-z]{3})\.)", re.IGNORECASE)
_ENGLISH = re.compile(r"en(?:[-_]([a-z]{2}))?\b")
_OF_NO_COUNTRY = ("us", "ai", "co", "io", "me", "tv")  # domains of two letters that American sites use
_IN_URL = re.compile(r"/((?:19|20)[0-9][0-9])[-/]?([01][0-9])[-/]?([0-3][0-9])/")
_OF_A_CHANGE = re.compile(
    r"updat|modif|edited|revised|aktualisiert|geändert|mis à jour|actualiza|更新|修改", re.IGNORECASE
)
_CHANGE_LABEL = re.compile(
    r"(?:last )?(?:updated|modified|edited|revised)(?: on)?|(?:最后)?更新(?:时间|于)?", re.IGNORECASE
)
_OF_PUBLISHING = re.compile(r"publi|posted|veröffentlicht|发布|发表|發[布佈表]", re.IGNORECASE)
_BYLINE_BYTES = 120  # a longer line is a sentence, and its date is that of an event
_DATE_BYTES = 30
_BYLINE_REACH = 6  # lines on each side of the main text's start
_FOOT_LINES = 15
_COMMENT_LEVELS = 4  # elements around a <time>
_MOST_TRIES = 4
_EPOCH_YEAR = 1970


def dates_of(dom: Dom, head: Head, lines: list[Line], main: list[Line], url: str) -> tuple[str, str]:
    """The ISO dates of publication and of the last change; each is empty where the page gives none."""
    first, last = (lines.index(main[0]), lines.index(main[-1])) if main else (0, 0)
    bylines = _dated(lines, [*range(first, first + _BYLINE_REACH), *reversed(range(first - _BYLINE_REACH, first))])
    foot = _dated(lines, [*range(last - 1, last + _BYLINE_REACH), *range(len(lines) - _FOOT_LINES, len(lines))])
    published = chain(
        _declared(head, _PUBLISHED_META, "datePublished"),
        _declared(head, _CREATED_META, "dateCreated"),
        _marked_up(dom, "[itemprop=datePublished],time[pubdate],.published,.dt-published", b"published", b"pubdate"),
        values_of(head.structured_data, "uploadDate"),
        filter(_WHOLE_DATE.search, map(_without_change, bylines)),
        _timed(dom, of_a_change=False),
        filter(_OF_PUBLISHING.search, map(_without_change, foot)),
        map("-".join, _IN_URL.findall(url)),
    )
    changes = (line[change.start() :] for line in bylines + foot if (change := _OF_A_CHANGE.search(line)))
    modified = chain(
        _declared(head, _MODIFIED_META, "dateModified"),
        _marked_up(dom, "[itemprop=dateModified],time.updated", b"datemodified", b"<time"),
        _timed(dom, of_a_change=True),
        changes,
    )
    month_first = _writes_month_first(head, url)
    return _first_date(published, month_first), _first_date(modified, month_first)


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


def _declared(head: Head, names: tuple[str, ...], key: str) -> Iterator[str]:
    yield from (head.meta[name][0] for name in names if name in head.meta)
    yield from values_of(head.structured_data, key)


def _marked_up(dom: Dom, selector: str, *clues: bytes) -> Iterator[str]:
    yield from map(_value, dom.select(selector, *clues)[:1])


def _value(node: LexborNode) -> str:
    tag = node.attributes
    return tag.get("datetime") or tag.get("content") or tag.get("title") or node.text()


def _times(dom: Dom) -> list[LexborNode]:
    """The article's first <time>, and the next if it stands beside that. Later ones date comments and events."""
    found = dom.select("article time,main time", b"<time")  # one that is in both comes twice
    times = [time for time in {time.mem_id: time for time in found[:4]}.values() if not _is_in_a_comment(time)][:2]
    around = [time.parent and time.parent.parent and time.parent.parent.mem_id for time in times]
    return times if len(times) == 2 and around[0] == around[1] else times[:1]


def _is_in_a_comment(node: LexborNode) -> bool:
    for _ in range(_COMMENT_LEVELS):
        if (parent := node.parent) is None or not parent.is_element_node:
            break
        node = parent
        if (node.attrs.get("class") or "").startswith("comment"):
            return True
    return False


def _timed(dom: Dom, of_a_change: bool) -> Iterator[str]:
    yield from (_value(time) for time in _times(dom) if _is_of_a_change(time) == of_a_change)


def _is_of_a_change(time: LexborNode) -> bool:
    """By its names, its own words, or the label before it."""
    words = [time.attrs.get("class") or "", time.attrs.get("itemprop") or "", time.text()]
    before = time.prev or (time.parent and time.parent.prev)
    if before is not None and not before.text().strip():
        before = before.prev or (time.parent and time.parent.prev)
    if before is not None and before.tag not in HEADINGS and "<time" not in (before.html or ""):
        label = before.text().strip()[-_DATE_BYTES:]
        words.append("" if _YEAR.search(label) else label)  # with a date of its own, it is no label of this one
    said = " ".join(words)
    return _OF_A_CHANGE.search(said) is not None and _OF_PUBLISHING.search(said) is None


def _without_change(line: str) -> str:
    """What a line says before "Updated", or from a "Published" after that."""
    before, *rest = _OF_A_CHANGE.split(line, maxsplit=1)
    later = _OF_PUBLISHING.search(rest[0]) if rest and not _WHOLE_DATE.search(before) else None
    return rest[0][later.start() :] if later else before


def _writes_month_first(head: Head, url: str) -> bool:
    """As Americans do. For English of no stated country, the site's domain decides."""
    tags = [tag.lower() for tag in (head.language, head.first("og:locale"), head.first("content-language")) if tag]
    english = [found[1] for found in map(_ENGLISH.match, tags) if found]
    if not english or not _ENGLISH.match(tags[0]):
        return False
    if country := next(filter(None, english), ""):
        return country == "us"
    domain = (urlsplit(url).hostname or "").rpartition(".")[2]
    return len(domain) != 2 or domain.isdigit() or domain in _OF_NO_COUNTRY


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
            is_label = label.endswith((":", "：")) or _CHANGE_LABEL.fullmatch(label)
            dated.append(f"{label} {line.text}" if is_label else line.text)
    return dated


def _first_date(texts: Iterator[str], month_first: bool) -> str:
    candidates = islice(filter(_YEAR.search, texts), _MOST_TRIES)
    return next(filter(None, (_read(_date_in(text[: 2 * _BYLINE_BYTES], month_first)) for text in candidates)), "")


def _date_in(text: str, month_first: bool) -> str:
    """Without the time and the words around it, so that the pages of one day share what is remembered."""
    found = _WHOLE_DATE.search(text)
    text = found[0] if found else text
    if month_first and (parts := _YEAR_LAST.fullmatch(text)) and (day := iso_date(parts[3], parts[1], parts[2])):
        return day
    return "-".join(parts.groups()) if (parts := _YEAR_FIRST.match(text)) else _SHORT_MONTH.sub(r"\1\2", text)


@lru_cache(maxsize=1 << 12)
def _read(text: str) -> str:
    page = f'<html><body><p class="date">{escape(text)}</p></body></html>'
    return trafilatura.extract_metadata(page, extensive=False).date or ""
