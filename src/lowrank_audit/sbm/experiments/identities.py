"""The experiment `identities`: random small instances of statements that must always hold.

Each trial builds dense matrices or point sets for the paper's deterministic statements, often at an
edge case, and records both sides of each. The claims in claims/ compare the two sides in every
row, up to rounding, and glossary.py explains each column.

In the statements on the block model, there are n vertices in k clusters, with edge probability p
inside a cluster and q across. G is the mean adjacency matrix. Δ = 0.8 (p − q)√(n/k) is the distance
by which the proof separates the clusters. An embedding is "clear-cut" if its distances are at most
Δ/4 inside clusters and at least Δ across. The statements on matrices are about any A and B, and
‖A‖₂→∞ is the length of A's longest row.

The *embedding* maps each vertex to its column of the adjacency matrix, projected on the top k
eigenvectors. A vertex's *error* is the distance from that point to its column of G. The `simulate`
stage runs this experiment.
"""

import math

import numpy as np
from numpy.linalg import eigvals, eigvalsh, norm
from numpy.random import Generator

from lowrank_audit.paper import Cost, Rows, Trial, experiment
from lowrank_audit.sbm import algorithm, balance, partitions, quantities
from lowrank_audit.sbm.experiments.common import Graph, balanced_sizes, largest_row

Measurements = dict[str, float]


def _draw_setting(rng: Generator, n: int) -> tuple[int, float, float]:
    """Draw (k, p, q). The edge cases p = 1, q = 0 and q near p each come a third of the time."""
    p = float(rng.choice([1, rng.uniform(0.05, 1), rng.uniform(0.05, 1)]))
    k = int(rng.integers(2, min(n // 2, 8) + 1))
    q = p * rng.choice([0, rng.random(), 0.99])
    return k, p, q


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / norm(rows, axis=1, keepdims=True)


def _measure_mean_matrix(rng: Generator, n: int) -> Measurements:
    """Theorem 3.1 on the eigenvalues of G, and the distance between G's columns.

    The clusters are nearly equal or very uneven. An eigenvalue's shift is its excess over
    (p − q) times the size of the matching cluster.
    """
    k, p, q = _draw_setting(rng, n)
    uneven_sizes = 1 + rng.multinomial(n - k, rng.dirichlet(np.full(k, 0.5)))
    # Seven instances in ten take those very uneven sizes, in which no cluster is empty.
    sizes = uneven_sizes if rng.random() < 0.7 else balanced_sizes(n, k)
    sizes = np.sort(sizes)[::-1]
    labels = np.repeat(np.arange(k), sizes)
    g = np.where(labels[:, None] == labels, p, q)
    values = eigvalsh(g)[::-1]
    shifts = values[:k] - (p - q) * sizes
    a, b = rng.choice(k, 2, replace=False)
    return {
        "least_shift": shifts.min(),
        "shift_sum": shifts.sum(),
        "nq": n * q,
        "lambda1": values[0],
        "mu": quantities.mu(n, k, p, q),
        "later_shifts": shifts[1:].sum(),
        "later_shifts_bound": (p - q) * (sizes[0] - n / k),
        "column_distance": norm(g[labels == a][0] - g[labels == b][0]),
        "column_formula": (p - q) * math.sqrt(sizes[a] + sizes[b]),
    }


def _measure_error_split(rng: Generator, n: int) -> Measurements:
    """Equation (1), error ≤ noise + deviation, at the vertex where it is tightest."""
    graph = Graph.draw(rng, n, *_draw_setting(rng, n))
    vectors = graph.embedding.vectors
    projected = vectors @ (vectors.T @ graph.adjacency.toarray())
    error = norm(projected - graph.mean.columns(np.arange(n)), axis=0)
    bound = graph.noise_terms() + graph.deviation_terms()
    tightest = np.argmax(error - bound)
    return {"error": error[tightest], "noise_plus_deviation": bound[tightest]}


def _measure_largest_allowed_error(rng: Generator, n: int) -> Measurements:
    """Section 1.4: an error of at most 0.1 (p − q)√(n/k) leaves the embedding clear-cut.

    Each point has exactly that error, straight towards or away from the next cluster.
    """
    k, p, q = _draw_setting(rng, n)
    sizes = balanced_sizes(n, k)
    labels = np.repeat(np.arange(k), sizes)
    # These k-dimensional points are as far apart as the columns of G.
    centres = quantities.block_probabilities(k, p, q) * np.sqrt(sizes)
    towards_next = _unit_rows(centres[(labels + 1) % k] - centres[labels])
    directions = towards_next * rng.choice([-1, 1], (n, 1))
    points = centres[labels] + 0.1 * quantities.separation(n, k, p, q) * directions
    inside, across = algorithm.extreme_distances(points, labels)
    delta = quantities.delta(n, k, p, q)
    return {
        # This is at most 1 exactly if the points are clear-cut.
        "clear_cut_excess": max(inside / (delta / 4), delta / across),
        "balanced": balance.balanced(sizes),
    }


def _measure_clustering_of_clear_cut_points(rng: Generator, n: int) -> Measurements:
    """Section 1.2: whether each method errs on points that are only just clear-cut.

    With Δ = 1, the clusters are spheres of diameter Δ/4 that lie in a row with gaps of Δ.
    """
    k, _, _ = _draw_setting(rng, n)
    # Every cluster gets one point, and the other points join clusters at random.
    labels = rng.permutation(np.append(np.arange(k), rng.integers(k, size=n - k)))
    dimensions = rng.integers(1, 5)
    radius = 1 / 8
    points = radius * _unit_rows(rng.standard_normal((n, dimensions)))
    points[:, 0] += (1 + 2 * radius) * labels
    measurements: Measurements = {}
    for method in ("mst", "threshold"):
        clusters = algorithm.cluster_points(points, k, method, delta=1)
        measurements[f"{method}_wrong"] = not partitions.same_partition(clusters, labels)
    return measurements


def _draw_matrix_pair(rng: Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw two Gaussian matrices, whose scales may differ by up to six orders of magnitude."""
    a, b = rng.standard_normal((2, n, n)) * 10 ** rng.uniform(-3, 3, (2, 1, 1))
    if rng.random() < 0.7:
        return a, b
    # A multiple of the identity gives equality in Propositions 2.1(2) and 2.2.
    return a, b[0, 0] * np.eye(n)


def _measure_row_norms(rng: Generator, a: np.ndarray, b: np.ndarray) -> Measurements:
    """Proposition 2.1: the 2→∞ norm is the longest row, and ‖AB‖₂→∞ ≤ ‖A‖₂→∞ ‖B‖."""
    # The 2→∞ norm is the largest entry of |Ax| over unit vectors x. A row's own direction attains
    # it, and the random directions must not exceed it.
    directions = _unit_rows(np.vstack([a, rng.standard_normal(a.shape)]))
    return {
        "two_to_infinity": np.abs(a @ directions.T).max(),
        "largest_row": largest_row(a),
        "product_row": largest_row(a @ b),
        "product_bound": largest_row(a) * norm(b, 2),
    }


def _measure_weyl_symmetric(a: np.ndarray, b: np.ndarray) -> Measurements:
    """Proposition 2.2, Weyl's inequality, for the symmetric matrices A + Aᵀ and B + Bᵀ."""
    return {
        "weyl_shift": np.abs(eigvalsh(a + a.T + b + b.T) - eigvalsh(a + a.T)).max(),
        "weyl_bound": norm(b + b.T, 2),
        "weyl_scale": norm(a + a.T),
    }


def _measure_weyl_general(rng: Generator, n: int) -> Measurements:
    """Proposition 2.2 as printed, without symmetry: a Jordan block with a perturbed corner.

    Every eigenvalue is real, before and after.
    """
    jordan_block = np.zeros((n, n))
    jordan_block[0, 1] = 1
    perturbation = np.zeros((n, n))
    perturbation[1, 0] = 10 ** rng.uniform(-4, 0)
    before = np.sort(eigvals(jordan_block).real)
    after = np.sort(eigvals(jordan_block + perturbation).real)
    return {"general_shift": np.abs(after - before).max(), "general_bound": norm(perturbation)}


def _measure_rank_one_update(rng: Generator, z: np.ndarray) -> Measurements:
    """Proposition C.1: adding ρzzᵀ, for a unit z, moves each eigenvalue by a share of ρ.

    The shares lie in [0, 1] and add up to 1.
    """
    diagonal = rng.standard_normal(len(z))
    decimals = rng.choice([0, 9])  # Rounding to whole numbers makes repeated eigenvalues.
    diagonal = np.round(diagonal, decimals)
    rho = rng.choice([-1, 1]) * 10 ** rng.uniform(-2, 2)
    shares = (eigvalsh(np.diag(diagonal) + rho * np.outer(z, z)) - np.sort(diagonal)) / rho
    return {"share_excess": max(-shares.min(), shares.max() - 1, abs(shares.sum() - 1))}


def _measure_power_near_one(rng: Generator) -> Measurements:
    """Proposition 2.5: if |a − 1| ≤ δ < 1/(2r), then |aʳ − 1| ≤ 2rδ.

    δ is often at its limit, and a at either end of its range.
    """
    r = int(10 ** rng.uniform(0, 3))
    delta = rng.choice([1 - 1e-9, rng.uniform(0.01, 1)]) / (2 * r)
    a = 1 + delta * rng.choice([-1, 1, rng.uniform(-1, 1)])
    return {"power_gap": abs(a**r - 1), "power_bound": 2 * r * delta}


@experiment(cost=lambda n: Cost(seconds=4e-3 + 4e-9 * n**3))
def identities(trial: Trial, n: int) -> Rows:
    """Measure one instance of size n of each statement."""
    rng = trial.rng(n=n)
    row = _measure_mean_matrix(rng, n)
    row |= _measure_error_split(rng, n)
    row |= _measure_largest_allowed_error(rng, n)
    row |= _measure_clustering_of_clear_cut_points(rng, n)
    a, b = _draw_matrix_pair(rng, n)
    row |= _measure_row_norms(rng, a, b)
    row |= _measure_weyl_symmetric(a, b)
    row |= _measure_weyl_general(rng, n)
    row |= _measure_rank_one_update(rng, z=_unit_rows(a)[0])
    row |= _measure_power_near_one(rng)
    return {name: float(value) for name, value in row.items()}
