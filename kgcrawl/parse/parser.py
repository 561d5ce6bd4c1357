"""From a response to its text, words and links. Pure: the same response always gives the same analysis."""

import re
from dataclasses import replace
from datetime import date
from itertools import chain

from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.response import Response
from kgcrawl.fetch.urls import resolve, url_key
from kgcrawl.parse import directives
from kgcrawl.parse.document import Document
from kgcrawl.parse.extraction import Extraction, RawLink
from kgcrawl.parse.fields import fields_of
from kgcrawl.parse.fingerprints import prints_of
from kgcrawl.parse.html_page import read_html
from kgcrawl.parse.kinds import Format, kind_of, unpacked
from kgcrawl.parse.language import language_of
from kgcrawl.parse.links import targets_of
from kgcrawl.parse.plain_text import read_text
from kgcrawl.parse.source_lists import MOST_URLS, read_source_list
from kgcrawl.parse.strings import one_line

TITLE_LENGTH = 300
DESCRIPTION_LENGTH = 1000
_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)", re.ASCII)


def parse(response: Response, limits: Limits = Limits()) -> Document:  # noqa: B008
    """Raises UnsupportedType or Unreadable."""
    document, redirect = _with_refresh(_read(unpacked(response, limits)), response)
    wishes = directives.wishes(document.robots, response.header_values("x-robots-tag"))
    title = one_line(document.title, TITLE_LENGTH) or one_line(document.heading, TITLE_LENGTH)
    targets = targets_of(document, response.url, MOST_URLS if document.lists_sources else limits.links_per_page)
    words, sizes = fields_of(document, title, targets)
    fingerprint, sketch = prints_of(title, document.visible)
    return Document(
        title=title,
        language=language_of(f"{title}\n{document.text[:2000]}", document.language),
        text=document.text,
        description=one_line(document.description, DESCRIPTION_LENGTH),
        published=_iso_date(document.published),
        links=tuple([target.link(wishes.nofollow) for target in targets]),
        words=words,
        sizes=sizes,
        fingerprint=fingerprint,
        sketch=sketch,
        redirect=redirect,
        noindex=wishes.noindex,
        needs_javascript=document.needs_javascript and redirect is None,
        lists_sources=document.lists_sources,
    )


def _read(response: Response) -> Extraction:
    match kind_of(response):
        case Format.HTML:
            return read_html(response)
        case Format.TEXT:
            return read_text(response)
        case Format.SOURCE_LIST:
            return read_source_list(response)
        case Format.PDF:
            from kgcrawl.parse.pdf import read_pdf

            return read_pdf(response)


def _with_refresh(document: Extraction, response: Response) -> tuple[Extraction, str | None]:
    """A prompt refresh to another URL is a redirect, and a slow one is one more link."""
    refresh = directives.refresh(response.header("refresh") or document.refresh)
    if refresh is None:
        return document, None
    if not refresh.at_once:
        return replace(document, links=chain(document.links, [RawLink(refresh.href)])), None
    url = resolve(refresh.href, document.base, document.encoding)
    return document, url if url and url_key(url) != url_key(response.url) else None


def _iso_date(text: str) -> str:
    match = _DATE.search(text)
    try:
        return date(*map(int, match.groups())).isoformat() if match else ""
    except ValueError:
        return ""
