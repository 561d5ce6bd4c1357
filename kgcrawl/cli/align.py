"""`kgcrawl align`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import counted, show, tell


def align(
    ontology: options.OntologySource,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: NAME-alignment.owl, beside the ontology.")
    ] = None,
    hownet: options.HowNetSource = None,
) -> None:
    """Write each concept's HowNet senses as OWL, to correct in Protégé, and as SSSOM. Corrections are kept.

    \b
    Examples:
      kgcrawl align pizza.owl
      kgcrawl align software --out mine.owl
    """
    from kgcrawl import api
    from kgcrawl.cli.progress import watching

    with watching() as watcher:
        watcher.stage("Aligning the ontology")
        done = api.align(ontology, out, hownet=hownet)
    for note in done.notes:
        tell(note)
    show(
        f"{counted(done.concepts, 'concept')}: {counted(done.proposed, 'sense')} proposed,"
        f" {done.doubtful:,} of them doubtful; {counted(done.corrected, 'concept')} corrected by you."
    )
    show(done.file)
    show(done.table)
    tell()
    tell(f'Open {done.file.name} in Protégé. On a class, edit a wrong "proposed sense", or delete it, and save.')
    if done.found_by_run:
        tell("`check`, `run` and `rescore` then obey it, whether you name that file or the ontology.")
    else:
        tell(f"Then name that file as the ontology: kgcrawl check {shlex.quote(str(done.file))}")
