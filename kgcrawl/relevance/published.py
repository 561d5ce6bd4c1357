"""The two published methods: the sememe crawler of Liu, Zhang and Xiong, and its vector-space variant."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import rjieba

from kgcrawl.arrays import Array, with_room
from kgcrawl.hownet.dictionary import HowNet, Sense
from kgcrawl.hownet.disambiguation import Disambiguator
from kgcrawl.hownet.similarity import Similarity
from kgcrawl.parse.document import CONTEXT, HEADING, LINK_FIELDS
from kgcrawl.relevance.link_scorers import BestLinks
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.pagerank import DAMPING, topical_pagerank
from kgcrawl.relevance.scorers import Account
from kgcrawl.relevance.url_groups import UrlGroups
from kgcrawl.text.words import is_chinese
from kgcrawl.topic.model import Topic

# What the papers leave open, chosen by recall on the benchmarks.
_SYNONYM = 0.99  # the default for c, the least RW of a link that is followed: nearly any word has a near-synonym
_MOST_CONTEXT = 4  # words around a link that count towards its RW; in a longer text they are about something else
_LINK_ALPHA = 0.1  # of alpha / (d + alpha) in vsm's links: a sememe's neighbours are seldom on its subject
_RANKS_AGAIN = 1.1  # times the links that there were when PageRank was last computed
_REMEMBERED = 1 << 16  # words, and links
_WINDOW = 5  # words on each side


class TopicSenses:
    """The topic's senses and sememes, and how near to them a word is."""

    def __init__(self, topic: Topic, hownet: HowNet) -> None:
        chosen = [sense for iri, weight in topic.weights.items() if weight for sense in topic.senses.get(iri, ())]
        self.sememes = sorted({sememe for sense in chosen for sememe in sense.sememes})
        self._hownet, self._similarity, self._disambiguator = hownet, Similarity(hownet), Disambiguator(hownet)
        self._nearest = self._similarity.to_nearest(
            Sense(s.word, s.language, "", s.definition, s.sememes) for s in chosen
        )
        self.best_similarity = cache(self._best_similarity)  # of a sememe, to one of the topic's
        self.mean_similarity = cache(self._mean_similarity)  # and to all of them

    def word_similarity(self, word: str) -> float:
        """The largest similarity between a sense of the word and a sense of a topic word."""
        return max(map(self._nearest, self._hownet.senses(word)), default=0.0)

    def sense_at(self, words: Sequence[str], place: int) -> Sense | None:
        """The published disambiguation: by part of speech, then by sememes related to those of the words around."""
        word = words[place]
        senses = self._hownet.senses(word)
        if len(senses) < 2:
            return senses[0] if senses else None
        return self._disambiguator.published(word, _tag(word), words[max(0, place - _WINDOW) : place + _WINDOW + 1])

    def _best_similarity(self, sememe: str) -> float:
        return max((self._similarity.sememes(sememe, other) for other in self.sememes), default=0.0)

    def _mean_similarity(self, sememe: str) -> float:
        distances = [self._similarity.distance(sememe, other) for other in self.sememes]
        total = sum(_LINK_ALPHA / (distance + _LINK_ALPHA) for distance in distances if distance is not None)
        return total / max(1, len(distances))


@lru_cache(_REMEMBERED)
def _tag(word: str) -> str | None:
    """jieba tags a known word from its dictionary, whatever stands around it."""
    tagged = rjieba.tag(word) if is_chinese(word) else ()
    return str(tagged[0][1]) if len(tagged) == 1 else None


def _is_metadata(page: PageWords) -> Array:
    """Which of the links' words are in the papers' extended metadata."""
    is_metadata: Array = page.link_fields % LINK_FIELDS != HEADING
    return is_metadata


class SememePages:
    """The mean, over a page's sememes, of the best similarity to a sememe of the topic."""

    threshold = 0.25

    def __init__(self, senses: TopicSenses, matcher: Matcher) -> None:
        self._senses, self._matcher = senses, matcher

    def relevance(self, page: PageWords) -> float:
        similarities = self.similarities(page)
        return sum(similarities.values()) / max(1, len(similarities))

    def account(self, page: PageWords) -> Account:
        similarities = self.similarities(page)
        method = f"The mean, over the page's {len(similarities)} sememes, of the best similarity to one of the topic."
        return Account(method, "Sememes nearest to the topic", tuple(similarities.items()))

    def similarities(self, page: PageWords) -> dict[str, float]:
        """Each word is disambiguated where it first occurs."""
        content = page.merged[self._matcher.idf[page.merged] > 0]
        words = [self._matcher.vocabulary.words[word] for word in content.tolist()]
        first_places = np.unique(content, return_index=True)[1].tolist()
        senses = (self._senses.sense_at(words, place) for place in first_places)
        sememes = sorted({sememe for sense in senses if sense for sememe in sense.sememes})
        return {sememe: self._senses.best_similarity(sememe) for sememe in sememes}


class SememeLinks(BestLinks):
    """Links are pruned by RW, and the frontier is ordered by topical PageRank."""

    checkpointed = ("best", "ranks", "sources", "targets", "weights", "links", "ranked")

    def __init__(self, url_groups: UrlGroups, senses: TopicSenses, matcher: Matcher, least: float | None) -> None:
        super().__init__(url_groups)
        self.threshold = _SYNONYM if least is None else least
        self._senses, self._matcher = senses, matcher
        self._similarity = lru_cache(_REMEMBERED)(self._word_similarity)
        self.ranks: Array = np.zeros(0)
        self.sources: Array = np.zeros(0, np.int32)
        self.targets: Array = np.zeros(0, np.int32)
        self.weights: Array = np.zeros(0, np.float32)
        self.links = self.ranked = 0  # how many links there are, and were when the ranks were last computed

    def scores(self, page: PageWords, relevance: float) -> Array:
        """RW: the largest similarity between a word of the link's extended metadata and a topic word, or 0 below c."""
        fields, weights = page.link_fields, np.zeros(page.link_count)
        is_near = (fields % LINK_FIELDS != CONTEXT) | (np.bincount(fields)[fields] <= _MOST_CONTEXT)
        is_near &= _is_metadata(page)
        similarities = list(map(self._similarity, page.link_words[is_near].tolist()))
        np.maximum.at(weights, page.link_numbers[is_near], similarities)
        return np.where(weights >= self.threshold, weights, 0.0)

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        weights = super().observe(seen, page, relevance)
        self.ranks = with_room(self.ranks, self.url_groups.count, fill=1 - DAMPING)
        if weights.any():
            self._add_links(seen.chosen, seen.targets[weights > 0], weights[weights > 0])
            self.ranks[seen.targets] += DAMPING * self.ranks[seen.chosen] * weights / weights.sum()
        if self.links > _RANKS_AGAIN * self.ranked:  # now and then, at a cost that stays in proportion to the crawl
            links = (column[: self.links] for column in (self.sources, self.targets, self.weights))
            self.ranks, self.ranked = topical_pagerank(len(self.ranks), *links), self.links
        return weights

    def order(self, url_ids: Array) -> Array:
        self.ranks = with_room(self.ranks, self.url_groups.count, fill=1 - DAMPING)
        order: Array = self.ranks[url_ids] / (1 + self.ranks[url_ids])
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


class VectorPages:
    """The cosine between a page's keywords, by TF-IDF, and the set of the ontology's names."""

    threshold = 0.04

    def __init__(self, topic: Topic, matcher: Matcher) -> None:
        self._matcher = matcher
        self._length = math.sqrt(sum(term.route == "label" and term.weight > 0 for term in topic.terms.values()))

    def relevance(self, page: PageWords) -> float:
        keywords = page.counts * self._matcher.idf[page.words]
        named = [place for place in np.flatnonzero(self._matcher.named[page.words]) if self._is_label(page, place)]
        return float(keywords[named].sum() / (np.linalg.norm(keywords) * self._length)) if named else 0.0

    def account(self, page: PageWords) -> Account:
        return Account("The cosine between the page's keywords and the ontology's names.")

    def _is_label(self, page: PageWords, place: np.intp) -> bool:
        return self._matcher.is_label(int(page.words[place]))


class VectorLinks(BestLinks):
    """A link's weight is the mean, over the senses of its extended metadata, of their similarity to the topic.

    The paper gives a page up when its cosine is too low, and goes on from those that fit. Here the links of such a
    page wait behind all others, so that a crawl can still leave a seed that is off topic.
    """

    checkpointed = ("best", "on_kept_page")

    def __init__(self, url_groups: UrlGroups, senses: TopicSenses, matcher: Matcher) -> None:
        super().__init__(url_groups)
        self.on_kept_page: Array = np.zeros(0, bool)  # by URL
        self._senses, self._matcher = senses, matcher
        self._weight = lru_cache(_REMEMBERED)(self._weigh)  # a sidebar's links come on every page

    def scores(self, page: PageWords, relevance: float) -> Array:
        is_read = _is_metadata(page)
        words = tuple(self._matcher.vocabulary.words[word] for word in page.link_words[is_read].tolist())
        bounds = np.searchsorted(page.link_numbers[is_read], np.arange(page.link_count + 1)).tolist()
        return np.array([self._weight(words[start:end]) for start, end in pairwise(bounds)])

    def observe(self, seen: Observation, page: PageWords | None, relevance: float) -> Array:
        self.on_kept_page = with_room(self.on_kept_page, self.url_groups.count)
        self.on_kept_page[seen.targets] |= seen.is_page and relevance >= VectorPages.threshold
        return super().observe(seen, page, relevance)

    def order(self, url_ids: Array) -> Array:
        self.on_kept_page = with_room(self.on_kept_page, self.url_groups.count)
        order: Array = (self.on_kept_page[url_ids] + self.best[url_ids]) / 2
        return order

    def _weigh(self, words: tuple[str, ...]) -> float:
        senses = [sense for place in range(len(words)) if (sense := self._senses.sense_at(words, place))]
        weights = [sum(map(self._senses.mean_similarity, sense.sememes)) / len(sense.sememes) for sense in senses]
        return sum(weights) / max(1, len(weights))
