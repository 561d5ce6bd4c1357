"""Use `terms.iri`."""

from kgcrawl.rdf import terms


def iri(value: str) -> str:
    return str(terms.iri(value))
