"""The general weights of the link model, which a crawl starts from.

They were fitted to 18 topics on three unlike webs at once, by benchmarks/link_weights.py's method. None is
about a topic or a site.
"""

from typing import NamedTuple


class Weight(NamedTuple):
    evidence: str  # the kind, as `explain` names it
    relevant: float  # on the log-odds that the URL is relevant
    leads: float  # on the logarithm of the number of new relevant pages that it links to


_PAGES, _WORDS, _AROUND = "the pages that link to it", "its anchors and address", "the text and list around it"
_ALIKE, _PLACE, _SIBLINGS = "fetched URLs with the same words", "its host and folder", "the links beside it"

WEIGHTS = {
    "start": Weight("any link", -5.18, -3.75),
    "mean parent": Weight(_PAGES, 0.5, 0.0),
    "parent mass": Weight(_PAGES, 0.25, 0.0),
    "other parent mass": Weight(_PAGES, -0.65, -0.39),
    "parent in prose": Weight(_PAGES, 0.35, 0.48),
    "part of a page": Weight(_PAGES, -2.74, -0.94),
    "nearness": Weight(_PAGES, 0.68, 1.07),
    "anchor terms": Weight(_WORDS, 1.0, 0.85),
    "address terms": Weight(_WORDS, 0.59, 0.68),
    "address names": Weight(_WORDS, 2.37, 0.0),
    "any terms": Weight(_WORDS, 1.0, 0.74),
    "any names": Weight(_WORDS, 0.09, 0.16),
    "anchor odds": Weight(_WORDS, 0.99, 1.42),
    "anchor idf": Weight(_WORDS, 1.79, 0.11),
    "anchor length": Weight(_WORDS, 0.86, -0.35),
    "wordless": Weight(_WORDS, 1.01, -0.08),
    "mean context": Weight(_AROUND, 0.54, 0.44),
    "list's title": Weight(_AROUND, 1.83, 0.0),
    "best word": Weight(_ALIKE, 1.0, 0.0),
    "same host": Weight(_PLACE, 0.37, 0.67),
    "host yield": Weight(_PLACE, 0.53, -0.3),
    "place yield": Weight(_PLACE, 0.08, 0.37),
    "new host": Weight(_PLACE, -1.46, -0.57),
    "new place": Weight(_PLACE, 1.49, 0.84),
    "path depth": Weight(_PLACE, 0.07, -0.45),
    "index page": Weight(_PLACE, 0.56, 0.04),
    "best siblings": Weight(_SIBLINGS, 1.6, 0.0),
    "worst siblings": Weight(_SIBLINGS, 0.52, 0.22),
    "all siblings": Weight(_SIBLINGS, 0.88, 0.24),
    "neighbours": Weight(_SIBLINGS, 0.59, -0.18),
}
