"""Beyond the symmetric model: three methods on one graph, made uneven in one way at a time."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from lowrank_audit.explore.strength import probability_at
from lowrank_audit.explore.unevenness import measure
from lowrank_audit.paper import Cost, Rows, Trial, experiment
from lowrank_audit.sbm.algorithm import cluster_points, embed
from lowrank_audit.sbm.model import sample_blocks

METHODS = ("mst", "kmeans", "normalized")


def uneven_graph(
    n: int, k: int, p: float, q: float, kind: str, level: float, rng: np.random.Generator
) -> tuple[sparse.csr_array, np.ndarray]:
    """A graph and its clusters, with the mean size, the mean p and the mean propensity kept.

    Sizes, or the p of the clusters, rise geometrically to `level` times the smallest. For degrees,
    the propensities are log-normal, and `level` is their coefficient of variation.
    """
    rising = np.geomspace(1, level, k)
    rising /= rising.mean()
    shares = rising if kind == "sizes" else np.ones(k)
    sizes = np.maximum(np.round(shares * n / k).astype(int), 1)
    sizes[-1] += n - sizes.sum()
    probabilities = np.full((k, k), q)
    np.fill_diagonal(probabilities, np.minimum(p * rising, 1) if kind == "densities" else p)
    propensities = None
    if kind == "degrees":
        propensities = rng.lognormal(0, math.sqrt(math.log1p(level**2)), n)
        propensities /= propensities.mean()
    labels = np.repeat(np.arange(k), sizes)
    return sample_blocks(labels, probabilities, rng, propensities), labels


def accuracy(found: np.ndarray, labels: np.ndarray) -> float:
    """The share of a true cluster that is placed right, averaged over clusters, at the best naming.

    A small cluster counts as much as a large one, and one label for everybody scores 1/k.

    >>> accuracy(np.array([1, 1, 1, 1, 1, 0]), np.array([0, 0, 0, 0, 1, 1]))
    0.75
    """
    from scipy.optimize import linear_sum_assignment

    k = int(max(labels.max(), found.max())) + 1
    counts = np.bincount(labels * k + found, minlength=k * k).reshape(k, k)[: labels.max() + 1]
    shares = counts / counts.sum(axis=1, keepdims=True)
    return float(shares[linear_sum_assignment(shares, maximize=True)].mean())


def _cost(n: int, k: int, signal: float, q_over_p: float, **_: Any) -> Cost:
    entries = n * n * probability_at(signal, n, k, q_over_p) * (1 + (k - 1) * q_over_p) / k
    return Cost(0.01 + 1e-7 * entries + 3e-6 * n * k, 150e-6 * entries + 1e-4 * n * (k + 10))


@experiment(cost=_cost)
def uneven(
    trial: Trial, n: int, k: int, signal: float, q_over_p: float, kind: str, level: float
) -> Rows:
    """Each method's accuracy. Were it even, the graph would be at `signal` times the limit."""
    rng = trial.rng(n=n, k=k, signal=signal, kind=kind, level=level)
    p = probability_at(signal, n, k, q_over_p)
    adjacency, labels = uneven_graph(n, k, p, p * q_over_p, kind, level, rng)
    points = embed(adjacency, k, rng).points
    return {
        "method": METHODS,
        "accuracy": [accuracy(cluster_points(points, k, name, rng), labels) for name in METHODS],
        "statistic": measure(adjacency, labels)[kind],
    }
