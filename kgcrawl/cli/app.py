"""The list of commands."""

from typing import Annotated

import typer

from kgcrawl.cli.align import align
from kgcrawl.cli.check import check
from kgcrawl.cli.demo import demo
from kgcrawl.cli.explain import explain
from kgcrawl.cli.export import export
from kgcrawl.cli.hownet import hownet_app
from kgcrawl.cli.mark import mark
from kgcrawl.cli.new import new
from kgcrawl.cli.publish import publish
from kgcrawl.cli.query import query
from kgcrawl.cli.refresh import refresh
from kgcrawl.cli.rescore import rescore
from kgcrawl.cli.review import review
from kgcrawl.cli.run import run
from kgcrawl.cli.search import search
from kgcrawl.cli.serve import serve
from kgcrawl.cli.status import status
from kgcrawl.cli.suggest import suggest
from kgcrawl.cli.train import train
from kgcrawl.version import __version__

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"kgcrawl {__version__}")
        raise typer.Exit


@app.callback()
def kgcrawl(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Crawl the web for the topic of an OWL ontology, and query the result with SPARQL."""


_COMMANDS = (
    demo,
    new,
    run,
    status,
    search,
    query,
    export,
    explain,
    review,
    mark,
    check,
    align,
    rescore,
    suggest,
    refresh,
    serve,
    publish,
    train,
)
for command in _COMMANDS:
    app.command()(command)
app.add_typer(hownet_app, name="hownet")
