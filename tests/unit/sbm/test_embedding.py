"""The embedding and the guess of k."""

import re

import networkx as nx
import numpy as np
import pytest
from running import ROOT
from scipy import sparse
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits

from lowrank_audit.base.errors import InputError
from lowrank_audit.sbm import eigen
from lowrank_audit.sbm.algorithm import cluster_points, embed, guess_k
from lowrank_audit.sbm.model import sample_blocks, sample_sbm
from lowrank_audit.sbm.operators import Noise, mean_matrix
from lowrank_audit.sbm.partitions import same_partition

GRAPHS = ROOT.parent / "shared" / "data" / "graphs"


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, dtype=float)


@pytest.mark.parametrize(
    ("n", "k", "p", "q"), [(60, 3, 0.6, 0.1), (400, 4, 0.5, 0.1), (400, 12, 0.12, 0.1)]
)
def test_distances_are_those_of_the_projected_columns(n, k, p, q):
    adjacency = sample_sbm(n, k, p, q, 0)[0]
    values, vectors = np.linalg.eigh(adjacency.toarray())
    rho = vectors[:, -k:] @ vectors[:, -k:].T @ adjacency.toarray()
    embedding = embed(adjacency, k, 0)
    np.testing.assert_allclose(embedding.values, values[::-1][:k], rtol=1e-12)
    np.testing.assert_allclose(pdist(embedding.points), pdist(rho.T), atol=1e-7)


@pytest.mark.parametrize(
    ("graph", "k"),
    [
        (sparse.block_diag([matrix(nx.path_graph(20))] * 3), 3),
        (sparse.block_diag([matrix(nx.path_graph(70))] * 3), 3),
        (sparse.block_diag([sample_sbm(60, 2, 0.5, 0.1, 0)[0]] * 5), 7),
        (sparse.block_diag([matrix(nx.complete_graph(3))] * 90), 6),
        (matrix(nx.cycle_graph(200)), 5),
        (matrix(nx.hypercube_graph(8)), 10),
        (matrix(nx.complete_graph(200)), 4),
        (matrix(nx.star_graph(200)), 3),
        (matrix(nx.ring_of_cliques(20, 10)), 9),
        (-1e-9 * matrix(nx.grid_2d_graph(15, 15)), 6),
    ],
)
def test_repeated_eigenvalues_are_all_found(graph, k):
    expected = np.linalg.eigvalsh(graph.toarray())[::-1]
    norm = np.abs(expected).max()
    for seed in range(4):
        values, vectors, points = embed(graph, k, seed)
        np.testing.assert_allclose(values, expected[:k], atol=1e-9 * norm)
        np.testing.assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-10)
        np.testing.assert_allclose(graph @ vectors, points, atol=1e-9 * norm)


def test_three_paths_share_their_eigenvalue():
    paths = sparse.block_diag([matrix(nx.path_graph(20))] * 3)
    assert embed(paths, 3).values.round(4).tolist() == [1.9777] * 3


def test_output_is_identical_for_a_seed_on_any_number_of_threads():
    adjacency = sample_sbm(20_000, 3, 0.006, 0.0005, 0)[0]
    runs = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            runs.append(embed(adjacency, 3, 5).points)
    np.testing.assert_array_equal(*runs)


def test_a_search_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(eigen, "_MAX_STEPS", 50)
    with pytest.raises(InputError, match="too close"):
        embed(matrix(nx.path_graph(1000)), 2, 0)


def test_the_norm_of_the_noise_operator_matches_the_dense_norm():
    adjacency, labels = sample_sbm(300, 2, 0.5, 0.1, 0)
    noise = Noise(adjacency, mean_matrix(labels, 2, 0.5, 0.1))
    norm = eigen.spectral_norm(noise.__matmul__, 300, np.random.default_rng(0))
    assert norm == pytest.approx(np.linalg.norm(noise @ np.eye(300), 2), rel=1e-8)


@pytest.mark.parametrize(
    ("k", "p", "recovers"), [(2, 0.08, False), (2, 0.18, True), (5, 0.12, False), (5, 0.3, True)]
)
def test_recovery_fails_below_the_transition_and_succeeds_above(k, p, recovers):
    for seed in range(3):
        adjacency, labels = sample_sbm(1000, k, p, 0.05, seed)
        points = embed(adjacency, k, seed).points
        delta = 0.8 * (p - 0.05) * (1000 / k) ** 0.5
        for method in ("mst", "threshold", "kmeans"):
            assert (
                same_partition(cluster_points(points, k, method, seed, delta), labels) == recovers
            )


@pytest.mark.parametrize(
    ("n", "k", "p", "q"),
    [
        (500, 1, 0.3, 0),
        (600, 5, 0.3, 0.05),
        (800, 2, 0.9, 0.78),
        (90, 3, 1, 0),
        (900, 9, 0.5, 0.05),
    ],
)
def test_k_is_guessed_on_the_model(n, k, p, q):
    assert [guess_k(sample_sbm(n, k, p, q, seed)[0], seed) for seed in range(3)] == [k] * 3


def test_k_is_guessed_despite_hubs_weights_and_their_unit():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=900)
    propensities = 0.4 + rng.pareto(2.5, 900)
    adjacency = sample_blocks(labels, np.where(np.eye(3), 0.12, 0.01), rng, propensities)
    upper = sparse.triu(adjacency, 1, format="csr")
    upper.data = rng.exponential(size=upper.nnz)
    weighted = upper + upper.T
    graphs = (adjacency, weighted, 1e-6 * weighted, 1e6 * weighted)
    assert [guess_k(graph, rng) for graph in graphs] == [3] * 4


@pytest.mark.skipif(not GRAPHS.exists(), reason="the public graphs are not in this checkout")
@pytest.mark.parametrize(("name", "low", "high"), [("football", 10, 12), ("polbooks", 2, 3)])
def test_k_is_guessed_on_real_graphs(name, low, high):
    edges = re.findall(r"source (\d+)\s+target (\d+)", (GRAPHS / f"{name}.gml").read_text())
    assert low <= guess_k(matrix(nx.Graph(edges)), 0) <= high
