"""The named queries, and where the text of a query comes from."""

import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from kgcrawl.errors import QueryError
from kgcrawl.paths import bundled
from kgcrawl.rdf import parts

_LIMIT_FOR_SERVERS = re.compile(r"^ *LIMIT \d+ +# for servers.*\n", re.MULTILINE)
# What each reads besides the core. Working that out takes a third of a second; a test checks the answers.
_PARTS = {
    "by-reason": (parts.REASONS,),
    "by-sememe": (parts.SENSES,),
    "changes": (parts.REVISITS,),
    "coverage": (parts.NAMES,),
    "evidence": (parts.MENTIONS,),
    "failures": (parts.REASONS, parts.ATTEMPTS),
    "hubs": (parts.LINK_TARGETS,),
    "links": (parts.LINKS, parts.REASONS),
    "pagerank": (parts.PAGERANKS,),
    "passages": (parts.PASSAGES,),
    "reasons": (parts.REASONS,),
    "relations": (parts.PASSAGES,),
    "senses": (parts.SENSES,),
    "together": (parts.PASSAGES,),
}


@dataclass(frozen=True)
class NamedQuery:
    """One of the files in queries/."""

    name: str
    description: str
    text: str

    @property
    def unlimited_text(self) -> str:
        """Without the LIMIT that keeps its answer to what a server will send."""
        return _LIMIT_FOR_SERVERS.sub("", self.text)


@cache
def named_queries() -> dict[str, NamedQuery]:
    texts = {path.stem: path.read_text("utf-8") for path in sorted(bundled("queries").glob("*.rq"))}
    return {name: NamedQuery(name, text.partition("\n")[0].lstrip("# "), text) for name, text in texts.items()}


def parts_of_named(text: str) -> tuple[parts.Part, ...] | None:
    """The parts of the graph that a query reads besides the core, if it is a named one."""
    names = (named.name for named in named_queries().values() if text in (named.text, named.unlimited_text))
    return next((_PARTS.get(name, ()) for name in names), None)


def query_text(source: str | Path) -> str:
    """The SPARQL that a user means by a name, a file or text. It reads files, so it is not for a server's input."""
    named = named_queries()
    if source in named:
        return named[str(source)].unlimited_text
    # Unlike Path.exists, this takes text that is too long to be a file's name. A pipe is a file too.
    if isinstance(source, Path) or (os.path.exists(source) and not os.path.isdir(source)):  # noqa: PTH110, PTH112
        return _read(Path(source))
    if source.endswith((".rq", ".sparql")) and "{" not in source:
        raise QueryError(f"there is no file {source}")
    if not re.search(r"[\s{<]", source.strip()):
        near = "".join(f"did you mean {name}? " for name in get_close_matches(source, named, n=1))
        raise QueryError(
            f"{source!r} is not a named query, a file or SPARQL; {near}`kgcrawl query --list` has the names"
        )
    return source


def _read(path: Path) -> str:
    from w3lib.encoding import read_bom

    try:
        data = path.read_bytes()
        return data.decode(read_bom(data)[0] or "utf-8").removeprefix("\ufeff").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise QueryError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise QueryError(f"cannot read {path}: {error.strerror}") from error
