import subprocess
import sys

import pytest

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.loading import load_ontology
from tests.ontology.zoo import ZOO, short

BASE = "<http://example.org/base> a owl:Ontology ; owl:versionIRI <http://example.org/base/2> . :Animal a owl:Class ."
CATS = "<http://example.org/zoo> a owl:Ontology ; owl:imports <{}> . :Cat a owl:Class ."
ALIGNMENT = """@prefix : <urn:alignment#> . @prefix zoo: <http://example.org/zoo#> .
    <urn:alignment> a owl:Ontology ; owl:imports <http://example.org/zoo>, <urn:kgcrawl:vocab> .
    zoo:Cat a owl:Class ; kg:sense "cat-1" ; kg:weight 3 ."""


def catalog(folder, iri, target, base=""):
    (folder / "catalog-v001.xml").write_text(
        f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group xml:base="{base}">'
        f'<uri name="{iri}" uri="{target}"/></group></catalog>',
        "utf-8",
    )


@pytest.mark.parametrize("iri", ["http://example.org/base", "http://example.org/base/2", "other name.txt"])
def test_a_neighbour_is_found_by_iri_version_or_relative_address(turtle, iri):
    base = turtle(BASE, "other name.txt" if " " in iri else "other.owl")
    turtle("base is mentioned, but this is broken", "broken.ttl")
    ontology = load_ontology(turtle(CATS.format(iri.replace(" ", "%20"))))
    assert (short(ontology.concepts), short(ontology.imported), ontology.notes) == (["Animal", "Cat"], ["Animal"], ())
    assert ontology.documents["http://example.org/base"] == str(base)


def test_the_catalog_comes_before_neighbours(turtle, tmp_path):
    turtle(BASE, "base.ttl")
    turtle(BASE.replace(":Animal", ":Beast"), "my imports/基础.ttl")
    path = turtle(CATS.format("http://example.org/base"))
    assert short(load_ontology(path).imported) == ["Animal"]
    catalog(tmp_path, "http://example.org/base", "基础.ttl", base="my%20imports/")
    assert short(load_ontology(path).imported) == ["Beast"]


def test_files_may_import_each_other(turtle):
    turtle(BASE + "<http://example.org/base> owl:imports <http://example.org/zoo> .", "base.ttl")
    assert short(load_ontology(turtle(CATS.format("http://example.org/base"))).concepts) == ["Animal", "Cat"]


def test_a_missing_import_is_named_and_noticed_when_it_appears_or_changes(turtle):
    path = turtle(CATS.format("http://example.org/base"))
    before = load_ontology(path)
    assert before.missing_imports == ("http://example.org/base",)
    assert "http://example.org/base is missing" in before.notes[0]
    turtle(BASE, "arrived.ttl")
    assert short(load_ontology(path).imported) == ["Animal"]
    turtle(BASE.replace(":Animal", ":Mammal"), "arrived.ttl")
    assert short(load_ontology(path).imported) == ["Mammal"]


def test_two_candidates_for_an_import_are_pointed_out(turtle):
    turtle(BASE, "base.ttl")
    turtle(BASE.replace(":Animal", ":Beast"), "a-copy.ttl")
    ontology = load_ontology(turtle(CATS.format("http://example.org/base")))
    assert short(ontology.imported) == ["Animal"]
    assert "base.ttl, a-copy.ttl" in ontology.notes[0]


def test_an_import_cannot_reach_outside_the_folder(turtle):
    outside = turtle(BASE, "private/base.ttl").as_uri()
    assert load_ontology(turtle(CATS.format(outside), "project/zoo.ttl")).missing_imports == (outside,)


def test_a_broken_import_or_catalog_is_named(turtle, tmp_path):
    path = turtle(CATS.format("http://example.org/base.ttl"))
    turtle("broken", "base.ttl")
    with pytest.raises(OntologyError, match=r"base\.ttl: it is not valid Turtle"):
        load_ontology(path)
    (tmp_path / "catalog-v001.xml").write_text("<catalog")
    with pytest.raises(OntologyError, match=r"catalog-v001\.xml is not valid"):
        load_ontology(path)


@pytest.mark.parametrize("folder", [".", "elsewhere"])
def test_an_alignment_loads_as_its_ontology_plus_annotations(turtle, folder):
    turtle(BASE, "imports/base.ttl")
    own = turtle(CATS.format("http://example.org/base") + ":Cat kg:weight 2 .")
    catalog(own.parent, "http://example.org/base", "imports/base.ttl")
    alignment = turtle(ALIGNMENT, f"{folder}/zoo.alignment.ttl")
    if folder != ".":
        catalog(alignment.parent, "http://example.org/zoo", own.as_uri())
    plain, aligned = load_ontology(own), load_ontology(alignment)
    assert (aligned.iri, aligned.prefixes[""], aligned.notes) == (plain.iri, ZOO, ())
    assert (list(aligned.concepts), aligned.imported) == (list(plain.concepts), plain.imported)
    assert (aligned.concepts[ZOO + "Cat"].senses, aligned.concepts[ZOO + "Cat"].weight) == (("cat-1",), 3)
    assert aligned.documents["urn:kgcrawl:vocab"].endswith("kg.ttl")


def test_a_bundled_ontology_can_be_imported(turtle):
    software = load_ontology("software", reason=False)
    importer = turtle(f"<urn:mine> a owl:Ontology ; owl:imports <{software.iri}> .")
    assert load_ontology(importer, reason=False).digest == software.digest


def test_only_a_cold_load_imports_the_parsers(turtle):
    path = turtle(CATS.format("http://example.org/base"))
    script = "import sys, kgcrawl.ontology.loading as o; print(o.load_ontology(sys.argv[1]).digest, *sys.modules)"
    parsers = {"rdflib", "pyoxigraph", "lxml", "networkx"}
    cold, warm = (subprocess.check_output([sys.executable, "-c", script, path], text=True).split() for _ in range(2))
    assert cold[0] == warm[0]
    assert parsers <= set(cold) and parsers.isdisjoint(warm)


def test_a_damaged_or_unwritable_cache_costs_only_time(turtle, tmp_path, monkeypatch):
    monkeypatch.setenv("KGCRAWL_CACHE", str(tmp_path / "cache"))
    path = turtle(BASE)
    first = load_ontology(path)
    (entry,) = (tmp_path / "cache" / "ontologies").iterdir()
    entry.write_bytes(entry.read_bytes()[:-30])
    assert load_ontology(path) == first
    monkeypatch.setenv("KGCRAWL_CACHE", str(path))
    assert load_ontology(path) == first


@pytest.mark.parametrize(("of_base", "weight"), [("", 3), ("; owl:imports <urn:tuned>", 2)], ids=["diamond", "cycle"])
def test_a_file_overrides_its_import_even_if_that_is_also_imported_directly(turtle, of_base, weight):
    turtle(f"<urn:base> a owl:Ontology {of_base} . :Cat a owl:Class ; kg:weight 2 .", "base.ttl")
    turtle("<urn:tuned> a owl:Ontology ; owl:imports <urn:base> . :Cat kg:weight 3 .", "tuned.ttl")
    top = turtle("<urn:top> a owl:Ontology ; owl:imports <urn:base>, <urn:tuned> . :Dog a owl:Class .")
    assert load_ontology(top).concepts[ZOO + "Cat"].weight == weight
