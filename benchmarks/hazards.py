"""What a hostile or untidy web costs: a gzip bomb, a dripping body, a calendar, Ctrl-C, and every recorded page.

python -m benchmarks.hazards [bodies] [calendar] [sina] [webkb]
"""

import html
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

import kgcrawl
from benchmarks import replay
from benchmarks.checks import Checks
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import JUNK
from tests.crawl.crawling import ONTOLOGY, article, asked, sql
from tests.crawl.endless import REAL_PAGES, calendar_site
from tests.parse.processes import has_ended
from tests.support.site import Reply, Site

MEMORY_CAP = 2 << 30
STOP_SECONDS = 2.0
WRONGLY_DECLARED = {"sina": 4, "webkb": 0}
LEGACY_CHARSET = {"sina": "gb18030", "webkb": "cp1252"}
OWN_CHARSET = {"kamijoj.html": "euc_jp", "shim-kor.html": "euc_kr"}  # two home pages in WebKB


def bodies(check: Checks, scratch: Path) -> None:
    """The cap is on the address space of each process (RLIMIT_AS, `ulimit -v`)."""
    packer = zlib.compressobj(wbits=31)
    bomb = b"".join([*(packer.compress(b" " * (1 << 20)) for _ in range(1024)), packer.flush()])

    def drip(request) -> None:
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while not site.stopped.wait(0.5):
            request.wfile.write(b"x")

    pages = {"/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}), "/drip": drip, "/": article("good")}
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    with Site(pages) as site:
        command = replay.command_line("run", ONTOLOGY, *map(site.url, pages), "--out", scratch, "--delay", 0)
        process = subprocess.Popen(
            command, env=replay.environment(), preexec_fn=cap, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
    asked_at = {site.url(visit.path): visit.time + time.time() - time.monotonic() for visit in site.visits}
    fates = sql(scratch, "SELECT u.url, v.reason, v.at FROM visits v JOIN urls u ON u.id = v.url ORDER BY u.id")
    for (url, reason, at), name, wanted in zip(
        fates, ("1 GiB of gzip", "a drip"), ("too-large", "too-slow"), strict=False
    ):
        seconds = at - asked_at[url]
        check(reason == wanted and seconds < Limits().response_seconds + 1, f"{name}: {reason} after {seconds:.2f} s")
    went_on = status == 0 and [reason for _, reason, _ in fates[2:]] == [None]
    check(went_on, f"the crawl went on, under RLIMIT_AS of 2 GiB; its largest process held {usage.ru_maxrss >> 10} MiB")


def calendar(check: Checks, scratch: Path) -> None:
    for strategy in ("adaptive", "bfs"):
        with calendar_site(real_on_topic=False, calendar_on_topic=True, days=True) as site:
            options = ("--out", scratch / strategy, "--max-pages", 200, "--delay", 0, "--strategy", strategy)
            replay.kgcrawl("run", ONTOLOGY, site.url(), *options)
        real = len(site.pages.keys() & asked(site))
        rest = len(asked(site)) - real
        check(real == REAL_PAGES and rest < 100, f"calendar, {strategy}: {real} real pages and {rest} of the calendar")


def every_page(web: str, check: Checks, scratch: Path) -> None:
    """Give every page as a seed. Ctrl-C falls half way, and again while the graph is built."""
    pages = replay.replay_module().load(web)
    (seeds := scratch / "seeds.txt").write_text("\n".join(pages), "utf-8")
    folder, ontology = scratch / "crawl", next(task.ontology for task in replay.tasks() if task.web == web)
    arguments = ("run", ontology, "--seeds", seeds, "--out", folder, "--max-depth", 0, "--delay", 0)
    with replay.serving(web) as server:
        moments = {
            "half way": lambda: server.log.read_bytes().count(b"\n") > len(pages) / 2,
            "while the graph is built": lambda: any((folder / "graph").rglob("*.sst")),
        }
        for name, has_come in moments.items():
            seconds, left, clean = interrupt(replay.command_line(*arguments), has_come)
            check(
                seconds < STOP_SECONDS and not left and clean,
                f"{web}, Ctrl-C {name}: {seconds:.2f} s, {left} processes left",
            )
        replay.kgcrawl(*arguments)
    seed_reasons = dict(
        sql(folder, "SELECT coalesce(reason, 'page'), count(*) FROM urls WHERE parent IS NULL GROUP BY 1")
    )
    unread = seed_reasons.keys() - {"page", "duplicate", "redirected", "noindex", "source-list", *JUNK}
    # One WebKB address ends in "/.", which a browser too would send as "/", where the recording has nothing.
    if seed_reasons.get("gone") == sum(url.endswith("/.") for url in pages):
        unread.remove("gone")
    check(sum(seed_reasons.values()) == len(pages) and not unread, f"{web}, {len(pages)} seeds: {seed_reasons}")
    wrong = list(garbled(kgcrawl.Crawl(folder), pages, LEGACY_CHARSET[web]))
    check(len(wrong) <= WRONGLY_DECLARED[web], f"{web}: {len(wrong)} garbled titles {wrong[:8]}")


def interrupt(command: list[str], has_come) -> tuple[float, int, bool]:
    """The seconds until all its processes end, how many never do, and whether it says only what it should."""
    with subprocess.Popen(
        command, env=replay.environment(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        while not has_come():
            if process.poll() is not None:
                raise RuntimeError(f"the crawl ended first: {process.communicate()[1].decode()}")
            time.sleep(0.1)
        children, start = psutil.Process(process.pid).children(recursive=True), time.monotonic()
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    while not all(map(has_ended, children)) and time.monotonic() - start < STOP_SECONDS:
        time.sleep(0.01)
    clean = process.returncode == 130 and b"Traceback" not in said
    return time.monotonic() - start, sum(not has_ended(child) for child in children), clean


def garbled(crawl: kgcrawl.Crawl, pages: dict[str, tuple[str, bytes]], legacy: str) -> Iterator[str]:
    """The reference ignores declarations: a title's bytes are UTF-8 if they can be, or else the web's old charset."""
    for page in crawl.pages():
        found = re.search(rb"(?is)<title[^>]*>(.*?)</title", pages.get(page.url, ("", b""))[1])
        raw = found[1] if found else b""
        try:
            title = raw.decode()
        except UnicodeDecodeError:
            title = raw.decode(OWN_CHARSET.get(page.url.rpartition("/")[2], legacy), "ignore")
        letters = {letter for letter in html.unescape(title).strip()[:100] if letter.isalpha() and not letter.isascii()}
        if "\ufffd" in page.title or not letters <= set(page.title):
            yield page.url


def main() -> None:
    check = Checks()
    parts = {"bodies": bodies, "calendar": calendar, **{web: partial(every_page, web) for web in WRONGLY_DECLARED}}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory(prefix="kgcrawl-benchmark-") as scratch:
            parts[name](check, Path(scratch))
    check.exit()


if __name__ == "__main__":
    main()
