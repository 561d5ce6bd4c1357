"""A general crawler: nearest to a seed first, whatever the links say."""

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.relevance.best_links import BestLinks
from kgcrawl.relevance.link_texts import LinkTexts
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.url_groups import UrlGroups


class BreadthFirst(BestLinks):
    """Its links still get a relevance, for the graph and for a link threshold."""

    def __init__(self, url_groups: UrlGroups, matcher: Matcher) -> None:
        super().__init__(url_groups)
        self._matcher = matcher

    def scores(self, page: PageWords, relevance: float) -> Array:
        return LinkTexts(page, self._matcher, np.zeros(len(page.link_words))).scores(relevance)

    def order(self, urls: Array) -> Array:
        order: Array = 1 / (1 + self.url_groups.depth[urls])
        return order
