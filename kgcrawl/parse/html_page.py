"""Read an HTML page."""

from html import escape
from itertools import chain

import trafilatura
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Response
from kgcrawl.fetch.urls import resolve, url_key
from kgcrawl.parse.breadcrumbs import breadcrumbs
from kgcrawl.parse.dates import dates_of
from kgcrawl.parse.document import Passage
from kgcrawl.parse.dom import Dom, html_of_xhtml
from kgcrawl.parse.extraction import Extraction, RawLink
from kgcrawl.parse.head import Head, read_head, relations
from kgcrawl.parse.html_links import links_of, scripted_addresses
from kgcrawl.parse.junk import Scripting, junk_reason, only_points_elsewhere
from kgcrawl.parse.link_headings import link_headings
from kgcrawl.parse.links import Locator
from kgcrawl.parse.main_text import main_lines
from kgcrawl.parse.markdown import markdown_of
from kgcrawl.parse.outline import HEADINGS, Line, Outline, read_outline
from kgcrawl.parse.passages import Block, passages_of_blocks
from kgcrawl.parse.streaming import put_parts_in_place
from kgcrawl.parse.strings import composed, one_line, size_of
from kgcrawl.parse.tables import join_rows

_APP = "#root,#app,#__next,#__nuxt,#___gatsby,app-root,[ng-app],[ng-view]"
_SHORT_BYTES = 1000  # a page with more prose is there to be read, wherever its scripts may lead
_REDIRECT_SCRIPT_LENGTH = 500  # a longer script does more than lead on, and mostly leads on only if that fails
_REDIRECT_BYTES = 100  # as in "You are being redirected."
_MAY_REDIRECT = (None, Reason.NEEDS_JAVASCRIPT)  # a "not found" that leads on to the front page is still not found
_TEASER_BYTES = 300  # a page with less may have its article only as data


def read_html(response: Response, as_xml: bool = False) -> Extraction:
    encoding, source = html_to_unicode(response.header("content-type"), response.body, url=response.url)
    dom = Dom(html_of_xhtml(source) if as_xml else source)
    put_parts_in_place(dom)
    head = read_head(dom)
    outline = join_rows(read_outline(dom.tree.body, with_noscript=not response.rendered))
    title = one_line(composed(head.title or head.first("og:title")))
    main = shown = main_lines(outline, title, head.is_discussion, head.is_article)
    if head.structured_data and len(_prose(main)) < _TEASER_BYTES:
        main = max(main, _article_in_data(head), key=lambda lines: len(_prose(lines)))
    prose, in_main = _prose(main), set(main)
    base = (head.base and resolve(head.base, response.url, encoding)) or response.url
    heading = next((line.text for line in chain(main, outline.lines) if line.box.tag == "h1"), "")
    scripting = _scripting(dom.tree, head, outline, main, response.rendered) if size_of(prose) <= _SHORT_BYTES else None
    published, modified = dates_of(dom, head, outline.lines, shown, response.url)
    junk = junk_reason(title, heading, prose, bool(published), scripting)
    destinations = _destinations(head) if scripting and not response.rendered else {}
    is_signpost = len(prose) <= _REDIRECT_BYTES and len(outline.anchors) <= 1 and junk in _MAY_REDIRECT
    text, passages = text_of(main)
    locator, headings = Locator(base, encoding, response.rendered), link_headings(outline)
    own = url_key(response.url)
    return Extraction(
        base=base,
        encoding=encoding,
        title=title,
        description=head.first("description", "og:description"),
        keywords=head.first("keywords"),
        heading=heading,
        breadcrumbs=breadcrumbs(dom, head, f"{title} {heading}", headings, lambda href: locator.locate(href)[1] == own),
        language=head.language or head.first("content-language"),
        published=published,
        modified=modified,
        canonical=next((tag.get("href") or "" for tag in head.links if "canonical" in relations(tag.get("rel"))), ""),
        text=text,
        without_code="\n".join([line.text for line in main if not line.is_code]),
        markdown=markdown_of(main, locator.as_written),
        passages=passages,
        rest=[line.text for line in outline.lines if line not in in_main],
        links=chain(links_of(dom, head, outline, headings), map(RawLink, destinations)),
        meta=head.meta,
        refresh=head.first("refresh") or (_scripted_refresh(destinations) if is_signpost else ""),
        is_pointer=only_points_elsewhere(outline.lines, prose),
        junk=junk,
    )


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


def _prose(lines: list[Line]) -> str:
    """The start of what the lines say outside links: enough to tell a page from a notice."""
    texts, size = [], 0
    for line in lines:
        if 2 * line.linked < line.size and line.box.tag != "noscript":
            texts.append(line.text)
            size += len(line.text)
            if size > 2 * _SHORT_BYTES:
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
    return read_outline(Dom("".join(f"<p>{escape(paragraph)}" for paragraph in paragraphs)).tree.body).lines


def _destinations(head: Head) -> dict[str, str]:
    """The addresses to which its scripts lead, each with the script."""
    scripts = [script.text() for script in head.scripts]
    return {address: script for script in scripts for address in scripted_addresses(script)}


def _scripted_refresh(destinations: dict[str, str]) -> str:
    """A short script that leads to one address does what a <meta refresh> does."""
    if len(destinations) != 1:
        return ""
    ((address, script),) = destinations.items()
    return f"0;url={address}" if len(script) <= _REDIRECT_SCRIPT_LENGTH and "window.open" not in script else ""


def _scripting(
    tree: LexborHTMLParser, head: Head, outline: Outline, main: list[Line], rendered: bool
) -> Scripting | None:
    if not (head.scripts or rendered) or tree.body is None:
        return None
    app = tree.css_first(_APP)
    noscript = " ".join([node.text() for node in tree.tags("noscript")])
    links = len(outline.anchors) + len(tree.css("area,iframe"))
    return Scripting(
        has_app=app is not None,
        app_is_empty=app is not None and not app.text().strip(),
        noscript=noscript,
        links=links,
        has_only_menus=bool(outline.lines) and not main,
        has_heading=any(line.box.tag in HEADINGS for line in main),
        has_run=rendered,
    )
