"""`kgcrawl check`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from kgcrawl.cli import options
from kgcrawl.cli.output import show, show_json, show_table

if TYPE_CHECKING:
    from kgcrawl.authoring.check import AddedWord, CheckedSense, Checkup

_Item = TypeVar("_Item")


def check(
    ontology: options.OntologySource,
    focus: options.Focus = None,
    hownet: options.HowNetSource = None,
    everything: Annotated[bool, typer.Option("--all", help="Cut no list short.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show what a crawl would make of an ontology: its tree, inferences, senses and added words.

    \b
    Examples:
      kgcrawl check software
      kgcrawl check pizza.owl --focus PizzaTopping --all
    """
    from kgcrawl import api
    from kgcrawl.cli.progress import watching

    with watching() as watcher:
        watcher.stage("Reading the ontology and building its topic")
        checkup = api.check(ontology, focus or (), hownet=hownet)
    if as_json:
        show_json(checkup)
    else:
        _Report(checkup, everything).show()


class _Report:
    """Prints a checkup, section by section."""

    def __init__(self, checkup: "Checkup", everything: bool) -> None:
        self._checkup, self._everything = checkup, everything
        self._concepts = {concept.iri: concept for concept in checkup.concepts}

    def show(self) -> None:
        from kgcrawl.authoring.tree import Tree

        checkup = self._checkup
        self._summary()
        self._list("Notes", [note for note in checkup.notes if not note.startswith("Unsatisfiable")], 20)
        self._list("Unsatisfiable, and left out of the topic", [_short(iri) for iri in checkup.unsatisfiable], 20)
        show()
        show("Tree; +N counts the concepts below a closed one")
        for line in Tree(checkup.concepts).lines(self._everything):
            show(f"  {line}")
        self._list("Inferred", [f"{at}: {self._joined(new, 6)}" for at, new in self._inferences().items()], 15)
        self._list("Inferred types", self._inferred_types(), 15)
        self._list("No name; give each an rdfs:label", [_short(iri) for iri in checkup.unnamed], 15)
        self._list("No sense in HowNet; only the names count", [self._label(iri) for iri in checkup.senseless], 15)
        self._doubtful()
        self._added_words()
        if not self._everything:
            show()
            show("Long lists are cut; --all or --json gives everything.")

    def _summary(self) -> None:
        checkup = self._checkup
        topic = [concept for concept in checkup.concepts if concept.weight is not None]
        names = {name for concept in topic for name in concept.names}
        logic = "inconsistent" if checkup.inconsistent else f"{len(checkup.unsatisfiable):,} unsatisfiable classes"
        aligned = f"{sum(bool(c.senses) for c in topic):,} concepts have a sense, {len(checkup.doubtful):,} doubtful"
        show(f"Ontology   {checkup.source} <{checkup.iri}>")
        show(f"Concepts   {len(checkup.concepts):,}, of which {len(topic):,} make the topic, with {len(names):,} names")
        if checkup.individuals or checkup.properties:
            by_reasoner = sum(relation.inferred for relation in checkup.relations)
            counts = f"properties {len(checkup.properties):,}, individuals {len(checkup.individuals):,}"
            show(f"Relations  {len(checkup.relations):,}, of which {by_reasoner:,} inferred; {counts}")
        inferred = sum(map(len, self._inferences().values()))
        show(f'Reasoning  step "{checkup.reasoning}": {inferred:,} inferred edges, {logic}')
        if checkup.hownet:
            show(f"HowNet     {checkup.hownet}: {aligned}; {len(checkup.added_words):,} words added")
        else:
            show("HowNet     none, so only the names count; `kgcrawl hownet install` or --hownet PATH gives it")
        if checkup.seeds:
            show(f"Seeds      {self._joined(checkup.seeds, 3)}")

    def _inferences(self) -> dict[str, list[str]]:
        """What the reasoner puts in the topic, by where it puts it. An equivalence counts once."""
        found: dict[str, list[str]] = {}
        for concept in (concept for concept in self._checkup.concepts if concept.weight is not None):
            for parent in concept.inferred_parents:
                found.setdefault(f"under {self._label(parent)}", []).append(concept.label)
            for twin in (twin for twin in concept.inferred_equivalents if twin < concept.iri):
                found.setdefault(f"equal to {self._label(twin)}", []).append(concept.label)
        return found

    def _inferred_types(self) -> list[str]:
        typed = (individual for individual in self._checkup.individuals if individual.inferred_types)
        return [f"{each.label}: {self._joined(list(map(self._label, each.inferred_types)), 6)}" for each in typed]

    def _doubtful(self) -> None:
        """A word that many names share is shown once."""
        groups: dict[tuple[str, str], list[tuple[str, CheckedSense]]] = {}
        for concept in map(self._concepts.__getitem__, self._checkup.doubtful):
            for sense in concept.senses if self._everything else filter(None, [concept.best_sense]):
                groups.setdefault((sense.word, sense.definition), []).append((concept.label, sense))
        if groups:
            show()
            show(f"Doubtful senses ({len(self._checkup.doubtful):,} concepts); correct them with `kgcrawl align`")
        for group in self._cut(sorted(groups.values(), key=lambda group: -len(group)), 10):
            labels, sense = [label for label, _ in group], group[0][1]
            show(f"  {sense.word}" + ("" if labels == [sense.word] else f", in {self._joined(labels, 3)}"))
            show(f"       {sense.confidence:.2f} {sense.definition}")
            for other in self._cut(sense.alternatives, 2):
                show(f"    or {other.confidence:.2f} {other.definition}")

    def _added_words(self) -> None:
        """A line for each concept and language, so that one large class of words does not fill the list."""
        groups: dict[tuple[str, bool], list[AddedWord]] = {}
        for added in self._checkup.added_words:
            groups.setdefault((added.concept, added.word.isascii()), []).append(added)
        if groups:
            show()
            show(f"Words that HowNet adds ({len(self._checkup.added_words):,}), strongest first and obscure ones last")
            rows = [
                (f"{group[0].strength:.2f}", self._label(group[0].concept), self._joined([a.word for a in group], 8))
                for group in self._cut(list(groups.values()), 24)
            ]
            show_table(("strength", "through", "words"), rows)

    def _joined(self, items: Sequence[str], most: int) -> str:
        shown = self._cut(items, most)
        return ", ".join(shown) + (f" (+{len(items) - len(shown):,})" if len(items) > len(shown) else "")

    def _list(self, heading: str, lines: Sequence[str], most: int) -> None:
        if lines:
            show()
            show(f"{heading} ({len(lines):,})")
            for line in (shown := self._cut(lines, most)):
                show(f"  {line}")
            if len(lines) > len(shown):
                show(f"  ... {len(lines) - len(shown):,} more")

    def _cut(self, items: Sequence[_Item], most: int) -> Sequence[_Item]:
        return items if self._everything else items[:most]

    def _label(self, iri: str) -> str:
        return self._concepts[iri].label


def _short(iri: str) -> str:
    from kgcrawl.ontology.model import readable_name

    return readable_name(iri)
