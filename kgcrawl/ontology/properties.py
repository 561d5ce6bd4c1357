"""Which properties are object or data properties, even where an RDFS file or a lost import does not say."""

from kgcrawl.ontology.graph import OWL, RDF, RDFS, RESERVED, SUBPROPERTY, TYPE, XSD, Graph, Literal, Term, named
from kgcrawl.ontology.hierarchy import reachable
from kgcrawl.ontology.taxonomy import edges, named_pairs

_OBJECT, _DATA = OWL + "ObjectProperty", OWL + "DatatypeProperty"
_ONLY_OF_OBJECTS = [f"{OWL}{kind}Property" for kind in ("Transitive", "Symmetric", "Asymmetric", "Reflexive")]
_FILLERS = [OWL + name for name in ("someValuesFrom", "allValuesFrom", "hasValue", "onClass", "onDataRange")]
_DATATYPES = (RDFS + "Literal", RDF + "PlainLiteral", RDF + "XMLLiteral", RDF + "langString", OWL + "real")


def property_kinds(graph: Graph) -> dict[str, str]:
    """Each logical property with its one OWL type. Annotation properties are left out."""
    kinds = dict.fromkeys(named(graph.typed(_DATA)), _DATA)
    kinds |= dict.fromkeys(named(graph.typed(_OBJECT, *_ONLY_OF_OBJECTS)), _OBJECT)
    annotations = set(graph.typed(OWL + "AnnotationProperty"))
    for iri, examples in _uses(graph).items():
        if iri not in kinds and iri not in annotations:
            kinds[iri] = _DATA if any(_is_data(graph, example) for example in examples) else _OBJECT
    related = named_pairs(graph.pairs(SUBPROPERTY, OWL + "equivalentProperty"))
    relatives = edges(pair for a, b in related if annotations.isdisjoint((a, b)) for pair in ((a, b), (b, a)))
    for kind in (_OBJECT, _DATA):
        known = [iri for iri in kinds if kinds[iri] == kind and not iri.startswith(RESERVED)]
        for iri in reachable(known, lambda iri: relatives.get(iri, ())):
            kinds.setdefault(iri, kind)
    return {iri: kind for iri, kind in kinds.items() if not iri.startswith(RESERVED)}


def _uses(graph: Graph) -> dict[str, list[Term]]:
    """The properties that axioms use, each with the ranges, fillers and values that show its kind."""
    uses: dict[str, list[Term]] = {}
    for restriction, value in graph.pairs(OWL + "onProperty"):
        for iri in named([value]):
            uses.setdefault(iri, []).extend(graph.values(restriction, *_FILLERS))
    used = [term for pair in graph.pairs(OWL + "inverseOf") for term in pair]
    used += [iri for iri, _ in graph.pairs(RDFS + "domain", RDFS + "range", OWL + "propertyChainAxiom")]
    for iri in named(used):
        uses.setdefault(iri, [])
    for iri, examples in uses.items():
        examples += [*graph.values(iri, RDFS + "range"), *(value for _, value in graph.pairs(iri))]
    return uses


def _is_data(graph: Graph, term: Term) -> bool:
    if isinstance(term, Literal):
        return True
    return term.startswith(XSD) or term in _DATATYPES or RDFS + "Datatype" in graph.values(term, TYPE)
