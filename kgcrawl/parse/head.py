"""What an HTML page says about itself."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from kgcrawl.parse.directives import AGENT

_DATES = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "publishdate",
    "pubdate",
    "dc.date",
    "date",
)
_DATE_IN_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')


@dataclass(frozen=True, slots=True)
class Head:
    title: str
    description: str
    keywords: str
    language: str
    published: str
    robots: str
    refresh: str


def read_head(tree: LexborHTMLParser, structured_data: str) -> Head:
    """Like a browser, this takes the tags from anywhere in the page."""
    meta = _meta(tree)
    return Head(
        title=text_of(tree.css_first("title")) or _first(meta, "og:title"),
        description=_first(meta, "description", "og:description"),
        keywords=_first(meta, "keywords"),
        language=_declared_language(tree) or _first(meta, "content-language"),
        published=_first(meta, *_DATES) or (date[1] if (date := _DATE_IN_JSON.search(structured_data)) else ""),
        robots=",".join(meta.get("robots", []) + meta.get(AGENT, [])),
        refresh=_first(meta, "refresh"),
    )


def text_of(node: LexborNode | None) -> str:
    return "" if node is None else node.text().strip()


def _meta(tree: LexborHTMLParser) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for node in tree.tags("meta"):
        tag = node.attributes
        name = tag.get("name") or tag.get("property") or tag.get("http-equiv") or tag.get("itemprop") or ""
        name, content = name.strip().lower(), (tag.get("content") or "").strip()
        # A refresh for browsers without scripts mostly leads from a readable page to a plea to turn them on.
        if content and not (name == "refresh" and node.parent and node.parent.tag == "noscript"):
            found.setdefault(name, []).append(content)
    return found


def _first(meta: dict[str, list[str]], *names: str) -> str:
    return next((meta[name][0] for name in names if name in meta), "")


def _declared_language(tree: LexborHTMLParser) -> str:
    tag = {} if tree.root is None else tree.root.attributes
    return tag.get("lang") or tag.get("xml:lang") or ""
