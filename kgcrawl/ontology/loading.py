"""Load an ontology. With a warm cache no parser is imported."""

import gc
import math
import os
import re
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kgcrawl.errors import OntologyError, SettingsError
from kgcrawl.ontology.cache import Entry, fingerprint, recall, remember
from kgcrawl.ontology.limits import out_of_memory
from kgcrawl.ontology.model import Ontology, gc_paused
from kgcrawl.paths import bundled

REASONING_SECONDS = 40.0


def load_ontology(source: str | Path, reason: bool = True, alignment: Path | None = None) -> Ontology:
    """Read a file, or the bundled ontology of that name, with its imports, and classify it.

    The corrections in `alignment` apply, or else those in the alignment file beside it.
    """
    path = ontology_path(source)
    ontology = _load(path, str(source), _reasoning_seconds() if reason else 0.0, alignment)
    if path.parent != bundled("ontologies") or alignment:
        return ontology
    # Nothing can lie beside a bundled ontology, so `align` and `suggest` write into the current folder.
    additions = {"corrections": Path(f"{path.stem}-alignment.owl"), "terms": Path(f"{path.stem}-terms.ttl")}
    notes = [
        f"This is the bundled ontology as it comes. To use your {what}, name {file} instead."
        for what, file in additions.items()
        if file.is_file()
    ]
    return replace(ontology, notes=(*ontology.notes, *notes)) if notes else ontology


def _load(path: Path, source: str, seconds: float, alignment: Path | None) -> Ontology:
    key = fingerprint("ontology", path, source, seconds, alignment, bundled("ontologies"))
    with suppress(OntologyError):
        if entry := recall(key):
            return Ontology.from_json(entry.text)

    try:
        entry = _read(path, source, seconds, alignment)
    except MemoryError:
        raise out_of_memory(source) from None
    remember(key, entry)
    gc.collect()  # with nothing of the reading left, its memory goes back to the system
    return Ontology.from_json(entry.text)


@gc_paused()
def _read(path: Path, source: str, seconds: float, alignment: Path | None) -> Entry:
    from kgcrawl.ontology.building import build
    from kgcrawl.ontology.imports import read_closure

    closure = read_closure(path, alignment)
    ontology, retry_at = build(closure, source, seconds)
    return Entry(ontology.to_json(), retry_at, closure.inputs)


def bundled_names() -> list[str]:
    """The ontologies that come with kgcrawl and can be a topic."""
    return sorted(path.stem for path in bundled("ontologies").glob("*.ttl") if path.stem != "kg")


def ontology_path(source: str | Path) -> Path:
    """A file of that name comes before a bundled ontology, and a bundled ontology before a folder."""
    path = os.path.expanduser(source)  # noqa: PTH111 - unlike Path's, these functions take any name
    if os.path.isfile(path):  # noqa: PTH113
        return Path(path).resolve()
    if str(source) in [*bundled_names(), "kg"]:
        return bundled("ontologies") / f"{source}.ttl"
    if str(source).lower().startswith(("http:/", "https:/")):
        raise OntologyError("The ontology is given as an address, not a file. Save it and give its path.")
    problem = "is not a file" if os.path.exists(path) else "does not exist"  # noqa: PTH110
    is_words = not re.search(r"[/\\]|\.\w{0,6}$", str(source))
    words = shlex.quote(str(source)) if is_words else "WORD"
    raise OntologyError(
        f"The ontology {source} {problem}. Give a file, or one of: {', '.join(bundled_names())}."
        f" To make one from a few words: kgcrawl new topic.ttl {words} ..."
    )


def _reasoning_seconds() -> float:
    text = os.environ.get("KGCRAWL_REASONING_SECONDS", "").strip()
    with suppress(ValueError):
        if 0 <= (seconds := float(text or REASONING_SECONDS)) < math.inf:
            return min(seconds, 86400.0)
    raise SettingsError(f"KGCRAWL_REASONING_SECONDS is {text!r}. Give a number of seconds, such as 300.")
