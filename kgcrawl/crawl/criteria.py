"""Gather what decides a crawl's scores, and compare it with what a record was scored by."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kgcrawl.errors import HowNetError, SettingsError
from kgcrawl.fetch.urls import without_login
from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.hownet.locating import HowNetDownloadError, find_hownet
from kgcrawl.ontology.loading import load_ontology
from kgcrawl.ontology.model import Ontology
from kgcrawl.ontology.scope import topic_concepts
from kgcrawl.relevance.strategy import Criteria
from kgcrawl.settings import Scoring
from kgcrawl.store import history
from kgcrawl.store.record import Record
from kgcrawl.topic.building import build_topic, topic_digest
from kgcrawl.topic.model import Topic

Tell = Callable[[str], None]


def read_ontology(source: str | Path, scoring: Scoring, tell: Tell) -> Ontology:
    ontology = load_ontology(source, scoring.reasoning)
    for note in ontology.notes:
        tell(note)
    return ontology


def check(ontology: Ontology, scoring: Scoring, record: Record | None) -> None:
    """Refuse all that can be refused without HowNet, which may take a long download."""
    topic_concepts(ontology, scoring.focus)
    classifier_bytes(scoring, record)
    if record is None:
        return
    old = Topic.from_json(record.scoring().topic).ontology
    if old.concepts.keys().isdisjoint(ontology.concepts):
        raise SettingsError(
            f"{record.folder} is a crawl of another ontology ({Path(old.source).name}); choose another --out,"
            " or apply this one to its pages with `kgcrawl rescore`"
        )


def hownet_for_crawling(source: str | None, record: Record | None, tell: Tell) -> HowNet | None:
    try:
        hownet = find_hownet(source, download=True)
    except HowNetDownloadError as error:
        if record and (used := Topic.from_json(record.scoring().topic).hownet):
            raise HowNetError(f"this crawl uses HowNet ({used}), unless you give --hownet none; {error}") from error
        tell(f"Crawling on labels alone: {error}")
        return None
    if hownet and not hownet.hypernyms:
        tell("This HowNet data has no sememe tree; put sememe_triples_taxonomy.txt beside it.")
    return hownet


def hownet_for_judging(source: str | None, record: Record) -> HowNet | None:
    """The given one, or else the one that the crawl remembers. That may have moved, and much can be done without it."""
    if source:
        return find_hownet(source)
    for place in (history.last_hownet(record), None):
        with suppress(HowNetError):
            return find_hownet(place)
    return None


def new_criteria(ontology: Ontology, hownet: HowNet | None, scoring: Scoring, record: Record | None = None) -> Criteria:
    ontology = replace(ontology, seeds=tuple(map(without_login, ontology.seeds)))  # the topic goes into the record
    return Criteria(build_topic(ontology, hownet, scoring.focus), scoring, hownet, classifier_bytes(scoring, record))


def classifier_bytes(scoring: Scoring, record: Record | None) -> bytes | None:
    """The model's file, or the record's copy of it if the file is no longer there."""
    if scoring.classifier is None:
        return None
    if (
        record
        and history.last_scoring(record).classifier == scoring.classifier
        and not Path(scoring.classifier).is_file()
    ):
        return record.scoring().classifier
    from kgcrawl.classifier.model import read_classifier

    read_classifier(scoring.classifier)
    return Path(scoring.classifier).read_bytes()


def stored_criteria(record: Record, hownet_source: str | None = None) -> Criteria:
    """The record has all that the default strategy needs. HowNet is added if the crawl's own data can be found."""
    stored = record.scoring()
    topic = Topic.from_json(stored.topic)
    hownet = hownet_for_judging(hownet_source, record) if topic.hownet else None
    is_own = topic_digest(topic.ontology, hownet, topic.weights) == topic.digest
    return Criteria(topic, Scoring.from_json(stored.settings), hownet if is_own else None, stored.classifier)


def teaches_the_same(record: Record, new: Criteria) -> bool:
    """Whether what was learned still holds: no more than the page threshold is different."""
    threshold = history.last_scoring(record).page_threshold
    return not changes(record, replace(new, scoring=replace(new.scoring, page_threshold=threshold)))


def changes(record: Record, new: Criteria) -> list[str]:
    """What is different from the criteria in the record, in words."""
    stored = record.scoring()
    old, topic = Topic.from_json(stored.topic), new.topic
    found = new.scoring.changes_from(Scoring.from_json(stored.settings))
    if old.ontology.digest != topic.ontology.digest:
        found.append("the ontology")
    elif old.digest != topic.digest and old.weights == topic.weights:
        moved = f"HowNet from {old.hownet or 'none'} to {topic.hownet or 'none'}"
        found.append("HowNet's data" if old.hownet == topic.hownet else moved)
    if stored.classifier and new.classifier and stored.classifier != new.classifier:
        found.append("the classifier's model")
    if not found and old.terms != topic.terms:
        found.append("the way kgcrawl compiles a topic")
    return found
