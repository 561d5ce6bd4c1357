"""Whether `--render` finds every page of a docsify and a React site, and how fast, beside Crawl4AI's browser.

python -m benchmarks.rendering [--pages N] [--peer PYTHON]

It needs npm. PYTHON is that of an environment with Crawl4AI. The crawls run without a network (`unshare`).
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import kgcrawl
from benchmarks import rendering_sites as sites
from benchmarks import replay
from benchmarks.checks import Checks
from benchmarks.rendering_peer import PAGES_AT_ONCE
from benchmarks.tables import print_table
from kgcrawl.fetch.browser import find_browser

GOAL = 2.0  # times the peer's pace
WITHOUT_NETWORK = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")

Crawler = Callable[[list[str], Path], list[str]]  # from the URLs of all pages, and a folder, to the texts that it got


def ours(urls: list[str], scratch: Path) -> list[str]:
    options = ("--render", "--delay", 0, "--per-host", PAGES_AT_ONCE, "--max-pages", 2 * len(urls), "--hownet", "none")
    replay.kgcrawl("run", "software", urls[0], "--out", scratch / "crawl", *options)
    crawl = kgcrawl.Crawl(scratch / "crawl")
    return [crawl.text(page) for page in crawl.pages()]


def peer(python: str, mode: str) -> Crawler:
    def crawl(urls: list[str], scratch: Path) -> list[str]:
        program, out = Path(__file__).with_name("rendering_peer.py"), scratch / "texts.json"
        environment = {"PATH": os.environ["PATH"], "HOME": str(scratch)}
        subprocess.run([python, program, find_browser(), out, mode, *urls], env=environment, check=True)
        return json.loads(out.read_text())

    return crawl


def measure(crawler: Crawler, application: sites.Application, articles: list[sites.Article]) -> tuple[int, float]:
    """The pages that it got whole, and how many of them a second, from its first request to its last."""
    with application.site as site, tempfile.TemporaryDirectory(prefix="kgcrawl-benchmark-") as scratch:
        texts = [
            " ".join(text.split()) for text in crawler([site.url(path) for path in application.paths], Path(scratch))
        ]
    found = sum(any(article.last_words in text for text in texts) for article in articles)
    return found, found / (site.visits[-1].time - site.visits[0].time)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=120)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--installed", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    folder = replay.CACHE / "npm"
    if not arguments.installed:
        sites.install(folder)
        command = [*WITHOUT_NETWORK, sys.executable, "-m", __spec__.name, *sys.argv[1:], "--installed"]
        os.execvp(command[0], command)

    crawlers = {"kgcrawl": ours}
    if arguments.peer:
        crawlers["Crawl4AI"] = peer(arguments.peer, "discover")
        crawlers["Crawl4AI, given every URL"] = peer(arguments.peer, "given")
    articles, check, rows = sites.articles(arguments.pages), Checks(), []
    for build in (sites.docsify, sites.react):
        results = {name: measure(crawler, build(folder, articles), articles) for name, crawler in crawlers.items()}
        rows += [(build.__name__, name, found, pace) for name, (found, pace) in results.items()]
        found, pace = results.pop("kgcrawl")
        check(found == len(articles), f"{build.__name__}: {found} of {len(articles)} pages")
        if results:
            ratio = pace / max(peer_pace for _, peer_pace in results.values())
            check(ratio >= GOAL, f"{build.__name__}: {ratio:.1f} times the peer's pace")
    print_table("Rendering", ("Site", "Crawler", "Pages found", "Pages a second"), rows)
    check.exit()


if __name__ == "__main__":
    main()
