"""The reasoner finds what the bundled ontologies' defined classes are there for."""

from functools import cache

import pytest

from kgcrawl.ontology.loading import load_ontology

load = cache(load_ontology)


def iri(name, local):
    return f"urn:kgcrawl:{name}#{local}"


@pytest.mark.parametrize("name", ["software", "medicine"])
def test_it_is_reasoned_over_in_full(name):
    assert load(name).reasoning == "full"


@pytest.mark.parametrize(
    ("name", "child", "parent"),
    [
        ("software", "Antivirus", "AntiMalware"),
        ("software", "AntiMalware", "SecuritySoftware"),
        ("software", "Firewall", "SecuritySoftware"),
        ("software", "ComputerVirus", "SelfReplicatingMalware"),
        ("software", "Compiler", "LanguageProcessor"),
        ("software", "Debugger", "DevelopmentTool"),
        ("software", "MobileGame", "MobileApp"),
        ("software", "Webmail", "WebApplication"),
        ("software", "CopyleftSoftware", "OpenSourceSoftware"),
        ("medicine", "Influenza", "ViralDisease"),
        ("medicine", "ViralDisease", "InfectiousDisease"),
        ("medicine", "LungCancer", "RespiratoryDisease"),
        ("medicine", "HeartDisease", "CardiovascularDisease"),
        ("medicine", "Chemotherapy", "CancerTreatment"),
        ("medicine", "Vaccine", "PreventiveCare"),
    ],
)
def test_a_subclass_link_is_inferred(name, child, parent):
    assert iri(name, parent) in load(name).concepts[iri(name, child)].inferred_parents


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [("software", "RelationalDatabase", "SQLDatabase"), ("medicine", "Antimicrobial", "AntiInfective")],
)
def test_an_equivalence_is_inferred(name, first, second):
    assert load(name).concepts[iri(name, first)].inferred_equivalents == (iri(name, second),)


def test_security_software_holds_the_defences_and_nothing_else():
    defences = ["AntiMalware", "Antivirus", "EncryptionSoftware", "Firewall", "IntrusionDetectionSystem"]
    below = load("software").graph.subtrees([iri("software", "SecuritySoftware")])[1:]
    assert sorted(below) == [iri("software", local) for local in [*defences, "PasswordManager"]]
