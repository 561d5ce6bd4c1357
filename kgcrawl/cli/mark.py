"""`kgcrawl mark`."""

from typing import Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import tell
from kgcrawl.cli.rescore import show_changes
from kgcrawl.errors import SettingsError


def mark(
    folder: options.CrawlFolder,
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="Pages of the crawl.")],
    relevant: Annotated[bool, typer.Option("--relevant", help="They are about the topic.")] = False,
    irrelevant: Annotated[bool, typer.Option("--irrelevant", help="They are not.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Take their marks back.")] = False,
    hownet: options.HowNetSource = None,
) -> None:
    """Give your own verdict on some pages. The other pages are judged again by what it teaches.

    \b
    Example:
      kgcrawl mark software-crawl https://en.wikipedia.org/wiki/Java --irrelevant
    """
    if relevant + irrelevant + clear != 1:
        raise SettingsError("give one of --relevant, --irrelevant and --clear")
    from kgcrawl.api import Crawl

    result = Crawl(folder).mark(urls, None if clear else relevant, hownet=hownet)
    done = "Cleared the mark of" if clear else f"Marked as {'relevant' if relevant else 'irrelevant'}:"
    for page in result.pages:
        tell(f"{done} {page.url}")
    show_changes(result)
