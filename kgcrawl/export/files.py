"""Export a crawl to a file or a stream."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from pyoxigraph import RdfFormat, serialize

from kgcrawl.errors import ExportError
from kgcrawl.export.catalog import CATALOG_FILE, write_catalog
from kgcrawl.export.formats import Format, chosen_format
from kgcrawl.export.owl import write_owl
from kgcrawl.export.tables import write_jsonl, write_table
from kgcrawl.ontology.model import Ontology
from kgcrawl.ontology.proposals import ALIGNMENT, SUGGESTIONS
from kgcrawl.paths import replacing
from kgcrawl.rdf.snapshots import GRAPH_FOLDER
from kgcrawl.rdf.triples import quads
from kgcrawl.rdf.turtle import iri
from kgcrawl.store.additions import is_kept
from kgcrawl.store.pages import pages
from kgcrawl.store.record import RECORD_FILE, Record, is_crawl
from kgcrawl.topic.model import Topic
from kgcrawl.vocabulary import PREFIXES, crawl_iri

_RDF_FORMATS = {Format.TURTLE: RdfFormat.TURTLE, Format.NQUADS: RdfFormat.N_QUADS, Format.JSONLD: RdfFormat.JSON_LD}
_OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
_START_BYTES = 1 << 16
_OF_A_CRAWL = (RECORD_FILE, f"{RECORD_FILE}-wal", f"{RECORD_FILE}-shm", "record.lock", GRAPH_FOLDER)


def export(folder: Path | str, format: str | None, output: Path | str | IO[bytes], *, relevant: bool = False) -> None:
    """Write a crawl, even a running one, as it is at one moment. A file appears whole or not at all.

    A name that ends in .gz is compressed. An `owl` file gets a catalog beside it. `relevant` keeps only the relevant
    pages that are not duplicates, as `owl` always does.
    """
    path = Path(output) if isinstance(output, str | Path) else None
    chosen = chosen_format(format, path)
    if relevant and chosen in _RDF_FORMATS:
        raise ExportError("--relevant is for jsonl, csv and warc; for part of the graph, use a CONSTRUCT query")
    with Record(folder) as record:
        job = _Export(record, chosen, relevant or chosen is Format.OWL)
        if path:
            job.write_file(path)
        else:
            job.write(cast(IO[bytes], output))


@dataclass(frozen=True)
class _Export:
    record: Record
    format: Format
    only_kept: bool

    @cached_property
    def ontology(self) -> Ontology:
        return Topic.from_json(self.record.scoring().topic).ontology

    def write_file(self, path: Path) -> None:
        _check_output(path, self.ontology)
        compress = path.suffix.lower() == ".gz"
        with _writing(path) as stream:
            if compress and self.format is not Format.WARC:
                with gzip.GzipFile("", "wb", 6, stream) as packed:
                    self.write(cast(IO[bytes], packed))
            else:
                self.write(stream, compress)
            if self.format is Format.OWL and not _is_device(path):
                write_catalog(path.parent, self.ontology.documents)

    def write(self, stream: IO[bytes], compress_records: bool = False) -> None:
        with self.record.transaction():
            chosen = filter(is_kept, pages(self.record)) if self.only_kept else pages(self.record)
            if self.format in _RDF_FORMATS:
                self._write_graph(stream, _RDF_FORMATS[self.format])
            elif self.format is Format.WARC:
                from kgcrawl.export.warc import write_warc

                write_warc(self.record, chosen, stream, compress_records)
            elif self.format is Format.OWL:
                write_owl(self.record, self.ontology, chosen, stream)
            else:
                (write_jsonl if self.format is Format.JSONL else write_table)(self.record, chosen, stream)

    def _write_graph(self, stream: IO[bytes], syntax: RdfFormat) -> None:
        own = {prefix: iri(namespace)[1:-1] for prefix, namespace in self.ontology.prefixes.items()}
        serialize(quads(self.record), stream, syntax, prefixes=own | PREFIXES)


def _check_output(path: Path, ontology: Ontology) -> None:
    try:
        real = path.resolve()
    except RuntimeError:
        raise ExportError(f"{path} is a link that leads back to itself; give --output another name") from None
    if any(part.name.lower() in _OF_A_CRAWL and is_crawl(part.parent) for part in (real, *real.parents)):
        raise ExportError(f"{path} is part of a crawl; give --output another name")
    if real.name == CATALOG_FILE or real in map(Path, ontology.documents.values()):
        raise ExportError(f"{path} belongs to the crawl's ontology; give --output another name")
    if real.is_dir():
        raise ExportError(f"{path} is a folder; give --output the name of a file")
    if real.is_file() and _is_for_editing(real):
        raise ExportError(f"{path} is from `align` or `suggest`, and may hold your work; give --output another name")


def _is_for_editing(path: Path) -> bool:
    """Such a file names itself near its start. An export may name one too, but names its crawl as well."""
    if path.suffix.lower() in (".jsonl", ".csv", ".warc"):
        return False
    with suppress(OSError), path.open("rb") as file:
        start = file.read(_START_BYTES).decode("latin-1")
        return (ALIGNMENT in start or SUGGESTIONS in start) and crawl_iri("") not in start
    return False


@contextmanager
def _writing(path: Path) -> Iterator[IO[bytes]]:
    try:
        if _is_device(path):
            with path.open("ab") as stream:
                yield stream
        else:
            with replacing(path.resolve()) as scratch, scratch.open("wb") as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ExportError(f"cannot write {path} ({error.strerror or error}); check its folder and the disk") from error


def _is_device(path: Path) -> bool:
    """Such as /dev/stdout or a named pipe, which must not be replaced, even where the shell has made it a file."""
    return path.as_posix().startswith(_OPEN_FILES) or (path.exists() and not path.is_file())
