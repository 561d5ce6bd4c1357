"""From a response to a Document. It is a pure function: the same response always gives the same document."""

import re
from dataclasses import replace
from itertools import chain

from kgcrawl.fetch.agent import robot_names
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Response
from kgcrawl.fetch.urls import url_key
from kgcrawl.parse import directives
from kgcrawl.parse.dates import header_date
from kgcrawl.parse.document import Document
from kgcrawl.parse.duplicates import fingerprints_of
from kgcrawl.parse.extraction import Extraction, RawLink
from kgcrawl.parse.feeds import MOST_URLS, read_source_list
from kgcrawl.parse.fields import fields_of, text_words
from kgcrawl.parse.formats import Format, format_of, unpacked
from kgcrawl.parse.html_page import read_html
from kgcrawl.parse.language import language_of, telling_text
from kgcrawl.parse.links import Locator, targets_of
from kgcrawl.parse.plain_text import read_text
from kgcrawl.parse.strings import one_line

TITLE_LENGTH = 300
DESCRIPTION_LENGTH = 1000
_CANONICAL_HEADER = re.compile(r'<([^<>]*)>[^,<]*;\s*rel="?canonical', re.IGNORECASE)


def parse(response: Response, limits: Limits = Limits(), user_agent: str | None = None) -> Document:  # noqa: B008
    """Raises UnsupportedType or Unreadable. `user_agent` gives the name by which robots tags can address us."""
    page = _read(unpacked(response, limits))
    locator = Locator(page.base, page.encoding, response.rendered)
    page, redirect = _with_refresh(page, response, locator)
    robots = directives.robots_directives(page.meta, response.header_values("x-robots-tag"), robot_names(user_agent))
    title = one_line(page.title, TITLE_LENGTH) or one_line(page.heading, TITLE_LENGTH)
    targets = targets_of(page.links, locator, response.url, MOST_URLS if page.lists_sources else limits.links_per_page)
    text = text_words(page.text)
    words, sizes = fields_of(page, response.url, title, text.words, targets)
    fingerprint, sketch = (b"", b"") if page.junk else fingerprints_of(title, page.text, text.words, response.url)
    return Document(
        title=title,
        language=language_of(f"{title}\n{telling_text(page.text, page.without_code)}", page.language),
        text=page.text,
        markdown=page.markdown,
        passages=page.passages,
        description=one_line(page.description, DESCRIPTION_LENGTH),
        published=page.published,
        modified=page.modified or header_date(response.header("last-modified")),
        canonical=_canonical(page, response, locator),
        links=tuple([target.link(robots.nofollow) for target in targets]),
        words=words,
        sizes=sizes,
        blocks=text.blocks,
        fingerprint=fingerprint,
        sketch=sketch,
        redirect=redirect,
        noindex=robots.noindex or (page.is_pointer and not redirect),
        junk=None if redirect and page.junk is Reason.NEEDS_JAVASCRIPT else page.junk,
        lists_sources=page.lists_sources,
    )


def _read(response: Response) -> Extraction:
    """The readers of the rarer formats are loaded at their first document."""
    match format_of(response):
        case Format.HTML:
            return read_html(response)
        case Format.XHTML:
            return read_html(response, as_xml=not response.rendered)
        case Format.TEXT:
            return read_text(response)
        case Format.SOURCE_LIST:
            return read_source_list(response)
        case Format.PDF:
            from kgcrawl.parse.pdf import read_pdf

            return read_pdf(response)
        case Format.WORD:
            from kgcrawl.parse.word import read_word

            return read_word(response)


def _with_refresh(page: Extraction, response: Response, locator: Locator) -> tuple[Extraction, str | None]:
    """A prompt refresh to another URL is a redirect, and a slow one is one more link."""
    refresh = directives.refresh(response.header("refresh") or page.refresh)
    if refresh is None:
        return page, None
    if not refresh.at_once:
        return replace(page, links=chain(page.links, [RawLink(refresh.href)])), None
    url, key = locator.locate(refresh.href)
    return page, url if url and key != url_key(response.url) else None


def _canonical(page: Extraction, response: Response, locator: Locator) -> str | None:
    """From `<link rel=canonical>`, or from the Link header, which is how a PDF names it."""
    in_header = _CANONICAL_HEADER.search(", ".join(response.header_values("link")))
    href = page.canonical or (in_header[1] if in_header else "")
    return (locator.locate(href)[0] or None) if href else None
