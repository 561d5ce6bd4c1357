"""Refuse, in linear time, the markup on which an HTML parser takes quadratic time."""

import re
from collections import Counter

from kgcrawl.parse.extraction import Unreadable

DEEPEST_BLOCKS = 2000
DEEPEST = 20_000  # old pages leave thousands of <font> tags open
MOST_ATTRIBUTES = 1000

# Up to these sizes, the worst markup takes about a second.
_HARMLESS_TAGS = 9000
_HARMLESS_BYTES = 150_000
_BLOCKS = frozenset(b"article aside blockquote center div dl nav ol section table ul".split())
_NEED_NO_END = b"a|area|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|path|source|t[dhr]|tbody|track|wbr"
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|(/?)(?!(?:%b)[\s/>])([a-z][\w:-]*+))" % _NEED_NO_END, re.DOTALL
)
_LONG_TAG = re.compile(rb"<\w[^<]{%d}" % (2 * MOST_ATTRIBUTES))
_CROWDED_TAG = re.compile(rb"""<\w++(?:\s++[\w:-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+))?+){%d}""" % MOST_ATTRIBUTES)


def refuse_if_tangled(html: bytes) -> None:
    if len(html) > _HARMLESS_BYTES and any(_CROWDED_TAG.match(html, tag.start()) for tag in _LONG_TAG.finditer(html)):
        raise Unreadable(f"an element has {MOST_ATTRIBUTES} attributes or more")
    if html.count(b"<") > _HARMLESS_TAGS and _is_too_deep(html):
        raise Unreadable("its elements are nested too deep")


def _is_too_deep(html: bytes) -> bool:
    unclosed: Counter[bytes] = Counter()
    depth = block_depth = 0
    for closes, name in _TAG.findall(html.lower()):
        if name and (not closes or unclosed[name]):
            step = -1 if closes else 1
            unclosed[name] += step
            depth += step
            block_depth += step if name in _BLOCKS else 0
            if depth > DEEPEST or block_depth > DEEPEST_BLOCKS:
                return True
    return False
