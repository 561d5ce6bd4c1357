"""A cold run goes through the libraries that kgcrawl stands on, in whichever of its processes."""

import os
import re

from tests.crawl.crawling import article
from tests.support.command import kgcrawl
from tests.support.shared import ROOT
from tests.support.site import Site

# Every Python process loads this. It notes the calls of a library's public function, and lets them through.
SPY = """
import functools, importlib.machinery, os, sys

WATCHED = {
    "requests.adapters": "HTTPAdapter.send",
    "trafilatura": "bare_extraction",
    "owlready2": "sync_reasoner",
    "rdflib.graph": "Graph.__init__",
    "networkx.classes.multidigraph": "MultiDiGraph.__init__",
}


def watch(module):
    *owners, name = WATCHED[module.__name__].split(".")
    owner = functools.reduce(getattr, owners, module)
    real = getattr(owner, name)

    @functools.wraps(real)
    def noted(*arguments, **keywords):
        with open(os.environ["SPY_LOG"], "a") as log:
            print(module.__name__.partition(".")[0], file=log)
        return real(*arguments, **keywords)

    setattr(owner, name, noted)


class Finder:
    def find_spec(self, name, path, target=None):
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in WATCHED else None
        if spec:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), watch(module))
        return spec


sys.meta_path.insert(0, Finder())
"""


def test_a_cold_run_calls_each_library_for_its_job(tmp_path, own_home):
    (tmp_path / "sitecustomize.py").write_text(SPY)
    (tmp_path / "cache").mkdir()
    (own_home / "cache" / "text").mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache" / "text").symlink_to(own_home / "cache" / "text")  # word lists, which take long to compile
    env = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)]),
        "SPY_LOG": str(tmp_path / "calls"),
        "KGCRAWL_CACHE": str(tmp_path / "cache"),
    }
    with Site({"/": article("first", ["/next"]), "/next": article("second")}) as site:
        kgcrawl("run", "software", site.url("/"), "--out", tmp_path / "crawl", "--delay", 0, "--workers", 1, env=env)
    calls = (tmp_path / "calls").read_text().split()
    assert calls.count("requests") == len(site.requests) >= 3
    assert calls.count("trafilatura") >= 2
    assert {"owlready2", "rdflib", "networkx"} <= set(calls)


def test_no_import_names_anything_private_of_a_library():
    imports = re.compile(r"^\s*(?:from (?!kgcrawl)\S+ import (?:\([^)]*\)|.*)|import (?!kgcrawl).*)", re.MULTILINE)
    found = [line for file in (ROOT / "kgcrawl").rglob("*.py") for line in imports.findall(file.read_text("utf-8"))]
    assert any("trafilatura" in line for line in found)
    assert [line for line in found if re.search(r"\b_(?!_)", re.sub(r" as \w+|#.*", "", line))] == []
