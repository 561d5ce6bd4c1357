"""Crawl small sites, and read what came of it."""

import random
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import kgcrawl
from kgcrawl.crawl import running
from kgcrawl.crawl.downloader import Downloader
from kgcrawl.crawl.plan import make_plan
from kgcrawl.crawl.url_table import UrlTable
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.seeds import parse_seed
from kgcrawl.relevance.url_groups import UrlGroups
from kgcrawl.store.record import Record
from tests.support.command import command_line
from tests.support.site import Reply, page

ONTOLOGY = Path(__file__).with_name("databases.ttl")
SETTINGS = kgcrawl.Settings(delay=0, workers=1)
SCORING = kgcrawl.Scoring(reasoning=False, link_threshold=0)
QUICK = ("--delay", 0, "--workers", 1, "--no-reasoning", "--link-threshold", 0)
SHORT_RESTS = Limits(first_backoff_seconds=0.02)
_WORDS = (
    "anchor apple badger barrel basket beacon bridge butter candle canyon carpet castle cellar cherry chimney copper "
    "cotton desert dragon falcon feather forest garden ginger glacier hammer harbour honey island jacket kettle ladder "
    "lantern lemon marble meadow mirror needle onion orchard paddle pebble pepper pillow rabbit ribbon saddle timber"
)


def prose(name, on_topic=True):
    """Text that no other name gives."""
    choose, words = random.Random(str(name)).choices, _WORDS.split()
    subject = "The database and its query language hold" if on_topic else "The cupboard holds"
    return " ".join(f"{subject} {' '.join(choose(words, k=5))}." for _ in range(8))


def article(name, links=(), on_topic=True, head=""):
    title = f"Database {name}" if on_topic else f"Cupboard {name}"
    return page(title, prose(name, on_topic), dict.fromkeys(links, "more"), head)


def tree(size, fan=3):
    """Pages /0 to /size-1, of which /0 is the root and every third is off topic."""
    children = {n: [f"/{c}" for c in range(n * fan + 1, min(size, n * fan + fan + 1))] for n in range(size)}
    return {f"/{n}": article(n, links, n % 3 != 2) for n, links in children.items()}


def text_file(text):
    return Reply(text, headers={"Content-Type": "text/plain"})


def sitemap(urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return Reply(f'<?xml version="1.0"?><{root}>{entries}</{root}>', headers={"Content-Type": "application/xml"})


def in_turn(*answers):
    """A page that gives each answer once, and then the last for ever. None drops the connection."""
    left = list(answers)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def crawl(folder, *seeds, ontology=ONTOLOGY, scoring=SCORING, told=None, limits=None, **settings):
    """The API has no limits to set, so a crawl that needs them enters just below it."""
    watcher = kgcrawl.Watcher(tell=([] if told is None else told).append)
    settings = replace(SETTINGS, **settings)
    if limits is None:
        return kgcrawl.run(ontology, seeds, folder, settings, scoring, watcher=watcher)
    plan = make_plan(ontology, list(map(parse_seed, seeds)), folder, settings, scoring)
    with Downloader(plan.settings, limits) as downloader:
        running.run(plan, downloader, watcher)
    return kgcrawl.Crawl(folder)


@contextmanager
def started(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command_line(*arguments), **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def table_of(urls):
    table = UrlTable(UrlGroups())
    for url in urls:
        table.add(url, url, 1, 0, 0)
    table.index_new()
    return table


def sql(folder, query):
    with Record(folder) as record:
        return record.db.execute(query).fetchall()


def reasons(result, site):
    """The reason of each of a site's paths, once the record, `status` and SPARQL are seen to agree on them all."""
    recorded = dict(sql(result.folder, "SELECT url, reason FROM urls WHERE reason NOT NULL"))
    in_graph = {str(row["url"]): row["reason"] for row in result.query("by-reason")}
    assert in_graph == recorded
    assert sum(result.status().totals.reasons.values()) == len(recorded)
    return {url.removeprefix(site.origin): reason for url, reason in recorded.items()}


def by_path(result, site):
    return {found.url.removeprefix(site.origin): found for found in result.pages()}


def asked(site):
    return [path for path in site.requests if path != "/robots.txt"]


def outcome(result):
    return result.status().last_run.outcome


def verdicts(result):
    """Each page's relevance, once the graph is seen to have the same."""
    recorded = {found.url: round(found.relevance, 3) for found in result.pages()}
    rows = result.query("SELECT ?page ?relevance { ?page a kg:Page ; kg:relevance ?relevance }")
    assert len(rows) == len(recorded)
    assert all(abs(recorded[str(row["page"])] - float(row["relevance"])) < 0.002 for row in rows)
    return recorded
