"""How a crawl stands."""

from dataclasses import dataclass
from pathlib import Path

from kgcrawl.settings import Scoring, Settings
from kgcrawl.store.history import last_settings
from kgcrawl.store.record import Record, is_running
from kgcrawl.store.rows import Run
from kgcrawl.store.totals import Totals, revisit_counts, totals
from kgcrawl.topic.model import Topic


@dataclass(frozen=True)
class Status:
    """What `kgcrawl status` shows."""

    ontology: str
    concepts: int  # in the topic
    reasoning: str  # the step that held
    hownet: str | None
    strategy: str
    totals: Totals
    running: bool
    last_run: Run | None
    revisits: dict[str, int]  # what the last run found, if it was a refresh
    options: list[str]  # those that the next run will remember, as on a command line


def status_of(folder: Path | str) -> Status:
    with Record(folder) as record, record.transaction():
        stored, last = record.scoring(), next(reversed(record.runs()), None)
        topic = Topic.from_json(stored.topic)
        scoring, settings = Scoring.from_json(stored.settings), last_settings(record) or Settings()
        return Status(
            ontology=topic.ontology.source,
            concepts=len(topic.weights),
            reasoning=topic.ontology.reasoning,
            hownet=topic.hownet,
            strategy=scoring.strategy,
            totals=totals(record),
            running=last is not None and last.ended is None and is_running(record.folder),
            last_run=last,
            revisits=revisit_counts(record, last.id) if last else {},
            options=settings.lasting.arguments() + scoring.arguments(),
        )
