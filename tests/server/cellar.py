"""A small crawl about wine, with what the demo lacks: individuals, relations, failures, and hostile pages."""

import shutil
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme
import zstandard

from kgcrawl import api
from kgcrawl.settings import Scoring, Settings
from kgcrawl.store.record import Record
from tests.support.site import Reply, Site, page, redirect

WINE = "urn:wine#"
TASTINGS = 25
_GRAPES = "merlot malbec syrah grenache gamay nebbiolo tempranillo sangiovese zinfandel carignan mourvedre barbera"
GRAPES = _GRAPES.split()
LONG_NAME = "late-harvest dessert wine from grapes that were left to dry on straw mats"
FORMULA = '=HYPERLINK("http://127.0.0.1:1/", "葡萄酒")'
NO_SEED = "/from/a,http://old.test/b"  # as a seed, it would be two addresses
UNKNOWN_HOST = "http://no-such-cellar.test/"
ONTOLOGY = f"""
@prefix : <{WINE}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:madeFrom a owl:ObjectProperty ; rdfs:label "made from"@en .
:Wine a owl:Class ; rdfs:label "wine"@en, "葡萄酒"@zh ;
    rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :madeFrom ; owl:someValuesFrom :Grape ] .
:RedWine a owl:Class ; rdfs:label "red wine"@en ; rdfs:subClassOf :Wine .
:StrawWine a owl:Class ; rdfs:label "{LONG_NAME}"@en ; rdfs:subClassOf :Wine .
:Grape a owl:Class ; rdfs:label "grape"@en .
:margaux a owl:NamedIndividual, :RedWine ; rdfs:label "Chateau Margaux"@en .
""" + "".join(f':{name} a owl:Class ; rdfs:label "{name}"@en ; rdfs:subClassOf :Grape .\n' for name in GRAPES)
GUIDE = f"""<!doctype html><html lang="en"><title>A guide to wine</title><main><h1>A guide to wine</h1>
<p>Every wine begins as a grape. The grower picks each grape when it is ripe, and presses it on the same day.</p>
<h2>Red wine</h2>
<p>A <em>red</em> wine rests on the skins of the grape for weeks.
Chateau Margaux is a red wine that is kept for decades.</p>
<ul><li>Serve red wine a little below the warmth of the room.</li><li>Open an old bottle slowly and with care.</li></ul>
<h2>Varieties</h2>
<p>Growers plant {", ".join(GRAPES)}, and some still make a {LONG_NAME}.</p>
<table><tr><th>Grape</th>
<th>The country in which most of it has been planted in the last thirty years or so</th></tr>
<tr><td>malbec</td><td>Argentina</td></tr></table>
<pre><code>alcohol = sugar / 17  # in wine</code></pre></main></html>"""
_NOTES = "oak plum slate smoke cedar honey pepper violet chalk cherry leather mint fig clove toast lime"


@dataclass(frozen=True)
class Cellar:
    folder: Path
    origin: str
    untrusted: str  # a URL whose certificate no one has signed for

    def url(self, path):
        return self.origin + path

    def copy(self, home):
        """Its record, in a folder that may be changed."""
        return shutil.copytree(self.folder, home / "cellar", ignore=shutil.ignore_patterns("graph", "search.*"))


def hostile_markdown(bait):
    """Each line would run a script or load something from `bait`, if it were taken at its word."""
    return "\n\n".join(
        [
            "# Wine, red wine and the grape",
            "<script>window.hit = 1</script>",
            f'<img src="{bait}/raw" onerror="window.hit = 2">',
            f"![a glass of wine]({bait}/image)",
            f'<iframe src="{bait}/frame"></iframe> <link rel="stylesheet" href="{bait}/style">',
            f'<meta http-equiv="refresh" content="0; url={bait}/refresh"> <style>@import "{bait}/import";</style>',
            "[script](javascript:window.hit=3) [spelt](JaVa&#x53;cript:window.hit=4) <javascript:window.hit=5>",
            "[data](data:text/html,<script>window.hit=6</script>) [file](file:///etc/passwd)",
            f'[quote]({bait}/link"onmouseover="window.hit=7 "title\\" onfocus=\\"window.hit=8")',
            '``` "><script>window.hit = 9</script>\n</pre><script>window.hit = 10</script>\n```',
            "| <svg onload=window.hit=11> |\n| :-: |\n| wine |",
        ]
    )


def crawl_cellar(home, bait):
    """Crawl, take one page away, and refresh. The hostile page points at the origin `bait`."""
    (home / "wine.ttl").write_text(ONTOLOGY, "utf-8")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with Site() as site, Site(tls=tls) as untrusted, pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", _without_name_server(socket.getaddrinfo))
        site.pages.update(_pages())
        settings = Settings(delay=0, workers=1, per_host=4)
        seeds = [site.url(), untrusted.url(), UNKNOWN_HOST]
        crawl = api.run(home / "wine.ttl", seeds, home / "cellar", settings, Scoring(link_threshold=0, reasoning=False))
        del site.pages["/sold-out"]
        crawl.refresh(settings)
        _plant_markdown(crawl.folder, site.url("/hostile"), hostile_markdown(bait))
        return Cellar(crawl.folder, site.origin, untrusted.url())


def _plant_markdown(folder, url, markdown):
    """The parser escapes what it writes, but the site must not depend on that."""
    page_id = "(SELECT p.id FROM pages p JOIN urls u ON u.id = p.url WHERE u.url = ?)"
    with Record(folder) as record:
        record.db.execute(
            f"UPDATE texts SET markdown = ? WHERE page = {page_id}", (zstandard.compress(markdown.encode()), url)
        )


def _without_name_server(real):
    def getaddrinfo(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(host, *arguments, **options)

    return getaddrinfo


def _pages():
    about_wine = "A red wine and a white wine come from the grape. The wine of this grape keeps well. "
    pages = {
        "/guide": GUIDE,
        "/copy": GUIDE,
        "/C++": page("Wine tables in C++", about_wine * 3 + "They are sorted by a program."),
        "/sold-out": page("A wine that sold out", about_wine * 3 + "None of it is left in any shop."),
        "/formula": page(FORMULA, "葡萄酒是用葡萄酿造的。好的葡萄酒可以存放很多年，喝葡萄酒要用合适的杯子。" * 3),
        "/hostile": page("Hostile wine", about_wine),
        NO_SEED: page("An archived cask", "Its staves were bent over a fire, and bound with hoops of iron."),
        "/old": redirect("/guide", 301),
        "/private": "Not for crawlers",
        "/missing": Reply("", 404),
    }
    for number in range(TASTINGS - 1):
        notes = " ".join(f"{word}{number}" for word in _NOTES.split())
        text = f"The evening had {notes}. " + about_wine * (number % 3)
        pages[f"/tasting/{number}"] = page(f"Tasting {number}", text, {"/C++": f"Tables, from tasting {number}"})
    pages["/"] = page("The cellar", "All of our pages.", {path: f"Wine {path}" for path in pages})
    return pages | {"/robots.txt": Reply("User-agent: *\nDisallow: /private", headers={"Content-Type": "text/plain"})}
