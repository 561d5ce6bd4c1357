"""What a reader of one format finds in a response, before any of it is cut into words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kgcrawl.fetch.reasons import Reason
from kgcrawl.parse.document import Passage


class UnsupportedType(Exception):
    """The response is not a page, PDF, Word document, text, feed or sitemap."""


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
    heading: str = ""  # of the section or list that it stands in
    heading_href: str = ""  # if that heading is a link


@dataclass(frozen=True, slots=True)
class Extraction:
    """What a reader gives. `text`, `markdown` and the dates are final; the other strings are as it found them."""

    base: str  # what links are relative to
    encoding: str = "utf-8"
    title: str = ""
    description: str = ""
    keywords: str = ""
    heading: str = ""
    breadcrumbs: Sequence[str] = ()
    language: str = ""  # as declared
    published: str = ""
    modified: str = ""
    canonical: str = ""
    text: str = ""
    without_code: str | None = None  # the text less its blocks of code, where the format marks them
    markdown: str = ""
    passages: tuple[Passage, ...] = ()
    rest: Iterable[str] = ()  # the visible lines outside the main text
    links: Iterable[RawLink] = ()
    meta: Mapping[str, list[str]] = field(default_factory=dict)  # the contents of its meta tags, by name
    refresh: str = ""  # as in <meta http-equiv=refresh content=...>
    is_pointer: bool = False  # it only says where the page is now
    junk: Reason | None = None
    lists_sources: bool = False
