import json

import pytest

import kgcrawl
from kgcrawl.authoring.tree import Tree
from tests.authoring.things import DEVICE, NS, RODENT
from tests.support import command
from tests.support.site import Site

TROUBLES = """
:holds a owl:ObjectProperty .
:Holder a owl:Class ; owl:equivalentClass [ a owl:Restriction ; owl:onProperty :holds ; owl:someValuesFrom :Pen ] .
:Stapler rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :holds ; owl:someValuesFrom :Pen ] .
:Case :holds :Biro . :Biro a :Pen .
:Pen owl:disjointWith :Pencil . :Penpencil rdfs:subClassOf :Pen, :Pencil .
:OFF_000123 rdfs:subClassOf :Equipment .
<http://example.org/office> owl:imports <http://example.org/lost> .
"""


def test_it_reports_troubles_by_name_and_exits_0(office, lexicon):
    text = command.kgcrawl("check", office(TROUBLES), "--hownet", lexicon).stdout
    sections = {section.split()[0] + section.split()[1]: section for section in text.split("\n\n")}
    assert 'step "full": 1 inferred edges, 1 unsatisfiable' in text
    assert "http://example.org/lost is missing" in sections["Notes(1)"]
    assert "Penpencil" in sections["Unsatisfiable,and"]
    assert "  holder\n    stapler [inferred]\n" in sections["Tree;+N"]
    assert "Relations  3, of which 0 inferred; properties 1, individuals 2" in text
    assert "Case: holder" in sections["Inferredtypes"]
    assert "OFF_000123" in sections["Noname;"]
    assert "stapler" in sections["Nosense"] and "pencil" not in sections["Nosense"]
    assert DEVICE in sections["Doubtfulsenses"] and RODENT in sections["Doubtfulsenses"]
    assert "crayon" in sections["Wordsthat"] and "蜡笔" in sections["Wordsthat"]


def test_an_inconsistent_ontology_can_be_crawled_with(office):
    checkup = kgcrawl.check(office(body=":Pen a owl:Class . :biro a owl:Nothing ."))
    assert (checkup.inconsistent, checkup.reasoning) == (True, "schema")
    assert any("biro" in note for note in checkup.notes)
    assert not kgcrawl.check(office()).inconsistent


def test_added_words_come_strongest_first_and_follow_the_focus(office, lexicon):
    added = kgcrawl.check(office(), hownet=lexicon).added_words
    strengths = [word.strength for word in added if word.common]
    assert strengths == sorted(strengths, reverse=True) and len(set(strengths)) > 1
    focused = kgcrawl.check(office(), "stationery", hownet=lexicon)
    assert {word.word for word in focused.added_words} == {"crayon", "蜡笔", "铅笔", "钢笔"}
    assert focused.doubtful == ()


@pytest.mark.parametrize("value", ["device", "装置", "none", "｛device｜装置：RelateTo＝｛computer｜电脑｝｝"])
def test_a_settled_sense_is_not_reported(office, lexicon, value):
    assert kgcrawl.check(office(), hownet=lexicon).doubtful == (NS + "Mouse",)
    checkup = kgcrawl.check(office(f':Mouse kg:sense "{value}" .'), hownet=lexicon)
    assert NS + "Mouse" not in checkup.doubtful + checkup.senseless
    assert ("trackball" in {added.word for added in checkup.added_words}) == (value != "none")


def test_it_never_downloads_hownet_and_says_that_there_is_none(office):
    with Site() as mirror:
        done = command.kgcrawl(
            "check", office(), env={"KGCRAWL_HOWNET": "", "KGCRAWL_HOWNET_URL": mirror.url("/h.zip")}
        )
        assert mirror.requests == []
    assert "HowNet     none" in done.stdout and "No sense" not in done.stdout


def test_a_large_ontology_is_cut_unless_all_is_asked_for(office):
    path = office("".join(f':k{n} rdfs:label "kind {n}" ; rdfs:subClassOf :k{n // 20} .\n' for n in range(1, 500)))
    assert len(command.kgcrawl("check", path).stdout.splitlines()) < 120
    assert command.kgcrawl("check", path, "--all").stdout.count(" kind ") == 499
    assert len(json.loads(command.kgcrawl("check", path, "--json").stdout)["concepts"]) == 506


def test_the_tree_shows_steering_equivalents_and_cycles(office):
    more = """:Stationery kg:weight 2 . :Mouse kg:exclude true . :Biro owl:equivalentClass :Pen .
        :Egg rdfs:subClassOf :Hen . :Hen rdfs:subClassOf :Egg ."""
    lines = list(Tree(kgcrawl.check(office(more)).concepts).lines(everything=False))
    assert lines[:3] == ["office equipment", "  mouse [excluded]", "  stapler"]
    assert any(line.strip() == "= biro [weight 2]" for line in lines)
    assert {"egg", "hen"} <= {word for line in lines for word in line.split()}


def test_a_child_that_proves_equivalent_to_its_parent_is_opened_once(office):
    more = ":Stationery owl:equivalentClass [ owl:unionOf (:Pen :Pencil) ] . :Pencil rdfs:subClassOf :Pen ."
    more += " :Nib rdfs:subClassOf :Pen . :Stationery rdfs:subClassOf :Equipment ."
    lines = Tree(kgcrawl.check(office(more)).concepts).lines(everything=True)
    assert [line.strip() for line in lines].count("nib") == 1


def test_what_cannot_be_crawled_with_is_refused(office):
    assert "Did you mean 'pencil'" in command.refusal("check", office(), "--focus", "pencill")
