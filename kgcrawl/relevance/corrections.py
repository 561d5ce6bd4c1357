"""What the user's marks teach the page model, and which pages are best to ask about."""

import numpy as np

from kgcrawl.arrays import Array, logistic
from kgcrawl.relevance.checkpoint import Checkpointable
from kgcrawl.relevance.self_training import Pages, by_word, look_up, row_sums

# How far each is expected to be from 0 before any mark, in log-odds.
_SHIFT_SPREAD = 0.8
_WORD_SPREAD = 2.0  # for a page that has no other word
_REACH = 0.3  # the power of how many doubtful pages are like the one asked about


class Corrections(Checkpointable):
    """A logistic regression on the marked pages, of what the page model's own log-odds leave unexplained."""

    checkpointed = ("shift", "word_weights")

    def __init__(self) -> None:
        self.shift = 0.0
        self.word_weights: Array = np.zeros(1, np.float32)

    def learn(self, pages: Pages, log_odds: Array, vocabulary_size: int) -> None:
        rows = np.flatnonzero(~np.isnan(pages.marks))
        if not len(rows):
            self.shift, self.word_weights = 0.0, np.zeros(1, np.float32)
            return
        from scipy.optimize import minimize

        words, columns = np.unique(pages.words[rows].ravel(), return_inverse=True)
        columns, marks, offsets = columns.reshape(len(rows), -1), pages.marks[rows], log_odds[rows]
        vectors = _WORD_SPREAD * pages.vectors[rows].astype(np.float64)

        def cost(weights: Array) -> tuple[float, Array]:
            """The weights are in units of their spreads, with the shift last."""
            corrected = offsets + _SHIFT_SPREAD * weights[-1] + row_sums(vectors, weights[columns])
            errors = logistic(corrected) - marks
            slopes = np.bincount(columns.ravel(), (vectors * errors[:, None]).ravel(), len(weights))
            slopes[-1] = _SHIFT_SPREAD * errors.sum()
            misfit = np.logaddexp(0, corrected).sum() - corrected @ marks
            return misfit + weights @ weights / 2, slopes + weights

        best = minimize(cost, np.zeros(len(words) + 1), jac=True, method="L-BFGS-B").x
        self.shift = _SHIFT_SPREAD * float(best[-1])
        self.word_weights = by_word(words, _WORD_SPREAD * best[:-1], vocabulary_size)

    def log_odds(self, pages: Pages) -> Array:
        added: Array = self.shift + row_sums(pages.vectors, look_up(self.word_weights, pages.words))
        return added


def most_telling(pages: Pages, doubts: Array, count: int) -> list[int]:
    """The places of the pages to ask about, best first.

    An answer says something of the pages like the one asked about. So a doubtful page is worth more the more doubtful
    pages are like it, and less once one like it has been chosen.
    """
    columns = np.unique(pages.words.ravel(), return_inverse=True)[1].reshape(pages.words.shape)
    chosen: list[int] = []
    for _ in range(min(count, len(doubts))):
        doubtful = np.bincount(columns.ravel(), (pages.vectors * doubts[:, None]).ravel())
        worth = doubts * row_sums(pages.vectors, doubtful[columns]) ** _REACH
        worth[chosen] = -1
        chosen.append(best := int(worth.argmax()))
        asked = np.bincount(columns[best], pages.vectors[best], len(doubtful))
        doubts = doubts * (1 - row_sums(pages.vectors, asked[columns])).clip(0)
    return chosen
