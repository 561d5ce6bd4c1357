import json
import random
import shutil

import pytest

import kgcrawl
from kgcrawl.errors import CrawlError, ExportError
from kgcrawl.ontology.loading import load_ontology
from tests.authoring.things import HEADER, NS, OFFICE
from tests.support import command
from tests.support.owl import check_owl
from tests.support.site import Site, page

VERBS = ("bought", "lost", "found", "sold", "wanted", "took", "kept", "left")
WHO = ("we", "they", "you", "people", "some", "many", "others")
FOOTER = "Copyright by the Zorblax Syndicate, which holds the patent on every quillet of this site."
ENGLISH = ("pencil", "pen", "stapler", "crayon", "electric stapler", "staples", "JavaScript")


def prose(nouns, chance):
    sentences = [f"{chance.choice(WHO)} {chance.choice(VERBS)} the {noun}" for noun in nouns * 2]
    chance.shuffle(sentences)
    return "".join(f"{sentence}, {chance.randrange(10**6):x}q. " for sentence in sentences)


def crawled(folder, ontology, pages, lexicon):
    with Site(pages) as site:
        seeds = [site.url(path) for path in pages]
        return kgcrawl.run(ontology, seeds, folder / "crawl", kgcrawl.Settings(delay=0, workers=1), hownet=lexicon)


@pytest.fixture(scope="module")
def shop(tmp_path_factory, lexicon):
    """Every page is relevant. All have one footer, and one page, about a gewgaw, has many copies."""
    folder, chance = tmp_path_factory.mktemp("shop"), random.Random(1)
    (folder / "office.ttl").write_text(HEADER + OFFICE)
    pages = {f"/{n}": page(f"Page {n}", f"{prose(list(ENGLISH), chance)} {FOOTER} Webmaster {n}.") for n in range(12)}
    copied = page("Gewgaws", prose(["pen", "pencil", "gewgaw"] * 4, chance))
    return crawled(folder, folder / "office.ttl", pages | {f"/copy{n}": copied for n in range(8)}, lexicon)


@pytest.fixture(scope="module")
def suggested(shop):
    assert all(page.relevant or page.duplicate_of for page in shop.pages())
    return {suggestion.term: suggestion for suggestion in shop.suggest().suggestions}


def test_missing_terms_come_first_as_the_pages_spell_them(suggested):
    assert set(list(suggested)[:4]) == {"crayon", "electric stapler", "staples", "JavaScript"}
    assert next(iter(suggested)) == "crayon"  # HowNet knows it


def test_names_boilerplate_and_copies_give_nothing(suggested):
    unwanted = {"pen", "pencil", "stapler", "electric", "zorblax", "syndicate", "quillet", "webmaster", "gewgaw"}
    assert unwanted.isdisjoint(map(str.lower, suggested))
    assert not any("zorblax" in term.lower() for term in suggested)


def test_each_has_a_parent_and_examples(suggested, shop):
    found = {term: (suggested[term].parent_label, suggested[term].parent_by) for term in ("crayon", "electric stapler")}
    assert found == {"crayon": ("stationery", "sense"), "electric stapler": ("stapler", "head word")}
    texts = {page.url: shop.text(page) for page in shop.pages()}
    assert all("crayon" in texts[url] for url in suggested["crayon"].examples) and suggested["crayon"].examples


def test_a_parent_comes_from_the_concepts_nearby_and_chinese_works(tmp_path, office):
    chance = random.Random(2)
    labels = {"Car": "汽车", "Part": "部件", "Engine": "发动机", "Model": "车型", "Saloon": "轿车"}
    body = "".join(f':{name} a owl:Class ; rdfs:label "{label}"@zh .\n' for name, label in labels.items())
    body += ":Engine rdfs:subClassOf :Part . :Saloon rdfs:subClassOf :Model . :Part rdfs:subClassOf :Car ."

    def noise():
        return " ".join(f"{chance.randrange(10**6):x}q" for _ in range(7))

    def text():
        parts = ["发动机和变速箱", "轿车与跑车", "柴油发动机"] * 3
        return "".join(f"{noise()} {part} {noise()}。" for part in parts)

    done = crawled(tmp_path, office(body=body), {f"/{n}": page("汽车", text()) for n in range(4)}, "none")
    found = {s.term: (s.parent_label, s.language) for s in done.suggest().suggestions}
    assert found == {"柴油发动机": ("发动机", "zh"), "变速箱": ("部件", "zh"), "跑车": ("车型", "zh")}


def test_the_file_is_owl_that_the_ontology_can_import(shop, tmp_path):
    done = kgcrawl.Crawl(shutil.copytree(shop.folder, tmp_path / "crawl"))
    done.suggest(4, file := tmp_path / "new.owl")
    report = check_owl(file, shop.topic.ontology.documents)
    assert report.ok and report.classes == 10
    assert load_ontology(file).concepts[NS + "ElectricStapler"].parents == (NS + "Stapler",)
    (mine := tmp_path / "mine.ttl").write_text(
        f"{HEADER}{OFFICE} <http://example.org/office> owl:imports <urn:kgcrawl:suggestions:new> ."
    )
    done.rescore(mine, hownet="none")
    assert (done.topic.ontology.iri, done.topic.ontology.imported) == ("http://example.org/office", ())
    assert "crayon" not in {suggestion.term for suggestion in done.suggest().suggestions}
    with pytest.raises(ExportError, match="part of the crawl's ontology"):
        done.suggest(4, file)


@pytest.mark.parametrize("name", ["new.owl", "new.ttl"])
def test_only_untouched_suggestions_are_replaced(shop, tmp_path, name):
    shop.suggest(4, file := tmp_path / name)
    shop.suggest(2, file)
    assert len(load_ontology(file).concepts) == 8
    file.write_bytes(edited := file.read_bytes().replace(b"crayon", b"wax crayon"))
    with pytest.raises(ExportError, match="your own work"):
        shop.suggest(2, file)
    assert file.read_bytes() == edited


def test_the_command_prints_a_table_or_json(shop):
    assert command.kgcrawl("suggest", shop.folder, "--top", 1).stdout.splitlines()[2].split()[:4] == (
        ["crayon", "12", "stationery", "sense"]
    )
    assert len(json.loads(command.kgcrawl("suggest", shop.folder, "--top", 3, "--json").stdout)["suggestions"]) == 3
    assert "--top" in command.refusal("suggest", shop.folder, "--top", 0)


def test_a_crawl_without_relevant_pages_is_refused(office, crawl):
    with pytest.raises(CrawlError, match="no relevant page"):
        crawl(office(body=":Telescope a owl:Class .")).suggest()
