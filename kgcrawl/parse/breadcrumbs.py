"""Where a site files a page: the chapter, channel or category that its breadcrumbs and its menus name."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from kgcrawl.parse.dom import Dom
from kgcrawl.parse.head import Head, relations
from kgcrawl.parse.link_headings import Heading
from kgcrawl.parse.outline import Anchor
from kgcrawl.parse.strings import one_line

_TRAIL = "[class*=crumb i],[id*=crumb i],[aria-label*=breadcrumb i],[itemtype$=BreadcrumbList]"
_CRUMB = re.compile(r"breadcrumb|crumbs?(?![a-z])", re.IGNORECASE)  # and no crumble
_WHOLES = frozenset({"html", "body", "main", "article"})  # with a class such as "has-breadcrumbs", or a post's tags
_UP = "a[accesskey=u i],a[rel~=up]"
_SAYS_NOTHING = frozenset({"up", "home", "首页"})
_MOST, _LONGEST = 8, 100  # names, and the characters of one
_MOST_UP = 50  # links can nest, and the text of each then holds all the rest
_NAME_IN_JSON = re.compile(r'"name"\s*:\s*("(?:[^"\\]|\\.){1,300}")')
_LIST_IN_JSON = re.compile(r'"itemListElement"\s*:\s*\[[^\]]*')


def breadcrumbs(
    dom: Dom, head: Head, title: str, headings: dict[Anchor, Heading], is_own: Callable[[str], bool]
) -> list[str]:
    """`is_own` tells whether an href leads to the page itself."""
    found = [*_declared(head), *_shown(dom), *_above_own_link(title, headings, is_own)]
    names = dict.fromkeys(one_line(name, _LONGEST) for name in found)
    return [name for name in names if name and name.lower() not in _SAYS_NOTHING][:_MOST]


def _declared(head: Head) -> Iterator[str]:
    yield from (tag.get("title") or "" for tag in head.links if "up" in relations(tag.get("rel")))
    yield head.first("article:section", "articlesection")
    for data in (data for data in head.structured_data if "BreadcrumbList" in data):
        for name in _NAME_IN_JSON.findall("".join(_LIST_IN_JSON.findall(data))):
            with suppress(ValueError):
                yield json.loads(name)


def _shown(dom: Dom) -> Iterator[str]:
    for up in dom.select(_UP, b"accesskey", b'rel="up')[:_MOST_UP]:
        yield up.attrs.get("title") or up.text()
    for trail in dom.select(_TRAIL, b"crumb")[:_MOST]:
        is_trail = trail.tag not in _WHOLES and any(_CRUMB.search(name or "") for name in trail.attributes.values())
        if is_trail and 0 < len(steps := trail.css("a")) <= _MOST:
            yield from (step.text() for step in steps)
            return


def _above_own_link(title: str, headings: dict[Anchor, Heading], is_own: Callable[[str], bool]) -> Iterator[str]:
    """A sidebar's table of contents lists the page under its chapter, and that under its part."""

    def is_entry(anchor: Anchor) -> bool:
        """A footnote or a "Share" button leads to the page itself too, but does not have its name."""
        name = anchor.text.strip()
        return (not anchor.href.startswith("#") or (bool(name) and name in title)) and is_own(anchor.href)

    linked = {anchor: heading for anchor, heading in headings.items() if heading.href}
    above = {anchor.href: heading for anchor, heading in linked.items()}
    heading = next((linked[entry] for entry in filter(is_entry, linked) if not is_own(linked[entry].href)), None)
    while heading:
        yield heading.text
        heading = above.pop(heading.href, None)
