"""Moved to published.py."""

from kgcrawl.relevance.published import VectorLinks, VectorPages

__all__ = ["VectorLinks", "VectorPages"]
