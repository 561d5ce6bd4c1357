"""Protégé's `catalog-v001.xml`, which says where the ontologies that a file imports are."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from kgcrawl.errors import ExportError
from kgcrawl.paths import replacing

CATALOG_FILE = "catalog-v001.xml"
_NAMESPACE = "urn:oasis:names:tc:entity:xmlns:xml:catalog"
_EMPTY = f'<catalog xmlns="{_NAMESPACE}" prefer="public">\n</catalog>'
_ORIGINAL_ID = "Added by kgcrawl"
_COPY_ID = "Copied by kgcrawl"


def write_catalog(folder: Path, documents: Mapping[str, str | Path], copies: Mapping[str, Path] | None = None) -> Path:
    """Map ontology IRIs to files in the folder's catalog. An entry that someone else made is left as it is.

    One of the `copies` never takes the place of an original, which the user may go on to edit.
    """
    path = (folder / CATALOG_FILE).resolve()
    catalog = _read(path)
    before = catalog.toxml()
    entries = {entry.getAttribute("name"): entry for entry in catalog.getElementsByTagNameNS("*", "uri")}
    for files, kind in ((documents, _ORIGINAL_ID), (copies or {}, _COPY_ID)):
        for iri, document in files.items():
            entry = entries.get(iri) or _new_entry(catalog, iri, kind)
            if entry.getAttribute("id") in (kind, _COPY_ID):
                entry.setAttribute("id", kind)
                entry.setAttribute("uri", _reference(Path(document).resolve(), folder.resolve()))
    if catalog.toxml() != before:
        with replacing(path) as scratch:
            scratch.write_bytes(catalog.toxml("UTF-8") + b"\n")
    return path


def _read(path: Path) -> minidom.Document:
    try:
        catalog = minidom.parseString(path.read_bytes() if path.exists() else _EMPTY)
    except (ExpatError, ValueError) as error:
        raise ExportError(f"{path} cannot be read as XML ({error}); mend it or write to another folder") from error
    if _root(catalog).localName != "catalog":
        raise ExportError(f"{path} is not an XML catalog; move it or write to another folder")
    return catalog


def _root(catalog: minidom.Document) -> minidom.Element:
    assert catalog.documentElement is not None
    return catalog.documentElement


def _new_entry(catalog: minidom.Document, iri: str, kind: str) -> minidom.Element:
    root = _root(catalog)
    entry = catalog.createElementNS(root.namespaceURI, f"{root.prefix}:uri" if root.prefix else "uri")
    entry.setAttribute("id", kind)
    entry.setAttribute("name", iri)
    root.appendChild(catalog.createTextNode("    "))
    root.appendChild(entry)
    root.appendChild(catalog.createTextNode("\n"))
    return entry


def _reference(document: Path, folder: Path) -> str:
    """Relative when the file is near, so that a project can be moved whole."""
    near = folder if folder.parent == Path(folder.anchor) else folder.parent
    if document.is_relative_to(near):
        return quote(os.fsencode(Path(os.path.relpath(document, folder)).as_posix()))
    return document.as_uri()
