"""What one page says of each of its links."""

import numpy as np

from kgcrawl.arrays import Array, logistic
from kgcrawl.parse.document import ADDRESS, ANCHOR, CONTEXT, LINK_FIELDS, TITLE
from kgcrawl.relevance.matcher import Matcher
from kgcrawl.relevance.page_words import PageWords

WORDS = 6  # kept of an anchor, and of an address


class LinkTexts:
    """How well each link's anchor, context and address fit the topic: a row for a link, a column for a field."""

    def __init__(self, page: PageWords, matcher: Matcher, affinities: Array) -> None:
        self.page, self._matcher = page, matcher
        self._idfs = matcher.idf[page.link_words]
        self._weights = page.by_link(self._idfs)
        self.terms = self._fit(matcher.value)
        self.affinity: Array = page.by_link(affinities * self._idfs) / (self._weights + 4)

    def scores(self, relevance: float) -> Array:
        """The relevance of each link by itself, from its words and the page that it is on."""
        words = np.maximum(self.terms[:, ANCHOR], self.terms[:, ADDRESS]) + 0.5 * self.terms[:, CONTEXT]
        scores: Array = logistic(4.5 * words + 3 * self.affinity[:, ANCHOR] + 2 * relevance - 4)
        return scores

    def names(self) -> Array:
        """Like `terms`, for the ontology's own words alone."""
        return self._fit(self._matcher.named)

    def listed(self) -> Array:
        """Whether each link stands by itself, as in a list, and not in running text."""
        listed: Array = self._weights[:, CONTEXT] < 12
        return listed

    def title_names(self) -> float:
        return min(1.0, float(self._matcher.value[self.page.field(TITLE)].sum()))

    def words(self) -> Array:
        """The first words of each anchor, and the last of each address."""
        words = np.zeros((self.page.link_count, 2, WORDS), np.int32)
        fields, places = self.page.link_fields, np.arange(len(self.page.link_fields))
        links, kinds = np.divmod(fields, LINK_FIELDS)
        from_start, from_end = (
            places - fields.searchsorted(fields),
            fields.searchsorted(fields, "right") - places,
        )
        slots = np.where(kinds == ADDRESS, from_end - 1, from_start)
        kept = (kinds != CONTEXT) & (slots < WORDS)
        words[links[kept], kinds[kept] // ADDRESS, slots[kept]] = self.page.link_words[kept]
        return words

    def _fit(self, values: Array) -> Array:
        on_topic = self.page.by_link(values[self.page.link_words] * self._idfs)
        fit: Array = np.sqrt(np.minimum(np.maximum(on_topic, 0) / (self._weights + 2), 1))
        return fit
