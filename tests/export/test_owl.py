import shutil
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

import pytest
import rdflib

from kgcrawl.errors import ExportError
from kgcrawl.export.catalog import CATALOG_FILE, write_catalog
from kgcrawl.export.files import export
from kgcrawl.paths import bundled
from kgcrawl.rdf.query import query
from kgcrawl.vocabulary import KG
from tests.rdf.crawls import STORES, STORES_FILE, crawl
from tests.support.owl import check_owl
from tests.support.shared import SHARED, needs_shared
from tests.support.site import Site, page

PROTEGE_CATALOG = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
    <!-- 我的注释 -->
    <group id="Folder Repository" prefer="public" xml:base="">
        <uri id="User Entered Import Resolution" name="urn:mine" uri="mine.owl"/>
    </group>
</catalog>"""


def catalog_in(folder):
    path = folder / CATALOG_FILE
    entries = ElementTree.parse(path).iterfind(".//{urn:oasis:names:tc:entity:xmlns:xml:catalog}uri")
    return {e.get("name"): Path(unquote(urlsplit(urljoin(path.as_uri(), e.get("uri"))).path)) for e in entries}


def checked_export(folder, tmp_path):
    """The report on the export as a colleague would read it, once it is seen to list each class's pages."""
    (tmp_path / "results").mkdir()
    export(folder, "owl", tmp_path / "results" / "results.owl")
    output = (tmp_path / "results").rename(tmp_path / "sent") / "results.owl"
    assert all(file.is_relative_to(output.parent) for file in catalog_in(output.parent).values())
    listed = rdflib.Graph().parse(output).subject_objects(rdflib.URIRef(KG + "hasPage"))
    expected = {(row["concept"], row["page"]) for row in query(folder, "by-concept").rows()}
    assert {(str(concept), str(url)) for concept, url in listed} == expected != set()
    return check_owl(output, catalog_in(output.parent))


def crawl_of_one_page(ontology, words, tmp_path):
    with Site({"/": page(words, f"{words}. " * 9)}) as site:
        return crawl(tmp_path / "crawl", site.url("/"), ontology=ontology)


def test_software_results_are_consistent_owl_2_dl(odd_crawl, tmp_path):
    report = checked_export(odd_crawl[0], tmp_path)
    assert (report.violations, report.consistent, report.unsatisfiable) == ([], True, [])
    assert report.classes > 80


def test_medicine_results_are_consistent_owl_2_dl_and_never_replace_the_ontology(tmp_path):
    ontology = Path(shutil.copy(bundled("ontologies") / "medicine.ttl", tmp_path / "我的 medicine.ttl"))
    folder = crawl_of_one_page(ontology, "A vaccine against influenza, a disease caused by a virus", tmp_path)
    report = checked_export(folder, tmp_path)
    assert (report.violations, report.consistent, report.unsatisfiable) == ([], True, [])
    with pytest.raises(ExportError, match="belongs to the crawl's ontology"):
        export(folder, "owl", ontology)
    ontology.unlink()
    assert "is no longer there" in export(folder, "owl", tmp_path / "results.owl")[0]


@needs_shared
def test_pizza_results_are_consistent_owl_2_dl(tmp_path):
    folder = crawl_of_one_page(SHARED / "ontologies/pizza/pizza.owl", "Margherita pizza with mozzarella", tmp_path)
    report = checked_export(folder, tmp_path)
    assert (report.violations, report.consistent, len(report.unsatisfiable)) == ([], True, 2)


def test_a_catalog_keeps_what_others_put_there(tmp_path):
    (tmp_path / CATALOG_FILE).write_text(PROTEGE_CATALOG, "utf-8")
    write_catalog(tmp_path, {"urn:mine": tmp_path / "other.owl", "urn:new?a&b": tmp_path / "first.owl"})
    write_catalog(tmp_path, {"urn:new?a&b": tmp_path / "本体 #2.owl"})
    assert catalog_in(tmp_path) == {"urn:mine": tmp_path / "mine.owl", "urn:new?a&b": tmp_path / "本体 #2.owl"}
    written = (tmp_path / CATALOG_FILE).read_text("utf-8")
    assert "我的注释" in written
    assert (written.count("urn:new"), written.count("file:")) == (1, 0)


def test_a_copy_never_stands_in_for_an_ontology_that_the_folder_already_uses(told_crawl, tmp_path):
    write_catalog(tmp_path, {STORES.rstrip("#"): STORES_FILE})
    export(told_crawl[0], "owl", tmp_path / "results.owl")
    assert list(catalog_in(tmp_path).values()) == [STORES_FILE]


@pytest.mark.parametrize("content", ["<catalog", "<other/>"])
def test_an_unreadable_catalog_changes_nothing(odd_crawl, tmp_path, content):
    (tmp_path / CATALOG_FILE).write_text(content)
    with pytest.raises(ExportError, match=CATALOG_FILE):
        export(odd_crawl[0], "owl", tmp_path / "results.owl")
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]
