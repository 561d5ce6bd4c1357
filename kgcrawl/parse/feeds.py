"""Read sitemaps and feeds (RSS 0.9 to 2.0, and Atom), which are kept for their links alone."""

import html
import re
from collections.abc import Iterator
from urllib.parse import urljoin

from lxml import etree
from w3lib.encoding import html_to_unicode

from kgcrawl.fetch.response import Response
from kgcrawl.parse.extraction import Extraction, RawLink, Unreadable
from kgcrawl.parse.strings import one_line

MOST_URLS = 50_000  # as in the sitemap protocol
_SUMMARY_LENGTH = 200
_TAG = re.compile(r"<[^<>]*>")
# Real feeds have bare ampersands, and HTML's entities. Escaping both also leaves no declared entity to expand.
_STRAY_AMPERSAND = re.compile(
    r"""(<!\[CDATA\[.*?(?:\]\]>|\Z))
      | &(?!(?:amp|lt|gt|quot|apos|\#\d+|\#x[\da-fA-F]+);)
      | &(?=\#(?:0*5[5-7]\d{3}|x0*[dD][89a-fA-F]\w\w);)  # half of an emoji, which lxml would let through as bad UTF-8
    """,
    re.DOTALL | re.VERBOSE,
)


def read_source_list(response: Response) -> Extraction:
    root = _parse(response)
    title = _text(root, "{*}channel/{*}title") or _text(root, "{*}title")
    return Extraction(response.url, title=_plain(title), links=_entries(root), lists_sources=True)


def _parse(response: Response) -> etree._Element:
    _, text = html_to_unicode(response.header("content-type"), response.body, url=response.url)
    text = _STRAY_AMPERSAND.sub(lambda match: match[1] or "&amp;", text.lstrip())
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, no_network=True, remove_comments=True
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise Unreadable("a sitemap or feed that is not XML")
    return root


def _entries(root: etree._Element) -> Iterator[RawLink]:
    for entry in root.iterchildren("{*}sitemap"):
        yield RawLink(_text(entry, "{*}loc"), lists_sources=True)
    for entry in root.iterchildren("{*}url"):
        yield RawLink(_text(entry, "{*}loc"), _plain(_text(entry, "{*}news/{*}title")) if len(entry) > 1 else "")
    for entry in root.iter("{*}item", "{*}entry"):
        summary = _text(entry, "{*}description") or _text(entry, "{*}summary") or _text(entry, "{*}content")
        yield RawLink(_address(entry), _plain(_text(entry, "{*}title")), _plain(summary))


def _address(entry: etree._Element) -> str:
    for link in entry.iterchildren("{*}link"):
        href = (link.get("href") or link.text or "").strip()
        if href and link.get("rel", "alternate") == "alternate":
            return _from_base(href, link.base)
    name = _text(entry, "{*}guid") or _text(entry, "{*}id")
    return name if name.startswith("http") and entry.find("{*}guid[@isPermaLink='false']") is None else ""


def _from_base(href: str, xml_base: str | None) -> str:
    try:
        return urljoin(xml_base, href) if xml_base and xml_base != "<string>" else href
    except ValueError:
        return href


def _text(element: etree._Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else "".join(found.itertext()).strip()


def _plain(markup: str) -> str:
    return one_line(html.unescape(_TAG.sub(" ", markup[: 20 * _SUMMARY_LENGTH])), _SUMMARY_LENGTH)
