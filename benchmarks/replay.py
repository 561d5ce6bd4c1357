"""Run kgcrawl against the recorded webs of ../shared, and score it by what the server saw."""

import json
import lzma
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from kgcrawl.paths import cache_folder

SHARED = Path(__file__).resolve().parents[2] / "shared"
CACHE = Path(os.environ.get("KGCRAWL_BENCHMARKS") or cache_folder("benchmarks"))
WEBS = SHARED / "webs"
HOWNET = SHARED / "hownet" / "resources.zip"


@dataclass(frozen=True)
class Task:
    name: str
    web: str
    kind: str  # "crawl" or "verdict"
    budget: int
    ontology: Path
    seeds: Path
    relevant: frozenset[str]
    unsure: frozenset[str] = frozenset()  # pages that could go either way
    focus: tuple[str, ...] = ()
    held_out: bool = False  # whether nothing is tuned to it

    @property
    def options(self) -> list[str]:
        return [word for concept in self.focus for word in ("--focus", concept)]

    def recall(self, requested: list[str], after: int | None = None) -> float:
        """Every request costs one, a repeat or a miss too."""
        return len(self.relevant.intersection(requested[: after or self.budget])) / len(self.relevant)

    def f1(self, kept: set[str]) -> float:
        return 2 * len(kept & self.relevant) / (len(kept - self.unsure) + len(self.relevant))

    def precision(self, kept: set[str]) -> float:
        """The share of the kept pages that are relevant or unsure."""
        return len(kept & (self.relevant | self.unsure)) / max(1, len(kept))


def task(name: str | Path) -> Task:
    """A task of ../shared by its name, or any other by its folder."""
    folder = WEBS / "tasks" / name
    facts = json.loads((folder / "task.json").read_text())
    own_web = CACHE / "webs" / f"{facts['web']}.tar.xz"
    return Task(
        folder.name,
        str(own_web) if own_web.exists() else facts["web"],
        facts["kind"],
        facts["budget"],
        _unpacked(folder / facts.get("ontology", "topic.ttl")),
        folder / "seeds.txt",
        _urls(folder / "relevant.txt"),
        _urls(folder / "unsure.txt"),
        tuple(facts.get("focus", ())),
        facts.get("held_out", False),
    )


def _urls(file: Path) -> frozenset[str]:
    return frozenset(file.read_text().split() if file.exists() else ())


def _unpacked(file: Path) -> Path:
    if file.suffix != ".xz":
        return file
    unpacked = CACHE / "ontologies" / file.stem
    if not unpacked.exists():
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        unpacked.write_bytes(lzma.decompress(file.read_bytes()))
    return unpacked


def web_name(web: str) -> str:
    """A web is given by its name in ../shared, or by its archive's path."""
    return Path(web).name.removesuffix(".tar.xz")


def tasks() -> list[Task]:
    return [task(folder.name) for folder in sorted((WEBS / "tasks").iterdir())]


@cache
def replay_module() -> SimpleNamespace:
    """../shared/webs/replay.py, whose `load(web)` maps each URL to its content type and body."""
    return SimpleNamespace(**runpy.run_path(str(WEBS / "replay.py")))  # an import would leave bytecode there


@dataclass
class Server:
    log: Path
    scratch: Path
    _read: int = 0

    def take_requests(self) -> list[str]:
        """The URLs requested since the last call, without robots.txt."""
        urls = self.log.read_text().splitlines()
        new, self._read = urls[self._read :], len(urls)
        return new

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def crawl(
        self, which: Task, *options: object, budget: int | None = None, folder: Path | None = None
    ) -> tuple[list[str], Path]:
        """Run or resume a task with default settings and no delay. Returns the requests, and the crawl's folder."""
        folder = folder or self.new_folder()
        where = ("--seeds", which.seeds, "--out", folder, "--max-pages", budget or which.budget, "--delay", 0)
        kgcrawl("run", which.ontology, *where, *which.options, *options)
        return self.take_requests(), folder


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="kgcrawl-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def serving(web: str, latency: float = 0.0) -> Iterator[Server]:
    """The recorded webs have a fixed port, so only one can be served at a time."""
    with scratch() as folder:
        log, ready = folder / "requests.log", folder / "ready"
        command = [sys.executable, WEBS / "replay.py", "serve", web, "--log", log, "--ready", ready]
        with subprocess.Popen([*command, "--latency", str(latency)], stdout=subprocess.DEVNULL) as process:
            try:
                while not ready.exists():
                    if process.poll() is not None:
                        raise RuntimeError(f"the server for {web} did not start; is port 8480 in use?")
                    time.sleep(0.05)
                yield Server(log, folder)
            finally:
                process.terminate()


def command_line(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "kgcrawl", *map(str, arguments)]


def environment() -> dict[str, str]:
    return os.environ | {"KGCRAWL_HOWNET": str(HOWNET), "no_proxy": "*"}


def kgcrawl(*arguments: object) -> str:
    done = subprocess.run(command_line(*arguments), env=environment(), capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(f"kgcrawl {arguments[0]} failed: {done.stderr}")
    return done.stdout
