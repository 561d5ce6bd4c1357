import networkx
import pytest

from kgcrawl.demo.pages import LEXICON
from kgcrawl.errors import OntologyError
from kgcrawl.hownet.locating import find_hownet
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.topic.building import build_topic
from kgcrawl.topic.model import Topic
from tests.support.topics import NAMESPACE, write_lexicon, write_ontology


@pytest.fixture(params=["example lexicon", "HowNet"])
def hownet(request):
    return find_hownet(str(LEXICON if request.param == "example lexicon" else request.getfixturevalue("hownet_zip")))


@pytest.mark.parametrize("word", ["virus", "病毒"])
def test_the_rest_of_the_ontology_chooses_a_sense(hownet, word):
    def head(name):
        senses = build_topic(load_ontology(name), hownet).senses
        return {sense.sememes[0] for row in senses.values() for sense in row if sense.word == word and sense.whole}

    assert head("software") == {"software|软件"}
    assert head("medicine") == {"bacteria|微生物"}


def test_the_concept_graph_joins_concepts_senses_and_the_sememe_tree(hownet):
    graph = build_topic(load_ontology("software"), hownet).graph.network
    path = networkx.shortest_path(graph, "urn:kgcrawl:software#Software", hownet.hypernyms["software|软件"])
    assert [graph.nodes[node]["kind"] for node in path] == ["concept", "sense", "sememe", "sememe"]
    below = graph.in_edges("urn:kgcrawl:software#SecuritySoftware", data="inferred")
    assert {inferred for *_, inferred in below} == {True}


def test_a_topic_survives_being_stored(hownet):
    topic = build_topic(load_ontology("medicine"), hownet)
    assert Topic.from_json(topic.to_json()) == topic


@pytest.fixture
def music(tmp_path):
    players = [(word, "{human|人:{play|奏:content={music|音乐}}}") for word in ("pianist", "drummer")]
    nouns = [(word, "{MusicTool|乐器}") for word in ("guitar", "flute", "oboe", "bass")] + [("bass", "{fish|鱼}")]
    nouns += [*players, ("busker", "{human|人:{play|奏:content={music|音乐}},location={road|路}}")]
    nouns += [(f"person{n}", f"{{human|人:modifier={{trait{n}|性{n}}}}}") for n in range(400)]
    classes = {"Instrument": "instrument", "Guitar": ("guitar", "Instrument"), "Flute": ("flute", "Instrument")}
    ontology = write_ontology(tmp_path / "t.ttl", classes | {"Pianist": "pianist", "Drummer": "drummer"})
    return load_ontology(ontology), write_lexicon(tmp_path / "lexicon", nouns)


def test_a_specific_sememe_adds_words_and_a_common_one_does_not(music):
    terms = build_topic(*music).terms
    assert terms["guitar"].weight > terms["oboe"].weight > 0.3
    assert terms["busker"].route == "sememe"
    assert not any(term.startswith("person") for term in terms)


def test_a_word_with_a_sense_off_topic_is_less_certain(music):
    terms = build_topic(*music).terms
    assert (terms["oboe"].certainty, terms["bass"].certainty) == (1, 0.5)


def test_a_sense_that_several_concepts_share_belongs_to_their_parent(music):
    assert build_topic(*music).terms["oboe"].concepts == (f"{NAMESPACE}Instrument",)


def test_hownet_does_not_bring_back_what_the_focus_leaves_out(music):
    assert "flute" not in build_topic(*music, focus=["Guitar"]).terms


def test_the_telling_word_of_a_label_counts_by_itself(tmp_path):
    classes = {name: f"{name.lower()} topping" for name in ("Mozzarella", "Anchovy", "Caper")}
    terms = build_topic(load_ontology(write_ontology(tmp_path / "t.ttl", classes)), None).terms
    assert terms["mozzarella"].concepts == (f"{NAMESPACE}Mozzarella",)
    assert 0 < terms["mozzarella"].weight < terms["mozzarella topping"].weight


def test_an_ontology_with_no_usable_name_is_refused(tmp_path):
    with pytest.raises(OntologyError, match="has a name"):
        build_topic(load_ontology(write_ontology(tmp_path / "t.ttl", {"X_0001": "the"})), None)


def test_a_field_that_hownet_does_not_know_gains_no_word(tmp_path, hownet_zip):
    names = """thread, process, task, worker, lock, semaphore, barrier, event, deadlock, race condition, starvation,
    queue, pipe, shared memory, signal, executor, future, thread safety, thread-safe, dirty read, child process,
    daemon thread"""
    ontology = write_ontology(tmp_path / "t.ttl", {f"C{n}": name.strip() for n, name in enumerate(names.split(","))})
    terms = build_topic(load_ontology(ontology), find_hownet(str(hownet_zip))).terms
    assert {term.route for term in terms.values()} == {"label", "part"}
