"""One copy of each page stays, and junk is named."""

import pytest

from tests.crawl.crawling import article, asked, by_path, crawl, prose, reasons
from tests.support.site import Site, page

BOT_CHECK = (
    "<title>Just a moment...</title><h1>Checking your browser before accessing the database</h1>"
    "<p>Verifying you are human. This may take a few seconds.</p>"
)


def naming(path):
    return f'<link rel="canonical" href="{path}">'


def copy_of(story, canonical=None):
    return article(story, head=naming(canonical) if canonical else "")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    seeds = {
        "/print": copy_of("story", "/story"),
        "/amp": copy_of("story", "/story"),
        "/first": copy_of("plain"),
        "/second": copy_of("plain"),
        "/bare": copy_of("self"),
        "/claims": copy_of("self", "/claims"),
        "/claims-too": copy_of("self", "/claims-too"),
        "/wrong": copy_of("wrong", "/"),
        "/wrong-too": copy_of("wrong too", "/"),
        "/wall": BOT_CHECK,
        "/wall-too": BOT_CHECK,
        "/lost": page("Page not found", "Sorry, the database page that you are looking for was not found."),
        "/index": page("Index", links={f"/listed/{n}": f"Database {n}" for n in range(30)}),
    }
    others = {"/story": copy_of("story", "/story"), "/": copy_of("home", "/"), "/listed/7": article("listed")}
    with Site(seeds | others) as site:
        site.result = crawl(tmp_path_factory.mktemp("copies"), *map(site.url, seeds))
        site.found, site.reasons = by_path(site.result, site), reasons(site.result, site)
        yield site


@pytest.mark.parametrize(
    ("stays", "copies"),
    [("/story", ["/print", "/amp"]), ("/first", ["/second"]), ("/claims", ["/bare", "/claims-too"])],
)
def test_the_copy_that_stays_is_the_canonical_one_or_else_the_first(site, stays, copies):
    assert site.found[stays].relevant and stays not in site.reasons
    for path in copies:
        assert site.found[path].duplicate_of == site.url(stays)
        assert site.reasons[path] == "duplicate" and not site.found[path].relevant


def test_pages_that_all_name_the_front_page_lose_none(site):
    assert all(site.found[path].relevant for path in ("/", "/wrong", "/wrong-too"))


def test_junk_has_its_reason_and_is_never_relevant_but_an_index_is_a_hub(site):
    junk = {"/wall": "bot-check", "/wall-too": "bot-check", "/lost": "soft-404"}
    assert site.reasons.items() >= junk.items() and not any(site.found[path].relevant for path in junk)
    assert "/index" not in site.reasons and site.found["/listed/7"].relevant


def test_a_seed_that_gave_junk_is_named_and_asked_again_within_the_budget(tmp_path):
    with Site({"/": BOT_CHECK}) as site:
        crawl(tmp_path, site.url(), max_pages=1, told=(told := []))
        assert "gave no page (bot-check" in told[-1]
        site.pages["/"] = article("home", ["/more"])
        result = crawl(tmp_path, max_pages=1)
    assert asked(site) == ["/", "/"] and [found.relevant for found in result.pages()] == [True]


def test_a_site_whose_every_page_has_a_canonical_twin_is_not_fetched_twice(tmp_path):
    def answer(request):
        name = request.path.removeprefix("/twin")
        return article(name, [f"{name}{n}" for n in range(3)], head=naming(f"/twin{name}"))

    with Site({"/robots.txt": ""}, fallback=answer) as site:
        crawl(tmp_path, site.url("/p"), max_pages=50)
    assert 5 <= sum(path.startswith("/twin") for path in asked(site)) <= 15


def test_a_twin_does_not_take_over_from_a_canonical_page_that_is_rewritten(tmp_path):
    with Site({"/": copy_of("old"), "/print": copy_of("old", "/")}) as site:
        result = crawl(tmp_path, site.url(), site.url("/print"))
        site.pages["/"] = page("Database news", prose("new"))
        result.refresh()
    assert [(found.url, found.title) for found in result.pages() if found.relevant] == [(site.url(), "Database news")]
