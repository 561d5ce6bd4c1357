"""`kgcrawl search`."""

from typing import Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import counted, show, show_json, tell


def search(
    folder: options.CrawlFolder,
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help='Words that must all occur, and "phrases".')],
    concept: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only pages that name this concept, or one below it. May be repeated."),
    ] = None,
    relevant: Annotated[bool, typer.Option("--relevant", help="Only the pages that are kept.")] = False,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many pages to show.")] = 10,
    as_json: options.AsJson = False,
) -> None:
    """Search the text of a crawl's pages, in English or Chinese.

    \b
    Example:
      kgcrawl search software-crawl '"query planner" index' --concept Database
    """
    from kgcrawl.api import Crawl

    # The shell takes the quotes off a phrase that stands among other words.
    terms = [f'"{word}"' if len(words) > 1 and " " in word and '"' not in word else word for word in words]
    hits = Crawl(folder).search(" ".join(terms), concept or (), relevant=relevant, top=top)
    if as_json:
        show_json(hits)
        return
    for hit in hits:
        show(f"{hit.title or '(no title)'}{'' if hit.relevant else '  (not kept)'}")
        show(f"  {hit.url}")
        show(f"  {hit.snippet}")
        show()
    if not hits:
        tell("No page has all these words.")
    elif len(hits) == top:
        tell(f"These are the best {counted(top, 'page')}; --top shows more.")
