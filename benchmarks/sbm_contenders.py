"""The timed work of the block-model benchmarks.

Both environments import this file, so each contender imports its own library.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

N, K, P, Q = 100_000, 10, 0.008, 0.0003
# The scale check keeps the mean degree at 100, of which 80 is inside the cluster.
SCALE_N = 1_000_000
INSIDE = 80
ACROSS = 20

Run = Callable[[], Any]
Summarised = tuple[Run, Callable[[Any], np.ndarray]]


def _graph(folder: Path) -> sparse.csr_matrix:
    return sparse.csr_matrix(sparse.load_npz(folder / "graph.npz"))


def _then_kmeans(embed: Run) -> Run:
    from sklearn.cluster import KMeans

    return lambda: KMeans(K, random_state=0).fit_predict(embed())


def cluster_ours(folder: Path) -> Run:
    from lowrank_audit import VanillaSVD

    graph = _graph(folder)
    return lambda: VanillaSVD(K, "mst", random_state=0).fit_predict(graph)


def cluster_eigsh(folder: Path) -> Run:
    from scipy.sparse.linalg import eigsh

    graph = _graph(folder)
    start = np.random.default_rng(0).standard_normal(N)
    return _then_kmeans(lambda: np.multiply(*eigsh(graph, K, which="LA", v0=start)))


def cluster_scikit_network(folder: Path) -> Run:
    from sknetwork.embedding import SVD

    graph = _graph(folder)
    return _then_kmeans(lambda: SVD(K).fit_transform(graph))


def cluster_truncated_svd(folder: Path) -> Run:
    from sklearn.decomposition import TruncatedSVD

    graph = _graph(folder)
    return _then_kmeans(lambda: TruncatedSVD(K, random_state=0).fit_transform(graph))


def cluster_spectral(folder: Path) -> Run:
    from sklearn.cluster import SpectralClustering

    graph = _graph(folder)
    # The default solver factorises the Laplacian, which fills in at this size.
    model = SpectralClustering(
        K, affinity="precomputed", eigen_solver="lobpcg", assign_labels="cluster_qr", random_state=0
    )
    return lambda: model.fit_predict(graph)


def cluster_graspologic(folder: Path) -> Run:
    from graspologic.embed import AdjacencySpectralEmbed

    graph = sparse.csr_array(_graph(folder))
    model = AdjacencySpectralEmbed(K, check_lcc=False, diag_aug=False, svd_seed=0)
    return _then_kmeans(lambda: model.fit_transform(graph))


def _edge_counts(u: np.ndarray, v: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The edges inside and across clusters, then the pairs that could have been."""
    sizes = np.bincount(labels)
    inside = (labels[u] == labels[v]).sum()
    pairs = (sizes * (sizes + 1) // 2).sum()
    return np.array([[inside, len(u) - inside], [pairs, N * (N + 1) // 2 - pairs]])


def sample_ours(folder: Path) -> Summarised:
    from lowrank_audit.sbm.model import sample_sbm

    def summarise(drawn: tuple[sparse.csr_array, np.ndarray]) -> np.ndarray:
        graph, labels = drawn
        upper = sparse.triu(graph, format="coo")
        return _edge_counts(upper.row, upper.col, labels)

    return lambda: sample_sbm(N, K, P, Q, 0), summarise


def sample_igraph(folder: Path) -> Summarised:
    """Only igraph's sampler is timed: it neither shuffles the vertices nor builds a CSR matrix."""
    import random

    import igraph

    random.seed(0)
    sizes = np.bincount(np.random.default_rng(0).integers(K, size=N))
    table = np.where(np.eye(K), P, Q).tolist()

    def summarise(graph: Any) -> np.ndarray:
        u, v = np.array(graph.get_edgelist()).T
        return _edge_counts(u, v, np.repeat(np.arange(K), sizes))

    return lambda: igraph.Graph.SBM(table, sizes.tolist(), allowed_edge_types="loops"), summarise


def _at_scale(n: int) -> tuple[sparse.csr_array, np.ndarray]:
    from lowrank_audit import sample_sbm

    return sample_sbm(n, K, INSIDE * K / n, ACROSS * K / (K - 1) / n, 0)


def prefetching(folder: Path) -> Summarised:
    return lambda: _at_scale(SCALE_N), lambda drawn: drawn[0].indices[::100]


def not_prefetching(folder: Path) -> Summarised:
    import plain_loops

    from lowrank_audit.sbm.kernels import sampler

    sampler._mirror = plain_loops.mirror
    return prefetching(folder)


def _kmeans(graphs: list[Any], k: int, ours: bool) -> Summarised:
    """Ours stops once three starts agree, so three starts are the least that it makes."""
    from sklearn.cluster import KMeans

    from lowrank_audit.sbm.algorithm import cluster_points, embed
    from lowrank_audit.sbm.partitions import by_first_appearance

    def cluster(points: np.ndarray) -> np.ndarray:
        if ours:
            return cluster_points(points, k, "kmeans", 0)
        return KMeans(k, n_init=3, random_state=0).fit_predict(points)

    embedded = [embed(graph, k, 0).points for graph in graphs]
    return (
        lambda: list(map(cluster, embedded)),
        lambda partitions: np.array([by_first_appearance(labels) for labels in partitions]),
    )


def _small_graphs() -> list[Any]:
    from lowrank_audit import sample_sbm

    return [sample_sbm(500, 3, 0.3, 0.1, seed)[0] for seed in range(100)]


def small_kmeans_ours(folder: Path) -> Summarised:
    return _kmeans(_small_graphs(), 3, ours=True)


def small_kmeans_theirs(folder: Path) -> Summarised:
    return _kmeans(_small_graphs(), 3, ours=False)


def large_kmeans_ours(folder: Path) -> Summarised:
    return _kmeans([_graph(folder)], K, ours=True)


def large_kmeans_theirs(folder: Path) -> Summarised:
    return _kmeans([_graph(folder)], K, ours=False)


def _sample_and_cluster(n: int) -> Run:
    from lowrank_audit import VanillaSVD

    def run(n: int) -> np.ndarray:
        graph, truth = _at_scale(n)
        return np.stack([truth, VanillaSVD(K, "mst", random_state=0).fit_predict(graph)])

    run(5000)
    return lambda: run(n)


def scale_tenth(folder: Path) -> Run:
    return _sample_and_cluster(SCALE_N // 10)


def scale_full(folder: Path) -> Run:
    return _sample_and_cluster(SCALE_N)
