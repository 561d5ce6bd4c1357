"""Parse HTML as a browser does, and refuse in linear time the markup on which that takes quadratic time."""

import re
from collections import Counter
from contextlib import suppress

from lxml import etree
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from kgcrawl.parse.extraction import Unreadable

DEEPEST_BLOCKS = 2000
DEEPEST = 20_000  # old pages leave thousands of <font> tags open
MOST_ATTRIBUTES = 1000

_HARMLESS_TAGS = 4000
_HARMLESS_BYTES = 150_000
_BLOCKS = frozenset(b"article aside blockquote center div dl nav ol section table ul".split())
_NEED_NO_END = b"a|area|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|path|source|t[dhr]|tbody|track|wbr"
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|(/?)(?!(?:%b)[\s/>])([a-z][\w:-]*+))" % _NEED_NO_END, re.DOTALL
)
_BLOCK_START = re.compile(b"<(?:%b)" % b"|".join(sorted(_BLOCKS)))
_LONG_TAG = re.compile(rb"<\w[^<]{%d}" % (2 * MOST_ATTRIBUTES))
_CROWDED_TAG = re.compile(rb"""<\w++(?:\s++[\w:-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+))?+){%d}""" % MOST_ATTRIBUTES)
# The outline uses control characters as marks, so the page may have none, not even as `&#1;`.
_CONTROLS = bytes([*range(1, 9), *range(14, 28)])
_ESCAPED_CONTROL = re.compile(rb"&#(?:0*+(?:[1-8]|1[45])(?![0-9])|[xX]0*+[1-8eEfF](?![0-9a-fA-F]));?")


class Dom:
    """A parsed page."""

    def __init__(self, source: str) -> None:
        markup = _ESCAPED_CONTROL.sub(b" ", source.encode(errors="replace").translate(None, _CONTROLS))
        self._lower_case = markup.lower()
        _refuse_if_tangled(self._lower_case)
        self._clues: dict[bytes, bool] = {}
        self.tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)

    def select(self, selector: str, *clues: bytes) -> list[LexborNode]:
        """A selector is tried on every element, so it is run only if the source has one of its clues."""
        return self.tree.css(selector) if any(map(self._has, clues)) else []

    def _has(self, clue: bytes) -> bool:
        if clue not in self._clues:
            self._clues[clue] = clue in self._lower_case
        return self._clues[clue]


def html_of_xhtml(source: str) -> str:
    """XHTML as HTML. In XML `<script/>` is empty; in HTML it would hold the rest of the page."""
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    with suppress(etree.XMLSyntaxError):  # then it is HTML under another name
        root = etree.fromstring(source.lstrip().encode(errors="replace"), parser)
        for element in root.iter(etree.Element):
            element.tag = etree.QName(element).localname
        source = etree.tostring(root, method="html", encoding="unicode")
    return source


def _refuse_if_tangled(html: bytes) -> None:
    """`html` is in lower case."""
    if len(html) > _HARMLESS_BYTES and any(_CROWDED_TAG.match(html, tag.start()) for tag in _LONG_TAG.finditer(html)):
        raise Unreadable(f"an element has {MOST_ATTRIBUTES} attributes or more")
    if html.count(b"<") > _HARMLESS_TAGS and _may_be_too_deep(html) and _is_too_deep(html):
        raise Unreadable("its elements are nested too deep")


def _may_be_too_deep(html: bytes) -> bool:
    """Nothing nests deeper than it has start tags, and those are quick to count."""
    return html.count(b"<") - html.count(b"</") > DEEPEST or len(_BLOCK_START.findall(html)) > DEEPEST_BLOCKS


def _is_too_deep(html: bytes) -> bool:
    unclosed: Counter[bytes] = Counter()
    depth = block_depth = 0
    for closes, name in _TAG.findall(html):
        if name and (not closes or unclosed[name]):
            step = -1 if closes else 1
            unclosed[name] += step
            depth += step
            block_depth += step if name in _BLOCKS else 0
            if depth > DEEPEST or block_depth > DEEPEST_BLOCKS:
                return True
    return False
