"""A page's text without its boilerplate.

These are the stages of trafilatura's fast mode, less what we do not use or know already: metadata, comments as a text
of their own, the length of the page, and formatted output.
"""

import unicodedata
from copy import copy

from lxml import etree
from lxml.html import HtmlElement
from trafilatura.baseline import baseline
from trafilatura.core import ESCALATION_ACCEPT_RATIO, ESCALATION_MAX_LENGTH, ESCALATION_PAGE_SHARE
from trafilatura.htmlprocessing import convert_tags, prune_unwanted_nodes, tree_cleaning
from trafilatura.main_extractor import extract_content
from trafilatura.settings import Extractor
from trafilatura.utils import get_html_parser
from trafilatura.xpaths import RAW_TREE_PRUNE_XPATH

from kgcrawl.parse.furniture import clear_furniture
from kgcrawl.parse.menus import drop_menus
from kgcrawl.parse.strings import tidy_lines

MOST_TAGS = 60_000  # past this, trafilatura can take longer than is allowed
_MOST_DEEP_ELEMENTS = 2000  # it reads an element again for each that holds it
_DEEP_ELEMENTS = etree.XPath(f"count({'/*' * 60}/descendant::*)")
_BALANCED = Extractor(fast=True, comments=False)
_GENEROUS = Extractor(fast=True, comments=False, recall=True)
_ENOUGH = _BALANCED.min_extracted_size
_LINES = ("cell", "head", "item", "lb", "list", "p", "quote", "row", "table")
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32)])
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_NEW_LINE = "\u2029"
# No paragraph with so long a run of plain text is a menu, so its links need not be weighed.
_LINKED_PROSE = etree.XPath("//p[a][text()[string-length(normalize-space()) > 80]]")


def main_text(html: str, structured_data: str, visible_length: int) -> str:
    """In tidy lines; empty where nothing better than the visible text is to be had."""
    if (visible_length < _ENOUGH and not structured_data) or html.count("<") > MOST_TAGS:
        return ""
    source = _for_lxml(html.replace("</head>", structured_data + "</head>", 1))
    try:
        return unicodedata.normalize("NFC", _as_lines(_extract(source, visible_length)))
    except (ValueError, RecursionError):  # such as <name@example.org>, which is a tag that lxml will not copy
        return ""


def _for_lxml(html: str) -> bytes:
    """It parses characters that it will not let trafilatura write back."""
    return html.replace("\ufffe", "").replace("\uffff", "").encode().translate(_CONTROLS_TO_SPACES)


def _parse(source: bytes) -> HtmlElement:
    parser = get_html_parser()
    page = etree.fromstring(source, parser)
    if page is None or parser.error_log.filter_from_fatals():
        raise ValueError("nested too deep for lxml, which has cut it short")
    return page


def _prepared(source: bytes) -> HtmlElement:
    page = _parse(source)
    drop_menus(page)
    if b"infinite" in source or b"mvp-post" in source:  # other articles, appended for endless scrolling
        prune_unwanted_nodes(page, RAW_TREE_PRUNE_XPATH)
    for paragraph in _LINKED_PROSE(page):
        etree.strip_tags(paragraph, "a")
    tree = convert_tags(tree_cleaning(page, _BALANCED), _BALANCED)
    if _DEEP_ELEMENTS(tree) > _MOST_DEEP_ELEMENTS:
        raise ValueError("nested too deep for trafilatura")
    clear_furniture(tree)
    return tree


def _extract(source: bytes, visible_length: int) -> etree._Element:
    """The main content; if that is short, all paragraphs; if it is little of the page, a more generous reading."""
    tree = _prepared(source)
    body, text = extract_content(copy(tree), _BALANCED)
    if len(text) < _ENOUGH:
        plain_body, plain_text, _ = baseline(_parse(source))
        if len(plain_text) > len(text):
            body, text = plain_body, plain_text
    if len(text) < min(ESCALATION_MAX_LENGTH, ESCALATION_PAGE_SHARE * visible_length):
        wide_body, wide_text = extract_content(tree, _GENEROUS)
        if len(wide_text) >= _ENOUGH and len(wide_text) > ESCALATION_ACCEPT_RATIO * len(text):
            return wide_body
    return body


def _as_lines(body: etree._Element) -> str:
    """A line for each block. Line ends in the source count only where it is preformatted."""
    for element in body.iter("code", "quote"):
        if element.tag == "code" or element.get("rend") == "pre":
            for part in element.iter():
                part.text, part.tail = _with_kept_lines(part.text), _with_kept_lines(part.tail)
    pieces = []
    for event, element in etree.iterwalk(body, events=("start", "end")):
        tag = element.tag
        pieces.append(" " if tag == "cell" else _NEW_LINE if tag in _LINES or element.getparent() is body else "")
        pieces.append((element.text if event == "start" else element.tail) or "")
    return tidy_lines("".join(pieces).replace("\n", " "))


def _with_kept_lines(text: str | None) -> str | None:
    return text and text.replace("\n", _NEW_LINE)
