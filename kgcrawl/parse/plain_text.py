"""Read plain text, and find the URLs that are written out in it."""

import re
from collections.abc import Iterator

from w3lib.encoding import html_to_unicode

from kgcrawl.fetch.response import Response
from kgcrawl.parse.context import context
from kgcrawl.parse.extraction import Extraction, RawLink
from kgcrawl.parse.strings import tidy_lines

_URL = re.compile(r"https?://[!#-&(-;=?-\[\]_a-z~]+")
_URL_LINES = re.compile(r"(?:https?://\S++\n?)++")


def read_text(response: Response) -> Extraction:
    """A file of nothing but URLs, one on each line, is a sitemap."""
    encoding, raw = html_to_unicode(response.header("content-type"), response.body, url=response.url)
    text = tidy_lines(raw)
    if _URL_LINES.fullmatch(text):
        return Extraction(response.url, links=map(RawLink, text.split("\n")), lists_sources=True)
    return Extraction(response.url, encoding, first_line(text), text=text, visible=text, links=written_urls(text))


def first_line(text: str) -> str:
    """The first that has a word in it, to stand for a title."""
    return next((line[:120] for line in text[:5000].split("\n") if sum(map(str.isalpha, line)) > 1), "")


def written_urls(text: str) -> Iterator[RawLink]:
    for match in _URL.finditer(text):
        url = match[0].rstrip(".,;:!?]" if "(" in match[0] else ".,;:!?])")
        yield RawLink(url, context=context(text, match.start(), match.end()))
