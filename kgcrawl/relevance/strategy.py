"""A strategy: a page scorer and a link scorer, and all that every strategy shares."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.errors import HowNetError
from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.relevance.breadth_first import BreadthFirst
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.exhaustion import Exhaustion
from kgcrawl.relevance.link_model import LinkModel
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.page_model import PageModel
from kgcrawl.relevance.page_words import PageWords, read
from kgcrawl.relevance.scorers import LinkScorer, PageScorer
from kgcrawl.relevance.traps import Traps
from kgcrawl.relevance.url_groups import UrlGroups
from kgcrawl.settings import Scoring
from kgcrawl.store.rows import Judgement
from kgcrawl.text.vocabulary import Vocabulary
from kgcrawl.topic.model import Topic

if TYPE_CHECKING:
    from kgcrawl.relevance.classified import ClassifiedPages

_UNKNOWN_RELEVANCE = 0.3  # of a sitemap, a feed or a noindex page, as a source of links


@dataclass(frozen=True)
class Criteria:
    """All that decides a score, besides the pages themselves."""

    topic: Topic
    scoring: Scoring
    hownet: HowNet | None = None  # only the published methods look words up while they score
    classifier: bytes | None = None


class Strategy(Checkpointable):
    checkpointed = ("url_groups", "model", "links", "traps", "exhaustion", "last_visit", "last_studied")

    def __init__(self, criteria: Criteria, vocabulary: Vocabulary) -> None:
        self.criteria, scoring = criteria, criteria.scoring
        self.url_groups = UrlGroups()
        self.matcher = Matcher(criteria.topic.terms, vocabulary)
        self.model = PageModel(self.matcher, scoring.learning and scoring.strategy in ("adaptive", "bfs"))
        self.pages, self.links = self._scorers()
        self.classes = self._classes() if criteria.classifier else None
        self.traps, self.exhaustion = Traps(self.url_groups), Exhaustion()
        self.last_visit = 0  # that was observed
        self.last_studied = 0  # that the page model has learned from, which `study` can put ahead
        self._final: dict[int, Judgement] = {}  # the published methods are slow, and gain nothing by hindsight
        usual = (self.classes or self.pages).threshold
        self.page_threshold = usual if scoring.page_threshold is None else scoring.page_threshold
        self.link_threshold = self.links.threshold if scoring.link_threshold is None else scoring.link_threshold

    def read(self, seen: Observation) -> PageWords | None:
        return None if seen.kind is VisitKind.FAILURE else read(seen, self.matcher)

    def observe(self, seen: Observation, page: PageWords | None) -> Judgement | None:
        """Learn from a visit. A page gets a judgement, which a later `judge` may improve on."""
        self.last_visit, judgement = seen.visit, None
        if page is None or not seen.is_page:
            self.links.observe(seen, page, _UNKNOWN_RELEVANCE if page else 0.0)
        else:
            is_new = seen.kind is VisitKind.PAGE and seen.visit > self.last_studied
            first_sight = self.model.observe(page) if is_new else None
            relevance, label, probability = self._verdict(page, first_sight)
            scores = self.links.observe(seen, page, relevance)
            judgement = self._judgement(page, relevance, scores)._replace(label=label, probability=probability)
            if self.pages is not self.model:
                self._final[seen.visit] = judgement
        if page:
            words = np.concatenate([page.merged, page.link_words])
            self.traps.observe(seen.chosen, seen.url_id, words[self.matcher.idf[words] > 0])
        relevant = seen.kind is VisitKind.PAGE and judgement is not None and judgement.relevant
        self.exhaustion.observe(relevant, is_seed=not self.url_groups.depth[seen.url_id])
        self.last_studied = max(self.last_studied, seen.visit)
        return judgement

    def study(self, seen: Observation, page: PageWords | None) -> None:
        """Learn only what judging pages needs. What choosing links needs can wait for `observe`."""
        if page and seen.kind is VisitKind.PAGE:
            self.model.learn(page)
        self.last_studied = seen.visit

    def judge(self, page: PageWords) -> Judgement:
        """Judge an observed page with all that has been learned since."""
        if page.seen.visit in self._final:
            return self._final[page.seen.visit]
        relevance, label, probability = self._verdict(page)
        judgement = self._judgement(page, relevance, self.links.scores(page, relevance))
        return judgement._replace(label=label, probability=probability)

    def rank(self, urls: Array, open_ended: bool = False) -> Array:
        """Each URL's priority, or -1 if it is not worth fetching. A crawl with no budget must end by itself."""
        priorities, relevances = self.links.priorities(urls)
        least = self.link_threshold
        if open_ended and self.criteria.scoring.link_threshold is None:
            least = max(least, self.exhaustion.floor(calibrated=isinstance(self.links, LinkModel)))
        return np.where(relevances >= least, priorities * self.traps.damping(urls), -1.0)

    def _verdict(self, page: PageWords, first_sight: float | None = None) -> tuple[float, str | None, float | None]:
        if page.seen.kind is VisitKind.JUNK:
            return 0.0, None, None
        if self.classes:
            return self.classes.classify(page)
        if first_sight is not None and self.pages is self.model:
            return first_sight, None, None
        return self.pages.relevance(page), None, None

    def _judgement(self, page: PageWords, relevance: float, link_scores: Array) -> Judgement:
        relevance = round(relevance, 4)
        return Judgement(
            relevance, relevance >= self.page_threshold, page.concepts, link_scores.astype("<f4").tobytes()
        )

    def _scorers(self) -> tuple[PageScorer, LinkScorer]:
        topic, scoring, hownet = self.criteria.topic, self.criteria.scoring, self.criteria.hownet
        if scoring.strategy == "adaptive":
            return self.model, LinkModel(self.url_groups, self.matcher, self.model, scoring.learning)
        if scoring.strategy == "bfs":
            return self.model, BreadthFirst(self.url_groups, self.matcher)
        if hownet is None:
            cure = "give --hownet, run `kgcrawl hownet install`, or use the default strategy"
            raise HowNetError(f"the strategy {scoring.strategy} compares sememes and needs HowNet; {cure}")
        from kgcrawl.relevance.sememe_method import SememeLinks, SememePages
        from kgcrawl.relevance.topic_senses import TopicSenses
        from kgcrawl.relevance.vector_method import VectorLinks, VectorPages

        senses = TopicSenses(topic, hownet)
        if scoring.strategy == "vsm":
            return VectorPages(topic, self.matcher), VectorLinks(self.url_groups, senses, self.matcher)
        return SememePages(senses, self.matcher), SememeLinks(
            self.url_groups, senses, self.matcher, scoring.link_threshold
        )

    def _classes(self) -> "ClassifiedPages":
        from kgcrawl.classifier.model import load_classifier
        from kgcrawl.relevance.classified import ClassifiedPages

        scoring = self.criteria.scoring
        classifier = load_classifier(self.criteria.classifier or b"", str(scoring.classifier))
        return ClassifiedPages(classifier, self.criteria.topic, scoring.on_topic, self.matcher.vocabulary)
