import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from unittest.mock import Mock

import pytest
from rdflib import RDFS

from kgcrawl.errors import SettingsError
from kgcrawl.ontology import reasoning
from kgcrawl.ontology.hermit import BrokenError, checked, open_reasoner
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.ontology.scope import topic_concepts
from tests.ontology.zoo import ZOO, names, short

CARNIVORES = """
    :eats a owl:ObjectProperty . :Meat a owl:Class . :Animal a owl:Class .
    :食肉动物 a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf (:Animal
        [ a owl:Restriction ; owl:onProperty :eats ; owl:someValuesFrom :Meat ]) ] .
    :老虎 rdfs:subClassOf :Animal, [ a owl:Restriction ; owl:onProperty :eats ; owl:someValuesFrom :Meat ] .
    :东北虎 rdfs:subClassOf :老虎 .
"""
PRINT_PARENTS = (
    "import sys; from kgcrawl.ontology.loading import load_ontology;"
    "print(ascii([c.inferred_parents for c in load_ontology(sys.argv[1]).concepts.values()]))"
)


def pigeonholes(holes=14):
    """More pigeons than holes: short to state, and hopeless for a tableau."""
    pigeons = range(holes + 1)
    lines = [
        f":Loft rdfs:subClassOf [ a owl:Class ; owl:unionOf ({' '.join(f':P{p}H{h}' for h in range(holes))}) ] ."
        for p in pigeons
    ]
    lines += [f":P{p}H{h} owl:disjointWith :P{q}H{h} ." for h in range(holes) for p, q in combinations(pigeons, 2)]
    return "\n".join(lines)


def tiger_parents(ontology):
    return short(ontology.concepts[ZOO + "老虎"].inferred_parents)


def test_subclasses_equivalents_types_and_unsatisfiable_classes_are_inferred(turtle):
    ontology = load_ontology(
        turtle(f"""{CARNIVORES}
        :MeatEater a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf (:食肉动物 :Animal) ] .
        :Rex a :Animal ; :eats [ a :Meat ] ; :born "2020-01-01"^^xsd:date . :born a owl:DatatypeProperty .
        :Meat owl:disjointWith :Animal . :Chimera rdfs:subClassOf :Meat, :Animal .
        :老虎 a :Species . :Species a owl:Class .""")
    )
    assert (ontology.reasoning, short(ontology.unsatisfiable)) == ("full", ["Chimera"])
    assert ontology.notes == ("Unsatisfiable, and left out of the topic: Chimera.",)
    assert short(ontology.concepts[ZOO + "食肉动物"].inferred_equivalents) == ["MeatEater"]
    assert ontology.concepts[ZOO + "东北虎"].inferred_parents == ()
    assert ("Rex", "", "individual") in names(ontology, "食肉动物")
    assert short(topic_concepts(ontology, ["食肉动物"])) == ["MeatEater", "东北虎", "老虎", "食肉动物"]


def test_without_reasoning_nothing_is_inferred(turtle):
    ontology = load_ontology(turtle(CARNIVORES), reason=False)
    assert (ontology.reasoning, tiger_parents(ontology)) == ("asserted", [])


def test_domains_give_parents_even_if_the_property_is_undeclared(turtle):
    body = """:flies rdfs:domain :Flier . :Flier a rdfs:Class .
        :老虎 rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :flies ; owl:someValuesFrom owl:Thing ] ."""
    assert tiger_parents(load_ontology(turtle(body))) == ["Flier"]


def test_chinese_is_classified_in_the_c_locale_with_an_awkward_folder_and_no_java_on_the_path(turtle, tmp_path):
    folder = tmp_path / "临时 files"
    folder.mkdir()
    env = os.environ | {"LC_ALL": "C", "PATH": "", "TMPDIR": str(folder), "KGCRAWL_CACHE": str(tmp_path / "cache")}
    printed = subprocess.check_output([sys.executable, "-c", PRINT_PARENTS, turtle(CARNIVORES)], env=env, text=True)
    assert ascii(ZOO + "食肉动物") in printed
    assert not list(folder.iterdir())


def test_an_answer_without_the_canary_is_not_trusted():
    with pytest.raises(BrokenError):
        checked([("urn:kgcrawl:canary#???", str(RDFS.subClassOf), "urn:kgcrawl:canary#??")])


def test_editing_a_label_or_a_plain_hierarchy_needs_no_reasoner(turtle, monkeypatch):
    def runs_reasoner(body):
        monkeypatch.setattr(reasoning, "open_reasoner", spy := Mock(wraps=open_reasoner))
        assert load_ontology(turtle(body)).reasoning == "full"
        return spy.called

    assert runs_reasoner(CARNIVORES + ":Meat rdfs:subClassOf :Food .")
    assert not runs_reasoner(CARNIVORES + ':Meat rdfs:subClassOf :Food ; rdfs:label "肉" ; kg:weight 2 .')
    assert not runs_reasoner(":Cat rdfs:subClassOf :Animal . :Tom a :Cat .")
    assert not runs_reasoner(
        ":Paw rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :of ; owl:someValuesFrom :Cat ] ."
    )


def test_inconsistent_individuals_are_named_and_the_schema_still_classified(turtle, monkeypatch):
    monkeypatch.setenv("KGCRAWL_REASONING_SECONDS", "600")
    ontology = load_ontology(
        turtle(CARNIVORES + ":Meat owl:disjointWith :Animal . :Rex a :Animal, :Meat . :Tom a :Animal .")
    )
    assert (ontology.reasoning, tiger_parents(ontology)) == ("schema", ["食肉动物"])
    (explanation,) = (note for note in ontology.notes if "involves" in note)
    assert all(name in explanation for name in ("Rex", "Meat", "Animal")) and "Tom" not in explanation


def test_an_axiom_that_hermit_refuses_leads_to_the_relaxed_step(turtle):
    ontology = load_ontology(
        turtle(f"""{CARNIVORES} :eats a owl:TransitiveProperty .
        :Meat rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :eats ; owl:maxCardinality 1 ] .""")
    )
    assert (ontology.reasoning, tiger_parents(ontology)) == ("relaxed", ["食肉动物"])
    assert "Non-simple property" in ontology.notes[0] and "eats" in ontology.notes[0]


def test_rules_apply_unless_they_use_built_ins(turtle):
    atom = "[ a swrl:ClassAtom ; swrl:classPredicate {} ; swrl:argument1 :x ]".format
    built_in = "[ a swrl:BuiltinAtom ; swrl:builtin <http://www.w3.org/2003/11/swrlb#equal> ; swrl:arguments (:x 1) ]"
    ontology = load_ontology(
        turtle(f""":x a swrl:Variable . :Cat a owl:Class . :Pet a owl:Class . :Tom a :Cat .
        [] a swrl:Imp ; swrl:body ({atom(":Cat")}) ; swrl:head ({atom(":Pet")}) .
        [] a swrl:Imp ; swrl:body ({atom(":Cat")} {built_in}) ; swrl:head ({atom(":Pet")}) .""")
    )
    assert ontology.reasoning == "full" and ("Tom", "", "individual") in names(ontology, "Pet")
    assert "built-ins" in ontology.notes[0]


def test_a_timeout_steps_down_and_says_how_to_try_again(turtle, monkeypatch):
    monkeypatch.setenv("KGCRAWL_REASONING_SECONDS", "0.05")
    ontology = load_ontology(turtle(CARNIVORES + pigeonholes()))
    assert ontology.reasoning == "asserted"
    assert "took more than" in ontology.notes[0] and "KGCRAWL_REASONING_SECONDS" in ontology.notes[-1]
    monkeypatch.setenv("KGCRAWL_REASONING_SECONDS", "soon")
    with pytest.raises(SettingsError, match="soon"):
        load_ontology(turtle(CARNIVORES))


def processes_mentioning(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path] if text.encode() in path.read_bytes() else []
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_java_does_not_outlive_its_parent(turtle, tmp_path, stop):
    folder = tmp_path / "scratch"
    folder.mkdir()
    env = os.environ | {"TMPDIR": str(folder), "KGCRAWL_REASONING_SECONDS": "600"}
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);" + PRINT_PARENTS
    command = [sys.executable, "-c", script, turtle(pigeonholes())]
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as parent:
        assert eventually(lambda: processes_mentioning(str(folder)))
        time.sleep(0.2)
        parent.send_signal(stop)
    assert eventually(lambda: not processes_mentioning(str(folder)))
