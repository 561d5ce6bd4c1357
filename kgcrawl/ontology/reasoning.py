"""Classify within a time limit, stepping down to weaker parts of the ontology and saying why."""

import json
import re
import time
from dataclasses import dataclass, field

from kgcrawl.ontology.axioms import ALIAS, Axioms
from kgcrawl.ontology.cache import Entry, fingerprint, recall, remember
from kgcrawl.ontology.conflicts import conflicting_entities
from kgcrawl.ontology.graph import OWL, Graph, Triple
from kgcrawl.ontology.hermit import BrokenError, InconsistentError, OutOfTimeError, ReasonerError, Statement, classified
from kgcrawl.ontology.model import readable_name
from kgcrawl.ontology.taxonomy import Taxonomy, edges

_RETRY_AFTER = 24 * 3600
_SHARES = {"full": 0.55, "schema": 0.3, "relaxed": 1.0}  # of the time that is left
_EXPLAINING_SHARE = 0.4  # of the whole time, at most
_LOSSES = {
    "schema": "Classified without individuals and rules; individuals name only their asserted classes.",
    "relaxed": "Classified without individuals, disjointness, property characteristics, domains, ranges and upper "
    "cardinalities; some inferences and unsatisfiable classes may be missed.",
    "asserted": "Nothing was inferred; only the asserted hierarchy is used.",
}


@dataclass(frozen=True)
class Outcome:
    step: str
    taxonomy: Taxonomy = field(default_factory=Taxonomy)
    unsatisfiable: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    retry_at: float | None = None  # set when another try could do better
    inconsistent: bool = False


@dataclass
class _Attempts:
    """What the reasoner said, still in aliases, so that it holds for every file with the same axioms."""

    step: str = "asserted"
    results: list[Statement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    retry_at: float | None = None
    inconsistent: bool = False


def classify(graph: Graph, seconds: float) -> Outcome:
    if not seconds:
        return Outcome("asserted")
    axioms = Axioms(graph)
    attempts = _Attempts("full") if axioms.is_plain_hierarchy() else _cached_attempts(axioms, seconds)
    notes = [_with_names(note, axioms) for note in attempts.notes]
    if axioms.rules_left_out:
        notes.append(f"SWRL rules that use built-ins, which HermiT lacks, were left out: {axioms.rules_left_out}.")
    if any("owlapi/error#" in iri for _, iris in attempts.results for iri in iris):
        notes.append("Some class expressions are incomplete and gave no inferences; Protégé shows them as Error1, ...")
    taxonomy, unsatisfiable = _taxonomy(attempts.results, axioms.iris)
    return Outcome(attempts.step, taxonomy, unsatisfiable, tuple(notes), attempts.retry_at, attempts.inconsistent)


def _cached_attempts(axioms: Axioms, seconds: float) -> _Attempts:
    key = fingerprint("reasoning", axioms.statements(axioms.full), seconds)
    if entry := recall(key):
        return _Attempts(**json.loads(entry.text))
    attempts = _step_down(axioms, seconds)
    remember(key, Entry(json.dumps(vars(attempts)), attempts.retry_at))
    return attempts


def _step_down(axioms: Axioms, seconds: float) -> _Attempts:
    deadline = time.monotonic() + seconds
    attempts = _Attempts()
    inconsistent: list[Triple] = []
    for step, heads, share in _steps(axioms):
        try:
            attempts.results = classified(axioms.statements(heads), max(deadline - time.monotonic(), 0) * share)
            attempts.step = step
            break
        except ReasonerError as error:
            attempts.notes.append(f'Reasoning left the step "{step}" because {error}.')
            inconsistent = heads if isinstance(error, InconsistentError) else inconsistent
            if isinstance(error, OutOfTimeError):
                attempts.retry_at = time.time() + _RETRY_AFTER
            if isinstance(error, BrokenError):
                attempts.retry_at = 0.0
                break
    if inconsistent:
        attempts.inconsistent = True
        limit = min(deadline, time.monotonic() + seconds * _EXPLAINING_SHARE)
        attempts.notes.append(_explanation(axioms, inconsistent, limit))
    attempts.notes += [_LOSSES[attempts.step]] if attempts.step in _LOSSES else []
    if attempts.retry_at:
        attempts.notes.append(
            "A busy machine can cause such a timeout, so this result is kept for one day only. "
            f"To try again now with more time, set KGCRAWL_REASONING_SECONDS above {seconds:g}."
        )
    return attempts


def _steps(axioms: Axioms) -> list[tuple[str, list[Triple], float]]:
    """A step that would leave nothing more out is skipped, and the last one has all the time that remains."""
    steps = [("full", axioms.full)]
    for step, heads in (("schema", axioms.schema()), ("relaxed", axioms.relaxed())):
        if len(heads) < len(steps[-1][1]):
            steps.append((step, heads))
    return [(step, heads, 1.0 if step == steps[-1][0] else _SHARES[step]) for step, heads in steps]


def _explanation(axioms: Axioms, inconsistent: list[Triple], deadline: float) -> str:
    culprits = [axioms.aliases[iri] for iri in conflicting_entities(axioms, inconsistent, deadline)]
    if not culprits:
        return "The cause of the inconsistency was not found in time; Protégé's reasoner can explain it."
    return f"The inconsistency involves {', '.join(culprits[:12])}."


def _with_names(note: str, axioms: Axioms) -> str:
    return re.sub(ALIAS + r"\d+", lambda m: readable_name(axioms.iris.get(m[0], m[0])), note)


def _taxonomy(results: list[Statement], iris: dict[str, str]) -> tuple[Taxonomy, tuple[str, ...]]:
    known: dict[str, list[list[str]]] = {"SubClassOf": [], "EquivalentClasses": [], "Type": []}
    unsatisfiable: set[str] = set()
    universal: set[str] = set()
    for kind, aliases in results:
        names = [iris.get(alias, alias) for alias in aliases]
        own = [iris[alias] for alias in aliases if alias in iris]
        if kind == "EquivalentClasses" and OWL + "Nothing" in aliases:
            unsatisfiable.update(own)
        else:
            known[kind].append(names)
            universal.update(own if kind == "EquivalentClasses" and OWL + "Thing" in aliases else ())
    parents = edges((child, parent) for child, parent in known["SubClassOf"])
    equivalents = edges((a, b) for group in known["EquivalentClasses"] for a in group for b in group if a != b)
    for iri in set(iris.values()) - universal if universal else ():
        if not any(twin in parents for twin in equivalents.get(iri, ())):
            parents.setdefault(iri, set(universal))  # HermiT lists nothing under owl:Thing's equivalents
    members = edges((kind, individual) for individual, kind in known["Type"])
    return Taxonomy(parents, equivalents, members), tuple(sorted(unsatisfiable))
