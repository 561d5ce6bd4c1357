"""Explain any URL that a crawl knows."""

import json
from collections.abc import Iterator
from dataclasses import replace

from kgcrawl.crawl.criteria import stored_criteria
from kgcrawl.crawl.judging import look_back
from kgcrawl.crawl.state import CrawlState, observation_of
from kgcrawl.errors import CrawlError
from kgcrawl.explain.model import Explanation, Hop, Parts, Referrer, Verdict
from kgcrawl.explain.verdicts import Verdicts
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.seeds import parse_seed
from kgcrawl.fetch.urls import as_iri, url_key
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.store import history, pages
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page, Url, Visit

_MOST_REFERRERS = 5
_PROVISIONAL = "The stored relevance is provisional, and may differ from this until a run comes to its end."
_UNDECIDED = (Reason.WAITING, Reason.BELOW_LINK_THRESHOLD)


class Explainer:
    """Use it inside a transaction of the record if a run may be going on."""

    def __init__(self, record: Record, hownet: str | None = None) -> None:
        self._record = record
        self._state = CrawlState(record, stored_criteria(record, hownet))
        restored = self._state.strategy.last_studied
        self._state.study()
        if restored < self._state.strategy.last_studied:
            look_back(self._state)
        self._settled = record.scoring().judged == record.version()[1]
        self._verdicts = Verdicts(self._state.strategy)

    def explain(self, address: str) -> Explanation:
        url = self._find(address)
        first, page = history.first_visit(self._record, url.id), pages.page_at(self._record, url.id)
        referrers = self._referrers({url.id, first.chosen if first and first.chosen is not None else url.id})
        found = Explanation(
            url=url.url,
            reason=url.reason,
            fate=self._fate(url, first, page),
            verdict=self._verdict(page) if page else None,
            priority=None,
            grounds=(),
            referrers=tuple(map(self._referrer, referrers[:_MOST_REFERRERS])),
            referrer_count=len(referrers),
            chain=tuple(self._hops(url.id))[::-1],
        )
        if found.stands_for_seed:
            return found
        priority, grounds = self._choice(url, first or self._visit_through(url.id))
        return replace(found, priority=priority, grounds=grounds)

    def counted_terms(self, page: Page) -> dict[str, float]:
        """Every term that counted for a page, or against it, with its strength. A verdict has only the strongest."""
        score = self._reading(page).score
        strengths = zip(score.terms.tolist(), score.strengths.tolist(), strict=True)
        return {self._state.vocabulary.words[word]: strength for word, strength in strengths if strength}

    def _find(self, address: str) -> Url:
        """A page's IRI, and an address typed without its scheme, are understood too."""
        urls, typed = self._state.url_table, parse_seed(address).url
        rest = typed.partition("://")[2]
        spellings = [typed] if "://" in address else [typed, f"http://{rest}", f"https://{rest}"]
        found = next((urls.ids[key] for key in map(url_key, spellings) if key in urls.ids), None)
        if found is None:
            found = next((url for url, known in enumerate(urls.addresses) if as_iri(known) == typed), None)
        if found is None:
            raise CrawlError(f"the crawl never saw {typed}: it is no seed, and no fetched page links to it")
        return history.url_row(self._record, found)

    def _visit_through(self, url: int) -> Visit | None:
        """A redirect's source is chosen, and its target fetched, unless the crawl has that already."""
        visit = history.first_visit(self._record, self._state.url_table.destination(url))
        return visit if visit and visit.chosen == url else None

    def _fate(self, url: Url, first: Visit | None, page: Page | None) -> str:
        fetched = f"Requested as page {first.id} of the crawl" if first else "Not fetched"
        if url.reason is None:
            return f"{fetched}."
        description = Reason(url.reason).description
        if url.redirect is not None:
            return f"{description}: {self._state.url_table.addresses[self._state.url_table.destination(url.id)]}"
        last = history.last_visit(self._record, url.id)
        detail = (page and page.duplicate_of) or (last and last.detail)
        return f"{fetched} ({url.reason}). {description}{f': {detail}' if detail else '.'}"

    def _reading(self, page: Page) -> PageWords:
        reading = self._state.reading_of(page.id)
        assert reading is not None
        return reading

    def _verdict(self, page: Page) -> Verdict:
        anchors = history.anchors(self._record, page.id)
        text = "\n".join([pages.text_of(self._record, page.id), page.title, page.description, *anchors])
        verdict = self._verdicts.of(page, self._reading(page), text)
        return verdict if self._settled else replace(verdict, method=f"{verdict.method} {_PROVISIONAL}")

    def _choice(self, url: Url, visit: Visit | None) -> tuple[float | None, Parts]:
        if not (visit or url.reason in _UNDECIDED):
            return None, ()
        if visit is None:
            self._state.catch_up()
        priority, grounds = (
            (visit.priority, json.loads(visit.grounds)) if visit else self._state.strategy.links.choose(url.id)
        )
        return round(priority, 4), tuple((name, round(value, 2)) for name, value in grounds.items())

    def _referrers(self, urls: set[int]) -> list[tuple[float | None, int, int, int]]:
        found_links = (link for url in sorted(urls) for link in history.links_to(self._record, url))
        links = {source: (visit, place) for visit, source, place in found_links if self._is_current(visit, source)}
        found = [
            (pages.relevance_of(self._record, visit), source, visit, place) for source, (visit, place) in links.items()
        ]
        return sorted(found, key=lambda link: -(link[0] or 0))

    def _is_current(self, visit: int, url: int) -> bool:
        """Whether no refresh has found that the page has changed or moved."""
        if url in self._state.url_table.redirects and not pages.page_at(self._record, url):
            return False
        last = history.last_visit(self._record, url)
        return last is not None and last.id == visit

    def _referrer(self, link: tuple[float | None, int, int, int]) -> Referrer:
        relevance, source, visit, place = link
        address = history.url_row(self._record, source).url  # it may be newer than our state
        return Referrer(address, history.anchors(self._record, visit)[place], relevance)

    def _hops(self, url: int) -> Iterator[Hop]:
        urls, passed = self._state.url_table, set()
        while (parent := urls.parents[url]) is not None and url not in passed:
            passed.add(url)
            yield Hop(urls.addresses[url], *self._step(parent, url))
            url = parent
        yield Hop(urls.addresses[url], "seed")

    def _step(self, parent: int, url: int) -> tuple[str, str]:
        if self._state.url_table.redirects.get(parent) == url:
            return "redirect", ""
        visit = history.last_visit(self._record, parent)
        targets = observation_of(history.analysed_visit(self._record, visit.id)).targets.tolist() if visit else []
        anchor = history.anchors(self._record, visit.id)[targets.index(url)] if visit and url in targets else ""
        reasons = self._state.url_table.reasons
        is_named_by_robots = url not in targets and reasons[url] is Reason.SOURCE_LIST
        return ("sitemap" if reasons[parent] is Reason.SOURCE_LIST or is_named_by_robots else "link"), anchor
