"""What the experiments share: a graph with its embedding, and what that costs."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from lowrank_audit.paper import Cost
from lowrank_audit.sbm import (
    algorithm,
    balance,
    eigen,
    model,
    operators,
    partitions,
    quantities,
    spectrum,
)


def graph_cost(n: int, k: int, p: float, q: float, products: float = 0, **_: Any) -> Cost:
    """Sampling and embedding a graph, and `products` more products with it."""
    entries, products = n * n * (q + (p - q) / k), products + 40 + 12 * k
    seconds = 7e-9 * entries + products * (3e-5 + 2.5e-10 * entries + 7e-10 * n * (20 + 2 * k))
    return Cost(seconds, 2e-5 * entries + 5e-5 * n * (20 + k))


def dense_cost(n: int, **_: Any) -> Cost:
    """All eigenpairs of one matrix."""
    return Cost(5e-3 + 2e-10 * n**3, 8e-5 * n**2)


def largest_row(matrix: np.ndarray) -> float:
    """‖·‖₂→∞."""
    return math.sqrt(np.einsum("ij,ij->i", matrix, matrix).max())


def balanced_sizes(n: int, k: int) -> np.ndarray:
    """Equal sizes, with the first and the last then pulled as far apart as balance allows."""
    sizes = n // k + (np.arange(k) < n % k)
    moved = max(0, math.floor(balance.balance_slack(n) * n / k - np.abs(sizes - n / k).max()))
    sizes[[0, -1]] += moved, -moved
    return sizes


@dataclass
class Graph:
    """One draw of the model. What is derived from it is computed when first asked for."""

    adjacency: sparse.csr_array
    labels: np.ndarray
    k: int
    p: float
    q: float
    rng: np.random.Generator  # for the solvers' starts

    @classmethod
    def draw(
        cls, rng: np.random.Generator, n: int, k: int, p: float, q: float, balanced: bool = False
    ) -> "Graph":
        """From the paper's model, or else given a balanced partition, as the lemmas assume."""
        if not balanced:
            return cls(*model.sample_sbm(n, k, p, q, rng), k, p, q, rng)
        labels = rng.permutation(np.repeat(np.arange(k), balanced_sizes(n, k)))
        adjacency = model.sample_blocks(labels, quantities.block_probabilities(k, p, q), rng)
        return cls(adjacency, labels, k, p, q, rng)

    @property
    def setting(self) -> tuple[int, int, float, float]:
        return len(self.labels), self.k, self.p, self.q

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.k)

    @property
    def imbalance(self) -> float:
        """The largest share by which a cluster's size differs from n/k."""
        return float(np.abs(self.sizes / self.sizes.mean() - 1).max())

    @cached_property
    def mean(self) -> operators.BlockMatrix:
        return operators.mean_matrix(self.labels, self.k, self.p, self.q)

    @cached_property
    def noise(self) -> operators.Noise:
        return operators.Noise(self.adjacency, self.mean)

    @cached_property
    def basis(self) -> np.ndarray:
        """n × k: the clusters' unit indicator vectors, which span the range of G."""
        return np.eye(self.k)[self.labels] / np.sqrt(self.sizes[self.labels])[:, None]

    @cached_property
    def embedding(self) -> algorithm.Embedding:
        if self.adjacency.nnz:
            return algorithm.embed(self.adjacency, self.k, self.rng)
        # A draw with no edge is a trial like any other: every vertex lands on the origin.
        vectors = np.eye(len(self.labels), self.k)
        return algorithm.Embedding(np.zeros(self.k), vectors, 0 * vectors)

    @cached_property
    def mean_eigenpairs(self) -> tuple[np.ndarray, np.ndarray]:
        """G's k eigenvalues, largest first, and its eigenvectors as the columns of n × k."""
        values, rotation = spectrum.mean_spectrum(self.sizes, self.p, self.q)
        return values, self.basis @ rotation

    @cached_property
    def polynomial(self) -> spectrum.Polynomial:
        return spectrum.polynomial(self.sizes, self.p, self.q)

    def noise_norm(self) -> float:
        """‖E‖."""
        return eigen.spectral_norm(self.noise.__matmul__, len(self.labels), self.rng, 1e-4)

    def noise_terms(self) -> np.ndarray:
        """‖P Eᵤ‖ for each vertex: the rows of EV = VΛ − GV."""
        _, vectors, points = self.embedding
        return np.linalg.norm(points - self.mean @ vectors, axis=1)

    def deviation_terms(self) -> np.ndarray:
        """‖(P − I) Gᵤ‖ for each vertex."""
        vectors, columns = self.embedding.vectors, self.mean.distinct_columns()
        return np.linalg.norm(columns - vectors @ (vectors.T @ columns), axis=0)[self.labels]

    def recovered(self, method: str) -> bool:
        delta = quantities.delta(*self.setting)
        found = algorithm.cluster_points(self.embedding.points, self.k, method, self.rng, delta)
        return partitions.same_partition(found, self.labels)

    def extreme_distances(self) -> tuple[float, float]:
        """In the embedding, the largest distance inside a cluster and the smallest across."""
        return algorithm.extreme_distances(self.embedding.points, self.labels)

    def clear_cut(self) -> bool:
        delta = quantities.delta(*self.setting)
        return algorithm.is_clear_cut(self.embedding.points, self.labels, delta)
