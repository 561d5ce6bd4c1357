"""From an ontology and HowNet to a topic, cached by what went in."""

import gc
import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from kgcrawl.errors import OntologyError
from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.ontology.cache import Entry, fingerprint, recall, remember
from kgcrawl.ontology.limits import out_of_memory
from kgcrawl.ontology.model import Ontology, gc_paused
from kgcrawl.ontology.scope import topic_concepts
from kgcrawl.paths import code_digest
from kgcrawl.topic.model import ChosenSense, Compiled, Topic


def build_topic(ontology: Ontology, hownet: HowNet | None, focus: Sequence[str] = ()) -> Topic:
    weights = topic_concepts(ontology, focus)
    digest = topic_digest(ontology, hownet, weights)
    key = fingerprint("topic", digest, code_digest("topic", "text", "hownet"))
    try:
        entry = recall(key)
        if entry is None:
            # A copy, so that the graph that it grows for the work is dropped with it.
            entry = Entry(_compile(replace(ontology), hownet, weights).to_text())
            remember(key, entry)
            gc.collect()
        compiled = Compiled.from_text(entry.text)  # what is read from the text shares its repeated values
    except MemoryError:
        raise out_of_memory(ontology.source) from None
    return Topic(ontology, *compiled, hownet.origin if hownet else None, digest)


def topic_digest(ontology: Ontology, hownet: HowNet | None, weights: dict[str, float]) -> str:
    inputs = [ontology.digest, hownet.digest if hownet else None, sorted(weights.items())]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


@gc_paused()
def _compile(ontology: Ontology, hownet: HowNet | None, weights: dict[str, float]) -> Compiled:
    from kgcrawl.topic.expansion import Expansion
    from kgcrawl.topic.senses import choose_senses
    from kgcrawl.topic.terms import compile_terms

    senses = choose_senses(ontology, hownet) if hownet else {}
    terms = compile_terms(ontology, weights, Expansion(ontology.graph, senses, weights, hownet) if hownet else None)
    if not any(term.weight > 0 for term in terms.values()):
        raise OntologyError(
            f"no concept of the topic in {ontology.source} has a name; give them rdfs:label annotations"
        )
    return Compiled(weights, senses, _tree_above(senses, hownet) if hownet else {}, terms)


def _tree_above(senses: dict[str, tuple[ChosenSense, ...]], hownet: HowNet) -> dict[str, str]:
    tree: dict[str, str] = {}
    for sememe in (sememe for row in senses.values() for sense in row for sememe in sense.sememes):
        while sememe in hownet.hypernyms and sememe not in tree:
            tree[sememe] = hownet.hypernyms[sememe]
            sememe = tree[sememe]
    return tree
