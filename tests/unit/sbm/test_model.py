"""Sampling graphs from the block model, their mean and noise, and comparing partitions."""

import numpy as np
import pytest
from scipy import sparse

from lowrank_audit.base.errors import InputError
from lowrank_audit.sbm import model
from lowrank_audit.sbm.kernels import sampler
from lowrank_audit.sbm.operators import Noise, mean_matrix
from lowrank_audit.sbm.partitions import same_partition

TABLE = np.array([[0.7, 0.1, 0.0], [0.1, 1.0, 0.3], [0.0, 0.3, 0.05]])
LABELS = np.array([2, 0, 1, 0, 2, 2, 1, 0, 2])


@pytest.mark.parametrize(
    ("table", "weights"),
    [
        (np.where(np.eye(3), 0.6, 0.2), None),
        (TABLE, None),
        (TABLE, np.array([3.0, 0.6, 0.4, 1.0, 0.0, 1.9, 1.3, 0.9, 1.1])),
    ],
)
def test_pairs_are_independent_with_the_stated_probabilities(table, weights):
    rng = np.random.default_rng(0)
    draws = 2000
    upper = np.triu_indices(len(LABELS))
    w = np.ones(len(LABELS)) if weights is None else weights
    chance = np.minimum(1, np.outer(w, w) * table[np.ix_(LABELS, LABELS)])[upper]
    sampled = np.array(
        [model.sample_blocks(LABELS, table, rng, weights).toarray()[upper] for _ in range(draws)]
    )
    random = (chance > 0) & (chance < 1)
    assert (sampled[:, ~random] == chance[~random]).all()
    z = (sampled - chance)[:, random] / np.sqrt(chance * (1 - chance))[random]
    assert np.abs(z.mean(axis=0)).max() < 5 / np.sqrt(draws)
    correlations = np.triu(z.T @ z / draws, 1)
    assert np.abs(correlations).max() < 6 / np.sqrt(draws)


def test_a_large_sparse_graph_has_the_right_sizes_edges_and_order():
    n, k, p, q = 200_000, 4, 4e-5, 2e-6
    adjacency, labels = model.sample_sbm(n, k, p, q, 0)
    sizes = np.bincount(labels)
    assert np.abs(sizes - n / k).max() < 5 * np.sqrt(n / k)
    assert abs((labels[1:] == labels[:-1]).sum() - n / k) < 5 * np.sqrt(n / k)
    upper = sparse.triu(adjacency, format="coo")
    inside = (labels[upper.row] == labels[upper.col]).sum()
    pairs_inside = (sizes * (sizes + 1) / 2).sum()
    pairs_across = n * (n + 1) / 2 - pairs_inside
    for count, mean in [(inside, pairs_inside * p), (upper.nnz - inside, pairs_across * q)]:
        assert abs(count - mean) < 5 * np.sqrt(mean)
    rebuilt = sparse.csr_array((adjacency.data, adjacency.indices, adjacency.indptr), shape=(n, n))
    assert rebuilt.has_canonical_format
    assert (adjacency != adjacency.T).nnz == 0


def test_a_seed_or_its_generator_fixes_the_graph():
    def graph(seed):
        adjacency, _ = model.sample_sbm(80, 3, 0.4, 0.1, seed)
        return adjacency.toarray()

    assert (graph(3) == graph(np.random.default_rng(3))).all()
    assert (graph(3) != graph(4)).any()


def test_a_vanishing_probability_gives_no_edge_and_a_certain_one_a_loop():
    assert model.sample_sbm(50, 2, 1e-320, 0, 0)[0].nnz == 0
    assert model.sample_sbm(1, 1, 1, 0, 0)[0].toarray().tolist() == [[1]]


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ((0, 1, 0.5, 0.1), "n must"),
        ((10.5, 2, 0.5, 0.1), "n must"),
        ((1e12, 2, 0.5, 0.1), "n must"),
        ((5, 6, 0.5, 0.1), "k must"),
        ((5, 2, np.nan, 0.1), "p must"),
        ((5, 2, 0.5, 0.5), "q must"),
    ],
)
def test_a_bad_setting_is_named(setting, named):
    with pytest.raises(InputError, match=named):
        model.sample_sbm(*setting, 0)


@pytest.mark.parametrize(
    ("labels", "table", "weights"),
    [
        ([0, 3], TABLE, None),
        ([0, 1], np.triu(TABLE), None),
        ([0, 1], 2 * TABLE, None),
        ([0, 1], TABLE, [1, -1]),
    ],
)
def test_bad_blocks_are_refused(labels, table, weights):
    with pytest.raises(InputError):
        model.sample_blocks(labels, table, 0, weights)


def test_mean_and_noise_match_the_dense_matrices():
    adjacency, labels = model.sample_sbm(90, 4, 0.5, 0.2, 0)
    g = np.where(labels[:, None] == labels, 0.5, 0.2)
    mean = mean_matrix(labels, 4, 0.5, 0.2)
    x = np.random.default_rng(0).standard_normal((90, 3))
    for operator, dense in [(mean, g), (Noise(adjacency, mean), adjacency.toarray() - g)]:
        np.testing.assert_allclose(operator @ x, dense @ x, atol=1e-12)
        np.testing.assert_allclose(operator @ x[:, 0], dense @ x[:, 0], atol=1e-12)
        np.testing.assert_allclose(operator.columns([7, 2]), dense[:, [7, 2]])
    np.testing.assert_array_equal(mean.distinct_columns()[:, labels], g)


def test_same_partition_sees_merges_and_splits():
    assert same_partition(["b", "a", "b"], [0, 7, 0])
    assert not same_partition([0, 0, 1], [0, 0, 0])
    assert not same_partition([0, 0, 1], [0, 2, 1])


def test_the_graph_does_not_depend_on_how_many_numbers_are_drawn_at_a_time(monkeypatch):
    whole = model.sample_sbm(200, 3, 0.5, 0.1, 0)[0]
    monkeypatch.setattr(sampler, "_DRAWS_PER_BATCH", 7)
    assert (model.sample_sbm(200, 3, 0.5, 0.1, 0)[0] != whole).nnz == 0
