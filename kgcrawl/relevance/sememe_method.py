"""The sememe crawler of Liu, Zhang and Xiong."""

from functools import lru_cache

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.relevance.best_links import BestLinks
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.pagerank import DAMPING, topical_pagerank
from kgcrawl.relevance.topic_senses import TopicSenses
from kgcrawl.relevance.url_groups import UrlGroups

NEAR_SYNONYM = 0.5  # the default for c, the least RW of a link that is followed


class SememePages:
    """The mean, over a page's sememes, of the best similarity to a sememe of the topic."""

    threshold = 0.25

    def __init__(self, senses: TopicSenses, matcher: Matcher) -> None:
        self._senses, self._matcher = senses, matcher

    def relevance(self, page: PageWords) -> float:
        similarities = self.similarities(page)
        return sum(similarities.values()) / max(1, len(similarities))

    def similarities(self, page: PageWords) -> dict[str, float]:
        """Each word is disambiguated where it first occurs."""
        content = page.merged[self._matcher.idf[page.merged] > 0]
        words = [self._matcher.vocabulary.words[word] for word in content.tolist()]
        first_places = np.unique(content, return_index=True)[1].tolist()
        senses = (self._senses.sense_at(words, place) for place in first_places)
        sememes = sorted({sememe for sense in senses if sense for sememe in sense.sememes})
        return {sememe: self._senses.similarities(sememe)[0] for sememe in sememes}


class SememeLinks(BestLinks):
    """Links are pruned by RW, and the frontier is ordered by topical PageRank."""

    checkpointed = ("best", "ranks", "sources", "targets", "weights", "links", "ranked")

    def __init__(self, url_groups: UrlGroups, senses: TopicSenses, matcher: Matcher, least: float | None) -> None:
        super().__init__(url_groups)
        self.threshold = NEAR_SYNONYM if least is None else least
        self._senses, self._matcher = senses, matcher
        self._similarity = lru_cache(maxsize=1 << 18)(self._word_similarity)
        self.ranks: Array = np.zeros(0)
        self.sources: Array = np.zeros(0, np.int32)
        self.targets: Array = np.zeros(0, np.int32)
        self.weights: Array = np.zeros(0, np.float32)
        self.links = self.ranked = 0  # how many links there are, and were when the ranks were last computed

    def scores(self, page: PageWords, relevance: float) -> Array:
        """RW: the largest similarity between a word of the link's extended metadata and a topic word, or 0 below c."""
        weights = np.zeros(page.link_count)
        np.maximum.at(weights, page.link_numbers, list(map(self._similarity, page.link_words.tolist())))
        return np.where(weights >= self.threshold, weights, 0.0)

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        weights = super().observe(seen, page, relevance)
        self.ranks = with_room(self.ranks, self.url_groups.count, fill=1 - DAMPING)
        if weights.any():
            self._add_links(seen.chosen, seen.targets[weights > 0], weights[weights > 0])
            self.ranks[seen.targets] += DAMPING * self.ranks[seen.chosen] * weights / weights.sum()
        if self.links > 1.1 * self.ranked:  # now and then, at a cost that stays in proportion to the crawl
            links = (column[: self.links] for column in (self.sources, self.targets, self.weights))
            self.ranks, self.ranked = topical_pagerank(len(self.ranks), *links), self.links
        return weights

    def order(self, urls: Array) -> Array:
        self.ranks = with_room(self.ranks, self.url_groups.count, fill=1 - DAMPING)
        order: Array = self.ranks[urls] / (1 + self.ranks[urls])
        return order

    def _add_links(self, source: int, targets: Array, weights: Array) -> None:
        rows = slice(self.links, self.links + len(targets))
        for name, values in (("sources", source), ("targets", targets), ("weights", weights)):
            setattr(self, name, with_room(getattr(self, name), rows.stop))
            getattr(self, name)[rows] = values
        self.links = rows.stop

    def _word_similarity(self, word: int) -> float:
        if self._matcher.is_label(word):
            return 1.0
        return self._senses.word_similarity(self._matcher.vocabulary.words[word])
