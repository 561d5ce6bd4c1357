"""A document's links: the text around each, and one absolute link for each URL."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from kgcrawl.fetch.urls import origin, resolve, url_key
from kgcrawl.parse.document import Link
from kgcrawl.parse.extraction import RawLink
from kgcrawl.parse.strings import one_line

ANCHOR_LENGTH = 200
_REACH = 60  # bytes of context on each side of a link
_CHINESE_LENGTH = 30  # a side with no more characters in that many bytes has no spaces to be cut at
_CUT_SLACK = 5  # accents take two bytes, so a side that was cut can be this much shorter than the reach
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
    heading: str = ""

    def link(self, page_nofollow: bool) -> Link:
        return Link(self.url, self.key, self.anchor, self.nofollow or page_nofollow, self.lists_sources)


class Locator:
    """Makes the hrefs of one page absolute. With `routes`, a fragment such as `#/guide` names a page of its own."""

    def __init__(self, base: str, encoding: str, routes: bool = False) -> None:
        self._base, self._encoding, self._routes = base, encoding, routes
        self._origin = origin(base)
        path = base.partition("#")[0].partition("?")[0]
        self._folder = path[: path.rfind("/") + 1]

    def locate(self, href: str) -> tuple[str, str]:
        """The URL and its key; both are empty unless it is an http or https URL."""
        if len(href) > _SHORT_HREF:
            return ("", "") if len(href) > _LONGEST_HREF else _locate(href, self._base, self._encoding, self._routes)
        if not self._routes and "#" in href:
            href = href[: href.index("#") + 1]
        return _locate_short(href, self._deciding_part(href), self._encoding, self._routes)

    def as_written(self, href: str) -> str:
        """The URL with its fragment, for a reader to follow. It is empty for a place in the same page."""
        url = self.locate(href)[0]
        if "#" in url or not url:
            return url
        path, mark, fragment = href.strip().partition("#")
        return url + mark + fragment if path else ""

    def _deciding_part(self, href: str) -> str:
        """As little of the base as the link depends on, so that the pages of a site share what is remembered."""
        if href.startswith(("http://", "https://")):
            return "http://localhost/"
        if href.startswith("/"):
            return self._origin
        is_path = href.startswith(".") or (href[:1].isalnum() and ":" not in href)
        return self._folder if is_path else self._base


def targets_of(links: Iterable[RawLink], locator: Locator, page_url: str, limit: int) -> list[Target]:
    """In the document's order, without the page itself and without what is no http or https URL."""
    own = url_key(page_url)
    targets: dict[str, Target] = {}
    heads: dict[str, str] = {}  # by a link's key: the href of its heading
    for href, anchor, context, nofollow, lists_sources, heading, heading_href in links:
        url, key = locator.locate(href) if href else ("", "")
        if not url or key == own:
            continue
        anchor = one_line(anchor, ANCHOR_LENGTH)
        if known := targets.get(key):
            known.anchor = _merged(known.anchor, anchor, ANCHOR_LENGTH)
            known.context = _merged(known.context, context, _CONTEXTS_LENGTH)
            known.nofollow &= nofollow
            known.lists_sources |= lists_sources
        elif len(targets) < limit:
            targets[key] = known = Target(url, key, anchor, context, nofollow, lists_sources)
        else:
            break
        if heading and not known.heading:
            known.heading, heads[key] = heading, heading_href
    # A heading that is a link takes that link's whole anchor, by which the two can be told to belong together.
    for key, href in heads.items():
        if href and (head := targets.get(locator.locate(href)[1])):
            targets[key].heading = "" if head.key == key else head.anchor
    return list(targets.values())


def context_of(text: str, start: int, end: int) -> str:
    """What stands on each side of text[start:end], within its line. The time does not depend on the line's length."""
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    after = text[end : end + _REACH].partition("\n")[0]
    if not before and not after:
        return ""
    before, after = _within_reach(before[::-1])[::-1].strip(), _within_reach(after).strip()
    return f"{before} | {after}" if before and after else before or after


def _within_reach(side: str) -> str:
    """No word is left in half."""
    if not side.isascii():
        side = side.encode("utf-8", "replace")[:_REACH].decode("utf-8", "ignore")
        if len(side) <= _CHINESE_LENGTH:
            return side
    was_cut = len(side) > _REACH - _CUT_SLACK
    return side.rpartition(" ")[0] if was_cut and " " in side else side


def _locate(href: str, base: str, encoding: str, routes: bool) -> tuple[str, str]:
    url = resolve(href, base, encoding, routes)
    return (url, url_key(url)) if url else ("", "")


_locate_short = lru_cache(maxsize=1 << 15)(_locate)


def _merged(known: str, new: str, length: int) -> str:
    if new in known:
        return known
    if known in new:
        return new
    return f"{known} | {new}" if len(known) + len(new) + 3 <= length else known
