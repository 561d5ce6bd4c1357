"""Show pages to a strategy through the real analysis, without a server."""

import numpy as np

from kgcrawl.arrays import with_room
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Response
from kgcrawl.parse.parser import parse
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.profiles import term_strengths
from kgcrawl.relevance.strategy import Criteria, Strategy
from kgcrawl.settings import Scoring
from kgcrawl.text.vocabulary import Vocabulary

SITE = "http://127.0.0.1"


class Bench:
    def __init__(self, topic, hownet=None, **scoring):
        self.vocabulary = Vocabulary()
        self.strategy = Strategy(Criteria(topic, Scoring(**scoring), hownet), self.vocabulary)
        self.urls = []
        self.readings = {}

    def number(self, path):
        url = path if "://" in path else SITE + path
        if url not in self.urls:
            self.urls.append(url)
            places = self.strategy.url_groups
            places.extend([url])
            places.depth = with_room(places.depth, len(self.urls), fill=1)
        return self.urls.index(url)

    def read(self, path, html):
        url = self.number(path)
        headers = (("Content-Type", "text/html; charset=utf-8"),)
        found = parse(Response(self.urls[url], 200, headers, html.encode(), 0, AddressScope.LOOPBACK))
        arrays = self.vocabulary.encode(found.words), np.array(found.sizes), self.numbers(*(a.url for a in found.links))
        blocks = np.frombuffer(found.blocks, "<u4")
        seen = Observation(len(self.readings) + 1, url, url, self.urls[url], VisitKind.PAGE, *arrays, blocks)
        self.readings[path] = self.strategy.read(seen)
        return self.readings[path]

    def observe(self, path, html):
        page = self.read(path, html)
        return self.strategy.observe(page.seen, page)

    def final(self, path):
        for page in self.readings.values():
            self.strategy.review_boilerplate(page.seen)
        self.strategy.fit()
        page = self.strategy.read_page(self.readings[path].seen)
        return self.strategy.judge(page, page.repeated.characters)

    def terms(self, html):
        """The topic's terms on a page, with their counts."""
        terms, counts, *_ = term_strengths(self.read(f"/{len(self.readings)}", html), self.strategy.matcher)
        return {self.vocabulary.words[term]: count for term, count in zip(terms, counts, strict=True)}

    def numbers(self, *paths):
        return np.array([self.number(path) for path in paths], "<u4")

    def priorities(self, *paths):
        return self.strategy.rank(self.numbers(*paths).astype(np.intp)).tolist()


def link_scores(judgement):
    return np.frombuffer(judgement.link_scores, "<f4").tolist()
