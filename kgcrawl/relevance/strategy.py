"""A strategy: a page scorer and a link scorer, and all that every strategy shares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kgcrawl.arrays import Array
from kgcrawl.errors import HowNetError
from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.relevance.boilerplate import Boilerplate, Repeated
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.exhaustion import Exhaustion
from kgcrawl.relevance.link_model import LinkModel
from kgcrawl.relevance.link_scorers import BreadthFirst, LinkScorer
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation, VisitKind
from kgcrawl.relevance.page_model import PageModel
from kgcrawl.relevance.page_table import PageTable
from kgcrawl.relevance.page_words import PageWords, read
from kgcrawl.relevance.scorers import FormulaScorer, PageScorer
from kgcrawl.relevance.traps import Traps
from kgcrawl.relevance.url_groups import UrlGroups
from kgcrawl.settings import Scoring
from kgcrawl.store.rows import Judgement
from kgcrawl.text.vocabulary import Vocabulary
from kgcrawl.topic.model import Topic

if TYPE_CHECKING:
    from kgcrawl.relevance.published import TopicSenses

_UNKNOWN_RELEVANCE = 0.3  # of a sitemap, a feed or a noindex page, as a source of links
_DIGITS = 4  # of a stored relevance
_WORTH_REVISING = 0.05  # a change of relevance that the link scorer is told of
# The page scorer is fitted again whenever the crawl has grown by a share, so that the cost for a page is constant.
_EARLY_PAGES, _EARLY_GROWTH, _LATER_GROWTH = 500, 0.125, 0.25


@dataclass(frozen=True)
class Criteria:
    """All that decides a score, besides the pages themselves and the user's marks."""

    topic: Topic
    scoring: Scoring
    hownet: HowNet | None = None  # the data that the topic was aligned to, if it is at hand
    classifier: bytes | None = None


class Signals(NamedTuple):
    """What a --strategy chooses."""

    pages: PageScorer
    links: LinkScorer


class Strategy(Checkpointable):
    """Judges each page as it comes, learns from it, and ranks the waiting URLs."""

    checkpointed: tuple[str, ...] = (
        *("url_groups", "boilerplate", "table", "pages", "links", "traps", "exhaustion"),
        *("last_visit", "last_studied", "fitted", "settled", "replaced"),
    )

    def __init__(self, criteria: Criteria, vocabulary: Vocabulary) -> None:
        self.criteria, scoring = criteria, criteria.scoring
        self.url_groups = UrlGroups()
        self.matcher = Matcher(criteria.topic.terms, vocabulary)
        self.boilerplate, self.table = Boilerplate(), PageTable()
        self.pages, self.links = STRATEGIES[scoring.strategy](criteria, self.matcher, self.url_groups)
        self._page_scorers = [self.pages]  # the last one judges
        if criteria.classifier:
            # The strategy's own scorer goes on learning, since its link scorer may ask it about words.
            self.own_pages, self.pages = self.pages, _classifier(criteria, vocabulary)
            self._page_scorers.append(self.pages)
            self.checkpointed += ("own_pages",)
        self.traps, self.exhaustion = Traps(self.url_groups), Exhaustion()
        self.link_threshold = self.links.threshold if scoring.link_threshold is None else scoring.link_threshold
        self.last_visit = 0  # that was observed
        self.last_studied = 0  # that the page scorer has seen, which `study` can put ahead
        self.fitted = 0  # how many pages there were when the page scorer was last fitted
        self.settled = 0  # and when they were last all judged with hindsight
        self.replaced = 0  # how many of the visits that it learned from have been superseded

    @property
    def page_threshold(self) -> float:
        given = self.criteria.scoring.page_threshold
        return self.pages.threshold if given is None else given

    def read(self, seen: Observation) -> PageWords | None:
        return None if seen.kind is VisitKind.FAILURE else self.read_page(seen)

    def read_page(self, seen: Observation) -> PageWords:
        return read(seen, self.matcher, self.boilerplate.find(seen))

    def observe(self, seen: Observation, page: PageWords | None) -> Judgement | None:
        """Learn from a visit. A page gets a provisional judgement."""
        judgement = None
        if page is None or not seen.is_page:
            self.links.observe(seen, page, _UNKNOWN_RELEVANCE if page else 0.0)
        else:
            if seen.visit > self.last_studied:
                self.enter(seen)
                self.study(page)
            row = self.table.row_of(seen.visit)
            self.table.taught[row] = relevance = self._relevance(row)
            judgement = self._judgement(row, page.repeated.characters, self.links.observe(seen, page, relevance))
        if page:
            words = np.concatenate([page.merged, page.link_words])
            self.traps.observe(seen.chosen, seen.url_id, words[self.matcher.idf[words] > 0])
        self.traps.count_waste(seen)
        is_relevant = seen.kind is VisitKind.PAGE and judgement is not None and judgement.relevant
        self.exhaustion.observe(is_relevant, is_seed=not self.url_groups.depth[seen.url_id])
        self.last_visit, self.last_studied = seen.visit, max(self.last_studied, seen.visit)
        growth = _EARLY_GROWTH if self.fitted < _EARLY_PAGES else _LATER_GROWTH
        if self.table.count > self.fitted * (1 + growth):
            self.fit()
            self.revise_links()
        return judgement

    def enter(self, seen: Observation) -> int:
        """Give a page its row, and learn its site's boilerplate from it."""
        # A new version of a known page would make its own lines boilerplate.
        if seen.kind is VisitKind.PAGE and not self.table.has_url(seen.url_id):
            self.boilerplate.count(seen)
        return self.table.add(seen)

    def study(self, page: PageWords) -> None:
        """Show an entered page to the page scorer alone. What choosing links needs can wait for `observe`."""
        row = self.table.row_of(page.seen.visit)
        self.table.boilerplate[row] = page.repeated.digest
        for scorer in self._page_scorers:
            self.table.scores[row] = scorer.add(row, page)

    def review_boilerplate(self, seen: Observation) -> tuple[Repeated, bool]:
        """A page's boilerplate as it is known now, and whether that is new. If so, the page is studied again."""
        repeated = self.boilerplate.find(seen)
        has_changed = repeated.digest != self.table.boilerplate[self.table.row_of(seen.visit)]
        if has_changed:
            self.study(read(seen.without_links(), self.matcher, repeated))
        return repeated, bool(has_changed)

    def fit(self) -> None:
        """Judge every page again, with all that the pages and the marks teach."""
        table = self.table
        teaches, marks = table.teaches[: table.count], table.mark_column()
        for scorer in self._page_scorers:
            table.scores[: table.count] = scorer.fit(teaches, marks)
        self.fitted = table.count

    def revise_links(self) -> None:
        """Tell the link scorer of the verdicts that have changed since it learned from them."""
        table, relevances = self.table, self.verdicts()[0]
        moved = np.abs(relevances - table.taught[: table.count]) > _WORTH_REVISING
        rows = (moved & table.teaches[: table.count]).nonzero()[0]
        if len(rows):
            table.taught[rows] = relevances[rows]
            self.links.revise(table.url_ids[rows].astype(np.intp), relevances[rows])

    def verdicts(self) -> tuple[Array, Array]:
        """For every row: its relevance, and whether it is relevant. A mark binds its page, and junk is never."""
        table = self.table
        marks, is_junk = table.mark_column(), table.is_junk[: table.count]
        is_free = np.isnan(marks)
        relevances = np.where(is_free, table.scores[: table.count].round(_DIGITS), marks) * ~is_junk
        return relevances, np.where(is_free, relevances >= self.page_threshold, marks > 0) & ~is_junk

    def judge(self, page: PageWords, boilerplate: bytes) -> Judgement:
        """The judgement of a studied page, with its links scored by all that has been learned since."""
        row = self.table.row_of(page.seen.visit)
        return self._judgement(row, boilerplate, self.links.scores(page, self._relevance(row)))

    def rank(self, url_ids: Array, open_ended: bool = False) -> Array:
        """Each URL's priority, or -1 if it is not worth fetching. A crawl with no budget must end by itself."""
        priorities, relevances = self.links.priorities(url_ids)
        least = self.link_threshold
        if open_ended and self.criteria.scoring.link_threshold is None:
            least = max(least, self.exhaustion.floor(self.links.calibrated))
        return np.where(relevances >= least, priorities * self.traps.damping(url_ids), -1.0)

    def _judgement(self, row: int, boilerplate: bytes, link_scores: Array) -> Judgement:
        relevance, is_junk = self._relevance(row), bool(self.table.is_junk[row])
        mark = self.table.marks.get(int(self.table.url_ids[row]))
        label, probability = (None, None) if is_junk else self.pages.label(row)
        return Judgement(
            relevance=relevance,
            relevant=not is_junk and (relevance >= self.page_threshold if mark is None else mark),
            link_scores=link_scores.astype("<f4").tobytes(),
            label=label,
            probability=probability,
            boilerplate=boilerplate,
        )

    def _relevance(self, row: int) -> float:
        if self.table.is_junk[row]:
            return 0.0
        mark = self.table.marks.get(int(self.table.url_ids[row]))
        return float(self.table.scores[row].round(_DIGITS) if mark is None else mark)


def _adaptive(criteria: Criteria, matcher: Matcher, url_groups: UrlGroups) -> Signals:
    model = PageModel(matcher, criteria.scoring.learning)
    return Signals(model, LinkModel(url_groups, matcher, model, criteria.scoring.learning))


def _breadth_first(criteria: Criteria, matcher: Matcher, url_groups: UrlGroups) -> Signals:
    return Signals(PageModel(matcher, criteria.scoring.learning), BreadthFirst(url_groups, matcher))


def _sememe(criteria: Criteria, matcher: Matcher, url_groups: UrlGroups) -> Signals:
    from kgcrawl.relevance.published import SememeLinks, SememePages

    senses = _topic_senses(criteria)
    links = SememeLinks(url_groups, senses, matcher, criteria.scoring.link_threshold)
    return Signals(FormulaScorer(SememePages(senses, matcher)), links)


def _vector_space(criteria: Criteria, matcher: Matcher, url_groups: UrlGroups) -> Signals:
    from kgcrawl.relevance.published import VectorLinks, VectorPages

    links = VectorLinks(url_groups, _topic_senses(criteria), matcher)
    return Signals(FormulaScorer(VectorPages(criteria.topic, matcher)), links)


STRATEGIES: dict[str, Callable[[Criteria, Matcher, UrlGroups], Signals]] = {
    "adaptive": _adaptive,
    "sememe": _sememe,
    "vsm": _vector_space,
    "bfs": _breadth_first,
}


def _topic_senses(criteria: Criteria) -> "TopicSenses":
    from kgcrawl.relevance.published import TopicSenses

    if criteria.hownet is None:
        own = f"this crawl's HowNet ({criteria.topic.hownet})" if criteria.topic.hownet else "it"
        cure = f"give {own} with --hownet, run `kgcrawl hownet install`, or use the default strategy"
        raise HowNetError(f"the strategy {criteria.scoring.strategy} compares sememes and needs HowNet; {cure}")
    return TopicSenses(criteria.topic, criteria.hownet)


def _classifier(criteria: Criteria, vocabulary: Vocabulary) -> PageScorer:
    from kgcrawl.classifier.model import load_classifier
    from kgcrawl.relevance.classified import ClassifiedPages

    classifier = load_classifier(criteria.classifier or b"", str(criteria.scoring.classifier))
    return ClassifiedPages(classifier, criteria.topic, criteria.scoring.on_topic, vocabulary)
