"""The relevant pages as an OWL 2 DL ontology that imports the topic's."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from pyoxigraph import NamedNode, RdfFormat, Triple, parse, serialize

from kgcrawl.fetch.urls import as_iri
from kgcrawl.ontology.model import Ontology
from kgcrawl.paths import bundled
from kgcrawl.rdf.turtle import header, iri, number, statements, text
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page
from kgcrawl.vocabulary import KG, PREFIXES, crawl_iri

# Only these and rdfs:label are used. The topic's ontology may declare a term of DCTERMS or schema.org as another kind
# of property than we would, which OWL 2 DL forbids.
_TERMS = ("Page", "RelevantPage", "relevance", "pageRank", "depth", "about", "hasPage")
_DECLARING = (PREFIXES["rdf"] + "type", PREFIXES["rdfs"] + "label", PREFIXES["rdfs"] + "comment")


def write_owl(record: Record, ontology: Ontology, pages: Iterable[Page], stream: IO[bytes]) -> None:
    """RDF/XML, which every version of Protégé reads."""
    prefixes = header(record.crawl_id)

    def triples() -> Iterator[Triple]:
        yield from _parsed(prefixes + _ontology_header(record.crawl_id, ontology))
        yield from declarations(_TERMS)
        yield from _parsed(prefixes + "kg:RelevantPage rdfs:subClassOf kg:Page .")
        for page in pages:
            yield from _parsed(prefixes + _individual(page))

    serialize(triples(), stream, RdfFormat.RDF_XML, prefixes={name: PREFIXES[name] for name in ("kg", "owl", "rdfs")})
    stream.write(b"\n")


def declarations(terms: Iterable[str]) -> Iterator[Triple]:
    """What ontologies/kg.ttl declares these local names to be, for a file that is to stand without importing it."""
    subjects = {NamedNode(KG + term) for term in terms}
    for quad in parse(path=bundled("ontologies") / "kg.ttl"):
        if quad.subject in subjects and quad.predicate.value in _DECLARING:
            yield quad.triple


def _ontology_header(crawl_id: str, ontology: Ontology) -> str:
    label = text(f"Pages found for {Path(ontology.source).name}", "en")
    properties = [("a", "owl:Ontology"), ("owl:imports", iri(ontology.iri)), ("rdfs:label", label)]
    return statements(f"<{crawl_iri(crawl_id)}:pages>", properties)


def _individual(page: Page) -> str:
    """A page is about a class, not one of its members. `kg:hasPage` shows it among the class's own annotations."""
    subject, concepts = f"<{as_iri(page.url)}>", [iri(mention.concept) for mention in page.concepts]
    properties = [
        ("a", "owl:NamedIndividual, kg:RelevantPage"),
        ("rdfs:label", text(page.title.strip() or page.url)),
        ("kg:relevance", number(page.relevance)),
        ("kg:pageRank", number(page.pagerank)),
        ("kg:depth", str(page.depth)),
        ("kg:about", ", ".join(concepts)),
    ]
    return statements(subject, properties) + "".join(f"{concept} kg:hasPage {subject} .\n" for concept in concepts)


def _parsed(turtle: str) -> Iterator[Triple]:
    return (quad.triple for quad in parse(turtle, RdfFormat.TURTLE))
