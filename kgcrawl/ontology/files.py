"""An ontology's file on disk: its usual names, and its bytes, unpacked if it is compressed."""

import io
import os
from pathlib import Path, PurePath
from typing import IO

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.limits import MAX_BYTES, too_large

ENDINGS = (
    *(".owl", ".rdf", ".rdfs", ".xml", ".ttl", ".n3", ".nt", ".owx"),
    *(".ofn", ".omn", ".obo", ".jsonld", ".json", ".skos", ".trig", ".nq"),
)
CATALOG = "catalog-v001.xml"
_PACKED_ENDINGS = (".gz", ".zip", ".xz", ".bz2")
_GZIP, _ZIP, _XZ, _BZIP2 = b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ\0", b"BZh"


def is_ontology_name(path: PurePath) -> bool:
    return _unpacked_name(path).suffix.lower() in ENDINGS and not path.name.startswith(".")


def stem_of(path: PurePath) -> str:
    """`pizza`, of pizza.owl and of pizza.owl.gz."""
    name = _unpacked_name(path)
    return name.stem if name is path or name.suffix.lower() in ENDINGS else name.name


def read_file(path: Path) -> bytes | None:
    """The content of a regular file, or None if there is none."""
    try:
        if not os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it takes any name
            return None
        if path.stat().st_size > MAX_BYTES:
            raise too_large(str(path), MAX_BYTES >> 20, "MB")
        return path.read_bytes()
    except OSError as error:
        raise OntologyError(f"Cannot read {path}: {error.strerror}.") from error


def unpack(data: bytes, path: Path) -> bytes:
    """What gzip, zip, xz or bzip2 data holds, whatever the file is called. Other data comes back as it is."""
    if not data.startswith((_GZIP, _ZIP, _XZ, _BZIP2)):
        return data
    import bz2
    import gzip
    import lzma
    import zipfile
    import zlib

    try:
        stream: IO[bytes] | gzip.GzipFile
        if data.startswith(_ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            stream = archive.open(_main_member(archive.namelist(), stem_of(path)))
        elif data.startswith(_GZIP):
            stream = gzip.open(io.BytesIO(data))  # noqa: SIM115
        else:
            stream = (lzma if data.startswith(_XZ) else bz2).open(io.BytesIO(data))
        with stream:
            content = stream.read(MAX_BYTES + 1)
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise OntologyError(f"it cannot be unpacked ({error}). Download it again, or unpack it yourself.") from error
    if len(content) > MAX_BYTES:
        raise too_large("unpacked, it", MAX_BYTES >> 20, "MB")
    return content


def _main_member(names: list[str], stem: str) -> str:
    """The only ontology in a zip archive, or else the one that is named after it or as WebProtégé names it."""
    files = [name for name in names if not name.endswith("/") and not name.startswith("__MACOSX/")]
    members = [name for name in files if is_ontology_name(PurePath(name)) and PurePath(name).name != CATALOG]
    chosen = [name for name in members if PurePath(name).stem in (stem, "root-ontology")] or members or files
    if len(chosen) == 1 or (chosen and all(PurePath(name).stem == stem for name in chosen)):
        return chosen[0]
    listing = ", ".join(members[:5]) or "no ontology"
    raise OntologyError(f"it is an archive that holds {listing}. Unpack it, and name the main file.")


def _unpacked_name(path: PurePath) -> PurePath:
    return PurePath(path.stem) if path.suffix.lower() in _PACKED_ENDINGS else path
