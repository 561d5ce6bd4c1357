"""Crawl a real MediaWiki, and see how much of the budget its machinery takes: `python -m benchmarks.mediawiki`.

It needs Debian's `mediawiki` and `php-sqlite3`. The wiki runs on loopback, without a robots.txt. It has the openings of
the articles of the `wiki` web that are nearest to "Computer", each in two revisions, with aliases and red links.
"""

import argparse
import json
import os
import random
import socket
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit
from xml.sax.saxutils import escape

from lxml import html

from benchmarks import replay
from benchmarks.checks import Checks
from benchmarks.replay import CACHE
from benchmarks.tasks import link_graph

MEDIAWIKI = Path("/usr/share/mediawiki")
_FIRST = "http://127.1.0.1:8480/wiki/Computer"
_ARTICLES, _BLOCKS, _BUDGET = 300, 12, 150
_ALIASED, _THROUGH_ALIAS, _RED = 0.15, 0.5, 0.1  # shares of the articles, of the links to those, and of other links
_ALIAS = "{} (overview)"
_ROUTER = "<?php file_put_contents(getenv('REQUESTS'), $_SERVER['REQUEST_URI'] . PHP_EOL, FILE_APPEND); return false;"


def title_of(url: str) -> str:
    parts = urlsplit(url)
    name = parse_qs(parts.query).get("title", [unquote(parts.path.split("/", 2)[-1])])[0]
    return name.replace("_", " ")


def nearest_articles() -> list[str]:
    graph, found = link_graph("wiki"), [_FIRST]
    for url in found:
        found += [target for target in graph[url] if target not in found][: _ARTICLES - len(found)]
    return found


def wikitext(body: bytes, titles: set[str], aliased: set[str], chance: random.Random) -> list[str]:
    """The first blocks of an article."""
    blocks = []
    for block in html.fromstring(body.decode()).xpath("//main/p | //main/h2")[:_BLOCKS]:
        text = block.text or ""
        for link in block:
            title, anchor = title_of(link.get("href", "")), link.text_content()
            target = _ALIAS.format(title) if title in aliased and chance.random() < _THROUGH_ALIAS else title
            text += f"[[{target}|{anchor}]]" if title in titles or chance.random() < _RED else anchor
            text += link.tail or ""
        blocks.append(f"== {text} ==" if block.tag == "h2" else text)
    return blocks


def dump(urls: list[str]) -> str:
    """The wiki's pages, in MediaWiki's export format."""
    web, chance, titles = replay.replay_module().load("wiki"), random.Random(0), set(map(title_of, urls))
    aliased = set(chance.sample(sorted(titles), int(_ALIASED * len(titles))))
    pages = {_ALIAS.format(title): [f"#REDIRECT [[{title}]]"] for title in sorted(aliased)}
    for url in urls:
        blocks = wikitext(web[url][1], titles, aliased, chance)
        pages[title_of(url)] = ["\n\n".join(blocks[:2]), "\n\n".join(blocks)]
    revision = "<revision><timestamp>2007-0{}-01T00:00:00Z</timestamp><contributor><ip>127.0.0.1</ip></contributor>"
    listed = [
        f"<page><title>{escape(title)}</title>"
        + "".join(
            f"{revision.format(month)}<text>{escape(text)}</text></revision>" for month, text in enumerate(texts, 1)
        )
        + "</page>"
        for title, texts in pages.items()
    ]
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10">{"".join(listed)}</mediawiki>'


def install(folder: Path, urls: list[str]) -> None:
    def maintain(script: str, *arguments: object, **environment: str) -> None:
        command = ["php", MEDIAWIKI / "maintenance" / script, *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)

    folder.mkdir(parents=True, exist_ok=True)
    database = "--dbtype", "sqlite", "--dbpath", folder, "--confpath", folder
    maintain("install.php", *database, "--scriptpath=", "--pass", os.urandom(12).hex(), "Encyclopedia", "Admin")
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(f"$wgServer = getenv('SERVER') ?: 'http://localhost';\n$wgCacheDirectory = '{folder}/cache';\n")
    (folder / "dump.xml").write_text(dump(urls), encoding="utf-8")
    maintain("importDump.php", folder / "dump.xml", MW_CONFIG_FILE=str(folder / "LocalSettings.php"))
    (folder / "LocalSettings.php").touch()  # it expires the pages that were rendered before their targets existed
    (folder / "router.php").write_text(_ROUTER)


@contextmanager
def serving(folder: Path, log: Path) -> Iterator[str]:
    """Yields the wiki's origin."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = spare.getsockname()
    origin = f"http://127.0.0.1:{address[1]}"
    settings = {"MW_CONFIG_FILE": str(folder / "LocalSettings.php"), "SERVER": origin, "REQUESTS": str(log)}
    command = ["php", "-d", "opcache.enable_cli=1", "-S", origin.removeprefix("http://"), "-t", MEDIAWIKI]
    with subprocess.Popen(
        [*command, folder / "router.php"], env=os.environ | settings, stderr=subprocess.DEVNULL
    ) as php:
        try:
            while php.poll() is None and not _listens(address):
                time.sleep(0.05)
            yield origin
        finally:
            php.terminate()


def _listens(address: tuple[str, int]) -> bool:
    with socket.socket() as client:
        return client.connect_ex(address) == 0


def kind_of(url: str, titles: set[str]) -> str:
    """What a URL of the wiki gives: "article", or else the name of its machinery."""
    title, parameters = title_of(url), parse_qs(urlsplit(url).query)
    if title.startswith("Special:"):
        return "special page"
    if others := [name for name in parameters if name != "title"]:
        return "&".join(others)
    return "article" if title in titles else "alias" if title.endswith(_ALIAS.format("")) else "other page"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("options", nargs="*", help="After --, options for `kgcrawl run`.")
    options = parser.parse_args().options
    urls, folder = nearest_articles(), CACHE / "mediawiki"
    if not (folder / "router.php").exists():
        install(folder, urls)
    titles, check = set(map(title_of, urls)), Checks()
    with replay.scratch() as scratch, serving(folder, scratch / "requests") as origin:
        (scratch / "seeds.txt").write_text(f"{origin}/index.php/Computer")
        where = "--seeds", scratch / "seeds.txt", "--out", scratch / "crawl", "--same-site"
        ontology = replay.task("wiki-computing").ontology
        replay.kgcrawl("run", ontology, *where, "--max-pages", _BUDGET, "--delay", 0, *options)
        requested = [path for path in (scratch / "requests").read_text().split() if path != "/robots.txt"][:_BUDGET]
        lines = replay.kgcrawl("export", scratch / "crawl", "--relevant", "--format", "jsonl").splitlines()
    kinds = Counter(kind_of(path, titles) for path in requested)
    giving = (path for path in requested if kind_of(path, titles) in ("article", "alias"))
    articles = {title_of(path).removesuffix(_ALIAS.format("")) for path in giving}
    check(
        len(articles) >= 0.85 * _BUDGET,
        f"{len(articles)} distinct articles in {len(requested)} requests: {dict(kinds)}",
    )
    kept = [json.loads(line)["url"] for line in lines]
    others = [url for url in kept if kind_of(url, titles) != "article"]
    check(bool(kept) and not others, f"{len(kept)} pages kept, of which these are no articles: {others}")
    check.exit()


if __name__ == "__main__":
    main()
