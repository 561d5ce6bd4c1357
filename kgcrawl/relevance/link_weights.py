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
_SECTION = "its section in a table of contents"
_SIBLINGS = "the links beside it"

WEIGHTS = {
    "start": Weight(_ANY, -3.47, -3.78),
    "harvest": Weight(_ANY, -0.66, -0.95),
    "youth": Weight(_ANY, -0.03, 0.86),
    "mean parent": Weight(_PAGES, 0.5, 0.01),
    "parent mass": Weight(_PAGES, 0.2, 0.0),
    "other parent mass": Weight(_PAGES, -0.4, -0.06),
    "parent in prose": Weight(_PAGES, 0.74, 0.31),
    "anchor terms": Weight(_WORDS, 1.53, 0.64),
    "address stems": Weight(_WORDS, 1.65, 0.16),
    "telling terms": Weight(_WORDS, 2.86, 1.71),
    "telling names": Weight(_WORDS, 1.16, 0.37),
    "listed names": Weight(_WORDS, 0.56, 0.0),
    "names off topic": Weight(_WORDS, 0.27, 0.48),
    "anchor odds": Weight(_WORDS, 0.61, 0.21),
    "anchor idf": Weight(_WORDS, 2.04, 0.19),
    "anchor length": Weight(_WORDS, 0.74, -0.06),
    "wordless": Weight(_WORDS, 0.35, -0.11),
    "listed": Weight(_AROUND, -0.46, -0.17),
    "context terms": Weight(_AROUND, 1.55, 0.94),
    "heading": Weight(_AROUND, 1.19, 0.0),
    "best word": Weight(_ALIKE, 1.91, -0.82),
    "worst word": Weight(_ALIKE, 0.6, 0.0),
    "words in pages": Weight(_ALIKE, 0.2, 0.0),
    "common words": Weight(_ALIKE, -0.45, 0.05),
    "same host": Weight(_PLACE, 0.1, 0.0),
    "host lift": Weight(_PLACE, 0.0, 0.0),
    "directory lift": Weight(_PLACE, 0.3, 0.0),
    "shape lift": Weight(_PLACE, 1.11, 0.01),
    "prefix yield": Weight(_PLACE, 2.11, 0.0),
    "shape leads": Weight(_PLACE, 0.0, 1.5),
    "shape novelty": Weight(_PLACE, 0.0, 0.28),
    "new host": Weight(_PLACE, -0.09, 0.16),
    "new place": Weight(_PLACE, 0.31, 0.25),
    "unknown folder": Weight(_PLACE, 0.7, 0.34),
    "path depth": Weight(_PLACE, 0.62, -0.33),
    "part of an item": Weight(_PLACE, -5.12, -0.16),
    "part of a section": Weight(_PLACE, 0.35, 0.0),
    "hub word at the front": Weight(_PLACE, 0.0, 1.61),
    "front of an unmapped site": Weight(_PLACE, 0.0, 1.69),
    "hub word on an unmapped site": Weight(_PLACE, 0.04, 1.2),
    "section's title": Weight(_SECTION, 2.58, 0.15),
    "section yield": Weight(_SECTION, 0.96, 0.62),
    "section lift": Weight(_SECTION, 1.36, 0.12),
    "head hit": Weight(_SECTION, 1.22, 0.48),
    "heads a section": Weight(_SECTION, -0.53, 0.38),
    "heads terms": Weight(_SECTION, 0.4, 0.66),
    "heads hits": Weight(_SECTION, 0.46, 0.17),
    "heads yield": Weight(_SECTION, 0.24, 0.13),
    "best siblings": Weight(_SIBLINGS, 0.59, 0.0),
    "all siblings": Weight(_SIBLINGS, 0.0, 0.0),
    "sibling lift": Weight(_SIBLINGS, 0.0, 0.3),
    "sibling novelty": Weight(_SIBLINGS, 0.0, 0.28),
    "neighbour hits": Weight(_SIBLINGS, 0.38, 0.07),
    "neighbour misses": Weight(_SIBLINGS, -0.1, 0.0),
    "near hits": Weight(_SIBLINGS, 0.61, 0.0),
    "near misses": Weight(_SIBLINGS, -0.2, -0.08),
}
