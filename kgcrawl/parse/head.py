"""What an HTML page says about itself, in its meta tags, its `<link>` tags and its scripts."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from kgcrawl.parse.dom import Dom
from kgcrawl.parse.outline import Attributes

_DISCUSSION_IN_JSON = re.compile(r'"(?:DiscussionForumPosting|QAPage)"')
_ARTICLE_IN_JSON = re.compile(r'"(?:BlogPosting|NewsArticle|TechArticle|Recipe)"')
_DISCUSSION_IN_MARKUP = "[itemtype$=DiscussionForumPosting],[itemtype$=QAPage]"


@dataclass(frozen=True, slots=True)
class Head:
    """Like a browser, this takes the tags from anywhere in the page."""

    title: str
    language: str
    meta: dict[str, list[str]]  # the contents of the meta tags, by their names in lower case
    links: list[Attributes]  # of the <link> tags
    base: str
    structured_data: list[str]  # the JSON-LD
    scripts: list[LexborNode]  # all others
    is_discussion: bool
    is_article: bool

    def first(self, *names: str) -> str:
        """The content of the first of these meta tags that the page has."""
        return next((self.meta[name][0] for name in names if name in self.meta), "")


def read_head(dom: Dom) -> Head:
    tree = dom.tree
    meta = _meta(tree)
    root = {} if tree.root is None else tree.root.attributes
    title = next((node for node in tree.tags("title") if node.parent is None or node.parent.tag != "svg"), None)
    structured_data, scripts = [], []
    for script in tree.tags("script"):
        if script.attrs.get("type") == "application/ld+json":
            structured_data.append(script.text())
        else:
            scripts.append(script)
    return Head(
        title="" if title is None else title.text().strip(),
        language=root.get("lang") or root.get("xml:lang") or "",
        meta=meta,
        links=[node.attributes for node in tree.tags("link")],
        base=next((node.attrs.get("href") or "" for node in tree.tags("base") if "href" in node.attrs), ""),
        structured_data=structured_data,
        scripts=scripts,
        is_discussion=any(map(_DISCUSSION_IN_JSON.search, structured_data))
        or bool(dom.select(_DISCUSSION_IN_MARKUP, b"/discussionforumposting", b"/qapage")),
        is_article=any(map(_ARTICLE_IN_JSON.search, structured_data)),
    )


def relations(rel: str | None) -> list[str]:
    """The words of a `rel` attribute."""
    return rel.lower().replace(",", " ").split() if rel else []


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
