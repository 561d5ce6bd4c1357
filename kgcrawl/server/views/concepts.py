"""The concept tree, lists of concepts, one concept, and its picture."""

from collections import deque
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import Response

from kgcrawl.server.catalog import Catalog
from kgcrawl.server.concepts import Placement
from kgcrawl.server.passages import concept_passages
from kgcrawl.server.picture import MOST_NODES, Picture, Rank, picture_of
from kgcrawl.server.rendering import language_of, not_found, render, screen_of
from kgcrawl.server.service import service_of
from kgcrawl.store.record import Record

_OPEN_AT_FIRST = 60  # rows of the tree; the rest is fetched as it is opened
_MOST_SIBLINGS = 100
_PAGES_ON_A_SCREEN = 10
_MOST_FACTS = 15  # individuals, and relations, until all are asked for


@dataclass
class Branch:
    """A row of the tree, with those below it that are open."""

    iri: str | None
    width: int  # the number of its children
    placement: Placement = field(default_factory=Placement)
    children: list["Branch"] = field(default_factory=list)


def concepts(request: Request) -> Response:
    catalog, asked = service_of(request).crawl.catalog, request.query_params
    rank, view, words = _ranking(catalog, language_of(request)), asked.get("view"), asked.get("q", "").strip()
    under = _known_concept(request, catalog, asked["under"]) if asked.get("under") else None
    meaning = asked.get("meaning")
    if view not in ("list", "gaps") and not (words or meaning):
        return render(request, "concepts.html", catalog, view="tree", tree=_tree(catalog, under, rank), under=under)
    if view == "gaps":
        iris = catalog.gaps
    elif meaning:
        iris = catalog.concepts.with_meaning(meaning)
    else:
        iris = catalog.concepts.children(under) if under else list(catalog.concepts.all)
    found = screen_of(catalog.concepts.matching(rank(iris), words), request)
    view = "gaps" if view == "gaps" else "list"
    return render(request, "concepts.html", catalog, view=view, found=found, under=under)


def concept(request: Request) -> Response:
    crawl, asked = service_of(request).crawl, request.query_params
    catalog = crawl.catalog
    iri, graph = _known_concept(request, catalog, asked.get("iri", "")), catalog.concepts.graph
    below = graph.subtrees([iri])
    direct = catalog.naming([iri])
    inherited = catalog.naming(below) if len(below) > 1 else direct
    direct_ids = {entry.id for entry in direct}
    with Record(crawl.folder) as record, record.transaction():
        passages = concept_passages(record, direct + [e for e in inherited if e.id not in direct_ids], iri, below)
    individuals = dict.fromkeys(individual for lower in below for individual in graph.instances(lower))
    return render(
        request,
        "concept.html",
        catalog,
        concept=catalog.concepts.all[iri],
        trail=catalog.concepts.trail(iri, asked.get("via")),
        picture=_picture(request, catalog, iri),
        found=screen_of(direct if asked.get("only") else inherited, request, _PAGES_ON_A_SCREEN),
        passages=passages,
        individuals=sorted(
            individuals, key=lambda member: catalog.concepts.name(member, language_of(request)).text.casefold()
        ),
        relations=sorted(graph.relations(iri), key=lambda relation: relation.subject != iri),
        most_facts=None if asked.get("all") else _MOST_FACTS,
    )


def picture(request: Request) -> Response:
    catalog = service_of(request).crawl.catalog
    iri = request.query_params.get("iri", "")
    if iri not in catalog.concepts.individuals:
        _known_concept(request, catalog, iri)
    return render(request, "whole_picture.html", catalog, picture=_picture(request, catalog, iri))


def _picture(request: Request, catalog: Catalog, iri: str) -> Picture:
    """Both languages have the same boxes, so names are ranked in one."""
    opened = list(filter(None, request.query_params.get("open", "").split("-")))[:MOST_NODES]
    return picture_of(iri, opened, catalog.concepts, language_of(request), _ranking(catalog, "en"))


def _known_concept(request: Request, catalog: Catalog, iri: str) -> str:
    if iri not in catalog.concepts.all:
        raise not_found(request, "This crawl has no concept {name}.", name=f"<{iri}>")
    return iri


def _ranking(catalog: Catalog, language: str) -> Rank:
    """The concepts with the most pages first, then those of the topic, then by name."""
    concepts = catalog.concepts

    def key(iri: str) -> tuple[int, bool, str, str]:
        is_outside = iri not in concepts.topic.weights
        return -catalog.inherited[iri], is_outside, concepts.name(iri, language).text.casefold(), iri

    return lambda iris: sorted(iris, key=key)


def _tree(catalog: Catalog, top: str | None, rank: Rank) -> Branch:
    """Opened breadth first, as far as there is room."""
    children, placement = catalog.concepts.children, catalog.concepts.placement
    root = Branch(top, len(children(top)))
    closed, room = deque([root]), _OPEN_AT_FIRST
    while closed and (closed[0] is root or closed[0].width <= room):
        branch = closed.popleft()
        shown = rank(children(branch.iri))[:_MOST_SIBLINGS]
        branch.children = [Branch(iri, len(children(iri)), placement(iri, branch.iri)) for iri in shown]
        closed += branch.children
        room -= branch.width
    return root
