"""From the links of links in a document to one link for each URL."""

from dataclasses import dataclass
from functools import lru_cache

from kgcrawl.fetch.urls import origin, resolve, url_key
from kgcrawl.parse.document import Link
from kgcrawl.parse.extraction import Extraction
from kgcrawl.parse.strings import one_line

ANCHOR_LENGTH = 200
_CONTEXTS_LENGTH = 300
_SHORT_HREF = 300
_LONGEST_HREF = 10_000  # no server takes more; shorter ones that are too long get their named reason later


@dataclass(slots=True)
class Target:
    """All that a document says of one URL."""

    url: str
    key: str
    anchor: str
    context: str
    nofollow: bool
    lists_sources: bool

    def link(self, page_nofollow: bool) -> Link:
        return Link(self.url, self.key, self.anchor, self.nofollow or page_nofollow, self.lists_sources)


def targets_of(document: Extraction, page_url: str, limit: int) -> list[Target]:
    """In the document's order, without the page itself and without what is no http or https URL."""
    own, base, encoding = url_key(page_url), document.base, document.encoding
    targets: dict[str, Target] = {}
    for href, anchor, context, nofollow, lists_sources in document.links:
        if not href or len(href) > _LONGEST_HREF:
            continue
        locate = _locate_short if len(href) < _SHORT_HREF else _locate
        url, key = locate(href, _deciding_part(base, href), encoding)
        if not url or key == own:
            continue
        anchor = one_line(anchor, ANCHOR_LENGTH)
        if known := targets.get(key):
            known.anchor = _merged(known.anchor, anchor, ANCHOR_LENGTH)
            known.context = _merged(known.context, context, _CONTEXTS_LENGTH)
            known.nofollow &= nofollow
            known.lists_sources |= lists_sources
        elif len(targets) < limit:
            targets[key] = Target(url, key, anchor, context, nofollow, lists_sources)
        else:
            break
    return list(targets.values())


def _deciding_part(base: str, href: str) -> str:
    """As little of the base as the link depends on, so that the pages of a site share what is remembered."""
    if href.startswith(("http://", "https://")):
        return "http://localhost/"
    return origin(base) if href.startswith("/") else base


def _locate(href: str, base: str, encoding: str) -> tuple[str, str]:
    url = resolve(href, base, encoding)
    return (url, url_key(url)) if url else ("", "")


_locate_short = lru_cache(maxsize=1 << 14)(_locate)


def _merged(known: str, new: str, length: int) -> str:
    if new in known:
        return known
    if known in new:
        return new
    return f"{known} | {new}" if len(known) + len(new) + 3 <= length else known
