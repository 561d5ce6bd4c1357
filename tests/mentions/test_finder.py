import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.demo.pages import LEXICON
from kgcrawl.hownet.dictionary import open_hownet
from kgcrawl.mentions.abbreviations import abbreviations
from kgcrawl.mentions.finder import MentionFinder
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.topic.building import build_topic
from tests.support.topics import NAMESPACE, write_ontology

CLASSES = {
    "Subject": "subject matter",
    "Crohn": ("Crohn's disease", "Subject"),
    "Cafe": ("café au lait spot", "Subject"),
    "Lung": ("Cancer, lung", "Subject"),
    "Gout": ("Gout [Disease/Finding]", "Subject"),
    "Anemia": ("iron deficiency (nutritional) anemia", "Subject"),
    "Fibrillation": ("atrial_fibrillation", "Subject"),
    "Patella": ("dysplasia of the patella", "Subject"),
    "Neuron": ("neuron", "Subject"),
    "Spermatogonium": ("spermatogonium", "Subject"),
    "Stem": ("stem cell", "Subject"),
    "Embryonic": ("embryonic stem cell", "Stem"),
    "Seasonal": ("seasonal affective disorder", "Subject"),
    "Diabetes": ("type 2 diabetes", "Subject"),
    "Compiler": ("compiler", "Subject"),
    "Subprocess": ("subprocess", "Subject"),
    "Multiversion": ("multi-version storage", "Subject"),
    "Thread": ("thread", "Subject"),
    "MainThread": ("main thread", "Thread"),
    "ThreadPool": ("thread pool", "Subject"),
    "ProcessPool": ("process pool", "Subject"),
    "Process": ("process", "Subject"),
    "Event": ("event", "Subject"),
    "EventLoop": ("event loop", "Subject"),
    "Lock": ("lock", "Subject"),
    "Deadlock": ("deadlock", "Subject"),
    "Island": ("Sumbawa (volcanic island)", "Subject"),
    "Horse": ("Sumbawa (pony breed)", "Subject"),
    "Car": ("新能源汽车", "Subject"),
    "Dna": ("DNA", "Subject"),
    "Repair": ("DNA repair", "Subject"),
    "Kimono": ("和服", "Subject"),
    "Software": ("开源软件", "Subject"),
    "Standard": ("ISO 27001", "Subject"),
    "Silicosis": ("pneumonoultramicroscopicsilicovolcanoconiosis", "Subject"),
    "Barrier": ("blood-brain barrier", "Subject"),
    "Tail": ("poly(A) tail", "Subject"),
    "Goods": ("goods", "Subject"),
    "Saw": ("saw", "Subject"),
    "Seeds": ("seeds", "Subject"),
    "Physics": ("physics", "Subject"),
}
MORE = """
:Seasonal skos:altLabel "SAD" .
:asyncio a owl:NamedIndividual, :EventLoop ; rdfs:label "uvloop" .
:Lung skos:altLabel "Pancoast lung cancer" .
:pancoast a owl:NamedIndividual, :Lung ; rdfs:label "Pancoast" .
:Lake a owl:Class ; rdfs:label "lake"@en, "See"@de .
:Occupation a owl:Class ; rdfs:label "occupation"@en, "Invasion"@de .
:Oak a owl:Class ; rdfs:label "oak"@en, "Quercus"@la .
"""


def finder_of(source, hownet=None):
    return MentionFinder(build_topic(load_ontology(source, reason=False), hownet), hownet)


@pytest.fixture(scope="module")
def finder(tmp_path_factory):
    return finder_of(write_ontology(tmp_path_factory.mktemp("names") / "names.ttl", CLASSES, MORE))


def named(finder, text):
    return [(m.concept.rpartition("#")[2], text[m.start : m.end]) for m in finder.find(text)]


@pytest.mark.parametrize(
    ("concept", "written"),
    [
        ("Crohn", "Crohn disease"),
        ("Crohn", "Crohn’s disease"),
        ("Cafe", "cafe-au-lait spots"),
        ("Lung", "lung cancers"),
        ("Gout", "gout"),
        ("Anemia", "iron-deficiency anaemia"),
        ("Fibrillation", "Atrial fibrillation"),
        ("Patella", "patellar dysplasia"),
        ("Patella", "dysplastic patellae"),
        ("Neuron", "neuronal"),
        ("Spermatogonium", "spermatogonia"),
        ("Seasonal", "SAD"),
        ("Diabetes", "diabetes type 2"),
        ("Subprocess", "sub-processes"),
        ("Multiversion", "multiversion storage"),
        ("Software", "開源軟體"),
        ("Car", "新能源汽车"),
        ("Standard", "ISO 27001"),
        ("Silicosis", "pneumonoultramicroscopicsilicovolcanoconiosis"),
        ("Barrier", "blood–brain barrier"),
        ("Tail", "poly(A) tail"),
    ],
)
def test_a_name_is_found_as_people_write_it(finder, concept, written):
    assert named(finder, f"We saw {written} there.") == [(concept, written)]


@pytest.mark.parametrize(
    "text",
    [
        "It was a sad day.",
        "IT WAS A SAD DAY FOR ALL",
        "She compiled the figures.",
        "The stem, cell by cell, grew.",
        "A rose's stem (cell walls and all) is green.",
        "Lock the door, then thread the needle. The event is a long process.",
        "我们的产品和服务都很好",
        "Sumbawa is far away.",
        "From its stem the cell grows.",
        "We follow ISO 14001, as ISO, the body, asks.",
        "这是开源（软件除外）的",
        "root • stem • cell • leaf",
        "Cut the stem – cell walls break.",
    ],
)
def test_words_that_only_look_like_a_name_are_none(finder, text):
    assert named(finder, text) == []


def test_a_name_inside_another_counts_unless_it_is_an_everyday_word_in_another_sense(finder):
    assert named(finder, "embryonic stem cells") == [("Embryonic", "embryonic stem cells"), ("Stem", "stem cells")]
    assert named(finder, "the main thread") == [("MainThread", "main thread"), ("Thread", "thread")]
    assert named(finder, "the event loop") == [("EventLoop", "event loop")]


AMONG_NAMES = "A neuron, a deadlock, a subprocess and a thread pool: {}."
OTHER_NAMES = ["Neuron", "Deadlock", "Subprocess", "ThreadPool"]


@pytest.mark.parametrize(
    ("words", "concepts"),
    [
        ("12345, 67890", []),
        ("the best", []),
        ("the goods", ["Goods"]),
        ("the seed", ["Seeds"]),
        ("the physical world", []),
        ("that is what people see", []),
        ("the saw", ["Saw"]),
        ("the invasions", []),
        ("the tree is Quercus", ["Oak"]),
    ],
)
def test_other_names_around_make_no_mention_of_a_word_that_is_not_the_name(finder, words, concepts):
    assert [concept for concept, _ in named(finder, AMONG_NAMES.format(words))] == OTHER_NAMES + concepts


def test_a_name_in_a_third_language_is_found_on_a_page_in_that_language(finder):
    text = "Der See liegt hinter dem Haus, und wir sprechen dort über das Neuron, den Deadlock und die Quercus."
    assert ("Lake", "See") in named(finder, text)


def test_a_name_with_punctuation_is_found_where_its_words_are_in_other_names_too(tmp_path):
    classes = {"Call": "os.fork", "Path": "os path", "Bomb": "fork bomb"}
    assert named(finder_of(write_ontology(tmp_path / "calls.ttl", classes)), "Call os.fork now") == [
        ("Call", "os.fork")
    ]


def test_a_concept_is_mentioned_once_where_its_names_overlap(finder):
    found = named(finder, "It is Pancoast lung cancer.")
    assert found == [("Lung", "Pancoast lung cancer"), ("Lung", "Pancoast")]


def test_a_chinese_name_may_end_inside_a_word(finder):
    assert named(finder, "今年新能源汽车销量大增") == [("Car", "新能源汽车")]


def test_two_names_may_share_their_last_word(finder):
    found = named(finder, "Use thread and process pools.")
    assert {("ThreadPool", "thread and process pools"), ("ProcessPool", "process pools")} <= set(found)


def test_an_everyday_word_counts_among_the_topics_other_names_but_not_as_a_verb(finder):
    found = named(finder, "A subprocess that holds the lock can cause a deadlock, so we process the rest later.")
    assert [concept for concept, _ in found] == ["Subprocess", "Lock", "Deadlock"]


def test_the_page_chooses_between_labels_that_differ_in_their_brackets(finder):
    assert named(finder, "Sumbawa is an island of Indonesia.") == [("Island", "Sumbawa")]


def test_an_abbreviation_means_what_the_page_says(finder):
    found = named(finder, "Embryonic stem (ES) cells divide.\nES cells differ.")
    assert [written for concept, written in found if concept == "Embryonic"] == [
        "Embryonic stem (ES) cells",
        "ES cells",
    ]
    assert named(finder, "We use single anomalous dispersion (SAD). SAD is quick.") == []


def test_an_abbreviation_is_read_at_the_start_of_a_bracket(finder):
    assert ("Embryonic", "ES cells") in named(finder, "Embryonic stem (ES) cells divide.\nSome (ES cells) differ.")


def test_an_abbreviation_does_not_name_what_its_first_words_do(finder):
    found = named(finder, "The neuron growth factor (NGF) is known.\nNGF is a protein.")
    assert found == [("Neuron", "neuron")]


def test_a_defined_abbreviation_still_counts_as_written(finder):
    found = named(finder, "Deoxyribonucleic acid (DNA) is long. DNA repair is quick.")
    assert found == [("Dna", "DNA"), ("Repair", "DNA repair"), ("Dna", "DNA")]


def test_a_long_form_has_the_letters_of_its_abbreviation():
    text = "the global interpreter lock (GIL), a picture (PNG), and lymphocytic leukaemias (LLs)"
    assert abbreviations(text) == {"GIL": "global interpreter lock", "LL": "lymphocytic leukaemias"}


def test_an_individual_is_mentioned_with_its_class(finder):
    assert finder.find("Try uvloop.") == [(f"{NAMESPACE}EventLoop", 4, 10, f"{NAMESPACE}asyncio")]


def test_a_page_keeps_every_concept_and_is_about_those_it_dwells_on(finder):
    text = "Gout is common.\n" + "A neuron fires. " * 9 + "\nMenu: lung cancer"
    page = finder.read_page("Neurons and stem cells", text, [(text.index("Menu"), len(text))])
    assert [(c.concept.removeprefix(NAMESPACE), c.terms) for c in page.concepts] == [
        ("Neuron", (("neuron", 9), ("neurons", 1))),
        ("Stem", (("stem cells", 1),)),
        ("Gout", (("gout", 1),)),
    ]
    assert page.about == (f"{NAMESPACE}Neuron", f"{NAMESPACE}Stem")
    assert {text[m.start : m.end] for m in page.mentions} == {"Gout", "neuron"}


def test_hownet_tells_the_senses_of_a_word_apart():
    """Each sentence names one other concept, so only the sense of the words around can decide."""
    finder = finder_of("software", open_hownet(LEXICON))
    assert ("ComputerVirus", "病毒") in named(finder, "这种病毒感染电脑和计算机，还删除了数据库。")
    assert named(finder, "这种病毒引起流感，医生让病人接种疫苗，并记入数据库。") == [("Database", "数据库")]


def test_a_confident_translation_names_a_concept_that_has_no_chinese_name(tmp_path):
    classes = {"Software": "software", "Db": ("database", "Software"), "Os": ("operating system", "Software")}
    ontology, text = write_ontology(tmp_path / "english.ttl", classes), "这个数据库运行在多种操作系统上。"
    assert named(finder_of(ontology, open_hownet(LEXICON)), text) == [("Db", "数据库"), ("Os", "操作系统")]
    assert named(finder_of(ontology), text) == []


NOISE = st.text(st.sampled_from("qz 软體,.\n(-'é\u0301\u3000ﬁ１_") | st.characters(codec="utf-8"), max_size=40)
NAMES = {"Neuron": "Neurons", "Cafe": "café-au-lait spot", "Software": "開源軟體", "Crohn": "Crohn's disease"}


@given(st.lists(st.tuples(NOISE, st.sampled_from(sorted(NAMES))), max_size=5), NOISE)
def test_each_offset_holds_its_words(finder, pieces, end):
    text = "".join(f"{noise}; {NAMES[concept]}; " for noise, concept in pieces) + end
    assert named(finder, text) == [(concept, NAMES[concept]) for _, concept in pieces]


def test_without_hownet_a_long_word_needs_no_support():
    assert named(finder_of("software"), "All about software.") == [("Software", "software")]
