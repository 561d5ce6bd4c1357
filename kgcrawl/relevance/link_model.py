"""The default link scorer: how likely a URL is to be relevant, and how many relevant pages it may lead to.

Both are linear models of the features in link_features.py. The first is fitted again as the crawl's own pages come in.
"""

import math
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array, logistic, with_room
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.link_evidence import HITS, LEADS, TRIES, LinkEvidence, LinkOutcomes
from kgcrawl.relevance.link_features import LinkFeatures
from kgcrawl.relevance.link_texts import LinkTexts
from kgcrawl.relevance.link_weights import WEIGHTS
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.page_model import PageModel
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.url_groups import UrlGroups

_LEAD_WORTH = 1.0  # of a relevant page that only this URL leads to, against one that is fetched now
_MOST_LEADS = 20
_HUB_CREDIT = 0.4  # of what a hub can still earn, for each relevant page first found on it
_LEAST_CREDIT = 0.01
_MANY_NEW_LINKS = 20
_PART_DISCOUNT = 0.9  # new items come before more parts of known ones
_PART_SURE, _PART_WORTH = 0.4, 0.1  # a relevant part teaches this much, or its like would crowd out new items
_EDITION_DISCOUNT = 0.8  # new pages come before another version or translation of one that was fetched
_NEED = 2  # an exponent
_LIST_BONUS = 0.8
_WORTH_PROBING = 250  # pages; a smaller crawl could not use what a list holds
_LEVEL_BONUS = 0.08
_LEVEL_PADDING = 60  # URLs
_RIPEST = 3.0  # times the URLs of a level, in pages crawled
_RIPENING = 4  # an exponent
_LEVELS = 32

_WINDOW = 1000  # the latest outcomes, to which the weights are fitted
_STIFFNESS = 3.0  # of the general weights, against those outcomes
# The overall level differs most from crawl to crawl. Verdicts cannot tell an item from its parts, so those stay fixed.
_OWN_STIFFNESS = {"start": 1.0, "harvest": 1e4, "youth": 1e4, "part of an item": 1e4}
_NEWTON_DAMPING = 0.02
_FIRST_REFITS, _LAST_REFITS = 4, 50  # outcomes between two fits
_REFIT_GROWTH = 20  # outcomes in all, for each between two fits

_PART = list(WEIGHTS).index("part of an item")
_EVIDENCE = list(dict.fromkeys(weight.evidence for weight in WEIGHTS.values()))
_COMPONENTS = [f"log-odds from {evidence}" for evidence in _EVIDENCE]
_IN_COMPONENT = np.array([[weight.evidence == kind for weight in WEIGHTS.values()] for kind in _EVIDENCE], np.float32)


class LinkLearner(Checkpointable):
    """Logistic regression that follows a crawl, and stays near its general weights while the evidence is thin."""

    checkpointed = ("weights", "samples", "results", "count", "fitted")

    def __init__(self) -> None:
        self._general = np.array([weight.relevant for weight in WEIGHTS.values()], np.float32)
        self._stiffness = np.array([_OWN_STIFFNESS.get(name, _STIFFNESS) for name in WEIGHTS])
        self.weights: Array = self._general
        self.samples: Array = np.zeros((_WINDOW, len(WEIGHTS)), np.float32)
        self.results: Array = np.zeros(_WINDOW, np.float32)
        self.count = self.fitted = 0

    def add(self, features: Array, result: float) -> int:
        """Returns the sample's number, counting from 1."""
        self.samples[self.count % _WINDOW], self.results[self.count % _WINDOW] = features, result
        self.count += 1
        if self.count - self.fitted >= min(max(self.count // _REFIT_GROWTH, _FIRST_REFITS), _LAST_REFITS):
            self.refit()
        return self.count

    def correct(self, number: int, result: float) -> None:
        if number > max(0, self.count - _WINDOW):
            self.results[(number - 1) % _WINDOW] = result

    def refit(self) -> None:
        """One damped step of Newton's method is enough, since the weights are never far from their best."""
        samples, results, self.fitted = self.samples[: self.count], self.results[: self.count], self.count
        chances = logistic(samples @ self.weights)
        slope = samples.T @ (chances - results) + self._stiffness * (self.weights - self._general)
        curvature = (samples.T * (chances * (1 - chances) + _NEWTON_DAMPING)) @ samples + np.diag(self._stiffness)
        self.weights = (self.weights - np.linalg.solve(curvature, slope)).astype(np.float32)


class _Ranking(NamedTuple):
    """Some URLs, with their priorities and all that went into them."""

    url_ids: Array
    features: Array
    weights: Array
    chance: Array
    leads: Array
    exploration: Array
    priority: Array


class LinkModel(Checkpointable):
    """The link scorer that learns."""

    threshold = 0.0
    calibrated = True
    checkpointed = ("evidence", "outcomes", "learner", "sample_of", "worth", "chosen_for", "levels")

    def __init__(self, url_groups: UrlGroups, matcher: Matcher, pages: PageModel, learning: bool = True) -> None:
        self._url_groups, self._matcher, self._pages, self._learning = url_groups, matcher, pages, learning
        self.evidence = LinkEvidence(url_groups, matcher)
        self.outcomes = LinkOutcomes(url_groups, self.evidence)
        self.learner = LinkLearner()
        self.sample_of: Array = np.zeros(0, np.int32)  # by URL: its number with the learner
        self.worth: Array = np.zeros(0, np.float16)  # by URL: what its relevance counts for as an outcome
        self.chosen_for: Array = np.zeros(0, np.int32)  # by a page's URL: the one whose links led there, plus 1
        self.levels: Array = np.zeros(_LEVELS, np.int64)  # how many URLs were found at each depth or less
        self._lead_weights = np.array([weight.leads for weight in WEIGHTS.values()], np.float32)
        self._features = LinkFeatures(url_groups, self.evidence, self.outcomes, matcher, pages)
        self._latest: _Ranking | None = None
        self._in_flight: dict[int, Array] = {}  # the features of URLs, as they were when chosen

    def scores(self, page: PageWords, relevance: float) -> Array:
        return self._texts(page).scores(relevance) if page.link_count else np.zeros(0)

    def priorities(self, url_ids: Array) -> tuple[Array, Array]:
        self._latest = ranking = self._rank(url_ids)
        return ranking.priority, 1 - (1 - ranking.chance) * np.exp(-ranking.leads)

    def choose(self, url_id: int) -> tuple[float, dict[str, float]]:
        ranking = self._latest
        if ranking is None or ranking.url_ids[place := (ranking.url_ids == url_id).argmax()] != url_id:
            ranking, place = self._rank(np.array([url_id])), np.intp(0)
        self._in_flight[url_id] = features = ranking.features[:, place].copy()
        log_odds = (_IN_COMPONENT @ (ranking.weights * features)).tolist()
        return float(ranking.priority[place]), dict(zip(_COMPONENTS, log_odds, strict=True)) | {
            "chance that it is relevant, from those": float(ranking.chance[place]),
            "new relevant pages that it is expected to link to": float(ranking.leads[place]),
            "bonus for exploring": float(ranking.exploration[place]),
        }

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        self._make_room()
        features = self._in_flight.pop(seen.chosen, None)
        is_first_visit = not self.outcomes.by_url[seen.chosen + 1, TRIES]
        teaches = self._learning and is_first_visit and seen.kind is not VisitKind.LINKS
        gain = relevance if seen.kind is VisitKind.PAGE else 0.0  # a copy adds nothing to the corpus
        if teaches:
            self._learn(seen.chosen, features, gain)
            gain *= float(self.worth[seen.chosen])
        scores, new_urls = np.zeros(0), 0
        if page and page.link_count:
            texts = self._texts(page)
            new_urls = self.evidence.gather(texts, relevance, self.outcomes.open_parent(seen.chosen, seen.targets))
            self.levels[min(self._url_groups.depth[seen.url_id] + 1, _LEVELS - 1) :] += new_urls
            scores = texts.scores(relevance)
        if teaches:
            self.outcomes.add_visit(seen.chosen, gain, novelty=math.log(1 + new_urls, _MANY_NEW_LINKS))
            if page and seen.kind is VisitKind.PAGE:
                self.outcomes.add_text(page.words, relevance)
                self.chosen_for[seen.url_id] = seen.chosen + 1
        return scores

    def revise(self, url_ids: Array, relevances: Array) -> None:
        self._make_room()
        for chosen, relevance in zip((self.chosen_for[url_ids] - 1).tolist(), relevances.tolist(), strict=True):
            worth = float(self.worth[chosen])
            if chosen >= 0 and (change := worth * relevance - float(self.outcomes.by_url[chosen + 1, HITS])):
                self.outcomes.add_to(chosen, HITS, change)
                self.evidence.revise(chosen, change / worth)
                self.learner.correct(int(self.sample_of[chosen]), worth * relevance)
        self.learner.refit()

    def features(self, url_ids: Array) -> Array:
        """A row for each of WEIGHTS, and a column for each URL."""
        return _stacked(self._named_features(url_ids))

    def _named_features(self, url_ids: Array) -> dict[str, Array]:
        self._make_room()
        return self._features.of(url_ids)

    def _learn(self, url_id: int, features: Array | None, relevance: float) -> None:
        finder = int(self.evidence.finder[url_id]) - 1
        if finder < 0 or not self._url_groups.depth[url_id]:  # a seed was not chosen on evidence
            return
        features = self.features(np.array([url_id]))[:, 0] if features is None else features
        self.worth[url_id] = max(_PART_WORTH, 1 - features[_PART] / _PART_SURE)
        relevance *= float(self.worth[url_id])
        self.sample_of[url_id] = self.learner.add(features, relevance)
        # Crediting the page that led here is how the crawl learns to tunnel through irrelevant ones.
        credit = _HUB_CREDIT * relevance**2 * (1 - float(self.outcomes.by_url[finder + 1, LEADS]))
        if credit > _LEAST_CREDIT:
            self.outcomes.add_to(finder, LEADS, credit)

    def _rank(self, url_ids: Array) -> _Ranking:
        named, weights = self._named_features(url_ids), self.learner.weights
        features, depths = _stacked(named), self._url_groups.depth.take(url_ids)
        chance = logistic(weights @ features)
        leads = np.exp(np.minimum(self._lead_weights @ features, math.log(_MOST_LEADS)))
        newness = (1 - _PART_DISCOUNT * named["part of an item"]) * (1 - _EDITION_DISCOUNT * named["other edition"])
        expected = (chance + _LEAD_WORTH * leads) * newness
        exploration = self._exploration(depths, named["untried list"])
        return _Ranking(url_ids, features, weights, chance, leads, exploration, -np.expm1(-expected - exploration))

    def _exploration(self, depths: Array, untried_lists: Array) -> Array:
        """The bonus for what a URL would tell of others. It is small while the crawl finds plenty without."""
        crawled, need = self.learner.count, (1 - self.outcomes.harvest) ** _NEED
        # A site keeps its lists near its front page, so a level is finished once that costs little beside the crawl.
        ripeness = np.minimum(crawled / (self.levels + _LEVEL_PADDING), _RIPEST) ** _RIPENING
        # One link of a long list tells of all the others.
        for_lists = _LIST_BONUS * min(1, crawled / _WORTH_PROBING) * untried_lists
        bonus: Array = need * (_LEVEL_BONUS * ripeness.take(depths, mode="clip") + for_lists)
        return bonus

    def _texts(self, page: PageWords) -> LinkTexts:
        return LinkTexts(page, self._matcher, self._pages.affinities(page.link_words))

    def _make_room(self) -> None:
        self._matcher.catch_up()
        self.evidence.make_room()
        self.outcomes.make_room(self._matcher.size)
        self.sample_of = with_room(self.sample_of, self._url_groups.count)
        self.worth = with_room(self.worth, self._url_groups.count, fill=1)
        self.chosen_for = with_room(self.chosen_for, self._url_groups.count)


def _stacked(features: dict[str, Array]) -> Array:
    return np.array([features[name] for name in WEIGHTS], np.float32)
