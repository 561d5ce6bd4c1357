"""The default page score: the chance that a page is about the topic.

The topic's terms give a first estimate. Two rounds of self-training then let the crawl's own pages say which terms
tell, which other words go with the topic, and how much a page needs. Only a page with terms can be an example, and
every fit starts again from the terms, so what is learned cannot drift away from the topic.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from kgcrawl.arrays import Array, logistic
from kgcrawl.relevance import wording
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.corrections import Corrections, most_telling
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_weights import WEIGHTS
from kgcrawl.relevance.page_words import PageWords
from kgcrawl.relevance.profiles import Fact, Profiles
from kgcrawl.relevance.scorers import Account
from kgcrawl.relevance.self_training import Lesson, Pages, by_word, look_up, row_sums
from kgcrawl.text.idf import usual_share

_LEAST_STRENGTH = 0.02  # keeps the logarithm finite
_EXAMPLE_STRENGTH = 0.05  # a page whose terms have this strength can be half an example
_USUAL_WEIGHT = 1000.0  # of a page
_LENGTH_RANGE = -1.0, 1.5  # as logarithms of that
_SHARPNESS = 1.5  # doubtful pages teach less than their chance would have it
_EVERYDAY_CHANCE = 0.015  # the share of general text at which a topic's terms are everyday words
_BEST_PAGES, _BEST_SHARE, _USUAL_BEST = 10, 0.25, 2.0  # the best pages are so many, or this share if that is fewer
_IDF_PAGES = 200.0  # general text counts as so many pages in the crawl's own IDF...
_COMPANY_PAGES = 100.0  # ...and as so many pages off topic in a word's company
_AFFINITY_PAGES = 60.0  # ...and in its affinity
_UNSEEN_SHARE = 0.002  # about one occurrence, so that a word seen once proves little
_AFFINITY_PRIOR = 2.0  # examples
_ODDS_AGAINST = 15.0  # a word must be this much commoner in examples to be half on topic
_MOST_TEACHERS = 20_000  # pages; more would teach nothing new, and take 4 kB each during a fit
_AT_ONCE = 4096  # pages that are only judged
_CANDIDATES = 500  # the most doubtful pages, among which questions are chosen

Features = dict[str, Array | float]


class _Estimate(NamedTuple):
    """Some pages after a round."""

    features: Features
    log_odds: Array
    beliefs: Array  # how far each is an example for the next round, by the model
    taught: Array  # the same with the marks, and 0 for a page that was not learned from


class PageModel(Checkpointable):
    """The page scorer of the strategies `adaptive` and `bfs`."""

    threshold = 0.5
    checkpointed = (
        *("profiles", "first_lesson", "last_lesson", "corrections"),
        *("is_counted", "marks", "page_count", "page_counts", "best", "word_affinities"),
    )

    def __init__(self, matcher: Matcher, learning: bool = True) -> None:
        self._matcher, self.profiles = matcher, Profiles(matcher)
        self.first_lesson, self.last_lesson, self.corrections = Lesson(), Lesson(), Corrections()
        self.lessons = [self.first_lesson, self.last_lesson] if learning else []
        # As they were at the last fit:
        self.is_counted: Array = np.zeros(0, bool)  # by row
        self.marks: Array = np.zeros(0)
        self.page_count = 0
        self.page_counts: Array = np.zeros(1, np.float32)  # by word
        self.best = _USUAL_BEST  # the strength of the terms on the best pages
        self.word_affinities: Array = np.zeros(1, np.float32)

    def add(self, row: int, page: PageWords) -> float:
        self.profiles.put(row, page)
        return float(self._judge(np.array([row]))[0])

    def fit(self, teaches: Array, marks: Array) -> Array:
        teaches = _sample(teaches, marks)
        pages = self.count(teaches, marks)
        size = self._matcher.size
        estimate = self.estimate(pages)
        for lesson in self.lessons:
            lesson.learn(pages, estimate.taught, size)
            estimate = self.estimate(pages, lesson, estimate)
        self.corrections.learn(pages, estimate.log_odds, size)
        relevances, others = np.zeros(len(teaches)), (~teaches).nonzero()[0]
        relevances[teaches] = self._relevances(pages, estimate)
        if self.lessons:
            self._learn_affinities(pages, np.where(np.isnan(marks), relevances, marks)[teaches])
        for rows in (others[start : start + _AT_ONCE] for start in range(0, len(others), _AT_ONCE)):
            relevances[rows] = self._judge(rows)
        return relevances

    def label(self, row: int) -> tuple[str | None, float | None]:
        return None, None

    def account(self, row: int, page: PageWords) -> Account:
        pages = self.pages(np.array([row]))
        estimates = self._estimates(pages)
        components: dict[str, float] = defaultdict(float)
        for name, value in estimates[-1].features.items():
            component, weights = WEIGHTS[name]
            components[component] += weights[len(self.lessons)] * float(np.sum(value))
        if self.corrections.shift:
            components[wording.MARKS] = float(self.corrections.log_odds(pages)[0])
        if not self.lessons:
            return Account(wording.BY_TERMS, components=tuple(components.items()))
        company = self.last_lesson.company(pages, np.zeros(1), estimates[-2].taught)[0]
        learned = (
            (self._matcher.vocabulary.words[word], share)
            for word, share in zip(pages.words[0].tolist(), company.tolist(), strict=True)
            if word and word not in self._matcher.terms
        )
        return Account(wording.BY_TERMS_AND_PAGES, wording.LEARNED_WORDS, tuple(learned), tuple(components.items()))

    def term_weights(self, words: Array) -> Array:
        return look_up(self.last_lesson.reliability, words)

    def questions(self, rows: Array, doubts: Array, count: int) -> list[int]:
        rows, doubts = rows[: max(count, _CANDIDATES)], doubts[: max(count, _CANDIDATES)]
        return [int(rows[place]) for place in most_telling(self.pages(rows), doubts, count)]

    def affinities(self, words: Array) -> Array:
        """How much each word has been seen to lean to the topic, from a little below 0 to nearly 1."""
        return look_up(self.word_affinities, words)

    def count(self, teaches: Array, marks: Array) -> Pages:
        """Begin a fit: count the words of the pages that teach, and give those pages."""
        self._matcher.catch_up()  # after a restore it has yet to see the words
        self.is_counted, self.marks, self.page_count = teaches.copy(), marks, int(teaches.sum())
        counted_words = self.profiles.words[: len(teaches)][teaches].ravel()
        self.page_counts = np.bincount(counted_words, minlength=self._matcher.size + 1).astype(np.float32)
        pages = self.pages(teaches.nonzero()[0])
        rank = max(1, min(_BEST_PAGES, int(_BEST_SHARE * self.page_count)))
        self.best = float(np.sort(np.append(pages.strength, 0))[-rank].clip(_USUAL_BEST))
        return pages

    def pages(self, rows: Array) -> Pages:
        self._matcher.catch_up()
        profiles, is_old = self.profiles, rows < len(self.is_counted)
        is_counted, marks = np.zeros(len(rows), bool), np.full(len(rows), np.nan)
        is_counted[is_old], marks[is_old] = self.is_counted[rows[is_old]], self.marks[rows[is_old]]
        words, strengths = profiles.words[rows], profiles.strengths[rows].astype(np.float32)
        in_general = np.exp(-self._matcher.idf[words])  # the share of general pages that have each word
        other_pages = (look_up(self.page_counts, words) - is_counted[:, None]).clip(0)
        idfs = np.log1p((self.page_count + _IDF_PAGES) / (other_pages + 1 + _IDF_PAGES * in_general))
        vectors = profiles.weights[rows] * idfs
        lengths = np.sqrt(row_sums(vectors, vectors))
        vectors /= np.where(lengths > 0, lengths, 1)[:, None]
        return Pages(
            words=words,
            vectors=vectors,
            shares=vectors**2,
            others=other_pages + _COMPANY_PAGES * in_general,
            terms=profiles.terms[rows],
            strengths=strengths,
            strength=strengths.sum(axis=1).clip(0),
            facts=profiles.facts[rows],
            is_counted=is_counted,
            marks=marks,
        )

    def estimate(self, pages: Pages, lesson: Lesson | None = None, before: _Estimate | None = None) -> _Estimate:
        """One round: by the terms alone, or by a lesson that was learned from the round `before`."""
        if lesson and before:
            features = before.features | lesson.features(pages, before.beliefs, before.taught)
            features["strength"] = np.log(lesson.strength(pages) + _LEAST_STRENGTH)
            # On a long page the terms are a good sample; a short one leans more on its other words.
            features["strength if long"] = features["strength"] * np.clip(features["length"], *_LENGTH_RANGE)
        else:
            features = self._term_features(pages)
        column = self.lessons.index(lesson) + 1 if lesson else 0
        log_odds = np.asarray(sum(WEIGHTS[name][1][column] * value for name, value in features.items()))
        has_terms = pages.strength / (pages.strength + _EXAMPLE_STRENGTH)
        beliefs = (logistic(_SHARPNESS * log_odds) * has_terms).astype(np.float32)
        taught = np.where(np.isnan(pages.marks), beliefs, pages.marks).astype(np.float32) * pages.is_counted
        return _Estimate(features, log_odds, beliefs, taught)

    def _judge(self, rows: Array) -> Array:
        pages = self.pages(rows)
        return self._relevances(pages, self._estimates(pages)[-1])

    def _estimates(self, pages: Pages) -> list[_Estimate]:
        estimates = [self.estimate(pages)]
        for lesson in self.lessons:
            estimates.append(self.estimate(pages, lesson, estimates[-1]))
        return estimates

    def _term_features(self, pages: Pages) -> Features:
        everyday = self._matcher.chance_share / _EVERYDAY_CHANCE
        telling = 1 / (1 + everyday**2)  # a topic of everyday words has some of them in any title
        return {
            "strength": np.log(pages.strength + _LEAST_STRENGTH),
            "length": telling * np.log(pages.facts[:, Fact.WEIGHT] / _USUAL_WEIGHT),
            "title": telling * pages.facts[:, Fact.TITLE],
            "lead": telling * np.log1p(pages.facts[:, Fact.LEAD]),
            "breadcrumbs": telling * pages.facts[:, Fact.BREADCRUMBS],
            "everyday terms": np.log1p(everyday),
            "best pages": np.log(self.best / _USUAL_BEST),
            "constant": 1.0,
        }

    def _relevances(self, pages: Pages, estimate: _Estimate) -> Array:
        relevances: Array = logistic(estimate.log_odds + self.corrections.log_odds(pages))
        return relevances

    def _learn_affinities(self, pages: Pages, relevances: Array) -> None:
        """A word leans to the topic as far as it is commoner on clear examples than on other pages and in general."""
        size = self._matcher.size
        shares = self.profiles.weights[self.is_counted.nonzero()] / pages.facts[:, Fact.WEIGHT, None]
        examples, others = relevances**2, (1 - relevances) ** 2
        on_topic, off_topic = (by_word(pages.words, shares * role[:, None], size) for role in (examples, others))
        in_general = _AFFINITY_PAGES * usual_share(np.append(self._matcher.idf[:size], 0)) + _UNSEEN_SHARE
        elsewhere = (off_topic + in_general) / (others.sum() + _AFFINITY_PAGES)
        ratios = (on_topic / elsewhere + _AFFINITY_PRIOR) / (examples.sum() + _AFFINITY_PRIOR)
        self.word_affinities = (ratios / (ratios + _ODDS_AGAINST) - 1 / (1 + _ODDS_AGAINST)).astype(np.float32)


def _sample(teaches: Array, marks: Array) -> Array:
    """Of a large crawl's pages, every second or third will do, with those that are marked."""
    step = int(teaches.sum()) // _MOST_TEACHERS + 1
    sample: Array = teaches & ((teaches.cumsum() % step == 0) | ~np.isnan(marks))
    return sample
