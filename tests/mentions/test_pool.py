"""Worker processes find the mentions that the coordinator would."""

import kgcrawl
from kgcrawl import Settings
from kgcrawl.mentions import pool
from tests.relevance.prose import filler
from tests.support.site import Site, page

PAGES = 30
NAMES = ("database", "compiler", "operating system")


def test_workers_find_the_same_mentions(tmp_path, monkeypatch):
    def mentions(folder):
        crawl = kgcrawl.run(
            "software", site.url("/0"), tmp_path / folder, Settings(delay=0, workers=1, max_pages=PAGES)
        )
        return {found.url: found.concepts for found in crawl.pages()}

    def numbered(number):
        return page("Notes", f"This {NAMES[number % 3]} is software. {filler(number, 60)}", {f"/{number + 1}": "Next"})

    with Site({f"/{number}": numbered(number) for number in range(PAGES)}) as site:
        expected = mentions("alone")
        monkeypatch.setattr(pool, "WORTH_WORKERS", 0)
        monkeypatch.setattr(pool, "WORTH_SHARE", 0)
        here, read = [], pool.FinderPool.read
        monkeypatch.setattr(pool.FinderPool, "read", lambda self, pages: here.extend(pages) or read(self, pages))
        assert mentions("with-workers") == expected
    assert len(expected) == PAGES and all(len(concepts) == 2 for concepts in expected.values())
    assert len(here) < PAGES / 2
