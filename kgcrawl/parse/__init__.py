"""From a response to text, words and links: a pure function, and the workers that run it."""
