"""The catalog: a crawl at one moment, held in memory so that any list or count is quick."""

import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from kgcrawl.fetch.urls import host
from kgcrawl.server.concepts import Concepts
from kgcrawl.settings import Scoring
from kgcrawl.store import history, judgements, listing
from kgcrawl.store.changes import Revision, descends_from, revision_of
from kgcrawl.store.record import Record, is_running
from kgcrawl.store.rows import Run
from kgcrawl.store.totals import Totals, totals
from kgcrawl.topic.model import Topic


class Entry(NamedTuple):
    """A page, as a list shows it."""

    id: int
    first_visit: int
    url: str
    host: str
    title: str
    language: str
    reason: str | None
    relevance: float
    kept: bool
    about: tuple[str, ...]
    named: tuple[str, ...]  # every concept that it names, best first


@dataclass(frozen=True)
class Catalog:
    """The pages and counts of a crawl. It never changes; `read_catalog` makes the next one from it."""

    concepts: Concepts
    strategy: str
    budget: int | None = None
    revision: Revision | None = None  # None until pages have been read
    lineage: int = 0  # grows when the topic, or the record itself, is replaced
    runs: list[Run] = field(default_factory=list)
    running: bool = False
    totals: Totals = field(default_factory=lambda: Totals(0, 0, 0, {}))
    marks: dict[str, bool] = field(default_factory=dict)  # by URL, the newest first
    first_visits: list[int] = field(default_factory=list)
    by_url: dict[str, Entry] = field(default_factory=dict)
    ranked: list[Entry] = field(default_factory=list)  # the most relevant first
    direct: Counter[str] = field(default_factory=Counter)  # the kept pages that name each concept
    inherited: Counter[str] = field(default_factory=Counter)  # that name it, or any below it

    @property
    def scoring(self) -> int:
        return self.revision.scoring if self.revision else 0

    @property
    def last_mark(self) -> int:
        return self.revision.mark if self.revision else 0

    @cached_property
    def kept(self) -> list[Entry]:
        return [entry for entry in self.ranked if entry.kept]

    @cached_property
    def languages(self) -> Counter[str]:
        return Counter(entry.language for entry in self.ranked if entry.language)

    @cached_property
    def hosts(self) -> Counter[str]:
        return Counter(entry.host for entry in self.ranked)

    @cached_property
    def gaps(self) -> list[str]:
        return [iri for iri in self.concepts.topic.weights if not self.inherited[iri]]

    def naming(self, concepts: Iterable[str]) -> list[Entry]:
        """The kept pages that name any of the concepts. Those that are about one come first."""
        wanted = set(concepts)
        entries = [entry for entry in self.kept if not wanted.isdisjoint(entry.named)]
        return sorted(entries, key=lambda entry: wanted.isdisjoint(entry.about))


def read_catalog(folder: Path, old: Catalog | None = None) -> Catalog:
    """The crawl as it is now. Only the pages that are new or have changed since `old` are read."""
    with Record(folder) as record, record.transaction():
        revision, runs = revision_of(record), record.runs()
        running = bool(runs) and runs[-1].ended is None and is_running(folder)
        if old and (old.revision, old.runs) == (revision, runs):
            return old if old.running == running else replace(old, running=running)
        old = _starting_point(old, record, revision)
        settings = history.last_settings(record)
        return replace(
            _with_new_pages(old, record),
            budget=settings.max_pages if settings else None,
            revision=revision,
            runs=runs,
            running=running,
            totals=totals(record),
            marks=_marks(record),
        )


def _marks(record: Record) -> dict[str, bool]:
    """The newest first. A mark on a page that has since proved to be a copy stands at the copy that stays."""
    holding = {history.url_row(record, url_id).url: mark for url_id, mark in judgements.marks(record).items()}
    return {url: holding[url] for url in listing.marks(record) if url in holding} | holding


def _starting_point(old: Catalog | None, record: Record, revision: Revision) -> Catalog:
    """The old catalog if it can be brought up to date, and otherwise an empty one."""
    earlier = old.revision if old and old.revision and descends_from(record, old.revision) else None
    if old and earlier and earlier.scoring == revision.scoring:
        return old
    stored = record.scoring()
    topic, strategy = Topic.from_json(stored.topic), Scoring.from_json(stored.settings).strategy
    if old and earlier and old.concepts.topic == topic:
        return replace(old, strategy=strategy)
    return Catalog(Concepts(topic), strategy, lineage=old.lineage + 1 if old else 0)


def _with_new_pages(old: Catalog, record: Record) -> Catalog:
    rows, outdated_urls = listing.listed_pages(record, old.revision)
    new, by_url = list(map(_entry, rows)), old.by_url.copy()
    outdated = [by_url.pop(url) for url in outdated_urls if url in by_url]
    by_url.update((entry.url, entry) for entry in new)
    unchanged = [entry for entry in old.ranked if entry.url not in outdated_urls]

    # Most pages that are judged again stay as they were, and need not be counted again.
    change = Counter(entry.named for entry in new if entry.kept)
    change.subtract(entry.named for entry in outdated if entry.kept)
    direct, inherited = old.direct.copy(), old.inherited.copy()
    for named, pages in change.items():
        if pages:
            direct.update(dict.fromkeys(named, pages))
            inherited.update(dict.fromkeys(old.concepts.with_ancestors(named), pages))
    return replace(
        old,
        first_visits=old.first_visits + listing.first_visits(record, old.revision.visit if old.revision else 0),
        by_url=by_url,
        ranked=sorted(unchanged + new, key=lambda entry: (-entry.relevance, entry.id)),
        direct=+direct,
        inherited=+inherited,
    )


def _entry(row: Any) -> Entry:
    visit, first_visit, url, title, language, reason, relevance, kept, about, named = row
    return Entry(
        id=visit,
        first_visit=first_visit,
        url=url,
        host=sys.intern(host(url)),
        title=title,
        language=sys.intern(language),
        reason=reason,
        relevance=relevance,
        kept=bool(kept),
        about=_iris(about) if kept else (),
        named=_iris(named),
    )


def _iris(lines: str | None) -> tuple[str, ...]:
    return tuple(map(sys.intern, lines.split("\n"))) if lines else ()
