"""The kept pages as an OWL 2 DL ontology that imports the topic's."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import IO

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse, serialize

from kgcrawl.export.catalog import write_catalog
from kgcrawl.ontology.model import SUGGESTIONS, Ontology
from kgcrawl.paths import replacing
from kgcrawl.rdf.crawl_triples import url_node
from kgcrawl.rdf.terms import Properties, iri, kg, number, owl, rdf, rdfs, statements, text
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Page
from kgcrawl.vocabulary import PREFIXES, crawl_iri, declarations

# Only these and rdfs:label are used. The topic's ontology may declare a term of DCTERMS or schema.org as another kind
# of property than we would, which OWL 2 DL forbids.
_TERMS = ("Page", "RelevantPage", "relevance", "pageRank", "depth", "about", "hasPage")


def write_owl(record: Record, ontology: Ontology, pages: Iterable[Page], stream: IO[bytes]) -> None:
    """RDF/XML, which every version of Protégé reads."""

    def quads() -> Iterator[Quad]:
        label = text(f"Pages found for {Path(ontology.source).name}", "en")
        accepted_terms = [document for document in ontology.documents if document.startswith(SUGGESTIONS)]
        imports = [(owl.imports, iri(imported)) for imported in dict.fromkeys([ontology.iri, *accepted_terms])]
        header: Properties = ((rdf.type, owl.Ontology), *imports, (rdfs.label, label))
        yield from statements(NamedNode(f"{crawl_iri(record.crawl_id)}:pages"), header)
        yield from sorted(parse(declarations(_TERMS).serialize(format="nt"), RdfFormat.N_TRIPLES), key=str)
        yield Quad(kg.RelevantPage, rdfs.subClassOf, kg.Page)
        for page in pages:
            yield from _individual(page)

    serialize(quads(), stream, RdfFormat.RDF_XML, prefixes={name: PREFIXES[name] for name in ("kg", "owl", "rdfs")})
    stream.write(b"\n")


def gather_imports(ontology: Ontology, export: Path) -> list[str]:
    """Make the export's folder whole: it gets a catalog, and copies of the ontology's files that lie elsewhere.

    It gives a warning for each file that is no longer there.
    """
    folder = export.parent.resolve()
    files = {ontology_iri: Path(path) for ontology_iri, path in ontology.documents.items()}
    missing = [path for path in dict.fromkeys(files.values()) if not path.is_file()]
    copies: dict[Path, Path] = {}
    for path in dict.fromkeys(files.values()):
        if path not in missing and not path.resolve().is_relative_to(folder):
            names = (f"{serial}-{path.name}" if serial > 1 else path.name for serial in count(1))
            places = (folder / f"{export.stem}-imports" / name for name in names)
            copies[path] = next(place for place in places if place not in copies.values())
    present = {ontology_iri: path for ontology_iri, path in files.items() if path not in missing}
    write_catalog(
        folder,
        {ontology_iri: path for ontology_iri, path in present.items() if path not in copies},
        copies={ontology_iri: copies[path] for ontology_iri, path in present.items() if path in copies},
    )
    for path, copy in copies.items():
        copy.parent.mkdir(exist_ok=True)
        with replacing(copy) as scratch:
            shutil.copyfile(path, scratch)
    return [f"{path} is no longer there, so Protégé will ask where it is" for path in missing]


def _individual(page: Page) -> list[Quad]:
    """A page is about a class, not one of its members. `kg:hasPage` shows it among the class's own annotations."""
    subject, concepts = url_node(page.url), list(map(iri, page.about))
    properties: Properties = (
        (rdf.type, owl.NamedIndividual),
        (rdf.type, kg.RelevantPage),
        (rdfs.label, text(page.title.strip() or page.url)),
        (kg.relevance, number(page.relevance)),
        (kg.pageRank, number(page.pagerank)),
        (kg.depth, Literal(page.depth)),
        *((kg.about, concept) for concept in concepts),
    )
    return [*statements(subject, properties), *(Quad(concept, kg.hasPage, subject) for concept in concepts)]
