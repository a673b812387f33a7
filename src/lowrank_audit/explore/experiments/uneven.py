"""Simulation for the study "Beyond the symmetric model", about spectral clustering.

A trial draws a block model whose cluster sizes, cluster densities or degrees are uneven, and scores
three ways of clustering its embedding, which is the point that the spectral algorithm gives each
vertex. `tables/uneven.py` finds the level at which each way starts to fail.

A level is a degree of unevenness, which `uneven_graph` defines for each kind. The graph has n
vertices in k clusters. An edge has the probability p inside a cluster and q across two, and
`q_over_p` is q/p. The signal is the strength of the clusters, in multiples of the least at which
exact recovery is possible (`strength.py`). The `simulate` stage calls `uneven` once for each trial.
"""

import math
from typing import Any

import numpy as np
from scipy import sparse

from lowrank_audit.explore.strength import probability_at
from lowrank_audit.explore.unevenness import measure
from lowrank_audit.paper import Cost, Rows, Trial, experiment
from lowrank_audit.sbm.algorithm import cluster_points, embed
from lowrank_audit.sbm.model import sample_blocks

# These cut the minimum spanning tree, run k-means, and run k-means on points scaled to length 1.
METHODS = ("mst", "kmeans", "normalized")


def uneven_graph(
    n: int, k: int, p: float, q: float, kind: str, level: float, rng: np.random.Generator
) -> tuple[sparse.csr_array, np.ndarray]:
    """A graph and its true clusters, made uneven in one way with the averages kept.

    For the kinds "sizes" and "densities", the clusters' sizes or their p rise geometrically to
    `level` times the smallest. For "degrees", each vertex has a log-normal propensity to form
    edges, and `level` is the propensities' coefficient of variation.
    """
    factors = np.geomspace(1, level, k)
    factors /= factors.mean()

    size_factors = factors if kind == "sizes" else np.ones(k)
    sizes = np.maximum(np.round(size_factors * n / k).astype(int), 1)
    sizes[-1] += n - sizes.sum()  # The last cluster absorbs the rounding.
    labels = np.repeat(np.arange(k), sizes)

    probabilities = np.full((k, k), q)
    p_inside = np.minimum(p * factors, 1) if kind == "densities" else p
    np.fill_diagonal(probabilities, p_inside)

    propensities = None
    if kind == "degrees":
        # A log-normal variable whose logarithm has the variance s² has the coefficient of variation
        # √(exp(s²) − 1).
        propensities = rng.lognormal(0, math.sqrt(math.log1p(level**2)), n)
        propensities /= propensities.mean()
    return sample_blocks(labels, probabilities, rng, propensities), labels


def accuracy(predicted: np.ndarray, labels: np.ndarray) -> float:
    """Balanced accuracy, under the best matching of predicted clusters to true ones.

    A small cluster counts as much as a large one, and one label for everybody scores 1/k.

    >>> accuracy(np.array([1, 1, 1, 1, 1, 0]), np.array([0, 0, 0, 0, 1, 1]))
    0.75
    """
    from scipy.optimize import linear_sum_assignment

    k = int(max(labels.max(), predicted.max())) + 1
    # The confusion matrix has a row for each true cluster and a column for each predicted one.
    confusion = np.bincount(labels * k + predicted, minlength=k * k).reshape(k, k)
    confusion = confusion[: labels.max() + 1]
    shares = confusion / confusion.sum(axis=1, keepdims=True)
    best_matching = linear_sum_assignment(shares, maximize=True)
    return float(shares[best_matching].mean())


def _cost(n: int, k: int, signal: float, q_over_p: float, **_: Any) -> Cost:
    """A rough estimate for planning. Its constants affect no result."""
    entries = n * n * probability_at(signal, n, k, q_over_p) * (1 + (k - 1) * q_over_p) / k
    seconds = 0.01 + 1e-7 * entries + 3e-6 * n * k
    megabytes = 150e-6 * entries + 1e-4 * n * (k + 10)
    return Cost(seconds, megabytes)


@experiment(cost=_cost)
def uneven(
    trial: Trial, n: int, k: int, signal: float, q_over_p: float, kind: str, level: float
) -> Rows:
    """A row for each method, with its accuracy. `signal` is that of the graph if it were even."""
    rng = trial.rng(n=n, k=k, signal=signal, kind=kind, level=level)
    p = probability_at(signal, n, k, q_over_p)
    adjacency, labels = uneven_graph(n, k, p, p * q_over_p, kind, level, rng)
    points = embed(adjacency, k, rng).points
    return {
        "method": METHODS,
        "accuracy": [accuracy(cluster_points(points, k, name, rng), labels) for name in METHODS],
        # The unevenness as it is measured on the graph that was drawn.
        "statistic": measure(adjacency, labels)[kind],
    }
