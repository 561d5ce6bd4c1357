import json
import random
import shutil
import subprocess
from dataclasses import replace

import pytest
from rdflib import Graph, Literal, URIRef

import kgcrawl
from kgcrawl.authoring.suggestion_file import Suggestion, accept, settled_terms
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


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """Every page says "widget" as often as "crayon"; only those about stationery say "crayon"."""
    folder, chance = tmp_path_factory.mktemp("manual"), random.Random(3)
    body = f"""{OFFICE} :Ink a owl:Class ; rdfs:label "printer ink" . :holds a owl:ObjectProperty .
        :Pen rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :holds ; owl:someValuesFrom :Ink ] ."""
    (folder / "office.ttl").write_text(HEADER + body)
    facts = ("A stapler is heavier than a pencil.", "Refill a pen with printer ink (PI).", "Ask for the PI.")
    pages = {
        f"/{n}": page("Pens", f"{prose(['pen', 'pencil', 'widget', 'crayon'], chance)} {facts[n % 3]} {facts[n // 3]}")
        for n in range(6)
    }
    pages |= {f"/other{n}": page("Boats", prose(["boat", "harbour", "widget", "sail"], chance)) for n in range(6)}
    return crawled(folder, folder / "office.ttl", pages, "none")


@pytest.fixture
def copy(manual, tmp_path):
    """The crawl, judged by a copy of its ontology, beside which a test may write."""
    ontology = shutil.copy(manual.folder.with_name("office.ttl"), tmp_path)
    done = kgcrawl.Crawl(shutil.copytree(manual.folder, tmp_path / "crawl"))
    done.rescore(ontology, hownet="none")
    return done, tmp_path / "office.ttl"


def test_a_word_that_the_whole_site_uses_is_no_term_of_the_subject(manual):
    scores = {suggestion.term: suggestion.score for suggestion in manual.suggest().suggestions}
    assert scores["crayon"] == 1 and scores.get("widget", 0) < 0.1


def test_a_term_that_is_defined_or_listed_beside_a_concept_outranks_one_as_common(tmp_path, office):
    chance = random.Random(4)

    def text(n):
        said = ["Take pens, quills and ink", "A nib is a point", "Take the blotter of ours"][n % 3]
        return f"{prose(['pen', 'pencil', 'quill', 'nib', 'blotter'], chance)} {n}x{n}. {said}. {n}y{n}."

    done = crawled(tmp_path, office(), {f"/{n}": page("Pens", text(n)) for n in range(6)}, "none")
    assert [suggestion.term for suggestion in done.suggest(3).suggestions][-1] == "blotter"


def test_an_abbreviation_of_a_known_name_is_its_synonym(manual):
    (found,) = (suggestion for suggestion in manual.suggest().suggestions if suggestion.term == "PI")
    assert (found.parent_label, found.is_synonym) == ("printer ink", True)


def test_pairs_are_named_together_and_not_related(manual):
    pairs = {frozenset([pair.first_label, pair.second_label]): pair for pair in manual.suggest().pairs}
    found = pairs[frozenset(["stapler", "pencil"])]
    assert (found.quotation, found.pages) == ("A stapler is heavier than a pencil.", 4)
    assert frozenset(["pen", "printer ink"]) not in pairs and frozenset(["pencil", "printer ink"]) in pairs


def test_applied_terms_count_without_a_change_to_the_ontology(copy):
    done, ontology = copy
    before = ontology.read_bytes()
    for _ in range(2):  # the second time adds nothing twice
        added = done.accept([suggestion for suggestion in done.suggest().suggestions if suggestion.term == "crayon"])
    assert (added.file, added.added, added.ontology) == (ontology.with_name("office-terms.ttl"), 0, ontology)
    done.rescore(ontology, hownet="none")
    assert ontology.read_bytes() == before and done.topic.terms["crayon"].concepts == (NS + "Crayon",)
    assert (done.topic.ontology.iri, done.topic.ontology.imported) == ("http://example.org/office", ())
    assert load_ontology(added.file).digest == done.topic.ontology.digest


def test_terms_follow_an_ontology_without_an_iri_to_another_folder(manual, tmp_path):
    (old := tmp_path / "old").mkdir()
    (old / "pens.ttl").write_text(f"{HEADER} :Pen a owl:Class .".replace("a owl:Ontology", "rdfs:label 'x'"))
    crayon = replace(manual.suggest(1).suggestions[0], parent=NS + "Pen")
    accept(load_ontology(old / "pens.ttl"), [crayon])
    moved = load_ontology(old.rename(tmp_path / "new") / "pens.ttl")
    assert (moved.concepts[NS + "Crayon"].parents, moved.missing_imports) == ((NS + "Pen",), ())


def test_terms_for_a_bundled_ontology_go_into_the_current_folder(manual, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    crayon = replace(manual.suggest(1).suggestions[0], parent="urn:kgcrawl:software#Software")
    added = accept(load_ontology("software", reason=False), [crayon])
    assert (
        str(added.ontology) == "software-terms.ttl"
        and "software-terms.ttl" in load_ontology("software", False).notes[0]
    )
    assert load_ontology(added.ontology, reason=False).label("urn:kgcrawl:software#Crayon") == "crayon"


def test_a_strangers_file_is_neither_replaced_nor_read(copy):
    done, ontology = copy
    ontology.with_name("office-terms.ttl").write_text("mine")
    with pytest.raises(ExportError, match="no file of accepted terms"):
        done.accept(done.suggest(1).suggestions)
    assert load_ontology(ontology).notes == ()


def test_a_review_takes_keys(shop, tmp_path):
    first, second, third, fourth = (suggestion.term for suggestion in shop.suggest(4).suggestions)
    file = tmp_path / "taken.ttl"
    keys = "?\np\npensil\npencil\nn\n\ns\nq\n"
    review = command.command_line("suggest", shop.folder, "--review", "--out", file)
    said = subprocess.run(review, input=keys, capture_output=True, encoding="utf-8", check=True).stderr
    assert "Did you mean 'pencil'" in said and f"rescore {shop.folder} {file}" in said
    ontology = load_ontology(file)
    named = {name.text: concept for concept in ontology.concepts.values() for name in concept.names}
    assert named[first].parents == (NS + "Pencil",) and named[fourth].label != fourth
    assert {second, third}.isdisjoint(named)
    assert settled_terms(ontology) == {first, second, fourth}


def test_apply_takes_only_the_terms_that_are_named(shop, tmp_path):
    command.kgcrawl("suggest", shop.folder, "--apply", "Crayons", "--out", file := tmp_path / "taken.ttl")
    assert settled_terms(load_ontology(file)) == {"crayon"}
    assert "not among" in command.refusal("suggest", shop.folder, "--apply", "zebra")


def term(text, parent="Pen"):
    return Suggestion(text, "en", 1.0, 3, NS + parent, parent.lower(), "context", ("http://example.org/a",))


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_accepting_more_keeps_every_byte_of_a_turtle_file(office, newline):
    file = accept(load_ontology(original := office()), [term("quill")]).file
    mine = b"# Mine\n" + file.read_bytes() + b"@prefix : <urn:mine#> .\n:a rdfs:comment 'b' . # no line end"
    file.write_bytes(mine := mine.replace(b"\n", newline))
    done = accept(load_ontology(original), [term("biro")], [term("gewgaw")])
    assert file.read_bytes().startswith(mine) and b"@prefix" not in file.read_bytes()[len(mine) :] and not done.backup
    assert (URIRef(NS + "Biro"), None, URIRef(NS + "Pen")) in Graph().parse(file)
    assert settled_terms(load_ontology(original)) == {"quill", "biro", "gewgaw"}


def test_another_syntax_keeps_its_annotations_and_is_backed_up(office, tmp_path):
    ontology, file = load_ontology(office()), tmp_path / "taken.owl"
    accept(ontology, [term("quill")], out=file)
    note = (URIRef(NS + "Quill"), URIRef("http://www.geneontology.org/formats/oboInOwl#hasDbXref"), Literal("X:1"))
    file.write_bytes(mine := Graph().parse(file).add(note).serialize(format="xml", encoding="utf-8") + b"<!-- Mine -->")
    assert accept(ontology, [term("biro")], out=file).backup.read_bytes() == mine
    assert note in Graph().parse(file) and NS + "Biro" in load_ontology(file).concepts


@pytest.mark.parametrize("kind", ["owl:Class ; owl:deprecated true", "owl:ObjectProperty", "owl:AnnotationProperty"])
def test_a_new_class_takes_no_iri_that_the_files_have(office, kind):
    as_crawled = load_ontology(office(f":Quill a {kind} ."))
    original = office(f":Quill a {kind} . :Biro a owl:Class .")
    accept(as_crawled, [term("quill"), term("biro")])
    concepts = load_ontology(original).concepts
    assert [concepts[NS + name].label for name in ("Quill2", "Biro2")] == ["quill", "biro"]


def test_terms_still_count_when_the_ontology_gets_another_iri(office):
    file = accept(load_ontology(original := office()), [term("quill")]).file
    original.write_text(original.read_text().replace("<http://example.org/office>", "<urn:renamed>"))
    assert accept(load_ontology(original), [term("biro")]).file == file
    ontology = load_ontology(original)
    assert {NS + "Quill", NS + "Biro"} <= set(ontology.concepts)
    assert (ontology.iri, ontology.missing_imports) == ("urn:renamed", ())


def test_terms_for_another_namespace_are_reported_with_a_cure_that_works(office):
    def rename(path):
        path.write_text(path.read_text().replace("http://example.org/office", "urn:renamed"))

    file = accept(load_ontology(original := office()), [term("quill")]).file
    rename(original)
    ontology = load_ontology(original)
    assert len(ontology.concepts) == 6 and "office-terms.ttl is not used" in ontology.notes[0]
    with pytest.raises(ExportError, match="replace the old one"):
        accept(ontology, [replace(term("biro"), parent="urn:renamed#Pen")])
    rename(file)
    assert load_ontology(original).concepts["urn:renamed#Quill"].parents == ("urn:renamed#Pen",)


def test_a_term_whose_parent_is_gone_is_reported(office):
    accept(load_ontology(office()), [term("quill")])
    assert "builds on Pen," in load_ontology(office(body=OFFICE.replace(":Pen ", ":Biro "))).notes[1]
