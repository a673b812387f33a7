"""The fast products with a 0/1 adjacency matrix, against NumPy's and SciPy's."""

import gc
import weakref

import numpy as np
import pytest
from scipy import sparse

from lowrank_audit.sbm.kernels.matvec import multiplier
from lowrank_audit.sbm.model import sample_sbm


@pytest.mark.parametrize("shape", [(90,), (90, 1), (90, 8), (90, 9), (90, 0)])
def test_any_number_of_columns_gives_the_dense_product(shape):
    adjacency = sample_sbm(90, 3, 0.3, 0.02, 0)[0]
    x = np.random.default_rng(0).standard_normal(shape)
    np.testing.assert_allclose(multiplier(adjacency)(x), adjacency.toarray() @ x, atol=1e-12)


@pytest.mark.parametrize("density", [0.05, 0.2, 0.9, 1])
@pytest.mark.parametrize("shape", [(1, 1), (7, 7), (64, 64), (65, 65), (30, 200), (200, 30)])
def test_sparse_and_dense_patterns_give_the_dense_product(shape, density):
    rng = np.random.default_rng(0)
    dense = (rng.random(shape) < density).astype(float)
    x = rng.standard_normal(shape[1])
    np.testing.assert_allclose(multiplier(sparse.csr_array(dense))(x), dense @ x, atol=1e-12)


@pytest.mark.parametrize(("n", "degree"), [(1, 1), (50, 2), (7001, 120), (70_000, 3)])
def test_sorted_unsorted_and_weighted_graphs_give_scipys_product(n, degree):
    rng = np.random.default_rng(0)
    adjacency, _ = sample_sbm(n, 1, degree / n, 0, rng)
    x = rng.standard_normal(n)
    unsorted = adjacency[:, rng.permutation(n)]
    for matrix in (adjacency, unsorted, 2.5 * adjacency):
        np.testing.assert_allclose(multiplier(matrix)(x), matrix @ x, atol=1e-11)


def test_an_entry_stored_twice_counts_twice():
    twice = sparse.csr_array((np.ones(3), [1, 1, 0], [0, 2, 3]), shape=(2, 2))
    assert multiplier(twice)(np.array([1.0, 10.0])).tolist() == [20, 1]


def test_a_graph_is_freed_without_waiting_for_the_collector():
    adjacency = sample_sbm(90, 3, 0.3, 0.02, 0)[0]
    alive = weakref.ref(adjacency)
    multiply = multiplier(adjacency)
    gc.disable()
    try:
        multiply(np.ones((90, 2)))
        del adjacency, multiply
        assert alive() is None
    finally:
        gc.enable()
