"""Classify within a time limit, stepping down to weaker parts of the ontology and saying why."""

import json
import re
import time
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import networkx
from rdflib import OWL, RDF, RDFS, Graph
from rdflib.term import Node

from kgcrawl.ontology.axioms import ALIAS, PUNNED, Axioms
from kgcrawl.ontology.cache import Entry, fingerprint, recall, remember
from kgcrawl.ontology.hermit import (
    BrokenError,
    InconsistentError,
    OutOfTimeError,
    Reasoner,
    ReasonerError,
    Statement,
    open_reasoner,
)
from kgcrawl.ontology.model import readable_name
from kgcrawl.ontology.taxonomy import Edge, all_classes
from kgcrawl.ontology.triples import RESERVED, Triple, is_in, named, named_pairs

_RETRY_AFTER = 24 * 3600
_SHARES = {"full": 0.55, "schema": 0.3, "relaxed": 1.0}  # of the time that is left
_EXPLAINING_SHARE = 0.4  # of the whole time, at most
_MOST_CULPRITS = 12
_LOSSES = {
    "schema": "Classified without individuals and rules; individuals have only their asserted classes and relations.",
    "relaxed": "Classified without individuals, disjointness, property characteristics, domains, ranges and upper "
    "cardinalities; some inferences and unsatisfiable classes may be missed.",
    "asserted": "Nothing was inferred; only the asserted hierarchy is used.",
}
_THING, _NOTHING = str(OWL.Thing), str(OWL.Nothing)


@dataclass
class Inferences:
    """What the reasoner adds to an ontology, and how the reasoning went."""

    step: str  # the one that held
    parents: list[Edge] = field(default_factory=list)
    equivalents: list[Edge] = field(default_factory=list)
    types: list[Edge] = field(default_factory=list)
    relations: list[Statement] = field(default_factory=list)
    unsatisfiable: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    retry_at: float | None = None  # set when another try could do better
    inconsistent: bool = False


@dataclass
class _Answer:
    """What the reasoner said, still in aliases, so that it holds for every file with the same axioms."""

    step: str = "asserted"
    statements: list[Statement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    retry_at: float | None = None
    inconsistent: bool = False


def classify(graph: Graph, seconds: float) -> Inferences:
    if not seconds:
        return Inferences("asserted")
    axioms = Axioms(graph)
    if axioms.is_plain_hierarchy():
        inferences = Inferences("full")
    else:
        iris = {f"{alias}{end}": str(iri) for iri, alias in axioms.aliases.items() for end in ("", PUNNED)}
        inferences = _inferences(_cached_answer(axioms, seconds), iris, graph)
    if count := axioms.rules_left_out:
        inferences.notes.append(f"SWRL rules that use built-ins, which HermiT lacks, were left out: {count}.")
    return inferences


def _cached_answer(axioms: Axioms, seconds: float) -> _Answer:
    whole = axioms.ntriples(axioms.full)
    key = fingerprint("reasoning", whole, seconds)
    if entry := recall(key):
        return _Answer(**json.loads(entry.text))
    answer = _Answer()
    try:
        with open_reasoner() as reasoner:
            _step_down(answer, reasoner, axioms, whole, seconds)
    except BrokenError as error:
        answer.notes.append(f"Reasoning stopped because {error}.")
        answer.retry_at = 0.0
    if answer.step in _LOSSES:
        answer.notes.append(_LOSSES[answer.step])
    if answer.retry_at:
        answer.notes.append(
            "A busy machine can cause such a timeout, so this result is kept for one day only. "
            f"To try again now with more time, set KGCRAWL_REASONING_SECONDS above {seconds:g}."
        )
    remember(key, Entry(json.dumps(vars(answer)), answer.retry_at))
    return answer


def _step_down(answer: _Answer, reasoner: Reasoner, axioms: Axioms, whole: bytes, seconds: float) -> None:
    """Fill in `answer` from the first step that holds."""
    deadline = time.monotonic() + seconds
    inconsistent: list[Triple] = []
    for step, heads, share in _steps(axioms):
        try:
            ntriples = whole if step == "full" else axioms.ntriples(heads)
            allowed = (deadline - time.monotonic()) * share
            answer.statements = reasoner.infer(ntriples, allowed, axioms.can_relate_individuals(heads))
            answer.step = step
            break
        except BrokenError:
            raise
        except ReasonerError as error:
            answer.notes.append(f'Reasoning left the step "{step}" because {error}.')
            if isinstance(error, InconsistentError):
                inconsistent = heads
            if isinstance(error, OutOfTimeError):
                answer.retry_at = time.time() + _RETRY_AFTER
    if inconsistent:
        answer.inconsistent = True
        limit = min(deadline, time.monotonic() + seconds * _EXPLAINING_SHARE)
        answer.notes.append(_explanation(reasoner, axioms, inconsistent, limit))


def _steps(axioms: Axioms) -> list[tuple[str, list[Triple], float]]:
    """A step that would leave nothing more out is skipped, and the last one has all the time that remains."""
    steps = [("full", axioms.full)]
    for step, heads in (("schema", axioms.schema()), ("relaxed", axioms.relaxed())):
        if len(heads) < len(steps[-1][1]):
            steps.append((step, heads))
    return [(step, heads, 1.0 if step == steps[-1][0] else _SHARES[step]) for step, heads in steps]


def _explanation(reasoner: Reasoner, axioms: Axioms, inconsistent: list[Triple], deadline: float) -> str:
    """Name what a minimal contradiction mentions, or as much of it as is found in time.

    The last axiom of the shortest inconsistent prefix is needed for a contradiction. It is set aside, and the search
    goes on among those before it until the axioms set aside are inconsistent by themselves.
    """
    needed: list[Triple] = []
    suspects = sorted(inconsistent, key=axioms.is_fact)

    def contradicts(length: int) -> bool:
        try:
            reasoner.infer(axioms.ntriples(needed + suspects[:length]), deadline - time.monotonic())
        except InconsistentError:
            return True
        return False

    with suppress(ReasonerError):
        # Each question starts Java anew, so the likeliest answers are tried first: a fact, and then its neighbours.
        schema = sum(not axioms.is_fact(head) for head in suspects)
        length = _least(contradicts, schema + 1 if schema < len(suspects) else 1, len(suspects))
        while length:
            needed.append(suspects[length - 1])
            suspects = _nearest_first(axioms, suspects[: length - 1], needed)
            length = _least(contradicts, *_bracket(contradicts, len(suspects)))
    culprits = [str(axioms.aliases[iri]) for iri in _mentioned(axioms, needed)]
    if not culprits:
        return "The cause of the inconsistency was not found in time; Protégé's reasoner can explain it."
    return f"The inconsistency involves {', '.join(culprits[:_MOST_CULPRITS])}."


def _bracket(holds: Callable[[int], bool], most: int) -> tuple[int, int]:
    """Two bounds of the least number for which something holds, found by doubling. It holds for `most`."""
    low, high = 0, 0
    while high < most and not holds(high):
        low, high = high + 1, max(2, 2 * high)
    return low, min(high, most)


def _least(holds: Callable[[int], bool], low: int, high: int) -> int:
    """The least number from `low` to `high` for which something holds, given that it holds for `high`."""
    return low + bisect_left(range(low, high), True, key=holds)


def _nearest_first(axioms: Axioms, suspects: list[Triple], needed: list[Triple]) -> list[Triple]:
    """By how many shared names away from the needed axioms each is."""
    sharing: networkx.Graph[Triple | Node] = networkx.Graph()
    sharing.add_nodes_from(needed)
    sharing.add_edges_from((head, iri) for head in [*needed, *suspects] for iri in _mentioned(axioms, [head]))
    distances = networkx.multi_source_dijkstra_path_length(sharing, set(needed))
    return sorted(suspects, key=lambda head: (distances.get(head, len(sharing)), not axioms.is_fact(head)))


def _mentioned(axioms: Axioms, heads: list[Triple]) -> list[Node]:
    iris = (iri for triple in axioms.expanded(heads) for iri in named(triple))
    return [iri for iri in dict.fromkeys(iris) if not is_in(iri, RESERVED)]


def _inferences(answer: _Answer, iris: dict[str, str], graph: Graph) -> Inferences:
    """The answer in the ontology's own IRIs."""
    notes = [re.sub(ALIAS + r"\w+", lambda m: readable_name(iris.get(m[0], m[0])), note) for note in answer.notes]
    found = Inferences(answer.step, notes=notes, retry_at=answer.retry_at, inconsistent=answer.inconsistent)
    edges = {
        str(RDFS.subClassOf): found.parents,
        str(OWL.equivalentClass): found.equivalents,
        str(RDF.type): found.types,
    }
    for statement in answer.statements:
        subject, predicate, value = (iris.get(alias, alias) for alias in statement)
        if statement[1] in iris:
            found.relations.append((subject, predicate, value))
        elif predicate in edges and (statement[0] in iris or subject == _THING):
            edges[predicate].append((subject, value))
    # owlready2 does not repeat what was asserted.
    stated = [(str(a), str(b)) for pair in graph.subject_objects(OWL.equivalentClass) for a, b in (pair, pair[::-1])]
    equivalents = [*found.equivalents, *(stated if answer.step != "asserted" else ())]
    found.unsatisfiable = sorted({iri for iri, twin in equivalents if twin == _NOTHING}.intersection(iris.values()))
    found.equivalents = [pair for pair in found.equivalents if _NOTHING not in pair]
    if universal := {twin for iri, twin in equivalents if iri == _THING}:  # HermiT lists nothing under these
        lower = {child for child, parent in found.parents} | set(map(str, _with_named_parents(graph)))
        found.parents += [(iri, top) for iri in sorted(all_classes(graph) - lower - universal) for top in universal]
    if any("owlapi/error#" in iri for statement in answer.statements for iri in statement):
        notes.append("Some class expressions are incomplete and gave no inferences; Protégé shows them as Error1, ...")
    return found


def _with_named_parents(graph: Graph) -> list[Node]:
    return [child for child, parent in named_pairs(graph.subject_objects(RDFS.subClassOf)) if parent != OWL.Thing]
