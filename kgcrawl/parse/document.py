"""What parsing finds in a response. None of it depends on the topic or on anything learned."""

from dataclasses import dataclass
from typing import NamedTuple

from kgcrawl.fetch.reasons import Reason

# The fields of `Document.words`: first the page's own, then those of each link in turn.
TITLE, BREADCRUMBS, SUMMARY, TEXT, REST = range(5)
PAGE_FIELDS = 5
ANCHOR, CONTEXT, ADDRESS, HEADING = range(4)
LINK_FIELDS = 4


class Link(NamedTuple):
    url: str
    key: str
    anchor: str
    nofollow: bool = False
    lists_sources: bool = False  # it is declared to be a feed or a sitemap


class Passage(NamedTuple):
    """A stretch of a document's text, of a size for retrieval."""

    start: int  # offsets in `Document.text`
    end: int
    headings: tuple[str, ...] = ()  # those that it stands under, outermost first


@dataclass(frozen=True)  # with slots, it would be several times slower to pickle
class Document:
    """A parsed response.

    BREADCRUMBS is where the site files the page, and ends with its address. SUMMARY is its description, keywords and
    main heading; REST is the visible text outside the main text. A link's HEADING is what it stands under. That is
    empty if it is the same as for the link before, and a break if it is nothing.
    """

    title: str = ""
    language: str = ""  # a primary tag such as "zh" or "en"; empty when there is no text
    text: str = ""  # without boilerplate
    markdown: str = ""  # the same, with its structure
    passages: tuple[Passage, ...] = ()  # in order
    description: str = ""
    published: str = ""  # an ISO date
    modified: str = ""
    canonical: str | None = None  # the URL that the page names as its preferred copy
    links: tuple[Link, ...] = ()  # one for each key, in the page's order
    words: str = ""  # the words of every field, as `tokenise` gives them
    sizes: tuple[int, ...] = (0,) * PAGE_FIELDS  # how many of `words` each field has
    blocks: bytes = b""  # three uint32 for each line of `text`: a hash, its number of words in TEXT, and its end
    fingerprint: bytes = b""  # of the main text; empty when there is too little to compare
    sketch: bytes = b""  # of the same, for near-duplicates
    redirect: str | None = None  # where a <meta refresh>, or a page that is only a script, leads at once
    noindex: bool = False
    junk: Reason | None = None  # why it is no page to keep, whatever its status said
    lists_sources: bool = False  # a sitemap or a feed: read for its links, and not a page
