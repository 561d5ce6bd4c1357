import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.demo.pages import LEXICON
from kgcrawl.hownet.locating import find_hownet
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.relevance import page_model
from kgcrawl.relevance.profiles import term_strengths
from kgcrawl.topic.building import build_topic
from tests.relevance.bench import Bench
from tests.relevance.prose import BIRD_WORDS, filler
from tests.support.site import page
from tests.support.topics import write_ontology


@pytest.mark.parametrize("repeats", [1, 10, 100])
def test_the_verdict_holds_at_any_length(birds, repeats):
    bench = Bench(birds)
    assert bench.observe("/on", page("Notes", " ".join(BIRD_WORDS + filler(n) for n in range(repeats)))).relevant
    assert not bench.observe("/off", page("Notes", "A bird. " + filler(0, 150 * repeats))).relevant


def test_the_title_counts_more_than_the_end_of_the_text(birds):
    in_title = Bench(birds).observe("/", page("Heron", filler(1, 200)))
    at_end = Bench(birds).observe("/", page("Notes", filler(1, 200) + " Heron."))
    assert in_title.relevant
    assert at_end.relevance > 0
    assert not at_end.relevant


def test_breadcrumbs_and_the_address_count_for_a_page(birds):
    def relevance(path, chapter):
        trail = f'<nav class="breadcrumbs"><a href="/">Home</a> <a href="/up">{chapter}</a></nav>'
        return Bench(birds).observe(path, f"<title>Notes</title>{trail}<p>A heron. {filler(1, 300)}</p>").relevance

    assert min(relevance("/notes", "Falcons"), relevance("/falcons/notes", "Kettles")) > relevance("/notes", "Kettles")


def test_a_folder_counts_for_nothing_if_it_holds_the_whole_site(birds):
    def terms(folders):
        bench = Bench(birds)
        for n, folder in enumerate(folders):
            bench.observe(f"/{folder}/{n}", page("Notes", filler(n)))
        found = term_strengths(bench.read("/heron/last", page("Notes", filler(99))), bench.strategy.matcher).terms
        return [bench.vocabulary.words[term] for term in found]

    assert terms(["heron"] * 12) == []
    assert terms(["heron", "kettle"] * 12) == ["heron"]


def test_a_sample_of_a_large_crawl_teaches_the_same_verdicts(birds, monkeypatch):
    bench = Bench(birds)
    for n in range(60):
        bench.observe(f"/{n}", page("Notes", BIRD_WORDS * (n % 4 == 0) + filler(n)))
    monkeypatch.setattr(page_model, "_MOST_TEACHERS", 25)
    monkeypatch.setattr(page_model, "_AT_ONCE", 16)
    bench.strategy.table.marks = {bench.number("/1"): False}
    bench.strategy.fit()
    assert bench.strategy.pages.page_count == 21
    assert bench.strategy.verdicts()[1].tolist() == [n % 4 == 0 for n in range(60)]


def test_a_label_is_a_phrase(birds):
    assert Bench(birds).terms(page("", "Two birds of prey")) == {"bird of prey": 1}
    assert "bird of prey" not in Bench(birds).terms(page("", "It is a bird. Of prey we saw none"))


@pytest.mark.parametrize("text", ["新能源汽车销量上升", "国产新能源汽车", "新能源汽車的銷量"])
def test_a_chinese_label_is_found_however_it_is_cut_or_written(tmp_path, text):
    topic = build_topic(load_ontology(write_ontology(tmp_path / "t.ttl", {"A": "新能源汽车"})), None)
    assert "新能源汽车" in Bench(topic).terms(page("", text))


def test_a_chinese_compound_counts_for_the_label_in_it(tmp_path):
    topic = build_topic(load_ontology(write_ontology(tmp_path / "t.ttl", {"Football": "足球"})), None)
    assert Bench(topic).terms(page("", "这支足球队")) == {"足球队": 1}


def test_a_name_outside_the_focus_hides_the_label_inside_it(tmp_path):
    ontology = load_ontology(write_ontology(tmp_path / "t.ttl", {"Virus": "virus", "Worm": "computer virus"}))
    bench = Bench(build_topic(ontology, None, ["Virus"]))
    assert bench.terms(page("", "A computer virus, and a virus")) == {"virus": 1}


def test_an_ambiguous_label_needs_support_from_the_page():
    bench = Bench(build_topic(load_ontology("software"), find_hownet(str(LEXICON))))
    flu = bench.observe(
        "/flu", page("病毒", "流感病毒在冬天传播，病毒让病人发烧咳嗽，医生建议接种疫苗，多喝水多休息。")
    )
    worm = bench.observe("/worm", page("病毒", "这种病毒在冬天传播，病毒让操作系统崩溃，工程师建议安装杀毒软件。"))
    assert worm.relevant
    assert not flu.relevant


def taught(birds, **scoring):
    bench = Bench(birds, **scoring)
    bench.observe(
        "/early", page("", "The warbler is a migratory bird. Such birds roost and forage here. " + filler(0, 30))
    )
    for n in range(1, 30):
        bench.observe(f"/on{n}", page("", f"{BIRD_WORDS} A migratory warbler may roost or forage. {filler(n, 40)}"))
        bench.observe(f"/off{n}", page("", filler(-n)))
    return bench


def test_self_training_lifts_an_early_page_that_is_like_the_clear_ones(birds):
    assert taught(birds).final("/early").relevant
    assert not taught(birds, learning=False).final("/early").relevant


def test_what_is_learned_does_not_teach_in_turn(birds):
    bench = taught(birds)
    for n in range(60):
        bench.observe(
            f"/hotel{n}", page("", f"Migratory guests roost in our hotel, with sauna and buffet. {filler(n)}")
        )
    bench.observe("/sauna", page("", "A bird. Our hotel has a sauna and a buffet for guests. " + filler(99)))
    assert not bench.final("/hotel0").relevant
    assert not bench.final("/sauna").relevant


def test_pages_stay_relevant_when_all_are_on_topic(birds):
    bench = Bench(birds)
    for n in range(40):
        bench.observe(f"/{n}", page("", BIRD_WORDS * (1 + n % 4) + filler(n)))
    assert all(bench.final(f"/{n}").relevant for n in range(40))


@given(
    st.lists(
        st.lists(st.sampled_from(["heron", "bird", "of", "prey", "table", "鸟", ".", "7"]), max_size=30), max_size=4
    )
)
def test_every_score_is_between_zero_and_one(birds, texts):
    bench = Bench(birds)
    for n, words in enumerate(texts):
        first = bench.observe(f"/{n}", page("t", " ".join(words), {f"/{n + 1}": " ".join(words[:3])}))
        assert all(0 <= score <= 1 for score in (first.relevance, bench.final(f"/{n}").relevance))
        assert 0 <= bench.priorities(f"/{n + 1}")[0] <= 1


def test_a_name_in_capitals_matches_only_in_capitals(tmp_path):
    classes = {"Sad": "SAD", "Aids": "AIDS", "Vaccine": "AIDS vaccine", "Lock": "lock", "Csrf": "CSRF", "Big": "ASTHMA"}
    bench = Bench(build_topic(load_ontology(write_ontology(tmp_path / "t.ttl", classes)), None))
    assert bench.terms(page("", "A sad man, Sad and cold, with hearing aids")) == {}
    assert bench.terms(page("", "SAD and AIDS, and an AIDS vaccine")) == {"SAD": 1, "AIDS": 1, "aids vaccine": 1}
    assert bench.terms(page("", "LOCK TABLE, a csrf token and asthma")) == {"lock": 1, "csrf": 1, "asthma": 1}


def test_a_plural_that_no_dictionary_has_is_its_term(tmp_path):
    topic = build_topic(load_ontology(write_ontology(tmp_path / "t.ttl", {"A": "coroutine", "B": "CPU"})), None)
    assert Bench(topic).terms(page("", "Coroutines on two CPUs")) == {"coroutine": 1, "CPU": 1}


def test_a_term_on_all_sorts_of_pages_counts_less_than_one_on_pages_about_the_topic(tmp_path):
    classes = {name: name.lower() for name in ("Heron", "Falcon", "Sparrow", "Plumage", "Crane")}
    bench = Bench(build_topic(load_ontology(write_ontology(tmp_path / "t.ttl", classes)), None))
    for n in range(40):
        bench.observe(f"/{n}", page("", f"{filler(n, 150)} {BIRD_WORDS * 2 if n % 4 == 0 else 'A crane lifts it.'}"))
    assert [n for n in range(40) if bench.final(f"/{n}").relevant] == list(range(0, 40, 4))
    crane, heron = bench.strategy.pages.term_weights(np.array([bench.vocabulary[word] for word in ("crane", "heron")]))
    assert crane < 0.6 < 1 < heron


def test_nothing_is_kept_where_nothing_is_on_topic_and_a_stray_term_is_not_lifted_where_all_else_is(birds):
    off_topic, on_topic = Bench(birds), Bench(birds)
    for n in range(30):
        off_topic.observe(f"/{n}", page("", filler(n, 150) + " A bird flew by." * (n % 3 == 0)))
        on_topic.observe(f"/{n}", page("", BIRD_WORDS * 2 + filler(n)))
    on_topic.observe("/stray", page("", filler(99, 150) + " A bird flew by."))
    assert not any(off_topic.final(f"/{n}").relevant for n in range(0, 30, 3))
    assert not on_topic.final("/stray").relevant


def test_a_page_is_judged_alike_before_and_after_it_is_learned_from(birds):
    bench = taught(birds)
    bench.final("/early")
    first_sight = bench.observe("/late", page("", "A migratory bird and a heron roost and forage. " + filler(7, 60)))
    assert bench.final("/late").relevance == pytest.approx(first_sight.relevance, abs=0.03)
