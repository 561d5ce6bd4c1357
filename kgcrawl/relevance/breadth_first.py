"""Moved to link_scorers.py."""

from kgcrawl.relevance.link_scorers import BreadthFirst

__all__ = ["BreadthFirst"]
