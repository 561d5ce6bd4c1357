"""What a strategy does for a whole crawl."""

import random

import pytest

import kgcrawl
from kgcrawl import Scoring, Settings
from kgcrawl.demo.pages import LEXICON
from kgcrawl.errors import ClassifierError, HowNetError
from kgcrawl.explain.explainer import Explainer
from kgcrawl.store.record import Record
from tests.relevance.prose import BIRD_WORDS, filler
from tests.support.site import Site, page, redirect
from tests.support.topics import NAMESPACE, write_ontology

QUICK = {"delay": 0, "workers": 1}


def crawl(ontology, site, folder, scoring=None, hownet=None, **settings):
    return kgcrawl.run(ontology, site.url("/"), folder, Settings(**QUICK, **settings), scoring, hownet=hownet)


def relevant_paths(found, site):
    return {page.url.removeprefix(site.origin) for page in found.pages() if page.relevant}


def test_a_page_is_found_only_through_an_inferred_subclass(tmp_path):
    defined = """
    :hunts a owl:ObjectProperty .
    :Raptor owl:equivalentClass [ a owl:Class ; owl:intersectionOf
        ( :Bird [ a owl:Restriction ; owl:onProperty :hunts ; owl:someValuesFrom :Prey ] ) ] .
    :Kestrel rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :hunts ; owl:someValuesFrom :Prey ] .
    """
    classes = {"Bird": "bird", "Prey": "prey", "Raptor": "raptor", "Kestrel": ("kestrel", "Bird")}
    ontology = write_ontology(tmp_path / "t.ttl", classes | {"Linnet": ("linnet", "Bird")}, defined)
    pages = {"/": page("Home", filler(0), {"/1": "Linnets", "/2": "Kestrels"})}
    pages |= {"/1": page("Linnet", "The linnet sings."), "/2": page("Kestrel", "The kestrel hovers. A kestrel dives.")}
    with Site(pages) as site:
        reasoned = crawl(ontology, site, tmp_path / "a", Scoring(focus=("Raptor",)), max_pages=2)
        asserted = crawl(ontology, site, tmp_path / "b", Scoring(focus=("Raptor",), reasoning=False), max_pages=3)
    assert relevant_paths(reasoned, site) == {"/2"}
    assert relevant_paths(asserted, site) == set()
    assert reasoned.query("SELECT ?page { ?page kg:about/rdfs:subClassOf* :Raptor }") == [{"page": site.url("/2")}]
    (step, *_) = reasoned.explain(site.url("/2")).verdict.evidence[0].ascent
    assert (step.concept, step.inferred) == (f"{NAMESPACE}Raptor", True)


@pytest.mark.parametrize("data", ["example lexicon", "HowNet"])
def test_an_english_ontology_finds_a_chinese_page_only_through_hownet(tmp_path, request, data):
    hownet = LEXICON if data == "example lexicon" else request.getfixturevalue("hownet_zip")
    labels = ("software", "database", "operating system", "computer", "virus")
    ontology = write_ontology(tmp_path / "t.ttl", {f"C{n}": label for n, label in enumerate(labels)})
    pages = {
        "/": page("首页", "欢迎来到本站。", {"/1": "家常菜的做法", "/2": "电脑软件"}),
        "/1": page("家常菜", "先把豆腐切成小块，再下锅慢慢煎，最后撒上葱花。"),
        "/2": page("电脑软件", "安装操作系统之后，先更新软件，再备份电脑里的数据库。"),
    }
    with Site(pages) as site:
        aligned = crawl(ontology, site, tmp_path / "a", hownet=hownet, max_pages=2)
        unaligned = crawl(ontology, site, tmp_path / "b", hownet="none", max_pages=3)
    assert "/2" in relevant_paths(aligned, site)
    assert relevant_paths(unaligned, site) == set()


def endless_web(handler):
    """Pages 1 to 30 are on topic. Every page links to two of them and on into endless others."""
    number = int(handler.path.strip("/p") or 0)
    chance = random.Random(number)
    targets = [number + 1, *chance.sample(range(1, 31), 2), *chance.sample(range(31, 10**6), 3)]
    text = BIRD_WORDS * (1 <= number <= 30) + filler(number)
    return page("Notes", text, {f"/p{target}": "Heron" if max(number, target) <= 30 else "More" for target in targets})


@pytest.fixture
def web():
    with Site({"/robots.txt": ""}, fallback=endless_web) as site:
        yield site


def test_without_a_budget_it_stops_when_the_topic_is_exhausted(birds_file, web, tmp_path):
    status = crawl(birds_file, web, tmp_path / "a").status()
    assert status.last_run.outcome == "topic-exhausted"
    assert status.totals.relevant >= 30
    assert status.totals.requested < 250
    assert status.totals.reasons["below-link-threshold"] > 0
    more = status.totals.requested + 5
    assert crawl(birds_file, web, tmp_path / "a", max_pages=more).status().totals.requested == more


def test_a_lower_page_threshold_revives_an_exhausted_crawl(birds_file, web, tmp_path):
    strict = crawl(birds_file, web, tmp_path / "a", Scoring(page_threshold=1)).status()
    revived = crawl(birds_file, web, tmp_path / "a", Scoring(page_threshold=0.5)).status()
    assert (strict.totals.relevant, strict.last_run.outcome) == (0, "topic-exhausted")
    assert revived.totals.relevant >= 30
    assert revived.totals.requested > strict.totals.requested


def test_explanations_follow_redirects_and_outlive_a_crawl_that_goes_on(birds_file, web, tmp_path):
    web.pages |= {"/": page("Home", filler(0), {"/old": "Herons", "/p99": "More"}), "/old": redirect("/p1")}
    found = crawl(birds_file, web, tmp_path / "a", max_pages=2)
    source, target = found.explain(web.url("/old")), found.explain(web.url("/p1"))
    assert source.grounds == target.grounds != ()
    assert [referrer.anchor for referrer in target.referrers] == ["Herons"]
    with Record(found.folder) as record:
        explainer = Explainer(record)
        crawl(birds_file, web, tmp_path / "a", max_pages=10)
        assert explainer.explain(web.url("/p99")).priority > 0


def test_many_seeds_off_topic_do_not_exhaust_it(birds_file, tmp_path):
    pages = {f"/{n}": page("Notes", filler(n), {"/heron": "Herons"} if n == 0 else {}) for n in range(220)}
    with Site(pages | {"/heron": page("Herons", BIRD_WORDS)}) as site:
        found = kgcrawl.run(birds_file, map(site.url, pages), tmp_path / "a", Settings(**QUICK))
    assert relevant_paths(found, site) == {"/heron"}


def test_the_same_inputs_give_the_same_crawl_even_across_a_resume(birds_file, web, tmp_path):
    def history(folder, *budgets):
        for budget in budgets:
            found = crawl(birds_file, web, tmp_path / folder, max_pages=budget, concurrency=1)
        return [(page.url, page.relevance, page.pagerank) for page in found.pages()]

    whole = history("a", 60)
    assert history("b", 60) == whole
    assert [url for url, *_ in history("c", 25, 60)] == [url for url, *_ in whole]


@pytest.mark.parametrize("strategy", ["adaptive", "sememe", "vsm", "bfs"])
def test_every_strategy_crawls_ranks_and_explains(tmp_path, strategy):
    pages = {"/": page("Home", filler(0), {"/1": "Recipes", "/2": "Database software"})}
    pages |= {"/1": page("Soup", "Boil the soup with rice."), "/2": page("Databases", "A database is software.")}
    with Site(pages) as site:
        found = crawl("software", site, tmp_path / "a", Scoring(strategy), LEXICON, max_pages=2)
    assert site.requests[-1] == ("/1" if strategy == "bfs" else "/2")
    assert [row["rank"] >= 0.15 for row in found.query("SELECT ?rank { ?page kg:pageRank ?rank }")] == [True] * 2
    explained = found.explain(site.url(site.requests[-1]), hownet=LEXICON)
    assert explained.verdict.method
    assert explained.grounds
    if strategy in ("sememe", "vsm"):
        with pytest.raises(HowNetError, match="this crawl's HowNet"):
            found.refresh(hownet="none")


def test_a_classifier_judges_the_pages(birds_file, web, tmp_path):
    for label, words in (("Birds", BIRD_WORDS), ("other", "")):
        (tmp_path / "examples" / label).mkdir(parents=True)
        for n in range(12):
            (tmp_path / "examples" / label / f"{n}.html").write_text(page("Notes", words + filler(n + len(words))))
    model = str(tmp_path / "birds.model")
    kgcrawl.train(tmp_path / "examples").save(model)
    found = crawl(birds_file, web, tmp_path / "a", Scoring(classifier=model), max_pages=45)
    assert {(page.label, page.relevant) for page in found.pages()} == {("Birds", True), ("other", False)}
    best = found.best_pages(1)[0]
    assert "The classifier says Birds" in found.explain(best.url).verdict.method
    assert found.query(f"SELECT ?c ?p {{ <{best.url}> kg:classifiedAs ?c ; kg:probability ?p }}") == [
        {"c": "Birds", "p": pytest.approx(best.probability)}
    ]
    flipped = found.rescore(
        write_ontology(tmp_path / "o.ttl", {"Kettle": "kettle"}), Scoring(classifier=model, on_topic="other")
    )
    assert {page.label for page in flipped.gained} == {"other"}
    assert {page.label for page in flipped.lost} == {"Birds"}
    with pytest.raises(ClassifierError, match="no class of the model"):
        crawl(tmp_path / "o.ttl", web, tmp_path / "b", Scoring(classifier=model))
    assert not (tmp_path / "b").exists()
