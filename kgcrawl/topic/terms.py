"""Compile a topic into one table from term to weight and concepts."""

import math
from collections import Counter, defaultdict

from kgcrawl.ontology.model import Ontology
from kgcrawl.ontology.scope import excluded_concepts
from kgcrawl.text.idf import idf
from kgcrawl.text.words import is_chinese
from kgcrawl.topic.expansion import Expansion
from kgcrawl.topic.model import Term
from kgcrawl.topic.names import NameTerm, name_terms

_SOURCE_WEIGHTS = {"related": 0.5, "individual": 0.8}
_WIDENING = 0.62  # the weight of added words in a language that has labels
ENOUGH_LABELS = 1 / 3  # the share of the labels with which a language has them
_LARGE_ONTOLOGY = 250  # concepts
_STRONGEST_PART = 0.7
_HALF_PART = 0.7  # the summed shares of labels at which a word has half of that weight
_COMMON_IDF, _RARE_IDF = 2.0, 8.0  # between these, a word goes from having many senses to having one
_ON_TOPIC_WEIGHT = 0.3  # of a sense that counts as the topic's
_UNKNOWN_CERTAINTY = 0.6  # without HowNet
_LEAST_CERTAINTY = 0.6  # of a label: the user chose it


def compile_terms(ontology: Ontology, weights: dict[str, float], expansion: Expansion | None) -> dict[str, Term]:
    """Labels outrank the words of labels and the words that HowNet adds."""
    names = {iri: name_terms(concept) for iri, concept in ontology.concepts.items()}
    labels = _labels(names, weights, expansion)
    terms = _added(expansion, labels, len(weights)) if expansion else {}
    for word, part in _parts(names, weights, expansion).items():
        if word not in terms or terms[word].weight * terms[word].certainty < part.weight * part.certainty:
            terms[word] = part
    terms |= _outside_names(ontology, names, weights) | labels
    # A phrase that counts for nothing stays, so that the words inside it do not count either.
    return {term: e for term, e in sorted(terms.items()) if e.weight or " " in term or is_chinese(term)}


def _added(expansion: Expansion, labels: dict[str, Term], concepts: int) -> dict[str, Term]:
    """In a language that has its labels, added words only widen the topic. In the other they stand for the labels."""
    chinese = sum(map(is_chinese, labels)) / max(1, len(labels))
    doubt = 1 - _WIDENING * _need_for_more(concepts)
    scales = [1 - doubt * min(1.0, share / ENOUGH_LABELS) for share in (1 - chinese, chinese)]
    added = expansion.terms().items()
    return {term: entry._replace(weight=round(entry.weight * scales[is_chinese(term)], 3)) for term, entry in added}


def _labels(
    names: dict[str, list[NameTerm]], weights: dict[str, float], expansion: Expansion | None
) -> dict[str, Term]:
    labels: dict[str, Term] = {}
    for iri, weight in weights.items():
        for name in names[iri]:
            term = name.capitals or name.term
            certainty = 1.0 if name.capitals else max(_LEAST_CERTAINTY, _certainty(term, expansion))
            entry = Term(weight * _SOURCE_WEIGHTS.get(name.source, 1.0), (iri,), "label", name.text, "", certainty)
            if (known := labels.get(term)) and known.weight >= entry.weight:
                entry = known._replace(concepts=(*known.concepts, iri)) if known.weight == entry.weight else known
            labels[term] = entry
    return labels


def _parts(names: dict[str, list[NameTerm]], weights: dict[str, float], expansion: Expansion | None) -> dict[str, Term]:
    """A page says "mozzarella" where the ontology says "mozzarella topping"."""
    phrases = [(iri, name) for iri in weights for name in names[iri] if name.describes and name.parts]
    uses = Counter(word for _, name in phrases for word, _ in name.parts)
    holders: dict[str, list[tuple[float, str, str]]] = defaultdict(list)
    for iri, name in phrases:
        # A word that many labels have, such as "topping", is not what tells this one from the others.
        telling = {word: share / math.sqrt(uses[word]) for word, share in name.parts}
        scale = sum(share for _, share in name.parts) / sum(telling.values()) * min(1.0, weights[iri])
        for word, share in telling.items():
            holders[word].append((share * scale, iri, name.text))
    parts = {}
    for word, found in holders.items():
        _, iri, text = max(found, key=lambda holder: holder[0])
        total = sum(holder[0] for holder in found)
        weight = _need_for_more(len(weights)) * _STRONGEST_PART * total / (total + _HALF_PART)
        parts[word] = Term(round(weight, 3), (iri,), "part", text, "", _certainty(word, expansion))
    return parts


def _need_for_more(concepts: int) -> float:
    """The labels of a large ontology cover its subject by themselves, and more words would only blur it."""
    return 1 / math.sqrt(1 + concepts / _LARGE_ONTOLOGY)


def _outside_names(ontology: Ontology, names: dict[str, list[NameTerm]], weights: dict[str, float]) -> dict[str, Term]:
    """The ontology says that these names mean something else. Those of excluded concepts count against a page."""
    excluded = set(excluded_concepts(ontology))
    outside = [iri for iri in ontology.concepts if iri not in weights]
    above = set(ontology.graph.with_ancestors(weights)) if outside else set()
    return {
        name.capitals or name.term: Term(-1.0 if iri in excluded else 0.0, (iri,), "label", name.text)
        for iri in sorted(outside, key=excluded.__contains__)
        if iri not in above
        for name in names[iri]
    }


def _certainty(term: str, expansion: Expansion | None) -> float:
    """A rare word is seldom used in another sense, whatever the dictionary lists."""
    by_idf = min(1.0, max(0.0, (idf(term) - _COMMON_IDF) / (_RARE_IDF - _COMMON_IDF)))
    by_senses = expansion.certainty(term, _ON_TOPIC_WEIGHT) if expansion else _UNKNOWN_CERTAINTY
    return round(1 - (1 - by_idf) * (1 - by_senses), 3)
