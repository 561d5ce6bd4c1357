"""The Python API: what the commands do."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING, Any

from kgcrawl.crawl.outcome import Outcome, Watcher
from kgcrawl.mentions.model import Mention
from kgcrawl.parse.document import Passage
from kgcrawl.settings import Scoring, Settings
from kgcrawl.store import history, pages
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page
from kgcrawl.store.status import Status, status_of
from kgcrawl.topic.model import Topic

if TYPE_CHECKING:
    import networkx
    import rdflib

    from kgcrawl.authoring.align import Alignment
    from kgcrawl.authoring.check import Checkup
    from kgcrawl.authoring.new import NewOntology
    from kgcrawl.authoring.suggest import Suggestions
    from kgcrawl.authoring.suggestion_file import Accepted, Suggestion
    from kgcrawl.crawl.marking import Marked
    from kgcrawl.crawl.rescoring import Rescored
    from kgcrawl.explain.model import Explanation, Question
    from kgcrawl.export.publish import Published
    from kgcrawl.fetch.seeds import Seed
    from kgcrawl.rdf.values import Value
    from kgcrawl.store.search import Hit


def default_folder(ontology: str | Path) -> Path:
    return Path(f"{PurePath(ontology).stem}-crawl")


def run(
    ontology: str | Path,
    seeds: "str | Iterable[str | Seed]" = (),
    out: str | Path | None = None,
    settings: Settings | None = None,
    scoring: Scoring | None = None,
    *,
    hownet: str | Path | None = None,
    reset: bool = False,
    watcher: Watcher | None = None,
) -> "Crawl":
    """Crawl into a folder, or resume the crawl that is there. Ctrl-C raises KeyboardInterrupt once all is saved.

    On a resume, the options that `settings` and `scoring` do not name stay as they were, unless `reset` is given.
    """
    from kgcrawl.crawl.downloader import Downloader
    from kgcrawl.crawl.plan import make_plan

    folder, watcher = Path(out) if out else default_folder(ontology), watcher or Watcher()
    plan = make_plan(ontology, _seeds(seeds), folder, settings, scoring, _source(hownet), reset)
    with Downloader(plan.settings) as downloader:
        from kgcrawl.crawl import running  # while the workers start

        if running.run(plan, downloader, watcher) is Outcome.INTERRUPTED:
            raise KeyboardInterrupt
    _derive(folder, watcher)
    return Crawl(folder)


def new(file: str | Path, words: str | Iterable[str] = (), *, outline: str | Path | None = None) -> "NewOntology":
    """Write a first ontology from words, of which the first is its root, or from an outline or a sheet."""
    from kgcrawl.authoring.new import new

    return new(file, _listed(words), outline)


def check(ontology: str | Path, focus: str | Iterable[str] = (), *, hownet: str | Path | None = None) -> "Checkup":
    """What a crawl would make of an ontology."""
    from kgcrawl.authoring.check import check

    return check(ontology, _listed(focus), _source(hownet))


def align(ontology: str | Path, out: str | Path | None = None, *, hownet: str | Path | None = None) -> "Alignment":
    """Write the ontology's alignment to HowNet as OWL and SSSOM, keeping the corrections in an earlier one."""
    from kgcrawl.authoring.align import align

    return align(ontology, out, _source(hownet))


class Crawl:
    """A crawl's folder. Each call sees it as it is then, even while a run is going on."""

    def __init__(self, folder: str | Path) -> None:
        with Record(folder) as record:
            self.folder = record.folder

    def __repr__(self) -> str:
        return f"Crawl({str(self.folder)!r})"

    def status(self) -> Status:
        return status_of(self.folder)

    def pages(self) -> Iterator[Page]:
        """Every fetched page, relevant or not, in the order fetched."""
        with Record(self.folder) as record:
            yield from pages.pages(record)

    def best_pages(self, most: int = 10) -> list[Page]:
        with Record(self.folder) as record:
            return pages.best_pages(record, most)

    def text(self, page: Page) -> str:
        """A page's text, without boilerplate."""
        with Record(self.folder) as record:
            return pages.text_of(record, page.id)

    def markdown(self, page: Page) -> str:
        """The same text, with its headings, code, tables and links."""
        with Record(self.folder) as record:
            return pages.markdown_of(record, page.id)

    def passages(self, page: Page) -> list[Passage]:
        """The stretches of a page's text, by offset, each with the headings that it stands under."""
        with Record(self.folder) as record:
            return pages.passages_of(record, page.id)

    def mentions(self, page: Page) -> list[Mention]:
        """The places in a page's text that name a concept."""
        with Record(self.folder) as record:
            return pages.mentions_of(record, page.id)

    def search(
        self, words: str, concept: str | Iterable[str] = (), *, relevant: bool = False, top: int = 10
    ) -> "list[Hit]":
        """The pages that have all the words, best first. With `concept`, those that name it or one below it."""
        from kgcrawl.ontology.scope import find_concepts
        from kgcrawl.store.search import Filters, search

        concepts = None
        if names := _listed(concept):
            ontology = self.topic.ontology
            concepts = ontology.graph.subtrees(iri for name in names for iri in find_concepts(ontology, name))
        return search(self.folder, words, Filters(concepts, relevant=relevant or None), top).hits

    def query(self, query: str | Path, values: "Mapping[str, Value] | None" = None) -> list[dict[str, Any]]:
        """Answer SPARQL text, a file or a named query, with some of its variables set."""
        from kgcrawl.rdf.query import query as ask

        result = ask(self.folder, query, values)
        _warn(result.warnings)
        return result.rows()

    @property
    def graph(self) -> "rdflib.Graph":
        from kgcrawl.rdf.query import open_graph

        return open_graph(self.folder).as_rdflib()

    @property
    def topic(self) -> Topic:
        with Record(self.folder) as record:
            return Topic.from_json(record.scoring().topic)

    @property
    def concept_graph(self) -> "networkx.MultiDiGraph[str]":
        return self.topic.graph.network

    @property
    def scoring(self) -> Scoring:
        with Record(self.folder) as record:
            return Scoring.from_json(record.scoring().settings)

    @property
    def settings(self) -> Settings:
        """Those of the last `run`."""
        with Record(self.folder) as record:
            return history.last_settings(record) or Settings()

    def explain(self, url: str, *, hownet: str | Path | None = None) -> "Explanation":
        from kgcrawl.explain.explainer import Explainer

        with Record(self.folder) as record, record.transaction():
            return Explainer(record, _source(hownet)).explain(url)

    def review(self, most: int = 10, *, hownet: str | Path | None = None) -> "list[Question]":
        """The unmarked pages whose verdicts would teach most, best first."""
        from kgcrawl.explain.explainer import Explainer

        with Record(self.folder) as record, record.transaction():
            return Explainer(record, _source(hownet)).questions(most)

    def mark(self, urls: str | Iterable[str], relevant: bool | None, *, hownet: str | Path | None = None) -> "Marked":
        """Set the verdict on some pages, or clear it with None. The others are judged again before it returns."""
        from kgcrawl.crawl.marking import mark

        return mark(self.folder, _listed(urls), relevant, _source(hownet))

    def export(
        self,
        output: str | Path | IO[bytes],
        format: str | None = None,
        *,
        relevant: bool = False,
        since: str | date | None = None,
        language: str | Iterable[str] = (),
    ) -> None:
        """Without a format, the file's ending decides."""
        from kgcrawl.export.files import export

        _warn(export(self.folder, format, output, relevant=relevant, since=since, language=language))

    def publish(self, endpoint: str, graph: str | None = None) -> "Published":
        from kgcrawl.export.publish import publish

        return publish(self.folder, endpoint, graph)

    def suggest(self, top: int = 50, out: str | Path | None = None) -> "Suggestions":
        """Terms that are typical of the relevant pages and missing from the ontology. `out` gets them as OWL."""
        from kgcrawl.authoring.suggest import suggest

        topic = self.topic
        with Record(self.folder) as record, record.transaction():
            found = suggest(record, topic, top)
        if out:
            from kgcrawl.authoring.suggestion_file import write_suggestions

            write_suggestions(found.suggestions, topic.ontology, Path(out).expanduser())
        return found

    def accept(
        self, accepted: Iterable["Suggestion"], rejected: Iterable["Suggestion"] = (), out: str | Path | None = None
    ) -> "Accepted":
        """Add suggestions to the ontology, in a file of their own beside it. The rejected are not proposed again."""
        from kgcrawl.authoring.suggestion_file import accept

        return accept(self.topic.ontology, accepted, rejected, Path(out).expanduser() if out else None)

    def rescore(
        self,
        ontology: str | Path | None = None,
        scoring: Scoring | None = None,
        *,
        hownet: str | Path | None = None,
        reanalyse: Settings | None = None,
        watcher: Watcher | None = None,
    ) -> "Rescored":
        """Judge the stored pages again. `reanalyse` first reads the stored responses again, with its workers."""
        from kgcrawl.crawl.rescoring import Revision, rescore

        return rescore(
            self.folder, Revision(ontology, scoring, _source(hownet), reanalyse), (watcher or Watcher()).tell
        )

    def refresh(
        self,
        settings: Settings | None = None,
        logins: "str | Iterable[str | Seed]" = (),
        *,
        hownet: str | Path | None = None,
        watcher: Watcher | None = None,
    ) -> dict[str, int]:
        """Revisit the relevant pages and their hubs, and count the outcomes. `logins` are seeds with passwords."""
        from kgcrawl.crawl import running

        watcher = watcher or Watcher()
        if running.refresh(self.folder, settings, _seeds(logins), _source(hownet), watcher) is Outcome.INTERRUPTED:
            raise KeyboardInterrupt
        _derive(self.folder, watcher)
        return self.status().revisits


def _derive(folder: Path, watcher: Watcher) -> None:
    """Bring the graph and the search index up to date, so that the first query does not wait for them."""
    from kgcrawl.rdf.parts import CORE
    from kgcrawl.rdf.store import update_graph
    from kgcrawl.store.search import update_index

    watcher.stage("Building the graph")
    update_graph(folder, CORE)
    watcher.stage("Indexing the text")
    update_index(folder)


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def _seeds(seeds: "str | Iterable[str | Seed]") -> "list[Seed]":
    from kgcrawl.fetch.seeds import parse_seed

    return [
        parse_seed(seed) if isinstance(seed, str) else seed for seed in ([seeds] if isinstance(seeds, str) else seeds)
    ]


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _source(hownet: str | Path | None) -> str | None:
    return None if hownet is None else str(hownet)
