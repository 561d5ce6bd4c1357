"""Export a crawl to a file, a folder or a stream."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from pyoxigraph import RdfFormat, serialize

from kgcrawl.errors import ExportError
from kgcrawl.export.catalog import CATALOG_FILE
from kgcrawl.export.owl import gather_imports, write_owl
from kgcrawl.export.pages import markdown_name, write_jsonl, write_markdown, write_passages, write_table
from kgcrawl.export.request import Format, PageFilter, chosen_format
from kgcrawl.ontology.model import ALIGNMENT, SUGGESTIONS, Ontology
from kgcrawl.paths import replacing
from kgcrawl.rdf.loading import whole_graph
from kgcrawl.rdf.snapshots import GRAPH_FOLDER
from kgcrawl.rdf.sparql import is_prefix
from kgcrawl.rdf.terms import iri
from kgcrawl.store.record import RECORD_FILE, Record, is_crawl
from kgcrawl.store.search import INDEX_FILE
from kgcrawl.store.selection import Selection
from kgcrawl.topic.model import Topic
from kgcrawl.vocabulary import PREFIXES, crawl_iri

_RDF_FORMATS = {Format.TURTLE: RdfFormat.TURTLE, Format.NQUADS: RdfFormat.N_QUADS, Format.JSONLD: RdfFormat.JSON_LD}
_PAGE_WRITERS = {Format.JSONL: write_jsonl, Format.CSV: write_table, Format.PASSAGES: write_passages}
_OF_KEPT_PAGES = (Format.OWL, Format.PASSAGES)
_OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
_START_BYTES = 1 << 16
_GZIP_LEVEL = 6
_OF_A_CRAWL = (RECORD_FILE, f"{RECORD_FILE}-wal", f"{RECORD_FILE}-shm", "record.lock", GRAPH_FOLDER, INDEX_FILE)


def export(
    folder: Path | str,
    format: str | None,
    output: Path | str | IO[bytes],
    *,
    relevant: bool = False,
    since: str | date | None = None,
    language: str | Iterable[str] = (),
) -> list[str]:
    """Write a crawl, even a running one, as it is at one moment, and give any warnings.

    A file appears whole or not at all, and is compressed if its name ends in .gz. `markdown` writes a folder.
    `relevant` leaves only the kept pages, as `owl` and `passages` always do.
    """
    path = Path(output) if isinstance(output, str | Path) else None
    chosen, page_filter = chosen_format(format, path), PageFilter.of(relevant, since, language)
    if chosen in _RDF_FORMATS and page_filter != PageFilter():
        option = "--relevant" if relevant else "--language" if since is None else "--since"
        raise ExportError(f"{option} is for exports of pages; for part of the graph, use a CONSTRUCT query")
    if chosen is Format.MARKDOWN and not path:
        raise ExportError("markdown is a file for each page; give --output the name of a folder")
    with Record(folder) as record, record.transaction():
        job = _Export(record, chosen, replace(page_filter, only_kept=relevant or chosen in _OF_KEPT_PAGES))
        if path:
            (job.write_folder if chosen is Format.MARKDOWN else job.write_file)(path)
        else:
            job.write(cast(IO[bytes], output))
    return job.warnings


@dataclass(frozen=True)
class _Export:
    """One export of an open record."""

    record: Record
    format: Format
    filter: PageFilter
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def ontology(self) -> Ontology:
        return Topic.from_json(self.record.scoring().topic).ontology

    def write_folder(self, folder: Path) -> None:
        _check_outside_crawls(folder)
        if folder.exists() and not folder.is_dir():
            raise ExportError(f"{folder} is a file, and markdown needs a folder; give --output another name")
        with _explaining(folder):
            folder.mkdir(exist_ok=True)
            write_markdown(self.record, self.filter.pages(self.record), folder)
            if self.filter.only_kept:
                self._remove_pages_no_longer_kept(folder)

    def _remove_pages_no_longer_kept(self, folder: Path) -> None:
        """An earlier export to this folder wrote their files, which would go on calling them relevant."""
        everything = Selection(self.record)
        dropped = everything.page_urls().difference(url for _, url in everything.kept_pages())
        for url in dropped:
            (folder / markdown_name(url)).unlink(missing_ok=True)

    def write_file(self, path: Path) -> None:
        _check_output(path, self.ontology)
        compress = path.suffix.lower() == ".gz"
        with _explaining(path), _writing(path) as stream:
            if compress and self.format is not Format.WARC:
                with gzip.GzipFile("", "wb", _GZIP_LEVEL, stream) as packed:
                    self.write(cast(IO[bytes], packed))
            else:
                self.write(stream, compress)
            if self.format is Format.OWL and not _is_device(path):
                self.warnings.extend(gather_imports(self.ontology, path))

    def write(self, stream: IO[bytes], compress_records: bool = False) -> None:
        if self.format in _RDF_FORMATS:
            own = {name: iri(start).value for name, start in self.ontology.prefixes.items() if is_prefix(name)}
            serialize(whole_graph(self.record), stream, _RDF_FORMATS[self.format], prefixes=own | PREFIXES)
        elif self.format is Format.WARC:
            from kgcrawl.export.warc import write_warc

            write_warc(self.record, self.filter.pages(self.record), stream, compress_records)
        elif self.format is Format.OWL:
            write_owl(self.record, self.ontology, self.filter.pages(self.record), stream)
        else:
            _PAGE_WRITERS[self.format](self.record, self.filter.pages(self.record), stream)


def _check_outside_crawls(path: Path) -> None:
    try:
        real = path.resolve()
    except RuntimeError:
        raise ExportError(f"{path} is a link that leads back to itself; give --output another name") from None
    if any(part.name.lower() in _OF_A_CRAWL and is_crawl(part.parent) for part in (real, *real.parents)):
        raise ExportError(f"{path} is part of a crawl; give --output another name")


def _check_output(path: Path, ontology: Ontology) -> None:
    _check_outside_crawls(path)
    real = path.resolve()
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
    if _is_device(path):
        with path.open("ab") as stream:
            yield stream
    else:
        with replacing(path.resolve()) as scratch, scratch.open("wb") as stream:
            yield stream


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ExportError(f"cannot write {path} ({error.strerror or error}); check its folder and the disk") from error


def _is_device(path: Path) -> bool:
    """Such as /dev/stdout or a named pipe, which must not be replaced, even where the shell has made it a file."""
    return path.as_posix().startswith(_OPEN_FILES) or (path.exists() and not path.is_file())
