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
    "start": Weight(_ANY, -3.59, -3.78),
    "harvest": Weight(_ANY, -0.61, -0.95),
    "youth": Weight(_ANY, -0.27, 1.01),
    "mean parent": Weight(_PAGES, 0.5, 0.12),
    "parent mass": Weight(_PAGES, 0.2, 0.03),
    "other parent mass": Weight(_PAGES, -0.37, -0.08),
    "parent in prose": Weight(_PAGES, 0.31, 0.15),
    "anchor terms": Weight(_WORDS, 1.37, 0.57),
    "address stems": Weight(_WORDS, 1.85, 0.33),
    "telling terms": Weight(_WORDS, 2.82, 1.79),
    "telling names": Weight(_WORDS, 1.11, 0.37),
    "listed names": Weight(_WORDS, 0.92, 0.0),
    "names off topic": Weight(_WORDS, 0.31, 0.4),
    "anchor odds": Weight(_WORDS, 0.45, 0.18),
    "anchor idf": Weight(_WORDS, 2.59, 0.12),
    "anchor length": Weight(_WORDS, 0.58, -0.11),
    "wordless": Weight(_WORDS, 0.68, -0.07),
    "listed": Weight(_AROUND, -0.36, -0.13),
    "context terms": Weight(_AROUND, 1.67, 0.91),
    "list's title": Weight(_AROUND, 0.17, 0.0),
    "heading": Weight(_AROUND, 1.41, 0.0),
    "best word": Weight(_ALIKE, 2.02, -0.67),
    "worst word": Weight(_ALIKE, 0.57, 0.0),
    "words in pages": Weight(_ALIKE, 0.39, 0.11),
    "common words": Weight(_ALIKE, -0.27, 0.03),
    "same host": Weight(_PLACE, 0.1, 0.0),
    "host lift": Weight(_PLACE, 0.0, 0.04),
    "directory lift": Weight(_PLACE, 0.3, 0.0),
    "shape lift": Weight(_PLACE, 1.21, 0.22),
    "prefix yield": Weight(_PLACE, 2.06, 0.0),
    "shape leads": Weight(_PLACE, 0.0, 1.5),
    "shape novelty": Weight(_PLACE, 0.0, 0.14),
    "new host": Weight(_PLACE, -0.25, 0.21),
    "new place": Weight(_PLACE, 0.1, 0.17),
    "unknown folder": Weight(_PLACE, 0.93, 0.35),
    "path depth": Weight(_PLACE, 0.76, -0.39),
    "part of an item": Weight(_PLACE, -3.67, -0.4),
    "part of a section": Weight(_PLACE, 0.68, 0.07),
    "hub word at the front": Weight(_PLACE, 0.0, 1.74),
    "front of an unmapped site": Weight(_PLACE, 0.0, 1.65),
    "hub word on an unmapped site": Weight(_PLACE, 0.0, 1.28),
    "best siblings": Weight(_SIBLINGS, 0.8, 0.13),
    "all siblings": Weight(_SIBLINGS, 0.64, 0.09),
    "sibling lift": Weight(_SIBLINGS, 0.54, 0.08),
    "sibling novelty": Weight(_SIBLINGS, 0.0, 0.2),
    "neighbour hits": Weight(_SIBLINGS, 0.54, 0.11),
    "neighbour misses": Weight(_SIBLINGS, -0.1, 0.0),
    "near hits": Weight(_SIBLINGS, 0.8, 0.0),
    "near misses": Weight(_SIBLINGS, -0.2, -0.01),
}
