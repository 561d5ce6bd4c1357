"""Find the links of an HTML page: in anchors, frames and `<link>` tags, and the plain addresses in its scripts."""

import re
from collections.abc import Iterator

from kgcrawl.parse.dom import Dom
from kgcrawl.parse.extraction import RawLink
from kgcrawl.parse.head import Head, relations
from kgcrawl.parse.link_headings import Heading
from kgcrawl.parse.links import ANCHOR_LENGTH, context_of
from kgcrawl.parse.outline import LINK, LINK_END, Anchor, Line, Outline

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_OTHER_MARKS = re.compile("[\x03-\x08\x0e\x0f]")  # than those of links
# A whole string, not one that is added to: location.href = "/a", location.replace("/a"), window.open("/a").
_SCRIPTED_ADDRESS = re.compile(
    r"""(?:location(?:\.href)?\s*=|location\.(?:replace|assign)\s*\(|window\.open\s*\()
        \s*(["'])([^"'\s<>{}]{1,2000})\1(?!\s*\+)""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/)\S+|[\w/-]+\.(?:s?html?|php|aspx?|jsp)(?:\?\S*)?")


def links_of(dom: Dom, head: Head, outline: Outline, headings: dict[Anchor, Heading]) -> Iterator[RawLink]:
    """Anchors come first, in the page's order."""
    contexts: dict[Anchor, str] = {}
    for line in outline.lines:
        if line.anchors and (line.linked < line.size or len(line.anchors) > 1):
            contexts.update(_contexts(line))
    for anchor in outline.anchors:
        href = anchor.href
        if href.startswith("javascript:"):
            href = next(iter(scripted_addresses(href)), "")
        text = anchor.text[: 2 * ANCHOR_LENGTH] or anchor.label
        nofollow = "nofollow" in relations(anchor.rel)
        yield RawLink(href, text, contexts.get(anchor, ""), nofollow, False, *headings.get(anchor, ()))
    yield from _declared_links(head)
    yield from _embedded_links(dom)


def scripted_addresses(script: str) -> list[str]:
    """The addresses to which a script leads, where it spells them out."""
    return [address.replace("\\/", "/") for _, address in _SCRIPTED_ADDRESS.findall(script)]


def _contexts(line: Line) -> Iterator[tuple[Anchor, str]]:
    first, *pieces = _OTHER_MARKS.sub("", line.marked).split(LINK)
    text = "".join([first, *pieces]).replace(LINK_END, "")
    start = len(first)
    for anchor, piece in zip(line.anchors, pieces, strict=False):
        yield anchor, context_of(text, start, start + piece.find(LINK_END))
        start += len(piece) - 1


def _declared_links(head: Head) -> Iterator[RawLink]:
    """Feeds, translations and the next page."""
    for tag in head.links:
        rel, href = relations(tag.get("rel")), tag.get("href") or ""
        if "alternate" in rel and (tag.get("type") or "").lower().startswith(_FEED_TYPES):
            yield RawLink(href, tag.get("title") or "", "", "nofollow" in rel, lists_sources=True)
        elif "alternate" in rel and "hreflang" in tag:
            yield RawLink(href, nofollow="nofollow" in rel)
        elif "next" in rel:
            yield RawLink(href, tag.get("title") or "", nofollow="nofollow" in rel)


def _embedded_links(dom: Dom) -> Iterator[RawLink]:
    for node in dom.tree.css("area,frame,iframe"):  # quicker than a search of the source for three clues
        tag = node.attributes
        href, label = tag.get("src") or tag.get("href") or "", tag.get("alt") or tag.get("title") or ""
        yield RawLink(href, label, nofollow="nofollow" in relations(tag.get("rel")))
    for node in dom.select("option[value]", b"<option"):
        if _ADDRESS.fullmatch(value := (node.attrs.get("value") or "").strip()):
            yield RawLink(value, node.text())
    for node in dom.select("[onclick]", b"onclick"):
        tag = node.attributes
        script = tag.get("onclick") or ""
        if "confirm" not in script:  # a button that asks first changes something on the site
            for address in scripted_addresses(script)[:1]:
                label = node.text()[: 2 * ANCHOR_LENGTH] or tag.get("value") or ""
                yield RawLink(address, label, nofollow="nofollow" in relations(tag.get("rel")))
