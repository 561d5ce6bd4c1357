"""The vector-space variant of the sememe crawler."""

import math
from itertools import pairwise

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.relevance.best_links import BestLinks
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.topic_senses import TopicSenses
from kgcrawl.relevance.url_groups import UrlGroups
from kgcrawl.topic.model import Topic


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

    def _is_label(self, page: PageWords, place: np.intp) -> bool:
        return self._matcher.is_label(int(page.words[place]))


class VectorLinks(BestLinks):
    """The mean, over the senses of a link's extended metadata, of their sememes' mean similarity to the topic's."""

    def __init__(self, url_groups: UrlGroups, senses: TopicSenses, matcher: Matcher) -> None:
        super().__init__(url_groups)
        self._senses, self._matcher = senses, matcher

    def scores(self, page: PageWords, relevance: float) -> Array:
        words = [self._matcher.vocabulary.words[word] for word in page.link_words.tolist()]
        bounds = np.searchsorted(page.link_numbers, np.arange(page.link_count + 1)).tolist()
        return np.array([self._weight(words[start:end]) for start, end in pairwise(bounds)])

    def _weight(self, words: list[str]) -> float:
        senses = [sense for place in range(len(words)) if (sense := self._senses.sense_at(words, place))]
        weights = [sum(self._senses.similarities(s)[1] for s in sense.sememes) / len(sense.sememes) for sense in senses]
        return sum(weights) / max(1, len(weights))
