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
    "start": Weight(_ANY, -3.47, -3.69),
    "harvest": Weight(_ANY, -0.75, -0.94),
    "youth": Weight(_ANY, -0.37, 1.02),
    "mean parent": Weight(_PAGES, 0.5, 0.12),
    "parent mass": Weight(_PAGES, 0.2, 0.02),
    "other parent mass": Weight(_PAGES, -0.39, -0.1),
    "parent in prose": Weight(_PAGES, 0.37, 0.17),
    "anchor terms": Weight(_WORDS, 1.33, 0.65),
    "address stems": Weight(_WORDS, 1.95, 0.28),
    "telling terms": Weight(_WORDS, 2.91, 1.78),
    "telling names": Weight(_WORDS, 1.17, 0.34),
    "listed names": Weight(_WORDS, 0.9, 0.0),
    "names off topic": Weight(_WORDS, 0.3, 0.38),
    "anchor odds": Weight(_WORDS, 0.52, 0.19),
    "anchor idf": Weight(_WORDS, 2.52, 0.13),
    "anchor length": Weight(_WORDS, 0.54, -0.08),
    "wordless": Weight(_WORDS, 0.63, -0.11),
    "listed": Weight(_AROUND, -0.32, -0.15),
    "context terms": Weight(_AROUND, 1.64, 0.92),
    "heading": Weight(_AROUND, 1.5, 0.0),
    "best word": Weight(_ALIKE, 1.96, -0.72),
    "worst word": Weight(_ALIKE, 0.56, 0.0),
    "words in pages": Weight(_ALIKE, 0.35, 0.08),
    "common words": Weight(_ALIKE, -0.35, -0.03),
    "same host": Weight(_PLACE, 0.1, 0.0),
    "host lift": Weight(_PLACE, 0.0, 0.02),
    "directory lift": Weight(_PLACE, 0.3, 0.0),
    "shape lift": Weight(_PLACE, 1.2, 0.24),
    "prefix yield": Weight(_PLACE, 2.1, 0.0),
    "shape leads": Weight(_PLACE, 0.0, 1.5),
    "shape novelty": Weight(_PLACE, 0.0, 0.13),
    "new host": Weight(_PLACE, -0.16, 0.24),
    "new place": Weight(_PLACE, 0.13, 0.18),
    "unknown folder": Weight(_PLACE, 0.93, 0.34),
    "path depth": Weight(_PLACE, 0.74, -0.37),
    "part of an item": Weight(_PLACE, -4.11, -0.31),
    "part of a section": Weight(_PLACE, 0.71, 0.08),
    "hub word at the front": Weight(_PLACE, 0.0, 1.56),
    "front of an unmapped site": Weight(_PLACE, 0.0, 1.53),
    "hub word on an unmapped site": Weight(_PLACE, 0.0, 1.26),
    "section's title": Weight(_SECTION, 2.5, 0.0),
    "section yield": Weight(_SECTION, 0.8, 0.0),
    "section lift": Weight(_SECTION, 0.4, 0.0),
    "head hit": Weight(_SECTION, 0.4, 0.0),
    "heads a section": Weight(_SECTION, 0.0, 0.0),
    "heads terms": Weight(_SECTION, 0.3, 0.0),
    "heads hits": Weight(_SECTION, 0.3, 0.0),
    "heads yield": Weight(_SECTION, 0.3, 0.0),
    "best siblings": Weight(_SIBLINGS, 0.88, 0.1),
    "all siblings": Weight(_SIBLINGS, 0.66, 0.1),
    "sibling lift": Weight(_SIBLINGS, 0.55, 0.1),
    "sibling novelty": Weight(_SIBLINGS, 0.0, 0.14),
    "neighbour hits": Weight(_SIBLINGS, 0.55, 0.1),
    "neighbour misses": Weight(_SIBLINGS, -0.1, 0.0),
    "near hits": Weight(_SIBLINGS, 0.81, 0.0),
    "near misses": Weight(_SIBLINGS, -0.2, -0.09),
}
