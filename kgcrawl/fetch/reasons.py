"""A named reason for every URL that is not fetched or not kept."""

from enum import StrEnum
from typing import Self


class Reason(StrEnum):
    """The value is what the record stores, `status` counts and SPARQL sees."""

    description: str

    def __new__(cls, value: str, description: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        member.description = description
        return member

    # The site's wishes
    ROBOTS = "robots-disallowed", "The site's robots.txt forbids it"
    ROBOTS_UNREACHABLE = "robots-unreachable", "The site's robots.txt could not be read, so nothing is allowed"
    NOINDEX = "noindex", "The page asks not to be indexed"
    NOFOLLOW = "nofollow", "The page that links to it asks not to be followed"

    # The crawl's scope
    OFF_SITE = "off-site", "It is not on the site of any seed (--same-site)"
    NOT_ALLOWED = "not-allowed", "It matches no --allow pattern"
    DENIED = "denied", "It matches a --deny pattern"
    TOO_DEEP = "too-deep", "It is more links away from a seed than --max-depth"

    # The URL itself
    URL_TOO_LONG = "url-too-long", "The URL is longer than the limit"
    PATH_TOO_DEEP = "path-too-deep", "The path has more segments than the limit"
    PATH_REPEATS = "path-repeats", "The path repeats a segment more often than the limit"
    UNSUPPORTED_SCHEME = "unsupported-scheme", "It is not a valid http or https URL"
    NOT_TEXT = "not-text", "Its file ending is that of an image, an archive or other file without text"

    # The request
    UNSUPPORTED_TYPE = "unsupported-type", "The response is not a page, PDF, Word document, text, feed or sitemap"
    PRIVATE_ADDRESS = "private-address", "Its address is more private than that of the page that leads to it"
    TOO_LARGE = "too-large", "The response is larger than the limit"
    TOO_SLOW = "too-slow", "The response took longer than the limit"
    TOO_MANY_REDIRECTS = "too-many-redirects", "It redirects in a loop, or more often than the limit"
    BAD_REDIRECT = "bad-redirect", "It redirects to nowhere, or to what is not an http or https URL"
    REDIRECTED = "redirected", "It redirects to another URL, which stands for it"
    HTTP_ERROR = "http-error", "The server answered with an error"
    GONE = "gone", "The server has no such page (404 or 410)"
    BUSY = "busy", "The server kept asking for more time (429 or 503)"
    BAD_RESPONSE = "bad-response", "The answer is not valid HTTP, or its compression is broken"
    CONNECTION_FAILED = "connection-failed", "The connection was refused, timed out or broke off"
    UNKNOWN_HOST = "unknown-host", "The host's name could not be looked up"
    TLS_FAILED = "tls-failed", "The server's certificate is not trusted, or no secure connection could be agreed"
    HOST_DOWN = "host-down", "Its host failed too many times in a row"

    # The page
    ANALYSIS_FAILED = "analysis-failed", "The page could not be read"
    ANALYSIS_TIMEOUT = "analysis-timeout", "Reading the page took longer than the limit"
    DUPLICATE = "duplicate", "Another page has the same or nearly the same main text"
    NEEDS_JAVASCRIPT = "needs-javascript", "The page has no text until its scripts run"
    RENDER_FAILED = "render-failed", "Its scripts ran for longer than the limit, or the browser died of them"
    BOT_CHECK = "bot-check", "It is a check for robots, shown in place of the page"
    SOFT_404 = "soft-404", "It says that there is no such page, although the server reported success"
    MAINTENANCE = "maintenance", "It says that the site is down for now, although the server reported success"
    OTHER_LANGUAGE = "other-language", "It is in none of the languages asked for (--language)"
    SOURCE_LIST = "source-list", "It is a sitemap or feed, read for its links"

    # The frontier
    BELOW_LINK_THRESHOLD = "below-link-threshold", "The links to it scored below the link threshold"
    TRAP = "trap", "It belongs to an endless family of URLs, such as a calendar"
    WAITING = "waiting", "It is still in the frontier"


# A response that stands in place of the page. It never replaces a good version.
JUNK = frozenset({Reason.BOT_CHECK, Reason.SOFT_404, Reason.MAINTENANCE, Reason.NEEDS_JAVASCRIPT})
