"""Explain any URL that a crawl knows, and find the pages whose verdicts are most in doubt."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from kgcrawl.crawl.criteria import stored_criteria
from kgcrawl.crawl.marking import find_urls
from kgcrawl.crawl.state import CrawlState
from kgcrawl.errors import CrawlError, SettingsError
from kgcrawl.explain.model import Explanation, Hop, Parts, Question, Verdict
from kgcrawl.explain.verdicts import VerdictExplainer
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.seeds import parse_seed
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.scorers import questions
from kgcrawl.store import history, judgements, pages
from kgcrawl.store.backlinks import Backlinks
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page, Url, Visit

_MOST_REFERRERS = 5
_UNDECIDED = (Reason.WAITING, Reason.BELOW_LINK_THRESHOLD)


class Explainer:
    """A crawl's strategy, loaded to be asked. Use it inside a transaction of the record if a run may be going on."""

    def __init__(self, record: Record, hownet: str | None = None, backlinks: Backlinks | None = None) -> None:
        self._record, self._backlinks = record, backlinks or Backlinks(record)
        self._state = CrawlState(record, stored_criteria(record, hownet))
        self._state.look_back()
        self._verdicts = VerdictExplainer(self._state.strategy, judgements.is_judged(record))

    def explain(self, typed_url: str) -> Explanation:
        (url,) = find_urls(self._record, [typed_url])
        if url is None:
            never_seen = parse_seed(typed_url).url
            raise CrawlError(f"the crawl never saw {never_seen}: it is no seed, and no fetched page links to it")
        return self.explain_url(url.id)

    def explain_url(self, url_id: int) -> Explanation:
        self._state.learn_marks()
        url = history.url_row(self._record, url_id)
        first, page = history.first_visit(self._record, url.id), pages.page_at(self._record, url.id)
        referrers, referrer_count = self._backlinks.to(url.id, range(_MOST_REFERRERS))
        found = Explanation(
            url=url.url,
            reason=url.reason,
            fate=self._fate(url, first, page),
            verdict=self._verdict(page) if page else None,
            priority=None,
            grounds=(),
            referrers=tuple(referrers),
            referrer_count=referrer_count,
            chain=tuple(self._hops(url))[::-1],
        )
        if found.stands_for_seed:
            return found
        priority, components = self._choice(url, first or self._visit_through(url))
        return replace(found, priority=priority, grounds=components)

    def questions(self, most: int, skipped: Collection[int] = ()) -> list[Question]:
        """The unmarked pages whose verdicts would teach most, best first, without those whose ids are in `skipped`."""
        if most < 1:
            raise SettingsError(f"--next must be at least 1, not {most}")
        self._state.learn_marks()
        strategy, table = self._state.strategy, self._state.strategy.table
        can_ask = np.isin(table.visits[: table.count], judgements.markable_pages(self._record))
        can_ask &= np.isnan(table.mark_column()) & ~np.isin(table.visits[: table.count], list(skipped))
        rows = questions(strategy.pages, strategy.verdicts()[0], strategy.page_threshold, can_ask, most)
        found = filter(None, (pages.page_at(self._record, int(table.url_ids[row])) for row in rows))
        return list(map(self._question, found))

    def _question(self, page: Page) -> Question:
        quotation = self._verdicts.excerpt(self._reading(page), pages.text_of(self._record, page.id))
        return Question(page.url, page.title, quotation, page.relevance, page.relevant)

    def _destination(self, url: Url) -> Url:
        passed = set()
        while url.redirect is not None and url.id not in passed:
            passed.add(url.id)
            url = history.url_row(self._record, url.redirect)
        return url

    def _visit_through(self, url: Url) -> Visit | None:
        """A redirect's source is chosen, and its target fetched, unless the crawl has that already."""
        visit = history.first_visit(self._record, self._destination(url).id)
        return visit if visit and visit.chosen == url.id else None

    def _fate(self, url: Url, first: Visit | None, page: Page | None) -> str:
        fetched = f"Requested as page {first.id} of the crawl" if first else "Not fetched"
        if url.reason is None:
            return f"{fetched}."
        description = Reason(url.reason).description
        if url.redirect is not None:
            return f"{description}: {self._destination(url).url}"
        last = history.last_visit(self._record, url.id)
        detail = (page and page.duplicate_of) or (last and last.detail)
        return f"{fetched} ({url.reason}). {description}{f': {detail}' if detail else '.'}"

    def _reading(self, page: Page) -> PageWords:
        return self._state.strategy.read_page(self._state.observation(page.id).without_links())

    def _verdict(self, page: Page) -> Verdict:
        reading = self._state.strategy.read_page(self._state.observation(page.id))
        return self._verdicts.of(page, reading, pages.text_of(self._record, page.id))

    def _choice(self, url: Url, visit: Visit | None) -> tuple[float | None, Parts]:
        if visit:
            priority, components = visit.priority, json.loads(visit.components)
        elif url.reason in _UNDECIDED:
            self._state.catch_up()
            priority, components = self._state.strategy.links.choose(url.id)
        else:
            return None, ()
        return round(priority, 4), tuple((name, round(value, 2)) for name, value in components.items())

    def _hops(self, url: Url) -> Iterator[Hop]:
        passed = set()
        while url.parent is not None and url.id not in passed:
            passed.add(url.id)
            parent = history.url_row(self._record, url.parent)
            yield Hop(url.url, *self._step(parent, url))
            url = parent
        yield Hop(url.url, "seed")

    def _step(self, parent: Url, url: Url) -> tuple[str, str]:
        """How one URL led to the next, and by which anchor."""
        if parent.redirect == url.id:
            return "redirect", ""
        visit = history.last_visit(self._record, parent.id)
        targets = self._state.observation(visit.id).targets.tolist() if visit else []
        anchor = history.anchors(self._record, visit.id)[targets.index(url.id)] if visit and url.id in targets else ""
        is_named_by_robots = url.id not in targets and url.reason == Reason.SOURCE_LIST
        return ("sitemap" if parent.reason == Reason.SOURCE_LIST or is_named_by_robots else "link"), anchor
