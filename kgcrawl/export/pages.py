"""Pages as data: JSON Lines, CSV, passages, and a folder of Markdown files."""

import json
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from kgcrawl.mentions.model import Mention
from kgcrawl.paths import replacing
from kgcrawl.rdf.spreadsheet import write_csv
from kgcrawl.rdf.terms import timestamp
from kgcrawl.store.pages import markdown_of, text_of
from kgcrawl.store.passages import annotated_passages
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page

# The text is left out: a spreadsheet's cell holds 32,767 characters.
_CSV_COLUMNS = (
    *("url", "title", "language", "relevance", "relevant", "concepts", "description", "published", "fetched_at"),
    *("status", "media_type", "depth", "pagerank", "reason", "duplicate_of", "label", "probability"),
    *("modified", "mark"),
)
_FRONT_MATTER = (
    *("url", "title", "language", "description", "published", "modified", "fetched_at"),
    *("relevance", "relevant", "concepts", "reason", "duplicate_of"),
)
# JSON allows these as they are, but YAML does not, some readers take them for the end of a line, and a terminal for a
# command.
_BETTER_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_READABLE_BYTES = 100  # of a file's name
_HASH_DIGITS = 16


def write_jsonl(record: Record, pages: Iterable[Page], stream: IO[bytes]) -> None:
    for page in pages:
        mentions = [
            {"concept": concept, "score": score, "terms": [{"term": term, "count": count} for term, count in terms]}
            for concept, score, terms in page.concepts
        ]
        content = {"mentions": mentions, "text": text_of(record, page.id), "markdown": markdown_of(record, page.id)}
        stream.write(f"{_json(_fields(page) | content)}\n".encode())


def write_table(record: Record, pages: Iterable[Page], stream: IO[bytes]) -> None:
    rows = (row | {"concepts": " ".join(row["concepts"])} for row in map(_fields, pages))
    write_csv(stream, _CSV_COLUMNS, ([row[column] for column in _CSV_COLUMNS] for row in rows))


def write_passages(record: Record, pages: Iterable[Page], stream: IO[bytes]) -> None:
    for page in pages:
        for passage in annotated_passages(record, page.id):
            line = {
                "url": page.url,
                "title": page.title,
                "language": page.language,
                "position": passage.position,
                "start": passage.start,
                "end": passage.start + len(passage.text),
                "headings": passage.headings,
                "text": passage.text,
                "mentions": list(map(_mention_fields, passage.mentions)),
            }
            stream.write(f"{_json(line)}\n".encode())


def write_markdown(record: Record, pages: Iterable[Page], folder: Path) -> None:
    """A file for each page, with YAML front matter. JSON is YAML too, and cannot be broken out of."""
    for page in pages:
        fields = _fields(page)
        front_matter = "".join(f"{name}: {_yaml(fields[name])}\n" for name in _FRONT_MATTER)
        document = f"---\n{front_matter}---\n\n{markdown_of(record, page.id).rstrip()}\n"
        with replacing(folder / markdown_name(page.url)) as scratch:
            scratch.write_bytes(document.encode())


def markdown_name(url: str) -> str:
    """The URL's letters and digits, and its hash, so that the name is the same in every export and is no other's."""
    readable = re.sub(r"[\W_]+", "-", unquote(url.partition("://")[2]))
    readable = readable.encode()[:_READABLE_BYTES].decode(errors="ignore").strip("-")
    return f"{readable}-{sha256(url.encode()).hexdigest()[:_HASH_DIGITS]}.md"


def _fields(page: Page) -> dict[str, Any]:
    return {
        "url": page.url,
        "title": page.title,
        "language": page.language,
        "relevance": page.relevance,
        "relevant": page.relevant,
        "mark": page.mark,
        "concepts": page.about,
        "description": page.description,
        "published": page.published or None,
        "modified": page.modified or None,
        "fetched_at": timestamp(page.fetched_at),
        "status": page.status,
        "media_type": page.media_type,
        "depth": page.depth,
        "pagerank": page.pagerank,
        "reason": page.reason,
        "duplicate_of": page.duplicate_of,
        "label": page.label,
        "probability": page.probability,
    }


def _mention_fields(mention: Mention) -> dict[str, Any]:
    return {name: value for name, value in mention._asdict().items() if value is not None}


def _json(value: object) -> str:
    return _BETTER_ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def _yaml(value: object) -> str:
    """YAML 1.1 would read the number 1e-05 as text."""
    return f"{value:.6f}" if isinstance(value, float) else _json(value)
