"""Read an HTML page."""

import re
from collections.abc import Iterator
from itertools import chain

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from kgcrawl.fetch.response import Response
from kgcrawl.fetch.urls import resolve
from kgcrawl.parse.bare_page import bare_text, is_bare
from kgcrawl.parse.extraction import Extraction, RawLink
from kgcrawl.parse.head import read_head, text_of
from kgcrawl.parse.nesting import refuse_if_tangled
from kgcrawl.parse.strings import tidy_lines
from kgcrawl.parse.visible import is_nofollow, read_visible

_UNSEEN = "style,svg,template,select,datalist,textarea,noframes,noembed,rp,rt"
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_MOUNT_POINT = re.compile(r'id="(?:root|app|__next|__nuxt)"[^<>]*>\s*</|<app-root')
_NO_TEXT = 25  # bytes, as in "Loading, please wait..."
_LITTLE_TEXT = 300
_FEW_LINKS = 3


def read_html(response: Response) -> Extraction:
    encoding, source = html_to_unicode(response.header("content-type"), response.body, url=response.url)
    refuse_if_tangled(source)
    tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
    _remove(tree.css(_UNSEEN))
    has_scripts, structured_data = _take_scripts(tree)
    head = read_head(tree, structured_data)
    other_links = list(_other_links(tree))
    _remove(tree.css("title,iframe"))
    heading = text_of(tree.css_first("h1"))
    bare = is_bare(tree) and not structured_data
    html = "" if bare and not has_scripts else tree.html or ""
    seen = read_visible(tree)
    visible = seen.text
    text = (bare_text(seen) if bare else _main_text(html, structured_data, visible)) or tidy_lines(visible)
    return Extraction(
        base=_base(tree, response.url, encoding),
        encoding=encoding,
        title=head.title,
        description=head.description,
        keywords=head.keywords,
        heading=heading,
        language=head.language,
        published=head.published,
        text=text,
        visible=visible,
        links=chain(seen.raw_links(), other_links),
        robots=head.robots,
        refresh=head.refresh,
        needs_javascript=has_scripts and _is_shell(tree, html, max(text, " ".join(visible[:5000].split()), key=len)),
    )


def _main_text(html: str, structured_data: str, visible: str) -> str:
    from kgcrawl.parse.main_text import main_text  # trafilatura takes longer to load than all the rest

    return main_text(html, structured_data, len(visible))


def _remove(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):  # the inner ones first
        node.decompose()


def _take_scripts(tree: LexborHTMLParser) -> tuple[bool, str]:
    """Remove them. Returns whether any would run, and the markup of those that are JSON-LD."""
    scripts = tree.tags("script")
    data = [script.html or "" for script in scripts if script.attrs.get("type") == "application/ld+json"]
    _remove(scripts)
    return len(scripts) > len(data), "".join(data)


def _base(tree: LexborHTMLParser, url: str, encoding: str) -> str:
    hrefs = (node.attrs.get("href") or "" for node in tree.tags("base") if "href" in node.attrs)
    href = next(hrefs, "")
    return (href and resolve(href, url, encoding)) or url


def _other_links(tree: LexborHTMLParser) -> Iterator[RawLink]:
    for node in tree.css("area,frame,iframe,link[rel~=alternate i]"):
        tag, is_feed = node.attributes, node.tag == "link"
        if not is_feed or (tag.get("type") or "").lower().startswith(_FEED_TYPES):
            href, anchor = tag.get("src") or tag.get("href") or "", tag.get("alt") or tag.get("title") or ""
            yield RawLink(href, anchor, "", is_nofollow(tag.get("rel")), is_feed)


def _is_shell(tree: LexborHTMLParser, html: str, text: str) -> bool:
    """Whether a page with scripts has next to nothing to read or follow until they run."""
    size = len(text.encode())
    if size > _LITTLE_TEXT or tree.body is None:
        return False
    if _MOUNT_POINT.search(html) or (tree.tags("noscript") and "javascript" in text.lower()):
        return True
    return size <= _NO_TEXT and len(tree.css("a[href],area")) < _FEW_LINKS
