"""Start, resume or refresh a crawl."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from kgcrawl.crawl import criteria as rules
from kgcrawl.crawl import troubles
from kgcrawl.crawl.answers import Logins
from kgcrawl.crawl.courier import Courier
from kgcrawl.crawl.crawler import Crawler
from kgcrawl.crawl.judging import judge_anew
from kgcrawl.crawl.loop import crawl
from kgcrawl.crawl.outcome import Outcome, Watcher
from kgcrawl.crawl.refresher import Refresher
from kgcrawl.crawl.state import CrawlState
from kgcrawl.errors import RecordError, SettingsError
from kgcrawl.fetch.agent import checked_user_agent
from kgcrawl.fetch.scope import Scope
from kgcrawl.fetch.seeds import Seed, parse_seed
from kgcrawl.fetch.urls import origin
from kgcrawl.relevance.strategy import Criteria, Strategy
from kgcrawl.settings import Scoring, Settings
from kgcrawl.store import history
from kgcrawl.store.record import Record, check_usable, create, is_crawl, sole_writer
from kgcrawl.store.rows import StoredScoring
from kgcrawl.store.writer import Writer
from kgcrawl.text.vocabulary import Vocabulary

_WORTH_TELLING = 5000  # visits


@dataclass(frozen=True)
class Plan:
    ontology: str | Path
    seeds: Sequence[Seed]
    folder: Path
    scoring: Scoring = field(default_factory=Scoring)
    hownet: str | None = None


def run(plan: Plan, courier: Courier, watcher: Watcher) -> Outcome:
    """Every input is checked before the folder is touched, and every argument before HowNet is downloaded."""
    settings = courier.settings
    Scope((), settings.same_site, settings.allow, settings.deny)
    if settings.user_agent is not None:
        checked_user_agent(settings.user_agent)
    check_usable(plan.folder)
    with ExitStack() as held:
        record = _opened(plan.folder, held) if is_crawl(plan.folder) else None
        ontology = rules.read_ontology(plan.ontology, plan.scoring, watcher.tell)
        seeds = [*plan.seeds, *map(parse_seed, ontology.seeds)]
        if not seeds and not (record and history.has_urls(record)):
            raise SettingsError("there is no seed to start from; give a URL, --seeds FILE, or kg:seed in the ontology")
        rules.check(ontology, plan.scoring, record)
        criteria = rules.new_criteria(
            ontology, rules.hownet_for_crawling(plan.hownet, record, watcher.tell), plan.scoring
        )
        courier.open(_logins(seeds))
        record = record or _created(plan.folder, criteria, held)
        writer, before = Writer(record), history.last_settings(record)
        state = _resumed(record, writer, criteria, settings, watcher)
        with record.transaction():
            number = writer.begin_run("run", settings.to_json(), plan.scoring.to_json())
            crawler = Crawler(state, writer, courier, number)
            crawler.begin((seed.url for seed in seeds), before)
        outcome = crawl(crawler, watcher.progress)
        if outcome is Outcome.NO_PAGE:
            raise troubles.no_page_error(crawler)
        troubles.tell_of_seeds(crawler, watcher.tell)
        troubles.tell_of_sites(crawler, watcher.tell)
        return outcome


def refresh(folder: Path, settings: Settings, seeds: Sequence[Seed], hownet: str | None, watcher: Watcher) -> Outcome:
    """`seeds` only lend their credentials, which are never stored."""
    settings = replace(settings, max_pages=None)
    with Record(folder) as record, sole_writer(folder), Courier(settings) as courier:
        courier.open(_logins(seeds))
        writer, state = Writer(record), CrawlState(record, rules.stored_criteria(record, hownet))
        state.catch_up()
        with record.transaction():
            number = writer.begin_run("refresh", settings.to_json(), state.strategy.criteria.scoring.to_json())
            refresher = Refresher(state, writer, courier, number)
            watcher.tell(f"Revisiting {refresher.queue():,} URLs.")
        outcome = crawl(refresher, watcher.progress)
        troubles.tell_of_sites(refresher, watcher.tell)
        if outcome is Outcome.TIME:
            watcher.tell(f"Stopped because {outcome.description}.")
        return outcome


def _logins(seeds: Sequence[Seed]) -> Logins:
    return {origin(seed.url): seed.credentials for seed in seeds if seed.credentials}


def _opened(folder: Path, held: ExitStack) -> Record:
    held.enter_context(sole_writer(folder))
    return held.enter_context(Record(folder))


def _created(folder: Path, criteria: Criteria, held: ExitStack) -> Record:
    if criteria.classifier or criteria.scoring.strategy != "adaptive":
        Strategy(criteria, Vocabulary())  # it refuses what it cannot work with
    folder.mkdir(parents=True, exist_ok=True)
    held.enter_context(sole_writer(folder))
    if is_crawl(folder):
        raise RecordError(f"another run has just made a crawl in {folder}; run this again to go on with it")
    create(folder, StoredScoring(0, criteria.scoring.to_json(), criteria.topic.to_json(), criteria.classifier, 0))
    return held.enter_context(Record(folder))


def _resumed(record: Record, writer: Writer, criteria: Criteria, settings: Settings, watcher: Watcher) -> CrawlState:
    before = history.last_settings(record)
    changed = rules.changes(record, criteria)
    state = CrawlState(record, criteria, afresh=bool(changed) and not rules.teaches_the_same(record, criteria))
    if before:
        watcher.tell(f"Resuming {record.folder}.")
    if before and (different := settings.changes_from(before)):
        watcher.tell(f"Changed since the last run: {'; '.join(different)}.")
    if changed:
        watcher.tell(f"Judging the stored pages again, for a change of {'; '.join(changed)}.")
    with record.transaction():
        writer.set_scoring(criteria.scoring.to_json(), criteria.topic.to_json(), criteria.classifier)
        if changed:
            judge_anew(state, writer)
    if record.version()[1] - state.strategy.last_visit > _WORTH_TELLING:
        watcher.tell("Learning again from the stored links, before the first request.")
    state.catch_up()
    return state
