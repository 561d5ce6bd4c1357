"""A focused web crawler whose topic is an OWL ontology."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kgcrawl.errors import KgcrawlError
from kgcrawl.version import __version__

if TYPE_CHECKING:
    from kgcrawl.api import Crawl, align, check, new, run
    from kgcrawl.classifier.evaluation import evaluate
    from kgcrawl.classifier.recipe import Recipe, Splits
    from kgcrawl.classifier.training import train
    from kgcrawl.crawl.outcome import Progress, Watcher
    from kgcrawl.fetch.seeds import read_seeds
    from kgcrawl.settings import Scoring, Settings
    from kgcrawl.store.rows import Page

__all__ = [
    "Crawl",
    "KgcrawlError",
    "Page",
    "Progress",
    "Recipe",
    "Scoring",
    "Settings",
    "Splits",
    "Watcher",
    "__version__",
    "align",
    "check",
    "evaluate",
    "new",
    "read_seeds",
    "run",
    "train",
]

# Each name is imported when it is first used, so that commands and workers start quickly.
_HOMES = {
    "api": ("Crawl", "align", "check", "new", "run"),
    "classifier.evaluation": ("evaluate",),
    "classifier.recipe": ("Recipe", "Splits"),
    "classifier.training": ("train",),
    "crawl.outcome": ("Progress", "Watcher"),
    "settings": ("Scoring", "Settings"),
    "store.rows": ("Page",),
    "fetch.seeds": ("read_seeds",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"kgcrawl.{module}"), name)
    raise AttributeError(f"module 'kgcrawl' has no attribute {name!r}")
