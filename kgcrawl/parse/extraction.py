"""What a reader of one format finds in a response, before any of it is cut into words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kgcrawl.fetch.reasons import Reason


class UnsupportedType(Exception):
    """The response is not a page, PDF, text, feed or sitemap."""


class Unreadable(Exception):
    """The response is of a known kind, but broken or past a limit."""

    def __init__(self, detail: str, reason: Reason = Reason.ANALYSIS_FAILED) -> None:
        super().__init__(detail)
        self.reason = reason


class RawLink(NamedTuple):
    """One occurrence of a link."""

    href: str
    anchor: str = ""
    context: str = ""
    nofollow: bool = False
    lists_sources: bool = False


@dataclass(frozen=True, slots=True)
class Extraction:
    """`text` is in tidy lines, and `visible` has a line for each block; the other strings are as found."""

    base: str  # what links are relative to
    encoding: str = "utf-8"
    title: str = ""
    description: str = ""
    keywords: str = ""
    heading: str = ""
    language: str = ""  # as declared
    published: str = ""
    text: str = ""
    visible: str = ""
    links: Iterable[RawLink] = ()
    robots: str = ""  # the directives of its meta tags
    refresh: str = ""  # as in <meta http-equiv=refresh content=...>
    needs_javascript: bool = False
    lists_sources: bool = False
