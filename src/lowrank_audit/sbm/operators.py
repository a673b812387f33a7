"""The mean G of an adjacency matrix Ĝ, and its noise E = Ĝ − G, as linear operators.

G and E are dense n × n matrices, so they are never formed. The experiments multiply by them to
measure the terms that the paper's lemmas bound.

Entry (u, v) of G is p if the vertices u and v are in the same one of the k clusters, and q if not.
`labels` gives each vertex's cluster.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lowrank_audit.sbm.kernels.matvec import multiplier
from lowrank_audit.sbm.quantities import block_probabilities


def scale_rows(scales: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return diag(scales) @ x, for a vector or a matrix of columns."""
    return (scales * x.T).T


@dataclass(frozen=True)
class BlockMatrix:
    """The n × n matrix whose entry (u, v) is blocks[labels[u], labels[v]], such as G."""

    labels: np.ndarray
    blocks: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), len(self.labels)

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        k = len(self.blocks)
        n = len(self.labels)
        if x.ndim == 1:
            cluster_sums = np.bincount(self.labels, weights=x, minlength=k)
        else:
            # This k × n matrix has a 1 where a vertex is in a cluster.
            membership = sparse.csc_array((np.ones(n), self.labels, np.arange(n + 1)), shape=(k, n))
            cluster_sums = membership @ x
        return (self.blocks @ cluster_sums)[self.labels]

    def distinct_columns(self) -> np.ndarray:
        """Return the k different columns, one for each cluster, as an n × k array."""
        return self.blocks[self.labels]

    def columns(self, vertices: ArrayLike) -> np.ndarray:
        """Return the columns of the given vertices."""
        column_labels = self.labels[np.asarray(vertices)]
        return self.blocks[:, column_labels][self.labels]


def mean_matrix(labels: np.ndarray, k: int, p: float, q: float) -> BlockMatrix:
    """G, the mean of the adjacency matrix given the partition."""
    return BlockMatrix(labels, block_probabilities(k, p, q))


class Noise:
    """E = Ĝ − G, as an operator: `noise @ x` takes a vector or a matrix of columns."""

    def __init__(self, adjacency: sparse.csr_array, mean: BlockMatrix) -> None:
        self.adjacency = adjacency
        self.mean = mean
        self.shape = mean.shape
        self._multiply = multiplier(adjacency)

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        return self._multiply(x) - self.mean @ x

    def columns(self, vertices: ArrayLike) -> np.ndarray:
        """Return the columns Eᵤ of the given vertices, as a dense array."""
        return self.adjacency[np.asarray(vertices)].toarray().T - self.mean.columns(vertices)
