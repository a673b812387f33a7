"""Algorithm 1: project on the top k eigenvectors, then ClusterByDistance."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lowrank_audit.paper import InputError
from lowrank_audit.sbm.eigen import largest_eigenpairs
from lowrank_audit.sbm.kernels import distances, linkage
from lowrank_audit.sbm.kernels.kmeans import kmeans
from lowrank_audit.sbm.kernels.matvec import multiplier
from lowrank_audit.sbm.model import Seed
from lowrank_audit.sbm.partitions import by_first_appearance

METHODS = ("mst", "threshold", "kmeans", "normalized")
LARGEST_GUESS = 64


class Embedding(NamedTuple):
    values: np.ndarray  # Λ: the k largest eigenvalues by value, largest first
    vectors: np.ndarray  # V: n × k, orthonormal columns
    points: np.ndarray  # VΛ: its rows are as far apart as the paper's ρ(u) = P Ĝᵤ


def embed(adjacency: Any, k: int, rng: Seed = None) -> Embedding:
    """Embed the vertices of a symmetric matrix, sparse or dense. Symmetry is taken on trust.

    >>> embed([[0, 1, 0], [1, 0, 1], [0, 1, 0]], 1).values.round(4).tolist()
    [1.4142]
    """
    adjacency = _as_csr(adjacency)
    n = adjacency.shape[0]
    check_k(k, n)
    values, vectors = largest_eigenpairs(multiplier(adjacency), n, k, np.random.default_rng(rng))
    return Embedding(values, vectors, vectors * values)


def cluster_points(
    points: ArrayLike, k: int, method: str, rng: Seed = None, delta: float | None = None
) -> np.ndarray:
    """Cluster the rows of `points`, numbering the clusters by first appearance.

    `mst` removes the k − 1 heaviest edges of the Euclidean minimum spanning tree. `threshold`
    joins points closer than Δ/2, and may find any number of clusters. `kmeans` and `normalized`
    (unit rows, then k-means) are no part of the paper.

    >>> cluster_points([[0], [0], [1], [1]], 2, "mst").tolist()
    [0, 0, 1, 1]
    """
    check_method(method, delta)
    points = _as_points(points)
    check_k(k, len(points))
    if k == len(points) and method != "threshold":
        return np.arange(k)  # every vertex is its own cluster, even if two share a point
    if method == "mst":
        labels = linkage.cut_tree(points, k)
    elif method == "threshold":
        assert delta is not None
        labels = linkage.components(points, k, delta / 2)
    elif method == "kmeans":
        labels = kmeans(points, k, np.random.default_rng(rng))
    else:
        labels = kmeans(_unit_rows(points), k, np.random.default_rng(rng), thorough=True)
    return by_first_appearance(labels)


def guess_k(adjacency: Any, rng: Seed = None, largest: int = LARGEST_GUESS) -> int:
    """Count the eigenvalues that stand clear of the noise: from 1 up to `largest`.

    With even degrees the bar is the edge of the bulk, about 2σ√n. A hub would pass that bar by its
    degree alone, so each vertex has its own, r + (dᵤ − 1)/r, where r² is the mean number of other
    edges at the end of an edge. This counts the negative eigenvalues of the Bethe Hessian (Saade,
    Krzakala and Zdeborová, 2014). Weights enter by their squares, as variances do.
    """
    adjacency = _as_csr(adjacency)
    n = adjacency.shape[0]
    scales = 1 / np.sqrt(_noise_bars(adjacency))
    multiply = multiplier(adjacency)
    rng = np.random.default_rng(rng)

    def scaled(x: np.ndarray) -> np.ndarray:
        return (scales * multiply((scales * x.T).T).T).T

    k, largest = 8, min(largest, n)
    while True:
        k = min(k, largest)
        values = largest_eigenpairs(scaled, n, k, rng, tolerance=1e-3, floor=0.99)[0]
        count = int((values > 1 - 1e-9).sum())
        if count < k or k == largest:
            return max(count, 1)
        k *= 2


def extreme_distances(points: ArrayLike, labels: ArrayLike) -> tuple[float, float]:
    """The largest distance inside a cluster (0 if none) and the smallest across (∞ if none)."""
    groups = _grouped(points, labels)
    return distances.largest_inside(groups), distances.smallest_across(groups)


def is_clear_cut(points: ArrayLike, labels: ArrayLike, delta: float) -> bool:
    """Whether all distances are at most Δ/4 inside clusters and at least Δ across."""
    groups = _grouped(points, labels)
    return (
        distances.largest_inside(groups, enough=delta / 4) <= delta / 4
        and distances.smallest_across(groups, enough=delta) >= delta
    )


def check_k(k: int, n: int) -> None:
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or not 1 <= k <= n:
        raise InputError(
            f"cannot form k = {k} clusters from n = {n} vertices: "
            "k must be a whole number from 1 to n"
        )


def check_method(method: str, delta: float | None) -> None:
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if method == "threshold" and (delta is None or not 0 < delta < math.inf):
        raise InputError(f"the threshold method needs a finite delta above 0, not {delta}")


def _as_csr(adjacency: Any) -> sparse.csr_array:
    adjacency = sparse.csr_array(adjacency, dtype=float)
    if adjacency.ndim != 2 or adjacency.shape[0] != adjacency.shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {adjacency.shape}")
    size = np.abs([adjacency.data.min(initial=0), adjacency.data.max(initial=0)]).max()
    if size == 0:
        raise InputError("the graph has no edges")
    if not np.isfinite(size):
        raise InputError("the adjacency matrix holds NaN or inf")
    if not 1e-60 < size < 1e60:
        raise InputError(f"the largest weight is {size:g}: rescale it to between 1e-60 and 1e60")
    return adjacency


def _as_points(points: ArrayLike) -> np.ndarray:
    points = np.asarray(points, dtype=float)
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2 or not points.size or not np.isfinite(points).all():
        raise InputError("points must be a table of finite numbers, with a row for each vertex")
    return np.ascontiguousarray(points)


def _grouped(points: ArrayLike, labels: ArrayLike) -> distances.Groups:
    points, labels = _as_points(points), np.asarray(labels)
    if labels.shape != (len(points),):
        raise InputError(f"there are {len(points)} points but {labels.size} labels")
    return distances.group(points, labels)


def _unit_rows(points: np.ndarray) -> np.ndarray:
    """A row that is zero but for the solver's error has no direction, and stays at the origin."""
    norms = np.linalg.norm(points, axis=1, keepdims=True)
    return np.divide(points, norms, out=np.zeros_like(points), where=norms > 1e-9 * norms.max())


def _noise_bars(adjacency: sparse.csr_array) -> np.ndarray:
    n = adjacency.shape[0]
    squares = adjacency.data**2
    pattern = (adjacency.indices, adjacency.indptr)
    energies = sparse.csr_array((squares, *pattern), shape=(n, n)) @ np.ones(n)
    total = energies.sum()
    edge = float(np.einsum("i,i", squares, squares)) / total
    # In a dense graph part of each row's energy is its mean, not noise. The allowance keeps the bar
    # above the fluctuations of the bulk's edge, which are of order n^(−2/3).
    noise_share = 1 - ((adjacency @ np.ones(n)) ** 2).sum() / n / total
    share = min(1.0, noise_share * (1 + 3 * n ** (-2 / 3)) ** 2)
    r2 = max(share * (energies**2).sum() / total - edge, edge)
    return (r2 + np.maximum(share * energies - edge, 0)) / math.sqrt(r2)
