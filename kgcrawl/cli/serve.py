"""`kgcrawl serve`."""

import sys
from typing import Annotated

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import show, tell


def serve(
    folder: options.CrawlFolder,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Answer under this host name too. Repeatable.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Stop a query after this long.")] = 30,
    max_result: Annotated[int, typer.Option(metavar="MB", min=1, help="Stop a query whose result is larger.")] = 100,
    hownet: options.HowNetSource = None,
) -> None:
    """Search, read and judge a crawl in the browser, and answer SPARQL at /sparql. It follows a running crawl.

    \b
    Example:
      kgcrawl serve software-crawl --port 8000
    """
    from kgcrawl.server import running
    from kgcrawl.server.following import FollowedCrawl
    from kgcrawl.server.limits import MEGABYTE, QueryLimits

    limits = QueryLimits(seconds=timeout, result_bytes=max_result * MEGABYTE)
    crawl = FollowedCrawl(folder, hownet, tell)
    listener = running.listen(host, port, allow_host or [])

    def ready() -> None:
        show(listener.url)
        sys.stdout.flush()
        tell(f"Open that address to see {folder}. SPARQL is at {listener.url}sparql. Ctrl-C stops the server.")
        if listener.is_public:
            tell("There is no password: whoever can reach this machine can read the crawl.")

    running.serve(crawl, listener, limits, ready)
