"""The mean G of a graph and its noise E, as operators that are never formed as n × n arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lowrank_audit.sbm.kernels.matvec import multiplier
from lowrank_audit.sbm.quantities import block_probabilities


@dataclass(frozen=True)
class BlockMatrix:
    """The n × n matrix with entries blocks[label u, label v], such as G or F, never formed."""

    labels: np.ndarray
    blocks: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), len(self.labels)

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        k = len(self.blocks)
        if x.ndim == 1:
            return (self.blocks @ np.bincount(self.labels, x, k))[self.labels]
        n = len(self.labels)
        members = sparse.csc_array((np.ones(n), self.labels, np.arange(n + 1)), shape=(k, n))
        return (self.blocks @ (members @ x))[self.labels]

    def distinct_columns(self) -> np.ndarray:
        """n × k: the column that all vertices of each cluster share."""
        return self.blocks[self.labels]

    def columns(self, vertices: ArrayLike) -> np.ndarray:
        return self.blocks[:, self.labels[np.asarray(vertices)]][self.labels]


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
        """The columns Eᵤ of the given vertices, dense."""
        return self.adjacency[np.asarray(vertices)].toarray().T - self.mean.columns(vertices)
