"""The whole graph, straight from the record. Reading it out of a store takes several times as long."""

from collections.abc import Iterable, Iterator
from itertools import chain

from pyoxigraph import Quad, RdfFormat, parse

from kgcrawl.rdf.crawl_triples import crawl_triples
from kgcrawl.rdf.topic_triples import topic_triples
from kgcrawl.rdf.turtle import header
from kgcrawl.rdf.web_triples import WebTriples
from kgcrawl.store.additions import Additions, Mark
from kgcrawl.store.record import Record
from kgcrawl.topic.model import Topic

# A small graph comes in small documents, which keep two cores busy. Each character takes some 25 bytes while it loads.
_FIRST_CHARACTERS, _MOST_CHARACTERS = 800_000, 3_000_000


def whole_graph(record: Record) -> Iterator[str]:
    """Turtle documents. The first has the crawl and its topic, and only it may say a thing twice."""
    topic, prefixes = Topic.from_json(record.scoring().topic), header(record.crawl_id)
    yield prefixes + "".join(chain(crawl_triples(record, topic), topic_triples(topic)))
    yield from documents(prefixes, WebTriples(Additions(record, Mark())))


def quads(record: Record) -> Iterator[Quad]:
    """Each triple once, in the default graph. Use it inside a transaction."""
    parsed = (parse(document, RdfFormat.TURTLE, lenient=True) for document in whole_graph(record))
    return chain(dict.fromkeys(next(parsed)), chain.from_iterable(parsed))


def documents(prefixes: str, statements: Iterable[str]) -> Iterator[str]:
    pieces, size, enough = [prefixes], 0, _FIRST_CHARACTERS
    for piece in statements:
        pieces.append(piece)
        size += len(piece)
        if size >= enough:
            yield "".join(pieces)
            pieces, size, enough = [prefixes], 0, min(enough + enough // 8, _MOST_CHARACTERS)
    yield "".join(pieces)
