"""Read plain text, and find the URLs that are written out in it."""

import re
from collections.abc import Iterator

from w3lib.encoding import html_to_unicode

from kgcrawl.fetch.response import Response
from kgcrawl.parse.extraction import Extraction, RawLink
from kgcrawl.parse.links import context_of
from kgcrawl.parse.markdown import markdown_of_text
from kgcrawl.parse.passages import passages_of_markdown, passages_of_text, without_fenced_code
from kgcrawl.parse.strings import as_written, composed, tidy_lines

_URL = re.compile(r"https?://[!#-&(-;=?-\[\]_a-z~]+")
_URL_LINES = re.compile(r"(?:https?://\S++\n?)++")


def read_text(response: Response) -> Extraction:
    """A file of nothing but URLs, one on each line, is a sitemap."""
    encoding, raw = html_to_unicode(response.header("content-type"), response.body, url=response.url)
    raw = composed(raw)
    if _URL_LINES.fullmatch(lines := tidy_lines(raw)):
        return Extraction(response.url, links=map(RawLink, lines.split("\n")), lists_sources=True)
    text = as_written(raw)
    if response.media_type.endswith("markdown") or response.url.endswith((".md", ".markdown")):
        markdown, passages, without_code = text, passages_of_markdown(text), without_fenced_code(text)
    else:
        markdown, passages, without_code = markdown_of_text(text), passages_of_text(text), None
    title = first_line(lines).lstrip("# ")
    return Extraction(
        response.url,
        encoding,
        title,
        text=text,
        without_code=without_code,
        markdown=markdown,
        passages=passages,
        links=written_urls(lines),
    )


def first_line(text: str) -> str:
    """The first that has a word in it, to stand for a title."""
    return next((line[:120] for line in text[:5000].split("\n") if sum(map(str.isalpha, line)) > 1), "")


def written_urls(text: str) -> Iterator[RawLink]:
    for match in _URL.finditer(text):
        url = match[0].rstrip(".,;:!?]" if "(" in match[0] else ".,;:!?])")
        yield RawLink(url, context=context_of(text, match.start(), match.end()))
