"""The general weights of the link model, which every crawl starts from.

`python -m benchmarks.link_weights --write` fits them, on many topics and several unlike webs at once, and writes the
numbers here. None is about a topic or a site.
"""

from typing import NamedTuple


class Weight(NamedTuple):
    """What one feature counts for."""

    evidence: str  # the kind, as `explain` names it
    relevant: float  # on the log-odds that the URL is relevant
    leads: float  # on the logarithm of the number of new relevant pages that it links to


_ANY = "any link"
_PAGES = "the pages that link to it"
_WORDS = "its anchors and address"
_AROUND = "the text and list around it"
_ALIKE = "fetched URLs with the same words"
_PLACE = "its host and folder"
_SIBLINGS = "the links beside it"

WEIGHTS = {
    "start": Weight(_ANY, -3.41, -3.18),
    "harvest": Weight(_ANY, -1.02, -1.09),
    "youth": Weight(_ANY, -0.10, 0.63),
    "mean parent": Weight(_PAGES, 0.50, 0.10),
    "parent mass": Weight(_PAGES, 0.20, -0.02),
    "other parent mass": Weight(_PAGES, -0.75, -0.09),
    "parent in prose": Weight(_PAGES, 0.06, 0.30),
    "anchor terms": Weight(_WORDS, 1.10, 0.66),
    "address stems": Weight(_WORDS, 1.96, 0.31),
    "telling terms": Weight(_WORDS, 2.81, 1.31),
    "telling names": Weight(_WORDS, 1.26, 0.43),
    "listed names": Weight(_WORDS, 1.14, 0.00),
    "names off topic": Weight(_WORDS, 0.15, 1.21),
    "anchor odds": Weight(_WORDS, 0.70, 0.17),
    "anchor idf": Weight(_WORDS, 1.95, -0.13),
    "anchor length": Weight(_WORDS, 0.67, -0.29),
    "wordless": Weight(_WORDS, 0.74, -0.06),
    "listed": Weight(_AROUND, -0.33, -0.06),
    "context terms": Weight(_AROUND, 1.32, 0.73),
    "context affinity": Weight(_AROUND, 0.59, 0.09),
    "list's title": Weight(_AROUND, 0.33, 0.00),
    "heading": Weight(_AROUND, 1.40, 0.00),
    "best word": Weight(_ALIKE, 1.91, -1.07),
    "worst word": Weight(_ALIKE, 1.23, 0.00),
    "words in pages": Weight(_ALIKE, 0.68, 0.38),
    "common words": Weight(_ALIKE, -0.87, 0.04),
    "same host": Weight(_PLACE, 0.10, 0.00),
    "host lift": Weight(_PLACE, 0.00, 0.16),
    "directory lift": Weight(_PLACE, 0.30, 0.00),
    "shape lift": Weight(_PLACE, 1.04, 0.00),
    "prefix yield": Weight(_PLACE, 0.97, 0.00),
    "shape leads": Weight(_PLACE, 0.00, 1.5),
    "shape novelty": Weight(_PLACE, 0.00, 0.17),
    "new host": Weight(_PLACE, -0.12, 0.04),
    "new place": Weight(_PLACE, 0.29, 0.10),
    "unknown folder": Weight(_PLACE, 1.00, 0.27),
    "path depth": Weight(_PLACE, 0.88, -0.31),
    "part of an item": Weight(_PLACE, -4.77, -0.38),
    "part of a section": Weight(_PLACE, 0.59, 0.00),
    "hub word at the front": Weight(_PLACE, 0.00, 1.29),
    "front of an unmapped site": Weight(_PLACE, 0.00, 1.30),
    "hub word on an unmapped site": Weight(_PLACE, 0.00, 1.08),
    "best siblings": Weight(_SIBLINGS, 0.99, 0.00),
    "all siblings": Weight(_SIBLINGS, 0.49, 0.00),
    "sibling lift": Weight(_SIBLINGS, 0.28, 0.04),
    "sibling novelty": Weight(_SIBLINGS, 0.00, 0.21),
    "neighbour hits": Weight(_SIBLINGS, 0.41, 0.04),
    "neighbour misses": Weight(_SIBLINGS, -0.21, 0.00),
    "near hits": Weight(_SIBLINGS, 0.67, 0.00),
    "near misses": Weight(_SIBLINGS, -0.18, 0.00),
}
