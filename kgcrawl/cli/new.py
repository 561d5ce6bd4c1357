"""`kgcrawl new`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.cli.output import counted, show, tell

if TYPE_CHECKING:
    from kgcrawl.authoring.new import NewConcept

_MOST_LINES = 40


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The ontology to write, such as security.ttl.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD]...", help="The subject, then its parts. Commas add synonyms.", show_default=False
        ),
    ] = None,
    outline: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="OUTLINE", help="An indented outline, a Markdown list, or a sheet saved as CSV."
        ),
    ] = None,
) -> None:
    """Write a first ontology from a few words, an outline or a sheet. No file is ever replaced.

    \b
    Examples:
      kgcrawl new security.ttl "web security" "firewall, 防火墙" "cross-site scripting, XSS"
      kgcrawl new birds.owl --from birds.csv
    """
    from kgcrawl.authoring.new import new as write

    made = write(file, words or (), outline)
    for note in made.notes:
        tell(note)
    for _, line in zip(range(_MOST_LINES), _tree(made.concepts), strict=False):
        show(line)
    if len(made.concepts) > _MOST_LINES:
        show("...")
    tell()
    tell(f"Wrote {made.file}, with {counted(len(made.concepts), 'concept')}. Crawl with it:")
    tell(f"  kgcrawl run {shlex.quote(str(made.file))} URL")


def _tree(concepts: "tuple[NewConcept, ...]") -> Iterator[str]:
    """In the order of the input, so that it can be compared with it."""
    children: dict[str, list[NewConcept]] = {}
    for concept in concepts:
        for parent in concept.parents or [""]:
            children.setdefault(parent, []).append(concept)
    stack = [(0, root) for root in reversed(children[""])]
    while stack:
        depth, concept = stack.pop()
        yield "  " * depth + concept.label + (f" ({', '.join(concept.synonyms)})" if concept.synonyms else "")
        stack += [(depth + 1, child) for child in reversed(children.get(concept.iri, []))]
