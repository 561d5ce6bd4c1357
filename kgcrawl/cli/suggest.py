"""`kgcrawl suggest`."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import counted, show, show_json, show_table, tell
from kgcrawl.errors import OntologyError, SettingsError

if TYPE_CHECKING:
    from kgcrawl.api import Crawl
    from kgcrawl.authoring.suggest import Suggestions
    from kgcrawl.authoring.suggestion_file import Suggestion
    from kgcrawl.ontology.model import Ontology

_TOP, _TOP_APPLIED = 50, 10
_PAIRS_SHOWN = 10
_KEYS = "y add, n never propose again, s add as a synonym of the parent, p choose the parent, Enter skip, q end"


def suggest(
    folder: options.CrawlFolder,
    terms: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TERM]...", help="With --apply: only these of the suggestions.", show_default=False),
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", help=f"How many terms. Default: {_TOP}, or {_TOP_APPLIED} with --apply.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Add them to the ontology, in NAME-terms.ttl.")] = False,
    review: Annotated[bool, typer.Option("--review", help="Choose by keys which of them to add.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write them here as OWL classes, to edit and import.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Propose terms that the relevant pages use and the ontology lacks, and pairs that it does not relate.

    \b
    Examples:
      kgcrawl suggest music-crawl
      kgcrawl suggest music-crawl --review
      kgcrawl suggest music-crawl --apply cello "bass guitar"
      kgcrawl suggest music-crawl --top 20 --out suggestions.owl
    """
    from kgcrawl.api import Crawl
    from kgcrawl.authoring.suggest import MOST_SUGGESTIONS
    from kgcrawl.authoring.suggestion_file import place_for_accepted

    if terms and not apply:
        raise SettingsError(f"to add {terms[0]!r} to the ontology, give --apply too")
    if review and (apply or as_json):
        raise SettingsError("--review asks about each term, and goes with neither --apply nor --json")
    if top is None:
        top = MOST_SUGGESTIONS if terms else _TOP_APPLIED if apply else _TOP
    crawl = Crawl(folder)
    if apply or review:
        out = place_for_accepted(crawl.topic.ontology, out and out.expanduser())
    found = crawl.suggest(top, None if apply or review else out)
    if review:
        _accept(crawl, *_reviewed(found.suggestions, crawl.topic.ontology), out)
        return
    if apply:
        found = replace(found, suggestions=_named(terms, found.suggestions) if terms else found.suggestions, pairs=())
    if as_json:
        show_json(found)
    else:
        _show(found)
    tell(f"{counted(len(found.suggestions), 'term')}, from {found.pages_read:,} of {found.relevant:,} relevant pages.")
    if apply:
        _accept(crawl, found.suggestions, (), out)
    elif out:
        tell(f"Open {out} in Protégé and delete what you do not want. Import it into your ontology, or try it first:")
        tell(f"  {_rescore(folder, out)}")
    elif found.suggestions:
        tell("--review asks which to add to the ontology, and --apply adds the best; --out FILE writes them as OWL.")


def _show(found: "Suggestions") -> None:
    if found.suggestions:
        rows = ((s.term, s.pages, s.parent_label, s.parent_by, s.examples[0]) for s in found.suggestions)
        show_table(("term", "pages", "likely parent", "by", "example"), rows)
    if found.pairs:
        show()
        show("Often named together, and not related in the ontology")
    for pair in found.pairs[:_PAIRS_SHOWN]:
        show(f"  {pair.first_label} + {pair.second_label}: {counted(pair.passages, 'passage')}, such as in {pair.url}")
        show(f"    “{pair.quotation}”")
    if len(found.pairs) > _PAIRS_SHOWN:
        show(f"  ... {len(found.pairs) - _PAIRS_SHOWN:,} more; --json gives them all")


def _named(terms: Sequence[str], suggestions: "Sequence[Suggestion]") -> "tuple[Suggestion, ...]":
    from kgcrawl.text.words import join, words

    by_term = {join(words(suggestion.term)): suggestion for suggestion in suggestions}
    for term in terms:
        if join(words(term)) not in by_term:
            raise SettingsError(f"{term!r} is not among the suggestions; `kgcrawl suggest` without --apply lists them")
    return tuple(by_term[join(words(term))] for term in terms)


def _reviewed(suggestions: "Sequence[Suggestion]", ontology: "Ontology") -> "tuple[list[Suggestion], list[Suggestion]]":
    """The accepted and the rejected. However the review ends, the answers so far count."""
    accepted: list[Suggestion] = []
    rejected: list[Suggestion] = []
    tell(f"Keys: {_KEYS}.")
    try:
        for number, suggestion in enumerate(suggestions, 1):
            place = "a synonym of" if suggestion.is_synonym else "under"
            show()
            show(f"{number}/{len(suggestions)}  {suggestion.term}  ({place} {suggestion.parent_label})")
            show(f"  “{suggestion.quotation}”")
            show(f"  on {counted(suggestion.pages, 'page')}, such as {suggestion.examples[0]}")
            while (key := _key()) not in ("y", "n", "s", "p", "q", ""):
                tell(f"Keys: {_KEYS}.")
            if key == "q":
                break
            if key == "n":
                rejected.append(suggestion)
            elif key == "p":
                accepted.append(_with_chosen_parent(suggestion, ontology))
            elif key:
                accepted.append(replace(suggestion, is_synonym=suggestion.is_synonym or key == "s"))
    except (EOFError, KeyboardInterrupt):
        tell()
    return accepted, rejected


def _key() -> str:
    """One key at a terminal, and otherwise one line."""
    sys.stdout.flush()
    return (typer.getchar() if sys.stdin.isatty() else input()).strip().lower()


def _with_chosen_parent(suggestion: "Suggestion", ontology: "Ontology") -> "Suggestion":
    from kgcrawl.ontology.scope import find_concepts

    while name := input("  Its parent: ").strip():
        try:
            parent = find_concepts(ontology, name)[0]
        except OntologyError as error:
            tell(error)
        else:
            return replace(
                suggestion, parent=parent, parent_label=ontology.label(parent), parent_by="choice", is_synonym=False
            )
    return suggestion


def _accept(
    crawl: "Crawl", accepted: "Sequence[Suggestion]", rejected: "Sequence[Suggestion]", out: Path | None
) -> None:
    if not accepted and not rejected:
        tell("Nothing was added.")
        return
    done = crawl.accept(accepted, rejected, out)
    if done.backup:
        tell(f"{done.file.name} was written afresh, without its comments; the previous version is {done.backup.name}.")
    tell(f"Added {counted(done.added, 'term')} to {done.file}. To judge the crawl's pages with them:")
    tell(f"  {_rescore(crawl.folder, done.ontology)}")


def _rescore(folder: Path, ontology: Path) -> str:
    return shlex.join(["kgcrawl", "rescore", str(folder), str(ontology)])
