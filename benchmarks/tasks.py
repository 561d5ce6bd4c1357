"""Write the tasks of topics/tasks.toml as folders like those of ../shared/webs/tasks: `python -m benchmarks.tasks`.

Three of their webs are manuals as Debian ships them, which `apt-get download` fetches once. All is kept in the folder
that KGCRAWL_BENCHMARKS names, or else in the user's cache.
"""

import io
import json
import lzma
import pickle
import re
import subprocess
import tarfile
import tempfile
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from benchmarks import replay
from benchmarks.replay import CACHE, WEBS, Task
from kgcrawl.fetch.urls import resolve, url_key

DEFINITIONS = Path(__file__).with_name("topics") / "tasks.toml"
_REQUESTS_FOR_A_PAGE = 1.5  # the budget, for each relevant page
_HREF = re.compile(rb"""(?:href|<i?frame[^>]*?src)\s*=\s*["']?([^"'\s>#]+)""", re.IGNORECASE)
_LEFT_OUT = re.compile(r"^translations/")
_SEEDS_FROM = {"manuals": "manuals-security", "webkb": "webkb-courses", "sina": "sina-cars", "wiki": "wiki-birds"}


class Manual(NamedTuple):
    package: str
    root: str  # the folder of its pages, in the package
    origin: str


MANUALS = {
    "linux": Manual("linux-doc-6.1", "./usr/share/doc/linux-doc-6.1/html/", "http://127.6.0.1:8480"),
    "apache": Manual("apache2-doc", "./usr/share/doc/apache2-doc/manual/en/", "http://127.6.0.2:8480"),
    "gimp": Manual("gimp-help-en", "./usr/share/gimp/2.0/help/en/", "http://127.6.0.3:8480"),
}


def record_manual(manual: Manual, archive: Path) -> None:
    """Pack a Debian package's pages as a recorded web."""
    pages = {}
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["apt-get", "download", "-qq", manual.package], cwd=scratch, check=True)
        unpack = ["dpkg-deb", "--fsys-tarfile", *Path(scratch).glob("*.deb")]
        with subprocess.Popen(unpack, stdout=subprocess.PIPE) as deb, tarfile.open(None, "r|", deb.stdout) as files:
            for file in files:
                path = file.name.removeprefix(manual.root)
                if file.isfile() and path != file.name and path.endswith(".html") and not _LEFT_OUT.match(path):
                    pages[path] = files.extractfile(file).read()
    known = {url_key(f"{manual.origin}/{path}") for path in pages}
    rows = [f"{number}\t{manual.origin}/{path}\ttext/html\n" for number, path in enumerate(pages)]
    bodies = {str(n): _closed(body, f"{manual.origin}/{path}", known) for n, (path, body) in enumerate(pages.items())}
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:xz", preset=0) as packed:
        for name, body in ({"pages.tsv": "".join(rows).encode()} | bodies).items():
            member = tarfile.TarInfo(name)
            member.size = len(body)
            packed.addfile(member, io.BytesIO(body))


def _closed(body: bytes, url: str, known: set[str]) -> bytes:
    """A page without the links that leave its web."""
    folder = url.rpartition("/")[0] + "/"

    def kept(link: re.Match[bytes]) -> bytes:
        return link[0] if _key(link[1], folder) in known else b"data-" + link[0].removesuffix(link[1]) + b"none"

    return _HREF.sub(kept, body)


@cache
def _key(href: bytes, base: str) -> str:
    url = resolve(href.decode("latin-1").replace("&amp;", "&"), base, "utf-8")
    return url_key(url) if url else ""


@cache
def link_graph(web: str) -> dict[str, tuple[str, ...]]:
    """For each page of a web, the others that it links to."""
    file = CACHE / "graphs" / f"{replay.web_name(web)}.pickle"
    if not file.exists():
        pages = replay.replay_module().load(web)
        by_key = {url_key(url): url for url in pages}
        graph = {}
        for url, (_, body) in pages.items():
            folder = url.partition("?")[0].rpartition("/")[0] + "/"
            keys = {_key(href, folder) for href in set(_HREF.findall(body))}
            graph[url] = tuple(by_key[key] for key in sorted(keys & by_key.keys()))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(graph))
    return pickle.loads(file.read_bytes())


def reachable(web: str, seeds: list[str]) -> set[str]:
    graph, found, waiting = link_graph(web), set(seeds), list(seeds)
    while waiting:
        new = set(graph.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def write_task(name: str, facts: dict[str, Any], folder: Path) -> None:
    web = name.partition("-")[0]
    if manual := MANUALS.get(web):
        seeds, source = [f"{manual.origin}/index.html"], CACHE / "webs" / f"{web}.tar.xz"
        if not source.exists():
            record_manual(manual, source)
    else:
        seeds, source = replay.task(_SEEDS_FROM[web]).seeds.read_text().split(), web
    if "seeds" in facts:
        seeds = ["/".join(seeds[0].split("/")[:3]) + path for path in facts["seeds"]]
    urls = sorted(reachable(str(source), seeds))
    relevant = _labelled(urls, facts)
    unsure = [url for url in urls if url not in relevant and re.search(facts.get("unsure", "$^"), unquote(url))]
    folder.mkdir(parents=True, exist_ok=True)
    for file, lines in (("seeds", seeds), ("relevant", sorted(relevant)), ("unsure", unsure)):
        (folder / f"{file}.txt").write_text("".join(f"{line}\n" for line in lines))
    budget, ontology = int(_REQUESTS_FOR_A_PAGE * len(relevant)), write_ontology(name, facts, folder)
    summary = {"web": web, "kind": "crawl", "budget": budget, "ontology": ontology, "held_out": "held_out" in facts}
    (folder / "task.json").write_text(json.dumps(summary))


def _labelled(urls: list[str], facts: dict[str, Any]) -> set[str]:
    if "class" in facts:
        rows = [line.split("\t") for line in (WEBS / "webkb-classes.tsv").read_text().splitlines()]
        return {url for url, label, _ in rows if label == facts["class"]}.intersection(urls)
    titles, pattern = set(facts.get("titles", "").split()), re.compile(facts.get("pattern", "$^"))
    return {url for url in urls if pattern.search(unquote(url)) or unquote(url).rpartition("/")[2] in titles}


def write_ontology(name: str, facts: dict[str, Any], folder: Path) -> str:
    """Returns the file's name."""
    if "ontology" in facts:
        source = (replay.SHARED if facts["ontology"].startswith("../") else DEFINITIONS.parent) / facts["ontology"]
        packed = source.suffix == ".xz"
        file = folder / (source.stem if packed else source.name)
        file.write_bytes(lzma.decompress(source.read_bytes()) if packed else source.read_bytes())
        return file.name
    lines = [
        f"@prefix : <urn:kgcrawl:benchmark:{name}#> .",
        "@prefix owl: <http://www.w3.org/2002/07/owl#> .",
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .",
    ]
    for number, label in enumerate(label.strip() for label in facts["concepts"].split(",")):
        below = "; rdfs:subClassOf :C0 " if number else ""
        lines.append(f':C{number} a owl:Class ; rdfs:label "{label}"@{"en" if label.isascii() else "zh"} {below}.')
    (folder / "topic.ttl").write_text("\n".join(lines), encoding="utf-8")
    return "topic.ttl"


def own_tasks() -> list[Task]:
    """The tasks of topics/tasks.toml. A folder is written again when its definition has changed."""
    tasks = []
    for name, facts in tomllib.loads(DEFINITIONS.read_text(encoding="utf-8")).items():
        folder = CACHE / ("held-out" if "held_out" in facts else "tasks") / name
        stamp = folder / "definition.json"
        if not stamp.exists() or json.loads(stamp.read_text()) != facts:
            write_task(name, facts, folder)
            stamp.write_text(json.dumps(facts))
        tasks.append(replay.task(folder))
    return tasks


def crawl_tasks() -> list[Task]:
    """Those of ../shared, and our own."""
    return [task for task in replay.tasks() if task.kind == "crawl"] + own_tasks()


if __name__ == "__main__":
    for own in own_tasks():
        print(f"{own.seeds.parent}: {len(own.relevant)} relevant pages")
