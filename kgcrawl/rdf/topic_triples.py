"""A crawl's topic as RDF: the nodes and edges of its concept graph, and how the ontology was read."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, groupby
from operator import attrgetter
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
from kgcrawl.store.record import Record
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


def topic_triples(record: Record) -> Iterator[Quad]:
    """All but the senses, which are many and seldom read."""
    topic, crawl = _stored_topic(record), NamedNode(crawl_iri(record.crawl_id))
    nodes = Namespace(crawl.value + "#")
    yield from _crawl(topic, crawl, nodes)
    yield from _reasons()
    for entities in (_concepts, _individuals, _properties, _sememes):
        yield from _once_each(entities(topic))
    yield from _once_each(_edges(topic))
    yield from _relations(topic, nodes)


def sense_triples(record: Record) -> Iterator[Quad]:
    graph, nodes = _stored_topic(record).graph, Namespace(crawl_iri(record.crawl_id) + "#")
    serials = count(1)
    for concept in graph.nodes(concept_graph.CONCEPT):
        quads = []
        for _, definition, edge in graph.edges(concept_graph.SENSE, concept):
            node, sense = nodes[f"sense-{next(serials)}"], edge["sense"]
            sememes = [(kg.sememe, _sememe(end)) for _, end, _ in graph.edges(concept_graph.SEMEME, definition)]
            properties: Properties = (
                (rdf.type, kg.Sense),
                (rdfs.label, text(sense.name, sense.language)),
                (kg.word, text(sense.word, sense.language)),
                (skos.definition, text(definition)),
                (kg.confidence, number(sense.confidence)),
                (kg.pinned, Literal(sense.pinned)),
            )
            quads += statements(iri(concept), ((kg.hasSense, node), *sememes))
            quads += statements(node, (*properties, *sememes))
        yield from dict.fromkeys(quads)


def _stored_topic(record: Record) -> Topic:
    """A copy, so that its concept graph is freed with it."""
    return replace(Topic.from_json(record.scoring().topic))


def _once_each(quads: Iterable[Quad]) -> Iterator[Quad]:
    """Those of one subject must come together."""
    for _, of_subject in groupby(quads, attrgetter("subject")):
        yield from dict.fromkeys(of_subject)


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


def _edges(topic: Topic) -> Iterator[Quad]:
    """The hierarchy, the types of individuals, and each relation as a plain edge for paths to follow."""
    for start, end, edge in topic.graph.network.edges(data=True):
        if edge["relation"] in _HIERARCHY:
            predicates, asserted, inferred = _HIERARCHY[edge["relation"]]
            for predicate in (*predicates, inferred if edge["inferred"] else asserted):
                yield Quad(iri(start), predicate, iri(end))
        elif edge["relation"] == concept_graph.RELATED:
            yield Quad(iri(start), iri(edge["property"]), iri(end))
        elif edge["relation"] == concept_graph.HYPERNYM:
            yield Quad(_sememe(start), skos.broader, _sememe(end))


def _relations(topic: Topic, nodes: Namespace) -> Iterator[Quad]:
    """A node for each, which says whether it is a restriction and who found it."""
    for serial, (start, end, edge) in enumerate(topic.graph.edges(concept_graph.RELATED), 1):
        properties: Properties = (
            (rdf.type, kg.Relation),
            (kg.subject, iri(start)),
            (kg.property, iri(edge["property"])),
            (kg.object, iri(end)),
            (kg.existential, Literal(edge["existential"])),
            (kg.inferred, Literal(edge["inferred"])),
        )
        yield from statements(nodes[f"relation-{serial}"], properties)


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


def _sememe(name: str) -> NamedNode:
    return NamedNode(sememe_iri(name))
