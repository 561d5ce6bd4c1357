"""The crawl itself as Turtle: its topic, its runs and their settings."""

import json
from collections.abc import Iterator
from pathlib import PurePath

from kgcrawl.fetch.reasons import Reason
from kgcrawl.rdf.turtle import boolean, iri, moment, number, optional_text, statements, text
from kgcrawl.store.record import Record
from kgcrawl.store.rows import Run
from kgcrawl.topic.model import Topic
from kgcrawl.vocabulary import crawl_iri

# These say how the user's own machines are laid out, and a graph may be published.
_PRIVATE_SETTINGS = ("scheduler",)
_FILE_SETTINGS = ("classifier",)


def crawl_triples(record: Record, topic: Topic) -> Iterator[str]:
    crawl, ontology = f"<{crawl_iri(record.crawl_id)}>", topic.ontology
    yield statements(
        crawl,
        [
            ("a", "kg:Crawl"),
            ("dcterms:title", text(PurePath(ontology.source).name)),
            ("kg:ontology", ontology.iri and iri(ontology.iri)),
            ("kg:reasoning", text(ontology.reasoning)),
            ("kg:usedHowNet", boolean(topic.hownet is not None)),
            ("kg:howNet", optional_text(topic.hownet)),
        ],
    )
    for serial, (prefix, namespace) in enumerate(ontology.prefixes.items(), 1):
        yield f"c:prefix-{serial} kg:prefix {text(prefix)} ; kg:namespace {text(iri(namespace)[1:-1])} .\n"
    for run in record.runs():
        yield from _run(run, crawl)
    for reason in Reason:
        names = [("skos:notation", text(reason.value)), ("skos:definition", text(reason.description, "en"))]
        yield statements(f"<urn:kgcrawl:reason:{reason.value}>", [("a", "kg:Reason"), *names])


def _run(run: Run, crawl: str) -> Iterator[str]:
    subject = f"c:run-{run.id}"
    yield statements(
        subject,
        [
            ("a", "kg:Run, prov:Activity"),
            ("dcterms:isPartOf", crawl),
            ("schema:position", str(run.id)),
            ("kg:command", text(run.command)),
            ("schema:softwareVersion", text(run.version)),
            ("prov:startedAtTime", moment(run.started)),
            ("prov:endedAtTime", moment(run.ended)),
            ("kg:outcome", optional_text(run.outcome)),
        ],
    )
    for name, value in (json.loads(run.settings) | json.loads(run.scoring)).items():
        if value not in (None, []) and name not in _PRIVATE_SETTINGS:
            option = name.replace("_", "-")
            shown = _value(PurePath(value).name if name in _FILE_SETTINGS else value)
            yield f"{subject} kg:setting {subject}-{option} .\n"
            yield f"{subject}-{option} schema:name {text(option)} ; schema:value {shown} .\n"


def _value(value: object) -> str | None:
    match value:
        case bool():
            return boolean(value)
        case int():
            return str(value)
        case float():
            return number(value)
        case list():
            return ", ".join(map(text, value))
    return text(str(value))
