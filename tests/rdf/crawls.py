"""Real crawls of small sites, and ways to compare a graph with its record."""

import gzip
import shutil
from pathlib import Path
from random import Random

import pytest

from kgcrawl.crawl.marking import mark
from kgcrawl.rdf.query import query
from kgcrawl.store.record import Record
from tests.support.command import kgcrawl
from tests.support.site import HTML, Reply, Site, page, redirect

QUICK = ("--delay", "0", "--link-threshold", "0", "--workers", "1")
SOFTWARE = "urn:kgcrawl:software#"
FORMULA = '=HYPERLINK("x") 数据库 "database" \\u0041 <b>'
STORES, STORES_FILE = "http://example.org/stores#", Path(__file__).with_name("stores.ttl")
LINKED = ("/views", "/reads", "/zh", "/soup", "/going", "/missing")
CODE = 'if ready:\n\tcommit("all")'
ODD_PATH = "/odd|[1]%"
DATABASES = " ".join(f"Database {n} is software, and a compiler or an operating system uses it." for n in range(12))
COOKING = " ".join(f"Dish {n} needs onions, butter and a slow oven for the whole afternoon." for n in range(12))


def crawl(folder, *arguments, ontology="software"):
    kgcrawl("run", ontology, *arguments, "--out", folder, *QUICK)
    return folder


def copy_of(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "a copy")


def column(folder, text, **values):
    return [next(iter(row.values())) for row in query(folder, text, values).rows()]


def sql(folder, text):
    with Record(folder) as record:
        return record.db.execute(text).fetchall()


@pytest.fixture(scope="session")
def odd_crawl(tmp_path_factory):
    """A crawl with one of everything that can become of a URL, and its site."""
    paths = ["/formula", "/copy", ODD_PATH, "/old", "/missing", "/private", "/photo.jpg", "/cooking", "/packed"]
    many = {f"/picture-{n}.png": f"picture {n}" for n in range(30)}
    headers = {"Content-Type": HTML, "Content-Encoding": "gzip", "Set-Cookie": "session=hush"}
    pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", headers={"Content-Type": "text/plain"}),
        "/": page("Software", "All about software and the database.", {path: f"to {path}" for path in paths} | many),
        "/formula": page(FORMULA, DATABASES),
        "/copy": page(FORMULA, DATABASES),
        ODD_PATH: page("Compiler \x1b[31m\x08", "A compiler is software.\u2028It translates source code. " * 5),
        "/old": redirect("/new"),
        "/new": page("操作系统", "操作系统是管理计算机硬件的系统软件。" * 9),
        "/cooking": page("Onion soup", COOKING),
        "/packed": Reply(gzip.compress(page("Bread", "Flour, water and salt. " * 9).encode()), headers=headers),
    }
    with Site(pages) as site:
        return crawl(tmp_path_factory.mktemp("odd") / "crawl", site.url("/")), site


def article(title, sections, links=(), head=""):
    """`sections` has the HTML under each heading. Each is padded, so that it makes a passage of its own."""
    body = "".join(f"<h2>{heading}</h2>{html}<p>{padding(title + heading)}</p>" for heading, html in sections.items())
    anchors = " ".join(f'<a href="{path}">database {path[1:]}</a>' for path in links)
    return f"<html lang=en><head><title>{title}</title>{head}</head><main><h1>{title}</h1>{body}<p>{anchors}</p></main>"


def padding(seed):
    words = "river garden window yellow morning letter stone quiet paper bridge winter candle music harbour"
    return " ".join(f"The {' and the '.join(Random(f'{seed}{n}').sample(words.split(), 4))}." for n in range(14))


def told_pages():
    published = '<meta property="article:published_time" content="{}T09:00:00Z">'
    views = {
        "Views": "<p>A database stores a materialized view. Each DBMS refreshes it, and databases cache it.</p>",
        "Engines": f"<p>PostgreSQL is a database, and Datalog is far older.</p><pre><code>{CODE}</code></pre>",
    }
    reads = {"Anomalies": "<p>A dirty read sees an uncommitted row. A database is software that prevents it.</p>"}
    return {
        "/": article("Database software", {"Contents": "<p>A database is software.</p>"}, LINKED),
        "/views": article("Database views", views, head=published.format("2021-03-04")),
        "/reads": article("Database isolation", reads, ["/views", "/logo.png"], published.format("2023-05-06")),
        "/zh": page("数据库", "数据库是一种保存记录的软件，很多程序都要用到数据库。" * 6),
        "/soup": page("Onion soup", COOKING),
        "/going": article("Old database software", {"History": "<p>This database is old software.</p>"}),
    }


@pytest.fixture(scope="session")
def told_crawl(tmp_path_factory):
    """A crawl whose ontology has opaque IRIs, individuals and relations, and its site. One page has since gone."""
    with Site(told_pages()) as site:
        folder = crawl(tmp_path_factory.mktemp("told") / "crawl", site.url("/"), ontology=STORES_FILE)
        del site.pages["/going"]
        kgcrawl("refresh", folder)
    mark(folder, [site.url("/soup")], False)
    return folder, site
