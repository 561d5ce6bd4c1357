"""Results kept on disk for as long as the files that they came from stay the same."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.files import is_ontology_name, read_file
from kgcrawl.paths import cache_folder, code_digest, replacing

_ABSENT = "absent"
_MAX_ENTRIES = 400


@dataclass
class Inputs:
    """Every file and folder that a result depends on, present or not, each with a fingerprint."""

    files: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)

    def read(self, path: Path) -> bytes | None:
        """The content of a regular file, or None if there is none."""
        data = read_file(path)
        self.files[str(path)] = _ABSENT if data is None else hashlib.sha256(data).hexdigest()
        return data

    def neighbours(self, folder: Path) -> list[Path]:
        """The files of a folder that may be ontologies."""
        stamps = {}
        with suppress(OSError):
            for path in sorted(folder.iterdir()):
                with suppress(OSError):
                    if is_ontology_name(path) and path.is_file():
                        stamps[path] = _stamp(path)
        self.folders[str(folder)] = fingerprint(*stamps.values())
        return list(stamps)

    def unchanged(self) -> bool:
        now = Inputs()
        for path in self.files:
            now.read(Path(path))
        for folder in self.folders:
            now.neighbours(Path(folder))
        return now == self


@dataclass(frozen=True)
class Entry:
    """A cached result, with the time at which it is to be made again, if any, and what it depends on."""

    text: str
    expires: float | None = None
    inputs: Inputs = field(default_factory=Inputs)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def recall(key: str) -> Entry | None:
    """A damaged, stale or unreadable entry is only a miss."""
    with suppress(OSError, ValueError, KeyError, TypeError, OntologyError):
        head, _, text = _path(key).read_text("utf-8", "surrogatepass").partition("\n")
        fields = json.loads(head)
        entry = Entry(text, fields["expires"], Inputs(**fields["inputs"]))
        fresh = entry.expires is None or time.time() < entry.expires
        if fresh and fields["length"] == len(text) and entry.inputs.unchanged():
            return entry
    return None


def remember(key: str, entry: Entry) -> None:
    """A cache that cannot be written costs time and nothing else."""
    head = json.dumps({"expires": entry.expires, "length": len(entry.text), "inputs": vars(entry.inputs)})
    with suppress(OSError):
        path = _path(key)
        with replacing(path) as scratch:
            scratch.write_text(f"{head}\n{entry.text}", "utf-8", "surrogatepass")
        for old in sorted(path.parent.glob("*.jsonl"), key=lambda file: file.stat().st_mtime)[:-_MAX_ENTRIES]:
            old.unlink()


def _path(key: str) -> Path:
    return cache_folder("ontologies") / f"{fingerprint(code_digest('ontology'), key)[:40]}.jsonl"


def _stamp(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return path.name, status.st_size, status.st_mtime_ns
