"""The default link score: how likely a URL is to be relevant, and how many relevant pages it may lead to.

The first is learned as the crawl's own pages come in. A page that led to relevant pages is credited as a partial hit,
which is how the crawl learns to tunnel through irrelevant ones.
"""

from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array, logistic, with_room
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.link_evidence import LinkEvidence, Sum
from kgcrawl.relevance.link_features import LinkFeatures
from kgcrawl.relevance.link_learner import LinkLearner
from kgcrawl.relevance.link_outcomes import HITS, LinkOutcomes
from kgcrawl.relevance.link_texts import LinkTexts
from kgcrawl.relevance.link_weights import WEIGHTS
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.page_model import PageModel
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.url_groups import UrlGroups

_HUB_WORTH = 0.3  # of a relevant page one link further on
_HUB_CREDIT = 0.3  # for each relevant page first found on a hub
_MOST_CREDIT = 0.8
_PART_DISCOUNT = 0.9  # new things come before more parts of known ones
_DEPTH_DISCOUNT = 0.2
_NEW_HOST = 0.02
_LEVEL_BONUS = 0.04
_LEVEL_PADDING = 60  # URLs
_LEVELS = 32

_ROWS = {name: row for row, name in enumerate(WEIGHTS)}
_LEAD_WEIGHTS = np.array([weight.leads for weight in WEIGHTS.values()], np.float32)
_EVIDENCE = list(dict.fromkeys(weight.evidence for weight in WEIGHTS.values()))
_GROUNDS = [f"log-odds from {evidence}" for evidence in _EVIDENCE]
_GROUND_OF_ROW = np.array([[weight.evidence == kind for weight in WEIGHTS.values()] for kind in _EVIDENCE], np.float32)


class _Worth(NamedTuple):
    urls: Array
    features: Array
    weights: Array
    chance: Array
    leads: Array
    exploration: Array
    priority: Array


class LinkModel(Checkpointable):
    threshold = 0.0
    calibrated = True
    checkpointed = ("evidence", "outcomes", "learner", "sample_of", "finder", "levels")

    def __init__(self, url_groups: UrlGroups, matcher: Matcher, pages: PageModel, learning: bool = True) -> None:
        self._url_groups, self._matcher, self._pages, self._learning = url_groups, matcher, pages, learning
        self.evidence = LinkEvidence(url_groups)
        self.outcomes = LinkOutcomes(url_groups, self.evidence)
        self.learner = LinkLearner([weight.relevant for weight in WEIGHTS.values()])
        self.sample_of: Array = np.zeros(0, np.int32)  # by URL: its number with the learner
        self.finder: Array = np.zeros(0, np.int32)  # by URL: the URL that first linked to it, plus 1
        self.levels: Array = np.zeros(_LEVELS, np.int64)  # how many URLs were found at each depth or less
        self._features = LinkFeatures(url_groups, self.evidence, self.outcomes, matcher, pages)
        self._ranked: _Worth | None = None  # the URLs that were ranked last
        self._chosen: dict[int, Array] = {}  # the features of the URLs in flight, as they were when chosen

    def scores(self, page: PageWords, relevance: float) -> Array:
        return self._texts(page).scores(relevance) if page.link_count else np.zeros(0)

    def priorities(self, urls: Array) -> tuple[Array, Array]:
        self._ranked = worth = self._worth(urls)
        return worth.priority, 1 - (1 - worth.chance) * np.exp(-_HUB_WORTH * worth.leads)

    def choose(self, url: int) -> tuple[float, dict[str, float]]:
        worth = self._ranked
        if worth is None or worth.urls[place := (worth.urls == url).argmax()] != url:
            worth, place = self._worth(np.array([url])), np.intp(0)
        self._chosen[url] = features = worth.features[:, place].copy()
        grounds = dict(zip(_GROUNDS, (_GROUND_OF_ROW @ (worth.weights * features)).tolist(), strict=True)) | {
            "chance that it is relevant, from those": float(worth.chance[place]),
            "new relevant pages that it is expected to link to": float(worth.leads[place]),
            "bonus for exploring": float(worth.exploration[place]),
        }
        return float(worth.priority[place]), grounds

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        self._make_room(seen.visit)
        features = self._chosen.pop(seen.chosen, None)
        if self._learning and seen.kind in (VisitKind.PAGE, VisitKind.FAILURE):
            self._learn(seen.chosen, features, relevance)
        if page is None or not page.link_count:
            return np.zeros(0)
        new = seen.targets[self.evidence.sums[seen.targets, Sum.LINKS] == 0]
        self.finder[new] = seen.chosen + 1
        self.levels[min(self._url_groups.depth[seen.url_id] + 1, _LEVELS - 1) :] += len(new)
        texts = self._texts(page)
        self.evidence.gather(texts, relevance)
        self.outcomes.open_parent(seen.visit, seen.targets)
        return texts.scores(relevance)

    def revise(self, url_ids: Array, relevances: Array) -> None:
        self._make_room()
        for url_id, relevance in zip(url_ids.tolist(), relevances.tolist(), strict=True):
            change = relevance - float(self.outcomes.by_url[url_id + 1, HITS])
            self.outcomes.add(url_id, change, tries=0)
            self.learner.raise_result(int(self.sample_of[url_id]), change)

    def features(self, urls: Array) -> Array:
        """A row for each of WEIGHTS, and a column for each URL."""
        self._make_room()
        features = self._features.of(urls)
        return np.array([features[name] for name in WEIGHTS], np.float32)

    def _learn(self, url: int, features: Array | None, relevance: float) -> None:
        if self._url_groups.depth[url] and self.finder[url]:  # a seed was not chosen on evidence
            features = self.features(np.array([url]))[:, 0] if features is None else features
            self.sample_of[url] = self.learner.add(features, relevance)
            self._credit(int(self.finder[url]) - 1, relevance)
        self.outcomes.add(url, relevance)

    def _credit(self, hub: int, relevance: float) -> None:
        credit = _HUB_CREDIT * relevance**2 * (_MOST_CREDIT - float(self.outcomes.by_url[hub + 1, HITS]))
        if credit > 0.01:
            self.outcomes.add(hub, credit, tries=0)
            self.learner.raise_result(int(self.sample_of[hub]), credit)

    def _worth(self, urls: Array) -> _Worth:
        features, weights = self.features(urls), self.learner.weights
        chance, leads = logistic(weights @ features), np.exp(np.minimum(_LEAD_WEIGHTS @ features, 3))
        part, nearness, new_host = (features[_ROWS[name]] for name in ("part of a page", "nearness", "new host"))
        expected = (chance + _HUB_WORTH * leads) * (1 - _PART_DISCOUNT * part) * nearness**_DEPTH_DISCOUNT
        # A site keeps its lists near its front page, so a level is finished once that costs little beside the crawl.
        ripeness = np.minimum(self.learner.count / (self.levels + _LEVEL_PADDING), 3) ** 4
        exploration = _LEVEL_BONUS * ripeness.take(self._url_groups.depth[urls], mode="clip") + _NEW_HOST * new_host**2
        return _Worth(urls, features, weights, chance, leads, exploration, -np.expm1(-expected - exploration))

    def _texts(self, page: PageWords) -> LinkTexts:
        return LinkTexts(page, self._matcher, self._pages.affinities(page.link_words))

    def _make_room(self, visit: int = 0) -> None:
        self._matcher.catch_up()
        self.evidence.make_room()
        self.outcomes.make_room(visit, self._matcher.size)
        self.sample_of = with_room(self.sample_of, self._url_groups.count)
        self.finder = with_room(self.finder, self._url_groups.count)
