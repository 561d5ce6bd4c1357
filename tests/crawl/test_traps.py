from dataclasses import replace

import pytest

from kgcrawl.relevance.traps import is_calendar
from tests.crawl.crawling import SCORING, article, asked, by_path, crawl, outcome, prose, reasons
from tests.crawl.endless import REAL_PAGES, calendar_site
from tests.support.site import Site, page

DEFAULT = replace(SCORING, link_threshold=None)


@pytest.mark.parametrize(
    ("strategy", "real", "calendar", "days", "budget"),
    [
        ("adaptive", True, False, True, 200),
        ("adaptive", False, True, True, 200),
        ("bfs", True, True, True, 200),
        ("bfs", False, False, False, 200),
        ("adaptive", True, True, True, None),
    ],
)
def test_an_endless_calendar_takes_a_bounded_share(tmp_path, strategy, real, calendar, days, budget):
    with calendar_site(real, calendar, days) as site:
        result = crawl(tmp_path, site.url(), scoring=replace(DEFAULT, strategy=strategy), max_pages=budget)
    assert len([path for path in by_path(result, site) if not path.startswith("/calendar")]) == REAL_PAGES
    assert len(asked(site)) - REAL_PAGES <= 100
    assert outcome(result) == "frontier-empty" and "trap" in reasons(result, site).values()


def test_endless_copies_under_new_addresses_take_a_bounded_share(tmp_path):
    def same_again(request):
        return page("Database", prose("same"), {f"/?ticket={len(site.visits)}-{n}": "again" for n in range(3)})

    with Site({"/": article("home", ["/?ticket=0"])}, fallback=same_again) as site:
        site.pages["/robots.txt"] = ""
        result = crawl(tmp_path, site.url(), scoring=DEFAULT, max_pages=200)
    assert len(asked(site)) < 40 and result.status().totals.pages == 2


@pytest.mark.parametrize("budget", [None, 1000])
def test_numbered_pages_from_a_template_are_crawled_whole(tmp_path, budget):
    def numbered(name, links):
        text = f"This is database {name}. It has a query language, and it holds many tables. " * 3
        return page(f"Database {name}", text, dict.fromkeys(links, "database"))

    pages = {"/": numbered(0, ["/list?page=0", "/part/0", *(f"/report/2020-01/{n}" for n in range(50))])}
    pages |= {f"/report/2020-01/{n}": numbered(f"report {n}", []) for n in range(50)}
    pages |= {f"/part/{n}": numbered(f"part {n}", [f"/part/{min(n + 1, 59)}"]) for n in range(60)}
    pages |= {
        f"/list?page={n}": numbered(f"list {n}", [f"/list?page={min(n + 1, 59)}", f"/item/{n}"]) for n in range(60)
    }
    pages |= {f"/item/{n}": numbered(f"item {n}", []) for n in range(60)}
    with Site(pages) as site:
        crawl(tmp_path, site.url(), scoring=DEFAULT, max_pages=budget)
    assert sorted(asked(site)) == sorted(pages)


def test_a_calendar_is_known_by_its_path_or_query():
    calendars = ["/calendar/5", "/cal?n=5", "/e?month=3", "/events/2031-04", "/2031/4/", "/e?y=2031&m=4", "/Kalender/"]
    others = ["/", "/item/2031", "/local/5", "/today/5", "/list?page=2031-400", "/update/7"]
    assert all(is_calendar(f"http://example.org{path}") for path in calendars)
    assert not any(is_calendar(f"http://calendar.example.org{path}") for path in others)


NOINDEX = '<meta name="robots" content="noindex">'
MACHINERY = {
    "parameters": ("/index.php?title={}&mode=write", "/index.php?title={}&version=7", "/index.php?title=Tools:Log/{}"),
    "paths": ("/wiki/{}/edit", "/wiki/{}/history/", "/print/{}"),
}


@pytest.mark.parametrize("strategy", ["adaptive", "bfs"])
@pytest.mark.parametrize("style", MACHINERY)
def test_patterns_that_give_no_pages_go_last(tmp_path, style, strategy):
    """The first pattern gives noindex pages, the second copies, and the third errors or noindex pages."""
    names, pages = [f"database-{letter}{other}" for letter in "abcde" for other in "abcdef"], {}
    for place, name in enumerate(names):
        tools = [pattern.format(name) for pattern in MACHINERY[style]]
        links = dict.fromkeys([*tools, *(f"/wiki/{names[(place + step) % 30]}" for step in (1, 2))], "database")
        pages[f"/wiki/{name}"] = pages[tools[1]] = page(name, prose(name), links)
        pages[tools[0]] = NOINDEX + page("Edit", prose(tools[0]))
        if style == "paths":
            pages[tools[2]] = NOINDEX + page("Print", prose(name))
    with Site(pages) as site:
        crawl(tmp_path, site.url(f"/wiki/{names[0]}"), scoring=replace(DEFAULT, strategy=strategy), max_pages=38)
    assert {f"/wiki/{name}" for name in names} <= set(asked(site))


def test_noindex_lists_that_lead_to_pages_are_not_machinery(tmp_path):
    pages = {"/": article("home", ["/blog?page=0", *(f"/other/{n}" for n in range(40))])}
    pages |= {f"/other/{n}": article(f"other {n}", []) for n in range(40)}
    for n in range(6):
        pages[f"/blog?page={n}"] = NOINDEX + article(f"list {n}", [f"/post/{n}a", f"/post/{n}b", f"/blog?page={n + 1}"])
        pages |= {f"/post/{n}{letter}": article(f"post {n}{letter}", []) for letter in "ab"}
    with Site(pages) as site:
        crawl(tmp_path, site.url(), scoring=replace(DEFAULT, strategy="bfs"), max_pages=60)
        assert len([path for path in asked(site) if path.startswith("/post/")]) == 12
