"""Refuse, in linear time, the markup on which an HTML parser takes quadratic time."""

import re
from collections import Counter

from kgcrawl.parse.extraction import Unreadable

DEEPEST_BLOCKS = 2000
DEEPEST = 20_000  # old pages leave thousands of <font> tags open
MOST_ATTRIBUTES = 1000

_HARMLESS_TAGS = 4000
_HARMLESS_LENGTH = 150_000
_BLOCKS = frozenset(("article", "aside", "blockquote", "center", "div", "dl", "nav", "ol", "section", "table", "ul"))
_NEED_NO_END = "a|area|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|path|source|tbody|td|th|tr|track|wbr"
_TAG = re.compile(
    rf"<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|(/?)(?!(?:{_NEED_NO_END})[\s/>])([a-z][\w:-]*+))",
    re.DOTALL,
)
_CROWDED_TAG = re.compile(rf"""<\w++(?:\s++[\w:-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+))?+){{{MOST_ATTRIBUTES}}}""")


def refuse_if_tangled(html: str) -> None:
    if len(html) > _HARMLESS_LENGTH and _CROWDED_TAG.search(html):
        raise Unreadable(f"an element has {MOST_ATTRIBUTES} attributes or more")
    if html.count("<") > _HARMLESS_TAGS and _is_too_deep(html):
        raise Unreadable("its elements are nested too deep")


def _is_too_deep(html: str) -> bool:
    unclosed: Counter[str] = Counter()
    depth = block_depth = 0
    for tag in _TAG.finditer(html.lower()):
        closes, name = tag.groups()
        if name and (not closes or unclosed[name]):
            step = -1 if closes else 1
            unclosed[name] += step
            depth += step
            block_depth += step if name in _BLOCKS else 0
            if depth > DEEPEST or block_depth > DEEPEST_BLOCKS:
                return True
    return False
