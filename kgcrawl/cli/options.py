"""Arguments and options that several commands take."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from kgcrawl.settings import Scoring, Settings

CrawlFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a crawl.")]
OntologySource = Annotated[str, typer.Argument(metavar="ONTOLOGY", help="A file, or the name of a bundled ontology.")]
Focus = Annotated[
    list[str] | None,
    typer.Option(metavar="CONCEPT", help="Narrow the topic to this concept and those below it. Repeatable."),
]
HowNetSource = Annotated[
    str | None,
    typer.Option(
        "--hownet", metavar="PATH|URL|none", help="HowNet data. Default: KGCRAWL_HOWNET, or what is installed."
    ),
]

SeedsFile = Annotated[
    Path | None, typer.Option("--seeds", metavar="FILE", help="A file of URLs: one a line, or a sheet saved as CSV.")
]
Strategy = Annotated[str | None, typer.Option(metavar="NAME", help="adaptive (the default), sememe, vsm or bfs.")]
PageThreshold = Annotated[
    float | None, typer.Option(metavar="X", help="The least relevance of a relevant page. Default: the strategy's own.")
]
LinkThreshold = Annotated[
    float | None, typer.Option(metavar="X", help="The least relevance of a link that is followed. 0 prunes nothing.")
]
ClassifierFile = Annotated[
    str | None, typer.Option(metavar="FILE", help="Judge pages by a model from `kgcrawl train`.")
]
OnTopic = Annotated[
    list[str] | None, typer.Option(metavar="CLASS", help="A class of that model that is on topic. Repeatable.")
]
Learning = Annotated[bool | None, typer.Option(help="Learn from the crawl's own pages and links. Default: on.")]
Reasoning = Annotated[bool | None, typer.Option(help="Classify the ontology with HermiT. Default: on.")]
MaxTime = Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop fetching after this long.")]
Delay = Annotated[float | None, typer.Option(metavar="SECONDS", help="Between requests to one host. Default: 1.")]
PerHost = Annotated[int | None, typer.Option(metavar="N", help="Requests at a time to one host. Default: 1.")]
Concurrency = Annotated[int | None, typer.Option(metavar="N", help="Requests at a time in all. Default: 16.")]
UserAgent = Annotated[str | None, typer.Option(metavar="TEXT", help="Default: kgcrawl and its version.")]
Contact = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Your e-mail address or web page, for the user agent.")
]
Render = Annotated[bool | None, typer.Option(help="Load pages that need JavaScript in a browser. Default: off.")]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Parser processes. Default: one a core, up to 8.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Parse pages on this Dask cluster.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

Chosen = TypeVar("Chosen", "Settings", "Scoring")


def given(kind: type[Chosen], options: dict[str, Any]) -> Chosen:
    """The Settings or Scoring that names just those options that the command line gave."""
    names = [field.name for field in fields(kind)]
    return kind(**{name: options[name] for name in names if options.get(name) not in (None, [], ())})
