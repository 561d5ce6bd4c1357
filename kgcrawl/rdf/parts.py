"""The parts of the graph. Each is made when a query first reads it, and is kept up to date on its own.

No triple belongs to two parts. The topic, less its senses, belongs to none: it is always there, and
a new topic makes a new graph.
"""

from typing import NamedTuple

from kgcrawl.store.changes import Change
from kgcrawl.vocabulary import PREFIXES


class Part(NamedTuple):
    """One aspect of every URL. Some parts give a URL nodes of its own, such as its links or its passages."""

    name: str
    changes: tuple[Change, ...]  # what makes it out of date for a URL
    url_terms: frozenset[str]  # the properties and classes that it gives the URL itself
    node_terms: frozenset[str] = frozenset()  # those that it gives the URL's nodes
    backlink: str | None = None  # the property by which a node names its URL, unless the URL names the node

    @property
    def has_classes(self) -> bool:
        return any(term.rpartition("#")[2].rpartition("/")[2][0].isupper() for term in self.url_terms)


def _iri(name: str) -> str:
    prefix, _, local_name = name.partition(":")
    return PREFIXES[prefix] + local_name


def _terms(names: str) -> frozenset[str]:
    return frozenset(map(_iri, names.split()))


_NEW_VERSION = (Change.VISITED, Change.PAGE)
_KEPT_OR_NOT = (*_NEW_VERSION, Change.URL, Change.VERDICT)

# The crawl stands to its runs as a URL does to its nodes.
RUNS = Part("runs", (), _terms("kg:seed"), backlink=_iri("dcterms:isPartOf"))
PAGES = Part(
    "pages",
    (*_NEW_VERSION, Change.URL),
    _terms(
        "kg:Page schema:WebPage dcterms:title dcterms:description dcterms:language dcterms:format dcterms:issued "
        "dcterms:modified prov:generatedAtTime prov:wasGeneratedBy schema:position kg:host kg:size kg:depth "
        "kg:duplicateOf"
    ),
)
VERDICTS = Part(
    "verdicts",
    (*_KEPT_OR_NOT, Change.MENTIONS, Change.MARKED),
    _terms("kg:RelevantPage kg:KeptPage kg:mark kg:about"),
)
# One mark moves every page's score a little, but few verdicts.
SCORES = Part("scores", (*_NEW_VERSION, Change.SCORE), _terms("kg:relevance kg:classifiedAs kg:probability"))
# These are of concepts, not URLs, and change only with the topic.
SENSES = Part(
    "senses",
    (),
    _terms("kg:hasSense kg:sememe"),
    _terms("kg:Sense rdfs:label kg:word skos:definition kg:confidence kg:pinned kg:sememe"),
)
PAGERANKS = Part("pageranks", (*_NEW_VERSION, Change.PAGERANK), _terms("kg:pageRank"))
REASONS = Part("reasons", (*_NEW_VERSION, Change.FOUND, Change.URL), _terms("kg:reason"))
ATTEMPTS = Part("attempts", REASONS.changes, _terms("kg:status kg:detail kg:triedAt kg:redirectsTo"))
REVISITS = Part(
    "revisits",
    (Change.REVISITED,),
    frozenset(),
    _terms("kg:Revisit prov:used dcterms:isPartOf prov:startedAtTime kg:outcome"),
    backlink=_iri("prov:used"),
)
LINK_TARGETS = Part("link-targets", _NEW_VERSION, _terms("kg:linksTo"))
LINKS = Part(
    "links",
    (*_NEW_VERSION, Change.LINKS, Change.LINK_FOLLOWED),
    frozenset(),
    _terms("kg:Link kg:source kg:target kg:anchor kg:relevance kg:followed"),
    backlink=_iri("kg:source"),
)
NAMES = Part("names", (*_NEW_VERSION, Change.MENTIONS), _terms("kg:names"))
MENTIONS = Part(
    "mentions",
    NAMES.changes,
    _terms("kg:mention"),
    _terms("kg:concept kg:score kg:evidence kg:count kg:term kg:spelling"),
)
PASSAGES = Part(
    "passages",
    (*_KEPT_OR_NOT, Change.MENTIONS),
    frozenset(),
    _terms("kg:Passage schema:isPartOf schema:position schema:text schema:headline kg:mentions"),
    backlink=_iri("schema:isPartOf"),
)

CORE = (RUNS, PAGES, VERDICTS, SCORES)  # what nearly every query reads
ALL = (*CORE, SENSES, PAGERANKS, REASONS, ATTEMPTS, REVISITS, LINK_TARGETS, LINKS, NAMES, MENTIONS, PASSAGES)
