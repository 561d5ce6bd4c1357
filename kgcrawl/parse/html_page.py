"""Read an HTML page."""

import re
from contextlib import suppress
from html import escape
from itertools import chain

import trafilatura
from lxml import etree
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Response
from kgcrawl.fetch.urls import resolve
from kgcrawl.parse.dates import dates_of
from kgcrawl.parse.document import Passage
from kgcrawl.parse.extraction import Extraction, RawLink
from kgcrawl.parse.head import Head, read_head, relations
from kgcrawl.parse.html_links import links_of, scripted_addresses
from kgcrawl.parse.junk import Scripting, junk_reason
from kgcrawl.parse.links import Locator
from kgcrawl.parse.main_text import main_lines
from kgcrawl.parse.markdown import markdown_of
from kgcrawl.parse.nesting import refuse_if_tangled
from kgcrawl.parse.outline import HEADINGS, Line, Outline, read_outline
from kgcrawl.parse.passages import Block, passages_of_blocks
from kgcrawl.parse.strings import one_line
from kgcrawl.parse.tables import join_rows

# The outline uses control characters as marks, so the page may have none, not even as `&#1;`.
_CONTROLS = bytes([*range(1, 9), *range(14, 28)])
_ESCAPED_CONTROL = re.compile(rb"&#(?:0*+(?:[1-8]|1[45])(?![0-9])|[xX]0*+[1-8eEfF](?![0-9a-fA-F]));?")
_APP = "#root,#app,#__next,#__nuxt,#___gatsby,app-root,[ng-app],[ng-view]"
_SIGNPOST_BYTES = 1000  # a page with more prose is there to be read, wherever its scripts may lead
_REDIRECT_BYTES = 100  # as in "You are being redirected."
_MAY_REDIRECT = (None, Reason.NEEDS_JAVASCRIPT)  # a "not found" that leads on to the front page is still not found
_TEASER_BYTES = 300  # a page with less may have its article only as data


def read_html(response: Response, as_xml: bool = False) -> Extraction:
    encoding, source = html_to_unicode(response.header("content-type"), response.body, url=response.url)
    tree = parse_html(_from_xml(source) if as_xml else source)
    head = read_head(tree)
    outline = join_rows(read_outline(tree.body, with_noscript=not response.rendered))
    title = one_line(head.title or head.first("og:title"))
    main = shown = main_lines(outline, title, head.is_discussion)
    if head.structured_data and len(_prose(main)) < _TEASER_BYTES:
        main = max(main, _article_in_data(head), key=lambda lines: len(_prose(lines)))
    prose, in_main = _prose(main), set(main)
    base = (head.base and resolve(head.base, response.url, encoding)) or response.url
    heading = next((line.text for line in chain(main, outline.lines) if line.box.tag == "h1"), "")
    is_short = len(prose) <= _SIGNPOST_BYTES and not response.rendered
    destinations = _destinations(head) if is_short else []
    junk = junk_reason([title, heading], prose, _scripting(tree, head, outline) if is_short else None)
    only_redirects = len(destinations) == 1 and len(prose) <= _REDIRECT_BYTES and len(outline.anchors) <= 1
    text, passages = text_of(main)
    published, modified = dates_of(tree, head, outline.lines, shown, response.url)
    return Extraction(
        base=base,
        encoding=encoding,
        title=title,
        description=head.first("description", "og:description"),
        keywords=head.first("keywords"),
        heading=heading,
        language=head.language or head.first("content-language"),
        published=published,
        modified=modified,
        canonical=next((tag.get("href") or "" for tag in head.links if "canonical" in relations(tag.get("rel"))), ""),
        text=text,
        markdown=markdown_of(main, Locator(base, encoding, response.rendered).as_written),
        passages=passages,
        rest=[line.text for line in outline.lines if line not in in_main],
        links=chain(links_of(tree, head, outline), map(RawLink, destinations)),
        meta=head.meta,
        refresh=head.first("refresh")
        or (f"0;url={destinations[0]}" if only_redirects and junk in _MAY_REDIRECT else ""),
        junk=junk,
    )


def parse_html(source: str) -> LexborHTMLParser:
    markup = _ESCAPED_CONTROL.sub(b" ", source.encode(errors="replace").translate(None, _CONTROLS))
    refuse_if_tangled(markup)
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def text_of(lines: list[Line]) -> tuple[str, tuple[Passage, ...]]:
    """The lines as one text, and its passages."""
    blocks: list[Block] = []
    start, table = 0, None
    for line in lines:
        end = start + len(line.text)
        if line.cells is not None and line.box.parent is table:
            blocks[-1] = Block(blocks[-1].start, end, 0, True)
        else:
            blocks.append(Block(start, end, HEADINGS.get(line.box.tag, 0), line.is_code or line.cells is not None))
        start, table = end + 1, None if line.cells is None else line.box.parent
    text = "\n".join([line.text for line in lines])
    return text, passages_of_blocks(text, blocks)


def _from_xml(source: str) -> str:
    """XHTML as HTML. In XML `<script/>` is empty; in HTML it would hold the rest of the page."""
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    with suppress(etree.XMLSyntaxError):  # then it is HTML under another name
        root = etree.fromstring(source.lstrip().encode(errors="replace"), parser)
        for element in root.iter(etree.Element):
            element.tag = etree.QName(element).localname
        source = etree.tostring(root, method="html", encoding="unicode")
    return source


def _prose(lines: list[Line]) -> str:
    """The start of what the lines say outside links: enough to tell a page from a notice."""
    texts, size = [], 0
    for line in lines:
        if 2 * line.linked < line.size and line.box.tag != "noscript":
            texts.append(line.text)
            size += len(line.text)
            if size > 2 * _SIGNPOST_BYTES:
                break
    return "\n".join(texts)


def _article_in_data(head: Head) -> list[Line]:
    """The lines of an article that a page carries as JSON-LD, for its scripts to show."""
    data = [script for script in head.structured_data if '"articleBody"' in script]
    if not data:
        return []
    body, _, _ = trafilatura.baseline(
        f'<html><body><script type="application/ld+json">{data[0]}</script></body></html>'
    )
    paragraphs = [paragraph for text in body.itertext() for paragraph in text.split("\n")]
    return read_outline(parse_html("".join(f"<p>{escape(paragraph)}" for paragraph in paragraphs)).body).lines


def _destinations(head: Head) -> list[str]:
    return list(dict.fromkeys(address for script in head.scripts for address in scripted_addresses(script.text())))


def _scripting(tree: LexborHTMLParser, head: Head, outline: Outline) -> Scripting | None:
    if not head.scripts or tree.body is None:
        return None
    app = tree.css_first(_APP)
    noscript = " ".join([node.text() for node in tree.tags("noscript")])
    links = len(outline.anchors) + len(tree.css("area,iframe"))
    return Scripting(app is not None, app is not None and not app.text().strip(), noscript, links)
