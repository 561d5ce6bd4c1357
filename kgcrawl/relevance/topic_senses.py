"""Moved to published.py."""

from kgcrawl.relevance.published import TopicSenses

__all__ = ["TopicSenses"]
