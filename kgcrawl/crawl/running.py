"""Start, resume or refresh a crawl: check the inputs, open the record, and set the engine going."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

from kgcrawl.crawl import criteria as rules
from kgcrawl.crawl import failure_report
from kgcrawl.crawl.downloader import Downloader, Logins
from kgcrawl.crawl.engine import Engine
from kgcrawl.crawl.judging import judge_anew
from kgcrawl.crawl.loop import crawl
from kgcrawl.crawl.outcome import Outcome, Watcher
from kgcrawl.crawl.plan import Plan
from kgcrawl.crawl.recorder import reason_of_page
from kgcrawl.crawl.refresh import Refresher
from kgcrawl.crawl.state import CrawlState
from kgcrawl.errors import RecordError, SettingsError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.scope import Scope
from kgcrawl.fetch.seeds import Seed, parse_seed
from kgcrawl.fetch.urls import origin, without_route
from kgcrawl.relevance.strategy import Criteria, Strategy
from kgcrawl.settings import Settings, run_json
from kgcrawl.store import history
from kgcrawl.store.record import Record, check_usable, create, is_crawl, sole_writer
from kgcrawl.store.rows import Run, StoredScoring
from kgcrawl.store.totals import failed_urls
from kgcrawl.store.writer import Writer
from kgcrawl.text.vocabulary import Vocabulary
from kgcrawl.version import __version__

_SCOPE = ("same_site", "allow", "deny", "max_depth")


def run(plan: Plan, downloader: Downloader, watcher: Watcher) -> Outcome:
    """Every input is checked before the folder is touched, and every argument before HowNet is downloaded."""
    settings = plan.settings
    Scope((), settings.same_site, settings.allow, settings.deny)  # it refuses a bad pattern
    check_usable(plan.folder)
    with ExitStack() as held:
        record = _open_record(plan.folder, held) if is_crawl(plan.folder) else None
        watcher.stage("Reading the ontology")
        ontology = rules.read_ontology(plan.ontology, plan.scoring, watcher.tell)
        seeds = [*plan.seeds, *map(parse_seed, ontology.seeds)]
        if not seeds and not (record and history.has_urls(record)):
            raise SettingsError("there is no seed to start from; give a URL, --seeds FILE, or kg:seed in the ontology")
        rules.check(ontology, plan.scoring, record)
        downloader.open(_logins(seeds))
        watcher.stage("Opening HowNet")
        hownet = rules.hownet_for_crawling(plan.hownet, record, watcher.tell)
        watcher.stage(f"Building the topic from {len(ontology.concepts):,} concepts")
        criteria = rules.new_criteria(ontology, hownet, plan.scoring, record)
        record = record or _create_record(plan.folder, criteria, held)
        writer, earlier_runs = Writer(record), record.runs()
        state = _resume(record, writer, criteria, settings, watcher)
        with record.transaction():
            number = writer.begin_run("run", run_json(settings, plan.hownet), plan.scoring.to_json())
            engine = Engine(state, writer, downloader, number, watcher.tell)
            _fill_frontier(engine, seeds, earlier_runs)
        outcome = crawl(engine, watcher)
        if outcome is Outcome.NO_PAGE:
            raise failure_report.no_page_error(engine)
        for line in chain(failure_report.failed_seeds(engine), failure_report.failed_sites(engine)):
            watcher.tell(line)
        return outcome


def refresh(
    folder: Path, given: Settings | None, seeds: Sequence[Seed], hownet: str | None, watcher: Watcher
) -> Outcome:
    """The scope and the languages are the crawl's own. `seeds` only lend their logins, which are never stored."""
    with ExitStack() as held:
        record = _open_record(folder, held)
        stored = (history.last_settings(record) or Settings()).lasting
        fixed = {name: getattr(stored, name) for name in (*_SCOPE, "language")}
        settings = replace((given or Settings()).over(stored), max_pages=None, **fixed)
        downloader = held.enter_context(Downloader(settings))
        downloader.open(_logins(seeds))
        watcher.stage("Loading the crawl")
        criteria = rules.stored_criteria(record, hownet)
        writer, state = Writer(record), CrawlState(record, criteria)
        state.catch_up()
        with record.transaction():
            number = writer.begin_run("refresh", settings.to_json(), criteria.scoring.to_json())
            refresher = Refresher(state, writer, downloader, number, watcher.tell)
            watcher.tell(f"Revisiting {refresher.queue():,} URLs.")
        outcome = crawl(refresher, watcher)
        if refresher.turned_away:
            notice = "a maintenance page, a bot check or the like"
            watcher.tell(f"Pages that stay as they were, since their site gave {notice}: {refresher.turned_away:,}.")
        for line in failure_report.failed_sites(refresher):
            watcher.tell(line)
        if outcome is Outcome.TIME:
            watcher.tell(f"Stopped because {outcome.description}.")
        return outcome


def _logins(seeds: Sequence[Seed]) -> Logins:
    return {origin(seed.url): seed.credentials for seed in seeds if seed.credentials}


def _open_record(folder: Path, held: ExitStack) -> Record:
    if is_crawl(folder):  # or else Record says what is wrong
        held.enter_context(sole_writer(folder))
    return held.enter_context(Record(folder))


def _create_record(folder: Path, criteria: Criteria, held: ExitStack) -> Record:
    # A strategy refuses what it cannot work with. Without terms, making one costs nothing.
    Strategy(replace(criteria, topic=replace(criteria.topic, terms={})), Vocabulary())
    folder.mkdir(parents=True, exist_ok=True)
    held.enter_context(sole_writer(folder))
    if is_crawl(folder):
        raise RecordError(f"another run has just made a crawl in {folder}; run this again to go on with it")
    create(folder, StoredScoring(0, criteria.scoring.to_json(), criteria.topic.to_json(), criteria.classifier, 0))
    return held.enter_context(Record(folder))


def _resume(record: Record, writer: Writer, criteria: Criteria, settings: Settings, watcher: Watcher) -> CrawlState:
    """The crawl's state, with whatever has changed since the last run applied to its pages."""
    watcher.stage("Loading the crawl")
    before, changed = history.last_settings(record), rules.changes(record, criteria)
    if before:
        watcher.tell(f"Resuming {record.folder}.")
        if different := settings.lasting.changes_from(before.lasting):
            watcher.tell(f"Changed since the last run: {'; '.join(different)}.")
    if changed:
        watcher.tell(f"Judging the stored pages again, for a change of {'; '.join(changed)}.")
    must_relearn = bool(changed) and not rules.teaches_the_same(record, criteria)
    with record.transaction():
        writer.note_kept()
        if before and before.language != settings.language:
            must_relearn |= _apply_languages(record, writer, settings)
        state = CrawlState(record, criteria, afresh=must_relearn)
        writer.set_scoring(criteria.scoring.to_json(), criteria.topic.to_json(), criteria.classifier)
        if changed or must_relearn:
            watcher.stage("Judging the stored pages")
            judge_anew(state, writer)
    watcher.stage("Learning from the stored links")
    state.catch_up()
    return state


def _apply_languages(record: Record, writer: Writer, settings: Settings) -> bool:
    """Give the stored pages the reasons that --language now calls for, and return whether any changed."""
    changed = []
    for url_id, language, is_duplicate in history.page_languages(record):
        row, reason = history.url_row(record, url_id), reason_of_page(settings, language, is_duplicate)
        if (row.reason == Reason.OTHER_LANGUAGE) != (reason is Reason.OTHER_LANGUAGE):
            changed.append(row._replace(reason=reason and reason.value))
    writer.save_urls(changed)
    return bool(changed)


def _fill_frontier(engine: Engine, seeds: Sequence[Seed], earlier_runs: list[Run]) -> None:
    """With the seeds, the URLs that earlier runs left, and those that are worth asking for again."""
    settings, url_filter, table, record = engine.settings, engine.filter, engine.table, engine.state.record
    last_run = next((run for run in reversed(earlier_runs) if run.command == "run"), None)
    before = Settings.from_json(last_run.settings) if last_run else settings
    has_new_seeds = url_filter.add_seeds(seed.url if settings.render else without_route(seed.url) for seed in seeds)
    if before.max_depth is None and settings.max_depth is not None:
        # While there is no limit, a shorter way to a fetched page is not worth following up.
        url_filter.shortened += sorted(url_filter.visited, reverse=True)
    engine.recorder.pass_on_shortcuts()
    if gave_nothing := last_run is not None and last_run.outcome == Outcome.NO_PAGE:  # that may have been put right
        for url_id in failed_urls(record):
            url_filter.visited.discard(url_id)
            table.set_reason(url_id, Reason.WAITING)
    starts = {seed: table.destination(seed) for seed in table.seeds()}
    junk = {end for end in starts.values() if table.reasons[end] in history.PASSING_JUNK}
    for seed, end in starts.items():
        if gave_nothing or end in junk:
            url_filter.forget_redirects(seed)
    has_same_scope = all(getattr(before, name) == getattr(settings, name) for name in _SCOPE)
    is_same_program = last_run is not None and last_run.version == __version__
    url_filter.fill_frontier(scope_has_changed=has_new_seeds or not (has_same_scope and is_same_program))
    url_filter.fetch_again(junk)
    if settings.render:
        url_filter.fetch_again(history.unrendered_shells(record))
    if last_run and any(run.command == "refresh" and run.id > last_run.id for run in earlier_runs):
        engine.state.strategy.exhaustion.dry = 0  # the links that it found deserve their chance
    engine.save()
