"""Train the linear model: an SVM for each expert, and blends from their scores on pages that they did not see."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack

from kgcrawl.arrays import Array
from kgcrawl.classifier.features import Group, features_of
from kgcrawl.classifier.fitting import boolean_matrix, calibrate, commonest, fit_svm
from kgcrawl.classifier.labelled import FEWEST_PAGES, FOLDS, Labelled, Progress, folds_by_host, random_folds
from kgcrawl.classifier.linear import BLOCKS, Blend, Block, Expert, LinearModel, Situation, Table
from kgcrawl.fetch.urls import site

_MOST_FEATURES = 60_000  # in a group
_MOST_WEIGHTS = 3_000_000  # in a group, so that a model of many classes stays within the limit of a file
_COST = 1.0
_LEAST_RATIO = 0.1  # so that a feature that all classes share still counts a little
_UNSEEN_SCALE = 1e-3
_WORD_EXPERTS = [Expert.SUBJECT, Expert.LAYOUT]


class _Fit(NamedTuple):
    """The SVMs of all experts."""

    tables: dict[Block, Table]
    biases: Array  # by expert and class


@dataclass(frozen=True, eq=False)
class _Pages:
    """Labelled pages as a boolean matrix for each group of features."""

    matrices: dict[Group, csr_matrix]
    labels: Array
    hosts: Array  # "" for a page without a URL

    def __getitem__(self, rows: Array) -> "_Pages":
        return _Pages(
            {group: matrix[rows] for group, matrix in self.matrices.items()}, self.labels[rows], self.hosts[rows]
        )


def train_linear(labelled: Labelled, seed: int, progress: Progress) -> LinearModel:
    rows, pages = _vectorised(_with_fair_urls(labelled))
    fit = _fit(pages)
    blends = _blends(pages, np.random.default_rng(seed), progress)
    # The experts' own biases pass through each blend once and for all.
    blends = {
        situation: Blend(matrix.astype(np.float32), (fit.biases.ravel() @ matrix + bias).astype(np.float32))
        for situation, (matrix, bias) in blends.items()
    }
    return LinearModel(rows, fit.tables, blends)


def _with_fair_urls(labelled: Labelled) -> Labelled:
    """Where one class has URLs and another has not, having one would be learned as a sign of the class."""
    with_url = labelled.part(row for row, example in enumerate(labelled.examples) if example.url)
    if np.all(with_url.counts >= np.maximum(FEWEST_PAGES, labelled.counts / 2)):
        return labelled
    return replace(labelled, examples=[replace(example, url="") for example in labelled.examples])


def _vectorised(labelled: Labelled) -> tuple[dict[Group, dict[str, int]], _Pages]:
    features = [features_of(example) for example in labelled.examples]
    most = min(_MOST_FEATURES, _MOST_WEIGHTS // len(labelled.classes))
    rows, matrices = {}, {}
    for group in Group:
        pages = [page.get(group, []) for page in features]
        rows[group] = {feature: row for row, feature in enumerate(commonest(pages, most))}
        matrices[group] = boolean_matrix(pages, rows[group])
    hosts = np.array([example.url and site(example.url) for example in labelled.examples], object)
    return rows, _Pages(matrices, labelled.labels, hosts)


def _fit(pages: _Pages) -> _Fit:
    with_url = pages[pages.hosts != ""]
    tables: dict[Block, Table] = {}
    biases = []
    for expert in Expert:
        seen = with_url if expert is Expert.ADDRESS and _has_every_class(with_url, pages) else pages
        scales = {block: _scales(seen, block) for block in BLOCKS if block.expert is expert}
        vectors = hstack([_vectors(seen, block, scales[block]) for block in scales], format="csr")
        planes = fit_svm(vectors, seen.labels, _COST)
        parts = np.split(planes.weights.astype(np.float32), np.cumsum([len(part) for part in scales.values()])[:-1])
        tables |= {
            block: Table(scales[block], np.ascontiguousarray(part)) for block, part in zip(scales, parts, strict=True)
        }
        biases.append(planes.bias)
    return _Fit(tables, np.array(biases))


def _has_every_class(part: _Pages, pages: _Pages) -> bool:
    return len(np.unique(part.labels)) == len(np.unique(pages.labels))


def _scales(pages: _Pages, block: Block) -> Array:
    """Rare features count more; for the subject, so do those that go with some class, or against it."""
    members = np.eye(pages.labels.max() + 1)[pages.labels]
    inside = pages.matrices[block.group].T @ members
    total = inside.sum(axis=1)
    idf = 1 + np.log((1 + len(members)) / (1 + total))
    scales = idf * _log_count_ratio(inside, members.sum(axis=0)) if block.expert is Expert.SUBJECT else np.sqrt(idf)
    # Within a fold, a feature of the held-out pages alone is as good as unknown.
    return np.where(total > 0, scales, _UNSEEN_SCALE).astype(np.float32)


def _log_count_ratio(inside: Array, sizes: Array) -> Array:
    """The largest log-ratio of a feature's frequency within a class to that outside it, smoothed towards 0."""
    outside = inside.sum(axis=1, keepdims=True) - inside
    prior = len(sizes) * sizes / sizes.sum()
    within = (inside + prior) / (sizes + 2 * prior)
    without = (outside + len(sizes) - prior) / (sizes.sum() - sizes + 2 * (len(sizes) - prior))
    found: Array = _LEAST_RATIO + np.abs(np.log(within / without)).max(axis=1)
    return found


def _vectors(pages: _Pages, block: Block, scales: Array) -> csr_matrix:
    vectors = pages.matrices[block.group].copy()
    lengths = np.sqrt(vectors @ scales**2)
    vectors.data = block.length * scales[vectors.indices] / np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def _held_out_scores(pages: _Pages, folds: Array, stage: str, progress: Progress) -> Array:
    """By page, expert and class: each page's scores from experts that were trained without its fold."""
    scores = np.zeros((len(folds), len(Expert), pages.labels.max() + 1))
    for fold in range(FOLDS):
        progress(stage, fold, FOLDS)
        if (held := folds == fold).any():
            fit, unseen = _fit(pages[~held]), pages[held]
            scores[held] = fit.biases
            for block, table in fit.tables.items():
                scores[held, block.expert] += _vectors(unseen, block, table.scales) @ table.weights
    progress(stage, FOLDS, FOLDS)
    return scores


def _blends(pages: _Pages, random: np.random.Generator, progress: Progress) -> dict[Situation, Blend]:
    scores = _held_out_scores(pages, random_folds(pages.labels, random), "Validating on held-out pages", progress)
    blends = dict.fromkeys(Situation, _blend(scores, pages.labels, _WORD_EXPERTS))
    if not (with_url := pages.hosts != "").any():
        return blends
    blends[Situation.KNOWN_HOST] = _blend(scores[with_url], pages.labels[with_url], list(Expert))
    addressed = pages[with_url]
    folds = folds_by_host(addressed.labels, list(addressed.hosts))
    if _is_spread(addressed.labels, folds):  # or else nothing shows what a URL is worth elsewhere, and it is ignored
        scores = _held_out_scores(addressed, folds, "Validating on held-out hosts", progress)
        blends[Situation.NEW_HOST] = _blend(scores, addressed.labels, list(Expert))
    return blends


def _is_spread(labels: Array, folds: Array) -> bool:
    """Whether each class keeps most of its pages whichever fold is held out."""
    counts = np.bincount(labels)
    return all(np.all(np.bincount(labels[folds == fold], minlength=len(counts)) <= counts / 2) for fold in range(FOLDS))


def _blend(scores: Array, labels: Array, experts: list[Expert]) -> Blend:
    classes = scores.shape[2]
    weights, bias = calibrate(scores[:, experts], labels)
    matrix = np.zeros((len(Expert), classes, classes))
    matrix[experts] = weights.reshape(-1, classes, classes)
    return Blend(matrix.reshape(-1, classes), bias)
