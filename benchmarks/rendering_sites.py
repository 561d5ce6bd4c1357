"""Two real applications built from npm, a docsify manual and a React site, each with pages that only scripts show."""

import json
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

from wordfreq import top_n_list

from tests.support.site import Reply, Site

PACKAGES = ("docsify", "react", "react-dom", "react-router-dom", "esbuild")
CHAPTERS = 6  # the menu links to these, and each of them to its own pages

DOCSIFY_SHELL = """<!doctype html><html><head><meta charset="utf-8"><title>Manual</title>
<link rel="stylesheet" href="/theme.css"></head><body><div id="app">Loading ...</div>
<script>window.$docsify = {name: "Manual", loadSidebar: true, subMaxLevel: 2}</script>
<script src="/docsify.js"></script></body></html>"""

REACT_SHELL = """<!doctype html><html><head><meta charset="utf-8"><title>App</title>
<script defer src="/app.js"></script></head>
<body><noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div></body></html>"""

REACT_APP = """
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes, useParams } from "react-router-dom";

function useData(name) {
  const [data, setData] = useState(null);
  useEffect(() => void fetch(`/api/${name}.json`).then((reply) => reply.json()).then(setData), [name]);
  return data;
}
const Links = ({ names }) => <ul>{names.map((name) => <li key={name}><Link to={`/${name}`}>{name}</Link></li>)}</ul>;
const Menu = () => <nav><Links names={useData("menu") ?? []} /></nav>;

function Article() {
  const page = useData(useParams().name ?? "README");
  if (!page) return <p>Loading ...</p>;
  const sections = page.sections.map(([title, text]) => <section key={title}><h2>{title}</h2><p>{text}</p></section>);
  return <main><title>{page.name}</title><h1>{page.name}</h1>{sections}<Links names={page.links} /></main>;
}
createRoot(document.getElementById("root")).render(
  <BrowserRouter><Menu /><Routes><Route path="/:name?" element={<Article />} /></Routes></BrowserRouter>
);
"""


@dataclass(frozen=True)
class Article:
    name: str
    sections: list[tuple[str, str]]
    links: list[str]

    @property
    def last_words(self) -> str:
        """A crawler that has these has the whole page."""
        return " ".join(self.sections[-1][1].split()[-8:])


@dataclass(frozen=True)
class Application:
    site: Site
    paths: list[str]  # of the articles, as a link names them


def articles(count: int) -> list[Article]:
    choose, words = random.Random(1), [word for word in top_n_list("en", 3000) if word.isascii() and word.isalpha()]
    names = ["README", *("-".join(choose.sample(words, 2)) for _ in range(count - 1))]

    def section() -> tuple[str, str]:
        sentences = (" ".join(choose.sample(words, 12)).capitalize() + "." for _ in range(8))
        return " ".join(choose.sample(words, 3)), " ".join(sentences)

    return [
        Article(name, [section() for _ in range(5)], names[n + CHAPTERS :: CHAPTERS] if 0 < n <= CHAPTERS else [])
        for n, name in enumerate(names)
    ]


def install(folder: Path) -> None:
    if not (folder / "node_modules").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, *PACKAGES], check=True)
    (folder / "app.jsx").write_text(REACT_APP)
    build = ["node_modules/.bin/esbuild", "app.jsx", "--bundle", "--minify", "--jsx=automatic", "--outfile=app.js"]
    subprocess.run([*build, "--log-level=error"], cwd=folder, check=True)


def docsify(folder: Path, pages: list[Article]) -> Application:
    package = folder / "node_modules" / "docsify"
    theme = next(path for name in ("core.min.css", "vue.css") for path in package.rglob(name))
    files = {
        "/": DOCSIFY_SHELL,
        "/docsify.js": _file(next(package.rglob("docsify.min.js")).read_bytes(), "text/javascript"),
        "/theme.css": _file(theme.read_bytes(), "text/css"),
        "/_sidebar.md": _file(_markdown_links([page.name for page in pages[1 : 1 + CHAPTERS]]), "text/markdown"),
    }
    for page in pages:
        body = "".join(f"## {title}\n\n{text}\n\n" for title, text in page.sections)
        files[f"/{page.name}.md"] = _file(f"# {page.name}\n\n{body}{_markdown_links(page.links)}", "text/markdown")
    return Application(Site(files), ["/", *(f"/#/{page.name}" for page in pages[1:])])


def react(folder: Path, pages: list[Article]) -> Application:
    paths = ["/", *(f"/{page.name}" for page in pages[1:])]
    files = dict.fromkeys(paths, REACT_SHELL) | {"/app.js": _file((folder / "app.js").read_bytes(), "text/javascript")}
    data = {"menu": [page.name for page in pages[1 : 1 + CHAPTERS]], **{page.name: vars(page) for page in pages}}
    files |= {f"/api/{name}.json": _file(json.dumps(value), "application/json") for name, value in data.items()}
    return Application(Site(files), paths)


def _markdown_links(names: list[str]) -> str:
    return "".join(f"- [{name}]({name}.md)\n" for name in names)


def _file(content: str | bytes, media_type: str) -> Reply:
    return Reply(content, headers={"Content-Type": f"{media_type}; charset=utf-8"})
