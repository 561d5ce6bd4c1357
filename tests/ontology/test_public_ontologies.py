import pytest

from kgcrawl.errors import OntologyError
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.ontology.scope import topic_concepts
from tests.ontology.zoo import short
from tests.support.shared import SHARED, needs_shared

pytestmark = needs_shared
FOLDER = SHARED / "ontologies"
MALFORMED = ("primer.ttl", "primer.omn")


def read(name):
    return load_ontology(FOLDER / name, reason=False)


@pytest.mark.parametrize("path", sorted(p for p in FOLDER.glob("*/*.*") if p.suffix != ".xml"), ids=lambda p: p.name)
def test_each_file_gives_named_concepts_or_a_clear_error(path):
    if path.name in MALFORMED:
        with pytest.raises(OntologyError, match=r"line \d+"):
            read(path)
    else:
        assert all(concept.names for concept in read(path).concepts.values())


def test_wine_and_food_import_each_other():
    assert len(read("wine/wine.rdf").concepts) == len(read("wine/food.rdf").concepts) == 137


def test_the_software_ontology_finds_its_imports_through_the_catalog():
    ontology = read("swo/swo-edit.owl")
    assert not ontology.missing_imports and len(set(ontology.documents.values())) == 7


def test_the_three_symptom_files_agree():
    assert len({read(f"symp/{name}").digest for name in ("symp.owl", "symp-edit.owl", "symp.obo")}) == 1


def test_the_cell_ontology_is_read_as_it_was_released():
    cells = load_ontology(SHARED / "mentions/cells/CL.obo.xz")
    assert (len(cells.concepts), cells.reasoning, cells.notes) == (2068, "full", ())


def test_pizza_is_classified():
    pizza = load_ontology(FOLDER / "pizza/pizza.owl")
    assert (pizza.reasoning, short(pizza.unsatisfiable)) == ("full", ["CheeseyVegetableTopping", "IceCream"])
    vegetarian = short(topic_concepts(pizza, ["VegetarianPizza"]))
    assert "Margherita" in vegetarian and "American" not in vegetarian
