import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

from kgcrawl.classifier.network import Layer, encode
from kgcrawl.classifier.network_training import BoltzmannMachine, batches, gradients
from kgcrawl.classifier.recipe import Recipe
from kgcrawl.classifier.training import train
from tests.classifier.corpus import CHINESE, TOPICS, labelled


def test_a_boltzmann_machine_completes_the_patterns_it_has_seen():
    random = np.random.default_rng(0)
    patterns = np.kron(np.eye(4), np.ones(10)).astype(np.float32)
    pages = csr_matrix(patterns[random.integers(4, size=200)] * (random.random((200, 40)) < 0.9))
    machine = BoltzmannMachine(pages, 12, random)
    partial = patterns * (np.arange(40) % 10 < 7)

    def completed():
        return machine.reconstruct(encode(partial, [machine.layer])) > 0.5

    assert not completed().any()
    for rows in batches(200, 400, random):
        machine.learn(pages[rows])
    assert np.array_equal(completed(), patterns)


def test_back_propagation_gives_the_slope_of_the_loss():
    random = np.random.default_rng(0)
    stack = [Layer(random.normal(size=shape), random.normal(size=shape[1])) for shape in ((6, 5), (5, 4), (4, 3))]
    inputs, labels = csr_matrix(random.integers(2, size=(8, 6)).astype(float)), random.integers(3, size=8)

    def loss():
        return -log_softmax(stack[-1].sums(encode(inputs, stack[:-1])), axis=1)[np.arange(8), labels].mean()

    for layer, gradient in zip(stack, gradients(stack, inputs, labels, np.ones), strict=True):
        for numbers, slopes in zip(layer, gradient, strict=True):
            for place in np.ndindex(numbers.shape):
                before = loss()
                numbers[place] += 1e-7
                assert (loss() - before) / 1e-7 == pytest.approx(slopes[place], abs=1e-5)
                numbers[place] -= 1e-7


def test_the_default_network_reads_both_languages_and_ends_at_102_features():
    pages = labelled(10, topics=TOPICS | CHINESE)
    classifier = train(pages, Recipe("dbn"))
    assert {"足球", "violin"} <= classifier.model.rows.keys()
    assert classifier.model.svm.weights.shape == (102, 5)
    for page in pages.examples[::10]:
        assert classifier.probabilities(page).argmax() == pages.examples.index(page) // 10
