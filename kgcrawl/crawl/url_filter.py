"""The URL filter: which URLs join the frontier, and the reason for each that does not."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.crawl.frontier import BESIDE_SEED, FOLLOW_UP, SEED, Frontier
from kgcrawl.crawl.url_table import UrlTable
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.scope import Scope
from kgcrawl.fetch.urls import origin, url_key, url_refusal
from kgcrawl.parse.document import Link
from kgcrawl.settings import Settings
from kgcrawl.store.history import PASSING_JUNK

# What a resumed crawl does about a URL that has not been visited, by its reason. Those not listed are filtered anew.
_REQUEUED = (Reason.WAITING, Reason.BELOW_LINK_THRESHOLD, Reason.ROBOTS)
_LASTING = (Reason.REDIRECTED, Reason.NOFOLLOW, Reason.PRIVATE_ADDRESS, *PASSING_JUNK)  # until a new way to it
_OUT_OF_SCOPE = (  # until the scope, or kgcrawl, changes
    *(Reason.OFF_SITE, Reason.NOT_ALLOWED, Reason.DENIED, Reason.TOO_DEEP),
    *(Reason.NOT_TEXT, Reason.URL_TOO_LONG, Reason.PATH_TOO_DEEP, Reason.PATH_REPEATS),
)

_LIFTED_BY_A_REDIRECT = (Reason.OFF_SITE, Reason.NOT_ALLOWED, Reason.BELOW_LINK_THRESHOLD, *PASSING_JUNK)


class UrlFilter:
    """Numbers each URL that is found, keeps the shortest way to it, and puts it in the frontier or refuses it."""

    def __init__(
        self,
        table: UrlTable,
        frontier: Frontier,
        visited: set[int],
        site_refusal: Callable[[str], Reason | None],
        settings: Settings,
        limits: Limits,
    ) -> None:
        self.visited = visited  # the URLs that count against the budget
        self.shortened: list[int] = []  # pages and redirects whose targets are now fewer links from a seed
        self.is_following = True  # whether links join the frontier, or are only noted
        self._table, self._frontier, self._site_refusal = table, frontier, site_refusal
        self._settings, self._limits = settings, limits
        self._scope = Scope((), settings.same_site, settings.allow, settings.deny, settings.max_depth)
        self._seed_chains: set[int] = set()  # the seeds, and the URLs that they redirect to
        self._seed_origins: set[str] = set()
        self._repeats: set[int] = set()  # URLs that were visited, and are to be fetched again

    def add_seeds(self, seeds: Iterable[str]) -> bool:
        """Returns whether any is new. With the seeds of earlier runs, they say which sites are in scope."""
        table, known = self._table, len(self._table.seeds())
        for url in seeds:
            url_id = self._number(url, url_key(url), 0, None, AddressScope.LINK_LOCAL)
            if table.parents[url_id] is not None:
                table.set_parent(url_id, None, 0)
                table.set_max_scope(url_id, AddressScope.LINK_LOCAL)
                if url_id in self.visited or url_id in table.redirects:
                    self.shortened.append(url_id)
                else:
                    table.set_reason(url_id, Reason.WAITING)
        table.index_new()
        for seed in table.seeds():
            self._seed_chains.update(table.chain(seed))
        for url_id in self._seed_chains:
            self._scope.add_site(table.urls[url_id])
        return len(table.seeds()) > known

    def fill_frontier(self, scope_has_changed: bool) -> None:
        """Begin a run with the URLs that have not been visited. There may be millions, so most are left as they are."""
        table = self._table
        is_open = np.ones(len(table), bool)
        is_open[list(self.visited)] = False
        is_requeued = is_open & table.has_reason(_REQUEUED)
        is_requeued[table.at_depth_zero()] = False
        if scope_has_changed and self._scope.is_bounded:
            for url_id in np.flatnonzero(is_requeued).tolist():
                is_requeued[url_id] = self._scope.refusal(table.urls[url_id], table.depths[url_id]) is None
        is_settled = table.has_reason(_LASTING if scope_has_changed else _LASTING + _OUT_OF_SCOPE)
        self._enqueue(np.flatnonzero(is_requeued))
        self.admit(np.flatnonzero(is_open & ~is_requeued & ~is_settled).tolist())
        unfinished = [url_id for url_id in set(table.redirects.values()) if table.reasons[url_id] is Reason.WAITING]
        self._enqueue(unfinished, FOLLOW_UP)

    def forget_redirects(self, seed: int) -> None:
        """Have a seed and its redirects asked again, since they may now lead elsewhere. `fill_frontier` queues them."""
        for url_id in self._table.chain(seed)[:-1]:
            if url_id not in self.visited:
                self._table.set_redirect(url_id, None)
                self._table.set_reason(url_id, Reason.WAITING)

    def fetch_again(self, url_ids: Iterable[int]) -> None:
        """Put visited URLs first in the frontier. They have their places in the budget already."""
        repeats = [url_id for url_id in url_ids if url_id in self.visited and not self._refusal(url_id)]
        self._repeats.update(repeats)
        self.visited.difference_update(repeats)
        self._enqueue(repeats, FOLLOW_UP)

    def offer_links(self, links: Sequence[Link], source: int, max_scope: AddressScope) -> list[int]:
        """Number a page's links, and admit those that are new or that now have a better way to them."""
        table, depth = self._table, self._table.depths[source] + 1
        targets, candidates = [], []
        for link in links:
            url_id = table.urls.find(link.key)
            if url_id is None:
                url_id = table.add(link.url, link.key, depth, source, max_scope)
                if link.nofollow:
                    table.set_reason(url_id, Reason.NOFOLLOW)
                else:
                    candidates.append(url_id)
            elif not link.nofollow and self._improve(url_id, depth, source, max_scope):
                candidates.append(url_id)
            targets.append(url_id)
        table.index_new()
        self.admit(candidates)
        return targets

    def offer_redirect(self, url: str, source: int, max_scope: AddressScope) -> int:
        """The target stands for its source: it is no further from a seed, and a seed's new site is in scope."""
        if source in self._seed_chains:
            self._scope.add_site(url)
        target = self._offer(url, self._table.depths[source], source, max_scope)
        if source in self._seed_chains:
            self._seed_chains.add(target)
            if self._settings.same_site and origin(url) not in self._seed_origins:
                self._seed_origins.add(origin(url))
                self.readmit(int(self._table.hosts[target]), Reason.OFF_SITE)
        return target

    def offer_canonical(self, url: str, source: int, max_scope: AddressScope) -> bool:
        """Put the copy that a page prefers ahead of all links, and return whether it is now waiting there."""
        url_id = self._offer(url, self._table.depths[source] + 1, source, max_scope)
        if is_waiting := self._frontier.has(url_id):
            self._enqueue([url_id], BESIDE_SEED)
        return is_waiting

    def offer_sitemaps(self, urls: Sequence[str], source: int, max_scope: AddressScope) -> None:
        """The first sitemap of a seed's site is read like a seed. All others compete like links."""
        depth = self._table.depths[source]
        for place, url in enumerate(urls if self._settings.max_depth != 0 else ()):
            self._offer(url, depth + (depth > 0 or place > 0), source, max_scope)

    def shorten(self, source: int, targets: Iterable[int], step: int) -> None:
        """Pass a shorter way on to a page's links (`step` 1) or to a redirect's target (`step` 0)."""
        followed = (url_id for url_id in targets if self._table.reasons[url_id] is not Reason.NOFOLLOW)
        depth = self._table.depths[source] + step
        self.admit([url_id for url_id in followed if self._improve(url_id, depth, source, AddressScope.PUBLIC)])

    def admit(self, candidates: Iterable[int]) -> None:
        """Put each URL in the frontier, unless there is a reason to refuse it."""
        table = self._table
        by_pin: dict[float, list[int]] = {0.0: [], BESIDE_SEED: [], SEED: []}
        for url_id in candidates:
            if reason := self._refusal(url_id):
                self.refuse(url_id, reason)
            else:
                table.set_reason(url_id, Reason.WAITING)
                pin = 0.0 if table.depths[url_id] else SEED if table.parents[url_id] is None else BESIDE_SEED
                by_pin[pin].append(url_id)
        for pin, admitted in by_pin.items():
            self._enqueue(admitted, pin)

    def readmit(self, host: int, reason: Reason) -> None:
        """Filter again the host's URLs that were refused for a reason that has passed."""
        refused = (url_id for url_id in self._table.on_host(host) if self._table.reasons[url_id] is reason)
        self.admit([url_id for url_id in refused if url_id not in self.visited])

    def refuse(self, url_id: int, reason: Reason) -> None:
        """A URL that has been visited keeps the reason that its visit gave it."""
        self._frontier.remove(url_id)
        if url_id in self._repeats:
            self.visited.add(url_id)
        if url_id not in self.visited:
            self._table.set_reason(url_id, reason)

    def _enqueue(self, url_ids: Sequence[int] | Array, pin: float = 0.0) -> None:
        if len(url_ids) and self.is_following:
            self._frontier.add(url_ids, pin)

    def _refusal(self, url_id: int) -> Reason | None:
        url, depth = self._table.urls[url_id], self._table.depths[url_id]
        if self._table.parents[url_id] is None:
            return self._site_refusal(url)
        out_of_scope = self._scope.refusal(url, depth)
        if out_of_scope is Reason.NOT_ALLOWED and depth == 0:  # it stands for a seed, which needs no --allow
            out_of_scope = None
        return out_of_scope or url_refusal(url, self._limits) or self._site_refusal(url)

    def _offer(self, url: str, depth: int, source: int, max_scope: AddressScope) -> int:
        first_new = len(self._table)
        url_id = self._number(url, url_key(url), depth, source, max_scope)
        self._table.index_new()
        is_due = url_id >= first_new or self._improve(url_id, depth, source, max_scope)
        if is_due or (self._table.reasons[url_id] in _LIFTED_BY_A_REDIRECT and url_id not in self.visited):
            self.admit([url_id])
        return url_id

    def _number(self, url: str, key: str, depth: int, parent: int | None, max_scope: AddressScope) -> int:
        url_id = self._table.urls.find(key)
        return self._table.add(url, key, depth, parent, max_scope) if url_id is None else url_id

    def _improve(self, url_id: int, depth: int, source: int, max_scope: AddressScope) -> bool:
        """Note a better way to a known URL, and say whether it must be filtered again."""
        table = self._table
        reason = table.reasons[url_id]
        if depth >= table.depths[url_id] and max_scope <= table.max_scopes[url_id] and reason is not Reason.NOFOLLOW:
            return False
        is_visited = url_id in self.visited
        is_shorter = depth < table.depths[url_id] and (self._settings.max_depth is not None or not is_visited)
        if is_shorter or reason is Reason.NOFOLLOW:
            table.set_parent(url_id, source, depth)
        if is_shorter and (is_visited or url_id in table.redirects):
            self.shortened.append(url_id)
        if max_scope > table.max_scopes[url_id]:
            table.set_max_scope(url_id, max_scope)
            if reason is Reason.PRIVATE_ADDRESS:
                return not is_visited
        return not is_visited and (reason is Reason.NOFOLLOW or (is_shorter and reason is Reason.TOO_DEEP))
