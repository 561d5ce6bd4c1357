"""The places where a text names the concepts of a topic."""
