"""Ontologies as they are published: OBO with its oddities, OBO Graphs JSON, and compressed files."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.errors import OntologyError
from kgcrawl.ontology import files, limits, syntaxes
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.ontology.model import local_name
from tests.ontology.conftest import HEADER
from tests.ontology.zoo import short

OBO = "http://purl.obolibrary.org/obo/"
CLEAN = """\
format-version: 1.2
ontology: zoo

[Term]
id: ZOO:001
name: cat
def: "It says \\"miaow\\"." [PMID:1]
synonym: "house cat" EXACT []
synonym: "pet" BROAD []
is_a: ZOO:002 ! animal
relationship: part_of ZOO:003 ! home

[Term]
id: ZOO:002
name: animal

[Term]
id: ZOO:003
name: home

[Term]
id: ZOO:004
name: dodo
is_obsolete: true

[Typedef]
id: part_of
name: part of
xref: BFO:0000050
"""
ODDITIES = {
    "text after an xref": ("name: cat\n", "name: cat\nxref: ISBN:123 page 4 \\n\n"),
    "an xref that ends in a backslash": ("name: cat\n", "xref: http://example.org/a b\\\nname: cat\n"),
    "odd headers": ("format-version: 1.2\n", "date: yesterday\nsubsetdef: x\nidspace: y\nformat-version: 1.2\n"),
    "a header first": ("format-version", "remark: no header is [Term]\nsaved-by: someone\nformat-version"),
    "a bad date and an unknown tag": ("name: cat\n", "name: cat\ncreation_date: 3 May\ncolour: grey\n"),
    "qualifiers and comments": ("name: cat\n", '! a comment\nname: cat {source="a} b"} ! the pet\n'),
    "a qualified parent": ("ZOO:002 ! animal", 'ZOO:002{is_inferred="true"}'),
    "synonyms without xrefs": (" EXACT []", " EXACT layperson"),
    "synonyms of format 1.0": ('synonym: "house cat" EXACT', 'exact_synonym: "house cat"'),
    "a conditional parent": ("name: cat\n", 'name: cat\nis_a: ZOO:003 {gci_relation="in", gci_filler="ZOO:002"}\n'),
    "a stray byte": ("[PMID:1]", "[M\udcfcller]"),
    "no empty lines": ("\n\n", "\n"),
}
GRAPHS = {
    "graphs": [
        {
            "id": OBO + "zoo.owl",
            "nodes": [
                {
                    "id": OBO + "ZOO_001",
                    "lbl": "cat",
                    "type": "CLASS",
                    "meta": {
                        "definition": {"val": 'It says "miaow".'},
                        "synonyms": [
                            {"pred": "hasExactSynonym", "val": "house cat"},
                            {"pred": "hasBroadSynonym", "val": "pet"},
                        ],
                    },
                },
                {"id": "ZOO:002", "lbl": "animal", "type": "CLASS", "meta": None},
                {"id": OBO + "ZOO_003", "lbl": "home", "type": "CLASS"},
                {"id": OBO + "ZOO_004", "lbl": "dodo", "type": "CLASS", "meta": {"deprecated": True}},
                {"id": OBO + "BFO_0000050", "lbl": "part of", "type": "PROPERTY"},
            ],
            "edges": [
                {"sub": OBO + "ZOO_001", "pred": "is_a", "obj": OBO + "ZOO_002"},
                {"sub": OBO + "ZOO_001", "pred": OBO + "BFO_0000050", "obj": OBO + "ZOO_003"},
            ],
        }
    ]
}


def zipped(**members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writing:
        for name, content in members.items():
            writing.writestr(name, content)
    return archive.getvalue()


@pytest.fixture
def load(tmp_path):
    def read(content, name="zoo.obo", reason=False):
        (tmp_path / name).write_bytes(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
        return load_ontology(tmp_path / name, reason)

    return read


def test_an_obo_file_gives_what_its_owl_would(load):
    ontology = load(CLEAN, reason=True)
    cat = ontology.concepts[OBO + "ZOO_001"]
    assert (ontology.iri, ontology.reasoning, ontology.notes) == (OBO + "zoo.owl", "full", ())
    assert (short(ontology.concepts), cat.parents) == (["ZOO_001", "ZOO_002", "ZOO_003"], (OBO + "ZOO_002",))
    assert cat.description == 'It says "miaow".'
    assert ontology.relations == ((cat.iri, OBO + "BFO_0000050", OBO + "ZOO_003", True, False),)


@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_oddity_of_a_released_file_changes_nothing(load, oddity):
    assert ODDITIES[oddity][0] in CLEAN
    odd = load(CLEAN.replace(*ODDITIES[oddity]), "odd.obo")
    assert (odd.digest, odd.notes) == (load(CLEAN).digest, ())


def test_what_cannot_be_read_is_skipped_and_named(load):
    broken = CLEAN.replace("name: cat\n", 'name: cat\nsynonym: "open EXACT []\nstray text\nrelationship: part_of\n')
    ontology = load("owl-axioms: Ontology(Nonsense(\n" + broken + "\n[Term]\nname: no id\n")
    assert ontology.notes == (
        "Skipped in zoo.obo, as unreadable: the owl-axioms header, line 8, line 9, line 10, line 35.",
    )
    assert ontology.digest == load(CLEAN).digest


def test_definitions_instances_imports_and_steering_are_read(load):
    load(CLEAN)
    ontology = load(
        f"import: zoo.obo\nowl-axioms: Ontology(\\nSubClassOf(<{OBO}ZOO_003> <{OBO}MY_001>))\n"
        "[Term]\nid: MY:001\nintersection_of: ZOO:002\nintersection_of: BFO:0000050 ZOO:003\n"
        'property_value: kg:weight "2"\n'
        "[Instance]\nid: MY:002\nname: Tom\ninstance_of: ZOO:001\n",
        "mine.obo",
        reason=True,
    )
    below = {local_name(iri): short(c.parents + c.inferred_parents) for iri, c in ontology.concepts.items()}
    assert (below["ZOO_001"], below["ZOO_003"]) == (["MY_001", "ZOO_002"], ["MY_001"])
    assert (ontology.concepts[OBO + "MY_001"].weight, ontology.label(OBO + "MY_002")) == (2, "Tom")


def test_obo_graphs_json_gives_the_same(load):
    ontology = load(json.dumps(GRAPHS), "zoo.json")
    assert (ontology.iri, ontology.digest) == (OBO + "zoo.owl", load(CLEAN).digest)
    with pytest.raises(OntologyError, match=r"not valid OBO Graphs JSON .an entry lacks 'sub'"):
        load(json.dumps(GRAPHS).replace('"sub"', '"subject"'), "zoo.json")


@given(st.integers(0, len(CLEAN)), st.integers(0, 30), st.text('"\\:[]{}!\n =@a', max_size=5))
def test_a_damaged_obo_file_is_still_read(start, length, noise):
    text = "format-version: 1.2\n" + CLEAN[:start] + noise + CLEAN[start + length :]
    assert len(syntaxes.parse(text, "file:///zoo", "d").graph) > 5


@given(st.integers(0, 1000), st.sampled_from(["null", "1", "[]", "{}", '""', "[null]"]))
def test_obo_graphs_with_a_wrong_value_is_read_or_refused(place, value):
    pieces = json.dumps(GRAPHS).split('": ')
    place = 1 + place % (len(pieces) - 1)
    pieces[place] = f'{value}, "was": {pieces[place]}'
    with suppress(OntologyError):
        assert all(" " not in iri for iri in syntaxes.parse('": '.join(pieces), "file:///zoo", "d").graph.subjects())


@pytest.mark.parametrize(
    "pack",
    [
        *(gzip.compress, bz2.compress, lzma.compress),
        lambda data: zipped(**{"release/any.obo": data, "__MACOSX/._any.obo": "", "README": "", files.CATALOG: ""}),
        lambda data: zipped(**{"base.obo": "", "zoo.obo": data}),
    ],
)
def test_a_compressed_file_is_read_and_a_cut_one_refused(load, pack):
    packed = pack(CLEAN.encode())
    assert load(packed, "zoo.zip").digest == load(CLEAN).digest
    with pytest.raises(OntologyError, match=r"zoo\.zip: it cannot be unpacked"):
        load(packed[:-30], "zoo.zip")


def test_a_compressed_import_is_found_and_an_unclear_archive_refused(load):
    load(gzip.compress(CLEAN.encode()), "zoo.obo.gz")
    assert len(load(f"<urn:mine> <http://www.w3.org/2002/07/owl#imports> <{OBO}zoo.owl> .", "mine.ttl").concepts) == 3
    with pytest.raises(OntologyError, match=r"holds a\.owl, b\.owl"):
        load(zipped(**{"a.owl": "", "b.owl": ""}), "two.zip")


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (files, "MAX_BYTES", "unpacked"),
        (syntaxes, "MAX_CONCEPTS", "1,000 classes"),
        (syntaxes, "MAX_TRIPLES", "triples"),
    ],
)
def test_a_file_past_a_limit_is_refused_before_it_is_read_to_its_end(load, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 10_000 if module is files else 1000)
    text = HEADER + "".join(f":C{number} a owl:Class .\n" for number in range(1500)) + "broken"
    with pytest.raises(OntologyError, match=f"{cause}.*Extract the part"):
        load(gzip.compress(text.encode()), "large.ttl.gz")


@pytest.mark.parametrize(
    ("opening", "declaration"),
    [
        ("", "[Term]\nid: ZOO:{}\n"),
        ("<rdf:RDF ", '<owl:Class rdf:about="#{}"/>'),
        ("Ontology(", "Declaration(Class(:{}))"),
    ],
)
def test_too_many_declarations_are_refused_before_any_parsing(load, monkeypatch, opening, declaration):
    monkeypatch.setattr(limits, "MAX_CONCEPTS", 100)
    with pytest.raises(OntologyError, match="more than 100 classes"):
        load(opening + "".join(map(declaration.format, range(101))))
