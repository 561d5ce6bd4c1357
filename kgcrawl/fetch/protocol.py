"""The protocol of a fetcher: what the crawl needs of anything that turns a URL into a response."""

from collections.abc import Mapping
from typing import Protocol

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Failure, Response


class Fetcher(Protocol):
    """A source of responses, such as `HttpFetcher`. Any number of threads may use one at once."""

    def fetch(self, url: str, max_scope: AddressScope, headers: Mapping[str, str] | None = None) -> Response | Failure:
        """Get one URL within the limits. It never raises and never follows a redirect.

        `max_scope` is the most private address that may be reached. An answer of any status is a Response.
        """

    def close(self) -> None:
        """End the requests in flight. They, and any later ones, give a Failure that may be retried."""
