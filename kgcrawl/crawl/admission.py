"""Which URLs join the frontier, and the reason for each that does not."""

import time
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import is_, not_
from typing import NamedTuple

import numpy as np

from kgcrawl.crawl.frontier import BESIDE_SEED, FOLLOW_UP, SEED, Frontier
from kgcrawl.crawl.url_table import UrlTable
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.robots import Robots
from kgcrawl.fetch.scope import Scope
from kgcrawl.fetch.urls import origin, url_key, url_refusal
from kgcrawl.parse.document import Link
from kgcrawl.settings import Settings

_ROBOTS_SECONDS = 24 * 3600
# Only a new way to the URL changes these. Every other reason is looked at again when a crawl resumes.
_LASTING = frozenset({Reason.REDIRECTED, Reason.NOFOLLOW, Reason.PRIVATE_ADDRESS})
# A redirect to the URL may lift these.
_PASSING = (Reason.OFF_SITE, Reason.NOT_ALLOWED, Reason.BELOW_LINK_THRESHOLD)


class Rules(NamedTuple):
    """What is known of an origin for a time: its robots.txt, or why nothing there can be had."""

    robots: Robots | None
    reason: Reason | None
    until: float


class Admission:
    def __init__(
        self, urls: UrlTable, frontier: Frontier, visited: set[int], settings: Settings, limits: Limits
    ) -> None:
        self._urls, self._frontier, self.visited, self._limits = urls, frontier, visited, limits
        self._scope = Scope((), settings.same_site, settings.allow, settings.deny, settings.max_depth)
        self._max_depth, self._bounded = settings.max_depth, settings.max_depth is not None
        self._for_seeds: set[int] = set()  # the seeds, and the URLs that they redirect to
        self._once_forbidden: list[int] = []
        self._rules: dict[str, Rules] = {}
        self.shortened: list[int] = []  # pages and redirects whose targets are now fewer steps from a seed
        self.following = True  # whether links join the frontier, or are only noted

    def add_seeds(self, seeds: Iterable[str]) -> None:
        """With the seeds of earlier runs, they say which sites are in scope."""
        urls = self._urls
        for address in seeds:
            url = self._known(Link(address, url_key(address), ""), 0, None, AddressScope.LINK_LOCAL)
            if urls.parents[url] is not None:
                urls.set_way(url, 0, None)
                urls.set_max_scope(url, AddressScope.LINK_LOCAL)
                self._reopen(url)
        urls.place()
        for seed in urls.seeds():
            self._for_seeds.update(urls.chain(seed))
        for url in self._for_seeds:
            self._scope.add_site(urls.addresses[url])

    def review(self) -> None:
        """Put every URL that has not been visited before today's settings."""
        urls = self._urls
        # Most are waiting links, which only a new scope can put out. There may be millions.
        waiting = np.fromiter(map(is_, urls.reasons, repeat(Reason.WAITING)), bool, len(urls))
        still = waiting & (urls.url_groups.depth[: len(urls)] > 0)
        if self._scope.is_bounded:
            still &= np.fromiter(map(not_, map(self._scope.refusal, urls.addresses, urls.depths)), bool, len(urls))
        others = [url for url in np.flatnonzero(~still).tolist() if urls.reasons[url] not in _LASTING]
        still[list(self.visited)] = False
        self._once_forbidden = [url for url in others if urls.reasons[url] is Reason.ROBOTS]
        self.enqueue(np.flatnonzero(still).tolist())
        self.admit([url for url in others if url not in self.visited])
        unfinished = (url for url in set(urls.redirects.values()) if urls.reasons[url] is Reason.WAITING)
        self.enqueue(list(unfinished), FOLLOW_UP)

    def close(self) -> None:
        """What robots.txt forbade stays forbidden, if this run did not get to read it again."""
        for url in self._once_forbidden:
            if self._urls.reasons[url] is Reason.WAITING and self.rules(self._urls.addresses[url]) is None:
                self.refuse(url, Reason.ROBOTS)

    def offer(self, links: Sequence[Link], source: int, max_scope: AddressScope) -> list[int]:
        """Number a page's links, and admit those that are new or that now have a better way to them."""
        urls, depth, first_new = self._urls, self._urls.depths[source] + 1, len(self._urls)
        targets, changed = [], []
        for link in links:
            url = self._known(link, depth, source, max_scope)
            targets.append(url)
            if url >= first_new and link.nofollow:
                urls.set_reason(url, Reason.NOFOLLOW)
            elif url >= first_new or (not link.nofollow and self._improve(url, depth, source, max_scope)):
                changed.append(url)
        urls.place()
        self.admit(changed)
        return targets

    def shorten(self, source: int, targets: Iterable[int], step: int) -> None:
        followed = (url for url in targets if self._urls.reasons[url] is not Reason.NOFOLLOW)
        depth = self._urls.depths[source] + step
        self.admit([url for url in followed if self._improve(url, depth, source, AddressScope.PUBLIC)])

    def offer_redirect(self, address: str, source: int, max_scope: AddressScope) -> int:
        """The target stands for its source: it is no further from a seed, and a seed's new site is in scope."""
        if source in self._for_seeds:
            self._scope.add_site(address)
            self._for_seeds.add(self._urls.ids.get(url_key(address), len(self._urls)))
        return self._offer_one(address, self._urls.depths[source], source, max_scope)

    def offer_sitemaps(self, addresses: Sequence[str], source: int, max_scope: AddressScope) -> None:
        """The first sitemap of a seed's site is read like a seed. All others compete like links."""
        depth = self._urls.depths[source]
        for place, address in enumerate(addresses if self._max_depth != 0 else ()):
            self._offer_one(address, depth + (depth > 0 or place > 0), source, max_scope)

    def _offer_one(self, address: str, depth: int, source: int, max_scope: AddressScope) -> int:
        known = len(self._urls)
        url = self._known(Link(address, url_key(address), ""), depth, source, max_scope)
        self._urls.place()
        if url >= known or self._improve(url, depth, source, max_scope) or self._urls.reasons[url] in _PASSING:
            self.admit([url])
        return url

    def admit(self, candidates: Iterable[int]) -> None:
        urls = self._urls
        by_pin: dict[float, list[int]] = {0.0: [], BESIDE_SEED: [], SEED: []}
        for url in candidates:
            if reason := self._refusal(url):
                self.refuse(url, reason)
            else:
                urls.set_reason(url, Reason.WAITING)
                by_pin[0.0 if urls.depths[url] else SEED if urls.parents[url] is None else BESIDE_SEED].append(url)
        for pin, admitted in by_pin.items():
            self.enqueue(admitted, pin)

    def enqueue(self, urls: Sequence[int], pin: float = 0.0) -> None:
        if urls and self.following:
            self._frontier.add(urls, pin)

    def refuse(self, url: int, reason: Reason) -> None:
        self._frontier.remove(url)
        if url not in self.visited:
            self._urls.set_reason(url, reason)

    def rules(self, address: str) -> Rules | None:
        rules = self._rules.get(origin(address))
        return rules if rules and time.monotonic() < rules.until else None

    def set_rules(
        self, address: str, robots: Robots | None, reason: Reason | None, seconds: float | None = None
    ) -> None:
        self._rules[origin(address)] = Rules(robots, reason, time.monotonic() + (seconds or _ROBOTS_SECONDS))

    def refusal_by_site(self, address: str) -> Reason | None:
        if not self._rules or (rules := self.rules(address)) is None:
            return None
        return rules.reason or (None if rules.robots is None or rules.robots.allows(address) else Reason.ROBOTS)

    def _refusal(self, url: int) -> Reason | None:
        address, depth = self._urls.addresses[url], self._urls.depths[url]
        if self._urls.parents[url] is None:
            return self.refusal_by_site(address)
        outside = self._scope.refusal(address, depth)
        if outside is Reason.NOT_ALLOWED and depth == 0:  # it stands for a seed, which needs no --allow
            outside = None
        return outside or url_refusal(address, self._limits) or self.refusal_by_site(address)

    def _known(self, link: Link, depth: int, parent: int | None, max_scope: AddressScope) -> int:
        url = self._urls.ids.get(link.key)
        return self._urls.add(link.url, link.key, depth, parent, max_scope) if url is None else url

    def _improve(self, url: int, depth: int, source: int, max_scope: AddressScope) -> bool:
        """Note a better way to a known URL, and say whether its admission must be decided again."""
        urls = self._urls
        reason, done = urls.reasons[url], url in self.visited
        shorter = depth < urls.depths[url] and (self._bounded or not done)
        if shorter or reason is Reason.NOFOLLOW:
            urls.set_way(url, depth, source)
        if shorter and (done or url in urls.redirects):
            self.shortened.append(url)
        if max_scope > urls.max_scopes[url]:
            urls.set_max_scope(url, max_scope)
            if reason is Reason.PRIVATE_ADDRESS:
                return not done
        return not done and (reason is Reason.NOFOLLOW or (shorter and reason is Reason.TOO_DEEP))

    def _reopen(self, url: int) -> None:
        if url in self.visited or url in self._urls.redirects:
            self.shortened.append(url)
        else:
            self._urls.set_reason(url, Reason.WAITING)
