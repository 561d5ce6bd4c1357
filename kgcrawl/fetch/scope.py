"""Which URLs the user wants crawled."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.urls import site

_GLOB_HINT = "patterns are regular expressions, so write .* for any text and \\ before a literal ( [ ? or +"


class Scope:
    """Patterns are regular expressions, searched in a URL both as it is sent and with its escapes decoded."""

    def __init__(
        self,
        seed_urls: Iterable[str],
        same_site: bool = False,
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
        max_depth: int | None = None,
    ) -> None:
        self._sites = set(map(site, seed_urls)) if same_site else None
        self._allow = [_compiled("--allow", pattern) for pattern in allow]
        self._deny = [_compiled("--deny", pattern) for pattern in deny]
        self._max_depth = max_depth

    @property
    def is_bounded(self) -> bool:
        """Whether it can refuse any URL."""
        return bool(self._sites is not None or self._allow or self._deny or self._max_depth is not None)

    def add_site(self, seed_url: str) -> None:
        if self._sites is not None:
            self._sites.add(site(seed_url))

    def refusal(self, url: str, depth: int) -> Reason | None:
        """Depth comes last, since it is the one reason that a shorter way to the URL can lift. A seed has depth 0."""
        if self._sites is not None and site(url) not in self._sites:
            return Reason.OFF_SITE
        if self._deny and _matches(self._deny, url):
            return Reason.DENIED
        if self._allow and not _matches(self._allow, url):
            return Reason.NOT_ALLOWED
        if self._max_depth is not None and depth > self._max_depth:
            return Reason.TOO_DEEP
        return None


def _compiled(option: str, pattern: str) -> re.Pattern[str]:
    if not pattern:
        raise SettingsError(f"{option} has an empty pattern, which would match every URL; give one or leave it out")
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise SettingsError(f"{option} {pattern!r} is not a valid pattern ({error}); {_GLOB_HINT}") from error


def _matches(patterns: list[re.Pattern[str]], url: str) -> bool:
    return any(pattern.search(form) for form in _forms(url) for pattern in patterns)


def _forms(url: str) -> Iterable[str]:
    yield url
    if "%" in url:
        decoded = unquote(url)
        yield decoded
        if "\ufffd" in decoded:  # the query of a link on a GBK page
            path, mark, query = url.partition("?")
            yield unquote(path) + mark + unquote(query, "gb18030")
