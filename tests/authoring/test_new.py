import csv
import io
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.authoring.merging import merged
from kgcrawl.authoring.new import new
from kgcrawl.authoring.outline import read_outline
from kgcrawl.authoring.sheet import read_sheet
from kgcrawl.errors import KgcrawlError, OntologyError
from kgcrawl.ontology.loading import load_ontology
from tests.support import command

SECURITY = {
    "web security": ((), []),
    "firewall": (("packet filter", "防火墙"), ["web security"]),
    "attack": ((), ["web security"]),
    "cross-site scripting": (("XSS",), ["attack"]),
}
OUTLINE = "web security\n  firewall, packet filter, 防火墙\n  attack\n    cross-site scripting (XSS)\n"
MARKDOWN = "- web security\n  - firewall; packet filter; 防火墙\n  - attack\n    - cross-site scripting | XSS\n"
SHEET = (
    'term,parent,synonyms\nweb security,,\nfirewall,web security,"packet filter, 防火墙"\n'
    "attack,web security,\ncross-site scripting,attack,XSS\n"
)
STAIRS = "web security,,,\n,firewall,packet filter,防火墙\n,attack,,\n,,cross-site scripting,XSS\n"


def resaved(sheet, delimiter=",", cells=list):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(cells, csv.reader(io.StringIO(sheet))))
    return text.getvalue()


SAME = {
    "spaces.txt": OUTLINE,
    "tabs.txt": OUTLINE.replace("  ", "\t"),
    "tabs and spaces.txt": OUTLINE.replace("  ", "    ").replace("    attack", "\tattack"),
    "chinese keyboard.txt": OUTLINE.replace("  ", "\u3000").replace(", ", "，").replace(" (XSS)", "（XSS）"),
    "title.txt": "My subjects\n\n" + OUTLINE,
    "close title.txt": "My subjects\n" + OUTLINE,
    "outline.csv": OUTLINE,
    "numbered.txt": "1. web security\n1.1 firewall: packet filter, 防火墙\n1.2 attack\n1.2.1 cross-site scripting, XSS",
    "list.md": MARKDOWN,
    "title.md": "---\nauthor: me\n---\n# My subjects\n\nThese are the things that I want to find.\n\n" + MARKDOWN,
    "fenced.md": f"```\n{MARKDOWN}```\n",
    "headings.md": "# web security\n* **firewall** (packet filter, 防火墙)\n## attack\n"
    "1. [cross-site scripting](https://example.org/x) (aka `XSS`)\n",
    "table.md": "|Term|Parent|Synonyms|\n|---|---|---|\n"
    + "".join(f"|{row}|\n" for row in resaved(SHEET, "|").splitlines()[1:]),
    "sheet.csv": SHEET,
    "semicolons.csv": "sep=;\n" + resaved(SHEET, ";"),
    "tabs.txt.txt": resaved(SHEET, "\t"),
    "title.csv": "My subjects,,\n,,\n" + SHEET.replace("term,parent", "Term , Broader term") + ",,\n",
    "reversed.csv": resaved(SHEET, cells=reversed),
    "no header.csv": SHEET.partition("\n")[2],
    "no header but a title.csv": "My subjects\n" + SHEET.partition("\n")[2],
    "stairs.csv": STAIRS,
    "stairs and a title.csv": "My subjects;;;\n" + resaved(STAIRS, ";"),
    "levels.csv": "Level 1,Level 2,Level 3,Synonym 1,Synonym 2\nweb security,firewall,,packet filter,防火墙\n"
    ",attack,cross-site scripting,XSS,\n",
    "ids.csv": "编号,名称,父类,别名\n1,web security,,\n2,firewall,1,packet filter、防火墙\n3,attack,1,\n"
    "4,cross-site scripting,3,XSS\n",
}


def shape(made):
    labels = {concept.iri: concept.label for concept in made.concepts}
    return {c.label: (c.synonyms, [labels[parent] for parent in c.parents]) for c in made.concepts}


@pytest.fixture
def made_from(tmp_path):
    def make(name, content, words=()):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return new(tmp_path / f"{len(list(tmp_path.iterdir()))}.ttl", words, tmp_path / name)

    return make


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_gives_the_same_ontology(made_from, name):
    clean = made_from("clean.txt", OUTLINE)
    assert shape(clean) == SECURITY
    for content in (SAME[name], SAME[name].replace("\r", "").replace("\n", "\r\n").encode("utf-8-sig")):
        made = made_from(name, content)
        assert (shape(made), made.file.read_bytes()) == (SECURITY, clean.file.read_bytes())
        assert ("title" in name) == any("title" in note for note in made.notes)


@pytest.mark.parametrize("ending", [".ttl", ".owl"])
def test_the_first_word_is_the_root(tmp_path, ending):
    words = ["web security", "firewall, packet filter, 防火墙", "入侵检测", "C++", "C#", "Firewall"]
    ontology = load_ontology(new(tmp_path / f"security{ending}", words).file)
    found = {
        c.label: ([n.text for n in c.names], list(map(ontology.label, c.parents))) for c in ontology.concepts.values()
    }
    assert found == {
        "web security": (["web security"], []),
        "firewall": (["firewall", "防火墙", "packet filter"], ["web security"]),
        **{word: ([word], ["web security"]) for word in ("入侵检测", "C++", "C#")},
    }


def test_a_flat_list_has_no_root_unless_a_word_gives_one(made_from):
    assert shape(made_from("pets.txt", "cat\ndog\nfish\n")) == dict.fromkeys(["cat", "dog", "fish"], ((), []))
    assert shape(made_from("pets.txt", "cat\ndog\n", ["pet"]))["dog"] == ((), ["pet"])


def test_a_term_may_stand_twice_and_have_a_description(made_from):
    made = made_from("x.md", "- pet\n  - cat: A small animal that purrs.\n- hunter\n  - cat, moggy\n  - class, name\n")
    assert shape(made)["cat"] == (("moggy",), ["pet", "hunter"])
    assert made.concepts[1].description == "A small animal that purrs."


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.txt", "\n", "no terms"),
        ("book.xlsx", b"PK\x03\x04", "CSV"),
        ("old.csv", "防火墙".encode("gbk"), "line 1 is not UTF-8"),
        ("gap.csv", "term,parent\n,cat\n", "line 2 has no term"),
        ("lost.csv", "id,term,parent\n1,cat,7\n", "line 2 has the parent 7"),
        ("loop.csv", "term,parent\negg,hen\nhen,egg\n", "egg < hen < egg"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_written(made_from, tmp_path, name, content, cause):
    with pytest.raises(OntologyError, match=cause):
        made_from(name, content)
    assert not list(tmp_path.glob("*.ttl"))


@given(
    st.lists(st.sampled_from(["a", "b c", "term", "parent", "l1", "猫", *'\n\n,,;\t "-#:(|', "  ", "1."]), max_size=25)
)
def test_any_text_gives_named_entries_or_a_clear_error(pieces):
    for read in (read_outline, read_sheet):
        with suppress(OntologyError):
            assert all(entry.names and all([*entry.names, *entry.parents]) for entry in read("".join(pieces)).entries)


def test_no_file_is_replaced_and_a_word_is_not_taken_for_the_file(tmp_path):
    (mine := tmp_path / "mine.ttl").write_text("mine")
    for arguments, cause in (
        ((mine, ["cat"]), "exists"),
        (("cats", ["dog"]), r"\.ttl"),
        ((tmp_path / "x.ttl",), "words"),
    ):
        with pytest.raises(KgcrawlError, match=cause):
            new(*arguments)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("name", ["spaces.txt", "list.md", "headings.md", "sheet.csv", None])
def test_words_given_as_an_ontology_lead_to_new(tmp_path, name):
    if name:
        (tmp_path / name).write_text(SAME[name], "utf-8")
    with pytest.raises(OntologyError, match="kgcrawl new topic.ttl " + ("--from" if name else "'web security'")):
        load_ontology(tmp_path / name if name else "web security")


def test_the_command_shows_the_tree(tmp_path):
    printed = command.kgcrawl("new", tmp_path / "a.ttl", "web security", "firewall, 防火墙").stdout
    assert printed == "web security\n  firewall (防火墙)\n"


def tree(made):
    """Each concept as `label = synonyms < parents`."""
    parts = ((label, "; ".join(synonyms), "; ".join(parents)) for label, (synonyms, parents) in shape(made).items())
    return {
        label + (synonyms and f" = {synonyms}") + (parents and f" < {parents}") for label, synonyms, parents in parts
    }


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            ["diabetes", "diabetes, type 1, T1D", "diabetes, type 2"],
            {
                "diabetes",
                "diabetes, type 1 = T1D; type 1 diabetes < diabetes",
                "diabetes, type 2 = type 2 diabetes < diabetes",
            },
        ),
        (["x", "Java (island), 爪哇", "Java (language)"], {"x", "Java (island) = 爪哇 < x", "Java (language) < x"}),
        (["x", "Java (island)", "Bali (island)"], {"x", "Java (island) < x", "Bali (island) < x"}),
        (["anemia", "anemia, aplastic"], {"anemia", "anemia, aplastic = aplastic anemia < anemia"}),
        (["x", "苹果（水果）", "苹果（公司）"], {"x", "苹果 (水果) < x", "苹果 (公司) < x"}),
        (["x", "cat, moggy", "cat, 猫", "cat, puss, moggy"], {"x", "cat = moggy; 猫; puss < x"}),
        (["x", "style sheet (CSS)", "scripting (CSS)"], {"x", "style sheet = CSS < x", "scripting = CSS < x"}),
        (["OR gate", "SYN flood", "cat (or moggy)"], {"OR gate", "SYN flood < OR gate", "cat = moggy < OR gate"}),
    ],
)
def test_a_qualifier_parts_concepts_and_a_synonym_does_not(tmp_path, words, expected):
    assert tree(new(tmp_path / "a.ttl", words)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Java (island)\n  Jakarta\nJava (language)\n  JVM\n"),
        ("a.csv", "term,parent\nJakarta,Java (island)\nJVM,Java (language)\n"),
        ("a.csv", "level 1,level 2\nJava (island),Jakarta\nJava (language),JVM\n"),
        ("a.csv", "Java (island),\n,Jakarta\nJava (language),\n,JVM\n"),
        ("a.csv", "id,term,parent\nisland,Java,\nlanguage,Java,\n3,Jakarta,island\n4,JVM,language\n"),
    ],
)
def test_namesakes_keep_their_own_children(made_from, name, content):
    expected = {"Java (island)", "Java (language)", "Jakarta < Java (island)", "JVM < Java (language)"}
    assert tree(made_from(name, content)) == expected


@pytest.mark.parametrize(
    "sheet",
    [
        "Class,Subclass\nanimal,cat\nanimal,dog\nplant,\n",
        "Subtopic,Topic\ncat,animal\ndog,animal\n,plant\n",
        "Class,Sub-class,Sub-subclass\nanimal,cat,N/A\n,dog,\nplant,-,\n",
        "Level 2,Level 1\ncat,animal\ndog,animal\n,plant\n",
        "First level,Second level\nanimal,cat\n,dog\nplant,NULL\n",
        "Topic,Keyword\nanimal,cat\nanimal,dog\nplant,\n",
        "Term,Narrower terms\nanimal,cat; dog\nplant,\n",
        "Parent,Child\nanimal,cat\nanimal,dog\n,plant\n",
        "Superclass,Subclass\nanimal,cat\nanimal,dog\nowl:Thing,plant\n",
        "term,category\ncat,animal\ndog,animal\nplant,\n",
        "category,term\nanimal,cat\nanimal,dog\n,plant\n",
        "category,term\n,plant\nanimal,cat\n,dog\n",
        "level 1,level 2,note\nanimal,cat,\n-,,to do\n,dog,\nplant,,\n",
        "id,term,parent\n1,animal,0\n2,cat,1\n3,dog,1\n4,plant,-1\n",
        "cat,animal\ndog,animal\nplant,\n",
        "animal,NULL\ncat,animal\ndog,animal\nplant,NULL\n",
        *(
            f"term,parent,synonyms\nanimal,{nothing},N/A\ncat,animal,NULL\ndog,animal,-\nplant,{nothing},\n"
            for nothing in ("NULL", "null", "N/A", "#N/A", "None", "NaN", "(none)", "-", "\\N", "无")
        ),
    ],
)
def test_each_layout_of_a_sheet_gives_the_same_tree(made_from, sheet):
    assert tree(made_from("a.csv", sheet)) == {"animal", "cat < animal", "dog < animal", "plant"}


def test_commas_part_parents_that_are_listed(made_from):
    made = made_from("a.csv", 'term,parent\npet,\nhunter,\ncat,"pet, hunter"\n')
    assert tree(made) == {"pet", "hunter", "cat < pet; hunter"}


def test_a_listed_term_is_a_parent_whatever_it_is_called(made_from):
    made = made_from("a.csv", "term,parent,owner\nnull,NULL,Ann\nnull pointer,null,Bo\n")
    assert (tree(made), made.notes) == ({"null", "null pointer < null"}, ("Left out as unknown: column 'owner'.",))


@given(
    st.sampled_from(["", "level 1,level 2,id", "class,subclass,parent", "id,term,parent", "term,children,category"]),
    st.lists(st.lists(st.sampled_from(["", "-", "a", "b", "a (b)", "a (c)", "NULL", "1", "<b>", "aka "]), max_size=4)),
)
def test_any_sheet_gives_concepts_with_known_parents_or_a_clear_error(header, rows):
    with suppress(OntologyError):
        entries = merged(read_sheet("\n".join([header, *map(",".join, rows)])).entries).entries
        labels = [entry.names[0] for entry in entries]
        assert len(set(labels)) == len(labels) and all(set(entry.parents) <= set(labels) for entry in entries)


@pytest.mark.parametrize(
    "names",
    [
        ["V. cholerae", "I. ricinus", "e. coli", "X. laevis"],
        ["A. thaliana", "B. subtilis", "C. elegans"],
        ["802.11 frame", "802.1 bridge", "802.2 header", "2.4 GHz band", "5.1 surround", "3 phase motor"],
    ],
)
@pytest.mark.parametrize("mark", ["  ", "  - ", "  1. "])
def test_the_start_of_a_name_is_no_numbering(made_from, names, mark):
    made = made_from("a.txt", "IV) things\n" + "".join(f"{mark}{name}\n" for name in names))
    assert tree(made) == {"things", *(f"{name} < things" for name in names)}


@pytest.mark.parametrize(
    "marks",
    ["I.|  a.|  b.|II.", "I.|  A.|  B.|II.", "a)|  i.|  ii.|b)", "1|1.1|1.2|2", "1.|1.1|1.3|2.", "3.1|3.1.1|3.1.2|3.2"],
)
def test_a_sequence_is_numbering(made_from, marks):
    lines = map(" ".join, zip(marks.split("|"), ["Animal", "Cat", "Dog", "Plant"], strict=True))
    assert tree(made_from("a.txt", "\n".join(lines))) == {"Animal", "Cat < Animal", "Dog < Animal", "Plant"}


def test_an_outline_with_much_prose_is_read_in_linear_time():
    def seconds(items):
        text = "".join(f"- term {number}\nThis says what it is.\n" for number in range(items))
        began = time.process_time()
        assert len(read_outline(text).entries) == items
        return time.process_time() - began

    assert seconds(8000) < 30 * seconds(500) + 0.5
