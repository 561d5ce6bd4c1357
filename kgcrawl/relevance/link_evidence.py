"""What the pages read so far say about the URLs that they link to, and how the fetched URLs turned out."""

from enum import IntEnum

import numpy as np

from kgcrawl.arrays import Array, with_room
from kgcrawl.parse.document import ADDRESS, ANCHOR, CONTEXT, HEADING
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.link_texts import WORDS, Hints, LinkTexts, Sections
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.observation import Observation
from kgcrawl.relevance.url_groups import DIRECTORY, EDITIONS, FOLDER, GROUPS, HOST, PATH_DEPTH, TWO_ABOVE, UrlGroups

PARENTS = 4  # the pages kept for each URL, of those that link to it
NEIGHBOURS = np.array([-1, 1, -2, 2, -3, 3, -4, 4])  # the places, beside a link, whose URLs are kept
_FARTHEST = int(NEIGHBOURS.max())
_HEADING = np.concatenate([[0], 0.15 * 0.85 ** np.arange(16)])  # the weights of the links before one, nearest first
_SIDEBAR = 8  # pages that link to a URL, after which one more link in a list says nothing new of it
TEMPLATE_PAGES = 3  # pages that link to a URL, after which a link to it is taken for part of the site's template
_SMALL_FOLDER = 40  # URLs
_SHORT_LIST = 10  # links
_SUBSECTION = 0.7  # of a heading's fit, for the links that are two levels under it
_RECENT_LINKS = 1 << 17  # kept, so that a page's links can be credited again when its verdict changes
_NAME_IDF = 6.0  # of a name that is enough to tell what a link is about
_HAS_TERMS = 0.3  # the least fit of an anchor that has a term
_HOME_FOR_RELEVANCE, _ANY_HOME = 0.3, 1e-4
_FOR_ANCHOR_IDF, _FULL_ANCHOR = 0.01, 30.0  # a title says more than "Next" or "Section 3"

LINKS, RELEVANCE = range(2)  # the columns of `LinkEvidence.counts`: the links to a URL, and their pages' relevance
Sum = IntEnum("Sum", "READ CONTEXT LISTED SAME_HOST PART BELOW", start=0)
Peak = IntEnum(
    "Peak", "PROMISE HOME SCORE ANCHOR TERMS NAMED STEMS HUB_WORD HEADING SECTION MEMBERS MEMBER_TERMS", start=0
)
# The columns of `LinkEvidence.sections`: a URL's section as a group, the URL that heads it, and the one that it heads.
SECTION, HEAD, OWN_SECTION = range(3)
Site = IntEnum("Site", "URLS PAGES TEMPLATE TOPIC_FOLDERS", start=0)
HITS, TRIES, EXPECTED, LEADS, NOVELTY = range(5)  # the columns of the tables of `LinkOutcomes`
_OUTCOMES = 5


class LinkEvidence(Checkpointable):
    """The evidence about each URL, from all the links to it.

    `sums` adds up the links that were read, and `peaks` keeps the best of them. Where a table names a URL, it holds
    the URL's number plus 1, and 0 stands for none.
    """

    _BY_URL = (
        *("counts", "sums", "peaks", "parents", "parent_worth", "words"),
        *("neighbours", "sections", "finder", "reach", "spans"),
    )
    checkpointed = (*_BY_URL, "sites", "folder_sizes", "anchors", "recent", "recent_count")

    def __init__(self, url_groups: UrlGroups, matcher: Matcher) -> None:
        self._url_groups, self._matcher, self._hints = url_groups, matcher, Hints(matcher)
        self.counts: Array = np.zeros((0, 2), np.float32)
        self.sums: Array = np.zeros((0, len(Sum)), np.float32)
        self.peaks: Array = np.zeros((0, len(Peak)), np.float16)
        self.parents: Array = np.zeros((0, PARENTS), np.int32)
        self.parent_worth: Array = np.zeros((0, PARENTS), np.float16)
        self.words: Array = np.zeros((0, 2 * WORDS), np.int32)  # of its best anchor, and of its address
        self.neighbours: Array = np.zeros((0, len(NEIGHBOURS)), np.int32)  # in the list that says most of it
        self.sections: Array = np.zeros((0, 3), np.int32)
        self.finder: Array = np.zeros(0, np.int32)  # the page that first linked to it
        self.reach: Array = np.zeros(0, np.float32)  # the share of a seed's site that may lie behind it
        self.spans: Array = np.zeros((0, 2), np.int64)  # where a page's own links start and end in `recent_count`
        self.sites: Array = np.zeros((0, len(Site)), np.float32)  # by host
        self.folder_sizes: Array = np.zeros(GROUPS, np.int32)  # the known URLs, by group
        self.anchors: Array = np.zeros(2)  # how many had a term, and how many there were
        self.recent: Array = np.zeros(_RECENT_LINKS, np.int32)  # the targets of the latest links, as a ring
        self.recent_count = 0

    def make_room(self) -> None:
        self.sites = with_room(self.sites, len(self._url_groups.hosts))
        if self._url_groups.count > len(self.sums):
            for name in self._BY_URL:
                setattr(self, name, with_room(getattr(self, name), self._url_groups.count))

    def gather(self, texts: LinkTexts, relevance: float, is_waiting: Array) -> int:
        """Add what one page says. Returns the number of its links that lead to new URLs."""
        seen = texts.page.seen
        targets = seen.targets.astype(np.intp)
        counts, listed = self.counts.take(targets, axis=0), texts.listed()
        self.counts[targets] = counts + np.array([1, relevance], np.float32)
        self._remember(seen.chosen, targets)
        self.anchors += np.count_nonzero(texts.terms[:, ANCHOR] > _HAS_TERMS), len(targets)
        site = self.sites[self._url_groups.groups[seen.chosen, HOST]]
        site[Site.PAGES] += 1
        site[Site.TEMPLATE] += np.count_nonzero(counts[:, LINKS] >= TEMPLATE_PAGES) / (len(targets) + _SHORT_LIST / 2)
        if len(new := targets[counts[:, LINKS] == 0]):
            self._discover(seen.chosen, new)
        if len(rows := (is_waiting & ~(listed & (counts[:, LINKS] >= _SIDEBAR))).nonzero()[0]):
            self._read(texts, relevance, listed, rows)
        return len(new)

    def revise(self, url_id: int, change: float) -> None:
        """The relevance of a page has changed by so much."""
        start, end = self.spans[url_id].tolist()
        if end > start >= self.recent_count - _RECENT_LINKS:
            targets = self.recent.take(np.arange(start, end), mode="wrap")
            counts = self.counts.take(targets, axis=0)
            self.counts[targets, RELEVANCE] = np.clip(counts[:, RELEVANCE] + change, 0, counts[:, LINKS])

    def _remember(self, url_id: int, targets: Array) -> None:
        start, self.recent_count = self.recent_count, self.recent_count + len(targets)
        self.recent[np.arange(start, self.recent_count) % _RECENT_LINKS] = targets
        self.spans[url_id] = start, self.recent_count

    def _discover(self, url_id: int, new: Array) -> None:
        groups = self._url_groups.groups.take(new, axis=0)
        np.add.at(self.folder_sizes, groups[:, DIRECTORY], 1)
        np.add.at(self.sites[:, Site.URLS], groups[:, HOST], 1)
        self.finder[new] = url_id + 1
        self.reach[new] = (self.reach[url_id] if self._url_groups.depth[url_id] else 1) / (len(new) + 3)

    def _read(self, texts: LinkTexts, relevance: float, listed: Array, rows: Array) -> None:
        """Take in the words and the places of some of a page's links, given by their rows."""
        seen = texts.page.seen
        targets = seen.targets.take(rows).astype(np.intp)
        self.sums[targets] = self.sums.take(targets, axis=0) + self._sums(texts, relevance, listed, rows)
        sections = texts.sections()
        before = self.peaks.take(targets, axis=0)
        found = self._peaks(texts, relevance, listed, sections).take(rows, axis=0).astype(np.float16)
        self.peaks[targets] = np.maximum(before, found)
        is_better = found > before
        if len(reworded := is_better[:, Peak.PROMISE].nonzero()[0]):
            self.words[targets[reworded]] = texts.words(rows[reworded])
        if len(rehomed := is_better[:, Peak.HOME].nonzero()[0]):
            beside = np.zeros(len(seen.targets) + 2 * _FARTHEST, np.int32)
            beside[_FARTHEST:-_FARTHEST] = seen.targets + 1
            self.neighbours[targets[rehomed]] = beside.take(rows[rehomed, None] + (NEIGHBOURS + _FARTHEST))
        if sections.names.any():
            self._file(seen, sections, rows, is_better[:, Peak.HOME])
        self._adopt(targets, seen.chosen, relevance + 1 / (2 + len(seen.targets)))  # a short list says more

    def _file(self, seen: Observation, sections: Sections, rows: Array, is_better: Array) -> None:
        """Put links into their sections. A URL moves to that of a better list, unless it would lose its head."""
        host = int(self._url_groups.groups[seen.url_id, HOST])
        groups = (sections.names * 31 + host * 7919) % GROUPS * (sections.names > 0)
        has_head = sections.heads >= 0
        heads = (seen.targets[sections.heads] + 1) * has_head
        held = self.sections.take(seen.targets[rows], axis=0)
        may_move = (held[:, SECTION] == 0) | (is_better & ((held[:, HEAD] == 0) | has_head[rows]))
        moved = rows[may_move & (groups[rows] > 0)]
        self.sections[seen.targets[moved], SECTION] = groups[moved]
        self.sections[seen.targets[moved], HEAD] = heads[moved]
        self.sections[heads[has_head] - 1, OWN_SECTION] = groups[has_head]

    def _sums(self, texts: LinkTexts, relevance: float, listed: Array, rows: Array) -> Array:
        seen = texts.page.seen
        here, there = self._url_groups.groups[seen.url_id], self._url_groups.groups.take(seen.targets[rows], axis=0)
        inside = (there[:, DIRECTORY : TWO_ABOVE + 1] == here[DIRECTORY]).any(axis=1) & (here[PATH_DEPTH] > 0)
        smallness = 1 / (1 + (self.folder_sizes[here[DIRECTORY]] / _SMALL_FOLDER) ** 2)
        sums = np.empty((len(rows), len(Sum)), np.float32)
        sums[:, Sum.READ] = 1
        sums[:, Sum.CONTEXT] = texts.terms[rows, CONTEXT]
        sums[:, Sum.LISTED] = listed[rows]
        sums[:, Sum.SAME_HOST] = there[:, HOST] == here[HOST]
        sums[:, Sum.PART] = inside * (smallness * relevance**0.25)  # even a doubtful page has parts
        sums[:, Sum.BELOW] = inside * relevance
        return sums

    def _peaks(self, texts: LinkTexts, relevance: float, listed: Array, sections: Sections) -> Array:
        self._hints.catch_up()
        anchors, addresses = texts.terms[:, ANCHOR], texts.terms[:, ADDRESS]
        names, stems = texts.mass(self._matcher.named), texts.fit(self._hints.stems)
        in_a_list = listed * (np.count_nonzero(listed) / (len(listed) + _SHORT_LIST))
        length = _FOR_ANCHOR_IDF * np.minimum(1 + texts.weights[:, ANCHOR], _FULL_ANCHOR)
        peaks = np.empty((len(listed), len(Peak)), np.float32)
        peaks[:, Peak.PROMISE] = anchors + np.maximum(texts.affinity[:, ANCHOR], 0) + length
        # The order of a list says more than that of a text, and a table of contents more than a page's few links.
        peaks[:, Peak.HOME] = in_a_list + _HOME_FOR_RELEVANCE * (relevance + _ANY_HOME)
        peaks[:, Peak.SCORE] = texts.scores(relevance)
        peaks[:, Peak.ANCHOR] = anchors
        peaks[:, Peak.TERMS] = terms = np.maximum(anchors, addresses)
        peaks[:, Peak.NAMED] = np.tanh(np.maximum(names[:, ANCHOR], names[:, ADDRESS]) / _NAME_IDF)
        peaks[:, Peak.STEMS] = stems[:, ADDRESS]
        peaks[:, Peak.HUB_WORD] = texts.fit(self._hints.hubs)[:, ANCHOR]
        # In a table of contents, a chapter's sections follow its title.
        fits = np.maximum(terms, np.maximum(stems[:, ANCHOR], stems[:, ADDRESS]))
        peaks[:, Peak.HEADING] = np.convolve(fits, _HEADING)[: len(listed)] * listed
        above, has_head = np.maximum(texts.terms[:, HEADING], stems[:, HEADING])[sections.written], sections.heads >= 0
        peaks[:, Peak.SECTION] = np.maximum(above, _SUBSECTION * has_head * above[sections.heads]) * listed
        peaks[:, Peak.MEMBERS] = np.log1p(np.bincount(sections.heads[has_head], minlength=len(listed))) / 3
        peaks[:, Peak.MEMBER_TERMS] = np.tanh(np.bincount(sections.heads[has_head], fits[has_head], len(listed)))
        return peaks

    def _adopt(self, targets: Array, url_id: int, worth: float) -> None:
        """Make a page one of its targets' parents, in place of the least relevant one if need be."""
        slots = targets * PARENTS + self.parent_worth.take(targets, axis=0).argmin(axis=1)
        slots = slots[self.parent_worth.take(slots) < np.float16(worth)]
        self.parents.put(slots, url_id + 1)
        self.parent_worth.put(slots, worth)


class LinkOutcomes(Checkpointable):
    """How the fetched URLs turned out, summed by what they have in common with those still waiting.

    TRIES is their number, HITS their relevance, and EXPECTED what their links had promised. LEADS says whether
    relevant pages were first found on them, and NOVELTY how many new URLs were.
    """

    checkpointed = ("total", "by_url", "by_parent", "by_host", "by_group", "by_word", "by_text", "probes")

    def __init__(self, url_groups: UrlGroups, evidence: LinkEvidence) -> None:
        self._url_groups, self._evidence = url_groups, evidence
        self.total: Array = np.zeros(_OUTCOMES, np.float32)
        self.by_url: Array = np.zeros((0, _OUTCOMES), np.float32)  # by URL plus 1
        self.by_parent: Array = np.zeros((0, _OUTCOMES), np.float32)  # by URL plus 1, over the page's links
        self.by_host: Array = np.zeros((0, _OUTCOMES), np.float32)
        self.by_group: Array = np.zeros((GROUPS, _OUTCOMES), np.float32)
        self.by_word: Array = np.zeros((0, 2), np.float32)  # hits and tries, by the words of anchors and addresses
        self.by_text: Array = np.zeros((0, 2), np.float32)  # the same, by the words of the pages themselves
        self.probes: Array = np.zeros(0, np.float32)  # by URL plus 1: the tries of the URLs first found on it

    def make_room(self, words: int) -> None:
        self.probes = with_room(self.probes, self._url_groups.count + 1)
        self.by_url = with_room(self.by_url, self._url_groups.count + 1)
        self.by_parent = with_room(self.by_parent, self._url_groups.count + 1)
        self.by_host = with_room(self.by_host, len(self._url_groups.hosts))
        self.by_word, self.by_text = with_room(self.by_word, words), with_room(self.by_text, words)

    @property
    def harvest(self) -> float:
        """The relevant share of the crawl so far, which starts from one in three."""
        return float((self.total[HITS] + 1) / (self.total[TRIES] + 3))

    def add_visit(self, url_id: int, relevance: float, novelty: float) -> None:
        groups = self._url_groups.groups[url_id]
        self.probes[self._evidence.finder[url_id]] += 1
        if not self.by_group[groups[DIRECTORY], TRIES]:
            self._evidence.sites[groups[HOST], Site.TOPIC_FOLDERS] += relevance
        self._add(url_id, np.array([relevance, 1, self._evidence.peaks[url_id, Peak.SCORE], 0, novelty], np.float32))

    def add_to(self, url_id: int, column: int, amount: float) -> None:
        """Correct the outcome of a URL that has been visited."""
        outcome = np.zeros(_OUTCOMES, np.float32)
        outcome[column] = amount
        self._add(url_id, outcome)

    def add_text(self, words: Array, relevance: float) -> None:
        _add_rows(self.by_text, words, np.array([relevance, 1], np.float32))

    def open_parent(self, url_id: int, targets: Array) -> Array:
        """Start a page's row with those of its links that were fetched before it. Returns which are still waiting."""
        outcomes = self.by_url.take(targets + 1, axis=0)
        self.by_parent[url_id + 1] = outcomes.sum(axis=0)
        is_waiting: Array = outcomes[:, TRIES] == 0
        return is_waiting

    def _add(self, url_id: int, outcome: Array) -> None:
        groups = self._url_groups.groups[url_id]
        self.total += outcome
        self.by_url[url_id + 1] += outcome
        self.by_host[groups[HOST]] += outcome
        _add_rows(self.by_group, groups[FOLDER : DIRECTORY + 1], outcome)
        self.by_group[groups[EDITIONS]] += outcome
        self.by_group[self._evidence.sections[url_id, SECTION]] += outcome
        _add_rows(self.by_parent, self._evidence.parents[url_id], outcome)
        _add_rows(self.by_word, self._evidence.words[url_id], outcome[: TRIES + 1])
        self.by_parent[0] = self.by_word[0] = self.by_group[0] = 0  # these rows stand for none


def _add_rows(table: Array, rows: Array, outcome: Array) -> None:
    """Add once to each row, however often it is named. `take` is several times quicker than indexing."""
    table[rows] = np.maximum(table.take(rows, axis=0) + outcome, 0)
