"""A crawl's topic as RDF: the nodes and edges of its concept graph, and how the ontology was read."""

from collections.abc import Iterator
from pathlib import PurePath

from pyoxigraph import Literal, NamedNode, Quad

from kgcrawl.fetch.reasons import Reason
from kgcrawl.ontology import concept_graph
from kgcrawl.ontology.model import Concept, Individual, Property, local_name
from kgcrawl.rdf.terms import (
    Namespace,
    Properties,
    dcterms,
    iri,
    kg,
    number,
    optional_text,
    owl,
    rdf,
    rdfs,
    skos,
    statements,
    text,
)
from kgcrawl.topic.model import Topic
from kgcrawl.vocabulary import crawl_iri, sememe_iri

_NAME_PROPERTIES = {"label": rdfs.label, "iri": rdfs.label, "synonym": skos.altLabel}
# For each kind of edge: the properties that state it, the one that says it is asserted, and the one for inferred.
# Equivalent concepts are each other's subclasses too, so that `rdfs:subClassOf*` passes through them.
_HIERARCHY = {
    concept_graph.SUBCLASS: ((rdfs.subClassOf,), kg.assertedSubClassOf, kg.inferredSubClassOf),
    concept_graph.EQUIVALENT: (
        (owl.equivalentClass, rdfs.subClassOf),
        kg.assertedEquivalentClass,
        kg.inferredEquivalentClass,
    ),
    concept_graph.TYPE: ((rdf.type,), kg.assertedType, kg.inferredType),
}


def topic_triples(topic: Topic, crawl_id: str) -> list[Quad]:
    """Each triple once."""
    crawl = NamedNode(crawl_iri(crawl_id))
    nodes = Namespace(crawl.value + "#")
    groups = (
        _crawl(topic, crawl, nodes),
        _reasons(),
        _concepts(topic),
        _individuals(topic),
        _properties(topic),
        _hierarchy(topic),
        _relations(topic, nodes),
        _senses(topic, nodes),
        _sememes(topic),
    )
    return list(dict.fromkeys(quad for group in groups for quad in group))


def _crawl(topic: Topic, crawl: NamedNode, nodes: Namespace) -> Iterator[Quad]:
    ontology = topic.ontology
    properties: Properties = (
        (rdf.type, kg.Crawl),
        (dcterms.title, text(PurePath(ontology.source).name)),
        (kg.ontology, iri(ontology.iri) if ontology.iri else None),
        (kg.reasoning, text(ontology.reasoning)),
        (kg.usedHowNet, Literal(topic.hownet is not None)),
        (kg.howNet, optional_text(topic.hownet)),
    )
    yield from statements(crawl, properties)
    for serial, (prefix, namespace) in enumerate(ontology.prefixes.items(), 1):
        declaration = ((kg.prefix, text(prefix)), (kg.namespace, text(iri(namespace).value)))
        yield from statements(nodes[f"prefix-{serial}"], declaration)


def _reasons() -> Iterator[Quad]:
    for reason in Reason:
        names = ((skos.notation, text(reason.value)), (skos.definition, text(reason.description, "en")))
        yield from statements(NamedNode(f"urn:kgcrawl:reason:{reason.value}"), ((rdf.type, kg.Reason), *names))


def _concepts(topic: Topic) -> Iterator[Quad]:
    for order, concept in enumerate(sorted(topic.graph.nodes(concept_graph.CONCEPT)), 1):
        weight = topic.weights.get(concept)
        properties: Properties = (
            (rdf.type, owl.Class),
            (rdf.type, kg.Concept),
            (rdf.type, None if weight is None else kg.TopicConcept),
            (kg.weight, number(weight)),
            (kg.order, Literal(order)),
            *_description(topic.ontology.concepts[concept]),
        )
        yield from statements(iri(concept), properties)


def _individuals(topic: Topic) -> Iterator[Quad]:
    for individual in topic.graph.nodes(concept_graph.INDIVIDUAL):
        classes = ((rdf.type, owl.NamedIndividual), (rdf.type, kg.Individual))
        yield from statements(iri(individual), (*classes, *_description(topic.ontology.individuals[individual])))


def _properties(topic: Topic) -> Iterator[Quad]:
    for entity in topic.ontology.properties.values():
        properties: Properties = (
            (rdf.type, owl.ObjectProperty if entity.kind == "object" else owl.DatatypeProperty),
            (rdf.type, kg.Property),
            (rdfs.label, text(entity.label)),
            *_description(entity),
            *((rdfs.subPropertyOf, iri(parent)) for parent in entity.parents),
            *((rdfs.domain, iri(domain)) for domain in entity.domains),
            *((rdfs.range, iri(its_range)) for its_range in entity.ranges),
            *((owl.inverseOf, iri(inverse)) for inverse in entity.inverses),
        )
        yield from statements(iri(entity.iri), properties)


def _description(entity: Concept | Individual | Property) -> Properties:
    yield skos.prefLabel, text(entity.label)
    yield skos.notation, optional_text(local_name(entity.iri))
    yield skos.definition, optional_text(entity.description)
    for name in () if isinstance(entity, Property) else entity.names:
        yield _NAME_PROPERTIES.get(name.source, skos.hiddenLabel), text(name.text, name.language)


def _hierarchy(topic: Topic) -> Iterator[Quad]:
    for relation, (predicates, asserted, inferred) in _HIERARCHY.items():
        for start, end, edge in topic.graph.edges(relation):
            for predicate in (*predicates, inferred if edge["inferred"] else asserted):
                yield Quad(iri(start), predicate, iri(end))


def _relations(topic: Topic, nodes: Namespace) -> Iterator[Quad]:
    """An edge for paths to follow, and a node that says whether it is a restriction and who found it."""
    for serial, (start, end, edge) in enumerate(topic.graph.edges(concept_graph.RELATED), 1):
        subject, predicate, value = iri(start), iri(edge["property"]), iri(end)
        properties: Properties = (
            (rdf.type, kg.Relation),
            (kg.subject, subject),
            (kg.property, predicate),
            (kg.object, value),
            (kg.existential, Literal(edge["existential"])),
            (kg.inferred, Literal(edge["inferred"])),
        )
        yield Quad(subject, predicate, value)
        yield from statements(nodes[f"relation-{serial}"], properties)


def _senses(topic: Topic, nodes: Namespace) -> Iterator[Quad]:
    for serial, (concept, definition, edge) in enumerate(topic.graph.edges(concept_graph.SENSE), 1):
        node, sense = nodes[f"sense-{serial}"], edge["sense"]
        sememes = [(kg.sememe, _sememe(end)) for _, end, _ in topic.graph.edges(concept_graph.SEMEME, definition)]
        properties: Properties = (
            (rdf.type, kg.Sense),
            (rdfs.label, text(sense.name, sense.language)),
            (kg.word, text(sense.word, sense.language)),
            (skos.definition, text(definition)),
            (kg.confidence, number(sense.confidence)),
            (kg.pinned, Literal(sense.pinned)),
        )
        yield from statements(iri(concept), ((kg.hasSense, node), *sememes))
        yield from statements(node, (*properties, *sememes))


def _sememes(topic: Topic) -> Iterator[Quad]:
    for order, sememe in enumerate(sorted(topic.graph.nodes(concept_graph.SEMEME)), 1):
        names = zip(sememe.split("|", 1), ("en", "zh"), strict=False)
        properties: Properties = (
            (rdf.type, kg.Sememe),
            (kg.order, Literal(order)),
            (skos.notation, text(sememe)),
            *((rdfs.label, text(name, language)) for name, language in names),
        )
        yield from statements(_sememe(sememe), properties)
    for sememe, hypernym, _ in topic.graph.edges(concept_graph.HYPERNYM):
        yield Quad(_sememe(sememe), skos.broader, _sememe(hypernym))


def _sememe(name: str) -> NamedNode:
    return NamedNode(sememe_iri(name))
