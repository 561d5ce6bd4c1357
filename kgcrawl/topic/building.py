"""From an ontology and HowNet to a topic, cached by what went in."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from kgcrawl.errors import OntologyError
from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.ontology.model import Ontology
from kgcrawl.ontology.scope import topic_concepts
from kgcrawl.paths import cache_folder, code_digest, replacing
from kgcrawl.topic.expansion import Expansion
from kgcrawl.topic.model import ChosenSense, Topic
from kgcrawl.topic.senses import choose_senses
from kgcrawl.topic.terms import compile_terms


def build_topic(ontology: Ontology, hownet: HowNet | None, focus: Sequence[str] = ()) -> Topic:
    weights = topic_concepts(ontology, focus)
    digest = topic_digest(ontology, hownet, weights)
    cached = (
        cache_folder("topics") / f"{digest[:32]}-{code_digest('topic', 'text', 'hownet', 'ontology').hex()[:12]}.json"
    )
    try:
        topic = Topic.from_json(cached.read_text(encoding="utf-8"))
    except (OSError, ValueError, OntologyError):
        topic = _compile(ontology, hownet, weights, digest)
        with replacing(cached) as scratch:
            scratch.write_text(topic.to_json(), encoding="utf-8")
    return replace(topic, ontology=ontology, hownet=hownet.origin if hownet else None)


def topic_digest(ontology: Ontology, hownet: HowNet | None, weights: dict[str, float]) -> str:
    inputs = [ontology.digest, hownet.digest if hownet else None, sorted(weights.items())]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def _compile(ontology: Ontology, hownet: HowNet | None, weights: dict[str, float], digest: str) -> Topic:
    senses = choose_senses(ontology, hownet) if hownet else {}
    terms = compile_terms(ontology, weights, Expansion(ontology.graph, senses, weights, hownet) if hownet else None)
    if not any(term.weight > 0 for term in terms.values()):
        raise OntologyError(
            f"no concept of the topic in {ontology.source} has a name; give them rdfs:label annotations"
        )
    return Topic(ontology, weights, senses, _tree_above(senses, hownet) if hownet else {}, terms, None, digest)


def _tree_above(senses: dict[str, tuple[ChosenSense, ...]], hownet: HowNet) -> dict[str, str]:
    tree: dict[str, str] = {}
    for sememe in (sememe for row in senses.values() for sense in row for sememe in sense.sememes):
        while sememe in hownet.hypernyms and sememe not in tree:
            tree[sememe] = hownet.hypernyms[sememe]
            sememe = tree[sememe]
    return tree
