"""Crawl the example site with the real pipeline."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kgcrawl import api
from kgcrawl.crawl.outcome import Watcher
from kgcrawl.demo.pages import LEXICON
from kgcrawl.demo.site import example_site
from kgcrawl.errors import RecordError
from kgcrawl.hownet.locating import find_hownet, is_url
from kgcrawl.rdf.snapshots import GRAPH_FOLDER
from kgcrawl.settings import Settings
from kgcrawl.store import history
from kgcrawl.store.record import RECORD_FILE, Record, check_usable, is_crawl, sole_writer
from kgcrawl.store.search import INDEX_FILE

_MARK = ".demo"  # holds the address of the example site; only a crawl that began there is ever replaced


def crawl_example(folder: Path, hownet: str | None, watcher: Watcher) -> api.Crawl:
    _require_own(folder)
    source = hownet or os.environ.get("KGCRAWL_HOWNET") or ""
    if is_url(source) or (hownet != "none" and find_hownet(hownet) is None):
        watcher.tell("No HowNet data here, so the demo uses a small model-labelled example lexicon.")
        watcher.tell("For real crawls, `kgcrawl hownet install` downloads HowNet.")
        hownet = str(LEXICON)
    _clear(folder)
    with example_site() as site, _direct():
        (folder / _MARK).write_text(f"{site}/", "utf-8")
        watcher.tell(f"Crawling an example site at {site} for the bundled ontology `software`.")
        return api.run("software", site, folder, Settings(delay=0), hownet=hownet, watcher=watcher)


def _require_own(folder: Path) -> None:
    """A demo's folder in which a user has since crawled is theirs."""
    check_usable(folder)
    if is_crawl(folder):
        with Record(folder) as record:
            runs = sum(run.command == "run" for run in record.runs())
            seed = history.url_row(record, 0).url if history.has_urls(record) else None
        mark = folder / _MARK
        if runs > 1 or not mark.exists() or (seed and not seed.startswith(mark.read_text("utf-8"))):
            raise RecordError(f"{folder} holds a crawl that is not the demo's; give the demo another --out")


def _clear(folder: Path) -> None:
    if is_crawl(folder):
        with sole_writer(folder):
            for own in [*folder.glob(f"{RECORD_FILE}*"), folder / GRAPH_FOLDER, folder / INDEX_FILE]:
                shutil.rmtree(own) if own.is_dir() else own.unlink(missing_ok=True)
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _direct() -> Iterator[None]:
    """A proxy could not reach this machine's loopback address."""
    before = os.environ.get("no_proxy")
    os.environ["no_proxy"] = "127.0.0.1"
    try:
        yield
    finally:
        os.environ.pop("no_proxy") if before is None else os.environ.update(no_proxy=before)
