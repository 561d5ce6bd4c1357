"""Decide which entries of an outline are the same concept, and which only begin with the same name."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from kgcrawl.authoring.outline import Entry, Outline, entry_named, listing, script_of


def merged(entries: list[Entry]) -> Outline:
    """One entry for each concept, with its parents by their labels. A parent that is not listed is added."""
    entries = [*entries, *_unlisted_parents(entries)]
    qualified = _qualified(entries)
    by_label: dict[str, Entry] = {}
    by_reference: dict[str, Entry] = {}
    for entry in entries:
        reference = entry.reference.casefold()
        names = _qualified_names(entry) if reference in qualified else entry.names
        known = by_reference[reference] = by_label.setdefault(names[0].casefold(), Entry([]))
        known.names += names
        known.parents += entry.parents
        known.description = known.description or entry.description
    by_name = {name.casefold(): entry for entry in by_label.values() for name in entry.names} | by_label | by_reference
    for entry in list(by_label.values()):
        for parent in entry.parents:
            if parent.casefold() not in by_name:  # `anemia`, of `anemia, aplastic` and `anemia, hemolytic`
                by_name[parent.casefold()] = by_label[parent.casefold()] = Entry([parent])
        labels = (by_name[parent.casefold()].names[0] for parent in entry.parents)
        entry.parents = [label for label in _distinct(labels) if label != entry.names[0]]
    apart = listing([repr(by_reference[reference].names[0]) for reference in sorted(qualified)])
    note = f"Taken as whole names: {apart}. If the second part is a synonym, put a semicolon before it."
    return Outline([replace(e, names=_distinct(e.names)) for e in by_label.values()], [note] if qualified else [])


def _unlisted_parents(entries: list[Entry]) -> Iterator[Entry]:
    listed = {name.casefold() for entry in entries for name in (entry.reference, *entry.names)}
    parents = _distinct(parent for entry in entries for parent in entry.parents if parent.casefold() not in listed)
    for parent in parents:
        entry = entry_named(parent)
        yield entry if entry.names and entry.reference == parent else Entry([parent])


def _qualified(entries: list[Entry]) -> set[str]:
    """The references, such as `java (island)`, whose second part tells concepts apart and is no synonym."""
    by_head: dict[tuple[str, str | None], list[Entry]] = {}
    in_brackets: dict[str, list[Entry]] = {}
    heads = {entry.reference.casefold(): entry.names[0].casefold() for entry in entries}
    found: list[Entry] = []
    for entry in (entry for entry in entries if entry.joined):
        head, second = entry.names[:2]
        by_head.setdefault((head.casefold(), script_of(second)), []).append(entry)
        if entry.joined.endswith(")") and not second.isupper():  # two terms may share an acronym
            in_brackets.setdefault(second.casefold(), []).append(entry)
        above = {parent.casefold() for parent in entry.parents} - {entry.joined.casefold()}
        if head.casefold() in map(heads.get, above) or head.casefold() in above:  # nothing is below itself
            found.append(entry)
    found += [entry for namesakes in by_head.values() if _disagree(namesakes) for entry in namesakes]
    found += [e for alike in in_brackets.values() if len({e.names[0].casefold() for e in alike}) > 1 for e in alike]
    return {entry.joined.casefold() for entry in found}


def _disagree(namesakes: list[Entry]) -> bool:
    """Whether none of them has the second names of all the others, as the fullest list of synonyms would."""
    seconds = {entry.names[1].casefold() for entry in namesakes}
    return not any(seconds <= set(map(str.casefold, entry.names)) for entry in namesakes)


def _qualified_names(entry: Entry) -> list[str]:
    parts = entry_named(entry.joined).names
    return [entry.joined, *(name for name in entry.names if name not in parts)] if entry.joined else entry.names


def _distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name.casefold(), name)
    return list(first.values())
