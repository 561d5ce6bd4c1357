"""A page's visible text, with a line for each block, and its links with the text in and around them."""

from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from kgcrawl.parse.context import context
from kgcrawl.parse.extraction import RawLink
from kgcrawl.parse.links import ANCHOR_LENGTH
from kgcrawl.parse.strings import single_spaced

_BLOCK_NAMES = """
address blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure form
h1 legend li menu ol p pre section summary table tr ul
"""
_BLOCKS = frozenset(_BLOCK_NAMES.split())
SUBHEADINGS = ("h2", "h3", "h4", "h5", "h6")
_LANDMARKS = frozenset(("article", "aside", "footer", "header", "main", "nav", *SUBHEADINGS))
# The parser lets no NUL into a document, so a page cannot forge these.
_MARK = "\0"
_OPEN, _CLOSE, _LINE = "\0[", "\0]", "\0/"
_FOLLOWED_BY = {"br": _LINE, "hr": _LINE, "td": " ", "th": " ", "button": " "}


class Stretch(NamedTuple):
    """Where an element starts and ends in the visible text."""

    node: LexborNode
    start: int
    end: int


class Visible(NamedTuple):
    text: str
    links: list[Stretch]
    landmarks: list[Stretch]  # the elements that say what they hold, such as <nav> and <h2>

    def raw_links(self) -> Iterator[RawLink]:
        return (_mention(self.text, *link) for link in self.links)


def read_visible(tree: LexborHTMLParser) -> Visible:
    """This writes marks into the tree, so that the parser's own code can join the text in one call."""
    body = tree.body
    if body is None:
        return Visible("", [], [])
    _keep_lines(body)
    nodes = _mark(body)
    text, places = _unmarked(single_spaced(body.text()).replace(_LINE, "\n"))
    visible = Visible(text, [], [])
    for node, place in zip(nodes, places, strict=True):
        (visible.links if node.tag == "a" else visible.landmarks).append(Stretch(node, *place))
    return visible


def is_nofollow(rel: str | None) -> bool:
    return rel is not None and "nofollow" in rel.lower().replace(",", " ").split()


def _keep_lines(body: LexborNode) -> None:
    """Line ends in the source count only where it is preformatted."""
    for block in body.css("pre:not(pre *),xmp,listing:not(listing *),plaintext"):
        for node in [node for node in block.traverse(include_text=True) if node.is_text_node]:
            if "\n" in (text := node.text_content or ""):
                node.replace_with(text.replace("\n", _LINE))


def _mark(body: LexborNode) -> list[LexborNode]:
    """Mark where blocks, links and landmarks begin and end, and return the links and landmarks."""
    nodes = []
    for node in body.css("*"):
        tag = node.tag
        if tag in _BLOCKS:
            node.insert_before(_LINE)
            node.insert_after(_LINE)
        elif tag == "a" and "href" in node.attrs:
            node.insert_before(_OPEN)
            node.insert_after(_CLOSE)
            nodes.append(node)
        elif tag in _FOLLOWED_BY:
            node.insert_after(_FOLLOWED_BY[tag])
        elif tag in _LANDMARKS:
            node.insert_before(_LINE + _OPEN)
            node.insert_after(_CLOSE + _LINE)
            nodes.append(node)
    return nodes


def _unmarked(marked: str) -> tuple[str, list[list[int]]]:
    """The text, and where each marked element starts and ends in it. They can nest, even links, through tables."""
    first, *pieces = marked.split(_MARK)
    places: list[list[int]] = []
    unclosed: list[list[int]] = []
    at = len(first)
    for piece in pieces:
        if piece[0] == "[":
            places.append([at])
            unclosed.append(places[-1])
        else:
            unclosed.pop().append(at)
        at += len(piece) - 1
    return "".join([first, *[piece[1:] for piece in pieces]]), places


def _mention(text: str, link: LexborNode, start: int, end: int) -> RawLink:
    attributes = link.attributes
    anchor = text[start : min(end, start + 2 * ANCHOR_LENGTH)].strip()
    if not anchor:
        anchor = _image_text(link) or attributes.get("title") or attributes.get("aria-label") or ""
    return RawLink(attributes["href"] or "", anchor, context(text, start, end), is_nofollow(attributes.get("rel")))


def _image_text(link: LexborNode) -> str:
    image = link.css_first("img[alt],img[title]")
    return "" if image is None else image.attrs.get("alt") or image.attrs.get("title") or ""
