"""The concept graph, as networkx."""

import networkx

from kgcrawl.topic.model import Topic


def concept_graph(topic: Topic) -> "networkx.MultiDiGraph[str]":
    return topic.graph.network
