"""The `kg:` namespace, whose terms are declared in ontologies/kg.ttl, and the IRIs that kgcrawl makes up."""

from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import quote

from kgcrawl.paths import bundled

if TYPE_CHECKING:
    import rdflib

KG_ONTOLOGY = "urn:kgcrawl:vocab"
KG = "urn:kgcrawl:vocab#"

# The graph is written with these, and every query knows them.
PREFIXES = {
    "kg": KG,
    "dcterms": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


def crawl_iri(crawl_id: str) -> str:
    """The crawl itself. Its runs, links and other parts are named by fragments of this."""
    return f"urn:kgcrawl:crawl:{crawl_id}"


def sememe_iri(sememe: str) -> str:
    """The same in every crawl: `software|软件` is `urn:kgcrawl:sememe:software%7C%E8%BD%AF%E4%BB%B6`."""
    return f"urn:kgcrawl:sememe:{quote(sememe, safe='')}"


def declarations(terms: Iterable[str]) -> "rdflib.Graph":
    """The type, labels and comment of these `kg:` terms, for a file that is to stand without importing kg.ttl."""
    from rdflib import RDF, RDFS, Graph, URIRef

    vocabulary, declared = Graph().parse(bundled("ontologies") / "kg.ttl"), Graph()
    for term in terms:
        for predicate in (RDF.type, RDFS.label, RDFS.comment):
            declared += vocabulary.triples((URIRef(KG + term), predicate, None))
    return declared
