"""Real crawls of small sites, and ways to compare a graph with its record."""

import gzip
import shutil

import pytest

from kgcrawl.rdf.query import query
from kgcrawl.store.record import Record
from tests.support.command import kgcrawl
from tests.support.site import HTML, Reply, Site, page, redirect

QUICK = ("--delay", "0", "--link-threshold", "0", "--workers", "1")
SOFTWARE = "urn:kgcrawl:software#"
FORMULA = '=HYPERLINK("x") 数据库 "database" \\u0041 <b>'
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
