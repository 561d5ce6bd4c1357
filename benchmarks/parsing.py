"""What parsing a page costs, and which pages of the manuals are taken for duplicates.

python -m benchmarks.parsing [speed] [duplicates]
"""

import re
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import combinations

import trafilatura

from benchmarks.replay import replay_module
from benchmarks.tables import print_table
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Response
from kgcrawl.parse.document import Document
from kgcrawl.parse.duplicates import Duplicates
from kgcrawl.parse.extraction import Unreadable, UnsupportedType
from kgcrawl.parse.parser import parse

WEBS = ("manuals", "sina", "wiki", "webkb")
SAMPLE = 400
POSTGRESQL = "http://127.5.0.2:8480/"
ALIKE = 0.9
COMMON = 20  # a run of words on more pages than this brings no pair of them to notice


def responses(web: str) -> list[Response]:
    pages = replay_module().load(web).items()
    return [
        Response(url, 200, (("Content-Type", kind),), body, 0, AddressScope.LOOPBACK) for url, (kind, body) in pages
    ]


def speed() -> None:
    """The two take turns at each page, so that a busy machine slows both alike."""
    rows = []
    for web in WEBS:
        pages = responses(web)
        sample = pages[:: len(pages) // SAMPLE]
        parse(sample[0]), trafilatura.extract(sample[0].body)  # both load their data at the first page
        ours = theirs = 0.0
        for page in sample:
            start = time.process_time()
            with suppress(Unreadable, UnsupportedType):
                parse(page)
            middle = time.process_time()
            trafilatura.extract(page.body)
            ours, theirs = ours + middle - start, theirs + time.process_time() - middle
        rows.append([web, f"{1000 * ours / len(sample):.1f}", f"{1000 * theirs / len(sample):.1f}", ours / theirs])
    print_table("CPU time for a page", ["Web", "kgcrawl, ms", "`trafilatura.extract` alone, ms", "Ratio"], rows)


def shingles(document: Document) -> set[int]:
    """Its runs of three words, found without kgcrawl's tokeniser or its sketches."""
    words = re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+", document.text.lower())
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))


def alike_pairs(pages: list[set[int]]) -> int:
    """The pairs of pages in which ALIKE of the runs of words are shared, by Dice's measure."""
    holders = defaultdict(list)
    for number, runs in enumerate(pages):
        for run in runs:
            holders[run].append(number)
    noticed = Counter(
        pair for numbers in holders.values() if len(numbers) <= COMMON for pair in combinations(numbers, 2)
    )
    sets = ((pages[one], pages[other]) for (one, other), count in noticed.items() if 2 * count > len(pages[one]))
    return sum(2 * len(one & other) >= ALIKE * (len(one) + len(other)) for one, other in sets)


def duplicates() -> None:
    index, originals, copies, everything = Duplicates(), [], [], []
    for page in responses("manuals"):
        document = parse(page)
        everything.append(shingles(document))
        if index.original(document.fingerprint, document.sketch) is None:
            index.add(len(originals), document.fingerprint, document.sketch)
            originals.append(everything[-1])
        else:
            copies.append(page.url)
    rows = [
        ["Pages", len(everything)],
        ["Pairs that are 90% alike", alike_pairs(everything)],
        ["Pages taken for duplicates", len(copies)],
        ["Of those, PostgreSQL's", sum(url.startswith(POSTGRESQL) for url in copies)],
        ["Pairs that are 90% alike among the rest", alike_pairs(originals)],
    ]
    print_table("Duplicates in the manuals", ["", "Count"], rows)


def main() -> None:
    parts = {"speed": speed, "duplicates": duplicates}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
