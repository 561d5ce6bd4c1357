"""What a run is asked to do: its arguments, filled in with the options that the crawl remembers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kgcrawl.fetch.seeds import Seed
from kgcrawl.settings import Scoring, Settings
from kgcrawl.store import history
from kgcrawl.store.record import Record, is_crawl


@dataclass(frozen=True)
class Plan:
    """The inputs and the complete options of one run."""

    ontology: str | Path
    seeds: Sequence[Seed]
    folder: Path
    scoring: Scoring
    hownet: str | None
    settings: Settings


def make_plan(
    ontology: str | Path,
    seeds: Sequence[Seed],
    folder: Path,
    settings: Settings | None = None,
    scoring: Scoring | None = None,
    hownet: str | None = None,
    reset: bool = False,
) -> Plan:
    """An option that is not given stays as the crawl in `folder` has it; or with `reset`, returns to its default."""
    stored_settings, stored_scoring = Settings(), Scoring()
    if is_crawl(folder) and not reset:
        with Record(folder) as record:
            stored_settings = (history.last_settings(record) or stored_settings).lasting
            stored_scoring = history.last_scoring(record)
            hownet = hownet or history.last_hownet(record)
    scoring, settings = (scoring or Scoring()).over(stored_scoring), (settings or Settings()).over(stored_settings)
    return Plan(ontology, seeds, folder, scoring, hownet, settings)
