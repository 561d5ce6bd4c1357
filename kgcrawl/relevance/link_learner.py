"""Logistic regression that follows a crawl, and stays near its general weights while the evidence is thin."""

import numpy as np

from kgcrawl.arrays import Array, logistic
from kgcrawl.relevance.checkpoint import Checkpointable

_WINDOW = 1000  # the latest outcomes, to which the weights are fitted
_STIFFNESS = 3.0  # of the general weights, against those outcomes
_START_STIFFNESS = 1.0  # the overall level differs most from crawl to crawl
_YOUNG = 400  # outcomes, after which the weights change slowly


class LinkLearner(Checkpointable):
    checkpointed = ("weights", "samples", "results", "count")

    def __init__(self, general: list[float]) -> None:
        self._general = np.array(general)
        self._stiffness = np.array([_START_STIFFNESS, *[_STIFFNESS] * (len(general) - 1)])
        self.weights: Array = self._general.astype(np.float32)
        self.samples: Array = np.zeros((_WINDOW, len(general)))
        self.results: Array = np.zeros(_WINDOW)
        self.count = 0

    def add(self, features: Array, result: float) -> int:
        """Returns the sample's number, counting from 1."""
        self.samples[self.count % _WINDOW], self.results[self.count % _WINDOW] = features, result
        self.count += 1
        if self.count % (4 if self.count < _YOUNG else 25) == 0:
            self._refit()
        return self.count

    def raise_result(self, number: int, amount: float) -> None:
        if number > max(0, self.count - _WINDOW):
            self.results[(number - 1) % _WINDOW] += amount

    def _refit(self) -> None:
        """One damped step of Newton's method is enough, since the weights are never far from their best."""
        samples, results = self.samples[: self.count], self.results[: self.count]
        chances = logistic(samples @ self.weights)
        slope = samples.T @ (chances - results) + self._stiffness * (self.weights - self._general)
        curvature = (samples.T * (chances * (1 - chances) + 0.02)) @ samples + np.diag(self._stiffness)
        self.weights = (self.weights - np.linalg.solve(curvature, slope)).astype(np.float32)
