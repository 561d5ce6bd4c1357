"""What the pages of the site say, against what the crawl holds."""

import csv
import io
import sqlite3
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

from kgcrawl.api import Crawl
from kgcrawl.crawl.marking import find_urls
from kgcrawl.ontology import scope
from kgcrawl.ontology.model import Concept, Name, Ontology
from kgcrawl.server.catalog import read_catalog
from kgcrawl.server.concepts import Concepts
from kgcrawl.server.picture import picture_of
from kgcrawl.server.views.overview import harvest_curve
from kgcrawl.settings import Scoring
from kgcrawl.store.backlinks import Backlinks
from kgcrawl.store.record import Record
from kgcrawl.store.search import INDEX_FILE
from kgcrawl.topic.model import Topic
from tests.server.cellar import NO_SEED, TASTINGS, UNKNOWN_HOST, WINE

SECURITY = "urn:kgcrawl:software#SecuritySoftware"
CHINESE = {"Accept-Language": "fr, zh-TW;q=0.8, en;q=0.5"}


def concepts_of(*concepts):
    return Concepts(Topic(Ontology("", "", {concept.iri: concept for concept in concepts}), {}, {}, {}, {}, None, ""))


def targets(html, selector):
    return [next(iter(parse_qs(urlsplit(link.attrs["href"]).query).values()))[0] for link in html.css(selector)]


def listed(server, path="/pages", **parameters):
    return targets(server.html(path, **parameters), "#found td:first-child > a")


def test_the_overview_agrees_with_status(server, example_crawl):
    totals = Crawl(example_crawl).status().totals
    figures = server.texts("/", "#figures dd")
    assert figures[:3] == [str(totals.requested), str(totals.relevant), f"{totals.harvest:.0%}"]
    curve = harvest_curve(read_catalog(example_crawl))
    assert curve.points[-1] == (totals.requested, totals.harvest)
    assert sum(bar.relevant for bar in curve.bars) == totals.relevant


def test_counts_and_gaps_agree_with_the_coverage_query(server, example_crawl):
    coverage = {row["concept"]: [row["direct"], row["inherited"]] for row in Crawl(example_crawl).query("coverage")}
    shown, gaps = {}, []
    for part in range(1, len(coverage) // 50 + 2):
        for row in server.html("/concepts", view="list", p=part).css("#found tbody tr"):
            shown[targets(row, "a")[0]] = [int(cell.text()) for cell in row.css(".number")]
        gaps += listed(server, "/concepts", view="gaps", p=part)
    assert shown == coverage
    assert set(gaps) == {iri for iri, (_, inherited) in coverage.items() if not inherited} != set()


def test_a_catalog_that_follows_changes_is_the_one_read_afresh(cellar, tmp_path):
    folder = cellar.copy(tmp_path)
    before = read_catalog(folder)
    Crawl(folder).rescore(scoring=Scoring(page_threshold=0.01, reasoning=False))
    Crawl(folder).rescore(scoring=Scoring(page_threshold=0.97, reasoning=False))
    followed, fresh = read_catalog(folder, before), read_catalog(folder)
    assert followed.concepts is before.concepts
    assert (followed.ranked, followed.direct, followed.inherited) == (fresh.ranked, fresh.direct, fresh.inherited)
    assert len(followed.kept) == followed.totals.relevant < len(before.kept)


def test_a_concept_shows_its_pages_senses_and_graph(server, example_crawl):
    crawl = Crawl(example_crawl)
    below = set(crawl.topic.graph.subtrees([SECURITY]))
    named = {page.url: {name.concept for name in page.concepts} for page in crawl.pages() if page.relevant}
    assert set(listed(server, "/concept", iri=SECURITY)) == {url for url in named if named[url] & below}
    direct = set(listed(server, "/concept", iri=SECURITY, only=1))
    assert direct == {url for url in named if SECURITY in named[url]} != set()
    html = server.html("/concept", iri=SECURITY)
    assert "protect|保护" in [link.text() for link in html.css("#senses .sememes a")]
    assert {"firewall", "security software", "protect|保护"} <= {link.text() for link in html.css(".node a")}
    assert html.css(".edge[data-inferred]")
    assert SECURITY in listed(server, "/concepts", q="protect|保护")


def test_no_link_in_the_concept_views_leads_to_an_empty_screen(server, example_crawl):
    graph = Crawl(example_crawl).topic.graph
    views = [server.html("/concept", iri=iri) for iri in graph.nodes("concept")]
    views += [server.html("/concepts", view=view) for view in ("tree", "list", "gaps")]
    links = {link.attrs["href"].partition("#")[0] for view in views for link in view.css("main a[href^='/']")}
    links |= {"/concept" + link.attrs["href"] for view in views for link in view.css("#found .tabs a")}
    seen = {f"/concept?iri={iri}".replace("#", "%23") for iri in graph.nodes("concept")}
    # Of the many ways to open a picture and to reach a passage, one for each concept or page is enough.
    links = {link.partition("&via=")[0].partition("&at=")[0].partition("&open=")[0]: link for link in sorted(links)}
    assert seen <= links.keys()
    links = [link for short, link in links.items() if short not in seen]
    links += [f"/concepts?meaning={node}" for node in graph.nodes("sememe")]  # reached by opening pictures
    for link in links:
        html = server.html(link)
        assert html.css("#found tbody tr, .tree li, .node, .text"), link
        assert link.startswith("/concept?") or not html.css("#found .empty"), link


def test_the_tree_has_no_cycle_and_no_short_cut():
    tree = concepts_of(
        Concept("urn:top", "top"),
        Concept("urn:a", "a", parents=("urn:top",)),
        Concept("urn:same", "same", equivalents=("urn:a",)),
        Concept("urn:low", "low", parents=("urn:top",), inferred_parents=("urn:same",)),
    )
    assert tree.children(None) == ["urn:top"]
    assert sorted(tree.children("urn:top")) == ["urn:a", "urn:same"]
    assert tree.children("urn:a") == tree.children("urn:same") == ["urn:low"]
    assert tree.placement("urn:a", "urn:top") == (False, (("urn:same", False),))
    assert tree.placement("urn:low", "urn:same").inferred and tree.placement("urn:low", "urn:a").inferred
    assert tree.trail("urn:low", "urn:a") == ["urn:top", "urn:a"]
    assert tree.trail("urn:low", "urn:top") == tree.trail("urn:low") == ["urn:top", "urn:same"]
    picture = picture_of("urn:a", [], tree, "en", sorted)
    edges = [(picture.nodes[edge.end].id, edge.relation) for edge in picture.edges]
    assert edges == [("urn:top", "subClassOf"), ("urn:same", "equivalentClass")]


def test_a_search_for_concepts_puts_the_closest_name_first():
    labels = ["radiation", "ionosphere", "volcanoes of Io", "Jupiter I", "comet"]
    names = {"Jupiter I": (Name("Io", source="synonym"),)}
    concepts = concepts_of(*(Concept(f"urn:x#{n}", label, names.get(label, ())) for n, label in enumerate(labels)))
    assert [concepts.all[iri].label for iri in concepts.matching(concepts.all, " ＩＯ")] == labels[3::-1]


def test_a_concept_is_called_as_on_the_command_line_and_a_mistyped_one_is_compared_with_no_name(
    example_crawl, monkeypatch
):
    concepts, compared = read_catalog(example_crawl).concepts, []
    names = [name.text.upper() for concept in concepts.all.values() for name in concept.names]
    for name in (*names, SECURITY, f"<{SECURITY}>", ":SecuritySoftware", "securitysoftware", "security  software"):
        assert concepts.called(name) == scope.find_concepts(concepts.topic.ontology, name)
    monkeypatch.setattr(scope, "get_close_matches", lambda _, spellings, **__: compared.extend(spellings))
    assert (concepts.called("securty software"), compared) == ([], [])


def test_an_opened_box_stays_open_when_others_come_to_outrank_it():
    kinds = [Concept(f"urn:kind{number:02}", "kind", parents=("urn:top",)) for number in range(30)]
    tree = concepts_of(Concept("urn:top", "top"), *kinds, Concept("urn:low", "low", parents=("urn:kind00",)))
    keys = {node.id: node.key for node in picture_of("urn:top", [], tree, "en", sorted).nodes}
    for rank in (sorted, lambda iris: sorted(iris, reverse=True)):
        picture = picture_of("urn:top", ["unknown", keys["urn:kind00"]], tree, "en", rank)
        lines = {(picture.nodes[edge.start].id, picture.nodes[edge.end].id) for edge in picture.edges}
        assert {("urn:low", "urn:kind00"), ("urn:kind00", "urn:top")} <= lines


def test_pages_are_filtered_and_ordered(server, example_crawl):
    pages = list(Crawl(example_crawl).pages())
    assert listed(server, order="oldest") == [page.url for page in pages] == listed(server, order="newest")[::-1]
    assert listed(server, verdict="relevant") == [page.url for page in Crawl(example_crawl).best_pages(50)]
    assert set(listed(server, language="zh")) == {page.url for page in pages if page.language == "zh"}
    assert listed(server, host="127.0.0.1") == listed(server) != listed(server, host="other.test") == []
    by_label = listed(server, concept="安全软件", verdict="relevant")
    assert set(by_label) == set(listed(server, "/concept", iri=SECURITY))
    assert listed(server, p="999") == listed(server, p="-x") == listed(server, p="0") == listed(server)


def test_a_search_finds_what_the_library_finds(server, example_crawl):
    for words in ("ＰＲＯＭＩＳＥＳ  Database", "勒索", '"password manager"', "virus"):
        assert listed(server, q=words) == [hit.url for hit in Crawl(example_crawl).search(words)] != []
    found, english = listed(server, q="the"), set(listed(server, language="en"))
    assert listed(server, q="the", language="en", host="127.0.0.1") == [url for url in found if url in english] != []
    assert listed(server, q="勒索", language="en") == listed(server, q="the", host="other.test") == []
    assert listed(server, q="virus", p=99) == listed(server, q="virus")
    assert listed(server, q="no such thing anywhere %") == listed(server, q='"') == []


@pytest.mark.parametrize("words", ["Node.js/Express", "www.wine.test is down", '"http://wine.test/"', "localhost:80"])
def test_words_that_look_like_an_address_are_searched_for(cellar_server, words):
    (said,) = cellar_server.texts("/pages", "#found .empty", q=words)
    assert said.startswith("Nothing matches.") and ("such an address" in said) == (" " not in words)


def test_a_url_that_could_be_no_seed_is_opened(cellar_server, cellar):
    url = cellar.url(NO_SEED)
    for typed in (url, f"{url}#top", url.removeprefix("http://")):
        assert cellar_server.texts("/page", "h1", url=typed) == ["An archived cask"]
        assert cellar_server.get("/pages", q=typed).status_code == 303


def test_a_search_does_not_wait_while_the_index_is_made_again(cellar_server, cellar):
    found = listed(cellar_server, q="staves")
    with closing(sqlite3.connect(cellar.folder / INDEX_FILE, isolation_level=None, timeout=60)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert cellar_server.get("/pages", q="staves", timeout=20).status_code == 202
        db.execute("DROP TABLE state")
        db.execute("COMMIT")
    assert listed(cellar_server, q="staves") == found == [cellar.url(NO_SEED)]


def test_referrers_are_read_a_screen_at_a_time_with_the_most_relevant_first(cellar_server, cellar):
    with Record(cellar.folder) as record:
        (url,), backlinks = find_urls(record, [cellar.url("/C++")]), Backlinks(record)
        everyone, total = backlinks.to(url.id, range(100))
        assert backlinks.to(url.id, range(20, 23)) == (everyone[20:23], TASTINGS) and total == len(everyone)
    assert [link.relevance for link in everyone] == sorted((link.relevance for link in everyone), reverse=True)
    assert {link.url: link.anchor for link in everyone}[cellar.url("/tasting/7")] == "Tables, from tasting 7"
    assert listed(cellar_server, "/referrers", url=url.url, p=9) == [link.url for link in everyone]


def test_a_page_is_explained_with_its_evidence_marked(server, example_crawl):
    crawl = Crawl(example_crawl)
    page = next(page for page in crawl.pages() if page.url.endswith("/zh/lesuo"))
    html, text = server.html("/page", url=page.url), crawl.text(page)
    assert "".join(html.css_first(".text").text().split()) == "".join(text.split())
    assert html.css_first(".text").attrs["lang"] == html.css_first("h1").attrs["lang"] == "zh"
    assert "勒索软件" in [mark.text() for mark in html.css(".text mark")]
    evidence = crawl.explain(page.url).verdict.evidence
    assert [mark.text() for mark in html.css("#evidence mark")] == [found.term for found in evidence]
    assert [(link.attrs["href"], "noreferrer" in link.attrs["rel"]) for link in html.css("header a[href^=http]")] == [
        (page.url, True)
    ]


@pytest.mark.parametrize(
    ("language", "certificate", "name"),
    [("en", "certificate is not trusted", "could not be looked up"), ("zh", "证书不受信任", "无法解析主机名")],
)
def test_failures_of_tls_and_of_the_name_server_are_explained(cellar_server, cellar, language, certificate, name):
    (notice,) = cellar_server.texts("/page", "#fate", url=cellar.untrusted, lang=language)
    assert certificate in notice and "REQUESTS_CA_BUNDLE" in notice
    (notice,) = cellar_server.texts("/page", "#fate", url=UNKNOWN_HOST, lang=language)
    assert name in notice
    assert name in cellar_server.texts("/urls", "h1", reason="unknown-host", lang=language)[0]


def test_a_concept_has_its_passages_companions_individuals_and_relations(cellar_server, cellar):
    html = cellar_server.html("/concept", iri=WINE + "Wine")
    assert len({targets(figure, "a")[0] for figure in html.css("#passages figure")}) == 5
    assert all(quotation.css("mark") for quotation in html.css("#passages blockquote"))
    assert targets(html, "#companions a")[0] == WINE + "Grape"
    assert [item.text().split() for item in html.css("#relations li")] == [["wine", "made", "from", "some", "grape"]]
    assert targets(html, "#individuals a") == [WINE + "margaux", WINE + "RedWine"]


def test_a_url_that_was_not_fetched_is_explained(server):
    (url,) = server.column('SELECT ?url { ?url kg:reason "robots-disallowed" }')
    assert "robots.txt forbids it" in server.html("/page", url=url).text()


@pytest.mark.parametrize(
    "path",
    [
        "/page",
        "/page?url=/x",
        "/page?url=http://[",
        "/page?url=http://",
        "/concept?iri=x",
        "/concepts?under=x",
        "/download",
        "/urls?reason=x",
        "/picture?iri=x",
        "/pages?concept=x",
        "/x",
    ],
)
def test_what_is_not_there_is_404(server, path):
    assert server.texts(path, "main .notice", status=404)


def test_the_editor_pages_through_a_result_and_downloads_it_whole(server, example_crawl):
    rows = Crawl(example_crawl).query("by-inherited-concept")
    html = server.html("/query", name="by-inherited-concept", p=2)
    assert targets(html, "#result a.url") == [row["page"] for row in rows[100:200]]
    files = {link.text(): server.get(link.attrs["href"]) for link in html.css(".downloads a")}
    assert files["CSV"].headers["Content-Disposition"] == 'attachment; filename="by-inherited-concept.csv"'
    assert len(list(csv.DictReader(io.StringIO(files["CSV"].content.decode("utf-8-sig"))))) == len(rows)
    assert len(files["JSON"].json()["results"]["bindings"]) == len(rows)
    links = server.html("/query", query="DESCRIBE :Database").css(".downloads a")
    assert ["数据库" in server.get(link.attrs["href"]).content.decode() for link in links] == [True] * 4


def test_the_language_follows_the_browser(server):
    assert '<html lang="zh-Hans">' in server.get("/", CHINESE).text
    assert "安全软件</span>" in server.get("/concept", CHINESE, iri=SECURITY).text
    assert '<html lang="en">' in server.get("/", CHINESE, lang="en").text
    assert '<html lang="en">' in server.get("/", lang="xx").text
