"""What a page asks of a crawler, in its headers and its meta tags."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_SHORT_DELAY = 5  # seconds; a page that waits longer is meant to be read
_TAKE_VALUES = frozenset({"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"})
_ADDRESSED = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)", re.DOTALL)
_REFRESH = re.compile(
    r"\s*+([\d.]{1,20})(?![^\s;,])\s*+[;,]?\s*+(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL | re.ASCII
)


class RobotsDirectives(NamedTuple):
    noindex: bool
    nofollow: bool


class Refresh(NamedTuple):
    href: str
    at_once: bool


def robots_directives(meta: Mapping[str, list[str]], headers: list[str], names: frozenset[str]) -> RobotsDirectives:
    """What the meta tags and the X-Robots-Tag headers say to all robots, or to one of these names."""
    contents = [content for name in ("robots", *names) for content in meta.get(name, ())]
    directives = ",".join(contents).lower().split(",")
    directives += [directive for header in headers for directive in _for_us(header.lower(), names)]
    # In "max-image-preview: none", none is a value.
    said = {word for directive in directives for word in re.sub(r":\s*\S*", " ", directive).replace(";", " ").split()}
    return RobotsDirectives(not said.isdisjoint(("noindex", "none")), not said.isdisjoint(("nofollow", "none")))


def refresh(content: str) -> Refresh | None:
    """Read `5; url=next.html` as browsers do. None when it names no address."""
    match = _REFRESH.match(content)
    if match is None:
        return None
    href = match[2].strip()
    if href.startswith(("'", '"')):
        href = href[1:].partition(href[0])[0]
    return Refresh(href, int(match[1].partition(".")[0] or 0) <= _SHORT_DELAY) if href else None


def _for_us(header: str, names: frozenset[str]) -> list[str]:
    """A header may name the crawler that it means, as in `googlebot: noindex, nofollow`."""
    agent, directives = None, []
    for directive in header.split(","):
        addressed = _ADDRESSED.match(directive)
        if addressed and addressed[1] not in _TAKE_VALUES:
            agent, directive = addressed.groups()
        if agent is None or agent in names:
            directives.append(directive)
    return directives
