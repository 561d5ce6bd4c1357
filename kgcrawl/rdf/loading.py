"""From the record to quads: the whole graph as a stream, or the parts of a store brought up to date by difference."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store

from kgcrawl.rdf import parts
from kgcrawl.rdf.crawl_triples import CrawlTriples
from kgcrawl.rdf.snapshots import file_sizes
from kgcrawl.rdf.terms import kg, rdf
from kgcrawl.store.changes import Revision, changed_urls
from kgcrawl.store.record import Record
from kgcrawl.store.selection import Selection

_QUADS_AT_ONCE = 200_000  # each takes about 1 kB while it loads
_FEW_QUADS = 20_000  # loading in bulk writes a file for each index, which is not worth it for fewer
_URLS_AT_ONCE = 2000
_FEW_PROPERTIES = 4  # looking up so many is quicker than reading all that is said of a page
_SMALL_STORE = 50_000_000  # bytes
_GREAT_GROWTH = 1.3
_TO_OWN_NODE = (kg.mention, kg.term, kg.setting)


def whole_graph(record: Record) -> Iterator[Quad]:
    """Each triple once, in the default graph. Use it inside a transaction."""
    return chain(_topic(record), *map(CrawlTriples(Selection(record)).of, parts.ALL))


def load(record: Record, path: Path, base: Path | None, wanted: Mapping[parts.Part, Revision | None]) -> None:
    """Make a store at `path`, of the one at `base` or of nothing. The two share their files on disk.

    `wanted` has the parts to bring up to date, each with the revision at which `base` has it, if it does.
    """
    if base:
        Store.read_only(str(base)).backup(path)
    store, everything = Store(path), CrawlTriples(Selection(record))
    missing = [everything.of(part) for part, since in wanted.items() if since is None]
    _add(store, chain([] if base else _topic(record), *missing))
    for part, since in wanted.items():
        if since is not None:
            _add(store, _update(store, record, part, since))
    store.flush()
    # After several loads, a look-up searches the files of each. Merging them rewrites all, so it is for great growth.
    if _bytes(path) > max(_SMALL_STORE, _GREAT_GROWTH * _bytes(base) if base else 0):
        store.optimize()


def _topic(record: Record) -> Iterator[Quad]:
    from kgcrawl.rdf.topic_triples import topic_triples  # it loads networkx, which an update has no need of

    return topic_triples(record)


def _add(store: Store, quads: Iterator[Quad]) -> None:
    while batch := list(islice(quads, _QUADS_AT_ONCE)):
        (store.extend if len(batch) < _FEW_QUADS else store.bulk_extend)(batch)


def _bytes(store: Path) -> int:
    with suppress(FileNotFoundError):  # Oxigraph is merging the files by itself
        return sum(file_sizes(store).values())
    return 0


def _update(store: Store, record: Record, part: parts.Part, since: Revision) -> Iterator[Quad]:
    """Remove what is no longer true, and yield what is missing."""
    is_narrow = len(part.url_terms) <= _FEW_PROPERTIES and not part.has_classes
    properties = list(map(NamedNode, part.url_terms)) if is_narrow else None
    for triples, subjects in _changes(record, part, since):
        old = {quad for subject in subjects for quad in _held(store, part, subject, triples.nodes.start, properties)}
        new = set(triples.of(part))
        for quad in old - new:
            store.remove(quad)
        yield from new - old


def _changes(record: Record, part: parts.Part, since: Revision) -> Iterator[tuple[CrawlTriples, list[NamedNode]]]:
    """In batches: the triples of the subjects that have changed, and those subjects that the store may know."""
    if part is parts.RUNS:
        triples = CrawlTriples(Selection(record))
        yield triples, [triples.crawl]
    url_ids = changed_urls(record, since, part.changes)
    for start in range(0, len(url_ids), _URLS_AT_ONCE):
        batch = url_ids[start : start + _URLS_AT_ONCE]
        triples = CrawlTriples(Selection(record, batch))
        yield triples, [triples.node_of_url_id(url_id) for url_id in batch if url_id <= since.url]


def _held(
    store: Store, part: parts.Part, subject: NamedNode, own_namespace: str, properties: list[NamedNode] | None
) -> Iterator[Quad]:
    """What the store has of one part for one subject, with its own nodes. A narrow part gives its `properties`."""
    if properties is not None:
        for predicate in properties:
            yield from _with_nodes(store, store.quads_for_pattern(subject, predicate, None, DefaultGraph()))
    else:
        own = (quad for quad in _about(store, subject) if _term_of(quad) in part.url_terms)
        yield from _with_nodes(store, own)
    if part.backlink:
        for quad in store.quads_for_pattern(None, NamedNode(part.backlink), subject, DefaultGraph()):
            # The ontology may use the same property for its individuals.
            if isinstance(quad.subject, NamedNode) and quad.subject.value.startswith(own_namespace):
                yield from _with_nodes(store, _about(store, quad.subject))


def _with_nodes(store: Store, quads: Iterable[Quad]) -> Iterator[Quad]:
    for quad in quads:
        yield quad
        if quad.predicate in _TO_OWN_NODE and isinstance(node := quad.object, NamedNode):
            yield from _with_nodes(store, _about(store, node))


def _about(store: Store, subject: NamedNode) -> Iterator[Quad]:
    return store.quads_for_pattern(subject, None, None, DefaultGraph())


def _term_of(quad: Quad) -> str:
    """The class that a triple gives its subject, or else its property."""
    predicate = quad.predicate
    return value.value if predicate == rdf.type and isinstance(value := quad.object, NamedNode) else predicate.value
