"""What training both models takes: a vocabulary and its vectors, a linear SVM, and calibrating its scores."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from kgcrawl.arrays import Array
from kgcrawl.classifier.network import Layer

_MANY_PAGES = 500  # from here on, the features of a single page fill the model and add nothing

_SVM_TOLERANCE = 0.02

_WEIGHT_PENALTY = 0.05
_CORRECTION_PENALTY = 5.0
_PRIOR_WEIGHT = (
    3.0  # log-odds for each unit of margin, shared among the experts; it holds until the pages say otherwise
)
_LEAST_WEIGHT = 1.0  # a handful of pages may fail in validation by chance, which must not silence every expert
_CALIBRATION_STEPS = 200


def commonest(pages: Sequence[Iterable[str]], most: int) -> list[str]:
    """The features that the most pages have. A page lists each of its features once."""
    counts = Counter(chain.from_iterable(pages))
    fewest = 2 if len(pages) >= _MANY_PAGES else 1
    shared = sorted(feature for feature, count in counts.items() if count >= fewest)
    return sorted(shared, key=counts.__getitem__, reverse=True)[:most]


def boolean_matrix(pages: Sequence[Collection[str]], columns: dict[str, int]) -> csr_matrix:
    rows = [sorted(column for column in map(columns.get, page) if column is not None) for page in pages]
    ends = np.cumsum([0, *map(len, rows)])
    indices = np.fromiter(chain.from_iterable(rows), np.int32, ends[-1])
    return csr_matrix((np.ones(len(indices), np.float32), indices, ends), shape=(len(pages), len(columns)))


def fit_svm(vectors: Array | csr_matrix, labels: Array, cost: float) -> Layer:
    """A linear SVM for each class against the rest. Every class must be among the labels."""
    classes = labels.max() + 1
    if vectors.shape[1] == 0:
        return Layer(np.zeros((0, classes)), np.zeros(classes))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a nearly best plane does as well
        warnings.filterwarnings("ignore", "The number of unique classes")  # few pages in each is the user's choice
        svm = LinearSVC(C=cost, dual=True, tol=_SVM_TOLERANCE, random_state=0).fit(vectors, labels)
    signs = np.array([-1, 1]) if classes == 2 else 1  # for two classes there is one plane
    return Layer(svm.coef_.T * signs, svm.intercept_ * signs)


def calibrate(scores: Array, labels: Array) -> tuple[Array, Array]:
    """A matrix and a bias that take a page's flattened SVM scores to log-odds, by multinomial logistic regression.

    `scores` are held out, by page, expert and class. The matrix is one weight for each expert, which few pages can
    settle, plus corrections that only many pages can move.
    """
    pages, experts, classes = scores.shape
    flat = scores.reshape(pages, -1).astype(np.float64)
    targets = _platt_targets(labels, classes)
    identities = np.kron(np.eye(experts), np.eye(classes)).reshape(experts * classes, experts, classes)
    start = np.zeros(experts + classes + experts * classes * classes)
    start[:experts] = _PRIOR_WEIGHT / experts
    penalties = np.where(np.arange(len(start)) < experts + classes, _WEIGHT_PENALTY, _CORRECTION_PENALTY)

    def unfold(numbers: Array) -> tuple[Array, Array]:
        weights, bias, corrections = np.split(numbers, [experts, experts + classes])
        return weights @ identities + corrections.reshape(-1, classes), bias

    def loss(numbers: Array) -> tuple[float, Array]:
        matrix, bias = unfold(numbers)
        logs = log_softmax(flat @ matrix + bias, axis=1)
        errors = np.exp(logs) - targets
        by_matrix = flat.T @ errors
        gradient = np.concatenate([np.einsum("ic,iec->e", by_matrix, identities), errors.sum(0), by_matrix.ravel()])
        pull = penalties * (numbers - start)
        return pull @ (numbers - start) / 2 - (targets * logs).sum(), gradient + pull

    least = _LEAST_WEIGHT / pages**0.5
    bounds = [(least, None)] * experts + [(None, None)] * (len(start) - experts)
    return unfold(
        minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _CALIBRATION_STEPS}).x
    )


def _platt_targets(labels: Array, classes: int) -> Array:
    """Platt's targets: n pages of a class support a probability of (n + 1) / (n + 2), and never certainty."""
    doubt = 1 / (np.bincount(labels, minlength=classes)[labels, None] + 2)
    return np.where(np.eye(classes, dtype=bool)[labels], 1 - doubt, doubt / (classes - 1))
