"""The concepts, individuals, properties and relations of a graph, as its files state them and the reasoner finds."""

from collections.abc import Iterator
from dataclasses import replace

from rdflib import OWL, RDF, RDFS, SKOS, BNode, Graph, URIRef
from rdflib.term import Node

from kgcrawl.ontology.model import Concept, Individual, Name, Property, Relation
from kgcrawl.ontology.names import Naming, distinct_names
from kgcrawl.ontology.reasoning import Inferences
from kgcrawl.ontology.taxonomy import (
    BUILT_IN,
    all_classes,
    asserted_taxonomy,
    conjuncts,
    definitions,
    deprecated,
    property_kinds,
    thesaurus_concepts,
)
from kgcrawl.ontology.triples import is_in, named, named_pairs, pairs, typed, values

_KIND_NAMES = {OWL.ObjectProperty: "object", OWL.DatatypeProperty: "data"}


class Entities:
    """What an `Ontology` holds, before any steering annotation is applied. Each table is in the order of the IRIs."""

    def __init__(self, graph: Graph, inferences: Inferences) -> None:
        self._graph, self._naming = graph, Naming(graph)
        self._asserted = self._reasoned = asserted_taxonomy(graph)
        if inferences.parents or inferences.equivalents or inferences.types:
            self._reasoned = self._asserted.extended(inferences.parents, inferences.equivalents, inferences.types)
        self._kinds = property_kinds(graph)
        self._retired = deprecated(graph)
        classes = all_classes(graph)
        self._kept = classes - self._retired - set(inferences.unsatisfiable)
        self._thesaurus = set(map(str, thesaurus_concepts(graph).difference(typed(graph, OWL.Class))))

        self.individuals = {iri: self._individual(iri) for iri in sorted(self._individual_iris() - classes)}
        member_names = self._member_names()
        self.concepts = {iri: self._concept(iri, member_names.get(iri, [])) for iri in sorted(self._kept)}
        self.relations = self._relations(inferences)
        used = {URIRef(relation.property) for relation in self.relations}
        own = {iri for iri in self._kinds if not is_in(iri, BUILT_IN) and str(iri) not in self._retired}
        self.properties = {str(iri): self._property(iri) for iri in sorted(own | used, key=str)}

    def _concept(self, iri: str, member_names: list[Name]) -> Concept:
        label, names, description = self._naming.wording(iri)
        concept = Concept(
            iri=iri,
            label=label,
            names=distinct_names([*names, *member_names]) if member_names else names,
            parents=tuple(sorted(self._asserted.parents(iri, self._kept))),
            equivalents=tuple(sorted(self._asserted.equivalents(iri, self._kept))),
            description=description,
            is_thesaurus_term=iri in self._thesaurus,
        )
        return concept if self._reasoned is self._asserted else self._with_inferences(concept)

    def _with_inferences(self, concept: Concept) -> Concept:
        """What follows from the asserted hierarchy alone does not count as inferred."""
        iri = concept.iri
        parents = self._reasoned.parents(iri, self._kept).difference(concept.parents)
        equivalents = self._reasoned.equivalents(iri, self._kept).difference(concept.equivalents)
        if not parents and not equivalents:
            return concept
        entailed = self._asserted.ancestors(iri)
        mutual = {twin for twin in equivalents & entailed if iri in self._asserted.ancestors(twin)}
        return replace(
            concept,
            inferred_parents=tuple(sorted(parents - entailed)),
            inferred_equivalents=tuple(sorted(equivalents - mutual)),
        )

    def _individual_iris(self) -> set[str]:
        """Those that are declared, that have a class, or that an object property links."""
        graph = self._graph
        linking = [iri for iri, kind in self._kinds.items() if kind == OWL.ObjectProperty and not is_in(iri, BUILT_IN)]
        terms = [*typed(graph, OWL.NamedIndividual, OWL.Thing), *graph.objects(None, OWL.hasValue)]
        terms += [term for pair in pairs(graph, *linking) for term in pair]
        iris = {*map(str, named(terms)), *self._reasoned.types}
        others = [*self._kinds, *typed(graph, OWL.Ontology, OWL.AnnotationProperty, RDF.Property, SKOS.ConceptScheme)]
        return {iri for iri in iris if not iri.startswith(BUILT_IN)} - self._retired - set(map(str, others))

    def _individual(self, iri: str) -> Individual:
        label, names, description = self._naming.wording(iri, proper=True)
        stated = self._asserted.types.get(iri, set())
        types = {kept for kind in stated for kept in self._nearest_concepts(kind)}
        inferred = (self._reasoned.types.get(iri, set()) - stated) & self._kept
        if inferred:
            inferred = inferred.difference(*map(self._asserted.ancestors, stated))
        return Individual(iri, label, names, tuple(sorted(types)), tuple(sorted(inferred)), description)

    def _nearest_concepts(self, iri: str) -> set[str]:
        return {iri} if iri in self._kept else self._asserted.parents(iri, self._kept)

    def _member_names(self) -> dict[str, list[Name]]:
        """A page that names a member of a class speaks of that class."""
        by_class: dict[str, list[Name]] = {}
        for individual in self.individuals.values():
            names = [Name(n.text, n.language, "individual") for n in individual.names if n.source != "related"]
            for iri in (*individual.types, *individual.inferred_types):
                by_class.setdefault(iri, []).extend(names)
        return by_class

    def _property(self, iri: Node) -> Property:
        graph = self._graph
        label, _, description = self._naming.wording(str(iri))
        kind = self._kinds.get(iri, OWL.ObjectProperty)
        domains, ranges = (set(map(str, self._named_conjuncts(iri, end))) for end in (RDFS.domain, RDFS.range))
        parents = [parent for parent in graph.objects(iri, RDFS.subPropertyOf) if parent in self._kinds]
        return Property(
            iri=str(iri),
            label=label,
            kind=_KIND_NAMES[kind],
            parents=tuple(sorted(map(str, parents))),
            domains=tuple(sorted(domains & self._kept)),
            ranges=tuple(sorted(ranges & self._kept if kind == OWL.ObjectProperty else ranges)),
            inverses=tuple(sorted(self._inverses(iri))),
            description=description,
        )

    def _named_conjuncts(self, subject: Node, predicate: Node) -> list[URIRef]:
        graph = self._graph
        return named(part for value in graph.objects(subject, predicate) for part in conjuncts(graph, value))

    def _inverses(self, iri: Node) -> set[str]:
        graph = self._graph
        return set(map(str, named([*graph.objects(iri, OWL.inverseOf), *graph.subjects(OWL.inverseOf, iri)])))

    def _relations(self, inferences: Inferences) -> tuple[Relation, ...]:
        asserted = set(self._assertions())
        inferred = {Relation(*triple) for triple in inferences.relations}
        if inferences.step == "full":  # owlready2 leaves out the inverse of what it knows already
            inverses = {iri: self._inverses(URIRef(iri)) for iri in {link.property for link in asserted | inferred}}
            links = asserted | inferred
            inferred |= {Relation(r.object, inverse, r.subject) for r in links for inverse in inverses[r.property]}
        relations = {*asserted, *self._restrictions(), *(r._replace(inferred=True) for r in inferred - asserted)}
        ends = self._kept.union(self.individuals)
        return tuple(sorted(r for r in relations if {r.subject, r.object} <= ends and r.property not in self._retired))

    def _assertions(self) -> Iterator[Relation]:
        """The links by any property of the ontology's own that is no annotation, and by skos:related."""
        graph = self._graph
        predicates = set(graph.predicates()).difference(typed(graph, OWL.AnnotationProperty))
        for predicate in [SKOS.related, *(predicate for predicate in predicates if not is_in(predicate, BUILT_IN))]:
            for subject, value in named_pairs(graph.subject_objects(predicate)):
                yield Relation(str(subject), str(predicate), str(value))

    def _restrictions(self) -> Iterator[Relation]:
        graph = self._graph
        for subject, expression in [*pairs(graph, RDFS.subClassOf, RDF.type), *definitions(graph)]:
            if isinstance(subject, URIRef) and isinstance(expression, BNode):
                for part in conjuncts(graph, expression):
                    for iri in named(graph.objects(part, OWL.onProperty)):
                        for filler in self._needed_fillers(part):
                            yield Relation(str(subject), str(iri), str(filler), existential=True)

    def _needed_fillers(self, restriction: Node) -> list[URIRef]:
        """What a restriction says that there is: by `some`, by `value`, or by a cardinality of one or more."""
        fillers = [*self._named_conjuncts(restriction, OWL.someValuesFrom)]
        fillers += named(self._graph.objects(restriction, OWL.hasValue))
        counts = values(self._graph, restriction, OWL.minQualifiedCardinality, OWL.qualifiedCardinality)
        if any(str(count).strip() != "0" for count in counts):
            fillers += self._named_conjuncts(restriction, OWL.onClass)
        return fillers
