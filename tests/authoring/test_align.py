import csv
import json
import shutil
import subprocess
import sys

import pytest
from rdflib import OWL, RDF, RDFS, Graph, Literal, Namespace

import kgcrawl
from kgcrawl.demo.pages import LEXICON
from kgcrawl.errors import ExportError, OntologyError
from kgcrawl.ontology.imports import read_closure
from kgcrawl.ontology.loading import bundled_names, load_ontology
from tests.authoring.saving import FORMATS
from tests.authoring.things import DEVICE, HEADER, NS, OFFICE, RODENT, WRITING, relevant
from tests.support import command
from tests.support.owl import check_owl_files
from tests.support.shared import ROOT, SHARED

KG, O = Namespace("urn:kgcrawl:vocab#"), Namespace(NS)  # noqa: E741


def read(path):
    return Graph().parse(path, format="xml")


def edit(path, *changes):
    """Each change is a triple that replaces the values of its property; None deletes them, as Protégé would."""
    graph = read(path)
    for subject, predicate, value in changes:
        for axiom in list(graph.subjects(OWL.annotatedSource, subject)) if predicate == KG.proposedSense else ():
            graph.remove((axiom, None, None)) if value is None else graph.set((axiom, OWL.annotatedTarget, value))
        graph.remove((subject, predicate, None)) if value is None else graph.set((subject, predicate, value))
    graph.serialize(path, format="xml")


def steering(source):
    concepts = load_ontology(source).concepts.values()
    return {c.label: (c.senses, c.not_senses) for c in concepts if c.senses or c.not_senses}


def mappings(table):
    lines = table.read_text("utf-8").splitlines()
    return list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))


@pytest.fixture
def aligned(office, lexicon):
    """The ontology, its alignment, and the sense that was proposed for the mouse with the one that was not."""
    done = kgcrawl.align(original := office(), hownet=lexicon)
    proposed = str(read(done.file).value(O.Mouse, KG.proposedSense))
    (other,) = {DEVICE, RODENT} - {proposed}
    return original, done.file, proposed, other


def test_the_file_imports_the_ontology_and_has_each_sense_in_full(aligned):
    original, file, proposed, other = aligned
    graph = read(file)
    (record,) = set(graph.subjects(KG.concept, O.Mouse)) & set(graph.subjects(KG.proposedSense))
    assert original.read_text("utf-8") == HEADER + OFFICE
    assert [str(iri) for iri in graph.objects(None, OWL.imports)] == ["http://example.org/office"]
    assert 'uri="office.ttl"' in (file.parent / "catalog-v001.xml").read_text()
    assert str(graph.value(record, KG.alternativeSense)) == other
    assert 0 < graph.value(record, KG.proposalConfidence).value < 0.5
    assert all(sememe in proposed for sememe in graph.objects(record, KG.sememe)) and graph.value(record, KG.sememe)


def test_proposals_are_not_corrections(aligned, office):
    original, file, *_ = aligned
    assert load_ontology(file).digest == load_ontology(office(name="copy.ttl")).digest
    assert load_ontology(original).notes == ()


@pytest.mark.parametrize("given", [0, 1], ids=["ontology", "alignment"])
def test_aligning_again_changes_nothing(aligned, lexicon, given):
    before = aligned[1].read_bytes()
    assert kgcrawl.align(aligned[given], hownet=lexicon).file.read_bytes() == before


@pytest.mark.parametrize("how", ["edit", "delete", "sense", "notSense"])
@pytest.mark.parametrize("given", [0, 1], ids=["ontology", "alignment"])
def test_a_correction_is_obeyed_and_survives(aligned, lexicon, how, given):
    _, file, proposed, other = aligned
    predicate, value = {
        "edit": (KG.proposedSense, Literal(other, "en")),
        "delete": (KG.proposedSense, None),
        "sense": (KG.sense, Literal(other)),
        "notSense": (KG.notSense, Literal(proposed)),
    }[how]
    edit(file, (O.Mouse, predicate, value))
    expected = {"mouse": ((other,), ()) if how in ("edit", "sense") else ((), (proposed,))}
    for _ in range(3):
        assert steering(aligned[given]) == expected
        (mouse,) = (c for c in kgcrawl.check(aligned[given], hownet=lexicon).concepts if c.label == "mouse")
        assert mouse.best_sense.definition == other
        assert kgcrawl.align(aligned[given], hownet=lexicon).corrected == 1


def test_run_obeys_an_edited_proposal_by_either_name(aligned, crawl):
    original, file, proposed, other = aligned
    page = {DEVICE: "trackball", RODENT: "vole"}
    edit(file, (O.Mouse, KG.proposedSense, Literal(other)))
    for source in (file, original):
        assert relevant(crawl(source)) == {"stapler", "pencil", page[other]} != {"stapler", "pencil", page[proposed]}
    assert file.name in load_ontology(original).notes[0]
    file.rename(file.with_name("aside.owl"))
    assert steering(original) == {}


def test_untouched_proposals_follow_the_ontology(aligned, office, lexicon):
    original, file, _, other = aligned
    edit(file, (O.Mouse, KG.proposedSense, Literal(other)))
    office(body=OFFICE.replace('"pen"', '"chair"').replace(":Pencil a", "# :Pencil a"))
    assert NS + "Pencil" not in load_ontology(file).concepts
    graph = read(kgcrawl.align(original, hownet=lexicon).file)
    assert list(graph.objects(O.Pen, KG.proposedSense)) == [Literal("{furniture|家具}")]
    assert (O.Pencil, None, None) not in graph


def test_a_correction_of_a_renamed_class_is_reported(aligned, office):
    original, file, *_ = aligned
    edit(file, (O.Mouse, KG.proposedSense, None))
    office(body=OFFICE.replace(":Mouse", ":Clicker"))
    assert any(note.startswith("kg:notSense on Mouse has no effect") for note in load_ontology(original).notes)


def test_an_alignment_stays_with_its_file_when_a_copy_is_aligned(aligned, office, lexicon):
    original, file, *_ = aligned
    copy = kgcrawl.align(office(":Desk a owl:Class .", name="draft.ttl"), hownet=lexicon).file
    assert NS + "Desk" not in load_ontology(file).concepts
    kgcrawl.align(original, hownet=lexicon)
    assert NS + "Desk" in load_ontology(copy).concepts


@pytest.mark.parametrize(("ending", "found"), [(".ttl", True), (".txt", False)])
def test_it_says_truly_whether_the_ontology_finds_the_file(office, lexicon, tmp_path, ending, found):
    done = kgcrawl.align(original := office(), tmp_path / f"office-alignment{ending}", hownet=lexicon)
    assert done.found_by_run == (read_closure(original).alignment is not None) == found


def test_confirming_a_proposal_or_tidying_up_rejects_nothing(aligned):
    _, file, proposed, _ = aligned
    pristine = file.read_bytes()
    edit(file, (O.Mouse, KG.proposedSense, None), (O.Mouse, KG.sense, Literal(proposed)))
    assert steering(file) == {"mouse": ((proposed,), ())}
    file.write_bytes(pristine)
    edit(file, *((concept, KG.proposedSense, None) for concept in (O.Mouse, O.Pen, O.Pencil)))
    assert steering(file) == {}
    file.write_bytes(pristine)
    edit(file, *((record, None, None) for record in read(file).subjects(RDF.type, OWL.NamedIndividual)))
    assert steering(file) == {}


def test_corrections_and_axioms_survive_every_syntax(aligned, lexicon, tmp_path):
    original, file, _, other = aligned
    additions = f"""{HEADER.rpartition("<http://example.org/office>")[0]}
        :Stapler kg:weight 3 ; kg:seed <http://127.0.0.1/a> . :Desk a owl:Class . :holds a owl:ObjectProperty .
        :Holder a owl:Class ;
            owl:equivalentClass [ a owl:Restriction ; owl:onProperty :holds ; owl:someValuesFrom :Pen ] .
        :Desk rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :holds ; owl:someValuesFrom :Pen ] ."""
    edit(file, (O.Mouse, KG.proposedSense, Literal(other)), (O.Pen, KG.proposedSense, None))
    read(file).parse(data=additions, format="turtle").serialize(file, format="xml")
    (saved := tmp_path / "saved").mkdir()
    arguments = [file, "http://example.org/office", original, saved]
    subprocess.run([sys.executable, "-m", "tests.authoring.saving", *arguments], cwd=ROOT, check=True)
    expected = load_ontology(file)
    assert steering(file) == {"mouse": ((other,), ()), "pen": ((), (WRITING,))}
    assert expected.concepts[NS + "Desk"].inferred_parents == (NS + "Holder",)
    assert expected.concepts[NS + "Stapler"].weight == 3
    for ending in FORMATS:
        shutil.copy(saved / f"saved.{ending}", file)
        for _ in range(2):
            assert (load_ontology(file).concepts, load_ontology(file).seeds) == (expected.concepts, expected.seeds), (
                ending
            )
            kgcrawl.align(original, hownet=lexicon)


def test_a_remark_on_a_proposal_moves_to_its_class(aligned, lexicon):
    file = aligned[1]
    graph = read(file)
    graph.add((graph.value(None, OWL.annotatedSource, O.Pen), RDFS.comment, Literal("ask again in May")))
    graph.serialize(file, format="xml")
    before = file.read_bytes()
    assert (O.Pen, RDFS.comment, Literal("ask again in May")) in read(kgcrawl.align(file, hownet=lexicon).file)
    assert file.with_name(f"{file.name}.bak").read_bytes() == before


def test_a_copy_elsewhere_has_the_corrections(aligned, lexicon, tmp_path):
    original, file, proposed, other = aligned
    edit(file, (O.Mouse, KG.sense, Literal(other)))
    (tmp_path / "far away").mkdir()
    copy = kgcrawl.align(original, tmp_path / "far away" / "mine.ttl", hownet=lexicon)
    assert not copy.found_by_run and steering(copy.file) == steering(file) != {}
    assert (O.Mouse, KG.sense, None) in Graph().parse(copy.file, format="turtle")
    edit(file, (O.Mouse, KG.sense, Literal(proposed)))
    with pytest.raises(ExportError, match="different corrections"):
        kgcrawl.align(file, copy.file, hownet=lexicon)


def test_a_file_that_only_steers_another_keeps_its_say(office, lexicon, tmp_path):
    office()
    (layer := tmp_path / "narrow.ttl").write_text(
        f"{HEADER.rpartition('<http')[0]} <urn:narrow> a owl:Ontology ; owl:imports <http://example.org/office> ."
        " :Stationery kg:focus true ."
    )
    assert load_ontology(kgcrawl.align(layer, hownet=lexicon).file).concepts[NS + "Stationery"].focus


def test_no_other_file_is_replaced(office, lexicon, tmp_path):
    original, stranger = office(), tmp_path / "office-alignment.owl"
    stranger.write_text("another tool's, and not even OWL")
    for out in (None, original, tmp_path, tmp_path / "absent" / "a.owl"):
        with pytest.raises(ExportError, match="--out"):
            kgcrawl.align(original, out, hownet=lexicon)
    assert sorted(path.name for path in tmp_path.iterdir()) == [stranger.name, original.name]
    assert load_ontology(original).notes == ()


def test_a_bad_correction_is_named_and_kept(aligned, lexicon):
    original, file, *_ = aligned
    edit(file, (O.Mouse, KG.proposedSense, Literal("the clicky one")))
    before = file.read_bytes()
    with pytest.raises(OntologyError, match=r"'mouse'.*'the clicky one'"):
        kgcrawl.align(original, hownet=lexicon)
    assert file.read_bytes() == before


def test_the_table_is_sssom(office, lexicon):
    more = (
        f':Mouse kg:notSense {json.dumps(RODENT)} . :Pen kg:sense "stationery" . :Odd a owl:Class ; rdfs:label "=pen" .'
    )
    table = kgcrawl.align(office(more), hownet=lexicon).table
    rows = {(row["subject_id"], row["object_label"]): row for row in mappings(table)}
    assert table.name == "office-alignment.sssom.tsv"
    assert f'#curie_map:\n#  "sememe": "urn:kgcrawl:sememe:"\n#  "sense": "urn:kgcrawl:sense:"\n#  "topic": "{NS}"' in (
        table.read_text("utf-8")
    )
    assert [rows["topic:Mouse", sense]["predicate_modifier"] for sense in (DEVICE, RODENT)] == ["", "Not"]
    assert rows["topic:Pen", WRITING]["mapping_justification"] == "semapv:ManualMappingCuration"
    assert rows["topic:Pencil", WRITING]["mapping_justification"] == "semapv:CompositeMatching"
    assert rows["topic:Odd", WRITING]["subject_label"] == "'=pen"


def test_the_command_aligns_a_bundled_ontology_here_and_needs_hownet(tmp_path):
    assert "kgcrawl hownet install" in command.refusal("align", "software", cwd=tmp_path)
    done = command.kgcrawl("align", "software", "--hownet", LEXICON, cwd=tmp_path)
    assert done.stdout.splitlines()[1:] == ["software-alignment.owl", "software-alignment.sssom.tsv"]
    assert "name software-alignment.owl instead" in command.kgcrawl("check", "software", cwd=tmp_path).stdout


def test_alignments_are_owl_2_dl_and_consistent(tmp_path, office, lexicon):
    sources = [*bundled_names(), *(SHARED / "ontologies").glob("pizza/pizza.owl")]
    files = [kgcrawl.align(s, tmp_path / f"{number}.owl", hownet=LEXICON).file for number, s in enumerate(sources)]
    thesaurus = "skos:Concept a owl:Class . skos:prefLabel a owl:AnnotationProperty ."
    sources.append(office(body=f'{thesaurus} :pen a skos:Concept, owl:NamedIndividual ; skos:prefLabel "pen" .'))
    files.append(kgcrawl.align(sources[-1], hownet=lexicon).file)
    ontologies = [load_ontology(source) for source in sources]
    reports = check_owl_files(files, {iri: path for o in ontologies for iri, path in o.documents.items()})
    for ontology, report in zip(ontologies, reports, strict=True):
        assert (report.violations, report.consistent) == ([], True), ontology.source
        assert report.unsatisfiable == list(ontology.unsatisfiable)
    assert (O.pen, RDF.type, OWL.Class) not in read(files[-1])


def test_an_edited_table_is_left_as_it_is(office, lexicon):
    table = kgcrawl.align(original := office(), hownet=lexicon).table
    assert kgcrawl.align(office(":Desk a owl:Class ."), hownet=lexicon).table == table
    table.write_bytes(mine := table.read_bytes().replace(b"closeMatch", b"exactMatch", 1))
    for _ in range(2):
        done = kgcrawl.align(original, hownet=lexicon)
        assert (table.read_bytes(), done.table.name) == (mine, "office-alignment-2.sssom.tsv")
        assert table.name in done.notes[0] and mappings(done.table)


def test_each_edited_version_of_an_alignment_is_kept(office, lexicon, tmp_path):
    file, versions = kgcrawl.align(office(), tmp_path / "mine.ttl", hownet=lexicon).file, []
    kgcrawl.align(original := office(":Desk a owl:Class ."), file, hownet=lexicon)
    assert not list(tmp_path.glob("*.bak"))
    for comment in (b"# ask Ann\n", b"# ask Bo\n"):
        versions.append(comment + file.read_bytes())
        file.write_bytes(versions[-1])
        kgcrawl.align(original, file, hownet=lexicon)
    assert [(tmp_path / name).read_bytes() for name in ("mine.ttl.bak", "mine.ttl.2.bak")] == versions


def test_corrections_follow_a_new_iri_or_are_reported(aligned, lexicon):
    original, file, _, other = aligned
    edit(file, (O.Mouse, KG.sense, Literal(other)))
    file.with_name("catalog-v001.xml").unlink()
    original.write_text(original.read_text().replace("<http://example.org/office>", "<urn:renamed>"))
    assert steering(original) == {"mouse": ((other,), ())}
    assert kgcrawl.align(original, hownet=lexicon).corrected == 1
    file.with_name("catalog-v001.xml").unlink()
    original.write_text(original.read_text().replace("urn:renamed", "urn:other").replace(NS, "urn:other#"))
    assert f"{file.name} is not used" in load_ontology(original).notes[0]


@pytest.mark.parametrize("name", ["office-alignment.owl", "office-alignment.ttl"])
def test_the_proposals_are_parsed_only_once_the_file_is_edited(office, lexicon, tmp_path, monkeypatch, name):
    file = kgcrawl.align(original := office(), tmp_path / name, hownet=lexicon).file
    monkeypatch.setattr("kgcrawl.ontology.syntaxes.MAX_TRIPLES", 30)
    assert read_closure(original).alignment.imports == ("http://example.org/office",)
    file.write_bytes(file.read_bytes() + b" ")
    with pytest.raises(OntologyError, match="triples"):
        read_closure(original)


def test_an_alignment_that_could_not_be_read_back_is_not_written(office, lexicon, tmp_path, monkeypatch):
    monkeypatch.setattr("kgcrawl.authoring.align.MAX_TRIPLES", 30)
    with pytest.raises(ExportError, match="too large to read back"):
        kgcrawl.align(office(), hownet=lexicon)
    assert [path.name for path in tmp_path.iterdir()] == ["office.ttl"]
