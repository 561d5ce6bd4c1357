"""`kgcrawl status`."""

import shlex
import time
from typing import TYPE_CHECKING

from kgcrawl.cli import options
from kgcrawl.cli.output import counted, show, show_json, show_table

if TYPE_CHECKING:
    from kgcrawl.store.status import Status


def status(folder: options.CrawlFolder, as_json: options.AsJson = False) -> None:
    """Show how a crawl stands, and why URLs were not fetched or not kept.

    \b
    Example:
      kgcrawl status software-crawl
    """
    from kgcrawl.fetch.reasons import Reason
    from kgcrawl.store.status import status_of

    found = status_of(folder)
    if as_json:
        show_json(found)
        return
    totals = found.totals
    for name, value in (
        (
            "Ontology",
            f"{found.ontology}, {counted(found.concepts, 'concept')} in the topic, reasoning: {found.reasoning}",
        ),
        ("HowNet", found.hownet or "none: labels alone"),
        ("Strategy", found.strategy),
        ("Options", shlex.join(found.options) or "the defaults"),
        ("State", _state(found)),
        ("Requested", f"{totals.requested:,}"),
        ("Pages", f"{totals.pages:,}"),
        ("Relevant", f"{totals.relevant:,} (harvest {totals.harvest:.0%})"),
        ("Frontier", f"{totals.waiting:,}"),
        *([("Refresh", ", ".join(f"{n:,} {outcome}" for outcome, n in found.revisits.items()))] * bool(found.revisits)),
    ):
        show(f"{name:<10} {value}")
    if totals.reasons:
        show()
        rows = ((reason, f"{count:,}", Reason(reason).description) for reason, count in totals.reasons.items())
        show_table(("reason", "URLs", "meaning"), rows)


def _state(found: "Status") -> str:
    from kgcrawl.crawl.outcome import Outcome

    if found.last_run is None:
        return "not started"
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(found.last_run.started))
    if found.running:
        return f"running since {started}"
    why = Outcome(found.last_run.outcome or Outcome.CUT_OFF).description
    return f"the {found.last_run.command} of {started} stopped because {why}"
