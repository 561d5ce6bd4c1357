"""Moved to published.py."""

from kgcrawl.relevance.published import SememeLinks, SememePages

__all__ = ["SememeLinks", "SememePages"]
