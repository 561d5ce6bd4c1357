"""Write an ontology's alignment to HowNet, keeping what the user has corrected in an earlier one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, XSD, BNode, Literal, URIRef

from kgcrawl.authoring.edits import back_up, is_untouched, numbered
from kgcrawl.authoring.owl_files import check_output, header, serialised, with_seal, write_file
from kgcrawl.authoring.sssom import mapping_table
from kgcrawl.errors import ExportError, HowNetError, OntologyError
from kgcrawl.export.catalog import write_catalog
from kgcrawl.hownet.locating import find_hownet
from kgcrawl.ontology.building import layers_of
from kgcrawl.ontology.imports import Closure, Document, alignment_paths, read_closure
from kgcrawl.ontology.limits import MAX_BYTES, MAX_TRIPLES
from kgcrawl.ontology.loading import load_ontology, ontology_path
from kgcrawl.ontology.model import ALIGNMENT, gc_paused
from kgcrawl.ontology.proposals import BORROWED, RECORD, UNCORRECTED, digest
from kgcrawl.ontology.steering import TERMS
from kgcrawl.ontology.triples import KG, Triple
from kgcrawl.paths import bundled
from kgcrawl.topic.building import build_topic
from kgcrawl.topic.model import ChosenSense, Topic
from kgcrawl.topic.senses import DOUBTFUL

_PROPOSAL_TERMS = ("proposedSense", "proposalNote", "proposalConfidence", "alternativeSense", "concept", "sememe")
_ALTERNATIVES_IN_NOTE = 5
_SPARE = 0.95  # of a file's limits, which leaves room for the vocabulary and for corrections


@dataclass(frozen=True)
class Alignment:
    """What `align` wrote."""

    file: Path
    table: Path  # SSSOM
    concepts: int
    proposed: int  # senses
    doubtful: int  # of those
    corrected: int  # concepts with kg:sense or kg:notSense
    found_by_run: bool  # whether naming the ontology is enough for the corrections in this file to apply
    notes: tuple[str, ...]


def align(ontology: str | Path, out: str | Path | None = None, hownet: str | None = None) -> Alignment:
    """`ontology` may be an earlier alignment. No file but an alignment of the same ontology is ever replaced."""
    dictionary = find_hownet(hownet)
    if dictionary is None:
        raise HowNetError("aligning needs HowNet; run `kgcrawl hownet install`, or give --hownet PATH")
    closure = read_closure(ontology_path(ontology))
    original = _original(closure)
    target = Path(out).expanduser() if out else _usual_place(original, closure.alignment)
    check_output(target)
    earlier = _earlier(original, closure, target)
    topic = build_topic(load_ontology(original.path, alignment=earlier.path if earlier else None), dictionary)
    iri = ALIGNMENT + quote(original.iri, safe="")
    triples = [*header(iri, original.iri), *_kept(earlier, iri)]
    triples += list(_borrowed_concepts(topic, triples))
    data = _with_proposals(triples, topic, target)
    data = with_seal(data, target, "align" if earlier and earlier.is_corrected else UNCORRECTED)
    table, notes = _place_for_table(target)
    write_catalog(target.parent, {**topic.ontology.documents, iri: target})
    if earlier and target.exists() and target.read_bytes() != data and not _is_carried_over(target, earlier):
        notes.append(f"The previous {target.name} is kept as {back_up(target).name}.")
    write_file(target, data)
    write_file(table, mapping_table(topic, iri))
    found_by_run = target.resolve() in alignment_paths(original.path)
    return _summary(topic, target, table, found_by_run, notes)


def _original(closure: Closure) -> Document:
    root = closure.documents[0]
    original = next((layer for layer in layers_of(closure) if not layer.is_alignment), None)
    if original is None:
        lost = next(iter(closure.missing), "the ontology")
        raise OntologyError(f"{root.path} is an alignment whose import of {lost} is missing; put that file beside it")
    return original


def _usual_place(original: Document, alignment: Document | None) -> Path:
    if alignment:
        return alignment.path
    beside = alignment_paths(original.path)[0]
    return Path(beside.name) if original.path.parent == bundled("ontologies") else beside


@gc_paused()
def _with_proposals(triples: list[Triple], topic: Topic, target: Path) -> bytes:
    """A file that could not be read back would stop every crawl with the ontology beside it."""
    whole = chain(triples, (triple for proposal in _proposals(topic) for triple in _proposal_triples(*proposal)))
    allowed = islice(whole, int(_SPARE * MAX_TRIPLES))
    data = serialised(allowed, ["ontology", *TERMS, *_PROPOSAL_TERMS], target, topic.ontology.prefixes)
    if next(whole, None) or len(data) > _SPARE * MAX_BYTES:
        raise ExportError(
            f"the alignment of {len(topic.ontology.concepts):,} concepts would be too large to read back; extract the"
            " part that is your topic, or put kg:sense in the ontology, on what `kgcrawl check` lists as doubtful"
        )
    return data


def _place_for_table(target: Path) -> tuple[Path, list[str]]:
    """The first name that holds none of the user's work, and a note if that is not the usual one."""
    usual = target.with_name(f"{target.stem}.sssom.tsv")
    tables = map(target.with_name, numbered(target.stem, "-", ".sssom.tsv"))
    table = next(table for table in tables if not table.exists() or is_untouched(table, "align"))
    note = (
        f"{usual.name} may hold your own work, and is left as it is; the new table is {table.name}."
        f" Edits in a table do not steer a crawl: make them in {target.name}."
    )
    return table, [] if table == usual else [note]


def _is_carried_over(target: Path, earlier: Document) -> bool:
    """Comments and layout are not, so only a file that has not been edited since `align` wrote it."""
    return earlier.path.samefile(target) and is_untouched(target, "align", UNCORRECTED)


def _earlier(original: Document, closure: Closure, target: Path) -> Document | None:
    """The alignment whose corrections go on: the one to be replaced, or else the one that was named or lies beside."""
    given = closure.alignment
    if not target.exists() or (given and given.path.samefile(target)):
        return given
    replaced = read_closure(original.path, target.resolve()).alignment
    if replaced is None:
        raise ExportError(f"{target} exists and is not an alignment of {original.path.name}; give --out another name")
    if not (given and given.is_corrected):
        return replaced
    if _statements(replaced) <= _statements(given):
        return given
    if _statements(given) <= _statements(replaced):
        return replaced
    raise ExportError(f"{target} and {given.path} have different corrections; align each by its own name")


def _statements(document: Document) -> set[Triple]:
    named = (triple for triple in document.graph if not any(isinstance(term, BNode) for term in triple))
    return {triple for triple in named if str(triple[0]) != document.iri}


def _kept(earlier: Document | None, iri: str) -> list[Triple]:
    if earlier is None:
        return []
    before = URIRef(earlier.iri)
    aligned = earlier.graph.objects(before, KG.ontology)
    stale = {(before, predicate, old) for old in aligned for predicate in (OWL.imports, KG.ontology)}
    return [(URIRef(iri) if s == before else s, p, o) for s, p, o in earlier.graph if (s, p, o) not in stale]


def _borrowed_concepts(topic: Topic, kept: list[Triple]) -> Iterator[Triple]:
    """In some syntaxes, Protégé saves the annotations of only those entities that the file itself declares."""
    declared = {str(subject) for subject, predicate, _ in kept if predicate == RDF.type}
    yield BORROWED, RDF.type, OWL.NamedIndividual
    yield BORROWED, RDFS.label, Literal("the aligned concepts")
    for iri, concept in topic.ontology.concepts.items():
        if iri not in declared:
            yield BORROWED, KG.concept, URIRef(iri)
            yield URIRef(iri), RDF.type, OWL.NamedIndividual if concept.is_thesaurus_term else OWL.Class


def _proposals(topic: Topic) -> Iterator[tuple[str, list[ChosenSense]]]:
    """A concept with its senses of one definition, which several of its names may have."""
    for concept, senses in topic.senses.items():
        for definition in dict.fromkeys(sense.definition for sense in senses if not sense.pinned):
            yield concept, [sense for sense in senses if sense.definition == definition]


def _proposal_triples(iri: str, senses: list[ChosenSense]) -> Iterator[Triple]:
    """The proposed sense on the concept, a note on that annotation, and the individual that records both."""
    best = max(senses, key=lambda sense: sense.confidence)
    key = f"{digest(iri)}{digest(iri[::-1])}-{digest(best.definition)}"
    alternatives = dict(sorted((pair for sense in senses for pair in sense.alternatives), key=lambda pair: -pair[1]))
    words = ", ".join(sense.word for sense in senses)
    note = [f"For {words}: confidence {best.confidence:.2f}{', doubtful' if best.confidence < DOUBTFUL else ''}."]
    note += [f"Or {other}" for other in list(alternatives)[:_ALTERNATIVES_IN_NOTE]]
    concept, value = URIRef(iri), Literal(best.definition)
    yield concept, KG.proposedSense, value

    axiom = BNode(f"p{key}")
    yield axiom, RDF.type, OWL.Axiom
    yield axiom, OWL.annotatedSource, concept
    yield axiom, OWL.annotatedProperty, KG.proposedSense
    yield axiom, OWL.annotatedTarget, value
    yield axiom, KG.proposalNote, Literal(f"{' '.join(note)} [{digest(best.definition)}]")

    record = URIRef(RECORD + key)
    yield record, RDF.type, OWL.NamedIndividual
    yield record, RDFS.label, Literal(f"proposal for {words}")
    yield record, KG.concept, concept
    yield record, KG.proposedSense, value
    yield record, KG.proposalConfidence, Literal(f"{best.confidence:.3f}", datatype=XSD.decimal, normalize=False)
    yield from ((record, KG.sememe, Literal(sememe)) for sememe in best.sememes)
    yield from ((record, KG.alternativeSense, Literal(other)) for other in alternatives)


def _summary(topic: Topic, file: Path, table: Path, found_by_run: bool, notes: list[str]) -> Alignment:
    confidences = [max(sense.confidence for sense in senses) for _, senses in _proposals(topic)]
    return Alignment(
        file=file,
        table=table,
        concepts=len(topic.ontology.concepts),
        proposed=len(confidences),
        doubtful=sum(confidence < DOUBTFUL for confidence in confidences),
        corrected=sum(bool(concept.senses or concept.not_senses) for concept in topic.ontology.concepts.values()),
        found_by_run=found_by_run,
        notes=(*(note for note in topic.ontology.notes if not note.startswith("The corrections in")), *notes),
    )
