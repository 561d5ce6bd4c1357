import re

from kgcrawl.crawl.outcome import Outcome
from kgcrawl.fetch.reasons import Reason
from kgcrawl.store.schema import FORMAT_VERSION, SCHEMA
from tests.support.shared import ROOT


def first_column(page, heading):
    section = (ROOT / "docs" / page).read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    return sorted(re.findall(r"^\| `([\w-]+)` \|", section, re.MULTILINE))


def test_the_manual_has_every_reason_outcome_and_table():
    assert first_column("crawling.md", "Reasons") == sorted(Reason)
    assert first_column("crawling.md", "Why a run stops") == sorted(Outcome)
    tables = sorted(re.findall(r"CREATE TABLE (\w+)", SCHEMA))
    assert first_column("record.md", f"Format version {FORMAT_VERSION}") == tables
